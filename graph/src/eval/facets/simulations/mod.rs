//! The results of a simulation: what it is fed, its recording, and what that makes of its objects.

mod checkpoints;
mod passes;
mod recording;
mod ticks;
mod upstream;

pub use recording::Recording;

use crate::document::{Document, NodeRecord, Slot, Wire};
use crate::eval::Evaluator;
use crate::eval::engine::{Query, confine};
use crate::eval::facets::{Facet, ObjectResult, Outcome};
use crate::eval::loops::{Of, Part, Rules};
use crate::kind::simulation::Feed;
use crate::kind::{Role, RoleInput, ValueContext};
use crate::{ErrorKind, Geometry, Object};
use recording::Setup;
use std::sync::{Arc, PoisonError};

/// A simulation runs in the world, so it reads where it stands.
pub fn declare_reads(node: &NodeRecord, rules: &mut Rules) {
    if node.role().simulates() {
        rules.add(Part::Own, Of::Itself, Part::World);
    }
}

/// And where its colliders stand.
pub fn carried_by(source: &NodeRecord, reader: &NodeRecord, wire: Wire) -> Option<&'static [Part]> {
    if wire.input == reader.port(RoleInput::Colliders) {
        Some(super::values::carried_by(source, reader, wire, true))
    } else {
        None
    }
}

/// What to do instead, if a loop runs through two simulations.
pub fn advice_on_loop(document: &Document, nodes: &[Slot]) -> Option<String> {
    let mut simulators = nodes.iter().filter(|&&slot| matches!(document[slot].role(), Role::Simulator(Some(_))));
    let first = simulators.next()?;
    simulators.find(|other| *other != first)?;
    let kind = document[*first].kind.name();
    Some(format!("For two bodies to push each other, hold both in one {kind}, with `self_collision`"))
}

/// A feed, with the node of each of its objects.
#[derive(PartialEq)]
pub struct SampledFeed {
    pub objects: Vec<Slot>,
    pub feed: Feed,
}

impl Evaluator {
    /// The frames that each simulation has been through.
    pub fn recorded_frames(&self, document: &Document) -> Vec<[f64; 2]> {
        let simulators = document.iter().filter(|(_, node)| node.role().simulates());
        let frames = |(slot, _)| match self.settled(slot, Facet::Recording) {
            Outcome::Recording(recording) => recording.lock().ok()?.frames(),
            _ => None,
        };
        simulators.filter_map(frames).collect()
    }
}

impl Query<'_> {
    /// The object's share of what the simulation draws.
    pub fn simulate(&mut self, simulator: Slot, before: ObjectResult) -> ObjectResult {
        let object = self.key.slot;
        let Outcome::Objects(objects) = self.read(simulator, Facet::Simulated) else {
            return ObjectResult { fault: before.fault.or(Some(simulator)), ..before };
        };
        ObjectResult { geometry: objects.get(&object).cloned().unwrap_or(before.geometry), ..before }
    }

    pub fn compute_feed(&mut self) -> Option<Outcome> {
        let slot = self.key.slot;
        let document = self.document;
        let world = self.read(slot, Facet::World).matrix();
        let arguments = self.arguments(slot, slot);
        let (objects, placed) = self.objects_beneath(slot, world).into_iter().unzip();
        let mut colliders = Vec::new();
        let mut wired: Vec<Option<Object>> = Vec::new();
        if !self.node().role().steps_by_module() {
            wired = self.role_input(slot, RoleInput::Colliders);
        }
        for collider in wired.iter().flatten().filter_map(|object| document.slot_of(object.id())) {
            let context = self.context_of(self.key.context, collider)?;
            let geometry = self.read_in(context, collider, Facet::Gathered).geometry();
            let world = self.read_in(context, collider, Facet::World).matrix();
            colliders.push((geometry, world));
        }
        self.ready()?;
        Some(match arguments {
            Ok(arguments) => Outcome::Feed(Arc::new(SampledFeed {
                objects,
                feed: Feed { arguments, objects: placed, colliders: Geometry::instances(colliders) },
            })),
            Err(error) => self.fail(&error),
        })
    }

    pub fn compute_simulated(&mut self) -> Option<Outcome> {
        let slot = self.key.slot;
        let recording = self.read(slot, Facet::Recording).clone();
        let fed = self.read(slot, Facet::Feed).clone();
        let frame = self.frame();
        let fps = self.fps();
        let first = self.role_input::<f64>(slot, RoleInput::StartFrame);
        let last = self.role_input::<f64>(slot, RoleInput::EndFrame);
        let megabytes = self.role_input::<f64>(slot, RoleInput::CacheMegabytes);
        self.ready()?;
        let (Role::Simulator(start), Outcome::Recording(recording), Outcome::Feed(fed)) =
            (self.node().kind.role, recording, fed)
        else {
            return Some(Outcome::Nothing);
        };
        let mut recording = recording.lock().unwrap_or_else(PoisonError::into_inner);
        let setup = Setup {
            document: self.document,
            settings: self.settings,
            edits: self.cache.edits,
            slot,
            invocation: self.context().invocation.clone(),
            start,
            fps,
            first,
            budget: (megabytes * 1e6) as usize,
        };
        let played = confine(|| Recording::play(&mut recording, &setup, frame.min(last), &fed.feed));
        self.dependencies.ran += fed.objects.len() as u64;
        match played {
            Ok(played) => {
                for warning in played.warnings {
                    self.warn(slot, warning);
                }
                Some(Outcome::Objects(Arc::new(fed.objects.iter().copied().zip(played.objects).collect())))
            }
            Err(error) if error.kind() == ErrorKind::Cancelled => None,
            Err(error) => Some(self.fail(&error)),
        }
    }
}
