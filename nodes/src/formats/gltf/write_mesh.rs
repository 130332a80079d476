//! From a mesh to glTF's primitives, whose attributes all live on vertices.

use super::rigs::OWN;
use super::write::Writer;
use super::{FLOAT, LINES, POINTS, TRIANGLES, UNSIGNED_INT, UNSIGNED_SHORT, WIDTHS};
use crate::library::rigging::Target;
use glam::Vec3;
use nestwire_graph::geometry::{MeshCopy, MeshIdentity, corner_normals, triangulate};
use nestwire_graph::{Attribute, Domain, Mesh};
use serde_json::{Value as Json, json};
use std::collections::BTreeMap;

const VERTEX_DATA: u32 = 34962;
const INDEX_DATA: u32 = 34963;

/// A primitive without its material, so that copies in other materials share its accessors.
#[derive(Clone)]
pub struct PrimitiveData {
    json: Json,
    slot: usize,
    vertices: usize,
}

/// A use of a point. Lines and points have no corner and no face.
#[derive(Clone, Copy)]
struct Vertex {
    point: u32,
    corner: u32,
    face: u32,
}

impl Vertex {
    fn value(self, attribute: &Attribute) -> &[f32] {
        attribute.at_corner(self.corner as usize, self.point as usize, self.face as usize)
    }
}

impl Writer {
    pub fn mesh(&mut self, copy: &MeshCopy, name: &str, targets: &[Target], extras: Option<&Json>) -> usize {
        let identity = MeshIdentity::of(copy.mesh);
        let primitives = self.primitives.remove(&identity).unwrap_or_else(|| self.primitives_of(copy.mesh));
        let is_colored = copy.mesh.attribute(Attribute::COLOR, 4).is_some();
        let material_of = |primitive: &PrimitiveData| match copy.material(primitive.slot) {
            None if primitive.json["mode"] != TRIANGLES => None,
            material => Some(self.material(material, is_colored)),
        };
        let materials = primitives.iter().map(material_of).collect();
        let key: (_, Vec<_>, _) = (identity, materials, extras.cloned());
        let index = self.meshes.get(&key).copied().unwrap_or_else(|| {
            let dressed: Json =
                primitives.iter().zip(&key.1).map(|(primitive, &material)| self.dress(primitive, material)).collect();
            let mut mesh = json!({ "name": name, "primitives": dressed });
            extras
                .filter(|extras| extras.is_object() || targets.is_empty())
                .into_iter()
                .for_each(|extras| mesh["extras"] = extras.clone());
            if !targets.is_empty() {
                mesh["extras"]["targetNames"] = targets.iter().map(|target| target.name.trim()).collect();
            }
            self.push("meshes", mesh)
        });
        self.primitives.insert(key.0.clone(), primitives);
        *self.meshes.entry(key).or_insert(index)
    }

    /// Adds the material, and zeros for the UV sets that its textures use and the mesh lacks.
    fn dress(&mut self, primitive: &PrimitiveData, material: Option<usize>) -> Json {
        let mut json = primitive.json.clone();
        let Some(material) = material else { return json };
        json["material"] = material.into();
        for set in 0..self.uv_sets_used(material) {
            let accessor = &mut json["attributes"][format!("TEXCOORD_{set}")];
            if accessor.is_null() {
                *accessor = self.float_accessor(&vec![0.0; 2 * primitive.vertices], 2, false).into();
            }
        }
        json
    }

