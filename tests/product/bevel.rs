//! Bevel on what Booleans and files leave, against closed forms.

use crate::solids::*;
use crate::support::*;
use nestwire::glam::DVec3;
use serde_json::json;
use std::f64::consts::PI;

/// What a chamfer takes off a box with those sides.
fn off_box(sides: [f64; 3], width: f64) -> f64 {
    4.0 * (sides.iter().sum::<f64>() - 6.0 * width) * width * width / 2.0 + 8.0 * width.powi(3) * 5.0 / 6.0
}

/// Chooses the edges whose middle `u` makes a formula true.
fn only(formula: &str) -> String {
    format!("\nPosition at\nExpression e {{\"formula\": \"{formula}\"}}\nat.position -> e.u\ne.holds -> it.edge_mask")
}

const DRILLED: &str = r#"
    Boolean cut {"operation": "Difference"}
        Box plate {"size": [4, 1, 3]}
        Cylinder drill {"radius": 0.8, "segments": 8, "position": [0.4, 0, 0.1]}"#;

#[test]
fn a_drilled_plate_is_chamfered_alike_however_it_is_cut_into_faces() {
    let bevel = r#"Bevel it {"width": 0.1, "angle": 60}"#;
    let slope = (PI / 8.0).tan();
    let rims = 16.0 * slope * (0.8 * (PI / 8.0).cos() * 0.01 + 0.001 / 3.0);
    let volume = 12.0 - polygon(8.0, 0.8) - off_box([4.0, 1.0, 3.0], 0.1) - rims;
    assert_shippable(&mut Client::with(&format!("{bevel}{DRILLED}")), volume, 1e-5);
    let finer = format!("Subdivide fine {{\"levels\": 2, \"crease\": 1}}{DRILLED}");
    let tilted = format!("Transform tilt {{\"rotation\": [21, 33, 47]}}{DRILLED}");
    for (outline, file) in [(DRILLED, "a.stl"), (DRILLED, "a.glb"), (&finer, "a.stl"), (&tilted, "a.stl")] {
        assert_shippable(&mut over_export(&mut Client::with(outline), file, bevel), volume, 1e-5);
    }
}

#[test]
fn a_bore_stays_as_wide_as_it_was() {
    let mut client = Client::with(
        r#"
        Bevel it {"width": 1, "segments": 3}
            Boolean cut {"operation": "Difference"}
                Cylinder boss {"radius": 11, "height": 12}
                Cylinder bore {"radius": 5, "height": 50}"#,
    );
    // Three even chords leave a quarter of the square at each rim. An inner rim is as much longer as an outer is shorter.
    let rims = 2.0 * 64.0 * (PI / 32.0).sin() * (11.0 + 5.0);
    assert_shippable(&mut client, 12.0 * (polygon(32.0, 11.0) - polygon(32.0, 5.0)) - 0.25 * rims, 1e-2);
    assert_near!(client.points("boss").iter().map(|point| point.with_y(0.0).length()).fold(9.0, f64::min), 5);
}

#[test]
fn a_mask_takes_edges_that_end_in_a_face_or_halfway() {
    let bevel = |inner: &str, formula: &str| {
        Client::with(&format!("Bevel it {{\"width\": 0.2, \"segments\": 3}}\n {inner}{}", only(formula)))
    };
    let cube = "Box b {\"size\": 2}";
    let section = 0.25 * 0.04;
    let mut upright = bevel(cube, "abs(u.y) < 0.01");
    assert_shippable(&mut upright, 8.0 - 4.0 * 2.0 * section, 1e-5);
    assert_eq!(upright.stats()["faces"], 6 + 4 * 3, "top and bottom take the rounded ends");
    let halved = format!("Subdivide s {{\"crease\": 1}}\n  {cube}");
    assert_shippable(&mut bevel(&halved, "min(min(u.y, u.z), 2 * u.x) > 0.99"), 8.0 - section, 1e-5);
    assert_shippable(
        &mut bevel(&format!("Triangulate t\n  {cube}"), "min(u.y, u.z) > 0.99"),
        8.0 - 2.0 * section,
        1e-5,
    );
}

#[test]
fn a_concave_edge_is_filled_and_meets_convex_ones() {
    let step = r#"
        Boolean both
            Box low {"size": [2, 1, 1]}
            Box high {"size": [1, 2, 1], "position": [-0.5, 0.5, 0]}"#;
    let bevel = |segments: u32| format!("Bevel it {{\"width\": 0.1, \"segments\": {segments}}}{step}");
    let inner = "length(u - vec(0, 0.5, 0)) < 0.01";
    assert_shippable(&mut Client::with(&(bevel(1) + &only(inner))), 3.0 + 0.005, 1e-5);
    for segments in 1..6 {
        let mut client = Client::with(&bevel(segments));
        assert_shippable(&mut client, 2.94, 0.04);
        assert_eq!(client.closed_euler(), Some(2));
    }
}

