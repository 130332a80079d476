//! The dialog that asks for a path, with the options that go with it.

use crate::action::FilePurpose;
use crate::widgets::select_all;
use egui::{Key, Modifiers};
use egui_file_dialog::{DialogState, FileDialog, Filter};
use nestwire_formats::{ExportOptions, Format, ImportOptions, extension, extensions};
use nestwire_render::RenderOptions;
use std::path::{Path, PathBuf};

pub const IMAGES: [&str; 4] = ["png", "jpg", "jpeg", "webp"];
const UNITS: [(&str, f64); 5] =
    [("metres", 1.0), ("centimetres", 0.01), ("millimetres", 0.001), ("inches", 0.0254), ("feet", 0.3048)];

impl FilePurpose {
    fn title(&self) -> &'static str {
        match self {
            Self::Open => "Open",
            Self::Import => "Import",
            Self::Image(..) => "Choose an Image",
            Self::LinkScene(..) => "Link a Scene",
            Self::LinkModel(..) => "Link a Model",
            Self::LinkTable(..) => "Link a Table",
            Self::Font(..) => "Choose a Font",
            Self::SaveAs => "Save As",
            Self::Export => "Export",
            Self::Render => "Render Image",
        }
    }

    fn extensions(&self) -> Vec<&'static str> {
        match self {
            Self::Open => [vec!["ron"], extensions(Format::is_read)].concat(),
            Self::Import | Self::LinkModel(..) => extensions(Format::is_read),
            Self::Image(..) => vec!["png", "jpg", "jpeg", "webp", "hdr", "exr"],
            Self::LinkTable(..) => vec!["csv", "tsv", "txt"],
            Self::Font(..) => vec!["ttf", "otf", "ttc", "otc"],
            Self::LinkScene(..) | Self::SaveAs => vec!["ron"],
            Self::Export => extensions(Format::is_written),
            Self::Render => vec!["png", "exr", "gif"],
        }
    }

    fn writes(&self) -> bool {
        matches!(self, Self::SaveAs | Self::Export | Self::Render)
    }
}

pub struct FilePicker {
    pub purpose: FilePurpose,
    dialog: FileDialog,
    ending: &'static str,
    typed: Option<String>,
    variants: String,
    /// The name to be selected once its field has the focus, so that typing replaces it.
    suggested: Option<String>,
}

impl FilePicker {
    /// `stem` is what a new file is called at first.
    pub fn new(purpose: FilePurpose, folder: Option<&Path>, stem: &str) -> Self {
        let extensions = purpose.extensions();
        let ending = extensions[0];
        let mut suggested = None;
        let mut dialog = FileDialog::new()
            .title(purpose.title())
            .anchor(egui::Align2::CENTER_CENTER, [0.0; 2])
            .default_size([820.0, 460.0]);
        if let Some(folder) = folder {
            dialog = dialog.initial_directory(folder.into());
        }
        if purpose.writes() {
            suggested = Some(stem.into());
            dialog = dialog.default_file_name(stem);
            dialog.save_file();
        } else {
            let name = extensions.join(", ");
            let fits = move |path: &Path| extensions.contains(&&*extension(path));
            dialog = dialog.add_file_filter(&name, Filter::new(fits)).default_file_filter(&name);
            dialog.pick_file();
        }
        Self { purpose, dialog, ending, typed: None, variants: String::new(), suggested }
    }

    pub fn is_open(&self, context: &egui::Context) -> bool {
        *self.dialog.state() == DialogState::Open
            && !context.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Escape))
    }

    /// A file to be written gets the chosen ending, unless it has been given one that will do.
    pub fn complete(&self, typed: &Path) -> PathBuf {
        if self.purpose.writes() && !self.purpose.extensions().contains(&&*extension(typed)) {
            return typed.with_added_extension(self.ending);
        }
        typed.into()
    }

    pub fn show(
        &mut self,
        context: &egui::Context,
        import: &mut ImportOptions,
        export: &mut ExportOptions,
        render: &mut RenderOptions,
    ) -> Option<PathBuf> {
        let Self { purpose, dialog, ending, typed, variants, .. } = self;
        let mut entered = None;
        let mut options = |ui: &mut egui::Ui| {
            match purpose {
                FilePurpose::Export | FilePurpose::Render => format_choice(ui, purpose.extensions(), ending),
                _ => entered = path_field(ui, typed),
            }
            match purpose {
                FilePurpose::Import => import_options(ui, import, variants),
                FilePurpose::Export => export_options(ui, ending, export),
                FilePurpose::Render => render_options(ui, render),
                _ => {}
            }
        };
        let mut panel = |ui: &mut egui::Ui, _: &mut FileDialog| {
            ui.set_min_width(170.0);
            egui::ScrollArea::vertical().auto_shrink(false).show(ui, &mut options);
        };
        if *purpose == FilePurpose::SaveAs {
            dialog.update(context)
        } else {
            dialog.update_with_right_panel_ui(context, &mut panel)
        };
        self.select_suggested_name(context);
        let path = entered.or_else(|| self.dialog.take_picked())?;
        import.choose_variants([&self.variants]);
        Some(path)
    }

    fn select_suggested_name(&mut self, context: &egui::Context) {
        let focused = context.memory(|memory| memory.focused().filter(|&id| memory.had_focus_last_frame(id)));
        if let Some(field) = focused
            && let Some(name) = self.suggested.take()
        {
            select_all(context, field, &name);
            context.request_repaint();
        }
    }
}

