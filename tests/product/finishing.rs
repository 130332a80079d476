//! Hard-surface finish: Dissolve, Inset and weighted normals.

use crate::solids::*;
use crate::support::*;
use nestwire::glam::DVec3;
use serde_json::json;

#[test]
fn dissolve_gives_a_triangulated_solid_its_faces_back() {
    let fine = "Transform tilt {\"rotation\": 31}\n Subdivide s {\"levels\": 2, \"crease\": 1}\n  Cylinder c {\"segments\": 12}";
    let mut client = over_export(&mut Client::with(fine), "fine.stl", "Dissolve it");
    assert_shippable(&mut client, 2.0 * polygon(12.0, 1.0), 1e-4);
    assert_near!(json!([client.stats()["faces"], client.stats()["vertices"]]), [14, 24]);
}

#[test]
fn dissolve_leaves_holes_curves_and_seams() {
    let washer = "Boolean cut {\"operation\": \"Difference\"}\n  Box b {\"size\": [4, 1, 4]}\n  Cylinder c";
    let mut client = Client::with(&format!("Dissolve it\n {washer}"));
    assert_shippable(&mut client, 16.0 - polygon(32.0, 1.0), 1e-4);
    assert_eq!(client.stats()["faces"], 4 + 32 + 2 * 2, "a face with a hole takes two n-gons");
    let mut disc = Client::with("Dissolve it {\"angle\": 5}\n Fill f\n  CurveCircle c {\"segments\": 720}");
    assert_within(&json!([disc.stats()["vertices"], disc.area_and_volume()[0]]), json!([66, 3.137]), 1e-3);
    let mut painted = Client::with(
        r#"
        Dissolve it
            SetMaterial paint {"paint": [1, 0, 0]}
                Grid g {"columns": 5, "rows": 5}
        Position at
        Expression e {"formula": "u.x > 0"}
        at.position -> e.u
        e.holds -> paint.mask"#,
    );
    assert_near!(json!([painted.stats()["faces"], painted.stats()["vertices"]]), [2, 6]);
}

/// The area of the faces that have `top`.
fn top_area(client: Client) -> f64 {
    let mut tops = client.after([
        add("Delete", "rest", "scene", json!({})),
        add("Attribute", "side", "scene", json!({ "name": "side" })),
        wire("it.object", "rest.Input0"),
        wire("side.value", "rest.mask"),
    ]);
    numbers(&tops.area_and_volume())[0]
}

#[test]
fn a_region_has_one_frame_however_it_is_cut_up() {
    let inset = r#"Inset it {"width": 0.3, "individual": false}"#;
    let mut coarse = Client::with(&format!("{inset}\n Grid g {{\"size\": [2, 2], \"columns\": 3, \"rows\": 3}}"));
    assert_eq!(coarse.stats()["faces"], 4 + 8);
    assert_near!(top_area(coarse), 1.4 * 1.4);
    let mut fine =
        Client::with(&format!("{inset}\n Triangulate t\n  Grid g {{\"size\": [2, 2], \"columns\": 21, \"rows\": 17}}"));
    assert_eq!(fine.warnings(), [""; 0]);
    assert_near!(fine.area_and_volume()[0], 4);
    assert_near!(top_area(fine), 1.4 * 1.4);
}

#[test]
fn a_region_of_a_solid_is_sunk_within_its_frame() {
    let mut client = Client::with(
        r#"
        Inset it {"width": 0.25, "distance": -0.3, "individual": false}
            Triangulate t
                Box b
        Position at
        Expression e {"formula": "u.y > 0.49"}
        at.position -> e.u
        e.holds -> it.mask"#,
    );
    assert_shippable(&mut client, 1.0 - 0.1 * (1.0 + 0.5 + 0.25), 1e-5);
}

#[test]
fn an_inset_stops_before_it_turns_inside_out() {
    let shapes =
        ["Rectangle r", "Polygon p {\"points\": [[0, 0], [4, 0], [4, 2], [2, 0.2], [0, 2]]}", "Fill f\n  Text t"];
    for (shape, individual) in shapes.into_iter().flat_map(|shape| [(shape, true), (shape, false)]) {
        let mut client = Client::with(&format!("Inset it {{\"width\": 3, \"individual\": {individual}}}\n {shape}"));
        assert_has(&client.warnings().concat(), "no room");
        // A face that had turned over would be counted twice.
        assert_within(&client.area_and_volume()[0], Client::with(shape).area_and_volume()[0].take(), 1e-4);
    }
}

