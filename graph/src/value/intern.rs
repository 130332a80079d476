//! Types that are made at run time. A [`Type`] borrows for good, so each distinct one is kept, once.

use super::Type;
use crate::{Error, Result};
use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

impl Type {
    /// A choice of those names, for a kind that is made at run time. Each distinct choice keeps its memory for good.
    ///
    /// Refused if there is no name, or if one is blank or has a comma.
    pub fn choice_of(names: &[&str]) -> Result<Self> {
        if let Some(name) = names.iter().find(|name| name.trim().is_empty() || name.contains(',')) {
            return Err(Error::refused(format_args!("{name:?} cannot be a choice: it is blank or has a comma")));
        }
        Self::choice_between_commas(&names.join(",")).ok_or_else(|| Error::refused("a choice needs at least one name"))
    }

    /// A choice of the names between the commas, unless there is none.
    pub(crate) fn choice_between_commas(text: &str) -> Option<Self> {
        static KNOWN: Mutex<BTreeMap<&str, &[&str]>> = Mutex::new(BTreeMap::new());
        let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
        let names = known.get(text).copied().unwrap_or_else(|| {
            let text: &'static str = text.to_owned().leak();
            let names = Vec::from_iter(text.split(',').map(str::trim).filter(|name| !name.is_empty()));
            known.entry(text).or_insert(names.leak())
        });
        if names.is_empty() { None } else { Some(Self::Choice(names)) }
    }

    /// A list of that type, for a kind that is made at run time.
    pub fn list_of(item: Self) -> Self {
        static KNOWN: Mutex<Vec<&Type>> = Mutex::new(Vec::new());
        let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(kept) = known.iter().find(|kept| ***kept == item) {
            return Self::List(kept);
        }
        let kept = &*Box::leak(Box::new(item));
        known.push(kept);
        Self::List(kept)
    }
}
