//! Strokes across wires: one cuts them, and another puts reroute dots on them.

use super::card::{DOT, Port, Socket};
use super::links::{Wire, reroute_names};
use super::wire_drag::take_off;
use super::{Gesture, Graph};
use crate::session::{Command, PanelContext, commands};
use crate::theme;
use crate::widgets::counted;
use egui::{Pos2, Shape, Ui, Vec2};
use nestwire_graph::Keep;
use std::collections::BTreeMap;

/// From the corner of a dot's card to its middle.
const TO_MIDDLE: Vec2 = Vec2::splat(DOT / 2.0);

pub struct Stroke {
    pub cuts: bool,
    /// On the canvas.
    pub points: Vec<Pos2>,
}

impl Graph {
    /// Shows the stroke, and when the button is let go acts on the wires that it has crossed.
    pub(super) fn continue_stroke(&mut self, ui: &Ui, context: &mut PanelContext, at: Pos2, is_held: bool) {
        let Gesture::Stroking(Stroke { cuts, points }) = &mut self.gesture else { return };
        if points.last() != Some(&at) {
            points.push(at);
        }
        let on_screen = Vec::from_iter(points.iter().map(|&point| self.view.to_screen(point)));
        let color = if *cuts { theme::ERROR } else { theme::TEXT };
        ui.painter().extend(Shape::dashed_line(&on_screen, (1.5, color), 6.0, 4.0));
        if is_held {
            return;
        }
        let crossed =
            self.diagram.wires.iter().filter_map(|wire| Some((wire.sockets.clone()?, wire.crossing(points)?)));
        let crossed = Vec::from_iter(crossed);
        if !crossed.is_empty() {
            let command =
                if *cuts { cut(crossed.into_iter().map(|(ends, _)| ends).collect()) } else { reroute(crossed) };
            context.issue(self.pinned(command));
        }
    }

    /// A dot on the wire at a point of the canvas, and on those that run together with it there.
    pub fn reroute_at(&mut self, at: Pos2) -> Option<Command> {
        let near = egui::Rect::from_center_size(at, Vec2::splat(12.0 / self.view.zoom));
        let [source, _] = self.diagram.wire_through(near, |wire| wire.sockets.is_some())?.sockets.clone()?;
        let passes =
            |wire: &&Wire| wire.sockets.as_ref().is_some_and(|[from, _]| *from == source) && wire.crosses(near);
        let crossed = self.diagram.wires.iter().filter(passes).filter_map(|wire| Some((wire.sockets.clone()?, at)));
        let command = reroute(crossed.collect());
        Some(self.pinned(command))
    }
}

fn cut(mut wires: Vec<[Socket; 2]>) -> Command {
    let mut seen = rustc_hash::FxHashSet::default();
    wires.retain(|ends| seen.insert(ends.clone()));
    Command::new(format!("Cut {}", counted(wires.len() as u64, "Wire", "Wires")), move |edit| {
        // Each lands directly after its holder, so the last goes first.
        for [from, to] in wires.iter().rev() {
            match to.port {
                Port::Nesting(_) => edit.unnest(&from.node, Keep::Placement)?,
                _ => take_off(edit, from, to)?,
            }
        }
        Ok(())
    })
}

/// One dot for the wires of each output, amid where they were crossed.
fn reroute(crossed: Vec<([Socket; 2], Pos2)>) -> Command {
    let mut dots = BTreeMap::<String, (Vec<String>, Vec2)>::new();
    for (ends, at) in crossed {
        let (from, to) = reroute_names(&ends);
        let (inputs, sum) = dots.entry(from).or_default();
        if !inputs.contains(&to) {
            inputs.push(to);
            *sum += at.to_vec2();
        }
    }
    let command = Command::new("Add Reroute", move |edit| {
        let mut ids = Vec::new();
        for (from, (to, sum)) in &dots {
            let id = commands::add_node(edit, "Reroute")?;
            edit.set(&id, "from", from.as_str())?;
            edit.set(&id, "to", to.clone())?;
            edit.set_canvas(&id, Some((*sum / to.len() as f32 - TO_MIDDLE).round().into()))?;
            ids.push(id);
        }
        Ok(ids)
    });
    command.adding()
}
