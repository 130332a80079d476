//! `stretch_stiffness`: a membrane with no Poisson effect, and a rod.
//!
//! Each face has two threads at right angles, and a shear between them. Those of a rectangle are its edges, so that it
//! twists freely. Guarantee: under an even strain, any mesh of a surface has the same energy, unless it has a `weave`.

use super::edge_link;
use crate::soft::body::Body;
use crate::soft::elastic::{Link, Shear, Spring, TermLists};
use crate::soft::model::Model;
use crate::soft::settings::Blend;
use glam::{DMat2, DVec2};
use std::collections::BTreeMap;
use std::f64::consts::{FRAC_1_SQRT_2, PI};

/// A face that is compressed by this strain bears the load at which real cloth of its size would buckle.
const BUCKLING_STRAIN: f64 = 0.02;
/// The least share of its stiffness that a thread keeps against compression.
const LEAST_PUSH: f64 = 0.02;
/// A triangle that is lower than this share of its length has no area to speak of.
pub const FLAT: f64 = 1e-5;
/// The edges of such a triangle count as this share of their length wide.
const SLIVER: f64 = 0.01;

/// In N/m, while stretched and while compressed. Cloth wrinkles within a face, which the mesh cannot, so it yields.
fn thread_stiffness(blend: &Blend, length: f64) -> [f64; 2] {
    let pull = blend.stretch_stiffness;
    if blend.bend_stiffness == 0.0 {
        return [pull; 2];
    }
    let buckling = PI * PI * blend.bend_stiffness / (length * length);
    [pull, (buckling / BUCKLING_STRAIN).clamp(LEAST_PUSH * pull, pull)]
}

/// The shear modulus times the thickness.
fn shear_stiffness(blend: &Blend) -> f64 {
    blend.stretch_stiffness / 2.0 * (1.0 - blend.apart.weave.mean)
}

pub fn add(body: &Body, model: &Model, terms: &mut TermLists) {
    // For each edge, the area whose thread runs along it.
    let mut areas = BTreeMap::<[u32; 2], f64>::new();
    let mut along = |a: u32, b: u32, area: f64| *areas.entry([a.min(b), a.max(b)]).or_default() += area;
    for panel in &body.panels {
        let Some(blend) = body.mean(panel) else { continue };
        match panel[..] {
            [a, b, c, d] => {
                for (from, to) in [(a, b), (b, c), (c, d), (d, a)] {
                    along(from, to, body.area(panel) / 2.0);
                }
                terms.shears.extend(shear_of_rectangle([a, b, c, d], &blend, body, model));
            }
            [a, b, c] => add_triangle([a, b, c], &blend, body, model, &mut along, terms),
            _ => {}
        }
    }
    for (ends, area) in areas {
        let Some(blend) = body.mean(&ends) else { continue };
        let length = body.length_at_rest(ends);
        let both_ways = thread_stiffness(&blend, length).map(|own| own * area / (length * length));
        terms.pairs.extend(edge_link(ends, Spring::stretching(both_ways, length, &blend), model));
    }
    for &ends in &body.segments {
        let Some(blend) = body.mean(&ends) else { continue };
        let length = body.length_at_rest(ends);
        let spring = Spring::stretching([blend.stretch_stiffness / length; 2], length, &blend);
        terms.pairs.extend(edge_link(ends, spring, model));
    }
}

fn shear_of_rectangle(corners @ [a, b, c, d]: [u32; 4], blend: &Blend, body: &Body, model: &Model) -> Option<Shear> {
    let area = body.area(&corners);
    let [first, second] = [[a, c], [b, d]].map(|ends| body.length_at_rest(ends));
    // Each is scaled to the same length, so that they stay alike when the face grows.
    let length = first * second / area;
    let weights = [[-1.0, 0.0, 1.0, 0.0].map(|own| own / first), [0.0, -1.0, 0.0, 1.0].map(|own| own / second)];
    let weights = weights.map(|diagonal| diagonal.map(|own| own * length));
    Shear::new(corners, weights, shear_stiffness(blend) * area, blend.damp, model)
}

/// One thread runs along an edge of its squarest corner.
fn add_triangle(
    mut corners: [u32; 3],
    blend: &Blend,
    body: &Body,
    model: &Model,
    along: &mut impl FnMut(u32, u32, f64),
    terms: &mut TermLists,
) {
    let way = |from: u32, to: u32| body.rest[to as usize] - body.rest[from as usize];
    let cosine = |at: usize| {
        let [first, second] = [1, 2].map(|ahead| way(corners[at], corners[(at + ahead) % 3]).normalize());
        first.dot(second).abs()
    };
    let squarest = (0..3).min_by(|&a, &b| cosine(a).total_cmp(&cosine(b))).unwrap_or(0);
    let is_right = cosine(squarest) < 1e-4;
    corners.rotate_left(squarest);
    let [a, b, c] = corners;
    let area = body.area(&corners);
    let base = way(a, b).length();
    let apex = DVec2::new(way(a, c).dot(way(a, b)) / base, 2.0 * area / base);
    if area < FLAT * way(b, c).length_squared().max(base * base).max(apex.length_squared()) {
        // Its corners may have nothing else to hold them.
        for (from, to) in [(a, b), (b, c), (c, a)] {
            along(from, to, SLIVER * way(from, to).length_squared());
        }
        return;
    }
    let inverse = DMat2::from_cols(DVec2::new(base, 0.0), apex).inverse();
    let [warp, weft] = [inverse.x_axis, inverse.y_axis].map(|own| [-own.x - own.y, own.x, own.y, 0.0]);
    along(a, b, area);
    if is_right {
        along(a, c, area);
    } else {
        let spring = Spring::stretching(thread_stiffness(blend, apex.y).map(|own| own * area), 1.0, blend);
        terms.triples.extend(Link::new([(a, weft[0]), (b, weft[1]), (c, weft[2])], spring, model));
    }
    let diagonals = [1.0, -1.0].map(|sign| [0, 1, 2, 3].map(|at| (warp[at] + sign * weft[at]) * FRAC_1_SQRT_2));
    terms.shears.extend(Shear::new([a, b, c, a], diagonals, shear_stiffness(blend) * area, blend.damp, model));
}
