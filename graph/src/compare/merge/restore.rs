//! Conflicts with a removal: one side needs a node that the other has removed.

use super::{Cell, Merger, Side};
use crate::compare::outline::{Entry, Id, Port};
use rustc_hash::FxHashSet;

/// A part of a node that needs a node that is not there.
pub struct Dangling {
    node: Id,
    cell: Cell,
    missing: Id,
}

impl Merger<'_> {
    pub(super) fn dangling(&self) -> Vec<Dangling> {
        let mut found = Vec::new();
        let is_missing = |id: &&Id| !self.entries.contains_key(*id);
        for (node, entry) in &self.entries {
            if let Some(missing) = entry.holder.iter().find(is_missing) {
                found.push(Dangling { node: node.clone(), cell: Cell::Holder, missing: missing.clone() });
            }
            for (port, _) in &entry.inputs {
                let missing = entry.needs(port).find(is_missing).cloned();
                if let Some(missing) = missing.or_else(|| self.missing_bone(node, entry, port)) {
                    found.push(Dangling { node: node.clone(), cell: Cell::Input(port.clone()), missing });
                }
            }
        }
        found
    }

    /// A skin may name a bone that is not there, but it must not lose one in the merge.
    fn missing_bone(&self, skin: &str, entry: &Entry, port: &Port) -> Option<Id> {
        let mut bones = entry.bindings(port).into_iter().map(|binding| Id::from(binding.bone));
        let is_lost = |bone: &Id| {
            let sides = [&self.versions.ours, &self.versions.theirs].into_iter();
            let mut alike = sides.filter(|side| side.get(skin).is_some_and(|own| own.given(port) == entry.given(port)));
            alike.all(|side| side.has(bone))
        };
        bones.find(|bone| !self.entries.contains_key(bone) && is_lost(bone))
    }

    /// Brings each missing node back, or gives up what needs it. Returns whether anything changed.
    pub(super) fn settle_dangling(&mut self, dangling: &[Dangling]) -> bool {
        let winners = Vec::from_iter(dangling.iter().map(|dangling| self.winner_of(dangling)));
        let mut kept = Vec::new();
        let mut has_changed = false;
        for (Dangling { node, cell, missing }, winner) in dangling.iter().zip(winners) {
            if self.versions.of(winner).has(missing) {
                kept.push((missing.clone(), winner));
            } else if *cell == Cell::Holder && !self.versions.of(winner).has(node) {
                has_changed |= self.rehome_or_remove(node, winner);
            } else {
                has_changed |= self.take(node, cell, winner);
            }
        }
        self.restore(kept) || has_changed
    }

    fn winner_of(&mut self, Dangling { node, cell, missing }: &Dangling) -> Side {
        if let Some(&winner) = self.decided.get(missing) {
            return winner;
        }
        let keeper = if self.versions.ours.has(missing) { Side::Ours } else { Side::Theirs };
        let deed = match cell {
            Cell::Input(port) if port.origin() == Some(missing) => "gave it a value for",
            Cell::Input(port) if self.entries[node].given(port).wires.is_empty() => "bound it to",
            Cell::Input(_) => "wired it from",
            Cell::Holder | Cell::Node => "put it into",
        };
        self.conflict_once(node, cell, format_args!("{keeper} {deed} `{missing}`, which {} removed", keeper.other()))
    }

    /// As when its holder is removed by hand: what a modifier held takes its place, and the rest goes with it.
    fn rehome_or_remove(&mut self, node: &Id, winner: Side) -> bool {
        let loser = self.versions.of(winner.other());
        let Some(mut holder) = self.entries.get(node).and_then(|entry| entry.holder.clone()) else { return false };
        while !self.entries.contains_key(&holder) {
            match loser.get(&holder) {
                Some(Entry { kind, holder: Some(outer), .. }) if kind.is_modifier() => holder = outer.clone(),
                _ => return self.remove_with_contents(node, winner),
            }
        }
        self.warn(node, &Cell::Holder, format_args!("stands in `{holder}`"), winner);
        self.entries.get_mut(node).map(|entry| entry.holder = Some(holder)).is_some()
    }

    fn remove_with_contents(&mut self, top: &Id, winner: Side) -> bool {
        let versions = self.versions;
        let mut waiting = vec![top];
        let mut has_changed = false;
        while let Some(id) = waiting.pop() {
            if self.take(id, &Cell::Node, winner) {
                has_changed = true;
                let held = versions.of(winner.other()).held_by(id);
                waiting.extend(held.iter().filter(|held| !versions.of(winner).has(held)));
            }
        }
        has_changed
    }

    /// Takes back the removal of those nodes, each with all that went with it. Returns whether any came back.
    pub(super) fn restore(&mut self, mut waiting: Vec<(Id, Side)>) -> bool {
        let versions = self.versions;
        let mut restored = FxHashSet::default();
        let mut modifiers = Vec::new();
        while let Some((id, side)) = waiting.pop() {
            if self.entries.contains_key(&id) || self.decided.get(&id) == Some(&side.other()) {
                continue;
            }
            // One that is decided already has a conflict of its own.
            if self.decided.insert(id.clone(), side).is_none() {
                self.warn(&id, &Cell::Node, "comes back", side);
            }
            let entry = &versions.of(side).entries[&id];
            self.entries.insert(id.clone(), entry.clone());
            waiting.extend(entry.all_needs().chain(versions.of(side).held_by(&id)).map(|other| (other.clone(), side)));
            if entry.kind.is_modifier() {
                modifiers.push((id.clone(), side));
            }
            restored.insert(id);
        }
        if restored.is_empty() {
            return false;
        }
        self.restore_beneath(modifiers);
        self.restore_wires(&restored, Side::Ours);
        self.restore_wires(&restored, Side::Theirs);
        true
    }

    /// The other side may have applied those modifiers, and they must not act twice.
    fn restore_beneath(&mut self, mut waiting: Vec<(Id, Side)>) {
        let versions = self.versions;
        let mut seen = FxHashSet::default();
        while let Some((holder, side)) = waiting.pop() {
            for id in versions.of(side).held_by(&holder) {
                if !seen.insert(id) {
                    continue;
                }
                self.take(id, &Cell::Node, side);
                self.take(id, &Cell::Holder, side);
                waiting.push((id.clone(), side));
            }
        }
    }

    /// Gives back what inputs lost only because those nodes were removed.
    fn restore_wires(&mut self, restored: &FxHashSet<Id>, side: Side) {
        for (id, own) in &self.versions.of(side).entries {
            for (port, given) in &own.inputs {
                let was_gone = |id: &str| restored.contains(id) || !self.entries.contains_key(id);
                let Some(entry) = self.entries.get(id).filter(|entry| entry.has_kind_of(own)) else { continue };
                let is_affected = own.given_without(port, |id| restored.contains(id)) != *given;
                if is_affected && own.given_without(port, was_gone) == *entry.given(port) {
                    self.entries.entry(id.clone()).and_modify(|entry| entry.give(port, given.clone()));
                }
            }
        }
    }
}
