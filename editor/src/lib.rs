//! Nestwire's editor: a graph, a tree, a viewport and properties, as views of one document.
//!
//! Programs depend on the `nestwire` crate. What is public here is for that crate and for the benchmark.

mod action;
mod app;
mod dock;
mod drawing;
mod files;
mod fonts;
mod graph;
mod graphics_fault;
#[cfg(target_os = "macos")]
mod mac_menu;
mod menus;
mod properties;
mod question;
mod session;
mod spreadsheet;
mod summary;
#[cfg(test)]
mod tests;
mod theme;
mod timeline;
mod tree;
mod uv_view;
mod value_editor;
mod viewport;
mod widgets;
mod window;

pub use app::Editor;
pub use drawing::Drawer;
pub use window::run;

use std::path::PathBuf;

/// A node's id.
type Id = std::sync::Arc<str>;

/// What the editor starts with, besides its scene.
#[derive(Default)]
pub struct Options {
    /// The file that the scene came from.
    pub file: Option<PathBuf>,
    /// What had to be left out of that file.
    pub warnings: Vec<String>,
    /// Where to serve the protocol.
    pub listen: Option<PathBuf>,
    /// The names and the texts of the scenes under File ▸ Examples.
    pub examples: &'static [(&'static str, &'static str)],
    /// Where autosaves and settings are kept. Without a folder, none are.
    pub data_folder: Option<PathBuf>,
}

/// Lays out a card for each node of a scene, and returns how many there are.
pub fn lay_out_graph(scene: &nestwire_graph::Scene) -> usize {
    graph::Graph::lay_out(scene)
}

/// This user's folder for autosaves and settings.
pub fn data_folder() -> Option<PathBuf> {
    directories::ProjectDirs::from("", "", "nestwire").map(|folders| folders.data_local_dir().into())
}
