//! Random commands, for the property tests.

use crate::support::*;
use fastrand::Rng;
use serde_json::{Value as Json, json};

/// What a run of commands is mostly about. With over a hundred kinds, chance alone would hardly ever put a SoftBody
/// beneath a centred Transform, fill it, and play it.
#[derive(Clone, Copy, PartialEq)]
pub enum Theme {
    Placements,
    /// Instances and recursion, with keys and changes of frame.
    Modules,
    /// Keyed objects, a rig and readers, beneath modifiers.
    Motion,
    /// Soft bodies that have run, and a Repeat.
    Simulations,
}

impl Theme {
    pub fn of(seed: u64) -> Self {
        [Self::Placements, Self::Modules, Self::Motion, Self::Simulations][(seed % 4) as usize]
    }

    fn usual_kinds(self) -> &'static str {
        match self {
            Self::Placements => {
                "Box Box Box Group Reference Material Math Transform Transform Transform Transform Slide Merge Skin Bone Bone"
            }
            Self::Modules => {
                "Box Box Transform Slide Module Module Instance Instance Instance Parameter Parameter Output Matrix Color Time Delay"
            }
            Self::Motion => {
                "Box Box Group Reference Reference Transform Transform Transform Slide Twist Join Time Bone Camera"
            }
            Self::Simulations => {
                "Box Box Box Group Reference Transform Transform Transform SoftBody Slide Time Instance"
            }
        }
    }

    /// The scene that it starts from.
    pub fn opening(self) -> Vec<Json> {
        let short = set("scene.last_frame", 10);
        match self {
            Self::Placements => Vec::new(),
            Self::Modules => vec![short],
            Self::Motion => vec![
                short,
                add("Twist", "twist", "scene", json!({ "angle": 20 })),
                add("Skin", "rig", "twist", json!({})),
                add("Bone", "upper", "rig", json!({})),
                add("Bone", "lower", "upper", json!({ "position": [0, 1, 0] })),
                add("Box", "limb", "rig", json!({ "size": [1, 3, 1] })),
                invoke("rig", "bind", json!({})),
                key("lower.rotation", 0, json!([0, 0, 0])),
                key("lower.rotation", 10, json!([50, 0, 0])),
            ],
            Self::Simulations => vec![
                short,
                add("Transform", "turn", "scene", json!({ "pivot_mode": "ObjectCenter", "rotation": [0, 0, 30] })),
                add("SoftBody", "soft", "turn", json!({})),
                add("Box", "jelly", "soft", json!({ "position": [1, 1, 1] })),
                add("Module", "step", "scene", json!({})),
                add("Parameter", "in", "step", json!({ "type": "Geometry" })),
                add("Slide", "slide", "step", json!({})),
                add("Reference", "given", "slide", json!({})),
                add("Output", "out", "step", json!({ "type": "Geometry" })),
                add("Repeat", "again", "scene", json!({ "count": 3 })),
                add("Box", "repeated", "again", json!({})),
                wire("in.value", "given.source"),
                wire("slide.geometry", "out.value"),
                wire("step.object", "again.module"),
                command("seek", json!({ "frame": 2 })),
            ],
        }
    }
}

