//! The commands that write files. None is put in place until all are written.

use super::arguments::{Output, Source, misused};
use super::frames::{Frames, numbered, placeholder};
use super::load::assign_all;
use nestwire::{Error, RenderOptions, Result, Scene};
use nestwire_formats::{StagedExport, extension, holds_motion};
use nestwire_protocol::stage_export;
use nestwire_render::Shoot;
use std::path::Path;

pub fn export(scene: &mut Scene, source: &Source, output: &Output) -> Result<()> {
    each_variant(scene, output, |scene, out| {
        let motion = source.motion(scene, out);
        each_frame(scene, source, out, |scene, path| stage_export(scene, path, motion.clone()))
    })
}

pub fn apply(scene: &mut Scene, source: &Source, nodes: &[String], out: &Path) -> Result<()> {
    let motion = source.motion(scene, out);
    commit(each_frame(scene, source, out, |scene, path| {
        let applied = scene.edit(|edit| nodes.iter().map(|node| edit.apply(node)).collect::<Result<Vec<_>>>())?;
        eprintln!("applied {}", applied.concat().join(", "));
        let staged = stage_export(scene, path, motion.clone());
        scene.undo();
        staged
    })?)
}

pub fn render(scene: &mut Scene, source: &Source, output: &Output, options: &RenderOptions) -> Result<()> {
    let is_gif = match extension(&output.out).as_str() {
        format @ ("png" | "gif") => format == "gif",
        _ => return Err(Error::format("cannot render this: use .png or .gif").at(output.out.display())),
    };
    if is_gif && placeholder(&output.out).is_some() {
        misused("a GIF holds all its frames, so its name takes no ####")
    }
    each_variant(scene, output, |scene, out| {
        let covers_all =
            is_gif && source.frames.is_none() && source.overrides.frame.is_none() && scene.is_animated()?;
        let mut frames =
            Frames::over(source, if covers_all { Some(scene.frame_range()) } else { source.frames.clone() })?;
        let shoot = Shoot::new(scene, options.clone())?;
        if !is_gif {
            return each_frame(scene, source, out, |scene, path| shoot.stage_png(scene, path).map(Into::into));
        }
        let advance = |scene: &mut Scene| {
            let has_frame = frames.advance(scene)?;
            if has_frame {
                frames.evaluate(scene)?;
            }
            Ok(has_frame)
        };
        Ok(vec![shoot.stage_gif(scene, out, advance)?.into()])
    })
}

fn each_variant(
    scene: &mut Scene,
    output: &Output,
    mut stage: impl FnMut(&mut Scene, &Path) -> Result<Vec<StagedExport>>,
) -> Result<()> {
    let Some(variants) = output.variants()? else {
        misused("with --sweep, put {LABEL} or {NODE.INPUT} for each sweep, or {n}, in the name of --out")
    };
    let mut staged = Vec::new();
    for variant in variants {
        let named = |mut error: Error| {
            for (setting, value) in &variant.settings {
                error = error.at(format_args!("{}={value}", setting.name));
            }
            error
        };
        assign_all(scene, &variant.settings).map_err(named)?;
        staged.extend(stage(scene, &variant.out).map_err(named)?);
    }
    commit(staged)
}

fn each_frame(
    scene: &mut Scene,
    source: &Source,
    out: &Path,
    mut stage: impl FnMut(&mut Scene, &Path) -> Result<StagedExport>,
) -> Result<Vec<StagedExport>> {
    let range = source.frames.clone().map(|range| match placeholder(out) {
        None if holds_motion(out) || range.start() == range.end() => *range.start()..=*range.start(),
        None => misused("with --frames, put #### in the name of --out, where each frame's number goes"),
        Some(_) => range,
    });
    let mut frames = Frames::over(source, range)?;
    let mut staged = Vec::new();
    while frames.advance(scene)? {
        // A scene file keeps a failing node as it is, whereas any other output would lack it.
        if extension(out) != "ron" {
            frames.evaluate(scene)?;
        }
        staged.push(stage(scene, &numbered(out, scene.frame()))?);
    }
    Ok(staged)
}

fn commit(staged: Vec<StagedExport>) -> Result<()> {
    for export in staged {
        for warning in export.commit()? {
            eprintln!("warning: {warning}");
        }
    }
    Ok(())
}
