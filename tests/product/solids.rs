//! What the tests of solids share: meshes of their own, and measures.

use crate::support::*;
use nestwire::glam::DVec3;
use serde_json::{Value as Json, json};
use std::f64::consts::TAU;

/// The area of a regular polygon in a circle of that radius.
pub fn polygon(sides: f64, radius: f64) -> f64 {
    sides / 2.0 * radius * radius * (TAU / sides).sin()
}

#[track_caller]
pub fn assert_solid(outline: &str, euler: i64, volume: f64, tolerance: f64) -> Client {
    let mut client = Client::with(outline);
    assert_eq!(client.errors(), [""; 0]);
    assert_eq!(client.closed_euler(), Some(euler), "{outline}");
    assert_within(&client.area_and_volume()[1], json!(volume), tolerance);
    client
}

/// Asserts sound solids of that volume, and no warning.
#[track_caller]
pub fn assert_shippable(client: &mut Client, volume: f64, tolerance: f64) {
    assert_eq!((client.errors(), client.warnings()), (vec![], vec![]));
    assert!(client.is_sound("scene"), "{}", client.health("scene"));
    assert_within(&client.area_and_volume()[1], json!(volume), tolerance);
}

/// The twelve triangles of a box between two corners.
pub fn block(low: [f64; 3], high: [f64; 3]) -> Vec<[[f64; 3]; 3]> {
    let corner = |bits: usize| [0, 1, 2].map(|axis| [low, high][bits >> axis & 1][axis]);
    let quads = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
    quads.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).map(|own| own.map(corner)).collect()
}

pub fn turned(triangles: Vec<[[f64; 3]; 3]>) -> Vec<[[f64; 3]; 3]> {
    triangles.into_iter().map(|[a, b, c]| [a, c, b]).collect()
}

/// The inputs of a Mesh that has each triangle by itself, as an STL does.
pub fn soup(triangles: &[[[f64; 3]; 3]]) -> Json {
    let faces = Vec::from_iter((0..triangles.len()).map(|face| [0, 1, 2].map(|corner| 3 * face + corner)));
    json!({ "mesh": { "positions": triangles.as_flattened(), "faces": faces } })
}

/// The inputs of a Mesh of closed curves in XY.
pub fn rings(rings: &[Vec<[f64; 2]>]) -> Json {
    let mut positions = Vec::new();
    let mut lines = Vec::new();
    for ring in rings {
        lines.push(Vec::from_iter((0..=ring.len()).map(|at| positions.len() + at % ring.len())));
        positions.extend(ring.iter().map(|[x, y]| [*x, *y, 0.0]));
    }
    json!({ "mesh": { "positions": positions, "lines": lines } })
}

/// Counter-clockwise.
pub fn square(left: f64, bottom: f64, right: f64, top: f64) -> Vec<[f64; 2]> {
    vec![[left, bottom], [right, bottom], [right, top], [left, top]]
}

/// A scene in which a modifier `it` holds what another scene draws, after that has been through a file.
pub fn over_export(client: &mut Client, file: &str, modifier: &str) -> Client {
    let mut other = Client::with(modifier);
    other.call("import", json!({ "path": client.export(file), "into": "it" }));
    other
}

/// The position of each corner that a node draws, with its value of an attribute on corners.
pub fn corners_with(client: &mut Client, node: &str, attribute: &str) -> Vec<(DVec3, Vec<f64>)> {
    let points = client.points(node);
    let mesh = client.mesh(node);
    let values = mesh["corner_attributes"][attribute].as_array().unwrap().iter().map(numbers);
    numbers(&mesh["faces"]).into_iter().map(|point| points[point as usize]).zip(values).collect()
}
