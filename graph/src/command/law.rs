//! The law of Apply: the current frame looks as before. It is checked on the result, so no special case can break it.

use crate::document::{Document, Slot};
use crate::error::within_limit;
use crate::eval::Facet;
use crate::geometry::Copies;
use crate::kind::{PortId, standard};
use crate::placement::close;
use crate::{Error, Fixture, Geometry, Material, Result, Scene, Type, Value};
use glam::DAffine3;
use rustc_hash::FxHashSet;
use std::sync::Arc;

/// What the scene drew, and what wires read, before a modifier was applied.
pub struct Evidence {
    sights: Vec<(Slot, Arc<str>, Option<Sight>)>,
    readings: Vec<(Slot, PortId, Value)>,
}

/// What one node adds to the picture.
struct Sight {
    world: DAffine3,
    geometry: Geometry,
    material: Option<Arc<Material>>,
    fixture: Option<Fixture>,
}

impl Evidence {
    pub fn before_applying(modifier: Slot, scene: &mut Scene) -> Result<Self> {
        scene.settle()?;
        let document = &scene.document;
        let shown = document.subtree(reach(document, modifier)).filter(|&slot| document[slot].role().is_placed());
        let sights = shown.map(|slot| (slot, document[slot].id.clone(), sight(scene, slot))).collect();

        let leaving = document.subtree(modifier).flat_map(|slot| document.wires_from(slot));
        let of_geometry =
            leaving.filter(|(reader, wire)| document[*reader].input_type(wire.input).item() == Type::Geometry);
        let inputs: Vec<_> = of_geometry.map(|(reader, wire)| (reader, wire.input)).collect();
        let read = |(reader, port)| Ok((reader, port, scene.ask(reader, |attempt| attempt.input(reader, port))?));
        Ok(Self { sights, readings: inputs.into_iter().map(read).collect::<Result<_>>()? })
    }

    /// That input may read something else, as long as the picture stays.
    pub fn excuse(&mut self, reader: Slot, port: PortId) {
        self.readings.retain(|reading| (reading.0, reading.1) != (reader, port));
    }

    pub fn confirm(self, scene: &mut Scene) -> Result<()> {
        scene.settle()?;
        let limit = scene.evaluator.settings.limit;
        for (reader, port, before) in self.readings {
            if scene.document.get(reader).is_some_and(|record| record.is_wired(port)) {
                let now = scene.ask(reader, |attempt| attempt.input(reader, port))?;
                if !Sight::of_value(&before).looks_like(&Sight::of_value(&now), limit)? {
                    let input = scene.document[reader].input_path(port);
                    return Err(Error::refused(format_args!("{input} reads geometry that this would change")));
                }
            }
        }
        for (slot, id, before) in self.sights {
            let is_same = match (before, scene.document.get(slot).and_then(|_| sight(scene, slot))) {
                (Some(before), Some(now)) => before.looks_like(&now, limit)?,
                (before, now) => before.is_none() && now.is_none(),
            };
            if !is_same {
                return Err(Error::refused(format_args!("it would change how `{id}` is drawn")));
            }
        }
        Ok(())
    }
}

/// The node outside of which applying a modifier can change nothing.
fn reach(document: &Document, modifier: Slot) -> Slot {
    let acts_on_it = |slot: &Slot| document[*slot].role().is_modifier();
    let outermost = document.upward(modifier).filter(acts_on_it).last().unwrap_or(modifier);
    let is_read_whole =
        |slot| document.wires_from(slot).any(|(_, wire)| [standard::OBJECT, standard::GEOMETRY].contains(&wire.output));
    let inside: FxHashSet<Slot> = document.subtree(outermost).collect();
    let leaves = |slot: &Slot| document.wires_from(*slot).any(|(reader, _)| !inside.contains(&reader));
    let has_readers = inside.iter().any(leaves) || document.upward(outermost).any(is_read_whole);
    if has_readers { Slot::ROOT } else { outermost }
}

fn sight(scene: &Scene, slot: Slot) -> Option<Sight> {
    let evaluator = &scene.evaluator;
    let (scope, geometry) =
        (evaluator.settled(slot, Facet::Scope).scope(), evaluator.settled(slot, Facet::Drawn).geometry());
    let fixture = evaluator.settled(slot, Facet::Own).fixture();
    let is_seen = scope.visible && (fixture.is_some() || !geometry.is_empty());
    is_seen.then(|| Sight { world: *evaluator.worlds.get(slot), geometry, material: scope.material, fixture })
}

impl Sight {
    fn of_value(value: &Value) -> Self {
        let parts = value.to::<Vec<Geometry>>().or_else(|| Some(vec![value.to()?])).unwrap_or_default();
        let geometry = Geometry::instances(parts.into_iter().map(|part| (part, DAffine3::IDENTITY)));
        Self { world: DAffine3::IDENTITY, geometry, material: None, fixture: None }
    }

    fn looks_like(&self, other: &Self, limit: u64) -> Result<bool> {
        let stands_alike = close(&self.world, &other.world, 1e-9);
        if self.fixture.is_some() || other.fixture.is_some() {
            return Ok(stands_alike && self.fixture == other.fixture);
        }
        if stands_alike && self.material == other.material && self.geometry == other.geometry {
            return Ok(true);
        }
        within_limit(self.geometry.counts().objects, limit)?;
        let [before, now] =
            [self, other].map(|sight| Copies::new(&sight.geometry, sight.world, sight.material.as_ref()));
        Ok(self.geometry.counts() == other.geometry.counts()
            && before.zip(now).all(|(before, now)| before.looks_like(&now)))
    }
}
