//! Reading images and other geometry.

use crate::copies::facing;
use crate::images::Sampler;
use crate::spatial::probe::Probe;
use crate::topology::Axis;
use glam::{DVec3, Mat3, Vec3};
use nestwire_graph::field::{FieldInput, Implicit, Kernel, MakeField};
use nestwire_graph::memory::check_room;
use nestwire_graph::placement::angles;
use nestwire_graph::{Color, Error, Geometry, Kind, Limit, Moment, Result, Texture, kind};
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
        let probe = probe_of(&self.target, moment)?;
        Ok(Kernel::new(move |chunk, outputs| {
            let to_world = chunk.elements().to_world();
            let to_own = to_world.inverse();
            let starts = chunk.read(&self.from);
            outputs.fill(|at| {
                let from = to_world.transform_point3(starts.get(at));
                let spot = probe.nearest(from).map_or(from, |(spot, _)| spot);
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
    } -> {
        /// Whether the ray meets anything.
        hit: bool,
        /// Where, in the object's own space. Otherwise where it starts.
        position: DVec3,
        /// Of the face there, in the object's own space. Otherwise zero.
        normal: DVec3,
        /// In the world, and negative backward. Otherwise `length`.
        distance: f64,
    }
}

impl MakeField for Raycast {
    fn kernel(self, moment: &mut Moment) -> Result<Kernel<Self>> {
        let probe = probe_of(&self.target, moment)?;
        let senses: &[f32] = if self.both_ways { &[1.0, -1.0] } else { &[1.0] };
        Ok(Kernel::new(move |chunk, outputs| {
            let to_world = chunk.elements().to_world();
            let to_own = to_world.inverse();
            let starts = chunk.read(&self.from);
            let directions = chunk.read(&self.direction);
            let lengths = chunk.read(&self.length);
            outputs.fill(|at| {
                let from = to_world.transform_point3(starts.get(at));
                let cast = |&sense: &f32| {
                    let direction = to_world.transform_vector3(directions.get(at)).try_normalize()? * sense;
                    let (distance, normal) = probe.cast(from, direction, lengths.get(at))?;
                    let position = to_own.transform_point3(from + direction * distance);
                    let normal = (to_world.matrix3.transpose() * normal).normalize_or_zero();
                    Some((true, position, normal, distance * sense))
                };
                senses.iter().find_map(cast).unwrap_or((false, starts.get(at), Vec3::ZERO, lengths.get(at)))
            });
        }))
    }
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
        Ok(Kernel::new(move |chunk, outputs| {
            let directions = chunk.read(&self.direction);
            let ups = chunk.read(&self.up);
            outputs.fill(|at| {
                let direction = directions.get(at);
                let frame = facing(direction, ups.get(at));
                let turn = match self.axis {
                    Axis::X => frame,
                    Axis::Y => Mat3::from_quat(glam::Quat::from_rotation_arc(Vec3::Y, direction.normalize_or(Vec3::Y))),
                    Axis::Z => Mat3::from_cols(-frame.z_axis, frame.y_axis, frame.x_axis),
                };
                angles(&turn.as_dmat3(), DVec3::ZERO).as_vec3()
            });
        }))
    }
}

fn probe_of(target: &Geometry, moment: &Moment) -> Result<Probe> {
    const BYTES_IN_A_BVH: u64 = 150;
    let mesh = target.realize(moment.host().limits().get(Limit::Elements))?;
    check_room(target.counts().elements(), BYTES_IN_A_BVH)?;
    Ok(Probe::new(&mesh))
}
