//! From a mesh to glTF's primitives.
//!
//! Copies of a mesh share its accessors. One that carries attributes adds an accessor for each of those, and copies
//! that carry equal values in equal materials share a whole glTF mesh.

use super::buffer::Content;
use super::columns::{Column, Semantic, color_name, columns_of_faces, columns_of_strokes};
use super::quantize::Grid;
use super::write::Writer;
use super::{DEFAULT_MATERIAL, FALLBACK_MATERIAL, LINES, POINTS, TRIANGLES, UNSIGNED_INT, UNSIGNED_SHORT, VERTEX_DATA};
use crate::outgoing::rigs::{InfluenceSet, Rig, TargetOffsets};
use crate::vertices::{Vertex, distinct_vertices, segments, triangles_by_slot, values_at};
use glam::Vec4;
use nestwire_graph::geometry::{Meaning, MeshCopy, MeshIdentity, corner_normals};
use nestwire_graph::{Attribute, Domain, Limit, Mesh, Result};
use nestwire_nodes::assets::tangents::{corner_tangents, mapped_set};
use nestwire_nodes::assets::workspace;
use rustc_hash::FxHashMap;
use serde_json::{Value as Json, json};
use std::rc::Rc;
use std::sync::Arc;

/// What has been written of the meshes so far.
#[derive(Default)]
pub struct MeshCache {
    primitives: FxHashMap<SourceKey, Rc<[Primitive]>>,
    indices: FxHashMap<MeshKey, usize>,
    /// The vertices that have been written again for what copies carry.
    carried_vertices: u64,
}

/// All that the vertices of a mesh are made from.
#[derive(Clone, PartialEq, Eq, Hash)]
struct SourceKey {
    mesh: MeshIdentity,
    /// Its address.
    rig: Option<usize>,
    /// The UV set of its normal map.
    mapped_set: Option<u32>,
    is_quantized: bool,
}

#[derive(PartialEq, Eq, Hash)]
struct MeshKey {
    source: SourceKey,
    /// One for each primitive.
    materials: Vec<Option<usize>>,
    carried: Vec<CarriedValue>,
    label: Option<Arc<str>>,
    extras: Option<Json>,
}

/// One attribute of one copy.
#[derive(PartialEq, Eq, Hash)]
struct CarriedValue {
    name: String,
    /// Of each of its floats.
    bits: Vec<u32>,
}

/// A primitive without its material, and without what a copy carries.
struct Primitive {
    json: Json,
    mode: u32,
    slot: usize,
    vertex_count: usize,
    /// The first set of colours, for a tint to multiply.
    colors: Option<Vec<f32>>,
}

/// What a copy carries into the file. A mesh's own attribute hides a copy's of the same name.
pub fn written_attributes<'a>(copy: &MeshCopy<'a>) -> impl Iterator<Item = (&'a str, &'a [f32])> {
    copy.attributes()
        .filter(|(name, own, _)| own.meaning() != Meaning::Diagnostic && copy.mesh.find_attribute(name).is_none())
        .map(|(name, own, index)| (name, own.get(index)))
}

/// With its tint, which a mesh's own colours do not hide: they multiply.
fn carried_values(copy: &MeshCopy) -> Vec<CarriedValue> {
    let mut carried = Vec::new();
    let mut add = |name: &str, value: &[f32]| {
        carried.push(CarriedValue { name: name.into(), bits: value.iter().map(|number| number.to_bits()).collect() });
    };
    let tint = copy.tint();
    if let Some(tint) = tint {
        add(Attribute::COLOR, &tint.to_array());
    }
    for (name, value) in written_attributes(copy) {
        if tint.is_none() || name != Attribute::COLOR {
            add(name, value);
        }
    }
    carried
}

/// `attributes` are those that the primitive has so far.
fn semantic_of_carried(CarriedValue { name, bits }: &CarriedValue, attributes: &Json) -> Semantic {
    let next_set = |semantic: fn(u32) -> Semantic| {
        (0..).take_while(|&set| attributes.get(semantic(set).to_string()).is_some()).count() as u32
    };
    match bits.len() {
        4 if name == Attribute::COLOR => Semantic::Color(0),
        4 if *name == color_name(next_set(Semantic::Color)) => Semantic::Color(next_set(Semantic::Color)),
        2 if *name == Attribute::uv_name(next_set(Semantic::Uv)) => Semantic::Uv(next_set(Semantic::Uv)),
        _ => Semantic::Custom(name.clone()),
    }
}

