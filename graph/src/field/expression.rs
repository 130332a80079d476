//! A field is an expression: a graph of steps, each a kernel with its operands. Steps are shared, and nest as deep as a
//! user's document, so nothing here recurses.

use super::outputs::Registers;
use super::{AnyKernel, Chunk, Elements, Outputs, Sample, program};
use crate::{Domain, Type, Value};
use glam::{Affine3A, DVec3};
use rustc_hash::FxHashSet;
use std::sync::{Arc, LazyLock};

/// What an input of a node that makes fields stands for while it has no wire.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Implicit {
    /// Each element's position.
    Position,
    /// Each element's index. Linked points have their leader's.
    Index,
    /// The length of each edge. On other elements it is zero.
    Length,
}

/// One output of a node that works on fields.
#[derive(Clone)]
pub struct Field {
    pub(super) step: Arc<Step>,
    /// Which of the step's outputs it is.
    pub(super) output: usize,
}

pub(super) struct Step {
    pub kernel: AnyKernel,
    pub operands: Vec<Operand>,
    pub outputs: Vec<Type>,
    /// Of all its outputs.
    pub lanes: usize,
    /// Whether it or any operand reads geometry where that stands.
    reads_place: bool,
    pub recipe: Recipe,
}

/// All that a step is made from besides its operands. Equal steps are known by this.
#[derive(PartialEq)]
pub(crate) struct Recipe {
    pub kind: Arc<str>,
    pub arguments: Vec<Value>,
    /// The lanes of the type that the node has chosen, if it chooses one.
    pub chosen_width: usize,
    /// Whether its kernel may read more of the elements than their positions and numbers.
    pub reads_elements: bool,
}

#[derive(Clone)]
pub(crate) enum Operand {
    Constant(Sample),
    Matrix(Affine3A),
    Field(Field),
}

impl Operand {
    pub fn of(value: &Value) -> Self {
        match value {
            Value::Field(field) => Self::Field(field.clone()),
            Value::Matrix(matrix) => Self::Matrix(matrix.as_affine3a()),
            single => Self::Constant(Sample::of(single)),
        }
    }

    pub fn implicit(which: Implicit) -> Self {
        static POSITION: LazyLock<Field> = LazyLock::new(|| {
            Field::of_kernel::<DVec3>("position", |chunk, outputs| {
                outputs.copy_vectors(&chunk.elements.positions()[chunk.range()]);
            })
        });
        static INDEX: LazyLock<Field> = LazyLock::new(|| Field::of_kernel("index", fill_indices));
        static LENGTH: LazyLock<Field> = LazyLock::new(|| {
            Field::of_kernel::<f64>("length", |chunk, outputs| {
                outputs.fill(|at| edge_length(chunk.elements, chunk.range.start + at));
            })
        });
        Self::Field(match which {
            Implicit::Position => POSITION.clone(),
            Implicit::Index => INDEX.clone(),
            Implicit::Length => LENGTH.clone(),
        })
    }

    pub fn field(&self) -> Option<&Field> {
        if let Self::Field(field) = self { Some(field) } else { None }
    }

    /// Its value on each element.
    pub fn samples(&self, elements: &Elements) -> Vec<Sample> {
        let evaluated = program::evaluate(self, elements, 4);
        (0..evaluated.len()).map(|element| evaluated.sample(element)).collect()
    }
}

fn fill_indices(chunk: &Chunk, outputs: &mut Outputs<i64>) {
    let first = chunk.range.start;
    if chunk.elements.mesh().has_links() || chunk.range.end > Sample::EXACT_UP_TO as usize {
        return outputs.fill(|at| chunk.elements.leader(first + at) as i64);
    }
    outputs.lanes()[0] = std::array::from_fn(|at| (first as i32 + at as i32) as f32);
}

fn edge_length(elements: &Elements, element: usize) -> f32 {
    if elements.domain() != Domain::Edge {
        return 0.0;
    }
    let mesh = elements.mesh();
    let [from, to] = mesh.adjacency().edges()[element].map(|end| mesh.positions()[end as usize]);
    from.distance(to)
}

