//! Closed meshes as elastic solids, against the formulas in the manual.

use crate::soft_bodies::{G, assert_share, at, body, mean, sheet};
use crate::soft_collisions::with_collider;
use crate::support::*;
use nestwire::glam::DVec3;
use serde_json::{Value as Json, json};

/// `outline` has what the SoftBody holds, which draws `m`, and then whatever else there is.
fn solid(inputs: Json, outline: &str) -> Client {
    Client::with(&format!("SoftBody soft {inputs}\n{outline}"))
}

fn on_floor(client: Client) -> Client {
    with_collider(client, "Grid", json!({ "size": [9, 9], "position": [0, -0.01, 0] }))
}

/// The mean of the points that were there at rest.
fn moved(client: &mut Client, frame: f64, is_chosen: impl Fn(DVec3) -> bool) -> DVec3 {
    let pairs = at(client, 0.0).into_iter().zip(at(client, frame));
    mean(&Vec::from_iter(pairs.filter(|&(rest, _)| is_chosen(rest)).map(|(rest, now)| now - rest)))
}

#[test]
fn a_standing_block_shortens_by_its_formula_on_any_mesh_and_any_lattice() {
    let block = r#"Box m {"size": [0.5, 1, 0.5], "position": [0, 0.5, 0], "rotation": [0, 25, 0]}"#;
    let fine = format!(" Subdivide finer {{\"levels\": 3, \"edge_crease\": 1}}\n  {block}");
    for (cells, outline) in [(16, format!(" {block}")), (400, format!(" {block}")), (400, fine)] {
        for (modulus, ratio) in [(2e5, 0.0), (2e5, 0.45), (2e7, 0.3)] {
            let entry = json!({ "youngs_modulus": modulus, "poisson_ratio": ratio, "density": 800, "friction": 10 });
            let mut client = on_floor(solid(json!({ "settings": entry, "cells": cells, "grip": 0 }), &outline));
            let [foot, top] =
                [0.0, 1.0].map(|height| moved(&mut client, 24.0, |rest| (rest.y - height).abs() < 1e-4).y);
            assert_share(foot - top, 800.0 * G / (2.0 * modulus), 0.07);
        }
    }
}

#[test]
fn a_squeezed_block_bulges_by_its_poisson_ratio() {
    for ratio in [0.1, 0.45] {
        let entry = json!({ "youngs_modulus": 1e6, "poisson_ratio": ratio, "friction": 10 });
        let outline = r#" Subdivide finer {"edge_crease": 1}
  Box m {"size": [0.25, 1, 0.25], "position": [0, 0.5, 0]}"#;
        let mut client = on_floor(solid(json!({ "settings": entry, "cells": 128, "grip": 0 }), outline));
        let is_on_side = |rest: DVec3, side: f64| (rest.y - 0.5).abs() < 0.01 && rest.x * side > 0.1;
        let [left, right] = [-1.0, 1.0].map(|side| moved(&mut client, 24.0, |rest| is_on_side(rest, side)).x);
        assert_share(right - left, 0.25 * ratio * 1000.0 * G * 0.5 / 1e6, 0.05);
    }
}

#[test]
fn a_solid_beam_droops_as_beams_do_even_one_cell_thick() {
    for cells in [20, 300] {
        let entry = json!({ "youngs_modulus": 1e8, "poisson_ratio": 0, "friction": 20 });
        let outline = " Box m {\"size\": [1, 0.05, 0.05]}\nExpression wall {\"formula\": \"position.x < -0.49\"}\nwall.value -> soft.pin";
        let droop =
            -moved(&mut solid(json!({ "settings": entry, "cells": cells }), outline), 48.0, |rest| rest.x > 0.0).y;
        assert_share(droop, 1.5 * 1000.0 * G / (1e8 * 0.05 * 0.05), 0.1);
    }
}

