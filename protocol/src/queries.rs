//! The methods that only read.

use crate::mesh::{Space, mesh};
use crate::message::{Answer, Failure, METHOD_NOT_FOUND, Request, params};
use crate::{commands, connection};
use glam::{DAffine3, DMat4};
use nestwire_formats::{FORMATS, Format};
use nestwire_graph::plain::{self, Hosted, InFull, Inline, WriteBulk};
use nestwire_graph::{
    CameraOrLight, Diagnostic, EvaluatedNode, EvaluatedScene, Input, Kind, Material, Node, Projection, Result, Scene,
    Type, not_found,
};
use nestwire_nodes::health::{Report, reports};
use serde_json::{Value as Json, json};

const METHODS: [&str; 17] = [
    "get",
    "node",
    "ports",
    "mesh",
    "health",
    "skin_matrix",
    "skinned_point",
    "tree",
    "evaluate",
    "stats",
    "objects",
    "check",
    "kinds",
    "formats",
    "parameters",
    "timeline",
    "camera",
];

pub fn run(scene: &mut Scene, request: &Request) -> Answer {
    let without_params: fn(&mut Scene) -> Result<Json> = match &*request.method {
        "get" => {
            params!(request => node: String, port: String, full: Option<bool>);
            let value = scene.get(&node, &port)?;
            let host = scene.host();
            let bulk: &mut dyn WriteBulk = if full == Some(true) { &mut InFull(host) } else { &mut Hosted(host) };
            return Ok(plain::write(&value, bulk)?);
        }
        "node" => {
            params!(request => node: String);
            return Ok(describe_node(scene.node(&node)?));
        }
        "ports" => {
            params!(request => node: String);
            return Ok(ports(scene.node(&node)?));
        }
        "mesh" => {
            params!(request => node: String, space: Option<Space>);
            return Ok(mesh(scene, &node, space.unwrap_or_default())?);
        }
        "health" => {
            params!(request => node: String);
            return Ok(health(scene, &node)?);
        }
        "skin_matrix" => {
            params!(request => node: String, bone: String);
            return Ok(json!(DMat4::from(scene.skin_matrix(&node, &bone)?).to_cols_array()));
        }
        "skinned_point" => {
            params!(request => node: String, index: usize, space: Option<Space>);
            let point = nestwire_nodes::skinned_point(scene, &node, index)?;
            let world = if space == Some(Space::Local) { None } else { scene.get(&node, "world")?.to::<DAffine3>() };
            return Ok(json!(world.unwrap_or_default().transform_point3(point).to_array()));
        }
        "tree" => {
            |scene| Ok(scene.nodes().map(|node| (node.id(), node.held().map(Node::id).collect::<Json>())).collect())
        }
        "evaluate" => evaluate,
        "parameters" => parameters,
        "timeline" => timeline,
        "camera" => camera,
        "stats" => stats,
        "check" => |scene| Ok(json!({ "problems": scene.check()? })),
        "kinds" => |scene| scene.kinds().iter().map(describe_kind).collect(),
        "formats" => |_| Ok(FORMATS.iter().map(describe_format).collect()),
        unknown => {
            let known = METHODS.into_iter().chain(connection::METHODS).chain(commands::METHODS);
            return Err(Failure(METHOD_NOT_FOUND, not_found("no method", unknown, known)));
        }
    };
    params!(request =>);
    Ok(without_params(scene)?)
}

fn describe_format(format: &Format) -> Json {
    json!({
        "name": format.name,
        "extensions": format.extensions,
        "read": format.is_read(),
        "written": format.is_written(),
        "motion": format.holds_motion,
        "with_side_files": format.with_side_files,
    })
}

fn evaluate(scene: &mut Scene) -> Result<Json> {
    let evaluation = scene.evaluate()?;
    Ok(json!({
        "ran": evaluation.ran,
        "errors": diagnostics(&evaluation.errors),
        "warnings": diagnostics(&evaluation.warnings),
    }))
}

fn parameters(scene: &mut Scene) -> Result<Json> {
    let mut entries = Vec::new();
    for (label, id) in Vec::from_iter(scene.parameters().map(|(label, node)| (label, node.shared_id()))) {
        let value = scene.get(&id, "default").unwrap_or_default();
        let node = scene.node(&id)?;
        let given = |input: &str| node.input_state(input).filter(|state| state.is_set).map(|state| state.literal);
        let number = |input: &str| given(input).and_then(|value| value.to::<f64>());
        let value_type = node.input_type("default")?;
        let choices = match value_type {
            Type::Choice(names) | Type::List(&Type::Choice(names)) => Some(names),
            _ => None,
        };
        entries.push(json!({
            "node": *id,
            "label": *label,
            "type": value_type.to_string(),
            // A field has no plain form.
            "value": plain::write(&value, &mut Hosted(scene.host())).ok(),
            "min": number("min"),
            "max": number("max"),
            "step": number("step"),
            "choices": choices,
            "description": given("description").and_then(|text| text.to::<String>()).unwrap_or_default(),
        }));
    }
    Ok(entries.into())
}

