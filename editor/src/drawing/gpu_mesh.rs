//! A mesh as the graphics card takes it. All its copies share this.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use nestwire_graph::geometry::{MeshIdentity, corner_normals, triangulate};
use nestwire_graph::{Attribute, Mesh};
use nestwire_nodes::assets::tangents::corner_tangents;
use rustc_hash::{FxHashMap, FxHashSet};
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
    pub color: [u16; 4],
    /// Zero unless a normal map needs it.
    tangent: [i16; 4],
}

/// The triangles of one material slot, or the lines and points.
pub struct Submesh {
    pub slot: usize,
    pub is_stroke: bool,
    pub indices: Range<u32>,
}

#[derive(Default)]
pub struct GpuMesh {
    pub vertices: Vec<Vertex>,
    pub indices: Vec<u32>,
    pub submeshes: Vec<Submesh>,
    /// In `indices`: the outlines of the faces, as pairs.
    pub edges: Range<u32>,
    pub bounds: [Vec3; 2],
    pub has_vertex_colors: bool,
    /// If all its faces lie in one plane, the normal of that.
    pub plane: Option<Vec3>,
}

fn narrow(color: Option<&[f32]>) -> [u16; 4] {
    std::array::from_fn(|channel| (color.map_or(1.0, |color| color[channel]) * 65535.0) as u16)
}

/// The colour that lines and loose points have at each point.
fn stroke_colors(mesh: &Mesh) -> impl Fn(u32) -> [u16; 4] {
    let colors = mesh.attribute(Attribute::COLOR, 4).and_then(Attribute::on_strokes);
    move |point| narrow(colors.map(|colors| colors.get(point as usize)))
}

impl GpuMesh {
    /// `mapped_set` is the UV set of its normal map.
    fn new(mesh: &Mesh, mapped_set: Option<u32>) -> Self {
        let has_vertex_colors = mesh.attribute(Attribute::COLOR, 4).is_some();
        let mut gpu_mesh = Self { bounds: mesh.bounds(), has_vertex_colors, ..Self::default() };
        let vertex_of_corner = gpu_mesh.add_face_vertices(mesh, mapped_set);
        gpu_mesh.add_triangles(mesh, &vertex_of_corner);
        gpu_mesh.plane = gpu_mesh.common_plane();
        gpu_mesh.add_face_outlines(mesh, &vertex_of_corner);
        let radius = nestwire_render::widest_stroke(mesh) as f32 / 2.0;
        if radius > 0.0 {
            gpu_mesh.add_broad_strokes(mesh, radius);
            gpu_mesh.add_strokes(mesh, &[]);
        } else {
            gpu_mesh.add_strokes(mesh, &mesh.loose_points());
        }
        gpu_mesh
    }

    fn common_plane(&self) -> Option<Vec3> {
        let first = self.vertices.first()?;
        let normal = Vec3::from(first.normal);
        let tolerance = 1e-4 * self.bounds[0].distance(self.bounds[1]);
        let height = |vertex: &Vertex| (Vec3::from(vertex.position) - Vec3::from(first.position)).dot(normal);
        self.vertices.iter().all(|vertex| height(vertex).abs() <= tolerance).then_some(normal)
    }

    fn add_indices(&mut self, indices: impl IntoIterator<Item = u32>) -> Range<u32> {
        let start = self.indices.len() as u32;
        self.indices.extend(indices);
        start..self.indices.len() as u32
    }

    /// Returns the vertex of each corner.
    fn add_face_vertices(&mut self, mesh: &Mesh, mapped_set: Option<u32>) -> Vec<u32> {
        let points = mesh.faces().corners();
        let normals = corner_normals(mesh);
        let tangents = mapped_set.map_or_else(Vec::new, |set| corner_tangents(mesh, &normals, set));
        let uvs = [0, 1].map(|set| mesh.attribute(&Attribute::uv_name(set), 2));
        let colors = mesh.attribute(Attribute::COLOR, 4);
        // Corners that agree with the last one at their point share its vertex.
        let mut last_at = vec![u32::MAX; mesh.positions().len()];
        let mut of_corner = Vec::with_capacity(points.len());
        for (face, corners) in mesh.faces().ranges().enumerate() {
            for corner in corners {
                let point = points[corner] as usize;
                let uv_here = |uv: &Attribute| uv.at_corner(corner, point, face).try_into().ok();
                let vertex = Vertex {
                    position: mesh.positions()[point].into(),
                    normal: normals[corner].into(),
                    uv: uvs.map(|uv| uv.and_then(uv_here).unwrap_or_default()),
                    color: narrow(colors.map(|colors| colors.at_corner(corner, point, face))),
                    tangent: tangents
                        .get(corner)
                        .map_or([0; 4], |tangent| tangent.to_array().map(|own| (own * 32767.0) as i16)),
                };
                if self.vertices.get(last_at[point] as usize) != Some(&vertex) {
                    last_at[point] = self.vertices.len() as u32;
                    self.vertices.push(vertex);
                }
                of_corner.push(last_at[point]);
            }
        }
        of_corner
    }

    /// One submesh for each material slot.
    fn add_triangles(&mut self, mesh: &Mesh, vertex_of_corner: &[u32]) {
        let mut triangles = triangulate(mesh);
        let slot_of = |face: u32| mesh.material_slot(face as usize);
        triangles.sort_by_key(|triangle| slot_of(triangle.face));
        for alike in triangles.chunk_by(|a, b| slot_of(a.face) == slot_of(b.face)) {
            let corners = alike.iter().flat_map(|triangle| triangle.corners);
            let indices = self.add_indices(corners.map(|corner| vertex_of_corner[corner as usize]));
            self.submeshes.push(Submesh { slot: slot_of(alike[0].face), is_stroke: false, indices });
        }
    }

