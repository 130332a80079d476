//! 3MF packages in and out.

use crate::support::*;
use nestwire::{Host, Limit, Scene};
use serde_json::json;
use std::io::Read;

/// A red tetrahedron of one inch, twice: once as it is, and once mirrored and raised.
pub const PAIR: &str = r##"<?xml version="1.0"?>
<model unit="inch" xmlns:m="m">
<resources>
<basematerials id="1"><base name="red &amp; hot" displaycolor="#FF0000"/></basematerials>
<m:colorgroup id="4"><m:color color="#00FF00"/></m:colorgroup>
<object id="2" name="tip" pid="1" pindex="0"><mesh>
<vertices><vertex x="0" y="0" z="0"/><vertex x="1" y="0" z="0"/><vertex x="0" y="1" z="0"/><vertex x="0" y="0" z="1"/></vertices>
<triangles><triangle v1="0" v2="2" v3="1"/><triangle v1="0" v2="1" v3="3"/><triangle v1="0" v2="3" v3="2"/>
<triangle v1="1" v2="2" v3="3" pid="4" p1="0"/></triangles>
</mesh></object>
<object id="3" name="pair"><components>
<component objectid="2"/><component objectid="2" transform="-1 0 0 0 1 0 0 0 1 0 0 2"/>
</components></object>
</resources>
<build><item objectid="3"/></build>
</model>"##;

pub fn package(model: &[u8]) -> Vec<u8> {
    zipped(&[("3D/3dmodel.model", model)])
}

fn model_of(client: &mut Client) -> String {
    let mut archive = zip::ZipArchive::new(std::fs::File::open(client.export("out.3mf")).unwrap()).unwrap();
    let mut text = String::new();
    archive.by_name("3D/3dmodel.model").unwrap().read_to_string(&mut text).unwrap();
    text
}

#[test]
fn components_come_in_true_units_with_names_and_colours() {
    let (mut client, warnings) = Client::opening("a.3mf", package(PAIR.as_bytes()));
    assert_eq!(warnings, "[]");
    assert_near!(client.bounds_at(0), [[-0.0254, 0, -0.0254], [0.0254, 0.0762, 0]]);
    assert_eq!(client.held("pair"), ["tip", "tip_2"]);
    assert_eq!(client.material("red_hot", "material").base_color.0, [1.0, 0.0, 0.0, 1.0]);
    assert!(client.is_sound("scene"));
}

#[test]
fn an_object_may_lie_in_another_part() {
    let root = r#"<model><build><item objectid="2" p:path="/3D/Objects/Far%20part.model"/></build></model>"#;
    let relationships = r#"<Relationships><Relationship Target="/main.model" Type="x/3dmodel"/></Relationships>"#;
    let parts = [("_rels/.rels", relationships), ("main.model", root), ("3D/Objects/far part.model", PAIR)];
    let (mut client, _) = Client::opening("a.3mf", zipped(&parts.map(|(name, text)| (name, text.as_bytes()))));
    assert_eq!(client.stats()["faces"], 4);
}