impl Writer<'_> {
    /// The index of the glTF mesh that draws a copy. Without a label, it is named after the first node that uses it.
    pub fn mesh(
        &mut self,
        copy: &MeshCopy,
        name: &str,
        label: Option<&Arc<str>>,
        rig: Option<&Rig>,
        extras: Option<&Json>,
    ) -> Result<usize> {
        let source = SourceKey {
            mesh: MeshIdentity::of(copy.mesh),
            rig: rig.map(|rig| std::ptr::from_ref(rig).addr()),
            mapped_set: mapped_set(copy),
            is_quantized: self.quantizes_positions(copy, rig),
        };
        if !self.meshes.primitives.contains_key(&source) {
            let grid = source.is_quantized.then(|| Grid::around(copy.mesh));
            let primitives = self.primitives_of(&with_tangents(copy.mesh, source.mapped_set)?, rig, grid);
            self.meshes.primitives.insert(source.clone(), primitives.into());
        }
        let primitives = self.meshes.primitives[&source].clone();
        let materials = primitives.iter().map(|primitive| self.material_of(copy, primitive)).collect();
        let label = label.or_else(|| self.export.labels.of_mesh(&source.mesh)).cloned();
        let key = MeshKey { source, materials, carried: carried_values(copy), label, extras: extras.cloned() };
        if let Some(&index) = self.meshes.indices.get(&key) {
            return Ok(index);
        }

        let mut written = Vec::new();
        for (primitive, &material) in primitives.iter().zip(&key.materials) {
            let mut json = primitive.json.clone();
            self.add_carried(&mut json, primitive, &key.carried).map_err(|error| error.at(format_args!("`{name}`")))?;
            if let Some(material) = material {
                self.add_material(&mut json, primitive, material);
            }
            written.push(json);
        }
        let mut mesh = json!({ "name": key.label.as_deref().unwrap_or(name), "primitives": written });
        let targets = rig.map_or(&[][..], |rig| &rig.targets);
        if let Some(extras) = extras.filter(|extras| extras.is_object() || targets.is_empty()) {
            mesh["extras"] = extras.clone();
        }
        if !targets.is_empty() {
            mesh["extras"]["targetNames"] = targets.iter().map(|target| target.name.trim()).collect();
        }
        let index = self.push("meshes", mesh);
        self.meshes.indices.insert(key, index);
        Ok(index)
    }

    fn material_of(&mut self, copy: &MeshCopy, primitive: &Primitive) -> Option<usize> {
        let material = copy.material(primitive.slot);
        let needs_none = match material {
            Some(material) => *material == *DEFAULT_MATERIAL || *material == *FALLBACK_MATERIAL,
            None => primitive.mode != TRIANGLES,
        };
        if needs_none {
            return None;
        }
        let has_colors = copy.mesh.attribute(Attribute::COLOR, 4).is_some() || copy.tint().is_some();
        Some(self.material(material, has_colors))
    }

    /// Also adds zeros for the UV sets that the material's textures use and the mesh lacks.
    fn add_material(&mut self, json: &mut Json, primitive: &Primitive, material: usize) {
        json["material"] = material.into();
        for set in 0..self.uv_sets_used(material) {
            let accessor = &mut json["attributes"][Semantic::Uv(set).to_string()];
            if accessor.is_null() {
                *accessor = self.vertex_floats(&vec![0.0; 2 * primitive.vertex_count], 2).into();
            }
        }
    }

    fn add_carried(&mut self, json: &mut Json, primitive: &Primitive, carried: &[CarriedValue]) -> Result<()> {
        for own in carried {
            self.meshes.carried_vertices += primitive.vertex_count as u64;
            self.export.limits.check(Limit::Elements, self.meshes.carried_vertices)?;
            let semantic = semantic_of_carried(own, &json["attributes"]);
            let value = Vec::from_iter(own.bits.iter().copied().map(f32::from_bits));
            let numbers = match (&semantic, &primitive.colors) {
                (Semantic::Color(0), Some(colors)) => tinted(colors, Vec4::from_slice(&value)),
                _ => value.repeat(primitive.vertex_count),
            };
            json["attributes"][semantic.to_string()] = self.column(&semantic, numbers, value.len()).into();
        }
        Ok(())
    }

    /// One for the triangles in each slot, one for the lines, and one for the loose points.
    fn primitives_of(&mut self, mesh: &Mesh, rig: Option<&Rig>, grid: Option<Grid>) -> Vec<Primitive> {
        let mut primitives = Vec::new();
        let of_faces = columns_of_faces(mesh);
        let tangents = of_faces.iter().find(|column| column.semantic == Semantic::Tangent);
        let without_tangents = Vec::from_iter(of_faces.iter().filter(|own| own.semantic != Semantic::Tangent).cloned());
        for ((slot, lacks_tangents), uses) in triangles_by_slot(mesh, tangents.map(|column| &column.values)) {
            // A reader works out the tangents of a primitive that has none.
            let columns = if lacks_tangents { &without_tangents } else { &of_faces };
            primitives.push(Primitive { slot, ..self.primitive(mesh, rig, grid, TRIANGLES, &uses, columns) });
        }
        let segments = segments(mesh);
        let mut loose = mesh.loose_points();
        // A mesh needs one primitive, even if none of its faces has an area.
        if primitives.is_empty() && segments.is_empty() && loose.is_empty() {
            loose.push(0);
        }
        for (mode, points) in [(LINES, segments), (POINTS, loose)] {
            if !points.is_empty() {
                let uses = Vec::from_iter(points.into_iter().map(Vertex::on_stroke));
                primitives.push(self.primitive(mesh, rig, grid, mode, &uses, &columns_of_strokes(mesh)));
            }
        }
        primitives
    }

    fn primitive(
        &mut self,
        mesh: &Mesh,
        rig: Option<&Rig>,
        grid: Option<Grid>,
        mode: u32,
        uses: &[Vertex],
        all: &[Column],
    ) -> Primitive {
        let attributes = Vec::from_iter(all.iter().map(|column| &column.values));
        let (mut vertices, mut indices) = distinct_vertices(uses, &attributes, mesh.positions().len());
        if self.export.options.compress && mode == TRIANGLES {
            reorder_for_compression(&mut vertices, &mut indices);
        }
        let positions = Vec::from_iter(vertices.iter().map(|vertex| mesh.positions()[vertex.point as usize]));
        let positions = if let Some(grid) = grid {
            self.quantized_positions(&positions, &grid)
        } else {
            self.floats(bytemuck::cast_slice(&positions), 3, Some(VERTEX_DATA), true)
        };
        let mut json = json!({ "mode": mode, "attributes": { "POSITION": positions } });
        let mut colors = None;
        for Column { semantic, values } in all {
            let numbers = values_at(&vertices, values);
            if *semantic == Semantic::Color(0) {
                colors = Some(numbers.clone());
            }
            json["attributes"][semantic.to_string()] = self.column(semantic, numbers, values.width()).into();
        }
        if let Some(rig) = rig {
            self.add_influences(&mut json, &vertices, &rig.columns.influences);
            self.add_targets(&mut json, &vertices, &rig.columns.targets);
        }
        json["indices"] = self.index_accessor(&indices, vertices.len(), mode).into();
        Primitive { json, mode, slot: 0, vertex_count: vertices.len(), colors }
    }

    fn add_influences(&mut self, json: &mut Json, vertices: &[Vertex], influences: &[InfluenceSet]) {
        for (set, InfluenceSet { joints, weights }) in influences.iter().enumerate() {
            let joints = vertices.iter().flat_map(|vertex| joints[vertex.point as usize]);
            let accessor = json!({
                "bufferView": self.view(&Vec::from_iter(joints.flat_map(u16::to_le_bytes)), Content::Vertices(8)),
                "componentType": UNSIGNED_SHORT,
                "count": vertices.len(),
                "type": "VEC4",
            });
            json["attributes"][format!("JOINTS_{set}")] = self.push("accessors", accessor).into();
            let weights = Vec::from_iter(vertices.iter().map(|vertex| weights[vertex.point as usize]));
            json["attributes"][format!("WEIGHTS_{set}")] = self.vertex_floats(weights.as_flattened(), 4).into();
        }
    }

    /// A target may only have offsets for what its primitive has.
    fn add_targets(&mut self, json: &mut Json, vertices: &[Vertex], targets: &[TargetOffsets]) {
        let mut written = Vec::new();
        for TargetOffsets { position, normal, tangent } in targets {
            let mut target = json!({});
            let parts = [("POSITION", Some(position)), ("NORMAL", normal.as_ref()), ("TANGENT", tangent.as_ref())];
            for (semantic, offsets) in parts {
                if let Some(offsets) = offsets
                    && json["attributes"].get(semantic).is_some()
                {
                    target[semantic] = self.floats(&values_at(vertices, offsets), 3, Some(VERTEX_DATA), true).into();
                }
            }
            written.push(target);
        }
        if !written.is_empty() {
            json["targets"] = written.into();
        }
    }

    fn column(&mut self, semantic: &Semantic, mut numbers: Vec<f32>, width: usize) -> usize {
        for value in numbers.chunks_exact_mut(width) {
            semantic.make_valid(value);
        }
        self.quantized_column(semantic, &numbers, width).unwrap_or_else(|| self.vertex_floats(&numbers, width))
    }

    fn index_accessor(&mut self, indices: &[u32], vertex_count: usize, mode: u32) -> usize {
        let (component, bytes): (_, Vec<u8>) = if vertex_count < usize::from(u16::MAX) {
            (UNSIGNED_SHORT, indices.iter().flat_map(|&index| (index as u16).to_le_bytes()).collect())
        } else {
            (UNSIGNED_INT, indices.iter().flat_map(|index| index.to_le_bytes()).collect())
        };
        let accessor = json!({
            "bufferView": self.view(&bytes, Content::Indices { indices, are_triangles: mode == TRIANGLES }),
            "componentType": component,
            "count": indices.len(),
            "type": "SCALAR",
        });
        self.push("accessors", accessor)
    }

    fn vertex_floats(&mut self, numbers: &[f32], width: usize) -> usize {
        self.floats(numbers, width, Some(VERTEX_DATA), false)
    }
}

