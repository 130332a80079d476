//! What ports carry.

mod camera_or_light;
mod inline_mesh;
mod intern;
pub mod plain;
mod port_type;
mod spelling;
mod surfaces;
mod types;

pub use camera_or_light::{Camera, CameraOrLight, Environment, Light, LightShape, Projection};
pub use port_type::{Chosen, Lazy, Object, PortType, Record};
pub(crate) use spelling::Spelling;
pub use types::{Type, TypeName};

use crate::geometry::GeometryInternals;
use crate::placement::same_matrix;
use crate::{Color, Error, Geometry, Image, Material, Result, Texture};
use glam::{DAffine3, DVec2, DVec3};
use std::hash::{Hash, Hasher};
use std::sync::Arc;

/// The value of an input or an output.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// No material, texture, image, object or path.
    #[default]
    None,
    /// On or off.
    Bool(bool),
    /// A whole number.
    Int(i64),
    /// A finite number.
    Float(f64),
    /// Two numbers.
    Vec2(DVec2),
    /// Three numbers.
    Vec3(DVec3),
    /// A colour.
    Color(Color),
    /// An affine matrix.
    Matrix(Arc<DAffine3>),
    /// Text.
    Text(Arc<str>),
    /// One of a port's named choices.
    Choice(&'static str),
    /// Values of one type.
    List(Arc<[Value]>),
    /// Named fields. One that is left out counts with its default.
    Record(Arc<[(&'static str, Value)]>),
    /// Meshes and instances.
    Geometry(Geometry),
    /// A surface.
    Material(Arc<Material>),
    /// An image, and how it is sampled.
    Texture(Arc<Texture>),
    /// An encoded picture.
    Image(Image),
    /// A node, by its id.
    Object(Arc<str>),
    /// A linked file, by its absolute path.
    Path(Arc<std::path::Path>),
    /// A number, a vector or a colour that differs from element to element.
    Field(crate::field::Field),
}

// Every literal, memo and undo step holds one, so no variant may be larger than a colour.
const _: () = assert!(size_of::<Value>() <= 40);

impl Value {
    /// About what its arrays take, beyond those that it shares with its `successor`.
    pub(crate) fn bytes_beside(&self, successor: Option<&Self>) -> u64 {
        let of_item = |item: &Self| size_of::<Self>() as u64 + item.bytes_beside(None);
        match self {
            Self::Geometry(geometry) => geometry.bytes_beside(&successor.and_then(Self::to).unwrap_or_default()),
            Self::Image(image) => image.bytes().len() as u64,
            Self::Text(text) => text.len() as u64,
            Self::List(items) => items.iter().map(of_item).sum(),
            Self::Record(fields) => fields.iter().map(|(_, field)| of_item(field)).sum(),
            _ => 0,
        }
    }

    /// The value as a Rust type, if it has that type.
    pub fn to<T: PortType>(&self) -> Option<T> {
        T::from_value(self)
    }

    /// Whether readers can keep their results: numbers compare by bits and arrays by identity.
    pub(crate) fn same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Float(a), Self::Float(b)) => a.to_bits() == b.to_bits(),
            (Self::Vec2(a), Self::Vec2(b)) => same_bits(a.as_ref(), b.as_ref()),
            (Self::Vec3(a), Self::Vec3(b)) => same_bits(a.as_ref(), b.as_ref()),
            (Self::Matrix(a), Self::Matrix(b)) => same_matrix(a, b),
            (Self::Geometry(a), Self::Geometry(b)) => a.same(b),
            (Self::Field(a), Self::Field(b)) => a.same(b),
            (Self::List(a), Self::List(b)) => a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| a.same(b)),
            _ => self == other,
        }
    }

    /// Values that are [`same`](Self::same) hash alike.
    pub(crate) fn hash_coarsely(&self, state: &mut impl Hasher) {
        match self {
            Self::Int(number) => number.hash(state),
            Self::Float(number) => number.to_bits().hash(state),
            Self::Vec3(vector) => vector.to_array().map(f64::to_bits).hash(state),
            Self::Matrix(matrix) => matrix.to_cols_array().map(f64::to_bits).hash(state),
            Self::Text(text) | Self::Object(text) => text.hash(state),
            Self::Vec2(vector) => vector.to_array().map(f64::to_bits).hash(state),
            Self::Color(color) => color.0.map(|channel| (channel + 0.0).to_bits()).hash(state),
            Self::Material(material) => Self::Color(material.base_color).hash_coarsely(state),
            Self::List(items) => {
                for item in items.iter() {
                    item.hash_coarsely(state);
                }
            }
            Self::Geometry(geometry) => geometry.hash_coarsely(state),
            Self::Field(field) => field.address().hash(state),
            other => std::mem::discriminant(other).hash(state),
        }
    }

    pub(crate) fn all_numbers(&self, test: &impl Fn(f64) -> bool) -> bool {
        let all = |numbers: &[f64]| numbers.iter().all(|&number| test(number));
        match self {
            Self::Int(number) => test(*number as f64),
            Self::Float(number) => test(*number),
            Self::Vec2(vector) => all(vector.as_ref()),
            Self::Vec3(vector) => all(vector.as_ref()),
            Self::Color(color) => all(&color.0),
            Self::Matrix(matrix) => all(&matrix.to_cols_array()),
            Self::List(items) => items.iter().all(|item| match item {
                // A list may have millions, and this spares a call for each.
                Self::Float(number) => test(*number),
                other => other.all_numbers(test),
            }),
            Self::Record(fields) => fields.iter().all(|(_, field)| field.all_numbers(test)),
            Self::Material(material) => material.to_record().all_numbers(test),
            Self::Texture(texture) => texture.to_record().all_numbers(test),
            _ => true,
        }
    }

    /// Refuses what a file could not hold, or only a wire can give.
    pub(crate) fn check_literal(&self) -> Result<()> {
        if !self.is_finite() {
            return Err(Error::refused("numbers must be finite"));
        }
        let is_object = |value: &Self| matches!(value, Self::Object(_));
        if matches!(self, Self::Field(_)) {
            return Err(Error::mistyped("a field is given by a wire"));
        }
        if is_object(self) || matches!(self, Self::List(items) if items.iter().any(is_object)) {
            return Err(Error::mistyped("an Object is given by a wire from a node's `object`"));
        }
        Ok(())
    }

    pub(crate) fn is_finite(&self) -> bool {
        if let Self::Float(number) = self { number.is_finite() } else { self.all_numbers(&f64::is_finite) }
    }
}

fn same_bits(a: &[f64], b: &[f64]) -> bool {
    a.iter().zip(b).all(|(a, b)| a.to_bits() == b.to_bits())
}

impl<T: PortType> From<T> for Value {
    fn from(value: T) -> Self {
        value.into_value()
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<[f64; 2]> for Value {
    fn from(numbers: [f64; 2]) -> Self {
        Self::Vec2(numbers.into())
    }
}

impl From<[f64; 3]> for Value {
    fn from(numbers: [f64; 3]) -> Self {
        Self::Vec3(numbers.into())
    }
}
