//! The input that takes the name of a vertex group, or a field.

use super::FieldInput;
use crate::{PortType, Type, Value};

/// A weight for each point. Its literal is the name of a vertex group, and a wire may bring a number or a field too.
#[derive(Clone, Debug)]
pub enum Weights {
    /// An empty name gives no weights.
    Group(String),
    /// Its values are not clamped.
    Field(FieldInput<f64>),
}

impl PortType for Weights {
    const TYPE: Type = Type::Text;
    const FIELD: bool = true;

    fn from_value(value: &Value) -> Option<Self> {
        match value {
            Value::Text(name) => Some(Self::Group(name.trim().into())),
            _ => value.to().map(Self::Field),
        }
    }

    fn into_value(self) -> Value {
        match self {
            Self::Group(name) => name.into_value(),
            Self::Field(field) => field.into_value(),
        }
    }
}
