//! `nestwire [FILE]`.

use super::arguments::{Arguments, Window};
use clap::CommandFactory;
use nestwire::Result;

pub fn open(window: &Window) -> Result<()> {
    // A bare word that names no file is a misspelt command.
    if let Some(word) = window.file.as_ref().filter(|file| file.extension().is_none() && !file.exists()) {
        let mut command = Arguments::command();
        let unknown = nestwire_graph::not_found(
            "no file or command",
            &word.to_string_lossy(),
            command.get_subcommands().map(clap::Command::get_name),
        );
        command.error(clap::error::ErrorKind::InvalidSubcommand, unknown).exit();
    }
    run(window)
}

#[cfg(feature = "editor")]
fn run(Window { file, listen, model }: &Window) -> Result<()> {
    let (scene, warnings) = super::load::open(file.as_deref(), model)?;
    let mut options = nestwire::EditorOptions::default();
    options.file.clone_from(file);
    options.warnings = warnings;
    options.listen.clone_from(listen);
    nestwire::open_editor(scene, options)
}

#[cfg(not(feature = "editor"))]
fn run(_: &Window) -> Result<()> {
    Err(nestwire::Error::refused("this build has no editor; `nestwire --help` lists its commands"))
}
