//! Going through the frames that a command was asked for.

use super::arguments::Source;
use super::messages::{say, warn};
use indicatif::{ProgressBar, ProgressStyle};
use nestwire::{Diagnostic, Error, Limit, Result, Scene};
use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

pub struct Frames<'a> {
    source: &'a Source,
    rest: Box<dyn Iterator<Item = f64>>,
    /// Shows on a terminal only.
    progress: ProgressBar,
    reported: BTreeSet<String>,
}

impl<'a> Frames<'a> {
    /// Without a range, the one `--frame`.
    pub fn over(source: &'a Source, range: Option<RangeInclusive<i32>>) -> Result<Self> {
        let rest = Box::new(std::iter::once(source.overrides.frame.unwrap_or_default()));
        let mut frames = Self { source, rest, progress: ProgressBar::hidden(), reported: BTreeSet::new() };
        if let Some(range) = range {
            let count = range.clone().count() as u64;
            let style = ProgressStyle::with_template("{wide_bar} frame {pos} of {len}, {eta} left");
            Limit::Frames.check(count)?;
            frames.progress =
                ProgressBar::new(count).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
            frames.rest = Box::new(range.map(f64::from));
        }
        Ok(frames)
    }

    /// Moves the scene to the next frame, if there is one.
    pub fn advance(&mut self, scene: &mut Scene) -> Result<bool> {
        let Some(frame) = self.rest.next() else {
            self.progress.finish_and_clear();
            return Ok(false);
        };
        self.progress.inc(1);
        scene.seek(frame)?;
        Ok(true)
    }

    /// Evaluates, and prints each warning and error once. Fails if a node does.
    pub fn evaluate(&mut self, scene: &mut Scene) -> Result<()> {
        let evaluation = scene.evaluate()?;
        self.report(&evaluation.warnings, warn);
        self.report(&evaluation.errors, |line| say(format_args!("error: {line}")));
        match evaluation.errors.len() {
            0 => Ok(()),
            1 => Err(Error::refused(format_args!("a node failed at frame {}", scene.frame()))),
            count => Err(Error::refused(format_args!("{count} nodes failed at frame {}", scene.frame()))),
        }
    }

    fn report(&mut self, diagnostics: &[Diagnostic], print: impl Fn(String)) {
        for Diagnostic { node, message, .. } in diagnostics {
            let row = self.source.row.map_or(String::new(), |row| format!(" row {row}:"));
            let line = format!("{}:{row} `{node}`: {message}", self.source.file.display());
            if self.reported.insert(line.clone()) {
                self.progress.suspend(|| print(line));
            }
        }
    }
}

impl Source {
    /// The frames that an export to that file has the motion of. One of several files, or of one frame, is a still.
    pub fn motion(&self, scene: &Scene, out: &Path) -> Option<RangeInclusive<i32>> {
        match &self.frames {
            Some(range) if placeholder(out).is_none() => Some(range.clone()),
            None if self.overrides.frame.is_none() => Some(scene.frame_range()),
            _ => None,
        }
    }
}

/// The last run of `#` in a file's name, as the text before it, its length and the text after it.
pub fn placeholder(path: &Path) -> Option<(&str, usize, &str)> {
    let (start, after) = path.file_name()?.to_str()?.rsplit_once("##")?;
    let before = start.trim_end_matches('#');
    Some((before, start.len() - before.len() + 2, after))
}

pub fn numbered(path: &Path, frame: f64) -> PathBuf {
    match placeholder(path) {
        Some((before, width, after)) => path.with_file_name(format!("{before}{frame:0width$}{after}")),
        None => path.into(),
    }
}
