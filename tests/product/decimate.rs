//! Decimate: its ratio, the shape and the topology that it keeps, and what it says where it cannot.

use crate::attributes::realized;
use crate::support::*;
use nestwire::Mesh;
use nestwire::glam::Vec3;
use serde_json::{Value as Json, json};
use std::f64::consts::PI;

/// A ball of 3,968 triangles.
const BALL: &str = r#"Sphere ball {"segments": 64, "rings": 32}"#;

/// A ball with ridges and pits, beneath `work`.
const ROCK: &str = r#"
        Displace rock
            Sphere ball {"segments": 64, "rings": 32}
    Noise noise {"scale": 4}
    Math low {"op": "Multiply", "b": 0.3}
    noise.value -> low.a
    low.value -> rock.amount"#;

fn decimated(inputs: Json, outline: &str) -> Client {
    Client::with(&format!("    Decimate work {inputs}\n        {}", outline.trim_start()))
}

fn face_count(client: &mut Client) -> usize {
    realized(client, "work").faces().len()
}

fn corners_of(mesh: &Mesh, face: usize) -> [Vec3; 3] {
    [0, 1, 2].map(|at| mesh.positions()[mesh.faces().get(face)[at] as usize])
}

fn volume(client: &mut Client) -> f64 {
    client.area_and_volume()[1].as_f64().unwrap()
}

#[track_caller]
fn assert_healthy(client: &mut Client) {
    assert!(client.is_sound("work"), "{}", client.health("work"));
}

/// Sound, without a warning, and with that many triangles or one fewer.
#[track_caller]
fn assert_reaches(client: &mut Client, wanted: usize) {
    assert_eq!(client.warnings(), [""; 0]);
    let count = face_count(client);
    assert!(count == wanted || count + 1 == wanted, "{count} for {wanted}");
    assert_healthy(client);
}

/// The greatest distance of the points of one mesh from the surface of another, after `levels` of flat subdivision.
fn farthest(from: &Json, to: &Json, levels: u32) -> f32 {
    let [from, to] = [from, to].map(|mesh| json!({ "mesh": mesh_input(mesh) }));
    let mut gauge = Client::with(&format!(
        r#"
        StoreAttribute store {{"name": "distance"}}
            Subdivide finer {{"levels": {levels}, "crease": 1}}
                Mesh from {from}
        Mesh to {to}
        Proximity near
        to.geometry -> near.target
        near.distance -> store.value"#
    ));
    realized(&mut gauge, "store").find_attribute("distance").unwrap().numbers().iter().copied().fold(0.0, f32::max)
}

fn mesh_input(mesh: &Json) -> Json {
    json!({ "positions": mesh["positions"], "faces": mesh["faces"] })
}

#[test]
fn a_ball_and_a_ring_keep_their_volume_and_their_genus() {
    let whole = volume(&mut Client::with(BALL));
    for ratio in [0.5_f64, 0.1, 0.02] {
        let mut client = decimated(json!({ "ratio": ratio }), BALL);
        assert_reaches(&mut client, (3968.0 * ratio).round() as usize);
        assert_within(&json!(volume(&mut client) / whole), json!(1), 0.02);
    }
    let mut ring = decimated(json!({ "ratio": 0.125 }), "Torus ring");
    assert_reaches(&mut ring, 192);
    assert_eq!(ring.closed_euler(), Some(0));
    assert!(volume(&mut ring) > 0.85 * 2.0 * PI * PI * 0.25 * 0.25);
}

#[test]
fn what_cannot_be_made_coarser_stays_sound_and_says_so() {
    for (outline, euler) in [("Torus ring", 0), (BALL, 2), ("Box b", 2)] {
        let mut client = decimated(json!({ "ratio": 0 }), outline);
        assert_eq!(client.closed_euler(), Some(euler));
        assert!(face_count(&mut client) < 40);
        assert_healthy(&mut client);
        assert_has(&client.warnings()[0], " rather than 0: ");
    }
}

#[test]
fn flat_faces_lose_their_points_and_nothing_else() {
    let mut client = decimated(
        json!({ "ratio": 12.0 / 768.0 }),
        "Subdivide finer {\"levels\": 3, \"crease\": 1}\n            Box b",
    );
    assert_reaches(&mut client, 12);
    assert_near!(client.area_and_volume(), [6, 1]);
}

