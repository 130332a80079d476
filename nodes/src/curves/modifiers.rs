//! Modifiers of curves. They take an object's polylines, or if it has none, the outlines of its faces.

use crate::curves::{lathe, polyline, resample, separate_curves, sweep};
use crate::outlines::{FillRule, fill};
use glam::DVec3;
use nestwire_graph::field::FieldInput;
use nestwire_graph::placement::sin_cos;
use nestwire_graph::{Domain, Geometry, Kind, Modify, Result, Run, choice, kind};

pub fn kinds() -> Vec<Kind> {
    vec![
        Kind::modifier::<Resample>().working_in(40),
        Kind::modifier::<Sweep>().working_in(300),
        Kind::modifier::<Lathe>().working_in(300),
        Kind::modifier::<Fill>().working_in(320),
    ]
}

choice! {
    enum Spacing { Count, Length }
}

kind! {
    /// Gives each curve evenly spaced points. Its ends stay.
    struct Resample {
        /// Whether `count` or `length` says how many.
        by: Spacing = Spacing::Count,
        /// The points on each curve.
        #[port(at_least(2))]
        count: u32 = 16,
        /// From each point to the next, as near as fills the curve evenly.
        #[port(at_least(1e-9), measured_in("m"))]
        length: f64 = 0.1,
    }
}

impl Modify for Resample {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        let segments = |length: f64, is_closed: bool| match self.by {
            Spacing::Count => f64::from(self.count - u32::from(!is_closed)),
            Spacing::Length => (length / self.length).round(),
        };
        Ok(resample::resample(&separate_curves(geometry, run)?, segments, run)?.into())
    }
}

choice! {
    enum SweepUvs { Share, Length }
}

kind! {
    /// Carries a profile along the curves that it holds, twisting it as little as can be.
    struct Sweep {
        /// Curves or faces in XY, or flat in XZ, without their placement. Without any, a circle of radius 1.
        #[port(unplaced())]
        profile: Geometry = Geometry::default(),
        /// Scales the profile at each point.
        radius: FieldInput<f64> = FieldInput::all(1.0),
        /// Turns the profile at each point.
        #[port(measured_in("°"))]
        tilt: FieldInput<f64> = FieldInput::all(0.0),
        /// Whether the ends of a closed profile are closed.
        caps: bool = true,
        /// Whether the profile's Y leans up everywhere, as a rail's does.
        upright: bool = false,
        /// Share: each runs from 0 to 1, around the profile and along the path. Length: both count metres.
        uvs: SweepUvs = SweepUvs::Share,
        /// What the profile's closed curves enclose, as for a Fill.
        rule: FillRule = FillRule::Nested,
    }
}

impl Modify for Sweep {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        let circle = (0..16).map(|side| sin_cos(22.5 * f64::from(side))).map(|(sin, cos)| DVec3::new(cos, sin, 0.0));
        let profile =
            if self.profile.is_empty() { polyline::through(circle, true)? } else { run.realize(&self.profile)? };
        let mesh = separate_curves(geometry, run)?;
        let [radii, tilts] = [&self.radius, &self.tilt].map(|input| input.on(&run.elements(&mesh, Domain::Point)));
        let sweep = sweep::Sweep {
            profile: &profile,
            radii,
            tilts,
            has_caps: self.caps,
            is_upright: self.upright,
            has_uvs_by_length: self.uvs == SweepUvs::Length,
            rule: self.rule,
        };
        Ok(sweep.along(&mesh, run)?.into())
    }
}

kind! {
    /// Turns curves about Y into a surface. It is a solid if they are closed, or end on the axis.
    struct Lathe {
        /// Faces around Y.
        #[port(at_least(3))]
        segments: u32 = 32,
        /// How far they turn.
        #[port(within(-360, 360), measured_in("°"))]
        angle: f64 = 360.0,
        /// What closed curves enclose, as for a Fill.
        rule: FillRule = FillRule::Nested,
    }
}

impl Modify for Lathe {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        Ok(lathe::lathe(&separate_curves(geometry, run)?, self.segments, self.angle, self.rule, run)?.into())
    }
}

kind! {
    /// Fills what curves enclose, plane by plane. They may cross and touch.
    struct Fill {
        /// Nested: a curve within another is a hole, and curves that cross unite. The other two are as in SVG.
        rule: FillRule = FillRule::Nested,
    }
}

impl Modify for Fill {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        Ok(fill(&separate_curves(geometry, run)?, self.rule, run)?.into())
    }
}
