//! Reading the geometry of format versions 1 and 2, and giving it the links that those did not record.
//!
//! They stored these structs with postcard, so the order of the fields is the format.

use super::packed::Referents;
use super::tagged::lists_of;
use crate::geometry::{GeometryInternals, Instance, Meaning};
use crate::{Attribute, Domain, Error, Geometry, Mesh, Result};
use glam::DAffine3;
use serde::Deserialize;

#[derive(Deserialize)]
pub struct LegacyGeometry {
    mesh: Option<LegacyMesh>,
    instances: Vec<LegacyInstance>,
}

#[derive(Deserialize)]
struct LegacyInstance {
    /// The key of another stored geometry.
    geometry: String,
    matrix: [f64; 12],
    material: String,
    repaint: bool,
    node: Option<String>,
}

#[derive(Deserialize)]
struct LegacyMesh {
    positions: Vec<[f32; 3]>,
    faces: LegacyLists,
    lines: LegacyLists,
    attributes: Vec<LegacyAttribute>,
    /// Empty when every face has slot 0.
    slots: Vec<u32>,
    materials: Vec<String>,
    faceted: bool,
}

#[derive(Deserialize)]
struct LegacyLists {
    lengths: Vec<u32>,
    indices: Vec<u32>,
}

#[derive(Deserialize)]
struct LegacyAttribute {
    name: String,
    /// An index into `DOMAINS`, or `SPARSE`.
    domain: u8,
    width: u8,
    numbers: Vec<f32>,
}

const DOMAINS: [Domain; 3] = [Domain::Point, Domain::Corner, Domain::Face];

/// A vertex group as pairs of a point, in the bits of a number, and its weight.
const SPARSE: u8 = 3;

/// These versions told a soft body's blended settings by this start of their names.
const DIAGNOSTIC_PREFIX: &str = "softbody.";

impl LegacyGeometry {
    /// The keys of the geometries that it instances.
    pub fn inner_keys(&self) -> Vec<String> {
        self.instances.iter().map(|instance| instance.geometry.clone()).collect()
    }

    pub fn unpack(self, referents: &mut dyn Referents) -> Result<Geometry> {
        let mesh = self.mesh.map(|mesh| mesh.unpack(referents)).transpose()?;
        let mut instances = Vec::with_capacity(self.instances.len());
        for packed in self.instances {
            let matrix = DAffine3::from_cols_array(&packed.matrix);
            if !matrix.is_finite() {
                return Err(Error::format("a matrix is not finite"));
            }
            instances.push(Instance {
                material: referents.material(&packed.material)?,
                repaint: packed.repaint,
                node: packed.node.map(Into::into),
                ..Instance::new(referents.instanced(&packed.geometry)?, matrix)
            });
        }
        Ok(Geometry::new(mesh, instances))
    }
}

impl LegacyMesh {
    fn unpack(self, referents: &mut dyn Referents) -> Result<Mesh> {
        let positions = self.positions.into_iter().map(Into::into).collect();
        let faces = lists_of(&self.faces.lengths, &self.faces.indices)?;
        let lines = lists_of(&self.lines.lengths, &self.lines.indices)?;
        let mut mesh = Mesh::with_lines(positions, faces, lines)?;
        for attribute in self.attributes {
            attribute.add_to(&mut mesh)?;
        }
        if !self.slots.is_empty() {
            mesh.set_material_slots(self.slots)?;
        }
        mesh.set_materials(self.materials.iter().map(|text| referents.material(text)).collect::<Result<_>>()?);
        mesh.set_faceted(self.faceted);
        migrated(mesh)
    }
}

impl LegacyAttribute {
    fn add_to(self, mesh: &mut Mesh) -> Result<()> {
        let attribute = match DOMAINS.get(usize::from(self.domain)) {
            Some(&domain) => Attribute::new(domain, self.width.into(), self.numbers),
            None if self.domain == SPARSE => {
                let weights = self.numbers.as_chunks().0.iter().map(|&[point, weight]| (point.to_bits(), weight));
                Attribute::weights(mesh.positions().len(), weights.collect())
            }
            None => return Err(Error::format("unknown domain")),
        };
        mesh.set_attribute(&self.name, attribute)
    }
}

/// The mesh with the links that an import would have given it.
///
/// The guessed meanings serve for linking alone: an Offset turns with its mesh, which a plain vector never did.
pub fn migrated(mut mesh: Mesh) -> Result<Mesh> {
    let mut with_guesses = mesh.clone();
    for (name, attribute) in mesh.clone().attributes() {
        let meaning = guessed_meaning(&mesh, name, attribute);
        with_guesses.set_attribute(name, attribute.clone().with_meaning(meaning))?;
        if meaning == Meaning::Diagnostic {
            mesh.set_attribute(name, attribute.clone().with_meaning(meaning))?;
        }
    }
    let linked = with_guesses.linked();
    if !linked.has_links() {
        return Ok(mesh);
    }
    mesh.with_links((0..mesh.positions().len() as u32).map(|point| linked.leader(point)).collect())
}

/// Any number on points may be a bone's weight, and any vector a morph offset, but for those known to be none.
fn guessed_meaning(mesh: &Mesh, name: &str, attribute: &Attribute) -> Meaning {
    if name.starts_with(DIAGNOSTIC_PREFIX) {
        return Meaning::Diagnostic;
    }
    if attribute.domain() != Domain::Point || attribute.as_ints().is_some() || attribute.as_bools().is_some() {
        return attribute.meaning();
    }
    let target = name.strip_suffix(" normal").or(name.strip_suffix(" tangent"));
    let is_morphed_shading = target.is_some_and(|target| mesh.attribute(target, 3).is_some());
    let moves_nothing = is_morphed_shading || [Attribute::NORMAL, Attribute::CURVE_TANGENT].contains(&name);
    match attribute.width() {
        1 => Meaning::Weight,
        3 if !moves_nothing => Meaning::Offset,
        _ => attribute.meaning(),
    }
}