fn timeline(scene: &mut Scene) -> Result<Json> {
    Ok(json!({
        "frame": scene.frame(),
        "first_frame": scene.frame_range().start(),
        "last_frame": scene.frame_range().end(),
        "fps": scene.fps(),
        "animated": scene.is_animated()?,
    }))
}

fn camera(scene: &mut Scene) -> Result<Json> {
    let describe = |item: &EvaluatedNode| {
        let Some(CameraOrLight::Camera(camera)) = &item.camera_or_light else { return None };
        Some(json!({
            "node": *item.id,
            "world": DMat4::from(item.world).to_cols_array(),
            "orthographic": camera.projection == Projection::Orthographic,
            "fov": camera.fov,
            "height": camera.height,
        }))
    };
    Ok(EvaluatedScene::of(scene)?.items.iter().find_map(describe).into())
}

fn health(scene: &mut Scene, node: &str) -> Result<Json> {
    let reports = reports(&EvaluatedScene::of_node(scene, node)?)?;
    let total = reports.into_iter().map(|(_, report)| report).fold(Report::default(), Report::joined);
    Ok(total.faults.iter().map(|fault| (fault.key, fault.count)).collect())
}

/// Errors or warnings, as `evaluate` gives them.
pub fn diagnostics(list: &[Diagnostic]) -> Json {
    list.iter().map(|diagnostic| json!({ "node": diagnostic.node, "message": diagnostic.message })).collect()
}

/// The result of `stats`.
pub fn stats(scene: &mut Scene) -> Result<Json> {
    let stats = scene.stats()?;
    let counts = stats.counts;
    let bounds = stats.bounds.map(|corners| corners.map(|corner| corner.to_array()));
    Ok(json!({ "objects": counts.objects, "vertices": counts.vertices, "faces": counts.faces, "bounds": bounds }))
}

/// As text, since a tree of JSON would take ten times the memory.
pub fn objects(scene: &mut Scene, request: &Request) -> Answer<String> {
    params!(request =>);
    let evaluated = EvaluatedScene::of(scene)?;
    let plain = Material::default().base_color;
    let mut text = String::from("[");
    for (item, copy) in evaluated.copies()? {
        let color = copy.material(0).map_or(plain, |material| material.base_color);
        let world = DMat4::from(copy.matrix).to_cols_array();
        if text.len() > 1 {
            text.push(',');
        }
        text += &json!({ "node": copy.node.unwrap_or(&item.id), "world": world, "color": color.0 }).to_string();
    }
    Ok(text + "]")
}

fn describe_node(node: Node) -> Json {
    json!({
        "id": node.id(),
        "kind": node.kind().name(),
        "name": node.name(),
        "holder": node.holder().map(Node::id),
        "index": node.holder().and_then(|holder| holder.held().position(|held| held.key() == node.key())),
        "held": node.held().map(Node::id).collect::<Json>(),
    })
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
fn describe_kind(kind: &Kind) -> Result<Json> {
    let outputs = kind.outputs().map(|output| {
        json!({
            "name": output.name(),
            "type": output.value_type().to_string(),
            "description": output.description(),
        })
    });
    Ok(json!({
        "name": kind.name(),
        "description": kind.description(),
        "holds": kind.holds(),
        "modifier": kind.is_modifier(),
        "inputs": kind.inputs().map(describe_input).collect::<Result<Json>>()?,
        "outputs": outputs.collect::<Json>(),
    }))
}

/// One of the `inputs` of an entry of `kinds`.
pub fn describe_input(input: &Input) -> Result<Json> {
    let (least, most) = input.range().unzip();
    let choices = if input.choices().is_empty() { None } else { Some(input.choices()) };
    let default =
        if input.value_type() == Type::Geometry { Json::Null } else { plain::write(input.default(), &mut Inline)? };
    Ok(json!({
        "name": input.name(),
        "type": input.value_type().to_string(),
        "description": input.description(),
        "default": default,
        "min": least,
        "max": most,
        "unit": input.unit(),
        "choices": choices,
        "wirable": input.is_wirable(),
        "field": input.takes_fields(),
    }))
}
