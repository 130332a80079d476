//! Any field of other geometry: at the nearest spot, at an index or at a UV. And whether a place is inside that.

use super::target::{Sampled, Spaces, Target, Values, face_of, heaviest, on_target, realized};
use super::{AnyElements, FIELD_TYPES};
use crate::solids::united;
use crate::spatial::enclosure::{Enclosure, Interior};
use crate::spatial::probe::{Probe, Site, Spot};
use glam::{DVec2, DVec3, Vec2, Vec3};
use nestwire_graph::field::{FieldInput, Implicit, Kernel, MakeField, Sample};
use nestwire_graph::parallel::filled;
use nestwire_graph::{Chosen, Domain, Error, Geometry, Mesh, Moment, Result, TypeName, kind};

kind! {
    /// A field of other geometry, blended at the nearest spot on its faces, its curves or its loose points.
    pub struct SampleNearest {
        /// What to read, where it stands in the world.
        target: Geometry = Geometry::default(),
        /// It is worked out on the target.
        #[port(for_target())]
        field: FieldInput<Chosen> = FieldInput::all(Chosen::default()),
        /// Of the field. An Int or a Bool is that of the nearest element.
        #[port(offering(FIELD_TYPES))]
        value_type as "type": TypeName = TypeName::Float,
        /// What it is worked out on. Corners keep the seams of UVs and colours.
        elements: Sampled = Sampled::Corners,
        /// Where to measure from, in the object's own space.
        #[port(or_else(Implicit::Position), measured_in("m"))]
        from: FieldInput<DVec3> = FieldInput::all(DVec3::ZERO),
    } -> {
        /// The field there. It is zero without a target.
        value: Chosen,
        /// That spot, in the object's own space.
        position: DVec3,
        /// Of the face there, in the object's own space. Otherwise zero.
        normal: DVec3,
        /// In the world.
        distance: f64,
        /// The index of the target's point that counts most there, or -1.
        point: i64,
        /// The index of the face there, or -1.
        face: i64,
    }
}

impl MakeField for SampleNearest {
    fn kernel(self, moment: &mut Moment) -> Result<Kernel<Self>> {
        let Target { mesh, probe, values } =
            Target::new(&self.target, &self.field, self.elements, self.value_type, moment)?;
        let from = self.from;
        Ok(Kernel::new(move |chunk, outputs| {
            let spaces = Spaces::of(chunk.elements());
            let starts = chunk.read(&from);
            let walk = probe.walk();
            outputs.fill(|at| {
                let start = spaces.to_world.transform_point3(starts.get(at));
                let Some(spot) = walk.nearest_spot(start) else {
                    return (Sample::default(), starts.get(at), Vec3::ZERO, 0.0, -1, -1);
                };
                (
                    values.at(&spot),
                    spaces.to_own.transform_point3(spot.position),
                    spaces.own_normal(spot.site.normal(mesh.positions())),
                    spot.position.distance(start),
                    i64::from(heaviest(&spot.point_mix())),
                    face_of(&spot),
                )
            });
        }))
    }
}

kind! {
    /// A field of other geometry, on the element of a number.
    pub struct SampleIndex {
        /// What to read, where it stands in the world.
        target: Geometry = Geometry::default(),
        /// It is worked out on the target.
        #[port(for_target())]
        field: FieldInput<Chosen> = FieldInput::all(Chosen::default()),
        /// Of the field.
        #[port(offering(FIELD_TYPES))]
        value_type as "type": TypeName = TypeName::Float,
        /// What it is worked out on.
        elements: AnyElements = AnyElements::Points,
        /// Which of those. It is rounded.
        #[port(or_else(Implicit::Index))]
        index: FieldInput<f64> = FieldInput::all(0.0),
    } -> {
        /// The field there, or zero.
        value: Chosen,
        /// Whether there is such an element.
        exists: bool,
    }
}

impl MakeField for SampleIndex {
    fn kernel(self, moment: &mut Moment) -> Result<Kernel<Self>> {
        let (values, count) = on_target(&self.target, self.elements.domain(), moment, |elements| {
            Ok((self.field.to_attribute(elements, self.value_type.into())?, elements.count() as i64))
        })?;
        let index = self.index;
        Ok(Kernel::new(move |chunk, outputs| {
            let indices = chunk.read(&index);
            outputs.fill(|at| match indices.sample(at).int() {
                index if (0..count).contains(&index) => (Sample::at(&values, index as usize), true),
                _ => (Sample::default(), false),
            });
        }))
    }
}

/// A UV that is nearer than this to a face lies on its edge.
const UV_SLACK: f32 = 1e-5;

