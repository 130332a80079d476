//! Reading images and other geometry.

use super::FIELD_TYPES;
use super::target::{Sampled, Spaces, Target, face_of, realized};
use crate::copies::facing;
use crate::images::Sampler;
use crate::spatial::probe::{Hit, Probe, Ray};
use crate::topology::Axis;
use crate::values::turns::Turns;
use glam::{DVec3, Mat3, Vec3};
use nestwire_graph::field::{FieldInput, Implicit, Kernel, LANE, MakeField, Sample};
use nestwire_graph::{Chosen, Color, Error, Geometry, Kind, Moment, Result, Texture, TypeName, kind};
use std::sync::Arc;

pub fn kinds() -> Vec<Kind> {
    vec![
        Kind::function::<SampleImage>(),
        Kind::function::<Proximity>(),
        Kind::function::<Raycast>(),
        Kind::function::<AlignRotation>(),
    ]
}

kind! {
    /// The colour of an image at each element.
    struct SampleImage {
        /// The image, and how it repeats. Without one, all is white.
        texture: Option<Arc<Texture>> = None,
        /// Whether its pixels are numbers, as in a height map, rather than sRGB colours.
        linear: bool = false,
        /// Its X and Y say where, with (0, 0) at the top left. Wire the attribute `uv` here to follow that.
        #[port(or_else(Implicit::Position))]
        uv: FieldInput<DVec3> = FieldInput::all(DVec3::ZERO),
    } -> {
        /// The colour there.
        color: Color,
        /// The mean of its red, green and blue.
        value: f64,
        /// Its opacity.
        alpha: f64,
    }
}

impl MakeField for SampleImage {
    fn kernel(self, moment: &mut Moment) -> Result<Kernel<Self>> {
        let sampler = match &self.texture {
            Some(texture) if texture.image.is_some() => Some(
                Sampler::of(texture, moment.host().limits())
                    .ok_or_else(|| Error::refused("the image cannot be read as a PNG, a JPEG or a WebP"))?,
            ),
            _ => None,
        };
        Ok(Kernel::new(move |chunk, outputs| {
            let uvs = chunk.read(&self.uv);
            outputs.fill(|at| {
                let color = match &sampler {
                    Some(sampler) => sampler.at_uv(uvs.get(at).truncate(), !self.linear),
                    None => glam::Vec4::ONE,
                };
                (color, color.truncate().element_sum() / 3.0, color.w)
            });
        }))
    }
}

kind! {
    /// The nearest spot on other geometry: its faces, its curves or its loose points.
    struct Proximity {
        /// What to measure to, where it stands.
        target: Geometry = Geometry::default(),
        /// Where to measure from, in the object's own space.
        #[port(or_else(Implicit::Position), measured_in("m"))]
        from: FieldInput<DVec3> = FieldInput::all(DVec3::ZERO),
    } -> {
        /// In the world. It is zero without a target.
        distance: f64,
        /// That spot, in the object's own space.
        position: DVec3,
    }
}

impl MakeField for Proximity {
    fn kernel(self, moment: &mut Moment) -> Result<Kernel<Self>> {
        let probe = Probe::new(&realized(&self.target, moment)?);
        Ok(Kernel::new(move |chunk, outputs| {
            let Spaces { to_world, to_own } = Spaces::of(chunk.elements());
            let starts = chunk.read(&self.from);
            let walk = probe.walk();
            outputs.fill(|at| {
                let from = to_world.transform_point3(starts.get(at));
                let spot = walk.nearest_position(from).unwrap_or(from);
                (spot.distance(from), to_own.transform_point3(spot))
            });
        }))
    }
}

kind! {
    /// Where a ray from each element meets the faces of other geometry.
    struct Raycast {
        /// What to meet, where it stands.
        target: Geometry = Geometry::default(),
        /// Which way the rays go, in the object's own space.
        direction: FieldInput<DVec3> = FieldInput::all(DVec3::NEG_Y),
        /// How far they reach, in the world.
        #[port(measured_in("m"))]
        length: FieldInput<f64> = FieldInput::all(1000.0),
        /// Whether a ray that meets nothing is tried backward too, as for dropping things onto land.
        both_ways: bool = false,
        /// Where they start, in the object's own space.
        #[port(or_else(Implicit::Position), measured_in("m"))]
        from: FieldInput<DVec3> = FieldInput::all(DVec3::ZERO),
        /// What to read where they hit. It is worked out on the target.
        #[port(for_target())]
        field: FieldInput<Chosen> = FieldInput::all(Chosen::default()),
        /// Of that field.
        #[port(offering(FIELD_TYPES))]
        value_type as "type": TypeName = TypeName::Float,
        /// What it is worked out on.
        elements: Sampled = Sampled::Corners,
        /// How far they go before they can meet anything. A little lets them leave the target's own surface.
        #[port(at_least(0), measured_in("m"))]
        skip: f64 = 0.0,
    } -> {
        /// Whether the ray meets anything.
        hit: bool,
        /// Where, in the object's own space. Otherwise where it starts.
        position: DVec3,
        /// Of the face there, in the object's own space. Otherwise zero.
        normal: DVec3,
        /// In the world, and negative backward. Otherwise `length`.
        distance: f64,
        /// The `field` there. Otherwise zero.
        value: Chosen,
        /// The index of the face there. Otherwise -1.
        face: i64,
    }
}

