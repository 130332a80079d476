//! How wires look, and which are under something.

use super::diagram::Diagram;
use super::links::{Carries, Wire};
use super::routing::point_on;
use super::view::CanvasView;
use crate::theme;
use crate::widgets::nearest_along;
use egui::epaint::CubicBezierShape;
use egui::{Color32, Painter, Pos2, Rect, Shape, Stroke, vec2};

/// Below this zoom a wire is one plain line.
const ORNATE: f32 = 0.3;
/// On the screen. A longer wire is not dashed, since most of it is out of sight.
const LONGEST_DASHED: f32 = 12_000.0;

fn runs_backward([from, to]: [Pos2; 2]) -> bool {
    to.x < from.x
}

/// A box around a route, which swings out beyond its ends where it runs backward.
pub fn bounds(route: &[Pos2]) -> Rect {
    let swings = route.array_windows().any(|&ends| runs_backward(ends));
    Rect::from_points(route).expand2(if swings { vec2(80.0, 100.0) } else { vec2(4.0, 4.0) })
}

/// A cubic Bézier curve that leaves and arrives level.
fn backward_curve([start, end]: [Pos2; 2]) -> CubicBezierShape {
    let back = start.x - end.x;
    let apart = (end.y - start.y).abs();
    let reach = vec2((40.0 + (apart + back) / 4.0).min(220.0), 0.0);
    // On its own level it would run along its cards.
    let bow = vec2(0.0, (apart - 120.0).min(0.0) * (back / 200.0).min(1.0));
    let points = [start, start + reach + bow, end - reach + bow, end];
    CubicBezierShape::from_points_stroke(points, false, Color32::TRANSPARENT, Stroke::NONE)
}

/// Points along a route, as many as look smooth at that zoom.
pub fn polyline(route: &[Pos2], zoom: f32) -> Vec<Pos2> {
    let mut points = vec![route[0]];
    for &ends @ [from, to] in route.array_windows() {
        let is_level = from.y == to.y && !runs_backward(ends);
        let steps = if is_level { 1.0 } else { ((from.distance(to) * zoom).sqrt() * 1.6).clamp(1.0, 36.0).floor() };
        let shares = (1..=steps as u8).map(|step| f32::from(step) / steps);
        if runs_backward(ends) {
            let curve = backward_curve(ends);
            points.extend(shares.map(|share| curve.sample(share)));
        } else {
            points.extend(shares.map(|share| point_on(ends, share)));
        }
    }
    points
}

/// A nesting wire is a broad double line, a field is dashed, and a value is a thin line in the colour of its type.
pub fn paint(painter: &Painter, view: CanvasView, route: &[Pos2], carries: Carries, color: Color32) {
    let zoom = view.zoom;
    let mut points = Vec::from_iter(polyline(route, zoom).into_iter().map(|point| view.to_screen(point)));
    if zoom < ORNATE {
        points.dedup_by(|next, last| next.distance_sq(*last) < 9.0);
    }
    let width = match carries {
        Carries::Nesting => (6.5 * zoom).max(1.6),
        Carries::Field => (2.6 * zoom).max(1.0),
        Carries::Value(_) => (1.8 * zoom).max(0.9),
    };
    if zoom < ORNATE {
        painter.add(Shape::line(points, (width, color)));
        return;
    }
    // A dark casing tells the upper of two wires where they cross.
    painter.add(Shape::line(points.clone(), (width + 2.5, theme::CANVAS.gamma_multiply(0.8))));
    match carries {
        Carries::Nesting => {
            painter.add(Shape::line(points.clone(), (width, color)));
            painter.add(Shape::line(points, (0.36 * width, theme::CANVAS.lerp_to_gamma(color, 0.35))));
        }
        Carries::Field if Rect::from_points(&points).size().length() < LONGEST_DASHED => {
            painter.add(Shape::line(points.clone(), (width, theme::CANVAS.lerp_to_gamma(color, 0.22))));
            painter.extend(Shape::dashed_line(&points, (width, color), 4.0 + 5.0 * zoom, 2.0 + 3.0 * zoom));
        }
        _ => drop(painter.add(Shape::line(points, (width, color)))),
    }
}

impl Wire {
    fn distance_to(&self, point: Pos2) -> f32 {
        let gap = |&ends @ [from, to]: &[Pos2; 2]| from.lerp(to, nearest_along(ends, point)).distance(point);
        polyline(&self.route, 1.0).array_windows().map(gap).fold(f32::INFINITY, f32::min)
    }

    pub fn crosses(&self, area: Rect) -> bool {
        let border = [area.left_top(), area.right_top(), area.right_bottom(), area.left_bottom(), area.left_top()];
        area.contains(self.route[0]) || self.crossing(&border).is_some()
    }

    /// Where a stroke first crosses it.
    pub fn crossing(&self, stroke: &[Pos2]) -> Option<Pos2> {
        if !self.bounds.intersects(Rect::from_points(stroke)) {
            return None;
        }
        let points = polyline(&self.route, 1.0);
        stroke.array_windows().find_map(|&cut| points.array_windows().find_map(|&piece| intersection(cut, piece)))
    }
}

fn intersection([start, end]: [Pos2; 2], [from, to]: [Pos2; 2]) -> Option<Pos2> {
    let across = |a: egui::Vec2, b: egui::Vec2| a.x * b.y - a.y * b.x;
    let turn = across(end - start, to - from);
    let shares = [across(from - start, to - from) / turn, across(from - start, end - start) / turn];
    shares.iter().all(|share| (0.0..=1.0).contains(share)).then(|| start.lerp(end, shares[0]))
}

impl Diagram {
    /// Of the wanted wires that cross `area`, the one closest to its middle.
    pub fn wire_through(&self, area: Rect, is_wanted: impl Fn(&Wire) -> bool) -> Option<&Wire> {
        let crossing = self.wires.iter().filter(|wire| is_wanted(wire) && wire.crosses(area));
        crossing.min_by(|a, b| a.distance_to(area.center()).total_cmp(&b.distance_to(area.center())))
    }
}
