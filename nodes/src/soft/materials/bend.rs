//! `bend_stiffness`: a plate and a beam, whose energy is half that times their curvature squared.
//!
//! The angle at a hinge is measured by a sum of nodes that is zero when its two faces lie flat (Bergou and others,
//! 2006), so it costs no more than a spring. Guarantee: a regular mesh that is bent along its edges has the energy of
//! the plate, however fine it is.

use super::stretch::FLAT;
use crate::soft::body::Body;
use crate::soft::elastic::{Link, Spring, TermLists};
use crate::soft::model::{Model, Stencil};
use glam::{DMat3, DVec3};
use std::collections::BTreeMap;

/// A node with less than this share of a hinge's weight is left out, as the far corner of a rectangle is.
const NEGLIGIBLE: f64 = 1e-4;

/// One face beside an edge.
struct Wing {
    /// The corner that comes next to each end of the edge.
    tips: [u32; 2],
    is_held: bool,
}

/// Sums whose length is an angle, each with its stiffness. Those over the same three nodes are one.
#[derive(Default)]
struct Hinges(BTreeMap<Vec<u32>, (Stencil, f64)>);

impl Hinges {
    fn add(&mut self, mut stencil: Stencil, stiffness: f64) {
        let largest = stencil.iter().fold(0.0, |most: f64, (_, weight)| most.max(weight.abs()));
        stencil.retain(|(_, weight)| weight.abs() > NEGLIGIBLE * largest);
        stencil.sort_by_key(|&(node, _)| node);
        if stiffness > 0.0 && stencil.len() > 2 {
            let (known, sum) =
                self.0.entry(stencil.iter().map(|&(node, _)| node).collect()).or_insert((stencil.clone(), 0.0));
            *sum += stiffness * (stencil[0].1 / known[0].1).powi(2);
        }
    }
}

pub fn add(body: &Body, model: &Model, terms: &mut TermLists) {
    let mut hinges = Hinges::default();
    let mut wings = BTreeMap::<[u32; 2], Vec<Wing>>::new();
    for panel in &body.panels {
        let is_held = !panel.iter().any(|&corner| body.is_free(corner));
        for at in 0..panel.len() {
            let [before, from, to, after] = [0, 1, 2, 3].map(|ahead| panel[(at + ahead) % panel.len()]);
            let (ends, tips) = if from < to { ([from, to], [before, after]) } else { ([to, from], [after, before]) };
            wings.entry(ends).or_default().push(Wing { tips, is_held });
        }
        if let [a, b, c, d] = panel[..] {
            add_twist([a, b, c, d], body, &mut hinges);
        }
    }
    for (ends, wings) in &wings {
        for pair in wings.array_windows() {
            add_fold(*ends, pair, body, &mut hinges);
        }
    }
    add_curves(body, &mut hinges);
    for (nodes, (stencil, stiffness)) in hinges.0 {
        let spring = Spring::bending(stiffness, 1.0, body.mean(&nodes).map_or(0.0, |blend| blend.damp));
        match stencil[..] {
            [a, b, c] => terms.triples.extend(Link::new([a, b, c], spring, model)),
            [a, b, c, d] => terms.quadruples.extend(Link::new([a, b, c, d], spring, model)),
            _ => {}
        }
    }
}

fn stiffness_on(particles: &[u32], body: &Body) -> f64 {
    body.mean(particles).map_or(0.0, |blend| blend.bend_stiffness)
}

/// How much of a length between two middles bends. What is held on one side is a clamp, and does not.
fn bending_length(lengths: [f64; 2], are_held: [bool; 2]) -> f64 {
    match are_held {
        [true, false] => lengths[1] / 2.0,
        [false, true] => lengths[0] / 2.0,
        _ => (lengths[0] + lengths[1]) / 2.0,
    }
}

/// Half of it is at each end of the edge. For two triangles the halves are the same.
fn add_fold(ends @ [from, to]: [u32; 2], wings: &[Wing; 2], body: &Body, hinges: &mut Hinges) {
    let way = |to: u32| body.rest[to as usize] - body.rest[from as usize];
    let edge = way(to);
    for end in 0..2 {
        let tips = wings.each_ref().map(|wing| wing.tips[end]);
        let feet = tips.map(|tip| way(tip).dot(edge) / edge.length_squared());
        let heights = tips.map(|tip| way(tip).reject_from(edge).length());
        if tips[0] == tips[1] || heights[0].min(heights[1]) < FLAT * edge.length() {
            continue;
        }
        let on_end = feet[0] / heights[0] + feet[1] / heights[1];
        let on_tips = heights.map(f64::recip);
        let stencil =
            [(from, on_end - on_tips[0] - on_tips[1]), (to, -on_end), (tips[0], on_tips[0]), (tips[1], on_tips[1])];
        let length = bending_length(heights, wings.each_ref().map(|wing| wing.is_held));
        let stiffness = stiffness_on(&[ends[0], ends[1], tips[0], tips[1]], body);
        hinges.add(stencil.into(), stiffness * edge.length() / 2.0 / length);
    }
}

/// The one sum of a quad's corners that is zero however it is stretched in its plane.
fn add_twist(corners: [u32; 4], body: &Body, hinges: &mut Hinges) {
    let [origin, others @ ..] = corners.map(|corner| body.rest[corner as usize]);
    let [b, c, d] = others.map(|other| other - origin);
    let DVec3 { x, y, .. } = DMat3::from_cols(b, d, b.cross(d)).inverse() * c;
    let size = body.area(&corners).sqrt();
    let weights = [x + y - 1.0, -x, 1.0, -y].map(|weight| 2.0 * weight / ((x + y) * size));
    hinges.add(corners.into_iter().zip(weights).collect(), 2.0 * stiffness_on(&corners, body));
}

/// Where curves branch, each arm bends against the next.
fn add_curves(body: &Body, hinges: &mut Hinges) {
    let mut neighbours = BTreeMap::<u32, Vec<u32>>::new();
    for &[a, b] in &body.segments {
        neighbours.entry(a).or_default().push(b);
        neighbours.entry(b).or_default().push(a);
    }
    for (middle, around) in neighbours {
        let pairs = if around.len() > 2 { around.len() } else { around.len() - 1 };
        for tips in (0..pairs).map(|at| [around[at], around[(at + 1) % around.len()]]) {
            let lengths = tips.map(|tip| body.length_at_rest([middle, tip]));
            let [first, second] = lengths.map(f64::recip);
            let length = bending_length(lengths, tips.map(|tip| !body.is_free(tip) && !body.is_free(middle)));
            let stencil = [(middle, -first - second), (tips[0], first), (tips[1], second)];
            hinges.add(stencil[..].into(), stiffness_on(&[middle, tips[0], tips[1]], body) / length);
        }
    }
}
