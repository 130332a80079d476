//! Reading an input a batch at a time, so that its values are used while they are in the cache, and never kept whole.

use super::groundwork::Groundworks;
use super::program::Program;
use super::{Elements, Field, FieldType, LANE, Operand};
use std::ops::Range;

/// An input on some elements, from [`FieldInput::reader`](super::FieldInput::reader). Threads may share it.
pub struct FieldReader<'a, T: FieldType>(Source<'a, T::Element>);

enum Source<'a, Element> {
    Same(Element),
    /// Where an element's value depends on others', as among linked points.
    Whole(Vec<Element>),
    Program(Box<(Program<'a>, Groundworks<'a>)>),
}

impl<'a, T: FieldType> FieldReader<'a, T> {
    pub(super) fn same(value: T::Element) -> Self {
        Self(Source::Same(value))
    }

    pub(super) fn whole(values: Vec<T::Element>) -> Self {
        Self(Source::Whole(values))
    }

    pub(super) fn of(field: &'a Field, elements: &'a Elements<'a>) -> Self {
        let groundworks = Groundworks::of(&Operand::Field(field.clone()), elements);
        let program = Program::new(field, None);
        // What kernels ask of the elements is now worked out by all threads.
        program.run_on(&groundworks, 0..elements.count().min(LANE), 1);
        Self(Source::Program(Box::new((program, groundworks))))
    }

    /// What [`FieldInput::on`](super::FieldInput::on) gives for those elements.
    ///
    /// # Panics
    /// It may, if there are no such elements.
    pub fn read(&self, elements: Range<usize>) -> Vec<T::Element> {
        match &self.0 {
            Source::Same(value) => vec![*value; elements.len()],
            Source::Whole(values) => values[elements].to_vec(),
            Source::Program(own) => T::elements(own.0.run_on(&own.1, elements, T::TYPE.lanes().unwrap_or(4))),
        }
    }
}
