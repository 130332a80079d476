//! What outlines enclose, for Fill, Sweep, Lathe and Extrude.

use crate::solids::*;
use crate::support::*;
use fastrand::Rng;
use serde_json::json;
use std::f64::consts::TAU;

/// Asserts the area that a rule fills, by the sound solid that it extrudes to.
#[track_caller]
fn assert_fills(rule: &str, outlines: &[Vec<[f64; 2]>], area: f64) {
    let outline = format!(
        "Extrude e {{\"distance\": 1, \"base\": true}}\n Fill f {{\"rule\": \"{rule}\"}}\n  Mesh m {}",
        rings(outlines)
    );
    assert_shippable(&mut Client::with(&outline), area, 1e-4);
}

fn backward(mut ring: Vec<[f64; 2]>) -> Vec<[f64; 2]> {
    ring.reverse();
    ring
}

#[test]
fn holes_may_stand_in_a_row_or_touch() {
    let plate = square(0.0, 0.0, 7.0, 4.0);
    let with =
        |holes: &[Vec<[f64; 2]>], area| assert_fills("Nested", &[std::slice::from_ref(&plate), holes].concat(), area);
    with(&[1.0, 3.0, 5.0].map(|x| square(x, 1.0, x + 1.0, 2.0)), 25.0);
    with(&[square(1.0, 1.0, 2.0, 2.0), square(2.0, 2.0, 3.0, 3.0)], 26.0);
    with(&[square(1.0, 1.0, 2.0, 2.0), square(2.0, 0.5, 3.0, 3.0)], 24.5);
    with(&[square(1.0, 1.0, 3.0, 3.0), square(2.0, 2.0, 4.0, 3.5)], 22.0);
    with(&[vec![[0.0, 2.0], [1.0, 1.0], [1.0, 3.0]]], 27.0);
    with(&[square(0.0, 1.0, 1.0, 2.0)], 27.0);
    with(std::slice::from_ref(&plate), 28.0);
}

#[test]
fn each_rule_has_its_answer_where_outlines_cross() {
    let [a, b] = [square(0.0, 0.0, 2.0, 2.0), square(1.0, 1.0, 3.0, 3.0)];
    let inner = square(0.5, 0.5, 1.0, 1.0);
    let eight = vec![[0.0, 0.0], [2.0, 2.0], [2.0, 0.0], [0.0, 2.0]];
    for (rule, areas) in [("Nested", [7.0, 7.0, 3.75]), ("EvenOdd", [6.0, 6.0, 3.75]), ("NonZero", [7.0, 6.0, 4.0])] {
        for (other, area) in [b.clone(), backward(b.clone()), inner.clone()].into_iter().zip(areas) {
            assert_fills(rule, &[a.clone(), other], area);
        }
        assert_fills(rule, std::slice::from_ref(&eight), 2.0);
    }
    let bar = square(-1.0, 1.25, 4.0, 1.75);
    assert_fills("Nested", &[square(0.0, 0.0, 3.0, 3.0), square(1.0, 1.0, 2.0, 2.0), bar], 8.0 + 0.5 + 1.0);
}

/// The area within outlines by the even-odd rule or the nonzero one, slice by slice.
fn sliced_area(outlines: &[Vec<[f64; 2]>], is_even_odd: bool) -> f64 {
    let sides = Vec::from_iter(outlines.iter().flat_map(|ring| ring.iter().zip(ring.iter().cycle().skip(1))));
    let width_at = |y: f64| {
        let crossing = sides.iter().filter(|(from, to)| (from[1] < y) != (to[1] < y));
        let placed =
            crossing.map(|(from, to)| (from[0] + (y - from[1]) / (to[1] - from[1]) * (to[0] - from[0]), to[1] > y));
        let mut crossings = Vec::from_iter(placed);
        crossings.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut winding = 0;
        let stretches = crossings.array_windows().filter(|[(_, rises), _]| {
            winding += if *rises { 1 } else { -1 };
            if is_even_odd { winding % 2 != 0 } else { winding != 0 }
        });
        stretches.map(|[from, to]| to.0 - from.0).sum::<f64>()
    };
    (0..2400).map(|slice| width_at((f64::from(slice) + 0.5) / 400.0) / 400.0).sum()
}

