//! The points of the active shape or curve, and a curve's handles, as things to drag.

use super::camera::Lens;
use crate::session::{Command, Desk};
use crate::theme;
use crate::widgets::labelled;
use egui::{Color32, Rect, Sense, Ui, Vec2};
use glam::{DAffine3, DVec2, DVec3};
use nestwire_graph::placement::invert;
use nestwire_graph::{Node, Value};

/// More would hide the shape.
const MOST_POINTS: usize = 200;

/// A node's `points`, which are flat for a 2D shape, and its `handles` if it has such.
#[derive(Clone)]
struct Outline {
    points: Vec<DVec3>,
    handles: Option<Vec<DVec3>>,
    is_flat: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
enum Grip {
    /// Where a point would be put in at that index.
    New,
    Onward,
    Backward,
    Point,
}

impl Outline {
    fn of(node: Node) -> Option<Self> {
        let literal = |input| node.field(input).filter(|field| field.wires.is_empty()).map(|field| field.literal);
        let is_flat = node.input_type("points").ok()? == <Vec<DVec2> as nestwire_graph::PortType>::TYPE;
        let flat = || {
            literal("points")?.to::<Vec<DVec2>>().map(|points| points.iter().map(|point| point.extend(0.0)).collect())
        };
        let points: Vec<DVec3> = if is_flat { flat() } else { literal("points")?.to() }?;
        let mut handles = literal("handles").and_then(|handles| handles.to::<Vec<DVec3>>());
        handles.iter_mut().for_each(|handles| handles.resize(points.len(), DVec3::ZERO));
        (points.len() <= MOST_POINTS).then_some(Self { points, handles, is_flat })
    }

    fn grips(&self, node: Node) -> Vec<(Grip, usize, DVec3)> {
        let (points, count) = (&self.points, self.points.len());
        let is_closed =
            node.kind().is("Polygon") || node.field("closed").is_some_and(|field| field.literal == true.into());
        let handles = self.handles.as_ref().map(|given| nestwire_nodes::bezier_handles(points, given, is_closed));
        let sides = if node.kind().is("Point") || node.kind().is("Line") {
            0
        } else {
            count.saturating_sub(usize::from(!is_closed))
        };
        let bulge = |side: usize| {
            handles.as_ref().map_or(DVec3::ZERO, |handles| (handles[side] - handles[(side + 1) % count]) * 0.375)
        };
        let mut grips = Vec::from_iter(
            (0..sides)
                .map(|side| (Grip::New, side + 1, points[side].midpoint(points[(side + 1) % count]) + bulge(side))),
        );
        if let Some(handles) = handles.as_ref().filter(|_| count > 1) {
            let beyond = [
                (Grip::New, 0, points[0] - 1.6 * handles[0]),
                (Grip::New, count, points[count - 1] + 1.6 * handles[count - 1]),
            ];
            grips.extend(beyond.into_iter().filter(|_| !is_closed));
            grips.extend((0..count).flat_map(|at| {
                [(Grip::Onward, at, points[at] + handles[at]), (Grip::Backward, at, points[at] - handles[at])]
            }));
        }
        grips.extend((0..count).map(|at| (Grip::Point, at, points[at])));
        grips
    }

    fn put(&mut self, grip: Grip, index: usize, place: Option<DVec3>) {
        let Self { points, handles, .. } = self;
        match (grip, place, handles) {
            (Grip::Point, Some(place), _) => points[index] = place,
            (Grip::Point, None, handles) => {
                points.remove(index);
                handles.iter_mut().for_each(|handles| _ = handles.remove(index));
            }
            (Grip::New, Some(place), handles) => {
                points.insert(index, place);
                handles.iter_mut().for_each(|handles| handles.insert(index, DVec3::ZERO));
            }
            (Grip::Onward | Grip::Backward, place, Some(handles)) => {
                handles[index] = place.map_or(DVec3::ZERO, |place| {
                    (place - points[index]) * if grip == Grip::Onward { 1.0 } else { -1.0 }
                }) + 0.0;
            }
            _ => {}
        }
    }

