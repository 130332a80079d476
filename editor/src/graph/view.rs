//! Which part of the canvas is in sight.

use crate::theme;
use egui::{Mesh, Painter, Pos2, Rect, Vec2, pos2, vec2};

const MIN_ZOOM: f32 = 0.025;
const MAX_ZOOM: f32 = 2.0;

#[derive(Clone, Copy)]
pub struct CanvasView {
    /// The panel, on the screen.
    pub screen: Rect,
    pub centre: Pos2,
    pub zoom: f32,
}

impl Default for CanvasView {
    fn default() -> Self {
        Self { screen: Rect::ZERO, centre: Pos2::ZERO, zoom: 1.0 }
    }
}

impl CanvasView {
    pub fn to_screen(self, point: Pos2) -> Pos2 {
        self.screen.center() + (point - self.centre) * self.zoom
    }

    pub fn to_canvas(self, point: Pos2) -> Pos2 {
        self.centre + (point - self.screen.center()) / self.zoom
    }

    pub fn place(self, rect: Rect) -> Rect {
        Rect::from_min_max(self.to_screen(rect.min), self.to_screen(rect.max))
    }

    /// On the canvas.
    pub fn visible_rect(self) -> Rect {
        Rect::from_center_size(self.centre, self.screen.size() / self.zoom)
    }

    /// In steps, since each size of text takes room in the font's atlas.
    pub fn text_size(self, at_full_zoom: f32) -> f32 {
        (2.0 * at_full_zoom * self.zoom).round() / 2.0
    }

    pub fn pan(&mut self, on_screen: Vec2) {
        self.centre -= on_screen / self.zoom;
    }

    pub fn zoom_about(&mut self, pointer: Pos2, factor: f32) {
        let held = self.to_canvas(pointer);
        self.zoom = (self.zoom * factor).clamp(MIN_ZOOM, MAX_ZOOM);
        self.pan(pointer - self.to_screen(held));
    }

    pub fn frame(&mut self, rect: Rect) {
        self.centre = rect.center();
        self.zoom = ((self.screen.size() - vec2(32.0, 20.0)) / rect.size()).min_elem().clamp(MIN_ZOOM, 1.0);
    }

    /// Pans as little as will show it whole, or to its middle if it is out of sight.
    pub fn reveal(&mut self, rect: Rect) {
        let visible_rect = self.visible_rect();
        let rect = rect.expand(16.0);
        if visible_rect.intersects(rect) {
            self.centre += (rect.max - visible_rect.max).max(Vec2::ZERO).min(rect.min - visible_rect.min);
        } else {
            self.centre = rect.center();
        }
    }

    pub fn paint_dots(self, painter: &Painter) {
        // The pitch doubles as the view moves away, so that dots stay 32 to 64 points apart.
        let pitch = 40.0 * 2f32.powf((0.8 / self.zoom).log2().ceil());
        let visible_rect = self.visible_rect();
        let mut dots = Mesh::default();
        let first = (visible_rect.min.to_vec2() / pitch).ceil();
        let count = (visible_rect.size() / pitch).ceil();
        for column in 0..count.x as u32 {
            for row in 0..count.y as u32 {
                let dot = self.to_screen(pos2(first.x + column as f32, first.y + row as f32) * pitch).round();
                dots.add_colored_rect(Rect::from_min_size(dot, vec2(2.0, 2.0)), theme::CARD);
            }
        }
        painter.add(dots);
    }
}
