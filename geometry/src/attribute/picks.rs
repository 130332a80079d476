//! Picks: each new element as a copy of one old one, or of none. They take a third of the memory of such stencils.

use super::{Attribute, Values};
use crate::first_flagged;
use crate::parallel::{filled, in_batches};

pub(crate) const NONE: u32 = u32::MAX;

#[derive(Debug, Default)]
pub struct Picks(pub(crate) Vec<u32>);

impl Picks {
    #[inline]
    pub fn push(&mut self, old: Option<usize>) {
        self.0.push(old.map_or(NONE, as_pick));
    }

    #[inline]
    pub fn push_all<const N: usize>(&mut self, old: [usize; N]) {
        self.0.extend(old.map(as_pick));
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[inline]
    pub fn get(&self, new: usize) -> Option<usize> {
        let old = self.0[new];
        (old != NONE).then_some(old as usize)
    }

    /// Whether any new element is a copy of none.
    pub fn has_gaps(&self) -> bool {
        first_flagged(&self.0, |&old| old == NONE).is_some()
    }

    /// The first old element that is not among that many.
    pub fn beyond(&self, count: usize) -> Option<u32> {
        first_flagged(&self.0, |&old| (old != NONE) & (old >= count.min(NONE as usize) as u32)).copied()
    }

    /// An attribute of the old corners or faces on the new ones. A copy of none is zero, or white.
    pub fn carry(&self, attribute: &Attribute) -> Attribute {
        let values = match attribute.values() {
            Values::Ints(ints) => Values::Ints(self.pick(ints)),
            Values::Bools(flags) => Values::Bools(self.pick(flags)),
            _ => {
                let gather = [Self::gather::<1>, Self::gather::<2>, Self::gather::<3>, Self::gather::<4>];
                Values::Floats(gather[attribute.width() - 1](self, attribute.numbers(), attribute.meaning().filler()))
            }
        };
        attribute.with_values(attribute.domain(), values)
    }

    pub fn pick<T: Copy + Default + Send + Sync>(&self, values: &[T]) -> Vec<T> {
        filled(self.len(), |new| self.get(new).map_or(T::default(), |old| values[old]))
    }

    fn gather<const N: usize>(&self, numbers: &[f32], filler: f32) -> Vec<f32> {
        let values = numbers.as_chunks::<N>().0;
        let mut gathered = vec![0.0; self.len() * N];
        in_batches(gathered.as_chunks_mut::<N>().0, |news, gathered| {
            for (value, &old) in gathered.iter_mut().zip(&self.0[news]) {
                *value = if old == NONE { [filler; N] } else { values[old as usize] };
            }
        });
        gathered
    }
}

/// A number that is too large stays so, and is refused later, rather than standing for none.
#[inline]
fn as_pick(old: usize) -> u32 {
    old.min(NONE as usize - 1) as u32
}
