//! How wires look, and which one is under something.

use super::board::{Board, Inlet, Wire};
use super::card::Port;
use super::view::View;
use crate::theme;
use egui::epaint::CubicBezierShape;
use egui::{Color32, Painter, Pos2, Rect, Shape, Stroke, vec2};

fn curve([start, end]: [Pos2; 2], steps: usize) -> impl Iterator<Item = Pos2> {
    let (ahead, apart) = (end.x - start.x, (end.y - start.y).abs());
    let reach = vec2(
        if ahead > 0.0 { (ahead / 2.0).max(apart.min(120.0) / 2.0) } else { (40.0 + (apart - ahead) / 4.0).min(220.0) },
        0.0,
    );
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
pub fn paint(painter: &Painter, view: View, ends: [Pos2; 2], color: Color32, nests: bool) {
    if !Rect::from_two_pos(ends[0], ends[1]).expand2(vec2(80.0, 100.0)).intersects(view.sight()) {
        return;
    }
    let steps = ((ends[0].distance(ends[1]) * view.zoom).sqrt() * 1.5)
        .clamp(1.0, if view.zoom < 0.2 { 8.0 } else { 40.0 }) as usize;
    let points = Vec::from_iter(curve(ends, steps).map(|point| view.to_screen(point)));
    if nests && view.zoom > 0.4 {
        painter.add(Shape::line(points.clone(), (6.0 * view.zoom, color)));
        painter.add(Shape::line(points, (2.6 * view.zoom, theme::CANVAS.lerp_to_gamma(color, 0.3))));
    } else {
        painter.add(Shape::line(
            points,
            ((if nests { 6.0 } else { 2.0 } * view.zoom).max(if nests { 1.4 } else { 0.7 }), color),
        ));
    }
}

/// A stub, with the name of the node that it comes from.
pub fn paint_inlet(painter: &Painter, view: View, inlet: &Inlet, offset: egui::Vec2) {
    let end = view.to_screen(inlet.end + offset);
    let start = end - vec2(14.0 * view.zoom, 0.0);
    painter.line_segment([start, end], (2.0 * view.zoom, inlet.color));
    if view.zoom >= super::cards::DETAIL {
        let place = Rect::from_min_max(start - vec2(56.0, 8.0) * view.zoom, start + vec2(-2.0, 8.0 * view.zoom));
        crate::widgets::line(
            painter,
            place,
            egui::Align2::RIGHT_CENTER,
            &inlet.source,
            view.text_size(11.0),
            inlet.color,
        );
    }
}

impl Wire {
    pub fn nests(&self) -> bool {
        matches!(self.into, Some(Port::Nesting(_)))
    }
}

impl Board {
    /// The nesting wire that crosses `area` closest to its middle, other than those of one card.
    pub fn nesting_wire_through(&self, area: Rect, except: Option<usize>) -> Option<usize> {
        let near =
            |wire: &Wire| Rect::from_two_pos(wire.ends[0], wire.ends[1]).expand2(vec2(80.0, 100.0)).intersects(area);
        let candidates = self.wires.iter().enumerate().filter(|(_, wire)| wire.nests() && near(wire));
        let distances = candidates
            .filter(|(_, wire)| except.is_none_or(|card| !wire.cards.contains(&card)))
            .filter_map(|(index, wire)| {
                let within = curve(wire.ends, 96).filter(|point| area.contains(*point));
                Some((index, within.map(|point| point.distance(area.center())).reduce(f32::min)?))
            });
        distances.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(index, _)| index)
    }
}
