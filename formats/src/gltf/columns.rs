//! From attributes on any domain to glTF's vertex attributes.
//!
//! A point becomes one vertex for each different set of values that its corners have. Guarantee: all vertices of a
//! point have its position, weights and offsets, so a closed mesh stays closed in every pose.

use glam::Vec3;
use nestwire_graph::geometry::{Meaning, corner_normals};
use nestwire_graph::{Attribute, Domain, Mesh};
use std::collections::BTreeMap;
use std::fmt;

/// What glTF calls a vertex attribute.
#[derive(Clone, PartialEq)]
pub enum Semantic {
    Normal,
    Tangent,
    Uv(u32),
    Color(u32),
    Custom(String),
}

impl fmt::Display for Semantic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Normal => f.write_str("NORMAL"),
            Self::Tangent => f.write_str("TANGENT"),
            Self::Uv(set) => write!(f, "TEXCOORD_{set}"),
            Self::Color(set) => write!(f, "COLOR_{set}"),
            Self::Custom(name) => write!(f, "_{name}"),
        }
    }
}

impl Semantic {
    /// Brings one value within what glTF allows for it.
    pub fn make_valid(&self, value: &mut [f32]) {
        match self {
            Self::Normal | Self::Tangent => {
                Vec3::from_slice(value).normalize_or(Vec3::X).write_to_slice(value);
                if let Some(handedness) = value.get_mut(3) {
                    *handedness = handedness.signum();
                }
            }
            Self::Color(_) => {
                for channel in value {
                    *channel = channel.clamp(0.0, 1.0);
                }
            }
            Self::Uv(_) | Self::Custom(_) => {}
        }
    }
}

/// The name of the attribute that holds a set of colours.
pub fn color_name(set: u32) -> String {
    if set == 0 { Attribute::COLOR.into() } else { format!("{}{set}", Attribute::COLOR) }
}

#[derive(Clone)]
pub struct Column {
    pub semantic: Semantic,
    pub values: Attribute,
}

pub fn columns_of_faces(mesh: &Mesh) -> Vec<Column> {
    let mut columns = Vec::new();
    let mut rest = BTreeMap::from_iter(mesh.attributes().filter(|(_, own)| own.domain() != Domain::Edge));
    let has_stored_normals = take(&mut rest, Attribute::NORMAL, 3).is_some();
    let tangents = take(&mut rest, Attribute::TANGENT, 4);
    if has_stored_normals || !mesh.is_faceted() {
        let values = Attribute::floats(Domain::Corner, corner_normals(mesh));
        columns.push(Column { semantic: Semantic::Normal, values });
        columns.extend(tangents.map(|values| Column { semantic: Semantic::Tangent, values }));
    }
    add_sets_and_custom(&mut columns, rest);
    columns
}

/// Those of lines and loose points, which are all on points.
pub fn columns_of_strokes(mesh: &Mesh) -> Vec<Column> {
    let mut columns = Vec::new();
    let mut rest = BTreeMap::from_iter(mesh.attributes().filter_map(|(name, own)| Some((name, own.on_strokes()?))));
    take(&mut rest, Attribute::TANGENT, 4);
    if let Some(values) = take(&mut rest, Attribute::NORMAL, 3) {
        columns.push(Column { semantic: Semantic::Normal, values });
    }
    add_sets_and_custom(&mut columns, rest);
    columns
}

fn take(attributes: &mut BTreeMap<&str, &Attribute>, name: &str, width: usize) -> Option<Attribute> {
    if attributes.get(name)?.width() != width {
        return None;
    }
    attributes.remove(name).cloned()
}

/// Numbered sets must have no gaps, so one after a gap is a custom attribute.
fn add_sets_and_custom(columns: &mut Vec<Column>, mut rest: BTreeMap<&str, &Attribute>) {
    for set in 0.. {
        let Some(values) = take(&mut rest, &Attribute::uv_name(set), 2) else { break };
        columns.push(Column { semantic: Semantic::Uv(set), values });
    }
    for set in 0.. {
        let Some(values) = take(&mut rest, &color_name(set), 4) else { break };
        columns.push(Column { semantic: Semantic::Color(set), values });
    }
    for (name, values) in rest {
        if values.meaning() != Meaning::Diagnostic {
            columns.push(Column { semantic: Semantic::Custom(name.into()), values: values.clone() });
        }
    }
}

/// A use of a point. Lines and loose points have no corner and no face.
#[derive(Clone, Copy)]
pub struct Vertex {
    pub point: u32,
    pub corner: u32,
    pub face: u32,
}

impl Vertex {
    pub fn on_stroke(point: u32) -> Self {
        Self { point, corner: 0, face: 0 }
    }

    pub fn value(self, attribute: &Attribute) -> &[f32] {
        attribute.at_corner(self.corner as usize, self.point as usize, self.face as usize)
    }
}

/// The values of an attribute at those vertices, one after another.
pub fn values_at(vertices: &[Vertex], attribute: &Attribute) -> Vec<f32> {
    let mut numbers = Vec::with_capacity(vertices.len() * attribute.width());
    for vertex in vertices {
        numbers.extend_from_slice(vertex.value(attribute));
    }
    numbers
}

/// The distinct vertices in order of their points, and the index of each use.
pub fn distinct_vertices(uses: &[Vertex], columns: &[Column], points: usize) -> (Vec<Vertex>, Vec<u32>) {
    /// Looking further back for an equal vertex would make the tip of a fine cone quadratic.
    const LOOKED_AT: usize = 16;
    let varying = Vec::from_iter(columns.iter().map(|own| &own.values).filter(|own| own.domain() != Domain::Point));
    // The vertices of one point are a linked list, from its latest through each one's earlier.
    let mut latest: Vec<Option<u32>> = vec![None; points];
    let mut earlier: Vec<Option<u32>> = Vec::new();
    let mut vertices = Vec::<Vertex>::new();
    let mut indices = Vec::with_capacity(uses.len());
    for &vertex in uses {
        let latest = &mut latest[vertex.point as usize];
        let of_point = std::iter::successors(*latest, |&index| earlier[index as usize]);
        let is_equal =
            |&index: &u32| varying.iter().all(|own| vertices[index as usize].value(own) == vertex.value(own));
        if let Some(index) = of_point.take(LOOKED_AT).find(is_equal) {
            indices.push(index);
            continue;
        }
        let index = vertices.len() as u32;
        earlier.push(latest.replace(index));
        vertices.push(vertex);
        indices.push(index);
    }
    sorted_by_point(&vertices, &indices)
}

fn sorted_by_point(vertices: &[Vertex], indices: &[u32]) -> (Vec<Vertex>, Vec<u32>) {
    let mut order = Vec::from_iter(0..vertices.len());
    order.sort_by_key(|&old| vertices[old].point);
    let mut renumbered = vec![0; vertices.len()];
    for (&old, new) in order.iter().zip(0..) {
        renumbered[old] = new;
    }
    let sorted = order.iter().map(|&old| vertices[old]).collect();
    (sorted, indices.iter().map(|&old| renumbered[old as usize]).collect())
}
