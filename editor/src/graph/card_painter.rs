//! Drawing the cards, with less and less detail as the view moves away.

use super::Gesture;
use super::card::{Card, FOOTER, OBJECT, Port, ROW, Socket};
use super::diagram::Diagram;
use super::view::CanvasView;
use crate::session::{NodeMessage, PanelContext};
use crate::theme;
use crate::value_editor::{self, ValueEditor};
use crate::widgets::{Labelled, counted, disclosure, line, stepped_width};
use egui::text::LayoutJob;
use egui::{Align2, Color32, CornerRadius, FontId, Painter, Pos2, Rect, Sense, StrokeKind, Ui, UiBuilder, Vec2, vec2};
use nestwire_graph::{InputState, Node, Type};

/// The least zoom at which cards have sockets, and at which they have text in their rows.
pub const SOCKETS: f32 = 0.3;
pub const DETAIL: f32 = 0.48;
/// Where an input's value starts in its row.
const VALUE_AT: f32 = 74.0;

/// What drawing the cards needs, and what it finds.
pub struct CardPainter<'a, 'd> {
    pub context: &'a mut PanelContext<'d>,
    pub diagram: &'a Diagram,
    pub gesture: &'a mut Gesture,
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
        let rect = view.place(card.rect);
        let zoom = view.zoom;
        let painter = ui.painter().clone();
        let diagnostic = self.context.results.diagnostics.by_node.get(node.id());
        let is_selected = self.context.selection.contains(node.id());
        let outline = if is_selected { Some(theme::SELECTED) } else { diagnostic.map(NodeMessage::color) };
        if card.is_comment {
            return self.comment(ui, card, node, view, outline);
        }
        let tint = theme::of_kind(node.kind());
        let round = if zoom < SOCKETS { 0 } else { (6.0 * zoom) as u8 };
        painter.rect_filled(rect, round, if zoom < SOCKETS { tint } else { theme::CARD });
        if let Some(color) = outline {
            painter.rect_stroke(rect, round, (1.5, color), StrokeKind::Outside);
        }
        if zoom < SOCKETS {
            if rect.width() > 26.0 && rect.height() > 8.0 {
                far_label(&painter, rect, node.label());
            }
            return;
        }
        let title = view.place(card.title());
        painter.rect_filled(title, CornerRadius { sw: 0, se: 0, ..round.into() }, tint);
        ui.interact(title, ui.id().with(node.id()), Sense::hover()).labelled(|| format!("Node {}", node.id()));
        self.title(ui, index, node, title);
        self.upper_rows(ui, card, node, view);
        let states = Vec::from_iter(node.input_states());
        for (shown, state) in card.inputs.iter().map(|&input| &states[input]).enumerate() {
            self.input(ui, index, node, state, view.place(card.input_row(shown)));
        }
        if zoom >= DETAIL {
            let footer = rect.with_min_y(rect.bottom() - FOOTER * zoom).shrink2(vec2(10.0 * zoom, 0.0));
            self.footer(ui, index, node, footer);
            if let Some(diagnostic) = diagnostic {
                self.diagnostic(ui, node, diagnostic, rect);
            }
        }
    }

    fn text(&self, ui: &Ui, rect: Rect, align: Align2, text: &str, color: Color32) -> Rect {
        line(ui.painter(), rect, align, text, self.view.text_size(12.0), color)
    }

    fn title(&mut self, ui: &mut Ui, index: usize, node: Node, title: Rect) {
        let zoom = self.view.zoom;
        let mut text = title.shrink2(vec2(10.0 * zoom, 0.0));
        if node.held().len() > 0 {
            let toggle = title.with_max_x(title.left() + 24.0 * zoom);
            self.fold_toggle(ui, index, node, toggle);
            text.min.x = toggle.right();
        }
        let size = self.view.text_size(13.5).max(9.0);
        let written = line(ui.painter(), text, Align2::LEFT_CENTER, node.label(), size, Color32::WHITE);
        let rest = text.with_min_x(written.right() + 8.0 * zoom).with_max_x(text.right() - 4.0 * zoom);
        if zoom >= DETAIL && rest.width() > 40.0 * zoom {
            self.text(ui, rest, Align2::RIGHT_CENTER, &subtitle(node), Color32::from_white_alpha(150));
        }
        self.socket(ui, node, Port::Output(OBJECT.into()), title.right_center(), Type::Object, false);
    }

    fn fold_toggle(&mut self, ui: &Ui, index: usize, node: Node, rect: Rect) {
        let id = ui.id().with((node.id(), "fold"));
        let toggle = ui.interact(rect, id, Sense::CLICK).labelled(|| format!("Fold {}", node.id()));
        let is_open = self.diagram.cards[index].folded == 0;
        let color = if toggle.hovered() { Color32::WHITE } else { theme::TEXT };
        disclosure(ui.painter(), rect.center(), 5.0 * self.view.zoom, is_open, color);
        let help = if node.is_module() { "Enter it" } else { "Fold or unfold what it holds" };
        if toggle.on_hover_text(help).clicked() {
            self.folds = Some(index);
        }
    }

    fn upper_rows(&mut self, ui: &mut Ui, card: &Card, node: Node, view: CanvasView) {
        let has_text = view.zoom >= DETAIL;
        let visible_rect = view.visible_rect();
        let inner = |row: Rect| row.shrink2(vec2(12.0 * view.zoom, 0.0));
        let left = |row: Rect| inner(row).with_max_x(row.right() - 70.0 * view.zoom);
        if card.folded > 0 && has_text {
            let count = counted(card.folded as u64, "node", "nodes");
            let text = if node.is_module() { format!("{count} inside") } else { format!("{count} folded") };
            self.text(ui, left(view.place(card.row(0))), Align2::LEFT_CENTER, &text, theme::WEAK);
        }
        for index in card.ports_between(visible_rect.top() - ROW, visible_rect.bottom()) {
            let row = view.place(card.port_row(index));
            let held = node.held_at(index);
            if has_text {
                let name = self.text(ui, left(row), Align2::LEFT_CENTER, &format!("Input{index}"), theme::NESTING);
                let rest = left(row).with_min_x(name.right() + 6.0 * view.zoom);
                self.text(ui, rest, Align2::LEFT_CENTER, held.map_or("+ spare", Node::label), theme::WEAK);
            }
            self.socket(ui, node, Port::Nesting(index), row.left_center(), Type::Object, held.is_none());
        }
        for (index, output) in node.outputs().filter(|output| output.name != OBJECT).enumerate() {
            let row = view.place(card.row(index));
            if has_text {
                self.text(ui, inner(row), Align2::RIGHT_CENTER, output.name, theme::TEXT);
            }
            self.socket(ui, node, Port::Output(output.name.into()), row.right_center(), output.value_type, false);
        }
    }

    fn input(&mut self, ui: &mut Ui, index: usize, node: Node, state: &InputState, row: Rect) {
        if self.view.zoom >= DETAIL && row.intersects(self.view.screen) {
            self.name_and_value(ui, index, node, state, row);
        }
        if state.input.is_wirable() && !(state.is_derived && state.wires.is_empty()) {
            self.socket(ui, node, Port::Input(state.input.name().into()), row.left_center(), state.value_type, false);
        }
    }

    fn name_and_value(&mut self, ui: &mut Ui, index: usize, node: Node, state: &InputState, row: Rect) {
        let zoom = self.view.zoom;
        let name = state.input.name();
        let has_value = state.wires.is_empty() && !matches!(state.value_type, Type::Object | Type::Texture | Type::Any);
        let is_wide = matches!(state.value_type, Type::Vec3 | Type::Vec2 | Type::Geometry);
        let split = row.left() + zoom * if is_wide { VALUE_AT } else { VALUE_AT + 24.0 };
        let label_end = if has_value { split - 2.0 } else { row.right() - 8.0 };
        let label = row.with_min_x(row.left() + 12.0 * zoom).with_max_x(label_end);
        self.text(ui, label, Align2::LEFT_CENTER, name, theme::TEXT);

        let cell = row.with_min_x(split).with_max_x(row.right() - 8.0 * zoom).shrink2(vec2(0.0, zoom));
        let size = self.view.text_size(12.0);
        if state.is_derived {
            if let Some(derived) = self.context.good_value(node, name) {
                value_editor::paint(ui.painter(), &[cell], derived, size, false);
            }
        } else if has_value && self.hot == Some(index) {
            self.edit_value(ui, node, state, cell);
        } else if has_value {
            let implicit = value_editor::implicit(state);
            let is_editable = implicit.is_none() && state.value_type != Type::Geometry;
            value_editor::paint(ui.painter(), &[cell], implicit.as_ref().unwrap_or(&state.literal), size, is_editable);
        }
    }

    /// With real widgets, scaled to the zoom.
    fn edit_value(&mut self, ui: &mut Ui, node: Node, state: &InputState, cell: Rect) {
        let mut scaled = ui.new_child(UiBuilder::new().id(ui.id().with("values")).max_rect(cell));
        for font in scaled.style_mut().text_styles.values_mut() {
            *font = FontId::proportional(self.view.text_size(12.0));
        }
        scaled.spacing_mut().icon_width = 14.0 * self.view.zoom;
        scaled.spacing_mut().icon_width_inner = 8.0 * self.view.zoom;
        let label = format!("{}.{} value", node.id(), state.input.name());
        ValueEditor::new(&scaled, node, state, label).edit(&mut scaled, &[cell], self.context);
    }

    fn footer(&mut self, ui: &mut Ui, index: usize, node: Node, footer: Rect) {
        let size = self.view.text_size(10.5);
        let more = self.diagram.cards[index].more;
        let time = duration_text(self.context.results.times.of(node));
        let written = line(ui.painter(), footer, Align2::RIGHT_CENTER, &time, size, theme::WEAK);
        ui.interact(written, ui.id().with((node.id(), "time")), Sense::hover())
            .labelled(|| format!("{} took {time}", node.id()));
        if more > 0 {
            let place = footer.with_max_x(footer.center().x - footer.width() / 6.0);
            let toggle = ui
                .interact(place, ui.id().with((node.id(), "more")), Sense::CLICK)
                .labelled(|| format!("More of {}", node.id()));
            let text = if self.diagram.is_expanded(node.id()) { "fewer".into() } else { format!("{more} more…") };
            let color = if toggle.hovered() { theme::TEXT } else { theme::WEAK };
            line(ui.painter(), place, Align2::LEFT_CENTER, &text, size, color);
            if toggle.clicked() {
                self.expands = Some(index);
            }
        }
    }

    /// Under the card.
    fn diagnostic(&self, ui: &Ui, node: Node, diagnostic: &NodeMessage, card: Rect) {
        let margin = 5.0 * self.view.zoom;
        let text = ui.painter().layout(
            diagnostic.message.clone(),
            FontId::proportional(self.view.text_size(11.5)),
            diagnostic.color(),
            card.width() - 2.0 * margin,
        );
        let plate =
            Rect::from_min_size(card.left_bottom() + vec2(0.0, 3.0), vec2(card.width(), text.size().y + 2.0 * margin));
        ui.painter().rect_filled(plate, 3, theme::DEEP.lerp_to_gamma(diagnostic.color(), 0.15));
        ui.painter().galley(plate.min + Vec2::splat(margin), text, diagnostic.color());
        ui.interact(plate, ui.id().with((node.id(), "note")), Sense::hover())
            .labelled(|| format!("{}: {}", node.id(), diagnostic.message));
    }
}

/// Its kind, and its place in the order of the module that holds it.
fn subtitle(node: Node) -> String {
    match node.index() {
        Some(index) if node.holder().is_some_and(Node::is_module) => format!("{} #{}", node.kind().name(), index + 1),
        _ => node.kind().name().into(),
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

/// From afar a card has only its name, on as many lines as fit.
fn far_label(painter: &Painter, card: Rect, label: &str) {
    let size = if card.width() > 40.0 { 10.5 } else { 9.0 };
    let width = stepped_width(card.width());
    let mut job = LayoutJob::simple(label.into(), FontId::proportional(size), Color32::WHITE, width);
    job.wrap.max_rows = (card.height() / (1.25 * size)).clamp(1.0, 3.0) as usize;
    job.halign = egui::Align::Center;
    painter.galley(card.center_top() + vec2(0.0, 2.0), painter.layout_job(job), Color32::WHITE);
}
