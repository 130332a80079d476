//! Loops over many elements, across threads.
//!
//! The caller works too, so a loop starts before any thread has woken. A loop within a batch stays on its thread.
//! Guarantee: no result depends on the number of threads.

use std::cell::Cell;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

/// The elements that a thread takes at a time, where each is little work.
pub const BATCH: usize = 4096;
/// About a tenth of a millisecond.
const SPINS: u32 = 4000;

thread_local! {
    static IS_ALONE: Cell<bool> = const { Cell::new(false) };
}

/// Runs `work` so that its loops stay on this thread, and so wait for no other that is busy.
pub fn alone<T>(work: impl FnOnce() -> T) -> T {
    struct Restore(bool);

    impl Drop for Restore {
        fn drop(&mut self) {
            IS_ALONE.set(self.0);
        }
    }

    let _restore = Restore(IS_ALONE.replace(true));
    work()
}

/// How many lists make a batch, if `lists` of them have `elements` together.
pub fn lists_for_batch(lists: usize, elements: u64) -> usize {
    (BATCH as u64 * lists as u64 / elements.max(1)).clamp(1, lists.max(1) as u64) as usize
}

/// How many threads a loop over that many batches gets.
pub fn threads_for(batches: usize) -> usize {
    if batches < 2 || IS_ALONE.get() { 1 } else { batches.min(rayon::current_num_threads()) }
}

/// Runs `work` on up to that many threads. It is no type parameter, so the code for threads is built once.
fn on_threads(most: usize, work: &(dyn Fn() + Sync)) {
    let threads = threads_for(most);
    if threads == 1 {
        return work();
    }
    let helping = AtomicUsize::new(threads - 1);
    rayon::in_place_scope(|scope| {
        for _ in 1..threads {
            scope.spawn(|_| {
                alone(work);
                helping.fetch_sub(1, Relaxed);
            });
        }
        alone(work);
        // A thread outside the pool would now sleep, and waking takes longer than the others' last batch.
        let patience = if rayon::current_thread_index().is_none() { SPINS } else { 0 };
        (0..patience).take_while(|_| helping.load(Relaxed) > 0).for_each(|_| std::hint::spin_loop());
    });
}

/// A panic ends the whole loop, so nothing reads what it has left half done.
pub(crate) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Hands each part to `work`, across threads.
pub fn for_each<Part>(parts: impl ExactSizeIterator<Item = Part> + Send, work: impl Fn(Part) + Sync) {
    let count = parts.len();
    let parts = Mutex::new(parts);
    let next = || locked(&parts).next();
    on_threads(count, &|| {
        while let Some(part) = next() {
            work(part);
        }
    });
}

/// Hands each batch of the items to `work`, with their numbers.
pub fn in_batches<T: Send>(items: &mut [T], work: impl Fn(Range<usize>, &mut [T]) + Sync) {
    let batches = items.chunks_mut(BATCH).enumerate();
    for_each(batches, |(batch, own)| work(batch * BATCH..batch * BATCH + own.len(), own));
}

/// The value for each number below `count`.
pub fn filled<T: Clone + Default + Send>(count: usize, value_at: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let mut values = vec![T::default(); count];
    in_batches(&mut values, |numbers, values| {
        for (value, number) in values.iter_mut().zip(numbers) {
            *value = value_at(number);
        }
    });
    values
}

/// What `work` makes of each batch of the numbers below `count`, in order.
pub fn map_batches<T: Send>(count: usize, work: impl Fn(Range<usize>) -> T + Sync) -> Vec<T> {
    map_ranges(count, BATCH, work)
}

/// The same with batches of another length.
pub fn map_ranges<T: Send>(count: usize, length: usize, work: impl Fn(Range<usize>) -> T + Sync) -> Vec<T> {
    let mut results = Vec::from_iter((0..count.div_ceil(length)).map(|_| None));
    for_each(results.iter_mut().enumerate(), |(batch, result)| {
        *result = Some(work(batch * length..count.min((batch + 1) * length)));
    });
    results.into_iter().flatten().collect()
}

/// The same, but `take` gets each result in its turn, while that is still in the cache and others are being made.
pub fn map_in_turn<T: Send>(
    count: usize,
    length: usize,
    work: impl Fn(Range<usize>) -> T + Sync,
    take: impl FnMut(T) + Send,
) {
    let results = Vec::from_iter((0..count.div_ceil(length)).map(|_| Mutex::new(None)));
    let taker = Mutex::new((0, take));
    let take_those_ready = || {
        // While another thread is at it, this one goes on with the work.
        let Ok(mut taker) = taker.try_lock() else { return };
        let (next, take) = &mut *taker;
        while let Some(result) = results.get(*next).and_then(|own| locked(own).take()) {
            take(result);
            *next += 1;
        }
    };
    for_each(results.iter().enumerate(), |(batch, result)| {
        let made = work(batch * length..count.min((batch + 1) * length));
        *locked(result) = Some(made);
        take_those_ready();
    });
    // A result may have come just as another thread was leaving off.
    take_those_ready();
}

/// Adds one batch's part to a list. A list that must grow makes room for the batches to come, as if they were alike.
#[inline]
pub(crate) fn extend_by_batch<T>(list: &mut Vec<T>, part: impl ExactSizeIterator<Item = T>, batches_to_come: usize) {
    let needed = list.len() + part.len();
    if needed > list.capacity() {
        // Without that much room, it grows as any list does.
        let _ = list.try_reserve_exact(part.len() + spare_room(needed, part.len(), batches_to_come));
    }
    list.extend(part);
    if batches_to_come == 0 && list.capacity() / 2 > needed {
        list.shrink_to_fit();
    }
}