#[test]
fn any_scribble_fills_to_its_area_and_extrudes_to_a_sound_solid() {
    for seed in seeds(0..40) {
        let mut chance = Rng::with_seed(seed);
        // On a grid, sides overlap and run through points.
        let coordinate = |chance: &mut Rng| if seed % 2 == 0 { f64::from(chance.u8(..7)) } else { chance.f64() * 6.0 };
        let ring =
            |chance: &mut Rng| Vec::from_iter((0..chance.u8(3..9)).map(|_| [(); 2].map(|()| coordinate(chance))));
        let outlines = Vec::from_iter((0..3).map(|_| ring(&mut chance)));
        for rule in ["EvenOdd", "NonZero"] {
            let turn = if seed % 4 < 2 { 0 } else { 37 };
            let mut client = Client::with(&format!(
                "Extrude e {{\"distance\": -1, \"base\": true}}\n Fill f {{\"rule\": \"{rule}\"}}\n  Join j\n   CurveLine first\n   Transform t {{\"rotation\": {turn}}}\n    Mesh m {}",
                rings(&outlines)
            ));
            println!("seed {seed}, {rule}");
            assert_shippable(&mut client, sliced_area(&outlines, rule == "EvenOdd"), 2e-3);
        }
    }
}

#[test]
fn curves_in_other_planes_are_filled_by_themselves() {
    let mut client = Client::with(
        r#"
        Fill f
            Join j
                CurveCircle large {"radius": 2}
                CurveCircle above {"position": [0, 1, 0]}
                CurveCircle upright {"rotation": [90, 0, 0]}"#,
    );
    assert_near!(client.area_and_volume()[0], polygon(32.0, 1.0) * 6.0);
    assert_has(&Client::with("Fill f\n CurveLine l").warnings().concat(), "enclose nothing");
}

#[test]
fn a_filled_outline_has_the_corners_that_a_scatter_on_it_has_always_had() {
    let faces = |points: &str| {
        Client::with(&format!("Fill f\n Polyline l {{\"points\": {points}, \"closed\": true}}")).mesh("l")["faces"]
            .take()
    };
    assert_eq!(faces("[[0, 0], [3, 0], [3, 2], [0, 2]]"), json!([[0, 1, 2, 3]]));
    assert_eq!(faces("[[0, 0], [0, 2], [3, 2], [3, 0]]"), json!([[3, 2, 1, 0]]));
}

#[test]
fn fill_says_so_if_it_leaves_out_a_part_of_a_curve_that_is_not_flat() {
    assert_has(&Client::with("Fill f\n Helix h {\"turns\": 3}").warnings().concat(), "not flat");
    assert_eq!(Client::with("Fill f\n Helix h {\"turns\": 0.7, \"height\": 0.2}").warnings(), [""; 0]);
}

#[test]
fn a_polygon_of_many_corners_is_cut_into_triangles_that_cover_it() {
    let corner = |at: u32| {
        let (sin, cos) = (TAU * f64::from(at) / 3000.0).sin_cos();
        [cos, sin].map(|share| share * if at.is_multiple_of(2) { 1.0 } else { 0.5 })
    };
    let mut client =
        Client::with(&format!("Triangulate t\n Fill f\n  Mesh m {}", rings(&[(0..3000).map(corner).collect()])));
    assert_near!(json!([client.stats()["faces"], client.area_and_volume()[0]]), [2998, polygon(3000.0, 1.0) / 2.0]);
}

