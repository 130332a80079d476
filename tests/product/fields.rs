//! Fields, and the modifiers that make copies by them.

use crate::support::*;
use nestwire::glam::DVec3;
use serde_json::{Value as Json, json};

const ROW: &str = r#"Mesh m {"mesh": {"positions": [[0, 0, 0], [1, 0, 0], [1, 0, 2]], "lines": [[0, 1, 2]]}}"#;

/// The values of an output on the points of `m`, which `object` makes.
fn read_on(object: &str, value_type: &str, nodes: &str, output: &str) -> Json {
    let mut client = Client::with(&format!(
        "StoreAttribute keep {{\"type\": \"{value_type}\"}}\n {object}\n{nodes}\n{output} -> keep.value"
    ));
    assert_eq!(client.errors(), [""; 0]);
    client.mesh("m")["attributes"]["value"].take()
}

fn origins(client: &mut Client, node: &str) -> Vec<DVec3> {
    let copies = client.call("objects", json!({}));
    let own = copies.as_array().unwrap().iter().filter(|copy| copy["node"] == node);
    own.map(|copy| DVec3::from_slice(&numbers(&copy["world"])[12..])).collect()
}

#[test]
fn elements_know_their_place_their_index_and_their_neighbours() {
    assert_near!(read_on(ROW, "Vec3", "Position p", "p.position"), [0, 0, 0, 1, 0, 0, 1, 0, 2]);
    assert_near!(read_on(ROW, "Float", "Index i", "i.index"), [0, 1, 2]);
    assert_near!(read_on(ROW, "Float", "AlongCurve a", "a.length"), [0, 1, 3]);
    assert_near!(
        read_on(ROW, "Vec3", "AlongCurve a", "a.tangent"),
        [1, 0, 0, 0.5f64.sqrt(), 0, 0.5f64.sqrt(), 0, 0, 1]
    );
    assert_near!(read_on("Grid m", "Vec3", "Normal n", "n.normal"), vec![[0, 1, 0]; 4]);
    assert_near!(read_on(ROW, "Float", "Attribute a {\"name\": \"none\"}", "a.exists"), [0, 0, 0]);
    let next = "Position p\nIndex i\nMath plus {\"b\": 1}\nAtIndex at {\"type\": \"Vec3\"}\np.position -> at.field\ni.index -> plus.a\nplus.value -> at.index";
    assert_near!(read_on(ROW, "Vec3", next, "at.value"), [1, 0, 0, 1, 0, 2, 1, 0, 2]);
}

#[test]
fn every_operation_gives_on_a_field_what_it_gives_on_a_single_value() {
    let kinds = Client::new().call("kinds", json!({}));
    for (kind, input, output, others) in [
        ("Math", "a", "value", json!({ "b": 0.75 })),
        ("Compare", "a", "value", json!({ "b": 0.5 })),
        ("VectorMath", "a", "vector", json!({ "b": [1, 2, -3] })),
        ("VectorMath", "a", "value", json!({ "b": [1, 2, -3] })),
        ("MapRange", "number", "value", json!({ "from_max": 0.7, "to_min": 3 })),
        ("Mix", "factor", "value", json!({ "a": 2, "b": 10 })),
        ("Ramp", "factor", "value", json!({})),
        ("Expression", "a", "vector", json!({ "formula": "vec(a, sin(90 * a), 1) * 2" })),
    ] {
        let inputs = &kinds.as_array().unwrap().iter().find(|own| own["name"] == kind).unwrap()["inputs"];
        let choice = inputs.as_array().unwrap().iter().find(|own| own["choices"].is_array() && own["name"] != "type");
        for chosen in choice.map_or(vec![Json::Null], |own| own["choices"].as_array().unwrap().clone()) {
            let mut inputs = others.clone();
            choice.inspect(|own| inputs[own["name"].as_str().unwrap()] = chosen);
            let mut single = Client::with(&format!("{kind} it {inputs}")).after([set(&format!("it.{input}"), 0.5)]);
            let wanted = single.get(&format!("it.{output}"));
            let wanted = wanted.as_bool().map_or(wanted, |holds| json!(u8::from(holds)));
            let nodes =
                format!("{kind} it {inputs}\nRandom half {{\"min\": 0.5, \"max\": 0.5}}\nhalf.value -> it.{input}");
            let values =
                read_on(ROW, if wanted.is_array() { "Vec3" } else { "Float" }, &nodes, &format!("it.{output}"));
            assert_near!(values[1], wanted);
        }
    }
}

