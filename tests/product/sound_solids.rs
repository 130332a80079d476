//! The promise: a sound solid in gives a sound solid out, or the node says what it could not do.
//!
//! Each seed builds a part by Booleans, at a scale from millimetres to kilometres, and puts a stack of modifiers on it.
//! On the way it may go through STL or GLB. Half of the parts are laid out on a grid, so that faces are flush and edges
//! meet. A failure names its seed and leaves its scene in Cargo's folder for tests.
//! `NESTWIRE_SEEDS=1000..2000` tries other seeds.

use crate::support::*;
use fastrand::Rng;
use nestwire::glam::{DQuat, DVec3, EulerRot};
use serde_json::{Value as Json, json};
use std::collections::BTreeMap;
use std::f64::consts::TAU;
use std::panic::AssertUnwindSafe;

/// How a warning starts that owns up to an unsound result.
const OWNS_UP: &str = "the result has";
const HARD_SEEDS: [&[u64]; 6] = [
    // A part that is smaller than its bevel.
    &[2077],
    // A corner between edges in different planes.
    &[1145, 1195, 2722, 2724, 3886, 6192, 7311],
    // One whose station would lift a broad face.
    &[1085, 1566, 1918, 2006, 2897, 3212],
    // A cramped edge of a warped face.
    &[5467],
    // A cap on a slender tip.
    &[1813, 1841],
    // Points close together on an edge that a Boolean cuts.
    &[9526],
];

#[test]
fn a_sound_solid_stays_so_or_the_node_says_why_not() {
    let mut tally = BTreeMap::new();
    let mut failures = Vec::new();
    for seed in seeds(0..40).chain(HARD_SEEDS.concat()) {
        let mut case = Case::new(seed);
        let outcome = std::panic::catch_unwind(AssertUnwindSafe(|| case.run(&mut tally)));
        if let Err(fault) = outcome.unwrap_or_else(|_| Err("a panic".into())) {
            failures.push(format!("{fault}: {}", case.keep("fails")));
        }
    }
    println!("sound results, and those that own up: {tally:?}");
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    // Owning up keeps the promise, but is no way to pass.
    for kind in ["Boolean", "Bevel", "Decimate", "Dissolve"] {
        let [sound, owned_up] = tally.get(kind).copied().unwrap_or_default();
        assert!(20 * owned_up <= sound + 20, "{kind} owns up {owned_up} times, and succeeds {sound} times");
    }
}

/// For each kind, how often its result was sound, and how often it owned up.
type Tally = BTreeMap<&'static str, [u32; 2]>;

struct Case {
    seed: u64,
    chance: Rng,
    scale: f64,
    is_on_grid: bool,
    /// Of the whole part, as a rotation's three angles.
    tilt: [f64; 3],
    client: Client,
    /// The node that holds all.
    top: String,
}

impl Case {
    fn new(seed: u64) -> Self {
        let mut chance = Rng::with_seed(seed);
        let scale = 10_f64.powi(chance.i32(-3..=3));
        let tilt = if chance.bool() { [0.0; 3] } else { [(); 3].map(|()| chance.f64() * 360.0) };
        Self { seed, is_on_grid: chance.bool(), chance, scale, tilt, client: Client::new(), top: "n0".into() }
    }

    fn keep(&self, label: &str) -> String {
        let path = format!("{}/solid_{label}_{}.ron", env!("CARGO_TARGET_TMPDIR"), self.seed);
        std::fs::write(&path, self.client.saved()).unwrap();
        path
    }

    fn run(&mut self, tally: &mut Tally) -> Result<(), String> {
        self.add_solid("n0", "scene", 1.0);
        let cuts = self.chance.usize(0..4);
        for step in 1..=cuts + self.chance.usize(1..3) {
            if step > 1 && self.chance.u8(..4) == 0 {
                self.go_through_file(format!("file{step}"));
            }
            let before = self.measures();
            if before[1] == 0.0 || !self.is_sound() || self.client.stats()["faces"].as_u64() > Some(20_000) {
                break;
            }
            let id = format!("n{step}");
            let kind = if step <= cuts { self.add_boolean(&id, before[1])? } else { self.add_modifier(&id, before)? };
            if let [error, ..] = &self.client.errors()[..] {
                return Err(error.clone());
            }
            let owns_up = self.client.warnings().iter().any(|own| own.starts_with(&format!("{id}: {OWNS_UP}")));
            if !owns_up && !self.is_sound() {
                return Err(format!("{kind} silently leaves {}", self.client.health(&id)));
            }
            if owns_up {
                self.keep(kind);
            }
            tally.entry(kind).or_default()[usize::from(owns_up)] += 1;
        }
        Ok(())
    }

