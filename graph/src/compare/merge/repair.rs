//! Conflicts between changes to different parts, which show only when the document is put together.
//!
//! A repair makes one part as the winner has it. Since the winner's version opens, enough of them always succeed.

use super::assemble::Fault;
use super::{Cell, Merger, Side};
use crate::compare::outline::{Entry, Id, NOTHING, differing_ports};
use crate::document::{Document, ROOT};
use crate::{Error, Result};
use rustc_hash::{FxHashMap, FxHashSet};

/// How many of the changes nearest to a fault are tried, to find the one that causes it.
const MOST_TRIALS: usize = 24;

impl Merger<'_> {
    pub(super) fn repair(&mut self) -> Result<Document> {
        loop {
            let dangling = self.dangling();
            if !dangling.is_empty() {
                if !self.settle_dangling(&dangling) {
                    return Err(contradiction("one keeps a node that needs what another removes"));
                }
                continue;
            }
            let (held, disputed) = self.arrange();
            match self.assemble(&held) {
                Ok(document) => {
                    for holder in disputed {
                        self.conflict(&holder, &Cell::Node, "both changed the order of what it holds");
                    }
                    return Ok(document);
                }
                Err(faults) => self.settle_faults(&faults)?,
            }
        }
    }

    fn settle_faults(&mut self, faults: &[Fault]) -> Result<()> {
        let mut winners = Vec::new();
        for Fault { node, cell, cause, .. } in faults {
            winners.push(self.conflict_once(node, cell, format_args!("with the changes of both, {cause}")));
        }
        let mut has_changed = false;
        for (fault, &winner) in faults.iter().zip(&winners) {
            has_changed |= fault.suspects.iter().any(|(id, cell)| self.take(id, cell, winner));
        }
        if has_changed {
            return Ok(());
        }
        let (id, cell) = self.culprit(&faults[0], winners[0]).ok_or_else(|| contradiction(&faults[0].cause))?;
        self.take(&id, &cell, winners[0]);
        Ok(())
    }

    /// The nearest change of the loser without which the fault is gone, or else the best guess.
    fn culprit(&mut self, fault: &Fault, winner: Side) -> Option<(Id, Cell)> {
        let changes = self.nearest_first(&fault.node).into_iter().flat_map(|id| {
            let cells = self.cells(&id, winner).into_iter().filter(|cell| self.can_take(&id, cell, winner));
            Vec::from_iter(cells.map(|cell| (id.clone(), cell)))
        });
        let changes = Vec::from_iter(changes.take(MOST_TRIALS));
        let mut undecided = None;
        for (id, cell) in &changes {
            let before = self.put(id, self.as_taken(id, cell, winner));
            let is_cured = self.is_without(fault);
            self.put(id, before);
            match is_cured {
                Some(true) => return Some((id.clone(), cell.clone())),
                Some(false) => {}
                None => undecided = undecided.or(Some((id.clone(), cell.clone()))),
            }
        }
        undecided.or(changes.into_iter().next())
    }

    /// `None` if a missing node keeps that from being judged.
    fn is_without(&self, fault: &Fault) -> Option<bool> {
        if !self.dangling().is_empty() {
            return None;
        }
        let others = self.assemble(&self.arrange().0).err().unwrap_or_default();
        Some(others.iter().all(|other| (&other.node, &other.cell) != (&fault.node, &fault.cell)))
    }

    /// All nodes of the result and of both sides, those first that wires and nesting join most closely to `start`.
    fn nearest_first(&self, start: &Id) -> Vec<Id> {
        let mut neighbours = FxHashMap::<&Id, Vec<&Id>>::default();
        for (id, entry) in &self.entries {
            for other in entry.all_needs().filter(|other| &***other != ROOT) {
                neighbours.entry(id).or_default().push(other);
                neighbours.entry(other).or_default().push(id);
            }
        }
        let mut seen = FxHashSet::from_iter([start]);
        let mut order = vec![start];
        let mut next = 0;
        while let Some(id) = order.get(next) {
            order.extend(neighbours.remove(id).into_iter().flatten().filter(|other| seen.insert(other)));
            next += 1;
        }
        let all = self.versions.ours.entries.keys().chain(self.versions.theirs.entries.keys());
        order.into_iter().chain(all.filter(|id| seen.insert(id))).cloned().collect()
    }

    /// The parts in which a node may differ from that side's, the smallest first.
    fn cells(&self, id: &str, side: Side) -> Vec<Cell> {
        match (self.entries.get(id), self.versions.of(side).get(id)) {
            (Some(own), Some(wanted)) if own.has_kind_of(wanted) => {
                let inputs = differing_ports(own, wanted).into_iter().cloned().map(Cell::Input);
                inputs.chain([Cell::Holder]).collect()
            }
            _ => vec![Cell::Holder, Cell::Node],
        }
    }

    fn can_take(&self, id: &Id, cell: &Cell, side: Side) -> bool {
        let other_side = Some(&side.other());
        if self.taken.contains(&(id.clone(), cell.clone())) {
            return false;
        }
        match (self.entries.get(id), self.versions.of(side).get(id), cell) {
            (Some(own), wanted, Cell::Input(port)) => own.given(port) != wanted.map_or(&NOTHING, |it| it.given(port)),
            (Some(own), Some(wanted), Cell::Holder) => own.holder != wanted.holder,
            (Some(own), Some(wanted), Cell::Node) => {
                !own.has_kind_of(wanted) || !differing_ports(own, wanted).is_empty()
            }
            (Some(_), None, Cell::Node) | (None, Some(_), Cell::Node) => self.decided.get(id) != other_side,
            _ => false,
        }
    }

    /// The node with that part as that side has it.
    fn as_taken(&self, id: &str, cell: &Cell, side: Side) -> Option<Entry> {
        let wanted = self.versions.of(side).get(id);
        let Some(mut entry) = self.entries.get(id).cloned() else { return wanted.cloned() };
        match cell {
            Cell::Input(port) => entry.give(port, wanted.map_or(&NOTHING, |wanted| wanted.given(port)).clone()),
            Cell::Holder => entry.holder.clone_from(&wanted?.holder),
            Cell::Node => {
                entry.kind = wanted?.kind.clone();
                entry.inputs.clone_from(&wanted?.inputs);
            }
        }
        Some(entry)
    }

    /// Returns what was there.
    fn put(&mut self, id: &Id, entry: Option<Entry>) -> Option<Entry> {
        match entry {
            Some(entry) => self.entries.insert(id.clone(), entry),
            None => self.entries.remove(id),
        }
    }

    /// Makes one part as that side has it, and says so unless a conflict does. Returns whether that changed anything.
    pub(super) fn take(&mut self, id: &Id, cell: &Cell, side: Side) -> bool {
        if !self.can_take(id, cell, side) {
            return false;
        }
        let entry = self.as_taken(id, cell, side);
        let is_there = entry.is_some();
        if self.put(id, entry).is_some() != is_there {
            self.decided.insert(id.clone(), side);
        }
        let state = match cell {
            Cell::Node if !is_there => "is left out".into(),
            Cell::Holder => format!("stands where {side} has it"),
            _ => format!("is as {side} has it"),
        };
        self.warn(id, cell, state, side);
        self.taken.insert((id.clone(), cell.clone()));
        true
    }
}

fn contradiction(cause: impl std::fmt::Display) -> Error {
    Error::refused(format_args!("the preferences exclude each other, so prefer one side for more: {cause}"))
}
