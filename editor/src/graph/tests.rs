//! What the layout guarantees, on every example and on random documents.
#![allow(clippy::unwrap_used, reason = "a failed unwrap is a failed test")]

use super::card::{Card, Form};
use super::diagram::Diagram;
use super::lettering::{formula_lines, wrapped};
use super::lighting::Lighting;
use super::wires::polyline;
use crate::session::Selection;
use egui::Rect;
use nestwire_graph::{Edit, Keep, Node, ROOT, Scene};
use petgraph::unionfind::UnionFind;
use std::collections::BTreeMap;

fn examples() -> Vec<(String, Scene)> {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples");
    let mut scenes = Vec::new();
    for path in std::fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.extension().is_some_and(|extension| extension == "ron") {
            let text = std::fs::read_to_string(&path).unwrap();
            let name = path.file_stem().unwrap().display().to_string();
            scenes.push((name, Scene::from_ron(&text, &folder, nestwire_formats::kinds()).unwrap()));
        }
    }
    assert!(scenes.len() > 20);
    scenes
}

fn scene_with(build: impl FnOnce(&mut Edit) -> nestwire_graph::Result<()>) -> Scene {
    let mut scene = Scene::new(nestwire_formats::kinds());
    scene.edit(build).unwrap();
    scene
}

fn diagram_of(scene: &Scene, top: Node) -> Diagram {
    let mut diagram = Diagram::default();
    diagram.unfold_to(scene.nodes());
    diagram.refresh(scene, top);
    diagram
}

/// That of the scene, and that of each module.
fn diagrams(scene: &Scene) -> impl Iterator<Item = Diagram> {
    scene.nodes().filter(|node| node.is_module() || node.id() == ROOT).map(|top| diagram_of(scene, top))
}

fn overlaps<'a>(rects: impl IntoIterator<Item = (&'a str, Rect)>) -> Vec<String> {
    let rects = Vec::from_iter(rects);
    let mut faults = Vec::new();
    for (index, (id, rect)) in rects.iter().enumerate() {
        let beneath = rects[..index].iter().filter(|(_, other)| other.intersects(*rect));
        faults.extend(beneath.map(|(other, _)| format!("{id} lies over {other}")));
    }
    faults
}

fn boxes(diagram: &Diagram) -> impl Iterator<Item = &Card> {
    diagram.cards.iter().filter(|card| card.form == Form::Card)
}

/// Wires that run backward or through a card, and cards over cards. The wires are walked as they are drawn.
fn faults(diagram: &Diagram) -> Vec<String> {
    let mut faults = overlaps(boxes(diagram).map(|card| (&*card.id, card.rect)));
    for wire in &diagram.wires {
        let [from, to] = wire.cards.map(|card| &diagram.cards[card].id);
        let points = polyline(&wire.route, 1.0);
        let ends = wire.ends(&diagram.cards);
        assert!(points[0].distance(ends[0]) < 1.0 && points[points.len() - 1].distance(ends[1]) < 1.0);
        if !points.is_sorted_by_key(|point| point.x) {
            faults.push(format!("{from} to {to} runs backward"));
        }
        for card in boxes(diagram).filter(|card| card.rect.intersects(wire.bounds)) {
            let inside = card.rect.shrink(1.0);
            let enters = |[start, end]: &[egui::Pos2; 2]| {
                (0..=32u8).any(|step| inside.contains(start.lerp(*end, f32::from(step) / 32.0)))
            };
            if points.array_windows().any(enters) {
                faults.push(format!("{from} to {to} passes through {}", card.id));
            }
        }
    }
    faults
}

/// Unrelated chains whose bounds meet.
fn mingled_chains(diagram: &Diagram) -> Vec<String> {
    let (boxes, edges) = diagram.boxes_and_edges();
    let mut chains = UnionFind::<usize>::new(boxes.len());
    for edge in edges {
        chains.union(edge.ends[0], edge.ends[1]);
    }
    let mut bounds = BTreeMap::new();
    for (index, &card) in boxes.iter().enumerate() {
        let Card { id, rect, .. } = &diagram.cards[card];
        bounds.entry(chains.find(index)).or_insert((&**id, *rect)).1 |= *rect;
    }
    overlaps(bounds.into_values())
}

#[test]
fn each_example_is_saved_tidy_with_every_card_in_a_frame() {
    let mut found = Vec::new();
    for (name, scene) in examples() {
        for (index, diagram) in diagrams(&scene).enumerate() {
            let frames = Vec::from_iter(diagram.cards.iter().filter(|card| card.form == Form::Comment));
            let mut own = faults(&diagram);
            own.extend(overlaps(frames.iter().map(|frame| (&*frame.id, frame.rect))));
            // A small module needs no words.
            if index == 0 || !frames.is_empty() {
                let loose = boxes(&diagram).filter(|card| !frames.iter().any(|own| own.rect.contains_rect(card.rect)));
                own.extend(loose.map(|card| format!("{} is in no frame", card.id)));
            }
            found.extend(own.into_iter().map(|fault| format!("{name}: {fault}")));
        }
    }
    assert_eq!(found, [""; 0]);
}

#[test]
fn each_example_is_tidy_without_its_saved_layout() {
    for (name, mut scene) in examples() {
        let ids = Vec::from_iter(scene.nodes().skip(1).map(Node::shared_id));
        scene.edit(|edit| ids.iter().try_for_each(|id| edit.set_canvas(id, None))).unwrap();
        for diagram in diagrams(&scene) {
            assert_eq!([faults(&diagram), mingled_chains(&diagram)].concat(), [""; 0], "{name}");
        }
    }
}

