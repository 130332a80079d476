//! The stack of a running formula. A number is one column with a value for each element, and a vector is three.

use super::functions::{Body, Function};
use glam::DVec3;

/// What the values of an entry are. For an attribute that is known only on a mesh.
#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    Number,
    Vector,
}

/// A number or a vector on each element.
pub struct Entry {
    pub shape: Shape,
    /// One after another.
    columns: Vec<f64>,
}

impl Entry {
    /// A number is that number on each axis.
    pub fn axis(&self, axis: usize) -> &[f64] {
        match self.shape {
            Shape::Number => &self.columns,
            Shape::Vector => &self.columns[axis * self.columns.len() / 3..][..self.columns.len() / 3],
        }
    }

    pub fn axes(&self) -> [&[f64]; 3] {
        [0, 1, 2].map(|axis| self.axis(axis))
    }

    pub fn first(&self) -> DVec3 {
        self.axes().map(|column| column[0]).into()
    }
}

pub struct Stack {
    count: usize,
    entries: Vec<Entry>,
    /// The memory of those that have been taken off.
    spare: Vec<Vec<f64>>,
}

impl Stack {
    /// For that many elements.
    pub fn new(count: usize) -> Self {
        Self { count, entries: Vec::new(), spare: Vec::new() }
    }

    /// An entry with any contents.
    fn blank(&mut self, shape: Shape) -> Entry {
        let mut columns = self.spare.pop().unwrap_or_else(|| Vec::with_capacity(3 * self.count));
        columns.resize(if shape == Shape::Vector { 3 * self.count } else { self.count }, 0.0);
        Entry { shape, columns }
    }

    #[inline(always)]
    pub fn push_numbers(&mut self, number_at: impl Fn(usize) -> f64) {
        let mut entry = self.blank(Shape::Number);
        write_numbers(&mut entry.columns, number_at);
        self.entries.push(entry);
    }

    #[inline(always)]
    pub fn push_vectors(&mut self, vector_at: impl Fn(usize) -> DVec3) {
        let mut entry = self.blank(Shape::Vector);
        write_vectors(&mut entry.columns, vector_at);
        self.entries.push(entry);
    }

    /// Replaces the arguments of a function with its result.
    pub fn call(&mut self, function: &Function) {
        let first = self.entries.len() - function.arity;
        let takes_vector = self.entries[first..].iter().any(|argument| argument.shape == Shape::Vector);
        let mut result = self.blank(match function.body {
            Body::EachAxis(_) if takes_vector => Shape::Vector,
            Body::EachAxis(_) => Shape::Number,
            Body::Whole(shape, _) => shape,
        });
        // The last stands in for those that the function does not take.
        let arguments = [0, 1, 2].map(|argument| &self.entries[first + argument.min(function.arity - 1)]);
        match function.body {
            Body::EachAxis(run) => {
                for (axis, results) in result.columns.chunks_mut(self.count.max(1)).enumerate() {
                    run(results, arguments.map(|argument| argument.axis(axis)));
                }
            }
            Body::Whole(_, run) => run(&mut result.columns, arguments.map(Entry::axes)),
        }
        self.spare.extend(self.entries.drain(first..).map(|argument| argument.columns));
        self.entries.push(result);
    }

    pub fn into_result(mut self) -> Entry {
        self.entries.pop().expect("a formula that has been parsed gives a value")
    }
}

#[inline(always)]
pub fn write_numbers(column: &mut [f64], number_at: impl Fn(usize) -> f64) {
    for (at, number) in column.iter_mut().enumerate() {
        *number = number_at(at);
    }
}

/// Into three columns.
#[inline(always)]
pub fn write_vectors(columns: &mut [f64], vector_at: impl Fn(usize) -> DVec3) {
    let (xs, rest) = columns.split_at_mut(columns.len() / 3);
    let (ys, zs) = rest.split_at_mut(xs.len());
    for (at, ((x, y), z)) in xs.iter_mut().zip(ys).zip(zs).enumerate() {
        [*x, *y, *z] = vector_at(at).to_array();
    }
}
