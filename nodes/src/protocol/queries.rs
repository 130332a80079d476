//! The methods that only read.

use super::{Answer, Failure, METHOD_NOT_FOUND, Request, params};
use glam::{DAffine3, DMat4};
use nestwire_graph::geometry::{Copies, join};
use nestwire_graph::placement::invert;
use nestwire_graph::plain::{self, Inline};
use nestwire_graph::{Diagnostic, Domain, Error, Input, Kind, Material, Node, Picture, Result, Scene, Type, not_found};
use serde::Deserialize;
use serde_json::{Value as Json, json};

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Space {
    World,
    Local,
}

pub fn run(scene: &mut Scene, request: &Request) -> Answer {
    let without_params: fn(&mut Scene) -> Result<Json> = match &*request.method {
        "get" => {
            params!(request => node: String, port: String);
            return Ok(plain::write(&scene.get(&node, &port)?, &mut Inline)?);
        }
        "ports" => {
            params!(request => node: String);
            return Ok(ports(scene.node(&node)?));
        }
        "mesh" => {
            params!(request => node: String, space: Option<Space>);
            return Ok(mesh(scene, &node, space.unwrap_or(Space::World))?);
        }
        "skin_matrix" => {
            params!(request => node: String, bone: String);
            return Ok(json!(DMat4::from(scene.skin_matrix(&node, &bone)?).to_cols_array()));
        }
        "skinned_point" => {
            params!(request => node: String, index: usize, space: Option<Space>);
            let point = crate::skinned_point(scene, &node, index)?;
            let world = if space == Some(Space::Local) { None } else { scene.get(&node, "world")?.to::<DAffine3>() };
            return Ok(json!(world.unwrap_or_default().transform_point3(point).to_array()));
        }
        "tree" => {
            |scene| Ok(scene.nodes().map(|node| (node.id(), node.held().map(Node::id).collect::<Json>())).collect())
        }
        "evaluate" => evaluate,
        "stats" => stats,

        "check" => |scene| Ok(json!({ "problems": scene.check()? })),
        "kinds" => |scene| scene.kinds().iter().map(describe_kind).collect(),
        unknown => {
            let queries = "get ports mesh skin_matrix skinned_point tree evaluate stats objects check kinds".split(' ');
            let others = queries.chain("undo redo open save export reload seek watch".split(' '));
            return Err(Failure(
                METHOD_NOT_FOUND,
                not_found("no method", unknown, others.chain(super::commands::METHODS)),
            ));
        }
    };
    params!(request =>);
    Ok(without_params(scene)?)
}

fn evaluate(scene: &mut Scene) -> Result<Json> {
    let evaluation = scene.evaluate()?;
    Ok(json!({
        "ran": evaluation.ran,
        "errors": diagnostics(&evaluation.errors),
        "warnings": diagnostics(&evaluation.warnings),
    }))
}

/// Errors or warnings, as `evaluate` gives them.
pub fn diagnostics(list: &[Diagnostic]) -> Json {
    list.iter().map(|diagnostic| json!({ "node": diagnostic.node, "message": diagnostic.message })).collect()
}

/// The result of `stats`.
pub fn stats(scene: &mut Scene) -> Result<Json> {
    let stats = scene.stats()?;
    let (counts, bounds) = (stats.counts, stats.bounds.map(|corners| corners.map(|corner| corner.to_array())));
    Ok(json!({ "objects": counts.objects, "vertices": counts.vertices, "faces": counts.faces, "bounds": bounds }))
}

/// As text, since a tree of JSON would take ten times the memory.
pub fn objects(scene: &mut Scene, request: &Request) -> Answer<String> {
    params!(request =>);
    let (picture, plain, mut text) = (Picture::of(scene)?, Material::default().base_color, String::from("["));
    for (item, copy) in picture.copies()? {
        let (color, world) = (copy.material(0).map_or(plain, |material| material.base_color), DMat4::from(copy.matrix));
        text += if text.len() > 1 { "," } else { "" };
        text += &json!({ "node": copy.node.unwrap_or(&item.id), "world": world.to_cols_array(), "color": color.0 })
            .to_string();
    }
    Ok(text + "]")
}

fn mesh(scene: &mut Scene, node: &str, space: Space) -> Result<Json> {
    let picture = Picture::of_node(scene, node)?;
    picture.check_spelled_out()?;
    let id = scene.node(node)?.id();
    let own_world = picture.items.first().filter(|first| *first.id == *id).map(|first| first.world);
    let mut copies = Vec::new();
    for item in &picture.items {
        let matrix = match (&space, own_world) {
            (Space::Local, _) if *item.id == *id => DAffine3::IDENTITY,
            (Space::Local, own) => {
                own.as_ref()
                    .and_then(invert)
                    .ok_or_else(|| Error::refused(format_args!("`{id}` has no space of its own")))?
                    * item.world
            }
            (Space::World, _) => item.world,
        };
        copies.extend(Copies::new(&item.geometry, matrix, None));
    }
    let joined = join(&copies)?;
    let exact = copies.iter().flat_map(|copy| copy.positions()).map(|position| position.to_array());
    let on_points =
        joined.attributes().filter(|(_, attribute)| attribute.domain() == Domain::Point).map(|(name, attribute)| {
            let value =
                |point| if let [single] = attribute.get(point) { json!(single) } else { json!(attribute.get(point)) };
            (name, (0..joined.positions().len()).map(value).collect::<Json>())
        });
    Ok(json!({
        "positions": exact.collect::<Vec<_>>(),
        "faces": joined.faces().iter().collect::<Vec<_>>(),
        "lines": joined.lines().iter().collect::<Vec<_>>(),
        "attributes": on_points.collect::<Json>(),
    }))
}

fn ports(node: Node) -> Json {
    let inputs = node.inputs().map(|port| {
        let wires: Vec<_> = port.wires.iter().map(|end| json!({ "node": end.node, "output": end.output })).collect();
        let mut input = json!({ "name": port.name, "type": port.value_type.to_string(), "from": wires.first() });
        if matches!(port.value_type, Type::List(_)) {
            input["wires"] = wires.into();
        }
        input
    });
    let outputs = node.outputs().map(|port| json!({ "name": port.name, "type": port.value_type.to_string() }));
    json!({ "inputs": inputs.collect::<Json>(), "outputs": outputs.collect::<Json>() })
}

/// One entry of `kinds`.
pub fn describe_kind(kind: &Kind) -> Result<Json> {
    let input = |input: &Input| {
        let (least, most) = input.range().unzip();
        let choices = if let Type::Choice(names) = input.value_type() { Some(names) } else { None };
        let default =
            if input.value_type() == Type::Geometry { Json::Null } else { plain::write(input.default(), &mut Inline)? };
        Ok(json!({
            "name": input.name(),
            "type": input.value_type().to_string(),
            "description": input.description(),
            "default": default,
            "min": least, "max": most, "unit": input.unit(), "choices": choices, "wirable": input.is_wirable(), "field": input.takes_fields(),
        }))
    };
    let outputs = kind.outputs().map(|output| {
        json!({
            "name": output.name(),
            "type": output.value_type().to_string(),
            "description": output.description(),
        })
    });
    Ok(json!({
        "name": kind.name(), "description": kind.description(), "holds": kind.holds(), "modifier": kind.is_modifier(),
        "inputs": kind.inputs().map(input).collect::<Result<Json>>()?, "outputs": outputs.collect::<Json>(),
    }))
}
