//! Profiles: the flat curves that Sweep and Lathe move through space.

use crate::curves::polyline::{distinct, is_closed};
use crate::health::resolution;
use crate::outlines::{FillRule, Spot, regions};
use glam::DVec2;
use nestwire_graph::{Mesh, Result};
use smallvec::SmallVec;

/// A ring that is no wider than this many times the [`resolution`] is a line.
const THIN: f32 = 8.0;

/// A region with its holes, or one curve that encloses nothing.
pub struct Profile {
    pub spots: Vec<Spot>,
    /// Through the spots, with the inside on their left. A closed one ends where it starts.
    pub paths: Vec<Vec<u32>>,
    /// What covers the inside.
    pub faces: Vec<SmallVec<[u32; 4]>>,
}

impl Profile {
    /// Those of some paths through a mesh, each point of which `flat` takes into the plane. Only curves that `may_enclose` do.
    pub fn all(
        mesh: &Mesh,
        paths: &[&[u32]],
        flat: &(dyn Fn(u32) -> DVec2 + Sync),
        may_enclose: impl Fn(&[u32]) -> bool,
        rule: FillRule,
    ) -> Result<Vec<Self>> {
        let is_ring = |path: &[u32]| may_enclose(path) && !is_seen_edge_on(mesh, path, flat);
        let rings = Vec::from_iter(paths.iter().filter(|path| is_ring(path)).map(|path| distinct(path)));
        let mut profiles = Vec::new();
        for region in regions(mesh, &rings, flat, rule)? {
            profiles.push(Self {
                paths: region.paths().collect(),
                faces: region.faces().collect(),
                spots: region.spots,
            });
        }
        for path in paths.iter().filter(|path| !is_ring(path)) {
            let spots = Vec::from_iter(distinct(path).iter().map(|&point| Spot::on(point, flat(point))));
            let through = (0..spots.len() as u32).chain(is_closed(path).then_some(0)).collect();
            profiles.push(Self { spots, paths: vec![through], faces: Vec::new() });
        }
        Ok(profiles)
    }
}

/// Such a ring encloses nothing, and still makes a ribbon.
fn is_seen_edge_on(mesh: &Mesh, path: &[u32], flat: &dyn Fn(u32) -> DVec2) -> bool {
    let offsets = || path.iter().map(|&point| flat(point) - flat(path[0]));
    let longest = offsets().max_by(|a, b| a.length_squared().total_cmp(&b.length_squared())).unwrap_or_default();
    let slack = THIN * resolution(path.iter().map(|&point| mesh.positions()[point as usize]));
    offsets().all(|offset| offset.perp_dot(longest).abs() <= f64::from(slack) * longest.length())
}
