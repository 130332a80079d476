//! How wires look, and which one is under something.

use super::card::Port;
use super::diagram::{Diagram, Wire, WireStub};
use super::view::CanvasView;
use crate::theme;
use crate::widgets::line;
use egui::epaint::CubicBezierShape;
use egui::{Color32, Painter, Pos2, Rect, Shape, Stroke, vec2};

/// A box around a wire's curve, which swings out beyond its ends.
fn bounds([start, end]: [Pos2; 2]) -> Rect {
    Rect::from_two_pos(start, end).expand2(vec2(80.0, 100.0))
}

/// Points on a cubic Bézier curve that leaves and arrives level.
fn curve([start, end]: [Pos2; 2], steps: usize) -> impl Iterator<Item = Pos2> {
    let ahead = end.x - start.x;
    let apart = (end.y - start.y).abs();
    let length =
        if ahead > 0.0 { (ahead / 2.0).max(apart.min(120.0) / 2.0) } else { (40.0 + (apart - ahead) / 4.0).min(220.0) };
    let reach = vec2(length, 0.0);
    // A wire that runs back on its own level would hide behind its cards.
    let bow = vec2(0.0, (apart - 120.0).min(0.0) * (-ahead / 200.0).clamp(0.0, 1.0));
    let shape = CubicBezierShape::from_points_stroke(
        [start, start + reach + bow, end - reach + bow, end],
        false,
        Color32::TRANSPARENT,
        Stroke::NONE,
    );
    (0..=steps).map(move |step| shape.sample(step as f32 / steps as f32))
}

/// A nesting wire is a broad double line, and any other a thin one in the colour of its type.
pub fn paint(painter: &Painter, view: CanvasView, ends: [Pos2; 2], color: Color32, nests: bool) {
    if !bounds(ends).intersects(view.visible_rect()) {
        return;
    }
    let max_steps = if view.zoom < 0.2 { 8.0 } else { 40.0 };
    let steps = ((ends[0].distance(ends[1]) * view.zoom).sqrt() * 1.5).clamp(1.0, max_steps) as usize;
    let points = Vec::from_iter(curve(ends, steps).map(|point| view.to_screen(point)));
    if nests && view.zoom > 0.4 {
        painter.add(Shape::line(points.clone(), (6.0 * view.zoom, color)));
        painter.add(Shape::line(points, (2.6 * view.zoom, theme::CANVAS.lerp_to_gamma(color, 0.3))));
    } else {
        let width = if nests { (6.0 * view.zoom).max(1.4) } else { (2.0 * view.zoom).max(0.7) };
        painter.add(Shape::line(points, (width, color)));
    }
}

/// A stub, with the name of the node that it comes from.
pub fn paint_stub(painter: &Painter, view: CanvasView, stub: &WireStub, offset: egui::Vec2) {
    let end = view.to_screen(stub.end + offset);
    let start = end - vec2(14.0 * view.zoom, 0.0);
    painter.line_segment([start, end], (2.0 * view.zoom, stub.color));
    if view.zoom >= super::card_painter::DETAIL {
        let place = Rect::from_min_max(start - vec2(56.0, 8.0) * view.zoom, start + vec2(-2.0, 8.0 * view.zoom));
        line(painter, place, egui::Align2::RIGHT_CENTER, &stub.source, view.text_size(11.0), stub.color);
    }
}

impl Wire {
    pub fn nests(&self) -> bool {
        matches!(self.into, Some(Port::Nesting(_)))
    }
}

impl Diagram {
    /// The nesting wire that crosses `area` closest to its middle, other than those of one card.
    pub fn nesting_wire_through(&self, area: Rect, except: Option<usize>) -> Option<usize> {
        let mut nearest = None;
        for (index, wire) in self.wires.iter().enumerate() {
            let is_excepted = except.is_some_and(|card| wire.cards.contains(&card));
            if !wire.nests() || is_excepted || !bounds(wire.ends).intersects(area) {
                continue;
            }
            for point in curve(wire.ends, 96).filter(|point| area.contains(*point)) {
                let distance = point.distance(area.center());
                if nearest.is_none_or(|(least, _)| distance < least) {
                    nearest = Some((distance, index));
                }
            }
        }
        nearest.map(|(_, index)| index)
    }
}
