//! Drawing the cards, with less and less detail as the view moves away. A name is drawn whole or not at all.

use super::Gesture;
use super::card::{
    Card, FOLD_TOGGLE, FORMULA_LINE, FORMULA_TEXT, Form, INSET, KIND_TEXT, Port, ROW, ROW_TEXT, Socket, TITLE_TEXT,
    row_label, subtitle_of, title_of, value_width,
};
use super::diagram::Diagram;
use super::lettering::{SMALLEST, whole_line, width_of, wrapped};
use super::lighting::Lighting;
use super::view::CanvasView;
use crate::session::{NodeMessage, PanelContext};
use crate::theme;
use crate::value_editor::{self, ValueEditor};
use crate::widgets::{Labelled, counted, disclosure, prose};
use egui::{Align2, Color32, CornerRadius, FontId, Painter, Pos2, Rect, Sense, StrokeKind, Ui, UiBuilder, Vec2, vec2};
use nestwire_graph::{InputState, Node, Type};

/// The least zoom at which cards have sockets, and at which they have text in their rows.
pub const SOCKETS: f32 = 0.3;
pub const DETAIL: f32 = 0.54;
/// The opacity of a card that has nothing to do with the selection.
const DIMMED: f32 = 0.45;
/// Shorter times are shown only under the pointer, in seconds.
const NOTABLE_TIME: f32 = 1e-4;

/// What drawing the cards needs, and what it finds.
pub struct CardPainter<'a, 'd> {
    pub context: &'a mut PanelContext<'d>,
    pub diagram: &'a Diagram,
    pub gesture: &'a mut Gesture,
    pub lighting: &'a Lighting,
    pub view: CanvasView,
    /// On the screen, if it is over the canvas.
    pub pointer: Option<Pos2>,
    /// The one card whose values are real widgets.
    pub hot: Option<usize>,
    /// The socket under a dragged wire, and where it is on the screen.
    pub target: Option<(Socket, Pos2)>,
    /// The card whose triangle was clicked.
    pub folds: Option<usize>,
    /// The card whose "more" was clicked.
    pub expands: Option<usize>,
}

impl CardPainter<'_, '_> {
    pub fn card(&mut self, ui: &mut Ui, index: usize, offset: Vec2) {
        let card = &self.diagram.cards[index];
        let Some(node) = self.context.scene.by_key(card.key) else { return };
        // A card that is being moved is drawn through a view that is moved the other way.
        let view = CanvasView { centre: self.view.centre - offset, ..self.view };
        let diagnostic = self.context.results.diagnostics.by_node.get(node.id());
        let is_selected = self.context.selection.contains(node.id());
        let outline = if is_selected { Some(theme::SELECTED) } else { diagnostic.map(NodeMessage::color) };
        match card.form {
            Form::Comment => return self.comment(ui, card, node, view, outline),
            Form::Dot => return self.dot(ui, index, view, outline),
            Form::Card => {}
        }
        let is_in_use = self.hot == Some(index) || matches!(self.gesture, Gesture::Wiring(_));
        let opacity = ui.opacity();
        if self.lighting.of_card(index) == Some(false) && !is_in_use && diagnostic.is_none() {
            ui.multiply_opacity(DIMMED);
        }
        let rect = view.place(card.rect);
        paint_body(ui.painter(), card, view, theme::of_kind(node.kind()), outline);
        if view.zoom < DETAIL {
            let remark = if card.folded > 0 { format!("+{}", card.folded) } else { subtitle_of(node) };
            far_label(ui.painter(), rect, &title_of(node), &remark);
        } else {
            self.lettering(ui, index, node, view);
            if let Some(diagnostic) = diagnostic {
                self.diagnostic(ui, node, diagnostic, rect, is_selected || self.hot == Some(index));
            }
        }
        if view.zoom >= SOCKETS {
            let title = view.place(card.title());
            ui.interact(title, ui.id().with(node.id()), Sense::hover()).labelled(|| format!("Node {}", node.id()));
            self.sockets(ui, card, node, view);
        }
        ui.set_opacity(opacity);
    }

    fn dot(&self, ui: &Ui, index: usize, view: CanvasView, outline: Option<Color32>) {
        let card = &self.diagram.cards[index];
        let rect = view.place(card.rect);
        let wire = self.diagram.wires.iter().find(|wire| wire.cards[1] == index);
        let color = wire.map_or(theme::WIDGET, |wire| wire.carries.color());
        ui.painter().circle(rect.center(), (rect.width() / 2.0).max(2.5), color, (1.5, outline.unwrap_or(theme::DEEP)));
        ui.interact(rect, ui.id().with(&card.id), Sense::hover()).labelled(|| format!("Node {}", card.id));
    }

