//! The command line. Results go to standard output and messages to standard error.

mod arguments;
mod batch;
mod compare;
mod editor;
mod frames;
mod inspect;
mod load;
mod messages;
mod print;
mod reference;
mod rows;
mod signals;
mod sweep;
mod table;
mod write;

use arguments::{Arguments, Command, Overrides, Source};
use clap::CommandFactory;
use load::load;
use messages::{QuietPipe, say};
use nestwire::{Error, RenderOptions, Result, Scene};
use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

pub fn main() -> ExitCode {
    let Arguments { command, window, limit } = Arguments::of_process();
    let ends_program = matches!(command, Some(Command::Eval { .. }));
    let mut out = BufWriter::new(QuietPipe { out: io::stdout().lock(), ends_program });
    for (limit, most) in limit {
        limit.set(most);
    }
    let result = match command {
        Some(command) => run(command, &mut out),
        None => editor::open(&window),
    };
    // The status is known by now, and a reader that has left must not change it.
    out.get_mut().ends_program = false;
    match result.and(out.flush().map_err(Error::from)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            say(format_args!("error: {error}"));
            ExitCode::FAILURE
        }
    }
}

fn run(command: Command, out: &mut impl Write) -> Result<()> {
    match command {
        Command::Eval { source, get, json } => {
            on_scene(&source, |scene| inspect::eval(scene, &source, &get, json, out))
        }
        Command::Check { source, solid } => on_scene(&source, |scene| inspect::check(scene, &source, solid, out)),
        Command::Export { source, output, format } => {
            on_scene(&source, |scene| write::export(scene, &source, &output, &format.options()))
        }
        Command::Apply { source, nodes, out, resume } => {
            on_scene(&source, |scene| write::apply(scene, &source, &nodes, &out, resume))
        }
        Command::Render { source, output, size, camera, transparent, samples, exposure } => {
            let mut options = RenderOptions::default();
            options.size = size;
            options.camera = camera;
            options.transparent = transparent;
            options.samples = samples;
            options.exposure = exposure;
            on_scene(&source, |scene| write::render(scene, &source, &output, &options))
        }
        Command::Completions { shell } => {
            // The generator panics if it cannot write.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "nestwire", &mut script);
            Ok(out.write_all(&script)?)
        }
        Command::Merge(files) => compare::merge(&files),
        Command::Diff { files, canvas } => compare::diff(&files, canvas, out),
        Command::Tree { file, model, dot, modules } => {
            let scene = load(Some(&file), &model, &Overrides::default())?;
            if modules {
                print::module_graph(&scene, out)
            } else if dot {
                print::dot(&scene, out)
            } else {
                print::tree(&scene, out)
            }
        }
        Command::Serve { file, model, overrides } => {
            nestwire::serve(&mut load(file.as_deref(), &model, &overrides)?, io::stdin().lock(), out)
        }
        Command::Nodes { kind: Some(name), .. } => {
            let scene = Scene::new(nestwire::kinds());
            let root = scene.node(nestwire::ROOT)?.kind();
            reference::kind(if name == root.name() { root } else { scene.kinds().get(&name)? }, out)
        }
        Command::Nodes { find: Some(words), .. } => reference::find(&nestwire::kinds(), &words, out),
        Command::Nodes { markdown: true, .. } => reference::markdown(&nestwire::kinds(), out),
        Command::Nodes { .. } => reference::kinds(&nestwire::kinds(), out),
    }
}

/// Opens the source, and names it in any error that follows.
fn on_scene(source: &Source, work: impl FnOnce(&mut Scene) -> Result<()>) -> Result<()> {
    let mut scene = load(Some(&source.file), &source.model, &source.overrides)?;
    work(&mut scene).map_err(|error| error.at(source.file.display()))
}
