//! Strips: the quads along each bevelled edge, between an arc at each of its ends.

use super::Cuts;
use crate::topology::offset::onward;
use glam::{Mat3, Vec3};
use nestwire_graph::geometry::Rebuild;
use rustc_hash::FxHashMap;

/// The points across one end of a strip, in the order in which a cap runs along them.
pub(super) struct StripEnd {
    /// One at the old point there.
    pub corner: usize,
    pub arc: Vec<u32>,
}

/// What both arcs of one strip have in common.
struct Profile {
    along: Vec3,
    /// The weight of the middle control point that makes a rational quadratic Bézier curve a circular arc: the cosine
    /// of half the angle that it turns by.
    weight: f32,
    segments: u32,
}

impl Cuts<'_> {
    /// `points` has the new point at each corner.
    pub(super) fn add_strips(&self, rebuild: &mut Rebuild, points: &[u32], segments: u32) -> Vec<StripEnd> {
        let mut arcs = FxHashMap::default();
        let mut ends = Vec::new();
        for corner in (0..points.len()).filter(|&corner| self.is_cut[corner]) {
            let Some(twin) = self.adjacency.twin(corner).filter(|&twin| corner < twin) else { continue };
            let next = self.adjacency.next(corner);
            let weight = ((1.0 + self.normal(corner).dot(self.normal(twin))) / 2.0).max(0.0).sqrt();
            let profile = Profile { along: onward(self.mesh, corner), weight, segments };
            let [start, end] = [(corner, self.adjacency.next(twin)), (next, twin)].map(|(own, other)| {
                let sides = [points[own], points[other]];
                let shared = if self.meeting_at(own) == 2 { shared_arc(&arcs, sides) } else { None };
                let arc = shared.unwrap_or_else(|| self.add_arc(rebuild, own, sides, &profile));
                arcs.insert(sides, arc.clone());
                arc
            });
            for (a, b) in start.array_windows::<2>().zip(end.array_windows::<2>()) {
                let quad = [(a[0], corner), (a[1], corner), (b[1], next), (b[0], next)];
                rebuild.face(self.adjacency.face_of(corner), quad);
            }
            ends.push(StripEnd { corner, arc: start.into_iter().rev().collect() });
            ends.push(StripEnd { corner: next, arc: end });
        }
        ends
    }

    /// From the point on one side of the strip to that on the other, bent toward the old edge.
    fn add_arc(&self, rebuild: &mut Rebuild, corner: usize, sides: [u32; 2], profile: &Profile) -> Vec<u32> {
        if sides[0] == sides[1] {
            return vec![sides[0]; profile.segments as usize + 1];
        }
        let [from, to] = sides.map(|side| rebuild.positions()[side as usize]);
        let mut control = self.position(corner);
        if self.meeting_at(corner) > 2 {
            // It stands back from the old point, square to the edge, and leaves room for a cap.
            control += profile.along * (from.midpoint(to) - control).dot(profile.along);
        }
        let mut arc = vec![sides[0]];
        for step in 1..profile.segments {
            let share = step as f32 / profile.segments as f32;
            let rest = 1.0 - share;
            let weights = Vec3::new(rest * rest, 2.0 * profile.weight * share * rest, share * share);
            let position = Mat3::from_cols(from, control, to) * weights / weights.element_sum();
            arc.push(rebuild.point(position, self.adjacency.point(corner)));
        }
        arc.push(sides[1]);
        arc
    }
}

/// Where just two strips meet, the second takes the arc of the first.
fn shared_arc(arcs: &FxHashMap<[u32; 2], Vec<u32>>, [from, to]: [u32; 2]) -> Option<Vec<u32>> {
    match arcs.get(&[to, from]) {
        Some(opposite) => Some(opposite.iter().rev().copied().collect()),
        None => arcs.get(&[from, to]).cloned(),
    }
}
