//! Evaluating a field: its steps are sorted into a flat program over registers of one lane each, which runs chunk by
//! chunk across threads. Each step runs once for a chunk, however many others read it.
//!
//! Guarantee: the result does not depend on the number of threads.

use super::chunk::Residuals;
use super::expression::Step;
use super::groundwork::{Groundwork, Groundworks, View};
use super::outputs::Registers;
use super::{Chunk, Elements, Field, LANE, MATRIX_LANES, Operand, Sample};
use crate::{Attribute, Domain, Type};
use glam::Vec4;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

/// The elements that a thread takes at a time, and has one set of registers for.
const BATCH: usize = 32 * LANE;
/// The register that stays zero, for the channels that a vector lacks.
const ZERO: usize = 0;

/// A field's values on all elements.
pub struct Evaluated {
    /// One element after another.
    pub(super) numbers: Vec<f32>,
    width: usize,
    /// For each element. It is empty if all are zero.
    residuals: Vec<i64>,
}

/// Which one value linked points get.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Agreement {
    Mean,
    Leader,
    /// For flags: on, if that of any is.
    Any,
}

impl Agreement {
    pub fn for_type(value_type: Type) -> Self {
        match value_type {
            Type::Bool => Self::Any,
            Type::Int => Self::Leader,
            _ => Self::Mean,
        }
    }
}

impl Evaluated {
    pub(super) fn to_attribute(&self, domain: Domain, value_type: Type) -> Attribute {
        let samples = (0..self.len()).map(|element| self.sample(element));
        match value_type {
            Type::Bool => Attribute::bools(domain, samples.map(|sample| sample.channels.x >= 0.5).collect()),
            Type::Int => Attribute::ints(domain, samples.map(Sample::int).collect()),
            _ => {
                let width = value_type.lanes().unwrap_or(1);
                let numbers = self.numbers.chunks(self.width).flat_map(|own| &own[..width]);
                Attribute::new(domain, width, numbers.copied().collect())
            }
        }
    }

    /// The same without a copy, if it is as wide as that type.
    pub(super) fn into_attribute(self, domain: Domain, value_type: Type) -> Attribute {
        match value_type {
            Type::Bool | Type::Int => self.to_attribute(domain, value_type),
            _ => Attribute::new(domain, self.width, self.numbers),
        }
    }

    pub(super) fn len(&self) -> usize {
        self.numbers.len() / self.width
    }

    #[inline]
    pub(super) fn sample(&self, element: usize) -> Sample {
        let own = &self.numbers[element * self.width..][..self.width];
        let channels = Vec4::from_array(std::array::from_fn(|channel| own.get(channel).copied().unwrap_or(0.0)));
        Sample { channels, residual: self.residuals.get(element).copied().unwrap_or(0) }
    }

    /// Gives linked points one value.
    pub(super) fn even_out(&mut self, elements: &Elements, agreement: Agreement) {
        let mesh = elements.mesh();
        if elements.domain() != Domain::Point || !mesh.has_links() {
            return;
        }
        let width = self.width;
        if agreement == Agreement::Mean {
            let uneven = Attribute::new(Domain::Point, width, std::mem::take(&mut self.numbers));
            self.numbers = mesh.evened(&uneven).numbers().to_vec();
            return;
        }
        if agreement == Agreement::Any {
            for (follower, leader) in mesh.links() {
                if self.numbers[follower * width] != 0.0 {
                    self.numbers.copy_within(follower * width..(follower + 1) * width, leader * width);
                }
            }
        }
        for (follower, leader) in mesh.links() {
            self.numbers.copy_within(leader * width..(leader + 1) * width, follower * width);
            if !self.residuals.is_empty() {
                self.residuals[follower] = self.residuals[leader];
            }
        }
    }
}

/// The first `width` channels of each element.
pub fn evaluate(operand: &Operand, elements: &Elements, width: usize) -> Evaluated {
    evaluate_with(operand, None, width, &Groundworks::of(operand, elements))
}

pub(super) fn evaluate_with(operand: &Operand, view: View, width: usize, groundworks: &Groundworks) -> Evaluated {
    let elements = groundworks.elements(view);
    match operand {
        Operand::Field(field) => Program::new(field, view, groundworks).run(elements, width),
        Operand::Matrix(matrix) => Evaluated {
            numbers: matrix.to_cols_array()[..width].repeat(elements.count()),
            width,
            residuals: Vec::new(),
        },
        Operand::Constant(sample) => Evaluated {
            numbers: sample.channels.to_array()[..width].repeat(elements.count()),
            width,
            residuals: if sample.residual == 0 { Vec::new() } else { vec![sample.residual; elements.count()] },
        },
    }
}

/// Each step once, after all that it reads.
pub(super) fn in_order(field: &Field, enters_tables: bool) -> Vec<&Step> {
    let mut order = Vec::new();
    let mut seen = FxHashSet::default();
    let mut waiting = vec![(&*field.step, false)];
    while let Some((step, is_ready)) = waiting.pop() {
        if is_ready {
            order.push(step);
        } else if seen.insert(std::ptr::from_ref(step)) {
            waiting.push((step, true));
            for (index, operand) in step.operands.iter().enumerate() {
                if let Operand::Field(field) = operand
                    && (enters_tables || !step.kernel.gathers(index))
                {
                    waiting.push((&field.step, false));
                }
            }
        }
    }
    order
}

struct Instruction<'a> {
    step: &'a Step,
    /// The register of each channel of each operand.
    operands: Vec<[usize; 4]>,
    first_output: usize,
    groundwork: Option<&'a Groundwork>,
    /// A bit for each output that is read.
    wanted_outputs: u32,
}

