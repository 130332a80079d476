//! The contours of glyphs, with each Bézier flattened in even steps.
//!
//! Guarantee: a contour has three points or more, starts where the font starts it, and is closed by going from its last
//! point to its first.

use super::font::Font;
use crate::curves::polyline::cubic;
use glam::DVec3;
use rustc_hash::{FxHashMap, FxHashSet};
use skrifa::instance::{LocationRef, Size};
use skrifa::outline::pen::{NullPen, PathStyle};
use skrifa::outline::{DrawSettings, OutlinePen};
use skrifa::raw::TableProvider;
use skrifa::raw::tables::glyf::{Glyph, SimpleGlyph};
use skrifa::{FontRef, GlyphId, MetadataProvider, OutlineGlyphCollection};

type Contour = Vec<DVec3>;

/// It flattens each glyph once.
pub struct Outlines<'a> {
    font: &'a Font<'a>,
    glyphs: OutlineGlyphCollection<'a>,
    segments: u32,
    known: FxHashMap<GlyphId, Option<Vec<Contour>>>,
}

impl<'a> Outlines<'a> {
    pub fn new(font: &'a Font, segments: u32) -> Self {
        let glyphs = font.tables.outline_glyphs();
        Self { font, glyphs, segments, known: FxHashMap::default() }
    }

    /// In font units. `None` if the glyph is damaged.
    pub fn of(&mut self, id: GlyphId) -> Option<&[Contour]> {
        if !self.known.contains_key(&id) {
            self.known.insert(id, self.flatten(id));
        }
        self.known[&id].as_deref()
    }

    fn flatten(&self, id: GlyphId) -> Option<Vec<Contour>> {
        // skrifa panics on a part that has no points but is padded.
        let parts = true_type_parts(&self.font.tables, id);
        if parts.iter().any(|part| part.num_points() == 0 && !part.glyph_data().is_empty()) {
            return parts.iter().all(|part| part.num_points() == 0).then(Vec::new);
        }
        let glyph = self.glyphs.get(id)?;
        // This style rounds no coordinate.
        let at = |location| DrawSettings::unhinted(Size::unscaled(), location).with_path_style(PathStyle::HarfBuzz);
        // Where a glyph's side bearing contradicts its points, skrifa shifts those. Saved scenes have them unshifted.
        let shift = glyph.draw(at(LocationRef::default()), &mut NullPen).ok()?.lsb.unwrap_or(0.0);
        let mut pen = Pen { shift: shift.into(), segments: self.segments, open: Vec::new(), closed: Vec::new() };
        glyph.draw(at((&self.font.location).into()), &mut pen).ok()?;
        pen.close();
        Some(pen.closed)
    }
}

/// The simple glyphs that one is made of, each once. A CFF font has none.
fn true_type_parts<'a>(font: &FontRef<'a>, id: GlyphId) -> Vec<SimpleGlyph<'a>> {
    let (Ok(places), Ok(glyphs)) = (font.loca(None), font.glyf()) else { return Vec::new() };
    let mut parts = Vec::new();
    let mut seen = FxHashSet::from_iter([id]);
    let mut waiting = vec![id];
    while let Some(id) = waiting.pop() {
        match places.get_glyf(id, &glyphs) {
            Ok(Some(Glyph::Simple(part))) => parts.push(part),
            Ok(Some(Glyph::Composite(whole))) => {
                let components = whole.components().map(|component| GlyphId::from(component.glyph));
                waiting.extend(components.filter(|&id| seen.insert(id)));
            }
            _ => {}
        }
    }
    parts
}

struct Pen {
    shift: f64,
    segments: u32,
    open: Contour,
    closed: Vec<Contour>,
}

impl Pen {
    fn at(&self, x: f32, y: f32) -> DVec3 {
        DVec3::new(f64::from(x) + self.shift, y.into(), 0.0)
    }

    fn last(&self) -> DVec3 {
        self.open.last().copied().unwrap_or_default()
    }

    fn bend(&mut self, controls: [DVec3; 4]) {
        let segments = f64::from(self.segments);
        self.open.extend((1..=self.segments).map(|step| cubic(controls, f64::from(step) / segments)));
    }
}

impl OutlinePen for Pen {
    fn move_to(&mut self, x: f32, y: f32) {
        self.close();
        self.line_to(x, y);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.open.push(self.at(x, y));
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        let from = self.last();
        let control = self.at(x1, y1);
        let to = self.at(x, y);
        self.bend([from, from.lerp(control, 2.0 / 3.0), to.lerp(control, 2.0 / 3.0), to]);
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        self.bend([self.last(), self.at(x1, y1), self.at(x2, y2), self.at(x, y)]);
    }

    fn close(&mut self) {
        let mut contour = std::mem::take(&mut self.open);
        if contour.last() == contour.first() {
            contour.pop();
        }
        if contour.len() >= 3 {
            self.closed.push(contour);
        }
    }
}
