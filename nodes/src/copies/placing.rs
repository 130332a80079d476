//! How a copy is turned and scaled at its place, and what it takes from there.

use glam::{DVec3, Mat3, Quat, Vec3};
use nestwire_graph::field::{Elements, FieldInput};
use nestwire_graph::geometry::Placements;
use nestwire_graph::placement::Pose;
use nestwire_graph::{Error, Result, Run, choice};
use rayon::prelude::*;

choice! {
    pub enum Align { Nothing, Normal, Tangent, LevelTangent }
}

/// The rotation whose X is along a direction, with its Y as near to up as that allows.
pub fn facing(ahead: Vec3, up: Vec3) -> Mat3 {
    let ahead = ahead.normalize_or(Vec3::X);
    let side = ahead.cross(up).try_normalize().unwrap_or_else(|| Quat::from_rotation_arc(Vec3::X, ahead) * Vec3::Z);
    Mat3::from_cols(ahead, side.cross(ahead), side)
}

/// The axes of a copy at each element, unless none is turned or scaled.
pub fn axes(
    elements: &Elements,
    align: Align,
    rotation: &FieldInput<DVec3>,
    scale: &FieldInput<DVec3>,
) -> Result<Vec<Mat3>> {
    if align == Align::Nothing && rotation.single() == Some(DVec3::ZERO) && scale.single() == Some(DVec3::ONE) {
        return Ok(Vec::new());
    }
    let aligned = alignments(elements, align);
    let poses = rotation.on(elements).into_par_iter().zip(scale.on(elements)).enumerate();
    let axes = Vec::from_par_iter(poses.map(|(copy, (rotation, scale))| {
        let pose = Pose { rotation: rotation.as_dvec3(), scale: scale.as_dvec3(), ..Pose::IDENTITY };
        let own = pose.matrix().matrix3.as_mat3();
        aligned.get(copy).map_or(own, |aligned| *aligned * own)
    }));
    match axes.iter().position(|own| !own.is_finite()) {
        Some(copy) => Err(Error::refused(format_args!("the rotation or the scale of copy {copy} is not finite"))),
        None => Ok(axes),
    }
}

fn alignments(elements: &Elements, align: Align) -> Vec<Mat3> {
    let standing = |&normal| Mat3::from_quat(Quat::from_rotation_arc(Vec3::Y, normal));
    let tangents = || elements.along().iter().map(|along| along.tangent);
    match align {
        Align::Nothing => Vec::new(),
        Align::Normal => elements.normals().iter().map(standing).collect(),
        Align::Tangent => tangents().map(|tangent| facing(tangent, Vec3::Y)).collect(),
        Align::LevelTangent => tangents().map(|tangent| facing(tangent.with_y(0.0), Vec3::Y)).collect(),
    }
}

/// A copy on each of the points, with their attributes of those names.
pub fn placements(points: &Elements, axes: Vec<Mat3>, carried: &[String], run: &mut Run) -> Result<Placements> {
    let mut placements = Placements::on(points.mesh(), axes);
    for name in carried.iter().map(|name| name.trim()).filter(|name| !name.is_empty()) {
        match points.attribute(name) {
            Some(attribute) => placements.set_attribute(name, attribute)?,
            None if points.count() > 0 => run.warn(format!("there is no attribute `{name}` to carry")),
            None => {}
        }
    }
    Ok(placements)
}
