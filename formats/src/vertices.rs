//! Attributes for the formats that have values on vertices alone, as a graphics card has.
//!
//! A point becomes one vertex for each different set of values that its corners have. Guarantee: all vertices of a
//! point have its position, weights and offsets, so a closed mesh stays closed in every pose.

use nestwire_graph::geometry::triangulate;
use nestwire_graph::{Attribute, Domain, Mesh};
use std::collections::BTreeMap;

/// An attribute on points, as a file has it: each side of a seam has points of its own, and keeps its values there.
pub fn on_vertices(mesh: &Mesh, attribute: &Attribute) -> Attribute {
    if attribute.domain() == Domain::Point {
        return attribute.clone();
    }
    mesh.unlinked().converted(attribute, Domain::Point)
}

/// A use of a point. Lines and loose points have no corner and no face.
#[derive(Clone, Copy)]
pub struct Vertex {
    pub point: u32,
    pub corner: u32,
    pub face: u32,
}

impl Vertex {
    pub fn on_stroke(point: u32) -> Self {
        Self { point, corner: 0, face: 0 }
    }

    pub fn value(self, attribute: &Attribute) -> &[f32] {
        attribute.at_corner(self.corner as usize, self.point as usize, self.face as usize)
    }
}

/// The values of an attribute at those vertices, one after another.
pub fn values_at(vertices: &[Vertex], attribute: &Attribute) -> Vec<f32> {
    let mut numbers = Vec::with_capacity(vertices.len() * attribute.width());
    for vertex in vertices {
        numbers.extend_from_slice(vertex.value(attribute));
    }
    numbers
}

/// The distinct vertices in order of their points, and the index of each use.
pub fn distinct_vertices(uses: &[Vertex], columns: &[&Attribute], points: usize) -> (Vec<Vertex>, Vec<u32>) {
    /// Looking further back for an equal vertex would make the tip of a fine cone quadratic.
    const LOOKED_AT: usize = 16;
    let varying = Vec::from_iter(columns.iter().filter(|own| own.domain() != Domain::Point));
    // The vertices of one point are a linked list, from its latest through each one's earlier.
    let mut latest: Vec<Option<u32>> = vec![None; points];
    let mut earlier: Vec<Option<u32>> = Vec::new();
    let mut vertices = Vec::<Vertex>::new();
    let mut indices = Vec::with_capacity(uses.len());
    for &vertex in uses {
        let latest = &mut latest[vertex.point as usize];
        let of_point = std::iter::successors(*latest, |&index| earlier[index as usize]);
        let is_equal =
            |&index: &u32| varying.iter().all(|own| vertices[index as usize].value(own) == vertex.value(own));
        if let Some(index) = of_point.take(LOOKED_AT).find(is_equal) {
            indices.push(index);
            continue;
        }
        let index = vertices.len() as u32;
        earlier.push(latest.replace(index));
        vertices.push(vertex);
        indices.push(index);
    }
    sorted_by_point(&vertices, &indices)
}

fn sorted_by_point(vertices: &[Vertex], indices: &[u32]) -> (Vec<Vertex>, Vec<u32>) {
    let mut order = Vec::from_iter(0..vertices.len());
    order.sort_by_key(|&old| vertices[old].point);
    let mut renumbered = vec![0; vertices.len()];
    for (&old, new) in order.iter().zip(0..) {
        renumbered[old] = new;
    }
    let sorted = order.iter().map(|&old| vertices[old]).collect();
    (sorted, indices.iter().map(|&old| renumbered[old as usize]).collect())
}

/// The corners of the triangles, by material slot and by whether they lack tangents, for which zeros stand.
pub fn triangles_by_slot(mesh: &Mesh, tangents: Option<&Attribute>) -> BTreeMap<(usize, bool), Vec<Vertex>> {
    let mut by_slot = BTreeMap::<_, Vec<_>>::new();
    for triangle in triangulate(mesh) {
        let face = triangle.face;
        let vertex = |corner: u32| Vertex { point: mesh.faces().corners()[corner as usize], corner, face };
        let vertices = triangle.corners.map(vertex);
        let lacks_tangents =
            tangents.is_some_and(|tangents| vertices.iter().any(|own| own.value(tangents) == [0.0; 4]));
        by_slot.entry((mesh.material_slot(face as usize), lacks_tangents)).or_default().extend(vertices);
    }
    by_slot
}

/// The two points of each segment of each line.
pub fn segments(mesh: &Mesh) -> Vec<u32> {
    mesh.lines().iter().flat_map(|line| line.windows(2)).flatten().copied().collect()
}

/// An attribute on corners as one on points, if all corners of each point agree. Any other stays as it is.
#[cfg(any(feature = "fbx", feature = "usd"))]
pub fn on_points_if_alike(mesh: &Mesh, attribute: Attribute) -> Attribute {
    if attribute.domain() != Domain::Corner {
        return attribute;
    }
    let width = attribute.width();
    let mut numbers = vec![0.0; mesh.positions().len() * width];
    let mut is_set = vec![false; mesh.positions().len()];
    for (&point, value) in mesh.faces().corners().iter().zip(attribute.numbers().chunks_exact(width)) {
        let own = &mut numbers[point as usize * width..][..width];
        if !std::mem::replace(&mut is_set[point as usize], true) {
            own.copy_from_slice(value);
        } else if own != value {
            return attribute;
        }
    }
    Attribute::new(Domain::Point, width, numbers)
}