/// With tangents for the normal map that a UV set places, unless it has all of its own.
fn with_tangents(mesh: &Mesh, uv_set: Option<u32>) -> Result<Mesh> {
    let mut mesh = mesh.clone();
    let (Some(uv_set), false) = (uv_set, mesh.faces().is_empty()) else { return Ok(mesh) };
    let normals = corner_normals(&mesh);
    if mesh.attribute(Attribute::TANGENT, 4).is_none_or(|stored| stored.numbers().as_chunks().0.contains(&[0.0; 4])) {
        let tangents = corner_tangents(&mesh, &normals, uv_set);
        mesh.set_attribute(Attribute::TANGENT, Attribute::floats(Domain::Corner, tangents))?;
    }
    // Tangents mean nothing without normals, which a faceted mesh otherwise leaves to the reader.
    if mesh.is_faceted() && mesh.attribute(Attribute::NORMAL, 3).is_none() {
        mesh.set_attribute(Attribute::NORMAL, Attribute::floats(Domain::Corner, normals))?;
    }
    Ok(mesh)
}

/// Puts neighbouring triangles together, and vertices in order of first use, which is what meshopt's codecs expect.
fn reorder_for_compression(vertices: &mut Vec<Vertex>, indices: &mut Vec<u32>) {
    if let Ok(ordered) = meshoptimizer_rs::optimize_vertex_cache(indices, vertices.len(), &mut workspace()) {
        *indices = ordered;
    }
    let old = std::mem::take(vertices);
    let mut renumbered = vec![None; old.len()];
    for index in indices {
        *index = *renumbered[*index as usize].get_or_insert_with(|| {
            vertices.push(old[*index as usize]);
            vertices.len() as u32 - 1
        });
    }
}

fn tinted(colors: &[f32], tint: Vec4) -> Vec<f32> {
    colors.chunks_exact(4).flat_map(|color| (Vec4::from_slice(color) * tint).to_array()).collect()
}
