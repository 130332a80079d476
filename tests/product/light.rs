//! Light that bounces, judged in linear pixels against what can be worked out by hand.

use crate::command_line::nestwire;
use crate::support::*;
use image::{Rgb32FImage, Rgba32FImage};
use nestwire::RenderOptions;
use serde_json::{Value as Json, json};
use std::f32::consts::PI;

const SIDE: u32 = 32;
const FROM_ABOVE: &str = r#"Camera eye {"projection": "Orthographic", "position": [0, 9, 0], "rotation": [-90, 0, 0]}"#;

fn shot(client: &mut Client, name: &str, change: impl FnOnce(&mut RenderOptions)) -> Rgba32FImage {
    let mut options = RenderOptions::default();
    options.size = [SIDE; 2];
    change(&mut options);
    let path = client.path(name);
    nestwire::render(&mut client.scene, &path, &options).unwrap();
    image::open(path).unwrap().into_rgba32f()
}

fn linear(client: &mut Client) -> Rgba32FImage {
    shot(client, "light.exr", |options| options.samples = Some(64))
}

/// The mean red of four by four pixels, from that corner.
fn patch(picture: &Rgba32FImage, x: u32, y: u32) -> f64 {
    (0..16).map(|at| f64::from(picture[(x + at % 4, y + at / 4)][0])).sum::<f64>() / 16.0
}

fn middle(picture: &Rgba32FImage) -> f64 {
    patch(picture, SIDE / 2 - 2, SIDE / 2 - 2)
}

fn matte(shade: f64) -> Json {
    json!({ "base_color": [shade, shade, shade], "ior": 1 })
}

/// Gives `sky` an image of 64 by 32 pixels.
fn paint_sky(client: &mut Client, light: impl Fn(u32, u32) -> f32) {
    let path = client.path("sky.exr");
    Rgb32FImage::from_fn(64, 32, |x, y| [light(x, y); 3].into()).save(&path).unwrap();
    client.run(set("sky.image", json!(path)));
}

#[test]
fn whatever_is_white_vanishes_in_a_white_environment() {
    let finishes = [
        json!({}),
        json!({ "roughness": 0 }),
        json!({ "roughness": 1 }),
        json!({ "metallic": 1, "roughness": 0.8 }),
        json!({ "metallic": 0.5 }),
        json!({ "transmission": 1, "roughness": 0 }),
        json!({ "transmission": 1, "roughness": 0.5, "thin_walled": true }),
    ];
    for mut finish in finishes {
        finish["base_color"] = "#ffffff".into();
        let mut client =
            Client::with("Sphere ball\nTorus ring\nEnvironment sky").after([set("scene.material", finish.clone())]);
        let picture = linear(&mut client);
        for (x, y) in (0..64).map(|at| (at % 8 * 4, at / 8 * 4)) {
            assert!((patch(&picture, x, y) - 1.0).abs() < 0.04, "{finish}: {}", patch(&picture, x, y));
        }
    }
    let picture = Client::with("Sphere ball {\"material\": \"#ffffff\"}\nEnvironment sky").pixels([SIDE; 2]);
    assert!(picture.iter().all(|byte| byte.abs_diff(picture[(0, 0)][0]) <= 3));
}

#[test]
fn a_small_sun_in_an_image_gives_its_lux_and_a_shadow_that_turns_with_it() {
    let outline = format!(
        "Box floor {{\"size\": [9, 0.1, 9], \"position\": [0, -0.05, 0]}}\nBox post {{\"size\": [0.5, 1.6, 0.5]}}\nEnvironment sky\n{FROM_ABOVE}"
    );
    let mut client =
        Client::with(&outline).after([set("floor.material", matte(0.5)), set("post.material", matte(0.0))]);
    // Four pixels about 45° above +X.
    paint_sky(&mut client, |x, y| if (47..49).contains(&x) && (7..9).contains(&y) { 100.0 } else { 0.0 });
    let lux = 100.0 * (2.0 * PI / 32.0).powi(2) * 0.5;
    let picture = linear(&mut client);
    assert_about(patch(&picture, 24, 14), (0.5 * lux / PI).into(), 0.02);
    assert_eq!(patch(&picture, 6, 14), 0.0);
    client.run(batch([set("sky.turn", 90), set("sky.strength", 2)]));
    let picture = linear(&mut client);
    assert_about(patch(&picture, 6, 14), (lux / PI).into(), 0.02);
    assert_eq!(patch(&picture, 14, 22), 0.0);
}

#[test]
fn light_bounces_until_a_closed_room_has_its_whole_sum() {
    let mut glowing = matte(0.75);
    glowing["emissive"] = json!([0.1, 0.1, 0.1]);
    let mut client =
        Client::with("Box room {\"size\": 4}\nCamera eye\nEnvironment sky").after([set("room.material", glowing)]);
    assert_about(middle(&linear(&mut client)), 0.1 / (1.0 - 0.75), 0.03);
    assert_about(middle(&shot(&mut client, "a.exr", |options| options.exposure = -2.0)), 0.1, 0.05);
}