#[test]
fn a_flat_shaded_import_reaches_its_ratio() {
    let mut maker = Client::with(&format!("Normals flat {{\"shading\": \"Flat\"}}\n {BALL}"));
    for name in ["ball.glb", "ball.stl"] {
        let mut client = Client::with(r#"Decimate work {"ratio": 0.05}"#);
        client.call("import", json!({ "path": maker.export(name), "into": "work" }));
        assert_reaches(&mut client, 198);
        assert!(volume(&mut client) > 0.94 * 4.0 / 3.0 * PI);
    }
}

#[test]
fn the_size_and_the_place_of_a_mesh_do_not_matter() {
    let ball = Client::with(BALL).mesh("ball");
    for (radius, centre) in [(1e-3, 0.0), (1e4, 0.0), (1.0, 2000.0)] {
        let placed = Vec::from_iter(numbers(&ball["positions"]).into_iter().map(|number| number * radius + centre));
        let mesh = json!({ "positions": Vec::from_iter(placed.chunks(3)), "faces": ball["faces"] });
        let mut client = decimated(json!({ "ratio": 0.1 }), &format!("Mesh m {}", json!({ "mesh": mesh })));
        assert_reaches(&mut client, 397);
        for point in client.points("work") {
            assert!(((point - centre).length() / radius - 1.0).abs() < 0.02, "{point}");
        }
    }
}

#[test]
fn thin_walls_do_not_cross() {
    let shell = |thickness| format!("Solidify shell {{\"thickness\": {thickness}}}\n            {BALL}");
    assert_reaches(&mut decimated(json!({ "ratio": 0.2 }), &shell(0.01)), 1587);
    let mut client = decimated(json!({ "ratio": 0.02 }), &shell(0.002));
    assert_healthy(&mut client);
    assert_eq!(client.closed_euler(), Some(4));
    assert_has(&client.warnings()[0], "faces would cross");
}

#[test]
fn parts_that_already_cross_are_no_obstacle() {
    let pair = format!("Array pair {{\"step\": [0.7, 0.1, 0]}}\n            {BALL}");
    let mut client = decimated(json!({ "ratio": 0.02 }), &pair);
    assert_eq!(client.warnings(), [""; 0]);
    assert_eq!(face_count(&mut client), 158);
    assert_eq!(client.closed_euler(), Some(4));
}

#[test]
fn the_slivers_of_a_boolean_leave_no_fault() {
    let drilled = r#"
        Boolean cut {"operation": "Difference"}
            Sphere ball {"segments": 48, "rings": 24}
            Cylinder drill {"radius": 0.4, "height": 3, "position": [0.31, 0, 0.02], "rotation": [20, 0, 7]}"#;
    for ratio in [0.5, 0.1] {
        let mut client = decimated(json!({ "ratio": ratio }), drilled);
        assert_eq!(client.warnings(), [""; 0]);
        assert_eq!(client.closed_euler(), Some(0));
        assert_healthy(&mut client);
    }
}

#[test]
fn max_error_bounds_the_distance_both_ways_and_is_used_up() {
    let old = decimated(json!({ "ratio": 1 }), ROCK).mesh("work");
    let mut counts = Vec::new();
    for limit in [0.01, 0.05] {
        let mut client = decimated(json!({ "ratio": 0, "max_error": limit }), ROCK);
        assert_eq!(client.warnings(), [""; 0]);
        assert_healthy(&mut client);
        let new = client.mesh("work");
        let distance = farthest(&new, &old, 2).max(farthest(&old, &new, 2));
        assert!((0.8 * limit..=limit).contains(&distance), "{distance} for {limit}");
        counts.push(face_count(&mut client));
    }
    assert!(counts[0] < 3968 && 2 * counts[1] < counts[0], "{counts:?}");
}

#[test]
fn a_limit_that_is_not_reached_changes_nothing() {
    let mut limited = decimated(json!({ "ratio": 0.2, "max_error": 1 }), ROCK);
    assert_eq!(realized(&mut limited, "work"), realized(&mut decimated(json!({ "ratio": 0.2 }), ROCK), "work"));
}

#[test]
fn any_number_of_threads_gives_the_same_mesh() {
    let on_threads = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let inputs = json!({ "ratio": 0.1, "max_error": 0.02 });
        pool.install(|| realized(&mut decimated(inputs, ROCK).after([set("ball.segments", 200)]), "work"))
    };
    assert_eq!(on_threads(1), on_threads(5));
}

