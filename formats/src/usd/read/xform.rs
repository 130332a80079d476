//! A prim's stack of transform operations, as one matrix.

use super::prim::{Prim, matrix_in_metres};
use crate::model::placement::quaternion;
use glam::{DAffine3, DQuat, DVec3};
use nestwire_graph::placement::{Pose, invert};
use nestwire_graph::{Error, Result};

const RESET: &str = "!resetXformStack!";

pub struct Stack {
    /// Outermost first.
    operations: Vec<String>,
    /// Whether the prims above it have no say in where it stands.
    pub is_reset: bool,
}

impl Stack {
    pub fn of(prim: &Prim) -> Result<Self> {
        // USD takes no notice of the operations of these.
        let has_no_place = ["", "Scope"].contains(&&*prim.type_name);
        let mut operations = if has_no_place { Vec::new() } else { prim.words("xformOpOrder")? };
        let reset = operations.iter().rposition(|operation| operation == RESET);
        operations.drain(..reset.map_or(0, |index| index + 1));
        Ok(Self { operations, is_reset: reset.is_some() })
    }

    pub fn is_empty(&self) -> bool {
        self.operations.is_empty() && !self.is_reset
    }

    pub fn matrix(&self, prim: &Prim, time: f64, unit: f64) -> Result<DAffine3> {
        let mut matrix = DAffine3::IDENTITY;
        for operation in &self.operations {
            let name = operation.trim_start_matches("!invert!");
            let numbers = prim.doubles(name, time)?;
            if numbers.is_empty() {
                continue;
            }
            let unknown = || Error::format(format_args!("`{name}` is no transform operation, or has the wrong type"));
            let own = matrix_of(name.split(':').nth(1).unwrap_or_default(), &numbers, unit).ok_or_else(unknown)?;
            matrix *= if name == operation { own } else { invert(&own).unwrap_or_default() };
        }
        Ok(matrix)
    }
}

fn matrix_of(operation: &str, numbers: &[f64], unit: f64) -> Option<DAffine3> {
    let axis = |letter: char| Some(DVec3::AXES["XYZ".find(letter)?]);
    let turn = |axis: DVec3, degrees: f64| Pose { rotation: axis * degrees, ..Pose::IDENTITY }.matrix();
    let (verb, axes) = operation.split_at(operation.trim_end_matches(['X', 'Y', 'Z']).len());
    let axes = axes.chars().map(axis).collect::<Option<Vec<_>>>()?;
    Some(match (verb, &axes[..], numbers) {
        ("translate", [], &[x, y, z]) => DAffine3::from_translation(DVec3::new(x, y, z) * unit),
        ("translate", &[axis], &[length]) => DAffine3::from_translation(axis * length * unit),
        ("scale", [], &[x, y, z]) => DAffine3::from_scale(DVec3::new(x, y, z)),
        ("scale", &[axis], &[factor]) => DAffine3::from_scale(1.0 + axis * (factor - 1.0)),
        ("rotate", &[axis], &[degrees]) => turn(axis, degrees),
        // The angles are always those about X, Y and Z. The name tells in which order they act.
        ("rotate", [_, _, _], &[x, y, z]) => axes
            .iter()
            .rev()
            .map(|&axis| turn(axis, axis.dot(DVec3::new(x, y, z))))
            .fold(DAffine3::IDENTITY, |a, b| a * b),
        ("orient", [], &[w, x, y, z]) => DAffine3::from_quat(quaternion([x, y, z, w])),
        ("transform", [], numbers) => matrix_in_metres(numbers.try_into().ok()?, unit),
        _ => return None,
    })
}

/// From numbers that have W first.
pub fn quaternions(numbers: &[f64]) -> Vec<DQuat> {
    numbers.as_chunks().0.iter().map(|&[w, x, y, z]| quaternion([x, y, z, w])).collect()
}