#[test]
fn a_solid_that_comes_to_cross_itself_says_so() {
    for modifier in [r#"Solidify it {"thickness": 0.7}"#, r#"Extrude it {"distance": -0.8, "individual": true}"#] {
        assert_has(&Client::with(&format!("{modifier}\n Torus t")).warnings().concat(), "it: the result has");
    }
}

#[test]
fn weighted_normals_keep_large_faces_flat_however_they_are_cut_up() {
    let normals = |between: &str| {
        let outline = format!(
            "Normals n {{\"shading\": \"Weighted\"}}\n {between}\n  Bevel b {{\"width\": 0.03, \"segments\": 3}}\n   Box box"
        );
        let corners = corners_with(&mut Client::with(&outline), "box", "normal");
        let on_top = corners.into_iter().filter(|(position, _)| position.y == 0.5);
        Vec::from_iter(on_top.map(|(_, normal)| DVec3::from_slice(&normal).angle_between(DVec3::Y).to_degrees()))
    };
    let whole = normals("Group g");
    assert!(whole.len() == 16 && whole.iter().all(|&lean| lean < 0.5), "{whole:?}");
    assert!(normals("Triangulate t").iter().all(|lean| (lean - whole[0]).abs() < 1e-2));
}

#[test]
fn a_point_on_a_straight_side_does_not_hold_an_inset_back() {
    let mut client = Client::with("Inset it\n Polygon p {\"points\": [[0, 0], [0.01, 0], [2, 0], [2, 2], [0, 2]]}");
    assert_eq!(client.warnings(), [""; 0]);
    assert_near!(top_area(client), 1.8 * 1.8);
}

#[test]
fn dissolve_leaves_no_crease_in_a_smooth_surface() {
    let mut client =
        Client::with("Triangulate t\n Dissolve it {\"angle\": 10}\n  Sphere ball {\"segments\": 48, \"rings\": 24}");
    assert!(client.warnings().is_empty() && client.is_sound("it"));
    let points = client.points("ball");
    for face in numbers(&client.mesh("ball")["faces"]).as_chunks::<3>().0 {
        let [a, b, c] = face.map(|point| points[point as usize]);
        assert!((b - a).cross(c - a).angle_between(a + b + c).to_degrees() < 31.0);
    }
}

#[test]
fn dissolve_spares_the_faces_that_it_would_tear() {
    let nut = r#"
        Bevel round {"width": 0.3, "segments": 3}
            Boolean both {"operation": "Intersection"}
                Cylinder hex {"radius": 10, "height": 8, "segments": 6}
                Sphere ball {"radius": 10.1, "segments": 48, "rings": 32}"#;
    let before = Client::with(nut).stats()["faces"].as_u64().unwrap();
    let mut client = Client::with(&format!("Dissolve it {{\"angle\": 20}}{nut}"));
    assert!(client.is_sound("it"), "{}", client.health("it"));
    assert!(client.stats()["faces"].as_u64().unwrap() < before * 3 / 4);
}

#[test]
fn a_closed_mesh_that_was_not_sound_does_not_open_without_a_word() {
    // A pyramid whose faces share no points, with one of them twice. Its base has a corner that is nearly straight.
    let base = [[0.0, 0.0, 0.0], [1.0, 0.0, -0.02], [2.0, 0.0, 0.0], [2.0, 0.0, 2.0], [0.0, 0.0, 2.0]];
    let sides = [0, 1, 2, 3, 4, 4].map(|at| [base[(at + 1) % 5], base[at], [1.0, 1.0, 1.0]]);
    let mut inputs = soup(&sides);
    inputs["mesh"]["positions"].as_array_mut().unwrap().extend(base.map(|point| json!(point)));
    inputs["mesh"]["faces"].as_array_mut().unwrap().push(json!([18, 19, 20, 21, 22]));
    let warnings = Client::with(&format!("Dissolve it {{\"angle\": 5}}\n Mesh m {inputs}")).warnings().concat();
    assert_has(&warnings, "the result has 3 open edges");
    assert_has(&warnings, "its input is not sound either");
}
