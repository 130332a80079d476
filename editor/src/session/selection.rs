//! The one selection that all panels share.

use crate::Id;
use nestwire_graph::{Node, ROOT, Scene};
use rustc_hash::FxHashSet;
use std::sync::Arc;

#[derive(Default)]
pub struct Selection {
    /// In the order of selecting.
    ids: Arc<Vec<Id>>,
    members: FxHashSet<Id>,
    revision: u64,
    /// The revision and the scene's outline that the rest was worked out for.
    derived_for: (u64, u64),
    outermost: Arc<[Id]>,
    appliable: Arc<[Id]>,
}

impl Selection {
    pub fn contains(&self, id: &str) -> bool {
        self.members.contains(id)
    }

    pub fn ids(&self) -> &Arc<Vec<Id>> {
        &self.ids
    }

    /// Changes whenever the selection does.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// The node selected last.
    pub fn active<'a>(&self, scene: &'a Scene) -> Option<Node<'a>> {
        scene.by_id(self.ids.last()?)
    }

    /// The selected nodes that no other selected node holds, in the order of the tree. Never the root.
    pub fn outermost(&self) -> &Arc<[Id]> {
        &self.outermost
    }

    /// The selected modifiers that hold something.
    pub fn appliable(&self) -> &Arc<[Id]> {
        &self.appliable
    }

    pub fn set(&mut self, ids: impl IntoIterator<Item = Id>) {
        let mut members = FxHashSet::default();
        let ids = Vec::from_iter(ids.into_iter().filter(|id| members.insert(id.clone())));
        if ids != *self.ids {
            self.ids = Arc::new(ids);
            self.members = members;
            self.revision += 1;
        }
    }

    /// A click on a node, or on nothing. With `extends` it adds that node or takes it out.
    pub fn click(&mut self, id: Option<Id>, extends: bool) {
        if !extends {
            return self.set(id);
        }
        let Some(id) = id else { return };
        let mut ids = self.ids.to_vec();
        if self.contains(&id) {
            ids.retain(|other| *other != id);
        } else {
            ids.push(id);
        }
        self.set(ids);
    }

    /// Drops the nodes that are gone, and works out what follows from the rest.
    pub fn refresh(&mut self, scene: &Scene) {
        if self.derived_for == (self.revision, scene.outline()) {
            return;
        }
        let nodes = Vec::from_iter(self.ids.iter().filter_map(|id| scene.by_id(id)));
        self.set(nodes.iter().map(|node| node.shared_id()));
        let is_selected = |node: &Node| node.id() != ROOT && self.members.contains(node.id());
        self.outermost = match nodes[..] {
            [] | [_] => nodes.iter().copied().filter(is_selected).map(Node::shared_id).collect(),
            _ => scene.root().walk(|node| !is_selected(&node)).filter(is_selected).map(Node::shared_id).collect(),
        };
        let can_apply = |node: &Node| node.kind().is_modifier() && node.held().len() > 0;
        self.appliable = nodes.into_iter().filter(can_apply).map(Node::shared_id).collect();
        self.derived_for = (self.revision, scene.outline());
    }
}
