//! Cameras, lights and environments.

use crate::images::Panorama;
use nestwire_graph::{
    Camera, CameraOrLight, Color, Environment, Error, Image, Kind, Light, LightShape, MakeCameraOrLight, Projection,
    Result, builtin, kind,
};

pub fn kinds() -> Vec<Kind> {
    vec![
        builtin::camera_or_light::<CameraNode>(),
        builtin::camera_or_light::<LightNode>(),
        builtin::camera_or_light::<EnvironmentNode>().shadowable_since(4),
    ]
}

kind! {
    /// A point of view. It looks along its -Z, with +Y up.
    struct CameraNode as "Camera" {
        /// How it flattens the scene.
        projection: Projection = Projection::Perspective,
        /// The vertical field of view, in perspective.
        #[port(within(0.01, 179), measured_in("°"))]
        fov: f64 = 40.0,
        /// The height of the view, when orthographic.
        #[port(at_least(1e-9), measured_in("m"))]
        height: f64 = 2.0,
        /// The width over the height of what must be in view; zero to follow the picture.
        #[port(at_least(0))]
        aspect: f64 = 0.0,
        /// Nothing nearer is seen.
        #[port(at_least(0), measured_in("m"))]
        near: f64 = 0.01,
        /// Nothing farther is seen; zero for no limit.
        #[port(at_least(0), measured_in("m"))]
        far: f64 = 0.0,
        /// The name of the camera itself in a glTF export, if it is not the node's.
        #[port(unwirable())]
        label: String = String::new(),
        /// The width of its lens, which blurs what is out of focus in a render. A 50 mm lens at f/2 has 0.025.
        #[port(at_least(0), measured_in("m"))]
        aperture: f64 = 0.0,
        /// The distance that is sharp; zero for whatever is in the middle of the picture.
        #[port(at_least(0), measured_in("m"))]
        focus: f64 = 0.0,
    }
}

impl MakeCameraOrLight for CameraNode {
    fn camera_or_light(self) -> Result<CameraOrLight> {
        let Self { projection, fov, height, aspect, near, far, aperture, focus, .. } = self;
        if far != 0.0 && far <= near {
            return Err(Error::refused("`far` must be beyond `near`, or zero"));
        }
        Ok(CameraOrLight::Camera(Camera { projection, fov, height, aspect, near, far, aperture, focus }))
    }
}

kind! {
    /// A source of light. A sun or a spot shines along its -Z.
    struct LightNode as "Light" {
        /// Where it shines.
        shape: LightShape = LightShape::Sun,
        /// Its tint, in linear light.
        #[port(within(0, 1))]
        color: Color = Color::WHITE,
        /// Lux for a sun, and otherwise candela. A white surface that faces π lux shows white.
        #[port(at_least(0))]
        intensity: f64 = 3.0,
        /// The distance at which it ends; zero for no limit.
        #[port(at_least(0), measured_in("m"))]
        range: f64 = 0.0,
        /// From a spot's axis to where it starts to fade.
        #[port(within(0, 90), measured_in("°"))]
        inner_angle: f64 = 0.0,
        /// From a spot's axis to where it ends.
        #[port(within(0.01, 90), measured_in("°"))]
        outer_angle: f64 = 45.0,
        /// The angle that it spans as seen from the scene, which softens its shadows.
        #[port(within(0, 90), measured_in("°"))]
        softness: f64 = 10.0,
        /// The name of the light itself in a glTF export, if it is not the node's.
        #[port(unwirable())]
        label: String = String::new(),
    }
}

impl MakeCameraOrLight for LightNode {
    fn camera_or_light(self) -> Result<CameraOrLight> {
        let Self { shape, color, intensity, range, inner_angle, outer_angle, softness, .. } = self;
        Ok(CameraOrLight::Light(Light { shape, color, intensity, range, inner_angle, outer_angle, softness }))
    }
}

kind! {
    /// Light from all around, in place of the default lights and sky. A render with one lets light bounce.
    struct EnvironmentNode as "Environment" {
        /// An equirectangular HDR, EXR, PNG, JPEG or WebP, with -Z in its middle. Without one it is plain.
        image: Option<Image> = None,
        /// Multiplies its light. At 1, a plain one shows each surface in its own colour.
        #[port(at_least(0))]
        strength: f64 = 1.0,
        /// About the vertical.
        #[port(measured_in("°"))]
        turn: f64 = 0.0,
        /// Its tint, in linear light.
        #[port(within(0, 1))]
        color: Color = Color::WHITE,
        /// Whether a render shows it behind the scene, rather than the usual backdrop with a shadow on it.
        backdrop: bool = true,
    }
}

impl MakeCameraOrLight for EnvironmentNode {
    fn camera_or_light(self) -> Result<CameraOrLight> {
        if let Some(image) = &self.image {
            Panorama::check(image)?;
        }
        let [red, green, blue, _] = self.color.0.map(|channel| channel * self.strength);
        let color = Color::rgb(red, green, blue);
        Ok(CameraOrLight::Environment(Environment {
            image: self.image,
            color,
            turn: self.turn,
            is_backdrop: self.backdrop,
        }))
    }
}