    fn is_sound(&mut self) -> bool {
        self.client.is_sound("scene")
    }

    /// The area and the volume, at a scale of 1.
    fn measures(&mut self) -> [f64; 2] {
        let [area, volume] = numbers(&self.client.area_and_volume())[..] else { unreachable!() };
        [area / self.scale.powi(2), volume / self.scale.powi(3)]
    }

    fn go_through_file(&mut self, id: String) {
        let path = self.client.export(if self.chance.bool() { "part.stl" } else { "part.glb" });
        let mut other = Client::with(&format!("Group {id}"));
        other.call("import", json!({ "path": path, "into": id }));
        self.client = other;
        self.top = id;
    }

    /// In metres.
    fn length(&mut self, least: f64, most: f64) -> f64 {
        let length = least + self.chance.f64() * (most - least);
        let on_grid = (length * 10.0).round() / 10.0;
        self.scale * if self.is_on_grid && on_grid >= least { on_grid } else { length }
    }

    fn add_solid(&mut self, id: &str, into: &str, size: f64) {
        let sides = self.chance.choice([3, 4, 6, 8, 16, 24, 32]).unwrap();
        let radius = self.length(0.3 * size, size);
        let height = self.length(0.2, 2.4);
        let (kind, mut inputs) = match self.chance.u8(..12) {
            0..4 => ("Box", json!({ "size": [self.length(0.2, 2.0 * size), height, self.length(0.2, 2.0 * size)] })),
            4..7 => ("Cylinder", json!({ "radius": radius, "height": height, "segments": sides })),
            7 => (
                "Cone",
                json!({ "radius": radius, "top_radius": self.length(0.0, 0.4), "height": height, "segments": sides }),
            ),
            8 => ("Sphere", json!({ "radius": radius, "segments": sides, "rings": sides / 2 + 1 })),
            9 => ("Torus", json!({ "radius": radius, "tube_radius": radius / 3.0, "segments": sides, "rings": 8 })),
            10 => ("Text", json!({ "text": self.chance.alphanumeric(), "size": 4.0 * radius })),
            _ => ("Polygon", json!({ "points": self.star(radius) })),
        };
        let reach = if into == "scene" { 0.0 } else { 0.7 };
        let position = DVec3::from([(); 3].map(|()| self.length(-reach, reach)));
        let quarter = if self.chance.u8(..3) == 0 { 90.0 } else { 0.0 };
        let is_askew = !self.is_on_grid && self.chance.bool();
        let angles = if is_askew { [(); 3].map(|()| self.chance.f64() * 360.0) } else { [quarter, 0.0, 0.0] };
        let (z, y, x) = (turn(self.tilt) * turn(angles)).to_euler(EulerRot::ZYX);
        inputs["position"] = json!((turn(self.tilt) * position).to_array());
        inputs["rotation"] = json!([x, y, z].map(f64::to_degrees));
        if matches!(kind, "Text" | "Polygon") {
            let distance = if self.chance.bool() { height } else { -height };
            self.client.run(add("Extrude", id, into, json!({ "distance": distance, "base": true })));
            self.client.run(add(kind, &format!("{id}_outline"), id, inputs));
        } else {
            self.client.run(add(kind, id, into, inputs));
        }
    }

    fn star(&mut self, radius: f64) -> Json {
        let corners = self.chance.u32(4..10);
        let corner = |corner: u32| {
            let angle = TAU * f64::from(corner) / f64::from(corners);
            json!([angle.cos(), angle.sin()].map(|share| share * radius * (0.5 + self.chance.f64() / 2.0)))
        };
        (0..corners).map(corner).collect()
    }

    fn wrap(&mut self, kind: &str, id: &str, inputs: Json) {
        self.client.run(batch([
            add(kind, id, "scene", inputs),
            wire(&format!("{}.object", self.top), &format!("{id}.Input0")),
        ]));
        self.top = id.into();
    }