fn format_choice(ui: &mut egui::Ui, extensions: Vec<&'static str>, ending: &mut &'static str) {
    ui.weak("Format");
    egui::Grid::new("formats").spacing([2.0; 2]).show(ui, |ui| {
        for row in extensions.chunks(4) {
            for &own in row {
                ui.selectable_value(ending, own, format!(".{own}"));
            }
            ui.end_row();
        }
    });
}

/// It has the focus at first. `typed` is `None` until then.
fn path_field(ui: &mut egui::Ui, typed: &mut Option<String>) -> Option<PathBuf> {
    let is_new = typed.is_none();
    let text = typed.get_or_insert_default();
    let field = ui.add(egui::TextEdit::singleline(text).hint_text("Or type a path"));
    let path = text.trim().to_owned();
    let is_entered =
        field.lost_focus() && !path.is_empty() && ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Enter));
    if is_new {
        field.request_focus();
        // A window's first pass only measures it, and gives no focus.
        if !ui.is_enabled() {
            *typed = None;
        }
    }
    ui.add_space(8.0);
    if is_entered { Some(path.into()) } else { None }
}

fn axis_and_unit(ui: &mut egui::Ui, z_up: &mut bool, unit: &mut f64) {
    ui.weak("The model has");
    ui.radio_value(z_up, false, "Y up");
    ui.radio_value(z_up, true, "Z up");
    ui.add_space(8.0);
    ui.weak("and is measured in");
    for (name, metres) in UNITS {
        ui.radio_value(unit, metres, name);
    }
}

fn import_options(ui: &mut egui::Ui, options: &mut ImportOptions, variants: &mut String) {
    axis_and_unit(ui, &mut options.z_up, &mut options.unit);
    ui.weak("USD, FBX, 3MF and SVG tell their own: leave Y and metres.");
    ui.add_space(8.0);
    ui.weak("USD variants");
    ui.add(egui::TextEdit::singleline(variants).hint_text("set=name, set=name"));
}

fn export_options(ui: &mut egui::Ui, ending: &str, options: &mut ExportOptions) {
    let Some(format) = Format::of(&Path::new("export").with_extension(ending)) else { return };
    if format.is_painted() {
        return;
    }
    ui.add_space(8.0);
    if format.can_be_packed {
        ui.checkbox(&mut options.instancing, "Copies as instances");
        ui.checkbox(&mut options.quantize, "Quantise");
        ui.checkbox(&mut options.compress, "Compress");
    }
    if format.takes_a_space() {
        axis_and_unit(ui, &mut options.z_up, &mut options.unit);
    }
    ui.checkbox(&mut options.maps, "Textures as files too");
}

fn render_options(ui: &mut egui::Ui, options: &mut RenderOptions) {
    for (name, pixels) in ["Width", "Height"].into_iter().zip(&mut options.size) {
        ui.weak(name);
        ui.add(egui::DragValue::new(pixels).range(1..=8192).suffix(" px"));
    }
    ui.weak("Exposure");
    ui.add(egui::DragValue::new(&mut options.exposure).range(-16.0..=16.0).speed(0.02).suffix(" stops"));
    ui.checkbox(&mut options.transparent, "Transparent");
    let mut has_count = options.samples.is_some();
    ui.checkbox(&mut has_count, "Set the samples");
    options.samples = has_count.then(|| options.samples.unwrap_or(128));
    if let Some(samples) = &mut options.samples {
        ui.add(egui::DragValue::new(samples).range(1..=4096));
    }
    ui.add_space(8.0);
    ui.weak("It shows what the viewport looks at. A GIF has all the frames.");
}
