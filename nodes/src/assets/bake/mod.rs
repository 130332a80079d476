//! Baking: each texel finds its spots on the object (`raster`), each of those finds its spot on the source
//! (`projection`), and each map is the mean of what the source has there (`maps`). Then the gaps are filled (`canvas`).
//!
//! Guarantee: a normal map decodes in the tangent space that an export has. No texel is left blank, so neither
//! filtering nor mipmaps bring a background into a seam. The maps are the same on any number of threads.

mod canvas;
mod maps;
mod projection;
mod raster;
mod surface;

use crate::fields::FIELD_TYPES;
use canvas::Canvas;
use glam::Vec4;
use maps::{Baker, Map};
use nestwire_graph::field::FieldInput;
use nestwire_graph::{Attribute, Chosen, Error, Geometry, Limit, Material, Mesh, Modify, Result, Run, Texture, Wrap};
use nestwire_graph::{TypeName, choice, kind};
use projection::Projection;
use raster::Raster;
use std::sync::Arc;
use surface::Surface;

/// The texels that are worked on at a time.
const STRIP: usize = 1 << 17;
/// A share of the texels that is worth a warning.
const NOTABLE: f64 = 0.005;

choice! {
    pub enum FieldMap { Nothing, Color, Roughness, Metallic, Emissive, Occlusion, Data }
}

kind! {
    /// Bakes a detailed source, or the object itself, into textures of the object's material.
    pub struct Bake {
        /// What to take the detail from, where it stands. Without it, the object itself.
        source: Option<Geometry> = None,
        /// The texels along each side of a map.
        #[port(within(1, 16384))]
        size: u32 = 1024,
        /// How far the source is looked for, both ways along the shading normal; zero for a twentieth of the object's size.
        #[port(at_least(0), measured_in("m"))]
        reach: f64 = 0.0,
        /// Whether it bakes the source's normals, in MikkTSpace.
        normal: bool = true,
        /// Whether it bakes how much of the sky the source sees.
        occlusion: bool = false,
        /// Whether it bakes the source's colour: its material's, with its texture and its vertex colours. Its roughness,
        /// metallic, emission and occlusion map come along.
        color: bool = false,
        /// Any field. It is worked out on the source for each texel, so it may be finer than the faces.
        field: FieldInput<Chosen> = FieldInput::all(Chosen::default()),
        /// Of the field. A number is a grey, and a vector is red, green and blue.
        #[port(offering(FIELD_TYPES))]
        value_type as "type": TypeName = TypeName::Float,
        /// The map that the field becomes. It multiplies a colour or an occlusion that is baked as well. Data is not drawn, and
        /// has the numbers from 0 to 1 as they are, for `export --maps`.
        field_map: FieldMap = FieldMap::Nothing,
        /// Which UVs place the maps: 0 for `uv`, 1 for `uv1`, and so on.
        #[port(within(0, 15))]
        uv_set: u32 = 0,
        /// Whether each texel is the mean of four spots, rather than of one.
        antialias: bool = true,
        /// For the occlusion of each texel.
        #[port(within(4, 4096))]
        rays: u32 = 32,
        /// What is farther does not occlude; zero for no limit.
        #[port(at_least(0), measured_in("m"))]
        distance: f64 = 0.0,
    }
}

impl Modify for Bake {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        let mut mesh = run.realize(geometry)?;
        if self.field_map == FieldMap::Nothing && self.field.single().is_none() {
            run.warn("`field` is not baked until `field_map` says into what");
        }
        let source = self.source.as_ref().map(|source| run.realize(source)).transpose()?;
        let maps = self.maps(&mesh, source.as_ref());
        if mesh.faces().is_empty() || maps.is_empty() {
            return Ok(mesh.into());
        }
        let canvases = self.paint(&mesh, source.as_ref(), &maps, run)?;

        let mut materials = self.plain_materials(&mesh);
        for (map, canvas) in maps.iter().zip(canvases) {
            let peak = if *map == Map::Emissive { canvas.peak().max(1.0) } else { 1.0 };
            let mut texture = Texture::default();
            texture.image = Some(canvas.padded().encode(|value| map.encode(value / Vec4::splat(peak).with_w(1.0)))?);
            texture.uv_set = self.uv_set;
            texture.wrap_u = Wrap::Clamp;
            texture.wrap_v = Wrap::Clamp;
            let texture = Arc::new(texture);
            for material in &mut materials {
                map.put_into(material, texture.clone(), peak.into());
            }
        }
        if maps.contains(&Map::Color) {
            // It would tint the map a second time.
            mesh.remove_attribute(Attribute::COLOR);
            if source.is_some_and(|source| source.materials().iter().flatten().any(|own| sees_through(own))) {
                run.warn("the source's opacity is in the colour map, and shows if the object's `alpha_mode` uses it");
            }
        }
        mesh.set_materials(materials.into_iter().map(|material| Some(Arc::new(material))).collect());
        Ok(mesh.into())
    }
}

fn sees_through(material: &Material) -> bool {
    material.alpha_mode != nestwire_graph::AlphaMode::Opaque
}

