//! From a body's settings to the terms that hold it together.
//!
//! `springs` has those that are given for each edge, and so depend on the mesh. `stretch` and `bend` have the physical
//! ones, and `anchors` what ties a particle to the input.

mod anchors;
mod bend;
mod springs;
mod stretch;

pub use anchors::Anchor;

use super::SoftBody;
use super::body::Body;
use super::elastic::{Link, Spring, TermLists};
use super::model::Model;
use super::settings::Blend;

pub fn add_terms(body: &Body, model: &Model, node: &SoftBody, terms: &mut TermLists) {
    springs::add(body, model, node, terms);
    if body.has_any(|blend| blend.stretch_stiffness) {
        stretch::add(body, model, terms);
    }
    if body.has_any(|blend| blend.bend_stiffness) {
        bend::add(body, model, terms);
    }
}

impl Spring {
    /// Along a line in the material, which `length` and `plastic` change.
    fn stretching([pull, push]: [f64; 2], unit: f64, blend: &Blend) -> Self {
        Self { pull, push, damp: blend.damp, length: blend.length, creep: blend.plastic * blend.speed, unit }
    }

    fn bending(stiffness: f64, unit: f64, damp: f64) -> Self {
        Self { pull: stiffness, push: stiffness, damp, length: 1.0, creep: 0.0, unit }
    }
}

/// From a setting between 0 and 1, to between nothing and very much.
fn odds(share: f64) -> f64 {
    share / (1.0 - share).max(1e-9)
}

fn edge_link([a, b]: [u32; 2], spring: Spring, model: &Model) -> Option<Link<2>> {
    Link::new([(a, -1.0), (b, 1.0)], spring, model)
}
