//! What Apply does to the frames that are not the current one.
//!
//! The document before and the document after go through the frames side by side, each in a cache of its own, and
//! every node that is drawn differently is named. Where nothing that the Apply can reach is animated, none of that runs.

use super::affected::affected_by;
use super::appearance::{Appearance, looks_alike};
use super::samples;
use crate::document::{Document, Slot};
use crate::eval::{Evaluator, Facet, Outcome, Query, Settings};
use crate::{ErrorKind, Result, Scene};
use rustc_hash::FxHashSet;

/// Frames are tried until this many points and faces have been compared, but no fewer than these.
const BUDGET: u64 = 8_000_000;
const FEWEST_FRAMES: usize = 8;
/// What a node, or a run of a body, counts as beside its points and faces.
const COST_OF_A_NODE: u64 = 50;
/// A frame of a simulation costs this many times the comparison of its result.
const COST_OF_SIMULATING: u64 = 20;
/// More copies than this are not compared one by one, and count as changed unless they are the same.
const MOST_COPIES: u64 = 1_000_000;

/// The scene before an Apply, and the nodes in it that are animated and may be changed.
pub struct OtherFrames {
    document: Document,
    subjects: Vec<Subject>,
}

struct Subject {
    slot: Slot,
    /// What it drew at the current frame.
    drawn: Outcome,
    /// Whether that depended on time. If not, no frame has to make it again.
    changed_shape: bool,
}

/// A node that is drawn differently at some frame.
pub struct Difference {
    pub slot: Slot,
    pub frame: f64,
    /// For one that was baked through an animated modifier. `frame` is then where it is furthest off.
    pub drift: Option<Drift>,
}

/// The greatest distances from where a shape used to be.
#[derive(Clone, Copy, Default)]
pub struct Drift {
    pub distance: f64,
    /// What that would have been, had the shape been frozen.
    pub if_frozen: f64,
}

/// One subject on its way through the frames.
struct Comparison<'a> {
    subject: &'a Subject,
    /// What it draws before and after, where that is the same at all frames.
    still: [Option<&'a Outcome>; 2],
    difference: Option<f64>,
    drift: Option<Drift>,
}

/// A document that goes through time without disturbing the scene's own results.
pub struct Sampler<'a> {
    document: &'a Document,
    evaluator: Evaluator,
}

impl<'a> Sampler<'a> {
    fn new(document: &'a Document, scene: &Scene) -> Self {
        let settings = Settings { keeps_times: false, ..scene.evaluator.settings.clone() };
        Self { document, evaluator: Evaluator::new(document, settings) }
    }

    pub fn ask_at<T>(&mut self, frame: f64, question: impl FnMut(&mut Query) -> T) -> Result<T> {
        self.evaluator.seek(frame);
        self.evaluator.ask(self.document, Slot::ROOT, question)
    }
}

impl OtherFrames {
    /// `None` if all frames are alike in all that the modifier can change.
    pub fn before_applying(modifier: Slot, scene: &mut Scene) -> Result<Option<Self>> {
        scene.settle()?;
        let Scene { document, evaluator, .. } = &*scene;
        let mut animated = Vec::new();
        let mut seen = FxHashSet::default();
        for top in affected_by(document, modifier) {
            if document[top].role().holds() && !seen.contains(&top) && evaluator.is_timed_at(document, top) {
                let beneath = Vec::from_iter(document.subtree_entering(top, |slot| !seen.contains(&slot)));
                animated.extend(beneath.into_iter().filter(|&slot| seen.insert(slot)));
            }
        }
        if animated.is_empty() {
            return Ok(None);
        }
        let subject = |slot: Slot| Subject {
            slot,
            drawn: evaluator.settled(slot, Facet::Drawn).clone(),
            changed_shape: evaluator.is_result_timed(slot, Facet::Drawn),
        };
        let shown = animated.into_iter().filter(|&slot| document[slot].role().is_shown());
        Ok(Some(Self { document: document.clone(), subjects: shown.map(subject).collect() }))
    }

    pub fn document(&self) -> &Document {
        &self.document
    }

