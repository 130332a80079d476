//! From attributes to primvars.

use super::Writer;
use super::layer::{Data, Value, identifier};
use super::timeline::Timeline;
use crate::model::free_name;
use nestwire_graph::geometry::Meaning;
use nestwire_graph::{Attribute, Domain};
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;

pub type Attributes = BTreeMap<String, Attribute>;

/// The primvar of a UV set: `st`, `st1` and so on.
pub fn uv_primvar(set: u32) -> String {
    Attribute::uv_name(set).replacen("uv", "st", 1)
}

/// How one attribute, or a part of it, is written.
struct Column {
    property: String,
    type_name: &'static str,
    numbers: fn(&Attribute) -> Data,
}

fn floats(attribute: &Attribute) -> Data {
    Data::Floats(attribute.numbers().into())
}

fn each<const N: usize, Out: IntoIterator<Item = f32>>(attribute: &Attribute, change: fn([f32; N]) -> Out) -> Data {
    Data::Floats(attribute.numbers().as_chunks().0.iter().copied().flat_map(change).collect())
}

fn whole(attribute: &Attribute) -> impl Iterator<Item = i64> {
    (0..attribute.numbers().len()).map(|element| attribute.int(element))
}

/// `states` are those that the attribute has over time. `None` for one that has no name of its own in USD.
fn well_known(name: &str, states: &[&Attribute]) -> Option<Vec<Column>> {
    let column = |property: &str, type_name, numbers| Column { property: property.into(), type_name, numbers };
    let uv_set = name.strip_prefix("uv").and_then(|set| if set.is_empty() { Some(0) } else { set.parse().ok() });
    Some(match (name, states[0].width(), uv_set) {
        (_, 2, Some(set)) if name == Attribute::uv_name(set) => {
            vec![column(&format!("primvars:{}", uv_primvar(set)), "texCoord2f[]", |own| {
                each(own, |[u, v]| [u, 1.0 - v])
            })]
        }
        (Attribute::NORMAL, 3, _) => vec![column("normals", "normal3f[]", floats)],
        (Attribute::STROKE_WIDTH, 1, _) => vec![column("widths", "float[]", floats)],
        (Attribute::COLOR, 4, _) => {
            let mut columns =
                vec![column("primvars:displayColor", "color3f[]", |own| each(own, |[r, g, b, _]| [r, g, b]))];
            if states.iter().flat_map(|own| own.numbers().iter().skip(3).step_by(4)).any(|alpha| *alpha != 1.0) {
                columns.push(column("primvars:displayOpacity", "float[]", |own| each(own, |[_, _, _, alpha]| [alpha])));
            }
            columns
        }
        _ => return None,
    })
}

fn plain(property: String, states: &[&Attribute]) -> Column {
    let is_long = || states.iter().flat_map(|own| whole(own)).any(|int| i32::try_from(int).is_err());
    let (type_name, numbers): (_, fn(&Attribute) -> Data) = if states.iter().all(|own| own.as_bools().is_some()) {
        ("bool[]", |own| Data::Bools(whole(own).map(|int| int != 0).collect()))
    } else if states.iter().any(|own| own.exact_type().is_none()) {
        (["float[]", "float2[]", "float3[]", "float4[]"][states[0].width() - 1], floats)
    } else if is_long() {
        ("int64[]", |own| Data::Longs(whole(own).collect()))
    } else {
        ("int[]", |own| Data::Ints(whole(own).map(|int| int as i32).collect()))
    };
    Column { property, type_name, numbers }
}

impl Writer {
    /// `runs` has the attributes from each frame on. One name is on the same domain in all of them.
    pub fn add_primvars(&mut self, prim: usize, runs: &[(i32, Attributes)]) {
        let mut states = BTreeMap::<&str, Vec<&Attribute>>::new();
        for (name, attribute) in runs.iter().flat_map(|(_, attributes)| attributes) {
            let earlier = states.entry(name).or_default();
            if attribute.meaning() != Meaning::Diagnostic
                && earlier.first().is_none_or(|first| first.width() == attribute.width())
            {
                earlier.push(attribute);
            }
        }
        let reserved =
            (0..16).map(uv_primvar).chain(["displayColor", "displayOpacity", "normals", "widths"].map(String::from));
        let mut taken = FxHashSet::from_iter(reserved);
        for (name, states) in states.into_iter().filter(|(_, states)| !states.is_empty()) {
            let known = well_known(name, &states);
            let own_name = free_name(identifier(name), &mut taken);
            let is_renamed = known.is_none() && own_name != name;
            let interpolation = match states[0].domain() {
                Domain::Face => "uniform",
                Domain::Corner => "faceVarying",
                _ => "vertex",
            };
            let nothing = Attribute::new(Domain::Point, states[0].width(), Vec::new());
            for column in known.unwrap_or_else(|| vec![plain(format!("primvars:{own_name}"), &states)]) {
                let value = |attributes: &Attributes| {
                    let attribute = attributes.get(name).filter(|own| own.width() == nothing.width());
                    Value { type_name: column.type_name, data: (column.numbers)(attribute.unwrap_or(&nothing)) }
                };
                let values = Timeline::from_iter(runs.iter().map(|(frame, attributes)| (*frame, value(attributes))));
                let property = self.layer.prims[prim].animate(&column.property, &values).interpolated(interpolation);
                if is_renamed {
                    property.with("displayName", Value::string(name));
                }
            }
        }
    }
}
