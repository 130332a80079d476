//! The particles of a soft body and how they hang together, with the settings of each blended once.
//!
//! Guarantee: points in one place are one particle, across meshes too. So linked points always are, and no seam opens.

use super::panels::{Panel, distinct, is_rectangle, pair_up};
use super::settings::Blend;
use crate::spatial::Spaced;
use glam::DVec3;
use nestwire_graph::Mesh;
use nestwire_graph::geometry::{Copies, triangulate};
use nestwire_graph::simulation::Feed;
use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// The points of all its objects, in their order.
pub fn world_points(feed: &Feed) -> Vec<DVec3> {
    let copies = feed.objects.iter().flat_map(|(geometry, world)| Copies::new(geometry, *world, None));
    copies.flat_map(|copy| copy.positions()).collect()
}

#[derive(Default)]
pub struct Body {
    /// The particle that each point is, and the first point of each particle.
    pub particles: Vec<u32>,
    pub first_points: Vec<u32>,
    pub rest: Vec<DVec3>,
    /// `None` for a particle that is not simulated.
    pub blends: Vec<Option<Blend>>,
    pub edges: Vec<[u32; 2]>,
    pub diagonals: Vec<[u32; 2]>,
    /// The edges of its curves.
    pub segments: Vec<[u32; 2]>,
    /// Its faces as rectangles and triangles, for materials.
    pub panels: Vec<Panel>,
    /// Its faces as triangles, for collisions, the air and volumes.
    pub triangles: Vec<[u32; 3]>,
    /// The last particles are not drawn. Each is midway between two earlier ones.
    pub midpoints: Vec<[u32; 2]>,
}

impl Body {
    /// `points` and `blends` are of all meshes, one after another.
    pub fn new(meshes: &[Mesh], points: &[DVec3], blends: &[Option<Blend>]) -> Self {
        let mut body = Self::default();
        body.weld(points, blends);
        let mut first_point = 0;
        for mesh in meshes {
            body.add_elements(mesh, first_point);
            first_point += mesh.positions().len();
        }
        body.panels = distinct(pair_up(distinct(std::mem::take(&mut body.panels)), &body.rest));
        for pairs in [&mut body.edges, &mut body.diagonals, &mut body.segments] {
            pairs.retain(|[a, b]| a != b);
            pairs.sort_unstable();
            pairs.dedup();
        }
        body
    }

    fn add_elements(&mut self, mesh: &Mesh, first_point: usize) {
        let particle = |point: u32| self.particles[first_point + point as usize];
        let pair = |a: u32, b: u32| [particle(a).min(particle(b)), particle(a).max(particle(b))];
        self.edges.extend(mesh.adjacency().edges().iter().map(|&[a, b]| pair(a, b)));
        for face in mesh.faces().iter().filter(|face| face.len() > 3) {
            let opposite = |corner: usize| face[(corner + face.len() / 2) % face.len()];
            self.diagonals.extend((0..face.len()).map(|corner| pair(face[corner], opposite(corner))));
        }
        self.segments.extend(mesh.lines().iter().flat_map(|line| line.array_windows().map(|&[a, b]| pair(a, b))));
        let mut is_whole = Vec::new();
        for face in mesh.faces().iter() {
            let corners = Panel::from_iter(face.iter().map(|&point| particle(point)));
            let stays_whole = is_rectangle(&corners, &self.rest);
            is_whole.push(stays_whole);
            if stays_whole {
                self.panels.push(corners);
            }
        }
        for triangle in triangulate(mesh) {
            let [a, b, c] = triangle.corners.map(|corner| particle(mesh.faces().corners()[corner as usize]));
            if a != b && b != c && c != a {
                self.triangles.push([a, b, c]);
                if !is_whole[triangle.face as usize] {
                    self.panels.push(Panel::from_slice(&[a, b, c]));
                }
            }
        }
    }

    /// Adds a particle that is not drawn. It has the looser goal of the two, or one pin would hold a whole face.
    pub fn add_midpoint(&mut self, ends: [u32; 2]) -> u32 {
        let [a, b] = ends.map(|end| self.rest[end as usize]);
        let blends = ends.iter().filter_map(|&end| self.blends[end as usize]);
        let looser = blends.min_by(|a, b| a.goal_strength().total_cmp(&b.goal_strength()));
        let with_goal = |(mean, Blend { goal, goal_min, goal_max, .. })| Blend { goal, goal_min, goal_max, ..mean };
        self.blends.push(self.mean(&ends).zip(looser).map(with_goal));
        self.rest.push(a.midpoint(b));
        self.midpoints.push(ends);
        self.rest.len() as u32 - 1
    }

    /// From a weight for each point. A particle takes the largest of its points'.
    pub fn pin(&mut self, weights: &[f32]) {
        let mut largest = vec![0.0f32; self.rest.len()];
        for (&particle, &weight) in self.particles.iter().zip(weights) {
            largest[particle as usize] = largest[particle as usize].max(weight);
        }
        for (blend, weight) in self.blends.iter_mut().zip(largest) {
            blend.iter_mut().for_each(|blend| blend.pin(weight.min(1.0).into()));
        }
    }

    /// Where the input has each particle.
    pub fn goals(&self, points: &[DVec3]) -> Vec<DVec3> {
        let mut goals = Vec::from_iter(self.first_points.iter().map(|&point| points[point as usize]));
        for &[a, b] in &self.midpoints {
            goals.push(goals[a as usize].midpoint(goals[b as usize]));
        }
        goals
    }

