//! Taking each part of each node from the side that changed it.

use super::{Cell, Merger, Side};
use crate::compare::outline::{Entry, Id, Port, differing_ports};
use crate::kind::standard;
use crate::{Result, some_names};
use std::collections::BTreeSet;

/// A node in the base, in ours and in theirs.
#[derive(Clone, Copy)]
struct Three<'a> {
    base: &'a Entry,
    ours: &'a Entry,
    theirs: &'a Entry,
}

impl<'a> Three<'a> {
    fn of(self, side: Side) -> &'a Entry {
        if side == Side::Ours { self.ours } else { self.theirs }
    }

    /// The side that has the change, if any. `None` if they made different ones.
    fn changed_side(self, are_alike: impl Fn(&Entry, &Entry) -> bool) -> Option<Side> {
        if are_alike(self.theirs, self.base) || are_alike(self.theirs, self.ours) {
            Some(Side::Ours)
        } else if are_alike(self.ours, self.base) {
            Some(Side::Theirs)
        } else {
            None
        }
    }
}

impl Merger<'_> {
    pub(super) fn combine(&mut self) -> Result<()> {
        let versions = self.versions;
        let mut kept = Vec::new();
        for id in BTreeSet::from_iter(versions.ours.entries.keys().chain(versions.theirs.entries.keys())) {
            let entry = match (versions.base.get(id), versions.ours.get(id), versions.theirs.get(id)) {
                (Some(base), Some(ours), Some(theirs)) => self.combined(id, Three { base, ours, theirs })?,
                (None, Some(ours), Some(theirs)) => {
                    let base = &Entry { name: None, canvas: None, inputs: Vec::new(), ..ours.clone() };
                    self.combined(id, Three { base, ours, theirs })?
                }
                (None, Some(added), None) | (None, None, Some(added)) => added.clone(),
                (_, ours, _) => {
                    let keeper = if ours.is_some() { Side::Ours } else { Side::Theirs };
                    if self.outlives_removal(id, keeper) {
                        kept.push((id.clone(), keeper));
                    }
                    continue;
                }
            };
            self.entries.insert(id.clone(), entry);
        }
        self.restore(kept);
        Ok(())
    }

    fn combined(&mut self, id: &Id, three: Three) -> Result<Entry> {
        let Three { ours, theirs, .. } = three;
        let kind_side = self.kind_side(id, three);
        let name_side = three.changed_side(|a, b| a.name == b.name).unwrap_or_else(|| {
            let [ours, theirs] = [ours, theirs].map(|entry| entry.name.as_deref().unwrap_or_default());
            self.conflict(id, &Cell::Node, format_args!("ours named it {ours:?}, and theirs {theirs:?}"))
        });
        let holder_side = three.changed_side(|a, b| a.holder == b.holder).unwrap_or_else(|| {
            let [ours, theirs] = [ours, theirs].map(|entry| entry.holder.as_deref().unwrap_or_default());
            self.conflict(id, &Cell::Holder, format_args!("ours moved it into `{ours}`, and theirs into `{theirs}`"))
        });
        let canvas_side = three.changed_side(|a, b| a.canvas == b.canvas).unwrap_or(Side::Ours);
        let mut entry = Entry {
            name: three.of(name_side).name.clone(),
            holder: three.of(holder_side).holder.clone(),
            canvas: three.of(canvas_side).canvas,
            ..three.of(kind_side).clone()
        };
        let placement_side = self.placement_side(id, three);
        for port in differing_ports(ours, theirs) {
            if ours.has_kind_of(theirs) || is_shared(three, port) {
                let side = match placement_side {
                    Some(side) if is_of_placement(three, port) => side,
                    _ => self.input_side(id, three, port)?,
                };
                entry.give(port, three.of(side).given(port).clone());
            }
        }
        Ok(entry)
    }

    /// The node's holder, the holder of that, and so on.
    fn holders_in_base<'e>(&'e self, base: &'e Entry) -> impl Iterator<Item = &'e Id> {
        let versions = self.versions;
        let holders = std::iter::successors(base.holder.as_ref(), |holder| versions.base.get(holder)?.holder.as_ref());
        holders.take_while(|holder| versions.base.has(holder))
    }

    /// Apply, and a move that keeps the world pose, write a placement anew for another space. The other side's
    /// position then does not go with this side's rotation, so one side has to give the whole placement.
    fn placement_side(&mut self, id: &Id, three: Three) -> Option<Side> {
        let changed = |side| {
            let mut ports = self.changed_ports(three.base, three.of(side), side);
            ports.retain(|port| is_of_placement(three, port));
            ports
        };
        let has_other_space = |side: Side| {
            let mut holders = self.holders_in_base(three.base);
            let placing = holders.find(|holder| self.versions.base.entries[*holder].kind.role.is_placed());
            three.of(side).holder != three.base.holder
                || placing.is_some_and(|holder| !self.versions.of(side).has(holder))
        };
        let mover =
            [Side::Ours, Side::Theirs].into_iter().find(|&side| has_other_space(side) && !changed(side).is_empty())?;
        let differing = differing_ports(three.ours, three.theirs);
        let port = changed(mover.other()).into_iter().find(|port| differing.contains(port))?;
        let message = format_args!("{} changed it, and {mover} placed the node anew for another holder", mover.other());
        Some(self.conflict(id, &Cell::Input(port.clone()), message))
    }

    /// Where the kinds differ, as after Apply, the inputs that are a kind's own go with it.
    fn kind_side(&mut self, id: &Id, three: Three) -> Side {
        if three.ours.has_kind_of(three.theirs) {
            return Side::Ours;
        }
        let own_changes = |side| {
            let mut ports = self.changed_ports(three.base, three.of(side), side);
            ports.retain(|port| !is_shared(three, port));
            ports
        };
        let sides = [Side::Ours, Side::Theirs];
        let is_untouched = |side: &Side| three.of(*side).has_kind_of(three.base) && own_changes(*side).is_empty();
        if let Some(untouched) = sides.into_iter().find(is_untouched) {
            return untouched.other();
        }
        let [ours, theirs] = sides.map(|side| {
            if !three.of(side).has_kind_of(three.base) {
                return format!("made it a {}", three.of(side).kind.name());
            }
            let names = own_changes(side).into_iter().map(|port| self.versions.name_of(port));
            format!("changed {}", some_names(names).unwrap_or_default())
        });
        let winner = self.conflict(id, &Cell::Node, format_args!("ours {ours}, and theirs {theirs}"));
        let [won, lost] = [winner, winner.other()].map(|side| self.versions.of(side));
        let is_applied = |holder: &&Id| won.get(holder).is_some_and(|own| own.kind.is_modifier()) && !lost.has(holder);
        if let Some(applied) = some_names(self.holders_in_base(three.base).filter(is_applied)) {
            self.warnings.push(format!("`{id}` lacks the effect of {applied}, which {} applied", winner.other()));
        }
        winner
    }

    fn input_side(&mut self, id: &Id, three: Three, port: &Port) -> Result<Side> {
        if let Some(side) = three.changed_side(|a, b| a.given(port) == b.given(port)) {
            return Ok(side);
        }
        for side in [Side::Ours, Side::Theirs] {
            if self.follows_from_removal(three.base, three.of(side), side, port) {
                return Ok(side.other());
            }
        }
        let ours = self.in_short(three.ours, Side::Ours, port)?;
        let theirs = self.in_short(three.theirs, Side::Theirs, port)?;
        let message = format_args!("both changed it: ours is {ours}, and theirs is {theirs}");
        Ok(self.conflict(id, &Cell::Input(port.clone()), message))
    }

    fn in_short(&self, entry: &Entry, side: Side, port: &Port) -> Result<String> {
        const MOST_LETTERS: usize = 80;
        let text = self.comparison.describe(self.versions.of(side), entry, entry.given(port))?;
        let text = text.unwrap_or_else(|| "the default".into());
        Ok(match text.char_indices().nth(MOST_LETTERS) {
            Some((end, _)) => format!("{}…", &text[..end]),
            None => text,
        })
    }

    /// Whether an input changed only because that side removed other nodes.
    fn follows_from_removal(&self, base: &Entry, entry: &Entry, side: Side, port: &Port) -> bool {
        let is_gone = |id: &str| self.versions.base.has(id) && !self.versions.of(side).has(id);
        base.given_without(port, is_gone) == *entry.given(port)
    }

    /// The inputs that a side changed on purpose.
    fn changed_ports<'e>(&self, base: &'e Entry, entry: &'e Entry, side: Side) -> Vec<&'e Port> {
        let mut ports = differing_ports(base, entry);
        ports.retain(|port| !self.follows_from_removal(base, entry, side, port));
        ports
    }

    /// For a node that only `keeper` still has. Changing it there is a conflict with its removal.
    fn outlives_removal(&mut self, id: &Id, keeper: Side) -> bool {
        let versions = self.versions;
        let base = &versions.base.entries[id];
        let entry = &versions.of(keeper).entries[id];
        let ports = self.changed_ports(base, entry, keeper);
        // What a modifier held takes its place when that is removed, and this is no move.
        let is_dissolved =
            |holder: &Id| !versions.of(keeper).has(holder) && versions.base.entries[holder].kind.is_modifier();
        let left_in = self.holders_in_base(base).find(|holder| !is_dissolved(holder));
        let deed = if !entry.has_kind_of(base) {
            format!("made it a {}", entry.kind.name())
        } else if let Some(names) = some_names(ports.into_iter().map(|port| versions.name_of(port))) {
            format!("changed {names}")
        } else if entry.name != base.name {
            "renamed it".into()
        } else if entry.holder.as_ref() != left_in {
            format!("moved it into `{}`", entry.holder.as_deref().unwrap_or_default())
        } else {
            return false;
        };
        let winner = self.conflict(id, &Cell::Node, format_args!("{} removed it, and {keeper} {deed}", keeper.other()));
        self.decided.insert(id.clone(), winner);
        winner == keeper
    }
}

fn is_shared(three: Three, port: &Port) -> bool {
    three.ours.is_standard(port) && three.theirs.is_standard(port)
}

fn is_of_placement(three: Three, port: &Port) -> bool {
    let placing = [standard::POSITION, standard::ROTATION, standard::SCALE, standard::OFFSET];
    is_shared(three, port) && placing.into_iter().any(|input| *port == Port::of_input(&three.ours.kind, input))
}
