//! What does not depend on where the points of a mesh are: its vertices with their UVs and colours, and its outlines.

use super::{Look, Submesh, Tangent, narrow};
use nestwire_graph::geometry::{Triangulator, triangulate};
use nestwire_graph::parallel::{Derived, filled, map_batches};
use nestwire_graph::{Attribute, Domain, Mesh};
use std::sync::Arc;

pub struct Layout {
    /// What it was made of. That keeps its topology alive, whose address it is known by.
    source: Mesh,
    /// The point of each vertex.
    pub points: Vec<u32>,
    /// The vertex of each corner.
    pub of_corner: Vec<u32>,
    pub looks: Arc<Vec<Look>>,
    pub no_tangents: Arc<Vec<Tangent>>,
    pub outlines: Arc<Vec<u32>>,
    /// Those that it has as long as no quad is folded or concave.
    plain_triangles: Derived<Triangles>,
}

#[derive(Clone)]
pub struct Triangles {
    pub indices: Arc<Vec<u32>>,
    /// One for each material slot.
    pub submeshes: Vec<Submesh>,
}

/// Its two UV sets, and its colours.
fn drawn_attributes(mesh: &Mesh) -> [Option<&Attribute>; 3] {
    [mesh.attribute("uv", 2), mesh.attribute("uv1", 2), mesh.attribute(Attribute::COLOR, 4)]
}

impl Layout {
    pub fn new(mesh: &Mesh) -> Self {
        let faces = mesh.faces();
        let attributes @ [first_uvs, second_uvs, colors] = drawn_attributes(mesh);
        let look_at = |corner: usize, point: usize, face: usize| Look {
            uv: [first_uvs, second_uvs]
                .map(|uvs| uvs.and_then(|own| own.at_corner(corner, point, face).try_into().ok()).unwrap_or_default()),
            color: narrow(colors.map(|colors| colors.at_corner(corner, point, face))),
        };
        let count = mesh.positions().len();
        let is_one_for_each_point =
            attributes.iter().flatten().all(|own| own.domain() == Domain::Point) && !mesh.has_strokes();
        let (points, of_corner, looks) = if is_one_for_each_point {
            ((0..count as u32).collect(), faces.corners().to_vec(), filled(count, |point| look_at(0, point, 0)))
        } else {
            split_at_seams(mesh, look_at)
        };
        let outlines = faces.per_corner(|face, sides: &mut [[u32; 2]]| {
            let vertices = &of_corner[faces.range(face)];
            for (at, side) in sides.iter_mut().enumerate() {
                *side = [vertices[at], *vertices.get(at + 1).unwrap_or(&vertices[0])];
            }
        });
        Self {
            source: mesh.clone(),
            no_tangents: Arc::new(vec![[0; 4]; looks.len()]),
            looks: Arc::new(looks),
            outlines: Arc::new(outlines.into_flattened()),
            points,
            of_corner,
            plain_triangles: Derived::default(),
        }
    }

    /// Whether it is that of another mesh with the same topology too.
    pub fn suits(&self, mesh: &Mesh) -> bool {
        let has_same_slots =
            || (0..mesh.faces().len()).all(|face| mesh.material_slot(face) == self.source.material_slot(face));
        drawn_attributes(mesh) == drawn_attributes(&self.source)
            && (mesh.has_one_slot() && self.source.has_one_slot() || has_same_slots())
    }

    /// Those of a mesh that it suits.
    pub fn triangles(&self, mesh: &Mesh) -> Triangles {
        let faces = mesh.faces();
        let are_plain = || map_batches(faces.len(), |some| Triangulator::are_plain(mesh, some));
        if faces.corners().len() == 3 * faces.len() || !are_plain().contains(&false) {
            return self.plain_triangles.get_or_init(|| Triangles::of(mesh, &self.of_corner)).clone();
        }
        Triangles::of(mesh, &self.of_corner)
    }
}

/// The point of each vertex, the vertex of each corner, and the look of each vertex.
fn split_at_seams(mesh: &Mesh, look_at: impl Fn(usize, usize, usize) -> Look) -> (Vec<u32>, Vec<u32>, Vec<Look>) {
    let mut points = Vec::new();
    let mut looks = Vec::new();
    let mut of_corner = Vec::with_capacity(mesh.count(Domain::Corner));
    // Corners that agree with the last one at their point share its vertex.
    let mut last_at = vec![u32::MAX; mesh.positions().len()];
    for (face, corners) in mesh.faces().ranges().enumerate() {
        for corner in corners {
            let point = mesh.faces().corners()[corner];
            let look = look_at(corner, point as usize, face);
            let last = &mut last_at[point as usize];
            if looks.get(*last as usize) != Some(&look) {
                *last = looks.len() as u32;
                looks.push(look);
                points.push(point);
            }
            of_corner.push(*last);
        }
    }
    (points, of_corner, looks)
}

impl Triangles {
    pub fn of(mesh: &Mesh, vertex_of_corner: &[u32]) -> Self {
        let mut triangles = triangulate(mesh);
        let slot_of = |face: u32| mesh.material_slot(face as usize);
        let mut submeshes = Vec::new();
        let mut start = 0;
        let mut add = |slot: usize, count: usize| {
            let end = start + 3 * count as u32;
            submeshes.push(Submesh { slot, is_stroke: false, indices: start..end });
            start = end;
        };
        if !mesh.has_one_slot() {
            triangles.sort_by_key(|triangle| slot_of(triangle.face));
            for alike in triangles.chunk_by(|a, b| slot_of(a.face) == slot_of(b.face)) {
                add(slot_of(alike[0].face), alike.len());
            }
        } else if !triangles.is_empty() {
            add(0, triangles.len());
        }
        let indices =
            filled(triangles.len(), |own| triangles[own].corners.map(|corner| vertex_of_corner[corner as usize]));
        Self { indices: Arc::new(indices.into_flattened()), submeshes }
    }
}
