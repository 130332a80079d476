//! A simulation whose state is geometry, which passes through a module once in each frame.
//!
//! The state is in the world, so that it falls down and meets other geometry wherever its object stands.

use super::checkpoints::Checkpoints;
use super::recording::{Played, Setup, whole_if_near};
use crate::eval::Evaluator;
use crate::eval::engine::{Note, Query};
use crate::eval::facets::Facet;
use crate::geometry::GeometryInternals;
use crate::kind::interface::TIMESTEP;
use crate::kind::simulation::Feed;
use crate::placement::invert;
use crate::{Error, Geometry, Limit, Result, Value};
use glam::DAffine3;

/// Warnings often name a count or a place, and so differ in every frame.
const MOST_WARNINGS: usize = 3;

pub struct Passes(Checkpoints<Played>);

impl Passes {
    pub fn start(setup: &Setup, sampler: &mut Evaluator) -> Result<Self> {
        let fed = setup.feed_at(sampler, setup.first)?;
        let objects = fed.feed.objects.iter().map(|(geometry, world)| geometry.clone().placed(*world)).collect();
        let first = Played { objects, warnings: Vec::new() };
        let bytes_of = |state: &Played| {
            let bytes: u64 = state.objects.iter().map(|object| object.bytes_beside(&Geometry::default())).sum();
            size_of::<Played>() + bytes as usize
        };
        Ok(Self(Checkpoints::new(first, 1, bytes_of)))
    }

    pub fn frames_reached(&self) -> f64 {
        self.0.reached as f64
    }

    pub fn play(&mut self, frame: f64, now: &Feed, setup: &Setup, sampler: &mut Evaluator) -> Result<Played> {
        if frame < setup.first {
            return Ok(Played::unchanged(now));
        }
        let passes = whole_if_near(frame - setup.first) as u64;
        setup.settings.host.limits().check(Limit::Frames, passes)?;
        let step = |state: &mut Played, iteration: u64| advance(state, iteration, setup, sampler);
        let state = self.0.go_to(passes, setup.budget, &setup.settings.monitor, step)?;
        let collapsed = || Error::refused("an object is collapsed by its scale, so it cannot hold what is simulated");
        let in_own_space = |(geometry, (_, world)): (&Geometry, &(Geometry, DAffine3))| {
            Ok(geometry.clone().placed(invert(world).ok_or_else(collapsed)?))
        };
        let objects = state.objects.iter().zip(&now.objects).map(in_own_space).collect::<Result<_>>()?;
        Ok(Played { objects, warnings: state.warnings.clone() })
    }
}

fn advance(state: &mut Played, iteration: u64, setup: &Setup, sampler: &mut Evaluator) -> Result<()> {
    let frame = setup.first + (iteration + 1) as f64;
    let (passed, notes) = setup.ask_at(sampler, frame, |query| {
        let passed = query.pass_objects(&state.objects, iteration, setup);
        // Only what this pass has read is kept, for the next to share.
        query.cache.unpin_all_but(query.dependencies.reads.iter().copied().collect());
        (passed, query.notes_of_pass())
    })?;
    for Note { node, is_error, message } in notes {
        let id = &setup.document[node].id;
        if is_error {
            return Err(Error::refused(format_args!("`{id}` fails at frame {frame}: {message}")));
        }
        let is_new = !state.warnings.iter().any(|earlier| earlier.ends_with(&message));
        if is_new && state.warnings.len() < MOST_WARNINGS {
            state.warnings.push(format!("`{id}` warns at frame {frame}: {message}"));
        }
    }
    state.objects = passed.map_err(|error| error.at(format_args!("at frame {frame}")))?;
    Ok(())
}

impl Query<'_> {
    fn pass_objects(&mut self, objects: &[Geometry], iteration: u64, setup: &Setup) -> Result<Vec<Geometry>> {
        let node = &self.document[setup.slot];
        let world = self.read(setup.slot, Facet::World).matrix();
        let mut arguments = self.arguments(setup.slot, setup.slot)?;
        for (_, argument) in node.kind.own_input_ids().zip(&mut arguments).filter(|(port, _)| node.reads_placed(*port))
        {
            if let Value::Geometry(geometry) = argument {
                *geometry = geometry.clone().placed(world);
            }
        }
        let (Some(passage), Some(())) = (self.passage_of(setup.slot)?, self.ready()) else {
            return Ok(objects.to_vec());
        };
        let given = self.document.given_parameters(setup.slot, &arguments).into_iter();
        let timestep = passage.offer(TIMESTEP, setup.fps.recip());
        let given = Vec::from_iter(given.map(|(label, _, value)| (label, value)).chain(timestep));
        let pass =
            |object: &Geometry| self.pass(&passage, object.clone(), iteration, given.clone()).unwrap_or_default();
        Ok(objects.iter().map(pass).collect())
    }

    /// What has gone wrong in the module, and what has failed on the way into it.
    fn notes_of_pass(&self) -> Vec<Note> {
        let mut notes = self.cache.notes_with_a_part_in(&self.dependencies.reads);
        notes.retain(|note| note.is_error || Facet::is_inside_callee(self.document, note.node));
        notes.sort_unstable();
        notes.into_iter().chain(&self.dependencies.notes).cloned().collect()
    }
}
