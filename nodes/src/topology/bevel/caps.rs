//! Caps: what closes the hole where three or more strips meet. It is one face for a chamfer, and otherwise a dome.

use super::Cuts;
use super::strips::StripEnd;
use glam::Vec3;
use nestwire_graph::geometry::Rebuild;
use std::collections::BTreeMap;

/// How far a dome's top is from the middle of its rim toward the old point. On a box that is rounded to radius 1, along
/// each axis the rim's middle is at 4 / 3π, the sphere at 1 / √3 and the old corner at 1. This share reaches the sphere.
const TOP: f32 = 0.266;
/// How far the rings between rim and top swell beyond a cone. It is fitted to the same sphere.
const SWELL: f32 = 1.15;

impl Cuts<'_> {
    pub(super) fn add_caps(&self, rebuild: &mut Rebuild, mut ends: Vec<StripEnd>, segments: u32) {
        let point_of = |end: &StripEnd| self.adjacency.point(end.corner);
        ends.sort_by_key(point_of);
        for around in ends.chunk_by(|a, b| point_of(a) == point_of(b)).filter(|around| around.len() > 2) {
            let corner = around[0].corner;
            for rim in rims(around) {
                if segments == 1 {
                    rebuild.face(self.adjacency.face_of(corner), rim.into_iter().map(|point| (point, corner)));
                } else {
                    self.add_dome(rebuild, corner, rim, segments.div_ceil(2));
                }
            }
        }
    }

    /// Rings of quads from the rim inward, of which the last meets in one point.
    fn add_dome(&self, rebuild: &mut Rebuild, corner: usize, mut outer: Vec<u32>, rings: u32) {
        let rim = Vec::from_iter(outer.iter().map(|&point| rebuild.positions()[point as usize]));
        let distinct = rim.len() - usize::from(outer.first() == outer.last());
        let middle = rim[1..].iter().sum::<Vec3>() / (rim.len() - 1) as f32;
        let top = middle.lerp(self.position(corner), TOP);
        let axis = (self.position(corner) - middle).normalize_or_zero();
        for ring in 1..=rings {
            let share = ring as f32 / rings as f32;
            let count = if ring == rings { 1 } else { distinct };
            let mut inner = Vec::new();
            for from in &rim[..count] {
                let swell = axis * (top - from).dot(axis) * share * (1.0 - share) * SWELL;
                inner.push(rebuild.point(from.lerp(top, share) + swell, self.adjacency.point(corner)));
            }
            let inner = Vec::from_iter(inner.into_iter().cycle().take(rim.len()));
            for (&[a, b], &[d, c]) in outer.array_windows().zip(inner.array_windows()) {
                rebuild.face(self.adjacency.face_of(corner), [a, b, c, d].map(|point| (point, corner)));
            }
            outer = inner;
        }
    }
}

/// The arcs around one point, joined end to end. There are several rims where solids touch in that point.
fn rims(around: &[StripEnd]) -> Vec<Vec<u32>> {
    let mut by_start = BTreeMap::from_iter(around.iter().map(|end| (end.arc[0], &end.arc)));
    let mut rims = Vec::new();
    while let Some((_, first)) = by_start.pop_first() {
        let mut rim = first.clone();
        while let Some(arc) = by_start.remove(&rim[rim.len() - 1]) {
            rim.extend(&arc[1..]);
        }
        rims.push(rim);
    }
    rims
}
