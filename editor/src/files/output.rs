//! Exports and rendered images. Each is made from a snapshot, so editing goes on meanwhile.

use super::{BackgroundTask, Files, file_name};
use crate::drawing::shrunk_for_texture;
use crate::session::Session;
use egui::{ColorImage, Context};
use nestwire_formats::extension;
use nestwire_graph::{Color, Edit, Error, Keep, Node, ROOT, Result, Scene, Value};
use nestwire_protocol::stage_export;
use nestwire_render::Shoot;
use std::path::{Path, PathBuf};

/// The camera that a rendered image is seen through.
#[derive(Clone)]
pub enum RenderCamera {
    Node(String),
    /// The inputs of a camera that the scene does not have.
    Free(Vec<(&'static str, Value)>),
}

pub struct Written {
    path: PathBuf,
    /// The nodes that failed.
    left_out: Vec<String>,
    warnings: Vec<String>,
    image: Option<ColorImage>,
}

/// Leaves one instance of a module as all that is drawn.
fn show_alone(edit: &mut Edit, module: &str) -> Result<()> {
    let rest = edit.free_id("rest");
    let instance = edit.free_id("shown");
    let tops = Vec::from_iter(edit.scene().root().held().map(Node::shared_id));
    let instances =
        edit.scene().node(module)?.readers().map(|(reader, ..)| reader).filter(|reader| reader.is_instance());
    // A recursion is as deep as its instance in the scene itself, if it has one there.
    let first = instances.min_by_key(|instance| instance.home().is_some());
    let depth = first.and_then(|first| Some(("depth", first.input_state("depth")?.literal)));
    edit.add_with("Group", &rest, ROOT, [("visible", false.into())])?;
    for top in &tops {
        edit.nest(top, &rest, None, Keep::Placement)?;
    }
    edit.add_with("Instance", &instance, ROOT, depth)?;
    edit.connect(module, "object", &instance, "module")
}

impl RenderCamera {
    /// Returns the id of its node, which is added if need be.
    fn node_in(self, scene: &mut Scene) -> Result<String> {
        match self {
            Self::Node(id) => Ok(id),
            Self::Free(inputs) => scene.edit(|edit| {
                let id = edit.free_id("viewport");
                edit.add_with("Camera", &id, ROOT, inputs)?;
                Ok(id)
            }),
        }
    }
}

/// `on_progress` is told how many frames are done, and how many there are.
fn write_gif(shoot: Shoot, scene: &mut Scene, path: &Path, on_progress: impl Fn(u64, u64)) -> Result<()> {
    let mut frames = if scene.is_animated()? { scene.frame_range() } else { 0..=0 };
    let count = frames.clone().count() as u64;
    let mut done = 0;
    let advance = |scene: &mut Scene| {
        on_progress(done, count);
        let Some(frame) = frames.next() else { return Ok(false) };
        done += 1;
        scene.seek(frame.into())?;
        Ok(true)
    };
    shoot.stage_gif(scene, path, advance)?.commit()
}

fn read_to_show(path: &Path) -> Result<ColorImage> {
    let mut pixels = image::load_from_memory(&std::fs::read(path)?).map_err(Error::format)?;
    if extension(path) == "exr" {
        let mut linear = pixels.into_rgba32f();
        for pixel in linear.pixels_mut() {
            pixel.0 = Color(pixel.0.map(f64::from)).to_srgb().map(|share| share as f32);
        }
        pixels = linear.into();
    }
    let pixels = shrunk_for_texture(pixels).into_rgba8();
    Ok(ColorImage::from_rgba_unmultiplied([pixels.width() as usize, pixels.height() as usize], &pixels))
}

impl Files {
    pub(super) fn export(&mut self, context: &Context, session: &Session, path: PathBuf) {
        let target = path.clone();
        // The dialog remembers options for other formats too.
        let options = self.export.fitted_to(&path);
        self.write(context, session, "Exporting", path, move |scene| {
            Ok((None, stage_export(scene, &target, Some(scene.frame_range()), &options)?.commit()?))
        });
    }

    pub(super) fn render(&mut self, context: &Context, session: &Session, path: PathBuf) {
        let target = path.clone();
        let render_camera = self.render_camera.clone();
        let mut options = self.render.clone();
        let module = session.module_path.module().cloned();
        let frames_done = self.frames_done.clone();
        let window = context.clone();
        self.write(context, session, "Rendering", path, move |scene| {
            if let Some(module) = &module {
                scene.edit(|edit| show_alone(edit, module))?;
            }
            options.camera = render_camera.map(|camera| camera.node_in(scene)).transpose()?;
            let shoot = Shoot::new(scene, options)?;
            if extension(&target) == "gif" {
                write_gif(shoot, scene, &target, |done, count| {
                    *frames_done.lock() = (done, count);
                    window.request_repaint();
                })?;
            } else {
                shoot.stage_still(scene, &target)?.commit()?;
            }
            Ok((Some(read_to_show(&target)?), Vec::new()))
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
        let title = format!("{verb} {}", file_name(&path));
        self.writing = Some(BackgroundTask::start(context, title, scene.monitor(), move || {
            let left_out = scene.evaluate()?.errors.into_iter().map(|error| error.node).collect();
            let (image, warnings) = work(&mut scene)?;
            Ok(Written { image, path, left_out, warnings })
        }));
    }

    pub(super) fn announce(&mut self, context: &Context, session: &mut Session, written: Written) {
        let Written { path, left_out, warnings, image } = written;
        session.inform(format!("Wrote {}", path.display()));
        session.warn(&warnings);
        if !left_out.is_empty() {
            session.warn(&[format!("Wrote {} without the nodes that failed: {}", path.display(), left_out.join(", "))]);
        }
        self.rendered = image.map(|image| context.load_texture(file_name(&path), image, Default::default()));
    }
}
