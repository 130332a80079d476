//! The attributes of joined copies.
//!
//! Each name gets a layout that can hold what every copy has: the widest type, and corners where the domains differ.
//! Lines and loose points have no corners, so such an attribute keeps values on points as well.

use super::join::write_each;
use crate::attribute::Values;
use crate::{Attribute, AttributeType, Domain, Meaning, Mesh, MeshCopy, Result, Stencils, corner_normals};
use glam::Vec4;
use std::collections::BTreeMap;

#[derive(Clone, Copy)]
struct Layout {
    domain: Domain,
    value_type: AttributeType,
    width: usize,
    meaning: Meaning,
    /// Whether any copy has values for its lines and loose points.
    has_strokes: bool,
}

impl Layout {
    fn of(attribute: &Attribute) -> Self {
        let domain = if attribute.domain() == Domain::Copy { Domain::Point } else { attribute.domain() };
        Self {
            domain,
            value_type: attribute.value_type(),
            width: attribute.width(),
            meaning: attribute.meaning(),
            has_strokes: matches!(domain, Domain::Point | Domain::Edge) || attribute.on_strokes().is_some(),
        }
    }

    fn unite(self, other: Self) -> Self {
        use AttributeType::{Bool, Float, Int, Weights};
        let domain = if self.domain == other.domain { self.domain } else { Domain::Corner };
        let width = self.width.max(other.width);
        let value_type = match (self.value_type, other.value_type) {
            (Bool, Bool) => Bool,
            (Bool | Int, Bool | Int) => Int,
            (Weights, _) | (_, Weights) if domain == Domain::Point && width == 1 => Weights,
            _ => Float,
        };
        let is_own_meaning = self.width > other.width || self.width == other.width && self.meaning != Meaning::Plain;
        let meaning = if is_own_meaning { self.meaning } else { other.meaning };
        Self { domain, value_type, width, meaning, has_strokes: self.has_strokes || other.has_strokes }
    }
}

/// Gives a mesh that has the elements of all the copies those of their attributes that are wanted.
pub fn join_attributes(copies: &[MeshCopy], joined: &mut Mesh, is_wanted: &dyn Fn(&str) -> bool) -> Result<()> {
    for (name, layout) in layouts(copies).into_iter().filter(|(name, _)| is_wanted(name)) {
        let mut attribute = concatenate(copies, name, layout);
        if layout.domain == Domain::Edge {
            attribute = edge_order(copies, joined).carry(&attribute);
        }
        if layout.domain == Domain::Corner && layout.has_strokes {
            attribute = attribute.with_strokes(concatenate(copies, name, Layout { domain: Domain::Point, ..layout }));
        }
        joined.set_attribute(name, attribute)?;
    }
    Ok(())
}

fn layouts<'a>(copies: &[MeshCopy<'a>]) -> BTreeMap<&'a str, Layout> {
    let mut layouts = BTreeMap::<_, Layout>::new();
    // Copies in a row mostly share their mesh, and what they carry.
    for copy in copies.chunk_by(MeshCopy::has_attributes_of).map(|alike| &alike[0]) {
        let own = copy.mesh.attributes();
        let carried = copy.attributes().map(|(name, attribute, _)| (name, attribute));
        for (name, attribute) in own.chain(carried.filter(|(name, _)| copy.mesh.find_attribute(name).is_none())) {
            let layout = Layout::of(attribute);
            layouts.entry(name).and_modify(|known| *known = known.unite(layout)).or_insert(layout);
        }
    }
    // A mesh is flat or smooth as a whole, so it takes stored normals to be both.
    let mut with_faces = copies.iter().map(|copy| copy.mesh).filter(|mesh| !mesh.faces().is_empty());
    if with_faces.clone().any(Mesh::is_faceted) && !with_faces.all(Mesh::is_faceted) {
        let normals = Attribute::new(Domain::Corner, 3, Vec::new()).with_meaning(Meaning::Normal);
        layouts.entry(Attribute::NORMAL).or_insert(Layout::of(&normals));
    }
    let lacks = |copy: &MeshCopy, name, width| copy.mesh.attribute(name, width).is_none();
    // Faces without stored normals get theirs worked out, and those differ from corner to corner.
    if let Some(normals) = layouts.get_mut(Attribute::NORMAL).filter(|layout| layout.meaning == Meaning::Normal)
        && copies.iter().any(|copy| lacks(copy, Attribute::NORMAL, 3) && !copy.mesh.faces().is_empty())
    {
        normals.domain = Domain::Corner;
    }
    // Tangents cannot be worked out.
    layouts
        .retain(|name, layout| layout.meaning != Meaning::Tangent || !copies.iter().any(|copy| lacks(copy, name, 4)));
    layouts
}

/// The values of each copy's elements, one copy after another.
fn concatenate(copies: &[MeshCopy], name: &str, layout: Layout) -> Attribute {
    let values = match layout.value_type {
        AttributeType::Bool => Values::Bools(ints(copies, name, layout).into_iter().map(|int| int != 0).collect()),
        AttributeType::Int => Values::Ints(ints(copies, name, layout)),
        AttributeType::Weights => weights(copies, name),
        AttributeType::Float => Values::Floats(floats(copies, name, layout)),
    };
    Attribute::of(layout.domain, layout.width, values).with_meaning(layout.meaning)
}

fn ints(copies: &[MeshCopy], name: &str, layout: Layout) -> Vec<i64> {
    let mut ints = Vec::new();
    for copy in copies {
        if let Some(own) = own_values(copy, name, layout) {
            visit_elements(copy, layout.domain, |element| ints.push(own.int(element)));
        } else {
            let carried = copy.attribute(name).map_or(0, |(attribute, index)| attribute.int(index));
            ints.resize(ints.len() + copy.mesh.count(layout.domain), carried);
        }
    }
    ints
}

