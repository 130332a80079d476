//! The paths of linked files, by whichever way a scene is reached.

use crate::support::*;
use serde_json::json;
use std::fs;
use std::path::Path;

const LINKS: [&str; 4] = ["paint.png", "type.ttf", "model.obj", "parts.ron"];

/// Fills a folder with one file of each sort that can be linked. The library links one more, in `inner`.
fn write_assets(client: &Client, folder: &str) {
    fs::create_dir_all(client.path(&format!("{folder}/inner"))).unwrap();
    let write = |name: &str, content: &[u8]| client.write(&format!("{folder}/{name}"), content);
    write("paint.png", &four_color_png());
    write("type.ttf", epaint_default_fonts::HACK_REGULAR);
    write("model.obj", b"mtllib model.mtl\nusemtl red\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    write("model.mtl", b"newmtl red\nKd 1 0 0\n");
    let parts = r#"Nestwire(version: 2, nodes: {
        "bolts": (kind: "Library", inputs: (path: "inner/bolts.ron")),
        "part": (kind: "Module", holds: ["bolt"]),
        "bolt": (kind: "Instance", wires: (module: "bolts.object")),
    })"#;
    write("parts.ron", parts.as_bytes());
    let bolts = r#"Nestwire(version: 2, nodes: {
        "bolt": (kind: "Module", holds: ["model"]),
        "model": (kind: "File", inputs: (path: "../model.obj")),
    })"#;
    write("inner/bolts.ron", bolts.as_bytes());
}

/// Links each asset, by way of that folder.
fn link_assets(client: &mut Client, folder: &str) {
    let [paint, font, model, parts] = LINKS.map(|name| client.path(&format!("{folder}/{name}")));
    client.run(batch([
        add("Texture", "paint", "scene", json!({ "image": paint })),
        add("Text", "title", "scene", json!({ "font": font, "text": "I" })),
        add("File", "model", "scene", json!({ "path": model })),
        add("Library", "parts", "scene", json!({ "path": parts, "module": "part" })),
        add("Instance", "part", "scene", json!({})),
        wire("parts.object", "part.module"),
    ]));
    assert_whole(client);
}

#[track_caller]
fn assert_whole(client: &mut Client) {
    assert_eq!([client.errors(), client.warnings()].concat(), [""; 0]);
    assert_eq!(client.stats()["objects"], 3);
}

#[track_caller]
fn assert_opens_whole(path: &Path) {
    let mut client = Client::new();
    client.open(path);
    assert_whole(&mut client);
}

/// Saves, and asserts that each link is written as `way` and its name, and that opening and saving keeps that.
#[track_caller]
fn assert_saves_as(client: &mut Client, name: &str, way: &str) {
    let path = client.path(name);
    client.call("save", json!({ "path": path }));
    let text = fs::read_to_string(&path).unwrap();
    for link in LINKS {
        assert_has(&text, &format!("\"{way}{link}\""));
    }
    let mut later = Client::new();
    later.open(&path);
    assert_whole(&mut later);
    later.call("export", json!({ "path": path }));
    assert_eq!(fs::read_to_string(&path).unwrap(), text);
}

#[test]
fn links_are_relative_with_forward_slashes_wherever_the_scene_is_saved() {
    let mut client = Client::new();
    write_assets(&client, "project/art");
    fs::create_dir_all(client.path("project/shots/one")).unwrap();
    link_assets(&mut client, "project/shots/../art");
    assert_saves_as(&mut client, "project/art/scene.ron", "");
    assert_saves_as(&mut client, "project/scene.ron", "art/");
    assert_saves_as(&mut client, "project/shots/one/scene.ron", "../../art/");
    fs::rename(client.path("project"), client.path("moved")).unwrap();
    assert_opens_whole(&client.path("moved/shots/one/scene.ron"));
}

#[test]
fn links_are_relative_in_a_folder_with_a_very_long_name() {
    let mut client = Client::new();
    let deep = ["a long name of a folder"; 12].join("/");
    write_assets(&client, "art");
    fs::create_dir_all(client.path(&deep)).unwrap();
    link_assets(&mut client, "art");
    assert_saves_as(&mut client, &format!("{deep}/scene.ron"), &format!("{}art/", "../".repeat(12)));
}

#[cfg(windows)]
#[test]
fn letter_case_and_verbatim_prefixes_do_not_matter() {
    let mut client = Client::new();
    write_assets(&client, "project/art");
    link_assets(&mut client, "PROJECT/art");
    let verbatim = client.path("project/art/model.obj").canonicalize().unwrap();
    client.run(set("model.path", json!(verbatim)));
    assert_saves_as(&mut client, "project/scene.ron", "art/");
}

#[cfg(unix)]
mod symbolic {
    use super::*;

