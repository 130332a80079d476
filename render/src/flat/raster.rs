//! Marks as antialiased pixels, on white or on nothing.

use super::{Figure, Mark, Sheet};
use glam::DVec2;
use image::RgbaImage;
use nestwire_graph::{Error, EvaluatedScene, Monitor, Result};
use tiny_skia::{Color, FillRule, LineCap, LineJoin, Paint, PathBuilder, Pixmap, Stroke, Transform};

/// In pixels: enough to cover any picture.
const WIDEST: f64 = 24_000.0;

pub fn paint(sheet: &Sheet, evaluated: &EvaluatedScene, is_transparent: bool, monitor: &Monitor) -> Result<RgbaImage> {
    let [width, height] = sheet.size;
    let mut pixels = Pixmap::new(width, height).ok_or_else(|| Error::refused("the picture has no size"))?;
    pixels.fill(if is_transparent { Color::TRANSPARENT } else { Color::WHITE });
    sheet.paint(evaluated, |mark| {
        add(&mut pixels, mark);
        monitor.proceed().inspect_err(|_| monitor.resume())
    })?;
    Ok(RgbaImage::from_raw(width, height, pixels.take_demultiplied()).unwrap_or_default())
}

fn add(pixels: &mut Pixmap, Mark { color, figure, .. }: Mark) {
    let mut paint = Paint::default();
    let mut path = PathBuilder::new();
    let [red, green, blue, opacity] = color.map(|channel| (channel * 255.0).round() as u8);
    paint.set_color_rgba8(red, green, blue, opacity);
    let width = if let Figure::Lines(_, width) | Figure::Dots(_, width) = figure { width.min(WIDEST) } else { 0.0 };
    let margin = DVec2::splat(width / 2.0 + 2.0);
    let size = DVec2::new(pixels.width().into(), pixels.height().into());
    let near = [-margin, size + margin];
    let is_stroke = matches!(figure, Figure::Lines(..));
    match figure {
        Figure::Fill(lines) | Figure::Lines(lines, _) => {
            for line in lines {
                trace(&mut path, &confined(line, near, !is_stroke));
            }
        }
        Figure::Dots(dots, _) => {
            for dot in dots.into_iter().filter(|dot| dot.clamp(near[0], near[1]) == *dot) {
                path.push_circle(dot.x as f32, dot.y as f32, width as f32 / 2.0);
            }
        }
    }
    let Some(path) = path.finish() else { return };
    let stroke =
        Stroke { width: width as f32, line_cap: LineCap::Round, line_join: LineJoin::Round, ..Stroke::default() };
    // The crate takes a width of zero for a line of one pixel.
    if is_stroke && stroke.width > 0.0 {
        pixels.stroke_path(&path, &paint, &stroke, Transform::identity(), None);
    } else if !is_stroke {
        pixels.fill_path(&path, &paint, FillRule::Winding, Transform::identity(), None);
    }
}

/// The same line, with what lies outside a box laid along its sides. The crate panics on points that are far out.
fn confined(mut line: Vec<DVec2>, [low, high]: [DVec2; 2], is_closed: bool) -> Vec<DVec2> {
    if line.iter().all(|point| point.clamp(low, high) == *point) {
        return line;
    }
    if is_closed {
        line.push(line[0]);
    }
    let crossings = |[from, to]: &[DVec2; 2]| {
        let mut shares = [low, high].map(|corner| ((corner - from) / (to - from)).to_array()).concat();
        shares.retain(|share| (0.0..1.0).contains(share));
        shares.sort_by(f64::total_cmp);
        Vec::from_iter(shares.into_iter().map(|share| from + (to - from) * share).chain([*to]))
    };
    let points = [line[0]].into_iter().chain(line.array_windows().flat_map(crossings));
    points.filter(|point| !point.is_nan()).map(|point| point.clamp(low, high)).collect()
}

fn trace(path: &mut PathBuilder, line: &[DVec2]) {
    let [first, rest @ ..] = line else { return };
    path.move_to(first.x as f32, first.y as f32);
    for point in rest {
        path.line_to(point.x as f32, point.y as f32);
    }
}
