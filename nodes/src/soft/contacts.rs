//! Collisions, found along the path of each step and resolved by moving particles, one pair after another.
//!
//! The pairs are kept from step to step for as long as each particle stays in its box. The points of colliders are
//! numbered after the particles. Guarantee: particles meet colliders last in each step, so that no other contact
//! pushes one through.

use super::SoftBody;
use super::body::Body;
use super::broad_phase::{ElementBvh, PairSearch};
use super::springs::Particle;
use super::touch::{Pair, Rules, Touch};
use glam::DVec3;
use nestwire_graph::Geometry;
use nestwire_graph::geometry::triangulate;
use obvhs::aabb::Aabb;

/// A point up to this many thicknesses behind a collider's face was put on that face, and counts as in front of it.
const SUNK: f64 = 0.1;
/// The share of a mean edge that a body may keep from itself, without fighting its springs.
const OWN_THICKNESS: f64 = 0.3;
/// The share of its expected way by which a particle may stray before pairs are searched for again.
const STRAY: f64 = 0.3;

/// What a body meets during one tick.
#[derive(Default)]
struct Colliders {
    /// At the start and at the end of the tick.
    geometries: [Geometry; 2],
    places: [Vec<DVec3>; 2],
    triangles: Vec<[u32; 3]>,
    edges: Vec<[u32; 2]>,
    /// Of the triangles and the edges, once pairs have been searched for.
    bvhs: Option<(Option<ElementBvh<3>>, Option<ElementBvh<2>>)>,
}

impl Colliders {
    fn new(geometries: [&Geometry; 2], first_point: u32, has_edges: bool) -> Self {
        let [from, to] = geometries.map(|own| Vec::from_iter(own.copies().flat_map(|copy| copy.positions())));
        // Points that come or go have no path, so then all stand still.
        let from = if from.len() == to.len() { from } else { to.clone() };
        let mut colliders = Self { geometries: geometries.map(Geometry::clone), places: [from, to], ..Self::default() };
        let mut first = first_point;
        for mesh in geometries[1].copies().map(|copy| copy.mesh) {
            let point_at = |corner: u32| first + mesh.faces().corners()[corner as usize];
            colliders.triangles.extend(triangulate(mesh).iter().map(|triangle| triangle.corners.map(point_at)));
            if has_edges {
                colliders.edges.extend(mesh.adjacency().edges().iter().map(|ends| ends.map(|end| first + end)));
            }
            first += mesh.positions().len() as u32;
        }
        colliders
    }
}

#[derive(Default)]
pub struct Contacts {
    /// Boxes are measured from here, since they are in single precision.
    origin: DVec3,
    first_collider: u32,
    own_thickness: f64,
    meets_edges: bool,
    meets_points: bool,
    colliders: Colliders,
    /// For each point, a box that it has stayed in since the pairs were found.
    reach: Vec<Aabb>,
    pairs: Option<Vec<Pair>>,
    rules: Rules,
}

/// One step, as contacts see it.
struct Step<'a> {
    /// Where the particles were when it began.
    before: &'a [DVec3],
    /// Of the tick, at its start and at its end.
    shares: [f64; 2],
}

impl Contacts {
    pub fn new(body: &Body) -> Self {
        let lengths: f64 = body.edges.iter().map(|&ends| body.length_at_rest(ends)).sum();
        Self {
            origin: body.rest.first().copied().unwrap_or_default(),
            first_collider: body.rest.len() as u32,
            own_thickness: OWN_THICKNESS * lengths / body.edges.len().max(1) as f64,
            meets_edges: body.has_any(|blend| blend.collide_edges),
            meets_points: body.has_any(|blend| blend.collide_faces),
            ..Self::default()
        }
    }

    pub fn begin_tick(&mut self, colliders: [&Geometry; 2], node: &SoftBody, substeps: u32) {
        let rules = Rules { thickness: node.thickness, grip: node.grip, meets_itself: node.self_collision, substeps };
        self.pairs = None;
        if self.rules != rules || self.colliders.geometries.each_ref() != colliders {
            self.rules = rules;
            self.colliders = Colliders::new(colliders, self.first_collider, self.meets_edges);
        }
    }

    fn bounds(&self, [from, to]: [DVec3; 2], margin: f64) -> Aabb {
        let [low, high] = [from.min(to) - margin, from.max(to) + margin]
            .map(|corner| (corner - self.origin).clamp(DVec3::splat(-1e15), DVec3::splat(1e15)));
        let rounding = 1e-6 * low.abs().max(high.abs());
        Aabb::new((low - rounding).as_vec3a(), (high + rounding).as_vec3a())
    }

