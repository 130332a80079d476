//! Booleans, by the manifold crate. It gets positions alone; the rest is read off the face that each piece is of.

use super::probe::nearest_on;
use super::rebuild::Rebuild;
use super::weld::{leaders, with_seams_on_corners};
use glam::Vec3;
use manifold_rust::linalg;
use manifold_rust::manifold::Manifold;
use manifold_rust::types::{Error as Status, MeshGL};
use nestwire_graph::geometry::{Copies, MeshCopy, MeshIdentity, Triangle, join, triangulate};
use nestwire_graph::placement::invert;
use nestwire_graph::{Error, Geometry, Mesh, Result, Run};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::sync::{Arc, Mutex, PoisonError};

pub use manifold_rust::types::OpType as Operation;

/// Each mesh as a solid in its own space, unless it is open. The mesh is kept because its identity needs it alive.
type Solids = FxHashMap<MeshIdentity, Arc<(Mesh, Option<Manifold>)>>;

pub fn boolean(operands: &[Geometry], operation: Operation, run: &mut Run) -> Result<Mesh> {
    run.reserve(operands.iter().map(|operand| operand.counts()).sum::<nestwire_graph::Counts>().elements())?;
    let operands =
        Vec::from_iter(operands.iter().map(|operand| Vec::from_iter(Copies::new(operand, Default::default(), None))));
    let (copies, kept) =
        (operands.concat(), run.prepare(&Mesh::default(), (), |_, ()| Ok(Mutex::<Solids>::default()))?);
    let last = kept.lock().unwrap_or_else(PoisonError::into_inner).clone();
    let meshes = FxHashMap::from_iter(copies.iter().map(|copy| (MeshIdentity::of(copy.mesh), copy.mesh)));
    let known_or_new = |(identity, mesh): (_, &Mesh)| {
        let own = last.get(&identity).cloned().unwrap_or_else(|| Arc::new((mesh.clone(), solid(mesh))));
        (identity, own)
    };
    let solids: Solids = meshes.into_par_iter().map(known_or_new).collect();
    kept.lock().unwrap_or_else(PoisonError::into_inner).clone_from(&solids);
    run.proceed()?;
    let joined = || with_seams_on_corners(&join(&copies)?).map(|source| (triangulate(&source), source));
    let (result, joined) = rayon::join(|| combine(&operands, &solids, operation), joined);
    joined.and_then(|(triangles, source)| dress(&result?, &source, &triangles))
}

/// The faces of the result are numbered as those of all copies are, one after another.
fn combine(operands: &[Vec<MeshCopy>], solids: &Solids, operation: Operation) -> Result<MeshGL> {
    let (mut first_face, mut numbered) = (0, Vec::new());
    for copy in operands.iter().flatten() {
        let open = || {
            Error::refused(format_args!(
                "`{}` is open, or has an edge that is not between two faces",
                copy.node.unwrap_or_default()
            ))
        };
        numbered.push((solids[&MeshIdentity::of(copy.mesh)].1.as_ref().ok_or_else(open)?, copy, first_face));
        first_face += copy.mesh.faces().len() as i32;
    }
    let mut pieces =
        Vec::from_par_iter(numbered.into_par_iter().map(|(solid, copy, first_face)| placed(solid, copy, first_face)))
            .into_iter();
    let operands = operands.iter().map(|copies| united(pieces.by_ref().take(copies.len()).collect()));
    let result = operands.reduce(|first, second| first.boolean(&second, operation)).unwrap_or_else(Manifold::empty);
    if result.status() != Status::NoError {
        return Err(Error::refused(format_args!("the solids cannot be combined: {:?}", result.status())));
    }
    Ok(result.get_mesh_gl(-1))
}

/// By halves, since adding one at a time would be quadratic.
fn united(mut pieces: Vec<Manifold>) -> Manifold {
    if pieces.len() < 2 {
        return pieces.pop().unwrap_or_else(Manifold::empty);
    }
    let rest = pieces.split_off(pieces.len() / 2);
    let (first, second) = rayon::join(|| united(pieces), || united(rest));
    first.union(&second)
}

