//! Cameras and lights.

use nestwire_graph::{
    Camera, CameraOrLight, Color, Error, Kind, Light, LightShape, MakeCameraOrLight, Projection, Result, builtin, kind,
};

pub fn kinds() -> Vec<Kind> {
    vec![builtin::camera_or_light::<CameraNode>(), builtin::camera_or_light::<LightNode>()]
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
    }
}

impl MakeCameraOrLight for CameraNode {
    fn camera_or_light(self) -> Result<CameraOrLight> {
        let Self { projection, fov, height, aspect, near, far, .. } = self;
        if far != 0.0 && far <= near {
            return Err(Error::refused("`far` must be beyond `near`, or zero"));
        }
        Ok(CameraOrLight::Camera(Camera { projection, fov, height, aspect, near, far }))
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
