//! Exports and rendered images. Each is made from a snapshot, so editing goes on meanwhile.

use super::{Chore, Files, file_name};
use crate::session::Session;
use egui::{ColorImage, Context};
use nestwire_graph::{Edit, Error, Keep, Node, ROOT, Result, Scene, Value};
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

/// Leaves one instance of a module as all that is drawn.
fn show_alone(edit: &mut Edit, module: &str) -> Result<()> {
    let (rest, instance) = (edit.free_id("rest"), edit.free_id("shown"));
    let tops = Vec::from_iter(edit.scene().root().held().map(Node::shared_id));
    let depth = edit
        .scene()
        .node(module)?
        .readers()
        .filter(|(reader, ..)| reader.is_instance())
        .min_by_key(|(reader, ..)| reader.home().is_some());
    let depth = depth.and_then(|(reader, ..)| Some(("depth", reader.field("depth")?.literal)));
    edit.add_with("Group", &rest, ROOT, [("visible", false.into())])?;
    tops.iter().try_for_each(|top| edit.nest(top, &rest, None, Keep::Placement))?;
    edit.add_with("Instance", &instance, ROOT, depth)?;
    edit.connect(module, "object", &instance, "module")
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
        let (module, done, window) = (session.space.module().cloned(), self.frames_done.clone(), context.clone());
        self.write(context, session, "Rendering", path, move |scene| {
            module.iter().try_for_each(|module| scene.edit(|edit| show_alone(edit, module)))?;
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
                let count = frames.clone().count() as u64;
                let advance = |scene: &mut Scene| {
                    *done.lock() = (count - frames.size_hint().0 as u64, count);
                    window.request_repaint();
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
        *self.frames_done.lock() = (0, 0);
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