#[test]
fn a_swept_or_turned_profile_has_its_holes() {
    let section = rings(&[square(1.0, 0.0, 2.0, 1.0), square(1.2, 0.2, 1.8, 0.8), square(1.9, 0.4, 2.5, 0.6)]);
    let pipe = format!(
        "Sweep s\n CurveLine run {{\"end\": [0, 0, 3]}}\nGroup hidden {{\"visible\": false}}\n Mesh m {section}\nm.geometry -> s.profile"
    );
    assert_shippable(&mut Client::with(&pipe), 3.0 * (0.64 + 0.1), 1e-5);
    let ring = |inner: f64, outer: f64, height: f64| (polygon(32.0, outer) - polygon(32.0, inner)) * height;
    let volume = ring(1.0, 2.0, 1.0) - ring(1.2, 1.8, 0.6) + ring(2.0, 2.5, 0.2);
    for (inputs, share) in
        [("{}", 1.0), (r#"{"angle": 90, "segments": 8}"#, 0.25), (r#"{"angle": -90, "segments": 8}"#, 0.25)]
    {
        assert_shippable(&mut Client::with(&format!("Lathe l {inputs}\n Mesh m {section}")), volume * share, 1e-4);
    }
    let flask = "Lathe l\n Join j\n  Polyline a {\"points\": [[0, 0], [2, 0], [2, 3], [0, 3]]}\n  Polyline b {\"points\": [[0, 1], [1, 1], [1, 2], [0, 2]]}";
    assert_shippable(&mut Client::with(flask), ring(0.0, 2.0, 3.0) - ring(0.0, 1.0, 1.0), 1e-4);
    assert_has(&Client::with("Lathe l\n Rectangle r").warnings().concat(), "crosses the axis");
    assert_has(&Client::with("Lathe l\n CurveCircle c").warnings().concat(), "sweeps no area");
}

#[test]
fn a_sweeps_uvs_can_count_metres() {
    let most = |uvs: &str| {
        let mut client = Client::with(&format!(
            "Sweep s {{\"radius\": 0.5, \"caps\": false, \"uvs\": \"{uvs}\"}}\n CurveLine run {{\"end\": [0, 0, 3]}}"
        ));
        let corners = corners_with(&mut client, "run", "uv");
        [0, 1].map(|axis| corners.iter().map(|(_, uv)| uv[axis]).fold(0.0, f64::max))
    };
    assert_near!([most("Share"), most("Length")], [1, 1, 16.0 * (TAU / 32.0).sin(), 3]);
}

#[test]
fn an_extrusion_faces_outward_either_way_and_unites_what_overlaps() {
    for distance in [2, -2] {
        let extruded =
            |inner: &str| Client::with(&format!("Extrude e {{\"distance\": {distance}, \"base\": true}}\n {inner}"));
        assert_shippable(&mut extruded("Grid g {\"columns\": 4}"), 2.0, 1e-5);
        assert_shippable(&mut extruded("CurveCircle c"), 2.0 * polygon(32.0, 1.0), 1e-5);
        assert_shippable(&mut extruded("Array a {\"count\": 2, \"step\": [0.5, 0.5, 0]}\n  Rectangle r"), 3.5, 1e-5);
        assert_shippable(&mut extruded("Array a {\"count\": 2, \"step\": [1, 1, 0]}\n  Rectangle r"), 4.0, 1e-4);
    }
}

#[test]
fn every_letter_of_two_fonts_extrudes_to_a_sound_solid() {
    let letters =
        Vec::from_iter((' '..='\u{52f}').chain('\u{2010}'..='\u{25ff}').filter(|letter| !letter.is_control()));
    let mut client = Client::with("Extrude e {\"base\": true}\n Fill f\n  Text t {\"segments\": 2}");
    for (name, font) in [("a.ttf", epaint_default_fonts::UBUNTU_LIGHT), ("b.ttf", epaint_default_fonts::HACK_REGULAR)] {
        client.run(set("t.font", json!(client.write(name, font))));
        for line in letters.chunks(64) {
            client.run(set("t.text", String::from_iter(line.iter().flat_map(|&letter| [letter, ' ']))));
            assert!(client.errors().is_empty() && client.is_sound("e"), "{name}: {line:?} has {}", client.health("e"));
        }
    }
}

#[test]
fn letters_are_holes_in_a_plate_around_them() {
    let area = |outline: &str| numbers(&Client::with(outline).area_and_volume())[0];
    let letters = area("Fill f\n Text t {\"text\": \"B8\"}");
    assert_near!(
        area("Fill f\n Join j\n  Rectangle r {\"size\": [4, 4], \"filled\": false}\n  Text t {\"text\": \"B8\"}"),
        16.0 - letters
    );
}

#[test]
fn a_lathe_turns_each_profile_where_it_stands() {
    let wedge = (polygon(32.0, 2.0) - polygon(32.0, 1.0)) / 8.0;
    let ring = "Lathe l {\"angle\": 45, \"segments\": 4}\n Array a {\"count\": 6, \"step\": 0, \"turn\": [0, 60, 0]}";
    assert_shippable(
        &mut Client::with(&format!("{ring}\n  Mesh m {}", rings(&[square(1.0, 0.0, 2.0, 1.0)]))),
        6.0 * wedge,
        1e-5,
    );
    let mirrored = rings(&[square(0.0, 0.0, 2.0, 1.0), square(-1.0, 1.0, 0.0, 2.0)]);
    let mut both = Client::with(&format!("Lathe l {{\"angle\": 90, \"segments\": 8}}\n Mesh m {mirrored}"));
    assert_shippable(&mut both, (polygon(32.0, 2.0) + polygon(32.0, 1.0)) / 4.0, 1e-5);
    let mut hourglass = Client::with("Lathe l\n Polyline p {\"points\": [[0, 0], [1, 0], [0, 1], [1, 2], [0, 2]]}");
    assert_shippable(&mut hourglass, 2.0 * polygon(32.0, 1.0) / 3.0, 1e-5);
}

#[test]
fn a_ring_that_is_seen_edge_on_still_makes_a_ribbon() {
    let faces = |more: &str| {
        Client::with(&format!("Lathe l\n Join j\n  Rectangle r {{\"position\": [2, 0, 0], \"filled\": false}}{more}"))
            .stats()["faces"]
            .take()
    };
    assert_eq!([faces(""), faces("\n  CurveCircle c {\"position\": [3, 2, 0]}")], [4 * 32, 36 * 32]);
}

#[test]
fn a_sheet_that_touches_itself_keeps_its_faces_when_it_is_extruded() {
    let mut client = Client::with(
        r#"
        Extrude e {"distance": 1, "base": true}
            Delete cells
                Grid g {"size": [6, 6], "columns": 7, "rows": 7}
        Position at
        Expression diagonal {"formula": "max(abs(u.x), 9 * abs(u.x - u.z)) < 1"}
        at.position -> diagonal.u
        diagonal.holds -> cells.mask"#,
    );
    assert_shippable(&mut client, 34.0, 1e-4);
    assert_eq!(client.stats()["faces"], 2 * 34 + 24 + 8);
}

#[test]
fn an_extrusion_that_is_no_solid_says_so() {
    let warnings = |outline: &str| Client::with(outline).warnings().concat();
    assert_has(&warnings("Extrude e {\"distance\": 0, \"base\": true}\n Grid g"), "the result has");
    let overlapping =
        "Extrude e {\"base\": true}\n Array a {\"step\": [0.3, 0, 0.2]}\n  Grid g {\"rows\": 3, \"columns\": 3}";
    assert_has(&warnings(overlapping), "faces overlap");
    let within =
        "Extrude e {\"distance\": 1, \"base\": true}\n Join j\n  Rectangle small\n  Rectangle large {\"size\": [2, 2]}";
    assert_shippable(&mut Client::with(within), 4.0, 1e-5);
}
