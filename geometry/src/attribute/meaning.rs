//! What an attribute stands for, and so how it is blended, transformed and split.

use super::{Attribute, AttributeType};
use crate::placement::normal_matrix;
use crate::{Error, Result};
use glam::{DAffine3, Vec3};

/// What an attribute stands for.
///
/// A plain attribute takes its meaning from a well-known name when it is put on a mesh: `normal`, `tangent`, `color`
/// and `uv`, the last two also with the number of a set behind them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Meaning {
    /// Numbers that no matrix changes.
    Plain,
    /// Texture coordinates, two wide. Each side of a seam keeps its own.
    Uv,
    /// A shading normal, three wide. It turns with its mesh, each side of a seam keeps its own, and it is dropped
    /// when points move.
    Normal,
    /// A direction with its handedness, four wide. It is treated as a normal is.
    Tangent,
    /// A linear colour, four wide. Each side of a seam keeps its own, and what lacks it is white.
    Color,
    /// A share of an influence, one wide. Points that differ in it are not linked.
    Weight,
    /// A displacement, three wide, as of a morph target. It turns and scales with its mesh, and points that differ
    /// in it are not linked.
    Offset,
    /// What a morph target adds to a normal or a tangent, three wide. It turns with its mesh, and keeps its length.
    ShadingOffset,
    /// Numbers that a node leaves to be looked at. They are no vertex group, and are not exported.
    Diagnostic,
}

impl Meaning {
    pub(crate) fn of_name(name: &str, width: usize) -> Self {
        let without_set = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
        match width {
            2 if without_set == "uv" => Self::Uv,
            3 if name == Attribute::NORMAL => Self::Normal,
            4 if name == Attribute::TANGENT => Self::Tangent,
            4 if without_set == Attribute::COLOR => Self::Color,
            _ => Self::Plain,
        }
    }

    pub(crate) fn check(self, name: &str, attribute: &Attribute) -> Result<()> {
        let width = match self {
            Self::Plain | Self::Diagnostic => return Ok(()),
            Self::Weight => 1,
            Self::Uv => 2,
            Self::Normal | Self::Offset | Self::ShadingOffset => 3,
            Self::Tangent | Self::Color => 4,
        };
        let is_float = matches!(attribute.value_type(), AttributeType::Float | AttributeType::Weights);
        if !is_float || attribute.width() != width {
            return Err(Error::refused(format_args!("`{name}` is a {self:?}, so each value must be {width} floats")));
        }
        Ok(())
    }

    /// Whether it describes the surface's shading, which no longer holds once points have moved.
    pub fn is_shading(self) -> bool {
        matches!(self, Self::Normal | Self::Tangent)
    }

    /// Whether the faces around one point may differ in it, so that it moves to corners when points are joined.
    pub fn has_seams(self) -> bool {
        matches!(self, Self::Uv | Self::Normal | Self::Tangent | Self::Color)
    }

    /// Whether it decides where a point goes, so that linked points must agree in it.
    pub fn moves_points(self) -> bool {
        matches!(self, Self::Weight | Self::Offset)
    }

    /// Each number of an element that has no value.
    pub(crate) fn filler(self) -> f32 {
        if self == Self::Color { 1.0 } else { 0.0 }
    }

    /// Carries values, one after another, through a matrix.
    pub(crate) fn transform(self, numbers: &mut [f32], matrix: &DAffine3, is_mirrored: bool) {
        let (turn, width) = match self {
            Self::Normal | Self::ShadingOffset => (normal_matrix(matrix), 3),
            Self::Tangent => (matrix.matrix3, 4),
            Self::Offset => (matrix.matrix3, 3),
            _ => return,
        };
        for value in numbers.chunks_exact_mut(width) {
            let given = Vec3::from_slice(value).as_dvec3();
            let turned = match self {
                Self::Offset => turn * given,
                Self::ShadingOffset => (turn * given).normalize_or_zero() * given.length(),
                _ => (turn * given).normalize_or_zero(),
            };
            turned.as_vec3().write_to_slice(value);
            if self == Self::Tangent && is_mirrored {
                value[3] = -value[3];
            }
        }
    }
}
