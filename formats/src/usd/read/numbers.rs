//! The numbers in a value, whichever of USD's many types it has.

use bytemuck::cast_slice;
use half::f16;
use openusd::sdf::Value;
use std::slice::from_ref;

/// One value after another. A quaternion has W first.
pub enum Numbers<'a> {
    Bools(&'a [bool]),
    Bytes(&'a [u8]),
    Ints(&'a [i32]),
    Unsigned(&'a [u32]),
    Longs(&'a [i64]),
    Halves(&'a [f16]),
    Floats(&'a [f32]),
    Doubles(&'a [f64]),
}

macro_rules! by_type {
    ($value:expr; $($single:ident $array:ident => $scalars:ident $width:literal),* $(,)?) => {
        match $value {
            Value::Bool(one) => (Numbers::Bools(from_ref(one)), 1),
            Value::BoolVec(all) => (Numbers::Bools(all), 1),
            $(
                Value::$single(one) => (Numbers::$scalars(cast_slice(from_ref(one))), $width),
                Value::$array(all) => (Numbers::$scalars(cast_slice(all)), $width),
            )*
            _ => return None,
        }
    };
}

macro_rules! converted {
    ($numbers:expr, $to:ty) => {
        match $numbers {
            Numbers::Bools(all) => all.iter().map(|&own| u8::from(own) as $to).collect(),
            Numbers::Bytes(all) => all.iter().map(|&own| own as $to).collect(),
            Numbers::Ints(all) => all.iter().map(|&own| own as $to).collect(),
            Numbers::Unsigned(all) => all.iter().map(|&own| own as $to).collect(),
            Numbers::Longs(all) => all.iter().map(|&own| own as $to).collect(),
            Numbers::Halves(all) => all.iter().map(|own| own.to_f32() as $to).collect(),
            Numbers::Floats(all) => all.iter().map(|&own| own as $to).collect(),
            Numbers::Doubles(all) => all.iter().map(|&own| own as $to).collect(),
        }
    };
}

impl<'a> Numbers<'a> {
    /// And how many make one value.
    pub fn of(value: &'a Value) -> Option<(Self, usize)> {
        Some(by_type!(value;
            Uchar UcharVec => Bytes 1, Int IntVec => Ints 1, Uint UintVec => Unsigned 1,
            Int64 Int64Vec => Longs 1, Uint64 Uint64Vec => Longs 1,
            Half HalfVec => Halves 1, Float FloatVec => Floats 1, Double DoubleVec => Doubles 1,
            Vec2h Vec2hVec => Halves 2, Vec2f Vec2fVec => Floats 2, Vec2d Vec2dVec => Doubles 2,
            Vec2i Vec2iVec => Ints 2,
            Vec3h Vec3hVec => Halves 3, Vec3f Vec3fVec => Floats 3, Vec3d Vec3dVec => Doubles 3,
            Vec3i Vec3iVec => Ints 3,
            Vec4h Vec4hVec => Halves 4, Vec4f Vec4fVec => Floats 4, Vec4d Vec4dVec => Doubles 4,
            Vec4i Vec4iVec => Ints 4,
            Quath QuathVec => Halves 4, Quatf QuatfVec => Floats 4, Quatd QuatdVec => Doubles 4,
            Matrix4d Matrix4dVec => Doubles 16,
        ))
    }

    pub fn floats(&self) -> Vec<f32> {
        converted!(self, f32)
    }

    pub fn doubles(&self) -> Vec<f64> {
        converted!(self, f64)
    }

    pub fn ints(&self) -> Vec<i64> {
        converted!(self, i64)
    }

    /// A negative one becomes too large to be the index of anything.
    pub fn indices(&self) -> Vec<u32> {
        converted!(self, u32)
    }

    pub fn are_whole(&self) -> bool {
        !matches!(self, Self::Halves(_) | Self::Floats(_) | Self::Doubles(_))
    }
}

/// Those of a value that is no array, or of all values in one. A value that has none gives none.
pub fn doubles(value: &Value) -> Vec<f64> {
    Numbers::of(value).map_or_else(Vec::new, |(numbers, _)| numbers.doubles())
}

/// Of a token or a string.
pub fn word(value: &Value) -> Option<String> {
    match value {
        Value::Token(token) => Some(token.to_string()),
        Value::String(text) => Some(text.clone()),
        _ => None,
    }
}

pub fn words(value: &Value) -> Vec<String> {
    match value {
        Value::TokenVec(tokens) => tokens.iter().map(ToString::to_string).collect(),
        Value::StringVec(texts) => texts.clone(),
        _ => Vec::new(),
    }
}
