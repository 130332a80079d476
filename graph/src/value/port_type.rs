//! The Rust types that stand for ports in a declaration.

use super::{Color, Image, Material, Texture, Type, Value};
use crate::Geometry;
use glam::{DAffine3, DVec2, DVec3};
use std::marker::PhantomData;
use std::path::PathBuf;
use std::sync::Arc;

/// A Rust type that a port can have. [`choice!`](crate::choice) and [`record!`](crate::record) declare new ones.
pub trait PortType: Sized {
    /// The type of such a port.
    const TYPE: Type;
    #[doc(hidden)]
    const LAZY: bool = false;
    #[doc(hidden)]
    const FIELD: bool = false;

    /// `None` if the value has another type.
    fn from_value(value: &Value) -> Option<Self>;
    /// The value that a port carries for this.
    fn into_value(self) -> Value;
    /// For a record or a list of them, a record that spells out the default of each field.
    fn record_defaults() -> Option<Value> {
        None
    }
}

macro_rules! port_types {
    ($($rust:ty: $name:ident, $read:expr, $write:expr;)*) => {$(
        impl PortType for $rust {
            const TYPE: Type = Type::$name;

            fn from_value(value: &Value) -> Option<Self> {
                if let Value::$name(inner) = value { Some(inner).and_then($read) } else { None }
            }

            fn into_value(self) -> Value {
                Value::$name($write(self))
            }
        }
    )*};
}

port_types! {
    bool: Bool, |inner| Some(*inner), bool::from;
    i64: Int, |inner| Some(*inner), i64::from;
    i32: Int, |inner| (*inner).try_into().ok(), i64::from;
    u32: Int, |inner| (*inner).try_into().ok(), i64::from;
    f64: Float, |inner| Some(*inner), f64::from;
    DVec2: Vec2, |inner| Some(*inner), DVec2::from;
    DVec3: Vec3, |inner| Some(*inner), DVec3::from;
    Color: Color, |inner| Some(*inner), Color::from;
    DAffine3: Matrix, |inner| Some(**inner), Arc::new;
    String: Text, |inner| Some(inner.to_string()), Arc::from;
    Geometry: Geometry, |inner| Some(inner.clone()), Geometry::from;
    Arc<Material>: Material, |inner| Some(inner.clone()), Arc::<Material>::from;
    Arc<Texture>: Texture, |inner| Some(inner.clone()), Arc::<Texture>::from;
    Image: Image, |inner| Some(inner.clone()), Image::from;
    PathBuf: Path, |inner| Some(inner.to_path_buf()), Arc::from;
    Object: Object, |inner| Some(Object(inner.clone())), |object: Object| object.0;
}

/// A reference to a node.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Object(Arc<str>);

impl Object {
    /// The id of the node.
    pub fn id(&self) -> &str {
        &self.0
    }
}

impl<T: PortType> PortType for Option<T> {
    const TYPE: Type = T::TYPE;

    fn from_value(value: &Value) -> Option<Self> {
        if matches!(value, Value::None) { Some(None) } else { T::from_value(value).map(Some) }
    }

    fn into_value(self) -> Value {
        self.map_or(Value::None, T::into_value)
    }
}

impl<T: PortType> PortType for Vec<T> {
    const TYPE: Type = Type::List(&T::TYPE);

    fn from_value(value: &Value) -> Option<Self> {
        if let Value::List(items) = value { items.iter().map(T::from_value).collect() } else { None }
    }

    fn into_value(self) -> Value {
        Value::List(self.into_iter().map(T::into_value).collect())
    }

    fn record_defaults() -> Option<Value> {
        T::record_defaults()
    }
}

/// A value of the type that its node's [`TypeName`](super::TypeName) input chooses.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Chosen(pub Value);

impl PortType for Chosen {
    const TYPE: Type = Type::Any;

    fn from_value(value: &Value) -> Option<Self> {
        Some(Self(value.clone()))
    }

    fn into_value(self) -> Value {
        self.0
    }
}

/// An input of a value node that is evaluated only if the node asks its [`Moment`](crate::Moment) for it.
#[derive(Debug)]
pub struct Lazy<T> {
    pub(crate) port: u32,
    value: PhantomData<T>,
}