fn weights(copies: &[MeshCopy], name: &str) -> Values {
    let mut weights = Vec::new();
    let mut first = 0;
    for copy in copies {
        let count = copy.mesh.positions().len() as u32;
        if let Some(own) = copy.mesh.find_attribute(name) {
            weights.extend(own.nonzero().map(|(point, weight)| (first + point, weight)));
        } else if let Some((carried, index)) = copy.attribute(name) {
            weights.extend((first..first + count).map(|point| (point, carried.get(index)[0])));
        }
        first += count;
    }
    Values::weights(first as usize, weights)
}

fn floats(copies: &[MeshCopy], name: &str, layout: Layout) -> Vec<f32> {
    let Layout { domain, width, meaning, .. } = layout;
    let is_color = name == Attribute::COLOR && width == 4;
    let length = |copy: &MeshCopy| copy.mesh.count(domain) * width;
    let mut numbers = vec![0.0; copies.iter().map(length).sum()];
    write_each(copies, &mut numbers, length, |copy, numbers| {
        let is_turned = domain == Domain::Corner && copy.is_mirrored();
        let stored = copy
            .mesh
            .find_attribute(name)
            .filter(|own| own.width() == width && own.value_type() == AttributeType::Float);
        match stored {
            Some(own) if !is_turned && own.domain() == domain => numbers.copy_from_slice(own.numbers()),
            Some(own) if !is_turned && domain == Domain::Corner => {
                numbers.copy_from_slice(copy.mesh.converted(own, domain).numbers());
            }
            _ => spell_out(copy, name, layout, numbers),
        }
        if is_color && let Some(tint) = copy.tint() {
            for color in numbers.chunks_exact_mut(4) {
                (Vec4::from_slice(color) * tint).write_to_slice(color);
            }
        }
        meaning.transform(numbers, &copy.matrix, copy.is_mirrored());
    });
    numbers
}

/// Writes the floats of a copy whose mesh does not have them as the layout does.
fn spell_out(copy: &MeshCopy, name: &str, layout: Layout, numbers: &mut [f32]) {
    let Layout { domain, width, meaning, .. } = layout;
    let is_color = name == Attribute::COLOR && width == 4;
    let mut values = numbers.chunks_exact_mut(width);
    let mut write = |value: &[f32]| {
        for (channel, number) in values.next().unwrap_or_default().iter_mut().enumerate() {
            *number = value.get(channel).copied().unwrap_or(meaning.filler());
        }
    };
    match (own_values(copy, name, layout), copy.attribute(name)) {
        (Some(own), _) => visit_elements(copy, domain, |element| write(own.get(element))),
        (None, Some((carried, index))) if !is_color => {
            (0..copy.mesh.count(domain)).for_each(|_| write(carried.get(index)))
        }
        (None, _) => (0..copy.mesh.count(domain)).for_each(|_| write(&[])),
    }
}

/// What a copy's mesh has under that name, on the layout's domain.
fn own_values(copy: &MeshCopy, name: &str, layout: Layout) -> Option<Attribute> {
    let mesh = copy.mesh;
    match mesh.find_attribute(name) {
        Some(own) if layout.domain == Domain::Point && own.on_strokes().is_some() => own.on_strokes().cloned(),
        Some(own) => Some(mesh.converted(own, layout.domain)),
        None if name != Attribute::NORMAL || layout.meaning != Meaning::Normal => None,
        None if layout.domain == Domain::Corner => Some(Attribute::floats(Domain::Corner, corner_normals(mesh))),
        None if layout.domain == Domain::Point => Some(Attribute::floats(Domain::Point, mesh.point_normals().to_vec())),
        None => None,
    }
}

/// In the order that they have in the joined mesh. Edges are put in theirs afterwards.
fn visit_elements(copy: &MeshCopy, domain: Domain, visit: impl FnMut(usize)) {
    let faces = copy.mesh.faces();
    if domain == Domain::Corner && copy.is_mirrored() {
        (0..faces.len()).flat_map(|face| faces.wound(face, true)).for_each(visit);
    } else {
        (0..copy.mesh.count(domain)).for_each(visit);
    }
}

/// From the edges of one copy after another to those of the joined mesh, whose lines come after all its faces.
fn edge_order(copies: &[MeshCopy], joined: &Mesh) -> Stencils {
    let mut of_corners = Vec::new();
    let mut of_segments = Vec::new();
    let mut first = 0;
    for copy in copies {
        let adjacency = copy.mesh.adjacency();
        let is_mirrored = copy.is_mirrored();
        visit_elements(copy, Domain::Corner, |corner| {
            // A corner of a face that is turned runs along the edge that used to come to it.
            let along = if is_mirrored { adjacency.previous(corner) } else { corner };
            of_corners.push(first + adjacency.edge_of(along) as u32);
        });
        let segments = &adjacency.edges_of_half_edges()[copy.mesh.count(Domain::Corner)..];
        of_segments.extend(segments.iter().map(|edge| first + edge));
        first += adjacency.edges().len() as u32;
    }
    Stencils::picking(joined.first_per_edge(&[of_corners, of_segments].concat()))
}

/// The attributes of several lists of copies, as those of one point for each copy.
pub fn join_onto_points(lists: &[Mesh], points: &mut Mesh) -> Result<()> {
    join_attributes(&Vec::from_iter(lists.iter().map(MeshCopy::of)), points, &|_| true)
}
