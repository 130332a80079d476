//! Remesh, Isosurface, Fracture and Erode.

use crate::support::*;
use serde_json::json;
use std::f64::consts::PI;

const BALL: f64 = 4.0 / 3.0 * PI;

#[track_caller]
fn assert_solid(client: &mut Client, volume: f64, share: f64) {
    assert_eq!([client.errors(), client.warnings()].concat(), [""; 0]);
    assert!(client.is_sound("it"), "{}", client.health("it"));
    assert_about(client.measures("it")[1], volume, share);
}

fn isosurface(inputs: &str, formula: &str) -> Client {
    Client::with(&format!(
        "Isosurface it {inputs}\nExpression distance {{\"formula\": \"{formula}\"}}\ndistance.value -> it.distance"
    ))
}

#[test]
fn remesh_fuses_overlapping_open_and_inverted_meshes() {
    let mut client = Client::with(
        r#"Remesh it {"voxel": 0.05}
 Delete opened
  Box first {"size": 2}
 Flip inverted
  Box second {"size": 2, "position": [1, 1, 1]}
 Box doubled {"size": 2, "position": [1, 1, 1]}
Expression one {"formula": "index == 0"}
one.value -> opened.mask"#,
    );
    assert_solid(&mut client, 15.0, 0.005);
    assert_eq!(client.closed_euler(), Some(2));
    client.apply_lawfully("it");
}

