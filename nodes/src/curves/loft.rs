//! A surface through curves.
//!
//! Each section gets as many points as the one with the most, by dividing its segments, so it keeps its corners.
//! Guarantee: closed sections with caps give a closed surface that faces outward, whichever way each of them runs.

use super::as_curves;
use super::bands::{Bands, finish_bands};
use super::polyline::cubic;
use super::route::Route;
use super::section::Section;
use super::spline::Fit;
use crate::solids::together;
use glam::{DVec3, Vec2};
use nestwire_graph::geometry::Rebuild;
use nestwire_graph::{Combine, Error, Geometry, Mesh, Result, Run, kind};

kind! {
    /// Makes one surface through all the curves that it holds, in their order. The first object gets it. A point
    /// at either end is a tip.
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

impl Combine for Loft {
    fn combine(self, operands: &[Geometry], run: &mut Run) -> Result<Geometry> {
        let all = together(operands);
        let mesh = as_curves(&all, run)?;
        let routes = Route::all(&mesh);
        let tips = tips(operands, &mesh);
        if routes.is_empty() || routes.len() + tips.iter().flatten().count() < 2 {
            if !all.is_empty() {
                run.warn("it needs two curves or more");
            }
            return Ok(all);
        }
        let are_rings = routes[0].is_closed();
        if let Some(odd) = routes.iter().position(|route| route.is_closed() != are_rings) {
            let [closed, open] = if are_rings { [0, odd] } else { [odd, 0] };
            return Err(Error::refused(format_args!(
                "curve {closed} is closed or has ends that meet, and curve {open} is open; a CloseCurves makes them alike"
            )));
        }
        let count = routes.iter().map(Route::segments).max().unwrap_or(0);
        run.reserve(((routes.len() as u64 + 2) * 2 * (count as u64 + 1)).saturating_mul(self.segments.into()))?;
        let mut sections = self.sections(&routes, count);
        let [first, last] =
            tips.each_ref().map(|tip| Some(Section::at_start(tip.as_ref()?, sections[0].stations.len())));
        sections.splice(..0, first);
        sections.extend(last);
        if are_rings && !face_outward(&mut sections) && self.caps && !self.returns(&sections) {
            run.warn(
                "two curves in a row lie in one plane or lead back, so it is no solid; a hole counts as a curve too",
            );
        }

        let mut rebuild = Rebuild::new(&mesh);
        let mut bands = Bands::new(&mut rebuild);
        let rings = self.add_rings(&mut bands, &sections);
        let path = Vec::from_iter((0..=count as u32).map(|at| at % rings[0].len() as u32));
        let shares = |count: usize| Vec::from_iter((0..count).map(|at| at as f32 / (count - 1) as f32));
        bands.add_sides(&rings, &path, &shares(path.len()), &shares(rings.len()));
        if self.caps && are_rings && !self.returns(&sections) {
            let around = (0..count).map(|at| Vec2::from_angle(std::f32::consts::TAU * at as f32 / count as f32));
            bands.add_caps(&rings, &path[..count], &Vec::from_iter(around.map(|way| 0.5 + 0.5 * way)));
        }
        let uvs = bands.uvs;
        Ok(finish_bands(rebuild, uvs)?.into())
    }
}

/// For the first and for the last operand, the place that all its points are in, if there is one.
fn tips(operands: &[Geometry], mesh: &Mesh) -> [Option<Route>; 2] {
    let tip = |operand: Option<&Geometry>, point: usize| {
        let mut places = operand?.copies().flat_map(|copy| copy.positions());
        let first = places.next()?;
        let is_there = mesh.positions().get(point) == Some(&first.as_vec3());
        (is_there && places.all(|place| place == first)).then(|| Route::through(vec![point as u32; 2], mesh))
    };
    [tip(operands.first(), 0), tip(operands.last(), mesh.positions().len().saturating_sub(1))]
}

/// Returns whether each closed section lies ahead of the one before.
fn face_outward(sections: &mut [Section]) -> bool {
    let advance = |[from, to]: &[Section; 2]| (from.area() + to.area()).dot(to.centre() - from.centre());
    let advances = Vec::from_iter(sections.array_windows().map(advance));
    let sum: f64 = advances.iter().sum();
    if sum < 0.0 {
        sections.iter_mut().for_each(|section| section.stations[1..].reverse());
    }
    advances.iter().all(|advance| advance * sum > 0.0)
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
        let richest = routes.iter().position(|route| route.segments() == count).unwrap_or(0);
        let onward = (richest + 1..routes.len()).map(|at| [at, at - 1]);
        for pair in onward.chain((0..richest).rev().map(|at| [at, at + 1])) {
            if let Ok([section, done]) = sections.get_disjoint_mut(pair) {
                section.match_corners(done, self.untwist);
            }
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
                let weighted = |section: &Section, share| section.route.share_of_mix(section.stations[at], share);
                let mix = weighted(in_order[span], 1.0 - part).into_iter().chain(weighted(in_order[span + 1], part));
                bands.rebuild.mixed_point(cubic(self.fit.bezier(rail, span, returns), part).as_vec3(), mix)
            };
            let is_tip = part % 1.0 == 0.0 && in_order[span + part as usize].route.length() == 0.0;
            let mut ring =
                Vec::from_iter(rails.iter().enumerate().take(if is_tip { 1 } else { rails.len() }).map(add_point));
            ring.resize(rails.len(), ring[0]);
            rings.push(ring);
        }
        if returns {
            rings.push(rings[0].clone());
        }
        rings
    }
}
