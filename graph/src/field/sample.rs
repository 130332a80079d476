//! One element's value in a field of any type.
//!
//! Fields are worked out in single precision, which holds whole numbers up to 2²⁴. A larger one travels as the nearest
//! float and a residual, which is what that float is off by. So Ints are exact, and small ones cost nothing extra.

use crate::{Attribute, Color, Type, Value};
use glam::{DVec4, Vec4};

/// The value of a field of any type on one element: what a [`Chosen`](crate::Chosen) port carries there.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sample {
    pub(super) channels: Vec4,
    pub(super) residual: i64,
}

impl Sample {
    /// Single precision holds every whole number up to this.
    pub const EXACT_UP_TO: f32 = (1 << f32::MANTISSA_DIGITS) as f32;

    /// Its numbers. A single number is in all four, and a vector's others are zero.
    #[inline]
    pub fn channels(self) -> Vec4 {
        self.channels
    }

    /// Its first number in double precision, in which a large whole number is exact.
    #[inline]
    pub fn number(self) -> f64 {
        f64::from(self.channels.x) + self.residual as f64
    }

    /// Its first number as a whole one.
    #[inline]
    pub fn int(self) -> i64 {
        // This is `round`, which would be a call. The sum is exact in double precision.
        let nearest = f64::from(self.channels.x) + 0.5_f64.copysign(self.channels.x.into());
        (nearest as i64).wrapping_add(self.residual)
    }

    /// The value that an attribute has on one element.
    #[inline]
    pub fn at(attribute: &Attribute, element: usize) -> Self {
        if let Some(ints) = attribute.as_ints() {
            return ints[element].into();
        }
        Self::channels_of(attribute.get(element)).into()
    }

    #[inline(always)]
    pub(super) fn channels_of(numbers: &[f32]) -> Vec4 {
        match *numbers {
            [number] => Vec4::splat(number),
            [x, y] => Vec4::new(x, y, 0.0, 0.0),
            [x, y, z] => Vec4::new(x, y, z, 0.0),
            _ => Vec4::from_slice(numbers),
        }
    }

    pub(crate) fn of(value: &Value) -> Self {
        match value {
            Value::Bool(on) => Vec4::splat(f32::from(*on)).into(),
            Value::Int(number) => (*number).into(),
            Value::Float(number) => (*number).into(),
            Value::Vec2(vector) => vector.as_vec2().extend(0.0).extend(0.0).into(),
            Value::Vec3(vector) => vector.as_vec3().extend(0.0).into(),
            Value::Color(color) => DVec4::from(color.0).as_vec4().into(),
            _ => Self::default(),
        }
    }

    /// As a single value of that type.
    #[inline]
    pub fn to_value(self, value_type: Type) -> Value {
        match value_type {
            Type::Int => self.int().into(),
            // Adding zero turns -0 into 0.
            _ => Value::from_channels(value_type, self.channels.as_dvec4().with_x(self.number()) + 0.0),
        }
    }

    /// Equal for equal samples.
    pub(crate) fn bits(self) -> ([u32; 4], i64) {
        (self.channels.to_array().map(f32::to_bits), self.residual)
    }
}

impl From<Vec4> for Sample {
    #[inline]
    fn from(channels: Vec4) -> Self {
        Self { channels, residual: 0 }
    }
}

impl From<i64> for Sample {
    #[inline]
    fn from(int: i64) -> Self {
        let nearest = int as f32;
        let residual = if nearest.abs() < Self::EXACT_UP_TO { 0 } else { int - nearest as i64 };
        Self { channels: Vec4::splat(nearest), residual }
    }
}

impl From<f64> for Sample {
    #[inline]
    fn from(number: f64) -> Self {
        let is_large = (f64::from(Self::EXACT_UP_TO)..i64::MAX as f64).contains(&number.abs());
        if is_large && number.fract() == 0.0 { (number as i64).into() } else { Vec4::splat(number as f32).into() }
    }
}

impl Type {
    /// How many numbers it has, if it is a flag, a number, a vector or a colour.
    pub fn lanes(self) -> Option<usize> {
        match self {
            Self::Bool | Self::Int | Self::Float => Some(1),
            Self::Vec2 => Some(2),
            Self::Vec3 => Some(3),
            Self::Color => Some(4),
            _ => None,
        }
    }

    /// How many numbers a field of this type has for each element, if there can be such a field.
    pub(crate) fn field_lanes(self) -> Option<usize> {
        if self == Self::Matrix { Some(super::MATRIX_LANES) } else { self.lanes() }
    }
}

impl Value {
    /// The flag, the number, the vector or the colour of that type that starts with those numbers.
    #[inline]
    pub fn from_channels(value_type: Type, numbers: DVec4) -> Self {
        match value_type {
            Type::Bool => (numbers.x >= 0.5).into(),
            Type::Int => (numbers.x.round() as i64).into(),
            Type::Vec2 => numbers.truncate().truncate().into(),
            Type::Vec3 => numbers.truncate().into(),
            Type::Color => Color(numbers.to_array()).into(),
            _ => numbers.x.into(),
        }
    }
}
