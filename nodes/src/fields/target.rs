//! Reading a field on other geometry, which stands in the world, and blending it at any spot there.

use crate::spatial::probe::{Probe, Spot};
use glam::{Affine3A, Vec3, Vec4};
use nestwire_graph::field::{CopyElements, Elements, FieldInput, Sample};
use nestwire_graph::memory::check_room;
use nestwire_graph::{
    Attribute, Chosen, Domain, Geometry, IndexLists, Limit, Mesh, Moment, Result, Type, TypeName, choice,
};

/// For each point and face: a BVH, and a field on the corners.
const WORKING_BYTES: u64 = 220;

choice! {
    pub enum Sampled { Corners, Points, Faces }
}

/// As one mesh, if there is room for that and for searching it.
pub fn realized(target: &Geometry, moment: &Moment) -> Result<Mesh> {
    let mesh = target.realize(moment.host().limits().get(Limit::Elements))?;
    check_room(target.counts().elements(), WORKING_BYTES)?;
    Ok(mesh)
}

/// Calls `read` with the elements of a target, which may be its copies.
pub fn on_target<T>(
    target: &Geometry,
    domain: Domain,
    moment: &mut Moment,
    read: impl FnOnce(&Elements) -> Result<T>,
) -> Result<T> {
    if domain != Domain::Copy {
        return moment.on_elements(&realized(target, moment)?, domain, |elements| read(&elements));
    }
    let copies = CopyElements::of(target, moment.host().limits().get(Limit::Elements))?;
    moment.on_elements(&copies.origins, Domain::Point, |elements| read(&elements.of_copies(&copies.all)))
}

/// A field on a mesh.
pub enum Values {
    Same(Sample),
    /// On its faces, and on points for its lines and loose points.
    Varying {
        on_faces: Attribute,
        on_strokes: Option<Attribute>,
    },
}

impl Values {
    pub fn on(
        mesh: &Mesh,
        field: &FieldInput<Chosen>,
        elements: Sampled,
        value_type: TypeName,
        moment: &mut Moment,
    ) -> Result<Self> {
        let mut read = |mesh: &Mesh, domain| {
            moment.on_elements(mesh, domain, |elements| field.to_attribute(&elements, Type::from(value_type)))
        };
        if field.single().is_some() {
            let point = Mesh::new(vec![Vec3::ZERO], IndexLists::default())?;
            return Ok(Self::Same(Sample::at(&read(&point, Domain::Point)?, 0)));
        }
        let domain = match elements {
            Sampled::Corners if !mesh.faces().is_empty() => Domain::Corner,
            Sampled::Faces => Domain::Face,
            _ => Domain::Point,
        };
        let on_faces = read(mesh, domain)?;
        let on_strokes = match domain {
            Domain::Point => Some(on_faces.clone()),
            Domain::Corner if mesh.has_strokes() => Some(read(mesh, Domain::Point)?),
            _ => None,
        };
        Ok(Self::Varying { on_faces, on_strokes })
    }

    pub fn at(&self, spot: &Spot) -> Sample {
        match (self, spot.site.face) {
            (Self::Same(sample), _) => *sample,
            (Self::Varying { on_faces, .. }, Some((face, _))) => match on_faces.domain() {
                Domain::Face => Sample::at(on_faces, face as usize),
                Domain::Corner => blend(on_faces, &spot.corner_mix().unwrap_or_default()),
                _ => blend(on_faces, &spot.point_mix()),
            },
            (Self::Varying { on_strokes, .. }, None) => {
                on_strokes.as_ref().map_or(Sample::default(), |values| blend(values, &spot.point_mix()))
            }
        }
    }
}

/// The element with the greatest weight.
pub fn heaviest(mix: &[(u32, f32)]) -> u32 {
    mix.iter().copied().reduce(|best, term| if term.1 > best.1 { term } else { best }).map_or(0, |(own, _)| own)
}

/// An Int or a Bool is that of the heaviest element.
fn blend(values: &Attribute, mix: &[(u32, f32)]) -> Sample {
    let heaviest = Sample::at(values, heaviest(mix) as usize);
    if values.exact_type().is_some() {
        return heaviest;
    }
    // By differences, so that equal values blend to just that value.
    let step = |&(element, weight): &(u32, f32)| {
        (Sample::at(values, element as usize).channels() - heaviest.channels()) * weight
    };
    (heaviest.channels() + mix.iter().map(step).sum::<Vec4>()).into()
}

/// A mesh to search, with a field on it.
pub struct Target {
    pub mesh: Mesh,
    pub probe: Probe,
    pub values: Values,
}

impl Target {
    pub fn new(
        target: &Geometry,
        field: &FieldInput<Chosen>,
        elements: Sampled,
        value_type: TypeName,
        moment: &mut Moment,
    ) -> Result<Self> {
        let mesh = realized(target, moment)?;
        let values = Values::on(&mesh, field, elements, value_type, moment)?;
        Ok(Self { probe: Probe::new(&mesh), values, mesh })
    }
}

/// The face that a spot is on, or -1.
pub fn face_of(spot: &Spot) -> i64 {
    spot.site.face.map_or(-1, |(face, _)| face.into())
}

/// Between the world and the space of the object that a field is read on.
pub struct Spaces {
    pub to_world: Affine3A,
    pub to_own: Affine3A,
}

impl Spaces {
    pub fn of(elements: &Elements) -> Self {
        Self { to_world: elements.to_world(), to_own: elements.to_world().inverse() }
    }

    /// A normal in the world, in the object's own space.
    pub fn own_normal(&self, normal: Vec3) -> Vec3 {
        (self.to_world.matrix3.transpose() * normal).normalize_or_zero()
    }
}
