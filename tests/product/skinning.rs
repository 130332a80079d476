//! Bones, skins, weights, morphs and IK.

use crate::support::*;
use nestwire::glam::{DAffine3, DVec3};
use serde_json::{Value as Json, json};

const POINTS: [[f64; 3]; 4] = [[0.0, 0.0, 0.0], [1.0, 1.0, 0.0], [0.0, 2.0, 0.5], [3.0, 3.0, 3.0]];

fn bind(node: &str) -> Json {
    invoke(node, "bind", json!({}))
}

fn arm() -> Client {
    let mesh = json!({ "positions": POINTS, "faces": [[0, 1, 2], [1, 3, 2]], "groups": { "upper": [1, 0.49, 0, 0], "lower": [0, 0.49, 0.2, 0] } });
    let outline = r#"
        Group character
            Skin rig {"position": [5, 0, 0], "rotation": [0, 30, 0]}
                Bone upper
                    Bone lower {"position": [0, 1, 0]}"#;
    Client::with(outline).after([
        add("Mesh", "flesh", "rig", json!({ "mesh": mesh })),
        bind("rig"),
        set("upper.rotation", [20, 0, 0]),
        set("lower.rotation", [0, 0, 90]),
    ])
}

/// A tube along two bones, with weights that its skin works out.
pub fn sleeve() -> Client {
    let outline = r#"
        Skin rig
            Bone upper
                Bone lower {"position": [0, 1, 0]}
                    Box hand {"size": 0.2, "position": [0, 1, 0]}
            Sweep tube {"radius": 0.2}
                CurveLine flesh {"end": [0, 2, 0], "segments": 20}"#;
    Client::with(outline).after([bind("rig")])
}

fn flat(points: &[DVec3]) -> Json {
    points.iter().map(|point| json!(point.to_array())).collect()
}

#[test]
fn a_point_goes_to_the_weighted_mean_of_its_bones_matrices() {
    let mut client = arm().after([set("flesh.position", [0.3, 0.2, 0.0])]);
    let shift = |x, y| DAffine3::from_translation(DVec3::new(x, y, 0.0));
    let quarter = DAffine3::from_rotation_z(90f64.to_radians());
    let mesh = shift(0.3, 0.2);
    let upper = DAffine3::from_rotation_x(20f64.to_radians());
    let [a, b] = [upper, upper * shift(0.0, 1.0) * quarter * shift(0.0, -1.0)].map(|bone| mesh.inverse() * bone * mesh);
    assert!(client.scene.skin_matrix("flesh", "lower").unwrap().abs_diff_eq(b, 1e-12));
    let [p, q, r, unweighted] = POINTS.map(DVec3::from);
    let local = [
        a.transform_point3(p),
        a.transform_point3(q).midpoint(b.transform_point3(q)),
        b.transform_point3(r),
        unweighted,
    ];
    let world = local.map(|point| client.matrix("flesh.world").transform_point3(point));
    assert_near!(flat(&client.points("flesh")), flat(&world));
    client.run(set("upper.length", 3));
    let one = |client: &mut Client, index, space| {
        client.call("skinned_point", json!({ "node": "flesh", "index": index, "space": space }))
    };
    assert_near!([0, 1, 2, 3].map(|index| one(&mut client, index, "local")), flat(&local));
    assert_near!(one(&mut client, 1, "world"), world[1].to_array());
    client.run(set("lower.rotation", 5));
    one(&mut client, 1, "world");
    assert_eq!(client.ran(), 1, "asking for one point has not deformed the mesh");
}

#[test]
fn a_matrix_is_worked_out_only_when_asked_for_after_its_bone_or_its_mesh_has_moved() {
    let mut client = arm();
    let computed = |client: &mut Client, change: Json, ask: &dyn Fn(&mut Client)| {
        let before = client.scene.skin_matrices_computed();
        client.run(change);
        assert_eq!(client.scene.skin_matrices_computed(), before);
        ask(client);
        client.scene.skin_matrices_computed() - before
    };
    let all = |client: &mut Client| _ = client.ran();
    let upper = |client: &mut Client| _ = client.scene.skin_matrix("flesh", "upper").unwrap();
    client.ran();
    assert_eq!(computed(&mut client, set("lower.rotation", 10), &upper), 0);
    assert_eq!(computed(&mut client, set("lower.rotation", 11), &all), 1);
    assert_eq!(computed(&mut client, set("flesh.position", 1), &upper), 1);
    assert_eq!(computed(&mut client, set("upper.scale", 2), &all), 2);
    client.run(batch([set("rig.position", 9), set("character.rotation", 33)]));
    assert_eq!((client.ran(), computed(&mut client, set("rig.scale", 3), &all)), (0, 0));
}