struct Program<'a> {
    instructions: Vec<Instruction<'a>>,
    /// The number that each register starts with, and its residual.
    initial: Vec<(f32, i64)>,
    /// The register of each channel of the field.
    result: Vec<usize>,
}

impl<'a> Program<'a> {
    fn new(field: &'a Field, view: View, groundworks: &'a Groundworks) -> Self {
        let mut program = Self { instructions: Vec::new(), initial: vec![(0.0, 0)], result: Vec::new() };
        let mut first_outputs = FxHashMap::default();
        let steps = in_order(field, false);
        let mut wanted = FxHashMap::<_, u32>::default();
        for read in steps.iter().flat_map(|step| &step.operands).filter_map(Operand::field).chain([field]) {
            *wanted.entry(std::ptr::from_ref(&*read.step)).or_default() |= 1 << read.output;
        }
        for step in steps {
            let mut operands = Vec::new();
            for operand in &step.operands {
                operands.push(match operand {
                    Operand::Field(field) => registers_of(field, &first_outputs),
                    Operand::Constant(sample) => program.add_constant(*sample),
                    Operand::Matrix(matrix) => program.add_numbers(&matrix.to_cols_array()),
                });
            }
            let first_output = program.initial.len();
            first_outputs.insert(std::ptr::from_ref(step), first_output);
            program.initial.resize(first_output + step.lanes, (0.0, 0));
            let groundwork = groundworks.get(step, view);
            let wanted_outputs = wanted[&std::ptr::from_ref(step)];
            program.instructions.push(Instruction { step, operands, first_output, groundwork, wanted_outputs });
        }
        let channels = registers_of(field, &first_outputs);
        program.result = match field.width() {
            MATRIX_LANES => (channels[0]..).take(MATRIX_LANES).collect(),
            _ => channels.to_vec(),
        };
        program
    }

    fn add_constant(&mut self, Sample { channels, residual }: Sample) -> [usize; 4] {
        let first = self.initial.len();
        if channels == Vec4::splat(channels.x) {
            self.initial.push((channels.x, residual));
            return [first; 4];
        }
        self.add_numbers(&channels.to_array())
    }

    /// Returns the registers of the first four.
    fn add_numbers(&mut self, numbers: &[f32]) -> [usize; 4] {
        let first = self.initial.len();
        self.initial.extend(numbers.iter().map(|&number| (number, 0)));
        std::array::from_fn(|channel| first + channel)
    }

    fn run(&self, elements: &Elements, width: usize) -> Evaluated {
        let mut numbers = vec![0.0; elements.count() * width];
        let batches = numbers.par_chunks_mut(BATCH * width).enumerate();
        let large: Vec<_> = batches.map(|(batch, own)| self.run_batch(elements, batch * BATCH, width, own)).collect();
        let mut residuals = Vec::new();
        for (element, residual) in large.into_iter().flatten() {
            residuals.resize(elements.count(), 0);
            residuals[element] = residual;
        }
        Evaluated { numbers, width, residuals }
    }

    /// Returns the elements that have a residual, with that.
    fn run_batch(&self, elements: &Elements, first: usize, width: usize, numbers: &mut [f32]) -> Vec<(usize, i64)> {
        let mut lanes = Vec::from_iter(self.initial.iter().map(|&(number, _)| [number; LANE]));
        let spread = |&(_, residual): &(f32, i64)| if residual == 0 { None } else { Some(Box::new([residual; LANE])) };
        let mut residuals: Vec<Residuals> = self.initial.iter().map(spread).collect();
        let mut large = Vec::new();
        for (numbers, start) in numbers.chunks_mut(LANE * width).zip((first..).step_by(LANE)) {
            let range = start..start + numbers.len() / width;
            for Instruction { step, operands, first_output, groundwork, wanted_outputs } in &self.instructions {
                let (known, outputs) = lanes[..first_output + step.lanes].split_at_mut(*first_output);
                let (known_residuals, own_residuals) =
                    residuals[..first_output + step.lanes].split_at_mut(*first_output);
                own_residuals.fill(None);
                let chunk = Chunk {
                    elements,
                    range: range.clone(),
                    lanes: known,
                    residuals: known_residuals,
                    operands,
                    wanted_outputs: *wanted_outputs,
                    gathered: groundwork.map_or(&[], |own| &own.tables),
                    prepared: groundwork.and_then(|own| own.prepared.as_deref()),
                };
                let chosen_width = step.recipe.chosen_width;
                (step.kernel.run)(
                    &chunk,
                    Registers { lanes: outputs, residuals: own_residuals, count: range.len(), chosen_width },
                );
            }
            for (channel, &register) in self.result[..width].iter().enumerate() {
                for (number, &own) in numbers[channel..].iter_mut().step_by(width).zip(&lanes[register]) {
                    *number = own;
                }
            }
            if let Some(own) = &residuals[self.result[0]] {
                large.extend(range.zip(own.iter().copied()));
            }
        }
        large
    }
}

/// A number has its one register in all four channels.
fn registers_of(field: &Field, first_outputs: &FxHashMap<*const Step, usize>) -> [usize; 4] {
    // A gathered operand has no registers.
    let Some(first_output) = first_outputs.get(&Arc::as_ptr(&field.step)) else { return [ZERO; 4] };
    let first = first_output + field.first_lane();
    match field.width() {
        1 => [first; 4],
        width => std::array::from_fn(|channel| if channel < width { first + channel } else { ZERO }),
    }
}
