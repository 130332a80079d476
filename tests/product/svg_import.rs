//! SVG drawings as curves and fills.

use crate::support::*;
use serde_json::json;
use std::f64::consts::PI;

/// On a page whose unit is a metre.
pub fn page(shapes: &str) -> String {
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="10000cm" height="10000cm" viewBox="0 0 100 100">{shapes}</svg>"#
    )
}

fn area(shapes: &str) -> f64 {
    let (mut client, warnings) = Client::opening("a.svg", page(shapes));
    assert_eq!((warnings, client.warnings()), ("[]".into(), Vec::new()));
    client.area_and_volume()[0].as_f64().unwrap()
}

#[test]
fn shapes_keep_their_places_groups_and_colours() {
    let shapes = r#"<g id="logo" transform="translate(10 20)"><rect id="bar" width="4" height="2" fill="red"/>
        <circle id="dot" r="1" transform="scale(2 1)"/></g>"#;
    let (mut client, _) = Client::opening("a.svg", page(shapes));
    assert_within(&client.bounds_at(0), json!([[8, -22, 0], [14, -19, 0]]), 1e-4);
    assert_eq!(client.held("logo"), ["bar", "dot"]);
    assert_eq!(client.colors()[0], json!([1.0, 0.0, 0.0, 1.0]));
}

