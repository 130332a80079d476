//! Booleans, by the manifold crate. It gets positions alone, and says which old face each triangle is a piece of.
//!
//! Guarantee: closed manifolds in give a closed manifold out, and an operand that is open is an error that names it.
//! Each piece keeps the attributes, the normals and the material of its face.

use super::pieces::assemble;
use crate::spatial::Spaced;
use glam::DAffine3;
use manifold_rust::linalg;
use manifold_rust::manifold::Manifold;
use manifold_rust::types::{Error as Status, MeshGL};
use nestwire_graph::geometry::{MeshCopy, MeshIdentity, Triangle, join, triangulate};
use nestwire_graph::placement::invert;
use nestwire_graph::{Attribute, Counts, Domain, Error, Geometry, Mesh, Result, Run};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::sync::{Arc, Mutex, PoisonError};

pub use manifold_rust::types::OpType as Operation;

/// Each mesh as a solid in its own space, unless it is open. The mesh is kept because its identity needs it alive.
type Solids = FxHashMap<MeshIdentity, Arc<(Mesh, Option<Manifold>)>>;

pub fn boolean(operands: &[Geometry], operation: Operation, run: &mut Run) -> Result<Mesh> {
    run.reserve(operands.iter().map(Geometry::counts).sum::<Counts>().elements())?;
    let operands = Vec::from_iter(operands.iter().map(|operand| Vec::from_iter(operand.copies())));
    let solids = solids(&operands, run)?;
    run.proceed()?;
    let source = || joined(&operands, operation).map(|source| (triangulate(&source), source));
    let (result, source) = rayon::join(|| combine(&operands, &solids, operation), source);
    let (triangles, source) = source?;
    assemble(&result?, &source, &triangles)
}

/// Those of the last run are used again, so that moving an operand does not convert it anew.
fn solids(operands: &[Vec<MeshCopy>], run: &mut Run) -> Result<Solids> {
    let kept = run.prepare(&Mesh::default(), (), |_, ()| Ok(Mutex::<Solids>::default()))?;
    let last = kept.lock().unwrap_or_else(PoisonError::into_inner).clone();
    let meshes = FxHashMap::from_iter(operands.iter().flatten().map(|copy| (MeshIdentity::of(copy.mesh), copy.mesh)));
    let known_or_new = |(identity, mesh): (_, &Mesh)| {
        let own = last.get(&identity).cloned().unwrap_or_else(|| Arc::new((mesh.clone(), solid(mesh))));
        (identity, own)
    };
    let solids: Solids = meshes.into_par_iter().map(known_or_new).collect();
    kept.lock().unwrap_or_else(PoisonError::into_inner).clone_from(&solids);
    Ok(solids)
}

/// All operands as one mesh, which the result takes its attributes from. Each cut is a seam, so what can have seams
/// is on corners.
fn joined(operands: &[Vec<MeshCopy>], operation: Operation) -> Result<Mesh> {
    let mut linked = join(&operands.concat())?;
    linked.remove_attribute(Attribute::TANGENT);
    let has_seams = |own: &Attribute| own.meaning().has_seams() || linked.evened(own) != *own;
    let mut source = linked.unlinked().with_seams_on_corners(has_seams)?;
    // What a cutter leaves behind faces the other way.
    if let (Operation::Subtract, Some(normals)) = (operation, source.attribute(Attribute::NORMAL, 3)) {
        let kept: usize = operands.iter().take(1).flatten().map(|copy| copy.mesh.count(Domain::Corner)).sum();
        let mut numbers = source.converted(normals, Domain::Corner).numbers().to_vec();
        for number in &mut numbers[3 * kept..] {
            *number = -*number;
        }
        source.set_attribute(Attribute::NORMAL, Attribute::new(Domain::Corner, 3, numbers))?;
    }
    Ok(source)
}

/// The faces of the result are numbered as those of all copies are, one after another.
fn combine(operands: &[Vec<MeshCopy>], solids: &Solids, operation: Operation) -> Result<MeshGL> {
    let mut first_face = 0;
    let mut numbered = Vec::new();
    for copy in operands.iter().flatten() {
        let Some(solid) = &solids[&MeshIdentity::of(copy.mesh)].1 else {
            let node = copy.node.unwrap_or_default();
            return Err(Error::refused(format_args!("`{node}` is open, or has an edge that is not between two faces")));
        };
        numbered.push((solid, copy, first_face));
        first_face += copy.mesh.faces().len() as i32;
    }
    let placed = numbered.into_par_iter().map(|(solid, copy, first_face)| placed(solid, copy, first_face));
    let mut placed = Vec::from_par_iter(placed).into_iter();
    let operands = operands.iter().map(|copies| united(placed.by_ref().take(copies.len()).collect()));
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
    for origin in &mut placed.mesh_relation.tri_ref {
        origin.face_id += first_face;
    }
    if copy.matrix != DAffine3::IDENTITY {
        // In single precision, as the other operand is, faces that are meant to be flush are so.
        let rounded = |number: f64| f64::from(number as f32);
        for at in &mut placed.vert_pos {
            *at = linalg::Vec3::new(rounded(at.x), rounded(at.y), rounded(at.z));
        }
        placed.calculate_bbox();
        placed.tolerance = 0.0;
        placed.set_epsilon(0.0, true);
        placed.collider.update_boxes(manifold_rust::sort::get_face_box_morton(&placed).0);
    }
    Manifold::from_impl(placed)
}

/// With its linked points as one, or if that leaves it open, with all that are in one place.
fn solid(mesh: &Mesh) -> Option<Manifold> {
    let triangles = triangulate(mesh);
    if triangles.is_empty() {
        return None;
    }
    let points = (0..).zip(mesh.positions());
    let by_position = || {
        let mut spaced = Spaced::new(0.0);
        Vec::from_iter(points.clone().map(|(point, &position)| spaced.join(position, point)))
    };
    let by_links = Vec::from_iter(points.clone().map(|(point, _)| mesh.leader(point)));
    solid_over(mesh, &triangles, &by_links).or_else(|| solid_over(mesh, &triangles, &by_position()))
}

fn solid_over(mesh: &Mesh, triangles: &[Triangle], leaders: &[u32]) -> Option<Manifold> {
    let corners = triangles.iter().flat_map(|triangle| triangle.corners);
    let solid = Manifold::from_mesh_gl(&MeshGL {
        num_prop: 3,
        vert_properties: bytemuck::cast_slice(mesh.positions()).to_vec(),
        tri_verts: corners.map(|corner| leaders[mesh.faces().corners()[corner as usize] as usize]).collect(),
        face_id: triangles.iter().map(|triangle| triangle.face).collect(),
        // Or else the crate numbers it by when it was made, and sorts the result by that.
        run_original_id: vec![0],
        ..MeshGL::default()
    });
    (solid.status() == Status::NoError).then_some(solid)
}
