//! What a panel is given: the document to read, and a way to ask for changes.

use super::results::{Probe, Results};
use super::{Command, Selection};
use crate::app::Action;
use nestwire_graph::{Node, Result, Scene, Value};

pub struct Desk<'a> {
    pub scene: &'a Scene,
    pub results: &'a Results,
    /// Whether the results are those of the scene as it is.
    pub is_current: bool,
    pub selection: &'a mut Selection,
    pub(super) outbox: &'a mut Outbox,
}

/// What the panels have asked for during one pass.
#[derive(Default)]
pub struct Outbox {
    pub commands: Vec<Command>,
    pub actions: Vec<Action>,
    pub probes: Vec<Probe>,
}

impl<'a> Desk<'a> {
    pub fn issue(&mut self, command: Command) {
        self.outbox.commands.push(command);
    }

    pub fn act(&mut self, action: Action) {
        self.outbox.actions.push(action);
    }

    /// The last known value of a port. It is kept up to date for as long as some panel asks in every pass.
    pub fn value(&mut self, node: Node, port: &str) -> Option<&'a Result<Value>> {
        let probe = (node.shared_id(), port.to_owned());
        let known = self.results.values.get(&probe);
        self.outbox.probes.push(probe);
        known
    }
}
