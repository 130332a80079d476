//! The specification of graph/tree consistency. After any sequence of commands:
//!
//! 1. the tree is what the table of acts in `docs/model.md` says, as kept here by a plain map;
//! 2. the ports say the same as the tree, and each node has one holder;
//! 3. kept results equal fresh ones;
//! 4. Apply, Place pivot, Make Unique and keep-world nesting move nothing;
//!    Apply also keeps the other frames, or names each node that it does not keep them for;
//! 5. a refusal changes nothing, the history included;
//! 6. undo, redo, and saving then opening give the same bytes.
//!
//! Each seed has a [`Theme`], which makes rare meetings of kinds common, and every third has a cache of no size.
//! A failure names its seed and its commands. `NESTWIRE_SEEDS=1000..2000` tries other seeds.

use crate::random_commands::{Theme, random_command};
use crate::support::*;
use fastrand::Rng;
use serde_json::{Value as Json, json};
use std::collections::BTreeMap;

const COMMANDS_PER_SEED: usize = 90;
/// A Sweep of a recursion of itself would otherwise take gigabytes.
const MOST_ELEMENTS: u64 = 2_000_000;
const OTHER_FRAMES: [f64; 3] = [0.0, 3.0, 10.0];
/// The first two apply a Transform beneath a collapsed holder, where no face may turn over. The last never ended.
const ONCE_FAILED: [u64; 4] = [3061, 3100, 6036, 9191];

#[test]
fn any_commands_keep_every_law() {
    let mut outcomes = BTreeMap::<(String, bool), u32>::new();
    for seed in seeds(0..100).chain(ONCE_FAILED) {
        let mut client = Client::new();
        let mut chance = Rng::with_seed(seed);
        let mut story = Story { seed, commands: Vec::new() };
        client.scene.set_element_limit(MOST_ELEMENTS);
        if seed % 3 == 0 {
            client.scene.set_cache_bytes(0);
        }
        for request in Theme::of(seed).opening() {
            story.commands.push(request.clone());
            client.run(request);
        }
        client.scene.clear_history();
        for step in 0..COMMANDS_PER_SEED {
            let request = random_command(&client, &mut chance, &format!("n{step}"), Theme::of(seed));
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
                _ => client.attempt(random_command(&client, &mut chance, &format!("n{step}"), Theme::of(seed))).is_ok(),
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
    let other_frames = (request["params"]["action"] == "apply").then(|| OTHER_FRAMES.map(|at| drawn_at(client, at)));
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
    // A pivot that followed a moving object stands still once it is placed, which gives a simulation another past.
    let has_past = || expected.kinds.values().any(|kind| kind == "SoftBody") && client.scene.frame() > 0.0;
    let may_move = request["params"]["action"] == "place_pivot" && has_past();
    if let Some(picture) = picture
        && (request["params"]["action"] == "apply" || !feeds_anything(client) && !may_move)
    {
        // What is baked through a Skin or a Morph is rounded to single precision on its way back.
        let deforms = expected.kinds.values().any(|kind| kind == "Skin" || kind == "Morph");
        assert_picture_within(&client.drawn(), &picture, if deforms { 1e-6 } else { 1e-7 });
    }
    if let (Some(other_frames), Ok(reply)) = (other_frames, &outcome) {
        for (frame, before) in OTHER_FRAMES.into_iter().zip(other_frames) {
            assert_kept_or_named(&drawn_at(client, frame), &before, &reply["warnings"].to_string());
        }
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

/// The points and the colours of each node that draws, in the world.
fn drawn_at(client: &mut Client, frame: f64) -> BTreeMap<String, Vec<f64>> {
    let now = client.scene.frame();
    client.scene.seek(frame).unwrap();
    let evaluated = nestwire::EvaluatedScene::of(&mut client.scene).unwrap();
    client.scene.seek(now).unwrap();
    let mut drawn = BTreeMap::<String, [Vec<f64>; 2]>::new();
    for (item, copy) in evaluated.copies().unwrap() {
        let [points, colors] = drawn.entry(item.id.to_string()).or_default();
        points.extend(copy.positions().flat_map(|point| point.to_array()));
        for face in 0..copy.mesh.faces().len() {
            let material = copy.material(copy.mesh.material_slot(face));
            colors.push(material.map_or(-1.0, |material| material.base_color.0[0]));
        }
    }
    drawn.into_iter().map(|(id, numbers)| (id, numbers.concat())).collect()
}

fn assert_kept_or_named(after: &BTreeMap<String, Vec<f64>>, before: &BTreeMap<String, Vec<f64>>, warnings: &str) {
    for id in before.keys().chain(after.keys()) {
        let [before, after] = [before, after].map(|drawn| drawn.get(id).map_or(&[][..], |numbers| numbers));
        let size = before.iter().fold(1.0, |size: f64, number| size.max(number.abs()));
        let is_kept = before.len() == after.len() && before.iter().zip(after).all(|(a, b)| (a - b).abs() < 1e-5 * size);
        assert!(is_kept || warnings.contains(&format!("`{id}`")), "another frame of `{id}` has changed: {warnings}");
    }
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
                for stand_in in client.scene.nodes() {
                    if !self.held.contains_key(stand_in.id()) {
                        assert!(stand_in.id().starts_with(applied[0]) && stand_in.kind().name() == "Group");
                        self.take_over(stand_in);
                    }
                }
                applied.iter().for_each(|modifier| self.dissolve(modifier));
                if applied.iter().any(|id| {
                    ["Merge", "Join", "Boolean", "CurveBoolean", "Loft", "Remesh"].contains(&&*self.kinds[*id])
                }) {
                    let consumed = self.held.keys().filter(|id| client.scene.node(id).is_err()).cloned();
                    consumed.collect::<Vec<_>>().iter().for_each(|id| self.dissolve(id));
                }
            }
            // These add nodes, wherever they see fit.
            ("invoke", _) if text("action") != "place_pivot" => *self = Self::of(client),
            _ => {}
        }
    }

    /// A node that an action has added, at the place that it was given.
    fn take_over(&mut self, node: nestwire::Node) {
        let holder = node.holder().unwrap();
        let earlier = holder.held().take_while(|held| held.id() != node.id());
        let index = earlier.filter(|held| self.held.contains_key(held.id())).count();
        self.held.insert(node.id().into(), Vec::new());
        self.put(node.id(), holder.id(), index);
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