    /// What a difference leaves and what an intersection leaves add up to the whole, and a union has the rest too.
    fn add_boolean(&mut self, id: &str, before: f64) -> Result<&'static str, String> {
        let tool = format!("{id}_tool");
        self.wrap("Boolean", id, json!({ "enabled": false }));
        self.add_solid(&tool, id, 0.6);
        let both = self.measures()[1];
        let mut volume_of = |operation: &str| {
            self.client.run(batch([set(&format!("{id}.enabled"), true), set(&format!("{id}.operation"), operation)]));
            self.measures()[1]
        };
        let [common, rest, union] = ["Intersection", "Difference", "Union"].map(&mut volume_of);
        if (common + rest - before).abs().max((union + common - both).abs()) > 1e-4 * both {
            return Err(format!("of {before} and {}, the volumes are {common}, {rest} and {union}", both - before));
        }
        let operation =
            self.chance.choice(["Union", "Union", "Difference", "Difference", "Difference", "Intersection"]);
        self.client.run(set(&format!("{id}.operation"), operation));
        if self.chance.u8(..4) == 0 {
            for more in 0..self.chance.u8(1..4) {
                self.add_solid(&format!("{tool}{more}"), id, 0.4);
            }
        }
        Ok("Boolean")
    }

    fn add_modifier(&mut self, id: &str, [area, volume]: [f64; 2]) -> Result<&'static str, String> {
        let reach = self.chance.choice([0.005, 0.02, 0.02, 0.05, 0.15]).unwrap();
        let length = reach * self.scale;
        // How far the surface may move.
        let (kind, inputs, most) = match self.chance.u8(..16) {
            0..9 => {
                let segments = self.chance.u32(1..5);
                let angle = self.chance.choice([20, 30, 30, 30, 50]);
                let profile = self.chance.choice([0.5, 0.5, 0.5, 0.5, 0.25, 0.15, 0.8]);
                ("Bevel", json!({ "width": length, "segments": segments, "angle": angle, "profile": profile }), reach)
            }
            9..11 => ("Decimate", json!({ "ratio": 0.1 + 0.8 * self.chance.f64(), "max_error": length }), reach),
            11..13 => ("Dissolve", json!({ "angle": self.chance.choice([0.0, 0.1, 1.0]) }), 0.01),
            13 => ("Triangulate", json!({}), 1e-5),
            14 => ("Inset", json!({ "width": length, "individual": self.chance.bool() }), 1e-2),
            _ => ("Extrude", json!({ "distance": length / 4.0 }), reach),
        };
        // A straight or hollow cap across a slender tip is rightly as far from the old faces as the tip is thick.
        let stays_near = inputs["profile"].as_f64() >= Some(0.5);
        let held = self.top.clone();
        self.wrap(kind, id, inputs);
        let mask = match kind {
            "Bevel" if self.chance.u8(..3) == 0 => Some("edge_mask"),
            "Inset" | "Extrude" => Some("mask"),
            _ => None,
        };
        if let Some(mask) = mask {
            let noise = format!("{id}_noise");
            self.client.run(add("Noise", &noise, "scene", json!({ "scale": 2.0 / self.scale })));
            self.client.run(wire(&format!("{noise}.value"), &format!("{id}.{mask}")));
        }
        let after = self.measures()[1];
        if (after - volume).abs() > most * area {
            return Err(format!("{kind} takes the volume from {volume} to {after}"));
        }
        let [any, of_broad_face] = if stays_near { self.farthest_from(&held, length) } else { [0.0; 2] };
        if any > 2.0 || of_broad_face > 0.75 {
            return Err(format!(
                "a point is {any} widths from the old surface, and one of a broad face {of_broad_face}"
            ));
        }
        Ok(kind)
    }

    /// How many widths the points of the result are at most from what a node gives: all, and those of faces that are
    /// too broad to be a bevel's own.
    fn farthest_from(&self, node: &str, width: f64) -> [f64; 2] {
        let mut gauge = self.client.reopened().after([
            add("StoreAttribute", "gauge", "scene", json!({ "name": "distance" })),
            add("Proximity", "near", "scene", json!({})),
            wire(&format!("{}.object", self.top), "gauge.Input0"),
            wire(&format!("{node}.geometry"), "near.target"),
            wire("near.distance", "gauge.value"),
        ]);
        let mesh = gauge.mesh("gauge");
        let distances = numbers(&mesh["attributes"]["distance"]);
        let points = gauge.points("gauge");
        let faces: Vec<Vec<usize>> = serde_json::from_value(mesh["faces"].clone()).unwrap();
        let is_broad = |face: &&Vec<usize>| {
            let sides = || face.iter().zip(face.iter().cycle().skip(1)).map(|(&from, &to)| [points[from], points[to]]);
            let twice_area = sides().map(|[from, to]| from.cross(to)).sum::<DVec3>().length();
            twice_area > 2.0 * width * sides().map(|[from, to]| from.distance(to)).sum::<f64>()
        };
        let of_broad_faces = faces.iter().filter(is_broad).flatten().map(|&point| distances[point]);
        [distances.iter().copied().fold(0.0, f64::max), of_broad_faces.fold(0.0, f64::max)].map(|own| own / width)
    }
}

fn turn(degrees: [f64; 3]) -> DQuat {
    let [x, y, z] = degrees.map(f64::to_radians);
    DQuat::from_euler(EulerRot::ZYX, z, y, x)
}
