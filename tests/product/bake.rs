//! Baked maps, decoded from an export as an engine would.

use crate::support::*;
use crate::unwrap::mesh_of;
use image::RgbaImage;
use nestwire::geometry::triangulate;
use nestwire::glam::{Vec2, Vec3, Vec4};
use nestwire::{Material, Texture};
use serde_json::json;
use std::sync::Arc;

struct Spot {
    position: Vec3,
    normal: Vec3,
    tangent: Vec4,
    texel: Vec3,
}

fn pixels_of(texture: &Option<Arc<Texture>>) -> RgbaImage {
    image::load_from_memory(texture.as_ref().unwrap().image.as_ref().unwrap().bytes()).unwrap().into_rgba8()
}

/// Three in each triangle of the exported object, each `inset` from its edges, with a map's nearest texel.
fn spots(client: &mut Client, inset: f32, map: fn(&Material) -> &Option<Arc<Texture>>) -> Vec<Spot> {
    assert_eq!((client.errors(), client.warnings()), (vec![], vec![]));
    let mesh = mesh_of(&mut client.through("baked.glb"), "scene");
    let pixels = pixels_of(map(mesh.materials()[0].as_ref().unwrap()));
    let mut spots = Vec::new();
    for (triangle, heaviest) in triangulate(&mesh).into_iter().flat_map(|triangle| [0, 1, 2].map(|own| (triangle, own)))
    {
        let points = triangle.corners.map(|corner| mesh.faces().corners()[corner as usize] as usize);
        let weights = Vec3::splat(inset) + Vec3::AXES[heaviest] * (1.0 - 3.0 * inset);
        let blend = |name: &str| {
            let Some(values) = mesh.find_attribute(name) else { return Vec4::ZERO };
            let number =
                |axis| weights.dot(points.map(|point| values.get(point).get(axis).copied().unwrap_or(0.0)).into());
            Vec4::from(std::array::from_fn(number))
        };
        let at = (Vec2::new(blend("uv").x, blend("uv").y) * pixels.width() as f32).as_uvec2();
        spots.push(Spot {
            position: (0..3).map(|own| mesh.positions()[points[own]] * weights[own]).sum(),
            normal: blend("normal").truncate(),
            tangent: blend("tangent"),
            texel: Vec4::from(pixels[(at.x, at.y)].0.map(f32::from)).truncate() / 255.0,
        });
    }
    spots
}

impl Spot {
    fn decoded(&self) -> Vec3 {
        let value = 2.0 * self.texel - 1.0;
        let tangent = self.tangent.truncate();
        (tangent * value.x + self.normal.cross(tangent) * self.tangent.w * value.y + self.normal * value.z).normalize()
    }
}

const BALL_ON_BOX: &str = r#"
    Sphere detail {"radius": 0.9, "segments": 96, "rings": 48, "visible": false}
    Bake bake {"size": 256, "reach": 1}
      Unwrap flat {"margin": 0.02}
        Normals shading {"shading": "Smooth", "enabled": false}
          Box low
    detail.geometry -> bake.source"#;

#[test]
fn a_normal_map_decodes_to_the_source_up_to_the_very_seams() {
    for (is_smooth, inset) in [(false, 0.2), (true, 0.2), (false, 0.0), (true, 0.0)] {
        let mut client = Client::with(BALL_ON_BOX).after([set("shading.enabled", is_smooth)]);
        for spot in spots(&mut client, inset, |material| &material.normal_texture) {
            let way = spot.normal.normalize();
            let beside = spot.position.reject_from_normalized(way);
            let wanted = (beside + way * (0.81 - beside.length_squared()).sqrt()) / 0.9;
            assert!(spot.decoded().distance(wanted) < 0.04, "{} is not {wanted}", spot.decoded());
        }
    }
}

#[test]
fn a_bake_keeps_its_objects_material_follows_it_and_is_cached() {
    let mut client =
        Client::with(BALL_ON_BOX).after([set("bake.size", 32), set("scene.material", json!({ "metallic": 1 }))]);
    let material = |client: &mut Client| mesh_of(client, "bake").materials()[0].clone().unwrap();
    assert_eq!(material(&mut client).metallic, 1.0);
    client.run(set("low.material", "#ff0000"));
    assert_near!(material(&mut client).base_color.0, [1, 0, 0, 1]);
    client.ran();
    client.run(set("scene.visible", false));
    client.run(set("scene.visible", true));
    assert_eq!(client.ran(), 0);
    client.assert_sound();

    let before = client.pixels([48, 48]);
    client.apply_lawfully("bake");
    assert!(client.reopened().pixels([48, 48]) == before);
}

