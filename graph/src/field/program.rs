//! A field as a flat list of steps over registers, run chunk by chunk across threads.

use super::{Chunk, Elements, Field, LANE, Lane, Operand, Step};
use glam::Vec4;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

/// The chunks that a thread takes at a time, and has one set of registers for.
const CHUNKS_IN_A_SHARE: usize = 32;

type Tables = FxHashMap<*const Step, Vec<Vec4>>;

pub fn evaluate(field: &Field, elements: &Elements, width: usize) -> Vec<f32> {
    let mut tables = Tables::default();
    for step in in_order(field, true).into_iter().filter(|step| step.gathers) {
        let table = match &step.operands[0] {
            Operand::Constant(numbers) => vec![*numbers; elements.count()],
            Operand::Field(whole) => run(whole, elements, 4, &tables).chunks_exact(4).map(Vec4::from_slice).collect(),
        };
        tables.insert(step, table);
    }
    run(field, elements, width, &tables)
}

/// Each step once, after all that it reads.
fn in_order(field: &Field, enters_tables: bool) -> Vec<&Step> {
    let (mut order, mut seen, mut waiting) = (Vec::new(), FxHashSet::default(), vec![(&*field.step, false)]);
    while let Some((step, is_ready)) = waiting.pop() {
        if is_ready {
            order.push(step);
        } else if seen.insert(std::ptr::from_ref(step)) {
            waiting.push((step, true));
            let operands = step.operands.iter().skip(usize::from(step.gathers && !enters_tables));
            waiting.extend(operands.filter_map(Operand::field).map(|field| (&*field.step, false)));
        }
    }
    order
}

struct Instruction<'a> {
    step: &'a Step,
    /// The register of each channel of each operand.
    inputs: Vec<[usize; 4]>,
    first_output: usize,
    table: &'a [Vec4],
}

fn run(field: &Field, elements: &Elements, width: usize, tables: &Tables) -> Vec<f32> {
    // The number that each register starts with.
    let (mut initial, mut firsts, mut program) = (vec![0.0], FxHashMap::default(), Vec::new());
    let channels = |field: &Field, firsts: &FxHashMap<*const Step, usize>| -> [usize; 4] {
        let first = firsts.get(&std::sync::Arc::as_ptr(&field.step)).map(|first| first + field.lanes.start);
        let register = |channel| {
            first
                .filter(|_| field.width() == 1 || channel < field.width())
                .map_or(0, |first| first + channel % field.width())
        };
        std::array::from_fn(register)
    };
    for step in in_order(field, false) {
        let input = |operand: &Operand| match operand {
            Operand::Field(field) => channels(field, &firsts),
            Operand::Constant(numbers) => {
                let (first, count) = (initial.len(), if *numbers == Vec4::splat(numbers.x) { 1 } else { 4 });
                initial.extend(&numbers.to_array()[..count]);
                std::array::from_fn(|channel| first + channel % count)
            }
        };
        let (inputs, table) = (step.operands.iter().map(input).collect(), tables.get(&std::ptr::from_ref(step)));
        program.push(Instruction {
            step,
            inputs,
            first_output: initial.len(),
            table: table.map_or(&[], |table| table),
        });
        firsts.insert(step, initial.len());
        initial.resize(initial.len() + step.lanes, 0.0);
    }
    let (result, mut numbers) = (channels(field, &firsts), vec![0.0; elements.count() * width]);
    numbers.par_chunks_mut(CHUNKS_IN_A_SHARE * LANE * width).enumerate().for_each(|(share, numbers)| {
        let mut registers = Vec::from_iter(initial.iter().map(|&number| [number; LANE]));
        for (chunk, numbers) in numbers.chunks_mut(LANE * width).enumerate() {
            let start = (share * CHUNKS_IN_A_SHARE + chunk) * LANE;
            program.iter().for_each(|instruction| {
                instruction.run(elements, start..start + numbers.len() / width, &mut registers)
            });
            for (channel, register) in result.into_iter().enumerate().take(width) {
                numbers[channel..]
                    .iter_mut()
                    .step_by(width)
                    .zip(&registers[register])
                    .for_each(|(number, own)| *number = *own);
            }
        }
    });
    numbers
}

impl Instruction<'_> {
    fn run(&self, elements: &Elements, range: std::ops::Range<usize>, registers: &mut [Lane]) {
        let (known, outputs) = registers.split_at_mut(self.first_output);
        let inputs: smallvec::SmallVec<[_; 8]> =
            self.inputs.iter().map(|input| input.map(|register| &known[register])).collect();
        (self.step.kernel)(
            &Chunk { elements, range, inputs: &inputs, table: self.table },
            &mut outputs[..self.step.lanes],
        );
    }
}
