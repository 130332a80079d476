//! What a kind that makes fields supplies.

use super::outputs::Registers;
use super::{Chunk, Elements, FieldInput, Outputs, Whole};
use crate::{Declared, Domain, Moment, Result};
use std::any::Any;
use std::marker::PhantomData;

/// A node that makes fields. Register it with [`Kind::field`](crate::Kind::field) or
/// [`Kind::function`](crate::Kind::function).
///
/// Each of its inputs of the type [`FieldInput`] may be a field in turn, which the kernel [reads](Chunk::read).
pub trait MakeField: Declared {
    /// Whatever does not depend on the element is worked out here, once.
    fn kernel(self, moment: &mut Moment) -> Result<Kernel<Self>>;
}

/// The function that works out the outputs of the kind `K` for one chunk of elements. It runs across threads.
pub struct Kernel<K>(AnyKernel, PhantomData<fn(K)>);

type KernelBody = dyn Fn(&Chunk, Registers) + Send + Sync;

/// What a kernel has worked out from all its elements.
pub(super) type Prepared = dyn Any + Send + Sync;
type Preparation = dyn Fn(&Whole) -> Box<Prepared> + Send + Sync;

pub(crate) struct AnyKernel {
    pub(super) run: Box<KernelBody>,
    pub(super) prepare: Option<Box<Preparation>>,
    pub(super) gathered: Vec<Gathered>,
    /// The elements that it prepares on, unless those are the ones that read it.
    pub(super) domain: Option<Domain>,
    /// Whether only its preparation reads what it gathers.
    pub(super) is_whole: bool,
}

/// An operand that is read on all elements: those of that domain, or else the kernel's.
pub(super) struct Gathered {
    pub operand: usize,
    pub domain: Option<Domain>,
}

impl AnyKernel {
    pub(super) fn new(run: Box<KernelBody>) -> Self {
        Self { run, prepare: None, gathered: Vec::new(), domain: None, is_whole: false }
    }

    pub(super) fn has_groundwork(&self) -> bool {
        self.prepare.is_some() || !self.gathered.is_empty()
    }

    pub(super) fn gathers(&self, operand: usize) -> bool {
        self.gathered.iter().any(|gathered| gathered.operand == operand)
    }
}

impl<K: Declared> Kernel<K> {
    pub(super) fn of(kernel: AnyKernel) -> Self {
        Self(kernel, PhantomData)
    }

    /// From a function that reads its chunk, and [fills](Outputs::fill) the outputs.
    pub fn new(run: impl Fn(&Chunk, &mut Outputs<K::Outputs>) + Send + Sync + 'static) -> Self {
        let run = move |chunk: &Chunk, registers: Registers| run(chunk, &mut Outputs::new(registers));
        Self::of(AnyKernel::new(Box::new(run)))
    }

    /// For what takes the whole mesh to work out. `prepare` runs once for all elements, and each chunk gets its result.
    pub fn prepared<T: Send + Sync + 'static>(
        prepare: impl Fn(&Elements) -> T + Send + Sync + 'static,
        run: impl Fn(&T, &Chunk, &mut Outputs<K::Outputs>) + Send + Sync + 'static,
    ) -> Self {
        let mut kernel = Self::new(move |chunk, outputs| {
            let prepared = chunk.prepared.and_then(|prepared| prepared.downcast_ref());
            run(prepared.expect("a program prepares each of its steps"), chunk, outputs);
        });
        kernel.0.prepare = Some(Box::new(move |whole| Box::new(prepare(whole.elements()))));
        kernel
    }

    /// Has an input evaluated on all elements first, for [`Chunk::read_at`] or [`Whole::values`].
    #[must_use]
    pub fn gathering<T>(self, input: &FieldInput<T>) -> Self {
        self.gathering_on(input, None)
    }

    /// The same on the elements of another domain of the mesh, if one is given.
    #[must_use]
    pub fn gathering_on<T>(mut self, input: &FieldInput<T>, domain: Option<Domain>) -> Self {
        self.0.gathered.push(Gathered { operand: input.operand(), domain });
        self
    }

    pub(crate) fn erased(self) -> AnyKernel {
        self.0
    }
}
