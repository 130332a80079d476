//! A mesh as the graphics card takes it. All its copies share this.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use nestwire_graph::geometry::{MeshIdentity, corner_normals, triangulate};
use nestwire_graph::{Attribute, Domain, Mesh};
use rustc_hash::FxHashMap;
use std::ops::Range;
use std::sync::Arc;
use xxhash_rust::xxh3::Xxh3;

/// For a stroke, `normal` is its other end and `uv` says which corner of its quad this is.
#[repr(C)]
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
pub struct Vertex {
    pub position: [f32; 3],
    pub normal: [f32; 3],
    uv: [[f32; 2]; 2],
    color: [u16; 4],
}

/// The triangles of one material slot, or the lines and points.
pub struct Part {
    pub slot: usize,
    pub is_stroke: bool,
    pub indices: Range<u32>,
}

#[derive(Default)]
pub struct Shape {
    pub vertices: Vec<Vertex>,
    pub indices: Vec<u32>,
    pub parts: Vec<Part>,
    /// In `indices`: the outlines of the faces, as pairs.
    pub edges: Range<u32>,
    pub bounds: [Vec3; 2],
    pub is_painted: bool,
}

fn narrow(color: Option<&[f32]>) -> [u16; 4] {
    std::array::from_fn(|channel| (color.map_or(1.0, |color| color[channel]) * 65535.0) as u16)
}

impl Shape {
    fn new(mesh: &Mesh) -> Self {
        let is_painted = mesh.attribute(Attribute::COLOR, 4).is_some();
        let mut shape = Self { bounds: mesh.bounds(), is_painted, ..Self::default() };
        shape.add_faces(mesh);
        shape.add_broad_strokes(mesh);
        shape.add_strokes(mesh);
        shape
    }

    fn add_indices(&mut self, indices: impl IntoIterator<Item = u32>) -> Range<u32> {
        let start = self.indices.len() as u32;
        self.indices.extend(indices);
        start..self.indices.len() as u32
    }

    fn add_faces(&mut self, mesh: &Mesh) {
        let (points, normals) = (mesh.faces().corners(), corner_normals(mesh));
        let (uvs, colors) =
            ([0, 1].map(|set| mesh.attribute(&Attribute::uv_name(set), 2)), mesh.attribute(Attribute::COLOR, 4));
        // Corners that agree with the last one at their point share its vertex.
        let (mut last_at, mut of_corner) = (vec![u32::MAX; mesh.positions().len()], Vec::with_capacity(points.len()));
        for (face, corner) in
            mesh.faces().ranges().enumerate().flat_map(|(face, corners)| corners.map(move |corner| (face, corner)))
        {
            let point = points[corner] as usize;
            let vertex = Vertex {
                position: mesh.positions()[point].into(),
                normal: normals[corner].into(),
                uv: uvs
                    .map(|uv| uv.and_then(|uv| uv.at_corner(corner, point, face).try_into().ok()).unwrap_or_default()),
                color: narrow(colors.map(|colors| colors.at_corner(corner, point, face))),
            };
            if self.vertices.get(last_at[point] as usize) != Some(&vertex) {
                last_at[point] = self.vertices.len() as u32;
                self.vertices.push(vertex);
            }
            of_corner.push(last_at[point]);
        }
        let (mut triangles, slot_of) = (triangulate(mesh), |face: u32| mesh.material_slot(face as usize));
        triangles.sort_by_key(|triangle| slot_of(triangle.face));
        for alike in triangles.chunk_by(|a, b| slot_of(a.face) == slot_of(b.face)) {
            let indices = self.add_indices(
                alike.iter().flat_map(|triangle| triangle.corners).map(|corner| of_corner[corner as usize]),
            );
            self.parts.push(Part { slot: slot_of(alike[0].face), is_stroke: false, indices });
        }
        let sides = mesh.faces().ranges().flat_map(|face| {
            face.clone().flat_map(move |corner| [corner, if corner + 1 == face.end { face.start } else { corner + 1 }])
        });
        self.edges = self.add_indices(sides.map(|corner| of_corner[corner]));
    }

