//! Telling what an Apply has frozen.

use super::bake::Bake;
use super::comparison::Difference;
use super::frames::OtherFrames;
use crate::command::Edit;
use crate::document::Slot;
use crate::eval::{ContextId, Facet};
use crate::kind::{PortId, standard};
use crate::{Error, Result, Scene};

/// A shape goes on following its bones only if that leaves it within this share of the error of freezing it.
const MOST_DRIFT: f64 = 0.75;

/// Animation that goes with an Apply, as the document shows it, whether or not a frame that is compared does.
pub enum Loss {
    Input(Slot, PortId),
    Simulation(Slot),
    /// A consumed object moved against the one that it is merged into.
    Motion {
        merged: Slot,
        receiver: Slot,
    },
}

impl Edit<'_> {
    pub(super) fn losses(&mut self, applied: &[Slot], bake: &Bake) -> Result<Vec<Loss>> {
        let mut losses = Vec::new();
        let mut inputs = Vec::new();
        for &slot in applied {
            let is_enabled = self.is_enabled(slot)?;
            let counts = |port: &PortId| match *port {
                standard::VISIBLE | standard::MATERIAL => false,
                port => is_enabled || port == standard::ENABLED,
            };
            inputs.extend(self.document()[slot].kind.input_ids().filter(counts).map(|port| (slot, port)));
            if is_enabled && self.document()[slot].role().simulates() {
                losses.push(Loss::Simulation(slot));
            }
        }
        for slot in bake.rewritten() {
            inputs.extend(self.document()[slot].kind.own_input_ids().map(|port| (slot, port)));
        }
        for (slot, port) in inputs {
            if self.document()[slot].is_wired(port)
                && self.reads_animation(slot, |query| _ = query.input(slot, port))?
            {
                losses.push(Loss::Input(slot, port));
            }
        }
        for &(merged, receiver) in &bake.merged {
            let moves = self.reads_animation(merged, |query| {
                query.relative((ContextId::ROOT, merged), (ContextId::ROOT, receiver));
                query.read(merged, Facet::Modified(0));
                query.input(merged, standard::MATERIAL);
            })?;
            if moves {
                losses.push(Loss::Motion { merged, receiver });
            }
        }
        Ok(losses)
    }
}

/// Refuses a bake through an animated modifier that has done little better than freezing would.
pub fn check_drift(before: &OtherFrames, differences: &[Difference]) -> Result<()> {
    for Difference { slot, drift, .. } in differences {
        if drift.is_some_and(|drift| drift.distance > MOST_DRIFT * drift.if_frozen) {
            return Err(Error::refused(format_args!("`{}` would not move as it did", before.document[*slot].id)));
        }
    }
    Ok(())
}

/// The losses, which are the causes, and then one for each difference.
pub fn warnings(before: &OtherFrames, scene: &Scene, differences: &[Difference], losses: &[Loss]) -> Vec<String> {
    let old = &before.document;
    let now = scene.frame();
    let mut warnings = Vec::new();
    for loss in losses {
        warnings.push(match *loss {
            // A stored mesh that is baked again keeps its wires.
            Loss::Input(slot, port) if scene.document.get(slot).is_some_and(|node| node.is_wired(port)) => continue,
            Loss::Input(slot, port) => {
                format!("the animation of {} is baked as it is at frame {now}", old[slot].input_path(port))
            }
            Loss::Simulation(slot) => format!("the simulation of `{}` is baked as it is at frame {now}", old[slot].id),
            Loss::Motion { merged, receiver } => {
                let [merged, receiver] = [merged, receiver].map(|slot| &old[slot].id);
                format!("`{merged}` loses its own animation, since it is merged into `{receiver}`")
            }
        });
    }
    for Difference { slot, moment, drift } in differences {
        let id = &old[*slot].id;
        warnings.push(match drift.map(|drift| to_two_digits(drift.distance)) {
            Some(distance) => {
                format!("`{id}` goes on moving, but not quite as before: at {moment} it is off by {distance} m")
            }
            None => format!("`{id}` loses some of its animation: {moment} is no longer as it was"),
        });
    }
    warnings
}

fn to_two_digits(number: f64) -> f64 {
    format!("{number:.1e}").parse().unwrap_or(number)
}
