//! The node that works out a formula, on single values or as a field.

use super::names::{MOST_INPUTS, has_capital_t, names_in};
use super::{Entry, Formula, Scope, Shape, Stack, Variable};
use crate::values::turns::vector_at;
use glam::{DVec3, Vec2, Vec3};
use nestwire_graph::field::{Chunk, FieldInput, Kernel, MakeField, Outputs, Sample};
use nestwire_graph::{Chosen, Compute, Error, Kind, Moment, PortType, Result, Type, Value, kind};

pub fn kind() -> Kind {
    Kind::value_or_field::<Expression>().naming_inputs("formula", names_in)
}

kind! {
    /// Works out a formula, such as `slope < steepest && position.y < tree_line`. Angles are degrees.
    pub struct Expression {
        /// It may read `position`, `normal`, `index`, `@attribute`, `t` for seconds, and `frame`. Any other name
        /// becomes an input.
        formula: String = "a".into(),
        /// A number.
        a: FieldInput<f64> = FieldInput::all(0.0),
        /// A number.
        b: FieldInput<f64> = FieldInput::all(0.0),
        /// A number.
        c: FieldInput<f64> = FieldInput::all(0.0),
        /// A number.
        d: FieldInput<f64> = FieldInput::all(0.0),
        /// A vector.
        u: FieldInput<DVec3> = FieldInput::all(DVec3::ZERO),
        /// A vector.
        v: FieldInput<DVec3> = FieldInput::all(DVec3::ZERO),
    } -> {
        /// The result. If that is a vector, its length.
        value: f64,
        /// The result. If that is a number, it is on each axis.
        vector: DVec3,
        /// The nearest whole number to `value`.
        whole: i64,
        /// Whether `value` is other than zero.
        holds: bool,
    }
}

/// A formula with all that it reads, but for the elements.
struct Bound {
    formula: Formula,
    inputs: Vec<(FieldInput<Chosen>, Shape)>,
    seconds: f64,
    frame: f64,
}

impl Expression {
    fn bind(self, moment: &mut Moment) -> Result<Bound> {
        let named = moment.named_inputs();
        if named.as_ref().is_some_and(|named| named.len() > MOST_INPUTS) {
            return Err(Error::refused(format_args!("`formula` may name at most {MOST_INPUTS} inputs")));
        }
        let names = named.as_ref().map(|named| named.iter().map(|(name, _)| name.as_str()).collect());
        let scope = Scope { has_node: true, named: names };
        let formula = Formula::parse(&self.formula, &scope).map_err(|error| error.at("`formula`"))?;

        let mut inputs = Vec::new();
        inputs.extend([self.a, self.b, self.c, self.d].map(|input| (untyped(input), Shape::Number)));
        inputs.extend([self.u, self.v].map(|input| (untyped(input), Shape::Vector)));
        if let Some(named) = named.filter(|named| !named.is_empty()) {
            let types = names_in(&self.formula).inputs;
            for (name, input) in named {
                let is_vector = types.contains(&(name, Type::Vec3));
                inputs.push((input, if is_vector { Shape::Vector } else { Shape::Number }));
            }
        }
        let is_timed = formula.variables().any(|variable| matches!(variable, Variable::Seconds | Variable::Frame));
        if is_timed && has_capital_t(&self.formula) {
            moment.warn("`T` is the time in seconds, as `t` is; an input needs another name");
        }
        let (seconds, frame) = if is_timed { (moment.seconds(), moment.frame()) } else { (0.0, 0.0) };
        Ok(Bound { formula, inputs, seconds, frame })
    }
}

fn untyped<T: PortType>(input: FieldInput<T>) -> FieldInput<Chosen> {
    input.into_value().to().unwrap_or(FieldInput::all(Chosen::default()))
}

impl Bound {
    /// `None` for what only elements have.
    fn single(&self, variable: &Variable) -> Option<(DVec3, Shape)> {
        let number = match variable {
            Variable::Seconds => self.seconds,
            Variable::Frame => self.frame,
            Variable::Input(index) => match self.inputs[*index].0.single()?.0 {
                Value::Vec3(vector) => return Some((vector, Shape::Vector)),
                number => number.to()?,
            },
            _ => return None,
        };
        Some((DVec3::splat(number), Shape::Number))
    }

    fn read(&self, variable: &Variable, chunk: &Chunk, stack: &mut Stack) {
        let mut push_own = |all: &[Vec3]| {
            let own = &all[chunk.range()];
            stack.push_vectors(|at| own[at].as_dvec3());
        };
        match variable {
            Variable::Position => push_own(chunk.elements().positions()),
            Variable::Normal => push_own(chunk.elements().normals()),
            Variable::Input(index) => {
                let (input, shape) = &self.inputs[*index];
                let column = chunk.read(input);
                match shape {
                    Shape::Number => stack.push_numbers(|at| column.sample(at).number()),
                    Shape::Vector => stack.push_vectors(|at| vector_at(&column.lanes(), at)),
                }
            }
            Variable::Attribute(name) => read_attribute(name, chunk, stack),
            Variable::Index => stack.push_numbers(|at| (chunk.range().start + at) as f64),
            Variable::Seconds => stack.push_numbers(|_| self.seconds),
            Variable::Frame => stack.push_numbers(|_| self.frame),
        }
    }
}

