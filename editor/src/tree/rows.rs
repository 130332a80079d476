//! Which nodes have a row, worked out again only when the structure, the filter or what is closed changes.

use crate::Id;
use nestwire_graph::{Node, NodeKey, Scene};
use rustc_hash::FxHashSet;

#[derive(Clone, Copy)]
pub struct Row {
    pub key: NodeKey,
    pub depth: u32,
}

#[derive(Default)]
pub struct Rows {
    pub list: Vec<Row>,
    pub deepest: u32,
    closed: FxHashSet<Id>,
    hides_values: bool,
    made_for: Option<(u64, String)>,
}

impl Rows {
    pub fn is_open(&self, node: Node) -> bool {
        self.made_for.as_ref().is_some_and(|(_, filter)| !filter.is_empty()) || !self.closed.contains(node.id())
    }

    pub fn set_open(&mut self, node: Node, is_open: bool) {
        let has_changed = if is_open { self.closed.remove(node.id()) } else { self.closed.insert(node.shared_id()) };
        if has_changed {
            self.made_for = None;
        }
    }

    pub fn hides_values(&self) -> bool {
        self.hides_values
    }

    pub fn toggle_values(&mut self) {
        self.hides_values = !self.hides_values;
        self.made_for = None;
    }

    pub fn index_of(&self, node: Node) -> Option<usize> {
        self.list.iter().position(|row| row.key == node.key())
    }

    /// With a filter: the nodes whose name, id or kind has that text, and their holders.
    pub fn refresh(&mut self, scene: &Scene, filter: &str) {
        let filter = filter.trim().to_lowercase();
        if self.made_for.as_ref().is_some_and(|(outline, text)| *outline == scene.outline() && *text == filter) {
            return;
        }
        self.list.clear();
        let matches = |node: Node| {
            [node.label(), node.id(), node.kind().name()].iter().any(|text| text.to_lowercase().contains(&filter))
        };
        // The way down to the node in hand, and how much of it has rows already.
        let mut path = Vec::new();
        let mut listed = 0;
        for node in scene.root().walk(|node| !filter.is_empty() || !self.closed.contains(node.id())) {
            let holder = node.holder().map(Node::key);
            path.truncate(path.iter().rposition(|key| Some(*key) == holder).map_or(0, |index| index + 1));
            listed = path.len().min(listed);
            path.push(node.key());
            let is_listed = if filter.is_empty() { !self.hides_values || node.kind().holds() } else { matches(node) };
            if is_listed {
                self.list.extend((listed..path.len()).map(|depth| Row { key: path[depth], depth: depth as u32 }));
                listed = path.len();
            }
        }
        self.deepest = self.list.iter().map(|row| row.depth).max().unwrap_or(0);
        self.made_for = Some((scene.outline(), filter));
    }
}
