//! Types that a document makes up. A [`Type`] borrows for good, so each distinct one is kept, once.

use super::Type;
use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

impl Type {
    /// A choice of the names between the commas, unless there is none.
    pub(crate) fn choice_of(text: &str) -> Option<Self> {
        static KNOWN: Mutex<BTreeMap<&str, &[&str]>> = Mutex::new(BTreeMap::new());
        let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
        let names = known.get(text).copied().unwrap_or_else(|| {
            let text: &'static str = text.to_owned().leak();
            let names = Vec::from_iter(text.split(',').map(str::trim).filter(|name| !name.is_empty()));
            known.entry(text).or_insert(names.leak())
        });
        (!names.is_empty()).then_some(Self::Choice(names))
    }

    pub(crate) fn listed(self) -> Self {
        static KNOWN: Mutex<Vec<&Type>> = Mutex::new(Vec::new());
        let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
        Self::List(known.iter().copied().find(|item| **item == self).unwrap_or_else(|| {
            let item = &*Box::leak(Box::new(self));
            known.push(item);
            item
        }))
    }
}