/// Two to four floats are a vector, and a colour is its red, green and blue.
fn read_attribute(name: &str, chunk: &Chunk, stack: &mut Stack) {
    let first = chunk.range().start;
    let Some(stored) = chunk.elements().attribute_as_share(name) else {
        chunk.elements().warn(format!("a formula reads `@{name}`, which the mesh lacks, so that counts as 0"));
        return stack.push_numbers(|_| 0.0);
    };
    match (stored.as_ints(), stored.width()) {
        (Some(ints), _) => stack.push_numbers(|at| ints[first + at] as f64),
        (_, 1) => stack.push_numbers(|at| stored.get(first + at)[0].into()),
        (_, 2) => stack.push_vectors(|at| Vec2::from_slice(stored.get(first + at)).extend(0.0).as_dvec3()),
        _ => stack.push_vectors(|at| Vec3::from_slice(stored.get(first + at)).as_dvec3()),
    }
}

fn outputs_of(result: DVec3, shape: Shape) -> (f64, DVec3, bool) {
    let value = if shape == Shape::Vector { result.length() } else { result.x + 0.0 };
    (value, result + 0.0, value != 0.0)
}

fn write_outputs(result: &Entry, chunk: &Chunk, outputs: &mut Outputs<(f64, DVec3, i64, bool)>) {
    const VALUE: usize = 0;
    const VECTOR: usize = 1;
    const WHOLE: usize = 2;
    const HOLDS: usize = 3;
    let [xs, ys, zs] = result.axes();
    let fits_lanes = || xs.iter().fold(true, |all, number| all & (number.abs() < Sample::EXACT_UP_TO.into()));
    // Most formulas are read as one small number or as a vector, and those are only narrowed.
    if chunk.is_wanted(WHOLE) || chunk.is_wanted(VALUE) && !(result.shape == Shape::Number && fits_lanes()) {
        return outputs.fill(|at| {
            let (value, vector, holds) = outputs_of(DVec3::new(xs[at], ys[at], zs[at]), result.shape);
            // `whole` is rounded from the float, so that a result which is not finite stays so.
            (value, vector.as_vec3(), value, holds)
        });
    }
    let [value, x, y, z, _, holds] = outputs.lanes() else { unreachable!("its outputs have six lanes") };
    for (output, lane, column) in [(VALUE, value, xs), (VECTOR, x, xs), (VECTOR, y, ys), (VECTOR, z, zs)] {
        if chunk.is_wanted(output) {
            lane.iter_mut().zip(column).for_each(|(narrow, number)| *narrow = (number + 0.0) as f32);
        }
    }
    if chunk.is_wanted(HOLDS) {
        for (holds, ((&x, &y), &z)) in holds.iter_mut().zip(xs.iter().zip(ys).zip(zs)) {
            let size = if result.shape == Shape::Vector { DVec3::new(x, y, z).length_squared() } else { x };
            *holds = f32::from(size != 0.0);
        }
    }
}

impl Compute for Expression {
    fn compute(self, moment: &mut Moment) -> Result<(f64, DVec3, i64, bool)> {
        let bound = self.bind(moment)?;
        if bound.formula.variables().any(|variable| bound.single(variable).is_none()) {
            let cause = "it reads the elements of a mesh, but is wired to an input that takes a single value";
            return Err(Error::refused(format_args!(
                "`formula`: {cause}; take that wire off, and then change the formula"
            )));
        }
        let stack = Stack::new(1);
        let result = bound.formula.evaluate(stack, |variable, stack| match bound.single(variable) {
            Some((vector, Shape::Vector)) => stack.push_vectors(|_| vector),
            number => stack.push_numbers(|_| number.map_or(0.0, |(number, _)| number.x)),
        });
        let (value, vector, holds) = outputs_of(result.first(), result.shape);
        Ok((value, vector, value.round() as i64, holds))
    }
}

impl MakeField for Expression {
    fn kernel(self, moment: &mut Moment) -> Result<Kernel<Self>> {
        let bound = self.bind(moment)?;
        Ok(Kernel::<Self>::new(move |chunk, outputs| {
            let stack = Stack::new(chunk.range().len());
            let result = bound.formula.evaluate(stack, |variable, stack| bound.read(variable, chunk, stack));
            write_outputs(&result, chunk, outputs);
        }))
    }
}