    /// Otherwise it follows the input.
    pub fn is_free(&self, particle: u32) -> bool {
        self.blends[particle as usize].as_ref().is_some_and(|blend| !blend.is_pinned())
    }

    /// Of a flat polygon at rest.
    pub fn area(&self, corners: &[u32]) -> f64 {
        let way = |corner: u32| self.rest[corner as usize] - self.rest[corners[0] as usize];
        corners[1..].array_windows().map(|&[a, b]| way(a).cross(way(b))).sum::<DVec3>().length() / 2.0
    }

    /// One place is one within single precision. A particle is simulated only if all its points are.
    fn weld(&mut self, points: &[DVec3], blends: &[Option<Blend>]) {
        let origin = points.first().copied().unwrap_or_default();
        let reach = points.iter().fold(0.0, |reach: f64, point| reach.max(point.distance(origin)));
        let mut spaced = Spaced::new(1e-6 * reach as f32);
        let mut counts = Vec::new();
        for ((point, &position), blend) in (0..).zip(points).zip(blends) {
            let particle = spaced.join((position - origin).as_vec3(), self.rest.len() as u32) as usize;
            if particle == self.rest.len() {
                self.first_points.push(point);
                self.rest.push(position);
                self.blends.push(*blend);
                counts.push(0.0);
            }
            counts[particle] += 1.0;
            self.blends[particle] =
                self.blends[particle].zip(*blend).map(|(mean, own)| mean.toward(&own, 1.0 / counts[particle]));
            self.particles.push(particle as u32);
        }
    }

    pub fn length_at_rest(&self, [a, b]: [u32; 2]) -> f64 {
        self.rest[a as usize].distance(self.rest[b as usize])
    }

    /// Whether that setting is above zero on any particle.
    pub fn has_any(&self, setting: impl Fn(&Blend) -> f64) -> bool {
        self.blends.iter().flatten().any(|blend| setting(blend) > 0.0)
    }

    /// The mean over those of the particles that are simulated.
    pub fn mean(&self, particles: &[u32]) -> Option<Blend> {
        let mut simulated = particles.iter().filter_map(|&particle| self.blends[particle as usize]);
        let mut mean = simulated.next()?;
        for (blend, count) in simulated.zip(2..) {
            mean = mean.toward(&blend, 1.0 / f64::from(count));
        }
        Some(mean)
    }

    /// Each particle between two neighbours that lie most nearly opposite each other, with it in the middle.
    pub fn rows(&self) -> Vec<[u32; 3]> {
        /// Around a particle with more, comparing each with each would take too long.
        const MOST_NEIGHBOURS: usize = 16;
        /// The cosine of 107°. Neighbours at a smaller angle make a corner, not a row.
        const OPPOSITE: f64 = -0.3;
        let mut neighbours = vec![Vec::new(); self.rest.len()];
        for &[a, b] in &self.edges {
            neighbours[a as usize].push(b);
            neighbours[b as usize].push(a);
        }
        let mut rows = Vec::new();
        for (middle, around) in (0..).zip(&neighbours).filter(|(_, around)| around.len() <= MOST_NEIGHBOURS) {
            let way = |to: u32| (self.rest[to as usize] - self.rest[middle as usize]).normalize_or_zero();
            for &one in around {
                let cosines = around.iter().map(|&other| (way(one).dot(way(other)), other));
                if let Some((cosine, other)) = cosines.min_by(|a, b| a.0.total_cmp(&b.0))
                    && cosine < OPPOSITE
                {
                    rows.push([one.min(other), middle, one.max(other)]);
                }
            }
        }
        rows.sort_unstable();
        rows.dedup();
        rows
    }

    /// For each particle, one that stands for all that those edges join it to.
    fn roots(&self, edges: impl Iterator<Item = [u32; 2]>) -> Vec<u32> {
        let mut joined = UnionFind::new(self.rest.len());
        for [from, to] in edges {
            joined.union(from, to);
        }
        joined.into_labeling()
    }

    /// For each particle, one that stands for its connected part.
    pub fn parts(&self) -> Vec<u32> {
        let midpoints = (self.first_points.len() as u32..).zip(&self.midpoints).map(|(own, ends)| [own, ends[0]]);
        self.roots(self.edges.iter().copied().chain(midpoints))
    }

    /// Those triangles, by connected surface.
    pub fn surfaces(&self, triangles: &[[u32; 3]]) -> Vec<Surface> {
        let sides = || triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
        let roots = self.roots(sides());
        let mut balance = FxHashMap::<_, i32>::default();
        for [from, to] in sides() {
            *balance.entry((from.min(to), from.max(to))).or_default() += if from < to { 1 } else { -1 };
        }
        let mut surfaces = BTreeMap::new();
        for triangle in triangles {
            let closed = Surface { triangles: Vec::new(), is_closed: true };
            surfaces.entry(roots[triangle[0] as usize]).or_insert(closed).triangles.push(*triangle);
        }
        for ((end, _), _) in balance.into_iter().filter(|&(_, sum)| sum != 0) {
            surfaces.entry(roots[end as usize]).and_modify(|surface| surface.is_closed = false);
        }
        surfaces.into_values().collect()
    }
}

pub struct Surface {
    pub triangles: Vec<[u32; 3]>,
    /// Whether each edge is run along equally often both ways.
    pub is_closed: bool,
}
