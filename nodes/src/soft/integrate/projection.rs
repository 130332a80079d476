//! Contacts in an explicit step: nodes are moved back onto their planes, with Coulomb's friction.
//!
//! Contacts that share nodes are solved together, and each takes a part of those nodes' mass by its depth. One after
//! another they would overshoot, which keeps a stiff body ringing. Guarantee: friction only ever holds back, and a
//! particle meets colliders last and in full, so that no other contact pushes it through.

use super::Surroundings;
use crate::soft::collisions::Contact;
use crate::soft::model::{Model, Motion};
use glam::DVec3;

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
}

impl Breach {
    #[inline]
    fn of(index: usize, motions: &[Motion], around: &Surroundings, share: f64, step: f64) -> Option<Self> {
        let contact = &around.contacts[index];
        let depth = contact.gap(share) - contact.normal.dot(contact.way(motions, share));
        if depth <= 1e-100 {
            return None;
        }
        let own: DVec3 = contact.stencil.iter().map(|&(node, weight)| motions[node as usize].velocity * weight).sum();
        let velocity = own + (contact.of_colliders[1] - contact.of_colliders[0]) / around.seconds;
        Some(Self { contact: index, depth, slip: (velocity * step).reject_from_normalized(contact.normal) })
    }

    #[inline]
    fn mend(&self, mobility: f64, model: &Model, motions: &mut [Motion], around: &Surroundings, step: f64) {
        let Contact { normal, stencil, .. } = &around.contacts[self.contact];
        let impulse = (normal * self.depth - self.slip.clamp_length_max(around.grip * self.depth)) / mobility;
        for &(node, weight) in stencil {
            motions[node as usize].shift(impulse * (weight * model.nodes[node as usize].mobility), step);
        }
    }
}

impl Projection {
    pub fn new(nodes: usize) -> Self {
        Self { breaches: Vec::new(), demands: vec![0.0; nodes] }
    }

    /// `share` is that of the round at the end of the step.
    pub fn part(&mut self, model: &Model, motions: &mut [Motion], around: &Surroundings, share: f64, step: f64) {
        let first_alone = around.contacts.partition_point(|contact| !contact.is_of_one_node());
        self.breaches.clear();
        self.breaches.extend((0..first_alone).filter_map(|index| Breach::of(index, motions, around, share, step)));
        let stencil = |breach: &Breach| &around.contacts[breach.contact].stencil;
        for breach in &self.breaches {
            for &(node, weight) in stencil(breach) {
                self.demands[node as usize] += weight.abs() * breach.depth;
            }
        }
        for breach in &self.breaches {
            let of_node = |&(node, weight): &(u32, f64)| {
                weight.abs() * model.nodes[node as usize].mobility * self.demands[node as usize]
            };
            breach.mend(stencil(breach).iter().map(of_node).sum::<f64>() / breach.depth, model, motions, around, step);
        }
        for &(node, _) in self.breaches.iter().flat_map(stencil) {
            self.demands[node as usize] = 0.0;
        }
        for index in first_alone..around.contacts.len() {
            if let Some(breach) = Breach::of(index, motions, around, share, step) {
                breach.mend(around.contacts[index].mobility, model, motions, around, step);
            }
        }
    }
}
