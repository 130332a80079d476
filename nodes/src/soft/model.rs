//! The nodes that are simulated: a body's particles, and after them the corners of its solids' lattices.
//!
//! A particle of a solid is carried by a cell of its lattice. It has no mass, and hands its forces on to that cell.

use super::body::Body;
use super::settings::{Blend, Entry};
use bytemuck::{Pod, Zeroable};
use glam::DVec3;
use nestwire_graph::simulation::TICKS_IN_A_SECOND;
use smallvec::SmallVec;

/// A particle weighs at least this share of the mean, even if its faces have no area.
const LEAST_AREA: f64 = 1e-3;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Motion {
    pub position: DVec3,
    pub velocity: DVec3,
}

impl Motion {
    /// As if it had gone that much further in its last step.
    #[inline]
    pub fn shift(&mut self, way: DVec3, step: f64) {
        self.position += way;
        self.velocity += way * step.recip();
    }
}

#[derive(Clone, Copy, Default)]
pub struct Node {
    pub mass: f64,
    /// Its inverse mass, times the square of its speed. It is zero if the node is not solved for.
    pub mobility: f64,
    /// The rate of its own time.
    pub speed: f64,
    /// The rate at which its velocity decays, for each second.
    pub friction: f64,
}

impl Node {
    pub fn new(mass: f64, blend: &Blend, is_free: bool) -> Self {
        let speed = blend.speed;
        let mobility = if is_free { speed * speed / mass } else { 0.0 };
        Self { mass, mobility, speed, friction: (blend.friction * speed).min(1e9) }
    }
}

/// Nodes with their weights in a sum.
pub type Stencil = SmallVec<[(u32, f64); 4]>;

/// The corners of a cell, with their trilinear weights.
pub type Carriers = [(u32, f64); 8];

pub struct Model {
    pub rest: Vec<DVec3>,
    pub nodes: Vec<Node>,
    /// For each particle. It is empty without solids.
    pub carriers: Vec<Option<Carriers>>,
}

impl Model {
    /// Without solids as yet.
    pub fn new(body: &Body) -> Self {
        let mut areas = vec![0.0; body.rest.len()];
        for panel in &body.panels {
            let share = body.area(panel) / panel.len() as f64;
            panel.iter().for_each(|&corner| areas[corner as usize] += share);
        }
        for &ends in &body.segments {
            ends.iter().for_each(|&end| areas[end as usize] += body.length_at_rest(ends) / 2.0);
        }
        let least = LEAST_AREA * areas.iter().sum::<f64>() / areas.len() as f64;
        let node = |(particle, area): (u32, f64)| {
            let Some(blend) = &body.blends[particle as usize] else { return Node::default() };
            let mass = blend.apart.mass.overall() + blend.apart.sheet_density.overall() * area.max(least);
            // Loose points alone have nothing for a density to act on.
            let mass = if mass > 0.0 { mass.clamp(1e-15, 1e15) } else { Entry::default().mass };
            Node::new(mass, blend, body.is_free(particle))
        };
        Self { rest: body.rest.clone(), nodes: (0..).zip(areas).map(node).collect(), carriers: Vec::new() }
    }

    #[inline]
    pub fn carriers_of(&self, node: u32) -> Option<&Carriers> {
        self.carriers.get(node as usize)?.as_ref()
    }

    #[inline]
    pub fn carries_any(&self, stencil: &[(u32, f64)]) -> bool {
        stencil.iter().any(|&(node, _)| self.carriers_of(node).is_some())
    }

    /// The same sum over nodes that are not carried.
    pub fn expand(&self, stencil: impl IntoIterator<Item = (u32, f64)>) -> Stencil {
        let mut expanded = Stencil::new();
        let mut add = |node: u32, weight: f64| match expanded.iter_mut().find(|(own, _)| *own == node) {
            Some((_, sum)) => *sum += weight,
            None => expanded.push((node, weight)),
        };
        for (node, weight) in stencil.into_iter().filter(|&(_, weight)| weight != 0.0) {
            match self.carriers_of(node) {
                Some(carriers) => carriers.iter().for_each(|&(carrier, share)| add(carrier, share * weight)),
                None => add(node, weight),
            }
        }
        expanded
    }

    /// How readily a force on that sum changes it.
    pub fn mobility_of(&self, stencil: &[(u32, f64)]) -> f64 {
        let expanded = self.expand(stencil.iter().copied());
        expanded.iter().map(|&(node, weight)| self.nodes[node as usize].mobility * weight * weight).sum()
    }

    /// From 0 for a term that swings so slowly that a tick hardly feels it, to 1 for one that rules its nodes.
    pub fn firmness(swing: f64) -> f64 {
        swing * swing / (swing * swing + TICKS_IN_A_SECOND * TICKS_IN_A_SECOND)
    }

    /// Moves a carried particle to where its cell has it.
    #[inline]
    pub fn carry(&self, particle: u32, motions: &mut [Motion]) {
        let Some(carriers) = self.carriers_of(particle) else { return };
        let mut sum = Motion::zeroed();
        for &(carrier, weight) in carriers {
            sum.position += motions[carrier as usize].position * weight;
            sum.velocity += motions[carrier as usize].velocity * weight;
        }
        motions[particle as usize] = sum;
    }

    pub fn carry_all(&self, motions: &mut [Motion]) {
        (0..self.carriers.len() as u32).for_each(|particle| self.carry(particle, motions));
    }
}
