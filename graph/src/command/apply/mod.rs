//! Apply, as far as it is the same for every modifier.

mod affected;
mod animation;
mod appearance;
mod bake;
mod comparison;
mod frames;
mod past;
mod samples;
mod verify;
mod warnings;
mod wires;

use super::Edit;
use crate::document::Slot;
use crate::eval::{Facet, Query};
use crate::geometry::Copies;
use crate::kind::standard;
use crate::{Error, ErrorKind, Result, Type, Value};
use frames::OtherFrames;
use glam::DAffine3;
use verify::Snapshot;

/// What an [Apply](Edit::apply_with_warnings) has done.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Applied {
    /// The ids of the modifiers that are gone: the one that was named, and those that acted before it.
    pub modifiers: Vec<String>,
    /// The animation that was baked, and then each node that is no longer drawn as it was at some other frame.
    pub warnings: Vec<String>,
}

impl Edit<'_> {
    /// Writes a modifier's effect into what it holds, puts those nodes in its place, and removes it.
    ///
    /// The current frame then looks as before, or else Apply is refused and says why. Returns the ids of the modifiers
    /// that were applied: this one, and any enabled geometry modifiers that acted before it, except that an animated
    /// Skin or Morph stays.
    ///
    /// Motion may freeze, which only [`Self::apply_with_warnings`] tells.
    pub fn apply(&mut self, node: &str) -> Result<Vec<String>> {
        self.apply_named(node, false).map(|applied| applied.modifiers)
    }

    /// The same as [`Self::apply`], and it names each node whose other frames have changed.
    pub fn apply_with_warnings(&mut self, node: &str) -> Result<Applied> {
        self.apply_named(node, true)
    }

    fn apply_named(&mut self, node: &str, warns: bool) -> Result<Applied> {
        let slot = self.document().find(node)?;
        let id = self.document()[slot].id.clone();
        self.apply_slot(slot, warns).map_err(|error| error.at(format_args!("cannot apply `{id}`")))
    }

    fn apply_slot(&mut self, modifier: Slot, warns: bool) -> Result<Applied> {
        let record = &self.document()[modifier];
        let role = *record.role();
        if !role.is_modifier() {
            return Err(Error::refused(format_args!("a {} is not a modifier", record.kind.name())));
        }
        if record.held.is_empty() {
            return Err(Error::refused("it holds nothing"));
        }
        let other_frames = OtherFrames::before_applying(modifier, self.evaluable()?)?;
        let bakes = role.modifies_geometry() && self.is_enabled(modifier)?;
        let staying = if bakes { self.animated_invertibles(modifier)? } else { Vec::new() };
        if !staying.is_empty() {
            match self.all_or_nothing(|edit| edit.apply_around(&staying, modifier, other_frames.as_ref(), warns)) {
                // They cannot keep the picture, or the motion, so they are applied too.
                Err(error) if error.kind() == ErrorKind::Refused => {}
                outcome => return outcome,
            }
        }
        self.all_or_nothing(|edit| edit.apply_around(&[], modifier, other_frames.as_ref(), warns))
    }

    /// `staying` are modifiers beneath it that are not applied with it.
    fn apply_around(
        &mut self,
        staying: &[Slot],
        modifier: Slot,
        other_frames: Option<&OtherFrames>,
        warns: bool,
    ) -> Result<Applied> {
        let role = *self.document()[modifier].role();
        let mut snapshot = Snapshot::before_applying(modifier, self.evaluable()?)?;
        let bakes = role.modifies_geometry() && self.is_enabled(modifier)?;
        let bake = if bakes { self.bake(modifier, staying)? } else { Default::default() };
        let applied: Vec<Slot> = [modifier].into_iter().chain(bake.inner_modifiers.iter().copied()).collect();
        let modifiers = applied.iter().map(|&slot| self.document()[slot].id.to_string()).collect();
        let placed = applied.iter().filter(|&&slot| self.document()[slot].role().is_placed());
        self.refuse_failures_behind(&Vec::from_iter(placed.map(|&slot| (slot, Facet::Local))))?;
        let losses = if warns && other_frames.is_some() { self.losses(&applied, &bake)? } else { Vec::new() };

        let fates = self.fates(modifier, &applied.iter().copied().collect(), &bake.rewritten())?;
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
            self.make_up_for_move(reader, wire, other_frames.is_some(), &mut snapshot)?;
        }
        snapshot.confirm(self.evaluable()?)?;
        let Some(before) = other_frames else { return Ok(Applied { modifiers, warnings: Vec::new() }) };
        let differences =
            before.differences(self.scene, &bake.followers, |slot| warns || bake.followers.contains(&slot))?;
        warnings::check_drift(before, &differences)?;
        Ok(Applied { modifiers, warnings: warnings::warnings(before, self.scene, &differences, &losses) })
    }

    /// Whether anything that `read` reads depends on time, or would with another clip.
    fn reads_animation(&mut self, about: Slot, mut read: impl FnMut(&mut Query)) -> Result<bool> {
        self.ask(about, |query| {
            read(query);
            animation::has_read_animation(query)
        })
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

    /// Passes a modifier's `material` and `visible`, wires included, to the held nodes that inherited them.
    fn hand_down_look(&mut self, modifier: Slot) -> Result<()> {
        for port in [standard::MATERIAL, standard::VISIBLE] {
            let record = &self.document()[modifier];
            let literal = record.stored_literal(port).cloned();
            let wires = record.wires_into(port).to_vec();
            let mut heirs = if literal.is_none() && wires.is_empty() { Vec::new() } else { record.held.clone().into() };
            while let Some(slot) = heirs.pop() {
                let heir = &self.document()[slot];
                let has_fallback = !heir.is_wired(port)
                    && matches!(heir.stored_literal(port), Some(Value::Material(own)) if own.fallback);
                if (heir.is_given(port) && !has_fallback) || !heir.role().has_look() || heir.role().is_definition() {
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
