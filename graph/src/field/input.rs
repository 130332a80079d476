//! The input that takes a single value or a field.

use super::evaluated::{Agreement, Evaluated};
use super::program;
use super::{Elements, Field, FieldReader, Operand, Sample};
use crate::geometry::are_finite;
use crate::parallel::{all_batches, filled};
use crate::{Attribute, Chosen, Color, Error, PortType, Result, Type, Value};
use glam::{Affine3A, DAffine3, DVec2, DVec3, Vec2, Vec3, Vec4};

const OPERAND: &str = "operand";

/// An input that takes a single value or a field.
///
/// A modifier evaluates it [`on`](Self::on) elements. In a node that [makes a field](super::MakeField), the kernel
/// [reads](super::Chunk::read) it.
#[derive(Clone, Debug)]
pub struct FieldInput<T>(Given<T>);

#[derive(Clone, Debug)]
enum Given<T> {
    Single(T),
    Field(Field),
    /// A kernel's operand of that number. The kernel must not hold the field itself, since fields nest without bound.
    Operand(usize),
}

/// The argument that stands for a kernel's operand.
pub(crate) fn operand_marker(operand: usize) -> Value {
    Value::Record([(OPERAND, Value::Int(operand as i64))].into())
}

fn marked_operand(fields: &[(&str, Value)]) -> Option<usize> {
    if let [(OPERAND, Value::Int(operand))] = fields[..] { Some(operand as usize) } else { None }
}

impl<T> FieldInput<T> {
    /// The same on every element.
    pub fn all(value: T) -> Self {
        Self(Given::Single(value))
    }

    /// The value, unless it is a field.
    pub fn single(&self) -> Option<T>
    where
        T: Clone,
    {
        if let Given::Single(value) = &self.0 { Some(value.clone()) } else { None }
    }

    /// The value, for the `compute` of a [kind that has a kernel too](crate::Kind::value_or_field).
    #[inline(always)]
    pub fn value(self) -> Result<T> {
        match self.0 {
            Given::Single(value) => Ok(value),
            _ => Err(Error::refused("a single value is needed here, and not a field")),
        }
    }

    /// Whether it reads nothing of the elements but their positions and numbers, as a Random or a Noise does.
    pub fn is_plain(&self) -> bool {
        if let Given::Field(field) = &self.0 { field.is_plain() } else { true }
    }

    #[inline]
    pub(super) fn operand(&self) -> usize {
        match self.0 {
            Given::Operand(operand) => operand,
            _ => panic!("a kernel reads only the inputs of its own node"),
        }
    }
}

impl<T: PortType + Clone> FieldInput<T> {
    /// Its value on each element.
    ///
    /// Linked points get one value, so that what it moves keeps its seams shut: the mean of floats, their leader's
    /// Int, or whether any has a Bool on.
    pub fn on(&self, elements: &Elements) -> Vec<T::Element>
    where
        T: FieldType,
    {
        if let Some(value) = self.single_element() {
            return vec![value; elements.count()];
        }
        let mut evaluated = self.evaluate(elements, T::TYPE.lanes().unwrap_or(4));
        if let Given::Field(field) = &self.0 {
            let agreement = match (Agreement::for_type(field.value_type()), T::TYPE) {
                (Agreement::Mean, Type::Bool | Type::Int | Type::Any) => Agreement::Leader,
                (agreement, _) => agreement,
            };
            evaluated.even_out(elements, agreement);
        }
        T::elements(evaluated)
    }

    /// The same for a modifier that works through its elements in batches, which is quicker for many.
    pub fn reader<'a>(&'a self, elements: &'a Elements<'a>) -> FieldReader<'a, T>
    where
        T: FieldType,
    {
        let has_links = elements.domain() == crate::Domain::Point && elements.mesh().has_links();
        match (&self.0, self.single_element()) {
            (_, Some(value)) => FieldReader::same(value),
            (Given::Field(field), _) if !has_links => FieldReader::of(field, elements),
            _ => FieldReader::whole(self.on(elements)),
        }
    }

    fn single_element(&self) -> Option<T::Element>
    where
        T: FieldType,
    {
        match Operand::of(&self.single()?.into_value()) {
            Operand::Constant(sample) => Some(T::element(sample)),
            _ => None,
        }
    }

    /// Its values as an attribute of that type. Here each side of a seam keeps its own.
    pub fn to_attribute(&self, elements: &Elements, value_type: Type) -> Result<Attribute> {
        let unfit = || Error::refused(format_args!("a {value_type} cannot be an attribute"));
        let width = value_type.lanes().ok_or_else(unfit)?;
        let evaluated = self.evaluate(elements, width);
        // Floats are checked when they are put on a mesh.
        if matches!(value_type, Type::Bool | Type::Int) && !all_batches(&evaluated.numbers, are_finite) {
            return Err(Error::refused(format_args!("a number that is not finite cannot be kept as {value_type}")));
        }
        Ok(evaluated.into_attribute(elements.domain(), value_type))
    }

    fn evaluate(&self, elements: &Elements, width: usize) -> Evaluated {
        program::evaluate(&Operand::of(&self.clone().into_value()), elements, width)
    }
}

