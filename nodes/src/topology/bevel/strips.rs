//! Strips: the quads along each bevelled edge, between the arcs at its ends. Each half is like the face beside it.

use super::arcs::Bridges;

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

    fn add_strip(&mut self, sectors: [usize; 2]) {
        let retreat = self.builder.retreat;
        let [Some(near), Some(far)] = sectors.map(|sector| self.arcs[sector]) else { return };
        let segments = self.profile.segments;
        for step in 0..segments {
            // The two arcs run opposite ways.
            let side = usize::from(2 * step + 1 >= segments);
            let homes = [near.homes[side], far.homes[1 - side]];
            let quad = [(0, step + 1), (0, step), (1, segments - step), (1, segments - step - 1)].map(|(end, step)| {
                self.corner(retreat.sectors[sectors[end]].joint, self.knot(sectors[end], step), homes[end])
            });
            self.builder.add_face(retreat.surface.adjacency.face_of(homes[0]), quad);
        }
    }
}
