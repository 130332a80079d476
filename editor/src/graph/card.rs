//! The rows and sockets of a node on the canvas, in canvas units.
//!
//! A card shows what is wired or changed. Under its title come its formula, then rows with the nesting ports and the
//! inputs on the left and the outputs on the right, and a footer. An only port on a side is in the title, so that a
//! chain runs straight from title to title.

use super::lettering::{MONOSPACED, formula_lines, width_of};
use crate::Id;
use egui::{Pos2, Rect, Vec2, pos2, vec2};
use nestwire_graph::{InputState, Node, NodeKey, Scene, Type, Value};
use std::ops::Range;

pub const TITLE: f32 = 24.0;
pub const ROW: f32 = 19.0;
pub const FOOTER: f32 = 15.0;
pub const FORMULA_LINE: f32 = 16.0;
/// Between a side of the card and its text.
pub const INSET: f32 = 10.0;
pub const TITLE_TEXT: f32 = 14.5;
pub const ROW_TEXT: f32 = 13.0;
pub const FORMULA_TEXT: f32 = 12.5;
pub const KIND_TEXT: f32 = 11.5;
/// The room of the triangle that folds a holder.
pub const FOLD_TOGGLE: f32 = 13.0;
const PADDING: f32 = 3.0;
const WIDTHS: [f32; 2] = [112.0, 420.0];
const FORMULA_LETTERS: usize = 28;
pub const DOT: f32 = 14.0;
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

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Card,
    Comment,
    /// A Reroute.
    Dot,
}

pub struct Card {
    pub key: NodeKey,
    pub id: Id,
    pub rect: Rect,
    pub form: Form,
    pub holds: bool,
    /// How many nodes it has folded away.
    pub folded: usize,
    /// How many it holds.
    held: usize,
    pub formula: Vec<String>,
    /// The inputs that have a row, by their order in the kind.
    pub inputs: Vec<usize>,
    /// The same for the outputs, and the one in the title.
    pub outputs: Vec<usize>,
    pub title_output: Option<usize>,
    /// How many more ports there are when it is expanded.
    pub more: usize,
    /// The rows at the top that have only an output, since an input with a value needs a whole row.
    lone_outputs: usize,
}

/// The formula is shown as a text of its own, and has a row only for its socket.
fn formula_of(node: Node) -> Option<String> {
    let state = node.input_state(node.kind().naming_input()?.name())?;
    if state.wires.is_empty() { state.literal.to() } else { None }
}

/// Whether an input has a row on a card that is not expanded.
fn is_shown(state: &InputState, node: Node) -> bool {
    let name = state.input.name();
    if !state.wires.is_empty() || state.is_named {
        return true;
    }
    // These are nothing but their value.
    if node.makes_port() || node.kind().is("Number") || node.kind().is("Integer") {
        return state.input.is_wirable();
    }
    // The colours of its sockets show the type.
    state.is_set && name != "type" && node.kind().naming_input().is_none_or(|naming| naming.name() != name)
}

/// What a row calls an input. The value of a parameter needs no name.
pub fn row_label<'a>(state: &InputState<'a>, node: Node) -> &'a str {
    if node.makes_port() && state.input.name() == "default" && state.wires.is_empty() { "" } else { state.input.name() }
}

/// The room for an input's value, if its row shows one.
pub fn value_width(state: &InputState) -> Option<f32> {
    if !state.wires.is_empty() {
        return None;
    }
    Some(match state.value_type {
        Type::Object | Type::Texture | Type::Any => return None,
        _ if state.input.implicit().is_some() => 84.0,
        Type::Bool => 20.0,
        Type::Int | Type::Float => 52.0,
        Type::Vec2 => 88.0,
        Type::Vec3 | Type::Geometry => 132.0,
        _ => 92.0,
    })
}

/// Whether several wires leave a node. Long ones would make a tangle, and are shown by its name instead.
pub fn is_shared(source: Node) -> bool {
    source.readers().nth(1).is_some()
}

/// How far the name of a wire's source stands from the start of its row. It replaces a label that says the same.
pub fn tag_indent(label: &str, source: &str) -> f32 {
    if label == source { 0.0 } else { width_of(label, ROW_TEXT) + 8.0 }
}

/// The room for a wired input's label, and for the name of its source if the wire may become a stub.
fn wired_width(scene: &Scene, node: Node, state: &InputState) -> f32 {
    let label = state.input.name();
    let source = if let [wire] = &state.wires[..] { scene.by_id(wire.node) } else { None };
    let is_outside = |source: Node| source.home().map(Node::key) != node.home().map(Node::key);
    match source.filter(|&source| is_shared(source) || is_outside(source) || source.kind().holds()).map(title_of) {
        Some(name) => tag_indent(label, &name) + width_of(&name, ROW_TEXT),
        None => width_of(label, ROW_TEXT),
    }
}

