//! What a panel is given: the document to read, and a way to ask for changes.

use super::results::{Probe, Results};
use super::{Command, Selection, Space};
use crate::app::Action;
use nestwire_graph::{Node, Result, Scene, Value};

pub struct Desk<'a> {
    pub scene: &'a Scene,
    pub results: &'a Results,
    /// Whether the results are those of the scene as it is.
    pub is_current: bool,
    pub selection: &'a mut Selection,
    pub space: &'a Space,
    pub(super) outbox: &'a mut Outbox,
}

/// What the panels have asked for during one pass.
#[derive(Default)]
pub struct Outbox {
    pub commands: Vec<Command>,
    pub actions: Vec<Action>,
    pub probes: Vec<Probe>,
    pub frame: Option<f64>,
    /// Whether the viewport is in 2D.
    pub is_sheet: bool,
    pub preview: Option<Probe>,
    pub heat: Option<String>,
}

impl<'a> Desk<'a> {
    pub fn issue(&mut self, command: Command) {
        self.outbox.commands.push(command);
    }

    /// The open module, or else the root.
    pub fn top(&self) -> Node<'a> {
        self.space.top(self.scene)
    }

    pub fn seek(&mut self, frame: f64) {
        self.outbox.frame = (frame != self.scene.frame()).then_some(frame);
    }

    pub fn draw_as_sheet(&mut self, is_sheet: bool) {
        self.outbox.is_sheet = is_sheet;
    }

    /// The output that the viewport shows alone.
    pub fn preview(&mut self) -> &mut Option<Probe> {
        &mut self.outbox.preview
    }

    /// The attribute that the viewport shows as a heat map.
    pub fn heat(&mut self) -> &mut Option<String> {
        &mut self.outbox.heat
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
