//! Strips: the quads along each bevelled edge, between the arcs at its ends. Each half is like the face beside it.

use super::bridges::Bridges;

impl Bridges<'_> {
    pub fn add_strips(&mut self) {
        let retreat = self.builder.retreat;
        for sector in 0..retreat.sectors.len() {
            let Some(next) = retreat.next_of(sector) else { continue };
            // The same edge leaves the far joint from the sector after the one that it arrives in.
            let far_sectors = &retreat.joints[retreat.sectors[next].joint].sectors;
            let far = if next + 1 == far_sectors.end { far_sectors.start } else { next + 1 };
            if sector < far {
                self.add_strip([sector, far]);
            }
        }
    }

    fn add_strip(&mut self, [near, far]: [usize; 2]) {
        let retreat = self.builder.retreat;
        // The two arcs run opposite ways, and each ends beside the edge that leaves its sector.
        let edges = [far, near].map(|sector| retreat.sectors[sector].edge);
        let ends = edges.map(|edge| retreat.surface.adjacency.next(edge));
        for step in 0..self.segments {
            let far_step = self.segments - step;
            let [near_home, far_home] =
                [[ends[0], edges[0]], [edges[1], ends[1]]][self.side_of(edges, step, self.segments)];
            let quad = [
                self.corner(self.knots(near)[step + 1], near_home),
                self.corner(self.knots(near)[step], near_home),
                self.corner(self.knots(far)[far_step], far_home),
                self.corner(self.knots(far)[far_step - 1], far_home),
            ];
            self.add_face(near_home, &quad);
        }
    }
}
