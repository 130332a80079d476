//! What differs between two evaluated scenes, for a program that keeps its own copy of what is drawn.

use super::{EvaluatedNode, EvaluatedScene};
use crate::geometry::GeometryInternals;
use rustc_hash::FxHashMap;

/// What [`EvaluatedScene::changes_since`] found. Each list is in drawing order, and a node may be in several.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Changes<'a> {
    /// The nodes that are new, or no longer hidden. They are in no other list.
    pub added: Vec<&'a EvaluatedNode>,
    /// Those that are gone or hidden, as they were.
    pub removed: Vec<&'a EvaluatedNode>,
    /// Those with another world matrix.
    pub moved: Vec<&'a EvaluatedNode>,
    /// Those whose geometry has been made anew. It is compared by identity, so it may have come out equal.
    pub new_geometry: Vec<&'a EvaluatedNode>,
    /// Those with another [`material`](EvaluatedNode::material).
    pub new_material: Vec<&'a EvaluatedNode>,
}

impl Changes<'_> {
    /// Whether all lists are empty.
    pub fn is_empty(&self) -> bool {
        [&self.added, &self.removed, &self.moved, &self.new_geometry, &self.new_material]
            .iter()
            .all(|list| list.is_empty())
    }
}

impl EvaluatedScene {
    /// How it differs from an earlier one, whatever edits, undos and seeks lie between. Nodes are matched by id.
    ///
    /// Keep each for the next call, and start from the [`Default`], which is empty. It takes time by the number of
    /// nodes, and looks into no mesh.
    pub fn changes_since<'a>(&'a self, earlier: &'a Self) -> Changes<'a> {
        let mut unmatched: FxHashMap<&str, &EvaluatedNode> = earlier.shown().map(|node| (&*node.id, node)).collect();
        let mut changes = Changes::default();
        for node in self.shown() {
            let Some(before) = unmatched.remove(&*node.id) else {
                changes.added.push(node);
                continue;
            };
            if node.world != before.world {
                changes.moved.push(node);
            }
            if !node.geometry.same(&before.geometry) {
                changes.new_geometry.push(node);
            }
            if node.material != before.material {
                changes.new_material.push(node);
            }
        }
        changes.removed = earlier.shown().filter(|node| unmatched.contains_key(&*node.id)).collect();
        changes
    }

    fn shown(&self) -> impl Iterator<Item = &EvaluatedNode> {
        self.items.iter().filter(|node| !node.is_hidden)
    }
}
