//! The specification of graph/tree consistency. After any sequence of commands:
//!
//! 1. the tree is what the table of acts in `docs/model.md` says, as kept here by a plain map;
//! 2. the ports say the same as the tree, and each node has one holder;
//! 3. kept results equal fresh ones;
//! 4. Apply, Place pivot, Make Unique and keep-world nesting move nothing;
//! 5. a refusal changes nothing, the history included;
//! 6. undo, redo, and saving then opening give the same bytes.
//!
//! Every other seed also has modules, instances, recursion, keys and changes of frame, and every third a cache of no size.
//! A failure names its seed and its commands. `NESTWIRE_SEEDS=1000..2000` tries other seeds.

use crate::support::*;
use fastrand::Rng;
use serde_json::{Value as Json, json};
use std::collections::BTreeMap;

const COMMANDS_PER_SEED: usize = 90;
/// These apply a Transform beneath a collapsed holder, where no face may turn over.
const ONCE_FAILED: [u64; 2] = [3100, 6036];

#[test]
fn any_commands_keep_every_law() {
    let mut outcomes = BTreeMap::<(String, bool), u32>::new();
    for seed in seeds(0..100).chain(ONCE_FAILED) {
        let mut client = Client::new();
        let mut chance = Rng::with_seed(seed);
        let mut story = Story { seed, commands: Vec::new() };
        if seed % 3 == 0 {
            client.scene.set_cache_bytes(0);
        }
        for step in 0..COMMANDS_PER_SEED {
            let request = random_command(&client, &mut chance, &format!("n{step}"), seed % 2 == 1);
            story.commands.push(request.clone());
            let name = request["params"]["action"].as_str().or(request["method"].as_str()).unwrap().to_owned();
            *outcomes.entry((name, keeps_every_law(&mut client, &request, &mut chance))).or_default() += 1;
        }
    }
    for method in ["connect", "nest", "unnest", "set", "apply", "batch", "key", "promote", "make_module"] {
        for succeeded in [true, false] {
            assert!(outcomes.contains_key(&(method.into(), succeeded)), "{method} never had the outcome {succeeded}");
        }
    }
}

/// The editor evaluates on a mirror of its scene, and either of the two may be edited.
#[test]
fn a_mirror_stays_alike_whichever_side_leads() {
    for seed in 0..20 {
        let mut client = Client::new();
        let mut chance = Rng::with_seed(seed);
        let mut other = client.scene.mirror();
        for step in 0..COMMANDS_PER_SEED {
            let node = chance.choice(Vec::from_iter(client.scene.nodes().map(|node| node.shared_id()))).unwrap();
            let _outcome = match chance.u8(..12) {
                0 => client.scene.undo(),
                1 => client.scene.redo(),
                2 => client.scene.draft("drag", |edit| edit.set(&node, "position", chance.f64())).is_ok(),
                3 => client.scene.draft("drag", |edit| edit.duplicate(&[node])).is_ok(),
                4 => client.scene.rehearse(|edit| edit.remove(&node)).is_ok(),
                5 => client.scene.copy(&[node]).and_then(|text| client.scene.edit(|edit| edit.paste(&text))).is_ok(),
                _ => client.attempt(random_command(&client, &mut chance, &format!("n{step}"), seed % 2 == 1)).is_ok(),
            };
            if chance.u8(..4) == 0 {
                client.scene.drop_draft();
            }
            if chance.bool() {
                let mut journal = Default::default();
                let bytes = client.saved();
                let version = client.scene.version();
                client.scene.report_to(&mut journal);
                other.follow(journal);
                std::mem::swap(&mut client.scene, &mut other);
                assert_eq!((client.saved(), client.scene.version()), (bytes, version), "seed {seed}, step {step}");
                client.assert_sound();
            }
        }
    }
}

