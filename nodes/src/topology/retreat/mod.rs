//! Faces that draw back from some of their edges, the *cuts*, as they do for a bevel and for the inset of a region.
//!
//! The faces around a point, from one cut to the next, are a *sector*. Each sector gets a *station*: the new point
//! that is the width away from its cuts (`sectors`, `shapes`, `stations`). The sectors around one point are a *joint*,
//! and share a width. Then it goes round until all fits:
//!
//! 1. A cut that its two stations would use up loses a point that hardly bends it, or else gets less width (`room`).
//! 2. The points of a smooth surface that a station passes over become that station (`swallow`).
//! 3. A joint whose station would lift faces off the old surface gets less width (`lift`).
//! 4. Each flat facet keeps its faces if none turns over, and is otherwise triangulated anew within its new outline.
//!    If that outline crosses itself, its joints stop where they would meet (`fronts`). Failing that, the facet is
//!    joined with a neighbour that is nearly flat with it, or else the joints there shrink in steps (`patches`).
//!
//! A joint that has no room at all is *pinched*: its stations stay on its point.
//!
//! Guarantee: no face turns over, and no outline of a facet crosses itself. Only joints without room lose width.

mod faces;
mod fronts;
mod lift;
mod outline;
mod patches;
mod room;
mod sectors;
mod shapes;
mod stations;
mod swallow;

pub use faces::Builder;
pub use sectors::{Joint, Sector};
pub use shapes::Shape;

use crate::health::Place;
use crate::spatial::probe::Probe;
use crate::surface::{FaceSizes, Facets, Locator, Mix, Seams, slack_of};
use glam::DVec3;
use nestwire_graph::geometry::Adjacency;
use nestwire_graph::{Mesh, Result, Run};
use patches::Patches;
use rustc_hash::FxHashMap;
use std::ops::Range;
use std::sync::OnceLock;

/// The cosine of the angle above which a crease is sharp: 40 degrees. Gentler ones belong to a smooth surface.
const SHARP: f64 = 0.766;
/// What is left of a joint's width each time that it is found too wide by trying. The last time, it is pinched.
const SHRINKING: [f64; 14] = [0.8, 0.8, 0.8, 0.7, 0.7, 0.7, 0.6, 0.6, 0.5, 0.5, 0.5, 0.25, 0.25, 0.0];

/// A welded mesh, with all that is worked out about it just once.
pub struct Surface<'a> {
    pub mesh: &'a Mesh,
    pub adjacency: Adjacency<'a>,
    pub facets: Facets,
    pub seams: Seams,
    pub locator: Locator<'a>,
    /// Seldom needed.
    probe: OnceLock<Probe>,
    pub slack: f64,
    /// The diagonal of its bounds, which no width can go beyond.
    pub size: f64,
}

impl<'a> Surface<'a> {
    pub fn of(mesh: &'a Mesh) -> Self {
        Self::parted(mesh, &|_| false)
    }

    /// Two faces that `are_parted` are in different facets, however flat they are.
    pub fn parted(mesh: &'a Mesh, are_parted: &(dyn Fn([usize; 2]) -> bool + Sync)) -> Self {
        let adjacency = mesh.adjacency();
        let [low, high] = mesh.bounds();
        let find_rest = || rayon::join(|| Locator::new(mesh), || Seams::of(mesh));
        let (facets, (locator, seams)) =
            rayon::join(|| Facets::parted(mesh, &FaceSizes::of(mesh), are_parted), find_rest);
        Self {
            mesh,
            adjacency,
            facets,
            seams,
            locator,
            probe: OnceLock::new(),
            slack: slack_of(mesh),
            size: low.as_dvec3().distance(high.as_dvec3()),
        }
    }

    pub fn at(&self, corner: usize) -> DVec3 {
        self.mesh.positions()[self.mesh.faces().corners()[corner] as usize].as_dvec3()
    }

    /// Of a corner's facet.
    pub fn normal(&self, corner: usize) -> DVec3 {
        self.facets.normal(self.adjacency.face_of(corner))
    }

    /// The place nearest to `to` on the same side of any seams as a corner.
    pub fn mix(&self, corner: usize, to: DVec3) -> Mix {
        self.locator.mix_from(corner, to.as_vec3(), &self.facets, &self.seams)
    }

    /// The cosine of the angle between the facets along a corner's edge, unless it lies within one. A rim is sharp.
    pub fn crease(&self, corner: usize) -> Option<f64> {
        let Some(twin) = self.adjacency.twin(corner) else { return Some(-1.0) };
        let [own, other] = [corner, twin].map(|corner| self.facets.of_face[self.adjacency.face_of(corner)] as usize);
        (own != other).then(|| self.facets.normals[own].dot(self.facets.normals[other]))
    }
}

