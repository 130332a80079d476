//! Bones, drawn through whatever covers them.

use super::camera::Lens;
use crate::session::Desk;
use crate::widgets::labelled;
use crate::{Id, theme};
use egui::{Color32, Rect, Sense, Shape, Ui, Vec2};
use glam::{DAffine3, DVec3};
use nestwire_graph::{Node, Scene};
use rustc_hash::FxHashMap;
use std::sync::Arc;

const MOST_SHOWN: usize = 2000;

pub struct Bone {
    node: Id,
    /// Its head and its tip, in the world.
    ends: [DVec3; 2],
    /// The head of the bone that holds it, unless it starts at the tip of that.
    from: Option<DVec3>,
}

impl Bone {
    /// The visible ones in that module, or else in the scene itself.
    pub fn all(scene: &mut Scene, module: Option<&str>) -> Arc<[Self]> {
        let holder = |node: Node| node.holder().map(Node::shared_id);
        let nodes = Vec::from_iter(
            super::overlay::shown(scene, module)
                .filter(|node| node.is_bone())
                .take(MOST_SHOWN)
                .map(|node| (node.shared_id(), holder(node))),
        );
        let mut known = FxHashMap::<Id, [DVec3; 2]>::default();
        let bone = |(node, holder): (Id, Option<Id>)| {
            let world: DAffine3 = scene.get(&node, "world").ok()?.to()?;
            let ends =
                [0.0, scene.get(&node, "length").ok()?.to()?].map(|along| world.transform_point3(DVec3::Y * along));
            let outer = holder
                .and_then(|holder| known.get(&holder))
                .filter(|[head, tip]| tip.distance(ends[0]) > 0.05 * tip.distance(*head));
            let from = outer.map(|[head, _]| *head);
            known.insert(node.clone(), ends);
            Some(Self { node, ends, from })
        };
        nodes.into_iter().filter_map(bone).collect()
    }
}

/// Returns the one under the pointer.
pub fn show(ui: &Ui, desk: &Desk, lens: &Lens) -> Option<Id> {
    const COLOR: Color32 = Color32::from_rgb(0x9f, 0xd4, 0xff);
    let (pointer, mut nearest) = (ui.pointer_interact_pos(), None::<(f32, &Id)>);
    for Bone { node, ends, from } in desk.results.bones.iter().filter(|bone| desk.scene.by_id(&bone.node).is_some()) {
        let color = if desk.selection.contains(node) { theme::SELECTED } else { COLOR };
        if let Some(link) = from.and_then(|from| lens.project_line([from, ends[0]])) {
            ui.painter().line_segment(link, (1.5, COLOR.gamma_multiply(0.7)));
        }
        let Some([head, tip]) = lens.project_line(*ends) else { continue };
        let width = ((ends[0].distance(ends[1]) / lens.point_size(ends[0])) as f32 * 0.08).clamp(2.0, 11.0);
        let (waist, aside) = (head.lerp(tip, 0.16), (tip - head).normalized().rot90() * width);
        ui.painter().add(Shape::convex_polygon(
            vec![head, waist + aside, tip, waist - aside],
            color.gamma_multiply(0.55),
            (1.0, color),
        ));
        ui.painter().circle(head, 3.0, color, (1.0, theme::DEEP));
        labelled(
            ui.interact(
                Rect::from_center_size(head.lerp(tip, 0.4), Vec2::splat(8.0)),
                ui.id().with((node, "bone")),
                Sense::hover(),
            ),
            || format!("Bone {node}"),
        );
        let distance = pointer.map_or(f32::INFINITY, |pointer| {
            pointer.distance(
                head.lerp(tip, ((pointer - head).dot(tip - head) / head.distance_sq(tip).max(1e-6)).clamp(0.0, 1.0)),
            )
        });
        if distance <= width.max(6.0) && nearest.is_none_or(|(least, _)| distance <= least) {
            nearest = Some((distance, node));
        }
    }
    nearest.map(|(_, node)| node.clone())
}
