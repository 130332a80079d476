//! The health of what the selected nodes draw, worked out by the worker.

use super::results::SceneState;
use crate::Id;
use nestwire_graph::{ErrorKind, EvaluatedScene, Result, Scene};
use nestwire_nodes::health::{Report, reports};
use rustc_hash::FxHashSet;
use std::sync::Arc;

pub struct SelectionHealth {
    state: SceneState,
    selection: Arc<Vec<Id>>,
    /// Of all their objects together, unless none has faces.
    pub report: Result<Option<Report>>,
}

impl SelectionHealth {
    /// The last one, if it still holds. There is none while the scene may not be evaluated.
    pub fn of(scene: &mut Scene, selection: &Arc<Vec<Id>>, last: Option<Arc<Self>>) -> Option<Arc<Self>> {
        let state = SceneState::of(scene);
        if last.as_ref().is_some_and(|last| last.state == state && last.selection == *selection) {
            return last;
        }
        let report = report(scene, selection);
        let is_cancelled = report.as_ref().is_err_and(|error| error.kind() == ErrorKind::Cancelled);
        (!is_cancelled).then(|| Arc::new(Self { state, selection: selection.clone(), report }))
    }
}

fn report(scene: &mut Scene, selection: &[Id]) -> Result<Option<Report>> {
    let mut evaluated = EvaluatedScene::of_part(scene, selection)?;
    // A holder may be selected along with what it holds.
    let mut seen = FxHashSet::default();
    evaluated.items.retain(|item| seen.insert(item.id.clone()));
    Ok(reports(&evaluated)?.into_iter().map(|(_, report)| report).reduce(Report::joined))
}