#[test]
fn a_mask_holds_its_points_and_is_named_if_that_is_too_many() {
    let masked = format!(
        "{BALL}\n    Position at\n    Expression low {{\"formula\": \"u.y < -0.01\"}}\n    at.position -> low.u\n    low.holds -> work.mask"
    );
    let mut client = decimated(json!({ "ratio": 0.6 }), &masked);
    assert_reaches(&mut client, 2381);
    let upper = |mesh: Mesh| Vec::from_iter(mesh.positions().iter().copied().filter(|point| point.y > -0.01));
    assert_eq!(upper(realized(&mut client, "work")), upper(realized(&mut client, "ball")));
    client.run(set("work.ratio", 0.1));
    assert_has(&client.warnings()[0], "`mask` holds points");
}

#[test]
fn an_open_sheet_keeps_its_outline() {
    let mut client = decimated(json!({ "ratio": 0.01 }), r#"Grid sheet {"columns": 11, "rows": 11}"#);
    assert_eq!(face_count(&mut client), 2);
    assert_near!(client.area_and_volume()[0], 1);
}

#[test]
fn halves_that_only_meet_stay_shut() {
    let mirrored = format!(
        r#"Mirror both {{"axis": "Y", "weld": 0}}
            Delete half
                {BALL}
    Position at
    Expression low {{"formula": "u.y < 0"}}
    at.position -> low.u
    low.holds -> half.mask"#
    );
    let mut whole = decimated(json!({ "ratio": 1 }), &mirrored);
    assert_healthy(&mut whole);
    assert_reaches(&mut whole.after([set("work.ratio", 0.1)]), 397);
}

#[test]
fn a_fin_a_line_and_a_loose_point_are_left_as_they_are() {
    let mut mesh = mesh_input(&Client::with(BALL).mesh("ball"));
    let first = mesh["positions"].as_array().unwrap().len();
    let root = [mesh["faces"][1000][0].clone(), mesh["faces"][1000][1].clone()];
    let extra = [[3.0, 0.0, 0.0], [0.0, 3.0, 0.0], [0.0, 0.0, 3.0]];
    mesh["positions"].as_array_mut().unwrap().extend(extra.map(|point| json!(point)));
    mesh["faces"].as_array_mut().unwrap().push(json!([root[0], root[1], first]));
    mesh["lines"] = json!([[100, first + 1]]);
    let mut client = decimated(json!({ "ratio": 0.1 }), &format!("Mesh m {}", json!({ "mesh": mesh })));
    assert_eq!(client.warnings(), [""; 0]);
    let [before, after] = ["m", "work"].map(|node| client.call("health", json!({ "node": node })));
    assert_eq!([&after["open_edges"], &after["non_manifold_edges"]], [&before["open_edges"], &json!(1)]);
    let [before, after] = ["m", "work"].map(|node| realized(&mut client, node));
    let at = |mesh: &Mesh, points: &[u32]| Vec::from_iter(points.iter().map(|&own| mesh.positions()[own as usize]));
    assert_eq!(at(&after, after.lines().get(0)), at(&before, before.lines().get(0)));
    assert_eq!(at(&after, &after.loose_points()), [Vec3::Z * 3.0]);
}

#[test]
fn a_tangle_of_random_faces_does_no_harm() {
    for seed in 0..60 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut mesh = mesh_input(&Client::with(r#"Sphere ball {"segments": 8, "rings": 6}"#).mesh("ball"));
        let scale = [1.0, 0.0, 1e30, 1e-30][seed as usize % 4];
        let coarse = numbers(&mesh["positions"]).into_iter().map(|number| (number * 2.0).round() * scale);
        mesh["positions"] = json!(Vec::from_iter(Vec::from_iter(coarse).chunks(3)));
        for _ in 0..random.usize(..12) {
            let face = Vec::from_iter((0..random.usize(3..7)).map(|_| random.u32(..42)));
            mesh["faces"].as_array_mut().unwrap().push(json!(face));
        }
        let inputs = json!({ "ratio": random.f64() / 2.0, "max_error": scale * (seed % 3) as f64 });
        let mut client = decimated(inputs, &format!("Mesh m {}", json!({ "mesh": mesh })));
        assert_eq!(client.errors(), [""; 0], "seed {seed}");
        assert!(face_count(&mut client) >= 4, "seed {seed}");
    }
}

/// A wavy sheet of 800 triangles from -1 to 1 in X and Z. `extras` gives its other keys, from its points and its faces.
fn sheet(ratio: f64, waves: f32, extras: impl Fn(&[Vec3], &[[usize; 4]]) -> Json) -> (Client, Mesh) {
    let place = |at: usize| Vec3::new((at % 21) as f32, 10.0, (at / 21) as f32) / 10.0 - 1.0;
    let points = Vec::from_iter((0..441).map(place).map(|own| own.with_y(waves * (3.0 * own.z).sin())));
    let faces = Vec::from_iter((0..400).map(|face| face + face / 20).map(|at| [at, at + 21, at + 22, at + 1]));
    let mut mesh = extras(&points, &faces);
    mesh["positions"] = points.iter().map(|point| json!(point.to_array())).collect();
    mesh["faces"] = json!(faces);
    let mut client = decimated(json!({ "ratio": ratio }), &format!("Mesh m {}", json!({ "mesh": mesh })));
    assert_eq!(client.warnings(), [""; 0]);
    let mesh = realized(&mut client, "work");
    assert!(mesh.faces().len() <= (800.0 * ratio).round() as usize);
    (client, mesh)
}

#[test]
fn each_side_of_a_seam_keeps_its_own_uvs_and_its_own_faces() {
    let uv = |point: Vec3, is_right: bool| if is_right { [point.z + 5.0, point.x] } else { [point.x, point.z] };
    let (_, mesh) = sheet(0.05, 0.1, |points, faces| {
        let is_right = |face: &[usize; 4]| points[face[0]].x >= 0.0;
        let uvs = Vec::from_iter(faces.iter().flat_map(|face| face.map(|at| uv(points[at], is_right(face)))).flatten());
        let is_far = Vec::from_iter(faces.iter().map(|face| u8::from(points[face[0]].z > 0.45)));
        json!({ "attributes": {
            "uv": { "domain": "Corner", "width": 2, "values": uvs },
            "far": { "domain": "Face", "type": "Int", "values": is_far },
        } })
    });
    assert!(mesh.positions().iter().filter(|point| point.x.abs() < 0.02).count() < 15, "the seam is thinned too");
    for face in 0..mesh.faces().len() {
        let corners = corners_of(&mesh, face);
        let middle = corners.iter().sum::<Vec3>() / 3.0;
        for (corner, point) in mesh.faces().range(face).zip(corners) {
            assert_within(&json!(mesh.attribute("uv", 2).unwrap().get(corner)), json!(uv(point, middle.x > 0.0)), 0.02);
        }
        let is_far = mesh.find_attribute("far").unwrap().int(face) == 1;
        assert!(corners.iter().all(|point| if is_far { point.z > 0.48 } else { point.z < 0.52 }), "{corners:?}");
    }
}

#[test]
fn seams_give_way_where_they_are_everywhere_and_no_face_mixes_islands() {
    let (mut client, mesh) = sheet(0.05, 0.0, |_, faces| {
        let island = |face: usize| [0.0, 0.0, 0.0, 0.5, 0.5, 0.5, 0.5, 0.0].map(|number| number + face as f32);
        let uvs = Vec::from_iter((0..faces.len()).flat_map(island));
        json!({ "attributes": { "uv": { "domain": "Corner", "width": 2, "values": uvs } } })
    });
    assert_near!(client.area_and_volume()[0], 4);
    for uvs in mesh.attribute("uv", 2).unwrap().numbers().chunks(6) {
        assert!(uvs.iter().all(|number| number.floor() == uvs[0].floor()), "{uvs:?}");
    }
}

#[test]
fn a_flat_sheet_keeps_the_points_where_an_attribute_bends() {
    let ramp = |point: Vec3| ((point.x - 0.2) / 0.3).clamp(0.0, 1.0);
    let cases = [(1, "Weight"), (2, "Uv"), (3, "Offset"), (3, "Normal"), (4, "Color")];
    for (width, meaning) in cases {
        let (_, mesh) = sheet(0.02, 0.0, |points, _| {
            let value = |point: &Vec3| [ramp(*point), point.z, 1.0, 1.0].into_iter().take(width);
            let values = Vec::from_iter(points.iter().flat_map(value));
            json!({ "attributes": { "bent": { "width": width, "meaning": meaning, "values": values } } })
        });
        for corners in (0..mesh.faces().len()).map(|face| corners_of(&mesh, face)) {
            let blended = corners.map(ramp).iter().sum::<f32>() / 3.0;
            assert!((blended - ramp(corners.iter().sum::<Vec3>() / 3.0)).abs() < 1e-4, "{meaning}: {corners:?}");
        }
    }
}

#[test]
fn skin_weights_still_sum_to_one_and_offsets_stay_with_their_points() {
    let share = |point: Vec3| (point.x * 2.0 + 0.5).clamp(0.0, 1.0);
    let (_, mesh) = sheet(0.1, 0.1, |points, _| {
        let weights = json!({ "type": "Weights", "meaning": "Weight" });
        let offsets = Vec::from_iter(points.iter().flat_map(|point| [0.0, point.x, 0.0]));
        json!({
            "groups": {
                "upper": Vec::from_iter(points.iter().map(|&point| share(point))),
                "lower": Vec::from_iter(points.iter().map(|&point| 1.0 - share(point))),
            },
            "attributes": { "upper": weights, "lower": weights, "tilt": { "width": 3, "meaning": "Offset", "values": offsets } },
        })
    });
    for (point, &position) in mesh.positions().iter().enumerate() {
        let [upper, lower, tilt] = ["upper", "lower", "tilt"].map(|name| mesh.find_attribute(name).unwrap().get(point));
        assert_near!(upper[0] + lower[0], 1);
        assert_within(&json!([upper[0], tilt[1]]), json!([share(position), position.x]), 0.02);
    }
}

#[test]
fn a_marked_line_of_edges_stays_marked_and_in_its_place() {
    let marked = r#"
        StoreAttribute mark {"name": "sharp", "type": "Bool", "elements": "Edges"}
            Grid sheet {"columns": 11, "rows": 11}
    Position at
    Expression line {"formula": "abs(u.x - 0.2) < 0.01"}
    at.position -> line.u
    line.holds -> mark.value"#;
    let mut client = decimated(json!({ "ratio": 0.02 }), marked);
    assert_eq!(client.warnings(), [""; 0]);
    let mesh = realized(&mut client, "work");
    let marks = mesh.find_attribute("sharp").unwrap().nonzero();
    let ends = marks.flat_map(|(edge, _)| mesh.adjacency().edges()[edge as usize]);
    let ends = Vec::from_iter(ends.map(|end| mesh.positions()[end as usize].abs().to_array()));
    assert_near!(ends, [[0.2, 0, 0.5], [0.2, 0, 0.5]]);
}

#[test]
fn a_part_that_loses_volume_is_named() {
    let mut client = decimated(json!({}), "Box b");
    assert_near!(volume(&mut client), 0.5);
    assert_has(&client.warnings().concat(), "has 50% of its volume");
}

#[test]
fn a_small_hole_in_a_large_face_stays_round() {
    let plate = r#"
        Bevel round {"width": 1, "segments": 3}
            Boolean cut {"operation": "Difference"}
                Box plate {"size": [40, 4, 30]}
                Cylinder drill {"radius": 2.5, "height": 9}"#;
    let mesh = realized(&mut decimated(json!({ "ratio": 0.25 }), plate), "work");
    let off_axis = |point: Vec3| point.with_y(0.0).length();
    let middles =
        (0..mesh.faces().len()).map(|face| corners_of(&mesh, face)).flat_map(|[a, b, c]| [a + b, b + c, c + a]);
    let narrowest = middles.map(|sum| off_axis(sum / 2.0)).fold(f32::MAX, f32::min);
    assert!((2.3..2.5).contains(&narrowest), "{narrowest}");
}

#[test]
fn collapses_that_cost_exactly_the_same_come_to_an_end() {
    let heights = [0, 1, 1, 2, 1, 1, 1, 1, 2, 0, 1, 2];
    let colors = [[1, 0, 1, 1], [0, 1, 0, 0], [0, 0, 0, 1], [0, 1, 1, 1], [1, 0, 0, 0], [0, 0, 0, 1]];
    let more = [[1, 1, 0, 0], [0, 1, 0, 1], [0, 1, 0, 1], [0, 1, 0, 1], [1, 0, 1, 0], [0, 0, 0, 0]];
    let colors = [colors, more].concat().concat();
    let faces = [0, 1, 3, 4, 6, 7].map(|at| [at, at + 1, at + 4, at + 3]);
    let mesh = json!({ "mesh": {
        "positions": Vec::from_iter((0..12).map(|at| [at % 3, at / 3, heights[at]])),
        "faces": faces,
        "attributes": { "color": { "domain": "Point", "width": 4, "values": colors } },
    } });
    assert_eq!(face_count(&mut decimated(json!({ "ratio": 0.5 }), &format!("Mesh m {mesh}"))), 6);
}
