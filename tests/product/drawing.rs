//! 2D shapes, and flat pictures.

use crate::support::*;
use image::RgbImage;
use serde_json::json;

/// Through a camera that shows the square from -1 to 1 on 100 pixels.
fn picture(outline: &str) -> RgbImage {
    Client::with(&format!("Camera eye {{\"projection\": \"Orthographic\"}}\n{outline}")).pixels([100, 100])
}

/// How many pixels' worth of black there is.
fn ink(picture: &RgbImage) -> f64 {
    picture.pixels().map(|pixel| 1.0 - f64::from(pixel[0]) / 255.0).sum()
}

#[test]
fn filled_shapes_have_their_areas_and_face_the_viewer() {
    let corners = [[0, 0], [3, 0], [3, 3], [2, 3], [2, 1], [1, 1], [1, 3], [0, 3]];
    let backward = Vec::from_iter(corners.iter().rev());
    let closed = Vec::from_iter(corners.iter().chain(&corners[..1]));
    let polygons = [json!(corners), json!(backward), json!(closed)]
        .map(|points| (format!("Polygon it {{\"points\": {points}}}"), 7.0));
    let others = [(r#"Rectangle it {"size": [2, 3]}"#, 6.0), (r#"Circle it {"radius": 2, "segments": 12}"#, 12.0)];
    for (outline, area) in polygons.into_iter().chain(others.map(|(outline, area)| (outline.into(), area))) {
        let mut client = Client::with(&outline).after([set("it.position", json!([0, 0, 3]))]);
        assert_near!(client.area_and_volume(), [area, area]);
    }
}

#[test]
fn lines_join_pairs_and_polylines_join_all() {
    let points = r#""points": [[0, 0], [1, 0], [1, 1], [0, 1], [5, 5]]"#;
    let mut client = Client::with(&format!(
        "Line l {{{points}}}\nPolyline p {{{points}, \"closed\": true}}\nPoint d {{{points}}}\nPolygon thin {{\"points\": [[0, 0]]}}"
    ));
    assert_eq!(
        ["l", "p", "d"].map(|id| client.mesh(id)["lines"].clone()),
        [json!([[0, 1], [2, 3]]), json!([[0, 1, 2, 3, 4, 0]]), json!([])]
    );
    assert_eq!(client.warnings().len(), 2);
}

#[test]
fn a_flat_scene_is_painted_in_order_in_its_own_colours() {
    let shapes = [
        r##"Circle disc {"radius": 0.8, "material": "#ff8800"}"##,
        r##"Rectangle bar {"size": [2, 0.2], "material": "#0000ff"}"##,
    ];
    let under = picture(&shapes.join("\n"));
    let over = picture(&format!("{}\n{}", shapes[1], shapes[0]));
    assert_eq!(
        [under[(50, 50)].0, over[(50, 50)].0, over[(2, 50)].0, over[(2, 2)].0],
        [[0, 0, 255], [255, 136, 0], [0, 0, 255], [255; 3]]
    );
    let nearer = picture(&format!("Group g {{\"position\": [0, 0, 0.1]}}\n {}\n{}", shapes[0], shapes[1]));
    assert_eq!(nearer, over);
    assert!(picture(r#"Rectangle veil {"material": [0, 0, 0, 0.5]}"#)[(50, 50)][0].abs_diff(127) < 2);
}

#[test]
fn edges_are_antialiased_and_widths_scale_with_their_node() {
    let black = r#""material": [0, 0, 0]"#;
    let disc = picture(&format!(r#"Circle c {{"radius": 0.5, "segments": 512, {black}}}"#));
    assert!((ink(&disc) / (std::f64::consts::PI * 625.0) - 1.0).abs() < 0.01);
    assert!(disc.pixels().filter(|pixel| (30..225).contains(&pixel[0])).count() > 80);
    let line = picture(&format!(r#"Line l {{"points": [[-9, 0], [9, 0]], "width": 0.1, "scale": 2, {black}}}"#));
    let dot = picture(&format!(r#"Point p {{"width": 0.4, {black}}}"#));
    assert!((ink(&line) - 1000.0).abs() < 5.0 && (ink(&dot) - 314.0).abs() < 8.0, "{} {}", ink(&line), ink(&dot));
}

#[test]
fn the_camera_is_the_view_transform() {
    let mut client = Client::with(
        r#"
        Camera eye {"projection": "Orthographic", "height": 4, "position": [10, 0, 0], "rotation": [0, 0, 90]}
        Point p {"points": [[10, 1]], "material": [1, 0, 0]}"#,
    );
    assert_eq!(client.pixels([200, 100])[(125, 50)].0, [255, 0, 0]);
    let svg = std::fs::read_to_string(client.export("dot.svg")).unwrap();
    assert_has(&svg, r##"<circle data-node="p" fill="#ff0000" cx="820" cy="360""##);
}

#[test]
fn svg_has_each_mark_in_order_and_names_stay_text() {
    let mut client = Client::with(
        r##"
        Rectangle back {"size": [2, 1], "material": "#00ff0080"}
        Line <a&"b"> {"width": 0.1}"##,
    );
    let svg = std::fs::read_to_string(client.export("drawing.SVG")).unwrap();
    let lines = Vec::from_iter(svg.lines());
    assert_has(lines[1], r#"width="1280" height="670""#);
    assert_has(lines[2], r##"data-node="back" opacity="0.502" fill="#00ff00" d="M"##);
    assert_has(lines[3], r#"data-node="&lt;a&amp;&quot;b&quot;&gt;" fill="none""#);
    assert_eq!(lines[4..], ["</svg>"]);
    assert_eq!(std::fs::read_to_string(Client::new().export("empty.svg")).unwrap().lines().count(), 3);
}

#[test]
fn extreme_shapes_are_painted_without_a_panic() {
    for size in ["1e-30", "1e9", "1e30", "0"] {
        let outline = format!(
            r#"
            Circle c {{"radius": {size}}}
            Polyline p {{"width": {size}}}
            Line l {{"scale": {size}}}
            Point d {{"width": {size}, "position": [{size}, 0, 0]}}"#
        );
        let outline = outline.replace("\n            ", "\n");
        assert_eq!(picture(&outline).width(), Client::with(&outline).pixels([100, 1]).width());
    }
}

#[test]
fn a_close_look_at_a_large_shape_shows_its_edge() {
    let half = picture(r#"Polygon p {"points": [[-1e7, -1e7], [1e7, 1e7], [1e7, -1e7]], "material": [0, 0, 0]}"#);
    let line = picture(r#"Line l {"points": [[-1e7, 0], [1e7, 0]], "width": 0.2, "material": [0, 0, 0]}"#);
    assert!((ink(&half) - 5000.0).abs() < 30.0 && (ink(&line) - 1000.0).abs() < 5.0, "{} {}", ink(&half), ink(&line));
}
