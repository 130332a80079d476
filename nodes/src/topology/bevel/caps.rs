//! Caps: the faces that close the hole between the arcs of a joint.
//!
//! A dome is rings of quads, each with two segments fewer along each arc, down to a point or to one face.

use super::arcs::End;
use super::bridges::{Bridges, Knot};
use super::sites::{JointPlan, Site};
use smallvec::SmallVec;

type Ring = SmallVec<[Knot; 16]>;

impl Bridges<'_> {
    pub fn add_fan(&mut self, planned: &JointPlan) {
        let own = &self.builder.retreat.joints[planned.joint];
        for sector in own.sectors.clone() {
            for step in 0..self.segments {
                let homes = self.homes(sector);
                let home = homes[self.side_of(homes, step, self.segments)];
                let hub = self.knot_on(planned, End { home: home as u32, node: own.point });
                self.add_cap_face(home, [hub, self.knots(sector)[step], self.knots(sector)[step + 1]]);
            }
        }
    }

    pub fn add_dome(&mut self, planned: &JointPlan, sites: &mut std::slice::Iter<Site>) {
        let sectors = self.builder.retreat.joints[planned.joint].sectors.clone();
        let mut outer = Ring::new();
        for sector in sectors.clone() {
            outer.extend_from_slice(&self.knots(sector)[..self.segments]);
        }
        for ring in 1..=self.segments / 2 {
            let steps = self.segments - 2 * ring;
            let count = (steps * sectors.len()).max(1);
            let inner = Ring::from_iter(sites.take(count).map(|site| self.add_knot(planned, site, None)));
            self.add_ring(planned.joint, [&outer, &inner], steps);
            outer = inner;
        }
        if outer.len() > 1 {
            let home =
                sectors.map(|sector| self.homes(sector)[1]).min_by_key(|&home| self.rank(home)).unwrap_or_default();
            let corners = SmallVec::<[_; 4]>::from_iter(outer.iter().map(|&knot| self.corner(knot, home)));
            self.add_face(home, &corners);
        }
    }

    /// The quads between two rings, of which the inner has that many steps along each arc.
    fn add_ring(&mut self, joint: usize, [outer, inner]: [&[Knot]; 2], steps: usize) {
        for (side, sector) in self.builder.retreat.joints[joint].sectors.clone().enumerate() {
            let homes = self.homes(sector);
            let out = |step: usize| outer[side * (steps + 2) + step];
            let within = |step: usize| *inner.get(side * steps + step).unwrap_or(&inner[0]);
            let before = outer[if side == 0 { outer.len() } else { side * (steps + 2) } - 1];
            self.add_cap_face(homes[0], [out(0), out(1), within(0), before]);
            for step in 0..steps {
                let home = homes[self.side_of(homes, step, steps)];
                self.add_cap_face(home, [out(step + 1), out(step + 2), within(step + 1), within(step)]);
            }
        }
    }

    #[inline]
    fn add_cap_face<const N: usize>(&mut self, home: usize, knots: [Knot; N]) {
        let corners = knots.map(|knot| self.corner(knot, home));
        self.add_face(home, &corners);
    }
}
