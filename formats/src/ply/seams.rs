//! Parting a mesh along the seams of its UVs, since most programs read those on vertices only.

use nestwire_graph::{Attribute, Domain, Mesh};
use rustc_hash::FxHashMap;

/// The vertices of the file: each point in its own place, and after those one more for each further UV that a point has.
pub struct Vertices {
    /// The point of each.
    pub points: Vec<u32>,
    /// The vertex at each corner of a face.
    pub corners: Vec<u32>,
    /// One for each, if the mesh has any.
    pub uvs: Option<Vec<[f32; 2]>>,
}

impl Vertices {
    pub fn of(mesh: &Mesh) -> Self {
        let mut points = Vec::from_iter(0..mesh.positions().len() as u32);
        let mut corners = mesh.faces().corners().to_vec();
        let Some(given) = mesh.attribute(&Attribute::uv_name(0), 2) else { return Self { points, corners, uvs: None } };
        let mut uvs = match given.on_strokes() {
            Some(on_points) => on_points.numbers().as_chunks().0.to_vec(),
            None => vec![[0.0; 2]; points.len()],
        };
        let mut is_taken = vec![false; points.len()];
        let mut further = FxHashMap::default();
        let on_corners = mesh.converted(given, Domain::Corner);
        for (vertex, &uv) in corners.iter_mut().zip(on_corners.numbers().as_chunks::<2>().0) {
            let point = *vertex;
            if !std::mem::replace(&mut is_taken[point as usize], true) {
                uvs[point as usize] = uv;
            } else if uvs[point as usize] != uv {
                *vertex = *further.entry((point, uv.map(f32::to_bits))).or_insert_with(|| {
                    points.push(point);
                    uvs.push(uv);
                    points.len() as u32 - 1
                });
            }
        }
        Self { points, corners, uvs: Some(uvs) }
    }
}
