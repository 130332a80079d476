//! Places along a curve, by their distance from its start.

use super::polyline::{is_closed, lists_in_a_batch, map_paths, outlines, paths_of};
use super::sweep::ups;
use crate::surface::without_loose_points;
use glam::DVec3;
use nestwire_graph::field::Along;
use nestwire_graph::geometry::Rebuild;
use nestwire_graph::{Mesh, Result, choice};

choice! {
    pub enum By { Share, Length }
}

impl By {
    pub fn metres(self, given: f32, route: &Route) -> f64 {
        f64::from(given) * if self == Self::Share { route.length() } else { 1.0 }
    }
}

/// A path of two points or more, none of which is where the last was.
pub struct Route {
    pub points: Vec<u32>,
    pub places: Vec<DVec3>,
    /// From the start to each point.
    pub lengths: Vec<f64>,
}

/// A place on a route.
#[derive(Clone, Copy)]
pub struct Station {
    pub segment: usize,
    /// From 0 at the start of that to 1 at its end.
    pub part: f64,
}

impl Route {
    pub fn all(mesh: &Mesh) -> Vec<Self> {
        map_paths(mesh, |points| Self::through(points, mesh))
    }

    pub fn through(points: Vec<u32>, mesh: &Mesh) -> Self {
        let places = Vec::from_iter(points.iter().map(|&point| mesh.positions()[point as usize].as_dvec3()));
        let mut lengths = vec![0.0; places.len()];
        let mut length = 0.0;
        for ([from, to], own) in places.array_windows().zip(&mut lengths[1..]) {
            length += from.distance(*to);
            *own = length;
        }
        Self { points, places, lengths }
    }

    pub fn is_closed(&self) -> bool {
        is_closed(&self.points)
    }

    pub fn segments(&self) -> usize {
        self.points.len() - 1
    }

    pub fn length(&self) -> f64 {
        self.lengths[self.segments()]
    }

    /// On a closed route, the same place within the first round.
    pub fn wrapped(&self, metres: f64) -> f64 {
        if self.is_closed() && !(0.0..self.length()).contains(&metres) {
            metres.rem_euclid(self.length())
        } else {
            metres
        }
    }

    /// It stops at the ends.
    pub fn station(&self, metres: f64) -> Station {
        let segment = self.lengths.partition_point(|&own| own <= metres).clamp(1, self.segments()) - 1;
        let span = (self.lengths[segment + 1] - self.lengths[segment]).max(f64::MIN_POSITIVE);
        Station { segment, part: ((metres - self.lengths[segment]) / span).clamp(0.0, 1.0) }
    }

    pub fn position(&self, Station { segment, part }: Station) -> DVec3 {
        self.places[segment].lerp(self.places[segment + 1], part)
    }

    /// The points of the mesh that a station is a weighted sum of.
    pub fn mix(&self, Station { segment, part }: Station) -> [(u32, f32); 2] {
        [(self.points[segment], 1.0 - part as f32), (self.points[segment + 1], part as f32)]
    }

    /// The same as a share of a larger sum.
    pub fn share_of_mix(&self, station: Station, share: f64) -> [(u32, f32); 2] {
        self.mix(station).map(|(point, weight)| (point, weight * share as f32))
    }

    pub fn add_point(&self, rebuild: &mut Rebuild, station: Station) -> u32 {
        rebuild.mixed_point(self.position(station).as_vec3(), self.mix(station))
    }

    /// Those that a Sweep has along it.
    pub fn frames(&self, is_upright: bool) -> Frames {
        let positions = Vec::from_iter(self.places.iter().map(|place| place.as_vec3()));
        let last = if self.is_closed() { 0 } else { self.segments() as u32 };
        let along = Along::line(&positions, &Vec::from_iter((0..self.segments() as u32).chain([last])));
        let ups = ups(&along, self.is_closed(), is_upright);
        Frames(along.iter().zip(ups).map(|(along, up)| [along.tangent.as_dvec3(), up]).collect())
    }
}

/// For each point of a route.
pub struct Frames(Vec<[DVec3; 2]>);

impl Frames {
    /// The unit tangent, and the unit vector that is up there. Both turn evenly from point to point.
    pub fn at(&self, route: &Route, Station { segment, part }: Station) -> [DVec3; 2] {
        let [tangent, up] = [0, 1].map(|axis| self.0[segment][axis].lerp(self.0[segment + 1][axis], part));
        let tangent = tangent.normalize_or((route.places[segment + 1] - route.places[segment]).normalize());
        [tangent, up.reject_from_normalized(tangent).normalize_or(tangent.any_orthonormal_vector())]
    }
}

/// Adds a curve through new points, without those that are where the last was.
pub fn add_curve(rebuild: &mut Rebuild, mut points: Vec<u32>, is_closed: bool) {
    points.dedup_by_key(|point| rebuild.positions()[*point as usize]);
    if is_closed && let [first, .., last] = points[..] {
        if rebuild.positions()[first as usize] == rebuild.positions()[last as usize] {
            points.pop();
        }
        points.push(first);
    }
    rebuild.line(points);
}

/// The curves that `add` makes of each path of a mesh, across threads.
pub fn remake_curves(mesh: &Mesh, add: impl Fn(&mut Rebuild, Vec<u32>) + Sync) -> Result<Mesh> {
    let mut rebuild = Rebuild::new(mesh);
    let lists = outlines(mesh);
    rebuild.add_in_batches(lists.len(), lists_in_a_batch(lists), &|batch, some| {
        paths_of(mesh, some).for_each(|path| add(batch, path));
    });
    finish_curves(rebuild)
}

/// The curves that have been added, without any point that is on none.
pub fn finish_curves(rebuild: Rebuild) -> Result<Mesh> {
    without_loose_points(rebuild.finish()?.unlinked())
}
