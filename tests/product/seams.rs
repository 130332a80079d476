//! Imported meshes whose points are split along seams.

use crate::attributes::{REBUILDING, realized};
use crate::support::*;
use nestwire::geometry::{corner_normals, face_normals};
use nestwire::glam::DVec3;
use nestwire::{Attribute, Domain, Mesh};
use serde_json::{Value as Json, json};
use std::collections::{BTreeMap, BTreeSet};

/// A box with flat normals, its own UVs and its own colour on each side, which glTF holds as 24 points.
const DIE: &str = r#"
    StoreAttribute paint {"name": "color", "type": "Color", "elements": "Corners"}
        StoreAttribute keep {"name": "axis", "type": "Vec3", "elements": "Faces"}
            Box b
    Normal normal
    VectorMath square {"op": "Multiply"}
    Attribute axis {"name": "axis", "type": "Color"}
    normal.normal -> square.a
    normal.normal -> square.b
    square.vector -> keep.value
    axis.value -> paint.value"#;

/// The scene `outline`, with a glTF export of `model` imported into its node `work`.
fn imported(model: &str, outline: &str) -> Client {
    let mut client = Client::with(outline);
    let mut maker = Client::with(model);
    client.call("import", json!({ "path": maker.export("model.glb"), "into": "work" }));
    assert_eq!(client.errors(), [""; 0], "{outline}");
    client
}

/// Whether each edge is used once in each direction. Points in one place count as one, whatever their links say.
fn is_closed(client: &mut Client) -> bool {
    let points = client.points("scene");
    let faces: Vec<Vec<usize>> = serde_json::from_value(client.mesh("scene")["faces"].take()).unwrap();
    let place = |point: usize| (points[point] + 0.0).to_array().map(f64::to_bits);
    let mut uses = BTreeMap::new();
    for face in &faces {
        for (&from, &to) in face.iter().zip(face.iter().cycle().skip(1)) {
            *uses.entry((place(from), place(to))).or_insert(0) += 1;
        }
    }
    !uses.is_empty() && uses.iter().all(|(&(from, to), &count)| count == 1 && uses.contains_key(&(to, from)))
}

/// Asserts that each corner has the colour of the side of the die that it lies on, and its face's normal.
#[track_caller]
fn assert_sides_are_kept(mesh: &Mesh) {
    let colors = mesh.converted(mesh.attribute(Attribute::COLOR, 4).unwrap(), Domain::Corner);
    let normals = corner_normals(mesh);
    assert!(mesh.attribute(Attribute::NORMAL, 3).is_some());
    for (face, flat) in face_normals(mesh).into_iter().enumerate() {
        let is_on_die = mesh.faces().get(face).iter().all(|&own| mesh.positions()[own as usize].dot(flat) == 0.5);
        for corner in mesh.faces().range(face) {
            assert_near!(normals[corner].to_array(), flat.to_array());
            if is_on_die {
                assert_near!(colors.get(corner)[..3], flat.abs().to_array());
            }
        }
    }
}

#[test]
fn an_import_keeps_its_points_and_is_one_surface() {
    let mesh = realized(&mut imported(DIE, "Group work"), "work");
    assert_eq!(mesh.positions().len(), 24);
    assert_eq!(mesh.count(Domain::Edge), 18);
    assert!((0..18).all(|edge| mesh.adjacency().face_count(edge) == 2));
}

