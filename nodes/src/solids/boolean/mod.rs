//! Booleans. The manifold crate finds where two solids cross, and what of each lies within the other.
//!
//! 1. Each mesh becomes a solid, however it is wound, and if it overlaps itself or has pinholes (`operand`).
//! 2. The operands are gathered into two solids (`kernel`). Faces that are meant to be flush are made so (`flush`).
//! 3. The cut between those two leaves an outline on each old face (`cut`).
//! 4. What single precision cannot hold of those outlines is snapped away (`snapping`).
//! 5. Each is triangulated anew, and takes its attributes from its old face (`pieces`, `slivers`).
//!
//! Guarantee: the result is a sound solid, or else the node warns, as where solids only touch. An operand that is open
//! is an error that names it. The time is about linear in the faces of all operands.

mod cut;
mod flush;
mod kernel;
mod operand;
mod pieces;
mod slivers;
mod snapping;

use crate::health::{resolution, warn_of_faults};
use crate::spatial::lbvh::box_around;
use cut::Cut;
use glam::Vec3;
use kernel::Kernel;
use nestwire_graph::geometry::{MeshCopy, MeshIdentity, area_vector, join};
use nestwire_graph::{Attribute, Counts, Domain, Error, Geometry, Mesh, Result, Run};
use pieces::Pieces;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::{Arc, Mutex, PoisonError};

pub use manifold_rust::types::OpType as Operation;
pub use operand::{Operand, united};

/// What is smaller than this many times the [`resolution`] is snapped away.
const SLACK: f32 = 8.0;

/// What cutting takes for each point and face of the operands.
const WORKING_BYTES: u64 = 600;

/// Each mesh as a solid in its own space, or why it is none. The mesh is kept because its identity needs it alive.
type Operands = FxHashMap<MeshIdentity, Arc<(Mesh, Result<Operand, String>)>>;

pub fn boolean(geometries: &[Geometry], operation: Operation, run: &mut Run) -> Result<Mesh> {
    let elements = geometries.iter().map(Geometry::counts).sum::<Counts>().elements();
    run.reserve(elements)?;
    run.reserve_bytes(elements.saturating_mul(WORKING_BYTES))?;
    let ports = Vec::from_iter(geometries.iter().map(|geometry| Vec::from_iter(geometry.copies())));
    let known = operands(&ports, run)?;
    let mut copies = ports.concat();
    let mut operands = Vec::new();
    let mut warnings = FxHashSet::default();
    for copy in &mut copies {
        let node = copy.node.unwrap_or_default();
        let operand = known[&MeshIdentity::of(copy.mesh)].1.as_ref();
        let operand = operand.map_err(|fault| Error::refused(format_args!("`{node}` {fault}")))?;
        copy.mesh = &operand.mesh;
        if let Some(pinholes) = operand.pinholes.as_ref().filter(|&pinholes| warnings.insert((node, pinholes))) {
            run.warn(format!("`{node}` {pinholes}"));
        }
        operands.push(operand);
    }
    run.proceed()?;

    let sizes = Vec::from_iter(ports.iter().map(Vec::len));
    let (result, is_doubtful) = cut(&copies, &operands, &sizes, operation, &|| run.proceed())?;
    if is_doubtful {
        warn_of_faults(&result, "solids that only touch must overlap a little, or stand apart", run);
    }
    Ok(result)
}

/// What two solids in one space have in common, and whether that may be faulty.
pub fn intersection(operands: [&Operand; 2]) -> Result<(Mesh, bool)> {
    cut(&operands.map(|operand| MeshCopy::of(&operand.mesh)), &operands, &[1, 1], Operation::Intersect, &|| Ok(()))
}

/// `sizes` says how many of the copies each port has. Returns the result, and whether it may be faulty.
fn cut(
    copies: &[MeshCopy],
    operands: &[&Operand],
    sizes: &[usize],
    operation: Operation,
    proceed: &dyn Fn() -> Result<()>,
) -> Result<(Mesh, bool)> {
    // One port has nothing to be intersected with.
    let operation = if sizes.len() == 1 { Operation::Add } else { operation };
    let bounding = if operation == Operation::Add { copies.len() } else { sizes.first().copied().unwrap_or(0) };
    let bounds = box_around(copies[..bounding].iter().flat_map(MeshCopy::positions).map(|at| at.as_vec3()));
    let slack = f64::from(SLACK * resolution([bounds.min, bounds.max].map(Vec3::from)));
    let kernel = Kernel::new(slack);
    let cut = || kernel.two_sides(copies, operands, sizes, operation).map(|sides| Cut::between(&sides, operation));
    let (cut, (source, olds)) = rayon::join(cut, || (joined(copies), kernel::triangles(copies, operands)));
    let source = source?;
    proceed()?;
    let mut pieces = Pieces::new(cut?, &source, olds, slack);
    let has_snapped = pieces.snap();
    let (mut result, is_doubtful) = pieces.assemble()?;
    turn_normals_outward(&mut result)?;

    // Two solids that cross cleanly cannot give a faulty one, and a check would take as long as the cut.
    Ok((result, has_snapped || is_doubtful || kernel.has_united() || operands.iter().any(|own| own.has_faults)))
}

/// Those of the last run are used again, so that moving an operand does not convert it anew.
fn operands(ports: &[Vec<MeshCopy>], run: &mut Run) -> Result<Operands> {
    let kept = run.prepare(&Mesh::default(), (), |_, ()| Ok(Mutex::<Operands>::default()))?;
    let last = kept.lock().unwrap_or_else(PoisonError::into_inner).clone();
    let meshes = FxHashMap::from_iter(ports.iter().flatten().map(|copy| (MeshIdentity::of(copy.mesh), copy.mesh)));
    let known_or_new = |(identity, mesh): (_, &Mesh)| {
        let own = last.get(&identity).cloned().unwrap_or_else(|| Arc::new((mesh.clone(), Operand::of(mesh))));
        (identity, own)
    };
    let operands: Operands = meshes.into_par_iter().map(known_or_new).collect();
    kept.lock().unwrap_or_else(PoisonError::into_inner).clone_from(&operands);
    Ok(operands)
}

/// All operands as one mesh, which the result takes its attributes from. Each cut is a seam, so what can have seams
/// is on corners.
fn joined(copies: &[MeshCopy]) -> Result<Mesh> {
    let mut linked = join(copies)?;
    linked.remove_attribute(Attribute::TANGENT);
    let has_seams = |own: &Attribute| own.meaning().has_seams() || linked.evened(own) != *own;
    linked.unlinked().with_seams_on_corners(has_seams)
}

/// What a cutter leaves behind faces the other way than it did, and so does a solid that was wound inward.
fn turn_normals_outward(mesh: &mut Mesh) -> Result<()> {
    let Some(stored) = mesh.attribute(Attribute::NORMAL, 3) else { return Ok(()) };
    let stored = mesh.converted(stored, Domain::Corner);
    let stored: &[Vec3] = bytemuck::cast_slice(stored.numbers());
    let normals = mesh.faces().per_corner(|face, normals: &mut [Vec3]| {
        let facing = area_vector(mesh.positions(), mesh.faces().get(face));
        let stored = &stored[mesh.faces().range(face)];
        let sense = stored.iter().sum::<Vec3>().as_dvec3().dot(facing).signum() as f32;
        normals.iter_mut().zip(stored).for_each(|(normal, stored)| *normal = stored.normalize_or_zero() * sense);
    });
    mesh.set_attribute(Attribute::NORMAL, Attribute::new(Domain::Corner, 3, bytemuck::cast_vec(normals)))
}