    pub fn sampler(&self, scene: &Scene) -> Sampler<'_> {
        Sampler::new(&self.document, scene)
    }

    /// The nodes that the settled scene draws differently. `followers` are those that were baked through a modifier.
    pub fn differences(&self, scene: &Scene, followers: &FxHashSet<Slot>) -> Result<Vec<Difference>> {
        let compare = |subject| Comparison::new(subject, scene, followers);
        let (mut rigid, mut deforming): (Vec<_>, Vec<_>) =
            self.subjects.iter().map(compare).partition(|comparison| comparison.still.iter().all(Option::is_some));
        let mut samplers = [self.sampler(scene), Sampler::new(&scene.document, scene)];
        let has_simulation = self.document.iter().any(|(_, node)| node.role().simulates());
        let spread = samples::spread(scene, has_simulation);
        go_through(&spread, BUDGET, &mut rigid, &mut samplers)?;
        if has_simulation {
            go_through(&samples::outward(scene), BUDGET / COST_OF_SIMULATING, &mut deforming, &mut samplers)?;
        } else {
            go_through(&spread, BUDGET, &mut deforming, &mut samplers)?;
        }
        let difference = |Comparison { subject, difference, drift, .. }| {
            Some(Difference { slot: subject.slot, frame: difference?, drift })
        };
        Ok(rigid.into_iter().chain(deforming).filter_map(difference).collect())
    }
}

fn go_through(frames: &[f64], budget: u64, all: &mut [Comparison], samplers: &mut [Sampler; 2]) -> Result<()> {
    let mut open = Vec::from_iter(all);
    let mut spent = 0u64;
    for (index, &frame) in frames.iter().enumerate() {
        if open.is_empty() || index >= FEWEST_FRAMES && spent > budget {
            break;
        }
        let mut look = |side: usize| {
            let sampler = &mut samplers[side];
            let ran = sampler.evaluator.ran;
            let of_each = |query: &mut Query| {
                Vec::from_iter(open.iter().map(|own| appearance(query, own.subject.slot, own.still[side])))
            };
            let seen = sampler.ask_at(frame, of_each);
            spent += (sampler.evaluator.ran - ran) * COST_OF_A_NODE;
            seen
        };
        let before = look(0)?;
        let after = look(1)?;
        for ((comparison, before), after) in open.iter_mut().zip(before).zip(after) {
            spent = spent.saturating_add(comparison.cost(before.as_ref()));
            comparison.take(frame, before.as_ref(), after.as_ref())?;
        }
        open.retain(|comparison| comparison.difference.is_none() || comparison.drift.is_some());
    }
    Ok(())
}

fn appearance(query: &mut Query, slot: Slot, still: Option<&Outcome>) -> Option<Appearance> {
    let role = query.document.get(slot)?.role();
    let world = query.read(slot, Facet::World).matrix();
    let scope = query.read(slot, Facet::Scope).scope();
    let drawn = still.cloned().unwrap_or_else(|| query.read(slot, Facet::Drawn).clone());
    // An instance's call is left out: equal calls say nothing of a module that has changed.
    let own = if role.is_shown() && !role.draws() { query.read(slot, Facet::Own) } else { &Outcome::Nothing };
    Appearance::new(world, scope, &drawn, own)
}

impl<'a> Comparison<'a> {
    fn new(subject: &'a Subject, scene: &'a Scene, followers: &FxHashSet<Slot>) -> Self {
        let slot = subject.slot;
        let before = if subject.changed_shape { None } else { Some(&subject.drawn) };
        let after = match scene.document.get(slot) {
            Some(node) if !node.role().draws() => Some(&Outcome::Nothing),
            Some(_) if scene.evaluator.is_result_timed(slot, Facet::Drawn) => None,
            _ => Some(scene.evaluator.settled(slot, Facet::Drawn)),
        };
        let drift = if followers.contains(&slot) { Some(Drift::default()) } else { None };
        Self { subject, still: [before, after], difference: None, drift }
    }

    fn cost(&self, seen: Option<&Appearance>) -> u64 {
        let is_rigid = self.still.iter().all(Option::is_some);
        let elements = seen.filter(|_| !is_rigid).map_or(0, |seen| seen.geometry.counts().elements());
        elements.saturating_add(COST_OF_A_NODE)
    }

    fn take(&mut self, frame: f64, before: Option<&Appearance>, after: Option<&Appearance>) -> Result<()> {
        let is_alike = match looks_alike(before, after, MOST_COPIES) {
            Err(error) if error.kind() == ErrorKind::Limit => false,
            verdict => verdict?,
        };
        if !is_alike {
            self.difference.get_or_insert(frame);
        }
        if let (Some(drift), Some(before), Some(after)) = (&mut self.drift, before, after) {
            let frozen = after.with_geometry(self.subject.drawn.geometry());
            drift.if_frozen = drift.if_frozen.max(before.distance_to(&frozen));
            let distance = before.distance_to(after);
            if !is_alike && distance > drift.distance {
                drift.distance = distance;
                self.difference = Some(frame);
            }
        }
        Ok(())
    }
}