/// It is a guess, and one batch may be far larger than the others. Room that stays unused costs only addresses.
fn spare_room(needed: usize, in_a_batch: usize, batches_to_come: usize) -> usize {
    let expected = (in_a_batch + in_a_batch / 8).saturating_mul(batches_to_come);
    let most = if crate::memory::are_addresses_scarce() { needed / 2 } else { needed.saturating_mul(16) };
    // Growing by a share keeps many small additions linear.
    expected.clamp(needed / 8, most)
}

/// Whether `holds` is true of every batch of the items.
pub fn all_batches<T: Sync>(items: &[T], holds: impl Fn(&[T]) -> bool + Sync) -> bool {
    let has_failed = AtomicBool::new(false);
    // A check takes far less time for each item than making it did.
    for_each(items.chunks(32 * BATCH), |batch| {
        if !holds(batch) {
            has_failed.store(true, Relaxed);
        }
    });
    !has_failed.into_inner()
}

/// Cuts a slice into parts of those lengths, for threads that each write their own.
pub fn parts<T>(mut items: &mut [T], lengths: impl IntoIterator<Item = usize>) -> Vec<&mut [T]> {
    lengths.into_iter().filter_map(|length| items.split_off_mut(..length)).collect()
}

/// The lists end to end.
pub fn concat<T: Copy + Default + Send + Sync>(lists: &[impl AsRef<[T]> + Sync]) -> Vec<T> {
    let lengths = lists.iter().map(|list| list.as_ref().len());
    let mut all = vec![T::default(); lengths.clone().sum()];
    for_each(parts(&mut all, lengths).into_iter().zip(lists), |(part, list)| part.copy_from_slice(list.as_ref()));
    all
}

/// The numbers below `count` that are chosen, in order.
pub fn numbers_where(count: usize, is_chosen: impl Fn(usize) -> bool + Sync) -> Vec<u32> {
    concat(&map_batches(count, |numbers| {
        // Without a branch, which a random choice would mispredict.
        let mut chosen = vec![0; numbers.len()];
        let mut found = 0;
        for number in numbers {
            chosen[found] = number as u32;
            found += usize::from(is_chosen(number));
        }
        chosen.truncate(found);
        chosen
    }))
}

/// A value that is worked out when it is first asked for, by the loops above and by no other use of threads.
///
/// A thread that waits for others takes up other work, which may ask for the same value: under a plain lock, it would
/// wait for itself. So the first to ask holds none, and whoever asks before that one is done works alone.
#[derive(Debug)]
pub struct Derived<T> {
    value: OnceLock<T>,
    is_claimed: AtomicBool,
}

impl<T> Default for Derived<T> {
    fn default() -> Self {
        Self { value: OnceLock::new(), is_claimed: AtomicBool::new(false) }
    }
}

impl<T> Derived<T> {
    /// The value, from `work` if it is not there yet.
    #[inline]
    pub fn get_or_init(&self, work: impl FnOnce() -> T) -> &T {
        match self.value.get() {
            Some(value) => value,
            None => self.work_out(work),
        }
    }

    #[cold]
    fn work_out(&self, work: impl FnOnce() -> T) -> &T {
        if self.is_claimed.swap(true, Relaxed) {
            return self.value.get_or_init(|| alone(work));
        }
        let value = work();
        self.value.get_or_init(|| value)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rayon::prelude::*;

    #[test]
    fn every_element_is_reached_once_and_in_its_place() {
        for count in [0, 1, BATCH, 3 * BATCH + 5] {
            assert_eq!(filled(count, |number| number), Vec::from_iter(0..count));
            assert_eq!(concat(&map_batches(count, Vec::from_iter)), Vec::from_iter(0..count));
            assert_eq!(numbers_where(count, |number| number % 3 == 0), Vec::from_iter((0..count as u32).step_by(3)));
        }
    }

    #[test]
    fn results_are_taken_in_turn_however_long_each_takes() {
        let work = |numbers: Range<usize>| {
            (0..numbers.start % 5 * 300).for_each(|_| std::hint::spin_loop());
            numbers
        };
        for count in [0, 1, 7, 5000] {
            let mut taken = Vec::new();
            map_in_turn(count, 7, work, |numbers| taken.extend(numbers));
            assert_eq!(taken, Vec::from_iter(0..count));
        }
    }

    #[test]
    fn room_that_one_large_batch_has_made_is_given_back() {
        let mut list = Vec::new();
        extend_by_batch(&mut list, 0..1000_u32, 1_000_000);
        extend_by_batch(&mut list, 1000..1001, 0);
        assert_eq!(list, Vec::from_iter(0..1001));
        assert!(list.capacity() < 2000);
    }

    #[test]
    fn jobs_that_ask_for_one_derived_value_do_not_wait_for_themselves() {
        for _ in 0..200 {
            let derived = Derived::default();
            let last = |_| *derived.get_or_init(|| filled(20 * BATCH, |number| number)).last().unwrap();
            assert!((0..64).into_par_iter().map(last).all(|last| last == 20 * BATCH - 1));
        }
    }
}