/// Old points and stations are *nodes*. The old points come first, then two stations for each sector, and then the
/// points that round the ends of cuts.
pub struct Retreat<'a> {
    pub surface: &'a Surface<'a>,
    pub joints: Vec<Joint>,
    pub sectors: Vec<Sector>,
    /// For each sector, the ways from its point to its first and its last station, for a width of 1.
    steps: Vec<[DVec3; 2]>,
    /// The corners of all sectors, each's counter-clockwise.
    fans: Vec<u32>,
    /// For each corner, if it is in one.
    sector_of: Vec<Option<u32>>,
    is_cut: Vec<bool>,
    /// For each corner, the nodes at which its face arrives there and leaves again.
    ends: Vec<[u32; 2]>,
    /// The nodes between those two, for the few corners that have any.
    detours: FxHashMap<u32, Range<u32>>,
    /// For each node, the one that has taken its place, or else itself.
    heirs: Vec<u32>,
    /// For each node that rounds the end of a cut, its sector.
    rounded_sectors: Vec<usize>,
    pub positions: Vec<DVec3>,
    patches: Patches,
    /// A joint that has less width than this is pinched.
    pub least_width: f64,
}

/// How the end of a cut is rounded: the points between a sector's last station and its first.
pub type Rounding<'a> = &'a dyn Fn(&Retreat, usize) -> Vec<DVec3>;

impl Retreat<'_> {
    /// Places the stations where they fit.
    pub fn settle(&mut self, rounding: Rounding, run: &Run) -> Result<()> {
        loop {
            run.proceed()?;
            self.make_room();
            self.place_stations(rounding);
            self.swallow_points();
            if !self.lower_stations() && !self.fit_patches() {
                return Ok(());
            }
        }
    }

    /// Gives joints less width, unless it may be enough that they no longer slide. Returns whether any has changed.
    pub fn shrink(&mut self, mut joints: Vec<u32>) -> bool {
        joints.sort_unstable();
        joints.dedup();
        joints.retain(|&joint| !self.joints[joint as usize].is_pinched());
        let mut limits = Vec::new();
        for joint in joints.iter().map(|&joint| joint as usize) {
            if !self.stop_sliding(joint) {
                let own = &mut self.joints[joint];
                limits.push((joint, SHRINKING[own.tries] * own.width));
                own.tries += 1;
            }
        }
        for (joint, width) in limits {
            self.limit_width(joint, width);
        }
        !joints.is_empty()
    }

    /// Keeps the stations of some joints on their points.
    pub fn pinch(&mut self, is_chosen: impl Fn(&Joint) -> bool) {
        self.joints.iter_mut().filter(|joint| is_chosen(joint)).for_each(|joint| joint.width = 0.0);
    }

    /// The faces that have lost a point, or have been triangulated anew.
    pub fn reshaped_faces(&self) -> impl Iterator<Item = usize> {
        let faces = self.surface.mesh.faces();
        (0..faces.len()).filter(|&face| {
            let has_lost = |corner: usize| self.heir(self.ends[corner][1]) != self.ends[corner][1];
            self.patches.all[self.patches.of_face[face] as usize].refill.is_some() || faces.range(face).any(has_lost)
        })
    }

    /// The joints that have reshaped the patch of a face.
    pub fn joints_around(&self, face: usize) -> impl Iterator<Item = u32> {
        let corners = self.corners_in(&self.patches.all[self.patches.of_face[face] as usize]);
        let sectors = corners.flat_map(|corner| self.nodes_at(corner)).filter_map(|node| self.sector_with(node));
        sectors.map(|sector| self.sectors[sector].joint as u32)
    }

    /// The node that stands for another now.
    pub fn heir(&self, mut node: u32) -> u32 {
        while self.heirs[node as usize] != node {
            node = self.heirs[node as usize];
        }
        node
    }

    /// The nodes that a corner has become, in its face's order. Some may be the same.
    pub fn nodes_at(&self, corner: usize) -> impl Iterator<Item = u32> + Clone {
        let [arriving, leaving] = self.ends[corner];
        let detour =
            if arriving == leaving { 0..0 } else { self.detours.get(&(corner as u32)).cloned().unwrap_or(0..0) };
        let rest = detour.chain((arriving != leaving).then_some(leaving));
        std::iter::once(arriving).chain(rest).map(|node| self.heir(node))
    }

    /// The nodes that a corner's edge now runs between.
    pub fn edge(&self, corner: usize) -> [u32; 2] {
        [self.ends[corner][1], self.ends[self.surface.adjacency.next(corner)][0]].map(|node| self.heir(node))
    }

    /// What to say of where the width has been cut, if anywhere.
    pub fn shrinking(&self) -> Option<String> {
        let share = |joint: &&Joint| joint.width / joint.wanted;
        let shrunk = self.joints.iter().filter(|joint| !joint.is_dropped && joint.width < joint.wanted);
        let least = shrunk.clone().min_by(|a, b| share(a).total_cmp(&share(b)))?;
        let place = Place(self.surface.mesh.positions()[least.point as usize]);
        let percent = 100.0 * share(&least);
        Some(match shrunk.count() {
            1 => format!("there is no room {place}, so the width is cut to {percent:.0}% there"),
            count => {
                format!("there is no room at {count} points; at the worst, {place}, the width is cut to {percent:.0}%")
            }
        })
    }
}
