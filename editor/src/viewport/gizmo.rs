//! Moving, turning and scaling the selection by its handles.
//!
//! The widget knows no parents and no shear. It is given an upright frame, and what it does to that frame becomes a
//! motion in the world, which the document solves under whatever holders there are.

use super::camera::{ViewCamera, upright_axes};
use crate::action::Tool;
use crate::session::{Command, PanelContext, commands};
use crate::widgets::{Labelled, drag_tooltip, has_drag_ended};
use crate::{Id, summary, theme};
use egui::{Pos2, Rect, Response, Rgba, Sense, Ui};
use glam::{DAffine3, DMat3, DMat4, DQuat, DVec3};
use nestwire_graph::placement::{about, sin_cos};
use nestwire_graph::{Edit, Node, Result, Scene, Version};
use nestwire_protocol::actions::pose;
use std::sync::Arc;
use transform_gizmo::{GizmoConfig, GizmoInteraction, GizmoMode, GizmoOrientation, GizmoResult, GizmoVisuals};

/// Of the handles, in points.
pub const SIZE: f32 = 80.0;
pub const SNAP_METRES: f64 = 0.1;
pub const SNAP_DEGREES: f64 = 15.0;
pub const SNAP_SCALE: f64 = 0.1;

#[derive(Default)]
pub struct Gizmo {
    pub tool: Tool,
    /// Whether it follows the node's axes rather than the world's. Scaling always does.
    pub is_local: bool,
    pub snaps: bool,
    widget: transform_gizmo::Gizmo,
    drag: Option<GizmoDrag>,
    /// Whether the button that is down went down on a handle.
    has_pointer: bool,
}

/// Where the handles stand, and what they act on.
#[derive(Clone)]
pub struct GizmoTarget {
    pub origin: DVec3,
    pub axes: DMat3,
    nodes: Arc<[Id]>,
    /// The Transform whose pivot is being placed.
    pub pivot_of: Option<Id>,
}

impl GizmoTarget {
    /// With the node's own axes. `None` until its place is known, or if it has none.
    pub fn of_selection(context: &mut PanelContext) -> Option<Self> {
        let node = context.active_node().filter(|node| node.is_placed())?;
        let matrix: DAffine3 = context.value_as(node, if node.has_pivot() { "handle" } else { "world" })?;
        let pivot_of = if edits_pivot(node) { Some(node.shared_id()) } else { None };
        let nodes = context.selection.outermost().clone();
        Some(Self { origin: matrix.translation, axes: upright_axes(&matrix.matrix3), nodes, pivot_of })
    }

    /// One moment of a drag, which has made that motion in the world.
    pub fn command(&self, scene: &Scene, tool: Tool, motion: DAffine3) -> Command {
        let Self { origin, nodes, pivot_of, .. } = self.clone();
        let command = match pivot_of {
            Some(node) => {
                let name = commands::step_name("Place Pivot of", scene, std::slice::from_ref(&node));
                Command::new(name, move |edit| edit.place_pivot(&node, origin + motion.translation))
            }
            None => {
                let name = commands::step_name(&format!("{tool:?}"), scene, &nodes);
                Command::new(name, move |edit| move_all(edit, &nodes, motion))
            }
        };
        command.draft(true)
    }
}

struct GizmoDrag {
    target: GizmoTarget,
    /// What it started from. Someone else's edit ends it.
    base: Option<Version>,
    last: DAffine3,
}

impl Gizmo {
    /// Whether the pointer is the gizmo's.
    pub fn show(&mut self, ui: &Ui, context: &mut PanelContext, camera: &ViewCamera, view: &Response) -> bool {
        let is_held = ui.input(|input| input.pointer.primary_down());
        let modifiers = ui.input(|input| input.modifiers);
        let is_overtaken =
            |drag: &GizmoDrag| drag.base.is_some_and(|base| base != context.scene.version_before_draft());
        if self.drag.as_ref().is_some_and(|drag| has_drag_ended(ui) || is_overtaken(drag)) {
            self.drag = None;
            self.widget = Default::default();
        }
        self.has_pointer &= is_held;
        // Asked for during a drag too, which keeps its port watched.
        let current = self.target(context);
        let Some(target) = self.drag.as_ref().map(|drag| drag.target.clone()).or(current) else {
            return self.has_pointer;
        };
        if camera.eye.distance(target.origin) < camera.near {
            return self.has_pointer;
        }
        let Some(centre) = camera.project(target.origin) else { return self.has_pointer };
        let area = Rect::from_center_size(centre, [2.0 * SIZE; 2].into());
        ui.interact(area, ui.id().with("gizmo"), Sense::hover()).labelled(|| "Gizmo".into());

        let tool = if target.pivot_of.is_some() { Tool::Move } else { self.tool };
        let snaps = self.snaps != modifiers.command;
        self.widget.update_config(configure(ui, camera, &target, tool, snaps));
        if view.is_pointer_button_down_on() && !modifiers.alt {
            self.start_drag_on_handle(ui, &target);
        }
        let pointer = ui.pointer_interact_pos().unwrap_or(Pos2::ZERO);
        if let Some(result) = self.feed(&target, pointer, view.hovered() && !is_held, false) {
            let (motion, reading) = motion_of(result, &target, snaps, camera.point_size(target.origin));
            drag_tooltip(ui, pointer, &reading, theme::TEXT);
            self.issue(context, tool, motion);
        }
        self.paint(ui);
        self.has_pointer
    }

    fn start_drag_on_handle(&mut self, ui: &Ui, target: &GizmoTarget) {
        if ui.input(|input| input.pointer.primary_pressed())
            && let Some(at) = ui.input(|input| input.pointer.press_origin())
            && self.feed(target, at, true, true).is_some()
        {
            self.has_pointer = true;
            self.drag = Some(GizmoDrag { target: target.clone(), base: None, last: DAffine3::IDENTITY });
        }
    }

