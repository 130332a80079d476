//! Collisions, found along the path of each step. The points of colliders are numbered after the particles.

use super::SoftBody;
use super::body::Body;
use super::springs::Particle;
use super::touch::{Pair, Rules};
use crate::mesh::box_tree::build_tree;
use crate::mesh::edges::Edges;
use crate::mesh::probe::nearest_on;
use glam::DVec3;
use nestwire_graph::Geometry;
use nestwire_graph::geometry::{Copies, triangulate};
use obvhs::aabb::Aabb;
use obvhs::bvh2::Bvh2;

/// A point up to this many thicknesses behind a collider's face was put on that face, and counts as in front of it.
const SUNK: f64 = 0.1;

/// The boxes around edges or triangles.
struct Tree<const N: usize>(Bvh2, Vec<[u32; N]>);

impl<const N: usize> Tree<N> {
    fn new(items: Vec<[u32; N]>, reach: &[Aabb]) -> Option<Self> {
        let (bvh, items) = (!items.is_empty()).then(|| build_tree(items, 2, |item| around(item, reach)))?;
        Some(Self(bvh, items))
    }

    fn near(&self, bounds: Aabb, reach: &[Aabb], mut found: impl FnMut([u32; N])) {
        self.0.aabb_traverse(bounds, |bvh, leaf| {
            let items = &self.1[bvh.nodes[leaf as usize].first_index as usize..]
                [..bvh.nodes[leaf as usize].prim_count as usize];
            items.iter().filter(|item| around(*item, reach).intersect_aabb(&bounds)).for_each(|item| found(*item));
            true
        });
    }
}

fn around(points: &[u32], reach: &[Aabb]) -> Aabb {
    points.iter().fold(Aabb::empty(), |all, &point| all.union(&reach[point as usize]))
}

#[derive(Default)]
pub struct Contacts {
    origin: DVec3,
    first_collider: u32,
    /// The most that its own points may keep from its own faces, without fighting their edges.
    own_thickness: f64,
    /// What the colliders were at the start and at the end of the tick.
    colliders: [Geometry; 2],
    places: [Vec<DVec3>; 2],
    triangles: Vec<[u32; 3]>,
    edges: Vec<[u32; 2]>,
    trees: Option<(Option<Tree<3>>, Option<Tree<2>>)>,
    /// For each point, a box that it has stayed in since the pairs were found.
    reach: Vec<Aabb>,
    pairs: Option<Vec<Pair>>,
    rules: Rules,
}

impl Contacts {
    pub fn new(body: &Body) -> Self {
        let lengths: f64 = body.edges.iter().map(|&[a, b]| body.rest[a as usize].distance(body.rest[b as usize])).sum();
        let (origin, own_thickness) =
            (body.rest.first().copied().unwrap_or_default(), 0.3 * lengths / body.edges.len().max(1) as f64);
        Self { origin, own_thickness, first_collider: body.rest.len() as u32, ..Self::default() }
    }