fn placed(solid: &Manifold, copy: &MeshCopy, first_face: i32) -> Manifold {
    if invert(&copy.matrix).is_none() {
        return Manifold::empty();
    }
    let [x, y, z, w] = copy.matrix.to_cols_array_2d().map(|[x, y, z]| linalg::Vec3::new(x, y, z));
    let mut placed = solid.as_impl().transform(&linalg::Mat3x4::from_cols(x, y, z, w));
    placed.mesh_relation.tri_ref.iter_mut().for_each(|origin| origin.face_id += first_face);
    if copy.matrix != Default::default() {
        // In single precision, as the other operand is, faces that are meant to be flush are so.
        let rounded = |number: f64| f64::from(number as f32);
        placed.vert_pos.iter_mut().for_each(|at| *at = linalg::Vec3::new(rounded(at.x), rounded(at.y), rounded(at.z)));
        placed.calculate_bbox();
        placed.tolerance = 0.0;
        placed.set_epsilon(0.0, true);
        placed.collider.update_boxes(manifold_rust::sort::get_face_box_morton(&placed).0);
    }
    Manifold::from_impl(placed)
}

/// As it is, or else with the points joined that are in one place, since a file often splits them along seams.
fn solid(mesh: &Mesh) -> Option<Manifold> {
    let (positions, triangles) = (mesh.positions(), triangulate(mesh));
    let attempt = |leaders: Vec<u32>| {
        let corners = |triangle: &Triangle| {
            triangle.corners.map(|corner| leaders[mesh.faces().corners()[corner as usize] as usize])
        };
        let solid = Manifold::from_mesh_gl(&MeshGL {
            num_prop: 3,
            vert_properties: bytemuck::cast_slice(positions).to_vec(),
            tri_verts: triangles.iter().flat_map(corners).collect(),
            face_id: triangles.iter().map(|triangle| triangle.face).collect(),
            // Or else the crate numbers it by when it was made, and sorts the result by that.
            run_original_id: vec![0],
            ..MeshGL::default()
        });
        (solid.status() == Status::NoError && !triangles.is_empty()).then_some(solid)
    };
    attempt((0..positions.len() as u32).collect()).or_else(|| attempt(leaders(positions, 0.0)))
}

fn dress(result: &MeshGL, source: &Mesh, triangles: &[Triangle]) -> Result<Mesh> {
    let (positions, old_points): (&[Vec3], _) =
        (bytemuck::cast_slice(&result.vert_properties), source.faces().corners());
    let old_position = |corner: usize| source.positions()[old_points[corner] as usize];
    let (mut rebuild, mut points, mut rest) = (Rebuild::new(source), vec![None; positions.len()], triangles);
    let mut pieces =
        Vec::from_iter(result.face_id.iter().copied().zip(result.tri_verts.as_chunks::<3>().0.iter().copied()));
    pieces.par_sort_by_key(|(face, _)| *face);
    for pieces in pieces.chunk_by(|a, b| a.0 == b.0) {
        let (face, mut count) = (pieces[0].0, |holds: fn(&u32, &u32) -> bool, face| {
            rest.split_off(..rest.iter().take_while(|own| holds(&own.face, &face)).count())
        });
        let candidates = count(u32::lt, face).and_then(|_| count(u32::eq, face)).unwrap_or_default();
        let corners = if candidates.is_empty() { 0..0 } else { source.faces().range(face as usize) };
        let corner_at =
            |vertex: u32| corners.clone().find(|&corner| old_position(corner) == positions[vertex as usize]);
        if let Some(quad) = whole_quad(pieces, corners.len(), corner_at) {
            let quad = quad.map(|(vertex, corner)| {
                (
                    *points[vertex as usize]
                        .get_or_insert_with(|| rebuild.point(old_position(corner), old_points[corner])),
                    corner,
                )
            });
            rebuild.face(face as usize, quad);
            continue;
        }
        for (_, vertices) in pieces {
            let corners = vertices.map(|vertex| {
                let position = positions[vertex as usize];
                let measure = |triangle: &Triangle| {
                    let (spot, weights) =
                        nearest_on(triangle.corners.map(|corner| old_position(corner as usize)), position);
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
    }
    rebuild.finish()
}

/// The vertex and the old corner all round a quad that was not cut, from one end of its diagonal.
fn whole_quad(
    pieces: &[(u32, [u32; 3])],
    corners: usize,
    corner_at: impl Fn(u32) -> Option<usize>,
) -> Option<[(u32, usize); 4]> {
    let (&[(_, first), (_, second)], 4) = (pieces, corners) else { return None };
    let (own, other) =
        (first.iter().position(|at| !second.contains(at))?, second.iter().position(|at| !first.contains(at))?);
    let quad = [first[(own + 2) % 3], first[own], first[(own + 1) % 3], second[other]];
    let shares_edge = [second[(other + 1) % 3], second[(other + 2) % 3]] == [quad[0], quad[2]];
    let [a, b, c, d] = quad.map(|vertex| Some((vertex, corner_at(vertex)?)));
    Some([a?, b?, c?, d?]).filter(|_| shares_edge)
}
