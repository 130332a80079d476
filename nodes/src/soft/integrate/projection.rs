//! Contacts in an explicit step: nodes are moved back onto their planes, with Coulomb's friction.
//!
//! Contacts that share nodes are solved together, and each takes a part of those nodes' mass by its depth. One after
//! another they would overshoot, which keeps a stiff body ringing. A light thing cannot stop a heavy one that way, so
//! what a collider has just held up counts as fixed for those that press on it (shock propagation).
//!
//! Guarantee: friction only ever holds back, and a particle meets colliders in full.

use super::Surroundings;
use crate::soft::collisions::Contact;
use crate::soft::model::{Model, Motion};
use glam::DVec3;

/// Masses that differ by this factor within a contact need shock propagation, which goes through so many layers.
const LOPSIDED: f64 = 8.0;
const MOST_LAYERS: usize = 3;
/// The share of its gap that a contact keeps, whatever presses on it, and the most passes that are spent on that.
const KEPT_GAP: f64 = 0.5;
const MOST_PASSES: usize = 24;

/// A contact that is too close.
struct Breach {
    contact: usize,
    depth: f64,
    /// How far its spots have passed each other in this step.
    slip: DVec3,
}

pub struct Projection {
    breaches: Vec<Breach>,
    /// For each node, the depths of its contacts times its weights in them. They are zero between steps.
    demands: Vec<f64>,
    /// For each node, the direction in which it has been held up in this step, or zero.
    supports: Vec<DVec3>,
    is_lopsided: bool,
}

impl Breach {
    #[inline]
    fn of(index: usize, motions: &[Motion], &StepEnd { around, share, seconds, .. }: &StepEnd) -> Option<Self> {
        let contact = &around.contacts[index];
        let depth = contact.gap(share) - contact.normal.dot(contact.way(motions, share));
        if depth <= 1e-100 {
            return None;
        }
        let own: DVec3 = contact.stencil.iter().map(|&(node, weight)| motions[node as usize].velocity * weight).sum();
        let velocity = own + (contact.of_colliders[1] - contact.of_colliders[0]) / around.seconds;
        Some(Self { contact: index, depth, slip: (velocity * seconds).reject_from_normalized(contact.normal) })
    }

    /// For one of that mobility.
    #[inline]
    fn impulse(&self, mobility: f64, around: &Surroundings) -> DVec3 {
        let held_back = self.slip.clamp_length_max(around.grip * self.depth);
        (around.contacts[self.contact].normal * self.depth - held_back) / mobility
    }
}

/// The step that is being ended.
pub struct StepEnd<'a> {
    pub model: &'a Model,
    pub around: &'a Surroundings<'a>,
    /// Of the round.
    pub share: f64,
    pub seconds: f64,
}

impl StepEnd<'_> {
    /// How readily a contact moves one of its nodes: not at all against its support.
    #[inline]
    fn mobility(&self, contact: &Contact, (node, weight): (u32, f64), supports: Option<&[DVec3]>) -> f64 {
        let is_against = |supports: &[DVec3]| supports[node as usize].dot(contact.normal) * weight.signum() < -0.5;
        if supports.is_some_and(is_against) { 0.0 } else { self.model.nodes[node as usize].mobility }
    }
}

impl Projection {
    pub fn new(nodes: usize) -> Self {
        Self { breaches: Vec::new(), demands: vec![0.0; nodes], supports: vec![DVec3::ZERO; nodes], is_lopsided: false }
    }

    pub fn begin_round(&mut self, model: &Model, contacts: &[Contact]) {
        self.is_lopsided = contacts.iter().filter(|contact| !contact.is_with_collider).any(|contact| {
            let mobilities = contact.stencil.iter().map(|&(node, _)| model.nodes[node as usize].mobility);
            let mobilities = mobilities.filter(|&mobility| mobility > 0.0);
            mobilities.clone().fold(0.0, f64::max) > LOPSIDED * mobilities.fold(f64::INFINITY, f64::min)
        });
    }