/// Returns whether the command succeeded.
fn keeps_every_law(client: &mut Client, request: &Json, chance: &mut Rng) -> bool {
    let bytes = client.saved();
    let mut expected = Tree::of(client);
    let is_still = matches!(request["params"]["action"].as_str(), Some("apply" | "place_pivot" | "make_unique"));
    let picture = is_still.then(|| client.drawn());
    let mut kept_world = None;
    if let Some(node) = request["params"]["node"].as_str()
        && request["params"]["keep_world"] == true
        && expected.kinds[node] == "Box"
        && !feeds_anything(client)
    {
        let port = format!("{node}.world");
        kept_world = Some((client.get(&port), port));
    }

    let outcome = client.attempt(request.clone());
    let after = client.saved();
    match &outcome {
        Ok(reply) => expected.follow(request, reply, client),
        Err(_) => assert_eq!(after, bytes, "a refusal changes nothing"),
    }
    assert_eq!(Tree::of(client).held, expected.held, "the tree follows the rules");
    assert_ports_agree_with_tree(client);
    if let Some(picture) = picture
        && (request["params"]["action"] == "apply" || !feeds_anything(client))
    {
        assert_same_picture(&client.drawn(), &picture);
    }
    if let Some((world, port)) = kept_world {
        assert_same_picture(&numbers(&client.get(&port)), &numbers(&world));
    }

    if after == bytes {
        assert!(!client.scene.undo(), "what changes nothing is no undo step");
    } else if chance.u8(..3) == 0 {
        assert!(client.scene.undo());
        assert_eq!(client.saved(), bytes, "undo restores the same bytes");
        if chance.bool() {
            client.assert_sound();
        }
        assert!(client.scene.redo());
        assert_eq!(client.saved(), after, "so does redo");
        assert_eq!(client.reopened().saved(), after, "so does saving and opening");
        assert_eq!(
            client.reopened().attempt(command("stats", json!({}))).ok(),
            client.attempt(command("stats", json!({}))).ok()
        );
    }
    client.scene.clear_history();
    // Skipping evaluations lets several edits pile up on stale results.
    if chance.bool() {
        client.assert_sound();
    }
    outcome.is_ok()
}

/// With wires, moving one node may rightly move others.
fn feeds_anything(client: &Client) -> bool {
    let mut wires =
        client.scene.nodes().flat_map(|node| node.inputs()).filter(|port| !port.nests).flat_map(|port| port.wires);
    wires.any(|wire| ["world", "handle", "geometry", "object"].contains(&wire.output))
}

fn assert_ports_agree_with_tree(client: &Client) {
    let mut holders = BTreeMap::new();
    for node in client.scene.nodes() {
        let ports: Vec<_> = node.inputs().filter(|port| port.nests).collect();
        let wired: Vec<_> = ports.iter().map(|port| port.wires.first().map(|wire| (wire.node, wire.output))).collect();
        let spare = node.kind().holds().then_some(None);
        assert_eq!(wired, node.held().map(|held| Some((held.id(), "object"))).chain(spare).collect::<Vec<_>>());
        assert!(ports.iter().enumerate().all(|(index, port)| port.name == format!("Input{index}")));
        for held in node.held() {
            assert_eq!(holders.insert(held.id(), node.id()), None, "each node has one holder");
            assert_eq!(held.holder().unwrap().id(), node.id());
        }
    }
}

/// The tree as a plain map, which the rules are written against.
struct Tree {
    held: BTreeMap<String, Vec<String>>,
    kinds: BTreeMap<String, String>,
}

impl Tree {
    fn of(client: &Client) -> Self {
        let nodes = || client.scene.nodes();
        Self {
            held: nodes().map(|node| (node.id().into(), node.held().map(|held| held.id().into()).collect())).collect(),
            kinds: nodes().map(|node| (node.id().into(), node.kind().name().into())).collect(),
        }
    }

