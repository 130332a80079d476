//! Reading images and other geometry.

use crate::library::modifiers::copies::facing;
use crate::mesh::probe::Probe;
use crate::render::Sampler;
use glam::{DVec3, Mat3, Vec3};
use nestwire_graph::field::{Implicit, Kernel, Lift};
use nestwire_graph::placement::angles;
use nestwire_graph::{Color, Error, Geometry, Kind, Limit, Moment, Result, Texture, builtin, kind};
use std::sync::Arc;

use crate::library::modifiers::topology::Axis;

pub fn kinds() -> Vec<Kind> {
    vec![
        builtin::kernel::<SampleImage>(),
        builtin::kernel::<Proximity>(),
        builtin::kernel::<Raycast>(),
        builtin::kernel::<AlignRotation>(),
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
        uv: DVec3 = DVec3::ZERO,
    } -> {
        /// The colour there.
        color: Color,
        /// The mean of its red, green and blue.
        value: f64,
        /// Its opacity.
        alpha: f64,
    }
}

impl Lift for SampleImage {
    fn kernel(self, _: &mut Moment) -> Result<Kernel> {
        let decoded = |texture: &Arc<Texture>| {
            Sampler::of(texture).ok_or_else(|| Error::refused("the image cannot be read as a PNG or a JPEG"))
        };
        let sampler = self.texture.as_ref().filter(|texture| texture.image.is_some()).map(decoded).transpose()?;
        Ok(Box::new(move |chunk, lanes| {
            chunk.fill(lanes, |at| {
                let color = sampler
                    .as_ref()
                    .map_or(glam::Vec4::ONE, |sampler| sampler.at_uv(chunk.vector(0, at).truncate(), !self.linear));
                [color.x, color.y, color.z, color.w, color.truncate().element_sum() / 3.0, color.w]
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
        from: DVec3 = DVec3::ZERO,
    } -> {
        /// In the world. It is zero without a target.
        distance: f64,
        /// That spot, in the object's own space.
        position: DVec3,
    }
}

impl Lift for Proximity {
    fn kernel(self, _: &mut Moment) -> Result<Kernel> {
        let probe = Probe::new(&self.target.realize(Limit::Elements.get())?);
        Ok(Box::new(move |chunk, lanes| {
            let (to_world, to_own) = (chunk.elements.to_world, chunk.elements.to_world.inverse());
            chunk.fill(lanes, |at| {
                let from = to_world.transform_point3(chunk.vector(0, at));
                let spot = probe.nearest(from).map_or(from, |(spot, _)| spot);
                let own = to_own.transform_point3(spot);
                [spot.distance(from), own.x, own.y, own.z]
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
        #[port(lifting())]
        direction: DVec3 = DVec3::NEG_Y,
        /// How far they reach, in the world.
        #[port(lifting(), measured_in("m"))]
        length: f64 = 1000.0,
        /// Whether a ray that meets nothing is tried backward too, as for dropping things onto land.
        both_ways: bool = false,
        /// Where they start, in the object's own space.
        #[port(or_else(Implicit::Position), measured_in("m"))]
        from: DVec3 = DVec3::ZERO,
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

impl Lift for Raycast {
    fn kernel(self, _: &mut Moment) -> Result<Kernel> {
        let probe = Probe::new(&self.target.realize(Limit::Elements.get())?);
        Ok(Box::new(move |chunk, lanes| {
            let (to_world, to_own) = (chunk.elements.to_world, chunk.elements.to_world.inverse());
            chunk.fill(lanes, |at| {
                let (start, length) = (chunk.vector(2, at), chunk.inputs[1][0][at]);
                let (from, direction) =
                    (to_world.transform_point3(start), to_world.transform_vector3(chunk.vector(0, at)).try_normalize());
                let cast = |sense: f32| {
                    let (distance, normal) = probe.cast(from, direction? * sense, length)?;
                    let (position, normal) = (
                        to_own.transform_point3(from + direction? * sense * distance),
                        to_world.matrix3.transpose() * normal,
                    );
                    Some((1.0, position, normal.normalize_or_zero(), distance * sense))
                };
                let (hit, position, normal, distance) = cast(1.0)
                    .or_else(|| self.both_ways.then(|| cast(-1.0))?)
                    .unwrap_or((0.0, start, Vec3::ZERO, length));
                [hit, position.x, position.y, position.z, normal.x, normal.y, normal.z, distance]
            });
        }))
    }
}

kind! {
    /// The rotation that turns an axis to a direction.
    struct AlignRotation {
        /// Where the axis is to point.
        #[port(lifting())]
        direction: DVec3 = DVec3::Y,
        /// Which axis.
        axis: Axis = Axis::Y,
        /// Where Y leans, if X or Z is turned. Y itself is turned the shortest way.
        #[port(lifting())]
        up: DVec3 = DVec3::Y,
    } -> {
        /// Degrees about X, then Y, then Z.
        rotation: DVec3,
    }
}

impl Lift for AlignRotation {
    fn kernel(self, _: &mut Moment) -> Result<Kernel> {
        Ok(Box::new(move |chunk, lanes| {
            chunk.fill(lanes, |at| {
                let (direction, frame) = (chunk.vector(0, at), facing(chunk.vector(0, at), chunk.vector(1, at)));
                let turn = match self.axis {
                    Axis::X => frame,
                    Axis::Y => Mat3::from_quat(glam::Quat::from_rotation_arc(Vec3::Y, direction.normalize_or(Vec3::Y))),
                    Axis::Z => Mat3::from_cols(-frame.z_axis, frame.y_axis, frame.x_axis),
                };
                angles(&turn.as_dmat3(), DVec3::ZERO).as_vec3().to_array()
            });
        }))
    }
}
