use super::{Kind, Role};
use crate::error::not_found;
use crate::{Error, Result};
use std::collections::BTreeMap;
use std::sync::Arc;

/// The kinds of node that a scene can use.
#[derive(Clone, Debug, Default)]
pub struct Registry(BTreeMap<String, Arc<Kind>>);

impl Registry {
    /// Adds a kind. Refused if its name is taken, or if its ports contradict each other or its role.
    ///
    /// A built-in kind that is newer than the first release takes no name: yours replaces it.
    pub fn add(&mut self, mut kind: Kind) -> Result<()> {
        if self.0.get(kind.name()).is_some_and(|own| !own.is_shadowable) || kind.name() == Kind::root().name() {
            return Err(Error::refused(format_args!("there already is a kind `{}`", kind.name())));
        }
        kind.resolve_role_inputs().map_err(|error| error.at(kind.name()))?;
        kind.check_declaration().map_err(|error| error.at(kind.name()))?;
        if let Some(replaced) = self.0.get(kind.name()) {
            kind.since = replaced.since;
            kind.is_namesake = true;
        }
        self.0.insert(kind.name().into(), Arc::new(kind));
        Ok(())
    }

    /// The kind of that name.
    pub fn get(&self, name: &str) -> Result<&Kind> {
        self.shared(name).map(|kind| &**kind)
    }

    /// Every kind, in order of name.
    pub fn iter(&self) -> impl Iterator<Item = &Kind> {
        self.0.values().map(|kind| &**kind)
    }

    pub(crate) fn shared(&self, name: &str) -> Result<&Arc<Kind>> {
        self.find(name).ok_or_else(|| not_found("no kind", name, self.0.keys().map(String::as_str)))
    }

    pub(crate) fn find(&self, name: &str) -> Option<&Arc<Kind>> {
        self.0.get(name)
    }

    /// The kind that a node of that name has in a file, unless it is unknown here.
    pub(crate) fn in_file(&self, name: &str, version: u32, is_namesake: bool) -> Option<&Arc<Kind>> {
        self.find(name).filter(|kind| kind.is_namesake || !is_namesake && kind.since <= version)
    }

    pub(crate) fn why_unknown(&self, kind: &Kind) -> Error {
        let name = kind.name();
        let since = kind.since;
        let error = self.get(name).err().unwrap_or_else(|| {
            let cure = format!("the built-in one needs `version: {since}` in the file, and no `foreign`");
            Error::refused(format_args!("its kind is another program's `{name}`; {cure}"))
        });
        error.at(kind.written_at)
    }

    /// The kind that Apply turns an object into.
    pub(crate) fn stored(&self) -> Result<&Arc<Kind>> {
        self.0.values().find(|kind| kind.stores).ok_or_else(|| Error::refused("no registered kind stores geometry"))
    }

    /// The kind that is left of a consumed object which holds others.
    pub(crate) fn group(&self) -> Result<&Arc<Kind>> {
        let group = self
            .0
            .values()
            .find(|kind| matches!(kind.role, Role::Group) && !kind.is_bone && kind.own_inputs.is_empty());
        group.ok_or_else(|| Error::refused("no registered kind is a plain group"))
    }
}
