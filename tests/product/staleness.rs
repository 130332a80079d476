//! Results that are kept outside the cache's own records: recordings, rounds that were dropped, and files.

use crate::support::*;
use nestwire::{Geometry, Input, Kind, Output, Scene};
use serde_json::json;
use std::path::PathBuf;

#[test]
fn a_simulation_starts_again_after_each_edit_that_moves_its_pivot() {
    let outline = r#"
        Transform turn {"pivot_mode": "ObjectCenter", "rotation": [0, 0, 45]}
            SoftBody soft
                Box jelly {"position": 1}
            Transform inner {"pivot_mode": "WorldCenter", "position": [3, 0, 0]}
                Box other
        Box outside {"position": [0, 0, 4]}"#;
    for edit in [
        add("Box", "sibling", "turn", json!({ "position": [4, 0, 2] })),
        add("Box", "cousin", "inner", json!({ "position": [4, 0, 2] })),
        wire("outside.object", "turn.Input2"),
        remove("other"),
        set("inner.pivot_mode", "ParentCenter"),
    ] {
        let mut client = Client::with(outline);
        client.scene.seek(4.0).unwrap();
        client.assert_sound();
        client.run(edit);
        client.scene.seek(8.0).unwrap();
        assert_eq!(client.drawn(), client.reopened().drawn());
    }
}

#[test]
fn a_repeat_that_keeps_no_rounds_follows_all_that_any_round_has_read() {
    let mut client = Client::with(
        r#"
        Module step
            Parameter in {"type": "Geometry"}
            Parameter iteration
            Expression by {"formula": "(a == 2) * b"}
            Slide slide
                Reference given
            Output out {"type": "Geometry"}
        Number far {"number": 1}
        Repeat again {"count": 5}
            Box a
            Sphere b
        in.value -> given.source
        iteration.value -> by.a
        far.value -> by.b
        by.value -> slide.by
        slide.geometry -> out.value
        step.object -> again.module"#,
    );
    client.scene.set_cache_bytes(0);
    for (edit, reach) in [
        (set("again.count", 4), 1.5),
        (set("far.number", 3), 3.5),
        (set("slide.enabled", false), 0.5),
        (set("slide.enabled", true), 3.5),
        (set("given.position", 1), 7.5),
        (key("far.number", 0, json!(5)), 9.5),
    ] {
        client.run(edit);
        assert_near!(client.points("a").iter().map(|point| point.x).fold(0.0, f64::max), reach);
        client.assert_sound();
    }
    client.run(set("slide.mood", "Fail"));
    assert_eq!(client.errors(), ["slide: too round"]);
}

#[test]
fn a_reload_follows_every_file_of_every_kind() -> nestwire::Result<()> {
    let length = |path: Option<PathBuf>| path.map_or(0.0, |path| std::fs::read(path).unwrap().len() as f64);
    let inputs = |name| {
        let first = Input::new("first", "", None::<PathBuf>);
        Kind::builder(name, "").input(first).input(Input::new("more", "", Vec::<Option<PathBuf>>::new()))
    };
    let total = move |arguments: nestwire::Arguments| -> nestwire::Result<f64> {
        Ok(arguments.get::<Vec<Option<PathBuf>>>("more")?.into_iter().map(length).sum())
    };
    let mut kinds = nestwire::kinds();
    let value = inputs("Length").output(Output::new::<f64>("value", ""));
    kinds.add(value.value(move |arguments, _| Ok(vec![total(arguments)?.into()]))?)?;
    kinds.add(inputs("Lift").modifier(move |arguments, geometry: &Geometry, _| {
        let lift = nestwire::glam::DVec3::Y * total(arguments)?;
        Ok(geometry.clone().placed(nestwire::glam::DAffine3::from_translation(lift)))
    })?)?;
    let mut client = Client::new();
    client.scene = Scene::new(kinds);
    let more = json!({ "more": [client.write("a.txt", "a"), client.write("b.txt", "b")] });
    client.run(batch([add("Length", "length", "scene", more.clone()), add("Lift", "lift", "scene", more)]));
    client.run(add("Box", "box", "lift", json!({})));
    client.scene.evaluate()?;
    assert_eq!(client.scene.reload()?, [""; 0]);
    client.write("b.txt", "longer");
    assert_eq!(client.scene.reload()?, ["length", "lift"]);
    assert_near!(json!([client.get("length.value"), client.stats()["bounds"][1][1]]), [7, 7.5]);
    Ok(())
}

#[test]
fn a_reload_follows_the_files_beside_a_model_and_linked_textures() {
    let mut client = Client::new();
    let model = client.write("part.obj", "mtllib part.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl paint\nf 1 2 3\n");
    let image = client.write("paint.png", "not yet a picture");
    client.run(add("File", "part", "scene", json!({ "path": model })));
    client.run(add("Texture", "paint", "scene", json!({ "image": image })));
    assert_eq!(client.warnings().len(), 2);

    client.write("part.mtl", "newmtl paint\nKd 1 0 0\n");
    client.write("paint.png", four_color_png());
    assert_eq!(client.scene.reload().unwrap(), ["part", "paint"]);
    assert_eq!(client.warnings(), [""; 0]);
    client.write("part.mtl", "newmtl paint\nKd 0.0 0.0 1.0\n");
    assert_eq!(client.scene.reload().unwrap(), ["part"]);
    assert_near!(client.colors(), [0, 0, 1, 1]);
}

#[test]
fn a_reference_in_place_names_the_placements_that_it_ignores() {
    let mut client = Client::with(
        r#"
        Transform both {"position": 2}
            Box source
            Transform up
                Reference r {"in_place": true}
        source.geometry -> r.source"#,
    );
    assert_eq!(client.warnings(), [""; 0]);
    let picture = client.drawn();
    client.run(batch([set("up.position", [0, 5, 0]), set("r.position", 1)]));
    assert_has(&client.warnings().concat(), "so `up` does not move it");
    assert_has(&client.warnings().concat(), "so its own placement does not move it");
    assert_same_picture(&client.drawn(), &picture);
}

#[test]
fn a_reload_follows_a_linked_image_wherever_a_literal_has_it() {
    let mut client = Client::new();
    let path = client.write("paint.png", "old");
    client.run(batch([
        add("Material", "paint", "scene", json!({ "base_color_texture": path })),
        add("Box", "box", "scene", json!({ "material": { "base_color_texture": path } })),
        add("Parameter", "picture", "scene", json!({ "type": "Image", "default": path })),
    ]));
    client.scene.evaluate().unwrap();
    client.write("paint.png", four_color_png());
    assert_eq!(client.scene.reload().unwrap(), ["paint", "box", "picture"]);
    let drawn = nestwire::EvaluatedScene::of(&mut client.scene).unwrap().items[0].material.clone().unwrap();
    for material in [client.material("paint", "material"), drawn] {
        assert_eq!(material.textures().next().unwrap().image.as_ref().unwrap().bytes(), four_color_png());
    }
}
