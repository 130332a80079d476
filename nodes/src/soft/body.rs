//! The particles of a soft body and how they hang together, with the settings of each blended once.

use super::settings::Blend;
use crate::mesh::weld::Spaced;
use glam::DVec3;
use nestwire_graph::Mesh;
use nestwire_graph::geometry::triangulate;
use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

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
    pub triangles: Vec<[u32; 3]>,
}

impl Body {
    /// `points` and `blends` are of all meshes, one after another.
    pub fn new(meshes: &[Mesh], points: &[DVec3], blends: &[Option<Blend>]) -> Self {
        let mut body = Self::default();
        body.weld(points, blends);
        let mut rest = &body.particles[..];
        for mesh in meshes {
            let own = rest.split_off(..mesh.positions().len()).unwrap_or_default();
            let pair = |a: u32, b: u32| [own[a as usize].min(own[b as usize]), own[a as usize].max(own[b as usize])];
            body.edges.extend(mesh.lines().iter().flat_map(|line| line.array_windows()).map(|&[a, b]| pair(a, b)));
            for face in mesh.faces().iter() {
                let ahead =
                    |by: usize| (0..face.len()).map(move |corner| pair(face[corner], face[(corner + by) % face.len()]));
                body.edges.extend(ahead(1));
                body.diagonals.extend(ahead(face.len() / 2).filter(|_| face.len() > 3));
            }
            let triangles = triangulate(mesh)
                .into_iter()
                .map(|triangle| triangle.corners.map(|corner| own[mesh.faces().corners()[corner as usize] as usize]));
            body.triangles.extend(triangles.filter(|[a, b, c]| a != b && b != c && c != a));
        }
        for pairs in [&mut body.edges, &mut body.diagonals] {
            pairs.retain(|[a, b]| a != b);
            pairs.sort_unstable();
            pairs.dedup();
        }
        body
    }

    /// One place is one within single precision. A particle is simulated only if all its points are.
    fn weld(&mut self, points: &[DVec3], blends: &[Option<Blend>]) {
        let origin = points.first().copied().unwrap_or_default();
        let reach = points.iter().fold(0.0, |reach: f64, point| reach.max(point.distance(origin)));
        let (mut spaced, mut counts) = (Spaced::new(1e-6 * reach as f32), Vec::new());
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

    /// The mean over those of the particles that are simulated.
    pub fn mean(&self, particles: &[u32]) -> Option<Blend> {
        let simulated = particles.iter().filter_map(|&particle| self.blends[particle as usize]).zip(1..);
        simulated
            .reduce(|(mean, _), (own, count)| (mean.toward(&own, 1.0 / f64::from(count)), count))
            .map(|(mean, _)| mean)
    }

    /// Each particle between two neighbours that lie most nearly opposite each other, with it in the middle.
    pub fn rows(&self) -> Vec<[u32; 3]> {
        const MOST_NEIGHBOURS: usize = 16;
        let mut neighbours = vec![Vec::new(); self.rest.len()];
        self.edges
            .iter()
            .flat_map(|&[a, b]| [(a, b), (b, a)])
            .for_each(|(own, other)| neighbours[own as usize].push(other));
        let mut rows = Vec::new();
        for (middle, around) in (0..).zip(&neighbours).filter(|(_, around)| around.len() <= MOST_NEIGHBOURS) {
            let way = |to: u32| (self.rest[to as usize] - self.rest[middle as usize]).normalize_or_zero();
            for &one in around {
                let facing =
                    around.iter().map(|&other| (way(one).dot(way(other)), other)).min_by(|a, b| a.0.total_cmp(&b.0));
                rows.extend(
                    facing
                        .filter(|(cosine, _)| *cosine < -0.3)
                        .map(|(_, other)| [one.min(other), middle, one.max(other)]),
                );
            }
        }
        rows.sort_unstable();
        rows.dedup();
        rows
    }

    /// For each particle, one that stands for all that those links join it to.
    fn roots(&self, links: impl Iterator<Item = [u32; 2]>) -> Vec<u32> {
        let mut joined = UnionFind::new(self.rest.len());
        for [from, to] in links {
            joined.union(from, to);
        }
        joined.into_labeling()
    }

    /// The particles of each connected part.
    pub fn parts(&self) -> impl Iterator<Item = Vec<u32>> {
        let mut parts = BTreeMap::<_, Vec<_>>::new();
        (0..)
            .zip(self.roots(self.edges.iter().copied()))
            .for_each(|(at, root)| parts.entry(root).or_default().push(at));
        parts.into_values()
    }

    /// The triangles of each connected surface that is closed.
    pub fn closed_parts(&self) -> Vec<Vec<[u32; 3]>> {
        let sides = || self.triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
        let (roots, mut balance) = (self.roots(sides()), FxHashMap::<_, i32>::default());
        for [from, to] in sides() {
            *balance.entry((from.min(to), from.max(to))).or_default() += if from < to { 1 } else { -1 };
        }
        let mut parts = BTreeMap::<_, Vec<_>>::new();
        self.triangles
            .iter()
            .for_each(|triangle| parts.entry(roots[triangle[0] as usize]).or_default().push(*triangle));
        balance
            .into_iter()
            .filter(|(_, sum)| *sum != 0)
            .for_each(|((end, _), _)| drop(parts.remove(&roots[end as usize])));
        parts.into_values().collect()
    }
}
