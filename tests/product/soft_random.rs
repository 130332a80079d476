//! Random soft bodies that nothing drives: none gains energy, twitches or goes through its floor.
//!
//! `NESTWIRE_SEEDS=0..600` tries more of them.

use crate::soft_bodies::{G, at};
use crate::support::*;
use fastrand::Rng;
use nestwire::glam::DVec3;
use serde_json::{Value as Json, json};

fn pick<T: Copy>(chance: &mut Rng, values: &[T]) -> T {
    values[chance.usize(..values.len())]
}

fn power_of_ten(chance: &mut Rng, least: f64, most: f64) -> f64 {
    10f64.powf(least + (most - least) * chance.f64())
}

fn entry(chance: &mut Rng, is_closed: bool, is_upper: bool) -> Json {
    let shares = [0.1, 0.5, 0.9, 0.99, 0.999, 1.0];
    let mut entry = match chance.usize(..4 + usize::from(is_closed)) {
        0 | 1 => json!({
            "mass": power_of_ten(chance, -5.0, 0.0),
            "pull": pick(chance, &shares),
            "push": pick(chance, &shares) * pick(chance, &[0.0, 1.0, 1.0]),
            "bending": pick(chance, &shares) * pick(chance, &[0.0, 0.0, 1.0]),
            "shear": pick(chance, &shares),
            "stiff_quads": chance.bool(),
        }),
        2 => json!({
            "density": power_of_ten(chance, -1.5, 0.5),
            "stretch_stiffness": power_of_ten(chance, 1.5, 6.0),
            "bend_stiffness": power_of_ten(chance, -6.0, 0.0) * pick(chance, &[0.0, 1.0]),
            "weave": pick(chance, &[0.0, 0.9]),
        }),
        3 => json!({ "preset": pick(chance, &["Silk", "Cotton", "Denim", "Leather", "Rubber", "Rope"]) }),
        _ => {
            json!({ "youngs_modulus": power_of_ten(chance, 4.0, 8.0), "poisson_ratio": pick(chance, &[0.0, 0.3, 0.49]) })
        }
    };
    entry["damp"] = pick(chance, &[0.0, 0.1, 0.1, 1.0]).into();
    entry["friction"] = 3.into();
    entry["group"] = "half".into();
    entry["invert"] = is_upper.into();
    entry
}

/// With its outline, and whether all its mass is in its points.
fn random_body(seed: u64) -> (Client, String, bool) {
    let mut chance = Rng::with_seed(seed);
    let fineness = pick(&mut chance, &[3, 6, 10]);
    let [segments, rings] = [fineness + 3, fineness / 2 + 2];
    let (shape, kind, mut inputs) = match chance.usize(..7) {
        0 => (
            format!("Resample finer {}", json!({ "count": 4 * fineness })),
            "CurveLine",
            json!({ "start": [-0.4, 0, 0], "end": [0.4, 0, 0] }),
        ),
        1 => ("Group whole".into(), "Grid", json!({ "size": [0.6, 0.6], "columns": fineness, "rows": fineness })),
        2 => ("Triangulate cut".into(), "Grid", json!({ "size": [0.6, 0.6], "columns": fineness, "rows": fineness })),
        3 => ("Group whole".into(), "Sphere", json!({ "radius": 0.25, "segments": segments, "rings": rings })),
        4 => (
            "Group whole".into(),
            "Torus",
            json!({ "radius": 0.25, "tube_radius": 0.08, "segments": segments, "rings": rings }),
        ),
        5 => ("Group whole".into(), "Cylinder", json!({ "radius": 0.2, "height": 0.4, "segments": segments })),
        _ => ("Group whole".into(), "Box", json!({ "size": 0.4 })),
    };
    inputs["position"] = json!([0, 0.6, 0]);
    inputs["rotation"] = json!([(); 3].map(|()| 120.0 * chance.f64() - 60.0));
    let is_closed = !["CurveLine", "Grid"].contains(&kind);
    let mut entries = [false, true].map(|is_upper| entry(&mut chance, is_closed, is_upper));
    if chance.bool() {
        entries[1] = entries[0].clone();
        entries[1]["invert"] = true.into();
    }
    let soft = json!({ "settings": entries, "self_collision": chance.f64() < 0.3, "cells": 27 });
    let pin = if chance.bool() { "edge.value -> soft.pin" } else { "" };
    let outline = format!(
        r#"SoftBody soft {soft}
 VertexGroup g {{"name": "half"}}
  {shape}
   {kind} m {inputs}
Expression ramp {{"formula": "smoothstep(-0.1, 0.1, position.x)"}}
Expression edge {{"formula": "position.x < -0.15"}}
Grid floor {{"size": [50, 50]}}
ramp.value -> g.weight
floor.object -> soft.colliders
{pin}"#
    );
    (Client::with(&outline), outline, entries.iter().all(|entry| entry.get("youngs_modulus").is_none()))
}

#[test]
fn no_undriven_body_gains_energy_or_twitches() {
    for seed in seeds(0..24) {
        let (mut client, outline, has_known_masses) = random_body(seed);
        let rest = at(&mut client, 0.0);
        let masses = numbers(&client.mesh("m")["attributes"]["softbody.mass"]);
        for frame in [6.0, 10.0, 14.0, 20.0, 30.0, 60.0] {
            let [before, now, after] = [-0.2, 0.0, 0.2].map(|ahead| at(&mut client, frame + ahead));
            let kinetic = |at: usize| (before[at].distance(after[at]) * 60.0).powi(2) / 2.0;
            let gained = |at: usize| G * (now[at] - rest[at]).y + kinetic(at);
            let energy = (0..now.len()).map(|at| masses[at] * gained(at)).sum::<f64>() / masses.iter().sum::<f64>();
            // A solid's surface only stands in for its inside.
            let most = if has_known_masses { 0.01 } else { 0.3 };
            assert!(energy < most, "seed {seed} has gained {energy} J/kg at frame {frame}:\n{outline}");
        }
        // A heap may slump late, but then it comes to rest.
        let jerk = |client: &mut Client, frame: f64| {
            let [a, b, c] = [0.0, 0.2, 0.4].map(|ahead| at(client, frame + ahead));
            assert!(b.iter().all(|point| point.y > 0.0), "seed {seed} is under its floor:\n{outline}");
            let change = |at: usize| -> DVec3 { (a[at] + c[at] - 2.0 * b[at]) * 120.0 };
            (0..a.len()).map(|at| change(at).length()).fold(0.0, f64::max)
        };
        let comes_to_rest = [120.0, 240.0, 480.0].into_iter().any(|frame| jerk(&mut client, frame) < 1e-3);
        assert!(comes_to_rest, "seed {seed} twitches by {} m/s:\n{outline}", jerk(&mut client, 480.0));
        assert!(!client.warnings().concat().contains("converge"), "seed {seed} does not converge:\n{outline}");
    }
}