    pub(super) fn text(&self, ui: &Ui, rect: Rect, align: Align2, text: &str, color: Color32) -> Option<Rect> {
        whole_line(ui.painter(), rect, align, text, self.view.text_size(ROW_TEXT).max(SMALLEST), color)
    }

    fn lettering(&mut self, ui: &mut Ui, index: usize, node: Node, view: CanvasView) {
        let card = &self.diagram.cards[index];
        let inner = |row: Rect| view.place(row.shrink2(vec2(INSET, 0.0)));
        self.title(ui, index, node, inner(card.title()));
        if !card.formula.is_empty() {
            self.formula(ui, index, node, view);
        }
        if card.folded > 0 {
            let count = counted(card.folded as u64, "node", "nodes");
            let text = if node.is_module() { format!("{count} inside") } else { format!("{count} folded") };
            self.text(ui, inner(card.port_row(0)), Align2::LEFT_CENTER, &text, theme::NESTING);
        }
        let sight = view.visible_rect();
        for port in card.ports_between(sight.top() - ROW, sight.bottom()) {
            let held = node.held_at(port).map_or("", Node::label);
            self.text(ui, inner(card.port_row(port)), Align2::LEFT_CENTER, held, theme::NESTING);
        }
        let outputs = Vec::from_iter(node.outputs());
        for (row, &output) in card.outputs.iter().enumerate() {
            self.text(ui, inner(card.row(row)), Align2::RIGHT_CENTER, outputs[output].name, theme::TEXT);
        }
        let states = Vec::from_iter(node.input_states());
        for (shown, &input) in card.inputs.iter().enumerate() {
            let row = inner(card.input_row(shown));
            if row.intersects(view.screen) {
                self.input(ui, index, node, &states[input], row);
            }
        }
        self.footer(ui, index, node, inner(card.footer()));
    }

    fn sockets(&mut self, ui: &mut Ui, card: &Card, node: Node, view: CanvasView) {
        let sight = view.visible_rect();
        let nesting = card.outer_ports().chain(card.ports_between(sight.top() - ROW, sight.bottom()));
        let mut ports = Vec::from_iter(nesting.map(Port::Nesting));
        for (index, output) in node.outputs().enumerate() {
            if card.title_output == Some(index) || card.outputs.contains(&index) {
                ports.push(Port::Output(output.name.into()));
            }
        }
        for (index, state) in node.input_states().enumerate() {
            let takes_wires = state.input.is_wirable() && !(state.is_derived && state.wires.is_empty());
            if takes_wires && card.inputs.contains(&index) {
                ports.push(Port::Input(state.input.name().into()));
            }
        }
        for port in ports {
            if let Some(at) = card.point(node, &port) {
                self.socket(ui, node, port, view.to_screen(at));
            }
        }
    }

    fn title(&mut self, ui: &mut Ui, index: usize, node: Node, mut text: Rect) {
        let zoom = self.view.zoom;
        if node.held().len() > 0 {
            self.fold_toggle(ui, index, node, text.with_max_x(text.left() + FOLD_TOGGLE * zoom));
            text.min.x += FOLD_TOGGLE * zoom;
        }
        // Names matter most, and so shrink least.
        let size = self.view.text_size(TITLE_TEXT).max(10.0);
        let written = whole_line(ui.painter(), text, Align2::LEFT_CENTER, &title_of(node), size, Color32::WHITE);
        let rest = text.with_min_x(written.map_or(text.left(), |name| name.right() + 5.0 * zoom));
        let size = self.view.text_size(KIND_TEXT).max(SMALLEST);
        whole_line(ui.painter(), rest, Align2::RIGHT_CENTER, &subtitle_of(node), size, Color32::from_white_alpha(170));
    }

    fn fold_toggle(&mut self, ui: &Ui, index: usize, node: Node, rect: Rect) {
        let id = ui.id().with((node.id(), "fold"));
        let toggle = ui.interact(rect, id, Sense::CLICK).labelled(|| format!("Fold {}", node.id()));
        let is_open = self.diagram.cards[index].folded == 0;
        let color = if toggle.hovered() { Color32::WHITE } else { theme::TEXT };
        disclosure(ui.painter(), rect.center() - Vec2::X * self.view.zoom, 4.5 * self.view.zoom, is_open, color);
        let help = if node.is_module() { "Enter it" } else { "Fold or unfold what it holds" };
        if toggle.on_hover_text(help).clicked() {
            self.folds = Some(index);
        }
    }

