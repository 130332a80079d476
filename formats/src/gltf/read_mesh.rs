//! From glTF's primitives to meshes.

use super::columns::color_name;
use super::document::item;
use super::read::Reader;
use super::schema::Primitive;
use super::{LINE_LOOP, LINE_STRIP, LINES, POINTS, TRIANGLE_FAN, TRIANGLE_STRIP, TRIANGLES};
use glam::Vec3;
use nestwire_graph::geometry::{MeshCopy, join};
use nestwire_graph::{Attribute, Domain, Error, Geometry, IndexLists, Mesh, Result};

/// What one Mesh node draws, and the Material node for each of its slots.
#[derive(Clone)]
pub struct Part {
    pub geometry: Geometry,
    pub materials: Vec<usize>,
    /// Whether it has faces, and none of them names a material.
    pub has_default_material: bool,
}

/// A primitive that has been read, and the index of its material in the file.
type Piece = (Mesh, Option<usize>);

/// Most meshes have these, so they do not count toward the limit of elements.
const USUAL_ATTRIBUTES: [&str; 4] = ["NORMAL", "TANGENT", "TEXCOORD_0", "COLOR_0"];

pub fn too_few_elements(accessor: usize) -> Error {
    Error::format(format_args!("accessor {accessor} has fewer elements than there are positions"))
}

impl Reader<'_> {
    /// All the triangles of a mesh make one part. Only faces have material slots, so other primitives make one each.
    pub fn mesh(&mut self, index: usize) -> Result<Vec<Part>> {
        if let Some(parts) = self.meshes.get(&index) {
            return Ok(parts.clone());
        }
        let mut groups = vec![Vec::new()];
        for (number, primitive) in item(&self.file.root.meshes, index, "mesh")?.primitives.iter().enumerate() {
            match self.primitive(primitive, index).map_err(|error| error.at(format_args!("primitive {number}")))? {
                mesh if mesh.positions().is_empty() => {
                    self.model.warn(format!("primitive {number} of mesh {index} is empty"))
                }
                mesh if mesh.faces().is_empty() => groups.push(vec![(mesh, primitive.material)]),
                mesh => groups[0].push((mesh, primitive.material)),
            }
        }
        let parts = groups
            .iter()
            .filter(|group| !group.is_empty())
            .map(|group| self.part(group))
            .collect::<Result<Vec<_>>>()?;
        self.meshes.insert(index, parts.clone());
        Ok(parts)
    }

    fn part(&mut self, primitives: &[Piece]) -> Result<Part> {
        let mut used = Vec::new();
        let mut slots = Vec::new();
        for (mesh, material) in primitives {
            let slot = used.iter().position(|known| known == material).unwrap_or(used.len());
            if slot == used.len() {
                used.push(*material);
            }
            slots.resize(slots.len() + mesh.faces().len(), slot as u32);
        }
        let mut mesh = match primitives {
            [(only, _)] => only.clone(),
            _ => joined(primitives)?,
        };
        mesh.set_material_slots(slots)?;
        let materials = if used == [None] {
            Vec::new()
        } else {
            used.into_iter().map(|index| self.material(index)).collect::<Result<_>>()?
        };
        let has_default_material = materials.is_empty() && !mesh.faces().is_empty();
        Ok(Part { geometry: mesh.linked().into(), materials, has_default_material })
    }

    fn primitive(&mut self, primitive: &Primitive, of_mesh: usize) -> Result<Mesh> {
        let Some(&accessor) = primitive.attributes.get("POSITION") else { return Ok(Mesh::default()) };
        let draco = primitive.extensions.draco.as_ref();
        let unpacked = draco.map(|packed| self.file.unpack_draco(primitive, packed)).transpose()?;
        let positions = self.file.vectors::<3>(accessor)?;
        let mode = if unpacked.is_some() { TRIANGLES } else { primitive.mode };
        let mut indices = match (unpacked, primitive.indices) {
            (Some(corners), _) => corners,
            (_, Some(accessor)) => self.file.indices(accessor)?,
            _ => (0..positions.len() as u32).collect(),
        };
        self.file.spend_elements(indices.len() / 2)?;
        if let Some(index) = indices.iter().find(|&&index| index as usize >= positions.len()) {
            let accessor = primitive.indices.unwrap_or_default();
            let count = positions.len();
            return Err(Error::format(format_args!(
                "accessor {accessor} has the index {index}, but there are {count} vertices"
            )));
        }
        let step = match mode {
            TRIANGLES => 3,
            LINES => 2,
            _ => 1,
        };
        if indices.len() % step != 0 {
            self.model.warn("indices that complete no triangle or line were left out");
            indices.truncate(indices.len() / step * step);
        }
        let used = renumber(&mut indices, positions.len());
        let (faces, lines) = elements(mode, &indices)?;
        let used_positions = used.iter().map(|&vertex| Vec3::from(positions[vertex])).collect();
        let mut mesh = Mesh::with_lines(used_positions, faces, lines)?;
        mesh.set_faceted(!primitive.attributes.contains_key("NORMAL"));
        for (semantic, &accessor) in &primitive.attributes {
            if matches!(without_set(semantic), "POSITION" | "JOINTS" | "WEIGHTS") {
                continue;
            }
            let Some(name) = attribute_name(semantic) else {
                self.model.warn(format!("the attribute {semantic} was left out"));
                continue;
            };
            let (values, width) = self.values(semantic, accessor, positions.len(), &used)?;
            let attribute = self.model.finite_attribute(&name, Domain::Point, width, values);
            if let Err(cause) = mesh.set_attribute(&name, attribute) {
                self.model.warn(format!("accessor {accessor} was left out: {cause}"));
            }
        }
        self.add_weights_and_targets(&mut mesh, primitive, of_mesh, &used)?;
        self.file.decoded.take();
        Ok(mesh)
    }

    /// The values of an accessor at those of its vertices that are used, and the width of each.
    fn values(&self, semantic: &str, accessor: usize, vertices: usize, used: &[usize]) -> Result<(Vec<f32>, usize)> {
        self.file.spend(accessor, usize::from(!USUAL_ATTRIBUTES.contains(&semantic)))?;
        let (numbers, width) = self.file.floats(accessor)?;
        if numbers.len() < vertices * width {
            return Err(too_few_elements(accessor));
        }
        let lacks_alpha = without_set(semantic) == "COLOR" && width == 3;
        let stored_width = if lacks_alpha { 4 } else { width };
        let mut values = Vec::with_capacity(used.len() * stored_width);
        for &vertex in used {
            values.extend_from_slice(&numbers[vertex * width..][..width]);
            if lacks_alpha {
                values.push(1.0);
            }
        }
        Ok((values, stored_width))
    }
}

