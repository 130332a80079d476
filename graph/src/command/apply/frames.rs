//! What Apply does to the frames that are not the current one.
//!
//! The document before and the document after go through the frames side by side, and through each clip, in caches of
//! their own. Where nothing that the Apply can reach is animated, none of that runs.

use super::affected::affected_by;
use super::animation::{choosers, key_frames, other_clips};
use super::comparison::{Comparison, Difference, Moment, Subject};
use super::samples;
use crate::document::{Document, Slot};
use crate::eval::{Evaluator, Facet, Query, Settings};
use crate::{Result, Scene};
use rustc_hash::FxHashSet;
use std::ops::RangeInclusive;
use std::sync::Arc;

/// Frames are tried until this many points and faces have been compared, but no fewer than these and the keys.
const BUDGET: u64 = 8_000_000;
const FEWEST_FRAMES: usize = 8;
const MOST_KEYS: usize = 64;
/// What a node, or a run of a body, counts as beside its points and faces.
const COST_OF_A_NODE: u64 = 50;
/// A frame of a simulation costs this many times the comparison of its result.
const COST_OF_SIMULATING: u64 = 20;

/// The scene before an Apply, and the nodes in it that are animated and may be changed.
pub struct OtherFrames {
    pub document: Document,
    subjects: Vec<Subject>,
    /// Each node that chooses a clip, with the nodes that it moves.
    choosers: Vec<(Slot, FxHashSet<Slot>)>,
    /// The nodes that a simulation moves.
    simulated: FxHashSet<Slot>,
    /// The frames at which the subjects may turn.
    keys: Vec<f64>,
}

impl OtherFrames {
    /// `None` if all frames are alike in all that the modifier can change.
    pub fn before_applying(modifier: Slot, scene: &mut Scene) -> Result<Option<Self>> {
        scene.settle()?;
        let Scene { document, evaluator, .. } = &*scene;
        let affected = affected_by(document, modifier);
        let choosers = choosers(document);
        let varies = varying(evaluator, &choosers);
        let is_animated = |&slot: &Slot| {
            document[slot].role().holds() && Facet::settled(document, slot).any(|facet| varies(slot, facet))
        };
        let animated = at_and_beneath(document, affected.iter().copied().filter(is_animated));
        if animated.is_empty() {
            return Ok(None);
        }
        let keys = key_frames(document, evaluator.sources_of(document, &animated), scene.frame());
        let shown = affected.into_iter().filter(|slot| animated.contains(slot) && document[*slot].role().is_shown());
        let subject = |slot: Slot| Subject {
            slot,
            drawn: evaluator.settled(slot, Facet::Drawn).clone(),
            changed_shape: varies(slot, Facet::Drawn),
        };
        let moved_by = |sources: &[Slot], facet| {
            let dependents = evaluator.dependents(sources, facet).into_iter();
            let tops = dependents.filter(|(slot, facet)| facet.is_settled() && document.get(*slot).is_some());
            at_and_beneath(document, tops.map(|(slot, _)| slot))
        };
        let simulators = document.iter().filter(|(_, node)| node.role().simulates()).map(|(slot, _)| slot);
        Ok(Some(Self {
            document: document.clone(),
            keys,
            subjects: shown.map(subject).collect(),
            choosers: choosers.iter().map(|&chooser| (chooser, moved_by(&[chooser], Facet::Own))).collect(),
            simulated: moved_by(&Vec::from_iter(simulators), Facet::Simulated),
        }))
    }

    /// The nodes that the settled scene draws differently, among those that are `wanted`.
    ///
    /// `followers` are those that were baked through a modifier.
    pub fn differences(
        &self,
        scene: &Scene,
        followers: &FxHashSet<Slot>,
        is_wanted: impl Fn(Slot) -> bool,
    ) -> Result<Vec<Difference>> {
        let varies = varying(&scene.evaluator, &choosers(&scene.document));
        let compare = |subject @ &Subject { slot, .. }| {
            Comparison::new(subject, scene, varies(slot, Facet::Drawn), followers.contains(&slot))
        };
        let mut all = Vec::from_iter(self.subjects.iter().filter(|subject| is_wanted(subject.slot)).map(compare));
        let mut take = Take::new([&self.document, &scene.document], scene, None, BUDGET);
        self.play(&mut take, scene.frame(), &scene.frame_range(), all.iter_mut())?;

        for (chooser, moved) in &self.choosers {
            let clips = other_clips(&self.document, *chooser);
            for clip in &clips {
                let mut open = Vec::from_iter(all.iter_mut().filter(|own| moved.contains(&own.slot())));
                open.retain(|comparison| comparison.is_open());
                if open.is_empty() {
                    break;
                }
                let [before, after] = [&self.document, &scene.document].map(|document| clip.playing_in(document));
                let budget = BUDGET / (self.choosers.len() * clips.len()) as u64;
                let mut take = Take::new([&before, &after], scene, Some(clip.name.clone()), budget);
                self.play(
                    &mut take,
                    0.0,
                    &(0..=(clip.seconds * scene.fps()).ceil().max(0.0) as i32),
                    open.into_iter(),
                )?;
            }
        }
        Ok(all.into_iter().filter_map(Comparison::into_difference).collect())
    }

