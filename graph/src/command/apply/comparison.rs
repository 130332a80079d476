//! One node before and after an Apply, frame by frame.

use super::appearance::{Appearance, looks_alike};
use crate::document::Slot;
use crate::eval::{Facet, Outcome, Query};
use crate::{ErrorKind, Result, Scene};
use std::fmt::{self, Display, Formatter};
use std::sync::Arc;

/// More copies than this are not compared one by one, and count as changed unless they are the same.
const MOST_COPIES: u64 = 1_000_000;

/// A node as it was before.
pub struct Subject {
    pub slot: Slot,
    /// What it drew at the current frame.
    pub drawn: Outcome,
    /// Whether that was animated. If not, no frame has to make it again.
    pub changed_shape: bool,
}

#[derive(Clone)]
pub struct Moment {
    pub frame: f64,
    /// If it is another than the one that plays.
    pub clip: Option<Arc<str>>,
}

impl Display for Moment {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "frame {}", self.frame)?;
        self.clip.as_ref().map_or(Ok(()), |clip| write!(f, " of the clip {clip:?}"))
    }
}

/// A node that is drawn differently at some moment.
pub struct Difference {
    pub slot: Slot,
    pub moment: Moment,
    /// For one that was baked through an animated modifier, and whose points are off: furthest at `moment`.
    pub drift: Option<Drift>,
}

/// The greatest distances from where a shape used to be.
#[derive(Clone, Copy, Default)]
pub struct Drift {
    pub distance: f64,
    /// What that would have been, had the shape been frozen.
    pub if_frozen: f64,
}

pub struct Comparison<'a> {
    subject: &'a Subject,
    /// What it draws before and after, where that is the same at all frames.
    still: [Option<&'a Outcome>; 2],
    difference: Option<Moment>,
    drift: Option<Drift>,
}

impl<'a> Comparison<'a> {
    /// `scene` is as the Apply has left it.
    pub fn new(subject: &'a Subject, scene: &'a Scene, changes_shape: bool, measures_drift: bool) -> Self {
        let before = if subject.changed_shape { None } else { Some(&subject.drawn) };
        let after = match scene.document.get(subject.slot) {
            Some(node) if node.role().draws() && changes_shape => None,
            Some(node) if node.role().draws() => Some(scene.evaluator.settled(subject.slot, Facet::Drawn)),
            _ => Some(&Outcome::Nothing),
        };
        let drift = if measures_drift { Some(Drift::default()) } else { None };
        Self { subject, still: [before, after], difference: None, drift }
    }

    pub fn slot(&self) -> Slot {
        self.subject.slot
    }

    /// Whether its geometry is the same at all frames, both before and after.
    pub fn is_rigid(&self) -> bool {
        self.still.iter().all(Option::is_some)
    }

    /// Whether more frames could tell more.
    pub fn is_open(&self) -> bool {
        self.difference.is_none() || self.drift.is_some()
    }

    /// `side` is 0 for before, and 1 for after.
    pub fn appearance(&self, side: usize, query: &mut Query) -> Option<Appearance> {
        let slot = self.slot();
        let role = query.document.get(slot)?.role();
        let world = query.read(slot, Facet::World).matrix();
        let scope = query.read(slot, Facet::Scope).scope();
        let drawn = self.still[side].cloned().unwrap_or_else(|| query.read(slot, Facet::Drawn).clone());
        // An instance's call is left out: equal calls say nothing of a module that has changed.
        let own = if role.is_shown() && !role.draws() { query.read(slot, Facet::Own) } else { &Outcome::Nothing };
        Appearance::even_if_hidden(world, scope, &drawn, own)
    }

    pub fn compare(&mut self, moment: &Moment, before: Option<&Appearance>, after: Option<&Appearance>) -> Result<()> {
        let has_same_shape = match looks_alike(before, after, MOST_COPIES) {
            Err(error) if error.kind() == ErrorKind::Limit => false,
            verdict => verdict?,
        };
        let both = before.zip(after);
        let is_alike = has_same_shape && (self.is_rigid() || both.is_none_or(|(a, b)| a.has_attributes_of(b)));
        if !is_alike {
            self.difference.get_or_insert_with(|| moment.clone());
        }
        if let (Some(drift), Some((before, after))) = (&mut self.drift, both) {
            let frozen = after.with_geometry(self.subject.drawn.geometry());
            drift.if_frozen = drift.if_frozen.max(before.distance_to(&frozen));
            let distance = if has_same_shape { 0.0 } else { before.distance_to(after) };
            if distance > drift.distance {
                drift.distance = distance;
                self.difference = Some(moment.clone());
            }
        }
        Ok(())
    }

    pub fn into_difference(self) -> Option<Difference> {
        let drift = self.drift.filter(|drift| drift.distance > 0.0);
        Some(Difference { slot: self.slot(), moment: self.difference?, drift })
    }
}