#[test]
fn two_moduli_carry_inward_and_stretch_in_series() {
    let entries = json!([
        { "group": "upper", "youngs_modulus": 4e6, "poisson_ratio": 0, "friction": 20 },
        { "group": "upper", "invert": true, "youngs_modulus": 2e5, "poisson_ratio": 0, "friction": 20 },
    ]);
    let outline = r#" VertexGroup g {"name": "upper"}
  Subdivide finer {"levels": 4, "edge_crease": 1}
   Box m {"size": [0.3, 1, 0.3]}
Expression half {"formula": "smoothstep(-0.01, 0.01, position.y)"}
Expression top {"formula": "position.y > 0.499"}
half.value -> g.weight
top.value -> soft.pin"#;
    let mut client = solid(json!({ "settings": entries, "cells": 1500 }), outline);
    let stretch = -moved(&mut client, 18.0, |rest| rest.y < -0.499).y;
    assert_share(stretch, 1000.0 * G * (0.375 / 4e6 + 0.125 / 2e5), 0.2);
}

#[test]
fn limbs_that_are_nearer_than_a_cell_do_not_fuse() {
    let fork = [[0.0, 0.0], [1.0, 0.0], [1.0, 0.2], [0.2, 0.2], [0.2, 0.3], [1.0, 0.3], [1.0, 0.5], [0.0, 0.5]];
    let positions = Vec::from_iter([0.0, 0.2].into_iter().flat_map(|z| fork.map(|[x, y]| [x, y, z])));
    let mut faces = Vec::from_iter((0..8).map(|at| vec![at, (at + 1) % 8, (at + 1) % 8 + 8, at + 8]));
    faces.extend([Vec::from_iter((0..8).rev()), Vec::from_iter(8..16)]);
    let upper = Vec::from_iter(positions.iter().map(|[_, y, _]| u8::from(*y > 0.25)));
    let mesh = json!({ "positions": positions, "faces": faces, "groups": { "upper": upper } });
    let mut client = body(mesh, json!({ "youngs_modulus": 1e6, "friction": 10 }))
        .after([set("soft.pin", "upper"), set("soft.cells", 60)]);
    assert!(at(&mut client, 24.0)[1].y < -0.1);
}

#[test]
fn a_soft_solid_keeps_its_volume_and_two_of_them_stack() {
    let outline = r#" Sphere m {"radius": 0.15, "position": [0, 0.4, 0]}"#;
    let mut ball = on_floor(solid(json!({ "settings": { "preset": "Jelly", "friction": 3 }, "cells": 300 }), outline));
    ball.run(set("wall.visible", false));
    let full = numbers(&ball.area_and_volume())[1];
    assert!(at(&mut ball, 48.0).iter().all(|point| (-0.002..0.27).contains(&point.y)));
    assert_share(numbers(&ball.area_and_volume())[1], full, 0.06);

    let outline = r#" Box under {"size": 0.5, "position": [0, 0.25, 0]}
 Box m {"size": 0.5, "position": [0, 0.9, 0], "rotation": [0, 45, 0]}"#;
    let inputs = json!({ "settings": { "youngs_modulus": 1e7 }, "cells": 64, "self_collision": true });
    assert_within(&json!(mean(&at(&mut on_floor(solid(inputs, outline)), 48.0)).to_array()), json!([0, 0.76, 0]), 0.01);
}

#[test]
fn an_open_mesh_says_that_it_is_no_solid_and_too_many_cells_are_an_error() {
    let mut open = body(sheet(3, 0), json!({ "preset": "Jelly" }));
    assert_has(&open.warnings().concat(), "needs a closed mesh");
    let mut many = solid(
        json!({ "settings": { "preset": "Jelly" }, "cells": 100_000 }),
        " Array row {\"count\": 900, \"step\": [2, 0, 0]}\n  Box m",
    );
    assert_has(&many.errors().concat(), "for each point or cell");
}

#[test]
fn a_hard_solid_bounces_no_higher_than_it_fell() {
    for (modulus, height) in [(1e7, 0.6), (1e9, 0.6), (1e9, 0.8), (1e9, 1.1), (1e12, 1.4)] {
        let entry = json!({ "youngs_modulus": modulus, "friction": 0, "damp": 0 });
        let outline = format!(" Box m {}", json!({ "size": 0.2, "position": [0, height, 0] }));
        let mut client = on_floor(solid(json!({ "settings": entry, "cells": 64 }), &outline));
        assert!((6..36).all(|frame| mean(&at(&mut client, frame.into())).y < height), "{modulus} Pa from {height} m");
    }
}

