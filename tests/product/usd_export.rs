//! Scenes as USD. These read the exports back; `bindings/python/tests` holds them against Pixar's library.

use crate::support::*;
use crate::usd_import::{FLEET, LIMB, layer};
use nestwire::{Geometry, Image};
use serde_json::json;

/// Asserts that each form draws the same at those frames, and returns the text.
fn round_trip(client: &mut Client, frames: &[f64]) -> String {
    client.run(set("scene.last_frame", 24));
    for name in ["out.usda", "out.usdc", "out.usdz"] {
        let mut read = client.through(name);
        for &frame in frames {
            let measures = |client: &mut Client| json!([client.bounds_at(frame), client.area_and_volume()]);
            assert_within(&measures(&mut read), measures(client), 1e-4);
        }
    }
    std::fs::read_to_string(client.path("out.usda")).unwrap()
}

#[test]
fn shear_mirrors_and_motion_are_kept() {
    let mut client = Client::with(
        r#"
        Transform outer {"scale": [-2, 1, 0.5]}
          Transform inner
            Cylinder pipe {"segments": 7}"#,
    )
    .after([key("inner.rotation", 0, json!([0, 0, 0])), key("inner.rotation", 20, json!([30, 0, 40]))]);
    assert_has(&round_trip(&mut client, &[0.0, 7.0, 24.0]), "faceVertexCounts = [4, 4, 4, 4, 4, 4, 4, 7, 7]");
}

#[test]
fn faces_and_copies_may_come_and_go() {
    let mut client = Client::with(
        r#"
        Expression grow {"formula": "3 + floor(frame / 4)"}
        Expression late {"formula": "frame > 9"}
        Cone cone
        Sphere ball {"position": [9, 0, 0]}
        Module grain
          Box bit {"size": [0.1, 0.2, 0.3], "rotation": [10, 20, 30]}
        Scatter strew {"copy_scale": [1, 2, 3], "align": "Normal"}
          Grid land
        grow.whole -> cone.segments
        grow.whole -> strew.count
        late.holds -> ball.visible
        grain.object -> strew.module"#,
    );
    let text = round_trip(&mut client, &[0.0, 3.0, 4.0, 9.0, 10.0, 24.0]);
    assert_eq!([text.matches("def PointInstancer").count(), text.matches("def Mesh").count()], [1, 4]);
}

#[test]
fn what_is_drawn_alike_is_written_once() {
    let (mut client, _) = Client::opening("a.usda", layer(FLEET));
    let text = round_trip(&mut client, &[0.0]);
    assert_eq!([text.matches("def Mesh").count(), text.matches("instanceable").count()], [1, 4]);
}

#[test]
fn a_rig_is_a_skeleton_unless_something_else_moves_its_points() {
    let (mut client, _) = Client::opening("a.usda", layer(LIMB));
    let text = round_trip(&mut client, &[0.0, 9.0, 24.0]);
    assert!(text.contains("def Skeleton") && text.contains("def BlendShape") && !text.contains("points.timeSamples"));
    client.run(batch([
        add("Twist", "twist", "scene", json!({})),
        command("nest", json!({ "node": "root", "into": "twist" })),
    ]));
    let text = round_trip(&mut client, &[0.0, 9.0, 24.0]);
    assert!(!text.contains("def Skeleton") && text.contains("points.timeSamples"));
}

#[test]
fn a_skinned_mesh_keeps_a_change_that_lasts_one_frame() {
    let still = "point3f[] points = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)]";
    let sample = |(time, x)| format!("{time}: [(0, 0, 0), ({x}, 0, 0), (1, 1, 0), (0, 1, 0)],");
    let samples = String::from_iter([(2, 1), (3, 5), (4, 1)].map(sample));
    let text = layer(LIMB).replace(still, &format!("point3f[] points.timeSamples = {{ {samples} }}"));
    let (mut client, _) = Client::opening("a.usda", text);
    assert_near!(client.bounds_at(3)[1][0], 5);
    round_trip(&mut client, &[2.0, 3.0, 4.0]);
}

#[test]
fn names_attributes_and_materials_come_back() {
    let name = "1 \"größe\"\\\n";
    let mut client = Client::with(
        r#"
        StoreAttribute store {"name": "part no", "type": "Int", "value": 5000000000}
          Grid sheet
        Material paint {"base_color": [1, 0.5, 0.25, 0.5], "alpha_mode": "Mask", "label": "paint"}
        Texture four {"tiling": [2, 4], "turn": 30, "shift": [0.25, 0.5], "wrap_v": "Mirror"}
        four.texture -> paint.base_color_texture
        paint.material -> sheet.material"#,
    )
    .after([command("rename", json!({ "node": "sheet", "name": name }))]);
    client.scene.edit(|edit| edit.set("four", "image", Image::stored(four_color_png()))).unwrap();
    let original = client.material("paint", "material");
    let uvs = client.mesh("sheet")["attributes"]["uv"].take();
    for file in ["out.usda", "out.usdz"] {
        let mut read = client.through(file);
        assert_eq!(
            read.call("node", json!({ "node": "1_größe" }))["name"],
            client.call("node", json!({ "node": "sheet" }))["name"]
        );
        let geometry = read.scene.get("1_größe", "geometry").unwrap().to::<Geometry>().unwrap();
        let mesh = geometry.distinct_meshes().next().unwrap();
        assert_eq!(mesh.find_attribute("part no").unwrap().int(0), 5_000_000_000);
        assert_within(&read.mesh("1_größe")["attributes"]["uv"], uvs.clone(), 1e-6);
        let material = read.material("paint", "material");
        assert_eq!((material.base_color, material.alpha_mode), (original.base_color, original.alpha_mode));
        let [texture, wanted] = [&material, &original].map(|own| own.base_color_texture.clone().unwrap());
        assert!(texture.placing().abs_diff_eq(wanted.placing(), 1e-5));
        assert_eq!((&texture.image, texture.wrap_v), (&wanted.image, wanted.wrap_v));
    }
}

#[test]
fn cameras_lights_and_colours_keep_their_keys() {
    let mut client = Client::with(
        r#"
        Camera eye {"fov": 30, "aperture": 0.02, "focus": 4}
        Light lamp {"shape": "Spot", "inner_angle": 10, "outer_angle": 40}
        Material paint {"label": "paint"}
        Box box
        paint.material -> box.material"#,
    )
    .after([
        key("lamp.intensity", 0, json!(2)),
        key("lamp.intensity", 10, json!(12)),
        key("paint.base_color", 0, json!([0, 0, 0, 1])),
        key("paint.base_color", 10, json!([1, 0.5, 0, 1])),
    ]);
    let mut read = client.through("out.usdc");
    let values = |client: &mut Client, eye: &str, lamp: &str| {
        client.scene.seek(5.0).unwrap();
        let ports =
            [(eye, "fov"), (eye, "aperture"), (lamp, "intensity"), (lamp, "inner_angle"), ("paint", "base_color")];
        json!(ports.map(|(node, input)| client.get(&format!("{node}.{input}"))))
    };
    assert_within(&values(&mut read, "eye_2", "lamp_2"), values(&mut client, "eye", "lamp"), 1e-4);
}

#[test]
fn it_says_what_it_cannot_hold_and_takes_no_other_unit() {
    let mut client = Client::with("Box box\nMaterial glass {\"transmission\": 1}\nglass.material -> box.material");
    let path = client.path("a.usdz");
    assert_has(&client.call("export", json!({ "path": path })).to_string(), "no transmission");
    assert_has(
        &client.refused("refused", command("export", json!({ "path": path, "unit": "cm" }))),
        "USD is always in metres",
    );
}