/// A parameter goes by its label.
pub fn title_of(node: Node) -> String {
    let label = if node.makes_port() && node.name().is_none() { node.input_state("label") } else { None };
    match label.map(|state| state.literal) {
        Some(Value::Text(label)) if !label.trim().is_empty() => label.trim().into(),
        _ => node.label().into(),
    }
}

/// Its kind, unless its name says that, and its place in the order of the module that holds it.
pub fn subtitle_of(node: Node) -> String {
    let kind = node.kind().name();
    let is_said =
        node.label().trim_end_matches(|c: char| !c.is_alphabetic()).replace('_', "").eq_ignore_ascii_case(kind);
    let kind = if is_said { "" } else { kind };
    match node.holder().filter(|holder| holder.is_module()).and_then(|_| node.index()) {
        Some(index) => format!("{kind} #{}", index + 1),
        None => kind.into(),
    }
}

impl Card {
    /// It stands at the origin until it is laid out. `is_nested` says that its holder has a card too.
    pub fn new(scene: &Scene, node: Node, is_nested: bool, is_folded: bool, is_expanded: bool) -> Self {
        let mut card = Self {
            key: node.key(),
            id: node.shared_id(),
            rect: Rect::from_min_size(Pos2::ZERO, Vec2::splat(DOT)),
            form: Form::Card,
            holds: node.kind().holds(),
            folded: if is_folded { node.walk(|_| true).count() - 1 } else { 0 },
            held: node.held().len(),
            formula: Vec::new(),
            inputs: Vec::new(),
            outputs: Vec::new(),
            title_output: None,
            more: 0,
            lone_outputs: 0,
        };
        if node.kind().is("Reroute") {
            card.form = Form::Dot;
        } else if node.kind().is("Comment") {
            let extent: glam::DVec2 = node.literal("extent").unwrap_or_default();
            card.form = Form::Comment;
            card.rect.max = pos2(extent.x as f32, extent.y as f32);
        } else {
            card.formula = formula_of(node).map_or(Vec::new(), |formula| formula_lines(&formula, FORMULA_LETTERS));
            card.choose_outputs(node, is_nested, is_expanded);
            card.choose_inputs(scene, node, is_expanded);
        }
        card
    }

    fn choose_outputs(&mut self, node: Node, is_nested: bool, is_expanded: bool) {
        let names = Vec::from_iter(node.outputs().map(|output| output.name));
        let mut is_read = vec![false; names.len()];
        for (.., output) in node.readers() {
            if let Some(index) = names.iter().position(|name| *name == output) {
                is_read[index] = true;
            }
        }
        let object = names.iter().position(|name| *name == OBJECT).unwrap_or(0);
        is_read[object] |= self.holds || is_nested;
        let has_own = (0..names.len()).any(|index| index != object && is_read[index]);
        is_read[0] |= !self.holds && !has_own;
        self.more = is_read.iter().filter(|is_read| !**is_read).count();
        self.outputs = (0..names.len()).filter(|&index| is_expanded || is_read[index]).collect();
        self.title_output = if self.outputs.contains(&object) {
            Some(object)
        } else {
            // Any other output than the first needs its name beside it.
            (self.outputs == [0]).then_some(0)
        };
        self.outputs.retain(|&index| Some(index) != self.title_output);
    }

    /// Also sets its size.
    fn choose_inputs(&mut self, scene: &Scene, node: Node, is_expanded: bool) {
        let states = Vec::from_iter(node.input_states());
        self.inputs = (0..states.len()).filter(|&index| is_shown(&states[index], node)).collect();
        self.more += states.len() - self.inputs.len();
        if is_expanded {
            self.inputs = (0..states.len()).collect();
        } else {
            self.inputs.sort_by_key(|&index| states[index].wires.is_empty());
        }
        let without_values = self.inputs.iter().take_while(|&&index| value_width(&states[index]).is_none()).count();
        if without_values < self.inputs.len() {
            self.lone_outputs = self.outputs.len().saturating_sub(self.nesting_rows() + without_values);
        }
        let rows = (self.lone_outputs + self.nesting_rows() + self.inputs.len()).max(self.outputs.len());
        let width = self.width_needed(scene, node, &states).clamp(WIDTHS[0], WIDTHS[1]).ceil();
        self.rect.max = pos2(width, self.rows_top() + rows as f32 * ROW + FOOTER);
    }

