//! The camera, and the space that rays are traced in.
//!
//! That space has the eye at its origin and the scene about one unit across, so single precision serves at any size.

use super::survey::{Eye, Survey, axes_of};
use glam::{DAffine3, DMat3, DVec2, DVec3, Vec2, Vec3A};
use nestwire_graph::{Projection, Result};
use obvhs::ray::Ray;

/// The share of a view without a camera that the scene fills.
pub const FRAMING_FILL: f64 = 0.82;

pub struct View {
    pub from_world: DAffine3,
    /// Right, up and backward.
    pub axes: [Vec3A; 3],
    /// Half the picture: at a distance of 1 in perspective, and otherwise everywhere.
    half: Vec2,
    is_orthographic: bool,
    near: f32,
    far: f32,
    /// The radius of the lens.
    pub aperture: f32,
    /// The depth that is sharp, if the camera says.
    pub focus: Option<f32>,
    /// The height of the floor that catches shadows, unless the eye is below it or nothing is drawn.
    pub floor: Option<f32>,
    /// The middle of all that is drawn.
    pub centre: Vec3A,
    /// The width of a pixel there.
    pub pixel: f32,
}

/// The camera's part of a view, with its eye and its planes still in the world.
struct Lens {
    eye: DVec3,
    axes: DMat3,
    half: DVec2,
    is_orthographic: bool,
    near: f64,
    /// Zero for none.
    far: f64,
}

impl Lens {
    fn of_camera((world, camera): &Eye, aspect: f64, radius: f64) -> Result<Self> {
        let is_orthographic = camera.projection == Projection::Orthographic;
        let half_height =
            if is_orthographic { camera.height / 2.0 / radius } else { (camera.fov / 2.0).to_radians().tan() };
        let half = DVec2::new(aspect, 1.0) * half_height * (camera.aspect / aspect).max(1.0);
        let axes = axes_of(world)?;
        Ok(Self { eye: world.translation, axes, half, is_orthographic, near: camera.near, far: camera.far })
    }

    fn framing(points: &[DVec3], aspect: f64, centre: DVec3, radius: f64) -> Self {
        let (axes, half) = free_view(aspect);
        let eye = nearest_eye(points, &axes, half * FRAMING_FILL, centre, radius);
        Self { eye, axes, half, is_orthographic: false, near: 0.0, far: 0.0 }
    }
}

impl View {
    /// `lowest` is the height of the lowest point of this frame, which the survey may be just above.
    pub fn new(survey: &Survey, lowest: f64, camera: Option<Eye>, [width, height]: [u32; 2]) -> Result<Self> {
        let bounds = survey.bounds();
        let aspect = f64::from(width) / f64::from(height);
        let [low, high] = bounds.unwrap_or_default();
        let half_diagonal = low.distance(high) / 2.0;
        let radius = if half_diagonal.is_normal() { half_diagonal } else { 1.0 };
        let [aperture, focus] = camera.as_ref().map_or([0.0; 2], |(_, own)| [own.aperture, own.focus]);
        let Lens { eye, axes, half, is_orthographic, near, far } = match camera {
            Some(camera) => Lens::of_camera(&camera, aspect, radius)?,
            None => Lens::framing(survey.outline(), aspect, (low + high) / 2.0, radius),
        };
        let from_world = DAffine3::from_scale(DVec3::splat(1.0 / radius)) * DAffine3::from_translation(-eye);
        let centre = from_world.transform_point3((low + high) / 2.0);
        // A little lower than the lowest point, so that a sheet which lies there does not merge with it.
        let floor = from_world.transform_point3(low.with_y(low.y.min(lowest))).y - 1e-3 * centre.length().min(1.0);
        let distance = if is_orthographic { 1.0 } else { centre.length().max(0.1) };
        Ok(Self {
            from_world,
            axes: [axes.x_axis, axes.y_axis, axes.z_axis].map(|axis| axis.as_vec3a()),
            half: half.as_vec2(),
            is_orthographic,
            near: (near / radius) as f32,
            far: if far > 0.0 { (far / radius) as f32 } else { f32::INFINITY },
            aperture: (aperture / 2.0 / radius) as f32,
            focus: if focus > 0.0 { Some((focus / radius) as f32) } else { None },
            floor: if bounds.is_some() && floor < 0.0 { Some(floor as f32) } else { None },
            centre: centre.as_vec3a(),
            pixel: (2.0 * half.y / f64::from(height) * distance) as f32,
        })
    }

    /// The ray through a point of the picture, which runs from -1 to 1 rightward and upward.
    pub fn ray(&self, point: Vec2) -> Ray {
        let [right, up, back] = self.axes;
        let across = right * (point.x * self.half.x) + up * (point.y * self.half.y);
        if self.is_orthographic {
            return Ray::new(across, -back, self.near, self.far);
        }
        let (direction, stretch) = (across - back).normalize_and_length();
        Ray::new(Vec3A::ZERO, direction, self.near * stretch, self.far * stretch)
    }

    /// The same from a spot on the lens, which two numbers from 0 to 1 choose. All such rays meet at the depth `focus`.
    pub fn ray_from_lens(&self, point: Vec2, choice: Vec2, focus: f32) -> Ray {
        let ray = self.ray(point);
        if self.aperture == 0.0 {
            return ray;
        }
        let [right, up, back] = self.axes;
        let spot = Vec2::from_angle(std::f32::consts::TAU * choice.y) * choice.x.sqrt() * self.aperture;
        let aside = right * spot.x + up * spot.y;
        let sharp = ray.direction * (focus / -ray.direction.dot(back));
        Ray::new(ray.origin + aside, (sharp - aside).normalize_or(ray.direction), ray.tmin, ray.tmax)
    }

    /// Where a ray meets the floor, unless that is far off.
    pub fn on_floor(&self, ray: &Ray) -> Option<Vec3A> {
        let distance = (self.floor? - ray.origin.y) / ray.direction.y;
        if (0.0..1e3).contains(&distance) { Some(ray.origin + ray.direction * distance) } else { None }
    }
}

/// The axes of a view without a camera, and half its picture at a distance of 1.
pub fn free_view(aspect: f64) -> (DMat3, DVec2) {
    let axes = DMat3::from_rotation_y(32f64.to_radians()) * DMat3::from_rotation_x(-20f64.to_radians());
    (axes, DVec2::new(aspect, 1.0) * 0.25 / aspect.min(1.0))
}

/// The nearest eye from which the points fit within those slopes, centred.
fn nearest_eye(points: &[DVec3], axes: &DMat3, slopes: DVec2, centre: DVec3, radius: f64) -> DVec3 {
    let mut positive = DVec2::MIN;
    let mut negative = DVec2::MIN;
    for point in points.iter().chain([&centre]).map(|point| axes.transpose() * (point - centre)) {
        positive = positive.max(point.truncate() + slopes * point.z);
        negative = negative.max(-point.truncate() + slopes * point.z);
    }
    let distance = ((positive + negative) / (2.0 * slopes)).max_element().max(1.2 * radius);
    centre + *axes * ((positive - negative) / 2.0).extend(distance)
}
