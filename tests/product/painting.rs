//! Paint, Pick, and finding the kind for a job.

use crate::support::*;
use nestwire_nodes::search::{search, synonyms};
use serde_json::json;

#[test]
fn paint_takes_a_field_through_its_gradient_and_covers_by_its_mask() {
    let mut client = Client::with(
        r#"
        Paint blue {"color": [0, 0, 1], "mask": 0.25}
            Paint ramp {"stops": [{"at": -1, "color": [1, 0, 0]}, {"at": 3, "color": [0, 1, 0]}]}
                Box body {"size": 2}
        Expression height {"formula": "position.y"}
        height.value -> ramp.by"#,
    );
    let color = |y: f64| if y < 0.0 { [0.75, 0.0, 0.25, 1.0] } else { [0.375, 0.375, 0.25, 1.0] };
    let wanted = json!(Vec::from_iter(client.points("body").iter().map(|point| color(point.y))));
    assert_within(&client.mesh("body")["attributes"]["color"], wanted, 1e-6);
    client.apply_lawfully("blue");
}

#[test]
fn paint_on_copies_keeps_them_shared_and_refuses_what_is_no_number() {
    let mut client = Client::with(
        r#"
        Paint paint {"elements": "Copies"}
            Array row {"count": 3}
                Box body
        Expression share {"formula": "index / 2"}
        share.value -> paint.by"#,
    );
    assert_eq!((client.errors(), &client.stats()["objects"]), (vec![], &json!(3)));
    client.run(batch([set("share.formula", "sqrt(-1 - index)"), set("paint.elements", "Points")]));
    assert_has(&client.errors().concat(), "finite");
}

#[test]
fn a_pick_holds_while_points_move_and_warns_when_the_topology_changes() {
    let mut client = Client::with(
        r#"
        Delete delete
            Grid sheet {"columns": 3, "rows": 3}
        Pick pick {"indices": [0, 3]}
        pick.mask -> delete.mask"#,
    );
    let mut plain = Client::with(r#"Grid sheet {"columns": 3, "rows": 3}"#);
    let sheet: nestwire::Geometry = plain.scene.get("sheet", "geometry").unwrap().to().unwrap();
    client.run(batch([
        set("pick.topology", nestwire_nodes::topology_of(&sheet.realize(100).unwrap())),
        set("sheet.size", json!([5, 1])),
    ]));
    assert_eq!((client.warnings(), &client.stats()["faces"]), (vec![], &json!(2)));
    client.run(set("sheet.columns", 4));
    let warning = "delete: its Pick was made on 9 points and 4 faces, and there are 12 points and 6 faces now";
    assert_has(&client.warnings().concat(), warning);
    assert_eq!(client.stats()["faces"], 6);
    client.run(batch([set("pick.topology", ""), set("pick.indices", json!([1, 6]))]));
    assert_has(&client.warnings().concat(), "beyond the last, which is 5");
}

#[test]
fn a_picked_face_brings_its_edges_and_points_and_they_bring_only_that_face() {
    let mut client = Client::with("Box body");
    let cube = client.scene.get("body", "geometry").unwrap().to::<nestwire::Geometry>().unwrap().realize(100).unwrap();
    let top = [false, false, true, false, false, false];
    for domain in [nestwire::Domain::Edge, nestwire::Domain::Point] {
        let parts = nestwire_nodes::converted_mask(&cube, &top, nestwire::Domain::Face, domain);
        assert_eq!(parts.iter().filter(|is_picked| **is_picked).count(), 4);
        assert_eq!(nestwire_nodes::converted_mask(&cube, &parts, domain, nestwire::Domain::Face), top);
    }
}

#[test]
fn a_search_finds_a_job_by_plain_words_and_by_blenders_names() {
    let kinds = nestwire::kinds();
    let cases = [
        ("color", "Paint"),
        ("Colour", "Paint"),
        ("paint", "Paint"),
        ("distribute points on faces", "Scatter"),
        ("Merge by Dist", "Weld"),
        ("set position", "SetPosition"),
        ("cube", "Box"),
        ("vector", "Combine"),
        ("smooth", "Smooth"),
    ];
    for (words, kind) in cases {
        assert_eq!(search(kinds.iter(), words)[0].kind.name(), kind, "{words}");
    }
    let listed = include_str!("../../nodes/src/synonyms.txt").lines().count();
    assert_eq!(kinds.iter().filter(|kind| synonyms(kind).next().is_some()).count(), listed);
}

#[test]
fn paint_leaves_what_it_does_not_cover_as_it_was() {
    let mut client = Client::with(
        r#"
        Paint glaze {"color": [1, 0, 0], "mask": 0}
            Paint sides {"elements": "Faces"}
                Box body
        Expression is_first {"formula": "index == 0"}
        is_first.value -> sides.by"#,
    );
    let colors = numbers(&client.mesh("body")["corner_attributes"]["color"]);
    assert_eq!(colors, [[1.0; 4].repeat(4), [0.0, 0.0, 0.0, 1.0].repeat(20)].concat());
}

#[test]
fn a_scatter_plants_the_picked_faces() {
    let mut client = Client::with(
        r#"
        Scatter seeds {"count": 400, "keep_surface": false}
            Grid field {"size": [2, 2], "columns": 3, "rows": 3}
        Pick bed {"indices": [0]}
        bed.mask -> seeds.mask"#,
    );
    let points = client.points("seeds");
    assert_eq!((points.len(), client.warnings()), (100, vec![]));
    assert!(points.iter().all(|point| point.x * points[0].x >= 0.0 && point.z * points[0].z >= 0.0));
}

#[test]
fn the_copy_of_a_reroute_leads_the_copy_of_its_wire() {
    let mut client = Client::with(
        r#"
        Number size
        Group all
            Sphere ball
            Reroute dot {"from": "size.value", "to": ["ball.radius"]}
        size.value -> ball.radius"#,
    );
    client.scene.edit(|edit| edit.duplicate(&["all".into()])).unwrap();
    assert_eq!([client.get("dot_2.from"), client.get("dot_2.to")], [json!("size.value"), json!(["ball_2.radius"])]);
}
