//! The copies in an object: a node for each, or with instancing one node for all that draw the same.
//!
//! Copies whose materials differ in base colour alone draw the same, since each instance has a colour.

use super::motion::Address;
use super::quantize::Grid;
use super::write::{Track, Writer};
use super::write_animation::Trs;
use super::write_mesh::written_attributes;
use glam::{DAffine3, DVec3, DVec4, Vec4};
use nestwire_graph::geometry::{Meaning, MeshCopy, MeshIdentity};
use nestwire_graph::placement::{Pose, ROUNDING};
use nestwire_graph::{Attribute, Color, EvaluatedNode, Material, MaterialList, Result};
use rustc_hash::FxHashMap;
use serde_json::{Value as Json, json};
use std::sync::Arc;

const INSTANCING: &str = "EXT_mesh_gpu_instancing";

/// The object that some copies are in.
#[derive(Clone, Copy)]
pub struct Holder<'a> {
    pub item: &'a EvaluatedNode,
    pub address: Address,
    pub node: usize,
    pub label: Option<&'a Arc<str>>,
    pub mesh_extras: Option<&'a Json>,
}

/// Equal for copies that can be instances of one node.
#[derive(PartialEq, Eq, Hash)]
struct Likeness<'a> {
    mesh: MeshIdentity,
    materials: Vec<usize>,
    /// The name and the width of each attribute that they carry.
    carried: Vec<(&'a str, usize)>,
    is_tinted: bool,
    /// A renderer turns faces over by their node's matrix alone.
    is_mirrored: bool,
}

#[derive(Default)]
struct Batches<'a> {
    materials: MaterialList,
    indices: FxHashMap<Likeness<'a>, usize>,
    batches: Vec<Vec<MeshCopy<'a>>>,
}

impl<'a> Batches<'a> {
    fn add(&mut self, copy: MeshCopy<'a>) {
        let materials = match sole_material(&copy) {
            Some(material) => vec![self.materials.index_of(Some(&whitened(material)))],
            None => copy.materials().map(|material| self.materials.index_of(material)).collect(),
        };
        let carried = carried(&copy).map(|(name, value)| (name, value.len())).collect();
        let likeness = Likeness {
            mesh: MeshIdentity::of(copy.mesh),
            materials,
            carried,
            is_tinted: copy.tint().is_some(),
            is_mirrored: copy.is_mirrored(),
        };
        let index = *self.indices.entry(likeness).or_insert(self.batches.len());
        self.batches.resize_with(self.batches.len().max(index + 1), Vec::new);
        self.batches[index].push(copy);
    }
}

/// The material of all its faces, if they have just one.
fn sole_material<'a>(copy: &MeshCopy<'a>) -> Option<&'a Arc<Material>> {
    let first = copy.material(0)?;
    let slots = if copy.mesh.has_one_slot() { 0 } else { copy.mesh.materials().len() };
    (1..=slots).all(|slot| copy.material(slot) == Some(first)).then_some(first)
}

fn whitened(material: &Material) -> Arc<Material> {
    let mut white = material.clone();
    white.base_color = Color::WHITE;
    Arc::new(white)
}

/// Without its tint.
fn carried<'a>(copy: &MeshCopy<'a>) -> impl Iterator<Item = (&'a str, &'a [f32])> {
    written_attributes(copy).filter(|(name, value)| *name != Attribute::COLOR || value.len() != 4)
}

/// Copies keep their axes in single precision, whose rounding is no shear that is worth a second node.
fn squared_up(matrix: DAffine3) -> DAffine3 {
    const SINGLE_ROUNDING: f64 = 2e-6;
    if Pose::IDENTITY.nearest_giving(&matrix, ROUNDING).is_some() {
        return matrix;
    }
    let pose = Pose::IDENTITY.nearest_giving(&matrix, SINGLE_ROUNDING);
    pose.map_or(matrix, |pose| DAffine3 { translation: matrix.translation, ..pose.matrix() })
}

/// An instance cannot shear, and has no say in where its textures are read.
fn can_be_instance(copy: &MeshCopy) -> bool {
    Trs::of(&squared_up(copy.matrix)).inner.is_none()
        && copy.attributes().all(|(_, own, _)| own.meaning() != Meaning::Uv)
}

impl<'a> Writer<'a> {
    /// Each copy comes with its number in the object.
    pub fn add_copies<'c>(
        &mut self,
        holder: Holder,
        copies: impl Iterator<Item = (usize, MeshCopy<'c>)>,
    ) -> Result<()> {
        let mut batches = Batches::default();
        let mut grids = FxHashMap::default();
        let mut grid_of = |writer: &Self, copy: &MeshCopy| {
            let around = || *grids.entry(std::ptr::from_ref(copy.mesh)).or_insert_with(|| Grid::around(copy.mesh));
            writer.quantizes_positions(copy, None).then(around)
        };
        let instancing = self.export.options.instancing;
        for (number, copy) in copies {
            let tracks = self.tracks_of_copy(holder.address, number, &copy);
            if instancing && tracks.is_empty() && can_be_instance(&copy) {
                batches.add(copy);
                continue;
            }
            if instancing {
                self.not_instanced.insert(holder.item.id.clone());
            }
            self.add_copy(holder, &copy, &tracks, grid_of(self, &copy))?;
        }
        for batch in batches.batches {
            match &batch[..] {
                [only] => self.add_copy(holder, only, &[], grid_of(self, only))?,
                _ => self.add_instances(holder, &batch)?,
            }
        }
        Ok(())
    }