    /// `before` has where the particles were when the step began.
    pub fn resolve(&mut self, body: &Body, before: &[DVec3], particles: &mut [Particle], substep: u32) {
        if self.colliders.places[1].is_empty() && !self.rules.meets_itself {
            return;
        }
        let pairs = match self.pairs.take() {
            Some(pairs) if self.are_within_reach(particles) => pairs,
            _ => self.find_pairs(body, before, particles, self.rules.substeps - substep),
        };
        let shares = [substep, substep + 1].map(|done| f64::from(done) / f64::from(self.rules.substeps));
        let step = Step { before, shares };
        for of_point in pairs.chunk_by(|a, b| !a.are_edges && !b.are_edges && a.points[0] == b.points[0]) {
            self.part_nearest_first(of_point, &step, particles);
        }
        self.pairs = Some(pairs);
    }

    fn are_within_reach(&self, particles: &[Particle]) -> bool {
        let bounds_of = |particle: &Particle| self.bounds([particle.position; 2], self.rules.thickness / 2.0);
        particles.iter().zip(&self.reach).all(|(particle, reach)| reach.union(&bounds_of(particle)) == *reach)
    }

    /// The face beneath a point comes first, or the rims of the faces beside it would kick the point aside.
    fn part_nearest_first(&self, pairs: &[Pair], step: &Step, particles: &mut [Particle]) {
        let touches = pairs.iter().filter_map(|pair| Some((pair, self.touch(pair, step, particles)?)));
        let nearest =
            touches.min_by(|(_, a), (_, b)| a.is_on_rim.cmp(&b.is_on_rim).then(a.gaps[0].total_cmp(&b.gaps[0])));
        let Some((first, nearest)) = nearest else { return };
        first.part(&nearest, particles);
        for pair in pairs.iter().filter(|pair| pair.points != first.points) {
            if let Some(touch) = self.touch(pair, step, particles)
                && (!touch.is_on_rim || touch.gaps[0] < nearest.gaps[1])
            {
                pair.part(&touch, particles);
            }
        }
    }

    #[inline]
    fn touch(&self, pair: &Pair, step: &Step, particles: &[Particle]) -> Option<Touch> {
        let [from, to] = &self.colliders.places;
        let paths = pair.points.map(|point| match point.checked_sub(self.first_collider) {
            Some(own) => step.shares.map(|share| from[own as usize].lerp(to[own as usize], share)),
            None => [step.before[point as usize], particles[point as usize].position],
        });
        let is_on_collider_face = !pair.are_edges && pair.points[1] >= self.first_collider;
        let slack = if is_on_collider_face { SUNK * pair.thickness } else { 0.0 };
        pair.touch([0, 1].map(|end| paths.map(|path| path[end])), slack, self.rules)
    }

    /// A box for each point over the steps that are left, if the particles go on much as they do.
    fn expected_reach(&self, before: &[DVec3], particles: &[Particle], steps: u32) -> Vec<Aabb> {
        let thickness = self.rules.thickness;
        let of_particles = before.iter().zip(particles).map(|(&from, particle)| {
            let way = (particle.position - from) * f64::from(steps);
            self.bounds([from, from + way], thickness + STRAY * way.length())
        });
        let [starts, ends] = &self.colliders.places;
        let of_colliders = starts.iter().zip(ends).map(|(&from, &to)| self.bounds([from, to], thickness / 2.0));
        of_particles.chain(of_colliders).collect()
    }

    fn find_pairs(&mut self, body: &Body, before: &[DVec3], particles: &[Particle], steps: u32) -> Vec<Pair> {
        self.reach = self.expected_reach(before, particles, steps);
        let reach = &self.reach;
        let Rules { thickness, meets_itself, .. } = self.rules;
        let Colliders { triangles, edges, bvhs, .. } = &mut self.colliders;
        let (faces, edges) =
            bvhs.get_or_insert_with(|| (ElementBvh::new(triangles, reach), ElementBvh::new(edges, reach)));
        let own_faces = if self.meets_points || meets_itself { ElementBvh::new(&body.triangles, reach) } else { None };

        let mut search = PairSearch { body, reach, thickness, pairs: Vec::new() };
        // Particles meet colliders first, or the seams of a floor would kick edges and faces aside.
        if let Some(faces) = faces {
            search.particles_on_collider_faces(particles, faces);
        }
        let on_colliders = search.pairs.len();
        if meets_itself && let Some(own_faces) = &own_faces {
            search.particles_on_own_faces(own_faces, thickness.min(self.own_thickness));
        }
        if let Some(edges) = edges {
            search.own_edges_on_collider_edges(edges);
        }
        if self.meets_points
            && let Some(own_faces) = &own_faces
        {
            search.collider_points_on_own_faces(own_faces);
        }
        if search.pairs.len() > on_colliders {
            search.pairs.extend_from_within(..on_colliders);
        }
        search.pairs
    }
}
