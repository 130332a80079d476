//! The outline of a stroke, with its joins, caps and dashes.

use super::flatten::{Polyline, bounds, polylines};
use glam::DAffine2;
use usvg::Stroke;
use usvg::tiny_skia_path::{Path, PathBuilder, PathSegment};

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
    if is_dashed && let Some(dash) = &style.dash {
        return path.dash(dash, resolution)?.stroke(&style, resolution);
    }
    // A closed curve that is narrower than the pen would get a false hole, and straight pieces do not.
    let is_narrow = |line: &Polyline| {
        let [low, high] = bounds(line.points.iter().copied());
        line.is_closed && (high - low).min_element() < style.width.into()
    };
    let mut mended = PathBuilder::new();
    for subpath in subpaths(path) {
        match &polylines(&subpath, DAffine2::IDENTITY)[..] {
            [line] if is_narrow(line) => add_straight(&mut mended, line),
            _ => mended.push_path(&subpath),
        }
    }
    mended.finish()?.stroke(&style, resolution)
}

fn subpaths(path: &Path) -> impl Iterator<Item = Path> {
    let mut all = Vec::new();
    let mut latest = PathBuilder::new();
    for segment in path.segments() {
        match segment {
            PathSegment::MoveTo(start) => {
                all.push(std::mem::take(&mut latest));
                latest.move_to(start.x, start.y);
            }
            PathSegment::LineTo(to) => latest.line_to(to.x, to.y),
            PathSegment::QuadTo(handle, to) => latest.quad_to(handle.x, handle.y, to.x, to.y),
            PathSegment::CubicTo(first, second, to) => {
                latest.cubic_to(first.x, first.y, second.x, second.y, to.x, to.y)
            }
            PathSegment::Close => latest.close(),
        }
    }
    all.into_iter().chain([latest]).filter_map(PathBuilder::finish)
}

fn add_straight(path: &mut PathBuilder, ring: &Polyline) {
    for (index, point) in ring.points.iter().map(|point| point.as_vec2()).enumerate() {
        if index == 0 { path.move_to(point.x, point.y) } else { path.line_to(point.x, point.y) }
    }
    path.close();
}
