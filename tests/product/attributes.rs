//! Attributes: their domains, types and meanings.

use crate::support::*;
use nestwire::geometry::{AttributeType, Meaning};
use nestwire::{Attribute, Domain, Geometry, Mesh};
use serde_json::json;
use std::collections::BTreeSet;

/// Each modifier that makes new faces, with inputs under which it changes a box.
pub const REBUILDING: [&str; 10] = [
    r#"Subdivide work {"levels": 2}"#,
    r#"Extrude work {"individual": true}"#,
    "Inset work",
    r#"Bevel work {"segments": 3}"#,
    "Solidify work",
    r#"Mirror work {"weld": 0}"#,
    "Weld work",
    "Triangulate work",
    r#"Decimate work {"ratio": 0.7}"#,
    "ConvexHull work",
];

/// `upright.holds` is on where the height is zero: on a box, the upright edges.
const UPRIGHT: &str = r#"
    Position at
    Expression upright {"formula": "abs(u.y) < 0.01"}
    at.position -> upright.u"#;

/// All that a node draws, as one mesh.
pub fn realized(client: &mut Client, node: &str) -> Mesh {
    client.scene.get(node, "geometry").unwrap().to::<Geometry>().unwrap().realize(u64::MAX).unwrap()
}

/// The summed length of the edges on which a Bool is on.
fn marked_length(mesh: &Mesh, name: &str) -> f32 {
    let marks = mesh.find_attribute(name).unwrap().as_bools().unwrap();
    let marked = mesh.adjacency().edges().iter().zip(marks).filter(|(_, is_marked)| **is_marked);
    marked.map(|(&[a, b], _)| mesh.positions()[a as usize].distance(mesh.positions()[b as usize])).sum()
}

#[test]
fn whole_numbers_are_exact_and_never_blended_in_any_domain_or_modifier() {
    for elements in ["Points", "Corners", "Faces", "Edges"] {
        for modifier in REBUILDING {
            let mut client = Client::with(&format!(
                r#"
                {modifier}
                    StoreAttribute large {{"name": "large", "type": "Int", "value": 16777217, "elements": "{elements}"}}
                        StoreAttribute id {{"name": "id", "type": "Int", "elements": "{elements}"}}
                            Box b
                Random random {{"type": "Int", "min": 1, "max": 1000000}}
                random.value -> id.value"#
            ));
            let before = realized(&mut client, "large");
            let after = realized(&mut client, "work");
            for name in ["id", "large"] {
                let ints =
                    |mesh: &Mesh| BTreeSet::from_iter(mesh.find_attribute(name).unwrap().as_ints().unwrap().to_vec());
                let new = Vec::from_iter(&ints(&after) - &ints(&before));
                // An edge that lies along no old one has zero.
                assert!(new.is_empty() || elements == "Edges" && new == [0], "{modifier} on {elements}: {new:?}");
            }
            assert_eq!(after.find_attribute("large").unwrap().value_type(), AttributeType::Int);
        }
    }
}

#[test]
fn a_field_reads_a_large_whole_number_back_exactly() {
    let mut client = Client::with(
        r#"
        StoreAttribute second {"name": "second", "type": "Int", "elements": "Faces"}
            StoreAttribute first {"name": "first", "type": "Int", "value": 9007199254740993}
                Box b
        Attribute read {"name": "first", "type": "Int"}
        read.value -> second.value"#,
    );
    let mesh = realized(&mut client, "second");
    assert_eq!(mesh.find_attribute("second").unwrap().as_ints().unwrap(), [9_007_199_254_740_993; 6]);
}

#[test]
fn a_mask_leaves_the_old_values_with_their_type() {
    let mut client = Client::with(&format!(
        r#"
        StoreAttribute some {{"type": "Int", "value": 5, "elements": "Edges"}}
            StoreAttribute all {{"type": "Int", "value": 16777217, "elements": "Edges"}}
                Box b{UPRIGHT}
        upright.holds -> some.mask"#
    ));
    let mut values = realized(&mut client, "some").find_attribute("value").unwrap().as_ints().unwrap().to_vec();
    values.sort_unstable();
    assert_eq!(values, [vec![5; 4], vec![16_777_217; 8]].concat());
}