#[test]
fn no_modifier_opens_a_seam() {
    let deforming = [r#"Displace work {"amount": 0.2}"#, "Smooth work", r#"Extrude work {"distance": 0.2}"#];
    // These two put faces on each other, which `is_closed` cannot tell from a fault.
    let overlaps = |modifier: &str| modifier.starts_with("Mirror") || modifier.contains("individual");
    let rebuilding = REBUILDING.into_iter().filter(|modifier| !overlaps(modifier));
    for modifier in deforming.into_iter().chain(rebuilding) {
        let mut client = imported(DIE, modifier);
        assert!(is_closed(&mut client), "{modifier}");
        assert!(realized(&mut client, "work").attribute("uv", 2).is_some(), "{modifier}");
    }
}

#[test]
fn a_field_that_differs_on_each_point_opens_no_seam() {
    for (kind, input, value_type) in [("Displace", "amount", "Float"), ("SetPosition", "vector", "Vec3")] {
        let outline = format!("{kind} work\nRandom r {{\"type\": \"{value_type}\"}}\nr.value -> work.{input}");
        assert!(is_closed(&mut imported(DIE, &outline)), "{kind}");
    }
}

#[test]
fn a_split_mesh_is_shaped_as_the_whole_one_is() {
    for modifier in [r#"Subdivide work {"levels": 2}"#, "Smooth work", "Solidify work", "Bevel work"] {
        let whole = Client::with(&format!("{modifier}\n Triangulate t\n  Box b")).area_and_volume();
        assert_near!(imported(DIE, modifier).area_and_volume(), whole);
    }
}

#[test]
fn links_last_through_modifiers_apply_and_saving() {
    for inner in ["Triangulate work", "Delete work", r#"Array work {"step": [3, 0, 0]}"#, "Realize work"] {
        let mut client = imported(DIE, &format!("Displace swell {{\"amount\": 0.2}}\n {inner}"));
        assert!(is_closed(&mut client), "{inner}");
        client.apply_lawfully("work");
        assert!(is_closed(&mut client.reopened()), "{inner}");
    }
}

#[test]
fn copies_that_merely_touch_stay_apart() {
    let mut client = imported(DIE, "Subdivide finer\n Realize real\n  Array work");
    let one = imported(DIE, "Subdivide work").area_and_volume()[1].as_f64().unwrap();
    assert_near!(client.area_and_volume()[1], 2.0 * one);
    client.apply_lawfully("real");
    assert_near!(client.reopened().area_and_volume()[1], 2.0 * one);
}

#[test]
fn solids_that_touch_in_one_file_are_each_closed() {
    let one = imported(DIE, "Subdivide work").area_and_volume()[1].as_f64().unwrap();
    for step in ["[1, 0, 0]", "[1, 1, 0]"] {
        let pair = format!("Realize real\n Array pair {{\"step\": {step}}}\n  Box b");
        let mut client = imported(&pair, "Subdivide work");
        assert_eq!(client.closed_euler(), Some(4), "{step}");
        assert_near!(client.area_and_volume()[1], 2.0 * one);
    }
}

#[test]
fn joining_points_keeps_each_side_its_colour_and_its_normal() {
    let welded = realized(&mut imported(DIE, "Weld work"), "work");
    assert_eq!(welded.positions().len(), 8);
    assert_sides_are_kept(&welded);
    for operation in ["Union", "Difference"] {
        let mut client = imported(DIE, &format!("Boolean work {{\"operation\": \"{operation}\"}}"));
        client.run(add("Box", "stud", "work", json!({ "size": 0.25, "position": [0.125, 0.5, 0] })));
        assert_sides_are_kept(&realized(&mut client, "work"));
    }
}

#[test]
fn a_mask_by_index_counts_the_points_that_the_import_shows() {
    let mut client = imported(
        DIE,
        r#"
        Solidify work {"in_front": 1}
        Index index
        Expression last {"formula": "a == 23"}
        index.index -> last.a
        last.holds -> work.thickness"#,
    );
    let corner = imported(DIE, "Group work").points("work")[23];
    let moved = Vec::from_iter(client.points("work").into_iter().filter(|own| own.abs().max_element() > 0.501));
    assert_eq!(Vec::from_iter(moved.into_iter().map(DVec3::signum)), [corner.signum()]);
}

#[test]
fn decimate_leaves_a_rough_solid_manifold() {
    for seed in 0..4 {
        for ratio in [0.3, 0.05, 0.01] {
            let mut client = Client::with(&format!(
                r#"
                Decimate fewer {{"ratio": {ratio}}}
                    Displace rough
                        Subdivide finer {{"levels": 4}}
                            Box b
                Noise noise {{"seed": {seed}, "scale": 6}}
                noise.value -> rough.amount"#
            ));
            assert_eq!(client.closed_euler(), Some(2), "seed {seed} at {ratio}");
            let is_about_volume = |warning: &String| ratio < 0.1 && warning.contains("of its volume");
            assert!(client.warnings().iter().all(is_about_volume), "{:?}", client.warnings());
        }
    }
}

#[test]
fn decimate_lets_no_part_vanish() {
    for ratio in [0.0, 0.1] {
        let mut client = imported("Realize real\n Array row {\"step\": [2, 0, 0]}\n  Box b", "Decimate work");
        client.run(set("work.ratio", ratio));
        assert_eq!(client.closed_euler(), Some(4));
        assert!(client.area_and_volume()[1].as_f64().unwrap() > 0.3, "each is a tetrahedron at least");
    }
}

#[test]
fn an_imported_character_that_is_reshaped_stays_closed_textured_and_moving() {
    let mut maker = crate::skinning::sleeve().after([
        remove("hand"),
        add("Keyframes", "wave", "scene", json!({ "type": "Vec3", "keys": [{ "frame": 0, "value": [0, 0, 0] }, { "frame": 24, "value": [0, 0, 90] }] })),
        wire("wave.value", "lower.rotation"),
    ]);
    let mut client = maker.through("arm.glb");
    let skin = client.scene.nodes().find(|node| node.kind().name() == "Skin").unwrap();
    let flesh = skin.held().find(|node| node.kind().name() == "Mesh").unwrap().id().to_owned();
    let skin = skin.id().to_owned();
    client.run(batch([
        add("Decimate", "fewer", &skin, json!({})),
        add("Displace", "swell", "fewer", json!({ "amount": 0.05 })),
        add("Subdivide", "finer", "swell", json!({})),
        command("nest", json!({ "node": flesh, "into": "finer" })),
    ]));
    let mut exported = client.through("reshaped.glb");
    for (frame, reach) in [(0.0, 0.25), (24.0, 1.0)] {
        let bounds = [&mut client, &mut exported].map(|own| {
            own.scene.seek(frame).unwrap();
            assert!(is_closed(own));
            assert!(realized(own, "scene").attribute("uv", 2).is_some());
            own.stats()["bounds"].take()
        });
        assert_within(&bounds[0][0][0], json!(-reach), 0.1);
        assert_within(&bounds[1], bounds[0].clone(), 0.01);
    }
}

#[test]
fn a_surface_that_a_file_parts_into_objects_is_named_and_can_be_made_whole() {
    let mut client = Client::with("Displace swell {\"amount\": 0.2}\n Weld weld\n  Join work");
    let halves = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\ng floor\nf 1 3 2\nf 1 2 4\ng roof\nf 2 3 4\nf 1 4 3\n";
    let reply = client.call("import", json!({ "path": client.write("tent.obj", halves), "into": "work" }));
    assert_has(&reply["warnings"].to_string(), "`roof` shares vertices with another object");
    assert!(is_closed(&mut client));
}

#[test]
fn a_mask_of_one_index_picks_its_whole_corner() {
    for index in [0, 23] {
        let mut client = imported(
            DIE,
            &format!(
                r#"
                SetPosition work {{"vector": [0, 9, 0]}}
                Index index
                Compare picked {{"op": "Equal", "b": {index}}}
                index.index -> picked.a
                picked.value -> work.mask"#
            ),
        );
        let corner = imported(DIE, "Group work").points("work")[index];
        let moved = Vec::from_iter(client.points("work").into_iter().filter(|point| point.y > 1.0));
        assert_eq!(moved, [corner + DVec3::Y * 9.0; 3]);
    }
}

#[test]
fn stored_normals_on_corners_displace_alike_however_faces_are_cut() {
    for between in ["Weld", "Boolean", "Group"] {
        let mut client = imported(DIE, &format!("Displace out {{\"amount\": 0.5}}\n {between} work"));
        for point in client.points("out") {
            assert!(point.abs().abs_diff_eq(DVec3::splat(0.5 + 0.5 / 3_f64.sqrt()), 1e-6), "{between}");
        }
    }
}

#[test]
fn whole_numbers_that_differ_across_a_seam_stay_on_their_sides() {
    for joiner in ["Weld", "Boolean"] {
        let outline = format!(
            r#"
            {joiner} out
                StoreAttribute work {{"name": "side", "type": "Int"}}
            Index index
            index.index -> work.value"#
        );
        let mesh = realized(&mut imported(DIE, &outline), "out");
        let sides = mesh.find_attribute("side").unwrap().as_ints().unwrap();
        assert_eq!(BTreeSet::from_iter(sides).len(), 24, "{joiner}");
    }
}

#[test]
fn a_group_that_differs_across_a_seam_still_acts_above_any_modifier() {
    for modifier in REBUILDING.into_iter().chain(["Boolean work"]) {
        let modifier = modifier.replace("work", "between");
        let outline = format!(
            r#"
            SoftBody soft {{"settings": [{{"group": "load", "mass": 3}}]}}
                {modifier}
                    StoreAttribute work {{"name": "load"}}
            Index index
            Math positive {{"op": "Add", "b": 1}}
            index.index -> positive.a
            positive.value -> work.value"#
        );
        let mut client = imported(DIE, &outline);
        assert!(!client.warnings().concat().contains("no vertex group"), "{modifier}");
        let mesh = realized(&mut client, "soft");
        assert!(mesh.group("softbody.mass").unwrap().numbers().iter().all(|&mass| mass == 3.0), "{modifier}");
    }
}

#[test]
fn a_weld_that_changes_the_shape_drops_stored_normals() {
    for (distance, keeps_them) in [(0.0001, true), (0.6, false)] {
        let outline = format!("Weld work {{\"distance\": {distance}}}\n Normals smooth\n  Sphere ball");
        let mesh = realized(&mut Client::with(&outline), "work");
        assert_eq!(mesh.find_attribute(Attribute::NORMAL).is_some(), keeps_them);
    }
}

#[test]
fn a_format_with_colours_on_vertices_keeps_each_side_of_a_seam() {
    for file in ["out.ply", "out.obj"] {
        let mut client = imported(
            DIE,
            r#"
            Realize one
                Join both
                    Group work
                    StoreAttribute paint {"name": "color", "type": "Color", "elements": "Faces", "value": [1, 0, 0]}
                        Box other {"position": [5, 0, 0]}"#,
        );
        let mesh = realized(&mut client.through(file), "scene");
        let channels = mesh.attribute(Attribute::COLOR, 4).unwrap().numbers();
        assert!(channels.iter().all(|channel| channel.min(1.0 - channel).abs() < 1e-3), "{file}");
    }
}

#[test]
fn a_script_can_change_the_mesh_that_it_gets_and_hand_it_back() {
    let mut client = imported(DIE, "Group work\nMesh edited");
    let mut plain = client.get("work.geometry");
    plain["faces"].as_array_mut().unwrap().pop();
    plain["positions"].as_array_mut().unwrap().push(json!([9, 9, 9]));
    client.run(set("edited.mesh", plain));
    let mesh = realized(&mut client, "edited");
    assert_eq!([mesh.positions().len(), mesh.faces().len(), mesh.attributes().count()], [25, 11, 0]);
}

#[test]
fn an_export_names_a_modifier_that_reads_a_field_on_a_posed_mesh() {
    let mut client = crate::skinning::sleeve();
    let skin = client.scene.nodes().find(|node| node.kind().name() == "Skin").unwrap().id().to_owned();
    client.run(batch([
        add("Delete", "trim", "scene", json!({ "mask": 0 })),
        command("nest", json!({ "node": skin, "into": "trim" })),
        add("Noise", "noise", "scene", json!({})),
    ]));
    let export = command("export", json!({ "path": client.path("arm.glb") }));
    assert_eq!(client.run(export.clone())["warnings"], json!([]));
    client.run(wire("noise.value", "trim.mask"));
    assert_has(&client.run(export)["warnings"].to_string(), "`trim` goes out as it acts at rest");
}

#[test]
fn a_group_that_a_seam_moved_to_corners_is_still_a_group() {
    let halves = json!({ "mesh": {
        "positions": [[0, 0, 0], [1, 0, 0], [0, 1, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]],
        "faces": [[0, 1, 2], [3, 4, 5]],
        "links": [[3, 1], [5, 2]],
        "groups": { "load": [1, 2, 3, 4, 5, 6] },
    } });
    let mut client = Client::with(&format!("Subdivide fine\n Mesh halves {halves}"));
    let plain = client.get("fine.geometry");
    let full = client.get_in_full("fine.geometry");
    assert_eq!(numbers(&plain["groups"]["load"]).len(), 11);
    assert_eq!(plain["groups"]["load"], full["attributes"]["load"]["on_strokes"]);
    assert_eq!((&full["groups"], &full["attributes"]["load"]["domain"]), (&json!({}), &json!("Corner")));
}

/// Two by two quads, whose UVs are their positions but for the middle point's, which is 0.32 too far along.
/// `shift` moves the UVs of the two on the right.
fn subdivided_uvs(inputs: Json, shift: f64) -> Vec<[f64; 2]> {
    let positions = Vec::from_iter((0..9).map(|point| [point % 3, point / 3, 0]));
    let faces = [[0, 1, 4, 3], [1, 2, 5, 4], [3, 4, 7, 6], [4, 5, 8, 7]];
    let uv = |(corner, &point): (usize, &usize)| {
        let along = if point == 4 { 0.32 } else { 0.0 } + if corner / 4 % 2 == 1 { shift } else { 0.0 };
        [f64::from(positions[point][0]) + along, f64::from(positions[point][1])]
    };
    let values = Vec::from_iter(faces.as_flattened().iter().enumerate().flat_map(uv));
    let attributes = json!({ "uv": { "domain": "Corner", "width": 2, "values": values } });
    let mesh = json!({ "mesh": { "positions": positions, "faces": faces, "attributes": attributes } });
    let mut client = Client::with(&format!("Subdivide fine {inputs}\n Mesh quads {mesh}"));
    numbers(&client.get_in_full("fine.geometry")["attributes"]["uv"]["values"]).as_chunks().0.to_vec()
}

#[test]
fn smoothed_uvs_follow_catmull_clark_within_an_island_and_keep_its_outline() {
    // The quad at the middle point of the first face: that point, an edge's, the face's, and another edge's.
    let at_middle = 8..12;
    let linear = subdivided_uvs(json!({}), 0.0);
    assert_near!(linear[at_middle.clone()], [[1.32, 1], [0.66, 1], [0.58, 0.5], [1.16, 0.5]]);
    // The middle point keeps 9/16 of its own, and its edges' points get 3/8.
    let smooth = subdivided_uvs(json!({ "smooth_uvs": true, "keep_corners": false }), 0.0);
    assert_near!(smooth[at_middle], [[1.18, 1], [0.62, 1], [0.58, 0.5], [1.12, 0.5]]);
    assert_near!(smooth[..4], linear[..4]);

    // With a seam through the middle, only the edges across it are within an island.
    let cut = subdivided_uvs(json!({ "smooth_uvs": true }), 5.0);
    assert_near!(cut[8..12], [[1.32, 1], [0.62, 1], [0.58, 0.5], [1.16, 0.5]]);
    assert_near!(cut[28], [6.32, 1]);

    let creased = json!({ "smooth_uvs": true, "edge_crease": 1, "levels": 2 });
    assert_near!(subdivided_uvs(creased, 0.0), subdivided_uvs(json!({ "levels": 2 }), 0.0));
}

#[test]
fn smoothed_uvs_that_were_on_points_keep_the_outline_too() {
    let mut client = Client::with("Subdivide fine {\"smooth_uvs\": true, \"keep_corners\": false}\n Grid grid");
    let uvs = numbers(&client.get_in_full("fine.geometry")["attributes"]["uv"]["values"]);
    for corner in [[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]] {
        assert!(uvs.as_chunks().0.contains(&corner), "{corner:?}");
    }
}