#[test]
fn a_removed_bone_drops_out_with_a_warning_and_a_copied_rig_follows_its_own_bones() {
    let mut client = arm();
    let posed = client.points("flesh");
    client.scene.edit(|edit| edit.duplicate(&["rig".into()])).unwrap();
    client.run(remove("lower"));
    client.run(add("Bone", "lower", "upper", json!({ "position": 9 })));
    assert_has(&client.warnings().concat(), "drop out until the next Bind: `lower (removed)`");
    client.call("undo", json!({}));
    assert_eq!(client.points("flesh_2"), posed);
    assert!(client.points("flesh")[2].abs_diff_eq(client.matrix("rig.world").transform_point3(POINTS[2].into()), 1e-6));
    client.call("undo", json!({}));
    assert_eq!((client.points("flesh"), client.warnings()), (posed, vec![]));
    client.run(batch([remove("lower"), remove("flesh_2"), bind("rig")]));
    assert!(client.warnings().is_empty());
    client.assert_sound();
}

#[test]
fn apply_freezes_the_pose_and_folds_the_frame_also_from_further_out() {
    for (modifier, change) in
        [("rig", set("rig.scale", [1, -2, 1])), ("rig", set("rig.enabled", false)), ("outer", set("outer.angle", 30))]
    {
        let mut client =
            arm().after([add("Twist", "outer", "scene", json!({})), wire("character.object", "outer.Input0"), change]);
        let bone = client.matrix("lower.world");
        client.apply_lawfully(modifier);
        let drawn = client.drawn();
        assert!(client.matrix("lower.world").abs_diff_eq(bone, 1e-12) && client.scene.node("rig").is_err());
        client.run(set("lower.rotation", 0));
        assert_eq!(client.drawn(), drawn);
    }
}

#[test]
fn automatic_weights_are_smooth_and_local_and_leave_out_what_hangs_on_a_bone() {
    let mut client = sleeve();
    let rest = client.points("flesh");
    let weights = numbers(&client.mesh("flesh")["attributes"]["lower"]);
    let along = Vec::from_iter(weights.iter().copied().step_by(16));
    assert!(
        along.is_sorted() && along[..5] == [0.0; 5] && along[16..] == [1.0; 5] && (along[10] - 0.5).abs() < 1e-6,
        "{along:?}"
    );
    assert!(along.windows(2).all(|pair| pair[1] - pair[0] < 0.25));
    client.run(set("lower.rotation", [0, 0, 90]));
    assert_near!(client.call("mesh", json!({ "node": "hand", "space": "local" }))["positions"][0], [-0.1, -0.1, -0.1]);
    assert!(client.points("flesh")[335].distance(DVec3::new(-1.0, 1.0, 0.0)) < 0.21);
    client.run(invoke("rig", "rest", json!({})));
    assert_near!(flat(&client.points("flesh")), flat(&rest));
}

#[test]
fn weights_are_copied_from_the_nearest_surface_and_skins_share_a_skeleton() {
    let mut client = sleeve().after([
        add("Skin", "clothes", "scene", json!({ "position": [0, 0, 0.25] })),
        wire("upper.object", "clothes.skeleton"),
    ]);
    client.run(add(
        "Mesh",
        "patch",
        "clothes",
        json!({ "mesh": { "positions": [[0, 0.2, 0], [0, 1, 0], [0, 1.9, 0]], "faces": [[0, 1, 2]] } }),
    ));
    assert_eq!(client.run(invoke("clothes", "bind", json!({ "from": "flesh" }))), json!({ "weighed": ["patch"] }));
    assert_near!(client.mesh("patch")["attributes"]["lower"], [0, 0.5, 1]);
    client.run(set("lower.rotation", [0, 0, 90]));
    assert_near!(client.points("patch")[2].to_array(), [-0.9, 1, 0.25]);
    client.run(add("Bounds", "size", "scene", json!({})));
    client.refused("cycle", batch([wire("clothes.geometry", "size.of"), wire("size.max", "lower.position")]));
    client.run(batch([wire("clothes.object", "lower.Input1")]));
    client.assert_sound();
}

