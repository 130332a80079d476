//! Meshes and copies in the scene file and in the inline notation, and what those of earlier versions become.

use crate::support::*;
use base64::prelude::{BASE64_STANDARD, Engine};
use nestwire::geometry::{AttributeType, Meaning, Placements};
use nestwire::glam::{DAffine3, DVec3, Mat3, Vec3};
use nestwire::{Attribute, Color, Domain, Geometry, IndexLists, Mesh, ROOT, Result, Scene};
use serde_json::{Value as Json, json};
use std::path::Path;
use std::sync::Arc;

/// Two triangles of a square, each with points of its own.
const HALVES: [[f32; 3]; 6] =
    [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [1.0, 0.0, 0.0], [1.0, 1.0, 0.0], [0.0, 1.0, 0.0]];

fn halves() -> Mesh {
    Mesh::new(HALVES.map(Vec3::from).into(), IndexLists::from_iter([[0, 1, 2], [3, 4, 5]])).unwrap()
}

/// Linked, with an attribute of each type and on each domain.
fn dressed() -> Mesh {
    let mut mesh = halves().linked();
    let colors = |domain| Attribute::floats(domain, (0..6).map(|at| [at as f32 / 8.0, 0.5, 0.25, 1.0]));
    let attributes = [
        ("id", Attribute::ints(Domain::Point, vec![i64::MAX, i64::MIN, (1 << 53) + 1, -1, 0, 7])),
        ("pinned", Attribute::bools(Domain::Point, vec![true, false, false, false, false, false])),
        ("sharp", Attribute::bools(Domain::Edge, vec![false, true, false, false, true])),
        ("part", Attribute::ints(Domain::Face, vec![(1 << 24) + 1, 2])),
        ("bone", Attribute::weights(6, vec![(4, 0.75)])),
        ("heat", Attribute::new(Domain::Point, 1, vec![0.1; 6])),
        ("smile", Attribute::floats(Domain::Point, [Vec3::Z; 6]).with_meaning(Meaning::Offset)),
        ("color", colors(Domain::Corner).with_strokes(colors(Domain::Point))),
    ];
    for (name, attribute) in attributes {
        mesh.set_attribute(name, attribute).unwrap();
    }
    mesh
}

/// A mesh with materials, copies that carry attributes, and a run of single instances.
fn assembly() -> Geometry {
    let mut mesh = dressed();
    mesh.set_material_slots(vec![1, 0]).unwrap();
    mesh.set_materials(vec![None, Some(Arc::new(Color::rgb(1.0, 0.0, 0.0).into()))]);
    mesh.set_faceted(true);
    let mut placements = Placements::new(vec![Vec3::X, Vec3::Y], vec![Mat3::from_rotation_y(0.3), Mat3::IDENTITY]);
    placements.set_attribute("seed", Attribute::ints(Domain::Copy, vec![i64::MAX, 3])).unwrap();
    let shared = Geometry::from(mesh);
    let copies = shared.clone().repeated(placements).painted(Some(Arc::new(Color::BLACK.into())));
    let singles = [0.1, 0.2].map(|turn| (shared.clone(), DAffine3::from_rotation_z(turn)));
    Geometry::instances(singles.into_iter().chain([(copies, DAffine3::from_translation(DVec3::Z))]))
}

fn saved(geometry: Geometry) -> String {
    let mut client = Client::new();
    client.scene.edit(|edit| edit.add_with("Mesh", "m", ROOT, [("mesh", geometry.into())])).unwrap();
    client.saved()
}

fn opened(text: &str) -> Result<Geometry> {
    Ok(Scene::from_ron(text, Path::new("."), nestwire::kinds())?.get("m", "mesh")?.to().unwrap())
}

fn opened_mesh(text: &str) -> Mesh {
    opened(text).unwrap().realize(u64::MAX).unwrap()
}

