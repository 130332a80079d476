//! What holds for every registered kind.

use crate::support::*;
use nestwire::{Compute, Input, Kind, Moment, Registry, Result, Type, kind};
use serde_json::{Value as Json, json};

fn for_each_kind(test: impl Fn(&Kind, Client)) {
    for kind in crate::toys::kinds().iter() {
        println!("{}", kind.name());
        test(kind, Client::with(&format!("{} it", kind.name())));
    }
}

#[test]
fn everything_is_described_in_sentences() {
    for_each_kind(|kind, _| {
        let ports = kind.inputs().map(Input::description).chain(kind.outputs().map(|output| output.description()));
        assert!(
            ports.chain([kind.description()]).all(|text| text.ends_with('.') && !text.starts_with(char::is_lowercase))
        );
    });
}

#[test]
fn defaults_evaluate_and_outputs_have_their_declared_types() {
    for_each_kind(|kind, mut client| {
        assert_eq!(client.errors(), [""; 0]);
        assert_eq!(
            client.saved().lines().count(),
            Client::with("Group it").saved().lines().count(),
            "defaults are not saved"
        );
        for output in kind.outputs().filter(|output| output.value_type() != Type::Any) {
            let value = format!("{:?}", client.scene.get("it", output.name()).unwrap());
            let is_field = client.scene.field_outputs().any(|(_, name)| name == output.name());
            let wanted = if is_field { "Field".into() } else { output.value_type().to_string() };
            assert!(value.starts_with(wanted.split('<').next().unwrap()), "{} gives {value}", output.name());
        }
    });
}

/// Ordinary values and extreme ones.
fn samples(input: &Input) -> Vec<Json> {
    let (least, most) = input.range().unwrap_or((-1e300, 1e300));
    let numbers =
        [least, most.min(1e300), 0.0, 1e-300, 0.75, 5.0].into_iter().filter(|number| (least..=most).contains(number));
    match input.value_type() {
        Type::Bool => vec![json!(true), json!(false)],
        Type::Int => numbers.map(|number| json!(number.clamp(-4e9, 4e9).round())).collect(),
        Type::Float | Type::Vec3 => numbers.map(Json::from).collect(),
        Type::Vec2 => numbers.map(|number| json!([number, number])).collect(),
        Type::Color | Type::Material => vec![json!([0.1, 0.2, 0.3, 0.4]), json!("#ff8800")],
        Type::Matrix => vec![
            json!([0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1]),
            json!([1, 0.5, 0, 0, 0, -1, 0, 0, 0, 0, 1, 0, 1, 2, 3, 1]),
        ],
        Type::Text => vec![json!("a \"quoted\"\\\n名前 // )")],
        Type::Choice(names) => names.iter().map(|name| json!(name)).collect(),
        Type::Geometry => vec![
            json!({ "positions": [[0, 0, 0]] }),
            json!({ "positions": [[0, 0, 0], [0, 0, 0], [0, 0, 0]], "faces": [[0, 1, 2, 1, 0]] }),
        ],
        _ => Vec::new(),
    }
}

#[test]
fn any_allowed_value_is_saved_exactly_and_causes_no_panic() {
    for_each_kind(|kind, mut client| {
        let untouched = client.saved();
        for input in kind.inputs() {
            for sample in samples(input) {
                let port = format!("it.{}", input.name());
                client.run(set(&port, sample));
                assert!(!client.errors().concat().contains("panicked"), "{port}");
                client.assert_sound();
                let mut reopened = client.reopened();
                assert_eq!((reopened.get(&port), reopened.saved()), (client.get(&port), client.saved()));
                for name in ["it.glb", "it.obj", "it.ply"] {
                    client
                        .attempt(command("export", json!({ "path": client.path(name) })))
                        .map(|_| Client::new().open(&client.path(name)))
                        .ok();
                }
                if client.saved() != untouched {
                    client.call("undo", json!({}));
                }
            }
        }
    });
}

#[test]
fn every_modifier_nests_switches_off_and_applies() {
    for_each_kind(|kind, mut client| {
        if kind.is_modifier() {
            client.run(add("Cone", "a", "scene", json!({ "position": [1, 2, 3], "scale": [1, -2, 1] })));
            client.run(add("Mesh", "empty", "a", json!({})));
            let plain = client.drawn();
            client.run(wire("a.object", "it.Input0"));
            client.run(set("it.enabled", false));
            assert_eq!(client.drawn(), plain);
            client.run(set("it.enabled", true));
            client.apply_lawfully("it");
            assert_eq!(client.held("scene"), ["a"]);
        }
    });
}

/// Inputs with which a modifier does something.
fn busy(kind: &Kind) -> Json {
    let values = json!({ "amount": 0.2, "angle": 40, "vector": 0.3, "count": 3, "segments": 3, "crease": 0.5, "paint": [0, 1, 0] });
    let inputs = kind.inputs().filter(|input| values[input.name()] != Json::Null && input.value_type() != Type::Bool);
    inputs.map(|input| (input.name(), values[input.name()].clone())).collect()
}

