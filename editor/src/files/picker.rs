//! The dialog that asks for a path, with the options that go with it.

use crate::Id;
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
}

impl Purpose {
    /// Its title, the endings that it takes, and whether it writes.
    fn dialog(&self) -> (&'static str, &'static [&'static str], bool) {
        match self {
            Self::Open => ("Open", &["ron", "glb", "gltf", "obj", "stl", "ply"], false),
            Self::Import => ("Import", &MODELS, false),
            Self::Image(..) => ("Choose an Image", &IMAGES, false),
            Self::SaveAs => ("Save As", &["ron"], true),
            Self::Export => ("Export", &MODELS, true),
            Self::Render => ("Render Image", &["png"], true),
        }
    }

    /// A file to be written gets the first ending, unless it has one of them.
    pub fn complete(&self, typed: &Path) -> PathBuf {
        match self.dialog() {
            (_, endings, true) if !endings.contains(&&*extension(typed)) => typed.with_added_extension(endings[0]),
            _ => typed.into(),
        }
    }
}

pub struct Picker {
    pub purpose: Purpose,
    dialog: FileDialog,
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
            let named = extensions
                .iter()
                .fold(dialog, |dialog, extension| dialog.add_save_extension(&format!(".{extension}"), extension));
            dialog = named
                .default_save_extension(&format!(".{}", extensions[0]))
                .default_file_name(&format!("{stem}.{}", extensions[0]));
            dialog.save_file();
        } else {
            let (name, fits) = (extensions.join(", "), move |path: &Path| extensions.contains(&&*extension(path)));
            dialog = dialog.add_file_filter(&name, Filter::new(fits)).default_file_filter(&name);
            dialog.pick_file();
        }
        Self { purpose, dialog }
    }

    pub fn is_open(&self) -> bool {
        *self.dialog.state() == DialogState::Open
    }

    pub fn show(
        &mut self,
        context: &egui::Context,
        import: &mut ImportOptions,
        render: &mut RenderOptions,
    ) -> Option<PathBuf> {
        match self.purpose {
            Purpose::Import => self.dialog.update_with_right_panel_ui(context, &mut |ui, _| import_options(ui, import)),
            Purpose::Render => self.dialog.update_with_right_panel_ui(context, &mut |ui, _| render_options(ui, render)),
            _ => self.dialog.update(context),
        };
        self.dialog.take_picked()
    }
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
    ui.weak("It shows what the viewport looks at.");
}