#[test]
fn a_profile_goes_from_hollow_over_straight_and_round_to_square() {
    let removed = |profile: f64| {
        let bevel =
            format!("Bevel it {{\"width\": 0.5, \"segments\": 32, \"profile\": {profile}}}\n Box b {{\"size\": 2}}");
        let mut client = Client::with(&(bevel + &only("min(u.y, u.z) > 0.99")));
        assert!(client.is_sound("it"));
        (8.0 - numbers(&client.area_and_volume())[1]) / (2.0 * 0.25)
    };
    // The exponents are 1/2, 1, 2 and 4.
    let profiles = [0.0625, 0.25, 0.5, 0.5_f64.sqrt()];
    assert_within(&json!(profiles.map(removed)), json!([5.0 / 6.0, 0.5, 1.0 - PI / 4.0, 1.0 - 0.92704]), 2e-3);
}

#[test]
fn a_round_profile_is_a_circle_at_any_angle_and_a_boxs_corner_a_sphere() {
    let prism = "Bevel it {\"width\": 0.2, \"segments\": 5}\n Cylinder c {\"segments\": 3}".to_owned()
        + &only("abs(u.y) < 0.01");
    let radius = 0.2 * (PI / 6.0).tan();
    let points = Client::with(&prism).points("c");
    let corner = points.iter().map(|point| point.with_y(0.0)).max_by(|a, b| a.length().total_cmp(&b.length())).unwrap();
    let axis = Client::with("Cylinder c {\"segments\": 3}").points("c").into_iter().map(|own| own.with_y(0.0));
    let centre = axis.max_by(|a, b| a.dot(corner).total_cmp(&b.dot(corner))).unwrap() * (1.0 - 2.0 * radius);
    let near = points.iter().map(|point| point.with_y(0.0).distance(centre)).filter(|&distance| distance < 0.5);
    assert_near!(Vec::from_iter(near), vec![radius; 12]);
    for segments in [2, 3, 7] {
        let points =
            Client::with(&format!("Bevel it {{\"width\": 0.2, \"segments\": {segments}}}\n Box b")).points("b");
        let off_core = points.iter().map(|point| (point.abs() - 0.3).max(DVec3::ZERO).length());
        assert_near!(Vec::from_iter(off_core), vec![0.2; points.len()]);
    }
}

#[test]
fn the_width_shrinks_only_where_there_is_no_room() {
    let mut client = Client::with(
        r#"
        Bevel it {"width": 0.1}
            Boolean cut {"operation": "Difference"}
                Box block {"size": 2}
                Box slit {"size": [0.02, 0.04, 0.02], "position": [0, 1, 0]}"#,
    );
    assert_within(&client.area_and_volume()[1], json!(8.0 - off_box([2.0; 3], 0.1)), 1e-4);
    assert!(client.is_sound("it"));
    assert_has(&client.warnings().concat(), "there is no room at 8 points");
}

#[test]
fn a_bevel_does_not_break_into_a_cavity() {
    let mut client = Client::with(
        "Bevel it {\"width\": 0.3, \"mask\": 1}\n Solidify hollow {\"thickness\": 0.02}\n  Box b {\"size\": 2}",
    )
    .after([
        add("Position", "at", "scene", json!({})),
        add("Expression", "e", "scene", json!({ "formula": "abs(u.x) > 0.99" })),
    ])
    .after([wire("at.position", "e.u"), wire("e.holds", "it.mask")]);
    assert!(client.is_sound("it"));
    assert_has(&client.warnings().concat(), "there is no room");
}

#[test]
fn the_rim_of_a_hole_in_a_ball_keeps_its_width_across_narrow_faces() {
    let bead = r#"
        Boolean cut {"operation": "Difference"}
            Sphere ball {"segments": 96, "rings": 48}
            Cylinder drill {"radius": 0.4, "height": 3, "position": [0.25, 0, 0.1]}"#;
    let before = numbers(&Client::with(bead).area_and_volume())[1];
    let mut client = Client::with(&format!("Bevel it {{\"width\": 0.08}}{bead}"));
    // Two rims of about 2.6 m, at which the faces meet at 50 to 80 degrees.
    assert_shippable(&mut client, before - 2.0 * 2.6 * 0.08 * 0.08 / 2.0 * 0.9, 2e-3);
}

