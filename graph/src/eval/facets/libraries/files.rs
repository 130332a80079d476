//! The files that each node has read, and finding those that have changed since.

use super::LinkedModule;
use crate::document::Slot;
use crate::eval::Evaluator;
use crate::eval::engine::{Facts, Query};
use crate::eval::facets::FacetState;
use crate::kind::Stamps;
use crate::{Host, Image};
use std::path::Path;

/// The files that a node has read, as they were then.
#[derive(Default)]
pub struct LinkedFiles {
    stamps: Stamps,
    /// Each linked image among its literals, and what its file has.
    images: Vec<(Image, Image)>,
    pub(super) module: Option<Box<LinkedModule>>,
}

impl LinkedFiles {
    pub(super) fn to(path: &Path, host: &Host) -> Self {
        Self { stamps: [(path.into(), host.stamp(path))].into(), ..Self::default() }
    }

    /// Whether one of them has changed since, or a file that it links.
    fn is_outdated(&self, host: &Host) -> bool {
        self.stamps.iter().any(|(path, stamp)| *stamp != host.stamp(path))
            || self.module.as_ref().is_some_and(|module| !module.evaluator.outdated_links().is_empty())
    }
}

impl FacetState {
    /// A node runs for many objects and instances, so the oldest stamp of a file is the one that counts.
    pub fn follow_files(&mut self, node: Slot, stamps: Stamps) {
        let known = &mut self.linked_files.entry(node).or_default().stamps;
        for (path, stamp) in stamps {
            known.entry(path).or_insert(stamp);
        }
    }
}

impl Evaluator {
    /// The nodes whose linked files have changed since they were read.
    pub fn outdated_links(&self) -> Vec<Slot> {
        let outdated =
            self.cache.facets.linked_files.iter().filter(|(_, files)| files.is_outdated(&self.settings.host));
        let mut slots = Vec::from_iter(outdated.map(|(slot, _)| *slot));
        slots.sort_unstable();
        slots
    }

    pub fn has_links(&self) -> bool {
        !self.cache.facets.linked_files.is_empty()
    }

    pub fn forget_link(&mut self, slot: Slot) {
        self.cache.facets.linked_files.remove(&slot);
        self.cache.touch(slot, Facts::OWN);
    }
}

impl Query<'_> {
    /// A linked image as its file had it at the last reload. If that is gone, the literal still has the old bytes.
    #[cold]
    pub fn current_image(&mut self, slot: Slot, literal: Image) -> Image {
        let Some(path) = literal.link() else { return literal };
        let host = &self.settings.host;
        let files = self.cache.facets.linked_files.entry(slot).or_default();
        if let Some((_, current)) = files.images.iter().find(|(own, _)| *own == literal) {
            return current.clone();
        }
        files.stamps.insert(path.into(), host.stamp(path));
        let read = Image::linked_in(host, path);
        let current = if read.bytes().is_empty() || read.bytes() == literal.bytes() { literal.clone() } else { read };
        files.images.retain(|(own, _)| own.link() != literal.link());
        files.images.push((literal, current.clone()));
        current
    }
}
