//! The graph panel.

mod canvas;
mod card;
mod card_painter;
mod comments;
mod diagram;
mod drawer;
mod edits;
mod gestures;
mod layout;
mod lettering;
mod lighting;
mod links;
mod minimap;
mod routing;
mod sockets;
mod strokes;
#[cfg(test)]
mod tests;
mod view;
mod welcome;
mod wire_drag;
mod wires;

pub use edits::InsertionPoint;

use crate::session::{Command, PanelContext, Session};
use crate::widgets::Labelled;
use crate::{Id, theme};

use diagram::Diagram;
use egui::{Pos2, Rect, Sense, Ui};
use nestwire_graph::{Node, Scene};
use view::CanvasView;
use wire_drag::WireDrag;

/// Of a holder with very many ports, only this much of the top is brought into sight.
const MAX_FRAMED_HEIGHT: f32 = 600.0;
/// A card can be read at this zoom, with its neighbours around it.
const FOCUS_ZOOM: f32 = 0.75;

/// The ports that a wire which was dropped on a card's body could be for, each with its command.
struct PortChoice {
    at: Pos2,
    options: Vec<(String, Command)>,
}

#[derive(Default)]
enum Gesture {
    #[default]
    None,
    /// The cards are in order.
    Moving {
        from: Pos2,
        cards: Vec<usize>,
    },
    BoxSelecting {
        from: Pos2,
        kept: Vec<Id>,
    },
    Wiring(WireDrag),
    Stroking(strokes::Stroke),
}

pub struct Graph {
    /// Where on the screen the add menu should open, and where on the canvas its node goes.
    pub wants_search: Option<(Pos2, InsertionPoint)>,
    /// The example that an empty document offers.
    pub example: Option<(&'static str, &'static str)>,
    /// The root, or the open module.
    top: Id,
    diagram: Diagram,
    view: CanvasView,
    gesture: Gesture,
    /// Until the user takes over, the view keeps every card in sight, or `focus` if they would be too small to read.
    follows: bool,
    focus: Option<Id>,
    wants_frame: Vec<Id>,
    seen_selection: u64,
    /// The one card whose values are real widgets.
    hot: Option<Id>,
    choice: Option<PortChoice>,
    lighting: lighting::Lighting,
    drawer: Option<drawer::Drawer>,
}

impl Default for Graph {
    fn default() -> Self {
        Self {
            wants_search: None,
            example: None,
            top: nestwire_graph::ROOT.into(),
            diagram: Diagram::default(),
            view: CanvasView::default(),
            gesture: Gesture::None,
            follows: true,
            focus: None,
            wants_frame: Vec::new(),
            seen_selection: 0,
            hot: None,
            choice: None,
            lighting: lighting::Lighting::default(),
            drawer: None,
        }
    }
}

impl Graph {
    /// Finds out which sockets would take the wire in hand.
    pub fn try_sockets(&mut self, session: &mut Session) {
        if let Gesture::Wiring(drag) = &mut self.gesture {
            drag.try_sockets(session);
        }
    }

    /// Brings those nodes into sight, or all if there are none.
    pub fn frame(&mut self, scene: &Scene, nodes: &[Id]) {
        self.diagram.unfold_to(nodes.iter().filter_map(|id| scene.by_id(id)));
        self.follows = nodes.is_empty();
        self.focus = None;
        self.wants_frame = nodes.into();
    }

    /// Folds a holder that has just arrived, however few nodes it has.
    pub fn fold_import(&mut self, node: Node) {
        self.diagram.set_folded(node, true);
    }

    /// Lays the cards of a scene out as the panel would, and returns how many there are. It is for the benchmark.
    pub fn lay_out(scene: &Scene) -> usize {
        let mut diagram = Diagram::default();
        diagram.unfold_to(scene.nodes());
        diagram.refresh(scene, scene.root());
        diagram.cards.len()
    }

    /// Folds them all, or unfolds them all if the last is folded.
    pub fn fold(&mut self, scene: &Scene, nodes: &[Id]) {
        let holders =
            Vec::from_iter(nodes.iter().filter_map(|id| scene.by_id(id)).filter(|node| node.held().len() > 0));
        let unfolds = holders.last().is_some_and(|last| self.diagram.is_folded(*last));
        for holder in holders {
            self.diagram.set_folded(holder, !unfolds);
        }
    }

    pub fn show(&mut self, ui: &mut Ui, context: &mut PanelContext) {
        let canvas =
            ui.interact(ui.max_rect(), ui.id().with("canvas"), Sense::CLICK | Sense::DRAG).labelled(|| "Canvas".into());
        self.view.screen = canvas.rect;
        let has_new_selection = self.seen_selection != context.selection.revision();
        let newly_active = if has_new_selection { context.active_node() } else { None };
        self.follow_document(context, newly_active);
        let pointer = if ui.rect_contains_pointer(canvas.rect) { ui.pointer_interact_pos() } else { None };
        self.keep_in_sight(context, newly_active);
        self.navigate(ui, &canvas, pointer);
        self.press(ui, context, &canvas);

        ui.painter().rect_filled(canvas.rect, 0, theme::CANVAS);
        self.view.paint_dots(ui.painter());
        if self.diagram.cards.is_empty() && context.module_path.module().is_none() {
            welcome::show(ui, context, self.example);
        }
        let target = self.show_diagram(ui, context, pointer);
        self.show_minimap(ui, context);
        self.show_choice(ui, context);
        self.continue_gesture(ui, context, target);
        self.seen_selection = context.selection.revision();
    }

    fn follow_document(&mut self, context: &PanelContext, newly_active: Option<Node>) {
        let top = context.top();
        if *self.top != *top.id() {
            self.top = top.shared_id();
            self.follows = true;
            self.focus = None;
        }
        if self.follows
            && let Some(node) = newly_active
        {
            self.diagram.unfold_to([node]);
            self.focus = Some(node.shared_id());
        }
        // The other gestures hold on to cards and sockets, which may be gone.
        if self.diagram.refresh(context.scene, top) && !matches!(self.gesture, Gesture::BoxSelecting { .. }) {
            self.gesture = Gesture::None;
        }
    }

    fn keep_in_sight(&mut self, context: &PanelContext, newly_active: Option<Node>) {
        let rect_of = |id: &str| {
            let card = self.diagram.standing_for(context.scene.by_id(id)?)?;
            let rect = self.diagram.cards[card].rect;
            Some(rect.with_max_y(rect.bottom().min(rect.top() + MAX_FRAMED_HEIGHT)))
        };
        let wanted = std::mem::take(&mut self.wants_frame);
        if let Some(rect) = wanted.iter().filter_map(|id| rect_of(id)).reduce(Rect::union) {
            self.view.frame(rect);
        } else if self.follows
            && let Some(all) = self.diagram.bounds()
        {
            self.view.frame(all);
            if self.view.zoom < card_painter::SOCKETS
                && let Some(rect) = self.focus.as_deref().and_then(rect_of)
            {
                self.view.centre = rect.center();
                self.view.zoom = FOCUS_ZOOM;
            }
        } else if let Some(rect) = newly_active.and_then(|node| rect_of(node.id())) {
            self.view.reveal(rect);
        }
    }
}
