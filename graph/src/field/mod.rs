//! Fields: values that differ from element to element. Nodes build them, and whoever consumes one evaluates it.

mod elements;
mod program;

pub use elements::{Along, Elements};

use crate::{Moment, PortType, Result, Type, Value};
use glam::{DVec3, Vec3, Vec4};
use rustc_hash::FxHashSet;
use std::marker::PhantomData;
use std::ops::Range;
use std::sync::{Arc, LazyLock};

/// The elements in one chunk.
pub const LANE: usize = 256;

/// One number for each element of a chunk.
pub type Lane = [f32; LANE];

/// Fills the lanes of a node's outputs, one output after another, for one chunk.
pub type Kernel = Box<dyn Fn(&Chunk, &mut [Lane]) + Send + Sync>;

/// A node that can work on fields. The inputs that take them are the kernel's, and hold their defaults here.
pub trait Lift: crate::Declared {
    /// Whatever does not depend on the element is worked out here, once.
    fn kernel(self, moment: &mut Moment) -> Result<Kernel>;
}

/// What a kernel reads.
pub struct Chunk<'a> {
    /// What the field is evaluated on.
    pub elements: &'a Elements<'a>,
    /// Which of them. The lanes may have more, of no meaning.
    pub range: Range<usize>,
    /// The channels of each input that takes a field. A number has its one lane in all four.
    pub inputs: &'a [[&'a Lane; 4]],
    /// For a node that gathers, its first input on all elements.
    pub table: &'a [Vec4],
}

impl Chunk<'_> {
    /// One input at one element of the chunk.
    #[inline(always)]
    pub fn vector(&self, input: usize, at: usize) -> Vec3 {
        let [x, y, z, _] = self.inputs[input];
        Vec3::new(x[at], y[at], z[at])
    }

    /// Calls `each` with the index in the chunk of each element, and puts its numbers into the lanes.
    #[inline(always)]
    pub fn fill<const N: usize>(&self, lanes: &mut [Lane], each: impl Fn(usize) -> [f32; N]) {
        let Some(lanes) = lanes.first_chunk_mut::<N>() else { return };
        for at in 0..self.range.len().min(LANE) {
            lanes.iter_mut().zip(each(at)).for_each(|(lane, number)| lane[at] = number);
        }
    }
}

/// What an input stands for while it has no wire.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Implicit {
    /// Each element's position.
    Position,
    /// Each element's index.
    Index,
}

/// How an input deals with a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Takes {
    Single,
    /// It makes its node's outputs fields.
    Lifting,
    /// Its node evaluates it.
    Field,
}

/// One output of a node that works on fields.
#[derive(Clone)]
pub struct Field {
    step: Arc<Step>,
    /// Its lanes among those of the step.
    lanes: Range<usize>,
}

struct Step {
    kernel: Kernel,
    operands: Vec<Operand>,
    lanes: usize,
    /// Whether the first operand is read at other elements.
    gathers: bool,
    /// Whether it or any operand reads geometry where that stands.
    reads_place: bool,
    /// The kind and its other inputs, by which equal steps are known.
    recipe: (Arc<str>, Vec<Value>),
}

#[derive(Clone)]
pub(crate) enum Operand {
    Constant(Vec4),
    Field(Field),
}

impl Operand {
    pub fn of(value: &Value) -> Self {
        Self::Constant(match value {
            Value::Field(field) => return Self::Field(field.clone()),
            Value::Bool(on) => Vec4::splat(f32::from(*on)),
            Value::Int(number) => Vec4::splat(*number as f32),
            Value::Float(number) => Vec4::splat(*number as f32),
            Value::Vec2(vector) => vector.as_vec2().extend(0.0).extend(0.0),
            Value::Vec3(vector) => vector.as_vec3().extend(0.0),
            Value::Color(color) => color.0.map(|channel| channel as f32).into(),
            _ => Vec4::ZERO,
        })
    }

    pub fn implicit(which: Implicit) -> Self {
        static FIELDS: LazyLock<[Field; 2]> = LazyLock::new(|| {
            let position: Kernel = Box::new(|chunk, lanes| {
                let positions = &chunk.elements.positions()[chunk.range.clone()];
                chunk.fill(lanes, |at| positions[at].to_array());
            });
            let index: Kernel = Box::new(|chunk, lanes| chunk.fill(lanes, |at| [(chunk.range.start + at) as f32]));
            [(position, Type::Vec3, "position"), (index, Type::Int, "index")].map(|(kernel, value_type, name)| {
                Field::outputs(kernel, Vec::new(), &[value_type], (name.into(), Vec::new()), false).remove(0)
            })
        });
        Self::Field(FIELDS[which as usize].clone())
    }

    pub fn bits(&self) -> [u32; 4] {
        if let Self::Constant(numbers) = self { numbers.to_array().map(f32::to_bits) } else { [0; 4] }
    }

    fn field(&self) -> Option<&Field> {
        if let Self::Field(field) = self { Some(field) } else { None }
    }
}

impl Type {
    /// The lanes that a field of this type has, if there can be one.
    #[doc(hidden)]
    pub fn lanes(self) -> Option<usize> {
        match self {
            Self::Bool | Self::Int | Self::Float => Some(1),
            Self::Vec2 => Some(2),
            Self::Vec3 => Some(3),
            Self::Color => Some(4),
            _ => None,
        }
    }

