//! The volume of each connected part, which is followed through the collapses so that none goes flat or inside out.

use super::surface::Surface;
use super::survey::Point;
use glam::Vec3;
use petgraph::unionfind::UnionFind;

/// The share of its volume that a closed part keeps at least. The largest tetrahedron in a ball has an eighth.
const LEAST_VOLUME: f64 = 0.1;
/// A quadric sees about half of how far a round surface sags between points, so an offset is stretched up to this much.
const MOST_STRETCH: f64 = 2.0;
/// Less than this share of a part's volume is noise, where hollows and bulges cancel.
const NOTABLE_VOLUME: f64 = 0.01;
/// A part whose volume has changed by more than this share is told of.
const MOST_UNTOLD: f64 = 0.05;

pub struct Parts {
    /// For each point, the number of its part.
    part_of: Vec<u32>,
    /// For each part, one of its points.
    origins: Vec<u32>,
    /// Zero for a part that is open.
    first_volumes: Vec<f64>,
    volumes: Vec<f64>,
}

impl Parts {
    pub fn of(surface: &Surface) -> Self {
        let mut sets = UnionFind::new(surface.positions.len());
        for &[a, b, c] in &surface.triangles {
            sets.union(a, b);
            sets.union(a, c);
        }
        let roots = sets.into_labeling();
        let origins = Vec::from_iter((0..roots.len() as u32).filter(|&point| roots[point as usize] == point));
        let part_of = roots.iter().map(|root| origins.partition_point(|origin| origin < root) as u32).collect();
        let mut parts = Self { part_of, origins, first_volumes: Vec::new(), volumes: Vec::new() };
        parts.volumes = parts.measure(surface.positions, &surface.triangles);
        parts.first_volumes.clone_from(&parts.volumes);
        parts
    }

    /// An open part has no volume to keep.
    pub fn exempt_open(&mut self, points: &[Point]) {
        for (_, &part) in points.iter().zip(&self.part_of).filter(|(point, _)| !point.is_enclosed) {
            self.first_volumes[part as usize] = 0.0;
        }
    }

    pub fn closed_count(&self) -> usize {
        self.first_volumes.iter().filter(|&&volume| volume != 0.0).count()
    }

    /// The volume of each part, if those were the triangles.
    pub fn measure(&self, positions: &[Vec3], triangles: &[[u32; 3]]) -> Vec<f64> {
        let mut volumes = vec![0.0; self.origins.len()];
        for triangle in triangles {
            let part = self.part_of(triangle[0]);
            let origin = positions[self.origins[part] as usize].as_dvec3();
            let [a, b, c] = triangle.map(|point| positions[point as usize].as_dvec3() - origin);
            volumes[part] += a.dot(b.cross(c)) / 6.0;
        }
        volumes
    }

    /// If any part's volume is notably off with those triangles, a point of the worst and the share that it has left.
    pub fn worst_volume(&self, positions: &[Vec3], triangles: &[[u32; 3]]) -> Option<(u32, f64)> {
        let volumes = self.measure(positions, triangles);
        let closed = (0..volumes.len()).filter(|&part| self.first_volumes[part] != 0.0);
        let shares = closed.map(|part| (self.origins[part], volumes[part] / self.first_volumes[part]));
        let change = |(_, share): &(u32, f64)| (share - 1.0).abs();
        shares.filter(|own| change(own) > MOST_UNTOLD).max_by(|a, b| change(a).total_cmp(&change(b)))
    }

    pub fn part_of(&self, point: u32) -> usize {
        self.part_of[point as usize] as usize
    }

    pub fn is_enough(&self, part: usize, volume: f64) -> bool {
        let first = self.first_volumes[part];
        first == 0.0 || volume / first >= LEAST_VOLUME
    }

    /// By what the moves that give a part that volume must be multiplied, so that it has the one that it came with.
    /// It is zero if they take it notably further from that, as they do the corners of what was a box.
    pub fn stretch_to_restore(&self, part: usize, volume: f64) -> f64 {
        let first = self.first_volumes[part];
        let gain = volume - self.volumes[part];
        let stretch = (first - self.volumes[part]) / gain;
        if first == 0.0 || !stretch.is_finite() {
            return 1.0;
        }
        if stretch < 0.0 && (gain / first).abs() > NOTABLE_VOLUME { 0.0 } else { stretch.clamp(1.0, MOST_STRETCH) }
    }

    /// Whether the part of that point may gain that much, which is mostly less than nothing.
    pub fn allows(&self, point: u32, gain: f64) -> bool {
        let part = self.part_of(point);
        self.is_enough(part, self.volumes[part] + gain)
    }

    pub fn add(&mut self, point: u32, gain: f64) {
        let part = self.part_of(point);
        self.volumes[part] += gain;
    }
}