    pub fn part(&mut self, motions: &mut [Motion], end: &StepEnd) {
        let contacts = end.around.contacts;
        let first_alone = contacts.partition_point(|contact| !contact.is_of_one_node());
        self.breaches.clear();
        self.breaches.extend((0..first_alone).filter_map(|index| Breach::of(index, motions, end)));
        self.mend_together(motions, end, false);
        let is_deep = |breach: &Breach| breach.depth > (1.0 - KEPT_GAP) * contacts[breach.contact].gap(end.share).abs();
        if self.breaches.iter().any(is_deep) {
            keep_apart(motions, end);
        }
        for (index, contact) in contacts.iter().enumerate().skip(first_alone) {
            if let Some(breach) = Breach::of(index, motions, end) {
                let (node, weight) = contact.stencil[0];
                motions[node as usize].shift(breach.impulse(weight, end.around), end.seconds);
                if self.is_lopsided {
                    self.supports[node as usize] = contact.normal * weight.signum();
                }
            }
        }
        if self.is_lopsided {
            self.propagate(first_alone, motions, end);
        }
    }

    fn mend_together(&mut self, motions: &mut [Motion], end: &StepEnd, heeds_supports: bool) {
        let supports = heeds_supports.then_some(&self.supports[..]);
        let contact = |breach: &Breach| &end.around.contacts[breach.contact];
        for breach in &self.breaches {
            for &(node, weight) in &contact(breach).stencil {
                self.demands[node as usize] += weight.abs() * breach.depth;
            }
        }
        for breach in &self.breaches {
            let contact = contact(breach);
            let of_node = |&(node, weight): &(u32, f64)| {
                weight.abs() * end.mobility(contact, (node, weight), supports) * self.demands[node as usize]
            };
            let impulse = breach.impulse(contact.stencil.iter().map(of_node).sum::<f64>() / breach.depth, end.around);
            for &(node, weight) in &contact.stencil {
                let mobility = end.mobility(contact, (node, weight), supports);
                motions[node as usize].shift(impulse * (weight * mobility), end.seconds);
            }
        }
        for &(node, _) in self.breaches.iter().flat_map(|breach| &contact(breach).stencil) {
            self.demands[node as usize] = 0.0;
        }
    }

    /// Among that many of the first contacts.
    fn propagate(&mut self, count: usize, motions: &mut [Motion], end: &StepEnd) {
        for _ in 0..MOST_LAYERS {
            let rests_on_support = |index: &usize| {
                let contact = &end.around.contacts[*index];
                let is_free = |term: &&(u32, f64)| end.mobility(contact, **term, Some(&self.supports)) > 0.0;
                // One whole side is held up, and the other, whose weights sum to 1, is not.
                contact.stencil.iter().filter(is_free).map(|(_, weight)| weight).sum::<f64>().abs() > 0.7
                    && !contact.is_with_collider
            };
            self.breaches.clear();
            self.breaches
                .extend((0..count).filter(rests_on_support).filter_map(|index| Breach::of(index, motions, end)));
            if self.breaches.is_empty() {
                break;
            }
            self.mend_together(motions, end, true);
            for contact in self.breaches.iter().map(|breach| &end.around.contacts[breach.contact]) {
                for &(node, weight) in &contact.stencil {
                    if self.supports[node as usize] == DVec3::ZERO {
                        self.supports[node as usize] = contact.normal * weight.signum();
                    }
                }
            }
        }
        self.supports.fill(DVec3::ZERO);
    }
}

/// One contact after another, for those that solving together has left about to pass through.
fn keep_apart(motions: &mut [Motion], end: &StepEnd) {
    for _ in 0..MOST_PASSES {
        let mut is_done = true;
        for contact in end.around.contacts {
            let gap = contact.gap(end.share);
            let spare = (1.0 - KEPT_GAP) * gap.abs();
            let lack = gap - spare - contact.normal.dot(contact.way(motions, end.share));
            if lack <= 0.0 {
                continue;
            }
            is_done &= lack < spare / 2.0;
            for &(node, weight) in &contact.stencil {
                let share = weight * end.model.nodes[node as usize].mobility / contact.mobility;
                motions[node as usize].shift(contact.normal * (lack * share), end.seconds);
            }
        }
        if is_done {
            return;
        }
    }
}