#[test]
fn dual_quaternions_keep_a_twisted_joint_thick_and_normals_follow() {
    let mut client = sleeve().after([set("lower.rotation", [0, 120, 0])]);
    let waist = |client: &mut Client| client.points("flesh")[160].with_y(0.0).length();
    assert_near!(waist(&mut client), 0.1);
    client.run(set("rig.blending", "DualQuaternion"));
    assert_near!(waist(&mut client), 0.2);
    client.run(batch([
        add("Normals", "smooth", "rig", json!({ "shading": "Smooth" })),
        wire("tube.object", "smooth.Input0"),
    ]));
    for blending in ["Linear", "DualQuaternion"] {
        client.run(set("rig.blending", blending));
        let outward = client.points("flesh")[288].with_y(0.0).normalize();
        assert_near!(client.mesh("flesh")["attributes"]["normal"][288], outward.to_array());
    }
}

#[test]
fn a_collapsed_bone_or_mesh_gives_finite_positions() {
    for (node, blending) in
        ["lower", "upper", "flesh", "rig"].into_iter().flat_map(|node| [(node, "Linear"), (node, "DualQuaternion")])
    {
        let mut client = arm().after([set(&format!("{node}.scale"), [0, 1, 0]), set("rig.blending", blending)]);
        assert!(client.errors().is_empty() && client.points("flesh").iter().all(|point| point.is_finite()));
    }
}

#[test]
fn morph_targets_add_their_offsets_by_keyed_weights_before_the_skin() {
    let mut client = arm().after([
        add("Morph", "face", "rig", json!({})),
        add("StoreAttribute", "keep", "face", json!({ "name": "up", "type": "Vec3", "value": [0, 2, 0] })),
    ]);
    client.run(batch([
        wire("flesh.object", "keep.Input0"),
        add("MorphTarget", "up", "face", json!({ "name": "up" })),
        wire("up.target", "face.targets"),
    ]));
    client.run(batch(
        [0, 1].map(|weight| invoke("up", "key", json!({ "input": "weight", "frame": 10 * weight, "value": weight }))),
    ));
    client.scene.seek(5.0).unwrap();
    let wanted =
        client.scene.skin_matrix("flesh", "lower").unwrap().transform_point3(DVec3::from(POINTS[2]) + DVec3::Y);
    assert_near!(client.call("mesh", json!({ "node": "flesh", "space": "local" }))["positions"][2], wanted.to_array());
}

#[test]
fn two_bones_reach_their_target_with_the_joint_toward_the_pole() {
    let mut client = sleeve().after([
        add("Group", "figure", "scene", json!({ "rotation": [10, 20, 30] })),
        wire("rig.object", "figure.Input0"),
    ]);
    client.run(batch([set("upper.position", 0.5), set("lower.length", 0.8), set("lower.rotation", [0, 0, 40])]));
    let posed = client.points("flesh");
    client.run(invoke("lower", "add_ik", json!({})));
    assert_near!(flat(&client.points("flesh")), flat(&posed));
    client.run(batch([set("lower_target.position", [1.5, 1.0, 0.5]), set("lower_pole.position", [0, 0, -9])]));
    let tip = |client: &mut Client| {
        (client.matrix("rig.world").inverse() * client.matrix("lower.world")).transform_point3(DVec3::Y * 0.8)
    };
    assert_near!(tip(&mut client).to_array(), [1.5, 1, 0.5]);
    assert!((client.matrix("rig.world").inverse() * client.matrix("lower.world")).translation.z < 0.0);
    assert_near!(numbers(&client.get("lower.rotation"))[..2], [0, 0]);
    client.run(set("lower_target.position", [9.5, 0.5, 0.5]));
    assert_near!(tip(&mut client).to_array(), [2.3, 0.5, 0.5]);
    assert_eq!(client.get("lower_ik.reaches"), false);
}