#[test]
fn arcs_and_fill_rules_enclose_what_they_should() {
    assert_about(area(r#"<path d="M0 0 a5 5 0 0 0 10 0z"/>"#), PI * 12.5, 1e-3);
    let rings = "M0 0h10v10h-10z M2 2h6v6h-6z";
    assert_about(area(&format!(r#"<path d="{rings}"/>"#)), 100.0, 1e-5);
    assert_about(area(&format!(r#"<path d="{rings}" fill-rule="evenodd"/>"#)), 64.0, 1e-5);
}

#[test]
fn strokes_are_outlines_and_clips_cut() {
    let line = |style: &str| area(&format!(r#"<line x2="10" stroke="blue" stroke-width="2" {style}/>"#));
    assert_about(line(""), 20.0, 1e-5);
    assert_about(line(r#"stroke-linecap="round""#), 20.0 + PI, 1e-3);
    assert_about(line(r#"stroke-dasharray="3 2""#), 12.0, 1e-3);
    assert_about(area(r#"<rect width="10" height="10" fill="none" stroke="red"/>"#), 40.0, 1e-5);
    assert_about(area(r#"<circle r="1" fill="none" stroke="red" stroke-width="4"/>"#), 9.0 * PI, 2e-3);
    let ring_and_dot =
        r#"<path d="M0 0h1v1h-1z M9 9z" fill="none" stroke="red" stroke-width="2" stroke-linecap="round"/>"#;
    assert_about(area(ring_and_dot), 9.0 + PI, 1e-3);
    let clipped = r#"<clipPath id="c"><rect x="-9" width="18" height="9"/></clipPath>
        <g transform="translate(20 20)" clip-path="url(#c)"><circle r="4"/></g>"#;
    assert_about(area(clipped), PI * 8.0, 1e-3);
}

#[test]
fn a_drawing_extrudes_to_a_sound_solid() {
    let mut client = Client::with(r#"Extrude thick {"distance": 2, "base": true}"#);
    let path = client.write("a.svg", page(r#"<path fill-rule="evenodd" d="M0 0h10v10h-10z M2 2h6v6h-6z"/>"#));
    client.call("import", json!({ "path": path, "into": "thick" }));
    assert!(client.is_sound("thick"));
    assert_about(client.measures("thick")[1], 128.0, 1e-5);
    assert_near!(client.bounds_at(0)[1][2], 2);
}

#[test]
fn what_is_left_out_is_named_and_a_bad_file_refused() {
    let shapes = r#"<linearGradient id="g"><stop stop-color="red"/><stop offset="1"/></linearGradient>
        <rect width="1" height="1" fill="url(#g)"/><text>hi</text><image href="https://example.invalid/a.png"/>"#;
    let (mut client, warnings) = Client::opening("a.svg", page(shapes));
    for left_out in ["gradient", "text", "`image`"] {
        assert_has(&warnings, left_out);
    }
    assert_has(&client.unopenable("a.svg", &page(shapes)[..200]), "cut short");
    assert_has(&client.unopenable("a.svg", page(&"<g>".repeat(100_000))), "levels deep");
    assert_has(&client.unopenable("a.svg", page(r#"<path d="M0 0a5 5 0 0 0 1e38 0"/>"#)), "reaches further");
    assert_has(&client.unopenable("a.svg", "<html/>"), "no SVG");
}

#[test]
fn a_symbol_stands_where_it_is_used() {
    let shapes =
        r##"<symbol id="s"><rect width="5" height="5"/></symbol><use href="#s" transform="translate(10 0)"/>"##;
    assert_within(&Client::opening("a.svg", page(shapes)).0.bounds_at(0), json!([[10, -5, 0], [15, 0, 0]]), 1e-4);
}

#[test]
fn each_style_that_is_not_understood_is_named() {
    let warnings = |shapes: &str| Client::opening("a.svg", page(shapes)).1;
    let square = |style: &str| warnings(&format!(r#"<style>{style}</style><rect class="a" width="1" height="1"/>"#));
    for style in ["fill: oklch(0.6 0.2 30)", "transform: rotate(45deg)", "transform-box: fill-box", "rotate: 9deg"] {
        assert_has(&square(&format!(".a {{ {style} }}")), style);
        assert_eq!(square(&format!(".unused {{ {style} }}")), "[]");
    }
    assert_has(&square("rect:not(.b) { fill: red }"), "`:not()`");
    assert_has(&square("svg { rect { fill: red } }"), "rules within rules");
    assert_has(&warnings(r#"<style>.ébène { fill: red }</style><g class="ébène"/>"#), "`.ébène`");
    assert_eq!(square("rect { fill: oklch(0.6 0.2 30) } .a { fill: red }"), "[]");
    assert_eq!(warnings(r#"<a href="mailto:a@media.example"><rect scale="2" width="1" height="1"/></a>"#), "[]");
    assert_has(&square("rect { width: 5px }"), "`width`");
    assert_has(&square("@media screen { rect { fill: red } }"), "`@media`");
    assert_has(&warnings(r##"<use href="#gone"/>"##), "an id that is not there");
}

#[test]
fn a_colour_that_is_not_understood_gives_way_to_the_one_before() {
    let paint = "fill: #f00; fill: color(display-p3 1 0 0); stroke: #0f0; stroke: color(display-p3 0 1 0)";
    let in_a_sheet = format!(r#"<style>rect {{ {paint} }}</style><rect width="5" height="5"/>"#);
    let inline = format!(r#"<rect id="größe" style="{paint}" width="5" height="5"/>"#);
    let with_entities = inline.replace("style=\"", "style=\"font-family: &quot;A B&quot;; ");
    for shapes in [in_a_sheet.replace(';', ";\r\n"), inline.replace(';', ";\n"), with_entities, inline, in_a_sheet] {
        let (mut client, warnings) = Client::opening("a.svg", page(&shapes));
        assert_has(&warnings, "display-p3");
        assert_near!(client.colors(), [[1, 0, 0, 1], [0, 1, 0, 1]]);
    }
}

#[test]
fn markers_are_drawn_unless_they_multiply_past_the_limit() {
    let nested = |levels: usize| {
        let marked = |level| format!(r#"<path class="m{level}" d="M0 0h3h3h3h3" fill="none"/>"#);
        let marker = |level| {
            let style = format!("<style>.m{level} {{ marker: url(#m{level}) }}</style>");
            let inside = if level == 1 { r#"<rect width="1" height="1"/>"#.into() } else { marked(level - 1) };
            format!(r#"{style}<marker id="m{level}" overflow="visible">{inside}</marker>"#)
        };
        String::from_iter((1..=levels).map(marker)) + &marked(levels)
    };
    assert_about(area(&nested(2)), 25.0, 1e-4);
    let many = nested(30);
    let in_a_pattern = format!(r#"<defs><pattern id="p">{many}</pattern></defs>"#);
    for shapes in [many.replace("<path", r#"<path marker="none""#), in_a_pattern, many] {
        assert_has(&Client::new().unopenable("a.svg", page(&shapes)), "with their markers");
    }
}