    fn width_needed(&self, scene: &Scene, node: Node, states: &[InputState]) -> f32 {
        /// Of a holder with very many ports, only the first count.
        const MEASURED_PORTS: usize = 32;
        let toggle = if self.held > 0 { FOLD_TOGGLE } else { 0.0 };
        let title = toggle + width_of(&title_of(node), TITLE_TEXT) + 8.0 + width_of(&subtitle_of(node), KIND_TEXT);
        let letters = self.formula.iter().map(|line| line.chars().count()).max().unwrap_or(0);
        let names = Vec::from_iter(node.outputs().map(|output| output.name));
        let output = self.outputs.iter().map(|&index| width_of(names[index], ROW_TEXT) + 10.0).fold(0.0, f32::max);
        let ports = node.held().take(self.port_rows().len().min(MEASURED_PORTS));
        let ports = ports.map(|held| width_of(held.label(), ROW_TEXT) + output);
        let inputs = self.inputs.iter().map(|&index| match value_width(&states[index]) {
            Some(value) => width_of(row_label(&states[index], node), ROW_TEXT) + 6.0 + value,
            None => wired_width(scene, node, &states[index]) + output,
        });
        let folded = if self.folded > 0 { 112.0 + output } else { 0.0 };
        let widths = [title, letters as f32 * MONOSPACED * FORMULA_TEXT, output, folded];
        widths.into_iter().chain(ports).chain(inputs).fold(0.0, f32::max) + 2.0 * INSET
    }

    /// The nesting ports that have a row. An only one is in the title, and the spare in the footer.
    pub fn port_rows(&self) -> Range<usize> {
        if self.folded > 0 || self.held < 2 { 0..0 } else { 0..self.held }
    }

    /// Those, or the row that tells what is folded away.
    fn nesting_rows(&self) -> usize {
        self.port_rows().len() + usize::from(self.folded > 0)
    }

    /// The nesting ports that have no row, but a socket.
    pub fn outer_ports(&self) -> Range<usize> {
        let first = if self.held == 1 && self.folded == 0 { 0 } else { self.held };
        first..self.held + usize::from(self.holds)
    }

    /// Below the top of the card.
    fn rows_top(&self) -> f32 {
        let formula =
            if self.formula.is_empty() { 0.0 } else { self.formula.len() as f32 * FORMULA_LINE + 2.0 * PADDING };
        TITLE + formula + PADDING
    }

    pub fn title(&self) -> Rect {
        self.rect.with_max_y(self.rect.top() + TITLE)
    }

    pub fn formula_area(&self) -> Rect {
        self.rect.with_min_y(self.rect.top() + TITLE).with_max_y(self.rect.top() + self.rows_top() - PADDING)
    }

    pub fn footer(&self) -> Rect {
        self.rect.with_min_y(self.rect.bottom() - FOOTER - 2.0)
    }

    pub fn row(&self, index: usize) -> Rect {
        let corner = self.rect.min + Vec2::Y * (self.rows_top() + index as f32 * ROW);
        Rect::from_min_size(corner, vec2(self.rect.width(), ROW))
    }

    /// The row of a nesting port, or with 0 that of what is folded away.
    pub fn port_row(&self, index: usize) -> Rect {
        self.row(self.lone_outputs + index)
    }

    /// The nesting ports with a row between two heights.
    pub fn ports_between(&self, top: f32, bottom: f32) -> Range<usize> {
        let at = |y: f32| ((y - self.port_row(0).top()) / ROW) as usize;
        at(top)..at(bottom).saturating_add(1).min(self.port_rows().end)
    }

    /// For the `shown`th input that has a row.
    pub fn input_row(&self, shown: usize) -> Rect {
        self.row(self.lone_outputs + self.nesting_rows() + shown)
    }

    /// `None` if that port has no socket.
    pub fn point(&self, node: Node, port: &Port) -> Option<Pos2> {
        let point = match port {
            Port::Output(name) => {
                let index = node.outputs().position(|output| output.name == name)?;
                let row = self.outputs.iter().position(|&shown| shown == index).map(|row| self.row(row));
                row.or((self.title_output == Some(index)).then(|| self.title()))?.right_center()
            }
            Port::Input(name) => {
                let index = node.kind().inputs().position(|input| input.name() == name)?;
                self.input_row(self.inputs.iter().position(|&shown| shown == index)?).left_center()
            }
            Port::Nesting(index) if self.port_rows().contains(index) => self.port_row(*index).left_center(),
            Port::Nesting(0) if self.folded == 0 => self.title().left_center(),
            Port::Nesting(_) => self.footer().left_center(),
        };
        Some(point)
    }
}