#[test]
fn marks_on_edges_follow_their_edges_through_modifiers_and_files() {
    let cases = [
        (r#"Subdivide work {"levels": 2, "crease": 1}"#, 4.0),
        ("Triangulate work", 4.0),
        ("Weld work", 4.0),
        (r#"Twist work {"angle": 0}"#, 4.0),
        (r#"Array work {"count": 3}"#, 12.0),
    ];
    for (modifier, length) in cases {
        let mut client = Client::with(&format!(
            r#"
            {modifier}
                StoreAttribute mark {{"name": "upright", "type": "Bool", "elements": "Edges"}}
                    Box b{UPRIGHT}
            upright.holds -> mark.value"#
        ));
        assert_near!(marked_length(&realized(&mut client, "work"), "upright"), length);
        client.apply_lawfully("work");
        assert_near!(marked_length(&realized(&mut client.reopened(), "b"), "upright"), length);
    }
}

#[test]
fn the_segments_of_a_line_are_edges() {
    let mut client = Client::with(&format!(
        r#"
        Subdivide finer {{"levels": 2}}
            StoreAttribute mark {{"name": "level", "type": "Bool", "elements": "Edges"}}
                Mesh m {{"mesh": {{"positions": [[0, 0, 0], [2, 0, 0], [5, 0, 0], [5, 3, 0]], "lines": [[0, 1], [2, 3]]}}}}{UPRIGHT}
        upright.holds -> mark.value"#
    ));
    assert_near!(marked_length(&realized(&mut client, "finer"), "level"), 2);
}

#[test]
fn subdivide_creases_the_edges_that_a_field_picks() {
    let outline = format!("Subdivide finer\n Box b {{\"size\": 2}}{UPRIGHT}\nupright.holds -> finer.edge_crease");
    let points = Client::with(&outline).points("b");
    let count_at = |place: [f64; 3]| points.iter().filter(|own| own.abs().distance(place.into()) < 1e-5).count();
    assert_eq!(count_at([1.0, 0.0, 1.0]), 4);
    assert_eq!(count_at([0.0, 0.75, 0.75]), 4);
}

#[test]
fn deleting_edges_takes_their_faces_and_cuts_their_lines() {
    let deleting = |object: &str| {
        let outline = format!("Delete d {{\"elements\": \"Edges\"}}\n {object}{UPRIGHT}\nupright.holds -> d.mask");
        Client::with(&outline).mesh("d")
    };
    assert_eq!(deleting("Box b")["faces"].as_array().unwrap().len(), 2);
    let bridge =
        r#"Mesh m {"mesh": {"positions": [[0, 1, 0], [0, 0, 0], [1, 0, 0], [1, 1, 0]], "lines": [[0, 1, 2, 3]]}}"#;
    assert_eq!(deleting(bridge)["lines"], json!([[0, 1], [2, 3]]));
}

#[test]
fn sparse_weights_stay_sparse_and_come_out_as_dense_ones_do() {
    for modifier in REBUILDING {
        let mut client = Client::with(&format!(
            r#"
            {modifier}
                VertexGroup sparse {{"name": "sparse"}}
                    StoreAttribute dense {{"name": "dense"}}
                        Box b
            Index index
            Expression first {{"formula": "a < 2"}}
            index.index -> first.a
            first.holds -> sparse.weight
            first.holds -> dense.value"#
        ));
        let mesh = realized(&mut client, "work");
        let sparse = mesh.group("sparse").unwrap();
        assert_eq!((sparse.value_type(), sparse.meaning()), (AttributeType::Weights, Meaning::Weight), "{modifier}");
        assert_near!(sparse.numbers(), mesh.group("dense").unwrap().numbers());
    }
}

#[test]
fn a_group_whose_name_begins_like_a_uv_set_stays_on_points() {
    let mut client = Client::with("Weld w\n VertexGroup g {\"name\": \"uv_mask\"}\n  Box b");
    assert_eq!(realized(&mut client, "w").group("uv_mask").unwrap().numbers(), [1.0; 8]);
}

#[test]
fn lines_and_loose_points_keep_their_colours_beside_faces_with_colours_on_corners() {
    for holder in ["Realize work", "Weld work", "Subdivide work", "Triangulate work", "Delete work"] {
        let mut client = Client::with(&format!(
            r#"
            {holder}
                Join both
                    StoreAttribute red {{"name": "color", "type": "Color", "value": [1, 0, 0, 1], "elements": "Corners"}}
                        Box b
                    StoreAttribute blue {{"name": "color", "type": "Color", "value": [0, 0, 1, 1]}}
                        Mesh m {{"mesh": {{"positions": [[2, 0, 0], [3, 0, 0], [4, 0, 0]], "lines": [[0, 1]]}}}}"#
        ));
        let mesh = realized(&mut client, "work");
        let colors = mesh.attribute(Attribute::COLOR, 4).unwrap();
        assert_eq!(colors.domain(), Domain::Corner);
        assert_near!(colors.get(0), [1, 0, 0, 1]);
        assert_eq!(mesh.loose_points().len(), 1);
        for &point in mesh.lines().corners().iter().chain(&mesh.loose_points()) {
            assert_near!(colors.on_strokes().unwrap().get(point as usize), [0, 0, 1, 1]);
        }
    }
}

#[test]
fn a_type_that_no_attribute_can_have_opens_and_fails_on_its_node() {
    let client = Client::with("StoreAttribute s {\"type\": \"Material\"}\n Box b");
    assert_has(&client.reopened().errors().concat(), "s: a Material cannot be an attribute");
}

#[test]
fn a_number_that_is_not_finite_is_not_kept_as_an_int() {
    for formula in ["1 / (u.x - u.x)", "sqrt(u.x - 9)"] {
        let mut client = Client::with(&format!(
            r#"
            StoreAttribute keep {{"type": "Int"}}
                Box b
            Position at
            Expression bad {{"formula": "{formula}"}}
            at.position -> bad.u
            bad.whole -> keep.value"#
        ));
        assert_has(&client.errors()[0], "not finite");
    }
}

#[test]
fn resampled_edges_have_the_values_of_those_that_they_lie_along() {
    let mut client = Client::with(&format!(
        r#"
        Resample work {{"count": 3}}
            StoreAttribute mark {{"name": "level", "type": "Bool", "elements": "Edges"}}
                Polyline path {{"points": [[0, 0], [1, 0], [2, 0], [2, 1], [2, 2]]}}{UPRIGHT}
        upright.holds -> mark.value"#
    ));
    assert_eq!(realized(&mut client, "work").find_attribute("level").unwrap().as_bools().unwrap(), [true, false]);
}

#[test]
fn decimate_names_the_marks_that_collapsed_edges_had() {
    let mut client = Client::with(
        r#"
        Decimate work {"ratio": 0.2}
            StoreAttribute mark {"name": "crease", "elements": "Edges"}
                Sphere ball
        Random each
        each.value -> mark.value"#,
    );
    assert_has(&client.warnings()[0], "`crease`");
    client.run(set("work.ratio", 1));
    assert_eq!(client.warnings(), [""; 0]);
}

#[test]
fn mirror_reflects_morph_offsets() {
    let offsets = json!({ "width": 3, "meaning": "Offset", "values": [1, 2, 0, 1, 2, 0, 1, 2, 0] });
    let positions = json!([[0, 0, 0], [2, 0, 0], [1, 1, 0]]);
    let mesh = json!({ "positions": positions, "faces": [[0, 1, 2]], "attributes": { "smile": offsets } });
    let mut client = Client::with(&format!("Mirror work\n Mesh m {}", json!({ "mesh": mesh })));
    let mirrored = realized(&mut client, "work");
    assert_eq!(mirrored.find_attribute("smile").unwrap().numbers()[6..], [1., 2., 0., -1., 2., 0., -1., 2., 0.]);
}

#[test]
fn corners_can_be_handed_to_a_mesh_with_other_points() {
    let on_points = Attribute::floats(Domain::Point, [[0.5; 2]; 3]);
    let uvs = Attribute::floats(Domain::Corner, [[0.25; 2]; 6]).with_strokes(on_points);
    let faces = [[0, 1, 2], [3, 4, 5]].into_iter().collect();
    let mut apart = Mesh::new(vec![nestwire::glam::Vec3::ZERO; 6], faces).unwrap();
    apart.set_attribute("uv", uvs.clone()).unwrap();
    assert_eq!(apart.find_attribute("uv").unwrap().on_strokes(), None);
    assert!(apart.set_attribute("uv", uvs.clone().with_strokes(uvs)).is_err());
}
