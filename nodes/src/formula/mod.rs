//! Formulas over numbers and vectors, as programs for a stack machine. A number is carried as that number on each axis.
//!
//! Each step runs on a whole column of elements, so that interpreting it costs little beside the arithmetic.

mod functions;
mod parse;

use functions::Function;
use glam::DVec3;

#[derive(Clone, Copy, PartialEq)]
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
    Call {
        function: &'static Function,
        takes_vector: bool,
    },
}

pub struct Formula {
    steps: Vec<Step>,
    gives_vector: bool,
}

impl Formula {
    pub fn gives_vector(&self) -> bool {
        self.gives_vector
    }

    /// Runs each step on all elements before the next. `read` gives a variable at one element.
    pub fn evaluate(&self, count: usize, mut read: impl FnMut(Variable, usize) -> DVec3) -> Vec<DVec3> {
        let mut stack = Vec::new();
        let unused = vec![DVec3::ZERO; count];
        for step in &self.steps {
            match step {
                Step::Number(number) => stack.resize(stack.len() + count, DVec3::splat(*number)),
                Step::Read(variable) => stack.extend((0..count).map(|at| read(*variable, at))),
                Step::Call { function, takes_vector } => {
                    let kept = stack.len() - (function.arity - 1) * count;
                    let (values, others) = stack.split_at_mut(kept);
                    let others = [0, 1].map(|other| others.get(other * count..(other + 1) * count).unwrap_or(&unused));
                    (function.run)(&mut values[kept - count..], others, *takes_vector);
                    stack.truncate(kept);
                }
            }
        }
        stack
    }

    pub fn reads(&self, variable: Variable) -> bool {
        self.steps.iter().any(|step| matches!(step, Step::Read(own) if *own == variable))
    }
}
