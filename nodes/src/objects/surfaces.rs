//! Materials and textures. Their inputs are named as the fields of the values that they make.

use glam::DVec2;
use nestwire_graph::{
    AlphaMode, Color, Compute, Error, Filter, Image, Kind, Material, MinFilter, Moment, Result, Texture, Wrap, kind,
};
use std::sync::Arc;

pub fn kinds() -> Vec<Kind> {
    vec![Kind::value::<MaterialNode>(), Kind::value::<TextureNode>()]
}

kind! {
    /// A surface in glTF's metallic-roughness model. Each texture multiplies the factor of the same name.
    struct MaterialNode as "Material" {
        /// The colour of the surface, in linear light.
        #[port(within(0, 1))]
        base_color: Color = Color::rgb(0.8, 0.8, 0.8),
        /// From 0 for paint or plastic to 1 for bare metal.
        #[port(within(0, 1))]
        metallic: f64 = 0.0,
        /// From 0 for polished to 1 for matte.
        #[port(within(0, 1))]
        roughness: f64 = 0.5,
        /// The light that it gives off. May be above 1.
        #[port(at_least(0))]
        emissive: Color = Color::BLACK,
        /// What the opacity of the base colour does.
        alpha_mode: AlphaMode = AlphaMode::Opaque,
        /// Where a mask cuts.
        #[port(at_least(0))]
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
        #[port(within(0, 1))]
        occlusion_strength: f64 = 1.0,
        /// In sRGB.
        emissive_texture: Option<Arc<Texture>> = None,
        /// Its name in exported files.
        label: String = String::new(),
        /// The `extensions` and `extras` that it has in glTF, as a JSON object. They are not drawn.
        passthrough: String = String::new(),
        /// What the `index` of each texture in those stands for.
        passthrough_textures: Vec<Option<Arc<Texture>>> = Vec::new(),
        /// Whether it gives way to any material that a holder has.
        fallback: bool = false,
        /// From 0 for opaque to 1 for glass, which the base colour tints.
        #[port(within(0, 1))]
        transmission: f64 = 0.0,
        /// Its index of refraction: 1.33 for water, 1.5 for glass and plastic. At 1 it has no highlight.
        #[port(within(1, 10))]
        ior: f64 = 1.5,
        /// Whether light goes through it unbent, as through a pane or a bubble.
        thin_walled: bool = false,
    } -> {
        /// The surface, for any object's `material`.
        material: Arc<Material>,
    }
}

/// A record that cannot be built by a struct expression outside its crate, with those fields taken from `$from`.
macro_rules! with_fields {
    ($record:ty, $from:expr, $($field:ident),+) => {{
        let mut record = <$record>::default();
        $(record.$field = $from.$field;)+
        Arc::new(record)
    }};
}

impl Compute for MaterialNode {
    #[rustfmt::skip]
    fn compute(self, _: &mut Moment) -> Result<Arc<Material>> {
        if !self.passthrough.trim().is_empty() {
            let parsed = serde_json::from_str::<serde_json::Map<_, _>>(&self.passthrough);
            parsed.map_err(|cause| Error::refused(cause).at("`passthrough`"))?;
        }
        Ok(with_fields!(
            Material, self, base_color, metallic, roughness, emissive, alpha_mode, alpha_cutoff, double_sided, unlit,
            base_color_texture, metallic_roughness_texture, normal_texture, normal_scale, occlusion_texture,
            occlusion_strength, emissive_texture, label, passthrough, passthrough_textures, fallback, transmission, ior,
            thin_walled
        ))
    }
}

kind! {
    /// An image, and how a material samples it. UV (0, 0) is its top left corner.
    struct TextureNode as "Texture" {
        /// A PNG, JPEG or WebP: the path of a file, or an image stored in the scene.
        image: Option<Image> = None,
        /// Which UV attribute places it: 0 for `uv`, 1 for `uv1`, and so on.
        #[port(within(0, 15))]
        uv_set: u32 = 0,
        /// Beyond the left and right edges.
        wrap_u: Wrap = Wrap::Repeat,
        /// Beyond the top and bottom edges.
        wrap_v: Wrap = Wrap::Repeat,
        /// Between pixels.
        filter: Filter = Filter::Linear,
        /// Multiplies UVs, first.
        tiling: DVec2 = DVec2::ONE,
        /// Turns UVs about (0, 0).
        #[port(measured_in("°"))]
        turn: f64 = 0.0,
        /// Added to UVs, last.
        shift: DVec2 = DVec2::ZERO,
        /// How engines read it from afar. It is not drawn, but goes into a glTF export.
        min_filter: MinFilter = MinFilter::Auto,
    } -> {
        /// For a material's texture inputs.
        texture: Arc<Texture>,
    }
}

impl Compute for TextureNode {
    fn compute(self, moment: &mut Moment) -> Result<Arc<Texture>> {
        if let Some(image) = &self.image
            && let Err(cause) = crate::images::format_of(image, moment.host().limits())
        {
            let source = image.link().map_or("the stored image".into(), |path| path.display().to_string());
            moment.warn(cause.at(source).to_string());
        }
        Ok(with_fields!(Texture, self, image, uv_set, wrap_u, wrap_v, filter, min_filter, tiling, turn, shift))
    }
}
