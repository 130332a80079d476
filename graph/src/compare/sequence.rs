//! Telling the nodes that were moved in a list from those that stayed.

use super::outline::Id;
use rustc_hash::FxHashMap;

pub fn indices(list: &[Id]) -> FxHashMap<&Id, usize> {
    list.iter().zip(0..).collect()
}

/// For each node of `new`, its index in `old` if it stayed. As many as can have: a longest increasing subsequence.
pub fn stayed(old: &[Id], new: &[Id]) -> Vec<Option<usize>> {
    let old = indices(old);
    // For each length, the run that ends on the least old index: that index, and the new one.
    let mut ends = Vec::<(usize, usize)>::new();
    let mut before = vec![None; new.len()];
    for (at, id) in new.iter().enumerate() {
        let Some(&index) = old.get(id) else { continue };
        let length = ends.partition_point(|&(end, _)| end < index);
        before[at] = length.checked_sub(1).map(|shorter| ends[shorter].1);
        if length == ends.len() {
            ends.push((index, at));
        } else {
            ends[length] = (index, at);
        }
    }
    let mut stayed = vec![None; new.len()];
    for at in std::iter::successors(ends.last().map(|&(_, at)| at), |&at| before[at]) {
        stayed[at] = Some(old[&new[at]]);
    }
    stayed
}
