//! Materials and textures as the records and choices that ports carry.

use crate::{AlphaMode, Filter, Material, MinFilter, Texture, Wrap};

crate::choice!(impl AlphaMode { Opaque, Mask, Blend });
crate::choice!(impl Wrap { Repeat, Mirror, Clamp });
crate::choice!(impl Filter { Linear, Nearest });
crate::choice!(impl MinFilter {
    Auto, Nearest, Linear, NearestMipmapNearest, LinearMipmapNearest, NearestMipmapLinear, LinearMipmapLinear
});

crate::record!(impl Texture {
    image, uv_set, wrap_u, wrap_v, filter, min_filter, shift, turn, tiling,
});

crate::record!(impl Material {
    label, base_color, metallic, roughness, emissive, alpha_mode, alpha_cutoff, double_sided, unlit,
    base_color_texture, metallic_roughness_texture, normal_texture, normal_scale, occlusion_texture,
    occlusion_strength, emissive_texture, passthrough, passthrough_textures, fallback, transmission, ior, thin_walled,
});

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Record;

    fn lists_every_field<T: Record + std::fmt::Debug>() -> bool {
        format!("{:?}", T::default()).matches(": ").count() == T::FIELDS.len()
    }

    #[test]
    fn no_field_is_left_out_of_the_scene_file() {
        assert!(lists_every_field::<Material>());
        assert!(lists_every_field::<Texture>());
    }
}
