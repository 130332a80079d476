//! Formulas over numbers and vectors, as flat programs. A number is carried as that number on each axis.

mod functions;
mod parse;

use functions::Function;
use glam::DVec3;

#[derive(Clone, Copy)]
pub enum Variable {
    A,
    B,
    C,
    D,
    U,
    V,
    Seconds,
    Frame,
}

enum Step {
    Number(f64),
    Read(Variable),
    /// Replaces its arguments on the stack with its result.
    Call(&'static Function),
}

pub struct Formula {
    steps: Vec<Step>,
    gives_vector: bool,
}

impl Formula {
    pub fn gives_vector(&self) -> bool {
        self.gives_vector
    }

    pub fn evaluate(&self, mut read: impl FnMut(Variable) -> DVec3) -> DVec3 {
        let mut stack = Vec::new();
        for step in &self.steps {
            let value = match step {
                Step::Number(number) => DVec3::splat(*number),
                Step::Read(variable) => read(*variable),
                Step::Call(function) => {
                    let mut arguments = [DVec3::ZERO; 3];
                    let given = stack.drain(stack.len() - function.arity..);
                    arguments.iter_mut().zip(given).for_each(|(argument, value)| *argument = value);
                    (function.run)(arguments)
                }
            };
            stack.push(value);
        }
        stack.pop().unwrap_or_default()
    }
}
