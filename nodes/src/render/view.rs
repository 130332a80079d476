//! The camera, and the space that rays are traced in.
//!
//! That space has the eye at its origin and the scene about one unit across, so single precision serves at any size.

use glam::{DAffine3, DMat3, DVec2, DVec3, Vec2, Vec3A};
use nestwire_graph::geometry::MeshCopy;
use nestwire_graph::{Camera, Error, Mesh, Picture, Projection, Result};
use obvhs::ray::Ray;
use rustc_hash::FxHashMap;

/// Up to this many points are framed exactly; beyond that, the boxes around each copy.
const MOST_POINTS_FRAMED: u64 = 4_000_000;

pub struct View {
    pub from_world: DAffine3,
    /// Right, up and backward.
    pub axes: [Vec3A; 3],
    /// Half the picture: at a distance of 1 in perspective, and otherwise everywhere.
    half: Vec2,
    is_orthographic: bool,
    near: f32,
    far: f32,
    /// The height of the floor that catches shadows, unless the eye is below it or nothing is drawn.
    pub floor: Option<f32>,
    /// The middle of all that is drawn.
    pub centre: Vec3A,
    /// The width of a pixel there.
    pub pixel: f32,
}

impl View {
    pub fn new(picture: &Picture, camera: Option<(DAffine3, Camera)>, [width, height]: [u32; 2]) -> Result<Self> {
        let (outline, aspect) = (outline(picture)?, f64::from(width) / f64::from(height));
        let bounds = outline.iter().map(|&point| (point, point)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        let (low, high) = bounds.unwrap_or_default();
        let radius = Some(low.distance(high) / 2.0).filter(|radius| radius.is_normal()).unwrap_or(1.0);

        let (eye, axes, half, is_orthographic, near, far) = match camera {
            Some((world, camera)) => {
                let collapsed = || Error::refused("the camera is collapsed, and looks nowhere");
                let back = world.z_axis.try_normalize().ok_or_else(collapsed)?;
                let right = world.y_axis.cross(back).try_normalize().ok_or_else(collapsed)?;
                let is_orthographic = camera.projection == Projection::Orthographic;
                let half_height =
                    if is_orthographic { camera.height / 2.0 / radius } else { (camera.fov / 2.0).to_radians().tan() };
                let half = DVec2::new(aspect, 1.0) * half_height * (camera.aspect / aspect).max(1.0);
                (
                    world.translation,
                    DMat3::from_cols(right, back.cross(right), back),
                    half,
                    is_orthographic,
                    camera.near,
                    camera.far,
                )
            }
            None => {
                let axes = DMat3::from_rotation_y(32f64.to_radians()) * DMat3::from_rotation_x(-20f64.to_radians());
                let half = DVec2::new(aspect, 1.0) * 0.25 / aspect.min(1.0);
                (framing(&outline, &axes, half * 0.82, (low + high) / 2.0, radius), axes, half, false, 0.0, 0.0)
            }
        };
        let from_world = DAffine3::from_scale(DVec3::splat(1.0 / radius)) * DAffine3::from_translation(-eye);
        let centre = from_world.transform_point3((low + high) / 2.0);
        // A little lower than the lowest point, so that a sheet which lies there does not merge with it.
        let floor = from_world.transform_point3(low).y - 1e-3 * centre.length().min(1.0);
        Ok(Self {
            from_world,
            axes: [axes.x_axis, axes.y_axis, axes.z_axis].map(|axis| axis.as_vec3a()),
            half: half.as_vec2(),
            is_orthographic,
            near: (near / radius) as f32,
            far: if far > 0.0 { (far / radius) as f32 } else { f32::INFINITY },
            floor: (bounds.is_some() && floor < 0.0).then_some(floor as f32),
            centre: centre.as_vec3a(),
            pixel: (2.0 * half.y / f64::from(height) * if is_orthographic { 1.0 } else { centre.length().max(0.1) })
                as f32,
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
}

/// Points whose hull holds all that is drawn.
fn outline(picture: &Picture) -> Result<Vec<DVec3>> {
    let copies = picture.copies()?.map(|(_, copy)| copy);
    if picture.counts().vertices <= MOST_POINTS_FRAMED {
        return Ok(copies.flat_map(MeshCopy::positions).collect());
    }
    let mut boxes = FxHashMap::default();
    let corners = |copy: MeshCopy| {
        let corners = boxes.entry(std::ptr::from_ref(copy.mesh)).or_insert_with(|| box_corners(copy.mesh));
        corners.map(|corner| copy.matrix.transform_point3(corner))
    };
    Ok(copies.flat_map(corners).collect())
}

fn box_corners(mesh: &Mesh) -> [DVec3; 8] {
    let ends = mesh.bounds().map(|end| end.as_dvec3());
    std::array::from_fn(|bits| DVec3::new(ends[bits & 1].x, ends[bits >> 1 & 1].y, ends[bits >> 2].z))
}

/// The nearest eye from which the points fit within those slopes, centred.
fn framing(points: &[DVec3], axes: &DMat3, slopes: DVec2, centre: DVec3, radius: f64) -> DVec3 {
    let (mut positive, mut negative) = (DVec2::MIN, DVec2::MIN);
    for point in points.iter().chain([&centre]).map(|point| axes.transpose() * (point - centre)) {
        positive = positive.max(point.truncate() + slopes * point.z);
        negative = negative.max(-point.truncate() + slopes * point.z);
    }
    let distance = ((positive + negative) / (2.0 * slopes)).max_element().max(1.2 * radius);
    centre + *axes * ((positive - negative) / 2.0).extend(distance)
}