    fn add_face_outlines(&mut self, mesh: &Mesh, vertex_of_corner: &[u32]) {
        let start = self.indices.len() as u32;
        for face in mesh.faces().ranges() {
            for corner in face.clone() {
                let next = if corner + 1 == face.end { face.start } else { corner + 1 };
                self.indices.extend([vertex_of_corner[corner], vertex_of_corner[next]]);
            }
        }
        self.edges = start..self.indices.len() as u32;
    }

    /// Lines and points with a width are bands and discs in XY.
    fn add_broad_strokes(&mut self, mesh: &Mesh, radius: f32) {
        const SIDES: u32 = 20;
        let start = self.indices.len() as u32;
        let color_at = stroke_colors(mesh);
        let beside = |point: u32, offset: Vec3| Vertex {
            position: (mesh.positions()[point as usize] + offset).into(),
            normal: Vec3::Z.into(),
            uv: Default::default(),
            color: color_at(point),
            tangent: [0; 4],
        };
        for &[from, to] in mesh.lines().iter().flat_map(|line| line.array_windows()) {
            let along = mesh.positions()[to as usize] - mesh.positions()[from as usize];
            let aside = Vec3::Z.cross(along).normalize_or_zero() * radius;
            self.add_fan([beside(from, -aside), beside(to, -aside), beside(to, aside), beside(from, aside)]);
        }
        let outward =
            |side: u32| glam::Vec2::from_angle(std::f32::consts::TAU * side as f32 / SIDES as f32).extend(0.0);
        for &point in mesh.lines().corners().iter().chain(&mesh.loose_points()) {
            self.add_fan((0..SIDES).map(|side| beside(point, outward(side) * radius)));
        }
        let indices = start..self.indices.len() as u32;
        if !indices.is_empty() {
            self.submeshes.push(Submesh { slot: 0, is_stroke: false, indices });
        }
        let margin = Vec3::new(radius, radius, 0.0);
        self.bounds = [self.bounds[0] - margin, self.bounds[1] + margin];
    }

    fn add_fan(&mut self, corners: impl IntoIterator<Item = Vertex>) {
        let first = self.vertices.len() as u32;
        self.vertices.extend(corners);
        for last in first + 2..self.vertices.len() as u32 {
            self.indices.extend([first, last - 1, last]);
        }
    }

    /// A quad for each segment of a line and for each dot, which the shader widens on the screen.
    fn add_strokes(&mut self, mesh: &Mesh, dots: &[u32]) {
        let color_at = stroke_colors(mesh);
        let segments = mesh.lines().iter().flat_map(|line| line.array_windows().copied());
        let first = self.vertices.len() as u32;
        for ends in segments.chain(dots.iter().map(|&point| [point; 2])) {
            for (end, side) in [(0, -1.0), (0, 1.0), (1, 1.0), (1, -1.0)] {
                let position = mesh.positions()[ends[end] as usize].into();
                let normal = mesh.positions()[ends[1 - end] as usize].into();
                let color = color_at(ends[end]);
                let uv = [[2.0 * end as f32 - 1.0, side], [0.0; 2]];
                self.vertices.push(Vertex { position, normal, uv, color, tangent: [0; 4] });
            }
        }
        let quads = (first..self.vertices.len() as u32).step_by(4);
        let indices = self.add_indices(quads.flat_map(|quad| [0, 1, 2, 0, 2, 3].map(|corner| quad + corner)));
        if !indices.is_empty() {
            self.submeshes.push(Submesh { slot: 0, is_stroke: true, indices });
        }
    }

    pub fn indices_of(&self, submesh: &Submesh) -> &[u32] {
        &self.indices[submesh.indices.start as usize..submesh.indices.end as usize]
    }

    fn fingerprint(&self) -> u128 {
        let mut hasher = Xxh3::new();
        hasher.update(bytemuck::cast_slice(&self.vertices));
        hasher.update(bytemuck::cast_slice(&self.indices));
        for submesh in &self.submeshes {
            hasher.update(&submesh.slot.to_le_bytes());
            hasher.update(&submesh.indices.end.to_le_bytes());
        }
        hasher.update(&[self.has_vertex_colors.into()]);
        hasher.digest128()
    }
}

/// The meshes of the last drawing. Equal ones are kept once, so a thousand like boxes are one draw call.
#[derive(Default)]
pub struct GpuMeshCache {
    by_identity: FxHashMap<(MeshIdentity, Option<u32>), CachedMesh>,
    by_content: FxHashMap<u128, Arc<GpuMesh>>,
}

struct CachedMesh {
    /// An identity holds only while its mesh lives.
    _source: Mesh,
    gpu_mesh: Arc<GpuMesh>,
    is_used: bool,
}

impl GpuMeshCache {
    pub fn of(&mut self, mesh: &Mesh, mapped_set: Option<u32>) -> Arc<GpuMesh> {
        let cached = self.by_identity.entry((MeshIdentity::of(mesh), mapped_set)).or_insert_with(|| {
            let built = GpuMesh::new(mesh, mapped_set);
            let shared = self.by_content.entry(built.fingerprint()).or_insert_with(|| Arc::new(built));
            CachedMesh { _source: mesh.clone(), gpu_mesh: shared.clone(), is_used: true }
        });
        cached.is_used = true;
        cached.gpu_mesh.clone()
    }

    /// Drops those that have not been asked for since the last sweep.
    pub fn sweep(&mut self) {
        self.by_identity.retain(|_, cached| std::mem::take(&mut cached.is_used));
        let used: FxHashSet<_> = self.by_identity.values().map(|cached| Arc::as_ptr(&cached.gpu_mesh)).collect();
        self.by_content.retain(|_, gpu_mesh| used.contains(&Arc::as_ptr(gpu_mesh)));
    }
}
