//! Convex hulls, by the manifold crate.

use super::rebuild::Rebuild;
use glam::Vec3;
use manifold_rust::manifold::Manifold;
use nestwire_graph::{Mesh, Result};

/// Its points keep their attributes, and each face those of a face at its first point.
pub fn hull(mesh: &Mesh) -> Result<Option<Mesh>> {
    let wide =
        |position: &Vec3| manifold_rust::linalg::Vec3::new(position.x.into(), position.y.into(), position.z.into());
    let hull = Manifold::hull(&Vec::from_iter(mesh.positions().iter().map(wide)));
    if hull.volume() <= 0.0 {
        return Ok(None);
    }
    let (hull, mut known, mut corner_at) =
        (hull.get_mesh_gl(-1), super::weld::Spaced::new(0.0), vec![None; mesh.positions().len()]);
    mesh.positions().iter().zip(0..).for_each(|(&position, point)| _ = known.join(position, point));
    for (face, corner) in
        mesh.faces().ranges().enumerate().flat_map(|(face, corners)| corners.map(move |corner| (face, corner)))
    {
        corner_at[mesh.faces().corners()[corner] as usize] = Some((face, corner as u32));
    }
    let mut rebuild = Rebuild::new(mesh);
    let old = Vec::from_iter(bytemuck::cast_slice::<_, Vec3>(&hull.vert_properties).iter().map(|&position| {
        let point = known.join(position, 0);
        rebuild.point(position, point);
        corner_at[point as usize]
    }));
    for triangle in hull.tri_verts.as_chunks::<3>().0 {
        let corners = triangle.map(|vertex| (vertex, old[vertex as usize].map(|(_, corner)| (corner, 1.0))));
        rebuild.mixed_face(old[triangle[0] as usize].map(|(face, _)| face), corners);
    }
    rebuild.finish().map(Some)
}
