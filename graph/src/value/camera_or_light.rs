//! Cameras and lights. Both point along their own -Z, with +Y up.

use crate::{Color, Image};

/// What a placed node without geometry adds to the evaluated scene.
#[derive(Clone, Debug, PartialEq)]
pub enum CameraOrLight {
    /// A point of view.
    Camera(Camera),
    /// A source of light.
    Light(Light),
    /// Light from all around.
    Environment(Environment),
}

crate::choice! {
    /// How a camera flattens the scene.
    pub enum Projection { Perspective, Orthographic }
}

/// A point of view.
#[derive(Clone, Debug, PartialEq)]
pub struct Camera {
    /// How it flattens the scene.
    pub projection: Projection,
    /// The vertical field of view in degrees, in perspective.
    pub fov: f64,
    /// The height of the view, when orthographic.
    pub height: f64,
    /// Width over height, or zero to follow the picture.
    pub aspect: f64,
    /// Nothing nearer is seen.
    pub near: f64,
    /// Nothing farther is seen; zero for no limit.
    pub far: f64,
    /// The width of its lens; zero for a pinhole.
    pub aperture: f64,
    /// The distance that is sharp; zero for that of the middle of the picture.
    pub focus: f64,
}

crate::choice! {
    /// Where a light shines.
    pub enum LightShape { Point, Sun, Spot }
}

/// A source of light, in the units of glTF.
#[derive(Clone, Debug, PartialEq)]
pub struct Light {
    /// Where it shines.
    pub shape: LightShape,
    /// Its tint.
    pub color: Color,
    /// Lux for a sun, and otherwise candela.
    pub intensity: f64,
    /// The distance at which it ends; zero for no limit.
    pub range: f64,
    /// Degrees from a spot's axis to where it starts to fade.
    pub inner_angle: f64,
    /// Degrees from a spot's axis to where it ends.
    pub outer_angle: f64,
    /// Degrees that it spans as seen from the scene, which softens its shadows.
    pub softness: f64,
}

/// Light from all around, which is the same at every place.
#[derive(Clone, Debug, PartialEq)]
pub struct Environment {
    /// Equirectangular, with -Z in its middle. Without one it is white.
    pub image: Option<Image>,
    /// Multiplies that.
    pub color: Color,
    /// Degrees about its Y.
    pub turn: f64,
    /// Whether it is seen behind the scene too.
    pub is_backdrop: bool,
}
