//! What changes with the point of view: the shader's `FrameUniforms`.

use super::shadows::MAP_SIDE;
use crate::action::Shading;
use crate::drawing::{Drawing, split};

use crate::viewport::ViewCamera;
use bytemuck::{Pod, Zeroable};

use glam::{DAffine3, DMat3, DMat4, DVec3, DVec4};
use nestwire_graph::{CameraOrLight, Light, LightShape};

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
        let lights = lights(drawing, camera, low.midpoint(high));
        let (to_light, texel) = lights[0].shadow_projection(camera, [low, high]);
        Self {
            to_light: to_light.as_mat4().to_cols_array(),
            shadow: [has_shadows.into(), texel as f32, 0.0, 0.0],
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

/// The scene's first lights, or else a studio's. The brightest comes first, and casts the shadows.
fn lights(drawing: &Drawing, camera: &ViewCamera, middle: DVec3) -> Vec<LightUniform> {
    let lights = drawing.cameras_and_lights.iter().filter_map(|(_, world, camera_or_light)| match camera_or_light {
        CameraOrLight::Light(light) => Some((world, light)),
        CameraOrLight::Camera(_) => None,
    });
    let mut lights = Vec::from_iter(lights.take(MAX_LIGHTS));
    if lights.is_empty() {
        return studio_lights(camera);
    }
    let radius = drawing.bounds.map_or(1.0, |[low, high]| low.distance(high) / 2.0);
    let lux = |(world, light): &(&DAffine3, &Light)| {
        let distance = world.translation.distance(middle).max(radius / 2.0);
        if light.shape == LightShape::Sun { light.intensity } else { light.intensity / distance.powi(2) }
    };
    lights.sort_by(|a, b| lux(b).total_cmp(&lux(a)));
    let dimming = (MAX_LUX / lux(&lights[0])).min(1.0);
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
