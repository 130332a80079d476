//! Contacts in an implicit step: a stiff spring along the normal while it presses, and one that slips across it.
//!
//! Newton's method guesses which contacts press and how hard, and mends that after each solution (an active set).
//! What a contact bore is kept for the next step, so that a body at rest needs no mending.

use super::{Equations, Surroundings, outer};
use crate::soft::collisions::Contact;
use crate::soft::model::Motion;
use bytemuck::{Pod, Zeroable};
use glam::{DMat3, DVec3};
use rustc_hash::FxHashMap;

/// A contact begins this many times as stiff as the inertia of its own nodes, and stiffens if it has more to bear.
const HARDNESS: f64 = 4.0;
/// The share of that stiffness which is a damper, so that a hard body lands and does not bounce.
const DAMPER: f64 = 0.75;
/// In thicknesses: how far a contact gives before it slips, how deep it is meant to be, and how deep it may be.
const STICKING: f64 = 0.02;
const DEEP: f64 = 0.03;
const DEEPEST: f64 = 0.4;
/// The share of all that contacts bear by which one solution may change it.
const SETTLED: f64 = 0.5;

/// What a contact carries from one step to the next.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct Load {
    key: u64,
    force: f64,
    stiffness: f64,
    /// What it has been eased out to.
    gap: f64,
    /// How far it has given without slipping.
    strain: DVec3,
}

impl Load {
    /// Its spring keeps the force that it had when its spots were that far apart, or it would shoot them off.
    fn stiffen(&mut self, stiffness: f64, apart: f64) {
        if stiffness > self.stiffness {
            if self.force > 0.0 {
                self.gap -= (self.gap - apart).max(0.0) * (1.0 - self.stiffness / stiffness);
            }
            self.stiffness = stiffness;
        }
    }
}

/// How wrong a guess at the contacts was, in sums of forces.
pub struct Mended {
    is_any_deep: bool,
    borne: f64,
    changed: f64,
    /// Of those that pulled, and those that should have pressed.
    pub misplaced: f64,
}

impl Mended {
    pub fn is_near(&self) -> bool {
        !self.is_any_deep && self.changed <= SETTLED * self.borne
    }
}

pub struct Penalties<'a> {
    around: &'a Surroundings<'a>,
    /// Of the round, at the end of the step.
    share: f64,
    /// A force that is too small to matter.
    trifle: f64,
    /// These are for each contact.
    loads: Vec<Load>,
    ways_before: Vec<DVec3>,
    are_pressing: Vec<bool>,
}

impl<'a> Penalties<'a> {
    /// `motions` are those at the start of the step, which spans those shares of the round.
    pub fn new(around: &'a Surroundings, before: &[Load], motions: &[Motion], shares: [f64; 2], inertia: f64) -> Self {
        let before = FxHashMap::from_iter(before.iter().map(|load| (load.key, *load)));
        let seconds = around.seconds * (shares[1] - shares[0]);
        let mut penalties = Self {
            around,
            share: shares[1],
            trifle: inertia,
            loads: Vec::new(),
            ways_before: Vec::new(),
            are_pressing: Vec::new(),
        };
        for contact in around.contacts {
            let mut load = before.get(&contact.key).copied().unwrap_or(Load { key: contact.key, ..Load::default() });
            let way = contact.way(motions, shares[0]);
            let apart = contact.normal.dot(way);
            load.gap = if load.force > 0.0 {
                contact.eased(load.gap.min(apart + DEEPEST * contact.thickness), seconds)
            } else {
                contact.gap(shares[1]).min(apart + contact.gap(shares[1]) - contact.gap(shares[0]))
            };
            load.stiffen(HARDNESS / (contact.mobility * seconds * seconds), apart);
            penalties.ways_before.push(way);
            penalties.loads.push(load);
        }
        penalties
    }

    /// Its force over its stiffness.
    fn depth(&self, at: usize, motions: &[Motion]) -> f64 {
        let contact = &self.around.contacts[at];
        let gap = self.loads[at].gap;
        let pressed_before = (gap - contact.normal.dot(self.ways_before[at])).max(0.0);
        gap - DAMPER * pressed_before - contact.normal.dot(contact.way(motions, self.share))
    }

    /// From the first guess at the end of the step.
    pub fn guess(&mut self, motions: &[Motion]) {
        let presses = |at: usize| {
            let margin = if self.loads[at].force > 0.0 { DEEP * self.around.contacts[at].thickness } else { 0.0 };
            self.depth(at, motions) > -margin
        };
        self.are_pressing = (0..self.loads.len()).map(presses).collect();
    }

    fn slip(&self, at: usize, way: DVec3) -> DVec3 {
        (way - self.ways_before[at] + self.loads[at].strain).reject_from_normalized(self.around.contacts[at].normal)
    }

    pub fn linearise(&self, motions: &[Motion], equations: &mut Equations) {
        for (at, contact) in self.around.contacts.iter().enumerate().filter(|&(at, _)| self.are_pressing[at]) {
            let Load { force, stiffness, .. } = self.loads[at];
            let slip = self.slip(at, contact.way(motions, self.share));
            let across =
                (self.around.grip * force / slip.length().max(STICKING * contact.thickness)).min(10.0 * stiffness);
            let force = contact.normal * (stiffness * self.depth(at, motions)) - slip * across;
            let block = outer(contact.normal, contact.normal) * (stiffness - across) + DMat3::IDENTITY * across;
            equations.add_spring(&contact.stencil, force, block);
        }
    }

    /// After a solution.
    pub fn mend(&mut self, motions: &[Motion]) -> Mended {
        let mut mended = Mended { is_any_deep: false, borne: self.trifle, misplaced: 0.0, changed: 0.0 };
        for (at, contact) in self.around.contacts.iter().enumerate() {
            let depth = self.depth(at, motions);
            let load = &mut self.loads[at];
            let force = if self.are_pressing[at] { load.stiffness * depth } else { 0.0 };
            if self.are_pressing[at] != (depth > 0.0) {
                mended.misplaced += load.stiffness * depth.abs();
            }
            // One that pulls is wrong by all of that. One that presses has had the wrong friction.
            mended.changed += if force < 0.0 { -force } else { (force - load.force).abs() * self.around.grip.min(1.0) };
            mended.is_any_deep |= depth > DEEPEST * contact.thickness;
            mended.borne += force.max(0.0);
            load.force = force.max(0.0);
            self.are_pressing[at] = depth > 0.0;
        }
        mended
    }

    /// Makes each contact as stiff as its load needs. `motions` are those at which it is to keep its force.
    pub fn stiffen(&mut self, motions: &[Motion], share: f64) {
        for (contact, load) in self.around.contacts.iter().zip(&mut self.loads) {
            load.stiffen(load.force / (DEEP * contact.thickness), contact.normal.dot(contact.way(motions, share)));
        }
    }

    /// At the end of the step.
    pub fn loads(&self, motions: &[Motion]) -> Vec<Load> {
        let load = |(at, contact): (usize, &Contact)| {
            let most = if self.loads[at].force > 0.0 { STICKING * contact.thickness } else { 0.0 };
            let strain = self.slip(at, contact.way(motions, self.share)).clamp_length_max(most);
            Load { strain, ..self.loads[at] }
        };
        self.around.contacts.iter().enumerate().map(load).collect()
    }
}
