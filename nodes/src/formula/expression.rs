//! The node that works out a formula, on single values or as a field.

use super::names::{MOST_INPUTS, names_in};
use super::{Formula, Scope, Shape, Variable};
use glam::DVec3;
use nestwire_graph::field::{Chunk, FieldInput, Kernel, MakeField};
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

    fn read(&self, variable: &Variable, chunk: &Chunk, stack: &mut Vec<DVec3>) -> Shape {
        let elements = chunk.elements();
        let all = 0..chunk.range().len();
        match variable {
            Variable::Input(index) => {
                let (input, shape) = &self.inputs[*index];
                let column = chunk.read(input);
                match shape {
                    Shape::Number => stack.extend(all.map(|at| DVec3::splat(column.sample(at).number()))),
                    Shape::Vector => stack.extend(all.map(|at| column.sample(at).channels().truncate().as_dvec3())),
                }
                return *shape;
            }
            Variable::Attribute(name) => return read_attribute(name, chunk, stack),
            Variable::Position => stack.extend(elements.positions()[chunk.range()].iter().map(|own| own.as_dvec3())),
            Variable::Normal => stack.extend(elements.normals()[chunk.range()].iter().map(|own| own.as_dvec3())),
            Variable::Index => stack.extend(chunk.range().map(|element| DVec3::splat(element as f64))),
            Variable::Seconds => stack.extend(all.map(|_| DVec3::splat(self.seconds))),
            Variable::Frame => stack.extend(all.map(|_| DVec3::splat(self.frame))),
        }
        if matches!(variable, Variable::Position | Variable::Normal) { Shape::Vector } else { Shape::Number }
    }
}

/// Two to four floats are a vector, and a colour is its red, green and blue.
fn read_attribute(name: &str, chunk: &Chunk, stack: &mut Vec<DVec3>) -> Shape {
    let Some(stored) = chunk.elements().attribute_as_share(name) else {
        chunk.elements().warn(format!("a formula reads `@{name}`, which the mesh lacks, so that counts as 0"));
        stack.extend(chunk.range().map(|_| DVec3::ZERO));
        return Shape::Number;
    };
    if let Some(ints) = stored.as_ints() {
        stack.extend(ints[chunk.range()].iter().map(|&int| DVec3::splat(int as f64)));
        return Shape::Number;
    }
    stack.extend(chunk.range().map(|element| match *stored.get(element) {
        [x, y, z, ..] => DVec3::new(x.into(), y.into(), z.into()),
        [x, y] => DVec3::new(x.into(), y.into(), 0.0),
        ref number => DVec3::splat(number[0].into()),
    }));
    if stored.width() == 1 { Shape::Number } else { Shape::Vector }
}

fn outputs_of(result: DVec3, shape: Shape) -> (f64, DVec3, i64, bool) {
    let value = if shape == Shape::Vector { result.length() } else { result.x + 0.0 };
    (value, result + 0.0, value.round() as i64, value != 0.0)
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
        let (results, shape) = bound.formula.evaluate(1, |variable, stack| {
            let (value, shape) = bound.single(variable).unwrap_or((DVec3::ZERO, Shape::Number));
            stack.push(value);
            shape
        });
        Ok(outputs_of(results[0], shape))
    }
}

impl MakeField for Expression {
    fn kernel(self, moment: &mut Moment) -> Result<Kernel<Self>> {
        let bound = self.bind(moment)?;
        Ok(Kernel::new(move |chunk, outputs| {
            let (results, shape) =
                bound.formula.evaluate(chunk.range().len(), |variable, stack| bound.read(variable, chunk, stack));
            outputs.fill(|at| {
                let (value, vector, _, holds) = outputs_of(results[at], shape);
                // `whole` is rounded from the float, so that a result which is not finite stays so.
                (value, vector.as_vec3(), value, holds)
            });
        }))
    }
}