/// Nodes of several shapes, and whichever random nestings and wires the document takes.
fn random_scene(seed: u64) -> Scene {
    const KINDS: [&str; 10] =
        ["Box", "Group", "Transform", "Displace", "Math", "Noise", "Expression", "Bounds", "LookAt", "Reference"];
    let mut random = fastrand::Rng::with_seed(seed);
    let ids =
        Vec::from_iter((0..random.usize(2..70)).map(|index| format!("{}{index}", "n".repeat(random.usize(1..20)))));
    let mut scene = scene_with(|edit| ids.iter().try_for_each(|id| edit.add(random.choice(KINDS).unwrap(), id, ROOT)));
    for _ in 0..random.usize(..12 * ids.len()) {
        let [from, to] = [(); 2].map(|()| random.choice(&ids).unwrap());
        let outputs = Vec::from_iter(scene.node(from).unwrap().outputs().map(|output| output.name.to_owned()));
        let inputs = Vec::from_iter(scene.node(to).unwrap().input_states().map(|state| state.input.name().to_owned()));
        let _refused = match random.choice(outputs).zip(random.choice(inputs)) {
            Some((output, input)) if random.u8(..8) > 0 => scene.edit(|edit| edit.connect(from, &output, to, &input)),
            _ => scene.edit(|edit| edit.nest(from, to, None, Keep::Placement)),
        };
    }
    scene
}

#[test]
fn random_documents_are_laid_out_tidily() {
    let mut wires = 0;
    for seed in 0..300 {
        let scene = random_scene(seed);
        let diagram = diagram_of(&scene, scene.root());
        assert_eq!([faults(&diagram), mingled_chains(&diagram)].concat(), [""; 0], "seed {seed}");
        wires += diagram.wires.len();
    }
    assert!(wires > 3000, "{wires}");
}

#[test]
fn among_cards_placed_by_hand_a_wire_goes_round_or_over_and_new_cards_find_room() {
    let mut detours = 0;
    for seed in 0..150 {
        let mut scene = random_scene(seed);
        let mut random = fastrand::Rng::with_seed(seed);
        let mut ids = Vec::from_iter(scene.nodes().skip(1).map(Node::shared_id));
        ids.retain(|_| random.u8(..4) > 0);
        let mut somewhere = || Some([random.f32() * 2500.0, random.f32() * 1500.0]);
        scene.edit(|edit| ids.iter().try_for_each(|id| edit.set_canvas(id, somewhere()))).unwrap();
        let mut diagram = diagram_of(&scene, scene.root());
        diagram.wires.retain(|wire| !wire.is_over);
        assert_eq!(faults(&diagram), [""; 0], "seed {seed}");
        detours += diagram.wires.iter().filter(|wire| wire.route.len() > 2).count();
    }
    assert!(detours > 200, "{detours}");
}

#[test]
fn the_long_wires_of_a_shared_node_become_names_and_still_light_up() {
    let mut scene = scene_with(|edit| {
        edit.add("Number", "size", ROOT)?;
        edit.set_canvas("size", Some([0.0, 0.0]))?;
        for (id, left) in [("near", 200.0), ("far", 900.0), ("farther", 1200.0), ("unrelated", 1500.0)] {
            edit.add("Sphere", id, ROOT)?;
            edit.set_canvas(id, Some([left, 0.0]))?;
        }
        edit.connect("size", "value", "far", "radius")
    });
    assert_eq!(diagram_of(&scene, scene.root()).wires.len(), 1);

    scene
        .edit(|edit| ["near", "farther"].iter().try_for_each(|id| edit.connect("size", "value", id, "radius")))
        .unwrap();
    let diagram = diagram_of(&scene, scene.root());
    assert_eq!(diagram.wires.len(), 1);
    assert_eq!(Vec::from_iter(diagram.stubs.iter().flat_map(|stub| &stub.wire.tag)), ["size", "size"]);
    let mut selection = Selection::default();
    selection.set(["far".into()]);
    let mut lighting = Lighting::default();
    lighting.refresh(&diagram, &selection);
    assert_eq!([0, 1, 2, 3, 4].map(|card| lighting.of_card(card).unwrap()), [true, false, true, false, false]);
}

#[test]
fn a_wire_that_would_close_a_ring_is_a_name() {
    let scene = scene_with(|edit| {
        edit.add("Group", "holder", ROOT)?;
        edit.add("LookAt", "aim", ROOT)?;
        edit.add("Box", "held", "holder")?;
        edit.connect("holder", "world", "aim", "holder")?;
        edit.connect("aim", "rotation", "held", "rotation")
    });
    let diagram = diagram_of(&scene, scene.root());
    assert_eq!(faults(&diagram), [""; 0]);
    assert_eq!(Vec::from_iter(diagram.stubs.iter().flat_map(|stub| &stub.wire.tag)), ["holder"]);
}

#[test]
fn names_and_formulas_break_between_words() {
    assert_eq!(wrapped("mountain_height", 60.0, 12.0), ["mountain_", "height"]);
    assert_eq!(wrapped("unbreakable", 10.0, 12.0), ["unbreakable"]);
    assert_eq!(
        formula_lines("slope < steepest_slope && position.y < tree_line", 28),
        ["slope < steepest_slope", "&& position.y < tree_line"]
    );
}

#[test]
fn a_wire_from_a_comment_is_a_name() {
    let scene = scene_with(|edit| {
        edit.add_with("Parameter", "subject", ROOT, [("type", "Object".into())])?;
        edit.add("Comment", "note", ROOT)?;
        edit.set_canvas("note", Some([0.0, 0.0]))?;
        edit.connect("note", "object", "subject", "default")
    });
    let diagram = diagram_of(&scene, scene.root());
    assert_eq!((diagram.wires.len(), diagram.stubs[0].wire.tag.as_deref()), (0, Some("note")));
}
