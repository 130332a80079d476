//! The laws of merging, over random pairs of edits to a random scene:
//!
//! 1. merging with no change, or with the same change, gives that version;
//! 2. a result opens, is sound, and is laid out as a saved file;
//! 3. preferring a side settles everything, and keeps every change of that side;
//! 4. a change of the other side is kept, or a conflict or a warning names its node;
//! 5. whether there is a conflict does not depend on which side is ours.
//!
//! `NESTWIRE_SEEDS=1000..2000` tries other seeds.

use crate::merge::{comparison, opened};
use crate::support::*;
use fastrand::Rng;
use nestwire::{Merged, Node, Preference, Side, Type, Value};
use serde_json::{Value as Json, json};
use std::collections::{BTreeMap, BTreeSet};

/// A node is put into a modifier that loses to its removal.
const ONCE_FAILED: [u64; 2] = [195, 615];

#[test]
fn any_two_edits_keep_every_law() {
    let mut outcomes = BTreeMap::<_, u32>::new();
    for seed in seeds(0..150).chain(ONCE_FAILED) {
        let mut chance = Rng::with_seed(seed);
        let base = edited(&Client::new().saved(), 50, &mut chance);
        let [ours, theirs] = [(); 2].map(|()| edited(&base, chance.usize(1..20), &mut chance));
        let _story = Story(format!("seed {seed}\n{base}\n{ours}\n{theirs}"));
        let merge = |ours, theirs, preferences: &[_]| comparison().merge(&base, ours, theirs, preferences);
        for (one, other) in [(&ours, &base), (&base, &ours), (&ours, &ours)] {
            assert_eq!(merge(one, other, &[]).unwrap().text.as_ref(), Some(&ours));
        }
        let plain = merge(&ours, &theirs, &[]).unwrap();
        assert_eq!(plain.text.is_some(), plain.conflicts.is_empty());
        assert_eq!(merge(&theirs, &ours, &[]).unwrap().text.is_some(), plain.text.is_some());
        for side in [Side::Ours, Side::Theirs] {
            let merged = merge(&ours, &theirs, &[Preference::everywhere(side)]).unwrap();
            assert_opens(&merged);
            assert_keeps_changes(&base, &ours, &[], &merged, side == Side::Ours);
            assert_keeps_changes(&base, &theirs, &merged.renamed, &merged, side == Side::Theirs);
        }
        let side = |chance: &mut Rng| if chance.bool() { Side::Ours } else { Side::Theirs };
        let mut mixed = vec![Preference::everywhere(side(&mut chance))];
        mixed.extend(plain.conflicts.iter().map(|conflict| Preference::at(&conflict.place(), side(&mut chance))));
        match merge(&ours, &theirs, &mixed) {
            Ok(merged) => assert_opens(&merged),
            Err(error) => assert_has(&error.to_string(), "the preferences exclude each other"),
        }
        *outcomes.entry((plain.conflicts.is_empty(), plain.renamed.is_empty())).or_default() += 1;
    }
    assert_eq!(outcomes.len(), 4, "some pairs are clean, and some have new ids: {outcomes:?}");
}

fn assert_opens(merged: &Merged) {
    let text = merged.text.as_ref().unwrap();
    let mut client = opened(text);
    assert_eq!(&client.saved(), text);
    client.assert_sound();
}

/// A part of a node: its literal, and the ids or the words that it has besides.
type Fact = (Value, Vec<String>);

/// By node and part. What a module's labels name is left out, since the other side may change those.
fn facts(text: &str, renamed: &[(String, String)]) -> BTreeMap<(String, String), Fact> {
    let client = opened(text);
    let id = |old: &str| renamed.iter().find(|(own, _)| own == old).map_or(old, |(_, new)| new).to_owned();
    let is_instance = |node: Node| node.kind().is("Instance");
    let mut facts = BTreeMap::new();
    for node in client.scene.nodes() {
        let mut note = |part: &str, fact| facts.insert((id(node.id()), part.to_owned()), fact);
        note("kind", (node.kind().name().into(), vec![]));
        note("name", (node.name().unwrap_or_default().into(), vec![]));
        note("holder", (Value::None, Vec::from_iter(node.holder().map(|holder| id(holder.id())))));
        for port in node.inputs().filter(|port| !port.nests) {
            let state = node.input_state(&port.name).unwrap();
            let mut literal = if state.is_set { state.literal } else { Value::None };
            if port.name == "bones" {
                literal = Value::None;
            }
            let wires = Vec::from_iter(port.wires.iter().map(|wire| id(wire.node)));
            let is_labelled = is_instance(node) && state.is_own && port.name != "module";
            if !is_labelled && (literal != Value::None || !wires.is_empty()) {
                note(&format!(".{}", port.name), (literal, wires));
            }
        }
    }
    facts
}

