//! Several edits as one undo step, for a language that cannot pass its commands as a closure.
//!
//! Each edit in a group is judged by itself. Groups nest. While one is open, the history must be left alone: no undo,
//! no redo and no other document. A mirror does not follow a group.

use super::{Scene, UndoStep};

/// Opens a group, which takes in every edit until it is kept or dropped.
pub fn begin(scene: &mut Scene) {
    scene.keep_draft();
    let empty = UndoStep { name: String::new(), version: scene.version(), changes: Vec::new(), bytes: 0 };
    scene.history.groups.push(empty);
}

/// Whether a group is open.
pub fn is_open(scene: &Scene) -> bool {
    !scene.history.groups.is_empty()
}

/// Closes the innermost group. The outermost becomes an undo step, if it has changed anything.
pub fn keep(scene: &mut Scene) {
    let Some(group) = scene.history.groups.pop() else { return };
    if let Some(outer) = scene.history.groups.last_mut() {
        outer.extend(group);
    } else if !scene.document.is_unchanged_by(&group.changes) {
        scene.history.draft = Some(group);
        scene.keep_draft();
    }
}

/// Closes the innermost group and takes its edits back. The history is as it was before.
pub fn roll_back(scene: &mut Scene) {
    if let Some(group) = scene.history.groups.pop() {
        scene.revert(group);
        scene.tell_watchers();
    }
}

/// Forgets all results and the history. The groups stay open, and can still be rolled back.
pub fn start_anew(scene: &mut Scene) {
    let groups = std::mem::take(&mut scene.history.groups);
    scene.replace(scene.snapshot());
    scene.history.groups = groups;
}
