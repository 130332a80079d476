//! Which part of the canvas is in sight.

use crate::theme;
use egui::{Mesh, Painter, Pos2, Rect, Vec2, pos2, vec2};

const ZOOMS: (f32, f32) = (0.025, 2.0);

#[derive(Clone, Copy)]
pub struct View {
    /// The panel, on the screen.
    pub screen: Rect,
    pub centre: Pos2,
    pub zoom: f32,
}

impl Default for View {
    fn default() -> Self {
        Self { screen: Rect::ZERO, centre: Pos2::ZERO, zoom: 1.0 }
    }
}

impl View {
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
    pub fn sight(self) -> Rect {
        Rect::from_center_size(self.centre, self.screen.size() / self.zoom)
    }

    /// In steps, since each size of text takes room in the font's atlas.
    pub fn text_size(self, at_full_zoom: f32) -> f32 {
        (at_full_zoom * self.zoom).round()
    }

    pub fn pan(&mut self, on_screen: Vec2) {
        self.centre -= on_screen / self.zoom;
    }

    pub fn zoom_about(&mut self, pointer: Pos2, factor: f32) {
        let held = self.to_canvas(pointer);
        self.zoom = (self.zoom * factor).clamp(ZOOMS.0, ZOOMS.1);
        self.pan(pointer - self.to_screen(held));
    }

    pub fn frame(&mut self, rect: Rect) {
        self.centre = rect.center();
        self.zoom = ((self.screen.size() - vec2(48.0, 40.0)) / rect.size()).min_elem().clamp(ZOOMS.0, 1.0);
    }

    /// Pans as little as will show it whole, or to its middle if it is out of sight.
    pub fn reveal(&mut self, rect: Rect) {
        let (sight, rect) = (self.sight(), rect.expand(16.0));
        if sight.intersects(rect) {
            self.centre += (rect.max - sight.max).max(Vec2::ZERO).min(rect.min - sight.min);
        } else {
            self.centre = rect.center();
        }
    }

    pub fn paint_dots(self, painter: &Painter) {
        let pitch = 40.0 * 2f32.powf((0.8 / self.zoom).log2().ceil());
        let (sight, mut dots) = (self.sight(), Mesh::default());
        let [first, count] = [(sight.min.to_vec2() / pitch).ceil(), (sight.size() / pitch).ceil()];
        for (column, row) in (0..count.x as u32).flat_map(|column| (0..count.y as u32).map(move |row| (column, row))) {
            let dot = self.to_screen(pos2(first.x + column as f32, first.y + row as f32) * pitch).round();
            dots.add_colored_rect(Rect::from_min_size(dot, vec2(2.0, 2.0)), theme::CARD);
        }
        painter.add(dots);
    }
}
