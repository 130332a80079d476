//! Bones, drawn through whatever covers them.

use super::camera::ViewCamera;
use crate::drawing::Bone;
use crate::session::PanelContext;
use crate::widgets::{Labelled, nearest_along};
use crate::{Id, theme};
use egui::{Color32, Painter, Pos2, Rect, Sense, Shape, Ui, Vec2};

const COLOR: Color32 = Color32::from_rgb(0x9f, 0xd4, 0xff);
/// The pointer is on a thin bone within this many points of it.
const MIN_REACH: f32 = 6.0;

/// Returns the one under the pointer.
pub fn show(ui: &Ui, context: &PanelContext, camera: &ViewCamera) -> Option<Id> {
    let mut nearest = None::<(f32, &Id)>;
    for bone in context.results.bones.iter().filter(|bone| context.scene.by_id(&bone.node).is_some()) {
        let Bone { node, ends, holder_head } = bone;
        if let Some(link) = holder_head.and_then(|from| camera.project_line([from, ends[0]])) {
            ui.painter().line_segment(link, (1.5, COLOR.gamma_multiply(0.7)));
        }
        let Some([head, tip]) = camera.project_line(*ends) else { continue };
        let length = (ends[0].distance(ends[1]) / camera.point_size(ends[0])) as f32;
        let width = (length * 0.08).clamp(2.0, 11.0);
        paint(ui.painter(), head, tip, width, if context.selection.contains(node) { theme::SELECTED } else { COLOR });
        let middle = Rect::from_center_size(head.lerp(tip, 0.4), Vec2::splat(8.0));
        ui.interact(middle, ui.id().with((node, "bone")), Sense::hover()).labelled(|| format!("Bone {node}"));

        let Some(pointer) = ui.pointer_interact_pos() else { continue };
        let distance = pointer.distance(head.lerp(tip, nearest_along([head, tip], pointer)));
        if distance <= width.max(MIN_REACH) && nearest.is_none_or(|(least, _)| distance <= least) {
            nearest = Some((distance, node));
        }
    }
    nearest.map(|(_, node)| node.clone())
}

/// A kite, widest near its head.
fn paint(painter: &Painter, head: Pos2, tip: Pos2, width: f32, color: Color32) {
    let waist = head.lerp(tip, 0.16);
    let aside = (tip - head).normalized().rot90() * width;
    let corners = vec![head, waist + aside, tip, waist - aside];
    painter.add(Shape::convex_polygon(corners, color.gamma_multiply(0.55), (1.0, color)));
    painter.circle(head, 3.0, color, (1.0, theme::DEEP));
}
