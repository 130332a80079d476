//! What a material looks like at one spot of a mesh.

use super::shape::Primitive;
use glam::{Affine2, Vec2, Vec3A, Vec4};
use image::RgbaImage;
use nestwire_graph::{AlphaMode, Attribute, Color, Domain, Filter, Image, Material, Mesh, Texture, Wrap};
use rustc_hash::FxHashMap;
use std::sync::{Arc, LazyLock};

/// For lines and points without a colour, which are unlit and would vanish against the backdrop in light grey.
const INK: Vec4 = Vec4::new(0.02, 0.025, 0.04, 1.0);

#[derive(Clone, Copy)]
pub struct Surface {
    pub color: Vec3A,
    pub opacity: f32,
    pub metallic: f32,
    pub roughness: f32,
    pub glow: Vec3A,
    pub is_unlit: bool,
}

pub struct Spot<'a> {
    pub mesh: &'a Mesh,
    pub primitive: &'a Primitive,
    pub weights: [f32; 3],
}

impl Spot<'_> {
    pub fn slot(&self) -> usize {
        if let Primitive::Triangle(_, triangle) = self.primitive {
            self.mesh.material_slot(triangle.face as usize)
        } else {
            0
        }
    }

    fn attribute<const N: usize>(&self, name: &str) -> Option<[f32; N]> {
        let attribute = self.mesh.attribute(name, N)?;
        let values = match *self.primitive {
            Primitive::Triangle(_, triangle) => triangle.corners.map(|corner| {
                attribute.at_corner(
                    corner as usize,
                    self.mesh.faces().corners()[corner as usize] as usize,
                    triangle.face as usize,
                )
            }),
            Primitive::Stroke(_, [from, to]) if attribute.domain() == Domain::Point => {
                [from, to, to].map(|point| attribute.get(point as usize))
            }
            Primitive::Stroke(..) => return None,
        };
        Some(std::array::from_fn(|at| values.iter().zip(self.weights).map(|(value, weight)| value[at] * weight).sum()))
    }
}

/// A material with its images decoded.
pub struct Paint {
    material: Arc<Material>,
    is_default: bool,
    base_color: Option<Sampler>,
    metallic_roughness: Option<Sampler>,
    emissive: Option<Sampler>,
}

#[derive(Default)]
pub struct Paints {
    paints: Vec<Paint>,
    by_address: FxHashMap<Option<usize>, usize>,
    images: Vec<(Image, Option<Arc<RgbaImage>>)>,
}

impl std::ops::Index<usize> for Paints {
    type Output = Paint;

    fn index(&self, index: usize) -> &Paint {
        &self.paints[index]
    }
}

impl Paints {
    pub fn index_of(&mut self, material: Option<&Arc<Material>>) -> usize {
        let index =
            *self.by_address.entry(material.map(|material| Arc::as_ptr(material).addr())).or_insert(self.paints.len());
        if index == self.paints.len() {
            let (is_default, material) = (material.is_none(), material.cloned().unwrap_or_default());
            let textures =
                [&material.base_color_texture, &material.metallic_roughness_texture, &material.emissive_texture];
            let [base_color, metallic_roughness, emissive] = textures.map(|texture| self.sampler(texture.as_ref()?));
            self.paints.push(Paint { material, is_default, base_color, metallic_roughness, emissive });
        }
        index
    }

    fn sampler(&mut self, texture: &Arc<Texture>) -> Option<Sampler> {
        let image = texture.image.as_ref()?;
        let pixels =
            self.images.iter().find(|(known, _)| known == image).map(|(_, pixels)| pixels.clone()).unwrap_or_else(
                || {
                    let pixels = crate::decode_image(image).map(Arc::new);
                    self.images.push((image.clone(), pixels.clone()));
                    pixels
                },
            );

        Some(Sampler::new(texture, pixels?))
    }
}

impl Paint {
    pub fn is_opaque(&self) -> bool {
        self.material.alpha_mode == AlphaMode::Opaque
    }

