//! What is drawn over the picture and can be clicked: pivot markers, cameras and lights.

use super::camera::{Lens, upright_axes};
use crate::session::Desk;
use crate::widgets::labelled;
use crate::{Id, theme};
use egui::{Color32, Pos2, Rect, Sense, Stroke, Ui, Vec2};
use glam::{DAffine3, DVec3};
use nestwire_graph::{Fixture, LightShape, Node, Scene};
use std::sync::Arc;

/// More than this many of either would hide the picture.
const MOST_SHOWN: usize = 500;

/// The pivot of a Transform.
pub struct Marker {
    pub node: Id,
    pub centre: DVec3,
    /// Across, in the world.
    pub size: f64,
}

/// The visible Transforms and Bones in that module, or else in the scene itself.
pub fn shown<'a>(scene: &'a Scene, module: Option<&str>) -> impl Iterator<Item = Node<'a>> + use<'a> {
    let is_shown =
        |node: Node| node.field("visible").is_none_or(|field| !field.wires.is_empty() || field.literal != false.into());
    let top = module.and_then(|id| scene.by_id(id)).unwrap_or(scene.root());
    let is_entered = move |node: Node| if node.is_module() { node.key() == top.key() } else { is_shown(node) };
    top.walk(is_entered).filter(move |node| (node.has_pivot() || node.is_bone()) && is_shown(*node))
}

impl Marker {
    /// Those of the visible Transforms in that module, or else in the scene itself.
    pub fn all(scene: &mut Scene, module: Option<&str>) -> Arc<[Self]> {
        let pivoted = shown(scene, module).filter(|node| node.has_pivot());
        let nodes = Vec::from_iter(pivoted.take(MOST_SHOWN).map(Node::shared_id));
        let marker = |node: Id| {
            let centre = scene.get(&node, "handle").ok()?.to::<DAffine3>()?.translation;
            Some(Self { size: scene.get(&node, "marker_size").ok()?.to()?, centre, node })
        };
        nodes.into_iter().filter_map(marker).collect()
    }
}

/// Returns the node whose mark is under the pointer. The camera that is looked through has none.
pub fn show(ui: &Ui, desk: &Desk, lens: &Lens, through: Option<&Id>) -> Option<Id> {
    let (mut hovered, pointer) = (None, ui.pointer_interact_pos());
    let mut mark = |id: &Id, label: &str, centre: DVec3, reach: f32| {
        let at = lens.project(centre).filter(|_| desk.scene.by_id(id).is_some())?;
        let area = Rect::from_center_size(at, Vec2::splat(2.0 * reach));
        labelled(ui.interact(area, ui.id().with(id), Sense::hover()), || format!("{label} {id}"));
        if pointer.is_some_and(|pointer| pointer.distance(at) <= 9.0) {
            hovered = Some(id.clone());
        }
        let plain = if desk.results.drawing.is_sheet { theme::FIELD } else { theme::TEXT };
        Some((at, if desk.selection.contains(id) { theme::SELECTED } else { plain }))
    };
    let line = |ends, stroke: Stroke| lens.project_line(ends).map(|ends| ui.painter().line_segment(ends, stroke));

    for (id, world, fixture) in
        desk.results.drawing.fixtures.iter().filter(|(id, ..)| Some(id) != through).take(MOST_SHOWN)
    {
        let Some((at, color)) = mark(id, "Symbol of", world.translation, 9.0) else { continue };
        let (axes, unit) = (upright_axes(&world.matrix3), 46.0 * lens.point_size(world.translation));
        for ends in outline_of(fixture) {
            line(ends.map(|end| world.translation + axes * end * unit), Stroke::new(1.2, color));
        }
        ui.painter().circle(at, 4.0, color, (1.0, Color32::BLACK));
        if let Fixture::Light(_) = fixture {
            (0..8u8).map(|ray| Vec2::angled(f32::from(ray) * std::f32::consts::FRAC_PI_4)).for_each(|ray| {
                ui.painter().line_segment([at + ray * 7.0, at + ray * 11.0], (1.2, color));
            });
        }
    }
    for Marker { node, centre, size } in desk.results.markers.iter().filter(|marker| marker.size > 0.0) {
        let reach = (size / 2.0 / lens.point_size(*centre)) as f32;
        let Some((at, color)) = mark(node, "Pivot of", *centre, reach) else { continue };
        for (axis, color) in DVec3::AXES.into_iter().zip(theme::AXES) {
            line([-0.5, 0.5].map(|end| centre + axis * end * size), Stroke::new(2.0, color));
        }
        ball(ui, at, (reach * 0.2).clamp(2.5, 60.0), color);
    }
    hovered
}

fn ball(ui: &Ui, at: Pos2, radius: f32, color: Color32) {
    ui.painter().circle(at, radius, color.lerp_to_gamma(Color32::BLACK, 0.3), (1.0, Color32::BLACK));
    ui.painter().circle_filled(at - Vec2::splat(radius * 0.15), radius * 0.72, color);
    ui.painter().circle_filled(at - Vec2::splat(radius * 0.35), radius * 0.22, Color32::WHITE);
}

/// Lines in its own space, about one unit long.
fn outline_of(fixture: &Fixture) -> Vec<[DVec3; 2]> {
    let pyramid = |half: DVec3| {
        let corners = [(1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0), (1.0, -1.0)].map(|(x, y)| DVec3::new(x, y, -1.0) * half);
        Vec::from_iter(
            (0..4).flat_map(|index| [[DVec3::ZERO, corners[index]], [corners[index], corners[(index + 1) % 4]]]),
        )
    };
    match fixture {
        Fixture::Camera(camera) => {
            let (sin, cos) = (camera.fov / 2.0).to_radians().sin_cos();
            let roof =
                [-0.6, 0.6].map(|side| [DVec3::new(side * sin, 1.1 * sin, -cos), DVec3::new(0.0, 1.6 * sin, -cos)]);
            [pyramid(DVec3::new(1.5 * sin, sin, cos)), roof.into()].concat()
        }
        Fixture::Light(light) if light.shape == LightShape::Spot => {
            let (sin, cos) = light.outer_angle.to_radians().sin_cos();
            pyramid(DVec3::new(sin, sin, cos))
        }
        Fixture::Light(light) => {
            Vec::from_iter((light.shape == LightShape::Sun).then_some([DVec3::ZERO, DVec3::NEG_Z * 1.5]))
        }
    }
}
