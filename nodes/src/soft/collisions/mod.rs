//! Collisions, as planes that are found along the expected paths of a round, and that its steps then keep to.
//!
//! If the particles go elsewhere, their real paths are searched as well, and the round is done again with what was
//! missed. `colliders` and `itself` find each `pair` that comes near.

mod colliders;
mod itself;
mod pair;
mod patches;
mod paths;

use super::SoftBody;
use super::body::Body;
use super::model::{Model, Motion, Stencil};
use colliders::{Colliders, Met};
use glam::DVec3;
use itself::SelfCollision;
use nestwire_graph::simulation::TICKS_IN_A_SECOND;
use nestwire_graph::{Geometry, Result};
use pair::{Pair, Plane};
use paths::{Paths, Search, box_of};
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashSet};
use std::hash::BuildHasher;

/// A point up to this many thicknesses behind a collider's face was put on that face, and counts as in front of it.
const SUNK: f64 = 0.1;
/// What starts too close is eased out at this rate for each second, or else it would be shot out.
const EASING: f64 = 12.0;
/// A contact with less than this weight on what can move would fling that far, as a lever does.
const LEAST_LEVER: f64 = 0.1;
/// So many particles are worth a thread.
const BATCH: usize = 512;

/// A way between two spots, whose length along a normal is not to fall below a gap.
pub struct Contact {
    /// The same in the next round, as long as the contact lasts.
    pub key: u64,
    pub normal: DVec3,
    /// The way is the sum over these nodes, and the part that colliders have.
    pub stencil: Stencil,
    /// These two are at the start and at the end of the round.
    pub of_colliders: [DVec3; 2],
    pub gaps: [f64; 2],
    pub thickness: f64,
    pub mobility: f64,
    pair: Pair,
}

impl Contact {
    /// What a gap that is too narrow has grown to after those seconds.
    pub fn eased(&self, gap: f64, seconds: f64) -> f64 {
        eased(gap, self.thickness, seconds)
    }

    /// As that of a particle with a collider's face is.
    pub fn is_of_one_node(&self) -> bool {
        self.stencil.len() == 1
    }

    /// At that share of the round.
    #[inline]
    pub fn way(&self, motions: &[Motion], share: f64) -> DVec3 {
        let own = self.stencil.iter().map(|&(node, weight)| motions[node as usize].position * weight);
        own.sum::<DVec3>() + self.of_colliders[0].lerp(self.of_colliders[1], share)
    }

    #[inline]
    pub fn gap(&self, share: f64) -> f64 {
        self.gaps[0] + (self.gaps[1] - self.gaps[0]) * share
    }
}

/// Where the particles begin and end a round, and which shares of the tick that is.
#[derive(Clone, Copy)]
pub struct Round<'a> {
    pub starts: &'a [DVec3],
    pub ends: &'a [DVec3],
    pub shares: [f64; 2],
}

pub struct Collisions {
    /// Boxes are measured from here, since they are in single precision.
    origin: DVec3,
    met: Met,
    colliders: Colliders,
    itself: Option<SelfCollision>,
    thickness: f64,
}

impl Collisions {
    pub fn new(body: &Body) -> Self {
        Self {
            origin: body.rest.first().copied().unwrap_or_default(),
            met: Met { edges: body.has_any(|own| own.collide_edges), points: body.has_any(|own| own.collide_faces) },
            colliders: Colliders::default(),
            itself: None,
            thickness: 0.0,
        }
    }

    /// Returns whether there is anything to meet.
    pub fn begin_tick(&mut self, body: &Body, colliders: [&Geometry; 2], node: &SoftBody) -> bool {
        self.thickness = node.thickness;
        if self.colliders.geometries.each_ref() != colliders {
            self.colliders = Colliders::new(colliders, body.rest.len() as u32, self.met, self.origin);
        }
        if node.self_collision != self.itself.is_some() {
            self.itself = node.self_collision.then(|| SelfCollision::new(body));
        }
        node.self_collision || !self.colliders.places[1].is_empty()
    }

    /// A particle that ends this near to where it was expected cannot have passed through anything unseen.
    pub fn leeway(&self) -> f64 {
        self.itself.as_ref().map_or(self.thickness, |itself| itself.thickness(self.thickness)) / 2.0
    }

    /// For the expected paths. Those of one node come last.
    pub fn contacts(&mut self, body: &Body, model: &Model, round: Round) -> Result<Vec<Contact>> {
        let mut contacts = self.search(body, model, round, Search::Near)?;
        contacts.sort_by_key(Contact::is_of_one_node);
        Ok(contacts)
    }

    /// Adds what the real paths have run into. Returns whether there was any.
    pub fn add_missed(
        &mut self,
        contacts: &mut Vec<Contact>,
        body: &Body,
        model: &Model,
        round: Round,
    ) -> Result<bool> {
        let mut missed = self.search(body, model, round, Search::Breached)?;
        if missed.is_empty() {
            return Ok(false);
        }
        let known = FxHashSet::from_iter(contacts.iter().map(|contact| contact.pair));
        missed.retain(|contact| !known.contains(&contact.pair));
        let has_missed = !missed.is_empty();
        contacts.extend(missed.into_iter().map(|contact| Contact { key: !contact.key, ..contact }));
        contacts.sort_by_key(Contact::is_of_one_node);
        Ok(has_missed)
    }

