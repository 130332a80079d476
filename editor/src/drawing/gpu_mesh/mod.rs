//! A mesh as the graphics card takes it. All its copies share this.
//!
//! Its arrays are apart by how often they change. While the points of a smooth mesh move, only its `places` are made
//! and uploaded anew, and its `tangents` if it has a normal map. Sharp edges split vertices, so a mesh with those gets
//! its other vertex arrays and its triangles anew too.

mod cache;
mod layout;
mod shading;
mod strokes;

pub use cache::GpuMeshCache;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use layout::{Layout, Triangles};
use nestwire_graph::parallel::filled;
use nestwire_graph::{Attribute, Mesh};
use shading::Shading;
use std::ops::Range;
use std::sync::Arc;

/// What changes of a vertex as it moves. For a stroke, `normal` is its other end.
#[repr(C)]
#[derive(Clone, Copy, Default, PartialEq, Pod, Zeroable)]
pub struct Place {
    pub position: Vec3,
    pub normal: Vec3,
}

/// What stays. For a stroke, `uv` says which corner of its quad this is.
#[repr(C)]
#[derive(Clone, Copy, Default, PartialEq, Pod, Zeroable)]
pub struct Look {
    uv: [[f32; 2]; 2],
    pub color: [u16; 4],
}

/// Zero unless a normal map needs it.
pub type Tangent = [i16; 4];

/// The triangles of one material slot, or the lines and points.
#[derive(Clone)]
pub struct Submesh {
    pub slot: usize,
    pub is_stroke: bool,
    pub indices: Range<u32>,
}

pub struct GpuMesh {
    /// These three have one for each vertex.
    pub places: Arc<Vec<Place>>,
    pub looks: Arc<Vec<Look>>,
    pub tangents: Arc<Vec<Tangent>>,
    pub indices: Arc<Vec<u32>>,
    pub submeshes: Vec<Submesh>,
    /// The sides of the faces, as pairs of vertices.
    pub outlines: Arc<Vec<u32>>,
    pub bounds: [Vec3; 2],
    pub has_vertex_colors: bool,
    /// If all its faces lie in one plane, the normal of that.
    pub plane: Option<Vec3>,
}

fn narrow(color: Option<&[f32]>) -> [u16; 4] {
    std::array::from_fn(|channel| (color.map_or(1.0, |color| color[channel]) * 65535.0) as u16)
}

impl GpuMesh {
    /// `mapped_set` is the UV set of its normal map.
    fn new(mesh: &Mesh, layout: &Layout, mapped_set: Option<u32>) -> Self {
        let shading = Shading::of(mesh, mapped_set);
        let points = &layout.points;
        let place_of = |vertex: usize| Place {
            position: mesh.positions()[points[vertex] as usize],
            normal: shading.normal(mesh, points[vertex]),
        };
        let tangents = match shading.tangents() {
            Some(tangents) => Arc::new(filled(points.len(), |vertex| tangents[points[vertex] as usize])),
            None => layout.no_tangents.clone(),
        };
        let mut gpu_mesh = Self {
            places: Arc::new(filled(points.len(), place_of)),
            looks: layout.looks.clone(),
            tangents,
            indices: Arc::default(),
            submeshes: Vec::new(),
            outlines: layout.outlines.clone(),
            bounds: mesh.bounds(),
            has_vertex_colors: mesh.attribute(Attribute::COLOR, 4).is_some(),
            plane: None,
        };
        let Triangles { indices, submeshes } = if shading.exceptions.is_empty() {
            layout.triangles(mesh)
        } else {
            Triangles::of(mesh, &gpu_mesh.split_vertices(layout, &shading))
        };
        gpu_mesh.indices = indices;
        gpu_mesh.submeshes = submeshes;
        gpu_mesh.plane = gpu_mesh.common_plane();
        if mesh.has_strokes() {
            gpu_mesh.add_strokes(mesh);
        }
        gpu_mesh
    }

    /// Gives each corner that is not shaded as its point is a vertex of its own. Returns the vertex of each corner.
    fn split_vertices(&mut self, layout: &Layout, shading: &Shading) -> Vec<u32> {
        let mut of_corner = layout.of_corner.clone();
        let [extra, known] = [shading.exceptions.len(), self.places.len()];
        let places = with_room(&mut self.places, extra);
        let looks = with_room(&mut self.looks, extra);
        let tangents = with_room(&mut self.tangents, extra);
        // Corners that agree with the last one that was split from their vertex share that.
        let mut last_split = vec![u32::MAX; known];
        for &(corner, normal, tangent) in &shading.exceptions {
            let vertex = of_corner[corner as usize] as usize;
            let last = last_split[vertex] as usize;
            if places.get(last).is_none_or(|place| place.normal != normal || tangents[last] != tangent) {
                last_split[vertex] = places.len() as u32;
                places.push(Place { normal, ..places[vertex] });
                looks.push(looks[vertex]);
                tangents.push(tangent);
            }
            of_corner[corner as usize] = last_split[vertex];
        }
        of_corner
    }

    fn common_plane(&self) -> Option<Vec3> {
        let first = self.places.first()?;
        let tolerance = 1e-4 * self.bounds[0].distance(self.bounds[1]);
        let height = |place: &Place| (place.position - first.position).dot(first.normal);
        self.places.iter().all(|place| height(place).abs() <= tolerance).then_some(first.normal)
    }

    pub fn indices_of(&self, submesh: &Submesh) -> &[u32] {
        &self.indices[submesh.indices.start as usize..submesh.indices.end as usize]
    }
}

/// The list to add to. One that is shared is copied once, with that much room behind it.
fn with_room<T: Clone>(list: &mut Arc<Vec<T>>, extra: usize) -> &mut Vec<T> {
    if Arc::get_mut(list).is_none() {
        let mut own = Vec::with_capacity(list.len() + extra);
        own.extend_from_slice(list);
        *list = Arc::new(own);
    }
    Arc::make_mut(list)
}
