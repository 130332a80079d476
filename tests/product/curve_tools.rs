//! Shaping curves, getting them from meshes, and making surfaces of them.

use crate::support::*;
use serde_json::json;
use std::f64::consts::{PI, SQRT_2};

const ELBOW: &str = r#"Polyline path {"points": [[0, 0], [3, 0], [3, 1]]}"#;
const SQUARE: &str = r#"Rectangle path {"size": [2, 2], "filled": false}"#;

fn length(client: &mut Client) -> f64 {
    client.measures("scene")[2]
}

fn lines(client: &mut Client) -> usize {
    client.mesh("scene")["lines"].as_array().unwrap().len()
}

/// Of a Fill over a modifier.
fn filled_area(modifier: &str, held: &[&str]) -> f64 {
    let mut client = Client::with(&format!("Fill fill\n {modifier}\n  {}", held.join("\n  ")));
    assert_eq!([client.errors(), client.warnings()].concat(), [""; 0]);
    client.measures("fill")[0]
}

#[test]
fn trim_keeps_a_share_or_a_length_and_passes_the_joint_of_a_closed_curve() {
    let mut client = Client::with(&format!("Trim it {{\"start\": 0.25, \"end\": 0.875}}\n {ELBOW}"));
    assert_near!(client.mesh("scene")["positions"], [[1, 0, 0], [3, 0, 0], [3, 0.5, 0]]);
    let mut client = Client::with(&format!("Trim it {{\"by\": \"Length\", \"start\": 7, \"end\": 2}}\n {SQUARE}"));
    assert_near!((length(&mut client), lines(&mut client)), [3, 1]);
}

#[test]
fn reverse_and_close_keep_the_points() {
    let mut client = Client::with(&format!("Reverse it\n {ELBOW}"));
    assert_near!(client.mesh("scene")["positions"], [[3, 1, 0], [3, 0, 0], [0, 0, 0]]);
    assert_near!(length(&mut Client::with(&format!("CloseCurves it\n {ELBOW}"))), 4.0 + 10_f64.sqrt());
    assert_near!(length(&mut Client::with(&format!("CloseCurves it {{\"closed\": 0}}\n {SQUARE}"))), 6);
}

#[test]
fn a_fillet_is_an_arc_that_is_never_larger_than_fits() {
    let mut client = Client::with(&format!("Fillet it {{\"radius\": 0.5, \"segments\": 64}}\n {SQUARE}"));
    assert_about(length(&mut client), 4.0 + PI, 1e-4);
    client.run(set("it.radius", 50));
    assert_all(&json!(client.formula("length(position)", "Points of it")), 1.0, 1e-5);
    client.run(batch([set("it.radius", 0.5), set("it.segments", 1)]));
    assert_near!(length(&mut client), 4.0 + 2.0 * SQRT_2);
}

#[test]
fn a_spline_passes_through_its_points_or_near_them() {
    let mut client = Client::with("Spline it\n CurveCircle ring {\"segments\": 12}");
    let radii = client.formula("length(position)", "Points of it");
    assert_eq!(radii.len(), 96);
    assert_all(&json!(radii), 1.0, 0.002);
    assert_all(&json!(Vec::from_iter(radii.iter().step_by(8))), 1.0, 1e-6);
    client.run(set("it.fit", "Near"));
    assert_all(&json!(client.formula("length(position)", "Points of it")), (2.0 + (PI / 6.0).cos()) / 3.0, 0.001);
}

