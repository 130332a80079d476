use super::{Color, Value};
use crate::error::not_found;
use crate::{Error, Geometry, Result};
use glam::{DAffine3, DVec2, DVec3};
use std::fmt;
use std::sync::Arc;

/// The type of a port.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Type {
    /// On or off.
    Bool,
    /// A whole number. Widens to `Float`.
    Int,
    /// A finite number. Widens to `Vec3`.
    Float,
    /// Two numbers.
    Vec2,
    /// Three numbers.
    Vec3,
    /// A colour. Widens to `Material`.
    Color,
    /// An affine matrix.
    Matrix,
    /// Text.
    Text,
    /// One of these names. Widens to `Text`.
    Choice(&'static [&'static str]),
    /// Values of one type. As an input it takes several wires.
    List(&'static Type),
    /// Named fields.
    Record(&'static [(&'static str, Type)]),
    /// Meshes and instances.
    Geometry,
    /// A surface.
    Material,
    /// An image, and how it is sampled.
    Texture,
    /// An encoded picture.
    Image,
    /// A reference to a node.
    Object,
    /// In a declaration, the type that the node's `type` input chooses. On a node of unknown kind, any type.
    Any,
    /// A linked file.
    Path,
}

crate::choice! {
    /// An input of this type sets the type of its node's [`Chosen`](super::Chosen) ports.
    pub enum TypeName { Bool, Int, Float, Vec2, Vec3, Color, Matrix, Text, Geometry, Material, Texture, Image, Object }
}

impl From<TypeName> for Type {
    fn from(name: TypeName) -> Self {
        match name {
            TypeName::Bool => Self::Bool,
            TypeName::Int => Self::Int,
            TypeName::Float => Self::Float,
            TypeName::Vec2 => Self::Vec2,
            TypeName::Vec3 => Self::Vec3,
            TypeName::Color => Self::Color,
            TypeName::Matrix => Self::Matrix,
            TypeName::Text => Self::Text,
            TypeName::Geometry => Self::Geometry,
            TypeName::Material => Self::Material,
            TypeName::Texture => Self::Texture,
            TypeName::Image => Self::Image,
            TypeName::Object => Self::Object,
        }
    }
}

impl Type {
    /// Whether an input of this type takes a wire from an output of that one.
    pub fn accepts(self, output: Self) -> bool {
        match (self, output) {
            (Self::Any, _) | (_, Self::Any) => true,
            (Self::Float, Self::Int) | (Self::Vec3, Self::Int | Self::Float) => true,
            (Self::Material, Self::Color) | (Self::Geometry, Self::Object) => true,
            (Self::Text, Self::Choice(_)) => true,
            (Self::Choice(names), Self::Choice(given)) => given.iter().all(|name| names.contains(name)),
            (Self::List(item), Self::List(given)) => item.accepts(*given),
            (Self::List(item), given) => item.accepts(given),
            _ => self == output,
        }
    }

    /// The type of one item of a list, and otherwise the type itself.
    pub(crate) fn item(self) -> Self {
        if let Self::List(item) = self { *item } else { self }
    }

    /// What a port of this type holds when it declares nothing else.
    pub fn zero(self) -> Value {
        match self {
            Self::Bool => Value::Bool(false),
            Self::Int => Value::Int(0),
            Self::Float => Value::Float(0.0),
            Self::Vec2 => Value::Vec2(DVec2::ZERO),
            Self::Vec3 => Value::Vec3(DVec3::ZERO),
            Self::Color => Value::Color(Color::BLACK),
            Self::Matrix => DAffine3::IDENTITY.into(),
            Self::Text => "".into(),
            Self::Choice(names) => names.first().map_or(Value::None, |name| Value::Choice(name)),
            Self::List(_) => Value::List(Arc::default()),
            Self::Record(_) => Value::Record(Arc::default()),
            Self::Geometry => Value::Geometry(Geometry::default()),
            Self::Material | Self::Texture | Self::Image | Self::Object | Self::Path | Self::Any => Value::None,
        }
    }

