//! Convex hulls, by the manifold crate's quickhull.
//!
//! Guarantee: the hull is a closed manifold of triangles, all of whose points are points of the input.

use crate::spatial::Spaced;
use glam::Vec3;
use manifold_rust::linalg;
use manifold_rust::manifold::Manifold;
use nestwire_graph::geometry::Rebuild;
use nestwire_graph::{Mesh, Result};

/// Its points keep their attributes, and each face those of a face at its first point. Flat input has none.
pub fn hull(mesh: &Mesh) -> Result<Option<Mesh>> {
    let wide = |position: &Vec3| linalg::Vec3::new(position.x.into(), position.y.into(), position.z.into());
    let hull = Manifold::hull(&Vec::from_iter(mesh.positions().iter().map(wide)));
    if hull.volume() <= 0.0 {
        return Ok(None);
    }
    let hull = hull.get_mesh_gl(-1);

    let mut by_position = Spaced::new(0.0);
    for (point, &position) in (0..).zip(mesh.positions()) {
        by_position.join(position, point);
    }
    let mut face_and_corner = vec![None; mesh.positions().len()];
    for (face, corners) in mesh.faces().ranges().enumerate() {
        for corner in corners {
            face_and_corner[mesh.faces().corners()[corner] as usize] = Some((face, corner as u32));
        }
    }

    let mut rebuild = Rebuild::new(mesh);
    let mut olds = Vec::new();
    for &position in bytemuck::cast_slice::<_, Vec3>(&hull.vert_properties) {
        let point = by_position.join(position, 0);
        rebuild.point(position, point);
        olds.push(face_and_corner[point as usize]);
    }
    for triangle in hull.tri_verts.as_chunks::<3>().0 {
        let corners = triangle.map(|vertex| (vertex, olds[vertex as usize].map(|(_, corner)| (corner, 1.0))));
        rebuild.mixed_face(olds[triangle[0] as usize].map(|(face, _)| face), corners);
    }
    rebuild.finish_with_all_points().map(Some)
}
