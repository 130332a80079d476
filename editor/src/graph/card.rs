//! The shape of a node on the canvas, in canvas units.
//!
//! Under the title come the nesting ports on the left and the outputs on the right, then the inputs, then a footer.

use crate::Id;
use egui::{Pos2, Rect, pos2, vec2};
use nestwire_graph::{Field, Node, NodeKey, Type};

pub const WIDTH: f32 = 220.0;
pub const TITLE: f32 = 26.0;
pub const ROW: f32 = 20.0;
pub const FOOTER: f32 = 18.0;
const PADDING: f32 = 4.0;
/// How many of a kind's own inputs show before the card is expanded.
const FIRST_INPUTS: usize = 4;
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
fn is_prominent(index: usize, field: &Field, node: Node) -> bool {
    let is_look = ["visible", "offset", "enabled"].contains(&field.input.name())
        || field.input.name() == "material" && node.kind().is_modifier();
    !field.wires.is_empty()
        || if field.is_own {
            (index < if node.makes_port() { 3 } else { FIRST_INPUTS } || node.is_instance()) && !node.has_pivot()
        } else {
            !is_look
        }
}

impl Card {
    /// It stands at the origin until it is laid out.
    pub fn new(node: Node, is_folded: bool, is_expanded: bool) -> Self {
        let (held, is_comment) = (node.held().len(), node.kind().family() == "Notes");
        let ports = if is_folded { held } else { 0 }..held + usize::from(node.kind().holds());
        let prominent =
            Vec::from_iter(node.fields().enumerate().map(|(index, field)| is_prominent(index, &field, node)));
        let inputs = Vec::from_iter((0..prominent.len()).filter(|&index| is_expanded || prominent[index]));
        let upper_rows = (ports.len() + usize::from(is_folded)).max(node.outputs().count() - 1);
        let extent = node.field("extent").filter(|_| is_comment).and_then(|field| field.literal.to::<glam::DVec2>());
        let height = TITLE + PADDING + (upper_rows + inputs.len()) as f32 * ROW + FOOTER;
        Self {
            key: node.key(),
            id: node.shared_id(),
            rect: Rect::from_min_size(
                Pos2::ZERO,
                extent.map_or(vec2(WIDTH, height), |size| vec2(size.x as f32, size.y as f32)),
            ),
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