    pub fn begin_tick(&mut self, colliders: [&Geometry; 2], node: &SoftBody, substeps: u32) {
        let rules = Rules { thickness: node.thickness, grip: node.grip, meets_itself: node.self_collision, substeps };
        self.pairs = None;
        if std::mem::replace(&mut self.rules, rules) == rules && self.colliders.each_ref() == colliders {
            return;
        }
        let copies = |geometry| Copies::new(geometry, Default::default(), None);
        let [from, to] = colliders.map(|geometry| Vec::from_iter(copies(geometry).flat_map(|copy| copy.positions())));
        (self.colliders, self.trees, self.triangles, self.edges) =
            (colliders.map(Geometry::clone), None, Vec::new(), Vec::new());
        self.places = [if from.len() == to.len() { from } else { to.clone() }, to];
        let mut first = self.first_collider;
        for mesh in copies(colliders[1]).map(|copy| copy.mesh) {
            self.triangles.extend(
                triangulate(mesh)
                    .iter()
                    .map(|own| own.corners.map(|corner| first + mesh.faces().corners()[corner as usize])),
            );
            let lines = mesh.lines().iter().flat_map(|line| line.array_windows().copied());
            self.edges.extend(
                Edges::of(mesh.faces())
                    .all
                    .iter()
                    .map(|edge| edge.ends)
                    .chain(lines)
                    .map(|ends| ends.map(|end| first + end)),
            );
            first += mesh.positions().len() as u32;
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
        if self.places[1].is_empty() && !self.rules.meets_itself {
            return;
        }
        let half = self.rules.thickness / 2.0;
        let stays =
            |(particle, reach): (&Particle, &Aabb)| reach.union(&self.bounds([particle.position; 2], half)) == *reach;
        let pairs = self
            .pairs
            .as_ref()
            .is_some_and(|_| particles.iter().zip(&self.reach).all(stays))
            .then(|| self.pairs.take())
            .flatten();
        let pairs = pairs.unwrap_or_else(|| self.find_pairs(body, before, particles, self.rules.substeps - substep));
        let shares = [substep, substep + 1].map(|done| f64::from(done) / f64::from(self.rules.substeps));
        let touch = |pair: &Pair, particles: &[Particle]| {
            let paths = pair.points.map(|point| match point.checked_sub(self.first_collider).map(|own| own as usize) {
                Some(own) => shares.map(|share| self.places[0][own].lerp(self.places[1][own], share)),
                None => [before[point as usize], particles[point as usize].position],
            });
            let slack =
                if !pair.are_edges && pair.points[1] >= self.first_collider { SUNK * pair.thickness } else { 0.0 };
            pair.touch([0, 1].map(|end| paths.map(|path| path[end])), slack, self.rules)
        };
        // The face beneath a point comes first, or the rims of the faces beside it would kick the point aside.
        for of_one in pairs.chunk_by(|a, b| !a.are_edges && !b.are_edges && a.points[0] == b.points[0]) {
            let touches = of_one.iter().filter_map(|pair| Some((pair, touch(pair, particles)?)));
            let nearest =
                touches.min_by(|(_, a), (_, b)| a.is_on_rim.cmp(&b.is_on_rim).then(a.gaps[0].total_cmp(&b.gaps[0])));
            let Some((first, nearest)) = nearest else { continue };
            first.part(&nearest, particles);
            for pair in of_one.iter().filter(|pair| pair.points != first.points) {
                if let Some(own) = touch(pair, particles).filter(|own| !own.is_on_rim || own.gaps[0] < nearest.gaps[1])
                {
                    pair.part(&own, particles);
                }
            }
        }
        self.pairs = Some(pairs);
    }

    /// All that could meet in the steps that are left, if the particles go on much as they do.
    fn find_pairs(&mut self, body: &Body, before: &[DVec3], particles: &[Particle], steps: u32) -> Vec<Pair> {
        let thickness = self.rules.thickness;
        let of_particle = |(&from, particle): (&DVec3, &Particle)| {
            let way = (particle.position - from) * f64::from(steps);
            self.bounds([from, from + way], thickness + 0.3 * way.length())
        };
        let of_colliders =
            self.places[0].iter().zip(&self.places[1]).map(|(&from, &to)| self.bounds([from, to], thickness / 2.0));
        self.reach = before.iter().zip(particles).map(of_particle).chain(of_colliders).collect();
        let (reach, mut pairs) = (&self.reach, Vec::new());
        let share_of =
            |own: &[u32], read: fn(&super::settings::Blend) -> f64| body.mean(own).map_or(0.0, |blend| read(&blend));
        let any =
            |read: fn(&super::settings::Blend) -> f64| body.blends.iter().flatten().any(|blend| read(blend) > 0.0);
        let (meets_edges, meets_points) = (any(|blend| blend.collide_edges), any(|blend| blend.collide_faces));
        let (faces, edges) = self.trees.get_or_insert_with(|| {
            (
                Tree::new(self.triangles.clone(), reach),
                meets_edges.then(|| Tree::new(self.edges.clone(), reach)).flatten(),
            )
        });
        let own_faces =
            (meets_points || self.rules.meets_itself).then(|| Tree::new(body.triangles.clone(), reach)).flatten();
        // Points meet colliders first, or the seams of a floor would kick edges and faces aside.
        for (point, &bounds) in (0..).zip(reach).zip(particles).filter(|(_, own)| own.mobility > 0.0).map(|both| both.0)
        {
            let pair = |[a, b, c]: [u32; 3]| Pair { points: [point, a, b, c], are_edges: false, share: 1.0, thickness };
            faces.iter().for_each(|faces| faces.near(bounds, reach, |corners| pairs.push(pair(corners))));
        }
        let on_colliders = pairs.len();
        let mut add = |points, are_edges, share: f64, thickness| {
            pairs.extend((share > 0.0).then_some(Pair { points, are_edges, share, thickness }))
        };
        for (point, &bounds) in (0..self.first_collider).zip(reach) {
            if let Some(own_faces) = own_faces.as_ref().filter(|_| self.rules.meets_itself) {
                let (thickness, at_rest) = (thickness.min(self.own_thickness), |corner: u32| {
                    (body.rest[corner as usize] - body.rest[point as usize]).as_vec3()
                });
                own_faces.near(bounds, reach, |corners @ [a, b, c]| {
                    if !corners.contains(&point)
                        && f64::from(nearest_on(corners.map(at_rest), glam::Vec3::ZERO).0.length()) > thickness
                    {
                        add([point, a, b, c], false, 1.0, thickness);
                    }
                });
            }
        }
        for (ends @ &[a, b], edges) in body.edges.iter().filter_map(|ends| Some((ends, edges.as_ref()?))) {
            edges.near(around(ends, reach), reach, |[c, d]| {
                add([a, b, c, d], true, share_of(ends, |blend| blend.collide_edges), thickness)
            });
        }
        for (point, &bounds) in (0..).zip(reach).skip(particles.len()).filter(|_| meets_points) {
            own_faces.iter().for_each(|own| {
                own.near(bounds, reach, |corners @ [a, b, c]| {
                    add([point, a, b, c], false, share_of(&corners, |blend| blend.collide_faces), thickness)
                })
            });
        }
        // Those come last too, so that nothing pushes a point through a collider afterwards.
        pairs.extend_from_within(..if pairs.len() > on_colliders { on_colliders } else { 0 });
        pairs
    }
}
