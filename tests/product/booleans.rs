//! Booleans on solids as users have them.

use crate::solids::*;
use crate::support::*;
use nestwire::glam::{DQuat, DVec3};
use serde_json::json;

/// A cube of side 2 around the origin, less a mesh.
fn cut_by(triangles: &[[[f64; 3]; 3]]) -> Client {
    Client::with(&format!(
        "Boolean cut {{\"operation\": \"Difference\"}}\n Box stock {{\"size\": 2}}\n Mesh tool {}",
        soup(triangles)
    ))
}

fn tool() -> Vec<[[f64; 3]; 3]> {
    block([0.5, -0.25, -0.5], [1.5, 0.5, 0.25])
}

#[test]
fn a_solid_is_what_it_encloses_however_it_is_wound() {
    let left = 8.0 - 0.5 * 0.75 * 0.75;
    assert_shippable(&mut cut_by(&turned(tool())), left, 1e-5);
    assert_shippable(&mut cut_by(&[turned(tool()[..3].to_vec()), tool()[3..].to_vec()].concat()), left, 1e-5);
    assert_shippable(&mut cut_by(&[block([-0.5; 3], [0.5; 3]), block([-0.25; 3], [0.25; 3])].concat()), 7.0, 1e-5);
    assert_shippable(
        &mut cut_by(&turned([block([-0.5; 3], [0.5; 3]), block([-0.25; 3], [0.25; 3])].concat())),
        7.0,
        1e-5,
    );
    let hollow = [block([-0.5; 3], [0.5; 3]), turned(block([-0.25; 3], [0.25; 3]))].concat();
    assert_shippable(&mut cut_by(&hollow), 8.0 - 1.0 + 0.125, 1e-5);
    assert_shippable(&mut cut_by(&turned(hollow)), 8.0 - 1.0 + 0.125, 1e-5);
}

#[test]
fn a_solid_that_overlaps_itself_counts_once() {
    let both = [tool(), block([0.75, 0.0, 0.0], [2.0, 0.75, 0.5])].concat();
    assert_shippable(&mut cut_by(&both), 8.0 - 0.5 * 0.75 * 0.75 - 0.25 * (0.75 * 0.5 - 0.5 * 0.25), 1e-5);
    let mut knot = Client::with(
        r#"
        Boolean cut {"operation": "Intersection"}
            Box stock {"size": [9, 9, 0.2]}
            Sweep tube {"radius": 0.2}
                Polyline path {"points": [[-2, 0], [1, 0], [1, 1], [0, 1], [0.03, -1]]}"#,
    );
    assert_eq!((knot.errors(), knot.warnings()), (vec![], vec![]));
    assert!(knot.is_sound("cut"));
    assert_eq!(knot.closed_euler(), Some(0), "the tube has become a ring");
}

#[test]
fn a_pinhole_is_named_and_closed_but_a_sheet_is_refused() {
    let mut torn = cut_by(&tool()[1..]);
    assert_eq!(torn.warnings(), ["cut: `tool` has a hole of 3 edges at 0.5, 0, 0, which is taken as closed"]);
    assert_near!(torn.area_and_volume()[1], 8.0 - 0.5 * 0.75 * 0.75);
    assert!(torn.is_sound("cut"));
    assert_has(&cut_by(&tool()[..2]).errors().concat(), "`tool` is open: it has a hole of 4 edges");
}

#[test]
fn a_face_that_is_there_twice_is_no_hole() {
    for again in [tool()[..1].to_vec(), tool()[..4].to_vec(), turned(tool()[..2].to_vec())] {
        assert_shippable(&mut cut_by(&[again, tool()].concat()), 8.0 - 0.5 * 0.75 * 0.75, 1e-5);
    }
}

#[test]
fn parts_that_lie_against_each_other_keep_their_wall_whatever_else_is_mended() {
    let plates = [block([0.0; 3], [0.1, 0.5, 0.5]), block([0.1, 0.0, 0.0], [0.2, 0.5, 0.5])].concat();
    let flipped = [&plates[..4], &turned(plates[4..6].to_vec()), &plates[6..]].concat();
    let doubled = [&plates[..2], &plates[..]].concat();
    for tool in [flipped, doubled] {
        assert_shippable(&mut cut_by(&tool), 8.0 - 0.05, 1e-5);
    }
}

