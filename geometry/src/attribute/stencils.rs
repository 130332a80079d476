//! Stencils: each new element as a weighted sum of old ones. They are a sparse matrix, stored by rows.
//!
//! Floats are blended. A Bool or an Int is taken from the heaviest old element, the first of several. Sparse weights
//! go through the transposed matrix, so that they cost what they store and stay sparse.

use super::{Attribute, Domain, Values};
use crate::first_flagged;
use crate::parallel::{BATCH, extend_by_batch, filled, for_each, map_in_turn};
use crate::topology::Buckets;
use std::ops::Range;
use std::sync::OnceLock;

/// For each new element, the old ones that it is a weighted sum of.
#[derive(Debug, Default)]
pub struct Stencils {
    ends: Vec<u32>,
    terms: Vec<(u32, f32)>,
    /// For each old element, the new ones that it has a share in.
    transposed: OnceLock<Buckets<(u32, f32)>>,
}

impl Stencils {
    /// Each new element is a copy of one old one, or of none.
    pub fn picking(old: impl IntoIterator<Item = impl Into<Option<u32>>>) -> Self {
        let mut stencils = Self::default();
        for old in old {
            stencils.push(old.into().map(|old| (old, 1.0)));
        }
        stencils
    }

    /// Each of that many new elements is a sum of the same number of old ones. `terms_of` runs across threads.
    pub fn from_fn<const N: usize>(count: usize, terms_of: impl Fn(usize) -> [(u32, f32); N] + Sync) -> Self
    where
        [(u32, f32); N]: Default,
    {
        let ends = filled(count, |new| ((new + 1) * N) as u32);
        Self { ends, terms: filled(count, terms_of).into_flattened(), transposed: OnceLock::new() }
    }

    /// Adds that many new elements of one term each, and gives those terms to be written.
    pub(crate) fn push_picks(&mut self, count: usize) -> &mut [(u32, f32)] {
        self.transposed.take();
        let first = self.terms.len();
        self.ends.extend((first + 1..first + 1 + count).map(|end| end as u32));
        self.terms.resize(first + count, (0, 0.0));
        &mut self.terms[first..]
    }

    /// Adds the new elements of one batch.
    pub(crate) fn append_batch(&mut self, batch: &Self, batches_to_come: usize) {
        self.transposed.take();
        let first = self.terms.len() as u32;
        extend_by_batch(&mut self.ends, batch.ends.iter().map(|end| first + end), batches_to_come);
        extend_by_batch(&mut self.terms, batch.terms.iter().copied(), batches_to_come);
    }

    /// How many new elements it has, and how many terms.
    pub(crate) fn sizes(&self) -> [usize; 2] {
        [self.ends.len(), self.terms.len()]
    }

    /// Makes room for that many more new elements, and terms.
    pub(crate) fn reserve(&mut self, [elements, terms]: [usize; 2]) {
        self.ends.reserve(elements);
        self.terms.reserve(terms);
    }

    /// For that many new elements. `push` adds the next one to those of its batch, across threads, and has
    /// memory to work in.
    pub fn in_batches<State: Default>(count: usize, push: impl Fn(&mut Self, &mut State, usize) + Sync) -> Self {
        let of_batch = |elements: Range<usize>| {
            let mut batch = Self::default();
            let mut state = State::default();
            batch.reserve([elements.len(), 5 * elements.len()]);
            elements.for_each(|element| push(&mut batch, &mut state, element));
            batch
        };
        let mut all = Self::default();
        let mut batches_to_come = count.div_ceil(BATCH);
        map_in_turn(count, BATCH, of_batch, |batch| {
            batches_to_come -= 1;
            all.append_batch(&batch, batches_to_come);
        });
        all
    }

    /// Only those of the new elements.
    pub(crate) fn subset(&self, kept: &[u32]) -> Self {
        Self::in_batches(kept.len(), |batch, (), new| batch.push(self.terms(kept[new] as usize).iter().copied()))
    }

    /// Adds a new element. Without terms, its values are zero, and its colours white.
    #[inline]
    pub fn push(&mut self, terms: impl IntoIterator<Item = (u32, f32)>) {
        self.transposed.take();
        self.terms.extend(terms);
        self.ends.push(self.terms.len() as u32);
    }

    /// The number of new elements.
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Whether there are no new elements.
    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// The old elements of one new element, with their weights.
    #[inline]
    pub fn terms(&self, new: usize) -> &[(u32, f32)] {
        &self.terms[self.start(new)..self.ends[new] as usize]
    }

