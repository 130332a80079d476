//! Collisions, as planes that are found along the expected paths of a round, and that its steps then keep to.
//!
//! `colliders` and `itself` find each `pair` that comes near, which becomes a `contact`. Then the real paths are
//! searched. If any passes through something, the round is done again with that contact too, and as a last resort
//! `zones` stop it.

mod colliders;
mod contact;
mod itself;
mod pair;
mod patches;
mod paths;
mod zones;

pub use contact::Contact;
pub use zones::ImpactZones;

use super::SoftBody;
use super::body::Body;
use super::model::{Model, Motion};
use colliders::{Colliders, Met};
use glam::DVec3;
use itself::SelfCollision;
use nestwire_graph::{Geometry, Result};
use pair::{Pair, Plane};
use paths::{Paths, Search, box_of};
use rayon::prelude::*;

/// A point up to this many thicknesses behind a collider's face was put on that face, and counts as in front of it.
const SUNK: f64 = 0.1;
/// That holds for so many ticks, by which it has been eased out. Later it could be one that is pressed from behind.
const SUNK_TICKS: u64 = 6;
/// So many items of a search are worth a thread.
const BATCH: usize = 512;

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
    /// How far a point may be behind a collider's face, and still count as in front.
    slack: f64,
}

impl Collisions {
    pub fn new(body: &Body) -> Self {
        Self {
            origin: body.rest.first().copied().unwrap_or_default(),
            met: Met { edges: body.has_any(|own| own.collide_edges), points: body.has_any(|own| own.collide_faces) },
            colliders: Colliders::default(),
            itself: None,
            thickness: 0.0,
            slack: 0.0,
        }
    }

    /// Returns whether there is anything to meet.
    pub fn begin_tick(&mut self, body: &Body, colliders: [&Geometry; 2], node: &SoftBody, tick: u64) -> bool {
        self.slack = if tick < SUNK_TICKS { SUNK * node.thickness } else { 0.0 };
        self.thickness = node.thickness;
        if self.colliders.geometries.each_ref() != colliders {
            self.colliders = Colliders::new(colliders, body.rest.len() as u32, self.met, self.origin);
        }
        if node.self_collision != self.itself.is_some() {
            self.itself = node.self_collision.then(|| SelfCollision::new(body));
        }
        node.self_collision || !self.colliders.places[1].is_empty()
    }

    /// For the expected paths. Those of one node come last.
    pub fn contacts(&mut self, body: &Body, model: &Model, round: Round) -> Result<Vec<Contact>> {
        let planes = self.planes(body, round, Search::Near)?.map(without_hidden).concat();
        let paths = self.paths(round, Search::Near);
        let mut contacts = Vec::new();
        for of_point in planes.chunk_by(are_of_one_point) {
            let ranked = of_point.iter().enumerate();
            contacts.extend(ranked.filter_map(|(rank, plane)| Contact::new(plane, rank, model, &paths)));
        }
        contacts.sort_by_key(Contact::is_of_one_node);
        Ok(contacts)
    }

    /// Whether the real paths may have passed through anything. A collider's plane holds, but the body's own turn.
    pub fn may_have_crossed(&self, contacts: &[Contact], expected: &[DVec3], motions: &[Motion]) -> bool {
        let leeway = self.itself.as_ref().map_or(self.thickness, |itself| itself.thickness(self.thickness)) / 2.0;
        let has_strayed =
            |(end, expected): (&Motion, &DVec3)| end.position.distance_squared(*expected) > leeway * leeway;
        let is_in_doubt =
            |contact: &Contact| !contact.is_with_collider || contact.normal.dot(contact.way(motions, 1.0)) < 0.0;
        contacts.iter().any(is_in_doubt) || motions.iter().zip(expected).any(has_strayed)
    }

    /// A contact for each pair that the real paths take through each other.
    pub fn crossings(&mut self, body: &Body, model: &Model, round: Round) -> Result<Vec<Contact>> {
        let planes = self.planes(body, round, Search::Crossed)?.concat();
        let paths = self.paths(round, Search::Crossed);
        // Their ranks are far from those of the expected contacts, and so are their keys.
        let ranked = planes.iter().zip(u32::MAX as usize / 2..);
        Ok(ranked.filter_map(|(plane, rank)| Contact::new(plane, rank, model, &paths)).collect())
    }

    fn paths<'a>(&'a self, Round { starts, ends, shares }: Round<'a>, search: Search) -> Paths<'a> {
        Paths { starts, ends, colliders: &self.colliders, shares, search }
    }

    /// Those within the body, and those with colliders.
    fn planes(&mut self, body: &Body, round: Round, search: Search) -> Result<[Vec<Plane>; 2]> {
        let Round { starts, ends, shares } = round;
        let paths = Paths { starts, ends, colliders: &self.colliders, shares, search };
        let own = self.itself.as_mut().map(|itself| itself.planes(body, &paths, self.thickness)).transpose()?;
        let has_colliders = !self.colliders.places[1].is_empty();
        Ok([own.unwrap_or_default(), if has_colliders { self.planes_of_colliders(body, &paths) } else { Vec::new() }])
    }

    fn planes_of_colliders(&self, body: &Body, paths: &Paths) -> Vec<Plane> {
        let reach = paths.reach(self.origin, self.thickness);
        let plane = |points: [u32; 4], are_edges: bool, slack: f64| {
            paths.search.plane(Pair { points, are_edges }, paths.of_all(points), self.thickness, slack)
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
            planes.extend(gather(&reach, |particle, &bounds, found| {
                faces.near(bounds, |[a, b, c]| {
                    if body.is_free(particle) {
                        found.extend(plane([particle, a, b, c], false, self.slack));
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
