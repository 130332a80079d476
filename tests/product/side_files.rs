//! The files that a model names: only what they are said to be comes in, and nothing from another machine.

use crate::gltf::{file, floats};
use crate::host::Memory;
use crate::support::*;
use base64::prelude::{BASE64_STANDARD, Engine};
use image::ImageFormat;
use nestwire::{Files, Host, Opened, Result, Stamp, open_with_host};
use serde_json::{Value as Json, json};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

/// Files in memory, with every path that they were asked about.
#[derive(Default)]
struct Recorder {
    files: Memory,
    asked: Mutex<Vec<String>>,
}

impl Recorder {
    fn note(&self, path: &Path) {
        self.asked.lock().unwrap().push(path.to_string_lossy().replace('\\', "/"));
    }

    fn put(&self, path: &str, content: impl AsRef<[u8]>) {
        self.files.write(Path::new(path), content.as_ref()).unwrap();
    }

    fn open(self: &Arc<Self>, path: &str) -> Result<Opened> {
        open_with_host(path, nestwire::kinds(), Default::default(), Host::default().with_files(self.clone()))
    }
}

impl Files for Recorder {
    fn read(&self, path: &Path) -> Result<Vec<u8>> {
        self.note(path);
        self.files.read(path)
    }

    fn write(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        self.files.write(path, bytes)
    }

    fn stamp(&self, path: &Path) -> Option<Stamp> {
        self.note(path);
        self.files.stamp(path)
    }

    fn resolve(&self, path: &Path) -> PathBuf {
        self.note(path);
        self.files.resolve(path)
    }

    fn list(&self, folder: &Path) -> Vec<PathBuf> {
        self.note(folder);
        Vec::new()
    }
}

fn gltf_with_image(image: Json, pieces: &[Vec<u8>]) -> String {
    let rest = json!({
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "mode": 5, "material": 0 }] }],
        "materials": [{ "emissiveTexture": { "index": 0 } }], "textures": [{ "source": 0 }], "images": [image],
    });
    file(pieces, json!([]), rest).to_string()
}

/// Puts a model of each format into `/art`, each of which names that image, and returns their paths.
fn models_naming(image: &str, files: &Recorder) -> [&'static str; 3] {
    files.put("/art/a.gltf", gltf_with_image(json!({ "uri": image }), &[]));
    files.put("/art/a.obj", "mtllib a.mtl\nv 0 0 0\nusemtl m\np 1\n");
    let maps = ["map_Kd", "map_Ke", "map_d", "map_Pr", "map_Pm", "norm", "bump"].map(|map| format!("{map} {image}\n"));
    files.put("/art/a.mtl", format!("newmtl m\n{}", maps.concat()));
    let vertex = "element vertex 1\nproperty float x\nproperty float y\nproperty float z\n";
    files.put("/art/a.ply", format!("ply\nformat ascii 1.0\ncomment TextureFile {image}\n{vertex}end_header\n0 0 0\n"));
    ["/art/a.gltf", "/art/a.obj", "/art/a.ply"]
}

fn has_texture(opened: &Opened) -> bool {
    opened.scene.nodes().any(|node| node.kind().name() == "Texture")
}

fn gltf_with_buffer(uri: &str) -> String {
    file(&[], json!([]), json!({ "buffers": [{ "uri": uri, "byteLength": 48 }] })).to_string()
}

#[test]
fn a_file_that_is_no_image_stays_out_of_the_scene() {
    let files = Arc::new(Recorder::default());
    let text = "not an image ".repeat(9).into_bytes();
    let with_magic = [&four_color_png()[..8], &text].concat();
    for (name, content) in
        [("/home/notes.txt", &text), ("/art/a.png", &text), ("/art/a.tga", &text), ("/art/b.png", &with_magic)]
    {
        files.put(name, content);
        for model in models_naming(name, &files) {
            let opened = files.open(model).unwrap();
            assert!(!has_texture(&opened), "{name} in {model}");
            assert_has(&opened.warnings.concat(), name);
        }
    }
    let as_data = json!({ "uri": format!("data:image/png;base64,{}", BASE64_STANDARD.encode(&text)) });
    for image in [as_data, json!({ "bufferView": 1 })] {
        files.put("/art/a.gltf", gltf_with_image(image, std::slice::from_ref(&text)));
        let opened = files.open("/art/a.gltf").unwrap();
        assert!(!has_texture(&opened));
        assert_has(&opened.warnings.concat(), "image 0 was left out: it is no PNG");
    }
}

