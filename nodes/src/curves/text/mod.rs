//! The outlines of letters. Each line is split into runs, each run is shaped, and each glyph's Béziers are flattened.
//!
//! Guarantee: each outline is a closed polyline of three points or more, wound as in the font, so the letters are what
//! the nonzero rule fills. A warning names the letters that the font lacks or cannot draw.

mod font;
mod layout;
mod outline;
mod runs;
mod shaping;

use crate::outlines::NONZERO;
use font::{AxisValue, Font};
use glam::DVec3;
use layout::{Align, Layout};
use nestwire_graph::{Attribute, Domain, Geometry, IndexLists, Kind, Mesh, Result, Run, Source, kind};
use outline::Outlines;
use shaping::{Features, Glyph, Shaper};
use std::collections::BTreeSet;
use std::path::PathBuf;

pub fn kinds() -> Vec<Kind> {
    vec![Kind::source::<Text>()]
}

kind! {
    /// Closed curves around letters in XY, for a Fill. The first line stands on the X axis. Any script that the font
    /// has is joined and ordered as it is read.
    struct Text {
        /// A TrueType or OpenType file. Without one, Ubuntu Light.
        #[port(unwirable())]
        font: Option<PathBuf> = None,
        /// What it says, on any number of lines.
        text: String = "Text".into(),
        /// The height of the font's em.
        #[port(at_least(0), measured_in("m"))]
        size: f64 = 1.0,
        /// The stretches in each bend of an outline.
        #[port(within(1, 64))]
        segments: u32 = 4,
        /// Whether pairs such as AV are set as close as the font asks.
        #[port(before_version(4, false))]
        kerning: bool = true,
        /// Whether letters such as fi become one where the font has that. Scripts that need to join always do.
        #[port(before_version(4, false))]
        ligatures: bool = true,
        /// The part of each line that is at the origin.
        align: Align = Align::Left,
        /// For a variable font, as in `{"tag": "wght", "value": 700}`. Other axes keep their defaults.
        axes: Vec<AxisValue> = Vec::new(),
        /// The spaces from one tab stop to the next. With 0, a tab is whatever the font has for it.
        #[port(before_version(4, 0))]
        tab_width: u32 = 4,
    }
}

impl Source for Text {
    fn geometry(self, run: &mut Run) -> Result<Geometry> {
        let bytes = self.font.as_deref().map(|path| run.host().read(path)).transpose()?;
        let font = Font::read(bytes.as_deref().unwrap_or(epaint_default_fonts::UBUNTU_LIGHT), &self.axes, run)?;
        let shaper = Shaper::new(&font, Features { kerning: self.kerning, ligatures: self.ligatures });
        let glyphs = Layout::new(shaper, self.align, self.tab_width).set(&self.text, font.line_height(), run)?;
        warn_of_letters("the font lacks", glyphs.iter().filter(|glyph| glyph.is_missing()), run);
        Ok(self.draw(&font, &glyphs, run)?.into())
    }
}

impl Text {
    fn draw(&self, font: &Font, glyphs: &[Glyph], run: &mut Run) -> Result<Mesh> {
        let mut outlines = Outlines::new(font, self.segments);
        let in_metres = |point: DVec3| (point * self.size / font.units_per_em()).as_vec3();
        let mut positions = Vec::new();
        let mut lines = IndexLists::default();
        let mut damaged = Vec::new();
        for glyph in glyphs {
            let Some(contours) = outlines.of(glyph.id) else {
                damaged.push(glyph);
                continue;
            };
            for contour in contours {
                run.reserve((positions.len() + contour.len()) as u64)?;
                let first = positions.len() as u32;
                positions.extend(contour.iter().map(|point| in_metres(glyph.origin + point)));
                lines.push((first..positions.len() as u32).chain([first]));
            }
        }
        warn_of_letters("the font is damaged, and cannot draw", damaged, run);

        let nonzero = Attribute::bools(Domain::Point, vec![true; positions.len()]);
        let mut mesh = Mesh::with_lines(positions, IndexLists::default(), lines)?;
        mesh.set_attribute(NONZERO, nonzero)?;
        Ok(mesh)
    }
}

fn warn_of_letters<'a>(fault: &str, glyphs: impl IntoIterator<Item = &'a Glyph>, run: &mut Run) {
    let letters = BTreeSet::from_iter(glyphs.into_iter().map(|glyph| glyph.letter));
    if !letters.is_empty() {
        run.warn(format!("{fault} {:?}", String::from_iter(letters)));
    }
}
