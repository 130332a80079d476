//! Moving, turning and scaling the selection by its handles.
//!
//! The widget knows no parents and no shear. It is given an upright frame, and what it does to that frame becomes a
//! motion in the world, which the document solves under whatever holders there are.

use super::camera::{Lens, upright_axes};
use crate::session::{Command, Desk, commands};
use crate::widgets::{labelled, remark};
use crate::{Id, fields::summary, theme};
use egui::{Key, Pos2, Rect, Response, Rgba, Sense, Ui};
use glam::{DAffine3, DMat3, DMat4, DQuat, DVec3};
use nestwire_graph::placement::sin_cos;
use nestwire_graph::{Node, Version};
use nestwire_nodes::actions::key_moved;
use std::sync::Arc;
use transform_gizmo::{GizmoConfig, GizmoInteraction, GizmoMode, GizmoOrientation, GizmoResult, GizmoVisuals};

/// Of the handles, in points.
pub const SIZE: f32 = 80.0;
const SNAP_METRES: f64 = 0.1;
const SNAP_DEGREES: f64 = 15.0;
const SNAP_SCALE: f64 = 0.1;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Tool {
    #[default]
    Move,
    Turn,
    Scale,
}

#[derive(Default)]
pub struct Gizmo {
    pub tool: Tool,
    /// Whether it follows the node's axes rather than the world's. Scaling always does.
    pub is_local: bool,
    pub snaps: bool,
    widget: transform_gizmo::Gizmo,
    drag: Option<Drag>,
    /// Whether the button that is down went down on a handle.
    has_pointer: bool,
}

/// Where the handles stand, and what they act on.
#[derive(Clone)]
struct Stand {
    origin: DVec3,
    axes: DMat3,
    nodes: Arc<[Id]>,
    /// The Transform whose pivot is being placed.
    pivot_of: Option<Id>,
}

struct Drag {
    stand: Stand,
    /// What it started from. Someone else's edit ends it.
    base: Option<Version>,
    last: DAffine3,
}

impl Gizmo {
    /// Whether the pointer is the gizmo's.
    pub fn show(&mut self, ui: &Ui, desk: &mut Desk, lens: &Lens, view: &Response) -> bool {
        let (is_held, is_cancelled, modifiers) =
            ui.input(|input| (input.pointer.primary_down(), input.key_pressed(Key::Escape), input.modifiers));
        let is_overtaken = |drag: &Drag| drag.base.is_some_and(|base| base != desk.scene.version_before_draft());
        if self.drag.take_if(|drag| !is_held || is_cancelled || is_overtaken(drag)).is_some() {
            self.widget = Default::default();
        }
        self.has_pointer &= is_held;
        let current = self.stand(desk);
        let Some(stand) = self.drag.as_ref().map(|drag| drag.stand.clone()).or(current) else {
            return self.has_pointer;
        };
        let is_at_eye = lens.eye.distance(stand.origin) < lens.near;
        let Some(centre) = lens.project(stand.origin).filter(|_| !is_at_eye) else { return self.has_pointer };
        labelled(
            ui.interact(Rect::from_center_size(centre, [2.0 * SIZE; 2].into()), ui.id().with("gizmo"), Sense::hover()),
            || "Gizmo".into(),
        );

        let (tool, snaps) =
            (if stand.pivot_of.is_some() { Tool::Move } else { self.tool }, self.snaps != modifiers.command);
        self.widget.update_config(configure(ui, lens, &stand, tool, snaps));
        let pointer = ui.pointer_interact_pos().unwrap_or(Pos2::ZERO);
        let pressed = ui.input(|input| input.pointer.press_origin().filter(|_| input.pointer.primary_pressed()));
        if let Some(at) = pressed.filter(|_| view.is_pointer_button_down_on() && !modifiers.alt)
            && self.feed(&stand, at, true, true).is_some()
        {
            (self.has_pointer, self.drag) =
                (true, Some(Drag { stand: stand.clone(), base: None, last: DAffine3::IDENTITY }));
        }
        if let Some(result) = self.feed(&stand, pointer, view.hovered() && !is_held, false) {
            let (motion, reading) = motion_of(result, &stand, snaps, lens.point_size(stand.origin));
            remark(ui, pointer, &reading, theme::TEXT);
            self.issue(desk, tool, motion);
        }
        self.paint(ui);
        self.has_pointer
    }

    fn stand(&self, desk: &mut Desk) -> Option<Stand> {
        let node = desk.selection.active(desk.scene).filter(|node| node.is_placed())?;
        let matrix: DAffine3 =
            desk.value(node, if node.has_pivot() { "handle" } else { "world" })?.as_ref().ok()?.to()?;
        let pivot_of = edits_pivot(node).then(|| node.shared_id());
        let follows_node = self.is_local || self.tool == Tool::Scale && pivot_of.is_none();
        let axes = if follows_node { upright_axes(&matrix.matrix3) } else { DMat3::IDENTITY };
        Some(Stand { origin: matrix.translation, axes, nodes: desk.selection.outermost().clone(), pivot_of })
    }

    fn feed(&mut self, stand: &Stand, at: Pos2, hovered: bool, drag_started: bool) -> Option<GizmoResult> {
        let interaction = GizmoInteraction {
            cursor_pos: (at.x, at.y),
            hovered,
            drag_started,
            dragging: drag_started || self.drag.is_some(),
        };
        let rotation = transform_gizmo::math::DQuat::from_array(DQuat::from_mat3(&stand.axes).to_array()).into();
        self.widget
            .update(interaction, &[transform_gizmo::math::Transform { rotation, ..Default::default() }])
            .map(|(result, _)| result)
    }

