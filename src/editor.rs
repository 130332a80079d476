//! Opening the editor.

use crate::{Result, Scene};
use std::path::PathBuf;

/// What the editor starts with, besides its scene.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct EditorOptions {
    /// The file that the scene came from.
    pub file: Option<PathBuf>,
    /// What had to be left out of that file.
    pub warnings: Vec<String>,
    /// Where to serve the protocol, on a socket.
    pub listen: Option<PathBuf>,
}

macro_rules! examples {
    ($($name:ident)+) => { &[$((stringify!($name), include_str!(concat!("../examples/", stringify!($name), ".ron")))),+] };
}

const EXAMPLES: &[(&str, &str)] = examples!(
    robot pivots working_robot fly flyby aquarium tree spiral terrain fence staircase building vase gear bracket name_plate tentacle
    reaching_arm jelly muscle flag cape drape fabrics valley ivy cliff column sparks lamp rock crate perfume
);

/// Opens the editor on a scene, with its kinds, and returns when its window closes. Call it on the main thread.
pub fn open_editor(scene: Scene, EditorOptions { file, warnings, listen }: EditorOptions) -> Result<()> {
    let data_folder = nestwire_editor::data_folder();
    nestwire_editor::run(scene, nestwire_editor::Options { file, warnings, listen, examples: EXAMPLES, data_folder })
}