impl FieldInput<f64> {
    /// Whether it is a half or more on each element: how a mask selects.
    pub fn selected(&self, elements: &Elements) -> Vec<bool> {
        match self.single_element() {
            Some(share) => vec![share >= 0.5; elements.count()],
            None => self.on(elements).iter().map(|&share| share >= 0.5).collect(),
        }
    }
}

impl FieldInput<DAffine3> {
    /// Its matrix on each element.
    pub fn matrices(&self, elements: &Elements) -> Vec<Affine3A> {
        let numbers = self.evaluate(elements, super::MATRIX_LANES).numbers;
        numbers.as_chunks().0.iter().map(Affine3A::from_cols_array).collect()
    }
}

impl<T: PortType> PortType for FieldInput<T> {
    const TYPE: Type = T::TYPE;
    const FIELD: bool = true;

    #[inline(always)]
    fn from_value(value: &Value) -> Option<Self> {
        Some(Self(match value {
            Value::Field(field) => Given::Field(field.clone()),
            Value::Record(fields) if let Some(operand) = marked_operand(fields) => Given::Operand(operand),
            single => Given::Single(T::from_value(single)?),
        }))
    }

    fn into_value(self) -> Value {
        match self.0 {
            Given::Single(value) => value.into_value(),
            Given::Field(field) => Value::Field(field),
            Given::Operand(operand) => operand_marker(operand),
        }
    }
}

/// A type of port that can carry a field: `f64`, `i64`, `bool`, `DVec2`, `DVec3`, `Color` or `Chosen`.
pub trait FieldType: PortType {
    /// Its value on one element: `f32`, `i64`, `bool`, `Vec2`, `Vec3`, `Vec4` or [`Sample`].
    type Element: Copy + Default + Send + Sync;

    /// From a value of any type.
    fn element(sample: Sample) -> Self::Element;

    #[doc(hidden)]
    fn elements(evaluated: Evaluated) -> Vec<Self::Element> {
        filled(evaluated.len(), |element| Self::element(evaluated.sample(element)))
    }
}

impl FieldType for f64 {
    type Element = f32;

    #[inline(always)]
    fn element(sample: Sample) -> f32 {
        sample.channels.x
    }

    fn elements(evaluated: Evaluated) -> Vec<f32> {
        evaluated.numbers
    }
}

impl FieldType for DVec3 {
    type Element = Vec3;

    #[inline(always)]
    fn element(sample: Sample) -> Vec3 {
        sample.channels.truncate()
    }

    fn elements(evaluated: Evaluated) -> Vec<Vec3> {
        bytemuck::cast_slice_box(evaluated.numbers.into_boxed_slice()).into_vec()
    }
}

macro_rules! field_types {
    ($($port:ty => $element:ty: $read:expr $(, all by $read_all:expr)?;)+) => {$(
        impl FieldType for $port {
            type Element = $element;

            #[inline(always)]
            fn element(sample: Sample) -> $element {
                $read(sample)
            }

            $(fn elements(evaluated: Evaluated) -> Vec<$element> {
                $read_all(&evaluated)
            })?
        }
    )+};
}

field_types! {
    bool => bool: |sample: Sample| sample.channels.x >= 0.5, all by Evaluated::flags;
    i64 => i64: Sample::int, all by Evaluated::ints;
    DVec2 => Vec2: |sample: Sample| sample.channels.truncate().truncate();
    Color => Vec4: Sample::channels;
    Chosen => Sample: std::convert::identity;
}