    /// Lines and points with a width are bands and discs in XY.
    fn add_broad_strokes(&mut self, mesh: &Mesh) {
        const SIDES: u32 = 20;
        let (radius, start) = (nestwire_nodes::widest_stroke(mesh) as f32 / 2.0, self.indices.len() as u32);
        if radius == 0.0 {
            return;
        }
        let mut add_fan = |corners: &[Vec3]| {
            let first = self.vertices.len() as u32;
            let vertex = |corner: &Vec3| Vertex {
                position: (*corner).into(),
                normal: Vec3::Z.into(),
                uv: Default::default(),
                color: narrow(None),
            };
            self.vertices.extend(corners.iter().map(vertex));
            self.indices
                .extend((2..corners.len() as u32).flat_map(|corner| [first, first + corner - 1, first + corner]));
        };
        let at = |point: &u32| mesh.positions()[*point as usize];
        for [from, to] in mesh.lines().iter().flat_map(|line| line.array_windows().map(|ends| ends.each_ref().map(at)))
        {
            let aside = Vec3::Z.cross(to - from).normalize_or_zero() * radius;
            add_fan(&[from - aside, to - aside, to + aside, from + aside]);
        }
        let rim = (0..SIDES).map(|side| {
            glam::Vec2::from_angle(std::f32::consts::TAU * side as f32 / SIDES as f32).extend(0.0) * radius
        });
        for centre in mesh.lines().corners().iter().chain(&mesh.loose_points()).map(at) {
            add_fan(&Vec::from_iter(rim.clone().map(|outward| centre + outward)));
        }
        let (indices, margin) = (start..self.indices.len() as u32, Vec3::new(radius, radius, 0.0));
        self.parts.extend((!indices.is_empty()).then_some(Part { slot: 0, is_stroke: false, indices }));
        self.bounds = [self.bounds[0] - margin, self.bounds[1] + margin];
    }

    fn add_strokes(&mut self, mesh: &Mesh) {
        let colors = mesh.attribute(Attribute::COLOR, 4).filter(|colors| colors.domain() == Domain::Point);
        let segments = mesh.lines().iter().flat_map(|line| line.array_windows().copied());
        let first = self.vertices.len() as u32;
        let thin_dots = if nestwire_nodes::widest_stroke(mesh) == 0.0 { mesh.loose_points() } else { Vec::new() };
        for ends in segments.chain(thin_dots.into_iter().map(|point| [point; 2])) {
            for (end, side) in [(0, -1.0), (0, 1.0), (1, 1.0), (1, -1.0)] {
                let [position, normal] =
                    [ends[end], ends[1 - end]].map(|point| mesh.positions()[point as usize].into());
                let color = narrow(colors.map(|colors| colors.get(ends[end] as usize)));
                self.vertices.push(Vertex { position, normal, uv: [[2.0 * end as f32 - 1.0, side], [0.0; 2]], color });
            }
        }
        let quads = (first..self.vertices.len() as u32).step_by(4);
        let indices = self.add_indices(quads.flat_map(|quad| [0, 1, 2, 0, 2, 3].map(|corner| quad + corner)));
        self.parts.extend((!indices.is_empty()).then_some(Part { slot: 0, is_stroke: true, indices }));
    }

    pub fn indices_of(&self, part: &Part) -> &[u32] {
        &self.indices[part.indices.start as usize..part.indices.end as usize]
    }

    fn fingerprint(&self) -> u128 {
        let mut hasher = Xxh3::new();
        hasher.update(bytemuck::cast_slice(&self.vertices));
        hasher.update(bytemuck::cast_slice(&self.indices));
        let parts =
            self.parts.iter().flat_map(|part| [part.slot as u32, part.indices.end]).chain([self.is_painted.into()]);
        parts.for_each(|number| hasher.update(&number.to_le_bytes()));
        hasher.digest128()
    }
}

/// The shapes of the last drawing. Meshes that are equal share one, so a thousand like boxes are one draw.
#[derive(Default)]
pub struct Shapes {
    /// The mesh is kept because its identity holds only while it lives. The flag is for those in use.
    by_identity: FxHashMap<MeshIdentity, (Mesh, Arc<Shape>, bool)>,
    by_content: FxHashMap<u128, Arc<Shape>>,
}

impl Shapes {
    pub fn of(&mut self, mesh: &Mesh) -> Arc<Shape> {
        let (_, shape, is_used) = self.by_identity.entry(MeshIdentity::of(mesh)).or_insert_with(|| {
            let shape = Shape::new(mesh);
            (mesh.clone(), self.by_content.entry(shape.fingerprint()).or_insert_with(|| Arc::new(shape)).clone(), true)
        });
        *is_used = true;
        shape.clone()
    }

    /// Drops those that have not been asked for since the last sweep.
    pub fn sweep(&mut self) {
        self.by_identity.retain(|_, (.., is_used)| std::mem::take(is_used));
        let used: rustc_hash::FxHashSet<_> =
            self.by_identity.values().map(|(_, shape, _)| Arc::as_ptr(shape)).collect();
        self.by_content.retain(|_, shape| used.contains(&Arc::as_ptr(shape)));
    }
}
