//! Values as text.

use crate::widgets::counted;
use egui::Color32;
use nestwire_graph::{Color, Value};

/// Short, but never so short that it reads as zero.
pub fn number(number: f64) -> String {
    let size = number.abs();
    if size == f64::MAX {
        return "no limit".into();
    }
    if size != 0.0 && !(1e-4..1e7).contains(&size) {
        return format!("{number:.1e}");
    }
    let decimals = match size {
        1000.0.. => 1,
        100.0.. => 2,
        0.01.. => 3,
        _ => 5,
    };
    // Adding zero turns -0 into 0.
    format!("{:.decimals$}", number + 0.0).trim_end_matches('0').trim_end_matches('.').into()
}

pub fn numbers(value: &Value) -> Option<Vec<f64>> {
    Some(match value {
        Value::Int(whole) => vec![*whole as f64],
        Value::Float(number) => vec![*number],
        Value::Vec2(vector) => vector.to_array().into(),
        Value::Vec3(vector) => vector.to_array().into(),
        _ => return None,
    })
}

pub fn color_of(value: &Value) -> Option<Color> {
    match value {
        Value::Color(color) => Some(*color),
        Value::Material(material) => Some(material.base_color),
        _ => None,
    }
}

fn bytes(color: Color) -> [u8; 4] {
    color.to_srgb().map(|channel| (channel * 255.0).round() as u8)
}

pub fn swatch(color: Color) -> Color32 {
    let [red, green, blue, alpha] = bytes(color);
    Color32::from_rgba_unmultiplied(red, green, blue, alpha)
}

pub fn hex(color: Color) -> String {
    match bytes(color) {
        [red, green, blue, 255] => format!("#{red:02x}{green:02x}{blue:02x}"),
        [red, green, blue, alpha] => format!("#{red:02x}{green:02x}{blue:02x}{alpha:02x}"),
    }
}

/// On one line.
pub fn brief(value: &Value) -> String {
    match value {
        Value::None => "none".into(),
        Value::Bool(true) => "on".into(),
        Value::Bool(false) => "off".into(),
        Value::Color(color) => hex(*color),
        Value::Matrix(matrix) if **matrix == glam::DAffine3::IDENTITY => "identity".into(),
        Value::Matrix(_) => "matrix".into(),
        Value::Text(text) | Value::Object(text) => text.to_string(),
        Value::Choice(name) => (*name).into(),
        Value::Field(_) => "a field".into(),
        Value::Path(path) => path.file_name().unwrap_or_default().display().to_string(),
        Value::List(items) => counted(items.len() as u64, "item", "items"),
        Value::Record(fields) => counted(fields.len() as u64, "field", "fields"),
        Value::Geometry(geometry) => {
            let counts = geometry.counts();
            format!("{}, {}", counted(counts.vertices, "vertex", "vertices"), counted(counts.faces, "face", "faces"))
        }
        Value::Material(material) if material.label.is_empty() => hex(material.base_color),
        Value::Material(material) => material.label.clone(),
        Value::Texture(texture) => brief(&texture.image.clone().into()),
        Value::Image(image) => match image.link().and_then(|path| path.file_name()) {
            Some(name) => name.display().to_string(),
            None => format!("stored, {} kB", image.bytes().len().div_ceil(1000)),
        },
        other => numbers(other).unwrap_or_default().into_iter().map(number).collect::<Vec<_>>().join(", "),
    }
}

/// For a tooltip.
pub fn full(value: &Value) -> String {
    const MAX_ITEMS: usize = 8;
    let lines: Vec<String> = match value {
        Value::Matrix(matrix) => {
            let row = |row| matrix.to_cols_array_2d().map(|column| format!("{:>9}", number(column[row]))).concat();
            (0..3).map(row).collect()
        }
        Value::Path(path) => return path.display().to_string(),
        Value::List(items) => [brief(value)].into_iter().chain(items.iter().take(MAX_ITEMS).map(brief)).collect(),
        Value::Record(fields) => fields.iter().map(|(name, field)| format!("{name}: {}", brief(field))).collect(),
        other => match numbers(other) {
            Some(exact) => return Vec::from_iter(exact.iter().map(f64::to_string)).join(", "),
            None => return brief(other),
        },
    };
    lines.join("\n")
}
