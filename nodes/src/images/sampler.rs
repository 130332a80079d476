//! Reading a texture between its pixels: the nearest one, or a bilinear blend of four in linear light.

use glam::{Affine2, Vec2, Vec4};
use image::RgbaImage;
use nestwire_graph::{Attribute, Color, Filter, Limits, Texture, Wrap};
use std::sync::{Arc, LazyLock};

pub struct Sampler {
    pixels: Arc<RgbaImage>,
    texture: Arc<Texture>,
    pub uv_name: String,
    placing: Affine2,
}

impl Sampler {
    pub fn new(texture: &Arc<Texture>, pixels: Arc<RgbaImage>) -> Self {
        Self {
            pixels,
            texture: texture.clone(),
            uv_name: Attribute::uv_name(texture.uv_set),
            placing: texture.placing(),
        }
    }

    /// `None` for a texture without an image that can be decoded within those limits.
    pub fn of(texture: &Arc<Texture>, limits: &Limits) -> Option<Self> {
        let pixels = super::decode_image(texture.image.as_ref()?, limits)?;
        Some(Self::new(texture, Arc::new(pixels)))
    }

    pub fn at_uv(&self, uv: Vec2, is_srgb: bool) -> Vec4 {
        let (width, height) = self.pixels.dimensions();
        let point = self.placing.transform_point2(uv) * Vec2::new(width as f32, height as f32);
        if self.texture.filter == Filter::Nearest {
            return self.texel(point.floor(), is_srgb);
        }
        let corner = (point - 0.5).floor();
        let share = (point - 0.5).fract_gl();
        let row = |start: Vec2| self.texel(start, is_srgb).lerp(self.texel(start + Vec2::X, is_srgb), share.x);
        row(corner).lerp(row(corner + Vec2::Y), share.y)
    }

    /// One pixel, in linear light.
    fn texel(&self, point: Vec2, is_srgb: bool) -> Vec4 {
        static LINEAR: LazyLock<[f32; 256]> =
            LazyLock::new(|| std::array::from_fn(|byte| Color::from_srgb([byte as f64 / 255.0; 4]).0[0] as f32));
        let x = wrap(point.x, self.pixels.width(), self.texture.wrap_u);
        let y = wrap(point.y, self.pixels.height(), self.texture.wrap_v);
        let [red, green, blue, alpha] = self.pixels.get_pixel(x, y).0;
        let share = |byte: u8| f32::from(byte) / 255.0;
        let light = |byte: u8| if is_srgb { LINEAR[usize::from(byte)] } else { share(byte) };
        Vec4::new(light(red), light(green), light(blue), share(alpha))
    }
}

fn wrap(coordinate: f32, size: u32, wrap: Wrap) -> u32 {
    let index = coordinate as i64;
    let size = i64::from(size);
    let wrapped = match wrap {
        Wrap::Clamp => index.clamp(0, size - 1),
        Wrap::Mirror => {
            let in_pair = index.rem_euclid(2 * size);
            in_pair.min(2 * size - 1 - in_pair)
        }
        _ => index.rem_euclid(size),
    };
    wrapped as u32
}