#[test]
fn a_field_is_refused_where_one_value_is_needed_however_it_gets_there() {
    let mut client = Client::with(
        "Noise noise\nMath m\nBox b\nm.value -> b.size\nModule pass\n Parameter p\n Output o\nInstance i\npass.object -> i.module\np.value -> o.value",
    );
    assert_has(
        &client.refused("type", wire("noise.value", "b.position")),
        "noise.value gives a field, but b.position takes a single Vec3",
    );
    assert_has(&client.refused("type", wire("noise.value", "m.a")), "b.size");
    client.run(wire("noise.value", "i.p"));
    client.refused("type", wire("i.o", "b.position"));
    client.run(batch([
        add("Displace", "d", "scene", json!({})),
        add("Grid", "g", "d", json!({})),
        wire("i.o", "d.amount"),
    ]));
    let through_module = client.points("g");
    client.run(wire("noise.value", "d.amount"));
    assert!(client.points("g") == through_module && through_module[0].y != 0.0);
}

#[test]
fn noise_is_bounded_smooth_and_seeded_and_random_is_even() {
    let line = "CurveLine m {\"end\": [100, 37, 11], \"segments\": 19999}";
    let of = |node: &str, output: &str| numbers(&read_on(line, "Float", node, output));
    let mean = |all: &[f64]| all.iter().sum::<f64>() / all.len() as f64;
    let noise = of("Noise n", "n.value");
    assert!(
        mean(&noise).abs() < 0.05
            && noise.iter().any(|&value| value > 0.4)
            && noise.iter().all(|value| value.abs() <= 1.0)
    );
    assert!(noise.windows(2).all(|pair| (pair[0] - pair[1]).abs() < 0.03));
    assert!(noise == of("Noise n", "n.value") && noise != of("Noise n {\"seed\": 1}", "n.value"));
    let random = of("Random r {\"min\": 2, \"max\": 4}", "r.value");
    assert!(
        (mean(&random) - 3.0).abs() < 0.02
            && (mean(&Vec::from_iter(random.iter().map(|own| (own - 3.0).powi(2)))) - 1.0 / 3.0).abs() < 0.01
    );
    let dice = of("Random r {\"min\": 1, \"max\": 6, \"type\": \"Int\"}", "r.value");
    assert!(
        (1..=6).all(|face| (dice.iter().filter(|&&own| own == f64::from(face)).count() as f64 / 20000.0 - 1.0 / 6.0)
            .abs()
            < 0.01)
    );
    let distances = of("CellNoise c", "c.distance");
    let sites = numbers(&read_on(line, "Vec3", "CellNoise c", "c.site"));
    let sites = Vec::from_iter(sites.chunks(3).map(DVec3::from_slice));
    for (index, point) in Client::with(line).points("m").into_iter().enumerate().step_by(97) {
        assert_within(
            &json!(sites.iter().map(|site| site.distance(point)).fold(f64::MAX, f64::min)),
            json!(distances[index]),
            1e-4,
        );
    }
}

#[test]
fn images_and_other_geometry_are_read_where_they_stand() {
    let block = r#"Box block {"size": 2, "position": [0, -3, 0]}"#;
    let moved = ROW.replace("}}", "}, \"position\": [0.5, 1, 0]}");
    let near = format!("{block}\nProximity p\nblock.geometry -> p.target");
    assert_near!(read_on(&moved, "Float", &near, "p.distance"), [3, 9.25f64.sqrt(), 10.25f64.sqrt()]);
    let ray = format!("{block}\nRaycast r\nblock.geometry -> r.target");
    assert_near!(read_on(&moved, "Float", &ray, "r.hit"), [1, 0, 0]);
    assert_near!(read_on(&moved, "Float", &ray, "r.distance")[0], 3);
    assert_near!(read_on(&moved, "Vec3", &ray, "r.position")[0], [0, -3, 0]);
    assert_near!(read_on(&moved, "Vec3", &ray, "r.normal")[0], [0, 1, 0]);
    let folder = Client::new();
    let path = json!(folder.write("four.png", four_color_png()));
    let corners = r#"Mesh m {"mesh": {"positions": [[0.25, 0.25, 0], [0.75, 0.25, 0], [0.25, 0.75, 0]]}}"#;
    let image = format!("Texture t {{\"image\": {path}}}\nSampleImage s\nt.texture -> s.texture");
    assert_near!(read_on(corners, "Color", &image, "s.color"), [1, 0, 0, 1, 0, 1, 0, 1, 0, 0, 1, 1]);
    let mut aimed =
        Client::with("AlignRotation a {\"direction\": [3, 0, 4], \"axis\": \"Z\"}\nGroup g\na.rotation -> g.rotation");
    assert_near!(aimed.matrix("g.world").z_axis.to_array(), [0.6, 0, 0.8]);
}

