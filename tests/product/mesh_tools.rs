//! The small modifiers of meshes and of single copies.

use crate::support::*;
use serde_json::json;
use std::f64::consts::PI;

fn counts(client: &mut Client) -> [serde_json::Value; 2] {
    ["vertices", "faces"].map(|name| client.stats()[name].take())
}

#[test]
fn an_icosphere_and_a_divided_box_are_sound() {
    let mut client = Client::with(r#"Icosphere it {"radius": 2, "divisions": 5}"#);
    assert_eq!(counts(&mut client), [252, 500]);
    assert!(client.is_sound("it"));
    assert_all(&json!(client.formula("length(position)", "Points of it")), 2.0, 1e-6);
    let mut client = Client::with(r#"Box it {"size": [1, 2, 3], "divisions": [2, 3, 4]}"#);
    assert_eq!(counts(&mut client), [54, 52]);
    assert!(client.is_sound("it"));
    assert_near!(client.measures("it"), [22, 6, 0]);
}

#[test]
fn split_edges_parts_only_what_its_mask_cuts_off() {
    let mut client = Client::with("SplitEdges it\n Box block\nExpression top {\"formula\": \"position.y > 0.4\"}");
    assert_eq!(counts(&mut client), [24, 6]);
    client.run(wire("top.value", "it.mask"));
    assert_eq!(counts(&mut client), [12, 6]);
}

#[test]
fn flip_turns_a_solid_inside_out_and_each_corner_keeps_its_uv() {
    let mut client = Client::with("Flip it\n Box block");
    assert_near!(client.measures("it")[1], -1);
    let mut at_corners = |node: &str| {
        let mut all =
            client.formula("dot(position, vec(1, 2, 4)) + 16 * @uv.x + 32 * @uv.y", &format!("Corners of {node}"));
        all.sort_by(f64::total_cmp);
        all
    };
    assert_eq!(at_corners("it"), at_corners("block"));
}

#[test]
fn the_dual_of_a_cube_is_an_octahedron_and_that_of_a_sheet_keeps_its_area() {
    let mut client = Client::with("Dual it\n Box block {\"size\": 2}");
    assert_eq!(counts(&mut client), [6, 8]);
    assert_near!(client.measures("it")[1], 4.0 / 3.0);
    assert_near!(Client::with("Dual it\n Grid sheet {\"columns\": 4, \"rows\": 5}").measures("it")[0], 1);
}

#[test]
fn holes_are_filled_unless_they_are_too_large() {
    let mut client = Client::with(
        "FillHoles it\n Delete cut\n  Box block\nExpression lids {\"formula\": \"abs(normal.y)\"}\nlids.value -> cut.mask",
    );
    assert!(client.is_sound("it"));
    assert_near!(client.measures("it"), [6, 1, 0]);
    assert_near!(client.formula("@cap", "Faces of it"), [0, 0, 0, 0, 1, 1]);
    client.run(set("it.max_sides", 3));
    assert_near!(client.measures("it")[0], 4);
}

#[test]
fn bisect_leaves_a_sound_solid_even_through_points_and_holes() {
    for (object, plane, share) in [
        ("Box solid", r#"{"height": 0.25}"#, 0.75),
        ("Box solid", r#"{"direction": [1, 1, 0]}"#, 0.5),
        ("Box solid", r#"{"height": 0.5}"#, 1.0),
        ("Torus solid", r#"{"keep": "Above"}"#, 0.5),
        ("Torus solid", r#"{"direction": [1, 0.3, 0.2]}"#, 0.5),
        ("Sphere solid", r#"{"direction": [1, 2, 3], "keep": "Both"}"#, 1.0),
    ] {
        let mut client = Client::with(&format!("Bisect it {plane}\n {object}"));
        assert!(client.is_sound("it"), "{object} {plane}");
        assert_about(client.measures("it")[1], share * client.measures("solid")[1], 1e-4);
    }
}

#[test]
fn an_imported_solid_is_cut_across_its_seams() {
    let mut client = Client::with("Sphere ball").through("ball.glb");
    let ball = client.held("scene")[0].to_owned();
    client.run(batch([
        add("Bisect", "it", "scene", json!({ "height": 0.3 })),
        command("nest", json!({ "node": ball, "into": "it" })),
    ]));
    assert!(client.is_sound("it"));
}

#[test]
fn no_point_lies_in_the_circle_of_a_delaunay_triangle() {
    let mut client = Client::with(
        "Delaunay it\n PointCloud cloud {\"count\": 200}\nRandom places {\"type\": \"Vec3\"}\nplaces.value -> cloud.place",
    );
    let points = Vec::from_iter(client.points("it").iter().map(|point| nestwire::glam::DVec2::new(point.z, point.x)));
    let faces: Vec<[usize; 3]> = serde_json::from_value(client.mesh("it")["faces"].take()).unwrap();
    assert!(points.len() == 200 && faces.len() > 370);
    for face in faces {
        for &point in &points {
            let [a, b, c] = face.map(|corner| points[corner] - point).map(|own| own.extend(own.length_squared()));
            assert!(a.dot(b.cross(c)) < 1e-9);
        }
    }
    assert_near!(Client::with("Delaunay it\n Grid sheet {\"columns\": 7, \"rows\": 9}").measures("it")[0], 1);
}

#[test]
fn sorting_changes_the_order_and_not_the_shape() {
    for elements in ["Points", "Faces"] {
        let mut client = Client::with(&format!(
            "Sort it {{\"elements\": \"{elements}\"}}\n Torus ring\nExpression x {{\"formula\": \"position.x\"}}\nx.value -> it.by"
        ));
        assert!(client.formula("position.x", &format!("{elements} of it")).is_sorted());
        assert_near!(client.measures("it"), client.measures("ring"));
    }
}

#[test]
fn faces_become_points_with_their_normals() {
    let mut client = Client::with("ToPoints it {\"elements\": \"Faces\"}\n Box block {\"size\": 2}");
    assert_eq!(counts(&mut client), [6, 0]);
    assert_all(&json!(client.formula("distance(position, normal)", "Points of it")), 0.0, 1e-6);
}

#[test]
fn attributes_are_renamed_and_removed() {
    let mut client = Client::with(
        r#"RemoveAttributes it {"names": ["u*"]}
 RenameAttribute renamed {"to": "heat"}
  StoreAttribute stored {"value": 3}
   Box block
Contents contents
it.geometry -> contents.of"#,
    );
    assert_eq!(client.get_in_full("contents.attributes"), json!(["heat"]));
    assert_all(&json!(client.formula("@heat", "Points of it")), 3.0, 0.0);
}

#[test]
fn single_copies_are_moved_and_deleted_and_stay_shared() {
    let mut client = Client::with(
        r#"Delete thinned {"elements": "Copies"}
 MoveCopies moved {"copy_rotation": [0, 30, 0], "copy_scale": 2}
  Array row {"count": 4, "step": [3, 0, 0]}
   Box block
Expression lift {"formula": "vec(0, position.x, 0)"}
Expression second {"formula": "index == 1"}
Position place
CopyInfo info
lift.vector -> moved.vector
second.value -> thinned.mask"#,
    );
    assert_near!(client.field("place.position", "Copies of thinned"), [[0, 0, 0], [6, 6, 0], [9, 9, 0]]);
    assert_near!(client.field("info.rotation", "Copies of thinned"), vec![[0, 30, 0]; 3]);
    assert_near!(client.field("info.scale", "Copies of thinned"), vec![[2, 2, 2]; 3]);
    assert_near!(client.field("info.design", "Copies of thinned"), [0, 0, 0]);
    assert_eq!(client.gltf_json("out.gltf")["meshes"].as_array().unwrap().len(), 1);
    client.apply_lawfully("thinned");
}

#[test]
fn separated_faces_shrink_about_their_own_centres() {
    let mut client = Client::with(
        "MoveCopies it {\"copy_scale\": 0.5}\n Separate parts {\"by\": \"Faces\"}\n  Box block {\"size\": 2}",
    );
    assert_near!(client.measures("parts")[0], 24);
    assert_near!(client.measures("it")[0], 6);
    assert_all(&json!(client.formula("length(position)", "Faces of it")), 1.0, 1e-6);
}

#[test]
fn a_point_cloud_puts_each_point_by_its_index() {
    let mut client = Client::with(
        "PointCloud it {\"count\": 5}\nExpression arc {\"formula\": \"vec(index * pi, 0, 0)\"}\narc.vector -> it.place",
    );
    assert_near!(client.formula("position.x", "Points of it"), [0.0, 1.0, 2.0, 3.0, 4.0].map(|turns| turns * PI));
}

#[test]
fn the_ground_is_no_copy_when_no_copies_are_left() {
    let mut client = Client::with(
        r#"MoveCopies moved {"vector": [0, 5, 0]}
 Delete thinned {"elements": "Copies", "mask": 1}
  Scatter strewn {"count": 3}
   Grid ground
Box block {"visible": false}
block.object -> strewn.module"#,
    );
    for count in [3, 0] {
        client.run(set("strewn.count", count));
        assert_near!(client.formula("position.y", "Points of moved"), [0, 0, 0, 0]);
    }
}

#[test]
fn caps_keep_their_marks_and_rims_within_each_other_are_closed_together() {
    let mut client = Client::with("Bisect it {\"direction\": [1, 0, 0]}\n Bisect first\n  Box block");
    assert_near!(client.formula("@cap", "Faces of it").iter().sum::<f64>(), 2);
    let mut client = Client::with("FillHoles it\n Bisect cut {\"caps\": false, \"height\": 0.1}\n  Torus ring");
    assert!(client.is_sound("it"));
    assert_eq!(client.closed_euler(), Some(0));
}

#[test]
fn delaunay_leaves_out_slivers_and_long_triangles() {
    let turned = "Delaunay it\n Join placed\n  Grid sheet {\"columns\": 30, \"rows\": 30, \"rotation\": [0, 31, 0]}\n  PointCloud far {\"count\": 0, \"position\": [9, 0, 0]}";
    let mut client = Client::with(turned);
    assert_eq!(client.health("it")["degenerate_faces"], 0);
    client.run(batch([set("far.count", 1), set("it.max_length", 0.1)]));
    assert_near!(client.measures("it")[0], 1);
}
