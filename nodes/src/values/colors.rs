//! Colours and their channels, in linear light.

use super::turns::write_at;
use glam::{Mat3, Vec3};
use multiversion::multiversion;
use nestwire_graph::field::{FieldInput, Kernel, LANE, Lane, MakeField};
use nestwire_graph::{Color, Kind, Moment, Result, choice, kind};

pub fn kinds() -> Vec<Kind> {
    vec![Kind::function::<CombineColor>(), Kind::function::<SplitColor>(), Kind::function::<Blackbody>()]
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
        Ok(Kernel::<Self>::new(move |chunk, outputs| {
            let given = [&self.x, &self.y, &self.z, &self.alpha].map(|input| chunk.read(input).lanes()[0]);
            outputs.lanes().iter_mut().zip(given).for_each(|(lane, given)| *lane = *given);
            if self.model == ColorModel::Hsv {
                outputs.lanes()[..3].copy_from_slice(&lanes_from_hsv(given));
            }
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
        Ok(Kernel::<Self>::new(move |chunk, outputs| {
            let given = chunk.read(&self.color).lanes();
            outputs.lanes().iter_mut().zip(given).for_each(|(lane, given)| *lane = *given);
            if self.model == ColorModel::Hsv {
                outputs.lanes()[..3].copy_from_slice(&lanes_to_hsv(given));
            }
        }))
    }
}

kind! {
    /// The colour in which something hot glows. Its strongest channel is 1.
    struct Blackbody {
        /// In kelvins. Below 1,000 and above 15,000 the colour changes no more.
        temperature: FieldInput<f64> = FieldInput::all(1500.0),
    } -> {
        /// The colour.
        color: Color,
    }
}

impl MakeField for Blackbody {
    fn kernel(self, _: &mut Moment) -> Result<Kernel<Self>> {
        Ok(Kernel::new(move |chunk, outputs| {
            let temperatures = chunk.read(&self.temperature);
            outputs.fill(|at| glow(temperatures.get(at).clamp(1000.0, 15_000.0)).extend(1.0));
        }))
    }
}

/// By Krystek's fit of the Planckian locus in the CIE 1960 chromaticities.
fn glow(kelvins: f32) -> Vec3 {
    const XYZ_TO_RGB: Mat3 =
        Mat3::from_cols_array(&[3.2406, -0.9689, 0.0557, -1.5372, 1.8758, -0.2040, -0.4986, 0.0415, 1.0570]);
    let parabola = |a: f32, b: f32, c: f32| a + kelvins * (b + kelvins * c);
    let u = parabola(0.860_117_7, 1.541_182e-4, 1.286_412e-7) / parabola(1.0, 8.424_202e-4, 7.081_452e-7);
    let v = parabola(0.317_398_73, 4.228_062_4e-5, 4.204_817e-8) / parabola(1.0, -2.897_418_2e-5, 1.614_560_5e-7);
    let rgb = (XYZ_TO_RGB * Vec3::new(3.0 * u, 2.0 * v, 4.0 - u - 10.0 * v)).max(Vec3::ZERO);
    rgb / rgb.max_element()
}

#[multiversion(targets("x86_64+avx2"))]
fn lanes_from_hsv(hsv: [&Lane; 4]) -> [Lane; 3] {
    converted(hsv, from_hsv)
}

#[multiversion(targets("x86_64+avx2"))]
fn lanes_to_hsv(rgb: [&Lane; 4]) -> [Lane; 3] {
    converted(rgb, to_hsv)
}

#[inline(always)]
fn converted([x, y, z, _]: [&Lane; 4], convert: impl Fn(Vec3) -> Vec3) -> [Lane; 3] {
    let mut lanes = [[0.0; LANE]; 3];
    for at in 0..LANE {
        write_at(&mut lanes, at, convert(Vec3::new(x[at], y[at], z[at])).to_array());
    }
    lanes
}

#[inline(always)]
fn from_hsv(Vec3 { x: hue, y: saturation, z: value }: Vec3) -> Vec3 {
    let channel = |own_hue: f32| {
        let sixths_away = 6.0 * (within_a_turn(hue - own_hue + 0.5) - 0.5).abs();
        value * (1.0 - saturation * (sixths_away - 1.0).clamp(0.0, 1.0))
    };
    Vec3::new(channel(0.0), channel(1.0 / 3.0), channel(2.0 / 3.0))
}

#[inline(always)]
fn to_hsv(rgb: Vec3) -> Vec3 {
    let value = rgb.max_element();
    let chroma = value - rgb.min_element();
    if chroma == 0.0 || value <= 0.0 {
        return Vec3::new(0.0, 0.0, value);
    }
    let strongest = rgb.max_position();
    let sixths = 2.0 * strongest as f32 + (rgb[(strongest + 1) % 3] - rgb[(strongest + 2) % 3]) / chroma;
    Vec3::new(within_a_turn(sixths / 6.0), chroma / value, value)
}

/// From 0 up to 1.
#[inline(always)]
fn within_a_turn(hue: f32) -> f32 {
    hue - hue.floor()
}
