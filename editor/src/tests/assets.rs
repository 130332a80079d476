//! UVs and baked maps in the editor.

use super::user::*;

#[test]
fn the_uv_panel_shows_the_atlas_and_the_maps_of_the_selection() {
    let mut user = User::with_inputs("Bake bake { Unwrap flat { Grid sheet } }", |edit| edit.set("bake", "size", 16));
    user.choose(&["View", "UVs"]);
    assert!(user.sees_text("to see its UVs"));
    user.select(&["sheet"]);
    assert!(user.sees_text("covers 100% of the square") && !user.sees("normal map"));
    user.select(&["bake"]);
    assert!(user.sees_text("covers 99% of the square"));
    user.click("normal map");
    assert!(user.drawing().batches[0].textures.maps[3].is_some());
}

#[test]
fn the_brightest_part_of_an_environment_is_the_viewports_sun() {
    let sky =
        image::Rgb32FImage::from_fn(64, 32, |x, y| [if x / 2 == 24 && y / 2 == 4 { 500.0 } else { 0.2 }; 3].into());
    let mut bytes = std::io::Cursor::new(Vec::new());
    sky.write_to(&mut bytes, image::ImageFormat::OpenExr).unwrap();
    let image = nestwire_graph::Image::stored(bytes.into_inner());
    let user = User::with_inputs("Box crate Environment sky", |edit| edit.set("sky", "image", Some(image)));
    let sky = user.drawing().sky.as_ref().unwrap();
    assert!(sky.toward_sun.distance(glam::Vec3A::new(0.769, 0.634, 0.076)) < 0.02, "{}", sky.toward_sun);
    assert!((sky.lux_of_sun.x / 14.9 - 1.0).abs() < 0.03, "{}", sky.lux_of_sun);
    assert!(sky.levels[5].pixels.iter().all(|light| light.x < 0.3), "it is in the rest no more");
}