/// A join drops tangents unless all have them. So those without get zeros, which an export takes for none.
fn joined(primitives: &[Piece]) -> Result<Mesh> {
    let has_tangents = |mesh: &Mesh| mesh.attribute(Attribute::TANGENT, 4).is_some();
    let mut meshes = Vec::from_iter(primitives.iter().map(|(mesh, _)| mesh.clone()));
    if meshes.iter().any(has_tangents) {
        for mesh in meshes.iter_mut().filter(|mesh| !has_tangents(mesh)) {
            let zeros = vec![0.0; 4 * mesh.positions().len()];
            mesh.set_attribute(Attribute::TANGENT, Attribute::new(Domain::Point, 4, zeros))?;
        }
    }
    join(&Vec::from_iter(meshes.iter().map(MeshCopy::of)))
}

/// Primitives may share one list of vertices, of which each uses a part. This numbers that part from zero, in its
/// order, and returns the vertex that each new number stands for.
fn renumber(indices: &mut [u32], vertices: usize) -> Vec<usize> {
    let mut is_used = vec![false; vertices];
    for &index in indices.iter() {
        is_used[index as usize] = true;
    }
    let used = Vec::from_iter((0..vertices).filter(|&vertex| is_used[vertex]));
    let mut numbers = vec![0; vertices];
    for (&vertex, number) in used.iter().zip(0..) {
        numbers[vertex] = number;
    }
    for index in indices {
        *index = numbers[*index as usize];
    }
    used
}

/// `COLOR` for `COLOR_1`. A custom attribute's begins with `_`, and so gives nothing.
fn without_set(semantic: &str) -> &str {
    semantic.split('_').next().unwrap_or_default()
}

fn attribute_name(semantic: &str) -> Option<String> {
    Some(match semantic.split_once('_').unwrap_or((semantic, "")) {
        ("NORMAL", _) => Attribute::NORMAL.into(),
        ("TANGENT", _) => Attribute::TANGENT.into(),
        ("TEXCOORD", set) => Attribute::uv_name(set.parse().ok()?),
        ("COLOR", set) => color_name(set.parse().ok()?),
        ("", custom) => custom.into(),
        _ => return None,
    })
}

/// The faces and the lines that a mode makes of a run of indices.
fn elements(mode: u32, indices: &[u32]) -> Result<(IndexLists, IndexLists)> {
    let mut faces = IndexLists::default();
    let mut lines = IndexLists::default();
    let triples = indices.array_windows();
    match mode {
        POINTS => {}
        LINES => lines.extend(indices.as_chunks::<2>().0.iter().copied()),
        LINE_LOOP | LINE_STRIP if indices.len() < 2 => {}
        LINE_LOOP => lines.push(indices.iter().chain(&indices[..1]).copied()),
        LINE_STRIP => lines.push(indices.iter().copied()),
        TRIANGLES => faces.extend(indices.as_chunks::<3>().0.iter().copied()),
        TRIANGLE_STRIP => {
            faces.extend(triples.enumerate().map(|(at, &[a, b, c])| if at % 2 == 0 { [a, b, c] } else { [a, c, b] }))
        }
        TRIANGLE_FAN => faces.extend(triples.map(|&[_, b, c]| [b, c, indices[0]])),
        _ => return Err(Error::format(format_args!("{mode} is not a primitive mode"))),
    }
    Ok((faces, lines))
}