#[test]
fn an_export_is_closed_in_millimetres_and_shares_its_copies() {
    let mut client = Client::with(
        r#"
        Group set
          Array row {"count": 3}
            Box brick {"size": [0.02, 0.03, 0.04], "material": [1, 0, 0]}
          Cone tip {"scale": [-1, 1, 1], "position": [9, 0.985, 0]}"#,
    )
    .after([command("rename", json!({ "node": "set", "name": "a <b> & \"c\"" }))]);
    let text = model_of(&mut client);
    assert_eq!(
        [text.matches("<mesh>").count(), text.matches("<component ").count(), text.matches("<item ").count()],
        [2, 4, 1]
    );
    assert_has(&text, r#"<vertex x="10" y="20" z="15"/>"#);
    assert_has(&text, "#FF0000FF");
    let mut read = client.through("out.3mf");
    assert_within(&read.area_and_volume(), client.area_and_volume(), 1e-4);
    assert!(read.is_sound("tip") && read.is_sound("brick"));
    assert_eq!(read.call("node", json!({ "node": "a_b_c" }))["name"], "a <b> & \"c\"");
    assert_near!(read.bounds_at(0)[0][1], 0);
}

#[test]
fn a_stack_is_one_mesh_with_named_parts_so_that_a_slicer_keeps_it_together() {
    let mut client = Client::with(
        r#"
        Group stack {"position": [3, 2, -4]}
          Box foot {"size": [2, 1, 2]}
          Box top {"position": [0, 1, 0], "material": [0, 0, 1]}"#,
    );
    assert!(!model_of(&mut client).contains("<component"));
    let mut read = client.through("out.3mf");
    assert_eq!(read.held("stack"), ["foot", "top"]);
    assert_near!(read.bounds_at(0), client.bounds_at(0));
    assert_near!(read.colors()[1], [0, 0, 1, 1]);
}

#[test]
fn an_export_says_what_cannot_be_printed() {
    let mut client = Client::with("Grid sheet\nCurveLine wire");
    let export = command("export", json!({ "path": client.path("a.3mf"), "unit": "mm", "up": "z" }));
    let warnings = client.run(export.clone()).to_string();
    assert_has(&warnings, "`sheet` is no closed solid");
    assert_has(&warnings, "lacks those of `wire`");
    client.run(remove("sheet"));
    assert_has(&client.refused("refused", export), "faces");
}

#[test]
fn bad_packages_are_refused_with_their_cause() {
    let mut client = Client::new();
    let doubling = String::from_iter((10..70).map(|id| {
        let half = format!(r#"<component objectid="{}"/>"#, if id == 69 { 2 } else { id + 1 });
        format!(r#"<object id="{id}"><components>{half}{half}</components></object>"#)
    }));
    let doubling = PAIR
        .replace("</resources>", &(doubling + "</resources>"))
        .replace(r#"item objectid="3""#, r#"item objectid="10""#);
    for (model, cause) in [
        (PAIR.replace(r#"<component objectid="2"/>"#, r#"<component objectid="3"/>"#), "circular"),
        (PAIR.replace(r#"item objectid="3""#, r#"item objectid="9""#), "no object 9"),
        (PAIR.replace(r#"v3="1""#, r#"v3="7""#), "object 2"),
        (PAIR.replace(r#"x="1""#, r#"x="one""#), "line 7"),
        (PAIR.replace("</model>", ""), "cut short"),
        (doubling, "components come to"),
    ] {
        assert_has(&client.unopenable("a.3mf", package(model.as_bytes())), cause);
    }
    assert_has(&client.unopenable("a.3mf", &package(PAIR.as_bytes())[..200]), "cut short");
    client.scene = Scene::with_host(nestwire::kinds(), Host::default().with_limit(Limit::FileBytes, 50_000));
    assert_has(&client.unopenable("a.3mf", package(&[b' '; 100_000])), "file_bytes");
}

#[test]
fn the_items_of_a_plate_stay_apart() {
    let second = r#"<item objectid="2" transform="1 0 0 0 1 0 0 0 1 5 0 0"/></build>"#;
    let (mut client, _) = Client::opening("a.3mf", package(PAIR.replace("</build>", second).as_bytes()));
    assert_eq!(model_of(&mut client).matches("<item ").count(), 2);
    assert_eq!(client.through("out.3mf").held("z_up"), ["pair", "tip_3"]);
}

#[test]
fn an_object_without_a_name_has_that_of_its_modifier() {
    let mut client = Client::with("Boolean body\n Box a\nGroup set\n Box b");
    for (node, name) in [("body", "Body"), ("set", "Set"), ("b", "Lid")] {
        client.run(command("rename", json!({ "node": node, "name": name })));
    }
    let model = model_of(&mut client);
    assert_has(&model, r#"name="Body""#);
    assert_has(&model, r#"name="Lid""#);
}
