//! A font file, at one place on its axes of variation.

use nestwire_graph::{Error, Result, Run, record};
use skrifa::instance::{Location, Size};
use skrifa::metrics::Metrics;
use skrifa::raw::TableProvider;
use skrifa::{Axis, FontRef, MetadataProvider};
use std::fmt::Display;

record! {
    /// Where a variable font is on one of its axes.
    pub struct AxisValue {
        /// The four letters that name the axis, such as `wght` or `wdth`.
        tag: String = "wght".into(),
        /// In the axis's own units.
        value: f64 = 400.0,
    }
}

pub struct Font<'a> {
    pub tables: FontRef<'a>,
    pub location: Location,
    pub shaping: harfrust::ShaperData,
    pub instance: harfrust::ShaperInstance,
    metrics: Metrics,
}

impl<'a> Font<'a> {
    /// Of a collection, the first. It warns of values that the font has no axis or no room for.
    pub fn read(bytes: &'a [u8], axes: &[AxisValue], run: &mut Run) -> Result<Self> {
        let tables = checked_tables(bytes)?;
        let location = locate(&tables, axes, run);
        Ok(Self {
            shaping: harfrust::ShaperData::new(&tables),
            instance: harfrust::ShaperInstance::from_coords(&tables, location.coords().iter().copied()),
            metrics: tables.metrics(Size::unscaled(), &location),
            location,
            tables,
        })
    }

    pub fn units_per_em(&self) -> f64 {
        self.metrics.units_per_em.into()
    }

    /// From one baseline to the next, in font units.
    pub fn line_height(&self) -> f64 {
        (self.metrics.ascent - self.metrics.descent + self.metrics.leading).into()
    }
}

fn checked_tables(bytes: &[u8]) -> Result<FontRef<'_>> {
    if bytes.starts_with(b"wOFF") || bytes.starts_with(b"wOF2") {
        return Err(no_font("it is a WOFF, which must be unpacked first"));
    }
    let tables = FontRef::from_index(bytes, 0).map_err(|_| no_font("it does not start as one"))?;
    let needed = [
        ("head", tables.head().is_ok_and(|head| head.units_per_em() > 0)),
        ("hhea", tables.hhea().is_ok()),
        ("maxp", tables.maxp().is_ok()),
        ("hmtx", tables.hmtx().is_ok()),
        ("cmap", tables.cmap().is_ok()),
    ];
    if let Some((name, _)) = needed.iter().find(|(_, is_sound)| !is_sound) {
        return Err(no_font(format_args!("its table `{name}` is missing or damaged")));
    }
    if tables.outline_glyphs().format().is_none() {
        return Err(Error::format("`font` has no outlines: it is damaged, or has only pictures"));
    }
    Ok(tables)
}

fn no_font(cause: impl Display) -> Error {
    Error::format(format_args!("`font` is no TrueType or OpenType font: {cause}"))
}

fn locate(tables: &FontRef, values: &[AxisValue], run: &mut Run) -> Location {
    let axes = tables.axes();
    let name = |axis: &Axis| axis.tag().to_string().trim_end().to_owned();
    let mut settings = Vec::new();
    for AxisValue { tag, value } in values {
        let tag = tag.trim();
        let Some(axis) = axes.iter().find(|axis| name(axis) == tag) else {
            let known = Vec::from_iter(axes.iter().map(|axis| name(&axis))).join(", ");
            let hint = if known.is_empty() { "it is not variable".into() } else { format!("it has {known}") };
            run.warn(format!("the font has no axis `{tag}`: {hint}"));
            continue;
        };
        let least = axis.min_value();
        let most = axis.max_value();
        let wanted = *value as f32;
        let nearest = wanted.max(least).min(most);
        if nearest != wanted {
            run.warn(format!("the font's `{tag}` goes from {least} to {most}, so it is set to {nearest}"));
        }
        settings.push((axis.tag(), nearest));
    }
    axes.location(settings)
}
