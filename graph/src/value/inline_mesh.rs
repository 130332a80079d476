//! A mesh as plain data.
//!
//! Every single number on points is in `groups`. `attributes` has the others, and the type and meaning of a group
//! that is no plain float.

use super::Spelling;
use crate::file::leaders_of;
use crate::geometry::{AttributeType, Meaning};
use crate::{Attribute, Domain, Error, IndexLists, Mesh, Result};
use glam::Vec3;
use serde::Deserialize;
use serde_json::{Map, Value as Json, json};
use std::collections::BTreeMap;

/// Points, faces, lines and groups alone, so that a script can change any of them and hand the rest back.
pub fn write(mesh: &Mesh) -> Json {
    write_with_groups(mesh, mesh.groups())
}

fn write_with_groups<'a>(mesh: &Mesh, groups: impl Iterator<Item = (&'a str, &'a Attribute)>) -> Json {
    let mut plain = json!({
        "positions": bytemuck::cast_slice::<_, [f32; 3]>(mesh.positions()),
        "faces": mesh.faces().iter().collect::<Vec<_>>(),
        "lines": mesh.lines().iter().collect::<Vec<_>>(),
    });
    plain["groups"] = Map::from_iter(groups.map(|(name, group)| (name.into(), write_values(group)))).into();
    plain
}

/// With all attributes and links.
pub fn write_in_full(mesh: &Mesh) -> Result<Json> {
    let mut attributes = Map::new();
    for (name, attribute) in mesh.attributes() {
        let mut described = description(attribute)?;
        if !attribute.is_group() {
            described["values"] = write_values(attribute);
        } else if attribute.value_type() == AttributeType::Float && attribute.meaning() == Meaning::Plain {
            continue;
        }
        attributes.insert(name.into(), described);
    }
    // A group that a seam has moved to corners is among the attributes, with its values on points.
    let mut plain = write_with_groups(mesh, mesh.attributes().filter(|(_, attribute)| attribute.is_group()));
    if !attributes.is_empty() {
        plain["attributes"] = attributes.into();
    }
    if mesh.has_links() {
        plain["links"] = json!(Vec::from_iter(mesh.links()));
    }
    Ok(plain)
}

fn description(attribute: &Attribute) -> Result<Json> {
    let mut described = json!({
        "domain": attribute.domain().spelled()?,
        "type": attribute.value_type().spelled()?,
        "meaning": attribute.meaning().spelled()?,
        "width": attribute.width(),
    });
    if attribute.domain() != Domain::Point
        && let Some(strokes) = attribute.on_strokes()
    {
        described["on_strokes"] = write_values(strokes);
    }
    Ok(described)
}