    fn symlink(client: &Client, name: &str, target: &str) {
        fs::create_dir_all(client.path(name).parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(target, client.path(name)).unwrap();
    }

    #[test]
    fn a_project_is_saved_alike_by_any_way_to_it() {
        for linked_by in ["home", "disk/user"] {
            let mut client = Client::new();
            write_assets(&client, "disk/user/project/art");
            fs::create_dir(client.path("disk/user/project/shots")).unwrap();
            symlink(&client, "home", "disk/user");
            symlink(&client, "shots", "home/project/shots");
            link_assets(&mut client, &format!("{linked_by}/project/art"));
            for folder in ["home/project/shots", "disk/user/project/shots", "shots"] {
                assert_saves_as(&mut client, &format!("{folder}/scene.ron"), "../art/");
            }
            fs::rename(client.path("disk/user/project"), client.path("moved")).unwrap();
            assert_opens_whole(&client.path("moved/shots/scene.ron"));
        }
    }

    #[test]
    fn a_scene_that_is_a_link_is_read_and_written_where_it_leads() {
        let mut client = Client::new();
        write_assets(&client, "project/art");
        symlink(&client, "far/desk/current.ron", "../../latest.ron");
        symlink(&client, "latest.ron", "project/scene.ron");
        link_assets(&mut client, "project/art");
        // At first they lead to nothing.
        assert_saves_as(&mut client, "far/desk/current.ron", "art/");
        assert!(client.path("far/desk/current.ron").is_symlink() && client.path("latest.ron").is_symlink());
        assert_opens_whole(&client.path("project/scene.ron"));
        client.write("project/scene.ron", "changed");
        assert!(client.scene.is_changed_elsewhere(client.path("latest.ron")));
    }

    #[test]
    fn links_that_start_beside_a_linked_scene_are_found_too() {
        let mut client = Client::new();
        write_assets(&client, "desk/art");
        link_assets(&mut client, "desk/art");
        assert_saves_as(&mut client, "desk/scene.ron", "art/");
        fs::create_dir(client.path("store")).unwrap();
        fs::rename(client.path("desk/scene.ron"), client.path("store/1.ron")).unwrap();
        symlink(&client, "desk/scene.ron", "../store/1.ron");
        client.open(&client.path("desk/scene.ron"));
        assert_whole(&mut client);
        assert_saves_as(&mut client, "desk/scene.ron", "../desk/art/");
    }

    #[test]
    fn a_linked_folder_of_assets_keeps_its_name() {
        let mut client = Client::new();
        write_assets(&client, "project/versions/3");
        fs::create_dir(client.path("project/versions/work")).unwrap();
        symlink(&client, "project/current", "versions/3");
        symlink(&client, "home", "project");
        link_assets(&mut client, "home/current");
        assert_saves_as(&mut client, "project/scene.ron", "current/");
        assert_saves_as(&mut client, "home/versions/work/scene.ron", "../../current/");
    }

    #[test]
    fn a_step_up_from_a_linked_folder_leads_where_it_does_for_the_system() {
        let mut client = Client::new();
        write_assets(&client, "store/art");
        symlink(&client, "project/inner", "../store/art/inner");
        link_assets(&mut client, "project/inner/..");
        assert_saves_as(&mut client, "project/scene.ron", "../store/art/");
        let typed = fs::read_to_string(client.path("project/scene.ron")).unwrap().replace("../store/art/", "inner/../");
        assert_opens_whole(&client.write("project/typed.ron", typed));
    }

    #[test]
    fn a_library_or_a_model_that_is_a_link_finds_its_own_files() {
        let mut client = Client::new();
        write_assets(&client, "store");
        for name in LINKS {
            symlink(&client, &format!("project/{name}"), &format!("../store/{name}"));
        }
        fs::create_dir_all(client.path("vendor/inner")).unwrap();
        fs::rename(client.path("store/inner/bolts.ron"), client.path("vendor/inner/bolts.ron")).unwrap();
        symlink(&client, "store/inner/bolts.ron", "../../vendor/inner/bolts.ron");
        client.write("vendor/model.obj", "v 0 0 0\nv 50 0 0\nv 0 1 0\nf 1 2 3\n");
        link_assets(&mut client, "project");
        assert_near!(client.stats()["bounds"][1][0], 50);
        assert_near!(client.colors()[1], [1, 0, 0, 1]);
        assert_saves_as(&mut client, "project/scene.ron", "");
    }

    #[test]
    fn a_missing_file_keeps_its_path_and_a_loop_of_links_is_refused() {
        let mut client = Client::new();
        fs::create_dir_all(client.path("disk/project")).unwrap();
        symlink(&client, "home", "disk");
        symlink(&client, "loop.ron", "loop.ron");
        client.run(add("File", "model", "scene", json!({ "path": client.path("home/later/model.obj") })));
        client.call("save", json!({ "path": client.path("home/project/scene.ron") }));
        assert_has(&fs::read_to_string(client.path("disk/project/scene.ron")).unwrap(), r#""../later/model.obj""#);
        client.refused("io", command("save", json!({ "path": client.path("loop.ron") })));
        assert!(client.path("loop.ron").is_symlink());
    }
}