    fn target(&self, context: &mut PanelContext) -> Option<GizmoTarget> {
        let target = GizmoTarget::of_selection(context)?;
        let follows_node = self.is_local || (self.tool == Tool::Scale && target.pivot_of.is_none());
        Some(GizmoTarget { axes: if follows_node { target.axes } else { DMat3::IDENTITY }, ..target })
    }

    fn feed(&mut self, target: &GizmoTarget, at: Pos2, hovered: bool, drag_started: bool) -> Option<GizmoResult> {
        let interaction = GizmoInteraction {
            cursor_pos: (at.x, at.y),
            hovered,
            drag_started,
            dragging: drag_started || self.drag.is_some(),
        };
        let rotation = transform_gizmo::math::DQuat::from_array(DQuat::from_mat3(&target.axes).to_array()).into();
        self.widget
            .update(interaction, &[transform_gizmo::math::Transform { rotation, ..Default::default() }])
            .map(|(result, _)| result)
    }

    fn issue(&mut self, context: &mut PanelContext, tool: Tool, motion: DAffine3) {
        let Some(drag) = self.drag.as_mut().filter(|drag| drag.last != motion && motion.is_finite()) else { return };
        drag.last = motion;
        drag.base.get_or_insert(context.scene.version_before_draft());
        context.issue(drag.target.command(context.scene, tool, motion));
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

/// Skips the nodes that have no placement.
fn move_all(edit: &mut Edit, nodes: &[Id], motion: DAffine3) -> Result<()> {
    for node in nodes {
        if edit.scene().node(node)?.is_placed() {
            pose(edit, node, |edit| edit.move_by(node, motion))?;
        }
    }
    Ok(())
}

pub fn edits_pivot(node: Node) -> bool {
    node.has_pivot() && node.input_state("edit_pivot").is_some_and(|state| state.literal == true.into())
}

/// The widget works about the handles' origin, which keeps it exact far from the world's.
fn configure(ui: &Ui, camera: &ViewCamera, target: &GizmoTarget, tool: Tool, snapping: bool) -> GizmoConfig {
    let view = DMat4::from(DAffine3::from_mat3_translation(camera.axes, camera.eye - target.origin).inverse());
    let near = camera.near;
    let far = 1e3 * camera.focus.max(camera.depth(target.origin));
    let projection = if camera.is_orthographic {
        camera.projection(-1.0 / far, 0.0)
    } else {
        camera.projection((far + near) / (near - far), 2.0 * far * near / (near - far))
    };
    let for_widget = |matrix: DMat4| transform_gizmo::math::DMat4::from_cols_array(&matrix.to_cols_array()).into();
    let [x_color, y_color, z_color] =
        theme::AXES.map(|color| transform_gizmo::Color32::from_rgb(color.r(), color.g(), color.b()));
    GizmoConfig {
        view_matrix: for_widget(view),
        projection_matrix: for_widget(projection),
        viewport: transform_gizmo::Rect::from_x_y_ranges(
            camera.screen.left()..=camera.screen.right(),
            camera.screen.top()..=camera.screen.bottom(),
        ),
        modes: match tool {
            Tool::Move => GizmoMode::all_translate(),
            Tool::Turn => GizmoMode::all_rotate(),
            Tool::Scale => GizmoMode::all_scale(),
        },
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
fn motion_of(result: GizmoResult, target: &GizmoTarget, snaps: bool, point_size: f64) -> (DAffine3, String) {
    let round = |number: f64, snapped: f64, free: f64| rounded(number, if snaps { snapped } else { free });
    let about_origin = |turn: DMat3| about(target.origin, &DAffine3::from_mat3(turn));
    let reading = |vector: DVec3| summary::brief(&vector.into());
    match result {
        GizmoResult::Translation { total, .. } => {
            let finest = 10f64.powf(point_size.log10().floor());
            let shift = DVec3::from_array(total.into()).map(|length| round(length, SNAP_METRES, finest));
            (DAffine3::from_translation(target.axes * shift), format!("{} m", reading(shift)))
        }
        GizmoResult::Rotation { axis, total, is_view_axis, .. } => {
            let axis = DVec3::from_array(axis.into());
            let degrees = round(-total.to_degrees(), SNAP_DEGREES, 0.1);
            let axis = if is_view_axis { axis } else { target.axes * axis };
            (about_origin(rotation_about(axis, degrees)), format!("{}°", summary::number(degrees)))
        }
        GizmoResult::Scale { total } => {
            let factors = DVec3::from_array(total.into()).map(|factor| round(factor, SNAP_SCALE, 0.001).max(0.001));
            let stretch = DMat3::IDENTITY + target.axes * DMat3::from_diagonal(factors - 1.0) * target.axes.transpose();
            (about_origin(stretch), format!("× {}", reading(factors)))
        }
        GizmoResult::Arcball { .. } => (DAffine3::IDENTITY, String::new()),
    }
}

pub fn rounded(number: f64, step: f64) -> f64 {
    // Dividing by 10 gives 0.3 where multiplying by 0.1 would give 0.30000000000000004.
    (number / step).round() / step.recip()
}

/// Rodrigues' formula, with a sine and a cosine that are exact at right angles.
pub fn rotation_about(axis: DVec3, degrees: f64) -> DMat3 {
    let (sin, cos) = sin_cos(degrees);
    let turned = |vector: DVec3| {
        let along = axis * axis.dot(vector);
        along + (vector - along) * cos + axis.cross(vector) * sin
    };
    DMat3::from_cols(turned(DVec3::X), turned(DVec3::Y), turned(DVec3::Z))
}