    fn command(mut self, node: Node) -> Command {
        let flat = || Value::from(Vec::from_iter(self.points.iter().map(|point| point.truncate())));
        let (id, points) = (node.shared_id(), if self.is_flat { flat() } else { self.points.clone().into() });
        while self.handles.as_mut().and_then(|handles| handles.pop_if(|last| *last == DVec3::ZERO)).is_some() {}
        Command::new(format!("Set {}.points", node.label()), move |edit| {
            self.handles.iter().try_for_each(|handles| edit.set(&id, "handles", handles.clone()))?;
            edit.set(&id, "points", points.clone())
        })
    }
}

/// The outline as it was when the drag began, and what is in hand.
#[derive(Default)]
pub struct Points(Option<(Outline, (Grip, usize, DVec3))>);

impl Points {
    pub fn show(&mut self, ui: &Ui, desk: &mut Desk, lens: &Lens) -> Option<()> {
        self.0.take_if(|_| ui.input(|input| !input.pointer.primary_down() || input.key_pressed(egui::Key::Escape)));
        let node = desk.selection.active(desk.scene).filter(|node| node.is_placed())?;
        let outline = Outline::of(node)?;
        let world: DAffine3 = desk.value(node, "world")?.as_ref().ok()?.to()?;
        for held @ (grip, index, place) in outline.grips(node) {
            let Some(at) = lens.project(world.transform_point3(place)) else { continue };
            let (name, help, radius, color) = match grip {
                Grip::New => ("New point", "Drag to add a point", 2.5, Color32::WHITE),
                Grip::Point => ("Point", "Drag to move; right-click to remove", 4.0, theme::SELECTED),
                Grip::Onward => {
                    ("Onward handle", "Drag to steer; right-click to leave that to the curve", 3.0, theme::AXES[2])
                }
                Grip::Backward => {
                    ("Backward handle", "Drag to steer; right-click to leave that to the curve", 3.0, theme::AXES[2])
                }
            };
            if matches!(grip, Grip::Onward | Grip::Backward)
                && let Some(ends) =
                    lens.project_line([outline.points[index], place].map(|end| world.transform_point3(end)))
            {
                ui.painter().line_segment(ends, (1.0, color));
            }
            let handle = ui.interact(
                Rect::from_center_size(at, Vec2::splat(12.0)),
                ui.id().with((grip, index)),
                Sense::CLICK | Sense::DRAG,
            );
            let handle = labelled(handle, || format!("{name} {index}")).on_hover_text(help);
            ui.painter().circle(at, radius + f32::from(handle.hovered()), color, (1.0, theme::DEEP));
            if handle.drag_started() {
                self.0 = Some((outline.clone(), held));
            } else if handle.secondary_clicked() {
                let mut changed = outline.clone();
                changed.put(grip, index, None);
                desk.issue(changed.command(node));
            }
        }
        let (mut outline, (grip, index, start)) =
            self.0.clone().filter(|_| ui.input(|input| input.pointer.delta() != Vec2::ZERO))?;
        // With Shift, a point of a curve keeps its height.
        let level =
            if outline.is_flat { Some(DVec3::Z) } else { ui.input(|input| input.modifiers.shift).then_some(DVec3::Y) };
        let normal = level.unwrap_or(world.matrix3.transpose() * lens.axes.z_axis);
        let (to_own, (origin, direction)) = (invert(&world)?, lens.ray(ui.pointer_latest_pos()?));
        let (origin, direction) = (to_own.transform_point3(origin), to_own.transform_vector3(direction));
        let in_a_metre =
            10f64.powf(-(lens.point_size(world.transform_point3(start)) / world.x_axis.length()).log10().floor());
        let step = origin + direction * (start - origin).dot(normal) / direction.dot(normal) - start;
        let rounded = ((start + step) * in_a_metre).round() / in_a_metre + 0.0;
        outline.put(
            grip,
            index,
            Some(DVec3::select(step.abs().cmplt(DVec3::splat(1e-9)), start, rounded))
                .filter(|place| place.is_finite())
                .or(Some(start)),
        );
        desk.issue(outline.command(node).draft(true));
        Some(())
    }
}
