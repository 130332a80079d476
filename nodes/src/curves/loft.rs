//! A surface through curves.
//!
//! Each section gets as many points as the one with the most, by dividing its segments, so it keeps its corners.
//! Guarantee: closed sections with caps give a closed surface that faces outward, whichever way each of them runs.

use super::as_curves;
use super::bands::Bands;
use super::polyline::cubic;
use super::route::{Route, Station};
use super::spline::Fit;
use crate::health::warn_of_faults;
use glam::{DAffine3, DVec3, Vec2};
use nestwire_graph::{Combine, Error, Geometry, Result, Run, kind};

kind! {
    /// Makes one surface through all the curves that it holds, in their order. The first object gets it.
    pub struct Loft {
        /// The rows of faces from each curve to the next.
        #[port(at_least(1))]
        segments: u32 = 1,
        /// How those rows run, as for a Spline.
        fit: Fit = Fit::Through,
        /// Whether it returns from the last curve to the first.
        closed: bool = false,
        /// Whether its ends are closed, if the curves are.
        caps: bool = true,
        /// Whether each curve is turned and reversed to suit the one before. Otherwise their starts are joined.
        untwist: bool = true,
    }
}

/// The places on one curve that the surface passes through.
struct Section<'a> {
    route: &'a Route,
    stations: Vec<Station>,
}

impl Combine for Loft {
    fn combine(self, operands: &[Geometry], run: &mut Run) -> Result<Geometry> {
        let all = Geometry::instances(operands.iter().map(|operand| (operand.clone(), DAffine3::IDENTITY)));
        let mesh = as_curves(&all, run)?;
        let routes = Route::all(&mesh);
        if routes.len() < 2 {
            if !all.is_empty() {
                run.warn("it needs two curves or more");
            }
            return Ok(all);
        }
        let are_rings = routes[0].is_closed();
        if routes.iter().any(|route| route.is_closed() != are_rings) {
            return Err(Error::refused(
                "one of its curves is open and another is closed; a CloseCurves makes them alike",
            ));
        }
        let count = routes.iter().map(Route::segments).max().unwrap_or(0);
        run.reserve((routes.len() as u64 * 2 * (count as u64 + 1)).saturating_mul(self.segments.into()))?;
        let sections = self.sections(&routes, count);

        let mut bands = Bands::new(&mesh);
        let rings = self.add_rings(&mut bands, &sections);
        let path = Vec::from_iter((0..=count as u32).map(|at| at % rings[0].len() as u32));
        let shares = |count: usize| Vec::from_iter((0..count).map(|at| at as f32 / (count - 1) as f32));
        bands.add_sides(&rings, &path, &shares(path.len()), &shares(rings.len()));
        if self.caps && are_rings && !self.returns(&sections) {
            let around = (0..count).map(|at| Vec2::from_angle(std::f32::consts::TAU * at as f32 / count as f32));
            bands.add_caps(&rings, &path[..count], &Vec::from_iter(around.map(|way| 0.5 + 0.5 * way)));
        }
        let surface = bands.finish()?;
        if self.caps && are_rings {
            warn_of_faults(&surface, "it joins all curves one after another, also the holes of an outline", run);
        }
        Ok(surface.into())
    }
}

impl Loft {
    fn returns(&self, sections: &[Section]) -> bool {
        self.closed && sections.len() > 2
    }

    fn sections<'a>(&self, routes: &'a [Route], count: usize) -> Vec<Section<'a>> {
        let mut sections = Vec::from_iter(routes.iter().map(|route| Section::of(route, count)));
        if self.untwist {
            for at in 1..sections.len() {
                let (earlier, later) = sections.split_at_mut(at);
                later[0].suit_to(&earlier[at - 1]);
            }
        }
        let advance = |[from, to]: &[Section; 2]| (from.area() + to.area()).dot(to.centre() - from.centre());
        if routes[0].is_closed() && sections.array_windows().map(advance).sum::<f64>() < 0.0 {
            sections.iter_mut().for_each(|section| section.stations[1..].reverse());
        }
        sections
    }

    fn add_rings(&self, bands: &mut Bands, sections: &[Section]) -> Vec<Vec<u32>> {
        let returns = self.returns(sections);
        let in_order = Vec::from_iter(sections.iter().chain(returns.then_some(&sections[0])));
        let spans = in_order.len() - 1;
        let rails = Vec::from_iter(
            (0..sections[0].stations.len()).map(|at| Vec::from_iter(in_order.iter().map(|own| own.place(at)))),
        );
        let steps = self.segments as usize;
        let mut rings = Vec::new();
        for row in 0..spans * steps + usize::from(!returns) {
            let span = (row / steps).min(spans - 1);
            let part = (row - span * steps) as f64 / steps as f64;
            let add_point = |(at, rail): (usize, &Vec<DVec3>)| {
                let weighted = |section: &Section, factor: f64| {
                    section.route.mix(section.stations[at]).map(|(point, weight)| (point, weight * factor as f32))
                };
                let mix = weighted(in_order[span], 1.0 - part).into_iter().chain(weighted(in_order[span + 1], part));
                bands.rebuild.mixed_point(cubic(self.fit.bezier(rail, span, returns), part).as_vec3(), mix)
            };
            rings.push(Vec::from_iter(rails.iter().enumerate().map(add_point)));
        }
        if returns {
            rings.push(rings[0].clone());
        }
        rings
    }
}

impl<'a> Section<'a> {
    /// With `count` segments, of which the longer of its own get the more.
    fn of(route: &'a Route, count: usize) -> Self {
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
        Self { route, stations }
    }

    fn place(&self, at: usize) -> DVec3 {
        self.route.position(self.stations[at % self.stations.len()])
    }

    fn centre(&self) -> DVec3 {
        (0..self.stations.len()).map(|at| self.place(at)).sum::<DVec3>() / self.stations.len() as f64
    }

    /// Twice its area, along the normal that it runs counter-clockwise about.
    fn area(&self) -> DVec3 {
        let from_first = |at: usize| self.place(at) - self.place(0);
        (1..self.stations.len()).map(|at| from_first(at).cross(from_first(at + 1))).sum()
    }

    fn suit_to(&mut self, earlier: &Self) {
        let count = self.stations.len();
        if !self.route.is_closed() {
            if (self.place(count - 1) - self.place(0)).dot(earlier.place(count - 1) - earlier.place(0)) < 0.0 {
                self.stations.reverse();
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
        }
        let misfit = |start: usize| {
            let tried = (0..count).step_by(count.div_ceil(16));
            tried.map(|at| (self.place(start + at) - shift).distance_squared(earlier.place(at))).sum::<f64>()
        };
        let best = (0..count).map(|start| (misfit(start), start)).min_by(|a, b| a.0.total_cmp(&b.0));
        self.stations.rotate_left(best.map_or(0, |(_, start)| start));
    }
}
