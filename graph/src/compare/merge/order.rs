//! The order of what each node holds.
//!
//! The nodes that neither side added or moved keep their order, and each other one goes into the gap between those
//! where its side put it. Within a gap ours come first, unless a node that has since left the list tells otherwise:
//! what was put before `box` stays before the Transform that the other side wrapped `box` in.

use super::{Cell, Merger, Side};
use crate::compare::outline::Id;
use crate::compare::sequence::{indices, stayed};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;

pub type Held = BTreeMap<Id, Vec<Id>>;

impl Merger<'_> {
    /// Also returns the holders in which the two sides contradict each other.
    pub(super) fn arrange(&self) -> (Held, Vec<Id>) {
        let mut held = Held::new();
        for (id, entry) in &self.entries {
            if let Some(holder) = &entry.holder {
                held.entry(holder.clone()).or_default().push(id.clone());
            }
        }
        let mut disputed = Vec::new();
        for (holder, members) in held.iter_mut().filter(|(_, members)| members.len() > 1) {
            let base = self.versions.base.held_by(holder);
            let sides = [Side::Ours, Side::Theirs].map(|side| self.versions.of(side).held_by(holder));
            *members = merged(members, base, sides).unwrap_or_else(|| {
                disputed.push(holder.clone());
                let winner = self.preferred(holder, &Cell::Node).unwrap_or(Side::Ours);
                let [won, lost] = [winner, winner.other()].map(|side| self.versions.of(side).held_by(holder));
                imposed(members, won, lost)
            });
        }
        (held, disputed)
    }
}

/// A node that a side added to a list, or moved in it.
#[derive(Clone, Copy)]
struct Placed<'a> {
    id: &'a Id,
    /// The indices in the base of the nearest nodes before and after it that stayed.
    between: (Option<usize>, usize),
}

fn placed<'a>(base: &[Id], side: &'a [Id], is_wanted: impl Fn(&Id) -> bool) -> Vec<Placed<'a>> {
    let mut placed = Vec::<Placed>::new();
    let mut previous = None;
    let mut first_open = 0;
    for (id, stayed) in side.iter().zip(stayed(base, side)) {
        if let Some(index) = stayed {
            for open in &mut placed[first_open..] {
                open.between.1 = index;
            }
            first_open = placed.len();
            previous = stayed;
        } else if is_wanted(id) {
            placed.push(Placed { id, between: (previous, base.len()) });
        }
    }
    placed
}

/// `None` if the sides contradict each other.
fn merged(members: &[Id], base: &[Id], [ours, theirs]: [&[Id]; 2]) -> Option<Vec<Id>> {
    let is_member = FxHashSet::from_iter(members);
    let [our_placed, their_placed] = [ours, theirs].map(|side| placed(base, side, |id| is_member.contains(id)));
    let order = interleaved(members, base, &our_placed, &their_placed)?;
    if follows(&order, base, ours, theirs) && follows(&order, base, theirs, ours) { Some(order) } else { None }
}

/// The winner's order, with the nodes that only the loser has.
fn imposed(members: &[Id], won: &[Id], lost: &[Id]) -> Vec<Id> {
    let mut is_new = FxHashSet::from_iter(members);
    for id in won {
        is_new.remove(id);
    }
    let added = placed(won, lost, |id| is_new.contains(id));
    interleaved(members, won, &[], &added).expect("one side alone contradicts nothing")
}

fn interleaved(members: &[Id], base: &[Id], mut ours: &[Placed], mut theirs: &[Placed]) -> Option<Vec<Id>> {
    let mut placings = FxHashMap::<&Id, u8>::from_iter(members.iter().map(|id| (id, 0)));
    for placed in ours.iter().chain(theirs) {
        *placings.entry(placed.id).or_default() += 1;
    }
    let mut order = Vec::with_capacity(members.len());
    let anchors = base.iter().enumerate().filter(|(_, id)| placings.get(id) == Some(&0));
    for (index, anchor) in anchors.map(|(index, id)| (index, Some(id))).chain([(base.len(), None)]) {
        let runs = [run_before(index, &mut ours), run_before(index, &mut theirs)];
        fill_gap(runs, |id| placings[id] == 2, &mut order)?;
        order.extend(anchor.cloned());
    }
    // A repair may have brought in a node that neither side has here.
    if order.len() < members.len() {
        let listed = FxHashSet::from_iter(order.iter().cloned());
        order.extend(members.iter().filter(|id| !listed.contains(*id)).cloned());
    }
    Some(order)
}

/// Splits off those that come before that index of the base.
fn run_before<'a, 'b>(index: usize, rest: &mut &'a [Placed<'b>]) -> &'a [Placed<'b>] {
    let (run, later) = rest.split_at(rest.partition_point(|placed| placed.between.0 < Some(index)));
    *rest = later;
    run
}

/// `None` if a node that both placed is not in both runs, or two such come in another order.
fn fill_gap(runs: [&[Placed]; 2], is_in_both: impl Fn(&Id) -> bool, order: &mut Vec<Id>) -> Option<()> {
    let [mut ours, mut theirs] = runs.map(|run| run.iter().peekable());
    while ours.peek().is_some() || theirs.peek().is_some() {
        let [our_own, their_own] = [ours.peek(), theirs.peek()].map(|next| next.filter(|next| !is_in_both(next.id)));
        let next = match (our_own, their_own) {
            (Some(our), Some(their)) if their.between < our.between => theirs.next(),
            (Some(_), _) => ours.next(),
            (None, Some(_)) => theirs.next(),
            (None, None) => {
                let our = ours.next()?;
                theirs.next_if(|their| their.id == our.id)
            }
        };
        order.push(next?.id.clone());
    }
    Some(())
}

/// Whether the neighbours of one side are in its order, but for those that only the other side swapped.
fn follows(order: &[Id], base: &[Id], side: &[Id], other: &[Id]) -> bool {
    let [order, base, other] = [order, base, other].map(indices);
    let shared = Vec::from_iter(side.iter().filter(|id| order.contains_key(id) && other.contains_key(id)));
    shared.array_windows().all(|[first, second]| {
        let is_so_in = |list: &FxHashMap<&Id, usize>| list.get(first).zip(list.get(second)).is_some_and(|(a, b)| a < b);
        is_so_in(&order) || is_so_in(&base) && !is_so_in(&other)
    })
}
