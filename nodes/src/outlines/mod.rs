//! What closed outlines in a plane enclose. Fill, Sweep, Lathe and Extrude all decide it here.
//!
//! 1. Outlines whose boxes overlap form a cluster, and clusters are worked on apart.
//! 2. They are cut wherever they cross or touch (`noding`), which parts the plane into cells.
//! 3. The fill rule says which cells are inside (`rule`), and the walls between inside and outside are traced (`tracing`).
//!
//! Guarantee: the regions do not overlap, and their loops neither cross nor touch, so each extrudes to a sound solid.
//! A simple outline keeps its points and where it starts. The time is n log n in points and crossings, unless
//! hundreds of outlines both cross and lie within each other.

mod fill;
mod noding;
mod planes;
mod rule;
mod sides;
mod tracing;
mod untangle;

pub use fill::fill;
pub use planes::{Plane, coplanar_groups, normal_of};
pub use rule::FillRule;
pub use sides::{crossing_sides, distance_to_side, ordered, tree_of_sides};
pub use untangle::{normal_of_sheet, untangled};

use crate::health::resolution;
use crate::spatial::lbvh::{box_around, clusters, widened};
use glam::{DVec2, DVec3};
use nestwire_graph::{Error, Mesh, Result};
use noding::Network;
use rayon::prelude::*;
use smallvec::{SmallVec, smallvec};
use std::ops::Range;

/// The name of a Bool on points. Text sets it, since a font's outlines say by their direction which are holes.
pub const NONZERO: &str = "nonzero";
/// Outlines that come within this many times the [`resolution`] touch.
const TOUCH: f32 = 2.0;

/// A point of an outline.
#[derive(Clone)]
pub struct Spot {
    pub at: DVec2,
    /// The points of the mesh that it is a weighted sum of.
    pub mix: SmallVec<[(u32, f32); 2]>,
    /// How far it has been moved from there, to part it from another.
    pub nudge: DVec2,
}

impl Spot {
    pub fn on(point: u32, at: DVec2) -> Self {
        Self { at, mix: smallvec![(point, 1.0)], nudge: DVec2::ZERO }
    }

    /// The point of the mesh that it is, if it is just that.
    pub fn point(&self) -> Option<u32> {
        if self.mix.len() == 1 && self.nudge == DVec2::ZERO { Some(self.mix[0].0) } else { None }
    }

    /// Where it is in the mesh, given the directions there of the plane's axes.
    pub fn position(&self, mesh: &Mesh, [right, up]: [DVec3; 2]) -> DVec3 {
        let terms =
            self.mix.iter().map(|&(point, weight)| (mesh.positions()[point as usize].as_dvec3(), f64::from(weight)));
        let (sum, total) =
            terms.fold((DVec3::ZERO, 0.0), |(sum, total), (at, weight)| (sum + at * weight, total + weight));
        sum / total + right * self.nudge.x + up * self.nudge.y
    }
}

/// A connected area.
#[derive(Default)]
pub struct Region {
    /// Loop after loop.
    pub spots: Vec<Spot>,
    /// Each has the region on its left, so holes run clockwise.
    pub loops: Vec<Range<usize>>,
    /// Only if it has holes.
    triangles: Vec<[u32; 3]>,
}

impl Region {
    /// What covers it, as numbers of spots: one n-gon, or triangles if it has holes.
    pub fn faces(&self) -> impl Iterator<Item = SmallVec<[u32; 4]>> {
        let whole = self.triangles.is_empty().then(|| (0..self.spots.len() as u32).collect());
        whole.into_iter().chain(self.triangles.iter().map(|triangle| SmallVec::from_slice(triangle)))
    }

    /// The point of the mesh that it starts at or near.
    fn first_point(&self) -> u32 {
        self.spots[0].mix[0].0
    }

    /// The numbers of the spots around each loop, with the first again at the end.
    pub fn paths(&self) -> impl Iterator<Item = Vec<u32>> {
        self.loops.iter().map(|range| range.clone().chain([range.start]).map(|spot| spot as u32).collect())
    }

    fn rings(&self) -> impl Iterator<Item = Vec<Spot>> {
        self.loops.iter().map(|range| self.spots[range.clone()].to_vec())
    }
}

/// The regions within rings of a mesh's points, each of which `flat` takes into the plane.
pub fn regions(
    mesh: &Mesh,
    rings: &[&[u32]],
    flat: &(dyn Fn(u32) -> DVec2 + Sync),
    rule: FillRule,
) -> Result<Vec<Region>> {
    let slack_of = |ring: &[u32]| TOUCH * resolution(ring.iter().map(|&point| mesh.positions()[point as usize]));
    let box_of =
        |ring: &&[u32]| widened(box_around(ring.iter().map(|&own| flat(own).as_vec2().extend(0.0))), slack_of(ring));
    let flags = mesh.group(NONZERO);
    let is_letter =
        |ring: &[u32]| rule == FillRule::Nested && flags.is_some_and(|own| own.get(ring[0] as usize)[0] >= 0.5);
    let spots_of = |ring: &[u32]| Vec::from_iter(ring.iter().map(|&point| Spot::on(point, flat(point))));
    let of_cluster = |cluster: Vec<usize>| {
        let cluster = cluster.iter().map(|&ring| rings[ring]);
        let slack = f64::from(cluster.clone().map(slack_of).fold(0.0, f32::max));
        let letters = enclosed(cluster.clone().filter(|ring| is_letter(ring)).map(spots_of), FillRule::NonZero, slack)?;
        let mut others = cluster.filter(|ring| !is_letter(ring)).map(spots_of).peekable();
        if others.peek().is_none() {
            return Some(letters);
        }
        enclosed(others.chain(letters.iter().flat_map(Region::rings)), rule, slack)
    };
    let clusters = clusters(&Vec::from_iter(rings.iter().map(box_of)));
    let regions: Option<Vec<_>> = clusters.into_par_iter().map(of_cluster).collect();
    let regions =
        regions.ok_or_else(|| Error::refused("the outlines are tangled more finely than their positions can tell"))?;
    let mut regions = Vec::from_iter(regions.into_iter().flatten());
    regions.sort_by_key(Region::first_point);
    Ok(regions)
}

fn enclosed(rings: impl Iterator<Item = Vec<Spot>>, rule: FillRule, slack: f64) -> Option<Vec<Region>> {
    let mut network = Network::of(rings);
    // Most outlines touch nowhere, so their cells are sought while that is made sure of.
    let (contacts, mut parted) =
        rayon::join(|| network.contacts(slack), || (network.rings > 1).then(|| network.parted()).flatten());
    // Where nothing crosses, each wall is one level deeper.
    let rule = if contacts.is_empty() && rule == FillRule::Nested { FillRule::EvenOdd } else { rule };
    if !contacts.is_empty() {
        network.cut_at(contacts, slack)?;
        parted = network.parted();
    } else if network.rings <= 1 {
        return Some(Vec::from_iter((network.rings == 1).then(|| tracing::simple(network.spots))));
    }
    let (walls, cells) = parted?;
    let is_inside = rule.inside(&cells, &walls, network.rings);
    tracing::regions(&network.spots, &walls, &cells, &is_inside, slack)
}
