//! The whole graph in a corner, while some of it is out of sight. A click or a drag there moves the view.

use super::Graph;
use super::card::Form;
use crate::session::PanelContext;
use crate::theme;
use crate::widgets::Labelled;
use egui::emath::RectTransform;
use egui::{Mesh, Rect, Sense, StrokeKind, Ui, Vec2, vec2};

const LARGEST: Vec2 = vec2(170.0, 110.0);
/// More would not be told apart.
const MOST_CARDS: usize = 3000;

impl Graph {
    pub(super) fn show_minimap(&mut self, ui: &Ui, context: &PanelContext) {
        let Some(all) = self.diagram.bounds() else { return };
        let id = ui.id().with("minimap");
        let screen = self.view.screen;
        if self.view.visible_rect().contains_rect(all) && !ui.is_being_dragged(id) {
            return;
        }
        let size = all.size() * (LARGEST.min(screen.size() / 4.0) / all.size()).min_elem();
        let map = Rect::from_min_size(screen.right_bottom() - size - Vec2::splat(14.0), size);
        let plate = map.expand(6.0);
        let to_map = RectTransform::from_to(all, map);
        let response = ui.interact(plate, id, Sense::CLICK | Sense::DRAG).labelled(|| "Minimap".into());
        if let Some(pointer) = response.interact_pointer_pos() {
            self.view.centre = to_map.inverse().transform_pos_clamped(pointer);
            self.follows = false;
            ui.request_repaint();
        }

        let painter = ui.painter().with_clip_rect(plate);
        painter.rect(plate, 4, theme::DEEP.gamma_multiply(0.92), (1.0, theme::WIDGET), StrokeKind::Inside);
        let mut mesh = Mesh::default();
        let cards = &self.diagram.cards;
        for card in cards.iter().step_by(cards.len().div_ceil(MOST_CARDS)) {
            let Some(node) = context.scene.by_key(card.key) else { continue };
            let color = match card.form {
                _ if context.selection.contains(&card.id) => theme::SELECTED,
                Form::Comment => theme::WEAK.gamma_multiply(0.15),
                _ => theme::of_kind(node.kind()),
            };
            let rect = to_map.transform_rect(card.rect);
            mesh.add_colored_rect(Rect::from_min_size(rect.min, rect.size().max(Vec2::splat(1.5))), color);
        }
        painter.add(mesh);
        let sight = to_map.transform_rect(self.view.visible_rect()).intersect(plate.shrink(1.0));
        painter.rect(sight, 0, theme::TEXT.gamma_multiply(0.06), (1.0, theme::TEXT), StrokeKind::Inside);
    }
}