#[test]
fn a_bolt_hides_the_plate_under_it_and_a_neighbour_does_not() {
    let mut client = Client::with(
        r##"
        Group detail {"visible": false}
          Box plate {"size": [2, 0.1, 2], "position": [0, -0.05, 0], "material": "#0000ff"}
          Box bolt {"size": [1, 0.1, 2], "position": [0.5, 0.05, 0], "material": "#ff0000"}
          Box roof {"size": [2, 0.1, 2], "position": [0, 0.55, 0], "material": "#00ff00"}
        Bake bake {"size": 64, "reach": 1, "color": true}
          Unwrap flat {"margin": 0.05}
            Array both {"step": [0, 0.5, 0]}
              Box low {"size": [2, 0.02, 2]}
        detail.geometry -> bake.source"##,
    );
    let spots = spots(&mut client, 0.1, |material| &material.base_color_texture);
    let on_floor = Vec::from_iter(spots.iter().filter(|spot| spot.position.y < 0.1 && spot.normal.y > 0.9));
    assert_eq!(on_floor.len(), 6);
    for spot in on_floor {
        assert_eq!(spot.texel, if spot.position.x > 0.0 { Vec3::X } else { Vec3::Z });
    }
}

/// A ball of radius 1 whose centre is 2 above a floor hides that share of the sky from a spot on it.
fn hidden_by_ball(spot: Vec3) -> f32 {
    2.0 / spot.distance(2.0 * Vec3::Y).powi(3)
}

#[test]
fn occlusion_is_the_cosine_weighted_share_of_the_sky_as_a_map_and_as_a_field() {
    let mut client = Client::with(
        r#"
        Group detail {"visible": false}
          Grid floor {"size": [2, 2]}
          Sphere ball {"position": [0, 2, 0], "segments": 64, "rings": 32}
        Bake bake {"size": 32, "normal": false, "occlusion": true, "rays": 512}
          Grid low {"size": [2, 2], "columns": 3, "rows": 3}
        Occlusion open {"rays": 2048}
        detail.geometry -> bake.source
        ball.geometry -> open.others"#,
    );
    for spot in spots(&mut client, 0.2, |material| &material.occlusion_texture) {
        assert!((spot.texel.x - 1.0 + hidden_by_ball(spot.position)).abs() < 0.015);
    }
    let wanted = client.points("low").into_iter().map(|point| 1.0 - hidden_by_ball(point.as_vec3()));
    let wanted = json!(Vec::from_iter(wanted));
    assert_within(&client.field("open.value", "Points of low"), wanted, 0.01);
}

#[test]
fn a_field_is_baked_finer_than_the_faces_and_a_second_bake_keeps_the_first() {
    let mut client = Client::with(
        r#"
        Bake metal {"size": 128, "normal": false, "field_map": "Metallic"}
          Bake rough {"size": 128, "normal": false, "field_map": "Roughness"}
            Grid low {"size": [2, 2], "columns": 2, "rows": 2}
        Expression across {"formula": "position.x * position.x"}
        Expression along {"formula": "position.z > 0"}
        across.value -> rough.field
        along.value -> metal.field"#,
    );
    for spot in spots(&mut client, 0.15, |material| &material.metallic_roughness_texture) {
        let wanted = Vec3::new(1.0, spot.position.x.powi(2), f32::from(spot.position.z > 0.0));
        assert!(spot.texel.distance(wanted) < 0.02, "{} is not {wanted}", spot.texel);
    }
}

#[test]
fn vertex_colours_become_a_map_and_are_antialiased() {
    let mut client = Client::with(
        r#"
        Bake bake {"size": 5, "normal": false, "color": true}
          Paint halves {"elements": "Faces"}
            Grid low {"size": [2, 2], "columns": 3, "rows": 2}
        Expression right {"formula": "position.x > 0"}
        right.value -> halves.by"#,
    );
    let mesh = mesh_of(&mut client, "bake");
    assert!(mesh.find_attribute("color").is_none());
    let pixels = pixels_of(&mesh.materials()[0].as_ref().unwrap().base_color_texture);
    assert_eq!([0, 1, 2, 3, 4].map(|column| pixels[(column, 2)][0]), [0, 0, 188, 255, 255]);
}

#[test]
fn what_cannot_be_baked_is_said() {
    let said = |commands: &[serde_json::Value]| {
        let mut client = Client::with(BALL_ON_BOX).after([set("bake.size", 32)]).after(commands.to_vec());
        [client.errors(), client.warnings()].concat().join(" ")
    };
    assert_has(&said(&[set("bake.reach", 0.1)]), "have no source within a `reach` of 0.100 m");
    assert_has(&said(&[set("flat.enabled", false)]), "faces overlap in the UVs");
    assert_has(&said(&[add("Group", "none", "scene", json!({})), wire("none.geometry", "bake.source")]), "100% of");
    assert_has(&Client::with("Bake bake\n Array row {\"count\": 200}\n  Box crate").errors()[0], "in a pile");
    assert_has(
        &Client::with("Module inside\n Bake bake {\"size\": 4}\n  Grid low").warnings()[0],
        "give it a `material`",
    );
    assert_has(&said(&[set("bake.uv_set", 1)]), "has no `uv1`");
}

