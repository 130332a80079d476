//! The key button beside a property.

use crate::session::{Desk, key_commands};
use crate::theme;
use crate::widgets::{diamond, labelled};
use egui::{Rect, Sense, Ui};
use nestwire_graph::Node;
use nestwire_nodes::actions::Keyed;

/// Grey while the input has no keys, yellow once it has, and filled on a frame that has one.
pub fn show(ui: &Ui, rect: Rect, desk: &mut Desk, node: Node, input: &str, keyed: Option<&Keyed>) {
    let frame = desk.scene.frame();
    let is_on_key = keyed.is_some_and(|keyed| keyed.key_at(frame).is_some());
    let button =
        labelled(ui.interact(rect, ui.id().with((node.id(), input, "key")), Sense::CLICK), || format!("Key {input}"));
    let idle = if button.hovered() { theme::TEXT } else { theme::WEAK.gamma_multiply(0.6) };
    diamond(ui.painter(), rect.center(), 4.5, keyed.map_or(idle, |_| theme::KEY), is_on_key);
    if button
        .on_hover_text(if is_on_key { "Delete the key on this frame" } else { "Set a key on this frame" })
        .clicked()
    {
        desk.issue(if is_on_key {
            key_commands::unkey(node, input, frame)
        } else {
            key_commands::key(node, input, frame, None)
        });
    }
}
