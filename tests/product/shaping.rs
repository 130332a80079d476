//! Each modifier and curve against a measure that it did not compute.

use crate::solids::{assert_solid, polygon};
use crate::support::*;
use nestwire::glam::DVec3;
use serde_json::json;
use std::f64::consts::{PI, TAU};

#[test]
fn deformers_put_points_where_their_formulas_say() {
    let moved = |modifier: &str| {
        Client::with(&format!("{modifier}\n Mesh m {{\"mesh\": {{\"positions\": [[1, 2, 0]]}}}}")).points("m")
    };
    assert_near!(moved(r#"Twist t {"angle": 45}"#)[0].to_array(), [0, 2, -1]);
    assert_near!(moved(r#"Taper t {"amount": 0.25}"#)[0].to_array(), [0.5, 2, 0]);
    let radius = 4.0 / PI;
    assert_near!(moved(r#"Bend b {"angle": 45}"#)[0].to_array(), [radius, radius - 1.0, 0]);
    assert_near!(moved(r#"SetPosition s {"vector": [2, 0, 4], "mask": 0.5}"#)[0].to_array(), [2, 2, 2]);
    assert_near!(moved(r#"SetPosition s {"vector": 7, "absolute": true}"#)[0].to_array(), [7, 7, 7]);
    let swollen = Client::with("Displace d {\"amount\": 0.5}\n Sphere ball").points("ball");
    assert!(swollen.iter().all(|point| (point.length() - 1.5).abs() < 1e-3));
}

#[test]
fn smoothing_shrinks_a_ring_by_its_eigenvalue_and_leaves_a_boundary() {
    let ring = Client::with("Smooth s {\"iterations\": 3}\n CurveCircle c {\"segments\": 6}").points("c");
    assert_near!(ring[2].length(), 0.75f64.powi(3));
    let mut sheet = Client::with("Smooth s\n Grid g {\"columns\": 5, \"rows\": 5}");
    assert_near!(sheet.area_and_volume()[0], 1);
}

#[test]
fn a_lattice_carries_a_linear_map_of_its_cage_over_exactly() {
    let mut client = Client::with(
        r#"
        SetPosition stretch {"visible": false}
            Cage cage {"size": 4, "position": [1, 0, 0], "layers": 3}
        Position at
        Lattice lattice
            Box b {"position": [1, 1, 0]}
        at.position -> stretch.vector
        stretch.geometry -> lattice.cage"#,
    );
    assert_near!(client.stats()["bounds"], [0, 1, -1, 2, 3, 1]);
    client.run(wire("b.geometry", "lattice.cage"));
    assert_has(&client.errors().concat(), "lattice: `cage` is not the points of a Cage");
}

#[test]
fn subdivision_has_the_masks_of_catmull_and_clark() {
    let mut client = Client::with("Subdivide s\n Box b {\"size\": 2}");
    let mut sorted = Vec::from_iter(client.points("b").iter().map(|point| {
        let mut sizes = point.abs().to_array();
        sizes.sort_by(f64::total_cmp);
        sizes
    }));
    sorted.sort_by(|a, b| a[1].total_cmp(&b[1]));
    assert_near!(sorted, [vec![[0.0, 0.0, 1.0]; 6], vec![[5.0 / 9.0; 3]; 8], vec![[0.0, 0.75, 0.75]; 12]]);
    // One point of a regular grid spreads as the product of two cubic B-spline masks.
    let mut bump = Client::with(
        r#"
        Subdivide s
            Displace d
                Grid g {"columns": 7, "rows": 7}
        Index i
        Compare is {"op": "Equal", "b": 24}
        i.index -> is.a
        is.value -> d.amount"#,
    );
    let mask = [1.0, 4.0, 6.0, 4.0, 1.0].map(|weight| weight / 8.0);
    let mut wanted = Vec::from_iter(mask.iter().flat_map(|a| mask.map(|b| a * b)));
    let mut heights = Vec::from_iter(bump.points("g").iter().map(|point| point.y).filter(|&y| y > 1e-6));
    [&mut wanted, &mut heights].into_iter().for_each(|numbers| numbers.sort_by(f64::total_cmp));
    assert_near!(heights, wanted);
}

#[test]
fn subdivision_keeps_creases_boundaries_and_uvs() {
    assert_solid("Subdivide s {\"levels\": 3, \"crease\": 1}\n Box b", 2, 1.0, 1e-5);
    assert_solid("Subdivide s {\"levels\": 2, \"crease_angle\": 80}\n Box b", 2, 1.0, 1e-5);
    assert_solid("Subdivide s {\"levels\": 2}\n Torus t", 0, 2.0 * PI * PI / 16.0, 0.08);
    let mut sheet = Client::with(
        "StoreAttribute keep {\"type\": \"Vec2\"}\n Subdivide s {\"levels\": 2}\n  Grid g\nAttribute a {\"name\": \"uv\", \"type\": \"Vec2\"}\na.value -> keep.value",
    );
    assert_near!(sheet.area_and_volume()[0], 1);
    let uvs = Vec::from_iter(sheet.points("g").iter().map(|point| [point.x + 0.5, point.z + 0.5]));
    assert_near!(sheet.mesh("g")["attributes"]["value"], uvs);
}

#[test]
fn extruding_insetting_and_solidifying_make_the_prisms_that_they_should() {
    assert_solid(
        "Extrude e {\"distance\": 2, \"base\": true}\n Grid g {\"columns\": 3, \"size\": [3, 1]}",
        2,
        6.0,
        1e-5,
    );
    assert_solid("Extrude e {\"distance\": 0.5}\n Box b", 2, 8.0, 1e-4);
    assert_solid("Extrude e {\"distance\": 2, \"individual\": true}\n Box b", 2, 13.0, 1e-5);
    assert_solid("Inset i {\"width\": 0.25, \"distance\": 0.3}\n Box b", 2, 1.0 + 6.0 * 0.1 * (1.0 + 0.5 + 0.25), 1e-5);
    assert_solid("Solidify s {\"thickness\": 0.1}\n Box b", 4, 1.0 - 0.8f64.powi(3), 1e-4);
    let mut sheet =
        assert_solid("Solidify s {\"thickness\": 0.1, \"in_front\": 1}\n Grid g {\"rows\": 4}", 2, 0.1, 1e-5);
    assert_near!(sheet.stats()["bounds"][1][1], 0.1);
    let towers = r#"
        Extrude raise {"distance": 2}
            Inset frame {"width": 0.25}
                Box b
        Attribute top {"name": "top"}
        top.value -> raise.mask"#;
    assert_solid(towers, 2, 1.0 + 6.0 * 0.25 * 2.0, 1e-4);
}

#[test]
fn a_bevelled_box_has_the_volume_of_a_chamfered_or_a_rounded_one() {
    let width = 0.2f64;
    let core = 0.6f64;
    let volume = |edge: f64, corner: f64| {
        core.powi(3) + 6.0 * core * core * width + 12.0 * core * edge * width * width + 8.0 * corner * width.powi(3)
    };
    assert_solid("Bevel b {\"width\": 0.2}\n Box box", 2, volume(0.5, 1.0 / 6.0), 1e-5);
    let mut round =
        assert_solid("Bevel b {\"width\": 0.2, \"segments\": 8}\n Box box", 2, volume(PI / 4.0, PI / 6.0), 0.003);
    let off_core = |point: &DVec3| (point.abs() - core / 2.0).max(DVec3::ZERO).length();
    assert!(
        round.points("box").iter().all(|point| (off_core(point) - width).abs() < 0.003),
        "all points lie on the rounded box"
    );
    let cut = polygon(32.0, 1.0) * 2.0 - TAU * 0.97 * 0.01;
    assert_solid("Bevel b {\"width\": 0.1}\n Cylinder c", 2, cut, 0.002);
    let mut greedy = Client::with("Bevel b {\"width\": 5}\n Box box");
    assert_has(&greedy.warnings().concat(), "the width is cut to 10%");
}

#[test]
fn mirroring_and_welding_close_what_they_join() {
    let half = "SetPosition aside {\"vector\": [0.5, 0, 0]}\n  Box b";
    assert_eq!(assert_solid(&format!("Mirror m\n {half}"), 2, 2.0, 1e-5).stats()["vertices"], 12);
    assert_solid("Mirror m {\"axis\": \"Y\"}\n SetPosition up {\"vector\": [0, 2, 0]}\n  Box b", 4, 2.0, 1e-5);
    let parted = Client::with("Box b").through("parted.stl");
    let id = parted.held("scene")[0].to_owned();
    let mut welded = parted.after([add("Weld", "w", "scene", json!({})), wire(&format!("{id}.object"), "w.Input0")]);
    assert_eq!((welded.closed_euler(), welded.stats()["vertices"].clone()), (Some(2), json!(8)));
    let mut rows = Client::with("Weld w\n Array a {\"count\": 3}\n  Grid g");
    assert_eq!(rows.stats()["vertices"], 8);
}

#[test]
fn triangles_are_made_thinned_out_and_deleted() {
    assert_eq!(
        assert_solid("Triangulate t\n Cylinder c {\"segments\": 6}", 2, 2.0 * polygon(6.0, 1.0), 1e-5).stats()["faces"],
        20
    );
    let mut concave =
        Client::with("Triangulate t\n Polygon p {\"points\": [[0, 0], [2, 0], [2, 2], [1, 0.5], [0, 2]]}");
    assert_near!(concave.area_and_volume()[0], 2.5);
    let ball = "Decimate d {\"ratio\": 0.25}\n Sphere s {\"segments\": 64, \"rings\": 32}";
    let faces = assert_solid(ball, 2, 4.0 / 3.0 * PI, 0.12).stats()["faces"].as_i64().unwrap();
    assert!((faces - 2 * 64 * 31 / 4).abs() < 8, "{faces}");
    let mut cut = Client::with(
        "Delete d\n Grid g {\"columns\": 5}\nPosition at\nSplit s\nCompare left {\"b\": 0.1}\nat.position -> s.vector\ns.x -> left.a\nleft.value -> d.mask",
    );
    assert_near!(json!([cut.area_and_volume()[0], cut.stats()["vertices"]]), [0.5, 6]);
    cut.run(set("d.elements", "Points"));
    assert_near!(json!([cut.area_and_volume()[0], cut.stats()["vertices"]]), [0.25, 4]);
}

#[test]
fn booleans_give_closed_solids_of_the_right_volume() {
    for (operation, volume) in [("Union", 1.5), ("Difference", 0.5), ("Intersection", 0.5)] {
        assert_solid(
            &format!(
                "Boolean b {{\"operation\": \"{operation}\"}}\n Box one\n Box other {{\"position\": [0.5, 0, 0]}}"
            ),
            2,
            volume,
            1e-5,
        );
    }
    let drilled = r#"
        Boolean drill {"operation": "Difference"}
            Box plate {"size": [4, 1, 2], "scale": [-1, 1, 1], "material": [1, 0, 0]}
            Array row {"count": 3}
                Cylinder bit {"radius": 0.25, "position": [-1, 0, 0], "visible": false, "material": [0, 0, 1]}"#;
    let mut client = assert_solid(drilled, 2 - 2 * 3, 8.0 - 3.0 * polygon(32.0, 0.25), 1e-5);
    assert_eq!(
        client.gltf_json("drilled.gltf")["meshes"][0]["primitives"].as_array().unwrap().len(),
        2,
        "the walls of the holes keep their material"
    );
    client.run(add("Grid", "sheet", "drill", json!({})));
    assert_has(&client.errors().concat(), "drill: `sheet` is open");
}

#[test]
fn joining_realizing_and_hulls() {
    let mut joined =
        Client::with("Realize r\n Join j\n  Box a\n  Box b {\"position\": [3, 0, 0], \"scale\": [1, -2, 1]}");
    assert_near!(json!([joined.stats()["objects"], joined.area_and_volume()[1]]), [1, 3]);
    assert_near!(joined.mesh("a")["attributes"]["copy"], [vec![0; 8], vec![1; 8]]);
    assert_solid("ConvexHull h\n Array a {\"step\": [3, 0, 0]}\n  Box b", 2, 4.0, 1e-5);
    assert_has(&Client::with("ConvexHull h\n Grid g").warnings().concat(), "lie in one plane");
}

#[test]
fn curves_have_their_lengths() {
    let length = |outline: &str| Client::with(&format!("{outline}\nMeasure m\nc.geometry -> m.of")).get("m.length");
    assert_near!(length(r#"CurveLine c {"end": [3, 4, 0], "segments": 7}"#), 5);
    assert_near!(length(r#"CurveCircle c {"radius": 2, "segments": 6}"#), 12);
    assert_near!(length(r#"Arc c {"angle": 180, "segments": 3, "scale": 2}"#), 6);
    assert_within(&length(r#"Helix c {"segments": 2000}"#), json!((2.0 * TAU).hypot(2.0)), 1e-3);
    let quarter =
        r#"Bezier c {"points": [[1, 0, 0], [0, 1, 0]], "handles": [[0, 0.5523, 0], [-0.5523, 0, 0]], "segments": 200}"#;
    assert_within(&length(quarter), json!(PI / 2.0), 1e-3);
    let bent = r#"Polyline p {"points": [[0, 0], [3, 0], [3, 1]]}"#;
    for inputs in [r#"{"count": 5}"#, r#"{"by": "Length", "length": 1.05}"#] {
        let points = Client::with(&format!("Resample r {inputs}\n {bent}")).points("p");
        assert_near!(Vec::from_iter(points.iter().map(|point| [point.x, point.y])), [0, 0, 1, 0, 2, 0, 3, 0, 3, 1]);
    }
}

#[test]
fn sweeps_and_lathes_follow_the_theorem_of_pappus() {
    assert_solid("Sweep s {\"radius\": 0.5}\n CurveLine path {\"end\": [1, 2, 2]}", 2, 3.0 * polygon(16.0, 0.5), 1e-5);
    let frame = "Sweep s\n CurveCircle path {\"segments\": 6, \"radius\": 2}\nRectangle bar {\"size\": [0.2, 0.5], \"visible\": false}\nbar.geometry -> s.profile";
    assert_solid(frame, 0, 12.0 * 0.1, 1e-5);
    let mut spring = assert_solid(
        "Sweep s {\"radius\": 0.1}\n Helix path {\"segments\": 400}",
        2,
        (2.0 * TAU).hypot(2.0) * polygon(16.0, 0.1),
        1e-3,
    );
    let points = spring.points("path");
    assert!(points.iter().zip(&points[16..]).all(|(a, b)| a.distance(*b) < 0.04), "the profile never flips");
    let cone = r#"Polyline p {"points": [[0, 3], [2, 0], [0, 0]]}"#;
    assert_solid(&format!("Lathe l\n {cone}"), 2, polygon(32.0, 2.0), 1e-4);
    assert_solid(&format!("Lathe l {{\"angle\": -90, \"segments\": 8}}\n {cone}"), 2, polygon(32.0, 2.0) / 4.0, 1e-4);
    assert_solid(
        "Lathe l\n Polygon p {\"points\": [[1, 0], [2, 0], [2, 1], [1, 1]]}",
        0,
        polygon(32.0, 2.0) - polygon(32.0, 1.0),
        1e-4,
    );
}

#[test]
fn a_fill_has_holes_and_islands_and_text_becomes_a_solid() {
    let rings = [3, 2, 1].map(|radius| format!("  CurveCircle c{radius} {{\"radius\": {radius}}}")).join("\n");
    assert_near!(
        Client::with(&format!("Fill f\n Join j\n{rings}")).area_and_volume()[0],
        polygon(32.0, 1.0) * (9.0 - 4.0 + 1.0)
    );
    let mut letters = Client::with("Extrude e {\"base\": true}\n Fill f\n  Text t {\"text\": \"Bo\\ni\"}");
    assert_eq!(letters.closed_euler(), Some(-2 + 4), "two holes, one hole, and two parts");
    letters.run(set("t.text", "a名"));
    assert_has(&letters.warnings().concat(), "the font lacks \"名\"");
}

#[test]
fn attributes_materials_normals_and_uvs_are_written_by_field() {
    let mut client = Client::with(
        r#"
        SetMaterial paint {"paint": [1, 0, 0]}
            VertexGroup group {"name": "high"}
                Box b {"size": 4, "material": [0, 0, 1]}
        Position at
        Split s
        at.position -> s.vector
        s.y -> group.weight
        s.y -> paint.mask"#,
    );
    let weights = Vec::from_iter(client.points("b").iter().map(|point| f64::from(point.y > 0.0)));
    assert_near!(client.mesh("b")["attributes"]["high"], weights);
    let obj = std::fs::read_to_string(client.export("two.obj")).unwrap();
    let mut faces = Vec::from_iter(obj.split("usemtl").skip(1).map(|part| part.matches("\nf ").count()));
    faces.sort_unstable();
    assert_eq!((faces[0], faces.iter().sum()), (1, 6));
    let normals = |inputs: &str| {
        let mut client = Client::with(&format!("Normals n {inputs}\n Cylinder c {{\"segments\": 8}}"));
        let obj = std::fs::read_to_string(client.export("n.obj")).unwrap();
        std::collections::BTreeSet::from_iter(obj.lines().filter(|line| line.starts_with("vn ")).map(rounded)).len()
    };
    assert_eq!([r#"{"shading": "Flat"}"#, r#"{"shading": "Smooth"}"#, r#"{"angle": 50}"#].map(normals), [10, 16, 10]);
    let mut projected = Client::with(
        "StoreAttribute keep {\"type\": \"Vec2\"}\n ProjectUv p {\"shape\": \"Plane\", \"size\": 2}\n  Box b\nAttribute a {\"name\": \"uv\", \"type\": \"Vec2\"}\na.value -> keep.value",
    );
    let uvs = Vec::from_iter(projected.points("b").iter().map(|point| [point.x / 2.0, point.z / 2.0]));
    assert_near!(projected.mesh("b")["attributes"]["value"], uvs);
}

fn rounded(line: &str) -> Vec<i64> {
    line.split(' ').skip(1).map(|number| (number.parse::<f64>().unwrap() * 1e3).round() as i64).collect()
}

#[test]
fn measures_count_every_copy_where_it_stands() {
    let mut client = Client::with(
        r#"
        Array row {"count": 3, "step": [2, 0, 0]}
            Box b {"scale": [1, -2, 1], "position": [0, 5, 0]}
        Bounds bounds
        Measure measure
        Count count
        row.geometry -> bounds.of
        row.geometry -> measure.of
        row.geometry -> count.of"#,
    );
    let ports = ["bounds.size", "bounds.center", "measure.area", "measure.volume", "count.points", "count.copies"];
    assert_near!(ports.map(|port| client.get(port)), [5, 2, 1, 2, 5, 0, 30, 6, 24, 3]);
}

#[test]
fn a_result_over_the_limit_is_an_error_on_its_node() {
    for outline in [
        "Subdivide it {\"levels\": 30}\n Box b",
        "Array it {\"count\": 4000000000}\n Box b",
        "Realize it\n Array a {\"count\": 1000000}\n  Sphere s",
        "Scatter it {\"by\": \"Density\", \"density\": 1e30}\n Box b",
        "Resample it {\"by\": \"Length\", \"length\": 1e-9}\n Helix h",
        "Lathe it {\"segments\": 4000000000}\n Helix h",
        "Sweep it\n Helix h {\"segments\": 100000}\nh.geometry -> it.profile",
        "Helix it {\"segments\": 4000000000}",
    ] {
        let errors = Client::with(outline).errors();
        assert!(
            errors.len() == 1 && errors[0].starts_with("it: ") && errors[0].contains("more than the limit"),
            "{errors:?}"
        );
    }
}

#[test]
fn a_transform_over_a_boolean_is_applied_although_rounding_cuts_the_faces_anew() {
    let mut client = Client::with(
        r#"
        Transform t {"scale": [-2, 1, 1], "rotation": [10, 20, 30], "pivot_mode": "ObjectCenter"}
            Boolean cut {"operation": "Difference"}
                Box a {"rotation": [0, 0, 25]}
                Sphere b {"radius": 0.4, "position": [0.5, 0.1, 0]}"#,
    );
    let before = client.area_and_volume();
    client.run(apply("t"));
    assert_near!(client.area_and_volume(), before);
}

#[test]
fn a_mirror_says_when_its_default_weld_reshapes_a_small_part() {
    let prong = r#"
        Mirror both
          SetPosition aside {"vector": [0.0018, 0, 0]}
            Box prong {"size": [0.002, 0.01, 0.01]}"#;
    let mut client = Client::with(prong);
    assert_has(&client.warnings().concat(), "moved 0.80 mm");
    client.run(set("both.weld", 1e-5));
    assert_eq!(client.warnings(), [""; 0]);
    assert_near!(client.area_and_volume()[1].as_f64().map(|volume| volume * 1e7), 4);
}
