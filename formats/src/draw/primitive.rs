//! A mesh as a graphics card takes it. All its copies share this.

use crate::vertices::{Vertex, distinct_vertices, segments, triangles_by_slot, values_at};
use glam::Vec3;
use nestwire_graph::geometry::{MeshCopy, MeshIdentity, corner_normals};
use nestwire_graph::{Attribute, Domain, Mesh};
use nestwire_nodes::assets::tangents::{corner_tangents, mapped_set};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// What the indices of a primitive make. The number is how many of them make one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Loose points.
    Points = 1,
    /// Segments of lines.
    Lines = 2,
    /// Triangles, whose front is their counterclockwise side.
    Triangles = 3,
}

/// The triangles in one material slot of a mesh, or its lines, or its loose points. What it lacks is empty.
pub struct Primitive {
    /// The same for all batches that draw it, and never used again.
    pub id: u64,
    /// What its indices make.
    pub mode: Mode,
    /// Into its vertices.
    pub indices: Vec<u32>,
    /// Three numbers for each vertex.
    pub positions: Vec<f32>,
    /// Three for each. Triangles always have them.
    pub normals: Vec<f32>,
    /// Four for each, as in glTF, under a normal map.
    pub tangents: Vec<f32>,
    /// Two for each, in the first two sets. (0, 0) is an image's top left corner.
    pub uvs: [Vec<f32>; 2],
    /// Linear RGBA for each, which multiplies the base colour.
    pub colors: Vec<f32>,
    pub(super) slot: usize,
}

/// The attributes that are drawn.
#[derive(Default)]
struct Columns<'a> {
    normals: Option<&'a Attribute>,
    tangents: Option<&'a Attribute>,
    uvs: [Option<&'a Attribute>; 2],
    colors: Option<&'a Attribute>,
}

impl Primitive {
    fn new(mesh: &Mesh, mode: Mode, slot: usize, uses: &[Vertex], columns: &Columns) -> Self {
        let Columns { normals, tangents, uvs, colors } = *columns;
        let present = Vec::from_iter([normals, tangents, colors].into_iter().chain(uvs).flatten());
        let (vertices, indices) = distinct_vertices(uses, &present, mesh.positions().len());
        let numbers = |column: Option<&Attribute>| column.map_or_else(Vec::new, |own| values_at(&vertices, own));
        Self {
            id: 0,
            mode,
            indices,
            positions: vertices.iter().flat_map(|vertex| mesh.positions()[vertex.point as usize].to_array()).collect(),
            normals: numbers(normals),
            tangents: numbers(tangents),
            uvs: uvs.map(numbers),
            colors: numbers(colors).into_iter().map(|channel| channel.clamp(0.0, 1.0)).collect(),
            slot,
        }
    }
}

/// `mapped_set` is the UV set of its normal map.
fn of_faces(mesh: &Mesh, mapped_set: Option<u32>) -> Vec<Primitive> {
    // A shader divides by the length of a normal, which a collapsed face lacks.
    let normals = Vec::from_iter(corner_normals(mesh).into_iter().map(|normal| normal.normalize_or(Vec3::Y)));
    let tangents = mapped_set.map(|set| Attribute::floats(Domain::Corner, corner_tangents(mesh, &normals, set)));
    let normals = Attribute::floats(Domain::Corner, normals);
    let columns = Columns {
        normals: Some(&normals),
        tangents: tangents.as_ref(),
        uvs: [0, 1].map(|set| mesh.attribute(&Attribute::uv_name(set), 2)),
        colors: mesh.attribute(Attribute::COLOR, 4),
    };
    let by_slot = triangles_by_slot(mesh, None).into_iter();
    by_slot.map(|((slot, _), uses)| Primitive::new(mesh, Mode::Triangles, slot, &uses, &columns)).collect()
}

fn of_strokes(mesh: &Mesh) -> Vec<Primitive> {
    let colors = mesh.attribute(Attribute::COLOR, 4).and_then(Attribute::on_strokes);
    let columns = Columns { colors, ..Columns::default() };
    let mut primitives = Vec::new();
    for (mode, points) in [(Mode::Lines, segments(mesh)), (Mode::Points, mesh.loose_points())] {
        if !points.is_empty() {
            let uses = Vec::from_iter(points.into_iter().map(Vertex::on_stroke));
            primitives.push(Primitive::new(mesh, mode, 0, &uses, &columns));
        }
    }
    primitives
}

/// The primitives that are in use, so that a mesh is triangulated once however it moves.
#[derive(Default)]
pub struct PrimitiveCache {
    by_mesh: FxHashMap<(MeshIdentity, Option<u32>), Cached>,
    last_id: u64,
}

struct Cached {
    /// An identity holds only while its mesh lives.
    _source: Mesh,
    primitives: Vec<Arc<Primitive>>,
}

impl PrimitiveCache {
    pub fn of(&mut self, copy: &MeshCopy) -> &[Arc<Primitive>] {
        let mapped_set = mapped_set(copy);
        let cached = self.by_mesh.entry((MeshIdentity::of(copy.mesh), mapped_set)).or_insert_with(|| {
            let numbered = |primitive| {
                self.last_id += 1;
                Arc::new(Primitive { id: self.last_id, ..primitive })
            };
            let all = of_faces(copy.mesh, mapped_set).into_iter().chain(of_strokes(copy.mesh));
            Cached { _source: copy.mesh.clone(), primitives: all.map(numbered).collect() }
        });
        &cached.primitives
    }

    /// Drops those that no batch has.
    pub fn sweep(&mut self) {
        self.by_mesh.retain(|_, cached| cached.primitives.iter().any(|primitive| Arc::strong_count(primitive) > 1));
    }
}
