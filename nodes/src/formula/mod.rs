//! Formulas over numbers and vectors, as programs for a stack machine. A number is carried as that number on each axis.
//!
//! Each step runs on a whole column of elements, so that interpreting it costs little beside the arithmetic.

pub mod expression;
mod functions;
mod names;
mod parse;

use functions::{Function, Gives};
use glam::DVec3;
use nestwire_graph::{Error, Result};
use parse::Scope;

#[derive(Clone, PartialEq)]
enum Variable {
    /// By its place among those that the formula was parsed with.
    Input(usize),
    Seconds,
    Frame,
    Position,
    Normal,
    Index,
    Attribute(String),
}

enum Step {
    Number(f64),
    Read(Variable),
    /// Replaces its arguments on the stack with its result.
    Call(&'static Function),
}

struct Formula {
    steps: Vec<Step>,
}

/// What the values of a column are. For an attribute that is known only on a mesh.
#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Number,
    Vector,
}

impl Formula {
    /// Runs each step on all elements before the next. `read` appends a variable's value on each of them.
    fn evaluate(&self, count: usize, mut read: impl FnMut(&Variable, &mut Vec<DVec3>) -> Shape) -> (Vec<DVec3>, Shape) {
        let mut stack = Vec::new();
        let mut shapes = Vec::new();
        let unused = vec![DVec3::ZERO; count];
        for step in &self.steps {
            match step {
                Step::Number(number) => {
                    stack.resize(stack.len() + count, DVec3::splat(*number));
                    shapes.push(Shape::Number);
                }
                Step::Read(variable) => shapes.push(read(variable, &mut stack)),
                Step::Call(function) => {
                    let first = shapes.len() - function.arity;
                    let takes_vector = shapes[first..].contains(&Shape::Vector);
                    let gives_vector =
                        function.gives == Gives::Vector || function.gives == Gives::Alike && takes_vector;
                    shapes.truncate(first);
                    shapes.push(if gives_vector { Shape::Vector } else { Shape::Number });

                    let kept = stack.len() - (function.arity - 1) * count;
                    let (values, others) = stack.split_at_mut(kept);
                    let others = [0, 1].map(|other| others.get(other * count..(other + 1) * count).unwrap_or(&unused));
                    (function.run)(&mut values[kept - count..], others, takes_vector);
                    stack.truncate(kept);
                }
            }
        }
        (stack, shapes[0])
    }

    fn variables(&self) -> impl Iterator<Item = &Variable> {
        self.steps.iter().filter_map(|step| if let Step::Read(variable) = step { Some(variable) } else { None })
    }
}

/// The number that a formula without variables gives, such as `360 / 7` or `2 * sqrt(2)`.
pub fn arithmetic(text: &str) -> Result<f64> {
    let formula = Formula::parse(text, &Scope::default())?;
    match formula.evaluate(1, |_, _| Shape::Number) {
        (_, Shape::Vector) => Err(Error::refused("it gives a vector, and a number is needed")),
        (result, _) if result[0].x.is_finite() => Ok(result[0].x + 0.0),
        _ => Err(Error::refused("the result is not a finite number")),
    }
}