#[test]
fn glass_mirrors_its_share_and_a_ball_of_it_turns_the_picture_over() {
    let outline =
        "Box pane {\"size\": [9, 9, 0.1], \"position\": [0, 0, -2]}\nCamera eye {\"fov\": 10}\nEnvironment sky";
    let glass = json!({ "base_color": "#ffffff", "roughness": 0, "transmission": 1 });
    let mut client = Client::with(outline).after([set("scene.material", glass.clone())]);
    paint_sky(&mut client, |x, _| f32::from((16..48).contains(&x)));
    assert_about(middle(&linear(&mut client)), 0.96 / 1.04, 0.015);

    let mut client = Client::with("Sphere lens {\"position\": [0, 0, -9]}\nCamera eye {\"fov\": 12}\nEnvironment sky")
        .after([set("scene.material", glass)]);
    paint_sky(&mut client, |_, y| f32::from(y < 16));
    let picture = linear(&mut client);
    assert!(patch(&picture, 0, 0) > 0.9 && patch(&picture, 14, 6) < 0.2 && patch(&picture, 14, 22) > 0.8);
}

#[test]
fn a_lens_blurs_by_its_circle_of_confusion() {
    let outline = r##"
        Box wall {"size": [9, 9, 0.001], "position": [-4.5, 0, -2], "material": {"base_color": "#000000", "unlit": true}}
        Camera eye {"fov": 90, "aperture": 2, "focus": 2}
        Environment sky"##;
    let mut client = Client::with(outline);
    let blurred = |client: &mut Client| {
        linear(client).rows().nth(16).unwrap().filter(|own| (0.01..0.99).contains(&own[0])).count()
    };
    assert_eq!(blurred(&mut client), 0);
    // The wall is then spread over the lens's own width, which is half the picture.
    client.run(set("eye.focus", 1e6));
    assert!((14..=16).contains(&blurred(&mut client)));
}

#[test]
fn a_transparent_picture_keeps_the_shadow_on_the_floor() {
    for outline in ["Sphere ball", "Sphere ball\nEnvironment sky"] {
        let mut client = Client::with(outline);
        let picture = shot(&mut client, "cut.png", |options| options.transparent = true);
        assert_eq!([picture[(0, 0)][3], picture[(16, 16)][3]], [0.0, 1.0]);
        let is_shadow = |pixel: &&image::Rgba<f32>| pixel[0] < 0.01 && (0.1..0.9).contains(&pixel[3]);
        assert!(picture.pixels().filter(is_shadow).count() > 10, "{outline}");
    }
    let flat = shot(&mut Client::with("Circle disc"), "cut.png", |options| options.transparent = true);
    assert_eq!([flat[(0, 0)][3], flat[(16, 16)][3]], [0.0, 1.0]);
}

#[test]
fn normal_and_occlusion_maps_show_in_both_kinds_of_picture() {
    let outline = format!(
        "Grid floor {{\"size\": [4, 4]}}\nLight sun {{\"rotation\": [-30, 0, 0], \"intensity\": 2}}\n{FROM_ABOVE}"
    );
    for samples in [None, Some(16)] {
        let shade = |input: &str, texel: [u8; 3], scale: Json| {
            let mut client = Client::with(&outline);
            let path = client.path("map.png");
            image::RgbImage::from_pixel(1, 1, texel.into()).save(&path).unwrap();
            client.run(batch([set("floor.material", json!({ input: { "image": path } })), set("floor.scale", scale)]));
            middle(&shot(&mut client, "a.png", |options| options.samples = samples))
        };
        // The sun stands toward +Z, which is down in the texture, where green is low.
        let [toward, plain, away] = [40, 128, 215].map(|green| shade("normal_texture", [128, green, 220], json!(1)));
        assert!(toward > plain + 0.05 && plain > away + 0.05, "{toward} {plain} {away}");
        assert_about(shade("normal_texture", [128, 215, 220], json!([1, 1, -1])), toward, 0.02);
        assert!(shade("occlusion_texture", [0; 3], json!(1)) < plain - 0.05);
    }
}

#[test]
fn paths_are_the_same_on_any_threads_and_bad_options_are_refused() {
    let client =
        Client::with("Sphere ball {\"material\": {\"transmission\": 0.5}}\nBox crate {\"position\": [2, 0, 0]}");
    client.write("a.ron", client.saved());
    let [one, three] = [1, 3].map(|threads| {
        assert_eq!(nestwire(&client, &format!("render a.ron --size 40x40 --threads {threads} -o a.exr")).0, 0);
        image::open(client.path("a.exr")).unwrap()
    });
    assert!(one == three);
    for (flags, cause) in
        [("--samples 0 -o b.png", "from 1 to"), ("--exposure 99 -o b.png", "stops"), ("--transparent -o b.gif", "GIF")]
    {
        assert_has(&nestwire(&client, &format!("render a.ron {flags}")).2, cause);
    }
    let mut client = Client::with("Environment sky");
    client.run(set("sky.image", json!(client.write("sky.hdr", "no image"))));
    assert_has(&client.errors()[0], "sky.hdr: it is no HDR");
}

#[test]
fn each_translucent_layer_takes_its_share_of_either_kind_of_radiance_file() {
    let outline = format!(
        "Array stack {{\"count\": 3, \"step\": [0, 1, 0]}}\n Grid sheet {{\"size\": [9, 9]}}\nEnvironment sky\n{FROM_ABOVE}"
    );
    let mut client = Client::with(&outline);
    client.run(set("sheet.material", json!({ "base_color": [0, 0, 0, 0.5], "alpha_mode": "Blend", "unlit": true })));
    for signature in ["RADIANCE", "RGBE"] {
        let header = format!("#?{signature}\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 2\n");
        let path =
            client.write(&format!("{signature}.hdr"), [header.as_bytes(), &[128, 128, 128, 129].repeat(2)].concat());
        client.run(set("sky.image", json!(path)));
        assert_about(middle(&shot(&mut client, "a.exr", |options| options.samples = Some(512))), 0.125, 0.1);
    }
}
