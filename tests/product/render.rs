//! The renderer, judged by the pixels that it makes.

use crate::command_line::nestwire;
use crate::support::*;
use image::{AnimationDecoder, RgbImage};
use serde_json::json;

pub fn picture(client: &mut Client) -> RgbImage {
    client.pixels([64, 64])
}

/// The share of the pixels that differ clearly from the backdrop.
pub fn coverage(client: &mut Client) -> f64 {
    let shown = picture(client);
    let backdrop = picture(&mut Client::new());
    let differing =
        shown.pixels().zip(backdrop.pixels()).filter(|(a, b)| a.0.iter().zip(b.0).any(|(a, b)| a.abs_diff(b) > 12));
    differing.count() as f64 / (64.0 * 64.0)
}

/// Looks straight down on a square of two by two metres.
const FROM_ABOVE: &str =
    r#"        Camera eye {"projection": "Orthographic", "position": [0, 5, 0], "rotation": [-90, 0, 0]}"#;

#[test]
fn anything_is_framed_whatever_its_size_and_place() {
    let wanted = coverage(&mut Client::with("Box b"));
    assert!(wanted > 0.3);
    for inputs in [
        json!({ "scale": 1e-6 }),
        json!({ "size": 1e6 }),
        json!({ "position": 1e5, "size": 0.001 }),
        json!({ "scale": [-1, 1, 1] }),
    ] {
        assert_within(&coverage(&mut Client::with(&format!("Box b {inputs}"))).into(), wanted.into(), 0.02);
    }
    assert!(coverage(&mut Client::with(r#"Sphere flat {"scale": [1, 1, 0]}"#)) > 0.2);
    assert!(
        coverage(&mut Client::with(r#"Mesh m {"mesh": {"positions": [[0,0,0], [1,1,0], [2,0,0]], "lines": [[0,1]]}}"#))
            > 0.005
    );
}

#[test]
fn a_texture_shows_the_right_way_up_and_edges_are_smoothed() {
    let mut client = Client::with(&format!(
        r#"{FROM_ABOVE}
        Texture t {{"filter": "Nearest"}}
        Material m {{"unlit": true, "base_color": [1, 1, 1]}}
        Grid g {{"size": [2, 2], "position": [0.015625, 0, 0]}}
        t.texture -> m.base_color_texture
        m.material -> g.material"#
    ));
    client.run(set("t.image", json!(client.write("four.png", four_color_png()))));
    let shown = picture(&mut client);
    assert_eq!(
        [(16, 16), (48, 16), (16, 48), (48, 48)].map(|(x, y)| shown[(x, y)].0),
        [[255, 0, 0], [0, 255, 0], [0, 0, 255], [255; 3]]
    );
    let [red, green, _] = shown[(32, 16)].0;
    assert!((160..210).contains(&red) && (160..210).contains(&green), "half of each: {red}, {green}");
}

#[test]
fn shadows_are_soft_and_corners_are_occluded() {
    let mut client = Client::with(&format!(
        r#"{FROM_ABOVE}
        Light sun {{"rotation": [-45, 90, 0], "softness": 20}}
        Grid floor {{"size": [4, 4]}}
        Box wall {{"size": [0.1, 1, 4], "position": [0.9, 0.5, 0]}}"#
    ));
    let brightness = |client: &mut Client, columns: [u32; 3]| {
        let shown = picture(client);
        columns.map(|x| (20..44).map(|y| u32::from(shown[(x, y)].0[1])).sum::<u32>() / 24)
    };
    let [lit, edge, shaded] = brightness(&mut client, [4, 27, 44]);
    assert!(lit > edge + 10 && edge > shaded + 10, "{lit}, {edge}, {shaded}");
    client.run(set("sun.intensity", 0));
    let [open, _, corner] = brightness(&mut client, [4, 27, 58]);
    assert!(open > corner + 10, "{open}, {corner}");
}

#[test]
fn instances_stay_instances() {
    let mut client = Client::with(r#"Sphere ball {"segments": 256, "rings": 128, "visible": false}"#);
    let ball: nestwire::Geometry = client.scene.get("ball", "geometry").unwrap().to().unwrap();
    let place = |index: i32| {
        nestwire::glam::DAffine3::from_translation(
            [index % 100, 0, index / 100].map(|step| 2.0 * f64::from(step)).into(),
        )
    };
    let field = nestwire::Geometry::instances((0..10_000).map(|index| (ball.clone(), place(index))));
    client.scene.edit(|edit| edit.add_with("Mesh", "field", "scene", [("mesh", field.into())])).unwrap();
    client.refused("limit", command("stats", json!({})));
    assert!(coverage(&mut client) > 0.05);
}

#[test]
fn the_command_line_renders_the_same_on_any_threads_and_makes_gifs() {
    let mut client = Client::with("Box b\nTime t\nCamera eye {\"position\": [0, 0, 9]}\nt.frame -> b.position");
    client.export("in.ron");
    for arguments in ["-o 1.png --threads 1", "-o 3.png --threads 3 --camera eye", "-o all.gif --frames 0..2"] {
        assert_eq!(nestwire(&client, &format!("render in.ron --size 48x32 {arguments}")).0, 0);
    }
    assert_eq!(std::fs::read(client.path("1.png")).unwrap(), std::fs::read(client.path("3.png")).unwrap());
    let gif = std::io::Cursor::new(std::fs::read(client.path("all.gif")).unwrap());
    let frames = image::codecs::gif::GifDecoder::new(gif).unwrap().into_frames().collect_frames().unwrap();
    assert!(frames.len() == 3 && frames[0].buffer() != frames[2].buffer());
    assert_has(&nestwire(&client, "render in.ron -o x.png --camera b").2, "`b` is not a camera");
}
