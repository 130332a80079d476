//! The outline of a stroke, with its joins, caps and dashes.

use super::flatten::{Polyline, bounds, polylines};
use glam::DAffine2;
use usvg::Stroke;
use usvg::tiny_skia_path::{Path, PathBuilder};

/// About how many dashes it has along that path.
pub fn dash_count(path: &Path, stroke: &Stroke) -> u64 {
    let Some(pattern) = stroke.dasharray() else { return 0 };
    // No curve is longer than the line through its handles.
    let length: f32 = path.points().array_windows().map(|[from, to]| from.distance(*to)).sum();
    (length / pattern.iter().sum::<f32>() * pattern.len() as f32 / 2.0) as u64
}

pub fn outline(path: &Path, stroke: &Stroke, is_dashed: bool) -> Option<Path> {
    /// The stroker strays by a quarter of a unit over its resolution. This makes that 1/400 of the width.
    const RESOLUTION_FOR_A_UNIT_OF_WIDTH: f32 = 100.0;
    let style = stroke.to_tiny_skia();
    let resolution = RESOLUTION_FOR_A_UNIT_OF_WIDTH / style.width;
    if let Some(dash) = style.dash.as_ref().filter(|_| is_dashed) {
        return path.dash(dash, resolution)?.stroke(&style, resolution);
    }
    // A closed curve that is narrower than the pen would get a false hole, and straight pieces do not.
    let lines = polylines(path, DAffine2::IDENTITY);
    let is_narrow = |line: &Polyline| {
        let [low, high] = bounds(line.points.iter().copied());
        line.is_closed && (high - low).min_element() < style.width.into()
    };
    if lines.iter().any(is_narrow) {
        straight(&lines)?.stroke(&style, resolution)
    } else {
        path.stroke(&style, resolution)
    }
}

fn straight(lines: &[Polyline]) -> Option<Path> {
    let mut path = PathBuilder::new();
    for line in lines {
        for (index, point) in line.points.iter().map(|point| point.as_vec2()).enumerate() {
            if index == 0 { path.move_to(point.x, point.y) } else { path.line_to(point.x, point.y) }
        }
        if line.is_closed {
            path.close();
        }
    }
    path.finish()
}
