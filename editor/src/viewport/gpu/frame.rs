//! What changes with the point of view: the shader's `FrameUniforms`.

use super::shadows::MAP_SIDE;
use crate::action::Shading;
use crate::drawing::{Drawing, split};

use crate::viewport::ViewCamera;
use bytemuck::{Pod, Zeroable};

use glam::{DAffine3, DMat3, DMat4, DQuat, DVec3, DVec4, Mat3A, Mat4, Vec3A};
use nestwire_graph::{CameraOrLight, Color, Light, LightShape};
use nestwire_nodes::images::Panorama;

const MAX_LIGHTS: usize = 8;
/// Lights that put more than this on the middle of the scene are dimmed to it, as in rendered images.
const MAX_LUX: f64 = 1.5 * std::f64::consts::PI;

/// The shader's `Light`, which says what each number is.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
struct LightUniform {
    position: [f32; 4],
    back: [f32; 4],
    color: [f32; 4],
    cone: [f32; 4],
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct FrameUniforms {
    to_clip: [f32; 16],
    eye: [[f32; 4]; 2],
    back: [f32; 4],
    screen: [f32; 4],
    edge_color: [f32; 4],
    to_light: [f32; 16],
    shadow: [f32; 4],
    lens: [f32; 4],
    to_sky: [f32; 16],
    sky_color: [f32; 4],
    lights: [LightUniform; MAX_LIGHTS],
}

impl FrameUniforms {
    pub fn new(
        drawing: &Drawing,
        camera: &ViewCamera,
        shading: Shading,
        [width, height]: [u32; 2],
        has_shadows: bool,
    ) -> Self {
        let [low, high] = drawing.bounds.unwrap_or([camera.eye; 2]);
        // An orthographic view also sees what is behind its eye.
        let reach = (low.midpoint(high).distance(camera.eye) + low.distance(high)).max(20.0 * camera.focus);
        let projection = if camera.is_orthographic {
            camera.projection(0.5 / reach, 0.5)
        } else {
            camera.projection(0.0, camera.near)
        };
        let surroundings = Surroundings::of(drawing);
        let lights = lights(drawing, surroundings.as_ref(), camera, low.midpoint(high));
        let (to_light, texel) = lights[0].shadow_projection(camera, [low, high]);
        Self {
            to_light: to_light.as_mat4().to_cols_array(),
            shadow: [has_shadows.into(), texel as f32, (shading == Shading::Checker).into(), 0.0],
            to_sky: Mat4::from_mat3a(surroundings.as_ref().map_or(Mat3A::IDENTITY, |own| own.to_world.transpose()))
                .to_cols_array(),
            sky_color: surroundings.map_or([0.0; 4], |own| own.color.extend(1.0).into()),
            lens: [1.0 / projection.x_axis.x, 1.0 / projection.y_axis.y, projection.z_axis.z, projection.w_axis.z]
                .map(|number| number as f32),
            to_clip: (projection * DMat4::from_mat3(camera.axes.transpose())).as_mat4().to_cols_array(),
            eye: split(camera.eye).map(|part| part.extend(0.0).into()),
            back: camera.axes.z_axis.as_vec3().extend(camera.is_orthographic.into()).into(),
            screen: [width as f32, height as f32, height as f32 / camera.screen.height(), lights.len() as f32],
            edge_color: if shading == Shading::Wireframe && !drawing.is_2d {
                [0.82, 0.85, 0.9, 0.6]
            } else {
                [0.04, 0.05, 0.07, 0.5]
            },
            lights: std::array::from_fn(|index| lights.get(index).copied().unwrap_or_default()),
        }
    }
}

/// The first Environment, as it stands.
struct Surroundings {
    to_world: Mat3A,
    color: Vec3A,
    /// Its brightest part.
    sun: (DAffine3, Light),
}

impl Surroundings {
    fn of(drawing: &Drawing) -> Option<Self> {
        let sky = drawing.sky.as_ref()?;
        let (world, environment) = drawing.cameras_and_lights.iter().find_map(|(_, world, own)| match own {
            CameraOrLight::Environment(environment) => Some((world, environment)),
            _ => None,
        })?;
        let to_world = Panorama::orientation(environment, world);
        let color = Vec3A::from_slice(&environment.color.0.map(|channel| channel as f32));
        let lux = (sky.lux_of_sun * color).as_dvec3();
        let intensity = lux.max_element().max(1e-9);
        let light = Light {
            shape: LightShape::Sun,
            color: Color((lux / intensity).extend(1.0).into()),
            intensity,
            range: 0.0,
            inner_angle: 0.0,
            outer_angle: 90.0,
            softness: 0.0,
        };
        let aim = DQuat::from_rotation_arc(DVec3::Z, (to_world * sky.toward_sun).as_dvec3().normalize());
        Some(Self { to_world, color, sun: (DAffine3::from_quat(aim), light) })
    }
}

/// The scene's first lights, or else a studio's. The brightest comes first, and casts the shadows.
fn lights(
    drawing: &Drawing,
    surroundings: Option<&Surroundings>,
    camera: &ViewCamera,
    middle: DVec3,
) -> Vec<LightUniform> {
    let lights = drawing.cameras_and_lights.iter().filter_map(|(_, world, camera_or_light)| match camera_or_light {
        CameraOrLight::Light(light) => Some((world, light)),
        _ => None,
    });
    let sun = surroundings.map(|own| (&own.sun.0, &own.sun.1));
    let mut lights = Vec::from_iter(sun.into_iter().chain(lights).take(MAX_LIGHTS));
    if lights.is_empty() {
        return studio_lights(camera);
    }
    let radius = drawing.bounds.map_or(1.0, |[low, high]| low.distance(high) / 2.0);
    let lux = |(world, light): &(&DAffine3, &Light)| {
        let distance = world.translation.distance(middle).max(radius / 2.0);
        if light.shape == LightShape::Sun { light.intensity } else { light.intensity / distance.powi(2) }
    };
    lights.sort_by(|a, b| lux(b).total_cmp(&lux(a)));
    let dimming = if surroundings.is_some() { 1.0 } else { (MAX_LUX / lux(&lights[0])).min(1.0) };
    lights.into_iter().map(|(world, light)| LightUniform::new(light, world, camera.eye, dimming)).collect()
}

/// A warm key light and a cool rim light, which follow the view.
fn studio_lights(camera: &ViewCamera) -> Vec<LightUniform> {
    let sun = |from: [f64; 3], color: [f32; 4]| {
        let back = camera.axes * DVec3::from(from).normalize();
        LightUniform { back: back.as_vec3().extend(0.0).into(), color, ..LightUniform::default() }
    };
    vec![sun([-0.68, 0.66, 0.55], [2.2, 2.1, 1.92, 0.0]), sun([0.9, 0.15, -0.2], [0.5, 0.58, 0.68, 0.0])]
}

impl LightUniform {
    /// From the eye's place to the shadow map, which covers what is looked at. Also returns the size of a texel: in
    /// metres for a sun, and for a lamp at a distance of one.
    fn shadow_projection(&self, camera: &ViewCamera, [low, high]: [DVec3; 2]) -> (DMat4, f64) {
        /// The tangent of half the widest angle over which a lamp casts shadows.
        const WIDEST: f64 = 2.0;
        let whole = (low.distance(high) / 2.0).max(camera.near);
        let target = camera.eye - camera.axes.z_axis * camera.focus;
        let in_sight = camera.point_size(target) * f64::from(camera.screen.size().length()) * 0.75;
        let (centre, radius) = if in_sight < whole { (target, in_sight) } else { (low.midpoint(high), whole) };
        let centre = centre - camera.eye;
        let [position, back] = [self.position, self.back].map(|own| glam::Vec4::from(own).truncate().as_dvec3());
        let is_lamp = self.position[3] > 0.0;
        let (origin, back) =
            if is_lamp { (position, (position - centre).normalize_or(DVec3::Y)) } else { (centre, back) };
        let (right, up) = back.normalize().any_orthonormal_pair();
        let to_own = DMat4::from_mat3(DMat3::from_cols(right, up, back).transpose()) * DMat4::from_translation(-origin);
        let (half, z_axis, w_axis) = if is_lamp {
            let distance = position.distance(centre);
            let slope = radius / (distance * distance - radius * radius).max(0.0).sqrt();
            (slope.min(WIDEST), DVec4::NEG_W, DVec4::Z * distance.max(radius) * 0.01)
        } else {
            let depth = 2.0 * (whole + (low.midpoint(high) - camera.eye).distance(centre));
            (radius, DVec4::Z / depth, DVec4::new(0.0, 0.0, 0.5, 1.0))
        };
        (DMat4::from_cols(DVec4::X / half, DVec4::Y / half, z_axis, w_axis) * to_own, 2.0 * half / f64::from(MAP_SIDE))
    }

    fn new(light: &Light, world: &DAffine3, eye: DVec3, dimming: f64) -> Self {
        /// Cosines that every direction is within.
        const NO_CONE: [f32; 2] = [-1.0, -2.0];
        let [inner, outer] = if light.shape == LightShape::Spot {
            [light.inner_angle, light.outer_angle].map(|angle| angle.to_radians().cos() as f32)
        } else {
            NO_CONE
        };
        Self {
            position: (world.translation - eye).as_vec3().extend((light.shape != LightShape::Sun).into()).into(),
            back: world.z_axis.normalize_or(DVec3::Z).as_vec3().extend(light.range as f32).into(),
            color: light.color.0.map(|channel| (channel * light.intensity * dimming) as f32),
            cone: [inner, outer, 0.0, 0.0],
        }
    }
}