fn assert_keeps_changes(base: &str, side: &str, renamed: &[(String, String)], merged: &Merged, has_won: bool) {
    let base = facts(base, &[]);
    let side = facts(side, renamed);
    let result = facts(merged.text.as_ref().unwrap(), &[]);
    let has = |facts: &BTreeMap<_, _>, id: &str| facts.contains_key(&(id.to_owned(), "kind".to_owned()));
    for key @ (node, part) in BTreeSet::from_iter(base.keys().chain(side.keys())) {
        if side.get(key) == base.get(key) || side.get(key) == result.get(key) {
            continue;
        }
        // What changed only because another node was removed gives way to any other change.
        let is_removed = |id: &String| !has(&side, id);
        let lost_its_source = has(&side, node) && base.get(key).is_some_and(|(_, ids)| ids.iter().any(is_removed));
        let lost_a_port = base
            .get(key)
            .is_some_and(|(_, ids)| ids.iter().any(|id| base[&(id.clone(), "kind".to_owned())].0 == "Instance".into()));
        let was_retyped = [".default", ".value"].contains(&part.as_str()) && result.contains_key(key);
        if lost_its_source || lost_a_port || was_retyped {
            continue;
        }
        let report = format!("{:?} {:?}", merged.conflicts, merged.warnings);
        assert!(!has_won, "the winner's {key:?} is lost: {report}");
        let starts = [format!("`{node}`"), format!("`{node}.")];
        let mut lines = merged.conflicts.iter().map(ToString::to_string).chain(merged.warnings.iter().cloned());
        let is_named = lines.any(|line| starts.iter().any(|start| line.starts_with(start)));
        assert!(is_named, "{key:?} is lost without a word: {report}");
    }
}

fn edited(text: &str, commands: usize, chance: &mut Rng) -> String {
    let mut client = opened(text);
    for _ in 0..commands {
        let request = random_command(&client, chance);
        client.attempt(request).ok();
    }
    client.saved()
}

/// New ids are chosen as the editor chooses them, so that those of two sides clash.
fn random_command(client: &Client, chance: &mut Rng) -> Json {
    const KINDS: &str = "Box Box Group Group Transform Transform Subdivide Join Math Math Math Expression Reference Skin \
        Bone Bone Module Module Instance Instance Parameter Parameter Output Position Displace Matrix";
    let nodes = Vec::from_iter(client.scene.nodes());
    let any = |chance: &mut Rng, is_wanted: &dyn Fn(&Node) -> bool| {
        chance.choice(Vec::from_iter(nodes.iter().copied().filter(is_wanted))).unwrap_or(nodes[0])
    };
    let of_kind = |chance: &mut Rng, kind: &str| any(chance, &|node| node.kind().is(kind)).id();
    let node = any(chance, &|_| true);
    let holder = any(chance, &|node| node.kind().holds());
    let Some(input) = chance.choice(Vec::from_iter(node.inputs().filter(|port| !port.nests))) else {
        return remove(node.id());
    };
    let path = format!("{}.{}", node.id(), input.name);
    let invoke =
        |node: &str, action: &str, args| command("invoke", json!({ "node": node, "action": action, "args": args }));
    match if nodes.len() < 12 { 0 } else { chance.u8(..32) } {
        0..6 => {
            let kind = chance.choice(Vec::from_iter(KINDS.split_whitespace())).unwrap();
            let mut ids = (1..).map(|number| format!("{}_{number}", kind.to_lowercase()));
            add(kind, &ids.find(|id| client.scene.node(id).is_err()).unwrap(), holder.id(), json!({}))
        }
        6..9 => command(
            "nest",
            json!({ "node": node.id(), "into": holder.id(), "index": chance.usize(..=holder.held().len()) }),
        ),
        9 => command(
            "nest",
            json!({ "node": node.id(), "into": node.holder().map(Node::id), "index": chance.usize(..3) }),
        ),
        10..12 => remove(node.id()),
        12..16 => set(&path, random_value(input.value_type, chance)),
        16..22 => {
            let outputs = nodes.iter().flat_map(|node| node.outputs().map(move |output| (node.id(), output)));
            let fitting = Vec::from_iter(outputs.filter(|(_, output)| input.value_type.accepts(output.value_type)));
            chance.choice(fitting).map_or(unwire(&path), |(id, output)| wire(&format!("{id}.{}", output.name), &path))
        }
        22 => unwire(&path),
        23..25 => {
            wire(&format!("{}.object", of_kind(chance, "Module")), &format!("{}.module", of_kind(chance, "Instance")))
        }
        25 => apply(any(chance, &|node| node.kind().is_modifier()).id()),
        26 => invoke(node.id(), "promote", json!({ "input": input.name })),
        27 => invoke(of_kind(chance, "Skin"), "bind", json!({})),
        28 => invoke(node.id(), ["make_module", "make_unique"][chance.usize(..2)], json!({})),
        29 => set(&format!("{}.label", of_kind(chance, "Parameter")), ["size", "tint"][chance.usize(..2)]),
        30 => set(&format!("{}.formula", of_kind(chance, "Expression")), ["k", "k + j", "index"][chance.usize(..3)]),
        _ => command("rename", json!({ "node": node.id(), "name": format!("Name {}", chance.u8(..3)) })),
    }
}

fn random_value(value_type: Type, chance: &mut Rng) -> Json {
    match value_type {
        Type::Bool => json!(chance.bool()),
        Type::Choice(names) => json!(chance.choice(names)),
        Type::Color | Type::Material => json!([chance.u8(..2), 0, 1]),
        _ => json!(chance.u8(1..3)),
    }
}

/// Tells what led up to a failure.
struct Story(String);

impl Drop for Story {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}", self.0);
        }
    }
}