#[test]
fn an_offset_grows_and_shrinks_a_solid_and_thickens_what_is_thin() {
    for (object, offset, volume) in [
        (r#"Icosphere ball {"divisions": 24}"#, -0.3, BALL * 0.343),
        ("Box block", 0.25, 1.0 + 1.5 + 3.0 * PI / 16.0 + BALL / 64.0),
        ("Grid sheet", 0.25, 0.5 + 2.0 * PI / 16.0 + BALL / 64.0),
        ("CurveLine line", 0.25, PI / 16.0 + BALL / 64.0),
        ("PointCloud dot", 0.5, BALL / 8.0),
    ] {
        assert_solid(
            &mut Client::with(&format!("Remesh it {{\"voxel\": 0.04, \"offset\": {offset}}}\n {object}")),
            volume,
            0.01,
        );
    }
}

#[test]
fn a_blend_fills_a_crease_with_a_fillet_and_nothing_else() {
    let mut client = Client::with(
        r#"Remesh it {"voxel": 0.04, "blend": 0.4}
 Box floor {"size": [3, 0.4, 3], "position": [0, -0.2, 0]}
 Cylinder post {"radius": 0.5, "height": 2, "segments": 96, "position": [0, 0.8, 0]}"#,
    );
    let blended = client.measures("it")[1];
    assert!(client.is_sound("it"));
    client.run(set("it.blend", 0));
    // By Pappus: the section between a square and a quarter circle, around its centroid.
    let fillet = (1.0 - PI / 4.0) * 0.16 * 2.0 * PI * (0.5 + 0.2234 * 0.4);
    assert_about(blended - client.measures("it")[1], fillet, 0.15);
}

#[test]
fn remesh_hands_on_attributes_and_materials() {
    let mut client = Client::with(
        r#"Remesh it
 StoreAttribute stored
  Sphere red {"material": {"base_color": [1, 0, 0]}}
 Box blue {"position": [0, 3, 0], "material": {"base_color": [0, 0, 1]}}
Expression x {"formula": "position.x"}
x.value -> stored.value"#,
    );
    assert_all(&json!(client.formula("@value - position.x * (position.y < 2)", "Points of it")), 0.0, 0.005);
    assert_eq!(client.gltf_json("out.gltf")["materials"].as_array().unwrap().len(), 2);
}

#[test]
fn a_lattice_that_is_too_fine_is_refused_before_it_is_sampled() {
    let mut remesh = Client::with("Remesh it {\"voxel\": 0.00005}\n Sphere ball");
    let mut field = isosurface(r#"{"voxel": 0.00005}"#, "length(position) - 0.9");
    for client in [&mut remesh, &mut field] {
        assert_has(&client.errors().concat(), "`voxel`");
    }
}

#[test]
fn an_isosurface_has_the_volume_and_the_holes_of_its_field() {
    let mut client =
        isosurface(r#"{"size": 3}"#, "length(vec(length(position * vec(1, 0, 1)) - 1, position.y, 0)) - 0.4");
    assert_solid(&mut client, 2.0 * PI * PI * 0.16, 0.005);
    assert_eq!(client.closed_euler(), Some(0));
    assert_solid(&mut isosurface("{}", "position.y - 0.3"), 5.2, 0.005);
}

#[test]
fn a_large_lattice_finds_small_parts() {
    let two = "min(distance(position, vec(9, 3, 1)), distance(position, vec(-7, 2, -5))) - 0.2";
    assert_solid(&mut isosurface(r#"{"size": 20, "voxel": 0.04}"#, two), 2.0 * BALL * 0.008, 0.03);
}

#[test]
fn sharp_keeps_the_corners_of_a_turned_box() {
    let mut client = isosurface(r#"{"size": 2.4, "sharp": true}"#, "max(max(abs(u.x), abs(u.y)), abs(u.z)) - 0.5")
        .after([
            add("Position", "place", "scene", json!({})),
            add("RotateVector", "turned", "scene", json!({ "rotation": [20, 30, 40] })),
            wire("place.position", "turned.vector"),
            wire("turned.rotated", "distance.u"),
        ]);
    assert_solid(&mut client, 1.0, 2e-4);
    let furthest = client.formula("length(position)", "Points of it").into_iter().fold(0.0, f64::max);
    assert_about(furthest, 0.75_f64.sqrt(), 0.002);
}

#[test]
fn any_noise_gives_a_sound_solid() {
    for seed in seeds(0..4) {
        let mut client = Client::with(&format!(
            "Isosurface it {{\"voxel\": 0.125, \"sharp\": {}}}\nNoise noise {{\"scale\": 7, \"seed\": {seed}}}\nnoise.value -> it.distance",
            seed % 2 == 1
        ));
        assert!(client.stats()["faces"].as_u64() > Some(5000) && client.is_sound("it"), "seed {seed}");
    }
}

#[test]
fn the_lamp_can_be_printed() {
    let client = Client::new();
    client.write("lamp.ron", std::fs::read(crate::examples::examples().join("lamp.ron")).unwrap());
    assert_eq!(crate::command_line::nestwire(&client, "check lamp.ron --solid").0, 0);
}

#[test]
fn the_pieces_of_a_fracture_are_sound_and_make_up_the_whole() {
    for object in ["Box whole", "Torus whole", "Sphere whole {\"scale\": [1, -2, 0.5]}"] {
        let mut client = Client::with(&format!("Fracture it {{\"count\": 20}}\n {object}\nFaceInfo face"));
        let [area, volume, _] = client.measures("whole");
        assert_about(client.measures("it")[1], volume, 1e-4);
        assert_eq!((client.warnings(), client.stats()["objects"].take()), (vec![], json!(20)));
        let areas = numbers(&client.field("face.area", "Faces of it"));
        let outer = client.formula("1 - @inner", "Faces of it");
        assert_about(areas.iter().zip(outer).map(|(area, is_outer)| area * is_outer).sum(), area, 1e-3);
        client.run(set("it.gap", 0.001));
        assert_solid(&mut client, volume, 0.02);
        client.apply_lawfully("it");
    }
}

#[test]
fn a_fracture_breaks_halfway_between_its_sites_and_leaves_its_gap() {
    let mut client = Client::with(
        r#"Fracture it {"gap": 0.1}
 Box whole {"size": 2}
Mesh sites {"visible": false, "mesh": {"positions": [[0, 0, 0], [1, 0, 0]]}}
Position place
sites.geometry -> it.sites"#,
    );
    assert_solid(&mut client, 7.6, 1e-5);
    assert_near!(client.field("place.position", "Copies of it"), [[-0.275, 0, 0], [0.775, 0, 0]]);
}

fn terrain(erode: &str, size: f64) -> Client {
    Client::with(&format!(
        r#"Erode it {erode}
 Displace hill
  Grid land {{"size": [{size}, {size}], "columns": 41, "rows": 41}}
Expression peak {{"formula": "max(0, 1.5 * (0.15 * {size} - length(position)))"}}
peak.value -> hill.amount"#
    ))
}

#[test]
fn rockfall_keeps_the_volume_and_leaves_the_angle_of_repose() {
    let mut client = terrain(r#"{"strength": 0, "talus": 30, "iterations": 200}"#, 10.0).after([add(
        "EdgeInfo",
        "edge",
        "scene",
        json!({}),
    )]);
    assert_about(
        client.formula("position.y", "Points of it").iter().sum(),
        client.formula("position.y", "Points of hill").iter().sum(),
        1e-4,
    );
    let steepest =
        numbers(&client.field("edge.direction", "Edges of it")).chunks(3).map(|way| way[1].abs()).fold(0.0, f64::max);
    assert_about(steepest, 0.5, 0.01);
}

#[test]
fn rain_accounts_for_all_that_it_moves_at_any_scale() {
    let mut client = terrain("{}", 10.0);
    let before = client.formula("position.y", "Points of hill");
    assert_near!(client.formula("position.y + @wear - @sediment", "Points of it"), before);
    let total = |client: &mut Client, formula| client.formula(formula, "Points of it").iter().sum::<f64>();
    let wear = total(&mut client, "@wear");
    assert!(wear > 1.0 && (0.1 * wear..wear).contains(&total(&mut client, "@sediment")));
    assert_about(total(&mut terrain("{}", 160.0), "@wear"), 16.0 * wear, 0.01);
}

#[test]
fn flow_grows_as_the_root_of_the_way_down_a_slope() {
    let mut client = Client::with(
        r#"Erode it {"iterations": 0}
 SetPosition tilted
  Grid land {"size": [10, 10], "columns": 41, "rows": 41}
Expression slope {"formula": "vec(0, -0.1 * position.z, 0)"}
slope.vector -> tilted.vector"#,
    );
    let flows = client.formula("@flow", "Points of it");
    assert_about(flows[32 * 41 + 20] / flows[8 * 41 + 20], (32.5_f64 / 8.5).sqrt(), 0.01);
}

#[test]
fn the_number_of_threads_changes_no_bit() {
    for example in ["cliff", "column", "ivy"] {
        let client = Client::new();
        client.write("scene.ron", std::fs::read(crate::examples::examples().join(format!("{example}.ron"))).unwrap());
        let [one, three] = [1, 3].map(|threads| {
            assert_eq!(
                crate::command_line::nestwire(&client, &format!("export scene.ron -o out.glb --threads {threads}")).0,
                0
            );
            std::fs::read(client.path("out.glb")).unwrap()
        });
        assert!(one == three, "{example}");
    }
}

#[test]
fn remesh_keeps_fins_and_double_sided_surfaces_and_joins_solids_that_share_a_wall() {
    let reach = |held: &str| {
        let mut client = Client::with(&format!("Remesh it\n{held}"));
        assert!(client.is_sound("it"));
        (client.formula("position.x", "Points of it").into_iter().fold(0.0, f64::max), client.measures("it")[1])
    };
    let fin = r#"Grid fin {"position": [1, 0.5, 0]}"#;
    let back = r#"Grid back {"position": [1, 0.5, 0], "scale": [1, -1, 1]}"#;
    for held in [format!(" Box block\n {fin}"), format!(" {fin}\n {back}"), format!(" Box block\n {fin}\n {back}")] {
        assert_about(reach(&held).0, 1.58, 0.02);
    }
    assert_about(
        reach(" Icosphere front {\"divisions\": 12}\n Flip flipped\n  Icosphere back {\"divisions\": 12}").1,
        BALL,
        0.02,
    );
    assert_about(reach(" Array rows {\"step\": [0, 1, 0]}\n  Array row\n   Box block").1, 4.0, 0.02);
}

#[test]
fn a_level_field_is_sampled_whole_or_warns() {
    let mut client = isosurface(r#"{"voxel": 0.0125}"#, "if(abs(position.y - 0.025) < 0.0125, -1, 1)");
    assert_solid(&mut client, 0.1, 0.02);
    client.run(batch([set("it.size", 8), set("distance.formula", "if(length(position) < 0.1, -1, 1)")]));
    assert_has(&client.warnings().concat(), "level");
}

#[test]
fn water_runs_off_a_terrain_with_walls() {
    let mut client = terrain(r#"{"talus": 90}"#, 10.0).after([
        add("SetPosition", "walled", "it", json!({ "absolute": true })),
        command("nest", json!({ "node": "hill", "into": "walled" })),
        add("Expression", "rim", "scene", json!({ "formula": "vec(clamp(position.x, -4.5, 4.5), position.y - max(0, max(abs(position.x), abs(position.z)) - 4.5), clamp(position.z, -4.5, 4.5))" })),
        wire("rim.vector", "walled.vector"),
    ]);
    assert!(client.formula("@wear", "Points of it").iter().sum::<f64>() > 1.0);
}
