//! The objects that a combiner has used up or that are not asked for, which would be nodes with nothing in them.

use super::rigs::Rigs;
use nestwire_graph::{EvaluatedNode, EvaluatedScene, Node, Scene};
use rustc_hash::FxHashSet;
use std::sync::Arc;

/// For each item, whether it has nothing to show since it was consumed, or since it only holds what was.
///
/// Cameras, lights, bones and joints stay, as do empties that never held an object, and all that holds one of these.
pub fn spent_cutters(scene: &Scene, still: &EvaluatedScene, rigs: &Rigs) -> Vec<bool> {
    let joints = FxHashSet::from_iter(rigs.0.values().flat_map(|rig| &rig.joints).map(|(id, _)| id));
    let has_own_use = |item: &EvaluatedNode| {
        !item.geometry.is_empty()
            || item.camera_or_light.is_some()
            || joints.contains(&item.id)
            || scene.by_id(&item.id).is_some_and(Node::is_bone)
    };
    let mut is_spent = Vec::from_iter(still.items.iter().map(|item| item.is_consumed));
    let mut holds_kept = vec![false; still.items.len()];
    // Backwards, so that each item comes after all that it holds.
    for (index, item) in still.items.iter().enumerate().rev() {
        is_spent[index] = is_spent[index] && !holds_kept[index] && !has_own_use(item);
        match item.parent {
            Some(parent) if is_spent[index] => is_spent[parent] = true,
            Some(parent) => holds_kept[parent] = true,
            None => {}
        }
    }
    is_spent
}

/// For each item, whether it is none of those that are `kept`, none of their joints, and holds none of either.
pub fn not_asked_for(still: &EvaluatedScene, rigs: &Rigs, kept: &FxHashSet<Arc<str>>) -> Vec<bool> {
    let joints = FxHashSet::from_iter(rigs.0.values().flat_map(|rig| &rig.joints).map(|(id, _)| id));
    let mut is_idle =
        Vec::from_iter(still.items.iter().map(|item| !kept.contains(&item.id) && !joints.contains(&item.id)));
    for (index, item) in still.items.iter().enumerate().rev() {
        if let Some(parent) = item.parent {
            is_idle[parent] &= is_idle[index];
        }
    }
    is_idle
}