kind! {
    /// A field of another surface, at the spot that has a UV. That spot stays the same as the surface is deformed.
    pub struct SampleUv {
        /// What to read, where it stands in the world.
        target: Geometry = Geometry::default(),
        /// It is worked out on the target.
        #[port(for_target())]
        field: FieldInput<Chosen> = FieldInput::all(Chosen::default()),
        /// Of the field.
        #[port(offering(FIELD_TYPES))]
        value_type as "type": TypeName = TypeName::Float,
        /// What it is worked out on.
        elements: Sampled = Sampled::Corners,
        /// The name of the target's UVs.
        uv_set: String = "uv".into(),
        /// What to look for. Where several faces have it, one of them counts.
        uv: FieldInput<DVec2> = FieldInput::all(DVec2::ZERO),
    } -> {
        /// The field there, or at the spot with the nearest UV.
        value: Chosen,
        /// That spot, in the object's own space.
        position: DVec3,
        /// Of the face there, in the object's own space.
        normal: DVec3,
        /// Whether a face has just that UV.
        hit: bool,
    }
}

impl MakeField for SampleUv {
    fn kernel(self, moment: &mut Moment) -> Result<Kernel<Self>> {
        let mesh = realized(&self.target, moment)?;
        let values = Values::on(&mesh, &self.field, self.elements, self.value_type, moment)?;
        let layout = uv_layout(&mesh, self.uv_set.trim())?;
        let uv = self.uv;
        Ok(Kernel::new(move |chunk, outputs| {
            let spaces = Spaces::of(chunk.elements());
            let uvs = chunk.read(&uv);
            let walk = layout.walk();
            outputs.fill(|at| {
                let wanted = uvs.get(at).extend(0.0);
                let Some(flat) = walk.nearest_spot(wanted) else {
                    return (Sample::default(), Vec3::ZERO, Vec3::ZERO, false);
                };
                let points = flat.site.points.map(|corner| mesh.faces().corners()[corner as usize]);
                let spot = Spot { site: Site { points, ..flat.site }, ..flat };
                let terms = spot.point_mix().map(|(point, weight)| mesh.positions()[point as usize] * weight);
                (
                    values.at(&spot),
                    spaces.to_own.transform_point3(terms.into_iter().sum()),
                    spaces.own_normal(spot.site.normal(mesh.positions())),
                    flat.position.distance(wanted) <= UV_SLACK,
                )
            });
        }))
    }
}

/// The triangles as they lie in the texture. Their points are the mesh's corners.
fn uv_layout(mesh: &Mesh, name: &str) -> Result<Probe> {
    let places = match mesh.attribute(name, 2) {
        Some(uvs) => {
            let uvs = mesh.converted(uvs, Domain::Corner);
            let uvs = uvs.numbers().as_chunks().0;
            filled(uvs.len(), |corner| Vec2::from(uvs[corner]).extend(0.0))
        }
        None if mesh.faces().is_empty() => Vec::new(),
        None => return Err(Error::refused(format_args!("the target has no UVs named `{name}`"))),
    };
    let by_corners = |site: Site| Site { points: site.face.unwrap_or_default().1, ..site };
    Ok(Probe::of_sites(&places, Site::of_faces(mesh).map(by_corners)))
}

kind! {
    /// Whether each element is inside other geometry. That may overlap itself, and its holes count as closed.
    pub struct Inside {
        /// The solid, where it stands in the world.
        target: Geometry = Geometry::default(),
        /// The place, in the object's own space.
        #[port(or_else(Implicit::Position), measured_in("m"))]
        from: FieldInput<DVec3> = FieldInput::all(DVec3::ZERO),
    } -> {
        /// Whether it is inside.
        inside: bool,
        /// To its outside, or to a sheet or a curve of it, in the world, and negative inside. An Isosurface takes this as it is.
        distance: f64,
    }
}

impl MakeField for Inside {
    fn kernel(self, moment: &mut Moment) -> Result<Kernel<Self>> {
        let mesh = realized(&self.target, moment)?;
        let enclosure = Enclosure::of(&mesh, 0.0)?;
        if enclosure.solid.is_empty() && !self.target.is_empty() {
            moment.warn("the target encloses nothing, so nothing is inside it");
        }
        let interior = Interior::new(&enclosure, mesh.positions());
        let probe = outside(&mesh, enclosure)?;
        let from = self.from;
        Ok(Kernel::new(move |chunk, outputs| {
            let to_world = chunk.elements().to_world();
            let places = chunk.read(&from);
            let walk = probe.walk();
            let wants_distance = chunk.is_wanted(1);
            outputs.fill(|at| {
                let place = to_world.transform_point3(places.get(at));
                let nearest = if wants_distance { walk.nearest_position(place) } else { None };
                let distance = nearest.map_or(0.0, |spot| spot.distance(place));
                if interior.contains(place) { (true, -distance) } else { (false, distance) }
            });
        }))
    }
}

/// For the nearest spot on what is not buried, where solids overlap.
fn outside(mesh: &Mesh, enclosure: Enclosure) -> Result<Probe> {
    let mut positions = mesh.positions().to_vec();
    let mut solid = enclosure.solid;
    if let Some(united) = united(&Mesh::new(positions.clone(), solid.iter().copied().collect())?) {
        let first = positions.len() as u32;
        solid = Site::of_faces(&united).map(|site| site.points.map(|point| first + point)).collect();
        positions.extend(united.positions());
    }
    let sites = solid.into_iter().map(Site::bare).chain(enclosure.sheets).chain(Site::of_strokes(mesh));
    Ok(Probe::of_sites(&positions, sites))
}
