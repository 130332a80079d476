//! The arrangement of the panels.

use egui::Ui;
use egui_tiles::{Behavior, Linear, LinearDir, Tiles};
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
        let panes = [Pane::Tree, Pane::Viewport, Pane::Graph, Pane::Properties].map(|pane| tiles.insert_pane(pane));
        let [tree, viewport, graph, properties] = panes.map(|pane| tiles.insert_tab_tile(vec![pane]));
        let middle = tiles.insert_container(Linear::new_binary(LinearDir::Vertical, [viewport, graph], 0.52));
        let mut row = Linear::new(LinearDir::Horizontal, vec![tree, middle, properties]);
        for (tile, fraction) in [(tree, 0.17), (middle, 0.615), (properties, 0.215)] {
            // A tile that is docked later has a share of 1, so the shares of three add up to 3.
            row.shares.set_share(tile, fraction * 3.0);
        }
        let root = tiles.insert_container(row);
        Self(egui_tiles::Tree::new("dock", root, tiles)).completed()
    }
}

impl Dock {
    /// Puts the panels that an arrangement lacks behind the graph.
    pub fn completed(mut self) -> Self {
        let tiles = &mut self.0.tiles;
        let Some(tabs) = tiles.find_pane(&Pane::Graph).and_then(|graph| tiles.parent_of(graph)) else { return self };
        for pane in [Pane::Curves, Pane::Spreadsheet] {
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
