//! Exports and rendered images. Each is made from a snapshot, so editing goes on meanwhile.

use super::{Chore, Files, file_name};
use crate::session::Session;
use egui::{ColorImage, Context};
use nestwire_graph::{Error, ROOT, Result, Scene, Value};
use nestwire_nodes::{Shoot, extension, stage_export};
use std::path::PathBuf;

/// The camera that a rendered image is seen through.
#[derive(Clone)]
pub enum Standpoint {
    Node(String),
    /// The inputs of a camera that the scene does not have.
    Free(Vec<(&'static str, Value)>),
}

pub struct Written {
    path: PathBuf,
    /// The nodes that failed.
    left_out: Vec<String>,
    warnings: Vec<String>,
    picture: Option<ColorImage>,
}

impl Files {
    pub(super) fn export(&mut self, context: &Context, session: &Session, path: PathBuf) {
        let target = path.clone();
        self.write(context, session, "Exporting", path, move |scene| {
            Ok((None, stage_export(scene, &target, Some(scene.frame_range()))?.commit()?))
        });
    }

    pub(super) fn render(&mut self, context: &Context, session: &Session, path: PathBuf) {
        let (target, standpoint, mut options) = (path.clone(), self.standpoint.clone(), self.render.clone());
        self.write(context, session, "Rendering", path, move |scene| {
            options.camera = match standpoint {
                Some(Standpoint::Free(inputs)) => Some(scene.edit(|edit| {
                    let id = edit.free_id("viewport");
                    edit.add_with("Camera", &id, ROOT, inputs).map(|()| id)
                })?),
                Some(Standpoint::Node(id)) => Some(id),
                None => None,
            };
            let shoot = Shoot::new(scene, options)?;
            if extension(&target) == "gif" {
                let mut frames = if scene.is_animated()? { scene.frame_range() } else { 0..=0 };
                let advance = |scene: &mut Scene| {
                    frames.next().map_or(Ok(false), |frame| scene.seek(frame.into()).map(|()| true))
                };
                shoot.stage_gif(scene, &target, advance)?.commit()?;
            } else {
                shoot.stage_png(scene, &target)?.commit()?;
            }
            let pixels = image::load_from_memory(&std::fs::read(&target)?).map_err(Error::format)?;
            let pixels = if pixels.width().max(pixels.height()) > 2048 { pixels.thumbnail(2048, 2048) } else { pixels }
                .into_rgb8();
            Ok((Some(ColorImage::from_rgb([pixels.width() as usize, pixels.height() as usize], &pixels)), Vec::new()))
        });
    }

    fn write(
        &mut self,
        context: &Context,
        session: &Session,
        verb: &str,
        path: PathBuf,
        work: impl FnOnce(&mut Scene) -> Result<(Option<ColorImage>, Vec<String>)> + Send + 'static,
    ) {
        let mut scene = session.scene().snapshot();
        scene.allow_bodies(true);
        self.writing =
            Some(Chore::start(context, format!("{verb} {}", file_name(&path)), scene.monitor(), move || {
                let left_out = scene.evaluate()?.errors.into_iter().map(|error| error.node).collect();
                let (picture, warnings) = work(&mut scene)?;
                Ok(Written { picture, path, left_out, warnings })
            }));
    }

    pub(super) fn announce(&mut self, context: &Context, session: &mut Session, written: Written) {
        let Written { path, left_out, warnings, picture } = written;
        session.say(format!("Wrote {}", path.display()));
        session.warn(&warnings);
        if !left_out.is_empty() {
            session.warn(&[format!("Wrote {} without the nodes that failed: {}", path.display(), left_out.join(", "))]);
        }
        self.rendered = picture.map(|picture| context.load_texture(file_name(&path), picture, Default::default()));
    }
}
