//! The results of a simulation: what it is fed, its recording, and what that makes of its objects.

use super::attempt::Attempt;
use super::key::{Facet, Facts, Outcome};
use super::recording::{Recording, Take};
use crate::document::{Part, Slot};
use crate::kind::simulation::{CACHE, COLLIDERS, FRAMES, Feed};
use crate::kind::{Role, Surroundings};
use crate::{ErrorKind, Geometry, Object};
use std::sync::{Arc, PoisonError};

#[derive(PartialEq)]
pub struct Fed {
    pub objects: Vec<Slot>,
    pub feed: Feed,
}

impl Attempt<'_> {
    pub fn compute_feed(&mut self) -> Option<Outcome> {
        let (slot, document) = (self.key.slot, self.document);
        let (world, arguments) = (self.read(slot, Facet::World).matrix(), self.arguments(slot, slot));
        let (objects, placed) = self.objects_beneath(slot, world).into_iter().unzip();
        let mut colliders = Vec::new();
        for collider in self
            .input_as::<Vec<Option<Object>>>(slot, COLLIDERS)
            .iter()
            .flatten()
            .filter_map(|own| document.slot_of(own.id()))
        {
            let context = self.context_of(self.key.context, collider)?;
            colliders.push((
                self.read_in(context, collider, Facet::Gathered).geometry(),
                self.read_in(context, collider, Facet::World).matrix(),
            ));
        }
        self.ready()?;
        Some(match arguments {
            Ok(arguments) => Outcome::Feed(Arc::new(Fed {
                objects,
                feed: Feed { arguments, objects: placed, colliders: Geometry::instances(colliders) },
            })),
            Err(error) => self.fail(&error),
        })
    }

    /// Its results at other times are not kept here, so it depends on all that the document lets it read.
    pub fn compute_recording(&mut self) -> Outcome {
        for (slot, part) in self.document.upstream_of_shape(self.key.slot) {
            let role = self.document[slot].role();
            self.trace.varies |= matches!(role, Role::Parameter | Role::Instance);
            let facts = match part {
                Part::Own | Part::Effect => Facts::OWN,
                Part::Enabled => Facts::ENABLED,
                Part::Placement | Part::Pivot | Part::Local | Part::Handle => Facts::PLACEMENT,
                Part::World if role.is_definition() => Facts::HELD,
                Part::World => Facts::HOLDER,
                Part::Shown => Facts::LOOK.with(Facts::HELD),
                Part::Drawing | Part::Results => Facts::OWN.with(Facts::HELD),
                Part::Origin | Part::Content | Part::Pose | Part::Given => Facts::HELD,
            };
            self.watch(slot, facts);
        }
        Outcome::Recording(Arc::default())
    }

    pub fn compute_simulated(&mut self) -> Option<Outcome> {
        let slot = self.key.slot;
        let [recording, fed] = [Facet::Recording, Facet::Feed].map(|facet| self.read(slot, facet).clone());
        let (frame, fps) = (self.frame(), self.fps());
        let ([first, last], megabytes) =
            (FRAMES.map(|port| self.input_as::<f64>(slot, port)), self.input_as::<f64>(slot, CACHE));
        self.ready()?;
        let (Role::Simulator(start), Outcome::Recording(recording), Outcome::Feed(fed)) =
            (self.node().kind.role, recording, fed)
        else {
            return Some(Outcome::Nothing);
        };
        let mut recording = recording.lock().unwrap_or_else(PoisonError::into_inner);
        let take = Take {
            document: self.document,
            settings: self.settings,
            edits: self.cache.edits,
            slot,
            entered: self.context().entered.clone(),
            start,
            fps,
            first,
            budget: (megabytes * 1e6) as usize,
        };
        let drawn = super::job::confine(|| Recording::play(&mut recording, &take, frame.min(last), &fed.feed));
        self.trace.ran += fed.objects.len() as u64;
        recording.warnings.iter().for_each(|warning| self.note(slot, false, warning));
        match drawn {
            Ok(drawn) => Some(Outcome::Objects(Arc::new(fed.objects.iter().copied().zip(drawn).collect()))),
            Err(error) if error.kind() == ErrorKind::Cancelled => None,
            Err(error) => Some(self.fail(&error)),
        }
    }
}
