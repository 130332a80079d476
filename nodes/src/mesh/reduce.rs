//! Triangles, and fewer of them.

use super::rebuild::{Rebuild, without_orphans};
use nestwire_graph::geometry::triangulate;
use nestwire_graph::{Domain, Error, Mesh, Result};
use rustc_hash::FxHashMap;

pub fn triangles(mesh: &Mesh, is_chosen: &[bool]) -> Result<Mesh> {
    let (mut rebuild, points) = (Rebuild::with_points(mesh), mesh.faces().corners());
    rebuild.keeps_normals = true;
    let mut triangles = triangulate(mesh).into_iter().peekable();
    for (face, &is_chosen) in is_chosen.iter().enumerate() {
        for triangle in
            std::iter::from_fn(|| triangles.next_if(|next| next.face as usize == face)).filter(|_| is_chosen)
        {
            rebuild.face(face, triangle.corners.map(|corner| (points[corner as usize], corner as usize)));
        }
        if !is_chosen {
            rebuild.copy_face(face, false, |corner| points[corner]);
        }
    }
    rebuild.finish()
}

/// Collapses edges until about that share of the triangles is left. Seams and the points that are locked stay.
pub fn decimate(mesh: &Mesh, share: f64, is_locked: &[bool]) -> Result<Mesh> {
    let (points, mut known) = (mesh.faces().corners(), FxHashMap::default());
    let varying = Vec::from_iter(
        mesh.attributes().filter(|(name, own)| own.domain() != Domain::Point && !super::rebuild::is_normal(name)),
    );
    // The crate keeps a seam where vertices share a position, so each distinct corner of a point is a vertex.
    let (mut vertices, mut indices) = (Vec::new(), Vec::new());
    for (face, corner) in triangulate(mesh)
        .into_iter()
        .flat_map(|triangle| triangle.corners.map(|corner| (triangle.face as usize, corner as usize)))
    {
        let numbers = varying.iter().flat_map(|(_, own)| own.at_corner(corner, 0, face)).map(|number| number.to_bits());
        indices.push(*known.entry((points[corner], mesh.material_slot(face), Vec::from_iter(numbers))).or_insert_with(
            || {
                vertices.push((face, corner));
                vertices.len() as u32 - 1
            },
        ));
    }
    if indices.is_empty() {
        return Ok(mesh.clone());
    }
    let of_vertex = || vertices.iter().map(|&(_, corner)| points[corner] as usize);
    let (positions, locks) = (
        Vec::from_iter(of_vertex().map(|point| mesh.positions()[point])),
        Vec::from_iter(of_vertex().map(|point| is_locked[point])),
    );
    let adapter = meshopt::VertexDataAdapter::new(bytemuck::cast_slice(&positions), 12, 0).map_err(Error::refused)?;
    let wanted = (indices.len() as f64 / 3.0 * share).round() as usize * 3;
    let kept = meshopt::simplify_with_locks(
        &indices,
        &adapter,
        &locks,
        wanted,
        f32::MAX,
        meshopt::SimplifyOptions::empty(),
        None,
    );
    let mut rebuild = Rebuild::with_points(mesh);
    for triangle in kept.as_chunks::<3>().0.iter().map(|triangle| triangle.map(|vertex| vertices[vertex as usize])) {
        rebuild.face(triangle[0].0, triangle.map(|(_, corner)| (points[corner], corner)));
    }
    without_orphans(rebuild.finish()?, &mesh.loose_points())
}
