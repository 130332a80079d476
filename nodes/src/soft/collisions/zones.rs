//! The last resort for things that would pass through each other: impact zones (Provot, 1997).
//!
//! All nodes of a zone go the same way in that round, so nothing within it can cross. Guarantee: a zone keeps its
//! momentum and only loses energy, unless it has a collider or a pin in it, whose way it then goes.

use super::Contact;
use crate::soft::model::{Model, Motion};
use glam::DVec3;
use petgraph::unionfind::UnionFind;
use std::collections::BTreeMap;

pub struct ImpactZones<'a> {
    before: &'a [Motion],
    joined: UnionFind<u32>,
    /// For each node in a zone, the way that it must go, if anything imposes one.
    members: BTreeMap<u32, Option<DVec3>>,
}

#[derive(Default)]
struct Zone {
    inertia: f64,
    momentum: DVec3,
    imposed: Option<DVec3>,
}

impl<'a> ImpactZones<'a> {
    /// From the motions at the start of the round.
    pub fn new(before: &'a [Motion]) -> Self {
        Self { before, joined: UnionFind::new(before.len()), members: BTreeMap::new() }
    }

    /// The body has that many particles. Returns whether any zone has changed.
    pub fn grow(&mut self, crossings: &[Contact], model: &Model, particles: usize) -> bool {
        crossings.iter().fold(false, |has_grown, crossing| self.add(crossing, model, particles) | has_grown)
    }

    fn add(&mut self, crossing: &Contact, model: &Model, particles: usize) -> bool {
        let own = crossing.points.into_iter().filter(|&point| (point as usize) < particles);
        let nodes = model.expand(own.map(|particle| (particle, 1.0)));
        // The weights of the body's side sum to 1 or -1, and those of a collider to the opposite.
        let side: f64 = crossing.stencil.iter().map(|(_, weight)| weight).sum();
        let of_collider = (crossing.of_colliders[0] - crossing.of_colliders[1]) * side;
        let mut has_grown = false;
        for &(node, _) in &nodes {
            has_grown |= self.joined.union(nodes[0].0, node);
            let imposed = self.members.entry(node).or_default();
            if crossing.is_with_collider && imposed.is_none() {
                *imposed = Some(of_collider);
                has_grown = true;
            }
        }
        has_grown
    }

    /// Changes the motions at the end of a round of those seconds.
    pub fn apply(&self, motions: &mut [Motion], model: &Model, seconds: f64) {
        let mut zones = BTreeMap::<u32, Zone>::new();
        for (&node, &imposed) in &self.members {
            let zone = zones.entry(self.joined.find(node)).or_default();
            let way = motions[node as usize].position - self.before[node as usize].position;
            let mobility = model.nodes[node as usize].mobility;
            if mobility > 0.0 {
                zone.inertia += mobility.recip();
                zone.momentum += way / mobility;
                zone.imposed = zone.imposed.or(imposed);
            } else {
                zone.imposed = Some(way);
            }
        }
        for &node in self.members.keys().filter(|&&node| model.nodes[node as usize].mobility > 0.0) {
            let zone = &zones[&self.joined.find(node)];
            let way = zone.imposed.unwrap_or(zone.momentum / zone.inertia);
            motions[node as usize] =
                Motion { position: self.before[node as usize].position + way, velocity: way / seconds };
        }
        model.carry_all(motions);
    }
}
