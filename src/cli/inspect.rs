//! The commands that evaluate a scene and print what they find: `eval` and `check`.

use super::arguments::{Port, Source};
use super::frames::Frames;
use super::messages::{counted, warnings};
use nestwire::{Error, EvaluatedScene, Result, Scene};
use nestwire_graph::plain::{self, Inline};
use nestwire_nodes::health::reports;
use nestwire_protocol::{diagnostics, stats};
use serde_json::Value as Json;
use std::io::Write;

/// A failing node fails the command, but only once every frame has been printed.
pub fn eval(scene: &mut Scene, source: &Source, ports: &[Port], as_json: bool, out: &mut impl Write) -> Result<()> {
    let mut frames = Frames::over(source, source.frames.clone())?;
    let mut outcome = Ok(());
    while frames.advance(scene)? {
        outcome = outcome.and(frames.evaluate(scene));
        let mut results = Vec::new();
        if source.frames.is_some() {
            results.push(("frame".into(), (scene.frame() as i64).into()));
        }
        results.extend(if ports.is_empty() { totals(scene)? } else { values(scene, ports)? });
        print(results, as_json, out)?;
    }
    outcome
}

fn totals(scene: &mut Scene) -> Result<Vec<(String, Json)>> {
    let mut stats = stats(scene)?;
    let mut totals =
        Vec::from(["objects", "vertices", "faces", "bounds"].map(|name| (name.into(), stats[name].take())));
    totals.push(("errors".into(), diagnostics(&scene.evaluate()?.errors)));
    Ok(totals)
}

fn values(scene: &mut Scene, ports: &[Port]) -> Result<Vec<(String, Json)>> {
    let mut values = Vec::new();
    for Port { node, name } in ports {
        values.push((format!("{node}.{name}"), plain::write(&scene.get(node, name)?, &mut Inline)?));
    }
    Ok(values)
}

fn print(results: Vec<(String, Json)>, as_json: bool, out: &mut impl Write) -> Result<()> {
    if as_json {
        writeln!(out, "{}", Json::from_iter(results))?;
    } else if let [(_, only)] = &results[..] {
        writeln!(out, "{only}")?;
    } else {
        for (name, value) in results {
            writeln!(out, "{name}: {value}")?;
        }
    }
    Ok(())
}

pub fn check(scene: &mut Scene, source: &Source, wants_solids: bool, out: &mut impl Write) -> Result<()> {
    let mut frames = Frames::over(source, source.frames.clone())?;
    while frames.advance(scene)? {
        let problems = scene.check()?;
        for problem in &problems {
            writeln!(out, "{problem}")?;
        }
        if !problems.is_empty() {
            return Err(Error::refused(format_args!("{} problems at frame {}", problems.len(), scene.frame())));
        }
        frames.evaluate(scene)?;
        if wants_solids {
            check_solids(scene, out)?;
        }
    }
    let verdict = match warnings() {
        0 => "no problems".into(),
        count => format!("no errors, {}", counted(count, "warning")),
    };
    Ok(writeln!(out, "{} nodes, {verdict}", scene.nodes().count())?)
}

fn check_solids(scene: &mut Scene, out: &mut impl Write) -> Result<()> {
    let mut unsound = reports(&EvaluatedScene::of(scene)?)?;
    unsound.retain(|(_, report)| !report.is_sound());
    for (node, report) in &unsound {
        writeln!(out, "`{node}` has {report}")?;
    }
    match unsound.len() {
        0 => Ok(()),
        1 => Err(Error::refused(format_args!("an object is no sound solid at frame {}", scene.frame()))),
        count => Err(Error::refused(format_args!("{count} objects are no sound solids at frame {}", scene.frame()))),
    }
}