#[test]
fn an_array_makes_rows_and_rings_of_copies_that_know_their_index() {
    let mut client = Client::with(
        "Array a {\"count\": 4, \"step\": [0, 1, 0], \"turn\": [0, 90, 0], \"start\": [2, 0, 0]}\n Box b\nIndex i\ni.index -> a.copy_scale",
    );
    assert_near!(
        Vec::from_iter(origins(&mut client, "b").iter().map(DVec3::to_array)),
        [2, 0, 0, 0, 1, -2, -2, 2, 0, 0, 3, 2]
    );
    assert_near!(client.area_and_volume()[1], 1 + 8 + 27);
    assert_eq!(client.gltf_json("ring.gltf")["meshes"].as_array().unwrap().len(), 1);
}

const STREWN: &str = r#"
    Module pebble
        Parameter size {"default": 0.1}
        Box stone
    Scatter strew {"count": 4000}
        Mesh land {"mesh": {"positions": [[0, 0, 0], [0, 0, 1], [1, 0, 1], [1, 0, 0], [4, 0, 1], [4, 0, 0]], "faces": [[0, 1, 2, 3], [3, 2, 4, 5]]}}
    Position at
    Split parts
    at.position -> parts.vector
    size.value -> stone.size
    pebble.object -> strew.module"#;

#[test]
fn scattering_is_even_by_area_and_follows_a_density_and_a_least_distance() {
    let mut client = Client::with(STREWN);
    let left_of =
        |points: &[DVec3], x: f64| points.iter().filter(|point| point.x < x).count() as f64 / points.len() as f64;
    let even = origins(&mut client, "stone");
    assert!(
        even.len() == 4000 && (left_of(&even, 1.0) - 0.25).abs() < 0.01 && (left_of(&even, 0.5) - 0.125).abs() < 0.02
    );
    client
        .run(batch([set("strew.by", "Density"), add("Math", "times", "scene", json!({ "op": "Multiply", "b": 500 }))]));
    client.run(batch([wire("parts.x", "times.a"), wire("times.value", "strew.density")]));
    let graded = origins(&mut client, "stone");
    assert!(graded.len().abs_diff(4000) < 200 && (left_of(&graded, 2.0) - 0.25).abs() < 0.03);
    client.run(set("strew.min_distance", 0.2));
    let spaced = origins(&mut client, "stone");
    assert!(spaced.len() > 50 && spaced.iter().all(|a| spaced.iter().all(|b| a == b || a.distance(*b) > 0.2)));
}

#[test]
fn an_edit_of_the_module_does_not_scatter_again_and_equal_parameters_share_a_mesh() {
    let mut client = Client::with(STREWN).after([add("Math", "floor", "scene", json!({ "op": "Ceiling" }))]);
    client.run(batch([wire("parts.x", "floor.a"), wire("floor.value", "strew.size"), set("strew.count", 40)]));
    let volume: f64 = origins(&mut client, "stone").iter().map(|origin| origin.x.ceil().powi(3)).sum();
    assert_within(&client.area_and_volume()[1], json!(volume), 1e-3);
    assert_eq!(client.gltf_json("strewn.gltf")["meshes"].as_array().unwrap().len(), 1 + 4);
    client.run(set("stone.rotation", 20));
    assert_eq!(client.ran(), 0);
    client.apply_lawfully("strew");
}

