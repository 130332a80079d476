//! Bending an object along a curve: one of its axes becomes the distance along that, and the other two its frame.
//!
//! Guarantee: along a straight line on that axis from the origin, nothing moves.

use super::route::Route;
use crate::deform::deform;
use crate::topology::Axis;
use nestwire_graph::field::FieldInput;
use nestwire_graph::{Geometry, Modify, Result, Run, kind};

kind! {
    /// Bends each object along a curve. Beyond the ends it goes straight on, and round a closed curve again.
    pub struct FollowCurve {
        /// The first of these curves, where it stands.
        curve: Geometry = Geometry::default(),
        /// The object's axis that is laid along it.
        axis: Axis = Axis::X,
        /// How far along the curve the object's origin is.
        #[port(measured_in("m"))]
        start: f64 = 0.0,
        /// Whether the object is stretched from one end of the curve to the other, before `start` slides it.
        stretch: bool = false,
        /// Whether it leans up everywhere, as a road does. Otherwise it twists as little as it can.
        upright: bool = false,
        /// The share of the effect that each point gets.
        mask: FieldInput<f64> = FieldInput::all(1.0),
    }
}

impl Modify for FollowCurve {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        let Some(route) = Route::all(&run.realize(&self.curve)?).into_iter().next() else {
            run.warn("wire a curve to `curve`");
            return Ok(geometry.clone());
        };
        let mesh = run.realize(geometry)?;
        let [low, high] = mesh.bounds().map(|corner| f64::from(corner[self.axis as usize]));
        let (origin, scale) =
            if self.stretch && high > low { (low, route.length() / (high - low)) } else { (0.0, 1.0) };
        let frames = route.frames(self.upright);
        deform(&mesh, &self.mask, run, |_, position| {
            let own = position.as_dvec3();
            let metres = route.wrapped(self.start + (own[self.axis as usize] - origin) * scale);
            let station = route.station(metres);
            let [tangent, up] = frames.at(&route, station);
            let beside = match self.axis {
                Axis::X => up * own.y + tangent.cross(up) * own.z,
                Axis::Y => up.cross(tangent) * own.x - up * own.z,
                Axis::Z => up.cross(tangent) * own.x + up * own.y,
            };
            let beyond = metres - metres.clamp(0.0, route.length());
            (route.position(station) + tangent * beyond + beside).as_vec3()
        })
    }
}