#[test]
fn an_offset_grows_and_shrinks_an_outline_in_any_plane() {
    let tilted = r#"Rectangle path {"size": [2, 2], "rotation": [30, 40, 50], "position": [5, 6, 7]}"#;
    for outline in [SQUARE, tilted] {
        let area = |inputs: &str| filled_area(&format!("Offset it {inputs}"), &[outline]);
        assert_about(area(r#"{"distance": 0.5, "segments": 100}"#), 8.0 + PI / 4.0, 1e-4);
        assert_about(area(r#"{"distance": 0.5, "corners": "Sharp"}"#), 9.0, 1e-5);
        assert_about(area(r#"{"distance": -0.5}"#), 1.0, 1e-5);
    }
    let stroke = r#"Polyline path {"points": [[0, 0], [3, 0]]}"#;
    assert_about(filled_area(r#"Offset it {"distance": 0.5, "segments": 100}"#, &[stroke]), 3.0 + PI / 4.0, 1e-4);
}

#[test]
fn flat_booleans_have_the_areas_of_their_sets() {
    let other = r#"Rectangle other {"size": [2, 2], "position": [1, 1, 0], "scale": [-1, 1, 1]}"#;
    for (operation, area) in [("Union", 7.0), ("Difference", 3.0), ("Intersection", 1.0)] {
        assert_about(
            filled_area(&format!("CurveBoolean it {{\"operation\": \"{operation}\"}}"), &[SQUARE, other]),
            area,
            1e-5,
        );
    }
    let hole = r#"Rectangle other {"size": [1, 1]}"#;
    assert_about(filled_area(r#"CurveBoolean it {"operation": "Difference"}"#, &[SQUARE, hole]), 3.0, 1e-5);
}

#[test]
fn a_loft_of_two_squares_is_a_frustum_whichever_way_they_run() {
    for turned in [[0, 0, 0], [0, 0, 90], [180, 0, 0]] {
        let top = json!({ "position": [0, 0, 3], "rotation": turned });
        let mut client = Client::with(&format!("Loft it {{\"segments\": 3}}\n {SQUARE}\n Rectangle top {top}"));
        assert!(client.is_sound("it"));
        assert_about(client.measures("it")[1], 7.0, 1e-5);
        client.apply_lawfully("it");
    }
}

#[test]
fn a_loft_joins_curves_of_unlike_counts() {
    let ring = r#"CurveCircle top {"position": [0, 0, 2], "rotation": [90, 0, 0], "segments": 37}"#;
    let mut client = Client::with(&format!("Loft it\n {SQUARE}\n {ring}"));
    assert!(client.is_sound("it"));
    assert!((2.0 * PI..8.0).contains(&client.measures("it")[1]));
}

#[test]
fn a_bar_that_follows_a_circle_is_a_ring() {
    let mut client = Client::with(
        r#"FollowCurve it {"stretch": true}
 Box bar {"size": [1, 0.2, 0.2], "divisions": [400, 1, 1]}
CurveCircle ring {"radius": 2, "segments": 400, "visible": false}
ring.geometry -> it.curve"#,
    );
    assert_about(client.measures("it")[1], 4.0 * PI * 0.04, 1e-3);
    assert_all(&json!(client.formula("abs(length(position * vec(1, 0, 1)) - 2)", "Points of it")), 0.1, 1e-3);
    client.apply_lawfully("it");
}

#[test]
fn edges_become_curves_that_end_where_they_branch() {
    let mut client = Client::with("EdgesToCurves it\n Grid sheet {\"columns\": 3, \"rows\": 3}\nEdgeInfo edge");
    assert_near!((length(&mut client), lines(&mut client)), [6, 8]);
    client.run(wire("edge.boundary", "it.mask"));
    assert_near!((length(&mut client), lines(&mut client)), [4, 1]);
}

#[test]
fn paths_branch_and_draw_no_stretch_twice() {
    let mut client = Client::with(
        r#"PathsToCurves it
 Grid sheet {"size": [4, 4], "columns": 5, "rows": 5}
ShortestPath way
Expression first {"formula": "index == 0"}
Expression others {"formula": "index > 0"}
first.value -> way.start
others.value -> it.start
way.next -> it.next"#,
    );
    assert_near!(length(&mut client), 24);
    client.run(set("it.branching", false));
    assert_near!((length(&mut client), lines(&mut client)), [100, 24]);
}

#[test]
fn points_are_joined_by_group_and_in_order() {
    let mut client = Client::with(
        r#"PointsToCurves it
 Mesh dots {"mesh": {"positions": [[2,0,0], [0,1,0], [0,0,0], [5,1,0], [1,0,0]]}}
Expression x {"formula": "position.x"}
Expression y {"formula": "position.y"}
x.value -> it.order
y.whole -> it.group"#,
    );
    assert_near!((length(&mut client), lines(&mut client)), [7, 2]);
}

#[test]
fn slices_of_a_solid_are_closed_outlines_with_their_holes() {
    let ring = r#"Torus ring {"radius": 2, "tube_radius": 0.5, "segments": 400}"#;
    assert_about(filled_area("Slice it", &[ring]), PI * (2.5 * 2.5 - 1.5 * 1.5), 1e-4);
    let mut client = Client::with("Slice it {\"spacing\": 0.3}\n Box block {\"size\": 2}");
    assert_near!((length(&mut client), lines(&mut client)), [56, 7]);
    assert_all(&json!(client.formula("position.y - 0.3 * @layer", "Points of it")), 0.0, 1e-6);
}

#[test]
fn a_star_has_the_area_of_its_triangles() {
    let mut client = Client::with("Star it");
    assert_near!(client.measures("it")[0], 5.0 * 0.4 * (PI / 5.0).sin());
}

#[test]
fn attributes_run_along_with_the_curves() {
    for modifier in [r#"Trim it {"start": 0.1}"#, "Reverse it", "Spline it {\"fit\": \"Straight\"}", "EdgesToCurves it"]
    {
        let mut client = Client::with(&format!(
            "{modifier}\n StoreAttribute stored\n  {ELBOW}\nExpression x {{\"formula\": \"position.x\"}}\nx.value -> stored.value"
        ));
        assert_all(&json!(client.formula("@value - position.x", "Points of it")), 0.0, 1e-6);
    }
}

#[test]
fn a_loft_joins_corner_to_corner_whatever_lies_between_them() {
    let plain = r#"Polyline plain {"points": [[0, 0], [2, 0], [2, 1], [0, 1]], "closed": true}"#;
    for points in ["[[0,0], [2,0], [2,0.3], [2,0.6], [2,1], [0,1]]", "[[2,0.6], [2,0.3], [2,0], [0,0], [0,1], [2,1]]"] {
        let divided = format!(r#"Polyline divided {{"points": {points}, "closed": true, "position": [0, 0, 1]}}"#);
        for [first, second] in [[plain, &divided], [&divided, plain]] {
            assert_near!(Client::with(&format!("Loft it\n {first}\n {second}")).measures("it"), [10, 2, 0]);
        }
    }
    let mut client = Client::with(
        r#"Loft it
 Polyline plain {"points": [[2, 1], [2, 0], [0, 0], [0, 1]]}
 Polyline divided {"points": [[0, 1], [0, 0.5], [0, 0], [2, 0], [2, 1]], "position": [0, 0, 1]}"#,
    );
    assert_near!(client.measures("it")[0], 4);
}

#[test]
fn a_point_at_the_end_of_a_loft_is_a_tip_and_a_hole_is_named() {
    for tip in [r#"PointCloud tip {"position": [0, 0, 3]}"#, r#"CurveCircle tip {"radius": 0, "position": [0, 0, -3]}"#]
    {
        for [first, second] in [[SQUARE, tip], [tip, SQUARE]] {
            let mut client = Client::with(&format!("Loft it {{\"segments\": 2}}\n {first}\n {second}"));
            assert!(client.is_sound("it") && client.warnings().is_empty());
            assert_near!(client.measures("it")[1], 4);
        }
    }
    let mut client =
        Client::with(&format!("Loft it\n {SQUARE}\n Rectangle hole\n Rectangle top {{\"position\": [0, 0, 1]}}"));
    assert_has(&client.warnings().concat(), "no solid");
}

#[test]
fn a_trim_slides_round_a_closed_curve() {
    assert_near!(length(&mut Client::with(&format!("Trim it {{\"start\": 0.875, \"end\": 1.125}}\n {SQUARE}"))), 2);
}

#[test]
fn a_slice_through_overlapping_solids_is_filled_whole() {
    let mut client = Client::with(
        "Fill it\n Slice cut\n  Join both\n   Box wide {\"size\": [2, 1, 2]}\n   Box tall {\"size\": [1, 3, 1]}",
    );
    assert_near!(client.measures("it")[0], 4);
}

#[test]
fn a_cut_through_a_gap_in_a_solid_warns_and_one_through_a_sheet_does_not() {
    for kind in ["Slice", "Bisect"] {
        let mut client = Client::with(&format!(
            r#"{kind} it
 Delete holed
  Box block {{"divisions": 5}}
Expression one {{"formula": "distance(position, vec(0.5, 0, 0)) < 0.01"}}
one.value -> holed.mask"#
        ));
        assert_has(&client.warnings().concat(), "gap");
        assert_eq!(Client::with(&format!("{kind} it\n Rectangle sheet")).warnings(), [""; 0]);
    }
}