#[test]
fn maps_are_written_beside_an_export() {
    let mut client = Client::with(BALL_ON_BOX).after([set("bake.size", 16), set("bake.occlusion", true)]);
    client.run(batch([
        set("bake.type", "Vec3"),
        set("bake.field", json!([0, 0.25, 1])),
        set("bake.field_map", "Data"),
    ]));
    client.call("export", json!({ "path": client.path("crate.stl"), "maps": true }));
    assert_eq!(image::open(client.path("crate_data.png")).unwrap().into_rgb8()[(3, 3)].0, [0, 64, 255]);
    for name in ["crate_normal.png", "crate_occlusion.png"] {
        assert_eq!(image::image_dimensions(client.path(name)).unwrap(), (16, 16));
    }
    assert_has(&client.call("export", json!({ "path": client.path("crate.stl") })).to_string(), "has no textures");
}

#[test]
fn a_chart_that_is_thinner_than_a_texel_has_its_own_colour() {
    let mut client = Client::with(
        r##"
        Bake bake {"size": 32, "normal": false, "color": true}
          Unwrap flat {"margin": 0.1}
            Join both
              Grid sheet {"material": "#0000ff", "columns": 2, "rows": 2}
              Grid hair {"size": [0.0001, 1], "position": [5, 0, 0], "material": "#ff0000", "columns": 2, "rows": 2}"##,
    );
    for spot in spots(&mut client, 0.2, |material| &material.base_color_texture) {
        assert_eq!(spot.texel, if spot.position.x > 4.0 { Vec3::X } else { Vec3::Z });
    }
}

#[test]
fn a_source_brings_the_material_that_it_inherits_with_all_its_textures_and_keeps_its_files() {
    let mut client = Client::with(
        r#"
        Group painted {"visible": false}
          Grid detail
        Bake bake {"size": 64, "color": true}
          Unwrap flat
            Grid low
        detail.geometry -> bake.source"#,
    );
    let texture = json!({ "image": client.write("sheet_color.png", four_color_png()), "filter": "Nearest" });
    let material = json!({ "base_color": "#ff0000", "metallic": 1, "roughness": 1, "emissive": "#ffffff", "metallic_roughness_texture": texture, "emissive_texture": texture });
    client.run(set("painted.material", material));
    let wanted =
        |at: Vec3| [[Vec3::X, Vec3::Y], [Vec3::Z, Vec3::ONE]][usize::from(at.z > 0.0)][usize::from(at.x > 0.0)];
    let clear_of_borders =
        |spots: Vec<Spot>| spots.into_iter().filter(|own| own.position.x.abs().min(own.position.z.abs()) > 0.05);
    assert!(spots(&mut client, 0.2, |own| &own.base_color_texture).iter().all(|spot| spot.texel == Vec3::X));
    assert!(
        clear_of_borders(spots(&mut client, 0.2, |own| &own.emissive_texture))
            .all(|spot| spot.texel == wanted(spot.position))
    );
    let mut finishes = clear_of_borders(spots(&mut client, 0.2, |own| &own.metallic_roughness_texture));
    assert!(finishes.all(|spot| spot.texel == wanted(spot.position).with_x(1.0)));
    client.assert_sound();

    let export = command("export", json!({ "path": client.path("sheet.glb"), "maps": true }));
    assert_has(&client.refused("refused", export), "would replace a file that `painted` reads");
    assert_eq!(std::fs::read(client.path("sheet_color.png")).unwrap(), four_color_png());
}

#[test]
fn a_sources_plain_finish_and_glow_come_along_with_its_colour_unless_the_object_has_its_own() {
    let brass = json!({ "metallic": 1, "roughness": 0.2, "emissive": [1, 0, 0, 1] });
    let mut client = Client::with(BALL_ON_BOX).after([set("bake.size", 16), set("bake.color", true)]);
    let material = |client: &mut Client| mesh_of(client, "bake").materials()[0].clone().unwrap();
    assert!(material(&mut client).metallic_roughness_texture.is_none());
    client.run(set("detail.material", brass));
    let baked = material(&mut client);
    assert_eq!(pixels_of(&baked.metallic_roughness_texture).get_pixel(8, 8).0[1..3], [51, 255]);
    assert_eq!(pixels_of(&baked.emissive_texture).get_pixel(8, 8).0[..3], [255, 0, 0]);
    client.run(set("low.material", json!({ "roughness": 0.9 })));
    let own = material(&mut client);
    assert_eq!((own.roughness, own.metallic_roughness_texture.is_some()), (0.9, false));
}

#[test]
fn a_coarser_level_keeps_the_normals_that_its_map_was_baked_for() {
    let mut client = Client::with(
        r#"
        Decimate level {"ratio": 0.6}
          Bake bake {"size": 16}
            Unwrap flat
              Normals shading {"shading": "Smooth"}
                Box low {"divisions": [3, 3, 3]}"#,
    );
    let level = mesh_of(&mut client, "level");
    assert!(level.faces().len() < 70);
    let normals = nestwire::geometry::corner_normals(&level);
    let at = |corner: usize| level.positions()[level.faces().corners()[corner] as usize];
    let tips = Vec::from_iter((0..normals.len()).filter(|&corner| at(corner).abs().min_element() > 0.45));
    assert!(tips.len() >= 24);
    assert!(tips.into_iter().all(|corner| normals[corner].dot(at(corner).normalize()) > 0.99));
    client.run(set("bake.enabled", false));
    assert!(mesh_of(&mut client, "level").find_attribute("normal").is_none());
}