    fn primitives_of(&mut self, mesh: &Mesh) -> Vec<PrimitiveData> {
        let mut by_slot: BTreeMap<usize, Vec<Vertex>> = BTreeMap::new();
        for triangle in triangulate(mesh) {
            let vertex =
                |corner: u32| Vertex { point: mesh.faces().corners()[corner as usize], corner, face: triangle.face };
            by_slot.entry(mesh.material_slot(triangle.face as usize)).or_default().extend(triangle.corners.map(vertex));
        }
        let on_point = |&point: &u32| Vertex { point, corner: 0, face: 0 };
        let segments: Vec<_> = mesh.lines().iter().flat_map(|line| line.windows(2)).flatten().map(on_point).collect();
        let mut points: Vec<_> = mesh.loose_points().iter().map(on_point).collect();
        // A mesh needs one primitive, even if none of its faces has an area.
        if by_slot.is_empty() && segments.is_empty() && points.is_empty() {
            points.push(on_point(&0));
        }
        let (of_faces, mut of_points) = (columns(mesh, true), columns(mesh, false));
        of_points.retain(|(_, attribute)| attribute.domain() == Domain::Point);
        let faces = by_slot.into_iter().map(|(slot, uses)| (TRIANGLES, slot, uses, &of_faces));
        let all = faces
            .chain([(LINES, 0, segments, &of_points), (POINTS, 0, points, &of_points)])
            .filter(|(_, _, uses, _)| !uses.is_empty());
        all.map(|(mode, slot, uses, columns)| PrimitiveData { slot, ..self.primitive(mesh, mode, &uses, columns) })
            .collect()
    }

    fn primitive(&mut self, mesh: &Mesh, mode: u32, uses: &[Vertex], columns: &[(String, Attribute)]) -> PrimitiveData {
        let (vertices, indices) = merge(uses, columns, mesh.positions().len());
        let positions: Vec<f32> =
            vertices.iter().flat_map(|vertex| mesh.positions()[vertex.point as usize].to_array()).collect();
        let mut attributes = json!({ "POSITION": self.float_accessor(&positions, 3, true) });
        let mut targets = BTreeMap::<usize, Json>::new();
        for (semantic, attribute) in columns {
            let mut numbers: Vec<f32> = vertices.iter().flat_map(|vertex| vertex.value(attribute)).copied().collect();
            numbers.chunks_exact_mut(attribute.width()).for_each(|value| make_valid(semantic, value));
            match semantic.split_once(' ').and_then(|(target, part)| Some((target.parse().ok()?, part))) {
                Some((target, part)) if columns.iter().any(|(base, _)| base == part) || part == "POSITION" => {
                    targets.entry(target).or_default()[part] = self.float_accessor(&numbers, 3, true).into()
                }
                Some(_) => {}
                None if semantic.starts_with("JOINTS") => attributes[semantic] = self.joint_accessor(&numbers).into(),
                None => attributes[semantic] = self.float_accessor(&numbers, attribute.width(), false).into(),
            }
        }
        let (component, bytes): (_, Vec<u8>) = match vertices.len() < usize::from(u16::MAX) {
            true => (UNSIGNED_SHORT, indices.iter().flat_map(|&index| (index as u16).to_le_bytes()).collect()),
            false => (UNSIGNED_INT, indices.iter().flat_map(|index| index.to_le_bytes()).collect()),
        };
        let accessor = json!({
            "bufferView": self.view(&bytes, Some(INDEX_DATA)),
            "componentType": component,
            "count": indices.len(),
            "type": "SCALAR",
        });
        let mut json = json!({ "mode": mode, "attributes": attributes, "indices": self.push("accessors", accessor) });
        if !targets.is_empty() {
            json["targets"] = targets.into_values().collect();
        }
        PrimitiveData { json, slot: 0, vertices: vertices.len() }
    }

    fn joint_accessor(&mut self, joints: &[f32]) -> usize {
        let view = self
            .view(&Vec::from_iter(joints.iter().flat_map(|&joint| (joint as u16).to_le_bytes())), Some(VERTEX_DATA));
        self.push(
            "accessors",
            json!({ "bufferView": view, "componentType": UNSIGNED_SHORT, "count": joints.len() / 4, "type": "VEC4" }),
        )
    }

    fn float_accessor(&mut self, numbers: &[f32], width: usize, with_bounds: bool) -> usize {
        self.floats(numbers, width, Some(VERTEX_DATA), with_bounds)
    }

    pub fn floats(&mut self, numbers: &[f32], width: usize, target: Option<u32>, with_bounds: bool) -> usize {
        let view = self.view(&numbers.iter().flat_map(|number| number.to_le_bytes()).collect::<Vec<_>>(), target);
        let mut accessor = json!({
            "bufferView": view,
            "componentType": FLOAT,
            "count": numbers.len() / width,
            "type": WIDTHS.get(width - 1).unwrap_or(&"MAT4"),
        });
        if with_bounds {
            let bound = |pick: fn(f32, f32) -> f32| {
                (0..width).map(|axis| numbers[axis..].iter().step_by(width).copied().reduce(pick)).collect::<Json>()
            };
            (accessor["min"], accessor["max"]) = (bound(f32::min), bound(f32::max));
        }
        self.push("accessors", accessor)
    }
}

