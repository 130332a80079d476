//! Keeping the shape of a model that lies far out, as one in map coordinates does, though meshes have single precision.

use glam::DVec3;
use nestwire_graph::geometry::MeshCopy;
use nestwire_graph::{Error, EvaluatedScene, Result};

const MILLIMETRE: f64 = 1e-3;

/// The origin to store positions from: zero, unless they lie so far out that single precision would blur them.
pub fn origin_for(mut positions: impl Iterator<Item = DVec3> + Clone) -> DVec3 {
    let mut low = DVec3::MAX;
    let mut high = DVec3::MIN;
    for position in positions.clone() {
        low = low.min(position);
        high = high.max(position);
    }
    let tolerance = tolerance((high - low).max_element());
    let is_blurred = positions.any(|at| !at.abs_diff_eq(at.as_vec3().as_dvec3(), tolerance));
    if is_blurred { low } else { DVec3::ZERO }
}

/// Whether single precision would move one by more than a millimetre on a map, and only since they lie far out.
pub fn is_visibly_blurred(positions: &[DVec3]) -> bool {
    let is_moved = |at: &DVec3| !at.abs_diff_eq(at.as_vec3().as_dvec3(), MILLIMETRE);
    positions.iter().any(is_moved) && origin_for(positions.iter().copied()) != DVec3::ZERO
}

/// How far a position may be off in a model of that size.
fn tolerance(size: f64) -> f64 {
    const SHARE_OF_SIZE: f64 = 1e-5;
    if size <= 0.0 {
        return MILLIMETRE;
    }
    let unavoidable = 2.0 * f64::from(f32::EPSILON) * size;
    (SHARE_OF_SIZE * size).min(MILLIMETRE).max(unavoidable)
}

/// Refuses to write positions that readers would take for infinite.
pub fn check_range(evaluated: &EvaluatedScene) -> Result<()> {
    for (item, copy) in evaluated.copies()? {
        if !copy.positions().all(|position| position.as_vec3().is_finite()) {
            return Err(Error::refused(format_args!("`{}` lies too far out for this format's numbers", item.id)));
        }
    }
    Ok(())
}

/// The copy turned and scaled, but left at the origin, where normals can be worked out from its positions.
pub fn untranslated<'a>(copy: &MeshCopy<'a>) -> MeshCopy<'a> {
    let mut copy = copy.clone();
    copy.matrix.translation = DVec3::ZERO;
    copy
}
