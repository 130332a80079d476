//! Curves in space. Each is a polyline.

use crate::curves::polyline::{cubic, handles, through, through_positions};
use crate::values::turns::around_circle;
use glam::DVec3;
use nestwire_graph::parallel::filled;
use nestwire_graph::{Geometry, Kind, Result, Run, Source, kind};

pub fn kinds() -> Vec<Kind> {
    vec![
        Kind::source::<CurveLine>(),
        Kind::source::<CurveCircle>(),
        Kind::source::<Arc>(),
        Kind::source::<Helix>(),
        Kind::source::<Bezier>(),
    ]
}

/// `at` takes the share of the way, from 0 to 1.
fn curve(segments: u64, is_closed: bool, run: &Run, at: impl Fn(f64) -> DVec3 + Sync) -> Result<Geometry> {
    run.reserve(segments.saturating_add(1))?;
    let positions =
        filled(segments as usize + usize::from(!is_closed), |step| at(step as f64 / segments as f64).as_vec3());
    Ok(through_positions(positions, is_closed)?.into())
}

/// It runs from +X, counter-clockwise as seen from above. `degrees_at` and `height_at` take the share of the way.
fn curve_about_y(
    segments: u32,
    is_closed: bool,
    radius: f64,
    run: &Run,
    degrees_at: impl Fn(f64) -> f64 + Sync,
    height_at: impl Fn(f64) -> f64 + Sync,
) -> Result<Geometry> {
    run.reserve(u64::from(segments) + 1)?;
    let share = |step: usize| f64::from(step as u32) / f64::from(segments);
    let place = |step, (sin, cos): (f64, f64)| DVec3::new(cos * radius, height_at(share(step)), (0.0 - sin) * radius);
    let positions = around_circle(
        segments as usize + usize::from(!is_closed),
        |step| degrees_at(share(step)),
        |step, ratios| place(step, ratios).as_vec3(),
    );
    Ok(through_positions(positions, is_closed)?.into())
}

kind! {
    /// A straight curve.
    struct CurveLine {
        /// Its first point.
        #[port(measured_in("m"))]
        start: DVec3 = DVec3::ZERO,
        /// Its last point.
        #[port(measured_in("m"))]
        end: DVec3 = DVec3::Y,
        /// Its stretches.
        #[port(at_least(1))]
        segments: u32 = 1,
    }
}

impl Source for CurveLine {
    fn geometry(self, run: &mut Run) -> Result<Geometry> {
        curve(self.segments.into(), false, run, |share| self.start.lerp(self.end, share))
    }
}

kind! {
    /// A closed curve about Y.
    struct CurveCircle {
        /// From the centre.
        #[port(at_least(0), measured_in("m"))]
        radius: f64 = 1.0,
        /// Its stretches.
        #[port(at_least(3))]
        segments: u32 = 32,
    }
}

impl Source for CurveCircle {
    fn geometry(self, run: &mut Run) -> Result<Geometry> {
        curve_about_y(self.segments, true, self.radius, run, |share| 360.0 * share, |_| 0.0)
    }
}

kind! {
    /// A part of a circle about Y, counter-clockwise as seen from above.
    struct Arc {
        /// From the centre.
        #[port(at_least(0), measured_in("m"))]
        radius: f64 = 1.0,
        /// Where it starts, from +X.
        #[port(measured_in("°"))]
        start: f64 = 0.0,
        /// How far it runs.
        #[port(measured_in("°"))]
        angle: f64 = 90.0,
        /// Its stretches.
        #[port(at_least(1))]
        segments: u32 = 16,
    }
}

impl Source for Arc {
    fn geometry(self, run: &mut Run) -> Result<Geometry> {
        curve_about_y(self.segments, false, self.radius, run, |share| self.start + self.angle * share, |_| 0.0)
    }
}

kind! {
    /// A curve that winds up around Y, from +X at the height of its origin.
    struct Helix {
        /// From the axis.
        #[port(at_least(0), measured_in("m"))]
        radius: f64 = 1.0,
        /// Of its last point.
        #[port(measured_in("m"))]
        height: f64 = 2.0,
        /// Counter-clockwise as seen from above.
        turns: f64 = 2.0,
        /// Its stretches.
        #[port(at_least(1))]
        segments: u32 = 64,
    }
}

impl Source for Helix {
    fn geometry(self, run: &mut Run) -> Result<Geometry> {
        let degrees_at = |share: f64| 360.0 * self.turns * share;
        curve_about_y(self.segments, false, self.radius, run, degrees_at, |share| self.height * share)
    }
}

kind! {
    /// A smooth curve through its points.
    struct Bezier {
        /// What it passes through.
        #[port(measured_in("m"))]
        points: Vec<DVec3> = vec![DVec3::NEG_X, DVec3::new(0.0, 0.0, -0.5), DVec3::X],
        /// From each point to its onward handle. One that is zero or left out is chosen to suit the neighbours.
        #[port(measured_in("m"))]
        handles: Vec<DVec3> = Vec::new(),
        /// Whether it returns to the first point.
        closed: bool = false,
        /// The stretches from each point to the next.
        #[port(at_least(1))]
        segments: u32 = 12,
    }
}

impl Source for Bezier {
    fn geometry(self, run: &mut Run) -> Result<Geometry> {
        let Self { points, closed, .. } = &self;
        if points.len() < 2 {
            return Ok(through(self.points, false)?.into());
        }
        let spans = points.len() - usize::from(!closed);
        let handles = handles(points, &self.handles, *closed);
        curve(spans as u64 * u64::from(self.segments), *closed, run, |share| {
            let from = ((share * spans as f64) as usize).min(spans - 1);
            let to = (from + 1) % points.len();
            cubic(
                [points[from], points[from] + handles[from], points[to] - handles[to], points[to]],
                share * spans as f64 - from as f64,
            )
        })
    }
}
