//! The command line. Results go to standard output and messages to standard error.

mod arguments;
mod editor;
mod frames;
mod load;
mod print;
mod reference;
mod sweep;
mod write;

use arguments::{Arguments, Command, Overrides, Port, Source};
use clap::CommandFactory;
use frames::Frames;
use load::load;
use nestwire::{Error, RenderOptions, Result, Scene};
use nestwire_graph::plain::{self, Inline};
use nestwire_nodes::protocol;
use serde_json::Value as Json;
use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

pub fn main() -> ExitCode {
    let mut out = BufWriter::new(QuietPipe(io::stdout().lock()));
    let Arguments { command, window, limit } = Arguments::of_process();
    limit.into_iter().for_each(|(limit, most)| limit.set(most));
    let result = command.map_or_else(|| editor::open(&window), |command| run(command, &mut out));
    match result.and(out.flush().map_err(Error::from)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

/// Ends the program without a word when its reader has had enough, as `head` does.
struct QuietPipe<W>(W);

impl<W: Write> Write for QuietPipe<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self.0.write(bytes) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => std::process::exit(0),
            written => written,
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

fn run(command: Command, out: &mut impl Write) -> Result<()> {
    match command {
        Command::Eval { source, get, json } => on_scene(&source, |scene| {
            eval(scene, &mut Frames::over(&source, source.frames.clone())?, &get, json, source.frames.is_some(), out)
        }),
        Command::Check { source } => {
            on_scene(&source, |scene| check(scene, &mut Frames::over(&source, source.frames.clone())?, out))
        }
        Command::Export { source, output } => on_scene(&source, |scene| write::export(scene, &source, &output)),
        Command::Apply { source, nodes, out } => on_scene(&source, |scene| write::apply(scene, &source, &nodes, &out)),
        Command::Render { source, output, size, camera } => {
            let mut options = RenderOptions::default();
            (options.size, options.camera) = (size, camera);
            on_scene(&source, |scene| write::render(scene, &source, &output, &options))
        }
        Command::Completions { shell } => {
            clap_complete::generate(shell, &mut Arguments::command(), "nestwire", out);
            Ok(())
        }
        Command::Tree { file, model, dot, modules } => {
            let scene = load(Some(&file), &model, &Overrides::default())?;
            match (dot, modules) {
                (_, true) => print::module_graph(&scene, out),
                (true, _) => print::dot(&scene, out),
                _ => print::tree(&scene, out),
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
        Command::Nodes { markdown: true, .. } => reference::markdown(&nestwire::kinds(), out),
        Command::Nodes { .. } => reference::kinds(&nestwire::kinds(), out),
    }
}

/// Opens the source, and names it in any error that follows.
fn on_scene(source: &Source, work: impl FnOnce(&mut Scene) -> Result<()>) -> Result<()> {
    let mut scene = load(Some(&source.file), &source.model, &source.overrides)?;
    work(&mut scene).map_err(|error| error.at(source.file.display()))
}

fn eval(
    scene: &mut Scene,
    frames: &mut Frames,
    get: &[Port],
    json: bool,
    is_range: bool,
    out: &mut impl Write,
) -> Result<()> {
    let mut outcome = Ok(());
    while frames.advance(scene)? {
        outcome = outcome.and(frames.evaluate(scene));
        let mut fields: Vec<(String, Json)> =
            Vec::from_iter(is_range.then(|| ("frame".into(), (scene.frame() as i64).into())));
        for Port { node, name } in get {
            fields.push((format!("{node}.{name}"), plain::write(&scene.get(node, name)?, &mut Inline)?));
        }
        if get.is_empty() {
            let mut stats = protocol::stats(scene)?;
            fields.extend(["objects", "vertices", "faces", "bounds"].map(|name| (name.into(), stats[name].take())));
            fields.push(("errors".into(), protocol::diagnostics(&scene.evaluate()?.errors)));
        }
        match &fields[..] {
            _ if json => writeln!(out, "{}", Json::from_iter(fields))?,
            [(_, only)] => writeln!(out, "{only}")?,
            _ => fields.iter().try_for_each(|(name, value)| writeln!(out, "{name}: {value}"))?,
        }
    }
    outcome
}

fn check(scene: &mut Scene, frames: &mut Frames, out: &mut impl Write) -> Result<()> {
    while frames.advance(scene)? {
        let problems = scene.check()?;
        problems.iter().try_for_each(|problem| writeln!(out, "{problem}"))?;
        if !problems.is_empty() {
            return Err(Error::refused(format_args!("{} problems at frame {}", problems.len(), scene.frame())));
        }
        frames.evaluate(scene)?;
    }
    Ok(writeln!(out, "{} nodes, no problems", scene.nodes().count())?)
}