    /// A click on it starts typing.
    fn formula(&mut self, ui: &mut Ui, index: usize, node: Node, view: CanvasView) {
        let card = &self.diagram.cards[index];
        let area = view.place(card.formula_area());
        let font = FontId::monospace(FORMULA_TEXT * (view.zoom * 32.0).floor() / 32.0);
        ui.painter().rect_filled(area, 0, theme::DEEP);
        if self.hot == Some(index) && value_editor::edit_formula_on_click(ui, self.context, node, area, font.clone()) {
            return;
        }
        for (row, line) in card.formula.iter().enumerate() {
            let at = area.min + vec2(INSET, 3.0 + (row as f32 + 0.5) * FORMULA_LINE) * view.zoom;
            ui.painter().text(at, Align2::LEFT_CENTER, line, font.clone(), theme::CODE);
        }
    }

    fn input(&mut self, ui: &mut Ui, index: usize, node: Node, state: &InputState, row: Rect) {
        let zoom = self.view.zoom;
        let label = row_label(state, node);
        let Some(width) = value_width(state) else {
            self.text(ui, row, Align2::LEFT_CENTER, label, theme::TEXT);
            return;
        };
        let split = if label.is_empty() { row.left() } else { row.right() - width * zoom };
        self.text(ui, row.with_max_x(split - 2.0 * zoom), Align2::LEFT_CENTER, label, theme::WEAK);
        let cell = row.with_min_x(split).shrink2(vec2(0.0, zoom));
        let size = self.view.text_size(12.0).max(SMALLEST);
        if state.is_derived {
            if let Some(derived) = self.context.good_value(node, state.input.name()) {
                value_editor::paint(ui.painter(), &[cell], derived, size, false);
            }
        } else if self.hot == Some(index) {
            self.edit_value(ui, node, state, cell, size);
        } else {
            let implicit = value_editor::implicit(state);
            let is_editable = implicit.is_none() && state.value_type != Type::Geometry;
            value_editor::paint(ui.painter(), &[cell], implicit.as_ref().unwrap_or(&state.literal), size, is_editable);
        }
    }

    /// With real widgets, scaled to the zoom.
    fn edit_value(&mut self, ui: &mut Ui, node: Node, state: &InputState, cell: Rect, size: f32) {
        let mut scaled = ui.new_child(UiBuilder::new().id(ui.id().with("values")).max_rect(cell));
        for font in scaled.style_mut().text_styles.values_mut() {
            *font = FontId::proportional(size);
        }
        scaled.spacing_mut().icon_width = 14.0 * self.view.zoom;
        scaled.spacing_mut().icon_width_inner = 8.0 * self.view.zoom;
        let label = format!("{}.{} value", node.id(), state.input.name());
        ValueEditor::new(&scaled, node, state, label).edit(&mut scaled, &[cell], self.context);
    }

    fn footer(&mut self, ui: &mut Ui, index: usize, node: Node, footer: Rect) {
        let size = self.view.text_size(10.5).max(SMALLEST);
        let (left, right) = footer.split_left_right_at_fraction(0.5);
        let seconds = self.context.results.times.of(node);
        if seconds >= NOTABLE_TIME || self.hot == Some(index) {
            whole_line(ui.painter(), right, Align2::RIGHT_CENTER, &duration_text(seconds), size, theme::WEAK);
        }
        ui.interact(right, ui.id().with((node.id(), "time")), Sense::hover())
            .labelled(|| format!("{} took {}", node.id(), duration_text(seconds)));
        let more = self.diagram.cards[index].more;
        if more == 0 {
            return;
        }
        let toggle = ui.interact(left, ui.id().with((node.id(), "more")), Sense::CLICK);
        let text = if self.diagram.is_expanded(node.id()) { "fewer".into() } else { format!("{more} more") };
        let color = if toggle.hovered() { theme::TEXT } else { theme::WEAK.gamma_multiply(0.7) };
        whole_line(ui.painter(), left, Align2::LEFT_CENTER, &text, size, color);
        if toggle.labelled(|| format!("More of {}", node.id())).clicked() {
            self.expands = Some(index);
        }
    }

