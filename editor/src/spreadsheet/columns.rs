//! The columns of each domain. A cell's text is made only when it is shown, from that one element.

use crate::session::SpreadsheetData;
use crate::summary;
use nestwire_graph::geometry::{AttributeType, Meaning, MeshCopy};
use nestwire_graph::{Attribute, Domain, Mesh};

/// More would not fit in a cell.
const MAX_LISTED_POINTS: usize = 8;

pub struct Column<'a> {
    pub name: &'a str,
    pub help: String,
    /// In the room that one number takes.
    pub width: usize,
    pub is_attribute: bool,
    /// The texts of a row, which share the width.
    pub cells: Box<dyn Fn(usize) -> Vec<String> + 'a>,
}

impl<'a> Column<'a> {
    fn new(name: &'a str, help: &str, width: usize, cells: impl Fn(usize) -> Vec<String> + 'a) -> Self {
        Self { name, help: help.into(), width, is_attribute: false, cells: Box::new(cells) }
    }

    fn of_text(name: &'a str, help: &str, width: usize, text: impl Fn(usize) -> String + 'a) -> Self {
        Self::new(name, help, width, move |row| vec![text(row)])
    }

    fn of_attribute(name: &'a str, attribute: &'a Attribute) -> Self {
        let help = format!("{}, {}", type_name(attribute), meaning_name(attribute.meaning()));
        let column = match attribute.value_type() {
            // An Int has up to 19 digits.
            AttributeType::Int => Self::of_text(name, &help, 2, |row| attribute.int(row).to_string()),
            AttributeType::Bool => Self::of_text(name, &help, 1, |row| (attribute.int(row) != 0).to_string()),
            _ => Self::new(name, &help, attribute.width(), |row| numbers(attribute.get(row))),
        };
        Self { is_attribute: true, ..column }
    }
}

fn type_name(attribute: &Attribute) -> String {
    match attribute.value_type() {
        AttributeType::Weights => "Sparse weights".into(),
        AttributeType::Float if attribute.width() > 1 => format!("{} Floats", attribute.width()),
        other => format!("{other:?}"),
    }
}

fn meaning_name(meaning: Meaning) -> &'static str {
    match meaning {
        Meaning::Uv => "texture coordinates",
        Meaning::Normal => "a normal",
        Meaning::Tangent => "a tangent",
        Meaning::Color => "a colour",
        Meaning::Weight => "a weight",
        Meaning::Offset => "an offset",
        Meaning::ShadingOffset => "an offset of normals or tangents",
        Meaning::Diagnostic => "only to be looked at",
        _ => "plain",
    }
}

fn numbers<T: Into<f64> + Copy>(all: &[T]) -> Vec<String> {
    all.iter().map(|&number| summary::number(number.into())).collect()
}

/// The first of `count` indices, with an ellipsis if they are not all.
fn listed(first: impl Iterator<Item = usize>, count: usize) -> String {
    let mut words = Vec::from_iter(first.map(|index| index.to_string()));
    if words.len() < count {
        words.push("…".into());
    }
    words.join(", ")
}

/// Weights come last, since a rig has one for each bone.
fn attributes_on(mesh: &Mesh, domain: Domain) -> impl Iterator<Item = Column<'_>> {
    let mut attributes = Vec::from_iter(mesh.attributes().filter(|(_, attribute)| attribute.domain() == domain));
    attributes.sort_by_key(|(_, attribute)| attribute.meaning() == Meaning::Weight);
    attributes.into_iter().map(|(name, attribute)| Column::of_attribute(name, attribute))
}

/// For a domain that `data` has counted.
pub fn of_domain(data: &SpreadsheetData, domain: Domain) -> Vec<Column<'_>> {
    let mesh = &data.mesh;
    let mut columns = match (domain, &data.copies) {
        (Domain::Point, _) => of_points(data),
        (Domain::Edge, _) => of_edges(mesh),
        (Domain::Corner, _) => vec![Column::of_text("point", "The point at this corner", 1, |corner| {
            mesh.faces().corners()[corner].to_string()
        })],
        (Domain::Face, _) => of_faces(mesh),
        (Domain::Copy, Some(Ok(origins))) => of_copies(origins),
        _ => Vec::new(),
    };
    columns.extend(attributes_on(mesh, domain));
    columns
}

fn of_points(data: &SpreadsheetData) -> Vec<Column<'_>> {
    let position = |point: usize| numbers(data.mesh.positions()[point].as_ref());
    let mut columns = vec![Column::new("position", "In its object's own space", 3, position)];
    if data.mesh.has_links() {
        let partner = |point| data.partners.get(&point).map(usize::to_string).unwrap_or_default();
        let help = "Both are one point of the surface, kept apart for the UVs or normals of a seam";
        columns.push(Column::of_text("linked to", help, 1, partner));
    }
    for (name, attribute) in data.mesh.attributes().filter(|(_, attribute)| attribute.domain() == Domain::Corner) {
        if data.has_strokes
            && let Some(on_strokes) = attribute.on_strokes()
        {
            let mut column = Column::of_attribute(name, on_strokes);
            column.help.push_str(", for lines and loose points. Faces have theirs on corners.");
            columns.push(column);
        }
    }
    columns
}

fn of_edges(mesh: &Mesh) -> Vec<Column<'_>> {
    let adjacency = mesh.adjacency();
    let ends = move |edge: usize| adjacency.edges()[edge].map(|point| point.to_string()).into();
    let faces = move |edge| {
        let corners = adjacency.corners_along(edge).iter();
        listed(corners.map(|&corner| adjacency.face_of(corner as usize)), adjacency.face_count(edge))
    };
    vec![
        Column::new("points", "Its two ends. Of linked points, the first stands for all.", 2, ends),
        Column::of_text("faces", "None on a line, and one on a border", 2, faces),
    ]
}

fn of_faces(mesh: &Mesh) -> Vec<Column<'_>> {
    let points = |face| {
        let points = &mesh.faces().corners()[mesh.faces().range(face)];
        listed(points.iter().take(MAX_LISTED_POINTS).map(|&point| point as usize), points.len())
    };
    vec![
        Column::of_text("points", "Counter-clockwise, as seen from outside", 3, points),
        Column::of_text("material slot", "Which of the mesh's materials it has", 1, |face| {
            mesh.material_slot(face).to_string()
        }),
    ]
}

/// `origins` has a point for each copy.
fn of_copies(origins: &Mesh) -> Vec<Column<'_>> {
    let origin = Column::new("origin", "Where it stands", 3, |copy| numbers(origins.positions()[copy].as_ref()));
    [origin].into_iter().chain(attributes_on(origins, Domain::Point)).collect()
}

pub fn of_objects<'a>(objects: &'a [MeshCopy]) -> Vec<Column<'a>> {
    vec![
        Column::of_text("node", "The node that it is a copy of", 2, |row| objects[row].node.unwrap_or_default().into()),
        Column::new("origin", "Where it stands", 3, |row| numbers(objects[row].matrix.translation.as_ref())),
        Column::of_text("points", "How many its mesh has", 1, |row| objects[row].mesh.positions().len().to_string()),
        Column::of_text("faces", "How many its mesh has", 1, |row| objects[row].mesh.faces().len().to_string()),
    ]
}
