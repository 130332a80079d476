//! The fonts of this system: for Text nodes, and for the letters that the built-in font lacks.

use egui::epaint::text::{FontData, FontInsert, FontPriority, InsertFontFamily};
use fontdb::{Database, FaceInfo, Source, Stretch, Style};
use skrifa::{FontRef, MetadataProvider};
use std::path::PathBuf;
use std::sync::LazyLock;

/// Letters that tell whether a font has Chinese, Japanese and Korean.
const SAMPLES: [&str; 3] = ["汉漢", "あア", "한"];

static SYSTEM: LazyLock<Database> = LazyLock::new(|| {
    let mut fonts = Database::new();
    fonts.load_system_fonts();
    fonts
});

pub struct InstalledFont {
    pub family: String,
    /// Such as "Bold Italic".
    pub style: String,
    pub path: PathBuf,
}

/// By family. Of a collection only the first is listed, which is the one that a Text takes.
pub fn installed() -> Vec<InstalledFont> {
    let mut faces = Vec::from_iter(SYSTEM.faces().filter(|face| face.index == 0 && !face.families.is_empty()));
    faces.sort_by_cached_key(|face| (face.families[0].0.to_lowercase(), plainness(face)));
    let listed = |face: &FaceInfo| {
        let Source::File(path) = &face.source else { return None };
        let style = face.post_script_name.split_once('-').map_or("Regular", |(_, style)| style);
        let style = if face.stretch == Stretch::Normal { style.into() } else { format!("{style}, {:?}", face.stretch) };
        Some(InstalledFont { family: face.families[0].0.clone(), style, path: path.clone() })
    };
    faces.into_iter().filter_map(listed).collect()
}

/// Lower is plainer.
fn plainness(face: &FaceInfo) -> (bool, u16, u16) {
    (face.style != Style::Normal, face.stretch.to_number().abs_diff(5), face.weight.0.abs_diff(400))
}

/// On a thread of its own, since it reads every font's header.
pub fn add_fallbacks(context: &egui::Context) {
    let context = context.clone();
    std::thread::spawn(move || {
        for font in fallbacks(&SYSTEM, &SAMPLES) {
            context.add_font(font);
            context.request_repaint();
        }
    });
}

/// For each sample the plainest font that has its letters, unless an earlier one does.
fn fallbacks(fonts: &Database, samples: &[&str]) -> Vec<FontInsert> {
    let mut faces = Vec::from_iter(fonts.faces());
    faces.sort_by_key(|face| (plainness(face), face.post_script_name.contains("Serif"), face.monospaced));
    let has = |face: &FaceInfo, sample: &str| {
        let has_outlines = |bytes: &[u8], index| {
            let font = FontRef::from_index(bytes, index).ok()?;
            sample.chars().try_for_each(|letter| font.outline_glyphs().get(font.charmap().map(letter)?).map(drop))
        };
        fonts.with_face_data(face.id, has_outlines).flatten().is_some()
    };
    let mut chosen = Vec::<&FaceInfo>::new();
    for sample in samples {
        if !chosen.iter().any(|face| has(face, sample)) {
            chosen.extend(faces.iter().find(|face| has(face, sample)));
        }
    }
    let families = [egui::FontFamily::Proportional, egui::FontFamily::Monospace];
    let families = families.map(|family| InsertFontFamily { family, priority: FontPriority::Lowest });
    let insert = |face: &FaceInfo| {
        let data =
            fonts.with_face_data(face.id, |bytes, index| FontData { index, ..FontData::from_owned(bytes.into()) })?;
        Some(FontInsert::new(&face.post_script_name, data, families.to_vec()))
    };
    chosen.into_iter().filter_map(insert).collect()
}

#[test]
fn a_font_is_chosen_once_for_all_the_samples_that_it_has() {
    let mut fonts = Database::new();
    for data in egui::FontDefinitions::default().font_data.values() {
        fonts.load_font_data(data.font.to_vec());
    }
    let chosen = Vec::from_iter(fallbacks(&fonts, &["⇒Ж", "Ж", "漢"]).into_iter().map(|font| font.name));
    assert_eq!(chosen, ["Hack-Regular"]);
}
