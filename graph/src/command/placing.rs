//! Writing matrices into placements: what Apply, the gizmo and keep-world nesting share.

use super::Edit;
use crate::document::Slot;
use crate::eval::Facet;
use crate::kind::Role;
use crate::kind::standard::{self, PivotMode};
use crate::placement::{Pose, ROUNDING, about, close, invert, tidy_point};
use crate::{Error, Result};
use glam::{DAffine3, DMat3, DVec3};
use std::collections::BTreeSet;

/// A change of placement that is smaller than this is rounding, and is not written.
const NEGLIGIBLE: f64 = 1e-14;

impl Edit<'_> {
    /// Solves a Transform's placement so that its `handle` equals that world matrix.
    pub fn drag_handle(&mut self, node: &str, handle: DAffine3) -> Result<()> {
        let slot = self.find_pivoted(node)?;
        let pivot = self.ask(slot, |query| query.pivot(slot))?;
        let placement = DAffine3::from_translation(-pivot) * self.world_to_holder(slot)? * handle;
        self.all_or_nothing(|edit| edit.keeping_holder(slot, |edit| edit.set_placement(slot, placement, None)))
    }

    /// Switches a Transform to `Custom`, with its handle on that world point. Nothing that it holds moves.
    pub fn place_pivot(&mut self, node: &str, point: DVec3) -> Result<()> {
        let slot = self.find_pivoted(node)?;
        let record = &self.document()[slot];
        if record.is_wired(standard::PIVOT) && record.pivot_mode() == Some(PivotMode::Custom) {
            return Err(Error::refused(format_args!("{} is wired", record.input_path(standard::PIVOT))));
        }
        let in_holder = self.world_to_holder(slot)?.transform_point3(point);
        let old_pivot = self.ask(slot, |query| query.pivot(slot))?;
        let placement = self.ask(slot, |query| query.placement(slot))?;
        let undo = invert(&placement)
            .ok_or_else(|| Error::refused(format_args!("`{node}` is collapsed, so its pivot cannot move")))?;
        // The handle stands where the modifier takes its pivot, so the pivot is the point that it takes there.
        let pivot = tidy_point(old_pivot + undo.transform_point3(in_holder - old_pivot));
        self.all_or_nothing(|edit| edit.fix_pivot(slot, pivot))
    }

    /// Puts a world-space motion in front of a placed node's world matrix, or of a Transform's handle.
    pub fn move_by(&mut self, node: &str, motion: DAffine3) -> Result<()> {
        let slot = self.document().find(node)?;
        if !self.document()[slot].role().is_placed() {
            return Err(Error::refused(format_args!("`{node}` has no placement")));
        }
        let to_holder = self.world_to_holder(slot)?;
        let holder = self.ask(slot, |query| query.holder_world(slot))?;
        // Going to the world and back would cost the last bits of a turn that is not meant to change.
        let in_holder = if motion.matrix3 == DMat3::IDENTITY {
            DAffine3::from_translation(to_holder.matrix3 * motion.translation)
        } else {
            to_holder * motion * holder
        };
        let placement = self.ask(slot, |query| query.placement(slot))?;
        let pivot = self.pivot_of(slot)?;
        let in_front = about(-pivot.unwrap_or_default(), &in_holder);
        // A turn about its own origin leaves that where it was, to the bit.
        let mut wanted = in_front * placement;
        let origin = placement.translation;
        let noise =
            NEGLIGIBLE * (origin.length() + to_holder.translation.length() + pivot.unwrap_or_default().length());
        wanted.translation =
            DVec3::select((wanted.translation - origin).abs().cmple(DVec3::splat(noise)), origin, wanted.translation);
        self.all_or_nothing(|edit| edit.keeping_holder(slot, |edit| edit.set_placement(slot, wanted, Some(in_front))))
    }

    /// Gives a placed node that world matrix.
    pub fn place_at(&mut self, node: &str, world: DAffine3) -> Result<()> {
        let slot = self.document().find(node)?;
        let wanted = self.world_to_holder(slot)? * world;
        self.all_or_nothing(|edit| edit.keeping_holder(slot, |edit| edit.set_placement(slot, wanted, None)))
    }

    /// Switches to `Custom` with that pivot, and moves nothing.
    pub(super) fn fix_pivot(&mut self, slot: Slot, pivot: DVec3) -> Result<()> {
        let old_pivot = self.ask(slot, |query| query.pivot(slot))?;
        self.keeping_holder(slot, |edit| {
            edit.rewire(slot, standard::PIVOT, Vec::clear);
            edit.write(slot, standard::PIVOT_MODE, PivotMode::Custom)?;
            edit.write(slot, standard::PIVOT, pivot)?;
            edit.correct_local(slot, DAffine3::IDENTITY, old_pivot)
        })
    }

    /// Changes a node in a way that would shift the pivots above it, and makes up for that.
    fn keeping_holder(&mut self, slot: Slot, change: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.keeping_worlds(&[], DAffine3::IDENTITY, self.document().holder(slot).as_slice(), change)
    }

    fn find_pivoted(&self, node: &str) -> Result<Slot> {
        let slot = self.document().find(node)?;
        let record = &self.document()[slot];
        if !record.role().is_pivoted() {
            return Err(Error::refused(format_args!(
                "`{}` is a {}, which has no pivot",
                record.id,
                record.kind.name()
            )));
        }
        Ok(slot)
    }

    pub(super) fn world(&mut self, slot: Slot) -> Result<DAffine3> {
        self.ask(slot, |query| query.read(slot, Facet::World).matrix())
    }

    fn world_to_holder(&mut self, slot: Slot) -> Result<DAffine3> {
        let world = self.ask(slot, |query| query.holder_world(slot))?;
        invert(&world)
            .ok_or_else(|| Error::refused(format_args!("the holder of `{}` is collapsed", self.document()[slot].id)))
    }

    pub(super) fn is_enabled(&mut self, modifier: Slot) -> Result<bool> {
        self.ask(modifier, |query| query.input_as(modifier, standard::ENABLED))
    }

    /// Puts `correction` in front of the `moved` nodes while `change_tree` gives them another holder.
    ///
    /// Derived pivots shift when the tree changes, so the transforms at and above `holders` are corrected too.
    pub(super) fn keeping_worlds(
        &mut self,
        moved: &[Slot],
        correction: DAffine3,
        holders: &[Slot],
        change_tree: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let mut order = self.receivers(moved, correction)?;
        let follows_world = |slot: Slot| self.document()[slot].pivot_mode() == Some(PivotMode::WorldCenter);
        let last: Vec<_> = order.extract_if(.., |(slot, _)| follows_world(*slot)).collect();
        order.extend(self.centred_above(holders)?.into_iter().map(|slot| (slot, DAffine3::IDENTITY)));
        order.extend(last);

        let mut old_pivots = Vec::with_capacity(order.len());
        for &(slot, _) in &order {
            old_pivots.push(self.pivot_of(slot)?.unwrap_or_default());
        }
        change_tree(self)?;
        for ((slot, correction), pivot) in order.into_iter().zip(old_pivots) {
            if self.document().get(slot).is_some() {
                self.correct_local(slot, correction, pivot)?;
            }
        }
        Ok(())
    }

    /// `None` unless the node is pivoted.
    fn pivot_of(&mut self, slot: Slot) -> Result<Option<DVec3>> {
        if !self.document()[slot].role().is_pivoted() {
            return Ok(None);
        }
        self.ask(slot, |query| Some(query.pivot(slot)))
    }

    /// The nodes whose placements take a correction. What has no placement, or a disabled one, passes it on.
    fn receivers(&mut self, moved: &[Slot], correction: DAffine3) -> Result<Vec<(Slot, DAffine3)>> {
        let mut receivers = Vec::new();
        let mut waiting = moved.iter().rev().copied().collect::<Vec<_>>();
        while let Some(slot) = waiting.pop() {
            let role = *self.document()[slot].role();
            if matches!(role, Role::Unknown) && correction != DAffine3::IDENTITY {
                return Err(Error::refused(format_args!(
                    "`{}` is of an unknown kind, and cannot be placed",
                    self.document()[slot].id
                )));
            } else if role.modifies_geometry() && !role.is_placed() || role.is_pivoted() && !self.is_enabled(slot)? {
                waiting.extend(self.document()[slot].held.iter().rev());
            } else if role.is_placed() {
                receivers.push((slot, correction));
            }
        }
        Ok(receivers)
    }

    /// The enabled `ObjectCenter` transforms at and above some nodes, from the inside out.
    fn centred_above(&mut self, holders: &[Slot]) -> Result<Vec<Slot>> {
        let mut by_depth = BTreeSet::new();
        for &holder in BTreeSet::from_iter(holders) {
            let path: Vec<Slot> = self.document().upward(holder).collect();
            for (depth, &slot) in path.iter().rev().enumerate() {
                if self.document()[slot].pivot_mode() == Some(PivotMode::ObjectCenter) && self.is_enabled(slot)? {
                    by_depth.insert((depth, slot));
                }
            }
        }
        Ok(by_depth.into_iter().rev().map(|(_, slot)| slot).collect())
    }

    /// Makes a node's local `correction · local`, where that local is the one it had about `old_pivot`.
    fn correct_local(&mut self, slot: Slot, correction: DAffine3, old_pivot: DVec3) -> Result<()> {
        let placement = self.ask(slot, |query| query.placement(slot))?;
        let pivot = self.pivot_of(slot)?;
        // A shift of the pivot can be carried to the front, so no placement ever has to be inverted.
        let in_front = pivot.map_or(correction, |pivot| {
            let shifted = old_pivot + placement.matrix3 * (pivot - old_pivot);
            DAffine3::from_translation(-pivot) * correction * DAffine3::from_translation(shifted)
        });
        self.set_placement(slot, in_front * placement, Some(in_front))
    }

    /// *Set local*: position, rotation and scale take the matrix if they can, and otherwise `offset` does.
    pub(super) fn set_placement(&mut self, slot: Slot, wanted: DAffine3, in_front: Option<DAffine3>) -> Result<()> {
        let pose = self.ask(slot, |query| query.pose(slot))?;
        let offset: DAffine3 = self.ask(slot, |query| query.input_as(slot, standard::OFFSET))?;
        let record = &self.document()[slot];
        let current = offset * pose.matrix();
        if close(&current, &wanted, NEGLIGIBLE) {
            return Ok(());
        }
        if record.is_wired(standard::OFFSET) {
            return Err(Error::refused(format_args!(
                "{} is wired, so it cannot take the change",
                record.input_path(standard::OFFSET)
            )));
        }
        let is_free =
            [standard::POSITION, standard::ROTATION, standard::SCALE].iter().all(|&port| !record.is_wired(port));
        let only_shifted = offset == DAffine3::IDENTITY && wanted.matrix3 == current.matrix3;
        let plain = if !is_free {
            None
        } else if only_shifted {
            Some(Pose { position: tidy_point(wanted.translation), ..pose })
        } else {
            pose.nearest_giving(&wanted, ROUNDING)
        };
        let (pose, offset) = match (plain, in_front, invert(&pose.matrix())) {
            (Some(plain), ..) => (Some(plain), DAffine3::IDENTITY),
            (None, Some(in_front), _) => (None, in_front * offset),
            (None, None, Some(undo_pose)) => (None, wanted * undo_pose),
            (None, None, None) if is_free => (Some(Pose::IDENTITY), wanted),
            _ => return Err(Error::refused(format_args!("`{}` is collapsed, and its placement is wired", record.id))),
        };
        if let Some(Pose { position, rotation, scale }) = pose {
            self.write(slot, standard::POSITION, position)?;
            self.write(slot, standard::ROTATION, rotation)?;
            self.write(slot, standard::SCALE, scale)?;
        }
        self.write(slot, standard::OFFSET, offset)
    }
}