fn lanes_of(types: &[Type]) -> usize {
    types.iter().map(|value_type| value_type.field_lanes().unwrap_or(1)).sum()
}

impl Field {
    /// A field for each output of a new step.
    pub(crate) fn outputs(kernel: AnyKernel, operands: Vec<Operand>, types: &[Type], recipe: Recipe) -> Vec<Self> {
        let reads_place = recipe.arguments.iter().any(|value| matches!(value, Value::Geometry(_)))
            || operands.iter().filter_map(Operand::field).any(Self::reads_place);
        let step =
            Arc::new(Step { kernel, operands, outputs: types.to_vec(), lanes: lanes_of(types), reads_place, recipe });
        (0..types.len()).map(|output| Self { step: step.clone(), output }).collect()
    }

    /// That of the output, whatever input it reaches.
    pub(super) fn value_type(&self) -> Type {
        self.step.outputs[self.output]
    }

    /// Where its lanes begin among those of the step.
    pub(super) fn first_lane(&self) -> usize {
        lanes_of(&self.step.outputs[..self.output])
    }

    /// A field without operands.
    fn of_kernel<T: crate::PortType + 'static>(name: &str, fill: fn(&Chunk, &mut Outputs<T>)) -> Self {
        let run = move |chunk: &Chunk, registers: Registers| fill(chunk, &mut Outputs::new(registers));
        let kernel = AnyKernel::new(Box::new(run));
        let recipe = Recipe { kind: name.into(), arguments: Vec::new(), chosen_width: 0, reads_elements: false };
        Self::outputs(kernel, Vec::new(), &[T::TYPE], recipe).remove(0)
    }

    /// Whether it reads nothing of the elements but their positions and numbers.
    pub(super) fn is_plain(&self) -> bool {
        program::in_order(self, true).iter().all(|step| !step.recipe.reads_elements)
    }

    pub(crate) fn reads_place(&self) -> bool {
        self.step.reads_place
    }

    pub(crate) fn address(&self) -> usize {
        Arc::as_ptr(&self.step).addr()
    }

    pub(crate) fn same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.step, &other.step) && self.output == other.output
    }

    /// How many numbers it has for each element.
    pub fn width(&self) -> usize {
        lanes_of(&[self.value_type()])
    }

    /// That many numbers for each element, from one to four, one element after another.
    pub fn evaluate(&self, elements: &Elements, width: usize) -> Vec<f32> {
        program::evaluate(&Operand::Field(self.clone()), elements, width.clamp(1, 4)).numbers
    }
}

impl PartialEq for Field {
    fn eq(&self, other: &Self) -> bool {
        let mut pairs = vec![(self, other)];
        let mut seen = FxHashSet::default();
        while let Some((a, b)) = pairs.pop() {
            if a.output != b.output || a.step.recipe != b.step.recipe {
                return false;
            }
            if a.same(b) || !seen.insert((a.address(), b.address())) {
                continue;
            }
            for pair in a.step.operands.iter().zip(&b.step.operands) {
                match pair {
                    (Operand::Field(a), Operand::Field(b)) => pairs.push((a, b)),
                    (Operand::Constant(a), Operand::Constant(b)) if a == b => {}
                    (Operand::Matrix(a), Operand::Matrix(b)) if a == b => {}
                    _ => return false,
                }
            }
        }
        true
    }
}

impl std::fmt::Debug for Field {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.step.recipe.kind)
    }
}

impl Drop for Step {
    fn drop(&mut self) {
        let mut doomed = std::mem::take(&mut self.operands);
        while let Some(operand) = doomed.pop() {
            if let Operand::Field(Field { step, .. }) = operand
                && let Some(mut last_owner) = Arc::into_inner(step)
            {
                doomed.append(&mut last_owner.operands);
            }
        }
    }
}