    fn follow(&mut self, request: &Json, reply: &Json, client: &Client) {
        let text = |name: &str| request["params"][name].as_str().unwrap_or_default();
        let port = text("input").strip_prefix("Input").map(|index| index.parse::<usize>().unwrap());
        match (request["method"].as_str().unwrap(), port) {
            ("batch", _) => {
                let commands = request["params"]["commands"].as_array().unwrap();
                commands
                    .iter()
                    .zip(reply.as_array().unwrap())
                    .for_each(|(request, reply)| self.follow(request, reply, client));
            }
            ("add", _) => {
                self.held.insert(text("id").into(), Vec::new());
                self.put(text("id"), text("into"), usize::MAX);
            }
            ("connect", Some(index)) => {
                let node = text("from");
                let holder = text("to");
                let displaces = self.place(node).0 != holder && holder != "scene";
                let occupant = if displaces { self.held[holder].get(index).cloned() } else { None };
                self.take(node);
                self.put(node, holder, index);
                occupant.inspect(|occupant| self.unnest(occupant));
            }
            ("disconnect", Some(index)) => {
                drop(self.held[text("node")].get(index).cloned().inspect(|held| self.unnest(held)))
            }
            ("nest", _) => {
                self.take(text("node"));
                self.put(
                    text("node"),
                    text("into"),
                    request["params"]["index"].as_u64().map_or(usize::MAX, |index| index as usize),
                );
            }
            ("unnest", _) => self.unnest(text("node")),
            ("remove", _) if client.scene.kinds().get(&self.kinds[text("node")]).unwrap().is_modifier() => {
                self.dissolve(text("node"))
            }
            ("remove", _) => self.delete(text("node")),
            ("invoke", _) if text("action") == "apply" => {
                let applied: Vec<_> =
                    reply["applied"].as_array().unwrap().iter().map(|id| id.as_str().unwrap()).collect();
                applied.iter().for_each(|modifier| self.dissolve(modifier));
                if applied.iter().any(|id| ["Merge", "Join", "Boolean"].contains(&&*self.kinds[*id])) {
                    let consumed = self.held.keys().filter(|id| client.scene.node(id).is_err()).cloned();
                    consumed.collect::<Vec<_>>().iter().for_each(|id| self.dissolve(id));
                }
            }
            // These add nodes, wherever they see fit.
            ("invoke", _) if text("action") != "place_pivot" => *self = Self::of(client),
            _ => {}
        }
    }

    fn place(&self, node: &str) -> (String, usize) {
        self.held
            .iter()
            .find_map(|(holder, held)| Some((holder.clone(), held.iter().position(|id| id == node)?)))
            .unwrap()
    }

    fn take(&mut self, node: &str) {
        self.held.values_mut().for_each(|held| held.retain(|id| id != node));
    }

    fn put(&mut self, node: &str, holder: &str, index: usize) {
        let held = self.held.get_mut(holder).unwrap();
        held.insert(index.min(held.len()), node.into());
    }

    fn unnest(&mut self, node: &str) {
        let (outer, index) = self.place(&self.place(node).0);
        self.take(node);
        self.put(node, &outer, index + 1);
    }

    fn dissolve(&mut self, node: &str) {
        let (holder, index) = self.place(node);
        let contents = self.held.remove(node).unwrap();
        self.held.get_mut(&holder).unwrap().splice(index..=index, contents);
    }

    fn delete(&mut self, node: &str) {
        self.take(node);
        self.held.remove(node).unwrap().iter().for_each(|held| self.delete(held));
    }
}

/// Mostly sensible commands, with enough nonsense among them to be refused in every way.
fn random_command(client: &Client, chance: &mut Rng, new_id: &str, has_modules: bool) -> Json {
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
    let invoke =
        |action: &str, args: Json| command("invoke", json!({ "node": node.id(), "action": action, "args": args }));
    match if nodes.len() < 7 { 0 } else { chance.u8(..if has_modules { 44 } else { 26 }) } {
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
            let usual = "Box Box Box Group Reference Material Math Transform Transform Transform Transform Slide Merge Skin Bone Bone";
            let of_modules = "Box Box Transform Slide Module Module Instance Instance Instance Parameter Parameter Output Matrix Color Time Delay";
            let usual = if has_modules { of_modules } else { usual }.split(' ');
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

/// Tells what led up to a failure.
struct Story {
    seed: u64,
    commands: Vec<Json>,
}

impl Drop for Story {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.commands.iter().for_each(|command| eprintln!("{command}"));
            eprintln!("seed {}", self.seed);
        }
    }
}