#[test]
fn every_modifier_takes_awkward_geometry_and_keeps_the_law_of_apply() {
    let points = json!([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1], [0, -1, 0.5], [2, 0, 0]]);
    let objects = [
        ("Mesh", json!({})),
        ("Mesh", json!({ "mesh": { "positions": [[1, 2, 3]] } })),
        (
            "Mesh",
            json!({ "mesh": { "positions": [[1, 1, 1], [1, 1, 1], [1, 1, 1]], "faces": [[0, 1, 2], [0, 1, 2, 1, 0]], "lines": [[0, 1], [2, 2]] } }),
        ),
        (
            "Mesh",
            json!({ "mesh": { "positions": points, "faces": [[0, 1, 5], [0, 0, 2], [0, 1, 2, 0, 3, 4]], "lines": [[0, 1, 0], [0, 1, 5, 1, 2]] } }),
        ),
        ("Mesh", json!({ "mesh": { "positions": points, "faces": [[0, 1, 2], [0, 1, 3], [1, 0, 4], [2, 1, 0]] } })),
        ("Cone", json!({ "segments": 5, "scale": [1, -2, 1], "rotation": 20 })),
        ("Box", json!({ "scale": [1, 0, 1] })),
        ("Helix", json!({ "segments": 9, "scale": -1 })),
    ];
    for_each_kind(|kind, _| {
        if !kind.is_modifier() || kind.name() == "Faulty" {
            return;
        }
        for (object, inputs) in &objects {
            let mut client = Client::with(&format!("{} it {}\n {object} a {inputs}", kind.name(), busy(kind)));
            match &client.errors()[..] {
                [] => drop(client.apply_lawfully("it")),
                [error]
                    if ["is open", "is collapsed", "is not flat", "Unwrap it first"]
                        .iter()
                        .any(|cause| error.contains(cause)) =>
                {
                    drop(client.refused("refused", apply("it")))
                }
                errors => panic!("{errors:?} on {inputs}"),
            }
        }
    });
}

#[track_caller]
fn assert_dressed(client: &mut Client, node: &str) -> usize {
    let attributes = client.mesh(node)["attributes"].take();
    let points = client.points(node).len();
    if points > 0 {
        assert_near!(attributes["soft"], vec![0.25; points]);
        assert_near!(attributes["color"], vec![[0, 1, 1, 1]; points]);
    }
    points
}

#[test]
fn every_modifier_of_curves_keeps_colours_and_groups() {
    let dressed = r#"
  StoreAttribute coloured {"name": "color", "type": "Color", "value": [0, 1, 1]}
   VertexGroup grouped {"name": "soft", "weight": 0.25}
    Array two {"step": [0, 3, 0]}
     CurveCircle ring {"segments": 8}"#;
    for_each_kind(|kind, _| {
        if kind.is_modifier() && kind.family() == "Curves" && !["Slice", "PathsToCurves"].contains(&kind.name()) {
            let mut client = Client::with(&format!("{} it {}{dressed}", kind.name(), busy(kind)));
            assert!(assert_dressed(&mut client, "ring") > 0);
        }
    });
}

#[test]
fn every_modifier_keeps_uvs_materials_colours_and_groups() {
    let dressed = r#"
  SetMaterial painted {"paint": [1, 0, 1]}
   StoreAttribute coloured {"name": "color", "type": "Color", "value": [0, 1, 1]}
    VertexGroup grouped {"name": "soft", "weight": 0.25}
     Sphere ball {"segments": 8, "rings": 4}"#;
    for_each_kind(|kind, _| {
        if kind.is_modifier()
            && kind.family() != "Modifiers"
            && !["Paint", "Resample", "Scatter", "SetMaterial"].contains(&kind.name())
        {
            let mut client = Client::with(&format!("{} it {}{dressed}", kind.name(), busy(kind)));
            assert_dressed(&mut client, "ball");
            if client.stats()["faces"] == 0 {
                return assert!(kind.family() == "Curves" || kind.name() == "ToPoints");
            }
            let gltf = client.gltf_json("it.gltf");
            for primitive in gltf["meshes"][0]["primitives"].as_array().unwrap() {
                let material = &gltf["materials"][primitive["material"].as_u64().unwrap() as usize];
                assert_near!(material["pbrMetallicRoughness"]["baseColorFactor"], [1, 0, 1, 1]);
                assert!(primitive["attributes"]["TEXCOORD_0"].is_number());
            }
        }
    });
}

#[test]
fn the_node_reference_is_that_of_the_declarations() {
    let written = crate::command_line::nestwire(&Client::new(), "nodes --markdown").1;
    assert!(written == include_str!("../../docs/nodes.md"), "run `nestwire nodes --markdown > docs/nodes.md`");
}

kind! {
/// Has an output that every node already has.
    struct Clash {} -> {
        /// Taken.
        object: f64,
    }
}

impl Compute for Clash {
    fn compute(self, _: &mut Moment) -> Result<f64> {
        Ok(0.0)
    }
}

#[test]
fn the_modifiers_that_a_skin_cannot_pass_say_so() {
    let kinds = nestwire::kinds();
    let says_so = |name| kinds.get(name).unwrap().is_pose_dependent();
    assert!(["Displace", "Twist", "Array", "Scatter", "Mirror"].into_iter().all(says_so));
    assert!(!["Subdivide", "Decimate", "StoreAttribute"].into_iter().any(says_so));
}

#[test]
fn a_contradictory_declaration_is_refused() {
    assert_has(&Registry::default().add(Kind::value::<Clash>()).unwrap_err().to_string(), "`object` is taken");
}

#[test]
fn a_programs_own_kind_replaces_a_built_in_one_that_came_after_the_first_release() {
    kind! {
        /// The program's own.
        struct Comment {}
    }
    impl Compute for Comment {
        fn compute(self, _: &mut Moment) -> Result<()> {
            Ok(())
        }
    }
    let mut kinds = nestwire::kinds();
    kinds.add(Kind::value::<Comment>()).unwrap();
    assert_eq!(kinds.get("Comment").unwrap().description(), "The program's own.");
    assert!(kinds.add(Kind::value::<Comment>()).is_err());
}
