//! What each kind of map holds: its value at a sample, its bytes, and its place in a material.

use super::projection::{BATCH, Projection, Sample};
use super::{Bake, FINISH, FieldMap};
use crate::assets::occlusion::{Spiral, reach_of};
use crate::assets::tangents::corner_tangents;
use glam::{Vec3, Vec3A, Vec4};
use nestwire_graph::field::Origins;
use nestwire_graph::{Attribute, Color, Domain, IndexLists, Material, Mesh, Result, Run, Texture, TypeName};
use rayon::prelude::*;
use std::sync::Arc;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Map {
    Normal,
    Occlusion,
    Color,
    /// Roughness in green, and metallic in blue.
    Finish,
    Emissive,
    Data,
}

impl Map {
    pub fn encode(self, value: Vec4) -> [u8; 4] {
        let shares = match self {
            Self::Normal => (value.truncate().normalize_or(Vec3::Z) * 0.5 + 0.5).extend(1.0),
            Self::Occlusion => Vec3::splat(value.x).extend(1.0),
            Self::Finish => value.with_w(1.0),
            Self::Data => value,
            Self::Color | Self::Emissive => Color(value.as_dvec4().into()).to_srgb().map(|share| share as f32).into(),
        };
        shares.to_array().map(|share| (share * 255.0 + 0.5) as u8)
    }

    /// `peak` is the light that white stands for in an emissive map.
    pub fn put_into(self, material: &mut Material, texture: Arc<Texture>, peak: f64) {
        let slot = match self {
            Self::Normal => {
                material.normal_scale = 1.0;
                &mut material.normal_texture
            }
            Self::Occlusion => {
                material.occlusion_strength = 1.0;
                &mut material.occlusion_texture
            }
            Self::Color => {
                material.base_color = Color::WHITE;
                &mut material.base_color_texture
            }
            Self::Finish => {
                material.metallic = 1.0;
                material.roughness = 1.0;
                &mut material.metallic_roughness_texture
            }
            Self::Emissive => {
                material.emissive = Color::rgb(peak, peak, peak);
                &mut material.emissive_texture
            }
            Self::Data => return material.passthrough_textures.push(Some(texture)),
        };
        *slot = Some(texture);
    }
}

pub struct Baker<'a> {
    settings: &'a Bake,
    projection: &'a Projection<'a>,
    /// Of the object.
    tangents: Vec<Vec4>,
    /// Whether roughness and metallic are the source's, where no field gives them.
    takes_finish: bool,
}

impl<'a> Baker<'a> {
    pub fn new(settings: &'a Bake, projection: &'a Projection) -> Self {
        let object = projection.object;
        let takes_finish = settings.takes_along(object.mesh, Some(projection.source.mesh), FINISH);
        Self {
            settings,
            projection,
            takes_finish,
            tangents: corner_tangents(object.mesh, &object.normals, settings.uv_set),
        }
    }

    /// The field at each sample, if it is baked.
    pub fn field(&self, samples: &[Sample], run: &Run) -> Result<Vec<Vec4>> {
        if self.settings.field_map == FieldMap::Nothing {
            return Ok(Vec::new());
        }
        let mut values = vec![Vec4::ZERO; samples.len()];
        for (surface, is_missed) in [(self.projection.source, false), (self.projection.object, true)] {
            let own = Vec::from_iter((0..samples.len()).filter(|&at| samples[at].is_missed == is_missed));
            if own.is_empty() {
                continue;
            }
            let spots = Vec::from_iter(own.iter().map(|&at| samples[at].seen));
            let origins = Origins::OnFaces(&spots);
            let positions = spots.iter().map(|spot| surface.position(spot).into()).collect();
            let mut points = Mesh::new(positions, IndexLists::default())?;
            for (name, attribute) in surface.mesh.attributes().filter(|(_, own)| !own.meaning().is_shading()) {
                points.set_attribute(name, origins.read(surface.mesh, attribute))?;
            }
            let normals = spots.iter().map(|spot| surface.shading_normal(spot));
            points.set_attribute(Attribute::NORMAL, Attribute::floats(Domain::Point, normals))?;
            let elements = run.elements(&points, Domain::Point).sampled_from(surface.mesh, origins);
            for (at, value) in own.into_iter().zip(self.settings.field.on(&elements)) {
                values[at] = if self.settings.value_type == TypeName::Color {
                    value.channels()
                } else {
                    value.channels().with_w(1.0)
                };
            }
        }
        if !values.iter().all(|value| value.is_finite()) {
            return Err(nestwire_graph::Error::refused("`field` has a number that is not finite"));
        }
        Ok(values)
    }

