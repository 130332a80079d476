//! Apply, as far as it is the same for every modifier.

use super::Edit;
use super::verify::Snapshot;
use crate::document::{Slot, Wire};
use crate::geometry::Copies;
use crate::kind::standard;
use crate::placement::invert;
use crate::{Error, Result, Type, Value};
use glam::DAffine3;
use std::collections::BTreeSet;

/// What becomes of a wire that leaves a modifier when that modifier goes.
enum WireFate {
    /// The input keeps the value as a literal.
    Frozen(Value),
    /// It leaves the one node that the modifier held instead.
    Moved(Slot),
}

impl Edit<'_> {
    /// Writes a modifier's effect into what it holds, puts those nodes in its place, and removes it.
    ///
    /// The current frame then looks as before, or else Apply is refused and says why. Returns the ids of the modifiers
    /// that were applied: this one, and any enabled geometry modifiers that acted before it.
    pub fn apply(&mut self, node: &str) -> Result<Vec<String>> {
        let slot = self.document().find(node)?;
        let id = self.document()[slot].id.clone();
        self.all_or_nothing(|edit| edit.apply_slot(slot)).map_err(|error| error.at(format_args!("cannot apply `{id}`")))
    }

    fn apply_slot(&mut self, modifier: Slot) -> Result<Vec<String>> {
        let record = &self.document()[modifier];
        let role = *record.role();
        if !role.is_modifier() {
            return Err(Error::refused(format_args!("a {} is not a modifier", record.kind.name())));
        }
        if record.held.is_empty() {
            return Err(Error::refused("it holds nothing"));
        }
        let mut snapshot = Snapshot::before_applying(modifier, self.evaluable()?)?;
        let bake = if role.modifies_geometry() && self.is_enabled(modifier)? {
            self.bake(modifier)?
        } else {
            Default::default()
        };
        let applied: Vec<Slot> = [modifier].into_iter().chain(bake.inner_modifiers.iter().copied()).collect();
        let ids = applied.iter().map(|&slot| self.document()[slot].id.to_string()).collect();

        let fates = self.fates(&applied.iter().copied().collect(), &bake.rewritten())?;
        for &inner in bake.inner_modifiers.iter().rev() {
            self.fold_frame(inner, &applied)?;
        }
        let effect = self.ask(modifier, |query| query.local(modifier))?;
        let receivers = self.survivors(modifier, &applied);
        // Consumed objects stop counting for the pivots above them.
        let losing = bake
            .consumed
            .iter()
            .chain([&modifier])
            .filter_map(|&slot| self.document().holder(slot))
            .collect::<Vec<_>>();
        let mut moved = Vec::new();
        self.keeping_worlds(if role.is_placed() { &receivers } else { &[] }, effect, &losing, |edit| {
            edit.store_baked(&bake)?;
            moved = edit.carry_out(fates)?;
            for &slot in &applied {
                edit.hand_down_look(slot)?;
                edit.dissolve(slot);
            }
            edit.remove_consumed(&bake)
        })?;
        for (reader, wire) in moved {
            self.make_up_for_move(reader, wire, &mut snapshot)?;
        }
        snapshot.confirm(self.evaluable()?)?;
        Ok(ids)
    }

    /// What will stand in a modifier's place once those are gone, seen through modifiers without a placement.
    fn survivors(&self, modifier: Slot, applied: &[Slot]) -> Vec<Slot> {
        let document = self.document();
        let passes_on = |slot: Slot| {
            applied.contains(&slot) || document[slot].role().is_modifier() && !document[slot].role().is_placed()
        };
        document.subtree_entering(modifier, passes_on).filter(|&slot| !passes_on(slot)).collect()
    }

    /// Moves the placement of a skin into what it holds.
    fn fold_frame(&mut self, modifier: Slot, applied: &[Slot]) -> Result<()> {
        if !self.document()[modifier].role().is_placed() {
            return Ok(());
        }
        let frame = self.ask(modifier, |query| query.local(modifier))?;
        let receivers = self.survivors(modifier, applied);
        self.keeping_worlds(&receivers, frame, &[modifier], |edit| {
            for port in [standard::POSITION, standard::ROTATION, standard::SCALE, standard::OFFSET] {
                edit.rewire(modifier, port, Vec::clear);
                edit.store(modifier, port, None);
            }
            Ok(())
        })
    }

    /// Decides while every value is still there. Wires into the applied and the rewritten nodes need no fate.
    fn fates(&mut self, applied: &BTreeSet<Slot>, rewritten: &BTreeSet<Slot>) -> Result<Vec<(Slot, Wire, WireFate)>> {
        let leaving: Vec<_> = applied.iter().flat_map(|&slot| self.document().wires_from(slot)).collect();
        let mut fates = Vec::new();
        for (reader, wire) in leaving {
            if applied.contains(&reader) || rewritten.contains(&reader) && wire.input.own_index().is_some() {
                continue;
            }
            let fate = if [standard::OBJECT, standard::GEOMETRY].contains(&wire.output) {
                WireFate::Moved(self.heir(reader, wire, applied)?)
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

    fn heir(&self, reader: Slot, wire: Wire, applied: &BTreeSet<Slot>) -> Result<Slot> {
        let document = self.document();
        let mut heir = wire.from;
        while applied.contains(&heir) && document[heir].held.len() == 1 {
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
    fn carry_out(&mut self, fates: Vec<(Slot, Wire, WireFate)>) -> Result<Vec<(Slot, Wire)>> {
        let mut moved = Vec::new();
        for (reader, wire, fate) in fates {
            match fate {
                WireFate::Frozen(value) => {
                    self.rewire(reader, wire.input, Vec::clear);
                    self.write(reader, wire.input, value)?;
                }
                WireFate::Moved(from) => {
                    self.rewire(reader, wire.input, |wires| {
                        for own in wires.iter_mut().filter(|own| **own == wire) {
                            own.from = from;
                        }
                    });
                    moved.push((reader, Wire { from, ..wire }));
                }
            }
        }
        Ok(moved)
    }

    /// Keeps a reader of unplaced geometry looking as it did, after its wire has moved from a modifier to what that held.
    ///
    /// Say it drew `bend.geometry`, in which the box stood 2 m up. `box.geometry` is at the origin, so the reader
    /// itself now moves 2 m up.
    fn make_up_for_move(&mut self, reader: Slot, wire: Wire, snapshot: &mut Snapshot) -> Result<()> {
        let (Some(record), Some(heir)) = (self.document().get(reader), self.document().get(wire.from)) else {
            return Ok(());
        };
        let is_unplaced = record.input_type(wire.input) == Type::Geometry && !record.reads_placed(wire.input);
        if !is_unplaced || !record.role().draws() || heir.role().is_pivoted() {
            return Ok(());
        }
        let placement = self.ask(reader, |query| query.placement(reader))?;
        let lost = self.ask(reader, |query| query.local(wire.from))?;
        snapshot.excuse(reader, wire.input);
        let held = Vec::from(self.document()[reader].held.clone());
        let undo = invert(&lost).unwrap_or_default();
        let holder = self.document().holder(reader);
        self.keeping_worlds(&held, undo, holder.as_slice(), |edit| edit.set_placement(reader, placement * lost, None))
    }

    /// Passes a modifier's `material` and `visible`, wires included, to the held nodes that inherited them.
    fn hand_down_look(&mut self, modifier: Slot) -> Result<()> {
        for port in [standard::MATERIAL, standard::VISIBLE] {
            let record = &self.document()[modifier];
            let literal = record.stored_literal(port).cloned();
            let wires = record.wires_into(port).to_vec();
            let mut heirs = if literal.is_none() && wires.is_empty() { Vec::new() } else { record.held.clone().into() };
            while let Some(slot) = heirs.pop() {
                let heir = &self.document()[slot];
                if heir.is_given(port) || !heir.role().has_look() || heir.role().is_definition() {
                    continue;
                }
                if port == standard::MATERIAL && self.borrows_its_materials(slot)? {
                    heirs.extend(&self.document()[slot].held);
                } else {
                    self.store(slot, port, literal.clone());
                    self.rewire(slot, port, |own| own.clone_from(&wires));
                }
            }
        }
        Ok(())
    }

    /// Whether an object draws wired geometry that has materials, which one of its own would paint over.
    fn borrows_its_materials(&mut self, slot: Slot) -> Result<bool> {
        let record = &self.document()[slot];
        if !record.role().draws() || !record.wires.iter().any(|wire| record.input_type(wire.input) == Type::Geometry) {
            return Ok(false);
        }
        let geometry = self.unmodified_geometry(slot)?;
        let first = Copies::new(&geometry, DAffine3::IDENTITY, None).next();
        Ok(first.is_some_and(|copy| copy.material(0).is_some()))
    }
}