    fn search(&mut self, body: &Body, model: &Model, round: Round, search: Search) -> Result<Vec<Contact>> {
        let paths =
            Paths { starts: round.starts, ends: round.ends, colliders: &self.colliders, shares: round.shares, search };
        let mut planes = Vec::new();
        if let Some(itself) = &mut self.itself {
            planes = without_hidden(itself.planes(body, &paths, self.thickness)?);
        }
        if !self.colliders.places[1].is_empty() {
            planes.extend(without_hidden(self.planes_of_colliders(body, &paths)));
        }
        let mut contacts = Vec::new();
        for of_point in planes.chunk_by(are_of_one_point) {
            contacts
                .extend(of_point.iter().enumerate().filter_map(|(rank, plane)| contact(plane, rank, model, &paths)));
        }
        Ok(contacts)
    }

    fn planes_of_colliders(&self, body: &Body, paths: &Paths) -> Vec<Plane> {
        let reach = paths.reach(&paths.seen_from([self.origin; 2]), self.thickness);
        let plane = |points: [u32; 4], are_edges: bool, slack: f64| {
            Pair { points, are_edges }
                .plane(paths.of_all(points), self.thickness, slack)
                .filter(|plane| paths.search.finds(plane))
        };
        let is_on = |particles: &[u32], switch: fn(&super::settings::Blend) -> f64| {
            particles
                .iter()
                .filter_map(|&particle| body.blends[particle as usize].as_ref())
                .any(|own| switch(own) > 0.0)
        };
        let mut planes = Vec::new();
        if let Some(edges) = &self.colliders.edges {
            planes.extend(gather(&body.edges, |_, ends @ &[a, b], found| {
                if is_on(ends, |blend| blend.collide_edges) {
                    edges.near(box_of(ends, &reach), |[c, d]| found.extend(plane([a, b, c, d], true, 0.0)));
                }
            }));
        }
        if let Some(points) = &self.colliders.points {
            planes.extend(gather(&body.triangles, |_, corners @ &[a, b, c], found| {
                if is_on(corners, |blend| blend.collide_faces) {
                    points.near(box_of(corners, &reach), |point| found.extend(plane([point, a, b, c], false, 0.0)));
                }
            }));
        }
        if let Some(faces) = &self.colliders.faces {
            let slack = SUNK * self.thickness;
            planes.extend(gather(&reach, |particle, &bounds, found| {
                faces.near(bounds, |[a, b, c]| {
                    if body.is_free(particle) {
                        found.extend(plane([particle, a, b, c], false, slack));
                    }
                });
            }));
        }
        planes
    }
}

/// What `search` finds for each item and its index, in their order.
fn gather<T: Sync>(items: &[T], search: impl Fn(u32, &T, &mut Vec<Plane>) + Sync) -> Vec<Plane> {
    let of_batch = |(batch, items): (usize, &[T])| {
        let mut planes = Vec::new();
        ((batch * BATCH) as u32..).zip(items).for_each(|(index, item)| search(index, item, &mut planes));
        planes
    };
    items.par_chunks(BATCH).enumerate().map(of_batch).collect::<Vec<_>>().concat()
}

fn eased(gap: f64, thickness: f64, seconds: f64) -> f64 {
    (gap + (thickness - gap).min(thickness) * EASING * seconds).min(thickness)
}

fn are_of_one_point(a: &Plane, b: &Plane) -> bool {
    !a.pair.are_edges && !b.pair.are_edges && a.pair.points[0] == b.pair.points[0]
}

/// The face beneath a point hides the rims of the faces beside it, which would kick the point aside.
fn without_hidden(planes: Vec<Plane>) -> Vec<Plane> {
    let mut order = Vec::from_iter(&planes);
    order.sort_by_key(|plane| (!plane.pair.are_edges, plane.pair.points[0]));
    let mut kept = Vec::<Plane>::new();
    for of_point in order.chunk_by_mut(|a, b| are_of_one_point(a, b)) {
        of_point.sort_by(|a, b| a.is_on_rim.cmp(&b.is_on_rim).then(a.gaps()[0].total_cmp(&b.gaps()[0])));
        let first = kept.len();
        for plane in of_point {
            if !kept[first..].iter().any(|nearer| nearer.hides(plane)) {
                kept.push(**plane);
            }
        }
    }
    kept
}

/// `rank` counts the planes of its point. `None` if it can move nothing.
fn contact(plane: &Plane, rank: usize, model: &Model, paths: &Paths) -> Option<Contact> {
    let Plane { pair, normal, thickness, .. } = *plane;
    let is_particle = |point: u32| (point as usize) < paths.starts.len();
    let terms = || pair.points.into_iter().zip(plane.weights);
    let stencil = model.expand(terms().filter(|&(point, _)| is_particle(point)));
    let mobile = stencil.iter().map(|&(node, weight)| (model.nodes[node as usize].mobility, weight));
    let lever: f64 = mobile.clone().filter(|&(mobility, _)| mobility > 0.0).map(|(_, weight)| weight.abs()).sum();
    if lever < LEAST_LEVER {
        return None;
    }
    let of_colliders = [0, 1].map(|end| {
        terms().filter(|&(point, _)| !is_particle(point)).map(|(point, weight)| paths.of(point)[end] * weight).sum()
    });
    let [before, expected] = plane.gaps();
    let seconds = (paths.shares[1] - paths.shares[0]) / TICKS_IN_A_SECOND;
    // A rim's plane may begin ahead of a path that only passes by.
    let least = if before < 0.0 { expected.max(before) } else { before };
    let is_with_collider = !pair.points.into_iter().all(is_particle);
    Some(Contact {
        key: FxBuildHasher.hash_one(if pair.are_edges {
            (pair.points, 0)
        } else {
            ([pair.points[0], is_with_collider.into(), 0, 0], rank + 1)
        }),
        normal,
        mobility: mobile.map(|(mobility, weight)| mobility * weight * weight).sum(),
        stencil,
        of_colliders,
        gaps: [before.min(thickness), eased(least, thickness, seconds)],
        thickness,
        pair,
    })
}
