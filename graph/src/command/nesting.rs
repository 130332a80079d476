//! Commands on the tree.

use super::Edit;
use crate::document::{Slot, Swap};
use crate::kind::RoleInput;
use crate::placement::invert;
use crate::{Error, Result};
use std::sync::Arc;

/// What stays as it was when a node changes its holder.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Keep {
    /// Its own placement: nothing is written into it.
    #[default]
    Placement,
    /// Its pose in the world.
    World,
}

impl Edit<'_> {
    /// Moves a node into a holder, where it then has that index, or is last.
    pub fn nest(&mut self, node: &str, into: &str, index: Option<usize>, keep: Keep) -> Result<()> {
        let slot = self.document().find(node)?;
        let holder = self.find_holder(into)?;
        self.check_nesting(slot, holder)?;
        let last = self.document()[holder].held.len() - usize::from(self.document().holder(slot) == Some(holder));
        match index.unwrap_or(last) {
            index if index > last => {
                Err(Error::refused(format_args!("index {index} is past the end of `{into}`, at {last}")))
            }
            index => self.rehome(slot, holder, index, keep),
        }
    }

    /// Moves a node to its holder's holder, directly after its holder.
    pub fn unnest(&mut self, node: &str, keep: Keep) -> Result<()> {
        self.unnest_slot(self.document().find(node)?, keep)
    }

    /// Removes a node. What a modifier held takes its place; what any other node holds goes with it.
    pub fn remove(&mut self, node: &str) -> Result<()> {
        let slot = self.document().find(node)?;
        if slot == Slot::ROOT {
            return Err(Error::refused("the scene itself cannot be removed"));
        }
        self.check_unlinked(self.document().holder(slot))?;
        self.all_or_nothing(|edit| {
            let document = edit.document();
            let mut bones = Vec::new();
            if !document[slot].role().is_modifier() {
                let removed = document.subtree(slot).map(|own| &document[own]);
                bones.extend(removed.filter(|node| node.kind.is_bone).map(|node| node.id.clone()));
            }
            edit.remove_slot(slot);
            edit.unbind(&bones)
        })
    }

    /// Renames the bindings of removed bones, or else the next bone to get one of those ids would take over its weights.
    fn unbind(&mut self, bones: &[Arc<str>]) -> Result<()> {
        if bones.is_empty() {
            return Ok(());
        }
        let skins = self.document().iter().filter(|(_, node)| node.is_skin());
        for (skin, mut bindings) in Vec::from_iter(skins.map(|(slot, node)| (slot, node.bindings()))) {
            for binding in &mut bindings {
                if bones.iter().any(|bone| **bone == binding.bone) {
                    binding.bone += " (removed)";
                }
            }
            self.write(skin, self.document()[skin].port(RoleInput::Bindings), bindings)?;
        }
        Ok(())
    }

    fn remove_slot(&mut self, slot: Slot) {
        if self.document()[slot].role().is_modifier() {
            return self.dissolve(slot);
        }
        self.detach(slot);
        let doomed: Vec<Slot> = self.document().subtree(slot).collect();
        for slot in doomed {
            self.release_held(slot);
            self.delete(slot);
        }
    }

    pub(super) fn find_holder(&self, node: &str) -> Result<Slot> {
        let slot = self.document().find(node)?;
        let record = &self.document()[slot];
        if !record.role().holds() {
            return Err(Error::refused(format_args!(
                "`{}` is a {}, which holds nothing",
                record.id,
                record.kind.name()
            )));
        }
        self.check_unlinked(Some(slot)).map(|()| slot)
    }

    pub(super) fn check_nesting(&self, slot: Slot, holder: Slot) -> Result<()> {
        let document = self.document();
        let is_leaf = document[slot].held.is_empty();
        if slot == holder || !is_leaf && document.upward(holder).any(|above| above == slot) {
            let mut path: Vec<Slot> =
                document.upward(holder).take_while(|&above| above != slot).chain([slot]).collect();
            path.reverse();
            path.push(slot);
            return Err(document.loop_error("a node would hold itself", "holds", &path));
        }
        Ok(())
    }

    pub(super) fn unnest_slot(&mut self, slot: Slot, keep: Keep) -> Result<()> {
        let document = self.document();
        let Some((outer, index)) = document.holder(slot).and_then(|holder| document.place(holder)) else {
            return Err(Error::refused(format_args!("`{}` is not nested in anything", document[slot].id)));
        };
        self.rehome(slot, outer, index + 1, keep)
    }

    pub(super) fn rehome(&mut self, slot: Slot, holder: Slot, index: usize, keep: Keep) -> Result<()> {
        if self.document()[holder].held.get(index) == Some(&slot) {
            return Ok(());
        }
        let former = self.document().holder(slot).unwrap_or(holder);
        self.check_unlinked(Some(former))?;
        self.check_unlinked(Some(holder))?;
        let shift = |edit: &mut Self| {
            edit.detach(slot);
            edit.attach(holder, index, vec![slot]);
            Ok(())
        };
        let is_ordered = self.document()[holder].role().is_definition();
        if keep != Keep::World || former == holder && !is_ordered {
            return self.all_or_nothing(shift);
        }
        let before = self.ask(slot, |query| query.holder_world(slot))?;
        let mark = self.log.len();
        let after = if is_ordered {
            // The running matrix depends on where the node lands, so that is tried out.
            let after = shift(self).and_then(|()| self.ask(slot, |query| query.holder_world(slot)));
            self.roll_back_to(mark);
            after?
        } else {
            self.world(holder)?
        };
        let collapsed =
            || format!("`{}` is collapsed, so no placement keeps the world pose", self.document()[holder].id);
        let correction = invert(&after).ok_or_else(|| Error::refused(collapsed()))? * before;
        self.all_or_nothing(|edit| edit.keeping_worlds(&[slot], correction, &[former, holder], shift))
    }

    pub(super) fn attach(&mut self, holder: Slot, at: usize, nodes: Vec<Slot>) {
        self.make(holder, Swap::Held { at, count: 0, nodes });
    }

    pub(super) fn detach(&mut self, slot: Slot) -> Option<(Slot, usize)> {
        let (holder, at) = self.document().place(slot)?;
        self.make(holder, Swap::Held { at, count: 1, nodes: Vec::new() });
        Some((holder, at))
    }

    fn release_held(&mut self, slot: Slot) -> Vec<Slot> {
        let held: Vec<Slot> = self.document()[slot].held.iter().copied().collect();
        if !held.is_empty() {
            self.make(slot, Swap::Held { at: 0, count: held.len(), nodes: Vec::new() });
        }
        held
    }

    /// Removes a node, and puts what it held in its place.
    pub(super) fn dissolve(&mut self, slot: Slot) {
        let held = self.release_held(slot);
        if let Some((holder, at)) = self.detach(slot) {
            self.attach(holder, at, held);
        }
        self.delete(slot);
    }

    /// Deletes a node that is out of the tree, with every wire that touches it.
    pub(super) fn delete(&mut self, slot: Slot) {
        let leaving: Vec<_> = self.document().wires_from(slot).collect();
        for (reader, wire) in leaving {
            self.rewire(reader, wire.input, |wires| wires.retain(|wire| wire.from != slot));
        }
        while let Some(wire) = self.document()[slot].wires.last() {
            self.rewire(slot, wire.input, Vec::clear);
        }
        self.make(slot, Swap::Node(None));
    }
}
