//! Smooth curves from polylines: centripetal Catmull-Rom splines through their points, or cubic B-splines near them.
//!
//! Guarantee: the ends stay, and a closed curve stays closed. A spline through the points makes no loop or cusp
//! between two of them, however unevenly they are spaced.

use super::polyline::{cubic, outlines};
use super::route::{Route, Station, add_curve, remake_curves};
use super::separate_curves;
use glam::DVec3;
use nestwire_graph::{Geometry, Modify, Result, Run, choice, kind};

choice! {
    pub enum Fit { Through, Near, Straight }
}

kind! {
    /// Makes each curve smooth, with its points as the controls.
    pub struct Spline {
        /// Through passes through them. Near is rounder, and stays within them. Straight only divides each segment.
        fit: Fit = Fit::Through,
        /// The stretches from each point to the next.
        #[port(at_least(1))]
        segments: u32 = 8,
    }
}

impl Modify for Spline {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        let mesh = separate_curves(geometry, run)?;
        let controls = (outlines(&mesh).corners().len() + mesh.faces().len()) as u64;
        run.reserve(controls.saturating_mul(self.segments.into()))?;
        let smooth = remake_curves(&mesh, |rebuild, path| {
            let route = Route::through(path, &mesh);
            let mut points = Vec::new();
            for segment in 0..route.segments() {
                let controls = self.fit.bezier(&route.places, segment, route.is_closed());
                let has_end = !route.is_closed() && segment + 1 == route.segments();
                for step in 0..u64::from(self.segments) + u64::from(has_end) {
                    let part = step as f64 / f64::from(self.segments);
                    points.push(
                        rebuild.mixed_point(cubic(controls, part).as_vec3(), route.mix(Station { segment, part })),
                    );
                }
            }
            add_curve(rebuild, points, route.is_closed());
        });
        Ok(smooth?.into())
    }
}

impl Fit {
    /// One segment of some places as a cubic Bézier curve. If they are closed, the last is the first again.
    pub fn bezier(self, places: &[DVec3], segment: usize, is_closed: bool) -> [DVec3; 4] {
        let from = places[segment];
        let to = places[segment + 1];
        // Beyond an open end, the curve goes straight on.
        let before = match segment {
            0 if is_closed => places[places.len() - 2],
            0 => 2.0 * from - to,
            _ => places[segment - 1],
        };
        let after = places.get(segment + 2).copied().unwrap_or(if is_closed { places[1] } else { 2.0 * to - from });
        let thirds = [1.0, 2.0].map(|third| from.lerp(to, third / 3.0));
        match self {
            Self::Through => [from, from + handle([before, from, to]), to + handle([after, to, from]), to],
            Self::Near => [(before + 4.0 * from + to) / 6.0, thirds[0], thirds[1], (from + 4.0 * to + after) / 6.0],
            Self::Straight => [from, thirds[0], thirds[1], to],
        }
    }
}

/// From the middle one of three points toward the last. Each segment takes as long as the root of its length.
fn handle([before, own, after]: [DVec3; 3]) -> DVec3 {
    let coming = before.distance(own).sqrt();
    let going = own.distance(after).sqrt();
    if coming == 0.0 || going == 0.0 {
        return (after - own) / 3.0;
    }
    ((own - before) / coming - (after - before) / (coming + going) + (after - own) / going) * going / 3.0
}
