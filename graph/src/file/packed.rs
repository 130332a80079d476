//! The layout of stored geometry encoded with postcard. The order of fields is the format.

use crate::{Attribute, Domain, Error, IndexLists, Material, Mesh, Result};
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::sync::Arc;

/// A material as JSON text, in the notation of the protocol.
pub type PackedMaterial = String;

#[derive(Serialize, Deserialize)]
pub struct PackedGeometry<'a> {
    pub mesh: Option<PackedMesh<'a>>,
    pub instances: Vec<PackedInstance>,
}

#[derive(Serialize, Deserialize)]
pub struct PackedInstance {
    /// The key of another stored geometry.
    pub geometry: String,
    pub matrix: [f64; 12],
    pub material: PackedMaterial,
    pub repaint: bool,
    pub node: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct PackedMesh<'a> {
    positions: Cow<'a, [[f32; 3]]>,
    faces: PackedLists<'a>,
    lines: PackedLists<'a>,
    attributes: Vec<PackedAttribute<'a>>,
    /// Empty when every face has slot 0.
    slots: Vec<u32>,
    materials: Vec<PackedMaterial>,
    faceted: bool,
}

#[derive(Serialize, Deserialize)]
struct PackedLists<'a> {
    lengths: Vec<u32>,
    indices: Cow<'a, [u32]>,
}

#[derive(Serialize, Deserialize)]
struct PackedAttribute<'a> {
    name: String,
    /// An index into `DOMAINS`, or `SPARSE`.
    domain: u8,
    width: u8,
    numbers: Cow<'a, [f32]>,
}

const DOMAINS: [Domain; 3] = [Domain::Point, Domain::Corner, Domain::Face];

/// Since format version 2: a vertex group as pairs of a point, in the bits of a number, and its weight.
const SPARSE: u8 = 3;

impl<'a> PackedAttribute<'a> {
    fn pack((name, attribute): (&str, &'a Attribute), points: usize) -> Self {
        let (name, width) = (name.into(), attribute.width() as u8);
        if attribute.is_group() && 2 * attribute.nonzero().count() < points {
            let numbers = attribute.nonzero().flat_map(|(point, weight)| [f32::from_bits(point), weight]).collect();
            return Self { name, domain: SPARSE, width, numbers };
        }
        let domain = DOMAINS.iter().take_while(|&&domain| domain != attribute.domain()).count() as u8;
        Self { name, domain, width, numbers: attribute.numbers().into() }
    }

    fn add_to(self, mesh: &mut Mesh) -> Result<()> {
        let attribute = match DOMAINS.get(usize::from(self.domain)) {
            Some(&domain) => Attribute::new(domain, self.width.into(), self.numbers.into_owned()),
            None if self.domain == SPARSE => {
                let weights = self.numbers.as_chunks().0.iter().map(|&[point, weight]| (point.to_bits(), weight));
                Attribute::group(mesh.positions().len(), weights.collect())
            }
            None => return Err(Error::format("unknown domain")),
        };
        mesh.set_attribute(&self.name, attribute)
    }
}

impl<'a> PackedMesh<'a> {
    pub fn pack(mesh: &'a Mesh, materials: Vec<PackedMaterial>) -> Self {
        let lists = |lists: &'a IndexLists| PackedLists {
            lengths: lists.iter().map(|list| list.len() as u32).collect(),
            indices: lists.corners().into(),
        };
        let attribute = |named| PackedAttribute::pack(named, mesh.positions().len());
        let slots = (0..mesh.faces().len()).map(|face| mesh.material_slot(face) as u32);
        Self {
            positions: bytemuck::cast_slice::<_, [f32; 3]>(mesh.positions()).into(),
            faces: lists(mesh.faces()),
            lines: lists(mesh.lines()),
            attributes: mesh.attributes().map(attribute).collect(),
            slots: if slots.clone().any(|slot| slot != 0) { slots.collect() } else { Vec::new() },
            materials,
            faceted: mesh.is_faceted(),
        }
    }

    pub fn unpack(self, material: impl FnMut(&PackedMaterial) -> Result<Option<Arc<Material>>>) -> Result<Mesh> {
        let positions = self.positions.iter().map(|&position| position.into()).collect();
        let mut mesh = Mesh::with_lines(positions, self.faces.unpack()?, self.lines.unpack()?)?;
        self.attributes.into_iter().try_for_each(|attribute| attribute.add_to(&mut mesh))?;
        if !self.slots.is_empty() {
            mesh.set_material_slots(self.slots)?;
        }
        mesh.set_materials(self.materials.iter().map(material).collect::<Result<_>>()?);
        mesh.set_faceted(self.faceted);
        Ok(mesh)
    }
}

impl PackedLists<'_> {
    fn unpack(&self) -> Result<IndexLists> {
        let mut rest = &*self.indices;
        let mut next = |length: u32| Some(rest.split_off(..length as usize)?.iter().copied());
        self.lengths
            .iter()
            .map(|&length| next(length))
            .collect::<Option<_>>()
            .ok_or_else(|| Error::format("too few indices"))
    }
}