#[test]
fn flipped_and_doubled_faces_and_a_sewn_on_flap_leave_it_a_solid() {
    let clean = Client::with(r#"Box m {"size": 0.3}"#).mesh("m");
    let clean = json!({ "positions": clean["positions"], "faces": clean["faces"] });
    let height = |mesh: Json, settings: Json| {
        let mut client =
            on_floor(body(mesh, settings).after([set("m.position", [0.0, 0.15, 0.0]), set("soft.cells", 200)]));
        let top = moved(&mut client, 24.0, |rest| rest.y > 0.29 && rest.x < 0.2).y;
        assert_eq!(client.warnings(), [""; 0]);
        top
    };
    let muscle = json!({ "preset": "Muscle", "friction": 10 });
    let [mut flipped, mut doubled, mut with_flap] = [(); 3].map(|()| clean.clone());
    flipped["faces"][0].as_array_mut().unwrap().reverse();
    doubled["faces"].as_array_mut().unwrap().push(clean["faces"][2].clone());
    let count = clean["positions"].as_array().unwrap().len();
    with_flap["positions"].as_array_mut().unwrap().push(json!([0.4, 0, 0]));
    with_flap["faces"].as_array_mut().unwrap().push(json!([clean["faces"][0][0], clean["faces"][0][1], count]));
    with_flap["groups"] = json!({ "flap": Vec::from_iter((0..=count).map(|at| u8::from(at == count))) });
    let two = json!([{ "group": "flap", "preset": "Silk" }, { "group": "flap", "invert": true, "preset": "Muscle", "friction": 10 }]);
    let wanted = height(clean, muscle.clone());
    for (mesh, settings) in [(flipped, muscle.clone()), (doubled, muscle), (with_flap, two)] {
        assert_share(height(mesh, settings), wanted, 0.1);
    }
}

#[test]
fn a_jelly_that_lands_hard_on_another_drives_it_through_nothing() {
    let outline = r#" Sphere m {"radius": 0.1, "segments": 12, "rings": 8, "position": [0, 0.1, 0]}
 Sphere upper {"radius": 0.1, "segments": 12, "rings": 8, "position": [0.01, 5, 0]}"#;
    let inputs = json!({ "settings": { "preset": "Jelly" }, "cells": 150, "self_collision": true });
    let mut client = on_floor(solid(inputs, outline));
    assert!((20..60).all(|frame| at(&mut client, frame.into()).iter().all(|point| point.y > -0.01)));
    assert!(mean(&client.points("upper")).distance(mean(&client.points("m"))) > 0.1);
}

#[test]
fn needles_hubs_and_many_parts_cost_no_more_than_their_size() {
    let rigid = json!({ "settings": { "pull": 1, "push": 1, "mass": 1e-6 } });
    for (inputs, outline) in [
        (
            json!({ "settings": { "preset": "Jelly" }, "cells": 200 }),
            r#" Cylinder m {"radius": 0.02, "height": 2, "segments": 1000}"#,
        ),
        (rigid.clone(), r#" Sphere m {"segments": 4000, "rings": 2}"#),
        (rigid, " Array row {\"count\": 3000, \"step\": [2, 0, 0]}\n  Box m"),
    ] {
        let mut client = solid(inputs, outline);
        assert!(moved(&mut client, 0.2, |_| true).y < 0.0);
    }
}

#[test]
fn a_jelly_that_is_pressed_flat_stays_under_the_press_and_comes_back() {
    let outline = r#" Sphere m {"radius": 0.1, "segments": 16, "rings": 8, "position": [0, 0.1, 0]}
Grid press {"size": [2, 2]}
Expression height {"formula": "vec(0, min(0.03 + abs(t - 1) * 0.3, 0.3), 0)"}
height.vector -> press.position
press.object -> soft.colliders"#;
    let mut client = on_floor(solid(json!({ "settings": { "preset": "Jelly" }, "cells": 200 }), outline));
    let top = at(&mut client, 48.0).iter().fold(0.0, |top: f64, point| top.max(point.y));
    assert!((0.13..0.2).contains(&top), "{top}");
}
