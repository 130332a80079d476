//! Surfaces, after glTF's metallic-roughness model. Field names and defaults are part of the scene file.

use super::{Color, Image};
use glam::{Affine2, DVec2};
use std::sync::Arc;

crate::choice! {
    /// What the opacity of the base colour does.
    pub enum AlphaMode { Opaque, Mask, Blend }
}

crate::choice! {
    /// What lies beyond the edge of an image.
    pub enum Wrap { Repeat, Mirror, Clamp }
}

crate::choice! {
    /// How an image is read between its pixels.
    pub enum Filter { Linear, Nearest }
}

crate::record! {
    /// An image, and how it is sampled. UV (0, 0) is the image's top left corner.
    pub struct Texture {
        /// The picture.
        image: Option<Image> = None,
        /// Which UV attribute places it: 0 for `uv`, 1 for `uv1`, and so on.
        uv_set: u32 = 0,
        /// Beyond the left and right edges.
        wrap_u: Wrap = Wrap::Repeat,
        /// Beyond the top and bottom edges.
        wrap_v: Wrap = Wrap::Repeat,
        /// Between pixels.
        filter: Filter = Filter::Linear,
        /// Added to UVs, last.
        shift: DVec2 = DVec2::ZERO,
        /// Degrees by which UVs turn.
        turn: f64 = 0.0,
        /// Multiplies UVs, first.
        tiling: DVec2 = DVec2::ONE,
    }
}

crate::record! {
    /// A surface. Each texture multiplies the factor of the same name.
    pub struct Material {
        /// Its name in exported files.
        label: String = String::new(),
        /// The colour of the surface.
        base_color: Color = Color::rgb(0.8, 0.8, 0.8),
        /// From 0 for paint or plastic to 1 for bare metal.
        metallic: f64 = 0.0,
        /// From 0 for polished to 1 for matte.
        roughness: f64 = 0.5,
        /// The light that it gives off.
        emissive: Color = Color::BLACK,
        /// What opacity does.
        alpha_mode: AlphaMode = AlphaMode::Opaque,
        /// Where a mask cuts.
        alpha_cutoff: f64 = 0.5,
        /// Whether engines draw its back faces.
        double_sided: bool = true,
        /// Whether it shows its base colour whatever the light.
        unlit: bool = false,
        /// In sRGB.
        base_color_texture: Option<Arc<Texture>> = None,
        /// Roughness in green, metallic in blue.
        metallic_roughness_texture: Option<Arc<Texture>> = None,
        /// In tangent space.
        normal_texture: Option<Arc<Texture>> = None,
        /// How strongly the normal texture acts.
        normal_scale: f64 = 1.0,
        /// In red.
        occlusion_texture: Option<Arc<Texture>> = None,
        /// How strongly the occlusion texture acts.
        occlusion_strength: f64 = 1.0,
        /// In sRGB.
        emissive_texture: Option<Arc<Texture>> = None,
        /// What its model said of it besides, as a JSON object. It is not drawn, but goes back into an export.
        passthrough: String = String::new(),
        /// What the `index` of each texture in that stands for.
        passthrough_textures: Vec<Option<Arc<Texture>>> = Vec::new(),
    }
}

impl Texture {
    /// From a mesh's UVs to the image's.
    #[doc(hidden)]
    pub fn placing(&self) -> Affine2 {
        Affine2::from_scale_angle_translation(
            self.tiling.as_vec2(),
            -self.turn.to_radians() as f32,
            self.shift.as_vec2(),
        )
    }
}

impl From<Color> for Material {
    fn from(base_color: Color) -> Self {
        let alpha_mode = if base_color.0[3] < 1.0 { AlphaMode::Blend } else { AlphaMode::Opaque };
        Self { base_color, alpha_mode, ..Self::default() }
    }
}
