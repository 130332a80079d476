//! Comparing and merging the texts of scene files, node by node. `docs/git.md` has the rules as users meet them.

mod diff;
mod merge;
mod outline;
mod sequence;

pub use diff::{Aspect, Difference};
pub use merge::{Conflict, Merged, Preference, Side};

use crate::document::Document;
use crate::{Host, Registry, Result, file};
use outline::{Entry, Given, Outline};
use std::path::{Path, PathBuf};

/// Compares and merges versions of one scene file, given as text of any format version.
///
/// Nothing is evaluated, and links keep their spelling, so the versions may come from anywhere.
#[derive(Clone, Debug)]
pub struct Comparison {
    kinds: Registry,
    folder: PathBuf,
    host: Host,
}

impl Comparison {
    /// For a file that belongs in `folder`. That serves only to read the ports of a Library that was typed without.
    pub fn new(folder: &Path, kinds: Registry) -> Self {
        Self { kinds, folder: folder.into(), host: Host::default() }
    }

    /// The same, with the files and the limits of that host.
    #[must_use]
    pub fn with_host(self, host: Host) -> Self {
        Self { host, ..self }
    }

    fn read(&self, text: &str) -> Result<Outline> {
        Ok(Outline::of(&file::read_as_written(text, &self.folder, &self.kinds, &self.host)?))
    }

    /// Git gives an empty text for a file that is not there.
    fn read_or_empty(&self, text: &str) -> Result<Outline> {
        if text.trim().is_empty() { Ok(Outline::of(&Document::default())) } else { self.read(text) }
    }

    /// What an input is given, for people. `None` if that is nothing.
    fn describe(&self, outline: &Outline, entry: &Entry, given: &Given) -> Result<Option<String>> {
        let spell = |literal| file::spell(&entry.kind.role, literal, &self.folder, &self.host);
        let literal = given.literal.as_ref().map(spell).transpose()?;
        if given.wires.is_empty() {
            return Ok(literal);
        }
        let ends = given.wires.iter().map(|end| format!("{}.{}", end.node, outline.name_of(&end.output)));
        let beneath = literal.map(|literal| format!(" (over {literal})")).unwrap_or_default();
        Ok(Some(format!("wired from {}{beneath}", Vec::from_iter(ends).join(", "))))
    }
}
