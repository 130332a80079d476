//! What a kind that makes fields supplies.

use super::outputs::Registers;
use super::{Chunk, Elements, FieldInput, Outputs};
use crate::{Declared, Moment, Result};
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
type Preparation = dyn Fn(&Elements) -> Box<Prepared> + Send + Sync;

pub(crate) struct AnyKernel {
    pub(super) run: Box<KernelBody>,
    pub(super) prepare: Option<Box<Preparation>>,
    /// The operand that is read at any element.
    pub(super) gathered: Option<usize>,
}

impl<K: Declared> Kernel<K> {
    /// From a function that reads its chunk, and [fills](Outputs::fill) the outputs.
    pub fn new(run: impl Fn(&Chunk, &mut Outputs<K::Outputs>) + Send + Sync + 'static) -> Self {
        let run = move |chunk: &Chunk, registers: Registers| run(chunk, &mut Outputs::new(registers));
        Self(AnyKernel { run: Box::new(run), prepare: None, gathered: None }, PhantomData)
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
        kernel.0.prepare = Some(Box::new(move |elements| Box::new(prepare(elements))));
        kernel
    }

    /// Has one input evaluated on all elements first, so that [`Chunk::read_at`] can read it at any of them.
    #[must_use]
    pub fn gathering<T>(mut self, input: &FieldInput<T>) -> Self {
        self.0.gathered = Some(input.operand());
        self
    }

    pub(crate) fn erased(self) -> AnyKernel {
        self.0
    }
}