impl MakeField for Raycast {
    fn kernel(self, moment: &mut Moment) -> Result<Kernel<Self>> {
        let Target { mesh, probe, values } =
            Target::new(&self.target, &self.field, self.elements, self.value_type, moment)?;
        let skip = self.skip as f32;
        let Self { from, direction, length, both_ways, .. } = self;
        Ok(Kernel::new(move |chunk, outputs| {
            let spaces = Spaces::of(chunk.elements());
            let starts = chunk.read(&from);
            let directions = chunk.read(&direction);
            let lengths = chunk.read(&length);
            let in_world = |at: usize| spaces.to_world.transform_point3(starts.get(at));
            let ray_at = |at: usize, sense: f32| {
                let direction = spaces.to_world.transform_vector3(directions.get(at)).normalize_or(Vec3::NAN) * sense;
                Ray { from: in_world(at) + direction * skip, direction, length: lengths.get(at) - skip }
            };
            let mut rays = Vec::from_iter((0..chunk.range().len()).map(|at| ray_at(at, 1.0)));
            let mut hits = probe.cast(&rays);
            let mut senses = [1.0; LANE];
            if both_ways {
                let turned = retry_misses(&probe, &mut rays, &mut hits, |at| ray_at(at, -1.0));
                turned.into_iter().for_each(|at| senses[at] = -1.0);
            }

            let wants_spot = [2, 4, 5].into_iter().any(|output| chunk.is_wanted(output));
            outputs.fill(|at| {
                let Some(hit) = hits[at] else {
                    return (false, starts.get(at), Vec3::ZERO, lengths.get(at), Sample::default(), -1);
                };
                let distance = skip + hit.distance;
                let position = spaces.to_own.transform_point3(in_world(at) + rays[at].direction * distance);
                if !wants_spot {
                    return (true, position, Vec3::ZERO, distance * senses[at], Sample::default(), -1);
                }
                let spot = probe.spot_of(&rays[at], hit);
                let normal = spaces.own_normal(spot.site.normal(mesh.positions()));
                (true, position, normal, distance * senses[at], values.at(&spot), face_of(&spot))
            });
        }))
    }
}

/// Casts another ray in the place of each that has met nothing. Returns which those are.
fn retry_misses(probe: &Probe, rays: &mut [Ray], hits: &mut [Option<Hit>], other: impl Fn(usize) -> Ray) -> Vec<usize> {
    let misses = Vec::from_iter((0..rays.len()).filter(|&at| hits[at].is_none()));
    let others = Vec::from_iter(misses.iter().map(|&at| other(at)));
    for ((&at, hit), ray) in misses.iter().zip(probe.cast(&others)).zip(others) {
        rays[at] = ray;
        hits[at] = hit;
    }
    misses
}

kind! {
    /// The rotation that turns an axis to a direction.
    struct AlignRotation {
        /// Where the axis is to point.
        direction: FieldInput<DVec3> = FieldInput::all(DVec3::Y),
        /// Which axis.
        axis: Axis = Axis::Y,
        /// Where Y leans, if X or Z is turned. Y itself is turned the shortest way.
        up: FieldInput<DVec3> = FieldInput::all(DVec3::Y),
    } -> {
        /// Degrees about X, then Y, then Z.
        rotation: DVec3,
    }
}

impl MakeField for AlignRotation {
    fn kernel(self, _: &mut Moment) -> Result<Kernel<Self>> {
        Ok(Kernel::<Self>::new(move |chunk, outputs| {
            let directions = chunk.read(&self.direction);
            let ups = chunk.read(&self.up);
            let turns = Turns::from_fn(chunk.range().len(), |at| {
                let direction = directions.get(at);
                let turn = match self.axis {
                    Axis::X => facing(direction, ups.get(at)),
                    Axis::Y => Mat3::from_quat(glam::Quat::from_rotation_arc(Vec3::Y, direction.normalize_or(Vec3::Y))),
                    Axis::Z => {
                        let frame = facing(direction, ups.get(at));
                        Mat3::from_cols(-frame.z_axis, frame.y_axis, frame.x_axis)
                    }
                };
                turn.as_dmat3()
            });
            outputs.lanes().copy_from_slice(&turns.angles(chunk.range().len(), |_| DVec3::ZERO));
        }))
    }
}