#[test]
fn a_flush_pocket_has_no_skin_however_both_are_turned_in_their_files() {
    for step in 0..12 {
        let turn = DQuat::from_scaled_axis(DVec3::new(0.3, 0.7, 0.2) * f64::from(step));
        let tilted = |triangles: Vec<[[f64; 3]; 3]>| {
            soup(&Vec::from_iter(triangles.iter().map(|own| own.map(|at| (turn * DVec3::from(at)).to_array()))))
        };
        let slab = tilted(block([-1.0, -0.35, -1.0], [1.0, 0.35, 1.0]));
        let pocket = tilted(block([-0.35, 0.05, 0.05], [0.55, 0.35, 0.55]));
        let mut cut =
            Client::with(&format!("Boolean it {{\"operation\": \"Difference\"}}\n Mesh a {slab}\n Mesh b {pocket}"));
        assert_shippable(&mut cut, 2.8 - 0.135, 1e-5);
        assert_within(&cut.area_and_volume()[0], json!(8.0 + 5.6 + 2.8 * 0.3), 1e-4);
        let boss = tilted(block([-0.35, 0.35, 0.05], [1.0, 0.65, 0.55]));
        let mut joined = Client::with(&format!("Boolean it\n Mesh a {slab}\n Mesh b {boss}"));
        assert_shippable(&mut joined, 2.8 + 1.35 * 0.15, 1e-5);
        assert_within(&joined.area_and_volume()[0], json!(8.0 + 5.6 + 3.7 * 0.3), 1e-4);
    }
}

#[test]
fn solids_that_only_touch_are_named_and_can_still_be_cut() {
    let touching = "Boolean both\n  Box a\n  Box b {\"position\": [1, 1, 0]}";
    assert_has(&Client::with(touching).warnings().concat(), "1 non-manifold edge (at 0.5, 0.5, 0)");
    let mut cut = Client::with(&format!(
        "Boolean it {{\"operation\": \"Difference\"}}\n {touching}\n Box c {{\"size\": [4, 0.5, 0.5]}}"
    ));
    assert_near!(cut.area_and_volume()[1], 2.0 - 0.25);
}

#[test]
fn a_bead_is_sound_and_shaded_as_the_ball_and_the_drill_were() {
    let mut client = Client::with(
        "Boolean cut {\"operation\": \"Difference\"}\n Sphere ball\n Cylinder drill {\"radius\": 0.3, \"height\": 3}",
    );
    assert_shippable(&mut client, 3.57, 0.02);
    for (position, normal) in corners_with(&mut client, "ball", "normal") {
        let normal = DVec3::from_slice(&normal);
        let fit = normal.dot(position.normalize()).max(-normal.dot(position.with_y(0.0).normalize()));
        assert!(fit > 0.9995, "{position} has {normal}");
    }
}

#[test]
fn separate_drills_leave_a_plate_with_no_more_points_than_it_needs() {
    let drill = |at: u32| format!(" Cylinder d{at} {{\"radius\": 0.3, \"position\": [{}, 0, {}]}}\n", at % 6, at / 6);
    let plate = r#"Box plate {"size": [7, 0.5, 7], "position": [2.5, 0, 2.5]}"#;
    let mut client = Client::with(&format!(
        "Boolean cut {{\"operation\": \"Difference\"}}\n {plate}\n{}",
        String::from_iter((0..36).map(drill))
    ));
    assert_shippable(&mut client, 0.5 * (49.0 - 36.0 * polygon(32.0, 0.3)), 1e-4);
    assert_eq!((client.closed_euler(), &client.stats()["vertices"]), (Some(2 - 72), &json!(8 + 36 * 64)));
}

#[test]
fn faces_that_are_not_cut_stay_whole_and_pieces_keep_their_uvs() {
    let mut client = Client::with(
        r#"
        Boolean cut {"operation": "Difference"}
            ProjectUv flat {"shape": "Plane", "size": 1}
                Cylinder stock {"segments": 6}
            Box notch {"size": 0.4, "position": [0.1, 1, 0.2]}"#,
    );
    let faces = client.mesh("stock")["faces"].take();
    let with = |corners: usize| faces.as_array().unwrap().iter().filter(|face| numbers(face).len() == corners).count();
    assert_eq!([with(6), with(4)], [1, 6 + 5]);
    let corners = corners_with(&mut client, "stock", "uv");
    let on_top = corners.iter().filter(|(at, uv)| at.y == 1.0 && (uv[0] - at.x).hypot(uv[1] - at.z) < 1e-5);
    assert_eq!(on_top.count(), 10 * 3 + 6 * 2);
}