    /// Each node is tried at the frames that it can afford.
    fn play<'c, 's: 'c>(
        &self,
        take: &mut Take,
        now: f64,
        range: &RangeInclusive<i32>,
        comparisons: impl Iterator<Item = &'c mut Comparison<'s>>,
    ) -> Result<()> {
        let (simulated, keyed): (Vec<_>, Vec<_>) = comparisons.partition(|own| self.simulated.contains(&own.slot()));
        let (rigid, deforming): (Vec<_>, Vec<_>) = keyed.into_iter().partition(|own| own.is_rigid());
        let keys = &self.keys[..self.keys.len().min(MOST_KEYS)];
        let frames = [keys, &samples::spread(now, range), &self.keys[keys.len()..]].concat();
        take.go_through(&frames, keys.len() + FEWEST_FRAMES, take.budget, rigid)?;
        take.go_through(&frames, keys.len() + FEWEST_FRAMES, take.budget, deforming)?;
        take.go_through(&samples::outward(now, range), FEWEST_FRAMES, take.budget / COST_OF_SIMULATING, simulated)
    }
}

/// Tells whether a result changes with the frame, or with the clip that one of the `choosers` plays.
fn varying<'a>(evaluator: &'a Evaluator, choosers: &[Slot]) -> impl Fn(Slot, Facet) -> bool + use<'a> {
    let by_clips = evaluator.dependents(choosers, Facet::Own);
    move |slot, facet| evaluator.is_result_timed(slot, facet) || by_clips.contains(&(slot, facet))
}

fn at_and_beneath(document: &Document, tops: impl Iterator<Item = Slot>) -> FxHashSet<Slot> {
    let mut found = FxHashSet::default();
    for top in tops {
        let new = Vec::from_iter(document.subtree_entering(top, |slot| !found.contains(&slot)));
        found.extend(new);
    }
    found
}

/// The document before and the document after, which go through time without disturbing the scene's own results.
struct Take<'a> {
    sides: [(&'a Document, Evaluator); 2],
    clip: Option<Arc<str>>,
    budget: u64,
}

impl<'a> Take<'a> {
    fn new(documents: [&'a Document; 2], scene: &Scene, clip: Option<Arc<str>>, budget: u64) -> Self {
        let settings = Settings { keeps_times: false, ..scene.evaluator.settings.clone() };
        Self { sides: documents.map(|document| (document, Evaluator::new(document, settings.clone()))), clip, budget }
    }

    fn go_through(&mut self, frames: &[f64], fewest: usize, budget: u64, mut open: Vec<&mut Comparison>) -> Result<()> {
        let mut spent = 0u64;
        for (index, &frame) in frames.iter().enumerate() {
            if open.is_empty() || index >= fewest && spent > budget {
                break;
            }
            let mut look = |side: usize| {
                let (document, evaluator) = &mut self.sides[side];
                let ran = evaluator.ran;
                evaluator.seek(frame);
                let of_each = |query: &mut Query| Vec::from_iter(open.iter().map(|own| own.appearance(side, query)));
                let seen = evaluator.ask(document, Slot::ROOT, of_each);
                spent = spent.saturating_add((evaluator.ran - ran) * COST_OF_A_NODE);
                seen
            };
            let before = look(0)?;
            let after = look(1)?;
            let moment = Moment { frame, clip: self.clip.clone() };
            for ((comparison, before), after) in open.iter_mut().zip(before).zip(after) {
                let compared = before.as_ref().filter(|_| !comparison.is_rigid());
                let elements = compared.map_or(0, |seen| seen.geometry.counts().elements());
                spent = spent.saturating_add(elements).saturating_add(COST_OF_A_NODE);
                comparison.compare(&moment, before.as_ref(), after.as_ref())?;
            }
            open.retain(|comparison| comparison.is_open());
        }
        Ok(())
    }
}