    pub fn values(&self, map: Map, samples: &[Sample], field: &[Vec4], run: &Run) -> Result<Vec<Vec4>> {
        let mut values = vec![Vec4::ZERO; samples.len()];
        values.par_chunks_mut(BATCH).enumerate().try_for_each(|(batch, values)| {
            for (at, value) in (batch * BATCH..).zip(values) {
                *value = self.value(map, samples, at, field.get(at).copied().unwrap_or_default());
            }
            run.proceed()
        })?;
        Ok(values)
    }

    fn value(&self, map: Map, samples: &[Sample], at: usize, field: Vec4) -> Vec4 {
        let Bake { field_map, occlusion, color, .. } = *self.settings;
        let sample = &samples[at];
        let object = self.projection.object;
        let seen = self.projection.surface_of(sample);
        let factor = |wanted: FieldMap| if field_map == wanted { field } else { Vec4::ONE };
        match map {
            Map::Normal => {
                let value = object.frame(&sample.on_object, &self.tangents).encode(seen.seen_normal(&sample.seen));
                (if value.z < 0.0 { value * self.side_seen(sample) } else { value }).extend(0.0)
            }
            Map::Occlusion => {
                let traced = if occlusion { self.openness(samples, at) } else { 1.0 };
                // Detail that a source has in a map of its own stays.
                let keeps_map = (occlusion || color) && !std::ptr::eq(seen, object);
                let mapped = if keeps_map { seen.material(&sample.seen).openness(seen.uvs(&sample.seen)) } else { 1.0 };
                factor(FieldMap::Occlusion) * traced * mapped
            }
            Map::Color if color => factor(FieldMap::Color) * seen.color(&sample.seen),
            Map::Finish => {
                let (surface, spot) =
                    if self.takes_finish { (seen, &sample.seen) } else { (object, &sample.on_object) };
                let [metallic, roughness] = surface.material(spot).finish(surface.uvs(spot));
                let or_field = |own: f32, wanted: FieldMap| if field_map == wanted { field.x } else { own };
                Vec4::new(1.0, or_field(roughness, FieldMap::Roughness), or_field(metallic, FieldMap::Metallic), 1.0)
            }
            Map::Emissive if field_map == FieldMap::Emissive => field.with_w(1.0),
            Map::Emissive => seen.material(&sample.seen).glow(seen.uvs(&sample.seen)).with_w(1.0),
            Map::Color | Map::Data => field,
        }
    }

    /// -1 where the source faces away from the object, as one does that is inside out.
    fn side_seen(&self, sample: &Sample) -> f32 {
        /// The nearest spot may be on a wall that leans a little past square.
        const AWAY: f32 = -0.2;
        let normal = self.projection.surface_of(sample).flat_normal(&sample.seen);
        if normal.dot(self.projection.object.shading_normal(&sample.on_object)) < AWAY { -1.0 } else { 1.0 }
    }

    /// The samples of a texel take turns along one spiral of rays.
    fn openness(&self, samples: &[Sample], at: usize) -> f32 {
        let sample = &samples[at];
        let is_alike = |other: &&Sample| other.texel == sample.texel;
        let before = samples[..at].iter().rev().take_while(is_alike).count();
        let count = before + samples[at..].iter().take_while(is_alike).count();
        let surface = self.projection.surface_of(sample);
        let side = self.side_seen(sample);
        let flat = surface.flat_normal(&sample.seen) * side;
        let from = surface.position(&sample.seen) + flat * self.projection.clearance;
        let reach = reach_of(self.settings.distance);
        let spiral = Spiral::new(self.settings.rays, sample.texel);
        let normal = surface.shading_normal(&sample.seen) * side;
        spiral.share(spiral.rays().skip(before).step_by(count), normal, |way: Vec3A| {
            // A smooth normal can send a ray into the very face that it leaves.
            surface.probe.is_clear(from, if way.dot(flat) < 0.0 { way.reflect(flat) } else { way }, reach)
        })
    }
}
