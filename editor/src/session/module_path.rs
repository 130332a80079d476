//! Which module is open. The graph, the viewport and new nodes all go by it.

use super::Selection;
use crate::Id;
use nestwire_graph::{Node, Scene};

#[derive(Default)]
pub struct ModulePath {
    /// The modules that were entered on the way to the open one, which is last.
    trail: Vec<Id>,
    seen_selection: u64,
}

impl ModulePath {
    pub fn trail(&self) -> &[Id] {
        &self.trail
    }

    pub fn module(&self) -> Option<&Id> {
        self.trail.last()
    }

    /// The open module, or else the root.
    pub fn top<'a>(&self, scene: &'a Scene) -> Node<'a> {
        self.module().and_then(|id| scene.by_id(id)).unwrap_or(scene.root())
    }

    /// Goes back along the trail if it can, and else further. `None` is the scene itself.
    pub fn open(&mut self, module: Option<Id>) {
        let Some(module) = module else {
            self.trail.clear();
            return;
        };
        match self.trail.iter().position(|entered| *entered == module) {
            Some(index) => self.trail.truncate(index + 1),
            None => self.trail.push(module),
        }
    }

    /// Leaves a module that is gone, and follows the selection to wherever it is made.
    pub fn refresh(&mut self, scene: &Scene, selection: &Selection) {
        self.trail.retain(|id| scene.by_id(id).is_some_and(Node::is_module));
        if self.seen_selection == selection.revision() {
            return;
        }
        self.seen_selection = selection.revision();
        if let Some(active) = selection.active(scene) {
            self.follow(active);
        }
    }

    /// Opens the module that a node is in, unless the node is the open module itself.
    fn follow(&mut self, node: Node) {
        if self.module().is_some_and(|open| **open == *node.id()) {
            return;
        }
        let home = node.home().map(Node::shared_id);
        if home.as_ref().is_some_and(|home| !self.trail.contains(home)) {
            self.trail.clear();
        }
        self.open(home);
    }
}
