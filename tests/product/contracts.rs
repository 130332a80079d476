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
            assert!(value.starts_with(&output.value_type().to_string()), "{} gives {value}", output.name());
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
