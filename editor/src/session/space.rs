//! Which module is open. The graph, the viewport and new nodes all go by it.

use super::Selection;
use crate::Id;
use nestwire_graph::{Node, Scene};

#[derive(Default)]
pub struct Space {
    /// The modules that were entered on the way to the open one, which is last.
    trail: Vec<Id>,
    seen_selection: u64,
}

impl Space {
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
        let known = module.as_ref().map_or(Some(0), |id| self.trail.iter().position(|own| own == id));
        self.trail.truncate(known.unwrap_or(usize::MAX));
        self.trail.extend(module);
    }

    /// Leaves a module that is gone, and follows the selection to wherever it is made.
    pub fn refresh(&mut self, scene: &Scene, selection: &Selection) {
        self.trail.retain(|id| scene.by_id(id).is_some_and(Node::is_module));
        let is_new = std::mem::replace(&mut self.seen_selection, selection.revision()) != selection.revision();
        let active =
            selection.active(scene).filter(|node| is_new && self.module().is_none_or(|open| **open != *node.id()));
        if let Some(home) =
            active.map(|node| node.home().map(Node::shared_id)).filter(|home| home.as_ref() != self.module())
        {
            if home.as_ref().is_some_and(|home| !self.trail.contains(home)) {
                self.trail.clear();
            }
            self.open(home);
        }
    }
}
