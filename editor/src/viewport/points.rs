//! The points of the active shape or curve, and a curve's handles, as things to drag.

use super::camera::ViewCamera;
use crate::session::{Command, PanelContext};
use crate::theme;
use crate::widgets::{Labelled, has_drag_ended, has_pointer_moved};
use egui::{Color32, Pos2, Rect, Response, Sense, Ui, Vec2};
use glam::{DAffine3, DVec2, DVec3};
use nestwire_graph::placement::invert;
use nestwire_graph::{Node, PortType, Value};

/// More would hide the shape.
const MAX_POINTS: usize = 200;
/// The weight of each inner control point in the middle of a cubic Bézier curve.
const MIDDLE_WEIGHT: f64 = 0.375;
/// How far past an end, in lengths of its handle, the dot that extends a curve is.
const BEYOND_END: f64 = 1.6;

/// A node's `points`, which are flat for a 2D shape, and its `handles` if it has such.
#[derive(Clone)]
struct ControlPoints {
    points: Vec<DVec3>,
    handles: Option<Vec<DVec3>>,
    is_flat: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
enum DotKind {
    /// Where a point would be put in at that index.
    New,
    Onward,
    Backward,
    Point,
}

/// Something that can be dragged.
#[derive(Clone, Copy)]
struct Dot {
    kind: DotKind,
    index: usize,
    /// In the node's own space.
    position: DVec3,
}

impl ControlPoints {
    fn of(node: Node) -> Option<Self> {
        let literal = |input| node.input_state(input).filter(|state| state.wires.is_empty()).map(|state| state.literal);
        let is_flat = node.input_type("points").ok()? == Vec::<DVec2>::TYPE;
        let points: Vec<DVec3> = if is_flat {
            literal("points")?.to::<Vec<DVec2>>()?.iter().map(|point| point.extend(0.0)).collect()
        } else {
            literal("points")?.to()?
        };
        if points.len() > MAX_POINTS {
            return None;
        }
        let mut handles = literal("handles").and_then(|handles| handles.to::<Vec<DVec3>>());
        if let Some(handles) = &mut handles {
            handles.resize(points.len(), DVec3::ZERO);
        }
        Some(Self { points, handles, is_flat })
    }

    /// The points come last, so that they are on top.
    fn dots(&self, node: Node) -> Vec<Dot> {
        let points = &self.points;
        let count = points.len();
        let is_closed =
            node.kind().is("Polygon") || node.input_state("closed").is_some_and(|state| state.literal == true.into());
        let handles = self.handles.as_ref().map(|given| nestwire_nodes::bezier_handles(points, given, is_closed));
        let takes_more_points = !node.kind().is("Point") && !node.kind().is("Line");
        let mut dots = Vec::new();
        let mut add = |kind, index, position| dots.push(Dot { kind, index, position });
        if takes_more_points {
            let sides = if is_closed { count } else { count.saturating_sub(1) };
            for side in 0..sides {
                let next = (side + 1) % count;
                let bulge = handles.as_ref().map_or(DVec3::ZERO, |handles| handles[side] - handles[next]);
                add(DotKind::New, side + 1, points[side].midpoint(points[next]) + bulge * MIDDLE_WEIGHT);
            }
        }
        if count > 1
            && let Some(handles) = &handles
        {
            if !is_closed {
                add(DotKind::New, 0, points[0] - BEYOND_END * handles[0]);
                add(DotKind::New, count, points[count - 1] + BEYOND_END * handles[count - 1]);
            }
            for index in 0..count {
                add(DotKind::Onward, index, points[index] + handles[index]);
                add(DotKind::Backward, index, points[index] - handles[index]);
            }
        }
        for (index, point) in points.iter().enumerate() {
            add(DotKind::Point, index, *point);
        }
        dots
    }

    fn move_dot(&mut self, Dot { kind, index, .. }: Dot, to: DVec3) {
        match (kind, &mut self.handles) {
            (DotKind::Point, _) => self.points[index] = to,
            (DotKind::New, handles) => {
                self.points.insert(index, to);
                if let Some(handles) = handles {
                    handles.insert(index, DVec3::ZERO);
                }
            }
            (DotKind::Onward, Some(handles)) => handles[index] = to - self.points[index],
            (DotKind::Backward, Some(handles)) => handles[index] = self.points[index] - to,
            (DotKind::Onward | DotKind::Backward, None) => {}
        }
    }

    /// A point goes, and a handle is left to the curve again.
    fn remove_dot(&mut self, Dot { kind, index, .. }: Dot) {
        match (kind, &mut self.handles) {
            (DotKind::Point, handles) => {
                self.points.remove(index);
                if let Some(handles) = handles {
                    handles.remove(index);
                }
            }
            (DotKind::Onward | DotKind::Backward, Some(handles)) => handles[index] = DVec3::ZERO,
            _ => {}
        }
    }

