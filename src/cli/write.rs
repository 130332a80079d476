//! The commands that write files.

use super::arguments::{Output, Source, misused};
use super::batch::Batch;
use super::frames::{Frames, numbered, placeholder};
use super::load::assign_all;
use super::messages::{say, warn};
use super::rows::{self, WriteVariant};
use nestwire::{Error, ExportOptions, RenderOptions, Result, Scene};
use nestwire_formats::{StagedExport, extension, holds_motion};
use nestwire_protocol::stage_export;
use nestwire_render::Shoot;
use std::path::Path;

pub fn export(scene: &mut Scene, source: &Source, output: &Output, options: &ExportOptions) -> Result<()> {
    options.check_for(&output.out)?;
    each_variant(scene, source, output, &|scene, source, out, batch| {
        let motion = source.motion(scene, out);
        each_frame(scene, source, out, batch, |scene, path| stage_export(scene, path, motion.clone(), options))
    })
}

pub fn apply(scene: &mut Scene, source: &Source, nodes: &[String], out: &Path, resume: bool) -> Result<()> {
    let motion = source.motion(scene, out);
    let stage = |scene: &mut Scene, path: &Path| {
        let mut modifiers = Vec::new();
        let mut warnings = Vec::new();
        scene.edit(|edit| {
            for node in nodes {
                // Where each frame is baked for itself, the others do not matter.
                if placeholder(out).is_some() {
                    modifiers.extend(edit.apply(node)?);
                    continue;
                }
                let applied = edit.apply_with_warnings(node)?;
                modifiers.extend(applied.modifiers);
                warnings.extend(applied.warnings);
            }
            Ok(())
        })?;
        say(format_args!("applied {}", modifiers.join(", ")));
        for warning in warnings {
            warn(format_args!("{}: {warning}", source.file.display()));
        }
        let staged = stage_export(scene, path, motion.clone(), &ExportOptions::default());
        scene.undo();
        staged
    };
    Batch::run(&source.file, resume, |batch| each_frame(scene, source, out, batch, stage))
}

pub fn render(scene: &mut Scene, source: &Source, output: &Output, options: &RenderOptions) -> Result<()> {
    let is_gif = match extension(&output.out).as_str() {
        format @ ("png" | "exr" | "gif") => format == "gif",
        _ => return Err(Error::format("cannot render this: use .png, .exr or .gif").at(output.out.display())),
    };
    if is_gif && placeholder(&output.out).is_some() {
        misused("a GIF holds all its frames, so its name takes no ####")
    }
    each_variant(scene, source, output, &|scene, source, out, batch| {
        if is_gif {
            return batch.write(out, || stage_gif(scene, source, out, options));
        }
        // Framing looks at many frames, which a variant that is already written has no need of.
        let mut shoot = None;
        each_frame(scene, source, out, batch, |scene, path| {
            let shoot = match &mut shoot {
                Some(shoot) => shoot,
                unmade => unmade.insert(Shoot::new(scene, options.clone())?),
            };
            shoot.stage_still(scene, path).map(Into::into)
        })
    })
}

fn stage_gif(scene: &mut Scene, source: &Source, out: &Path, options: &RenderOptions) -> Result<StagedExport> {
    let covers_all = source.frames.is_none() && source.overrides.frame.is_none() && scene.is_animated()?;
    let mut frames = Frames::over(source, if covers_all { Some(scene.frame_range()) } else { source.frames.clone() })?;
    let advance = |scene: &mut Scene| {
        let has_frame = frames.advance(scene)?;
        if has_frame {
            frames.evaluate(scene)?;
        }
        Ok(has_frame)
    };
    Ok(Shoot::new(scene, options.clone())?.stage_gif(scene, out, advance)?.into())
}

fn each_variant(scene: &mut Scene, source: &Source, output: &Output, write: &WriteVariant) -> Result<()> {
    if let Some(table) = &output.table {
        return rows::write_all(scene, source, output, table, write);
    }
    let Some(variants) = output.variants()? else {
        misused("with --sweep, put {LABEL} or {NODE.INPUT} for each sweep, or {n}, in the name of --out")
    };
    Batch::run(&source.file, output.resume, |batch| {
        for variant in variants {
            let named = |mut error: Error| {
                for (setting, value) in &variant.settings {
                    error = error.at(format_args!("{}={value}", setting.name));
                }
                error
            };
            assign_all(scene, &variant.settings).map_err(named)?;
            if !variant.settings.is_empty() {
                rows::make_folder_for(&variant.out)?;
            }
            write(scene, source, &variant.out, batch).map_err(named)?;
        }
        Ok(())
    })
}

fn each_frame(
    scene: &mut Scene,
    source: &Source,
    out: &Path,
    batch: &mut Batch,
    mut stage: impl FnMut(&mut Scene, &Path) -> Result<StagedExport>,
) -> Result<()> {
    let range = source.frames.clone().map(|range| match placeholder(out) {
        None if holds_motion(out) || range.start() == range.end() => *range.start()..=*range.start(),
        None => misused("with --frames, put #### in the name of --out, where each frame's number goes"),
        Some(_) => range,
    });
    let mut frames = Frames::over(source, range)?;
    while frames.advance(scene)? {
        let path = numbered(out, scene.frame());
        batch.write(&path, || {
            // A scene file keeps a failing node as it is, whereas any other output would lack it.
            if extension(out) != "ron" {
                frames.evaluate(scene)?;
            }
            stage(scene, &path)
        })?;
    }
    Ok(())
}
