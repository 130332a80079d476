//! The three-way merge of two versions of a scene with the one that both came from.
//!
//! 1. `clashes` gives their new nodes other ids where ours have the same.
//! 2. `combine` takes each part of each node from the side that changed it.
//! 3. `order` and `assemble` make a document of that, or find what keeps it from being one.
//! 4. `repair` gives up changes of the side that loses such a conflict, and step 3 is tried again.
//!
//! A conflict that no preference settles is taken as ours, only to find the others. Then there is no result.
//!
//! Guarantee: a result opens, and each change that it lacks is named by a conflict or a warning.

mod assemble;
mod clashes;
mod combine;
mod doubts;
mod order;
mod repair;
mod restore;

use super::Comparison;
use super::outline::{Entries, Id, Outline, Port};
use crate::{Result, file, some_names};
use rustc_hash::{FxHashMap, FxHashSet};
use std::fmt::{self, Display, Formatter};

/// One of the two versions that are merged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    /// The one that is merged into. Its ids stay.
    Ours,
    /// The one that is merged in.
    Theirs,
}

impl Side {
    fn other(self) -> Self {
        if self == Self::Ours { Self::Theirs } else { Self::Ours }
    }
}

impl Display for Side {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str(if *self == Self::Ours { "ours" } else { "theirs" })
    }
}

/// Which side wins conflicts. Of several preferences the narrowest counts, and then the last.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Preference {
    place: Option<String>,
    side: Side,
}

impl Preference {
    /// For every conflict.
    pub fn everywhere(side: Side) -> Self {
        Self { place: None, side }
    }

    /// For those at a node's id, or at `node.input`.
    pub fn at(place: &str, side: Side) -> Self {
        Self { place: Some(place.into()), side }
    }
}

/// Two changes that cannot both be kept.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Conflict {
    /// The id of the node.
    pub node: String,
    /// Its input, unless the conflict is about the node itself or its place.
    pub input: Option<String>,
    /// What the two sides did.
    pub message: String,
    /// The side that a [`Preference`] let win.
    pub winner: Option<Side>,
}

impl Conflict {
    /// `node` or `node.input`, as [`Preference::at`] takes it.
    pub fn place(&self) -> String {
        self.input.as_ref().map_or_else(|| self.node.clone(), |input| format!("{}.{input}", self.node))
    }
}

impl Display for Conflict {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "`{}`: {}", self.place(), self.message)
    }
}

/// What [`Comparison::merge`] came to.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Merged {
    /// The scene file, in the newest format. `None` if a conflict has no winner.
    pub text: Option<String>,
    /// All conflicts, in order of node and input.
    pub conflicts: Vec<Conflict>,
    /// Their new nodes whose ids ours had taken too: each old id, and the new one.
    pub renamed: Vec<(String, String)>,
    /// What else the result lacks, or has once where both sides had it.
    pub warnings: Vec<String>,
}

impl Comparison {
    /// Merges two versions that both came from `base`, which is empty if they have nothing in common.
    ///
    /// A conflict is no error: those are for a version that does not open, and for preferences that exclude each other.
    pub fn merge(&self, base: &str, ours: &str, theirs: &str, preferences: &[Preference]) -> Result<Merged> {
        let has_comments = file::has_comments(ours) || file::has_comments(theirs);
        let base = self.read_or_empty(base).map_err(|error| error.at("base"))?;
        let ours = self.read(ours).map_err(|error| error.at(Side::Ours))?;
        let theirs = self.read(theirs).map_err(|error| error.at(Side::Theirs))?;
        let (theirs, renamed) = clashes::renamed_apart(&base, &ours, theirs);
        let versions = Versions { base, ours, theirs };

        let mut merger = Merger::new(self, &versions, preferences);
        merger.combine()?;
        let document = merger.repair();
        let Merger { mut conflicts, mut warnings, .. } = merger;
        conflicts.sort_by(|a, b| (&a.node, &a.input).cmp(&(&b.node, &b.input)));
        if conflicts.iter().any(|conflict| conflict.winner.is_none()) {
            return Ok(Merged { text: None, conflicts, renamed, warnings: Vec::new() });
        }

        let document = document?;
        warnings.extend(doubts::about_labels(&document));
        warnings.extend(doubts::about_renames(&versions));
        let is_at = |place: &str| conflicts.iter().any(|own| own.node == place || own.place() == place);
        let idle = preferences.iter().filter_map(|own| own.place.as_deref()).filter(|place| !is_at(place));
        if !conflicts.is_empty()
            && let Some(places) = some_names(idle)
        {
            warnings.push(format!("there is no conflict at {places}, so that preference did nothing"));
        }
        let text = file::write(&document, &self.folder, &self.host)?;
        // The reader has the last word, such as on the limit of nesting.
        file::read_as_written(&text, &self.folder, &self.kinds, &self.host)
            .map_err(|error| error.at("the merged scene would not open"))?;
        if let Some(names) = some_names(versions.added_by_both()) {
            warnings.push(format!("both sides added {names} alike, so the result has each once"));
        }
        if has_comments {
            warnings.push("the result has no comments; a Comment node would be kept".into());
        }
        Ok(Merged { text: Some(text), conflicts, renamed, warnings })
    }
}

