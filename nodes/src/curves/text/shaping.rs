//! From a run of letters to placed glyphs, by the font's own rules as HarfRust applies them.
//!
//! Guarantee: with kerning and ligatures off, Latin, Greek and Cyrillic letters stand side by side by their advances.
//! Marks are still put on their letters, and what Unicode calls ignorable leaves no glyph.

use super::font::Font;
use super::runs::TextRun;
use glam::DVec3;
use harfrust::{BufferClusterLevel, BufferFlags, Direction, Feature, GlyphId, Script, ShapeOptions, ShapePlan};
use harfrust::{Tag, UnicodeBuffer, script};
use rustc_hash::FxHashMap;

/// The scripts that can be read letter by letter. Others need features that are only an ornament in these.
const UNJOINED_SCRIPTS: [Script; 4] = [script::LATIN, script::GREEK, script::CYRILLIC, script::UNKNOWN];

const KERNING: &[&[u8; 4]] = &[b"kern"];
const OTHER_SPACING: &[&[u8; 4]] = &[b"dist", b"curs", b"trak"];
const LIGATURES: &[&[u8; 4]] = &[b"liga", b"clig"];
const OTHER_SUBSTITUTIONS: &[&[u8; 4]] = &[b"calt", b"rclt", b"rlig", b"locl", b"rand", b"frac", b"numr", b"dnom"];

#[derive(Clone, Copy)]
pub struct Features {
    pub kerning: bool,
    pub ligatures: bool,
}

impl Features {
    fn turned_off(self, script: Script) -> Vec<Feature> {
        let is_unjoined = UNJOINED_SCRIPTS.contains(&script);
        let groups = [
            (KERNING, !self.kerning),
            (OTHER_SPACING, !self.kerning && is_unjoined),
            (LIGATURES, !self.ligatures),
            (OTHER_SUBSTITUTIONS, !self.ligatures && is_unjoined),
        ];
        let tags = groups.into_iter().filter(|(_, is_off)| *is_off).flat_map(|(tags, _)| tags);
        tags.map(|tag| Feature::new(Tag::new(tag), 0, ..)).collect()
    }
}

pub struct Glyph {
    pub id: GlyphId,
    /// The first letter that it stands for.
    pub letter: char,
    /// In font units.
    pub origin: DVec3,
}

impl Glyph {
    pub fn is_missing(&self) -> bool {
        self.id == GlyphId::NOTDEF
    }
}

pub struct Shaper<'a> {
    shaper: harfrust::Shaper<'a>,
    features: Features,
    /// Making a plan takes longer than shaping a line by it.
    plans: FxHashMap<(Script, Direction), ShapePlan>,
}

impl<'a> Shaper<'a> {
    pub fn new(font: &'a Font, features: Features) -> Self {
        let shaper = font.shaping.shaper(&font.tables).instance(Some(&font.instance)).build();
        Self { shaper, features, plans: FxHashMap::default() }
    }

    /// Adds the glyphs of one run of `text` from left to right, and moves `pen` past them.
    pub fn shape(&mut self, text: &str, run: &TextRun, pen: &mut DVec3, glyphs: &mut Vec<Glyph>) {
        let features = self.features.turned_off(run.script);
        let make_plan = || ShapePlan::new(&self.shaper, run.direction, Some(run.script), None, &features);
        let plan = self.plans.entry((run.script, run.direction)).or_insert_with(make_plan);
        let shaped = self.shaper.shape(buffer_for(text, run), ShapeOptions::new().plan(Some(plan)).features(&features));

        let letters = &text[run.bytes.clone()];
        for (info, position) in shaped.glyph_infos().iter().zip(shaped.glyph_positions()) {
            let letter = letters.get(info.cluster as usize..).and_then(|rest| rest.chars().next());
            glyphs.push(Glyph {
                id: info.glyph_id.into(),
                letter: letter.unwrap_or(char::REPLACEMENT_CHARACTER),
                origin: *pen + DVec3::new(position.x_offset.into(), position.y_offset.into(), 0.0),
            });
            pen.x += f64::from(position.x_advance);
        }
    }
}

fn buffer_for(text: &str, run: &TextRun) -> UnicodeBuffer {
    let mut buffer = UnicodeBuffer::new();
    buffer.push_str(&text[run.bytes.clone()]);
    buffer.set_pre_context(&text[..run.bytes.start]);
    buffer.set_post_context(&text[run.bytes.end..]);
    buffer.set_direction(run.direction);
    buffer.set_script(run.script);
    buffer.set_flags(BufferFlags::REMOVE_DEFAULT_IGNORABLES);
    // So that a mark which the font lacks is named itself, and not by the letter that it is on.
    buffer.set_cluster_level(BufferClusterLevel::Characters);
    buffer
}