    fn command(self, node: Node) -> Command {
        let id = node.shared_id();
        let points: Value = if self.is_flat {
            Vec::from_iter(self.points.iter().map(|point| point.truncate())).into()
        } else {
            self.points.into()
        };
        let mut handles = self.handles;
        if let Some(handles) = &mut handles {
            // Those left to the curve need not be listed at the end.
            while handles.last() == Some(&DVec3::ZERO) {
                handles.pop();
            }
        }
        Command::new(format!("Set {}.points", node.label()), move |edit| {
            if let Some(handles) = &handles {
                edit.set(&id, "handles", handles.clone())?;
            }
            edit.set(&id, "points", points.clone())
        })
    }
}

#[derive(Default)]
pub struct PointEditor {
    /// The points as they were when the drag began, and the dot in hand.
    drag: Option<(ControlPoints, Dot)>,
}

impl PointEditor {
    pub fn show(&mut self, ui: &Ui, context: &mut PanelContext, camera: &ViewCamera) {
        if has_drag_ended(ui) {
            self.drag = None;
        }
        let Some(node) = context.active_node().filter(|node| node.is_placed()) else { return };
        let Some(control_points) = ControlPoints::of(node) else { return };
        let Some(world) = context.value_as::<DAffine3>(node, "world") else { return };
        for dot in control_points.dots(node) {
            let position = world.transform_point3(dot.position);
            let Some(at) = camera.project(position) else { continue };
            if matches!(dot.kind, DotKind::Onward | DotKind::Backward)
                && let Some(ends) =
                    camera.project_line([world.transform_point3(control_points.points[dot.index]), position])
            {
                ui.painter().line_segment(ends, (1.0, theme::AXES[2]));
            }
            let response = show_dot(ui, dot, at);
            if response.drag_started() {
                self.drag = Some((control_points.clone(), dot));
            } else if response.secondary_clicked() {
                let mut changed = control_points.clone();
                changed.remove_dot(dot);
                context.issue(changed.command(node));
            }
        }
        if has_pointer_moved(ui)
            && let Some((mut changed, dot)) = self.drag.clone()
            && let Some(to) = dragged_to(ui, camera, &world, dot.position, changed.is_flat)
        {
            changed.move_dot(dot, to);
            context.issue(changed.command(node).draft(true));
        }
    }
}

fn show_dot(ui: &Ui, Dot { kind, index, .. }: Dot, at: Pos2) -> Response {
    const STEER: &str = "Drag to steer; right-click to leave that to the curve";
    let (name, help) = match kind {
        DotKind::New => ("New point", "Drag to add a point"),
        DotKind::Point => ("Point", "Drag to move; right-click to remove"),
        DotKind::Onward => ("Onward handle", STEER),
        DotKind::Backward => ("Backward handle", STEER),
    };
    let (radius, color) = match kind {
        DotKind::New => (2.5, Color32::WHITE),
        DotKind::Point => (4.0, theme::SELECTED),
        DotKind::Onward | DotKind::Backward => (3.0, theme::AXES[2]),
    };
    let area = Rect::from_center_size(at, Vec2::splat(12.0));
    let response = ui.interact(area, ui.id().with((kind, index)), Sense::CLICK | Sense::DRAG);
    ui.painter().circle(at, radius + f32::from(response.hovered()), color, (1.0, theme::DEEP));
    response.labelled(|| format!("{name} {index}")).on_hover_text(help)
}

/// Where the pointer meets a plane through `start`, in the node's own space, with no more digits than the screen shows.
///
/// A flat shape keeps its plane. A point of a curve moves across the view, or with Shift keeps its height.
fn dragged_to(ui: &Ui, camera: &ViewCamera, world: &DAffine3, start: DVec3, is_flat: bool) -> Option<DVec3> {
    let normal = if is_flat {
        DVec3::Z
    } else if ui.input(|input| input.modifiers.shift) {
        DVec3::Y
    } else {
        world.matrix3.transpose() * camera.axes.z_axis
    };
    let to_own = invert(world)?;
    let (origin, direction) = camera.ray(ui.pointer_latest_pos()?);
    let origin = to_own.transform_point3(origin);
    let direction = to_own.transform_vector3(direction);
    let met = origin + direction * (start - origin).dot(normal) / direction.dot(normal);

    let point_size = camera.point_size(world.transform_point3(start)) / world.x_axis.length();
    let steps_per_metre = 10f64.powf(-point_size.log10().floor());
    // Adding zero turns -0 into 0.
    let rounded = (met * steps_per_metre).round() / steps_per_metre + 0.0;
    let is_unmoved = (met - start).abs().cmplt(DVec3::splat(1e-9));
    let position = DVec3::select(is_unmoved, start, rounded);
    Some(if position.is_finite() { position } else { start })
}
