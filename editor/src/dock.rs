//! The arrangement of the panels.

use egui::Ui;
use egui_tiles::{Behavior, Linear, LinearDir, Tiles};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub enum Pane {
    Tree,
    Viewport,
    Graph,
    Properties,
    Curves,
    Spreadsheet,
    UVs,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Dock(egui_tiles::Tree<Pane>);

impl Default for Dock {
    fn default() -> Self {
        let mut tiles = Tiles::default();
        let panes = [Pane::Tree, Pane::Viewport, Pane::Graph, Pane::Properties].map(|pane| tiles.insert_pane(pane));
        let [tree, viewport, graph, properties] = panes.map(|pane| tiles.insert_tab_tile(vec![pane]));
        // The graph gets the most width, since it is read from left to right.
        let upper = tiles.insert_container(Linear::new_binary(LinearDir::Horizontal, [tree, viewport], 0.24));
        let views = tiles.insert_container(Linear::new_binary(LinearDir::Vertical, [upper, graph], 0.46));
        let root = tiles.insert_container(Linear::new_binary(LinearDir::Horizontal, [views, properties], 0.775));
        Self(egui_tiles::Tree::new("dock", root, tiles)).completed()
    }
}

impl Dock {
    /// Puts the panels that an arrangement lacks behind the graph.
    pub fn completed(mut self) -> Self {
        let tiles = &mut self.0.tiles;
        let Some(tabs) = tiles.find_pane(&Pane::Graph).and_then(|graph| tiles.parent_of(graph)) else { return self };
        for pane in [Pane::Curves, Pane::Spreadsheet, Pane::UVs] {
            if tiles.find_pane(&pane).is_some() {
                continue;
            }
            let pane = tiles.insert_pane(pane);
            if let Some(egui_tiles::Tile::Container(tabs)) = tiles.get_mut(tabs) {
                tabs.add_child(pane);
            }
        }
        self
    }

    pub fn show(&mut self, ui: &mut Ui, behavior: &mut dyn Behavior<Pane>) {
        self.0.ui(behavior, ui);
    }

    /// Brings a panel to the front of its tabs.
    pub fn reveal(&mut self, pane: Pane) {
        self.0.make_active(|_, tile| matches!(tile, egui_tiles::Tile::Pane(own) if *own == pane));
    }
}
