//! Marks as SVG, one element each, with its node's id in `data-node`.

use super::{Figure, Mark, Sheet};
use glam::DVec2;
use nestwire_graph::{EvaluatedScene, Result};
use std::io::Write;

pub fn write(sheet: &Sheet, evaluated: &EvaluatedScene, out: &mut dyn Write) -> Result<()> {
    let [width, height] = sheet.size;
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    write!(out, r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}""#)?;
    writeln!(out, r#" viewBox="0 0 {width} {height}" stroke-linecap="round" stroke-linejoin="round">"#)?;
    sheet.paint(evaluated, |mark| element(&mark, out))?;
    Ok(writeln!(out, "</svg>")?)
}

fn element(Mark { node, color, figure }: &Mark, out: &mut dyn Write) -> Result<()> {
    let [red, green, blue, _] = color.map(|channel| (channel * 255.0).round() as u8);
    let opacity = if color[3] < 1.0 { format!(r#" opacity="{}""#, short(color[3])) } else { String::new() };
    let common = format!(r#"data-node="{}"{opacity}"#, escaped(node));
    let paint = format!("#{red:02x}{green:02x}{blue:02x}");
    match figure {
        Figure::Fill(outlines) => writeln!(out, r#"<path {common} fill="{paint}" d="{}"/>"#, path(outlines, "Z"))?,
        Figure::Lines(lines, width) => {
            let width = short(*width);
            let path = path(lines, "");
            writeln!(out, r#"<path {common} fill="none" stroke="{paint}" stroke-width="{width}" d="{path}"/>"#)?;
        }
        Figure::Dots(dots, width) => {
            for [x, y, radius] in dots.iter().map(|dot| [dot.x, dot.y, width / 2.0].map(short)) {
                writeln!(out, r#"<circle {common} fill="{paint}" cx="{x}" cy="{y}" r="{radius}"/>"#)?;
            }
        }
    }
    Ok(())
}

fn path(lines: &[Vec<DVec2>], end: &str) -> String {
    let through = |line: &Vec<DVec2>| {
        let points = Vec::from_iter(line.iter().map(|point| format!("{} {}", short(point.x), short(point.y))));
        format!("M{}{end}", points.join("L"))
    };
    lines.iter().map(through).collect()
}

/// To a thousandth of a pixel, and within what readers of SVG take for a number.
fn short(number: f64) -> f64 {
    if number.is_nan() { 0.0 } else { (number.clamp(-1e12, 1e12) * 1e3).round() / 1e3 + 0.0 }
}

fn escaped(text: &str) -> String {
    let legal = text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), "\u{fffd}");
    legal.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