struct Versions {
    base: Outline,
    ours: Outline,
    theirs: Outline,
}

impl Versions {
    fn of(&self, side: Side) -> &Outline {
        if side == Side::Ours { &self.ours } else { &self.theirs }
    }

    fn added_by_both(&self) -> impl Iterator<Item = &Id> {
        self.ours.entries.keys().filter(|id| self.theirs.has(id) && !self.base.has(id))
    }

    fn name_of<'a>(&'a self, port: &'a Port) -> &'a str {
        let is_known = port.origin().is_none_or(|origin| self.ours.has(origin));
        if is_known { self.ours.name_of(port) } else { self.theirs.name_of(port) }
    }
}

/// A part of a node that can be taken from one side.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Cell {
    /// Whether it is there, and its kind with all its inputs.
    Node,
    Holder,
    Input(Port),
}

struct Merger<'a> {
    comparison: &'a Comparison,
    versions: &'a Versions,
    /// By place, and under `None` the one for everywhere.
    preferences: FxHashMap<Option<&'a str>, Side>,
    /// The result so far.
    entries: Entries,
    /// The nodes that a conflict brought back or took away, with the side that won it.
    decided: FxHashMap<Id, Side>,
    /// No part is repaired twice, so that repairs come to an end whatever is preferred.
    taken: FxHashSet<(Id, Cell)>,
    conflicts: Vec<Conflict>,
    /// Where faults were found.
    reported: FxHashSet<(Id, Cell)>,
    warnings: Vec<String>,
}

impl<'a> Merger<'a> {
    fn new(comparison: &'a Comparison, versions: &'a Versions, preferences: &'a [Preference]) -> Self {
        Self {
            comparison,
            versions,
            preferences: preferences.iter().map(|Preference { place, side }| (place.as_deref(), *side)).collect(),
            entries: Entries::new(),
            decided: FxHashMap::default(),
            taken: FxHashSet::default(),
            conflicts: Vec::new(),
            reported: FxHashSet::default(),
            warnings: Vec::new(),
        }
    }

    fn place(&self, id: &str, cell: &Cell) -> String {
        match cell {
            Cell::Input(port) => format!("{id}.{}", self.versions.name_of(port)),
            Cell::Node | Cell::Holder => id.into(),
        }
    }

    fn preferred(&self, id: &str, cell: &Cell) -> Option<Side> {
        let place = self.place(id, cell);
        [Some(&*place), Some(id), None].iter().find_map(|place| self.preferences.get(place).copied())
    }

    /// Records a conflict, and returns the side to go on with.
    fn conflict(&mut self, id: &Id, cell: &Cell, message: impl Display) -> Side {
        let winner = self.preferred(id, cell);
        let input = if let Cell::Input(port) = cell { Some(self.versions.name_of(port).into()) } else { None };
        self.conflicts.push(Conflict { node: id.to_string(), input, message: message.to_string(), winner });
        winner.unwrap_or(Side::Ours)
    }

    /// The same, for a fault that may be found again.
    fn conflict_once(&mut self, id: &Id, cell: &Cell, message: impl Display) -> Side {
        if !self.reported.insert((id.clone(), cell.clone())) {
            return self.preferred(id, cell).unwrap_or(Side::Ours);
        }
        self.conflict(id, cell, message)
    }

    /// Names what a conflict did to a part, unless that is where the conflict is.
    fn warn(&mut self, id: &Id, cell: &Cell, state: impl Display, winner: Side) {
        if !self.reported.contains(&(id.clone(), cell.clone())) {
            self.warnings.push(format!("`{}` {state}, because of a conflict that {winner} won", self.place(id, cell)));
        }
    }
}
