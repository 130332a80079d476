//! What a panel is given: the document to read, and a way to ask for changes.

use super::results::{PortRef, Results};
use super::{Cage, Command, ModulePath, Selection, SpreadsheetData, SpreadsheetRequest};
use crate::action::Action;
use nestwire_graph::{Node, PortType, Result, Scene, Value};
use std::sync::Arc;

pub struct PanelContext<'a> {
    pub scene: &'a Scene,
    pub results: &'a Results,
    /// Whether the results are those of the scene as it is.
    pub is_current: bool,
    pub selection: &'a mut Selection,
    pub module_path: &'a ModulePath,
    pub(super) outbox: &'a mut Outbox,
}

/// What the panels have asked for during one pass.
#[derive(Default)]
pub struct Outbox {
    pub commands: Vec<Command>,
    pub actions: Vec<Action>,
    pub watched_ports: Vec<PortRef>,
    pub frame: Option<f64>,
    /// Whether the viewport is in 2D.
    pub is_2d: bool,
    pub preview: Option<PortRef>,
    pub heat: Option<String>,
    pub spreadsheet: Option<SpreadsheetRequest>,
    /// Whether the viewport shows the health of the selection.
    pub shows_health: bool,
    pub wants_cage: bool,
    pub draft: DraftEnd,
}

/// How the draft ends, if there is one.
#[derive(Default)]
pub enum DraftEnd {
    /// It is kept when the button is let go, and dropped on Escape.
    #[default]
    WithDrag,
    NotYet,
    Dropped,
}

impl<'a> PanelContext<'a> {
    pub fn issue(&mut self, command: Command) {
        self.outbox.commands.push(command);
    }

    /// The open module, or else the root.
    pub fn top(&self) -> Node<'a> {
        self.module_path.top(self.scene)
    }

    /// The node selected last.
    pub fn active_node(&self) -> Option<Node<'a>> {
        self.selection.active(self.scene)
    }

    pub fn seek(&mut self, frame: f64) {
        self.outbox.frame = if frame == self.scene.frame() { None } else { Some(frame) };
    }

    pub fn draw_in_2d(&mut self, is_2d: bool) {
        self.outbox.is_2d = is_2d;
    }

    /// The output that the viewport shows alone.
    pub fn preview(&mut self) -> &mut Option<PortRef> {
        &mut self.outbox.preview
    }

    /// Whether the viewport shows the health of the selection.
    pub fn shows_health(&mut self) -> &mut bool {
        &mut self.outbox.shows_health
    }

    /// The attribute that the viewport shows as a heat map.
    pub fn heat(&mut self) -> &mut Option<String> {
        &mut self.outbox.heat
    }

    /// Shows an attribute as a heat map, or the scene again if that attribute is shown.
    pub fn toggle_heat(&mut self, attribute: &str) {
        let is_shown = self.outbox.heat.as_deref() == Some(attribute);
        self.outbox.heat = if is_shown { None } else { Some(attribute.into()) };
    }

    /// For a change that follows the pointer with no button down. It holds for this pass.
    pub fn end_draft(&mut self, end: DraftEnd) {
        self.outbox.draft = end;
    }

    /// The last known cage of the active node, which is kept up to date until it is no longer wanted.
    pub fn cage(&mut self, is_wanted: bool) -> Option<&'a Result<Arc<Cage>>> {
        self.outbox.wants_cage = is_wanted;
        let known = self.results.cage.as_ref().filter(|known| Some(&known.node) == self.selection.ids().last());
        if is_wanted { known.map(|known| &known.cage) } else { None }
    }

    pub fn act(&mut self, action: Action) {
        self.outbox.actions.push(action);
    }

    /// The last known value of a port. It is kept up to date for as long as some panel asks in every pass.
    pub fn value(&mut self, node: Node, port: &str) -> Option<&'a Result<Value>> {
        let port = (node.shared_id(), port.to_owned());
        let known = self.results.values.get(&port);
        self.outbox.watched_ports.push(port);
        known
    }

    /// The last known data for the spreadsheet, if it is of that node. Like a value, it is asked for in every pass.
    pub fn spreadsheet_data(&mut self, request: SpreadsheetRequest) -> Option<&'a SpreadsheetData> {
        let known = self.results.spreadsheet.as_deref().filter(|data| *data.node() == *request.node);
        self.outbox.watched_ports.push(request.port());
        self.outbox.spreadsheet = Some(request);
        known
    }

    /// The last known value of a port, unless evaluating it failed.
    pub fn good_value(&mut self, node: Node, port: &str) -> Option<&'a Value> {
        self.value(node, port)?.as_ref().ok()
    }

    pub fn value_as<T: PortType>(&mut self, node: Node, port: &str) -> Option<T> {
        self.good_value(node, port)?.to()
    }
}
