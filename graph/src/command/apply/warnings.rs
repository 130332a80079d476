//! Telling what an Apply has frozen.

use super::bake::Bake;
use super::frames::{Difference, OtherFrames};
use crate::command::Edit;
use crate::document::Slot;
use crate::eval::{ContextId, Facet, Query};
use crate::kind::{PortId, standard};
use crate::placement::close;
use crate::{Error, Result, Scene};
use rustc_hash::{FxHashMap, FxHashSet};

/// A shape goes on following its bones only if that leaves it within this share of the error of freezing it.
const MOST_DRIFT: f64 = 0.75;

impl Edit<'_> {
    /// The inputs that depend on time, among those that go with the applied modifiers and the baked objects.
    pub(super) fn animated_inputs(&mut self, applied: &[Slot], bake: &Bake) -> Result<Vec<(Slot, PortId)>> {
        let mut inputs = Vec::new();
        for &slot in applied {
            let is_enabled = self.is_enabled(slot)?;
            let counts = |port: &PortId| match *port {
                standard::VISIBLE | standard::MATERIAL => false,
                port => is_enabled || port == standard::ENABLED,
            };
            inputs.extend(self.document()[slot].kind.input_ids().filter(counts).map(|port| (slot, port)));
        }
        for slot in bake.rewritten() {
            inputs.extend(self.document()[slot].kind.own_input_ids().map(|port| (slot, port)));
        }
        let mut animated = Vec::new();
        for (slot, port) in inputs {
            if self.document()[slot].is_wired(port) && self.is_timed(slot, |query| drop(query.input(slot, port)))? {
                animated.push((slot, port));
            }
        }
        Ok(animated)
    }
}

/// One for each node whose other frames have changed. Refused if baking through has done worse than freezing would.
pub fn warnings(
    before: &OtherFrames,
    scene: &Scene,
    bake: &Bake,
    animated_inputs: &[(Slot, PortId)],
) -> Result<Vec<String>> {
    let old = before.document();
    let now = scene.frame();
    let differences = before.differences(scene, &bake.followers)?;
    let mut warnings = Vec::new();
    for Difference { slot, frame, drift } in &differences {
        let id = &old[*slot].id;
        warnings.push(match drift {
            Some(drift) if drift.distance > MOST_DRIFT * drift.if_frozen => {
                return Err(Error::refused(format_args!("`{id}` would not move as it did")));
            }
            Some(drift) => {
                let distance = to_two_digits(drift.distance);
                format!("`{id}` goes on moving, but not quite as before: at frame {frame} it is off by {distance} m")
            }
            None => format!("`{id}` does not move as before: frame {now} is kept, but frame {frame} differs"),
        });
    }
    for (merged, receiver) in moved_apart(before, scene, bake, &differences)? {
        let [merged, receiver] = [merged, receiver].map(|slot| &old[slot].id);
        warnings.push(format!("`{merged}` is now part of `{receiver}`, and stays to it as it is at frame {now}"));
    }
    // Keys may lie where no frame was compared.
    let mut told = FxHashSet::default();
    for difference in &differences {
        old.upward(difference.slot).take_while(|&above| told.insert(above)).for_each(drop);
    }
    for &(slot, port) in animated_inputs.iter().filter(|(slot, _)| !told.contains(slot)) {
        let is_kept = scene.document.get(slot).is_some_and(|node| node.kind.is_like(&old[slot].kind));
        if !is_kept {
            warnings.push(format!("{} was animated, and is baked as it is at frame {now}", old[slot].input_path(port)));
        }
    }
    Ok(warnings)
}

/// The consumed objects that stood otherwise to their receivers, or had another shape, where those now differ.
fn moved_apart(
    before: &OtherFrames,
    scene: &Scene,
    bake: &Bake,
    differences: &[Difference],
) -> Result<Vec<(Slot, Slot)>> {
    let frames = FxHashMap::from_iter(differences.iter().map(|difference| (difference.slot, difference.frame)));
    let mut now = before.sampler(scene);
    let mut then = before.sampler(scene);
    let mut moved = Vec::new();
    for &(merged, receiver) in &bake.merged {
        let Some(&frame) = frames.get(&receiver) else { continue };
        let relative = |query: &mut Query| {
            query.relative((ContextId::ROOT, merged), (ContextId::ROOT, receiver)).unwrap_or_default()
        };
        let changes_shape = |query: &mut Query| {
            query.read(merged, Facet::Modified(0));
            query.dependencies.timed
        };
        let stands_alike = close(&now.ask_at(scene.frame(), relative)?, &then.ask_at(frame, relative)?, 1e-9);
        if !stands_alike || then.ask_at(frame, changes_shape)? {
            moved.push((merged, receiver));
        }
    }
    Ok(moved)
}

fn to_two_digits(number: f64) -> f64 {
    format!("{number:.1e}").parse().unwrap_or(number)
}