#[test]
fn uvs_stay_where_they_were_on_the_faces_and_run_on_across_the_strips() {
    let projected = format!("ProjectUv flat {{\"shape\": \"Plane\", \"size\": 1}}{DRILLED}").replace('\n', "\n ");
    let mut client =
        Client::with(&format!("Bevel it {{\"width\": 0.1, \"segments\": 4, \"angle\": 60}}\n {projected}"));
    client = client.after([add("Weld", "w", "scene", json!({ "distance": 0 })), wire("it.object", "w.Input0")]);
    for (position, uv) in corners_with(&mut client, "plate", "uv") {
        let off = (uv[0] - position.x).hypot(uv[1] - position.z);
        assert!(off < if position.y.abs() == 0.5 { 1e-5 } else { 0.07 }, "{position} has {uv:?}");
    }
}

#[test]
fn each_side_of_a_seam_keeps_its_own_uvs() {
    // Each side of a Box has the whole square.
    let mut client = Client::with("Bevel it {\"width\": 0.1, \"segments\": 2}\n Box b");
    let corners = corners_with(&mut client, "b", "uv");
    for face in corners.chunks(4) {
        for [(from, from_uv), (to, to_uv)] in face.array_windows() {
            let stretch = (from_uv[0] - to_uv[0]).hypot(from_uv[1] - to_uv[1]) / from.distance(*to);
            assert!((0.99..1.7).contains(&stretch), "{stretch} from {from} to {to}");
        }
    }
}

#[test]
fn edges_of_three_faces_stay_and_are_named() {
    let fin = json!({ "mesh": { "positions": [[0, 0, 0], [0, 1, 0], [1, 0, 0], [0, 0, 1], [-1, 0, -1]], "faces": [[0, 1, 2], [1, 0, 3], [0, 1, 4]] } });
    let mut client = Client::with(&format!("Bevel it\n Mesh m {fin}"));
    assert_has(&client.warnings().concat(), "stay sharp");
    assert_eq!(client.stats()["faces"], 3);
}

#[test]
fn faces_that_share_no_points_are_named() {
    let apart = soup(&block([0.0; 3], [1.0; 3]));
    assert_has(&Client::with(&format!("Bevel it\n Mesh m {apart}")).warnings().concat(), "put a Weld beneath");
    assert_has(&Client::with(&format!("Solidify it\n Mesh m {apart}")).warnings().concat(), "the result has");
}

#[test]
fn a_width_that_is_far_too_large_leaves_the_shape() {
    let word = "Extrude e {\"base\": true}\n  Text t";
    let whole = numbers(&Client::with(word).area_and_volume())[1];
    for width in [3.0, 1e39] {
        let mut client = Client::with(&format!("Bevel it {{\"width\": {width:e}}}\n {word}"));
        assert!(client.is_sound("it"));
        assert!((0.5 * whole..whole).contains(&numbers(&client.area_and_volume())[1]));
    }
}

#[test]
fn two_rims_share_the_wall_between_them_however_much_too_wide_they_are() {
    let heights_of_wall = |width: f64| {
        let puck = "Cylinder c {\"radius\": 0.5, \"height\": 0.4}";
        let points = Client::with(&format!("Bevel it {{\"width\": {width}}}\n {puck}")).points("c");
        Vec::from_iter(points.iter().filter(|point| point.with_y(0.0).length() > 0.499).map(|point| point.y.abs()))
    };
    for width in [0.21, 0.3, 0.45, 7.0] {
        assert_within(&json!(heights_of_wall(width)), json!(vec![0.004; 64]), 1e-4);
    }
}

#[test]
fn the_rims_of_a_thin_tube_stay_round() {
    for width in [0.05, 0.3] {
        let mut client = Client::with(&format!(
            r#"
            Bevel it {{"width": {width}}}
                Boolean cut {{"operation": "Difference"}}
                    Cylinder tube {{"radius": 0.5, "height": 1, "segments": 48}}
                    Cylinder bore {{"radius": 0.42, "height": 2, "segments": 48}}"#
        ));
        assert!(client.is_sound("it"));
        let ends = client.points("tube").into_iter().filter(|point| point.y.abs() > 0.499);
        let off_middle = Vec::from_iter(ends.map(|point| (point.with_y(0.0).length() - 0.46).abs()));
        assert_within(&json!(off_middle), json!(vec![0.0008; 4 * 48]), 1e-4);
    }
}

#[test]
fn a_corner_between_a_flat_and_a_fine_curve_has_the_whole_width() {
    let shaft = r#"
        Boolean cut {"operation": "Difference"}
            Cylinder shaft {"radius": 0.5, "height": 1, "segments": 128}
            Box flat {"size": [1, 2, 2], "position": [0.8, 0, 0]}"#;
    let finer = shaft.replace("128", "2048");
    let die = r#"
        Boolean cut {"operation": "Intersection"}
            Box cube
            Sphere ball {"radius": 0.76, "segments": 64, "rings": 32}"#;
    for (part, width) in [(shaft, 0.1), (&finer, 0.1), (die, 0.03)] {
        let mut client = Client::with(&format!("Bevel it {{\"width\": {width}, \"segments\": 3}}{part}"));
        assert_eq!(client.warnings(), [""; 0]);
        assert!(client.is_sound("it"));
    }
}

