//! A Material for each colour.

use super::Reader;
use nestwire_graph::{Color, Material};
use usvg::{Paint, Stop};

fn channels(color: usvg::Color, opacity: f32) -> [f64; 4] {
    let [red, green, blue] = [color.red, color.green, color.blue].map(|channel| f64::from(channel) / 255.0);
    [red, green, blue, opacity.into()]
}

/// Each stop counts for the stretch of the gradient that is nearest to it.
fn mean(stops: &[Stop]) -> [f64; 4] {
    let offset = |index: usize| f64::from(stops[index].offset().get());
    let mut sum = glam::DVec4::ZERO;
    for (index, stop) in stops.iter().enumerate() {
        let from = if index == 0 { 0.0 } else { offset(index - 1).midpoint(offset(index)) };
        let to = if index + 1 == stops.len() { 1.0 } else { offset(index).midpoint(offset(index + 1)) };
        sum += glam::DVec4::from(channels(stop.color(), stop.opacity().get())) * (to - from);
    }
    sum.into()
}

impl Reader {
    /// `None` for what cannot be seen.
    pub fn material(&mut self, paint: &Paint, opacity: f64) -> Option<usize> {
        let mut gradient = |stops| {
            self.model.warn("each gradient became its mean colour");
            mean(stops)
        };
        let mut srgb = match paint {
            Paint::Color(color) => channels(*color, 1.0),
            Paint::LinearGradient(own) => gradient(own.stops()),
            Paint::RadialGradient(own) => gradient(own.stops()),
            Paint::Pattern(_) => {
                self.model.warn("each pattern became plain grey");
                [0.5, 0.5, 0.5, 1.0]
            }
        };
        srgb[3] *= opacity;
        let bytes = srgb.map(|channel| (channel * 255.0).round() as u8);
        if bytes[3] == 0 {
            return None;
        }
        Some(*self.materials.entry(bytes).or_insert_with(|| {
            let mut material = Material::from(Color::from_srgb(bytes.map(|byte| f64::from(byte) / 255.0)));
            material.label = format!("color {:06x}", u32::from_be_bytes(bytes) >> 8);
            self.model.add_material(material)
        }))
    }
}
