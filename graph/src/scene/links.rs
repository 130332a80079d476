//! Following the files that nodes link.

use super::Scene;
use crate::document::Document;
use crate::{Host, Registry, Result};

impl Scene {
    /// Reads the linked libraries and models that have changed again, and returns the ids of their nodes.
    ///
    /// It is an undo step only if a module's ports have changed.
    pub fn reload(&mut self) -> Result<Vec<String>> {
        let outdated = self.forget_outdated_links();
        self.relink().map(|()| outdated)
    }

    /// The document, with the ports that its libraries have now.
    pub(crate) fn relinked(document: Document, kinds: Registry, host: Host) -> Result<Document> {
        let mut scene = Self::of(document, kinds, host);
        scene.relink().map(|()| scene.document)
    }

    pub(super) fn relink(&mut self) -> Result<()> {
        self.edit(|edit| {
            edit.name_step(|| "Reload libraries".into());
            edit.relink()
        })
    }
}