impl<T> Default for Lazy<T> {
    fn default() -> Self {
        Self { port: 0, value: PhantomData }
    }
}

impl<T: PortType> PortType for Lazy<T> {
    const TYPE: Type = T::TYPE;
    const LAZY: bool = true;

    fn from_value(value: &Value) -> Option<Self> {
        Some(Self { port: value.to()?, value: PhantomData })
    }

    fn into_value(self) -> Value {
        T::TYPE.zero()
    }
}

/// A struct of named port values, as [`record!`](crate::record) declares it.
pub trait Record: Default {
    /// The names and types of its fields.
    const FIELDS: &'static [(&'static str, Type)];

    /// Fields that the value leaves out keep their defaults.
    fn from_record(value: &Value) -> Option<Self>;
    /// The fields that differ from their defaults.
    fn to_record(&self) -> Value;
    /// All its fields.
    fn to_whole_record(&self) -> Value {
        self.to_record()
    }
}

impl<T: Record> PortType for T {
    const TYPE: Type = Type::Record(T::FIELDS);

    fn from_value(value: &Value) -> Option<Self> {
        T::from_record(value)
    }

    fn into_value(self) -> Value {
        self.to_record()
    }

    fn record_defaults() -> Option<Value> {
        Some(T::default().to_whole_record())
    }
}

/// Declares an enum that a port can carry as a choice. The variants' names are what users type.
#[macro_export]
macro_rules! choice {
    ($(#[$meta:meta])* $visibility:vis enum $name:ident { $($variant:ident),+ $(,)? }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        $visibility enum $name {
            $(#[doc = concat!("The choice `", stringify!($variant), "`.")] $variant),+
        }

        $crate::choice!(impl $name { $($variant),+ });
    };
    (impl $name:ident { $($variant:ident),+ }) => {
        impl $crate::PortType for $name {
            const TYPE: $crate::Type = $crate::Type::Choice(&[$(stringify!($variant)),+]);

            fn from_value(value: &$crate::Value) -> Option<Self> {
                match value {
                    $($crate::Value::Choice(stringify!($variant)) => Some(Self::$variant),)+
                    _ => None,
                }
            }

            fn into_value(self) -> $crate::Value {
                $(if self == Self::$variant {
                    return $crate::Value::Choice(stringify!($variant));
                })+
                $crate::Value::None
            }
        }
    };
}

/// Declares a struct that a port can carry as a record, with a default for each field.
#[macro_export]
macro_rules! record {
    ($(#[$meta:meta])* $visibility:vis struct $name:ident {
        $($(#[$field_meta:meta])* $field:ident: $type:ty = $default:expr),+ $(,)?
    }) => {
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq)]
        $visibility struct $name {
            $($(#[$field_meta])* pub $field: $type),+
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default),+ }
            }
        }

        $crate::record!(impl $name { $($field,)+ });
    };
    (impl $name:ident { $($field:ident,)+ }) => {
        impl $crate::Record for $name {
            const FIELDS: &'static [(&'static str, $crate::Type)] = {
                const fn type_of<T: $crate::PortType>(_: fn(&$name) -> &T) -> $crate::Type {
                    T::TYPE
                }
                &[$((stringify!($field), type_of(|record| &record.$field))),+]
            };

            fn from_record(value: &$crate::Value) -> Option<Self> {
                let $crate::Value::Record(fields) = value else { return None };
                let mut record = Self::default();
                for (name, value) in fields.iter() {
                    match *name {
                        $(stringify!($field) => record.$field = value.to()?,)+
                        _ => return None,
                    }
                }
                Some(record)
            }

            fn to_record(&self) -> $crate::Value {
                let default = Self::default();
                let mut fields = Vec::new();
                $(if self.$field != default.$field {
                    fields.push((stringify!($field), $crate::Value::from(self.$field.clone())));
                })+
                $crate::Value::Record(fields.into())
            }

            fn to_whole_record(&self) -> $crate::Value {
                $crate::Value::Record([$((stringify!($field), $crate::Value::from(self.$field.clone()))),+].into())
            }
        }
    };
}
