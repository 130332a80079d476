//! Any field of other curves, at a place along one of them.

use super::FIELD_TYPES;
use super::target::{Sampled, Spaces, Values, realized};
use crate::copies::facing;
use crate::curves::route::{By, Route};
use crate::spatial::probe::{Site, Spot};
use glam::{DVec3, Mat3, Vec3};
use nestwire_graph::field::{FieldInput, Kernel, MakeField, Sample};
use nestwire_graph::parallel::Derived;
use nestwire_graph::trig::angles;
use nestwire_graph::{Chosen, Geometry, Moment, Result, TypeName, kind};

kind! {
    /// A place along a curve of other geometry, and a field there. With single inputs, it carries an object along.
    pub struct SampleCurve {
        /// The curves, where they stand in the world.
        target: Geometry = Geometry::default(),
        /// It is worked out on the target's points.
        #[port(for_target())]
        field: FieldInput<Chosen> = FieldInput::all(Chosen::default()),
        /// Of the field.
        #[port(offering(FIELD_TYPES))]
        value_type as "type": TypeName = TypeName::Float,
        /// How far along. It stops at the ends, and goes round a closed curve again.
        at: FieldInput<f64> = FieldInput::all(0.0),
        /// Whether that is a share of the curve, or metres.
        by: By = By::Share,
        /// Which curve, from 0. It wraps around.
        curve: FieldInput<i64> = FieldInput::all(0),
    } -> {
        /// The field there.
        value: Chosen,
        /// That place, in the object's own space. As a single value it is in the world, like the next three.
        position: DVec3,
        /// The unit direction of the curve.
        tangent: DVec3,
        /// Square to that, and twisting as little as it can: the Y of a Sweep's profile.
        up: DVec3,
        /// What turns X to the tangent, and Y to `up`.
        rotation: DVec3,
        /// Of the whole curve, in the world.
        length: f64,
    }
}

impl MakeField for SampleCurve {
    fn kernel(self, moment: &mut Moment) -> Result<Kernel<Self>> {
        let mesh = realized(&self.target, moment)?;
        let values = Values::on(&mesh, &self.field, Sampled::Points, self.value_type, moment)?;
        let routes = Route::all(&mesh);
        let frames = Vec::from_iter(routes.iter().map(|_| Derived::default()));
        if routes.is_empty() && !self.target.is_empty() {
            moment.warn("the target has no curves");
        }
        let Self { at: place, by, curve, .. } = self;
        Ok(Kernel::new(move |chunk, outputs| {
            let spaces = Spaces::of(chunk.elements());
            let places = chunk.read(&place);
            let curves = chunk.read(&curve);
            let wants_frame = (2..5).any(|output| chunk.is_wanted(output));
            outputs.fill(|at| {
                let Some(number) = curves.get(at).checked_rem_euclid(routes.len() as i64) else {
                    return (Sample::default(), Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::ZERO, 0.0);
                };
                let route = &routes[number as usize];
                let station = route.station(route.wrapped(by.metres(places.get(at), route)));
                let [(from, first), (to, second)] = route.mix(station);
                let spot = Spot { site: Site::bare([from, to, to]), weights: [first, second, 0.0], ..Spot::default() };
                let mut turn = Mat3::IDENTITY;
                if wants_frame {
                    let axes = frames[number as usize].get_or_init(|| route.frames(false)).at(route, station);
                    let [tangent, up] = axes.map(|axis| spaces.to_own.transform_vector3(axis.as_vec3()));
                    turn = facing(tangent, up);
                }
                let rotation = if chunk.is_wanted(4) { angles(&turn.as_dmat3(), DVec3::ZERO) } else { DVec3::ZERO };
                (
                    values.at(&spot),
                    spaces.to_own.transform_point3(route.position(station).as_vec3()),
                    turn.x_axis,
                    turn.y_axis,
                    rotation.as_vec3(),
                    route.length() as f32,
                )
            });
        }))
    }
}
