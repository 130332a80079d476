//! The attributes of a mesh, or of some copies.

use super::{Attribute, Meaning};
use std::sync::Arc;

/// Attributes by name, in order of name.
#[derive(Clone, Debug, Default)]
pub struct Attributes(Vec<(Arc<str>, Attribute)>);

impl Attributes {
    /// The one of that name.
    pub fn get(&self, name: &str) -> Option<&Attribute> {
        self.find(name).ok().map(|at| &self.0[at].1)
    }

    /// All of them.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Attribute)> {
        self.0.iter().map(|(name, attribute)| (&**name, attribute))
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Adds or replaces one that fits that many elements. A plain one takes the meaning of a well-known name.
    pub fn set(&mut self, name: &str, mut attribute: Attribute, elements: usize) -> crate::Result<()> {
        if attribute.meaning == Meaning::Plain {
            let meaning = Meaning::of_name(name, attribute.width);
            attribute = attribute.with_meaning(meaning);
        }
        attribute.check(name, elements)?;
        self.insert(name, attribute);
        Ok(())
    }

    pub(crate) fn insert(&mut self, name: &str, attribute: Attribute) {
        match self.find(name) {
            Ok(at) => self.0[at].1 = attribute,
            Err(at) => self.0.insert(at, (name.into(), attribute)),
        }
    }

    pub(crate) fn retain(&mut self, keeps: impl Fn(&str, &Attribute) -> bool) {
        self.0.retain(|(name, attribute)| keeps(name, attribute));
    }

    fn find(&self, name: &str) -> Result<usize, usize> {
        self.0.binary_search_by(|(own, _)| (**own).cmp(name))
    }
}

impl PartialEq for Attributes {
    fn eq(&self, other: &Self) -> bool {
        self.0.len() == other.0.len() && self.iter().zip(other.iter()).all(|(a, b)| a.0 == b.0 && a.1.is_identical(b.1))
    }
}
