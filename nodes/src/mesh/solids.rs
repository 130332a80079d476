//! Booleans and hulls, by the manifold crate. It gets positions alone; the rest is read off the face that each piece is of.

use super::probe::nearest_on;
use super::rebuild::Rebuild;
use super::weld::leaders;
use glam::Vec3;
use manifold_rust::manifold::Manifold;
use manifold_rust::types::{Error as Status, MeshGL, OpType};
use nestwire_graph::geometry::{Copies, Triangle, join, triangulate};
use nestwire_graph::{Attribute, Error, Geometry, Mesh, Result, Run};

pub use manifold_rust::types::OpType as Operation;

pub fn boolean(operands: &[Geometry], operation: Operation, run: &Run) -> Result<Mesh> {
    run.reserve(operands.iter().map(|operand| operand.counts()).sum::<nestwire_graph::Counts>().elements())?;
    let copies =
        Vec::from_iter(operands.iter().map(|operand| Vec::from_iter(Copies::new(operand, Default::default(), None))));
    let source = join(&copies.concat())?;
    let (triangles, mut first_point, mut first_face, mut solids) = (triangulate(&source), 0, 0, Vec::new());
    for pieces in &copies {
        let mut own = Vec::new();
        for copy in pieces {
            let (points, faces) = (
                first_point..first_point + copy.mesh.positions().len(),
                first_face..first_face + copy.mesh.faces().len(),
            );
            (first_point, first_face) = (points.end, faces.end);
            let open = || {
                Error::refused(format_args!(
                    "`{}` is open, or has an edge that is not between two faces",
                    copy.node.unwrap_or_default()
                ))
            };
            own.push(solid(&source, points, of_faces(&triangles, faces)).ok_or_else(open)?);
        }
        run.proceed()?;
        solids.push(Manifold::batch_boolean(&own, OpType::Add));
    }
    let result = Manifold::batch_boolean(&solids, operation);
    if result.status() != Status::NoError {
        return Err(Error::refused(format_args!("the solids cannot be combined: {:?}", result.status())));
    }
    let mut mesh = dress(&result.get_mesh_gl(-1), &source, &triangles)?;
    [Attribute::NORMAL, Attribute::TANGENT].into_iter().for_each(|name| mesh.remove_attribute(name));
    Ok(mesh)
}

fn of_faces(triangles: &[Triangle], faces: std::ops::Range<usize>) -> &[Triangle] {
    let [start, end] =
        [faces.start, faces.end].map(|face| triangles.partition_point(|triangle| (triangle.face as usize) < face));
    &triangles[start..end]
}

/// As it is, or else with the points joined that are in one place, since a file often splits them along seams.
fn solid(source: &Mesh, points: std::ops::Range<usize>, triangles: &[Triangle]) -> Option<Manifold> {
    let positions = &source.positions()[points.clone()];
    let attempt = |leaders: Vec<u32>| {
        let corners = |triangle: &Triangle| {
            triangle.corners.map(|corner| leaders[source.faces().corners()[corner as usize] as usize - points.start])
        };
        let solid = Manifold::from_mesh_gl(&MeshGL {
            num_prop: 3,
            vert_properties: bytemuck::cast_slice(positions).to_vec(),
            tri_verts: triangles.iter().flat_map(corners).collect(),
            face_id: triangles.iter().map(|triangle| triangle.face).collect(),
            ..MeshGL::default()
        });
        (solid.status() == Status::NoError && !triangles.is_empty()).then_some(solid)
    };
    attempt((0..positions.len() as u32).collect()).or_else(|| attempt(leaders(positions, 0.0)))
}

fn dress(result: &MeshGL, source: &Mesh, triangles: &[Triangle]) -> Result<Mesh> {
    let (positions, old_points): (&[Vec3], _) =
        (bytemuck::cast_slice(&result.vert_properties), source.faces().corners());
    let (mut rebuild, mut points) = (Rebuild::new(source), vec![None; positions.len()]);
    for (vertices, &face) in result.tri_verts.as_chunks::<3>().0.iter().zip(&result.face_id) {
        let candidates = of_faces(triangles, face as usize..face as usize + 1);
        let corners = vertices.map(|vertex| {
            let position = positions[vertex as usize];
            let measure = |triangle: &Triangle| {
                let (spot, weights) = nearest_on(
                    triangle.corners.map(|corner| source.positions()[old_points[corner as usize] as usize]),
                    position,
                );
                (spot.distance_squared(position), [0, 1, 2].map(|at| (triangle.corners[at], weights[at])))
            };
            let mix = candidates.iter().map(measure).min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, mix)| mix);
            let of_points = mix.into_iter().flatten().map(|(corner, weight)| (old_points[corner as usize], weight));
            (
                *points[vertex as usize].get_or_insert_with(|| rebuild.mixed_point(position, of_points)),
                mix.into_iter().flatten(),
            )
        });
        rebuild.mixed_face(candidates.first().map(|_| face as usize), corners);
    }
    rebuild.finish()
}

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
