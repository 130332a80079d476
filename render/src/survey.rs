//! How far a scene reaches, and whether it is flat.
//!
//! It keeps the farthest point in each of ten directions. Those few frame as all points do, and merge across frames.

use super::view::{FRAMING_FILL, free_view};
use glam::{DAffine3, DMat3, DVec3};
use nestwire_graph::geometry::MeshCopy;
use nestwire_graph::placement::largest_stretch;
use nestwire_graph::{Attribute, Camera, CameraOrLight, Color, Error, EvaluatedScene, Mesh, Projection, Result};
use rustc_hash::FxHashMap;

/// Up to this many points are measured exactly; beyond that, the boxes around each copy.
const MOST_POINTS_MEASURED: u64 = 4_000_000;

/// Where a camera stands, and its lens.
pub type Eye = (DAffine3, Camera);

#[derive(Clone)]
pub struct Survey {
    /// Both ways along each axis, then outward through each side of a view without a camera.
    directions: [DVec3; 10],
    /// The farthest point in each direction, unless nothing is drawn.
    extremes: Option<[DVec3; 10]>,
    /// Whether it is plain colours on sheets, with no light and no perspective.
    is_sheets: bool,
    /// Whether there are some, and all face the viewer. Of an animation, at any frame.
    faces_viewer: bool,
    pub widest_stroke: f64,
}

impl Survey {
    pub fn of(evaluated: &EvaluatedScene, eye: Option<&Eye>, aspect: f64) -> Result<Self> {
        let (axes, half) = free_view(aspect);
        let slopes = half * FRAMING_FILL;
        let [x, y, z] = DVec3::AXES;
        let sides = [x + z * slopes.x, z * slopes.x - x, y + z * slopes.y, z * slopes.y - y].map(|side| axes * side);
        let is_lit = evaluated
            .items
            .iter()
            .any(|item| matches!(item.camera_or_light, Some(CameraOrLight::Light(_) | CameraOrLight::Environment(_))));
        let mut survey = Self {
            directions: [x, -x, y, -y, z, -z, sides[0], sides[1], sides[2], sides[3]],
            extremes: None,
            faces_viewer: evaluated.counts().objects > 0,
            is_sheets: !is_lit && eye.is_none_or(|(_, camera)| camera.projection == Projection::Orthographic),
            widest_stroke: 0.0,
        };
        let back = eye.map_or(z, |(world, _)| world.z_axis.normalize_or(z));
        let is_exact = evaluated.counts().vertices <= MOST_POINTS_MEASURED;
        let mut known = FxHashMap::default();
        for (_, copy) in evaluated.copies()? {
            let measures = || (box_corners(copy.mesh), widest_stroke(copy.mesh));
            let (corners, width) = *known.entry(std::ptr::from_ref(copy.mesh)).or_insert_with(measures);
            let is_sheet = (corners[7] - corners[0]).min_element() == 0.0;
            let corners = corners.map(|corner| copy.matrix.transform_point3(corner));
            let depth = if is_exact {
                survey.include_all(copy.positions(), back)
            } else {
                survey.include_all(corners.into_iter(), back)
            };
            let faces_viewer = depth <= 1e-6 * corners[0].distance(corners[7]);
            survey.faces_viewer &= faces_viewer;
            survey.is_sheets &= (faces_viewer || is_sheet) && is_plain(&copy);
            survey.widest_stroke = survey.widest_stroke.max(width * largest_stretch(&copy.matrix));
        }
        Ok(survey)
    }

    /// Returns how deep the points are along `back`.
    fn include_all(&mut self, points: impl Iterator<Item = DVec3>, back: DVec3) -> f64 {
        let mut farthest = f64::MAX;
        let mut nearest = f64::MIN;
        for point in points {
            self.include(point);
            farthest = farthest.min(point.dot(back));
            nearest = nearest.max(point.dot(back));
        }
        nearest - farthest
    }

    pub fn is_flat(&self) -> bool {
        self.is_sheets && self.faces_viewer
    }

    fn include(&mut self, point: DVec3) {
        for (extreme, direction) in self.extremes.get_or_insert([point; 10]).iter_mut().zip(self.directions) {
            if (point - *extreme).dot(direction) > 0.0 {
                *extreme = point;
            }
        }
    }

    pub fn merge(&mut self, other: &Self) {
        for &point in other.outline() {
            self.include(point);
        }
        self.is_sheets &= other.is_sheets;
        self.faces_viewer |= other.faces_viewer;
        self.widest_stroke = self.widest_stroke.max(other.widest_stroke);
    }

    /// Whether the other lies within the margin that a picture of this one leaves.
    pub fn nearly_covers(&self, other: &Self) -> bool {
        let margin = self.bounds().map_or(0.0, |[low, high]| 0.02 * (high - low).max_element());
        let pairs = self.outline().iter().zip(other.outline()).zip(self.directions);
        let is_within = pairs.into_iter().all(|((own, theirs), direction)| (theirs - own).dot(direction) <= margin);
        is_within && self.extremes.is_some() && (other.is_sheets || !self.is_sheets)
    }

    /// Points that frame as all that is drawn does.
    pub fn outline(&self) -> &[DVec3] {
        self.extremes.as_ref().map_or(&[], |extremes| extremes)
    }

    pub fn bounds(&self) -> Option<[DVec3; 2]> {
        self.outline().iter().map(|&point| [point; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
    }
}

/// Right, up and backward. A camera's scale does not count.
pub fn axes_of(world: &DAffine3) -> Result<DMat3> {
    let collapsed = || Error::refused("the camera is collapsed, and looks nowhere");
    let back = world.z_axis.try_normalize().ok_or_else(collapsed)?;
    let right = world.y_axis.cross(back).try_normalize().ok_or_else(collapsed)?;
    Ok(DMat3::from_cols(right, back.cross(right), back))
}

/// The width of a mesh's lines and points, in its own space. Zero if they are thin.
pub fn widest_stroke(mesh: &Mesh) -> f64 {
    let Some(widths) = mesh.attribute(Attribute::STROKE_WIDTH, 1).and_then(Attribute::on_strokes) else { return 0.0 };
    widths.nonzero().map(|(_, width)| width).fold(0.0, f32::max).into()
}

fn is_plain(copy: &MeshCopy) -> bool {
    let mut materials = copy.materials().flatten();
    copy.mesh.attribute(Attribute::COLOR, 4).is_none()
        && copy.tint().is_none()
        && materials.all(|material| material.base_color_texture.is_none() && material.emissive == Color::BLACK)
}

fn box_corners(mesh: &Mesh) -> [DVec3; 8] {
    let ends = mesh.bounds().map(|end| end.as_dvec3());
    std::array::from_fn(|bits| DVec3::new(ends[bits & 1].x, ends[bits >> 1 & 1].y, ends[bits >> 2].z))
}