#[test]
fn the_faces_at_the_toe_of_a_ramp_stay_in_their_planes() {
    for turn in [0, 12] {
        let mut client = Client::with(&format!(
            r#"
            Bevel it {{"width": 0.2, "segments": 3}}
                Boolean cut {{"operation": "Difference"}}
                    Box plate {{"size": [40, 10, 30], "position": [0, -5, 0]}}
                    Box ramp {{"size": [30, 10, 8], "position": [0, 5, 0], "rotation": [{turn}, 0, 20]}}"#
        ));
        assert!(client.is_sound("it"));
        let points = client.points("plate");
        assert_near!(points.iter().map(|point| point.y).fold(f64::MIN, f64::max), 0);
        let at_toe = points.iter().filter(|point| point.y.abs() < 1e-5 && (-4.0..8.0).contains(&point.x));
        assert!(at_toe.count() >= 6, "each side has a station on the plate, and one on the toe, beside its old point");
    }
}

#[test]
fn a_long_edge_has_its_width_back_a_little_way_from_a_cramped_end() {
    let prism = r#"
        Extrude e {"base": true, "distance": 3}
            Polygon p {"points": [[0, 0], [10, 0], [10, 0.1], [5, 4], [0, 4]]}"#;
    let mut client = Client::with(&format!("Bevel it {{\"width\": 0.2}}{prism}"));
    assert_has(&client.warnings().concat(), "there is no room at 4 points");
    assert!(client.is_sound("it"));
    let on_floor = client.points("p").into_iter().filter(|point| point.y.abs() < 1e-6);
    let has_whole_width = on_floor.filter(|point| (point.z - 0.2).abs() < 1e-5);
    assert!(has_whole_width.map(|point| point.x).fold(0.0, f64::max) > 9.0);
    // Along a thin slab there is nothing to be had back, and it gets no more faces.
    assert_eq!(Client::with("Bevel it {\"width\": 0.3}\n Box b {\"size\": [9, 0.2, 9]}").stats()["faces"], 26);
}

/// The heights between which the faces lie that have the attribute `marked`, and how many those are.
fn marked_faces(client: &mut Client) -> (f64, f64, usize) {
    let points = client.points("b");
    let mesh = client.mesh("b");
    let faces = mesh["faces"].as_array().unwrap().iter().zip(mesh["face_attributes"]["marked"].as_array().unwrap());
    let marked = Vec::from_iter(faces.filter(|(_, is_marked)| **is_marked == true).map(|(face, _)| numbers(face)));
    let heights = || marked.iter().flatten().map(|&point| points[point as usize].y);
    (heights().fold(9.0, f64::min), heights().fold(-9.0, f64::max), marked.len())
}

fn over_marked_cube(modifier: &str, levels: u32, formula: &str) -> Client {
    Client::with(&format!(
        r#"
        {modifier}
            StoreAttribute mark {{"name": "marked", "type": "Bool", "elements": "Faces"}}
                Subdivide s {{"levels": {levels}, "crease": 1}}
                    Box b
        Position at
        Expression e {{"formula": "{formula}"}}
        at.position -> e.u
        e.holds -> mark.value"#
    ))
}

#[test]
fn a_stripe_stays_straight_under_a_bevel_that_is_wider_than_the_faces() {
    for (width, columns) in [(0.1, 8), (0.13, 6), (0.26, 4), (0.3, 4)] {
        let mut client =
            over_marked_cube(&format!("Bevel it {{\"width\": {width}, \"segments\": 2}}"), 3, "abs(u.y) < 0.125");
        let (low, high, count) = marked_faces(&mut client);
        // Two rows of it on each side and each upright strip, less the columns that the strips have passed over.
        assert_near!([low, high, count as f64], [-0.125, 0.125, 2 * 4 * (columns + 2)]);
    }
}

#[test]
fn the_middle_of_an_odd_bevel_goes_to_the_same_face_all_the_way_round() {
    let mut client = over_marked_cube("Bevel it {\"width\": 0.2, \"segments\": 3}", 0, "u.y > 0.49");
    // The top, a segment of each strip and a quad of each corner; with the middles, three more at each corner.
    assert!([1 + 4 + 4, 1 + 8 + 16].contains(&marked_faces(&mut client).2));
}
