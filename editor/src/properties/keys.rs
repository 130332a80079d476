//! The key button beside a property.

use crate::session::{PanelContext, key_commands};
use crate::theme;
use crate::widgets::{Labelled, diamond};
use egui::{Rect, Sense, Ui};
use nestwire_graph::Node;
use nestwire_protocol::actions::Keyed;

/// Grey while the input has no keys, yellow once it has, and filled on a frame that has one.
pub fn show(ui: &Ui, rect: Rect, context: &mut PanelContext, node: Node, input: &str, keyed: Option<&Keyed>) {
    let frame = context.scene.frame();
    let is_on_key = keyed.is_some_and(|keyed| keyed.key_at(frame).is_some());
    let button =
        ui.interact(rect, ui.id().with((node.id(), input, "key")), Sense::CLICK).labelled(|| format!("Key {input}"));
    let idle = if button.hovered() { theme::TEXT } else { theme::WEAK.gamma_multiply(0.6) };
    diamond(ui.painter(), rect.center(), 4.5, if keyed.is_some() { theme::KEY } else { idle }, is_on_key);
    let help = if is_on_key { "Delete the key on this frame" } else { "Set a key on this frame" };
    if !button.on_hover_text(help).clicked() {
        return;
    }
    if is_on_key {
        context.issue(key_commands::unkey(node, input, frame));
    } else {
        context.issue(key_commands::key(node, input, frame));
    }
}
