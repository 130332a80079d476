//! Colours and their channels, in linear light.

use glam::{Vec3, Vec4};
use nestwire_graph::field::{FieldInput, Kernel, MakeField};
use nestwire_graph::{Color, Kind, Moment, Result, choice, kind};

pub fn kinds() -> Vec<Kind> {
    vec![Kind::function::<CombineColor>(), Kind::function::<SplitColor>()]
}

choice! {
    enum ColorModel { Rgb, Hsv }
}

kind! {
    /// A colour of three numbers and an opacity.
    struct CombineColor {
        /// What the numbers are.
        model: ColorModel = ColorModel::Rgb,
        /// Red, or the hue as a share of the circle from red.
        x: FieldInput<f64> = FieldInput::all(0.0),
        /// Green, or the saturation.
        y: FieldInput<f64> = FieldInput::all(0.0),
        /// Blue, or the value.
        z: FieldInput<f64> = FieldInput::all(0.0),
        /// The opacity.
        alpha: FieldInput<f64> = FieldInput::all(1.0),
    } -> {
        /// The colour.
        color: Color,
    }
}

impl MakeField for CombineColor {
    fn kernel(self, _: &mut Moment) -> Result<Kernel<Self>> {
        Ok(Kernel::new(move |chunk, outputs| {
            let columns = [&self.x, &self.y, &self.z, &self.alpha].map(|input| chunk.read(input));
            outputs.fill(|at| {
                let given = Vec4::from(columns.each_ref().map(|column| column.get(at)));
                if self.model == ColorModel::Rgb { given } else { from_hsv(given.truncate()).extend(given.w) }
            });
        }))
    }
}

kind! {
    /// The three numbers of a colour, and its opacity.
    struct SplitColor {
        /// What the numbers are.
        model: ColorModel = ColorModel::Rgb,
        /// The colour.
        color: FieldInput<Color> = FieldInput::all(Color::BLACK),
    } -> {
        /// Red, or the hue as a share of the circle from red.
        x: f64,
        /// Green, or the saturation.
        y: f64,
        /// Blue, or the value.
        z: f64,
        /// The opacity.
        alpha: f64,
    }
}

impl MakeField for SplitColor {
    fn kernel(self, _: &mut Moment) -> Result<Kernel<Self>> {
        Ok(Kernel::new(move |chunk, outputs| {
            let colors = chunk.read(&self.color);
            outputs.fill(|at| {
                let color = colors.get(at);
                let three = if self.model == ColorModel::Rgb { color.truncate() } else { to_hsv(color.truncate()) };
                (three.x, three.y, three.z, color.w)
            });
        }))
    }
}

fn from_hsv(Vec3 { x: hue, y: saturation, z: value }: Vec3) -> Vec3 {
    let channel = |own_hue: f32| {
        let sixths_away = 6.0 * ((hue - own_hue + 0.5).rem_euclid(1.0) - 0.5).abs();
        value * (1.0 - saturation * (sixths_away - 1.0).clamp(0.0, 1.0))
    };
    Vec3::new(channel(0.0), channel(1.0 / 3.0), channel(2.0 / 3.0))
}

fn to_hsv(rgb: Vec3) -> Vec3 {
    let value = rgb.max_element();
    let chroma = value - rgb.min_element();
    if chroma == 0.0 || value <= 0.0 {
        return Vec3::new(0.0, 0.0, value);
    }
    let strongest = rgb.max_position();
    let sixths = 2.0 * strongest as f32 + (rgb[(strongest + 1) % 3] - rgb[(strongest + 2) % 3]) / chroma;
    Vec3::new((sixths / 6.0).rem_euclid(1.0), chroma / value, value)
}
