//! The wires that leave a modifier which is applied.

use super::verify::Snapshot;
use crate::command::Edit;
use crate::document::{NodeRecord, Slot, Swap, Wire};
use crate::kind::{Role, standard};
use crate::placement::invert;
use crate::{Error, Result, Type, Value};
use glam::DAffine3;
use std::collections::{BTreeMap, BTreeSet};

/// What becomes of a wire that leaves a modifier when that modifier goes.
pub enum WireFate {
    /// The input keeps the value as a literal.
    Frozen(Value),
    /// It leaves the one node that the modifier held instead.
    Moved(Slot),
    /// It leaves an empty group, which stands so in the modifier's holder and goes on moving with that.
    FromStandIn(DAffine3),
}

impl Edit<'_> {
    /// Decides while every value is still there. Wires into the applied and the rewritten nodes need no fate.
    pub(super) fn fates(
        &mut self,
        modifier: Slot,
        applied: &BTreeSet<Slot>,
        rewritten: &BTreeSet<Slot>,
    ) -> Result<Vec<(Slot, Wire, WireFate)>> {
        let leaving: Vec<_> = applied.iter().flat_map(|&slot| self.document().wires_from(slot)).collect();
        let mut fates = Vec::new();
        for (reader, wire) in leaving {
            if applied.contains(&reader) || rewritten.contains(&reader) && wire.input.own_index().is_some() {
                continue;
            }
            let fate = if [standard::OBJECT, standard::GEOMETRY].contains(&wire.output) {
                WireFate::Moved(self.heir(reader, wire, applied)?)
            } else if wire.from == modifier
                && let Some(in_holder) = self.in_moving_holder(wire)?
            {
                WireFate::FromStandIn(in_holder)
            } else {
                let several =
                    self.document()[reader].wires_into(wire.input).iter().any(|other| other.from != wire.from);
                if several {
                    let input = self.document()[reader].input_path(wire.input);
                    return Err(Error::refused(format_args!(
                        "{input} has several wires, and cannot keep one as a literal"
                    )));
                }
                WireFate::Frozen(self.ask(reader, |query| query.input(reader, wire.input))?)
            };
            fates.push((reader, wire, fate));
        }
        Ok(fates)
    }

    /// Where a `world` or a `handle` stands in its holder, if that moves and a literal would stop following it.
    fn in_moving_holder(&mut self, wire: Wire) -> Result<Option<DAffine3>> {
        let from = wire.from;
        if !self.reads_animation(from, |query| _ = query.holder_world(from))? {
            return Ok(None);
        }
        let in_holder = self.ask(from, |query| match wire.output {
            standard::HANDLE => DAffine3::from_translation(query.pivot(from)) * query.placement(from),
            _ => query.local(from),
        })?;
        Ok(Some(in_holder))
    }

    fn add_stand_in(&mut self, wire: Wire, in_holder: DAffine3) -> Result<Slot> {
        let modifier = &self.document()[wire.from];
        let id = self.free_id(&format!("{}_{}", modifier.id, modifier.kind.output(wire.output).name()));
        let record = NodeRecord::new(id.into(), self.scene.kinds().group()?.clone());
        let (holder, at) = self.document().place(wire.from).unwrap_or((Slot::ROOT, 0));
        let slot = self.document().vacant_slot();
        self.make(slot, Swap::Node(Some(Box::new(record))));
        self.attach(holder, at, vec![slot]);
        self.set_placement(slot, in_holder, None)?;
        Ok(slot)
    }

    fn heir(&self, reader: Slot, wire: Wire, applied: &BTreeSet<Slot>) -> Result<Slot> {
        let document = self.document();
        let mut heir = wire.from;
        // A combiner leaves its result in its first object.
        let has_one_heir = |node: &NodeRecord| {
            node.held.len() == 1 || matches!(node.role(), Role::Combiner(_)) && !node.held.is_empty()
        };
        while applied.contains(&heir) && has_one_heir(&document[heir]) {
            heir = document[heir].held[0];
        }
        if applied.contains(&heir) || !document[heir].role().has_look() || document[heir].role().is_definition() {
            let from = document[wire.from].output_path(wire.output);
            let to = document[reader].input_path(wire.input);
            return Err(Error::refused(format_args!(
                "the wire from {from} to {to} has nowhere to go: it holds no single object"
            )));
        }
        Ok(heir)
    }

    /// Returns the wires that moved, as they are now.
    pub(super) fn carry_out(&mut self, fates: Vec<(Slot, Wire, WireFate)>) -> Result<Vec<(Slot, Wire)>> {
        let mut moved = Vec::new();
        let mut stand_ins = BTreeMap::new();
        for (reader, wire, fate) in fates {
            let new = match fate {
                WireFate::Frozen(value) => {
                    self.rewire(reader, wire.input, Vec::clear);
                    self.write(reader, wire.input, value)?;
                    continue;
                }
                WireFate::Moved(from) => Wire { from, ..wire },
                WireFate::FromStandIn(in_holder) => {
                    let from = match stand_ins.get(&wire.output) {
                        Some(&known) => known,
                        None => self.add_stand_in(wire, in_holder)?,
                    };
                    stand_ins.insert(wire.output, from);
                    Wire { from, output: standard::WORLD, ..wire }
                }
            };
            self.rewire(reader, wire.input, |wires| {
                for own in wires.iter_mut().filter(|own| **own == wire) {
                    *own = new;
                }
            });
            moved.push((reader, new));
        }
        Ok(moved)
    }

    /// Keeps a reader of unplaced geometry looking as it did, after its wire has moved from a modifier to what that held.
    ///
    /// Say it drew `bend.geometry`, in which the box stood 2 m up. `box.geometry` is at the origin, so the reader
    /// itself now moves 2 m up. That holds for one frame alone, so where anything is animated, the reader rather takes
    /// the box with its placement.
    pub(super) fn make_up_for_move(
        &mut self,
        reader: Slot,
        wire: Wire,
        is_animated: bool,
        snapshot: &mut Snapshot,
    ) -> Result<()> {
        let (Some(record), Some(heir)) = (self.document().get(reader), self.document().get(wire.from)) else {
            return Ok(());
        };
        let is_unplaced = record.input_type(wire.input) == Type::Geometry && !record.reads_placed(wire.input);
        if !is_unplaced || !record.role().draws() || heir.role().is_pivoted() || record.reads_locals() {
            return Ok(());
        }
        if is_animated
            && heir.role().is_placed()
            && let Some(switch) = record.switch_for_locals()
        {
            return self.write(reader, switch, true);
        }
        let placement = self.ask(reader, |query| query.placement(reader))?;
        let lost = self.ask(reader, |query| query.local(wire.from))?;
        snapshot.excuse(reader, wire.input);
        let held = Vec::from(self.document()[reader].held.clone());
        let undo = invert(&lost).unwrap_or_default();
        let holder = self.document().holder(reader);
        self.keeping_worlds(&held, undo, holder.as_slice(), |edit| edit.set_placement(reader, placement * lost, None))
    }
}
