//! In the 2D view, the points of the active shape are handles.

use super::camera::Lens;
use crate::session::{Desk, commands};
use crate::theme;
use crate::widgets::labelled;
use egui::{Color32, Rect, Sense, Ui, Vec2};
use glam::{DAffine3, DVec2};
use nestwire_graph::placement::invert;

/// More would hide the shape.
const MOST_HANDLES: usize = 200;

/// The points as they were when the drag began, a new one included, and the index of the one in hand.
#[derive(Default)]
pub struct Corners(Option<(Vec<DVec2>, usize)>);

impl Corners {
    pub fn show(&mut self, ui: &Ui, desk: &mut Desk, lens: &Lens) -> Option<()> {
        self.0.take_if(|_| ui.input(|input| !input.pointer.primary_down() || input.key_pressed(egui::Key::Escape)));
        let node = desk.selection.active(desk.scene).filter(|node| node.is_placed())?;
        let points: Vec<DVec2> = node.field("points").filter(|field| field.wires.is_empty())?.literal.to()?;
        let world: DAffine3 =
            desk.value(node, "world").filter(|_| points.len() <= MOST_HANDLES)?.as_ref().ok()?.to()?;
        let is_closed =
            node.kind().name() == "Polygon" || node.field("closed").is_some_and(|field| field.literal == true.into());
        let sides = match node.kind().name() {
            "Point" | "Line" => 0,
            _ => points.len().saturating_sub(usize::from(!is_closed)),
        };
        let middles = (0..sides).map(|side| (side + 1, points[side].midpoint(points[(side + 1) % points.len()]), true));
        for (index, point, is_new) in
            middles.chain(points.iter().enumerate().map(|(index, &point)| (index, point, false)))
        {
            let Some(at) = lens.project(world.transform_point3(point.extend(0.0))) else { continue };
            let handle = ui.interact(
                Rect::from_center_size(at, Vec2::splat(12.0)),
                ui.id().with((index, is_new)),
                Sense::CLICK | Sense::DRAG,
            );
            let handle = labelled(handle, || format!("{} {index}", if is_new { "New point" } else { "Point" }));
            let radius = if is_new { 2.5 } else { 4.0 } + f32::from(handle.hovered());
            ui.painter().circle(at, radius, if is_new { Color32::WHITE } else { theme::SELECTED }, (1.0, theme::DEEP));
            let mut changed = points.clone();
            if handle.drag_started() {
                changed.splice(index..index, is_new.then_some(point));
                self.0 = Some((changed, index));
            } else if handle.secondary_clicked() && !is_new {
                changed.remove(index);
                desk.issue(commands::set(node, "points", changed.into()));
            }
            handle.on_hover_text(if is_new { "Drag to add a point" } else { "Drag to move; right-click to remove" });
        }
        let (mut points, index) =
            self.0.clone().filter(|_| ui.input(|input| input.pointer.delta() != egui::Vec2::ZERO))?;
        let (to_own, (origin, direction)) = (invert(&world)?, lens.ray(ui.pointer_latest_pos()?));
        let (origin, direction) = (to_own.transform_point3(origin), to_own.transform_vector3(direction));
        let in_a_metre = 10f64.powf(-(lens.point_size(world.translation) / world.x_axis.length()).log10().floor());
        points[index] =
            ((origin - direction * origin.z / direction.z).truncate() * in_a_metre).round() / in_a_metre + 0.0;
        desk.issue(commands::set(node, "points", points.into()).draft(true));
        Some(())
    }
}