/// Mostly sensible commands, with enough nonsense among them to be refused in every way.
pub fn random_command(client: &Client, chance: &mut Rng, new_id: &str, theme: Theme) -> Json {
    let nodes: Vec<_> = client.scene.nodes().collect();
    let holders: Vec<_> = nodes.iter().filter(|node| node.kind().holds()).collect();
    let modifiers: Vec<_> = nodes.iter().filter(|node| node.kind().is_modifier()).collect();
    let node = *chance.choice(&nodes).unwrap();
    let holder = **chance.choice(&holders).unwrap();
    let modifier = chance.choice(&modifiers).map_or(node.id(), |modifier| modifier.id());
    let port = format!("{}.Input{}", holder.id(), chance.usize(..=holder.held().len()));
    let inputs: Vec<_> = node.inputs().filter(|port| !port.nests).collect();
    let input = chance.choice(&inputs).map_or(("none", nestwire::Type::Any), |port| (&port.name, port.value_type));
    let input_path = format!("{}.{}", node.id(), input.0);

    let of_kind = |kind: &str, chance: &mut Rng| {
        chance
            .choice(Vec::from_iter(nodes.iter().filter(|node| node.kind().name() == kind)))
            .map_or(node.id(), |node| node.id())
    };
    let invoke = |action: &str, args: Json| invoke(node.id(), action, args);
    let choice = match theme {
        _ if nodes.len() < 7 => 0,
        Theme::Placements => chance.u8(..26),
        Theme::Modules => chance.u8(..44),
        Theme::Motion => chance.choice(Vec::from_iter((0..26).chain(32..36).chain(44..52))).unwrap(),
        Theme::Simulations => chance.choice(Vec::from_iter((0..36).chain(44..46))).unwrap(),
    };
    match choice {
        44..50 => {
            let input = ["position", "position", "rotation", "scale"][chance.usize(..4)];
            let port = format!("{}.{input}", holder.id());
            batch([0, chance.u8(1..11)].map(|at| key(&port, at, random_value(input, nestwire::Type::Vec3, chance))))
        }
        50..52 => wire(&format!("{}.world", of_kind("Transform", chance)), &format!("{}.offset", holder.id())),
        26..30 => {
            wire(&format!("{}.object", of_kind("Module", chance)), &format!("{}.module", of_kind("Instance", chance)))
        }
        30..32 => command(
            "nest",
            json!({ "node": node.id(), "into": of_kind("Module", chance), "keep_world": chance.bool() }),
        ),
        32..34 => command("seek", json!({ "frame": chance.f64() * 10.0 })),
        34..36 => invoke(
            "key",
            json!({ "input": input.0, "frame": chance.u8(..10), "value": random_value(input.0, input.1, chance) }),
        ),
        36..39 => invoke("promote", json!({ "input": input.0 })),
        39 => invoke("expose", json!({ "output": chance.choice(Vec::from_iter(node.outputs())).unwrap().name })),
        40..42 => invoke("make_module", json!({})),
        42 => command("invoke", json!({ "node": of_kind("Instance", chance), "action": "make_unique" })),
        43 => set(&format!("{}.label", of_kind("Parameter", chance)), ["size", "tint", "position"][chance.usize(..3)]),
        0..6 => {
            let all = client.scene.kinds().iter().map(|kind| kind.name());
            let usual = theme.usual_kinds().split(' ');
            let names: Vec<_> = if chance.u8(..4) == 0 { all.collect() } else { usual.collect() };
            let kind = client.scene.kinds().get(chance.choice(names).unwrap()).unwrap();
            let wanted = |name: &str| {
                ["position", "rotation", "scale", "pivot_mode", "pivot", "base_color", "segments", "rings"]
                    .contains(&name)
            };
            let inputs = kind.inputs().filter(|input| wanted(input.name()));
            add(
                kind.name(),
                new_id,
                holder.id(),
                inputs.map(|input| (input.name(), random_value(input.name(), input.value_type(), chance))).collect(),
            )
        }
        6..8 => wire(&format!("{}.object", node.id()), &port),
        8 => unwire(&port),
        9 => command(
            "nest",
            json!({ "node": node.id(), "into": holder.id(), "index": chance.usize(..3), "keep_world": chance.bool() }),
        ),
        10 => command("unnest", json!({ "node": node.id(), "keep_world": chance.bool() })),
        11 => remove(node.id()),
        12..15 => set(&input_path, random_value(input.0, input.1, chance)),
        15..20 => {
            let outputs = nodes.iter().flat_map(|node| node.outputs().map(move |output| (node.id(), output)));
            let fitting: Vec<_> =
                outputs.filter(|(_, output)| input.1.accepts(output.value_type) || chance.u8(..40) == 0).collect();
            let target = if node.kind().name() == "Reference" && chance.bool() {
                format!("{}.source", node.id())
            } else {
                input_path
            };
            let fallback = format!("{}.geometry", holder.id());
            match chance.choice(fitting) {
                Some((id, output)) if !target.ends_with(".source") => wire(&format!("{id}.{}", output.name), &target),
                _ => wire(&fallback, &target),
            }
        }
        20 => [unwire(&input_path), command("seek", json!({ "frame": chance.u8(..5) }))][chance.usize(..2)].clone(),
        21 if chance.bool() => command("invoke", json!({ "node": of_kind("Skin", chance), "action": "bind" })),
        21..24 => apply(modifier),
        24 => {
            let point = random_value("position", nestwire::Type::Vec3, chance);
            command("invoke", json!({ "node": modifier, "action": "place_pivot", "args": { "point": point } }))
        }
        _ => {
            let commands = [
                add("Transform", new_id, holder.id(), json!({})),
                wire(&format!("{}.object", node.id()), &format!("{new_id}.Input0")),
            ];
            command("batch", json!({ "commands": commands }))
        }
    }
}

fn random_value(input: &str, value_type: nestwire::Type, chance: &mut Rng) -> Json {
    let mut between = |low: f64, high: f64| low + (high - low) * chance.f64();
    match (input, value_type) {
        ("rotation", _) => json!([(); 3].map(|()| between(-180.0, 180.0))),
        ("scale", _) => json!([(); 3].map(|()| between(0.6, 1.6) * between(-0.2, 1.0).signum())),
        (_, nestwire::Type::Vec3) => json!([(); 3].map(|()| between(-3.0, 3.0))),
        (_, nestwire::Type::Color | nestwire::Type::Material) => json!([(); 3].map(|()| between(0.0, 1.0))),
        (_, nestwire::Type::Bool) => json!(between(0.0, 1.0) < 0.3),
        (_, nestwire::Type::Int) => json!(between(3.0, 6.0) as u32),
        (_, nestwire::Type::Choice(names)) => {
            json!(chance.choice(names).filter(|name| **name != "Panic").unwrap_or(&names[0]))
        }
        _ => json!(between(-0.5, 2.0)),
    }
}
