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
use nestwire_graph::{Result, Run};
use rustc_hash::FxHashMap;

pub struct Repairer {
    /// The triangles as they came.
    first_triangles: Vec<[u32; 3]>,
    /// The points of those that clashed even then. It is found only once something clashes.
    first_clashes: Option<Vec<u32>>,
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
            first_clashes: None,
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

    /// Where the old surface crossed itself, the new one must, so a pair is excused if both come from such a place.
    fn new_clashes(&mut self, collapser: &Collapser, triangles: &[[u32; 3]], positions: &[Vec3]) -> Vec<[u32; 2]> {
        let mut pairs = clashes(positions, triangles);
        if pairs.is_empty() {
            return pairs;
        }
        let first_clashes = self.first_clashes.get_or_insert_with(|| {
            let pairs = clashes(collapser.surface.positions, &self.first_triangles);
            pairs.into_flattened().into_iter().flat_map(|own| self.first_triangles[own as usize]).collect()
        });
        let heirs = collapser.heirs();
        let mut has_clashed = vec![false; heirs.len()];
        for &point in first_clashes.iter() {
            has_clashed[heirs[point as usize] as usize] = true;
        }
        let is_excused = |own: &u32| triangles[*own as usize].iter().any(|&point| has_clashed[point as usize]);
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

/// The pairs of triangles that cross, or that run the same way along one edge if points in one place count as one.
fn clashes(positions: &[Vec3], triangles: &[[u32; 3]]) -> Vec<[u32; 2]> {
    let (mut pairs, doubled) =
        rayon::join(|| crossing_pairs(positions, triangles), || doubled_edges(positions, triangles));
    pairs.extend(doubled);
    pairs
}

fn doubled_edges(positions: &[Vec3], triangles: &[[u32; 3]]) -> Vec<[u32; 2]> {
    let used = Vec::from_iter(used_points(positions.len(), triangles));
    let leaders = first_in_each_place(&Vec::from_iter(used.iter().map(|&point| positions[point as usize])));
    let mut shared_places = FxHashMap::default();
    for (own, &leader) in leaders.iter().enumerate().filter(|&(own, &leader)| own != leader as usize) {
        let place = used[leader as usize];
        shared_places.extend([(used[own], place), (place, place)]);
    }
    let mut first_along = FxHashMap::default();
    let mut pairs = Vec::new();
    for (&[a, b, c], triangle) in triangles.iter().zip(0..) {
        for ends in [[a, b], [b, c], [c, a]] {
            if ends.iter().any(|end| shared_places.contains_key(end)) {
                let places = ends.map(|end| *shared_places.get(&end).unwrap_or(&end));
                pairs.extend(first_along.insert(places, triangle).map(|other| [other, triangle]));
            }
        }
    }
    pairs
}
