//! Where curves start and end. A field is read on the first point of each.

use super::polyline::{distinct, is_closed};
use super::route::{By, Route, add_curve, remake_curves};
use super::separate_curves;
use nestwire_graph::field::FieldInput;
use nestwire_graph::geometry::Rebuild;
use nestwire_graph::{Domain, Geometry, Modify, Result, Run, kind};

kind! {
    /// Keeps a part of each curve. Animate `end` to make curves grow.
    pub struct Trim {
        /// Where the part starts, as read on each curve's first point.
        start: FieldInput<f64> = FieldInput::all(0.0),
        /// Where it ends. Before the start, nothing is left of an open curve, and a closed one is kept past its joint.
        end: FieldInput<f64> = FieldInput::all(1.0),
        /// Whether those are shares of each curve, or metres.
        by: By = By::Share,
    }
}

impl Modify for Trim {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        let mesh = separate_curves(geometry, run)?;
        let points = run.elements(&mesh, Domain::Point);
        let ends = [&self.start, &self.end].map(|input| input.on(&points));
        let trimmed = remake_curves(&mesh, |rebuild, path| {
            let route = Route::through(path, &mesh);
            let [start, end] = ends.each_ref().map(|all| self.by.metres(all[route.points[0] as usize], &route));
            let may_pass_joint = route.is_closed() && start < end && end - start < route.length();
            let [start, end] = [start, end].map(|metres| if may_pass_joint { route.wrapped(metres) } else { metres });
            let [start, end] = [start, end].map(|metres| metres.clamp(0.0, route.length()));
            let mut kept = Vec::with_capacity(route.points.len() + 2);
            if start < end {
                add_part(rebuild, &route, [start, end], &mut kept);
            } else if start > end && route.is_closed() {
                add_part(rebuild, &route, [start, route.length()], &mut kept);
                add_part(rebuild, &route, [0.0, end], &mut kept);
            }
            add_curve(rebuild, kept, route.is_closed() && end - start == route.length());
        });
        Ok(trimmed?.into())
    }
}

fn add_part(rebuild: &mut Rebuild, route: &Route, [start, end]: [f64; 2], kept: &mut Vec<u32>) {
    // A point that is nearer to an end than its share can tell would leave a segment without a direction.
    let slack = f64::from(f32::EPSILON) * route.length();
    kept.push(route.add_point(rebuild, route.station(start)));
    let [first, last] = [start + slack, end - slack].map(|metres| route.lengths.partition_point(|&own| own < metres));
    kept.extend(rebuild.copy_points(&route.points[first..last.max(first)]));
    kept.push(route.add_point(rebuild, route.station(end)));
}

kind! {
    /// Makes curves run the other way. Their points are numbered anew, from the new start.
    pub struct Reverse {
        /// The curves on whose first point this is a half or more.
        mask: FieldInput<f64> = FieldInput::all(1.0),
    }
}

impl Modify for Reverse {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        rejoined(geometry, &self.mask, run, |path, is_chosen| {
            if is_chosen {
                path.reverse();
            }
            is_closed(path)
        })
    }
}

kind! {
    /// Closes curves with a straight line, or opens them by taking their last one away.
    pub struct CloseCurves {
        /// Those on whose first point this is a half or more are closed, and the others are open.
        closed: FieldInput<f64> = FieldInput::all(1.0),
    }
}

impl Modify for CloseCurves {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        rejoined(geometry, &self.closed, run, |path, is_chosen| is_chosen && distinct(path).len() > 2)
    }
}

/// `change` may put a path in another order, and says whether it is to be closed.
fn rejoined(
    geometry: &Geometry,
    mask: &FieldInput<f64>,
    run: &Run,
    change: fn(&mut [u32], bool) -> bool,
) -> Result<Geometry> {
    let mesh = separate_curves(geometry, run)?;
    let is_chosen = mask.selected(&run.elements(&mesh, Domain::Point));
    let changed = remake_curves(&mesh, |rebuild, mut path| {
        let is_chosen = is_chosen[path[0] as usize];
        let closes = change(&mut path, is_chosen);
        let points = rebuild.copy_points(distinct(&path));
        rebuild.line(points.clone().chain(closes.then_some(points.start)));
    });
    Ok(changed?.into())
}