/// Some plain values of a material, and whether a texture multiplies them.
type Property<T> = fn(&Material) -> (T, bool);

const FINISH: Property<[f64; 2]> = |own| ([own.metallic, own.roughness], own.metallic_roughness_texture.is_some());

impl Bake {
    /// Whether a property of the source's materials comes along with its colour. A texture does, since the object's may
    /// no longer fit its UVs. A plain value gives way to one that the object has been given.
    fn takes_along<T: PartialEq>(&self, object: &Mesh, source: Option<&Mesh>, property: Property<T>) -> bool {
        let Some(source) = source.filter(|_| self.color) else { return false };
        let unset = property(&Material::default());
        let values = Vec::from_iter(surface::materials_of(source).map(|material| property(&material)));
        let varies = values.iter().any(|own @ (_, has_texture)| *has_texture || *own != values[0]);
        varies || values[0] != unset && surface::materials_of(object).all(|material| property(&material) == unset)
    }

    fn maps(&self, object: &Mesh, source: Option<&Mesh>) -> Vec<Map> {
        let field_map = self.field_map;
        let takes_occlusion = self.takes_along(object, source, |own| ((), own.occlusion_texture.is_some()));
        let takes_finish = self.takes_along(object, source, FINISH);
        let takes_glow = self.takes_along(object, source, |own| (own.emissive, own.emissive_texture.is_some()));
        let wanted = [
            (Map::Normal, self.normal),
            (Map::Occlusion, self.occlusion || takes_occlusion || field_map == FieldMap::Occlusion),
            (Map::Color, self.color || field_map == FieldMap::Color),
            (Map::Finish, takes_finish || matches!(field_map, FieldMap::Roughness | FieldMap::Metallic)),
            (Map::Emissive, takes_glow || field_map == FieldMap::Emissive),
            (Map::Data, field_map == FieldMap::Data),
        ];
        wanted.into_iter().filter_map(|(map, is_wanted)| is_wanted.then_some(map)).collect()
    }

    /// What each slot shows so far.
    fn plain_materials(&self, mesh: &Mesh) -> Vec<Material> {
        let plain = |mut material: Material| {
            material.fallback = false;
            material
        };
        surface::materials_of(mesh).map(|material| plain(Material::clone(&material))).collect()
    }

    fn paint(&self, mesh: &Mesh, source: Option<&Mesh>, maps: &[Map], run: &mut Run) -> Result<Vec<Canvas>> {
        let size = self.size as usize;
        let texels = (size * size) as u64;
        run.host().limits().check(Limit::ImagePixels, texels)?;
        run.reserve_bytes(texels * (maps.len() as u64 + 1) * size_of::<Vec4>() as u64)?;
        let name = Attribute::uv_name(self.uv_set);
        let uvs = mesh.attribute(&name, 2);
        let uvs = uvs.ok_or_else(|| Error::refused(format_args!("the object has no `{name}`; Unwrap it first")))?;

        let mut raster = Raster::new(mesh, uvs, size, self.antialias);
        let object = Surface::new(mesh, run);
        let source = source.map(|source| Surface::new(source, run));
        let [low, high] = mesh.bounds();
        let reach = if self.reach > 0.0 { self.reach as f32 } else { low.distance(high) / 20.0 };
        let projection = Projection::new(&object, source.as_ref(), reach);
        let baker = Baker::new(self, &projection);

        let mut canvases = Vec::from_iter(maps.iter().map(|_| Canvas::new(size)));
        let mut missed = 0;
        let rows = (STRIP / size).max(1);
        for first in (0..size).step_by(rows) {
            let samples = projection.project(&raster.samples(first..size.min(first + rows), run)?, run)?;
            missed += samples.iter().filter(|sample| sample.is_missed).count();
            let field = baker.field(&samples, run)?;
            for (&map, canvas) in maps.iter().zip(&mut canvases) {
                canvas.add(&samples, &baker.values(map, &samples, &field, run)?);
            }
        }
        if raster.covered == 0 {
            return Err(Error::refused(format_args!("the object's `{name}` covers no texel; Unwrap it first")));
        }
        for (_, canvas) in maps.iter().zip(&mut canvases).filter(|(map, _)| **map == Map::Occlusion && self.occlusion) {
            canvas.smooth();
        }
        if !projection.source.has_all_images {
            run.warn("an image of the source cannot be read, so it is not in the maps");
        }
        warn_of_gaps(&raster, missed, reach, run);
        Ok(canvases)
    }
}

fn warn_of_gaps(raster: &Raster, missed: usize, reach: f32, run: &mut Run) {
    let share = |count: usize| count as f64 / raster.covered as f64;
    if share(missed) > NOTABLE {
        let percent = 100.0 * share(missed);
        run.warn(format!(
            "{percent:.0}% of the texels have no source within a `reach` of {reach:.3} m, and show the object"
        ));
    }
    if share(raster.overlaps) > NOTABLE {
        run.warn("faces overlap in the UVs, and each texel shows just one of them; Unwrap it first");
    }
    if raster.leaves_square {
        run.warn("the UVs leave the unit square, where nothing is baked; Unwrap it first");
    }
}