    pub fn at(&self, spot: &Spot) -> Surface {
        let (material, narrow) = (&self.material, |color: Color| Vec4::from(color.0.map(|channel| channel as f32)));
        let texel = |sampler: &Option<Sampler>, is_srgb| {
            sampler.as_ref().map_or(Vec4::ONE, |sampler| sampler.at(spot, is_srgb))
        };
        let color = match (spot.attribute(Attribute::COLOR).map(Vec4::from), self.is_default, spot.primitive) {
            (Some(painted), true, _) => painted,
            (None, true, Primitive::Stroke(..)) => INK,
            (painted, ..) => narrow(material.base_color) * painted.unwrap_or(Vec4::ONE) * texel(&self.base_color, true),
        };
        let finish = texel(&self.metallic_roughness, false);
        let is_cut = material.alpha_mode == AlphaMode::Mask;
        Surface {
            color: Vec3A::from_vec4(color).clamp(Vec3A::ZERO, Vec3A::ONE),
            opacity: match material.alpha_mode {
                AlphaMode::Blend => color.w,
                _ => f32::from(!is_cut || f64::from(color.w) >= material.alpha_cutoff),
            },
            metallic: (material.metallic as f32 * finish.z).clamp(0.0, 1.0),
            roughness: (material.roughness as f32 * finish.y).clamp(0.04, 1.0),
            glow: Vec3A::from_vec4(narrow(material.emissive) * texel(&self.emissive, true)),
            is_unlit: material.unlit,
        }
    }
}

pub struct Sampler {
    pixels: Arc<RgbaImage>,
    texture: Arc<Texture>,
    uv_name: String,
    placing: Affine2,
}

impl Sampler {
    fn new(texture: &Arc<Texture>, pixels: Arc<RgbaImage>) -> Self {
        Self {
            pixels,
            texture: texture.clone(),
            uv_name: Attribute::uv_name(texture.uv_set),
            placing: texture.placing(),
        }
    }

    pub fn of(texture: &Arc<Texture>) -> Option<Self> {
        Some(Self::new(texture, Arc::new(crate::decode_image(texture.image.as_ref()?)?)))
    }

    fn at(&self, spot: &Spot, is_srgb: bool) -> Vec4 {
        self.at_uv(spot.attribute(&self.uv_name).unwrap_or_default().into(), is_srgb)
    }

    pub fn at_uv(&self, uv: Vec2, is_srgb: bool) -> Vec4 {
        static LINEAR: LazyLock<[f32; 256]> =
            LazyLock::new(|| std::array::from_fn(|byte| Color::from_srgb([byte as f64 / 255.0; 4]).0[0] as f32));
        let (width, height) = self.pixels.dimensions();
        let point = self.placing.transform_point2(uv) * Vec2::new(width as f32, height as f32);
        let texel = |point: Vec2| {
            let bytes = self
                .pixels
                .get_pixel(wrap(point.x, width, self.texture.wrap_u), wrap(point.y, height, self.texture.wrap_v))
                .0;
            Vec4::from([0, 1, 2, 3].map(|at| {
                if is_srgb && at < 3 { LINEAR[usize::from(bytes[at])] } else { f32::from(bytes[at]) / 255.0 }
            }))
        };
        if self.texture.filter == Filter::Nearest {
            return texel(point.floor());
        }
        let (corner, share) = ((point - 0.5).floor(), (point - 0.5).fract_gl());
        let row = |start: Vec2| texel(start).lerp(texel(start + Vec2::X), share.x);
        row(corner).lerp(row(corner + Vec2::Y), share.y)
    }
}

fn wrap(coordinate: f32, size: u32, wrap: Wrap) -> u32 {
    let (index, size) = (coordinate as i64, i64::from(size));
    let mirrored = || index.rem_euclid(2 * size).min(2 * size - 1 - index.rem_euclid(2 * size));
    (match wrap {
        Wrap::Clamp => index.clamp(0, size - 1),
        Wrap::Mirror => mirrored(),
        _ => index.rem_euclid(size),
    }) as u32
}
