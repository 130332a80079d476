//! Where dragged rows would land.

use super::ROW;
use crate::session::{PanelContext, commands};
use crate::theme;
use crate::widgets::drag_tooltip;
use egui::{Pos2, Rect, Stroke, StrokeKind, Ui};
use nestwire_graph::{Keep, Node};

pub struct DropTarget<'a> {
    into: Node<'a>,
    index: usize,
    /// A line between rows, or the row of the holder.
    mark: Rect,
}

impl<'a> DropTarget<'a> {
    /// The edges of a row reorder, and its middle nests. `row` starts at the node's indent.
    pub fn on(node: Node<'a>, row: Rect, is_open: bool, pointer: Pos2) -> Self {
        let share = (pointer.y - row.top()) / ROW;
        let edge = if node.kind().holds() { 0.25 } else { 0.5 };
        let line = |y: f32| Rect::from_x_y_ranges(row.x_range(), y..=y);
        match node.holder().zip(node.index()) {
            Some((into, index)) if share < edge => Self { into, index, mark: line(row.top()) },
            _ if share >= 1.0 - edge && is_open && node.held().len() > 0 => {
                Self { into: node, index: 0, mark: line(row.bottom()).with_min_x(row.left() + super::INDENT) }
            }
            Some((into, index)) if share >= 1.0 - edge => Self { into, index: index + 1, mark: line(row.bottom()) },
            _ => Self::last_in(node, row),
        }
    }

    pub fn last_in(into: Node<'a>, mark: Rect) -> Self {
        Self { into, index: into.held().len(), mark }
    }

    /// Shows what dropping the selection would do, and does it if the button has been let go.
    pub fn offer(self, ui: &Ui, context: &mut PanelContext, pointer: Pos2, is_released: bool) {
        let is_moved = |node: Node| node.holder().is_some() && context.selection.contains(node.id());
        let moved = [self.into].into_iter().chain(self.into.holders()).find(|&node| is_moved(node));
        // Dropped on what it holds, the command is issued all the same, and its refusal stays to be read.
        if let Some(moved) = moved
            && (!is_released || moved.key() == self.into.key())
        {
            return drag_tooltip(ui, pointer, &format!("{} would hold itself", moved.label()), theme::WEAK);
        }
        let keeps_world = ui.input(|input| input.modifiers.shift);
        if is_released {
            let before = self.into.held().skip(self.index).find(|&node| !is_moved(node)).map(Node::shared_id);
            let keep = if keeps_world { Keep::World } else { Keep::Placement };
            let nodes = context.selection.outermost().clone();
            return context.issue(commands::nest(context.scene, nodes, self.into.shared_id(), before, keep));
        }
        ui.painter().rect_stroke(self.mark, 3, Stroke::new(1.5, theme::SELECTED), StrokeKind::Middle);
        let pose = if keeps_world { "keeping the world pose" } else { "Shift keeps the world pose" };
        drag_tooltip(ui, pointer, &format!("Into {}  ·  {pose}", self.into.label()), theme::TEXT);
    }
}
