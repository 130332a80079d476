//! The viewport's own camera, which orbits a target, and the projection that any camera comes down to.

use crate::action::Side;
use egui::{Pos2, Rect, Vec2};
use glam::{DAffine3, DMat3, DMat4, DVec2, DVec3, DVec4};
use nestwire_graph::placement::sin_cos;
use nestwire_graph::{Camera, Projection};

/// The vertical field of view, in degrees.
const FOV: f64 = 36.0;
/// How far a drag of one point turns the view.
const DEGREES_PER_POINT: f64 = 0.4;
/// Between these distances from the target, the projection's numbers stay usable.
const MIN_DISTANCE: f64 = 1e-6;
const MAX_DISTANCE: f64 = 1e12;
/// How much of the view a framed box fills.
const FILL: f64 = 0.86;
/// The height, in points, that a framed 2D drawing leaves free for the toolbar and as much below.
const TOOLBAR_ROOM: f64 = 90.0;

impl Side {
    /// Yaw and pitch.
    fn angles(self) -> [f64; 2] {
        match self {
            Self::Front => [0.0, 0.0],
            Self::Back => [180.0, 0.0],
            Self::Right => [90.0, 0.0],
            Self::Left => [-90.0, 0.0],
            Self::Top => [0.0, -90.0],
            Self::Bottom => [0.0, 90.0],
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub struct Orbit {
    pub target: DVec3,
    pub distance: f64,
    /// Yaw and pitch, in degrees.
    angles: [f64; 2],
    pub is_orthographic: bool,
    /// An axis view is orthographic until it is left.
    pub side: Option<Side>,
    /// In 2D it faces XY and does not turn.
    pub is_2d: bool,
}

impl Default for Orbit {
    fn default() -> Self {
        Self {
            target: DVec3::Y * 0.3,
            distance: 7.0,
            angles: [32.0, -22.0],
            is_orthographic: false,
            side: None,
            is_2d: false,
        }
    }
}

impl Orbit {
    fn axes(&self) -> DMat3 {
        let [yaw, pitch] = self.angles;
        let (yaw_sin, yaw_cos) = sin_cos(yaw);
        let (pitch_sin, pitch_cos) = sin_cos(pitch);
        let right = DVec3::new(yaw_cos, 0.0, -yaw_sin);
        let level = DVec3::new(yaw_sin, 0.0, yaw_cos);
        DMat3::from_cols(right, DVec3::Y * pitch_cos + level * pitch_sin, level * pitch_cos - DVec3::Y * pitch_sin)
    }

    pub fn is_flat(&self) -> bool {
        self.is_orthographic || self.side.is_some()
    }

    pub fn camera(&self, screen: Rect) -> ViewCamera {
        let axes = self.axes();
        let slope = (FOV / 2.0).to_radians().tan();
        let half_height = if self.is_flat() { slope * self.distance } else { slope };
        ViewCamera {
            screen,
            eye: self.target + axes.z_axis * self.distance,
            axes,
            half_height,
            is_orthographic: self.is_flat(),
            focus: self.distance,
            near: self.distance * 1e-3,
        }
    }

    /// Goes on from where a camera stands.
    pub fn stand_at(&mut self, camera: &ViewCamera) {
        let back = camera.axes.z_axis;
        self.angles = [back.x.atan2(back.z), -back.y.clamp(-1.0, 1.0).asin()].map(f64::to_degrees);
        self.target = camera.eye - back * camera.focus;
        self.distance = camera.focus;
        self.side = None;
    }

    pub fn look_from(&mut self, side: Side) {
        self.angles = side.angles();
        self.side = Some(side);
        self.is_2d = false;
    }

    pub fn set_2d(&mut self, is_2d: bool) {
        self.look_from(Side::Front);
        if !is_2d {
            self.angles = Self::default().angles;
            self.side = None;
        }
        self.is_2d = is_2d;
    }

    pub fn turn(&mut self, drag: Vec2) {
        let [yaw, pitch] = self.angles;
        let yaw = yaw - DEGREES_PER_POINT * f64::from(drag.x);
        let pitch = pitch - DEGREES_PER_POINT * f64::from(drag.y);
        self.angles = [yaw, pitch.clamp(-90.0, 90.0)];
        self.side = None;
    }

    pub fn pan(&mut self, drag: Vec2, screen: Rect) {
        self.target +=
            self.axes() * DVec3::new(-drag.x as f64, drag.y as f64, 0.0) * self.camera(screen).point_size(self.target);
    }

    pub fn zoom(&mut self, factor: f32) {
        self.distance = (self.distance / f64::from(factor)).clamp(MIN_DISTANCE, MAX_DISTANCE);
    }

    /// Looks at a box from the nearest distance at which all its corners are in view.
    pub fn frame(&mut self, [low, high]: [DVec3; 2], screen: Rect) {
        let reach = (high - low) / 2.0;
        let fill = if self.is_2d { (1.0 - TOOLBAR_ROOM / f64::from(screen.height())).clamp(0.5, FILL) } else { FILL };
        let slopes = DVec2::new(f64::from(screen.aspect_ratio()), 1.0) * (FOV / 2.0).to_radians().tan() * fill;
        let to_view = self.axes().transpose();
        let mut needed = 0.0;
        for bits in 0..8 {
            let signs = DVec3::from_array([1, 2, 4].map(|bit| if bits & bit == 0 { -1.0 } else { 1.0 }));
            let corner = to_view * (reach * signs);
            needed = f64::max(needed, (corner.truncate().abs() / slopes).max_element() + corner.z.max(0.0));
        }
        self.target = low + reach;
        if needed.is_normal() {
            // In 3D the eye stays outside the box however it is turned afterwards.
            let outside = if self.is_2d { 0.0 } else { 1.5 * reach.length() };
            self.distance = needed.max(outside).clamp(MIN_DISTANCE, MAX_DISTANCE);
        }
    }
}

/// Three perpendicular unit axes, as near as may be to those of a matrix. It may be sheared, mirrored or collapsed.
pub fn upright_axes(matrix: &DMat3) -> DMat3 {
    let back = matrix.z_axis.try_normalize().or(matrix.x_axis.cross(matrix.y_axis).try_normalize()).unwrap_or(DVec3::Z);
    let right =
        matrix.y_axis.cross(back).try_normalize().or(matrix.x_axis.reject_from_normalized(back).try_normalize());
    let right = right.unwrap_or(back.any_orthonormal_vector());
    DMat3::from_cols(right, back.cross(right), back)
}

/// What the viewport looks through in one pass: its own orbit, or a camera node.
#[derive(Clone, Copy, PartialEq)]
pub struct ViewCamera {
    pub screen: Rect,
    pub eye: DVec3,
    /// Right, up and backward.
    pub axes: DMat3,
    /// At a distance of 1 in perspective, and otherwise everywhere.
    pub half_height: f64,
    pub is_orthographic: bool,
    /// How far away what is looked at is, which sets the scale of all else.
    pub focus: f64,
    /// In perspective, nothing nearer is seen.
    pub near: f64,
}

impl ViewCamera {
    pub fn through(world: &DAffine3, node: &Camera, screen: Rect, focus: f64) -> Self {
        let is_orthographic = node.projection == Projection::Orthographic;
        let half_height = if is_orthographic { node.height / 2.0 } else { (node.fov / 2.0).to_radians().tan() };
        let widened = (node.aspect / f64::from(screen.aspect_ratio())).max(1.0);
        Self {
            screen,
            eye: world.translation,
            axes: upright_axes(&world.matrix3),
            half_height: half_height * widened,
            is_orthographic,
            focus,
            near: node.near.max(focus * 1e-7),
        }
    }

    fn half(&self) -> DVec2 {
        DVec2::new(f64::from(self.screen.aspect_ratio()), 1.0) * self.half_height
    }

    /// How far in front of the eye a point is.
    pub fn depth(&self, point: DVec3) -> f64 {
        (self.eye - point).dot(self.axes.z_axis)
    }

    /// The length in the world, at that place, of one point of the screen.
    pub fn point_size(&self, at: DVec3) -> f64 {
        let distance = if self.is_orthographic { 1.0 } else { self.depth(at).max(self.near) };
        2.0 * self.half_height / f64::from(self.screen.height()) * distance
    }

    /// Whether a sheet within that box, and with that normal, is thinner than a line on the screen.
    pub fn sees_edge_on(&self, [low, high]: [DVec3; 2], normal: DVec3) -> bool {
        let centre = low.midpoint(high);
        let toward_eye = if self.is_orthographic { self.axes.z_axis } else { (self.eye - centre).normalize_or_zero() };
        let length = low.distance(high) / self.point_size(centre);
        length * normal.normalize_or_zero().dot(toward_eye).abs() < 1.5 && length > 3.0
    }

    /// `None` behind the eye.
    pub fn project(&self, point: DVec3) -> Option<Pos2> {
        let across = (self.axes.transpose() * (point - self.eye)).truncate() / self.point_size(point);
        let is_ahead = self.is_orthographic || self.depth(point) >= self.near * 0.999;
        let is_representable = across.abs().max_element() < 1e7;
        if !is_ahead || !is_representable {
            return None;
        }
        Some(self.screen.center() + Vec2::new(across.x as f32, -across.y as f32))
    }

    /// The part of a line that is in front of the eye.
    pub fn project_line(&self, ends: [DVec3; 2]) -> Option<[Pos2; 2]> {
        let cut = |end: DVec3, other: DVec3| {
            let behind = self.near - self.depth(end);
            if self.is_orthographic || behind <= 0.0 {
                return end;
            }
            end.lerp(other, (behind / (self.depth(other) - self.depth(end))).clamp(0.0, 1.0))
        };
        Some([self.project(cut(ends[0], ends[1]))?, self.project(cut(ends[1], ends[0]))?])
    }

    /// An origin and a direction, along which depth grows by 1.
    pub fn ray(&self, through: Pos2) -> (DVec3, DVec3) {
        let share = (through - self.screen.center()) / self.screen.size() * 2.0;
        let across = self.axes * (DVec2::new(share.x.into(), (-share.y).into()) * self.half()).extend(0.0);
        if self.is_orthographic {
            (self.eye + across, -self.axes.z_axis)
        } else {
            (self.eye, across - self.axes.z_axis)
        }
    }

    /// From the eye's space to the clip space, with clip z as `z_scale · z + z_shift`.
    pub fn projection(&self, z_scale: f64, z_shift: f64) -> DMat4 {
        let w_scale = if self.is_orthographic { 0.0 } else { -1.0 };
        let w_shift = if self.is_orthographic { 1.0 } else { 0.0 };
        let scale = self.half().recip();
        DMat4::from_cols(
            DVec4::X * scale.x,
            DVec4::Y * scale.y,
            DVec4::new(0.0, 0.0, z_scale, w_scale),
            DVec4::new(0.0, 0.0, z_shift, w_shift),
        )
    }
}
