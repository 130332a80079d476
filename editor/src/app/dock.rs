//! The arrangement of the panels.

use crate::graph::Graph;
use crate::properties::Properties;
use crate::session::Desk;
use crate::spreadsheet::Spreadsheet;
use crate::theme;
use crate::timeline::{Curves, Timeline};
use crate::tree::Tree;
use crate::viewport::Viewport;
use egui::{Color32, Ui, Visuals};
use egui_tiles::{Linear, LinearDir, SimplificationOptions, TabState, TileId, Tiles, UiResponse};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Pane {
    Tree,
    Viewport,
    Graph,
    Properties,
    Curves,
    Spreadsheet,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Dock(egui_tiles::Tree<Pane>);

impl Default for Dock {
    fn default() -> Self {
        let mut tiles = Tiles::default();
        let [tree, viewport, graph, properties] =
            [Pane::Tree, Pane::Viewport, Pane::Graph, Pane::Properties].map(|pane| tiles.insert_pane(pane));
        let [tree, viewport, graph, properties] =
            [tree, viewport, graph, properties].map(|pane| tiles.insert_tab_tile(vec![pane]));
        let mut split = |direction, parts, share| tiles.insert_container(Linear::new_binary(direction, parts, share));
        let (middle, side) = (split(LinearDir::Vertical, [viewport, graph], 0.52), [tree, properties]);
        let mut row = Linear::new(LinearDir::Horizontal, vec![side[0], middle, side[1]]);
        [(tree, 0.17), (middle, 0.615), (properties, 0.215)]
            .into_iter()
            .for_each(|(tile, share)| row.shares.set_share(tile, share * 3.0));
        let root = tiles.insert_container(row);
        Self(egui_tiles::Tree::new("dock", root, tiles)).completed()
    }
}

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

impl Dock {
    /// Puts the panels that an arrangement lacks behind the graph.
    pub fn completed(mut self) -> Self {
        let tiles = &mut self.0.tiles;
        let tabs = tiles.find_pane(&Pane::Graph).and_then(|graph| tiles.parent_of(graph));
        for pane in [Pane::Curves, Pane::Spreadsheet] {
            let Some(tabs) = tabs.filter(|_| tiles.find_pane(&pane).is_none()) else { continue };
            let pane = tiles.insert_pane(pane);
            if let Some(egui_tiles::Tile::Container(tabs)) = tiles.get_mut(tabs) {
                tabs.add_child(pane);
            }
        }
        self
    }

    pub fn show(&mut self, ui: &mut Ui, panels: &mut Panels, desk: &mut Desk) {
        panels.hovered = None;
        self.0.ui(&mut Docked { panels, desk }, ui);
    }

    /// Brings a panel to the front of its tabs.
    pub fn reveal(&mut self, pane: Pane) {
        self.0.make_active(|_, tile| matches!(tile, egui_tiles::Tile::Pane(own) if *own == pane));
    }
}

struct Docked<'a, 'd> {
    panels: &'a mut Panels,
    desk: &'a mut Desk<'d>,
}

impl egui_tiles::Behavior<Pane> for Docked<'_, '_> {
    fn pane_ui(&mut self, ui: &mut Ui, _: TileId, pane: &mut Pane) -> UiResponse {
        ui.shrink_clip_rect(ui.max_rect());
        ui.painter().rect_filled(ui.max_rect(), 0, theme::PANEL);
        if ui.rect_contains_pointer(ui.max_rect()) {
            self.panels.hovered = Some(*pane);
        }
        match pane {
            Pane::Tree => self.panels.tree.show(ui, self.desk),
            Pane::Viewport => self.panels.viewport.show(ui, self.desk),
            Pane::Graph => self.panels.graph.show(ui, self.desk),
            Pane::Spreadsheet => self.panels.spreadsheet.show(ui, self.desk),
            Pane::Curves => self.panels.curves.show(ui, self.desk),
            Pane::Properties => self.panels.properties.show(ui, self.desk),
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
