//! The dialog that asks for a path, with the options that go with it.

use crate::Id;
use crate::widgets::select_all;
use egui::{Key, Modifiers};
use egui_file_dialog::{DialogState, FileDialog, Filter};
use nestwire_nodes::{ImportOptions, RenderOptions, extension};
use std::path::{Path, PathBuf};

const MODELS: [&str; 5] = ["glb", "gltf", "obj", "stl", "ply"];
pub const IMAGES: [&str; 3] = ["png", "jpg", "jpeg"];
const UNITS: [(&str, f64); 5] =
    [("metres", 1.0), ("centimetres", 0.01), ("millimetres", 0.001), ("inches", 0.0254), ("feet", 0.3048)];

#[derive(Clone, PartialEq)]
pub enum Purpose {
    Open,
    SaveAs,
    Import,
    Export,
    Render,
    /// For that input of that node.
    Image(Id, String),
    /// A file to link to that input of that node, and whether it is a scene.
    Link(Id, String, bool),
}

impl Purpose {
    /// Its title, the endings that it takes, and whether it writes.
    fn dialog(&self) -> (&'static str, &'static [&'static str], bool) {
        match self {
            Self::Open => ("Open", &["ron", "glb", "gltf", "obj", "stl", "ply"], false),
            Self::Import => ("Import", &MODELS, false),
            Self::Image(..) => ("Choose an Image", &IMAGES, false),
            Self::Link(.., true) => ("Link a Scene", &["ron"], false),
            Self::Link(..) => ("Link a Model", &MODELS, false),
            Self::SaveAs => ("Save As", &["ron"], true),
            Self::Export => ("Export", &["glb", "gltf", "obj", "stl", "ply", "svg"], true),
            Self::Render => ("Render Image", &["png", "gif"], true),
        }
    }
}

pub struct Picker {
    pub purpose: Purpose,
    dialog: FileDialog,
    ending: &'static str,
    typed: Option<String>,
    /// The name to be selected once its field has the focus, so that typing replaces it.
    suggested: Option<String>,
}

impl Picker {
    /// `stem` is what a new file is called at first.
    pub fn new(purpose: Purpose, folder: Option<&Path>, stem: &str) -> Self {
        let (title, extensions, saves) = purpose.dialog();
        let mut dialog =
            FileDialog::new().title(title).anchor(egui::Align2::CENTER_CENTER, [0.0; 2]).default_size([820.0, 460.0]);
        if let Some(folder) = folder {
            dialog = dialog.initial_directory(folder.into());
        }
        if saves {
            dialog = dialog.default_file_name(stem);
            dialog.save_file();
        } else {
            let (name, fits) = (extensions.join(", "), move |path: &Path| extensions.contains(&&*extension(path)));
            dialog = dialog.add_file_filter(&name, Filter::new(fits)).default_file_filter(&name);
            dialog.pick_file();
        }
        Self { purpose, dialog, ending: extensions[0], typed: None, suggested: saves.then(|| stem.into()) }
    }

    pub fn is_open(&self, context: &egui::Context) -> bool {
        *self.dialog.state() == DialogState::Open
            && !context.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Escape))
    }

    /// A file to be written gets the chosen ending, unless it has been given one that will do.
    pub fn complete(&self, typed: &Path) -> PathBuf {
        match self.purpose.dialog() {
            (_, endings, true) if !endings.contains(&&*extension(typed)) => typed.with_added_extension(self.ending),
            _ => typed.into(),
        }
    }

    pub fn show(
        &mut self,
        context: &egui::Context,
        import: &mut ImportOptions,
        render: &mut RenderOptions,
    ) -> Option<PathBuf> {
        let Self { purpose, dialog, ending, typed, suggested } = self;
        let mut entered = None;
        let mut options = |ui: &mut egui::Ui, _: &mut FileDialog| {
            ui.set_min_width(170.0);
            match purpose {
                Purpose::Export | Purpose::Render => {
                    ui.weak("Format");
                    for own in purpose.dialog().1 {
                        ui.radio_value(ending, own, format!(".{own}"));
                    }
                }
                _ => entered = path_field(ui, typed),
            }
            match purpose {
                Purpose::Import => import_options(ui, import),
                Purpose::Render => render_options(ui, render),
                _ => {}
            }
        };
        if *purpose == Purpose::SaveAs {
            dialog.update(context)
        } else {
            dialog.update_with_right_panel_ui(context, &mut options)
        };
        if let Some(field) = context.memory(|memory| memory.focused().filter(|&id| memory.had_focus_last_frame(id)))
            && let Some(name) = suggested.take()
        {
            select_all(context, field, &name);
            context.request_repaint();
        }
        entered.or_else(|| dialog.take_picked())
    }
}

/// It has the focus at first. `typed` is `None` until then.
fn path_field(ui: &mut egui::Ui, typed: &mut Option<String>) -> Option<PathBuf> {
    let is_new = typed.is_none();
    let text = typed.get_or_insert_default();
    let field = ui.add(egui::TextEdit::singleline(text).hint_text("Or type a path"));
    let entered = (field.lost_focus()
        && !text.trim().is_empty()
        && ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Enter)))
    .then(|| text.trim().into());
    if is_new {
        field.request_focus();
        // A window's first pass only measures it, and gives no focus.
        typed.take_if(|_| !ui.is_enabled());
    }
    ui.add_space(8.0);
    entered
}

fn import_options(ui: &mut egui::Ui, options: &mut ImportOptions) {
    ui.weak("The model has");
    ui.radio_value(&mut options.z_up, false, "Y up");
    ui.radio_value(&mut options.z_up, true, "Z up");
    ui.add_space(8.0);
    ui.weak("and is measured in");
    for (name, metres) in UNITS {
        ui.radio_value(&mut options.unit, metres, name);
    }
}

fn render_options(ui: &mut egui::Ui, options: &mut RenderOptions) {
    for (name, pixels) in ["Width", "Height"].into_iter().zip(&mut options.size) {
        ui.weak(name);
        ui.add(egui::DragValue::new(pixels).range(1..=8192).suffix(" px"));
    }
    ui.add_space(8.0);
    ui.weak("It shows what the viewport looks at. A GIF has all the frames.");
}
