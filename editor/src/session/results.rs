//! What the worker hands to the panels.

use super::SpreadsheetData;
use super::cage::CageResult;
use super::health::SelectionHealth;
use crate::Id;
use crate::drawing::{Bone, Drawing, Highlight, Marker};
use nestwire_graph::{EvaluatedNode, Evaluation, Result, Scene, Times, Value, Version};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// A node and one of its ports.
pub type PortRef = (Id, String);

/// All that results depend on.
#[derive(Clone, Copy, PartialEq)]
pub struct SceneState {
    version: Version,
    frame: f64,
}

impl SceneState {
    pub fn of(scene: &Scene) -> Self {
        Self { version: scene.version(), frame: scene.frame() }
    }
}

/// What is drawn, and how.
#[derive(Clone, Default, PartialEq)]
pub struct DrawOptions {
    pub module: Option<Id>,
    pub is_2d: bool,
    pub preview: Option<PortRef>,
    pub heat: Option<String>,
    /// The active node, while elements are picked.
    pub picked_from: Option<Id>,
}

#[derive(Clone, Default)]
pub struct Results {
    pub draw_options: DrawOptions,
    /// What the last whole evaluation was of.
    pub evaluated: Option<SceneState>,
    pub drawing: Arc<Drawing>,
    pub highlight: Arc<Highlight>,
    pub markers: Arc<[Marker]>,
    pub bones: Arc<[Bone]>,
    /// The first and the last frame that each simulation has cached.
    pub cached: Vec<[f64; 2]>,
    /// What the active node draws.
    pub active: Option<EvaluatedNode>,
    pub spreadsheet: Option<Arc<SpreadsheetData>>,
    /// Only while it is shown.
    pub health: Option<Arc<SelectionHealth>>,
    /// Only while elements are picked.
    pub cage: Option<Arc<CageResult>>,
    pub diagnostics: Arc<NodeMessages>,
    pub times: Arc<Times>,
    pub values: FxHashMap<PortRef, Result<Value>>,
    /// Why the drawing is not whole.
    pub problem: Option<String>,
}

pub struct NodeMessage {
    pub is_error: bool,
    pub message: String,
}

/// The first error of each node, or else its first warning.
#[derive(Default)]
pub struct NodeMessages {
    pub by_node: FxHashMap<Id, NodeMessage>,
    pub failed: Vec<Id>,
}

impl From<Evaluation> for NodeMessages {
    fn from(evaluation: Evaluation) -> Self {
        let mut diagnostics = Self {
            failed: evaluation.errors.iter().map(|error| error.node.as_str().into()).collect(),
            ..Self::default()
        };
        diagnostics.failed.dedup();
        for (is_error, found) in [(true, evaluation.errors), (false, evaluation.warnings)] {
            for diagnostic in found {
                diagnostics
                    .by_node
                    .entry(diagnostic.node.into())
                    .or_insert(NodeMessage { is_error, message: diagnostic.message });
            }
        }
        diagnostics
    }
}

impl NodeMessage {
    pub fn color(&self) -> egui::Color32 {
        if self.is_error { crate::theme::ERROR } else { crate::theme::WARNING }
    }
}
