//! Fields: values that differ from element to element.
//!
//! A node that makes a field implements [`MakeField`], and evaluates nothing. A modifier takes one as a [`FieldInput`],
//! and evaluates it on the [`Elements`] of a mesh.

mod chunk;
mod copies;
mod elements;
mod evaluated;
mod expression;
mod groundwork;
mod input;
mod kernel;
mod lanes;
mod origins;
mod outputs;
mod program;
mod reader;
mod reports;
mod sample;
mod weights;
mod whole;

pub use chunk::{Chunk, Column, LANE, Lane};
pub use copies::CopyElements;
pub use elements::{Along, Elements};
pub use expression::{Field, Implicit};
pub(crate) use expression::{Operand, Recipe};
pub(crate) use input::operand_marker;
pub use input::{FieldInput, FieldType};
pub(crate) use kernel::AnyKernel;
pub use kernel::{Kernel, MakeField};
pub use origins::{FaceSpot, Origins};
pub use outputs::{Fills, Outputs};
pub use reader::FieldReader;
pub(crate) use reports::Reports;
pub use sample::Sample;
pub use weights::Weights;
pub use whole::Whole;

/// A matrix has a lane for each number of its three axes and its translation.
const MATRIX_LANES: usize = 12;

/// How an input deals with a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Takes {
    Single,
    /// It makes its node's outputs fields.
    Lifting,
    /// Its node evaluates it.
    Field,
}
