//! How each type of attribute is stored.

use super::AttributeType;
use crate::parallel::all_batches;
use multiversion::multiversion;

#[derive(Debug)]
pub enum Values {
    Floats(Vec<f32>),
    Ints(Vec<i64>),
    Bools(Vec<bool>),
    /// A bone's group is zero nearly everywhere. The others are in order of their points.
    Weights {
        points: usize,
        nonzero: Vec<(u32, f32)>,
    },
}

impl Values {
    /// From weights in any order. Those of one point add up.
    pub fn weights(points: usize, mut nonzero: Vec<(u32, f32)>) -> Self {
        nonzero.sort_by_key(|(point, _)| *point);
        nonzero.dedup_by(|later, earlier| {
            let is_same_point = later.0 == earlier.0;
            if is_same_point {
                earlier.1 += later.1;
            }
            is_same_point
        });
        nonzero.retain(|&(point, weight)| (point as usize) < points && weight != 0.0);
        nonzero.shrink_to_fit();
        Self::Weights { points, nonzero }
    }

    /// How many numbers there are, over all elements.
    pub fn len(&self) -> usize {
        match self {
            Self::Floats(numbers) => numbers.len(),
            Self::Ints(ints) => ints.len(),
            Self::Bools(flags) => flags.len(),
            Self::Weights { points, .. } => *points,
        }
    }

    /// The type, if it is one that is never blended.
    pub fn exact_type(&self) -> Option<AttributeType> {
        match self {
            Self::Ints(_) => Some(AttributeType::Int),
            Self::Bools(_) => Some(AttributeType::Bool),
            Self::Floats(_) | Self::Weights { .. } => None,
        }
    }

    pub fn bytes(&self) -> usize {
        match self {
            Self::Floats(numbers) => size_of_val(&**numbers),
            Self::Ints(ints) => size_of_val(&**ints),
            Self::Bools(flags) => size_of_val(&**flags),
            Self::Weights { nonzero, .. } => size_of_val(&**nonzero),
        }
    }

    pub fn is_finite(&self) -> bool {
        match self {
            Self::Floats(numbers) => all_batches(numbers, are_finite),
            Self::Weights { nonzero, .. } => nonzero.iter().all(|(_, weight)| weight.is_finite()),
            Self::Ints(_) | Self::Bools(_) => true,
        }
    }

    pub fn to_floats(&self) -> Vec<f32> {
        match self {
            Self::Floats(numbers) => numbers.clone(),
            Self::Ints(ints) => ints.iter().map(|&int| int as f32).collect(),
            Self::Bools(flags) => flags.iter().map(|&flag| f32::from(flag)).collect(),
            Self::Weights { points, nonzero } => {
                let mut all = vec![0.0; *points];
                for &(point, weight) in nonzero {
                    all[point as usize] = weight;
                }
                all
            }
        }
    }
}

/// Whether none is infinite or no number.
#[multiversion(targets("x86_64+avx2"))]
pub fn are_finite(numbers: &[f32]) -> bool {
    // Without a way out, this loop takes vector instructions. By their bits, all others come after the finite.
    numbers.iter().fold(0, |most, number| number.abs().to_bits().max(most)) < f32::INFINITY.to_bits()
}
