//! Warnings that many things may give cause for.

use nestwire_graph::some_names;
use std::collections::{BTreeMap, BTreeSet};

/// All that one complaint is about is named in one warning, in place of its `{}`.
#[derive(Default)]
pub struct Complaints(BTreeMap<&'static str, BTreeSet<String>>);

impl Complaints {
    pub fn add(&mut self, complaint: &'static str, name: impl Into<String>) {
        self.0.entry(complaint).or_default().insert(name.into());
    }

    pub fn warnings(&self) -> impl Iterator<Item = String> {
        self.0.iter().filter_map(|(complaint, names)| Some(complaint.replace("{}", &some_names(names)?)))
    }
}