/// Always numbers, so that a group is a list of numbers whatever its type.
fn write_values(attribute: &Attribute) -> Json {
    match attribute.as_ints() {
        Some(ints) => json!(ints),
        None => json!(attribute.numbers()),
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Spelled {
    positions: Vec<[f32; 3]>,
    faces: Vec<Vec<u32>>,
    lines: Vec<Vec<u32>>,
    groups: BTreeMap<String, Vec<Json>>,
    attributes: BTreeMap<String, Described>,
    links: Vec<[u32; 2]>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Described {
    domain: Option<String>,
    #[serde(rename = "type")]
    value_type: Option<String>,
    meaning: Option<String>,
    width: Option<usize>,
    values: Option<Vec<Json>>,
    on_strokes: Option<Vec<Json>>,
}

pub fn read(plain: &Json) -> Result<Mesh> {
    let mut spelled = Spelled::deserialize(plain).map_err(|cause| Error::mistyped(cause).at("not a mesh"))?;
    let positions = spelled.positions.into_iter().map(Vec3::from).collect();
    let faces = IndexLists::from_iter(spelled.faces);
    let lines = IndexLists::from_iter(spelled.lines);
    // Links come first, since they decide which edges there are.
    let mut mesh = linked(Mesh::with_lines(positions, faces, lines)?, &spelled.links)?;
    for (name, described) in spelled.attributes {
        let attribute = described.attribute(spelled.groups.remove(&name));
        mesh.set_attribute(&name, attribute.map_err(|error| error.at(format_args!("`{name}`")))?)?;
    }
    for (name, values) in spelled.groups {
        let weights = floats(&values).map_err(|error| error.at(format_args!("not a mesh: `{name}`")))?;
        mesh.set_attribute(&name, group(weights))?;
    }
    Ok(mesh)
}

/// Points that a script has moved apart lose their link, as they do under [`Mesh::with_positions`].
fn linked(mesh: Mesh, links: &[[u32; 2]]) -> Result<Mesh> {
    if links.is_empty() {
        return Ok(mesh);
    }
    let positions = mesh.positions();
    let leaders = leaders_of(links, positions.len())?;
    let all_in_one_place = mesh.with_positions(vec![Vec3::ZERO; positions.len()])?;
    all_in_one_place.with_links(leaders)?.with_positions(positions.to_vec())
}

/// A bone's group is zero nearly everywhere, and is then kept and saved sparse.
fn group(weights: Vec<f32>) -> Attribute {
    let dense = Attribute::new(Domain::Point, 1, weights);
    if 2 * dense.nonzero().count() < dense.numbers().len() {
        sparse(&dense).with_meaning(Meaning::Plain)
    } else {
        dense
    }
}

fn sparse(dense: &Attribute) -> Attribute {
    Attribute::weights(dense.numbers().len(), dense.nonzero().collect())
}

impl Described {
    fn attribute(&self, group: Option<Vec<Json>>) -> Result<Attribute> {
        let values = match (&self.values, &group) {
            (Some(values), None) | (None, Some(values)) => values,
            _ => return Err(Error::mistyped("it needs either `values` or a group of its name")),
        };
        let mut attribute = self.values_on(self.domain.as_deref().map_or(Ok(Domain::Point), Domain::read)?, values)?;
        if let Some(strokes) = &self.on_strokes {
            attribute = attribute.with_strokes(self.values_on(Domain::Point, strokes)?);
        }
        match &self.meaning {
            Some(meaning) => Ok(attribute.with_meaning(Meaning::read(meaning)?)),
            None => Ok(attribute),
        }
    }

    fn values_on(&self, domain: Domain, values: &[Json]) -> Result<Attribute> {
        let width = self.width.unwrap_or(1);
        match self.value_type.as_deref().map_or(Ok(AttributeType::Float), AttributeType::read)? {
            AttributeType::Float => Ok(Attribute::new(domain, width, floats(values)?)),
            _ if width != 1 => Err(Error::mistyped("only a Float is wider than 1")),
            AttributeType::Bool => Ok(Attribute::bools(domain, each(values, "0, 1, false or true", flag)?)),
            AttributeType::Int => {
                let int = |value: &Json| super::plain::whole_number(value.as_number()?);
                Ok(Attribute::ints(domain, each(values, "a whole number", int)?))
            }
            _ if domain != Domain::Point => Err(Error::mistyped("Weights are on points")),
            _ => Ok(sparse(&Attribute::new(domain, 1, floats(values)?))),
        }
    }
}

fn flag(value: &Json) -> Option<bool> {
    match value.as_f64() {
        Some(0.0) => Some(false),
        Some(1.0) => Some(true),
        _ => value.as_bool(),
    }
}

fn floats(values: &[Json]) -> Result<Vec<f32>> {
    each(values, "a number", |value| Some(value.as_f64()? as f32))
}

fn each<T>(values: &[Json], wanted: &str, read: impl Fn(&Json) -> Option<T>) -> Result<Vec<T>> {
    let wrong = |at| Error::mistyped(format_args!("expected {wanted} as value {at}"));
    values.iter().enumerate().map(|(at, value)| read(value).ok_or_else(|| wrong(at))).collect()
}
