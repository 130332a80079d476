//! Cameras and lights.

use super::Writer;
use super::layer::Value;
use super::timeline::Timeline;
use crate::usd::{LENS_UNIT, PANORAMA_TURN};
use glam::DAffine3;
use nestwire_graph::{Camera, CameraOrLight, Color, Environment, Light, LightShape, Projection};

type Properties = Vec<(&'static str, Value)>;

fn of_camera(camera: &Camera) -> Properties {
    const FILM_HEIGHT: f64 = 0.024;
    /// For a camera that follows the picture.
    const USUAL_ASPECT: f64 = 16.0 / 9.0;
    const FAR_AWAY: f64 = 1e6;
    let is_orthographic = camera.projection == Projection::Orthographic;
    let height = if is_orthographic { camera.height } else { FILM_HEIGHT };
    let aspect = if camera.aspect > 0.0 { camera.aspect } else { USUAL_ASPECT };
    let focal_length = FILM_HEIGHT / 2.0 / (camera.fov / 2.0).to_radians().tan();
    let is_blurred = camera.aperture > 0.0 && camera.focus > 0.0;
    vec![
        ("projection", Value::token(if is_orthographic { "orthographic" } else { "perspective" })),
        ("focalLength", Value::float(focal_length / LENS_UNIT)),
        ("horizontalAperture", Value::float(height * aspect / LENS_UNIT)),
        ("verticalAperture", Value::float(height / LENS_UNIT)),
        (
            "clippingRange",
            Value::reals("float2", [camera.near.max(1e-6), if camera.far > 0.0 { camera.far } else { FAR_AWAY }]),
        ),
        ("fStop", Value::float(if is_blurred { focal_length / camera.aperture } else { 0.0 })),
        ("focusDistance", Value::float(camera.focus)),
    ]
}

fn color(Color([red, green, blue, _]): Color) -> (&'static str, Value) {
    ("inputs:color", Value::reals("color3f", [red, green, blue]))
}

fn of_light(light: &Light) -> Properties {
    const RADIUS: f64 = 0.01;
    let mut properties = vec![color(light.color), ("inputs:normalize", Value::bool(true))];
    if light.shape == LightShape::Sun {
        properties.extend([
            ("inputs:intensity", Value::float(light.intensity)),
            ("inputs:angle", Value::float(light.softness)),
        ]);
        return properties;
    }
    // It is normalised by its whole surface, of which a quarter faces any one way.
    properties
        .extend([("inputs:intensity", Value::float(4.0 * light.intensity)), ("inputs:radius", Value::float(RADIUS))]);
    if light.shape == LightShape::Spot {
        properties.push(("inputs:shaping:cone:angle", Value::float(light.outer_angle)));
        let softness = (1.0 - light.inner_angle / light.outer_angle).max(0.0);
        properties.push(("inputs:shaping:cone:softness", Value::float(softness)));
    }
    properties
}

fn of_environment(environment: &Environment) -> Properties {
    let strength = environment.color.0[..3].iter().copied().fold(1.0, f64::max);
    vec![
        color(Color(environment.color.0.map(|channel| channel / strength))),
        ("inputs:intensity", Value::float(strength)),
    ]
}

/// The type of its prim, and the properties of that.
fn described(own: &CameraOrLight) -> (&'static str, Properties) {
    match own {
        CameraOrLight::Camera(camera) => ("Camera", of_camera(camera)),
        CameraOrLight::Light(light) if light.shape == LightShape::Sun => ("DistantLight", of_light(light)),
        CameraOrLight::Light(light) => ("SphereLight", of_light(light)),
        CameraOrLight::Environment(environment) => ("DomeLight", of_environment(environment)),
    }
}

impl Writer {
    pub fn add_camera_or_light(&mut self, holder: usize, name: &str, states: &Timeline<Option<&CameraOrLight>>) {
        let Some(first) = states.states().flatten().next() else { return };
        let (type_name, properties) = described(first);
        let prim = self.layer.add(holder, type_name, name);
        let all = states.map(|own| own.map(described).unwrap_or_default().1);
        for (property, value) in &properties {
            let of_state =
                |own: &Properties| own.iter().find(|(own, _)| own == property).map_or(value, |(_, own)| own).clone();
            self.layer.prims[prim].animate(property, &all.map(of_state));
        }
        self.layer.prims[prim].show(&states.map(Option::is_some));
        match first {
            CameraOrLight::Camera(camera) if camera.aperture > 0.0 && camera.focus == 0.0 => {
                self.complaints.add("USD needs a `focus` for depth of field, so {} has none", name);
            }
            CameraOrLight::Camera(_) => {}
            CameraOrLight::Light(light) => {
                if light.shape == LightShape::Spot {
                    self.layer.prims[prim].schemas.push("ShapingAPI");
                }
                if light.range > 0.0 && light.shape != LightShape::Sun {
                    self.complaints.add("USD's lights have no `range`, so {} reaches further", name);
                }
            }
            CameraOrLight::Environment(environment) => self.add_panorama(prim, environment, states),
        }
    }

    fn add_panorama(&mut self, prim: usize, first: &Environment, states: &Timeline<Option<&CameraOrLight>>) {
        let Some((image, Ok(format))) = first.image.as_ref().map(|image| (image, image::guess_format(image.bytes())))
        else {
            return;
        };
        let (image, format) = match format {
            image::ImageFormat::WebP => {
                crate::images::to_export(image, &self.limits).unwrap_or((image.clone(), format))
            }
            _ => (image.clone(), format),
        };
        let file = self.add_image(image, format.extensions_str()[0]);
        let turn = |own: &Option<&CameraOrLight>| {
            if let Some(CameraOrLight::Environment(own)) = own { own.turn } else { first.turn }
        };
        let own = &mut self.layer.prims[prim];
        own.set("inputs:texture:file", file);
        own.place(&states.map(|own| DAffine3::from_rotation_y((turn(own) - PANORAMA_TURN).to_radians())));
    }
}
