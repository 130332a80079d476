//! Drawing the cards, with less and less detail as the view moves away.

use super::Gesture;
use super::board::Board;
use super::card::{Card, FOOTER, OBJECT, Port, ROW, Socket};
use super::view::View;
use crate::fields::{self, Slot};
use crate::session::{Desk, Note};
use crate::theme;
use crate::widgets::{counted, disclosure, labelled, line};
use egui::text::LayoutJob;
use egui::{Align2, Color32, CornerRadius, FontId, Painter, Pos2, Rect, Sense, StrokeKind, Ui, UiBuilder, Vec2, vec2};
use nestwire_graph::{Field, Node, Type};

/// The least zoom at which cards have sockets, and at which they have text in their rows.
pub const SOCKETS: f32 = 0.3;
pub const DETAIL: f32 = 0.48;
/// Where an input's value starts in its row.
const VALUE_AT: f32 = 74.0;

/// What drawing the cards needs, and what it finds.
pub struct Pass<'a, 'd> {
    pub desk: &'a mut Desk<'d>,
    pub board: &'a Board,
    pub gesture: &'a mut Gesture,
    pub view: View,
    /// On the screen, if it is over the canvas.
    pub pointer: Option<Pos2>,
    /// The one card whose values are real widgets.
    pub hot: Option<usize>,
    /// The socket under a dragged wire, and where it is on the screen.
    pub target: Option<(Socket, Pos2)>,
    pub folds: Option<usize>,
    pub expands: Option<usize>,
}

