//! Formulas over numbers and vectors, as programs for a stack machine.
//!
//! Each step runs on a whole column of elements, so that interpreting it costs little beside the arithmetic.

pub mod expression;
mod functions;
mod names;
mod parse;
mod stack;

use functions::Function;
use nestwire_graph::{Error, Result};
use parse::Scope;
use stack::{Entry, Shape, Stack};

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

impl Formula {
    /// Runs each step on all elements before the next. `read` pushes a variable's value on each of them.
    fn evaluate(&self, mut stack: Stack, read: impl Fn(&Variable, &mut Stack)) -> Entry {
        for step in &self.steps {
            match step {
                Step::Number(number) => stack.push_numbers(|_| *number),
                Step::Read(variable) => read(variable, &mut stack),
                Step::Call(function) => stack.call(function),
            }
        }
        stack.into_result()
    }

    fn variables(&self) -> impl Iterator<Item = &Variable> {
        self.steps.iter().filter_map(|step| if let Step::Read(variable) = step { Some(variable) } else { None })
    }
}

/// The number that a formula without variables gives, such as `360 / 7` or `2 * sqrt(2)`.
pub fn arithmetic(text: &str) -> Result<f64> {
    let formula = Formula::parse(text, &Scope::default())?;
    let result = formula.evaluate(Stack::new(1), |_, stack| stack.push_numbers(|_| 0.0));
    match (result.shape, result.first().x) {
        (Shape::Vector, _) => Err(Error::refused("it gives a vector, and a number is needed")),
        (_, number) if number.is_finite() => Ok(number + 0.0),
        _ => Err(Error::refused("the result is not a finite number")),
    }
}
