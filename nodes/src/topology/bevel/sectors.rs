//! Sectors: the runs of faces around a point between one bevelled edge and the next.

use super::Cuts;
use crate::topology::offset::{backward, mitre, onward};
use glam::Vec3;
use nestwire_graph::Run;
use nestwire_graph::geometry::Rebuild;

/// Faces whose normals have a dot product above this lie in one plane.
const COPLANAR: f32 = 0.9999;
/// A point that slides along an edge goes no more than four widths, however small the sine of its angle is.
const LEAST_SINE: f32 = 0.25;
/// The share of an edge that the bevels at its ends may take.
const MOST_USED: f32 = 0.999;

impl Cuts<'_> {
    /// Returns the new point at each corner. `widths` has one for each old point.
    pub(super) fn add_sector_points(&self, rebuild: &mut Rebuild, widths: &[f32], run: &mut Run) -> Vec<u32> {
        let sectors = self.sectors();
        let mut steps = vec![Vec3::ZERO; self.is_cut.len()];
        for sector in &sectors {
            let step = self.step(sector) * widths[self.adjacency.point(sector[0]) as usize].max(0.0);
            for &corner in sector {
                steps[corner] = step;
            }
        }
        let excess = (0..steps.len()).map(|corner| self.share_used(corner, &steps)).fold(0.0, f32::max) / MOST_USED;
        if excess > 1.0 {
            run.warn(format!("the width is cut to {:.0}%, which is what the shortest edge allows", 100.0 / excess));
        }

        let mut points = self.mesh.faces().corners().to_vec();
        for sector in &sectors {
            let position = self.position(sector[0]) + steps[sector[0]] / excess.max(1.0);
            let point = rebuild.point(position, self.adjacency.point(sector[0]));
            for &corner in sector {
                points[corner] = point;
            }
        }
        points
    }

    /// The corners of each sector, counter-clockwise. One starts at each bevelled edge, and at each boundary.
    fn sectors(&self) -> Vec<Vec<usize>> {
        let starts = |&corner: &usize| {
            self.meeting_at(corner) > 0 && (self.is_cut[corner] || self.adjacency.twin(corner).is_none())
        };
        let next =
            |&corner: &usize| self.adjacency.twin(self.adjacency.previous(corner)).filter(|&twin| !self.is_cut[twin]);
        (0..self.is_cut.len()).filter(starts).map(|start| std::iter::successors(Some(start), next).collect()).collect()
    }

    /// The step that takes a sector's point one unit from its bevelled edges.
    fn step(&self, sector: &[usize]) -> Vec3 {
        let first = sector[0];
        let last = sector[sector.len() - 1];
        let before_last = self.adjacency.previous(last);
        let first_edge = onward(self.mesh, first);
        let last_edge = backward(self.mesh, last);
        let is_flat = || sector.iter().all(|&corner| self.normal(corner).dot(self.normal(first)) > COPLANAR);
        match (self.is_cut[first], self.is_cut[before_last]) {
            // A bevel that ends among other edges runs out to a point.
            (true, true) if self.adjacency.edge_of(first) == self.adjacency.edge_of(before_last) => Vec3::ZERO,
            (true, true) if is_flat() => mitre(first_edge, last_edge, self.normal(first)),
            (true, true) => slide(onward(self.mesh, sector[sector.len() / 2]), &[first_edge, last_edge]),
            (true, false) => slide(backward(self.mesh, first), &[first_edge]),
            (false, true) => slide(onward(self.mesh, last), &[last_edge]),
            (false, false) => Vec3::ZERO,
        }
    }

    /// How much of a corner's edge the steps at its two ends take away.
    fn share_used(&self, corner: usize, steps: &[Vec3]) -> f32 {
        let next = self.adjacency.next(corner);
        let along = self.position(next) - self.position(corner);
        (steps[corner] - steps[next]).dot(along) / along.length_squared().max(f32::MIN_POSITIVE)
    }
}

/// The step along one edge that is, on average, one unit from the bevelled ones. All are unit directions.
fn slide(along: Vec3, bevelled: &[Vec3]) -> Vec3 {
    let lengths = bevelled.iter().map(|edge| edge.cross(along).length().max(LEAST_SINE).recip());
    along * lengths.sum::<f32>() / bevelled.len() as f32
}