impl Pass<'_, '_> {
    pub fn card(&mut self, ui: &mut Ui, index: usize, offset: Vec2) {
        let card = &self.board.cards[index];
        let Some(node) = self.desk.scene.by_key(card.key) else { return };
        // A card that is being moved is drawn through a view that is moved the other way.
        let view = View { centre: self.view.centre - offset, ..self.view };
        let (rect, zoom, painter) = (view.place(card.rect), view.zoom, ui.painter().clone());
        let note = self.desk.results.notes.by_node.get(node.id());
        let outline = self.desk.selection.contains(node.id()).then_some(theme::SELECTED).or(note.map(Note::color));
        if card.is_comment {
            return self.comment(ui, card, node, view, outline);
        }
        let (tint, round) = (theme::of_kind(node.kind()), if zoom < SOCKETS { 0 } else { (6.0 * zoom) as u8 });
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
        labelled(ui.interact(title, ui.id().with(node.id()), Sense::hover()), || format!("Node {}", node.id()));
        self.title(ui, index, node, title);
        self.upper_rows(ui, card, node, view);
        let fields = Vec::from_iter(node.fields());
        for (shown, field) in card.inputs.iter().map(|&input| &fields[input]).enumerate() {
            self.input(ui, index, node, field, view.place(card.input_row(shown)));
        }
        if zoom >= DETAIL {
            self.footer(
                ui,
                index,
                node,
                rect.with_min_y(rect.bottom() - FOOTER * zoom).shrink2(vec2(10.0 * zoom, 0.0)),
            );
            if let Some(note) = note {
                self.note(ui, node, note, rect);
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
            let place = title.with_max_x(title.left() + 24.0 * zoom);
            let toggle = labelled(ui.interact(place, ui.id().with((node.id(), "fold")), Sense::CLICK), || {
                format!("Fold {}", node.id())
            });
            let is_open = self.board.cards[index].folded == 0;
            disclosure(
                ui.painter(),
                place.center(),
                5.0 * zoom,
                is_open,
                if toggle.hovered() { Color32::WHITE } else { theme::TEXT },
            );
            let help = if node.is_module() { "Enter it" } else { "Fold or unfold what it holds" };
            self.folds = toggle.on_hover_text(help).clicked().then_some(index).or(self.folds);
            text.min.x = place.right();
        }
        let written = line(
            ui.painter(),
            text,
            Align2::LEFT_CENTER,
            node.label(),
            self.view.text_size(13.5).max(9.0),
            Color32::WHITE,
        );
        let rest = text.with_min_x(written.right() + 8.0 * zoom).with_max_x(text.right() - 4.0 * zoom);
        if zoom >= DETAIL && rest.width() > 40.0 * zoom {
            let order = node.holder().filter(|holder| holder.is_module()).and_then(|_| node.index());
            let kind =
                order.map_or(node.kind().name().into(), |index| format!("{} #{}", node.kind().name(), index + 1));
            self.text(ui, rest, Align2::RIGHT_CENTER, &kind, Color32::from_white_alpha(150));
        }
        self.socket(ui, node, Port::Output(OBJECT.into()), title.right_center(), Type::Object, false);
    }

    fn upper_rows(&mut self, ui: &mut Ui, card: &Card, node: Node, view: View) {
        let (has_text, sight) = (view.zoom >= DETAIL, view.sight());
        let inner = |row: Rect| row.shrink2(vec2(12.0 * view.zoom, 0.0));
        let left = |row: Rect| inner(row).with_max_x(row.right() - 70.0 * view.zoom);
        if card.folded > 0 && has_text {
            let text = format!(
                "{} {}",
                counted(card.folded as u64, "node", "nodes"),
                if node.is_module() { "inside" } else { "folded" }
            );
            self.text(ui, left(view.place(card.row(0))), Align2::LEFT_CENTER, &text, theme::WEAK);
        }
        for index in card.ports_between(sight.top() - ROW, sight.bottom()) {
            let (row, held) = (view.place(card.port_row(index)), node.held_at(index));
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

    fn input(&mut self, ui: &mut Ui, index: usize, node: Node, field: &Field, row: Rect) {
        let (zoom, name) = (self.view.zoom, field.input.name());
        if zoom >= DETAIL && row.intersects(self.view.screen) {
            let has_value =
                field.wires.is_empty() && !matches!(field.value_type, Type::Object | Type::Texture | Type::Any);
            let is_wide = matches!(field.value_type, Type::Vec3 | Type::Vec2 | Type::Geometry);
            let split = row.left() + zoom * if is_wide { VALUE_AT } else { VALUE_AT + 24.0 };
            let label = row.with_min_x(row.left() + 12.0 * zoom).with_max_x(if has_value {
                split - 2.0
            } else {
                row.right() - 8.0
            });
            self.text(ui, label, Align2::LEFT_CENTER, name, theme::TEXT);
            let value = [row.with_min_x(split).with_max_x(row.right() - 8.0 * zoom).shrink2(vec2(0.0, zoom))];
            let size = self.view.text_size(12.0);
            if field.is_derived {
                let derived = self.desk.value(node, name).and_then(|value| value.as_ref().ok());
                if let Some(derived) = derived {
                    fields::paint(ui.painter(), &value, derived, size, false);
                }
            } else if has_value && self.hot == Some(index) {
                let mut scaled = ui.new_child(UiBuilder::new().id(ui.id().with("values")).max_rect(value[0]));
                scaled.style_mut().text_styles.values_mut().for_each(|font| *font = FontId::proportional(size));
                (scaled.spacing_mut().icon_width, scaled.spacing_mut().icon_width_inner) = (14.0 * zoom, 8.0 * zoom);
                Slot::new(&scaled, node, field, format!("{}.{name} value", node.id())).edit(
                    &mut scaled,
                    &value,
                    self.desk,
                );
            } else if has_value {
                let implicit = fields::implicit(field);
                let is_editable = implicit.is_none() && field.value_type != Type::Geometry;
                fields::paint(ui.painter(), &value, implicit.as_ref().unwrap_or(&field.literal), size, is_editable);
            }
        }
        if field.input.is_wirable() && !(field.is_derived && field.wires.is_empty()) {
            self.socket(ui, node, Port::Input(name.into()), row.left_center(), field.value_type, false);
        }
    }

    fn footer(&mut self, ui: &mut Ui, index: usize, node: Node, footer: Rect) {
        let (size, more) = (self.view.text_size(10.5), self.board.cards[index].more);
        let time = match self.desk.results.times.of(node) * 1e3 {
            ..0.01 => "< 0.01 ms".into(),
            millis @ ..1000.0 => format!("{millis:.*} ms", if millis < 10.0 { 2 } else { 0 }),
            millis => format!("{:.1} s", millis / 1e3),
        };
        let written = line(ui.painter(), footer, Align2::RIGHT_CENTER, &time, size, theme::WEAK);
        labelled(ui.interact(written, ui.id().with((node.id(), "time")), Sense::hover()), || {
            format!("{} took {time}", node.id())
        });
        if more > 0 {
            let place = footer.with_max_x(footer.center().x - footer.width() / 6.0);
            let toggle = labelled(ui.interact(place, ui.id().with((node.id(), "more")), Sense::CLICK), || {
                format!("More of {}", node.id())
            });
            let text = if self.board.is_expanded(node.id()) { "fewer".into() } else { format!("{more} more…") };
            line(
                ui.painter(),
                place,
                Align2::LEFT_CENTER,
                &text,
                size,
                if toggle.hovered() { theme::TEXT } else { theme::WEAK },
            );
            self.expands = toggle.clicked().then_some(index).or(self.expands);
        }
    }

    /// Under the card.
    fn note(&self, ui: &Ui, node: Node, note: &Note, card: Rect) {
        let margin = 5.0 * self.view.zoom;
        let text = ui.painter().layout(
            note.message.clone(),
            FontId::proportional(self.view.text_size(11.5)),
            note.color(),
            card.width() - 2.0 * margin,
        );
        let plate =
            Rect::from_min_size(card.left_bottom() + vec2(0.0, 3.0), vec2(card.width(), text.size().y + 2.0 * margin));
        ui.painter().rect_filled(plate, 3, theme::DEEP.lerp_to_gamma(note.color(), 0.15));
        ui.painter().galley(plate.min + Vec2::splat(margin), text, note.color());
        labelled(ui.interact(plate, ui.id().with((node.id(), "note")), Sense::hover()), || {
            format!("{}: {}", node.id(), note.message)
        });
    }
}

/// From afar a card has only its name, on as many lines as fit.
fn far_label(painter: &Painter, card: Rect, label: &str) {
    let size = if card.width() > 40.0 { 10.5 } else { 9.0 };
    // In steps of width, so that zooming does not lay every name out again in every frame.
    let width = (card.width() / 6.0).floor() * 6.0;
    let mut job = LayoutJob::simple(label.into(), FontId::proportional(size), Color32::WHITE, width);
    (job.wrap.max_rows, job.halign) = ((card.height() / (1.25 * size)).clamp(1.0, 3.0) as usize, egui::Align::Center);
    painter.galley(card.center_top() + vec2(0.0, 2.0), painter.layout_job(job), Color32::WHITE);
}
