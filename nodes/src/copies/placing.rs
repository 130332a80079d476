//! How a copy is turned and scaled at its place, and what it takes from there.

use crate::values::turns::turned_axes;
use glam::{DVec3, Mat3, Mat3A, Quat, Vec3};
use multiversion::multiversion;
use nestwire_graph::field::{Elements, FieldInput, LANE};
use nestwire_graph::geometry::{Placements, are_finite};
use nestwire_graph::parallel::in_batches;
use nestwire_graph::{Error, Result, Run, choice};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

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
    match align {
        Align::Nothing => axes_along(elements, align, &|_| Vec3::Y, rotation, scale),
        Align::Normal => {
            let normals = elements.normals();
            axes_along(elements, align, &|copy| normals[copy], rotation, scale)
        }
        Align::Tangent | Align::LevelTangent => {
            let places = elements.along();
            axes_along(elements, align, &|copy| places[copy].tangent, rotation, scale)
        }
    }
}

/// The same, given the normal or the tangent that each copy is aligned to.
pub fn axes_along(
    elements: &Elements,
    align: Align,
    direction_of: &(dyn Fn(usize) -> Vec3 + Sync),
    rotation: &FieldInput<DVec3>,
    scale: &FieldInput<DVec3>,
) -> Result<Vec<Mat3>> {
    if align == Align::Nothing && rotation.single() == Some(DVec3::ZERO) && scale.single() == Some(DVec3::ONE) {
        return Ok(Vec::new());
    }
    let rotations = rotation.reader(elements);
    let scales = scale.reader(elements);
    let mut axes = vec![[0.0; 9]; elements.count()];
    let has_fault = AtomicBool::new(false);
    in_batches(&mut axes, |copies, axes| {
        let rotations = rotations.read(copies.clone());
        let scales = scales.read(copies.clone());
        for ((axes, rotations), scales) in axes.chunks_mut(LANE).zip(rotations.chunks(LANE)).zip(scales.chunks(LANE)) {
            turn_and_scale(rotations, scales, axes);
        }
        if align != Align::Nothing {
            align.turn_all(copies.map(direction_of), axes);
        }
        if !are_finite(axes.as_flattened()) {
            has_fault.store(true, Relaxed);
        }
    });
    let axes: Vec<Mat3> = bytemuck::cast_vec(axes);
    if has_fault.into_inner() {
        let copy = axes.iter().take_while(|own| own.is_finite()).count();
        return Err(Error::refused(format_args!("the rotation or the scale of copy {copy} is not finite")));
    }
    Ok(axes)
}

/// For up to a lane of copies.
#[multiversion(targets("x86_64+avx2"))]
fn turn_and_scale(rotations: &[Vec3], scales: &[Vec3], axes: &mut [[f32; 9]]) {
    let mut given = [[[0.0; LANE]; 3]; 2];
    for (lanes, vectors) in given.iter_mut().zip([rotations, scales]) {
        for (at, vector) in vectors.iter().enumerate().take(LANE) {
            (0..3).for_each(|axis| lanes[axis][at] = vector[axis]);
        }
    }
    let [rotations, scales] = given.each_ref().map(|[x, y, z]| [x, y, z, x]);
    let lanes = turned_axes(&rotations, &scales);
    for (at, axes) in axes.iter_mut().enumerate().take(LANE) {
        (0..9).for_each(|number| axes[number] = lanes[number][at]);
    }
}

impl Align {
    fn turn_all(self, directions: impl Iterator<Item = Vec3>, axes: &mut [[f32; 9]]) {
        // The copies on one face come in a row, and share their frame.
        let mut last = (Vec3::NAN, Mat3A::IDENTITY);
        for (axes, direction) in axes.iter_mut().zip(directions) {
            if direction != last.0 {
                last = (direction, self.frame(direction).into());
            }
            *axes = (last.1 * Mat3A::from_cols_array(axes)).to_cols_array();
        }
    }

    fn frame(self, direction: Vec3) -> Mat3 {
        match self {
            Self::Nothing => Mat3::IDENTITY,
            Self::Normal => Mat3::from_quat(Quat::from_rotation_arc(Vec3::Y, direction)),
            Self::Tangent => facing(direction, Vec3::Y),
            Self::LevelTangent => facing(direction.with_y(0.0), Vec3::Y),
        }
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
