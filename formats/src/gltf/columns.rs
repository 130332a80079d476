//! From attributes on any domain to glTF's vertex attributes.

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
