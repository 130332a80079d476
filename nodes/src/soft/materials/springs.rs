//! The springs of `pull`, `push`, `shear` and `bending`, which are as stiff however long their edges are.

use super::{edge_link, odds};
use crate::soft::SoftBody;
use crate::soft::air::AIR_DENSITY;
use crate::soft::body::Body;
use crate::soft::elastic::{Link, Spring, TermLists};
use crate::soft::model::Model;
use crate::soft::settings::Partial;

/// A rigid edge gives by this strain under the whole weight of its part. Stiffer, it would only be harder to solve.
const RIGID_STRAIN: f64 = 1e-3;
/// In rad/s. The whole part would swing at least this quickly on that one edge, which is more than ticks can show.
const RIGID_SWING: f64 = 1000.0;
/// In m/s². A weightless body can still be pushed about.
const LEAST_GRAVITY: f64 = 10.0;
/// In m/s. The wind may rise to this later on, and one edge then bears that share of its force.
const GALE: f64 = 30.0;
const SHARE_OF_DRAG: f64 = 0.05;

/// From 0 for slack toward 1 for rigid, in N/m.
fn stiffness(share: f64) -> f64 {
    100.0 * odds(share)
}

/// What counts as rigid in each connected part.
struct Rigidity {
    parts: Vec<u32>,
    /// For each part: the mass that may hang from it, and the force of a gale on it.
    masses: Vec<f64>,
    drags: Vec<f64>,
    gravity: f64,
}

impl Rigidity {
    fn new(body: &Body, model: &Model, node: &SoftBody) -> Self {
        // Parts that meet can bear each other.
        let parts = if node.self_collision { vec![0; body.rest.len()] } else { body.parts() };
        let mut masses = vec![0.0; parts.len()];
        for (&part, node) in parts.iter().zip(&model.nodes) {
            masses[part as usize] += node.mass * node.speed.clamp(0.01, 1.0).powi(-2);
        }
        let mut drags = vec![0.0; parts.len()];
        let pressure = AIR_DENSITY / 2.0 * node.wind.length().max(GALE).powi(2);
        for panel in &body.panels {
            let factor = body.blends[panel[0] as usize].as_ref().map_or(0.0, |blend| blend.aero_factor.min(2.0));
            drags[parts[panel[0] as usize] as usize] += pressure * factor * body.area(panel);
        }
        Self { parts, masses, drags, gravity: node.gravity.length().max(LEAST_GRAVITY) }
    }

    /// In N/m, for an edge of that length.
    fn at(&self, particle: u32, length: f64) -> f64 {
        let part = self.parts[particle as usize] as usize;
        let load = (self.masses[part] * self.gravity).max(self.drags[part] * SHARE_OF_DRAG);
        (load / (RIGID_STRAIN * length)).max(self.masses[part] * RIGID_SWING * RIGID_SWING)
    }
}

pub fn add(body: &Body, model: &Model, node: &SoftBody, terms: &mut TermLists) {
    let rigidity = Rigidity::new(body, model, node);
    let blended = |value: Partial| value.share * stiffness(value.mean);
    let is_on_solid = |particles: &[u32]| particles.iter().all(|&particle| model.carriers_of(particle).is_some());
    let edges = body.edges.iter().map(|&ends| (ends, false));
    for (ends, is_diagonal) in edges.chain(body.diagonals.iter().map(|&ends| (ends, true))) {
        let Some(blend) = body.mean(&ends) else { continue };
        if is_on_solid(&ends) {
            continue;
        }
        let both_ways = if is_diagonal {
            [blend.stiff_quads * stiffness(blend.shear); 2]
        } else {
            [blend.apart.pull, blend.apart.push].map(blended)
        };
        let length = body.length_at_rest(ends);
        let rigid = rigidity.at(ends[0], length);
        let spring = Spring::stretching(both_ways.map(|own| own.min(rigid)), length, &blend);
        terms.pairs.extend(edge_link(ends, spring, model));
    }
    if !body.has_any(|blend| blend.apart.bending.overall()) {
        return;
    }
    for row @ [first, middle, last] in body.rows() {
        let Some(blend) = body.mean(&row) else { continue };
        if is_on_solid(&row) {
            continue;
        }
        let before = body.length_at_rest([first, middle]);
        let after = body.length_at_rest([middle, last]);
        let length = before + after;
        // A bend has the lever of the whole part against it.
        let rigid = rigidity.at(middle, length) / length.min(1.0).powi(2);
        let spring = Spring::bending(blended(blend.apart.bending).min(rigid), length / 2.0, blend.damp);
        let stencil = [(middle, 1.0), (first, -after / length), (last, -before / length)];
        terms.triples.extend(Link::new(stencil, spring, model));
    }
}
