//! One curve of a Loft, with the stations that are joined to those of its neighbours.

use super::route::{Route, Station};
use glam::DVec3;

/// Matching takes time for each pair of a corner and a spare station. Curves with more are smooth, and need none.
const MOST_PAIRS: usize = 1 << 16;

pub struct Section<'a> {
    pub route: &'a Route,
    pub stations: Vec<Station>,
    is_reversed: bool,
}

impl<'a> Section<'a> {
    /// With `count` segments, of which the longer of its own get the more.
    pub fn of(route: &'a Route, count: usize) -> Self {
        let extra = (count - route.segments()) as f64;
        let extra_before = |at: usize| (extra * route.lengths[at] / route.length()).round() as usize;
        let mut stations = Vec::new();
        for segment in 0..route.segments() {
            let pieces = 1 + extra_before(segment + 1) - extra_before(segment);
            stations.extend((0..pieces).map(|piece| Station { segment, part: piece as f64 / pieces as f64 }));
        }
        if !route.is_closed() {
            stations.push(Station { segment: route.segments() - 1, part: 1.0 });
        }
        Self { route, stations, is_reversed: false }
    }

    /// A tip, where all of that many stations are in one place.
    pub fn at_start(route: &'a Route, count: usize) -> Self {
        Self { route, stations: vec![Station { segment: 0, part: 0.0 }; count], is_reversed: false }
    }

    pub fn place(&self, at: usize) -> DVec3 {
        self.route.position(self.stations[at % self.stations.len()])
    }

    pub fn centre(&self) -> DVec3 {
        (0..self.stations.len()).map(|at| self.place(at)).sum::<DVec3>() / self.stations.len() as f64
    }

    /// Twice its area, along the normal that it runs counter-clockwise about.
    pub fn area(&self) -> DVec3 {
        let from_first = |at: usize| self.place(at) - self.place(0);
        (1..self.stations.len()).map(|at| from_first(at).cross(from_first(at + 1))).sum()
    }

    pub fn suit_to(&mut self, earlier: &Self) {
        let count = self.stations.len();
        if !self.route.is_closed() {
            if (self.place(count - 1) - self.place(0)).dot(earlier.place(count - 1) - earlier.place(0)) < 0.0 {
                self.stations.reverse();
                self.is_reversed = true;
            }
            return;
        }
        // Both are to wind the same way about the line from one to the other. If they lie in one plane, about that.
        let shift = self.centre() - earlier.centre();
        let [own, other] = [self.area(), earlier.area()];
        let about_line = own.dot(shift) * other.dot(shift);
        let is_level = about_line.abs() <= 1e-3 * own.length() * other.length() * shift.length_squared();
        if (if is_level { own.dot(other) } else { about_line }) < 0.0 {
            self.stations[1..].reverse();
            self.is_reversed = true;
        }
        let misfit = |start: usize| {
            let tried = (0..count).step_by(count.div_ceil(16));
            tried.map(|at| (self.place(start + at) - shift).distance_squared(earlier.place(at))).sum::<f64>()
        };
        let best = (0..count).map(|start| (misfit(start), start)).min_by(|a, b| a.0.total_cmp(&b.0));
        self.stations.rotate_left(best.map_or(0, |(_, start)| start));
    }

    /// Divides its segments anew, so that each of its own points meets the nearest station of a neighbour.
    pub fn match_corners(&mut self, other: &Self, may_turn: bool) {
        let count = self.stations.len();
        let is_own = |at: &usize| self.stations[*at].part % 1.0 == 0.0;
        let own = Vec::from_iter((0..count).filter(is_own));
        let extra = count - own.len();
        if extra == 0 || own.len() * extra > MOST_PAIRS {
            return;
        }
        let [places, others] = [&*self, other].map(Self::outline);
        let misfit = |corner: usize, at: usize| places[own[corner]].distance_squared(others[at % count]);
        let is_closed = self.route.is_closed();
        let starts = if is_closed && may_turn { 0..count } else { 0..1 };
        let start = starts.min_by(|&a, &b| misfit(0, a).total_cmp(&misfit(0, b))).unwrap_or(0);
        let mut meetings = in_order(own.len(), extra, is_closed, |corner, at| misfit(corner, start + at));
        meetings.push(count);

        let mut stations = Vec::with_capacity(count);
        for (corner, &[from, to]) in meetings.array_windows().enumerate() {
            stations.push(self.stations[own[corner]]);
            let along =
                |at: usize| other.place(start + at).distance(other.place(start + at + 1)).max(f64::MIN_POSITIVE);
            let length: f64 = (from..to).map(along).sum();
            let mut passed = 0.0;
            for at in from..to - 1 {
                passed += along(at);
                stations.push(self.onward(self.stations[own[corner]], passed / length));
            }
        }
        stations.rotate_right(start);
        self.stations = stations;
    }

    /// A share of the way from one of its own points to the next.
    fn onward(&self, corner: Station, share: f64) -> Station {
        let point = corner.segment + corner.part as usize;
        if self.is_reversed {
            Station { segment: (point + self.route.segments() - 1) % self.route.segments(), part: 1.0 - share }
        } else {
            Station { segment: point, part: share }
        }
    }

    /// Its stations within the box around them, so that sections of other sizes and proportions compare.
    fn outline(&self) -> Vec<DVec3> {
        let places = || (0..self.stations.len()).map(|at| self.place(at));
        let [low, high] = [places().fold(DVec3::MAX, DVec3::min), places().fold(DVec3::MIN, DVec3::max)];
        let size = (high - low).max(DVec3::splat(0.1 * low.distance(high)));
        places().map(|place| (place - low.midpoint(high)) / size).collect()
    }
}

/// For each corner a later station than the last has, with the least misfit in all. The first gets the first, and on an
/// open curve the last gets the last. It is dynamic programming over how many of the `extra` stations lie before.
fn in_order(corners: usize, extra: usize, is_closed: bool, misfit: impl Fn(usize, usize) -> f64) -> Vec<usize> {
    let mut costs = vec![Vec::from_iter((0..=extra).map(|before| if before == 0 { 0.0 } else { f64::INFINITY }))];
    for corner in 1..corners {
        let mut least = f64::INFINITY;
        let cost = |(before, earlier): (usize, &f64)| {
            least = least.min(*earlier);
            least + misfit(corner, corner + before)
        };
        costs.push(costs[corner - 1].iter().enumerate().map(cost).collect());
    }
    let mut stations = vec![0; corners];
    let mut before = extra;
    for corner in (0..corners).rev() {
        if is_closed || corner < corners - 1 {
            before = (0..=before).min_by(|&a, &b| costs[corner][a].total_cmp(&costs[corner][b])).unwrap_or(0);
        }
        stations[corner] = corner + before;
    }
    stations
}