    fn issue(&mut self, desk: &mut Desk, tool: Tool, motion: DAffine3) {
        let Some(drag) = self.drag.as_mut().filter(|drag| drag.last != motion && motion.is_finite()) else { return };
        drag.last = motion;
        drag.base.get_or_insert(desk.scene.version_before_draft());
        let Stand { origin, nodes, pivot_of, .. } = drag.stand.clone();
        let command = match pivot_of {
            Some(node) => Command::new(
                commands::step_name("Place Pivot of", desk.scene, std::slice::from_ref(&node)),
                move |edit| edit.place_pivot(&node, origin + motion.translation),
            ),
            None => Command::new(commands::step_name(&format!("{tool:?}"), desk.scene, &nodes), move |edit| {
                nodes.iter().try_for_each(|node| {
                    let is_placed = edit.scene().node(node)?.is_placed();
                    if is_placed { key_moved(edit, node, |edit| edit.move_by(node, motion)) } else { Ok(()) }
                })
            }),
        };
        desk.issue(command.draft(true));
    }

    fn paint(&self, ui: &Ui) {
        let drawn = self.widget.draw();
        let mut mesh = egui::Mesh { indices: drawn.indices, ..Default::default() };
        for (position, [red, green, blue, alpha]) in drawn.vertices.into_iter().zip(drawn.colors) {
            mesh.colored_vertex(position.into(), Rgba::from_rgba_premultiplied(red, green, blue, alpha).into());
        }
        ui.painter().add(mesh);
    }
}

pub fn edits_pivot(node: Node) -> bool {
    node.has_pivot() && node.field("edit_pivot").is_some_and(|field| field.literal == true.into())
}

/// The widget works about the handles' origin, which keeps it exact far from the world's.
fn configure(ui: &Ui, lens: &Lens, stand: &Stand, tool: Tool, snapping: bool) -> GizmoConfig {
    let view = DMat4::from(DAffine3::from_mat3_translation(lens.axes, lens.eye - stand.origin).inverse());
    let (near, far) = (lens.near, 1e3 * lens.focus.max(lens.depth(stand.origin)));
    let projection = match lens.is_orthographic {
        true => lens.projection(-1.0 / far, 0.0),
        false => lens.projection((far + near) / (near - far), 2.0 * far * near / (near - far)),
    };
    let [view_matrix, projection_matrix] =
        [view, projection].map(|matrix| transform_gizmo::math::DMat4::from_cols_array(&matrix.to_cols_array()).into());
    let [x_color, y_color, z_color] =
        theme::AXES.map(|color| transform_gizmo::Color32::from_rgb(color.r(), color.g(), color.b()));
    GizmoConfig {
        view_matrix,
        projection_matrix,
        viewport: transform_gizmo::Rect::from_x_y_ranges(
            lens.screen.left()..=lens.screen.right(),
            lens.screen.top()..=lens.screen.bottom(),
        ),
        modes: [GizmoMode::all_translate(), GizmoMode::all_rotate(), GizmoMode::all_scale()][tool as usize],
        orientation: GizmoOrientation::Local,
        snapping,
        snap_angle: SNAP_DEGREES.to_radians() as f32,
        snap_distance: SNAP_METRES as f32,
        snap_scale: SNAP_SCALE as f32,
        visuals: GizmoVisuals {
            x_color,
            y_color,
            z_color,
            inactive_alpha: 0.85,
            stroke_width: 3.5,
            gizmo_size: SIZE,
            ..Default::default()
        },
        pixels_per_point: ui.pixels_per_point(),
        ..Default::default()
    }
}

/// The motion in the world since the drag began, in round numbers, and how it reads.
fn motion_of(result: GizmoResult, stand: &Stand, snaps: bool, point_size: f64) -> (DAffine3, String) {
    let round = |number: f64, snapped: f64, free: f64| {
        (number / if snaps { snapped } else { free }).round() / if snaps { snapped } else { free }.recip()
    };
    let about_origin = |turn: DMat3| DAffine3::from_mat3_translation(turn, stand.origin - turn * stand.origin);
    let reading = |vector: DVec3| summary::brief(&vector.into());
    match result {
        GizmoResult::Translation { total, .. } => {
            let finest = 10f64.powf(point_size.log10().floor());
            let shift = DVec3::from_array(total.into()).map(|length| round(length, SNAP_METRES, finest));
            (DAffine3::from_translation(stand.axes * shift), format!("{} m", reading(shift)))
        }
        GizmoResult::Rotation { axis, total, is_view_axis, .. } => {
            let (axis, degrees) = (DVec3::from_array(axis.into()), round(-total.to_degrees(), SNAP_DEGREES, 0.1));
            let (axis, (sin, cos)) = (if is_view_axis { axis } else { stand.axes * axis }, sin_cos(degrees));
            let [x, y, z] = DVec3::AXES
                .map(|own| axis * axis.dot(own) + (own - axis * axis.dot(own)) * cos + axis.cross(own) * sin);
            (about_origin(DMat3::from_cols(x, y, z)), format!("{}°", summary::number(degrees)))
        }
        GizmoResult::Scale { total } => {
            let factors = DVec3::from_array(total.into()).map(|factor| round(factor, SNAP_SCALE, 0.001).max(0.001));
            let stretch = DMat3::IDENTITY + stand.axes * DMat3::from_diagonal(factors - 1.0) * stand.axes.transpose();
            (about_origin(stretch), format!("× {}", reading(factors)))
        }
        GizmoResult::Arcball { .. } => (DAffine3::IDENTITY, String::new()),
    }
}
