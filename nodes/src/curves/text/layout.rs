//! Setting lines one below another. Tabs split a line into cells, each of which starts at the next tab stop.
//!
//! Guarantee: a line's width is the sum of its advances, and its tab stops count from the side that it is read from.

use super::runs;
use super::shaping::{Glyph, Shaper};
use glam::DVec3;
use nestwire_graph::{Result, Run, choice};

/// All that ends a line or a paragraph in Unicode.
const LINE_BREAKS: [char; 10] =
    ['\n', '\r', '\u{b}', '\u{c}', '\u{1c}', '\u{1d}', '\u{1e}', '\u{85}', '\u{2028}', '\u{2029}'];

choice! {
    pub enum Align { Left, Center, Right }
}

pub struct Layout<'a> {
    shaper: Shaper<'a>,
    align: Align,
    /// From one tab stop to the next, in font units. Without it, a tab is a letter like any other.
    tab: Option<f64>,
}

/// Glyphs that start at the origin.
struct Row {
    glyphs: Vec<Glyph>,
    width: f64,
}

impl Row {
    fn moved(self, by: DVec3) -> impl Iterator<Item = Glyph> {
        self.glyphs.into_iter().map(move |glyph| Glyph { origin: glyph.origin + by, ..glyph })
    }
}

impl<'a> Layout<'a> {
    pub fn new(shaper: Shaper<'a>, align: Align, spaces_in_tab: u32) -> Self {
        let mut layout = Self { shaper, align, tab: None };
        let tab = layout.cell(" ", false).width * f64::from(spaces_in_tab);
        layout.tab = (tab > 0.0).then_some(tab);
        layout
    }

    /// All glyphs, line by line.
    pub fn set(&mut self, text: &str, line_height: f64, run: &Run) -> Result<Vec<Glyph>> {
        let share_left_of_origin = match self.align {
            Align::Left => 0.0,
            Align::Center => 0.5,
            Align::Right => 1.0,
        };
        let mut glyphs = Vec::new();
        for (number, line) in text.split("\r\n").flat_map(|lines| lines.split(LINE_BREAKS)).enumerate() {
            run.proceed()?;
            let line = self.line(line);
            let start = DVec3::new(share_left_of_origin * line.width, number as f64 * line_height, 0.0);
            glyphs.extend(line.moved(-start));
        }
        Ok(glyphs)
    }

    fn line(&mut self, text: &str) -> Row {
        let is_right_to_left = runs::is_right_to_left(text);
        let Some(tab) = self.tab else { return self.cell(text, is_right_to_left) };
        let mut cells = Vec::new();
        let mut stop = 0.0;
        let mut width = 0.0;
        for text in text.split('\t') {
            let cell = self.cell(text, is_right_to_left);
            width = stop + cell.width;
            cells.push((stop, cell));
            stop = ((width / tab).floor() + 1.0) * tab;
        }
        let mut glyphs = Vec::new();
        for (stop, cell) in cells {
            let left = if is_right_to_left { width - stop - cell.width } else { stop };
            glyphs.extend(cell.moved(DVec3::X * left));
        }
        Row { glyphs, width }
    }

    fn cell(&mut self, text: &str, is_right_to_left: bool) -> Row {
        let mut pen = DVec3::ZERO;
        let mut glyphs = Vec::new();
        for run in runs::split(text, is_right_to_left) {
            self.shaper.shape(text, &run, &mut pen, &mut glyphs);
        }
        Row { glyphs, width: pen.x }
    }
}