#[test]
fn a_file_that_is_no_buffer_or_mtl_is_neither_taken_in_nor_quoted() {
    let files = Arc::new(Recorder::default());
    let square = floats(&[0.0; 12]);
    for (uri, path, length, opens) in [
        ("../shared.bin", "/shared.bin", 52, true),
        ("part0", "/art/part0", 48, true),
        ("notes.txt", "/art/notes.txt", 52, false),
        ("../key", "/key", 48, false),
        ("/home/key", "/home/key", 48, false),
    ] {
        files.put(path, &square.repeat(2)[..length]);
        files.put("/art/a.gltf", gltf_with_buffer(uri));
        match files.open("/art/a.gltf") {
            Ok(_) => assert!(opens, "{uri}"),
            Err(error) => {
                assert!(!opens && error.to_string().contains("does not look like a buffer"), "{uri}: {error}")
            }
        }
    }
    files.put("/home/notes.txt", "private words\n");
    files.put("/art/a.obj", "mtllib /home/notes.txt\nv 0 0 0\nusemtl m\np 1\n");
    assert_eq!(files.open("/art/a.obj").unwrap().warnings, ["/art/a.obj: the material `m` is not defined"]);
}

#[test]
fn the_host_never_hears_of_a_path_on_another_machine() {
    let folders = [
        "//far.invalid/x/",
        r"\\far.invalid\x\",
        r"/\far.invalid/x/",
        r"\\?\UNC\far.invalid\x\",
        r"\??\UNC\far.invalid\x\",
        "%2F%2Ffar.invalid/x/",
        "%5C%5Cfar.invalid%5Cx%5C",
        "\"//far.invalid/x/",
        "file://far.invalid/x/",
        "https://far.invalid/x/",
    ];
    for folder in folders {
        let files = Arc::new(Recorder::default());
        let models = models_naming(&format!("{folder}four.png"), &files);
        for model in models {
            assert_has(&files.open(model).unwrap().warnings.concat(), "is not fetched");
        }
        files.put("/art/b.obj", format!("mtllib {folder}b.mtl\nv 0 0 0\n"));
        assert_has(&files.open("/art/b.obj").unwrap().warnings.concat(), "is not fetched");
        files.put("/art/b.gltf", gltf_with_buffer(&format!("{folder}b.bin")));
        assert_has(&files.open("/art/b.gltf").err().unwrap().to_string(), "is not fetched");

        // A copy beside the model stands in for it.
        files.put("/art/four.png", four_color_png());
        assert!(models.into_iter().all(|model| has_texture(&files.open(model).unwrap())), "{folder}");
        let asked = files.asked.lock().unwrap();
        let strays = Vec::from_iter(asked.iter().filter(|path| path.contains("far.invalid") || path.starts_with("//")));
        assert!(!asked.is_empty() && strays.is_empty(), "{strays:?}");
    }
}

#[test]
fn an_image_in_another_format_is_drawn_and_goes_out_as_a_png() {
    let four = image::load_from_memory(&four_color_png()).unwrap();
    for format in [ImageFormat::WebP, ImageFormat::Bmp, ImageFormat::Tga, ImageFormat::Gif] {
        let mut client = Client::new();
        let name = format!("four.{}", format.extensions_str()[0]);
        four.save_with_format(client.path(&name), format).unwrap();
        client.write("a.mtl", format!("newmtl m\nmap_Kd {name}\n"));
        let obj =
            client.write("a.obj", "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0.25 0.75\nusemtl m\nf 1/1 2/1 3/1\n");
        assert_eq!((client.open(&obj), client.warnings()), ("[]".into(), vec![]));
        assert!(client.pixels([24, 24]).pixels().any(|pixel| pixel[0] > 150 && pixel[1] < 80), "{name} shows red");
        for export in ["out.glb", "out.obj"] {
            let texture = client.through(export).material("m", "material").base_color_texture.clone().unwrap();
            let pixels = image::load_from_memory_with_format(texture.image.as_ref().unwrap().bytes(), ImageFormat::Png);
            assert_eq!(pixels.unwrap().to_rgb8(), four.to_rgb8(), "{name}");
        }
    }
}