    /// What a wire brings, as this type. A field stays as it is.
    pub(crate) fn receive(self, value: Value) -> Option<Value> {
        match (self, value) {
            (_, field @ Value::Field(_)) => self.field_lanes().map(|_| field),
            (Self::Float, Value::Bool(on)) => Some(f64::from(on).into()),
            (_, value) => self.convert(value).ok(),
        }
    }

    /// Whether a value has this type as it is.
    fn holds(self, value: &Value) -> bool {
        matches!(
            (self, value),
            (Self::Any, _)
                | (Self::Bool, Value::Bool(_))
                | (Self::Int, Value::Int(_))
                | (Self::Float, Value::Float(_))
                | (Self::Vec2, Value::Vec2(_))
                | (Self::Vec3, Value::Vec3(_))
                | (Self::Color, Value::Color(_))
                | (Self::Matrix, Value::Matrix(_))
                | (Self::Text, Value::Text(_))
                | (Self::Geometry, Value::Geometry(_))
                | (Self::Material, Value::Material(_) | Value::None)
                | (Self::Texture, Value::Texture(_) | Value::None)
                | (Self::Image, Value::Image(_) | Value::None)
                | (Self::Object, Value::Object(_) | Value::None)
                | (Self::Path, Value::None)
        )
    }

    /// The value as this type, widened where need be.
    pub(crate) fn convert(self, value: Value) -> Result<Value> {
        Ok(match (self, &value) {
            _ if self.holds(&value) => value,
            (Self::List(item), Value::List(items)) if items.iter().all(|own| item.holds(own)) => value,
            (Self::Path, Value::Path(path)) => link_to(path),
            (Self::Path, Value::Text(path)) => link_to(std::path::Path::new(&**path)),
            (Self::Float, Value::Int(number)) => Value::Float(*number as f64),
            (Self::Vec3, Value::Int(number)) => Value::Vec3(DVec3::splat(*number as f64)),
            (Self::Vec3, Value::Float(number)) => Value::Vec3(DVec3::splat(*number)),
            (Self::Material, Value::Color(color)) => Value::Material(Arc::new((*color).into())),
            (Self::Text, Value::Choice(name)) => (*name).into(),
            (Self::Choice(names), Value::Choice(name)) => choose(names, name)?,
            (Self::Choice(names), Value::Text(name)) => choose(names, name)?,
            (Self::List(item), Value::List(items)) => {
                Value::List(items.iter().map(|value| item.convert(value.clone())).collect::<Result<_>>()?)
            }
            (Self::List(item), _) => Value::List([item.convert(value)?].into()),
            (Self::Record(declared), Value::Record(fields)) => {
                let convert = |(name, value): &(&str, Value)| {
                    let (name, field_type) = field(declared, name)?;
                    Ok((name, field_type.convert(value.clone())?))
                };
                Value::Record(fields.iter().map(convert).collect::<Result<_>>()?)
            }
            _ => {
                let described = format!("{value:?}");
                let variant = described.split('(').next().unwrap_or_default();
                return Err(Error::mistyped(format_args!("expected {self}, found {variant}")));
            }
        })
    }
}

pub(super) fn field(declared: &'static [(&'static str, Type)], name: &str) -> Result<(&'static str, Type)> {
    let found = declared.iter().find(|(declared, _)| *declared == name);
    found.copied().ok_or_else(|| not_found("no field", name, declared.iter().map(|(name, _)| *name)))
}

fn choose(names: &'static [&'static str], name: &str) -> Result<Value> {
    let found = names.iter().find(|choice| choice.eq_ignore_ascii_case(name));
    let unknown = || Error::mistyped(format_args!("`{name}` is not one of {}", names.join(", ")));
    found.map(|choice| Value::Choice(choice)).ok_or_else(unknown)
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Choice(_) => f.write_str("Choice"),
            Self::List(item) => write!(f, "List<{item}>"),
            Self::Record(_) => f.write_str("Record"),
            simple => write!(f, "{simple:?}"),
        }
    }
}

fn link_to(path: &std::path::Path) -> Value {
    if path.as_os_str().is_empty() { Value::None } else { crate::disk::absolute(path).into() }
}
