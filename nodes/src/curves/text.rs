//! The outlines of letters: each glyph's Béziers, in even steps, set side by side by their advances.
//!
//! Guarantee: each outline is a closed polyline of three points or more. A warning names letters that the font lacks.

use crate::curves::polyline::cubic;
use glam::DVec3;
use nestwire_graph::{Error, Geometry, IndexLists, Kind, Mesh, Result, Run, Source, kind};
use std::path::PathBuf;
use ttf_parser::{Face, OutlineBuilder};

pub fn kinds() -> Vec<Kind> {
    vec![Kind::source::<Text>()]
}

kind! {
    /// Closed curves around letters in XY, for a Fill. The first line starts at the origin. There is no kerning.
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
    }
}

#[derive(Default)]
struct Pen {
    origin: DVec3,
    segments: u32,
    points: Vec<DVec3>,
    first: usize,
    lines: IndexLists,
}

impl Pen {
    fn at(&self, x: f32, y: f32) -> DVec3 {
        self.origin + DVec3::new(x.into(), y.into(), 0.0)
    }

    fn bend(&mut self, controls: impl FnOnce(DVec3) -> [DVec3; 4]) {
        let controls = controls(self.points.last().copied().unwrap_or_default());
        let segments = f64::from(self.segments);
        self.points.extend((1..=self.segments).map(|step| cubic(controls, f64::from(step) / segments)));
    }
}

impl OutlineBuilder for Pen {
    fn move_to(&mut self, x: f32, y: f32) {
        self.first = self.points.len();
        self.line_to(x, y);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.points.push(self.at(x, y));
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        let control = self.at(x1, y1);
        let to = self.at(x, y);
        self.bend(|from| [from, from.lerp(control, 2.0 / 3.0), to.lerp(control, 2.0 / 3.0), to]);
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        let [first, second, to] = [self.at(x1, y1), self.at(x2, y2), self.at(x, y)];
        self.bend(|from| [from, first, second, to]);
    }

    fn close(&mut self) {
        if self.points.last() == self.points.get(self.first) {
            self.points.pop();
        }
        match self.points.len().saturating_sub(self.first) {
            3.. => self.lines.push((self.first..self.points.len()).chain([self.first]).map(|point| point as u32)),
            _ => self.points.truncate(self.first),
        }
    }
}

impl Source for Text {
    fn geometry(self, run: &mut Run) -> Result<Geometry> {
        let bytes = self.font.as_deref().map(|path| run.host().read(path)).transpose()?;
        let font = Face::parse(bytes.as_deref().unwrap_or(epaint_default_fonts::UBUNTU_LIGHT), 0);
        let font =
            font.map_err(|cause| Error::format(format_args!("`font` is no TrueType or OpenType font: {cause}")))?;
        let mut pen = Pen { segments: self.segments, ..Pen::default() };
        let mut lacking = std::collections::BTreeSet::new();
        for line in self.text.lines() {
            for letter in line.chars() {
                let glyph = font.glyph_index(letter);
                lacking.extend(glyph.is_none().then_some(letter));
                font.outline_glyph(glyph.unwrap_or_default(), &mut pen);
                pen.origin.x += f64::from(font.glyph_hor_advance(glyph.unwrap_or_default()).unwrap_or(0));
                run.reserve(pen.points.len() as u64)?;
            }
            pen.origin = DVec3::Y * (pen.origin.y - f64::from(font.height()) - f64::from(font.line_gap()));
        }
        if !lacking.is_empty() {
            run.warn(format!("the font lacks {:?}", String::from_iter(lacking)));
        }
        let positions = pen.points.iter().map(|point| (point * self.size / f64::from(font.units_per_em())).as_vec3());
        Ok(Mesh::with_lines(positions.collect(), IndexLists::default(), pen.lines)?.into())
    }
}
