//! Models, images, fonts and pictures, on a host that has no disk and has limits of its own.

use crate::host::in_memory;
use crate::support::*;
use nestwire::{ErrorKind, Host, Image, ImportOptions, Limit, RenderOptions, Scene, open_with_host};
use serde_json::json;
use std::path::Path;

const FOLDER: &str = "/in-memory";

fn path(name: &str) -> String {
    format!("{FOLDER}/{name}")
}

fn client_on(host: &Host) -> Client {
    let mut client = Client::new();
    client.scene = Scene::with_host(nestwire::kinds(), host.clone());
    client
}

fn textured_box(host: &Host) -> Client {
    let mut client = client_on(host).after([
        add("Box", "box", "scene", json!({})),
        add("Material", "paint", "scene", json!({})),
        add("Texture", "four", "scene", json!({})),
        wire("four.texture", "paint.base_color_texture"),
        wire("paint.material", "box.material"),
    ]);
    client.scene.edit(|edit| edit.set("four", "image", Image::stored(four_color_png()))).unwrap();
    client
}

fn small() -> RenderOptions {
    let mut options = RenderOptions::default();
    options.size = [16, 16];
    options
}

#[test]
fn each_format_is_exported_opened_imported_and_linked_in_memory() {
    let host = in_memory();
    let mut source = textured_box(&host);
    let formats = nestwire::FORMATS.iter().filter(|format| format.is_written() && !format.is_painted());
    for name in formats.flat_map(|format| format.extensions).map(|extension| format!("box.{extension}")) {
        let name = &name;
        source.call("export", json!({ "path": path(name) }));
        let mut client = client_on(&host);
        assert_eq!(client.open(Path::new(&path(name))), "[]");
        client.call("import", json!({ "path": path(name) }));
        client.run(add("File", "linked", "scene", json!({ "path": path(name) })));
        assert_eq!(client.errors(), [""; 0]);
        assert_eq!(client.warnings(), [""; 0]);
        assert_eq!(client.stats()["objects"], 3, "{name}");
    }
    assert_eq!(host.read(Path::new(&path("box_1.png"))).unwrap(), four_color_png());
    let opened = open_with_host(path("box.obj"), nestwire::kinds(), ImportOptions::default(), host).unwrap();
    assert!(opened.scene.nodes().any(|node| node.kind().name() == "Texture"), "the MTL and its image are found");
    assert!(!Path::new(FOLDER).exists());
}

#[test]
fn pictures_are_written_to_the_host() {
    let host = in_memory();
    let mut client = textured_box(&host);
    nestwire::render(&mut client.scene, path("box.png"), &small()).unwrap();
    assert_eq!(image::load_from_memory(&host.read(Path::new(&path("box.png"))).unwrap()).unwrap().width(), 16);
    nestwire::export(&mut client.scene, path("box.svg")).unwrap();
    assert_has(&host.read_text(Path::new(&path("box.svg"))).unwrap(), "<svg");
}

#[test]
fn images_and_fonts_are_read_from_the_host() {
    let host = in_memory();
    host.write(Path::new(&path("four.png")), &four_color_png()).unwrap();
    host.write(Path::new(&path("font.ttf")), b"no font").unwrap();
    let mut client = textured_box(&host).after([set("four.image", path("four.png"))]);
    assert_eq!(client.warnings(), [""; 0]);
    client.call("export", json!({ "path": path("box.obj") }));
    assert_eq!(host.read(Path::new(&path("box_1.png"))).unwrap(), four_color_png());

    client.run(add("Text", "words", "scene", json!({ "font": path("font.ttf") })));
    assert_has(&client.errors().concat(), "no TrueType or OpenType font");
}

#[test]
fn a_host_does_not_fall_back_on_the_disk() {
    let on_disk = Client::with("Box box");
    let model = on_disk.write("model.obj", "v 0 0 0");
    let mut client = client_on(&in_memory());
    assert_has(&client.refused("io", command("open", json!({ "path": model }))), "not in memory");
    assert_has(&client.refused("io", command("import", json!({ "path": model }))), "not in memory");
}

#[test]
fn files_pictures_and_messages_keep_to_the_limits_of_their_scene() {
    let host = in_memory();
    let mut source = textured_box(&host);
    for name in ["box.glb", "box.obj", "box.ply", "box.stl"] {
        source.call("export", json!({ "path": path(name) }));
        for limit in [Limit::Elements, Limit::FileBytes] {
            client_on(&host.clone().with_limit(limit, 4))
                .refused("limit", command("import", json!({ "path": path(name) })));
        }
    }

    let mut client = textured_box(&host.clone().with_limit(Limit::ImagePixels, 3));
    assert_has(&client.warnings().concat(), "limit of 3, which is `image_pixels`");
    assert_eq!(nestwire::render(&mut client.scene, path("box.png"), &small()).unwrap_err().kind(), ErrorKind::Limit);

    let mut client = client_on(&host.with_limit(Limit::MessageBytes, 10));
    assert_has(&client.refused("limit", command("stats", json!({}))), "message_bytes");
}
