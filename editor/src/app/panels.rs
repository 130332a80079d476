//! The panels, each in its tile of the dock.

use crate::action::Action;
use crate::dock::{Dock, Pane};
use crate::graph::{Graph, InsertionPoint};
use crate::properties::Properties;
use crate::session::PanelContext;
use crate::spreadsheet::Spreadsheet;
use crate::theme;
use crate::timeline::{Curves, Timeline};
use crate::tree::Tree;
use crate::uv_view::UvView;
use crate::viewport::Viewport;
use egui::{Color32, Ui, UiBuilder, Visuals};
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
    pub uvs: UvView,
    pub timeline: Timeline,
    /// The one under the pointer.
    pub hovered: Option<Pane>,
    /// The one that is shown in place of all.
    pub maximised: Option<Pane>,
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
        self.viewport.is_shown = false;
        let Some(pane) = self.maximised else { return dock.show(ui, &mut DockBehavior { panels: self, context }) };
        ui.horizontal(|ui| {
            ui.label(format!("  {pane:?}"));
            if ui.small_button(format!("Show All Panels ({})", Action::Maximise.shortcut(ui.ctx()))).clicked() {
                context.act(Action::Maximise);
            }
        });
        let builder = UiBuilder::new().id_salt(pane).max_rect(ui.available_rect_before_wrap());
        self.show_pane(&mut ui.new_child(builder), pane, context);
    }

    fn show_pane(&mut self, ui: &mut Ui, pane: Pane, context: &mut PanelContext) {
        ui.shrink_clip_rect(ui.max_rect());
        ui.painter().rect_filled(ui.max_rect(), 0, theme::PANEL);
        if ui.rect_contains_pointer(ui.max_rect()) {
            self.hovered = Some(pane);
        }
        match pane {
            Pane::Tree => self.tree.show(ui, context),
            Pane::Viewport => self.viewport.show(ui, context),
            Pane::Graph => self.graph.show(ui, context),
            Pane::Spreadsheet => self.spreadsheet.show(ui, context),
            Pane::UVs => self.uvs.show(ui, context),
            Pane::Curves => self.curves.show(ui, context),
            Pane::Properties => self.properties.show(ui, context),
        }
    }
}

struct DockBehavior<'a, 'd> {
    panels: &'a mut Panels,
    context: &'a mut PanelContext<'d>,
}

impl egui_tiles::Behavior<Pane> for DockBehavior<'_, '_> {
    fn pane_ui(&mut self, ui: &mut Ui, _: TileId, pane: &mut Pane) -> UiResponse {
        self.panels.show_pane(ui, *pane, self.context);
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