    /// Under the card. All of it would cover the neighbours, so that shows only on demand.
    fn diagnostic(&self, ui: &Ui, node: Node, diagnostic: &NodeMessage, card: Rect, is_whole: bool) {
        let zoom = self.view.zoom;
        let margin = 3.0 * zoom;
        let mut job = prose(&diagnostic.message, self.view.text_size(11.5).max(SMALLEST), diagnostic.color());
        job.wrap.max_width = card.width().max(if is_whole { 240.0 * zoom } else { 0.0 }) - 2.0 * margin;
        job.wrap.max_rows = if is_whole { usize::MAX } else { 1 };
        let painter =
            ui.painter().clone().with_layer_id(egui::LayerId::new(ui.layer_id().order, ui.id().with("notes")));
        let text = painter.layout_job(job);
        let plate = Rect::from_min_size(card.left_bottom() + vec2(0.0, 3.0), text.size() + Vec2::splat(2.0 * margin));
        painter.rect_filled(plate, 3, theme::DEEP.lerp_to_gamma(diagnostic.color(), 0.15));
        ui.interact(plate, ui.id().with((node.id(), "note")), Sense::hover())
            .labelled(|| format!("{}: {}", node.id(), text.text()));
        painter.galley(plate.min + Vec2::splat(margin), text, diagnostic.color());
    }
}

/// A folded card is the top of a stack, at every zoom.
fn paint_body(painter: &Painter, card: &Card, view: CanvasView, tint: Color32, outline: Option<Color32>) {
    let rect = view.place(card.rect);
    let round = if view.zoom < SOCKETS { 0 } else { (6.0 * view.zoom) as u8 };
    if card.folded > 0 {
        let step = (4.0 * view.zoom).max(1.5).min(rect.height() / 4.0);
        for (depth, shade) in [(2.0, 0.62), (1.0, 0.35)] {
            painter.rect_filled(
                rect.translate(Vec2::splat(depth * step)),
                round,
                theme::NESTING.lerp_to_gamma(theme::CANVAS, shade),
            );
        }
    }
    if view.zoom < DETAIL {
        painter.rect_filled(rect, round, tint);
    } else {
        painter.rect(rect, round, theme::CARD, (1.0, theme::DEEP), StrokeKind::Outside);
        painter.rect_filled(view.place(card.title()), CornerRadius { sw: 0, se: 0, ..round.into() }, tint);
    }
    if let Some(color) = outline {
        painter.rect_stroke(rect, round, (1.5, color), StrokeKind::Outside);
    }
}

fn duration_text(seconds: f32) -> String {
    match seconds * 1e3 {
        ..0.01 => "< 0.01 ms".into(),
        millis @ ..10.0 => format!("{millis:.2} ms"),
        millis @ ..1000.0 => format!("{millis:.0} ms"),
        _ => format!("{seconds:.1} s"),
    }
}

/// From afar a card has only its name, as large as fits on one line or on several, and a remark if there is room.
fn far_label(painter: &Painter, card: Rect, name: &str, remark: &str) {
    const SIZES: [f32; 5] = [12.0, 11.0, 10.0, 9.0, 8.0];
    const REMARK: f32 = 9.0;
    let card = card.intersect(painter.clip_rect().expand2(vec2(card.width(), 0.0)));
    let width = card.width() - 2.0;
    for size in SIZES.into_iter().filter(|size| card.height() >= *size && width >= *size) {
        let lines = wrapped(name, width, size);
        let pitch = 1.1 * size;
        let height = lines.len() as f32 * pitch;
        if height - 0.1 * size > card.height() || lines.iter().any(|line| width_of(line, size) > width) {
            continue;
        }
        let has_remark = !remark.is_empty() && height + REMARK < card.height() && width_of(remark, REMARK) <= width;
        let mut at = card.center() - Vec2::Y * (height + if has_remark { REMARK } else { 0.0 }) / 2.0;
        for line in lines {
            painter.text(
                at + Vec2::Y * pitch / 2.0,
                Align2::CENTER_CENTER,
                line,
                FontId::proportional(size),
                Color32::WHITE,
            );
            at.y += pitch;
        }
        if has_remark {
            painter.text(at, Align2::CENTER_TOP, remark, FontId::proportional(REMARK), Color32::from_white_alpha(170));
        }
        return;
    }
}
