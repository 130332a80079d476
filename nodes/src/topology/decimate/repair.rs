//! Finding the faults that no single collapse can see, and taking back what caused them.
//!
//! Those are faces that cross, edges that come to lie in one place, and distances beyond `max_error`. Each step holds a
//! point or takes a collapse back, so this ends, at the latest with the mesh as it came.

use super::collapser::Collapser;
use super::distance::{Gaps, Gauge};
use super::fit::Fitter;
use super::surface::used_points;
use super::trial::Obstacle;
use crate::health::crossing_pairs;
use crate::spatial::first_in_each_place;
use glam::Vec3;
use nestwire_graph::geometry::position_bits;
use nestwire_graph::{Result, Run};
use rustc_hash::{FxHashMap, FxHashSet};

/// The bits of the positions of an edge's ends.
type Places = [[u32; 3]; 2];

pub struct Repairer {
    /// The triangles as they came.
    first_triangles: Vec<[u32; 3]>,
    /// The points of those that crossed even then. They are found only once something crosses.
    first_crossings: Option<Vec<u32>>,
    /// Likewise the edges that were doubled.
    first_doubled: Option<FxHashSet<Places>>,
    fitter: Fitter,
    gauge: Option<Gauge>,
}

/// What one inspection wants undone.
#[derive(Default)]
struct Remedies {
    holds: Vec<u32>,
    culprits: Vec<(u32, Obstacle)>,
}

impl Repairer {
    /// Before any collapse.
    pub fn new(collapser: &Collapser) -> Self {
        let is_limited = collapser.max_error.is_finite();
        Self {
            first_triangles: collapser.surface.triangles.clone(),
            first_crossings: None,
            first_doubled: None,
            fitter: Fitter::new(collapser.points.len()),
            gauge: is_limited.then(|| Gauge::new(&collapser.surface, collapser.max_error)),
        }
    }

    /// Gives the positions of all points, at which the surface has no new fault.
    pub fn repair(&mut self, collapser: &mut Collapser, run: &Run) -> Result<Vec<Vec3>> {
        let mut has_taken_back = false;
        loop {
            run.proceed()?;
            let kept = collapser.surface.kept();
            let triangles = Vec::from_iter(kept.iter().map(|&own| collapser.surface.triangles[own as usize]));
            let positions = self.fitter.fit(collapser, &triangles);
            let mut remedies = Remedies::default();
            for pair in self.new_clashes(collapser, &triangles, &positions) {
                remedies.for_clash(collapser, pair.map(|own| kept[own as usize]), &positions);
            }
            if let Some(gauge) = &mut self.gauge {
                remedies.for_gaps(collapser, gauge.gaps(&collapser.surface, &kept, &positions), &positions);
            }
            if remedies.holds.is_empty() && remedies.culprits.is_empty() {
                if has_taken_back {
                    collapser.surface.index_fans();
                }
                return Ok(positions);
            }
            for point in remedies.holds {
                self.fitter.hold(point);
            }
            for (culprit, obstacle) in remedies.culprits {
                collapser.take_back(culprit, obstacle);
                has_taken_back = true;
            }
        }
    }

    /// The pairs of triangles that cross or double an edge, but for those that the old surface accounts for.
    fn new_clashes(&mut self, collapser: &Collapser, triangles: &[[u32; 3]], positions: &[Vec3]) -> Vec<[u32; 2]> {
        let (crossings, doubled) =
            rayon::join(|| crossing_pairs(positions, triangles), || doubled_edges(positions, triangles));
        let mut pairs = self.unexcused(collapser, triangles, crossings);
        for (places, pair) in doubled {
            let first_doubled = self.first_doubled.get_or_insert_with(|| {
                let doubled = doubled_edges(collapser.surface.positions, &self.first_triangles);
                doubled.into_iter().map(|(places, _)| places).collect()
            });
            if !first_doubled.contains(&places) {
                pairs.push(pair);
            }
        }
        pairs
    }

    /// Where the old surface crossed itself, the new one must, so a pair is excused if both come from such a place.
    fn unexcused(&mut self, collapser: &Collapser, triangles: &[[u32; 3]], mut pairs: Vec<[u32; 2]>) -> Vec<[u32; 2]> {
        if pairs.is_empty() {
            return pairs;
        }
        let first_crossings = self.first_crossings.get_or_insert_with(|| {
            let pairs = crossing_pairs(collapser.surface.positions, &self.first_triangles);
            pairs.into_flattened().into_iter().flat_map(|own| self.first_triangles[own as usize]).collect()
        });
        let heirs = collapser.heirs();
        let mut has_crossed = vec![false; heirs.len()];
        for &point in first_crossings.iter() {
            has_crossed[heirs[point as usize] as usize] = true;
        }
        let is_excused = |own: &u32| triangles[*own as usize].iter().any(|&point| has_crossed[point as usize]);
        pairs.retain(|pair| !pair.iter().all(is_excused));
        pairs
    }
}

impl Remedies {
    /// Holds those of the points that have moved, and says whether any has.
    fn hold(&mut self, collapser: &Collapser, points: &[u32], positions: &[Vec3]) -> bool {
        let has_moved = |point: &&u32| positions[**point as usize] != collapser.surface.positions[**point as usize];
        let before = self.holds.len();
        self.holds.extend(points.iter().filter(has_moved));
        self.holds.len() > before
    }

    /// Holding points costs no triangles, so it is tried first.
    fn for_clash(&mut self, collapser: &Collapser, pair: [u32; 2], positions: &[Vec3]) {
        let points = pair.map(|triangle| collapser.surface.triangles[triangle as usize]);
        if !self.hold(collapser, points.as_flattened(), positions) {
            let latest = pair.into_iter().filter_map(|triangle| collapser.latest(triangle)).max();
            self.culprits.extend(latest.map(|culprit| (culprit, Obstacle::Crossing)));
        }
    }

    /// Fitting mostly brings the surfaces nearer, so here points are held last.
    fn for_gaps(&mut self, collapser: &Collapser, gaps: Gaps, positions: &[Vec3]) {
        let strays = gaps.strays.into_iter().map(|triangle| (triangle, triangle));
        for (triangle, nearest) in strays.chain(gaps.stranded) {
            match collapser.latest(triangle) {
                Some(own) => self.culprits.push((collapser.latest(nearest).unwrap_or(own), Obstacle::Distance)),
                None => _ = self.hold(collapser, &collapser.surface.triangles[triangle as usize], positions),
            }
        }
    }
}

/// The pairs of triangles that run the same way along one edge, if points in one place count as one.
fn doubled_edges(positions: &[Vec3], triangles: &[[u32; 3]]) -> Vec<(Places, [u32; 2])> {
    let used = Vec::from_iter(used_points(positions.len(), triangles));
    let leaders = first_in_each_place(&Vec::from_iter(used.iter().map(|&point| positions[point as usize])));
    let mut shares_place = vec![false; positions.len()];
    for (own, &leader) in leaders.iter().enumerate().filter(|&(own, &leader)| own != leader as usize) {
        shares_place[used[own] as usize] = true;
        shares_place[used[leader as usize] as usize] = true;
    }
    let mut first_along = FxHashMap::default();
    let mut pairs = Vec::new();
    for (&[a, b, c], triangle) in triangles.iter().zip(0..) {
        for ends in [[a, b], [b, c], [c, a]] {
            if ends.iter().any(|&end| shares_place[end as usize]) {
                let places = ends.map(|end| position_bits(positions[end as usize]));
                pairs.extend(first_along.insert(places, triangle).map(|other| (places, [other, triangle])));
            }
        }
    }
    pairs
}
