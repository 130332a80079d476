//! The rows and sockets of a node on the canvas, in canvas units.
//!
//! Under the title come the nesting ports on the left and the outputs on the right, then the inputs, then a footer.

use crate::Id;
use crate::session::canvas::WIDTH;
use egui::{Pos2, Rect, pos2, vec2};
use nestwire_graph::{InputState, Node, NodeKey, Type};

pub const TITLE: f32 = 26.0;
pub const ROW: f32 = 20.0;
pub const FOOTER: f32 = 18.0;
const PADDING: f32 = 4.0;
/// How many of a kind's own inputs show before the card is expanded.
const FIRST_INPUTS: usize = 4;
/// The same, for the kinds that give a module a port.
const FIRST_INPUTS_OF_PORTS: usize = 3;
pub const OBJECT: &str = "object";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Port {
    Output(String),
    Input(String),
    /// `Input0`, `Input1`, … or the spare.
    Nesting(usize),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Socket {
    pub node: Id,
    pub port: Port,
}

impl Socket {
    /// What commands call its port.
    pub fn name(&self) -> String {
        match &self.port {
            Port::Output(name) | Port::Input(name) => name.clone(),
            Port::Nesting(index) => format!("Input{index}"),
        }
    }

    pub fn value_type(&self, node: Node) -> Type {
        match &self.port {
            Port::Output(name) => {
                node.outputs().find(|output| output.name == name).map_or(Type::Any, |output| output.value_type)
            }
            Port::Input(name) => node.input_type(name).unwrap_or(Type::Any),
            Port::Nesting(_) => Type::Object,
        }
    }
}

pub struct Card {
    pub key: NodeKey,
    pub id: Id,
    pub rect: Rect,
    pub is_comment: bool,
    pub is_value: bool,
    /// How many nodes it has folded away.
    pub folded: usize,
    /// The nesting ports that have a row. Folded, that is the spare alone.
    pub ports: std::ops::Range<usize>,
    /// The inputs that have a row, by their order in the kind.
    pub inputs: Vec<usize>,
    /// How many more there are when it is expanded.
    pub more: usize,
    /// The rows above the inputs.
    upper_rows: usize,
}

/// Whether an input has a row on a card that is not expanded.
fn is_prominent(index: usize, state: &InputState, node: Node) -> bool {
    if !state.wires.is_empty() {
        return true;
    }
    if !state.is_own {
        let name = state.input.name();
        let is_minor =
            ["visible", "offset", "enabled"].contains(&name) || (name == "material" && node.kind().is_modifier());
        return !is_minor;
    }
    // What a Transform declares itself is about its marker.
    if node.has_pivot() {
        return false;
    }
    let shown = if node.makes_port() { FIRST_INPUTS_OF_PORTS } else { FIRST_INPUTS };
    index < shown || node.is_instance()
}

fn extent_of(comment: Node) -> Option<egui::Vec2> {
    let size: glam::DVec2 = comment.input_state("extent")?.literal.to()?;
    Some(vec2(size.x as f32, size.y as f32))
}

impl Card {
    /// It stands at the origin until it is laid out.
    pub fn new(node: Node, is_folded: bool, is_expanded: bool) -> Self {
        let held = node.held().len();
        let is_comment = node.kind().is("Comment");
        let first_port = if is_folded { held } else { 0 };
        let spare_ports = usize::from(node.kind().holds());
        let ports = first_port..held + spare_ports;
        let prominent =
            Vec::from_iter(node.input_states().enumerate().map(|(index, state)| is_prominent(index, &state, node)));
        let inputs = Vec::from_iter((0..prominent.len()).filter(|&index| is_expanded || prominent[index]));
        let upper_rows = (ports.len() + usize::from(is_folded)).max(node.outputs().count() - 1);
        let extent = if is_comment { extent_of(node) } else { None };
        let height = TITLE + PADDING + (upper_rows + inputs.len()) as f32 * ROW + FOOTER;
        Self {
            key: node.key(),
            id: node.shared_id(),
            rect: Rect::from_min_size(Pos2::ZERO, extent.unwrap_or(vec2(WIDTH, height))),
            is_comment,
            is_value: !node.kind().holds(),
            folded: if is_folded { node.walk(|_| true).count() - 1 } else { 0 },
            ports,
            inputs,
            more: prominent.iter().filter(|is_prominent| !**is_prominent).count(),
            upper_rows,
        }
    }

    pub fn title(&self) -> Rect {
        self.rect.with_max_y(self.rect.top() + TITLE)
    }

    pub fn row(&self, index: usize) -> Rect {
        Rect::from_min_size(self.rect.min + vec2(0.0, TITLE + PADDING + index as f32 * ROW), vec2(WIDTH, ROW))
    }

    pub fn port_row(&self, index: usize) -> Rect {
        self.row(index - self.ports.start + usize::from(self.folded > 0))
    }

    /// The nesting ports between two heights.
    pub fn ports_between(&self, top: f32, bottom: f32) -> std::ops::Range<usize> {
        let at = |y: f32| self.ports.start + ((y - self.port_row(self.ports.start).top()) / ROW) as usize;
        at(top)..(at(bottom) + 1).min(self.ports.end)
    }

    /// For the `shown`th input that has a row.
    pub fn input_row(&self, shown: usize) -> Rect {
        self.row(self.upper_rows + shown)
    }

    /// `None` if that input has no row.
    pub fn input_point(&self, node: Node, name: &str) -> Option<Pos2> {
        let index = node.kind().inputs().position(|input| input.name() == name)?;
        Some(self.input_row(self.inputs.iter().position(|&shown| shown == index)?).left_center())
    }

    /// `object` is in the title, and the other outputs under it.
    pub fn output_point(&self, node: Node, name: &str) -> Pos2 {
        let index = node.outputs().filter(|output| output.name != OBJECT).position(|output| output.name == name);
        index.map_or(self.title(), |index| self.row(index)).right_center()
    }

    pub fn point(&self, node: Node, port: &Port) -> Pos2 {
        match port {
            Port::Output(name) => self.output_point(node, name),
            Port::Input(name) => self.input_point(node, name).unwrap_or(self.title().left_center()),
            Port::Nesting(index) => self.port_row(*index.max(&self.ports.start)).left_center(),
        }
    }

    pub fn move_to(&mut self, position: Pos2) {
        self.rect = Rect::from_min_size(pos2(position.x.round(), position.y.round()), self.rect.size());
    }
}