#[test]
fn points_choose_their_module_and_copies_turn_along_a_curve() {
    let mut client = Client::with(
        r#"
        Module round
            Sphere ball
        Box block {"visible": false, "position": [9, 9, 9]}
        InstanceOnPoints posts {"align": "Tangent"}
            CurveLine path {"end": [0, 0, 4], "segments": 4}
        Index i
        round.object -> posts.module
        block.object -> posts.module
        i.index -> posts.choice"#,
    );
    let depths = ["ball", "block"].map(|node| Vec::from_iter(origins(&mut client, node).iter().map(|origin| origin.z)));
    assert_near!(depths, [0, 2, 4, 1, 3]);
    assert_near!(numbers(&client.call("objects", json!({}))[0]["world"])[..3], [0, 0, 1]);
}

#[test]
fn repeat_passes_each_object_through_a_module_that_many_times() {
    let mut client = Client::with(
        r#"
        Module grow
            Parameter shape {"type": "Geometry"}
            Parameter iteration
            Parameter rate {"default": 1}
            Expression step {"formula": "(a + 1) * b"}
            Extrude out
                Reference given
            Output result {"type": "Geometry"}
        Repeat again {"count": 3}
            Box b
        shape.value -> given.source
        iteration.value -> step.a
        rate.value -> step.b
        step.value -> out.distance
        out.geometry -> result.value
        grow.object -> again.module"#,
    );
    client.run(set("again.rate", 0.5));
    assert_within(&client.stats()["bounds"][1], json!([3.5, 3.5, 3.5]), 1e-3);
    client.run(set("again.count", 4));
    assert!(client.ran() <= 8, "the earlier passes are kept");
    client.run(remove("result"));
    assert_has(&client.errors().concat(), "again: `grow` needs a Parameter and an Output of the type Geometry");
    client.call("undo", json!({}));
    client.apply_lawfully("again");
}

#[test]
fn work_is_shared_by_equal_geometry_and_a_move_runs_it_only_if_a_field_reads_the_place() {
    let mut client = Client::with(
        "Box source\nSubdivide s\n Reference a\n Reference b\nsource.geometry -> a.source\nsource.geometry -> b.source",
    );
    assert_eq!(client.ran(), 1 + 2 + 1);
    client.run(batch([
        add("Proximity", "near", "scene", json!({})),
        add("Displace", "d", "scene", json!({})),
        add("Grid", "g", "d", json!({})),
    ]));
    client.run(batch([wire("source.geometry", "near.target"), wire("near.distance", "d.amount")]));
    client.ran();
    client.run(set("a.position", 4));
    assert_eq!(client.ran(), 0);
    client.run(set("g.position", [0, 4, 0]));
    assert_eq!((client.ran(), client.points("g")[0].y), (1, 7.5));
}

#[test]
fn the_number_of_threads_changes_no_bit() {
    let client = Client::with(STREWN).after([
        add("Displace", "hills", "strew", json!({})),
        add("Grid", "g", "hills", json!({ "columns": 200, "rows": 200 })),
    ]);
    let client = client.after([
        add("Noise", "n", "scene", json!({ "octaves": 3 })),
        wire("n.value", "hills.amount"),
        set("strew.count", 20000),
    ]);
    client.write("scene.ron", client.saved());
    let files = [1, 3].map(|threads| {
        assert_eq!(
            crate::command_line::nestwire(&client, &format!("export scene.ron -o out.glb --threads {threads}")).0,
            0
        );
        std::fs::read(client.path("out.glb")).unwrap()
    });
    assert!(files[0] == files[1]);
}

#[test]
fn a_formula_compares_sines_on_elements_as_it_does_for_a_single_value() {
    let mut client = Client::with("PointCloud cloud {\"count\": 300}\nExpression single");
    for formula in ["cos(15 * a) >= 0.5", "round(sin(15 * a))", "floor(min(abs(tan(15 * a + 45)), 9))"] {
        client.run(set("single.formula", formula));
        let on_points = client.formula(&formula.replace("* a", "* index"), "Points of cloud");
        for (index, value) in on_points.into_iter().enumerate() {
            client.run(set("single.a", index));
            assert_eq!(client.get("single.value").as_f64(), Some(value), "{formula} of {index}");
        }
    }
}
