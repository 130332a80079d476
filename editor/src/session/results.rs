//! What the worker hands to the panels.

use crate::Id;
use crate::viewport::{Bone, Drawing, Highlight, Marker};
use nestwire_graph::{Evaluation, Result, Scene, Times, Value, Version};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// A node and one of its ports.
pub type Probe = (Id, String);

/// All that results depend on.
#[derive(Clone, Copy, PartialEq)]
pub struct State(Version, f64);

impl State {
    pub fn of(scene: &Scene) -> Self {
        Self(scene.version(), scene.frame())
    }
}

/// What is drawn, and how.
#[derive(Clone, Default, PartialEq)]
pub struct Subject {
    pub module: Option<Id>,
    pub is_sheet: bool,
    pub preview: Option<Probe>,
    pub heat: Option<String>,
}

#[derive(Clone, Default)]
pub struct Results {
    pub subject: Subject,
    /// What the last whole evaluation was of.
    pub evaluated: Option<State>,
    pub drawing: Arc<Drawing>,
    pub highlight: Arc<Highlight>,
    pub markers: Arc<[Marker]>,
    pub bones: Arc<[Bone]>,
    /// The first and the last frame that each simulation has cached.
    pub cached: Vec<[f64; 2]>,
    /// What the active node draws, and its world matrix.
    pub active: Option<(Id, nestwire_graph::Geometry, glam::DAffine3)>,
    /// The least and the greatest value in the heat map.
    pub heat_range: Option<[f32; 2]>,
    pub notes: Arc<Notes>,
    pub times: Arc<Times>,
    pub values: FxHashMap<Probe, Result<Value>>,
    /// Why the picture is not whole.
    pub problem: Option<String>,
}

pub struct Note {
    pub is_error: bool,
    pub message: String,
}

/// The first error of each node, or else its first warning.
#[derive(Default)]
pub struct Notes {
    pub by_node: FxHashMap<Id, Note>,
    pub failed: Vec<Id>,
}

impl From<Evaluation> for Notes {
    fn from(evaluation: Evaluation) -> Self {
        let mut notes = Self {
            failed: evaluation.errors.iter().map(|error| error.node.as_str().into()).collect(),
            ..Self::default()
        };
        notes.failed.dedup();
        for (is_error, found) in [(true, evaluation.errors), (false, evaluation.warnings)] {
            for note in found {
                notes.by_node.entry(note.node.into()).or_insert(Note { is_error, message: note.message });
            }
        }
        notes
    }
}

impl Note {
    pub fn color(&self) -> egui::Color32 {
        if self.is_error { crate::theme::ERROR } else { crate::theme::WARNING }
    }
}
