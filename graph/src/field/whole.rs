//! Kernels that work out their outputs for a whole mesh at once, as one that follows its edges must.

use super::evaluated::Table;
use super::expression::Step;
use super::kernel::AnyKernel;
use super::lanes::spread;
use super::outputs::Registers;
use super::{Chunk, Elements, FieldInput, FieldType, Kernel, Reports, Sample};
use crate::geometry::AttributeType;
use crate::memory::check_room;
use crate::parallel::filled;
use crate::{Attribute, Declared, Domain, Mesh, Result, Type};

/// About what such a kernel takes for each element, with the adjacency that it asks for.
const WORKING_BYTES: u64 = 200;

/// All the elements that a kernel works on, and the inputs that it [gathers](Kernel::gathering).
pub struct Whole<'a> {
    pub(super) elements: &'a Elements<'a>,
    /// Those that its outputs are read on.
    pub(super) readers: &'a Elements<'a>,
    pub(super) tables: &'a [(usize, Table)],
    pub(super) step: &'a Step,
    /// A bit for each output that is read.
    pub(super) wanted_outputs: u32,
}

/// One output on the elements that read it. It has no values if it is not read, or could not be worked out.
struct OutputColumn {
    width: usize,
    values: Option<Attribute>,
}

impl<'a> Whole<'a> {
    /// The elements that it gives values for.
    pub fn elements(&self) -> &'a Elements<'a> {
        self.elements
    }

    /// The mesh that those belong to.
    pub fn mesh(&self) -> &'a Mesh {
        self.elements.mesh()
    }

    /// Fails once the evaluation is cancelled. Call it now and then in long work.
    pub fn proceed(&self) -> Result<()> {
        self.readers.reports.as_ref().map_or(Ok(()), Reports::proceed)
    }

    /// A gathered input on each element. Linked points have one value.
    ///
    /// # Panics
    /// If the kernel does not gather that input.
    pub fn values<T: FieldType>(&self, input: &FieldInput<T>) -> Vec<T::Element> {
        let table = table_of(self.tables, input.operand());
        filled(table.len(), |element| T::element(table.sample(element)))
    }

    /// The value of a gathered input, if it is no field.
    pub fn single<T: FieldType>(&self, input: &FieldInput<T>) -> Option<T::Element> {
        if let Table::Same(sample, _) = table_of(self.tables, input.operand()) {
            Some(T::element(*sample))
        } else {
            None
        }
    }

    /// Whether anything reads the node's output of that number.
    pub fn is_wanted(&self, output: usize) -> bool {
        self.wanted_outputs >> output & 1 == 1
    }

    /// The outputs from a function for each, which is called only if its output is read.
    pub fn outputs(&self, makers: &[&dyn Fn() -> Attribute]) -> Vec<Attribute> {
        let unread = || Attribute::new(self.elements.domain(), 1, Vec::new());
        makers.iter().enumerate().map(|(output, make)| if self.is_wanted(output) { make() } else { unread() }).collect()
    }

    /// The same as an attribute of that type.
    pub fn attribute<T>(&self, input: &FieldInput<T>, value_type: Type) -> Attribute {
        table_of(self.tables, input.operand()).to_attribute(self.elements.domain(), value_type)
    }

    fn columns(&self, work: &dyn Fn(&Self) -> Result<Vec<Attribute>>) -> Vec<OutputColumn> {
        let kind = &self.step.recipe.kind;
        let count = self.elements.count();
        if count == 0 && self.readers.count() > 0 {
            let lacking = format!("{:?}s", self.elements.domain()).to_lowercase();
            self.readers.warn(format!("its {kind} gives zeros, since there are no {lacking} here"));
        }
        let outputs = check_room(count as u64, WORKING_BYTES).and_then(|()| work(self)).unwrap_or_else(|error| {
            if let Some(reports) = &self.readers.reports {
                reports.fail(error.at(format_args!("its {kind}")));
            }
            Vec::new()
        });
        let column = |(index, output): (usize, &Type)| {
            let values = if self.is_wanted(index) { outputs.get(index).map(|own| self.on_readers(own)) } else { None };
            OutputColumn { width: output.lanes().unwrap_or(1), values }
        };
        self.step.outputs.iter().enumerate().map(column).collect()
    }

    fn on_readers(&self, output: &Attribute) -> Attribute {
        match self.readers.surface() {
            _ if std::ptr::eq(self.readers, self.elements) => output.clone(),
            Some((surface, origins)) => origins.read(surface, output),
            None => self.mesh().converted(output, self.readers.domain()),
        }
    }
}

#[inline]
pub(super) fn table_of(tables: &[(usize, Table)], operand: usize) -> &Table {
    let found = tables.iter().find(|(own, _)| *own == operand);
    &found.expect("an input is read on all elements only after `Kernel::gathering`").1
}

impl<K: Declared> Kernel<K> {
    /// From a function that gives each output as an attribute, on the elements of `domain`, or else on those that the
    /// field is read on. It must [gather](Self::gathering) each input that may be a field.
    ///
    /// Other elements read the outputs as they would read those attributes. An error fails the node that reads them.
    pub fn whole(
        domain: Option<Domain>,
        work: impl Fn(&Whole) -> Result<Vec<Attribute>> + Send + Sync + 'static,
    ) -> Self {
        Self::of(AnyKernel {
            prepare: Some(Box::new(move |whole| Box::new(whole.columns(&|whole| work(whole))))),
            domain,
            is_whole: true,
            ..AnyKernel::new(Box::new(copy_columns))
        })
    }
}

fn copy_columns(chunk: &Chunk, mut registers: Registers) {
    let columns = chunk.prepared.and_then(|prepared| prepared.downcast_ref::<Vec<OutputColumn>>());
    let mut first_lane = 0;
    for (output, OutputColumn { width, values }) in
        columns.expect("a program prepares each of its steps").iter().enumerate()
    {
        match values {
            Some(values) if values.value_type() == AttributeType::Float && values.width() == *width => {
                let numbers = &values.numbers()[chunk.range.start * width..chunk.range.end * width];
                spread(numbers, &mut registers.lanes[first_lane..][..*width]);
            }
            Some(values) if let (Some(ints), 1) = (values.as_ints(), width) => {
                for (at, &int) in ints[chunk.range()].iter().enumerate() {
                    registers.write_sample(int.into(), 1, first_lane, at);
                }
            }
            Some(values) => {
                for (at, element) in chunk.range().enumerate() {
                    registers.write_sample(Sample::at(values, element), *width, first_lane, at);
                }
            }
            None if chunk.is_wanted(output) => registers.lanes[first_lane..][..*width].fill([0.0; _]),
            None => {}
        }
        first_lane += width;
    }
}