fn with_inline(version: u32, mesh: &str) -> String {
    format!(r#"Nestwire(version: {version}, nodes: {{"m": (kind: "Mesh", inputs: (mesh: {mesh}))}})"#)
}

fn types_of(mesh: &Mesh) -> Vec<AttributeType> {
    mesh.attributes().map(|(_, attribute)| attribute.value_type()).collect()
}

#[test]
fn types_meanings_links_and_copies_come_back_from_a_file() {
    let text = saved(assembly());
    let geometry = opened(&text).unwrap();
    assert_eq!(geometry, assembly());
    assert_eq!(types_of(geometry.copies().next().unwrap().mesh), types_of(&dressed()));
    assert_eq!(saved(geometry), text);
}

#[test]
fn types_meanings_and_links_come_back_from_the_inline_notation() {
    let mut client = Client::new();
    client.scene.edit(|edit| edit.add_with("Mesh", "m", ROOT, [("mesh", Geometry::from(dressed()).into())])).unwrap();
    let plain = client.get_in_full("m.mesh");
    assert_eq!(plain["links"], json!([[3, 1], [5, 2]]));
    assert_eq!(plain["groups"]["id"][2], json!((1_i64 << 53) + 1));

    let typed = opened_mesh(&with_inline(3, &plain.to_string()));
    assert_eq!(typed, dressed());
    assert_eq!(types_of(&typed), types_of(&dressed()));
    let sent = Client::with(&format!("Mesh m {}", json!({ "mesh": plain })));
    assert_eq!(opened_mesh(&sent.saved()), dressed());
}

#[test]
fn a_point_that_a_script_moves_away_loses_its_link() {
    let mut plain = json!({ "positions": HALVES, "faces": [[0, 1, 2], [3, 4, 5]], "links": [[3, 1], [5, 2]] });
    plain["positions"][3][2] = 1.into();
    assert_eq!(Vec::from_iter(opened_mesh(&with_inline(3, &plain.to_string())).links()), [(5, 2)]);
}

#[test]
fn a_mistake_in_an_inline_mesh_is_named() {
    let attribute = |described: Json| ("attributes", json!({ "a": described }));
    for ((field, value), message) in [
        (("links", json!([[9, 1]])), "a link has point 9"),
        (("links", json!([[1, 3]])), "no earlier leader"),
        (attribute(json!({ "domain": "Faces", "values": [1, 2] })), "did you mean `Face`?"),
        (attribute(json!({ "domain": "Face", "values": [1] })), "1 numbers for 2 elements"),
        (attribute(json!({ "domain": "Face", "type": "Int", "values": [1, 0.5] })), "a whole number as value 1"),
        (attribute(json!({ "domain": "Face", "meaning": "Uv", "values": [1, 2] })), "must be 2 floats"),
        (attribute(json!({ "domain": "Copy", "values": [] })), "a mesh has none"),
        (attribute(json!({ "width": u64::MAX, "values": [1] })), "1 numbers for 6 elements"),
        (
            attribute(json!({ "domain": "Corner", "width": u64::MAX, "values": [], "on_strokes": [] })),
            "0 numbers for 6",
        ),
        (attribute(json!({ "type": "Bool" })), "either `values` or a group"),
    ] {
        let plain = json!({ "positions": HALVES, "faces": [[0, 1, 2], [3, 4, 5]], field: value });
        assert_has(&opened(&with_inline(3, &plain.to_string())).unwrap_err().to_string(), message);
    }
}

#[test]
fn version_3_has_just_the_links_that_it_records() {
    assert!(!opened_mesh(&saved(halves().into())).has_links());
    let plain = json!({ "positions": HALVES, "faces": [[0, 1, 2], [3, 4, 5]] }).to_string();
    assert_eq!([1, 2, 3].map(|version| opened_mesh(&with_inline(version, &plain)).links().len()), [2, 2, 0]);
}

/// A file with the halves as versions 1 and 2 stored them, and one attribute on points in which point 3 differs.
fn with_legacy_blob(version: u32, name: &str, width: u8) -> String {
    let floats = |numbers: &[f32]| Vec::from_iter(numbers.iter().flat_map(|number| number.to_le_bytes()));
    let values = Vec::from_iter((0..6 * width).map(|at| if at / width == 3 { 1.0 } else { 0.5 }));
    let blob = [
        &[1, 6][..],
        &floats(HALVES.as_flattened()),
        &[2, 3, 3, 6, 0, 1, 2, 3, 4, 5, 0, 0],
        &[1, name.len() as u8],
        name.as_bytes(),
        &[0, width, 6 * width],
        &floats(&values),
        &[0, 0, 0, 0],
    ];
    let node = r#""m": (kind: "Mesh", inputs: (mesh: "geometry:old"))"#;
    let stored = BASE64_STANDARD.encode(blob.concat());
    format!(r#"Nestwire(version: {version}, nodes: {{{node}}}, stored: {{"geometry:old": "{stored}"}})"#)
}

#[test]
fn old_meshes_are_linked_unless_weights_or_morph_offsets_differ() {
    for (name, width, links, meaning) in [
        ("uv", 2, 2, Meaning::Uv),
        ("normal", 3, 2, Meaning::Normal),
        ("softbody.mass", 1, 2, Meaning::Diagnostic),
        ("bone", 1, 1, Meaning::Plain),
        ("smile", 3, 1, Meaning::Plain),
        ("rest", 3, 1, Meaning::Plain),
        ("brow normal", 3, 1, Meaning::Plain),
    ] {
        // A version that was raised by hand changes nothing.
        for version in 1..=3 {
            let mesh = opened_mesh(&with_legacy_blob(version, name, width));
            assert_eq!(mesh.positions(), halves().positions());
            assert_eq!((mesh.links().len(), mesh.find_attribute(name).unwrap().meaning()), (links, meaning), "{name}");
            assert_eq!(opened_mesh(&saved(mesh.clone().into())), mesh);
        }
    }
}

#[test]
fn old_meshes_are_linked_where_only_the_normals_of_a_morph_target_differ() {
    let differing = Vec::from_iter((0..18).map(f64::from));
    let attributes = json!({
        "smile": { "width": 3, "values": vec![0.5; 18] },
        "smile normal": { "width": 3, "values": differing },
    });
    let mesh = json!({ "positions": HALVES, "faces": [[0, 1, 2], [3, 4, 5]], "attributes": attributes });
    assert_eq!(opened_mesh(&with_inline(2, &mesh.to_string())).links().len(), 2);
}

#[test]
fn copies_take_some_16_bytes_each() {
    let mut client = Client::with(
        "Module cube\n Box box\nScatter strew {\"count\": 20000}\n Grid land\ncube.object -> strew.module",
    );
    client.run(apply("strew"));
    assert!(client.saved().len() < 20_000 * 18);
    assert_eq!(client.reopened().stats(), client.stats());

    let shared = Geometry::from(halves());
    let singles = (0..20_000).map(|copy| (shared.clone(), DAffine3::from_translation(DVec3::X * f64::from(copy))));
    assert!(saved(Geometry::instances(singles)).len() < 20_000 * 18);
}

#[test]
fn damaged_bytes_are_refused_or_give_sound_geometry() {
    let text = saved(assembly());
    let blobs = Vec::from_iter(text.split('"').filter(|piece| piece.starts_with("TldH")));
    assert_eq!(blobs.len(), 4);
    let kinds = nestwire::kinds();
    for blob in blobs {
        let bytes = BASE64_STANDARD.decode(blob).unwrap();
        let open = |bytes: &[u8]| {
            Scene::from_ron(&text.replace(blob, &BASE64_STANDARD.encode(bytes)), Path::new("."), kinds.clone())
        };
        for at in 0..bytes.len() {
            assert_has(&open(&bytes[..at]).err().unwrap().to_string(), "is damaged");
            let absurd_length = [0xff, 0xff, 0xff, 0xff, 0x0f];
            for wrong in [&[bytes[at] ^ 1][..], &[0], &absurd_length] {
                if let Ok(mut scene) = open(&[&bytes[..at], wrong, &bytes[at + 1..]].concat()) {
                    let geometry: Geometry = scene.get("m", "mesh").unwrap().to().unwrap();
                    let mut meshes = geometry.distinct_meshes();
                    assert!(meshes.all(|mesh| mesh.welded().is_ok() && mesh.bounds()[0].is_finite()));
                }
            }
        }
    }
}
