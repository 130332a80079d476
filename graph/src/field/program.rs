//! Evaluating a field: its steps are sorted into a flat program over registers of one lane each, which runs chunk by
//! chunk across threads. Each step runs once for a chunk, however many others read it.
//!
//! Guarantee: the result does not depend on the number of threads.

use super::chunk::Residuals;
use super::evaluated::Evaluated;
use super::expression::Step;
use super::groundwork::{Groundworks, View};
use super::lanes::interleave;
use super::outputs::Registers;
use super::{Chunk, Elements, Field, LANE, MATRIX_LANES, Operand, Sample};
use crate::parallel::{for_each, threads_for};
use glam::Vec4;
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Range;
use std::sync::Arc;

/// The most chunks that a thread takes at a time, and has one set of registers for.
const MOST_CHUNKS_IN_A_BATCH: usize = 32;
/// With fewer, one thread would be left alone with the last.
const BATCHES_FOR_A_THREAD: usize = 8;
/// The register that stays zero, for the channels that a vector lacks.
const ZERO: usize = 0;

/// The first `width` channels of each element.
pub fn evaluate(operand: &Operand, elements: &Elements, width: usize) -> Evaluated {
    evaluate_with(operand, None, width, &Groundworks::of(operand, elements))
}

pub(super) fn evaluate_with(operand: &Operand, view: View, width: usize, groundworks: &Groundworks) -> Evaluated {
    let elements = groundworks.elements(view);
    match operand {
        Operand::Field(field) => Program::new(field, view).run(groundworks, width),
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
    /// A bit for each output that is read.
    wanted_outputs: u32,
}

pub(super) struct Program<'a> {
    view: View,
    instructions: Vec<Instruction<'a>>,
    /// The number that each register starts with, and its residual.
    initial: Vec<(f32, i64)>,
    /// The register of each channel of the field.
    result: Vec<usize>,
}

impl<'a> Program<'a> {
    pub fn new(field: &'a Field, view: View) -> Self {
        let mut program = Self { view, instructions: Vec::new(), initial: vec![(0.0, 0)], result: Vec::new() };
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
            let wanted_outputs = wanted[&std::ptr::from_ref(step)];
            program.instructions.push(Instruction { step, operands, first_output, wanted_outputs });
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

    fn run(&self, groundworks: &Groundworks, width: usize) -> Evaluated {
        let count = groundworks.elements(self.view).count();
        let mut numbers = vec![0.0; count * width];
        // The first chunk goes alone, so that what kernels ask of the elements is worked out by all threads.
        let (first, rest) = numbers.split_at_mut(count.min(LANE) * width);
        let of_first = self.run_batch(groundworks, 0, width, first);

        let chunks = count / LANE;
        let length = LANE * (chunks / (BATCHES_FOR_A_THREAD * threads_for(chunks))).clamp(1, MOST_CHUNKS_IN_A_BATCH);
        let batches = rest.chunks_mut(length * width).enumerate();
        let mut large = vec![Vec::new(); batches.len()];
        for_each(batches.zip(&mut large), |((batch, own), large)| {
            *large = self.run_batch(groundworks, LANE + batch * length, width, own);
        });
        let residuals = residuals_of(0..count, large.into_iter().flatten().chain(of_first));
        Evaluated { numbers, width, residuals }
    }

    /// On some of the elements, and on this thread.
    pub fn run_on(&self, groundworks: &Groundworks, elements: Range<usize>, width: usize) -> Evaluated {
        let mut numbers = vec![0.0; elements.len() * width];
        let large = self.run_batch(groundworks, elements.start, width, &mut numbers);
        Evaluated { numbers, width, residuals: residuals_of(elements, large) }
    }

    /// Returns the elements that have a residual, with that.
    fn run_batch(
        &self,
        groundworks: &Groundworks,
        first: usize,
        width: usize,
        numbers: &mut [f32],
    ) -> Vec<(usize, i64)> {
        let elements = groundworks.elements(self.view);
        let mut lanes = Vec::from_iter(self.initial.iter().map(|&(number, _)| [number; LANE]));
        let spread = |&(_, residual): &(f32, i64)| if residual == 0 { None } else { Some(Box::new([residual; LANE])) };
        let mut residuals: Vec<Residuals> = self.initial.iter().map(spread).collect();
        let mut large = Vec::new();
        for (numbers, start) in numbers.chunks_mut(LANE * width).zip((first..).step_by(LANE)) {
            let range = start..start + numbers.len() / width;
            for Instruction { step, operands, first_output, wanted_outputs } in &self.instructions {
                let groundwork = groundworks.get(step, self.view);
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
            interleave(&lanes, &self.result[..width], numbers);
            if let Some(own) = &residuals[self.result[0]] {
                large.extend(range.zip(own.iter().copied()));
            }
        }
        large
    }
}

/// For each of the elements, or none if all are zero.
fn residuals_of(elements: Range<usize>, large: impl IntoIterator<Item = (usize, i64)>) -> Vec<i64> {
    let mut residuals = Vec::new();
    for (element, residual) in large {
        residuals.resize(elements.len(), 0);
        residuals[element - elements.start] = residual;
    }
    residuals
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