    pub(crate) fn with_lanes(self, numbers: Vec4) -> Value {
        Value::from_channels(self, numbers.as_dvec4() + 0.0)
    }
}

impl Value {
    /// The number, the vector or the colour of that type that starts with those numbers.
    #[doc(hidden)]
    pub fn from_channels(value_type: Type, numbers: glam::DVec4) -> Self {
        match value_type {
            Type::Bool => (numbers.x >= 0.5).into(),
            Type::Int => (numbers.x.round() as i64).into(),
            Type::Vec2 => numbers.truncate().truncate().into(),
            Type::Vec3 => numbers.truncate().into(),
            Type::Color => crate::Color(numbers.to_array()).into(),
            _ => numbers.x.into(),
        }
    }
}

impl Field {
    pub(crate) fn outputs(
        kernel: Kernel,
        operands: Vec<Operand>,
        types: &[Type],
        recipe: (Arc<str>, Vec<Value>),
        gathers: bool,
    ) -> Vec<Self> {
        let widths = types.iter().map(|value_type| value_type.lanes().unwrap_or(1));
        let reads_place = recipe.1.iter().any(|value| matches!(value, Value::Geometry(_)))
            || operands.iter().filter_map(Operand::field).any(Self::reads_place);
        let step = Arc::new(Step { kernel, operands, lanes: widths.clone().sum(), gathers, reads_place, recipe });
        let ranges = widths.scan(0, |end, width| Some(std::mem::replace(end, *end + width)..*end));
        ranges.map(|lanes| Self { step: step.clone(), lanes }).collect()
    }

    pub(crate) fn reads_place(&self) -> bool {
        self.step.reads_place
    }

    pub(crate) fn address(&self) -> usize {
        Arc::as_ptr(&self.step).addr()
    }

    pub(crate) fn same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.step, &other.step) && self.lanes == other.lanes
    }

    /// How many numbers it has for each element.
    pub fn width(&self) -> usize {
        self.lanes.len()
    }

    /// That many numbers for each element, one element after another.
    pub fn evaluate(&self, elements: &Elements, width: usize) -> Vec<f32> {
        program::evaluate(self, elements, width)
    }
}

impl PartialEq for Field {
    fn eq(&self, other: &Self) -> bool {
        let (mut pairs, mut seen) = (vec![(self, other)], FxHashSet::default());
        while let Some((a, b)) = pairs.pop() {
            if a.lanes != b.lanes || a.step.recipe != b.step.recipe {
                return false;
            }
            let is_new = !a.same(b) && seen.insert([a, b].map(|field| Arc::as_ptr(&field.step)));
            for pair in a.step.operands.iter().zip(&b.step.operands).filter(|_| is_new) {
                match pair {
                    (Operand::Field(a), Operand::Field(b)) => pairs.push((a, b)),
                    (Operand::Constant(a), Operand::Constant(b)) if a == b => {}
                    _ => return false,
                }
            }
        }
        true
    }
}

impl std::fmt::Debug for Field {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.step.recipe.0)
    }
}

// Fields nest as deep as a user's document.
impl Drop for Step {
    fn drop(&mut self) {
        let mut doomed = std::mem::take(&mut self.operands);
        while let Some(operand) = doomed.pop() {
            if let Operand::Field(Field { step, .. }) = operand
                && let Some(mut last_owner) = Arc::into_inner(step)
            {
                doomed.append(&mut last_owner.operands);
            }
        }
    }
}

/// An input of a modifier that takes a single value or a field.
#[derive(Clone, Debug)]
pub struct Each<T>(Value, PhantomData<T>);

impl<T: PortType> Each<T> {
    /// The same on every element.
    pub fn all(value: T) -> Self {
        Self(value.into_value(), PhantomData)
    }

    /// The value, unless it is a field.
    pub fn single(&self) -> Option<T> {
        self.0.to().filter(|_| !matches!(self.0, Value::Field(_)))
    }

    /// That many numbers for each element, one element after another.
    pub fn numbers(&self, elements: &Elements, width: usize) -> Vec<f32> {
        numbers(&self.0, elements, width)
    }
}

impl Each<f64> {
    /// Its value on each element.
    pub fn on(&self, elements: &Elements) -> Vec<f32> {
        self.numbers(elements, 1)
    }

    /// Where it is a half or more.
    pub fn selected(&self, elements: &Elements) -> Vec<bool> {
        self.on(elements).into_iter().map(|share| share >= 0.5).collect()
    }
}

impl Each<DVec3> {
    /// Its value on each element.
    pub fn on(&self, elements: &Elements) -> Vec<Vec3> {
        self.numbers(elements, 3).as_chunks().0.iter().copied().map(Vec3::from).collect()
    }
}

pub(crate) fn numbers(value: &Value, elements: &Elements, width: usize) -> Vec<f32> {
    match Operand::of(value) {
        Operand::Field(field) => field.evaluate(elements, width),
        Operand::Constant(numbers) => numbers.to_array()[..width].repeat(elements.count()),
    }
}

impl<T: PortType> PortType for Each<T> {
    const TYPE: Type = T::TYPE;
    const FIELD: bool = true;

    fn from_value(value: &Value) -> Option<Self> {
        Some(Self(value.clone(), PhantomData))
    }

    fn into_value(self) -> Value {
        self.0
    }
}
