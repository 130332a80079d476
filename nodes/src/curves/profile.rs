//! Profiles: the flat curves that Sweep and Lathe move through space.

use crate::curves::polyline::{distinct, is_closed, paths};
use crate::outlines::{FillRule, Spot, regions};
use glam::DVec2;
use nestwire_graph::{Mesh, Result};
use smallvec::SmallVec;

/// A region with its holes, or one curve that encloses nothing.
pub struct Profile {
    pub spots: Vec<Spot>,
    /// Through the spots, with the inside on their left. A closed one ends where it starts.
    pub paths: Vec<Vec<u32>>,
    /// What covers the inside.
    pub faces: Vec<SmallVec<[u32; 4]>>,
}

impl Profile {
    /// Those of a mesh's curves, each point of which `flat` takes into the plane. Only curves that `may_enclose` do.
    pub fn all(
        mesh: &Mesh,
        flat: &(dyn Fn(u32) -> DVec2 + Sync),
        may_enclose: impl Fn(&[u32]) -> bool,
        rule: FillRule,
    ) -> Result<Vec<Self>> {
        let paths = paths(mesh);
        let is_ring = |path: &[u32]| may_enclose(path) && distinct(path).len() > 2;
        let rings = Vec::from_iter(paths.iter().filter(|path| is_ring(path)).map(|path| distinct(path)));
        let mut profiles = Vec::new();
        for region in regions(mesh, &rings, flat, rule)? {
            profiles.push(Self {
                paths: region.paths().collect(),
                faces: region.faces().collect(),
                spots: region.spots,
            });
        }
        // Rings that are seen edge on enclose nothing, and still make ribbons.
        let encloses_nothing = profiles.is_empty();
        for path in paths.iter().filter(|path| encloses_nothing || !is_ring(path)) {
            let spots = Vec::from_iter(distinct(path).iter().map(|&point| Spot::on(point, flat(point))));
            let through = (0..spots.len() as u32).chain(is_closed(path).then_some(0)).collect();
            profiles.push(Self { spots, paths: vec![through], faces: Vec::new() });
        }
        Ok(profiles)
    }
}