    #[inline]
    fn start(&self, new: usize) -> usize {
        if new == 0 { 0 } else { self.ends[new - 1] as usize }
    }

    #[inline]
    pub(crate) fn heaviest(&self, new: usize) -> Option<u32> {
        let heavier = |best: (u32, f32), term: (u32, f32)| if term.1 > best.1 { term } else { best };
        self.terms(new).iter().copied().reduce(heavier).map(|(old, _)| old)
    }

    /// The first old element that is not among that many.
    pub(crate) fn beyond(&self, count: usize) -> Option<u32> {
        let count = count.min(u32::MAX as usize) as u32;
        first_flagged(&self.terms, |&(old, _)| old >= count).map(|&(old, _)| old)
    }

    /// An attribute of the old elements on the new ones, with its type and its meaning.
    ///
    /// # Panics
    /// If a term names an old element that the attribute lacks.
    pub fn carry(&self, attribute: &Attribute) -> Attribute {
        self.carry_to(attribute, attribute.domain())
    }

    pub(crate) fn carry_to(&self, attribute: &Attribute, domain: Domain) -> Attribute {
        let values = match attribute.values() {
            Values::Floats(numbers) => Values::Floats(self.blend(numbers, attribute)),
            Values::Ints(ints) => Values::Ints(self.pick(ints)),
            Values::Bools(flags) => Values::Bools(self.pick(flags)),
            Values::Weights { nonzero, .. } if domain == Domain::Point => self.spread(nonzero),
            weights => Values::Floats(self.apply(&weights.to_floats(), 1)),
        };
        attribute.with_values(domain, values)
    }

    fn blend(&self, numbers: &[f32], attribute: &Attribute) -> Vec<f32> {
        let mut blended = self.apply(numbers, attribute.width());
        let filler = attribute.meaning().filler();
        if filler != 0.0 {
            for (new, value) in blended.chunks_exact_mut(attribute.width()).enumerate() {
                if self.terms(new).is_empty() {
                    value.fill(filler);
                }
            }
        }
        blended
    }

    pub(crate) fn pick<T: Copy + Default + Send + Sync>(&self, values: &[T]) -> Vec<T> {
        filled(self.len(), |new| self.heaviest(new).map_or(T::default(), |old| values[old as usize]))
    }

    fn spread(&self, nonzero: &[(u32, f32)]) -> Values {
        let transposed = self.transposed.get_or_init(|| {
            let count = self.terms.iter().map(|&(old, _)| old as usize + 1).max().unwrap_or(0);
            let entries = (0..self.len())
                .flat_map(|new| self.terms(new).iter().map(move |&(old, share)| (old, (new as u32, share))));
            Buckets::new(count, entries)
        });
        let mut weights = Vec::new();
        for &(old, weight) in nonzero {
            weights.extend(transposed.get(old).iter().map(|&(new, share)| (new, weight * share)));
        }
        Values::weights(self.len(), weights)
    }

    /// From `width` floats for each old element to as many for each new one.
    ///
    /// # Panics
    /// If `width` is not from 1 to 4, or a term names an old element that has no numbers.
    pub fn apply(&self, numbers: &[f32], width: usize) -> Vec<f32> {
        let mut blended = vec![0.0; self.len() * width];
        self.apply_into(numbers, width, &mut blended);
        blended
    }

    /// The same, into an array that is there already.
    pub fn apply_into(&self, numbers: &[f32], width: usize, blended: &mut [f32]) {
        let sum = [Self::sum::<1>, Self::sum::<2>, Self::sum::<3>, Self::sum::<4>][width - 1];
        let batches = blended.chunks_mut(BATCH * width).enumerate();
        for_each(batches, |(batch, blended)| sum(self, batch * BATCH, numbers, blended));
    }

    fn sum<const N: usize>(&self, first: usize, numbers: &[f32], blended: &mut [f32]) {
        let values = numbers.as_chunks::<N>().0;
        let mut start = self.start(first);
        for (sum, &end) in blended.as_chunks_mut::<N>().0.iter_mut().zip(&self.ends[first..]) {
            *sum = self.terms[start..end as usize].iter().fold([0.0; N], |sum, &(old, weight)| {
                let value = values[old as usize];
                std::array::from_fn(|channel| sum[channel] + value[channel] * weight)
            });
            start = end as usize;
        }
    }
}