    pub fn tracks_of_copy(&self, object: Address, number: usize, copy: &MeshCopy) -> Vec<Track<'a>> {
        let motions = self.export.motions.iter().enumerate();
        let track = |(clip, motion): (usize, &'a super::motion::Motion)| {
            Some(Track { clip, matrices: motion.copies.track(object, number, &copy.matrix)?.into() })
        };
        motions.filter_map(track).collect()
    }

    fn add_copy(&mut self, holder: Holder, copy: &MeshCopy, tracks: &[Track], grid: Option<Grid>) -> Result<()> {
        let name = copy.node.unwrap_or(&holder.item.name);
        let node = json!({ "name": name, "mesh": self.mesh(copy, name, holder.label, None, holder.mesh_extras)? });
        let unpacked = |matrix: &DAffine3| squared_up(grid.map_or(*matrix, |grid| *matrix * grid.matrix()));
        let unpack =
            |track: &Track| Track { clip: track.clip, matrices: track.matrices.iter().map(unpacked).collect() };
        let tracks = Vec::from_iter(tracks.iter().map(unpack));
        self.place(node, &Arc::default(), &unpacked(&copy.matrix), &tracks, Some(holder.node));
        Ok(())
    }

    fn add_instances(&mut self, holder: Holder, copies: &[MeshCopy]) -> Result<()> {
        let first = &copies[0];
        let base_color = |copy: &MeshCopy| sole_material(copy).map(|material| material.base_color);
        let varies = copies.iter().any(|copy| base_color(copy) != base_color(first));
        let is_tinted = first.tint().is_some();
        let mut mesh = first.mesh.clone();
        let shown = |material: Option<&Arc<Material>>| match material {
            Some(material) if varies => Some(whitened(material)),
            None if is_tinted => Some(Arc::new(Color::WHITE.into())),
            _ => material.cloned(),
        };
        let last = (0..mesh.faces().len()).map(|face| mesh.material_slot(face)).max().unwrap_or(0);
        mesh.set_materials((0..=last).map(|slot| shown(first.material(slot))).collect());

        let mirror = DAffine3::from_scale(DVec3::new(if first.is_mirrored() { -1.0 } else { 1.0 }, 1.0, 1.0));
        let is_quantized = self.quantizes_positions(&MeshCopy::of(&mesh), None);
        let unpacking = if is_quantized { Grid::around(&mesh).matrix() } else { DAffine3::IDENTITY };
        let mut attributes = self.placements(copies.iter().map(|copy| mirror * copy.matrix * unpacking));
        if varies || is_tinted {
            let color = |copy: &MeshCopy| {
                let own = if varies { base_color(copy) } else { None };
                DVec4::from(own.unwrap_or(Color::WHITE).0).as_vec4() * copy.tint().unwrap_or(Vec4::ONE)
            };
            attributes["_COLOR_0"] = self.colors(&Vec::from_iter(copies.iter().map(color))).into();
        }
        for (column, (name, value)) in carried(first).enumerate() {
            let numbers = copies.iter().filter_map(|copy| carried(copy).nth(column)).flat_map(|(_, value)| value);
            attributes[format!("_{name}")] =
                self.floats(&Vec::from_iter(numbers.copied()), value.len(), None, false).into();
        }

        self.require(INSTANCING);
        let name = first.node.unwrap_or(&holder.item.name);
        let node = json!({
            "name": name,
            "mesh": self.mesh(&MeshCopy::of(&mesh), name, holder.label, None, holder.mesh_extras)?,
            "extensions": { INSTANCING: { "attributes": attributes } },
        });
        self.place(node, &Arc::default(), &mirror, &[], Some(holder.node));
        Ok(())
    }

    /// What no instance needs is left out.
    fn placements(&mut self, matrices: impl Iterator<Item = DAffine3>) -> Json {
        let all = Vec::from_iter(matrices.map(|matrix| Trs::of(&squared_up(matrix))));
        let translations = Vec::from_iter(all.iter().flat_map(|trs| trs.translation.as_vec3().to_array()));
        let mut attributes = json!({ "TRANSLATION": self.floats(&translations, 3, None, false) });
        if all.iter().any(|trs| trs.rotation != glam::DQuat::IDENTITY) {
            let rotations = Vec::from_iter(all.iter().flat_map(|trs| trs.rotation.as_quat().to_array()));
            attributes["ROTATION"] = self.floats(&rotations, 4, None, false).into();
        }
        if all.iter().any(|trs| trs.scale != DVec3::ONE) {
            let scales = Vec::from_iter(all.iter().flat_map(|trs| trs.scale.as_vec3().to_array()));
            attributes["SCALE"] = self.floats(&scales, 3, None, false).into();
        }
        attributes
    }

    fn colors(&mut self, colors: &[Vec4]) -> usize {
        let width = if colors.iter().all(|color| color.w == 1.0) { 3 } else { 4 };
        let numbers =
            colors.iter().flat_map(|color| color.clamp(Vec4::ZERO, Vec4::ONE).to_array().into_iter().take(width));
        self.floats(&Vec::from_iter(numbers), width, None, false)
    }
}
