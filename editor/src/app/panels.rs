//! The panels, each in its tile of the dock.

use crate::dock::{Dock, Pane};
use crate::graph::{Graph, InsertionPoint};
use crate::properties::Properties;
use crate::session::PanelContext;
use crate::spreadsheet::Spreadsheet;
use crate::theme;
use crate::timeline::{Curves, Timeline};
use crate::tree::Tree;
use crate::viewport::Viewport;
use egui::{Color32, Ui, Visuals};
use egui_tiles::{SimplificationOptions, TabState, TileId, Tiles, UiResponse};

/// The view state of each panel.
#[derive(Default)]
pub struct Panels {
    pub tree: Tree,
    pub viewport: Viewport,
    pub graph: Graph,
    pub properties: Properties,
    pub curves: Curves,
    pub spreadsheet: Spreadsheet,
    pub timeline: Timeline,
    /// The one under the pointer.
    pub hovered: Option<Pane>,
}

impl Panels {
    /// For another document.
    pub fn start_over(&mut self) {
        self.tree = Tree::default();
        self.graph = Graph::default();
        self.curves = Curves::default();
        self.timeline = Timeline::default();
        self.viewport.start_over();
    }

    /// Where a new node would go, if the pointer is over the graph.
    pub fn insertion_under_pointer(&self, context: &egui::Context) -> Option<InsertionPoint> {
        if self.hovered != Some(Pane::Graph) {
            return None;
        }
        Some(self.graph.insertion_point(context.pointer_latest_pos()?))
    }

    pub fn show(&mut self, ui: &mut Ui, dock: &mut Dock, context: &mut PanelContext) {
        self.hovered = None;
        dock.show(ui, &mut DockBehavior { panels: self, context });
    }
}

struct DockBehavior<'a, 'd> {
    panels: &'a mut Panels,
    context: &'a mut PanelContext<'d>,
}

impl egui_tiles::Behavior<Pane> for DockBehavior<'_, '_> {
    fn pane_ui(&mut self, ui: &mut Ui, _: TileId, pane: &mut Pane) -> UiResponse {
        ui.shrink_clip_rect(ui.max_rect());
        ui.painter().rect_filled(ui.max_rect(), 0, theme::PANEL);
        if ui.rect_contains_pointer(ui.max_rect()) {
            self.panels.hovered = Some(*pane);
        }
        match pane {
            Pane::Tree => self.panels.tree.show(ui, self.context),
            Pane::Viewport => self.panels.viewport.show(ui, self.context),
            Pane::Graph => self.panels.graph.show(ui, self.context),
            Pane::Spreadsheet => self.panels.spreadsheet.show(ui, self.context),
            Pane::Curves => self.panels.curves.show(ui, self.context),
            Pane::Properties => self.panels.properties.show(ui, self.context),
        }
        UiResponse::None
    }

    fn tab_title_for_pane(&mut self, pane: &Pane) -> egui::WidgetText {
        format!("{pane:?}").into()
    }

    fn simplification_options(&self) -> SimplificationOptions {
        SimplificationOptions { all_panes_must_have_tabs: true, ..Default::default() }
    }

    fn gap_width(&self, _: &egui::Style) -> f32 {
        3.0
    }

    fn min_size(&self) -> f32 {
        120.0
    }

    fn tab_outline_stroke(&self, _: &Visuals, _: &Tiles<Pane>, _: TileId, _: &TabState) -> egui::Stroke {
        egui::Stroke::NONE
    }

    fn tab_bar_hline_stroke(&self, _: &Visuals) -> egui::Stroke {
        egui::Stroke::NONE
    }

    fn tab_text_color(&self, _: &Visuals, _: &Tiles<Pane>, _: TileId, state: &TabState) -> Color32 {
        if state.active { theme::TEXT } else { theme::WEAK }
    }
}