/// Each attribute under its glTF semantic. Numbered sets must have no gaps, so one after a gap is a custom attribute.
fn columns(mesh: &Mesh, for_faces: bool) -> Vec<(String, Attribute)> {
    let mut rest: BTreeMap<&str, &Attribute> =
        mesh.attributes().filter(|(_, data)| for_faces || data.domain() == Domain::Point).collect();
    let mut take = |name: &str, width| mesh.attribute(name, width).and_then(|_| rest.remove(name)).cloned();
    let (stored, tangents) = (take(Attribute::NORMAL, 3), take(Attribute::TANGENT, 4));
    let normals = match for_faces && (stored.is_some() || !mesh.is_faceted()) {
        true => Some(Attribute::new(Domain::Corner, 3, bytemuck::cast_slice(&corner_normals(mesh)).to_vec())),
        false => stored,
    };
    let tangents = tangents.filter(|_| normals.is_some() && for_faces);
    let mut columns: Vec<_> = [("NORMAL", normals), ("TANGENT", tangents)]
        .into_iter()
        .filter_map(|(name, data)| Some((name.into(), data?)))
        .collect();
    columns.extend((0..).map_while(|set| Some((format!("TEXCOORD_{set}"), take(&Attribute::uv_name(set), 2)?))));
    let color_name = |set: u32| if set == 0 { Attribute::COLOR.into() } else { format!("{}{set}", Attribute::COLOR) };
    columns.extend((0..).map_while(|set| Some((format!("COLOR_{set}"), take(&color_name(set), 4)?))));
    columns.extend(
        rest.into_iter()
            .filter(|(name, _)| !name.starts_with(crate::soft::PREFIX))
            .map(|(name, data)| (name.strip_prefix(OWN).map_or(format!("_{name}"), Into::into), data.clone())),
    );
    columns
}

fn make_valid(semantic: &str, value: &mut [f32]) {
    if matches!(semantic, "NORMAL" | "TANGENT") {
        Vec3::from_slice(value).normalize_or(Vec3::X).write_to_slice(value);
        value[3..].iter_mut().for_each(|handedness| *handedness = handedness.signum());
    } else if semantic.starts_with("COLOR") {
        value.iter_mut().for_each(|channel| *channel = channel.clamp(0.0, 1.0));
    }
}

/// The distinct vertices in order of their points, and the index of each use.
fn merge(uses: &[Vertex], columns: &[(String, Attribute)], points: usize) -> (Vec<Vertex>, Vec<u32>) {
    /// Looking further back for a twin would make the tip of a fine cone quadratic.
    const LOOKED_AT: usize = 16;
    const NONE: u32 = u32::MAX;
    let varying: Vec<_> = columns.iter().map(|(_, data)| data).filter(|data| data.domain() != Domain::Point).collect();
    let (mut latest, mut found) = (vec![NONE; points], Vec::<(Vertex, u32)>::new());
    let mut index_of = |&vertex: &Vertex| {
        let earlier = std::iter::successors(Some(latest[vertex.point as usize]), |&at| {
            found.get(at as usize).map(|(_, before)| *before)
        });
        let is_twin = |at: &u32| varying.iter().all(|data| found[*at as usize].0.value(data) == vertex.value(data));
        earlier.take_while(|&at| at != NONE).take(LOOKED_AT).find(is_twin).unwrap_or_else(|| {
            found.push((vertex, std::mem::replace(&mut latest[vertex.point as usize], found.len() as u32)));
            found.len() as u32 - 1
        })
    };
    let indices: Vec<u32> = uses.iter().map(&mut index_of).collect();
    let mut order: Vec<usize> = (0..found.len()).collect();
    order.sort_by_key(|&at| found[at].0.point);
    let mut rank = vec![0; found.len()];
    order.iter().zip(0..).for_each(|(&at, place)| rank[at] = place);
    (order.iter().map(|&at| found[at].0).collect(), indices.iter().map(|&at| rank[at as usize]).collect())
}
