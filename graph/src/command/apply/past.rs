//! What a simulation was fed before the current frame, which Apply must not change.

use super::samples::GOLDEN_RATIO;
use crate::document::Slot;
use crate::eval::{Context, Facet, Outcome};
use crate::geometry::Copies;
use crate::kind::RoleInput;
use crate::kind::standard::ENABLED;
use crate::{Error, Geometry, Result, Scene, Value, within_limit};
use glam::{DAffine3, DVec3};

/// Whatever differs only between these still shows in the present, which Apply compares.
const SAMPLES: u32 = 8;

/// Relative to a point's distance from the origin. Stored positions have single precision.
const TOLERANCE: f64 = 1e-6;

/// One simulation, at one earlier frame.
pub struct Past {
    simulator: Slot,
    frame: f64,
    points: Vec<DVec3>,
}

impl Past {
    pub fn beneath(scene: &mut Scene, top: Slot, applied: Slot) -> Result<Vec<Self>> {
        let simulators =
            scene.document.subtree(top).filter(|&slot| slot != applied && scene.document[slot].role().simulates());
        let mut pasts = Vec::new();
        for simulator in Vec::from_iter(simulators) {
            let node = &scene.document[simulator];
            let first: f64 = node.role_literal(RoleInput::StartFrame).to().unwrap_or_default();
            let last: f64 = node.role_literal(RoleInput::EndFrame).to().unwrap_or_default();
            let span = scene.frame().min(last) - first;
            let has_past =
                span > 0.0 && scene.ask(simulator, |query| query.input(simulator, ENABLED))? == Value::Bool(true);
            if !has_past {
                continue;
            }
            for sample in 0..SAMPLES {
                let frame = first + span * (f64::from(sample) * GOLDEN_RATIO).fract();
                pasts.push(Self { simulator, frame, points: points_fed(scene, simulator, frame)? });
            }
        }
        Ok(pasts)
    }

    pub fn confirm(&self, scene: &mut Scene) -> Result<()> {
        let Some(id) =
            scene.document.get(self.simulator).filter(|node| node.role().simulates()).map(|node| node.id.clone())
        else {
            return Ok(());
        };
        let now = points_fed(scene, self.simulator, self.frame)?;
        let is_near = |(before, now): (&DVec3, &DVec3)| before.distance(*now) <= TOLERANCE * (1.0 + before.length());
        let is_alike = now.len() == self.points.len() && self.points.iter().zip(&now).all(is_near);
        if !is_alike {
            return Err(Error::refused(format_args!("it would change what `{id}` is fed at earlier frames")));
        }
        Ok(())
    }
}

fn points_fed(scene: &mut Scene, simulator: Slot, frame: f64) -> Result<Vec<DVec3>> {
    let fed = scene.ask(simulator, |query| {
        let then = query.cache.contexts.intern(Context::default().at(frame));
        query.read_in(then, simulator, Facet::Feed).clone()
    })?;
    let Outcome::Feed(fed) = fed else { return Ok(Vec::new()) };
    let all =
        Geometry::instances(fed.feed.objects.iter().cloned().chain([(fed.feed.colliders.clone(), DAffine3::IDENTITY)]));
    within_limit(all.counts().elements(), scene.element_limit() / u64::from(SAMPLES))?;
    Ok(Copies::new(&all, DAffine3::IDENTITY, None).flat_map(|copy| copy.positions()).collect())
}
