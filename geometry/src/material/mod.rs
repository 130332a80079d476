//! Surfaces, after glTF's metallic-roughness model. Field names and defaults are part of the scene file.

mod color;
mod image;
mod list;

pub use color::Color;
pub use image::Image;
pub use list::MaterialList;

use glam::{Affine2, DVec2};
use std::borrow::Borrow;
use std::sync::Arc;

/// What the opacity of the base colour does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum AlphaMode {
    /// Nothing.
    Opaque,
    /// It cuts the surface away where it is below the cutoff.
    Mask,
    /// It lets what is behind show through.
    Blend,
}

/// What lies beyond the edge of an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Wrap {
    /// The image again.
    Repeat,
    /// Its mirror image.
    Mirror,
    /// Its outermost pixels.
    Clamp,
}

/// How an image is read between its pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Filter {
    /// As a blend of the four nearest.
    Linear,
    /// As the nearest one.
    Nearest,
}

/// How an engine reads an image that is drawn smaller than its pixels. The names are OpenGL's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MinFilter {
    /// As the engine sees fit.
    Auto,
    /// The nearest pixel, without mipmaps.
    Nearest,
    /// A blend of four, without mipmaps.
    Linear,
    /// The nearest pixel of the nearest mipmap.
    NearestMipmapNearest,
    /// A blend of four in the nearest mipmap.
    LinearMipmapNearest,
    /// The nearest pixel of each of two mipmaps, blended.
    NearestMipmapLinear,
    /// A blend of four in each of two mipmaps, blended.
    LinearMipmapLinear,
}

/// An image, and how it is sampled. UV (0, 0) is the image's top left corner.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Texture {
    /// The picture.
    pub image: Option<Image>,
    /// Which UV attribute places it: 0 for `uv`, 1 for `uv1`, and so on.
    pub uv_set: u32,
    /// Beyond the left and right edges.
    pub wrap_u: Wrap,
    /// Beyond the top and bottom edges.
    pub wrap_v: Wrap,
    /// Between pixels.
    pub filter: Filter,
    /// From afar. It is not drawn, but goes into an export.
    pub min_filter: MinFilter,
    /// Added to UVs, last.
    pub shift: DVec2,
    /// Degrees by which UVs turn.
    pub turn: f64,
    /// Multiplies UVs, first.
    pub tiling: DVec2,
}

impl Default for Texture {
    fn default() -> Self {
        Self {
            image: None,
            uv_set: 0,
            wrap_u: Wrap::Repeat,
            wrap_v: Wrap::Repeat,
            filter: Filter::Linear,
            min_filter: MinFilter::Auto,
            shift: DVec2::ZERO,
            turn: 0.0,
            tiling: DVec2::ONE,
        }
    }
}

/// A surface. Each texture multiplies the factor of the same name.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Material {
    /// Its name in exported files.
    pub label: String,
    /// The colour of the surface.
    pub base_color: Color,
    /// From 0 for paint or plastic to 1 for bare metal.
    pub metallic: f64,
    /// From 0 for polished to 1 for matte.
    pub roughness: f64,
    /// The light that it gives off.
    pub emissive: Color,
    /// The share of the light that goes through it, as through glass, rather than scatter.
    pub transmission: f64,
    /// Its index of refraction.
    pub ior: f64,
    /// Whether light goes through it unbent, as through a pane or a bubble.
    pub thin_walled: bool,
    /// What opacity does.
    pub alpha_mode: AlphaMode,
    /// Where a mask cuts.
    pub alpha_cutoff: f64,
    /// Whether engines draw its back faces.
    pub double_sided: bool,
    /// Whether it shows its base colour whatever the light.
    pub unlit: bool,
    /// In sRGB.
    pub base_color_texture: Option<Arc<Texture>>,
    /// Roughness in green, metallic in blue.
    pub metallic_roughness_texture: Option<Arc<Texture>>,
    /// In tangent space.
    pub normal_texture: Option<Arc<Texture>>,
    /// How strongly the normal texture acts.
    pub normal_scale: f64,
    /// In red.
    pub occlusion_texture: Option<Arc<Texture>>,
    /// How strongly the occlusion texture acts.
    pub occlusion_strength: f64,
    /// In sRGB.
    pub emissive_texture: Option<Arc<Texture>>,
    /// What its model said of it besides, as a JSON object. It is not drawn, but goes back into an export.
    pub passthrough: String,
    /// What the `index` of each texture in that stands for.
    pub passthrough_textures: Vec<Option<Arc<Texture>>>,
    /// Whether it gives way to any material that a holder has.
    pub fallback: bool,
}

impl Default for Material {
    fn default() -> Self {
        Self {
            label: String::new(),
            base_color: Color::rgb(0.8, 0.8, 0.8),
            metallic: 0.0,
            roughness: 0.5,
            emissive: Color::BLACK,
            transmission: 0.0,
            ior: 1.5,
            thin_walled: false,
            alpha_mode: AlphaMode::Opaque,
            alpha_cutoff: 0.5,
            double_sided: true,
            unlit: false,
            base_color_texture: None,
            metallic_roughness_texture: None,
            normal_texture: None,
            normal_scale: 1.0,
            occlusion_texture: None,
            occlusion_strength: 1.0,
            emissive_texture: None,
            passthrough: String::new(),
            passthrough_textures: Vec::new(),
            fallback: false,
        }
    }
}

impl Material {
    /// The one that is drawn, of a node's own and the one that it inherits.
    pub fn prevailing<M: Borrow<Arc<Self>>>(own: Option<M>, inherited: Option<M>) -> Option<M> {
        if own.as_ref().is_some_and(|own| own.borrow().fallback) { inherited.or(own) } else { own.or(inherited) }
    }

    /// All that it has.
    pub fn textures(&self) -> impl Iterator<Item = &Arc<Texture>> {
        let named = [
            &self.base_color_texture,
            &self.metallic_roughness_texture,
            &self.normal_texture,
            &self.occlusion_texture,
            &self.emissive_texture,
        ];
        named.into_iter().chain(&self.passthrough_textures).flatten()
    }

    /// The same, to change them.
    pub fn textures_mut(&mut self) -> impl Iterator<Item = &mut Arc<Texture>> {
        let named = [
            &mut self.base_color_texture,
            &mut self.metallic_roughness_texture,
            &mut self.normal_texture,
            &mut self.occlusion_texture,
            &mut self.emissive_texture,
        ];
        named.into_iter().chain(&mut self.passthrough_textures).flatten()
    }
}

impl Texture {
    /// From a mesh's UVs to the image's.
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
