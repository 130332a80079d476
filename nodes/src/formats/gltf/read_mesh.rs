//! From glTF's primitives to meshes.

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

    fn part(&mut self, primitives: &[(Mesh, Option<usize>)]) -> Result<Part> {
        let (mut used, mut slots) = (Vec::new(), Vec::new());
        for (mesh, material) in primitives {
            let slot = used.iter().position(|known| known == material).unwrap_or(used.len());
            used.extend((slot == used.len()).then_some(*material));
            slots.resize(slots.len() + mesh.faces().len(), slot as u32);
        }
        let mut mesh = match primitives {
            [(only, _)] => only.clone(),
            _ => join(&primitives.iter().map(|(mesh, _)| MeshCopy::of(mesh)).collect::<Vec<_>>())?,
        };
        mesh.set_material_slots(slots)?;
        for (name, group) in mesh.clone().attributes().filter(|(_, own)| own.is_group() && primitives.len() > 1) {
            mesh.set_attribute(name, Attribute::group(mesh.positions().len(), group.nonzero().collect()))?;
        }
        let materials = if used == [None] {
            Vec::new()
        } else {
            used.into_iter().map(|index| self.material(index)).collect::<Result<_>>()?
        };
        Ok(Part { geometry: mesh.into(), materials })
    }

    fn primitive(&mut self, primitive: &Primitive, of_mesh: usize) -> Result<Mesh> {
        let Some(&accessor) = primitive.attributes.get("POSITION") else { return Ok(Mesh::default()) };
        let unpacked = self.file.unpack_draco(primitive)?;
        let (positions, mode) =
            (self.file.vectors::<3>(accessor)?, if unpacked.is_some() { TRIANGLES } else { primitive.mode });
        let mut order = match (unpacked, primitive.indices) {
            (Some(corners), _) => corners,
            (_, Some(accessor)) => self.file.indices(accessor)?,
            _ => (0..positions.len() as u32).collect(),
        };
        self.file.spend_elements(order.len() / 2)?;
        if let Some(index) = order.iter().find(|&&index| index as usize >= positions.len()) {
            let (accessor, count) = (primitive.indices.unwrap_or_default(), positions.len());
            return Err(Error::format(format_args!(
                "accessor {accessor} has the index {index}, but there are {count} vertices"
            )));
        }
        let step = match mode {
            TRIANGLES => 3,
            LINES => 2,
            _ => 1,
        };
        if order.len() % step != 0 {
            self.model.warn("indices that complete no triangle or line were left out");
            order.truncate(order.len() / step * step);
        }
        // Primitives may share one list of vertices, of which each uses a part.
        let mut renumbered = vec![u32::MAX; positions.len()];
        order.iter().for_each(|&index| renumbered[index as usize] = 0);
        let used: Vec<usize> = (0..positions.len()).filter(|&index| renumbered[index] == 0).collect();
        used.iter().zip(0..).for_each(|(&index, number)| renumbered[index] = number);
        order.iter_mut().for_each(|index| *index = renumbered[*index as usize]);

        let (faces, lines) = elements(mode, &order)?;
        let mut mesh =
            Mesh::with_lines(used.iter().map(|&index| Vec3::from(positions[index])).collect(), faces, lines)?;
        mesh.set_faceted(!primitive.attributes.contains_key("NORMAL"));
        for (semantic, &accessor) in primitive
            .attributes
            .iter()
            .filter(|(semantic, _)| !["POSITION", "JOINTS_", "WEIGHTS_"].iter().any(|own| semantic.starts_with(own)))
        {
            let Some(name) = attribute_name(semantic) else {
                self.model.warn(format!("the attribute {semantic} was left out"));
                continue;
            };
            self.file
                .spend(accessor, usize::from(!["NORMAL", "TANGENT", "TEXCOORD_0", "COLOR_0"].contains(&&**semantic)))?;
            let (numbers, width) = self.file.floats(accessor)?;
            if numbers.len() < positions.len() * width {
                return Err(Error::format(format_args!(
                    "accessor {accessor} has fewer elements than there are positions"
                )));
            }
            let alpha = (semantic.starts_with("COLOR") && width == 3).then_some(1.0);
            let values = used.iter().flat_map(|&index| numbers[index * width..][..width].iter().copied().chain(alpha));
            if let Err(cause) =
                mesh.set_attribute(&name, Attribute::new(Domain::Point, width + alpha.iter().len(), values.collect()))
            {
                self.model.warn(format!("accessor {accessor} was left out: {cause}"));
            }
        }
        self.add_weights_and_targets(&mut mesh, primitive, of_mesh, &used)?;
        self.file.decoded.take();
        Ok(mesh)
    }
}

fn attribute_name(semantic: &str) -> Option<String> {
    Some(match semantic.split_once('_').unwrap_or((semantic, "")) {
        ("NORMAL", _) => Attribute::NORMAL.into(),
        ("TANGENT", _) => Attribute::TANGENT.into(),
        ("TEXCOORD", set) => Attribute::uv_name(set.parse().ok()?),
        ("COLOR", "0") => Attribute::COLOR.into(),
        ("COLOR", set) => format!("{}{set}", Attribute::COLOR),
        ("", custom) => custom.into(),
        _ => return None,
    })
}

/// The faces and the lines that a mode makes of a run of indices.
fn elements(mode: u32, order: &[u32]) -> Result<(IndexLists, IndexLists)> {
    let (mut faces, mut lines) = (IndexLists::default(), IndexLists::default());
    let triples = order.array_windows();
    match mode {
        POINTS => {}
        LINES => lines.extend(order.as_chunks::<2>().0.iter().copied()),
        LINE_LOOP | LINE_STRIP if order.len() < 2 => {}
        LINE_LOOP => lines.push(order.iter().chain(&order[..1]).copied()),
        LINE_STRIP => lines.push(order.iter().copied()),
        TRIANGLES => faces.extend(order.as_chunks::<3>().0.iter().copied()),
        TRIANGLE_STRIP => {
            faces.extend(triples.enumerate().map(|(at, &[a, b, c])| if at % 2 == 0 { [a, b, c] } else { [a, c, b] }))
        }
        TRIANGLE_FAN => faces.extend(triples.map(|&[_, b, c]| [b, c, order[0]])),
        _ => return Err(Error::format(format_args!("{mode} is not a primitive mode"))),
    }
    Ok((faces, lines))
}
