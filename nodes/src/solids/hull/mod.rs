//! Convex hulls.
//!
//! Guarantee: the hull is a closed manifold of triangles, all of whose points are points of the input. No point is
//! outside it by more than rounding.

mod quickhull;

use nestwire_graph::geometry::Rebuild;
use nestwire_graph::parallel::numbers_where;
use nestwire_graph::{Mesh, Result};
use quickhull::quickhull;

/// Its points keep their attributes, and each face those of a face at its first point. Flat input has none.
pub fn hull(mesh: &Mesh, proceed: &dyn Fn() -> Result<()>) -> Result<Option<Mesh>> {
    let triangles = quickhull(mesh.positions(), mesh.bounds(), proceed)?;
    if triangles.is_empty() {
        return Ok(None);
    }
    let mut is_used = vec![false; mesh.positions().len()];
    for &point in triangles.as_flattened() {
        is_used[point as usize] = true;
    }
    let mut face_and_corner = vec![None; mesh.positions().len()];
    for (corners, face) in mesh.faces().ranges().zip(0_u32..) {
        for corner in corners {
            face_and_corner[mesh.faces().corners()[corner] as usize] = Some((face, corner as u32));
        }
    }

    let mut rebuild = Rebuild::new(mesh);
    let numbers = rebuild.keep_points(&numbers_where(is_used.len(), |point| is_used[point]));
    rebuild.add_each(triangles.len(), |batch, triangle| {
        let points = triangles[triangle].map(|point| numbers[point as usize]);
        match triangles[triangle].map(|point| face_and_corner[point as usize]) {
            [Some((face, a)), Some((_, b)), Some((_, c))] => {
                batch.triangle(
                    face as usize,
                    [(points[0], a as usize), (points[1], b as usize), (points[2], c as usize)],
                );
            }
            olds => {
                let corners = olds.map(|old| old.map(|(_, corner)| (corner, 1.0)));
                batch.mixed_face(olds[0].map(|(face, _)| face as usize), points.into_iter().zip(corners));
            }
        }
    });
    rebuild.finish_with_all_points().map(Some)
}
