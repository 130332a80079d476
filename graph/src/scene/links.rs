//! Following the files that nodes link.

use super::Scene;
use crate::document::Document;
use crate::{Registry, Result};

impl Scene {
    /// Reads the linked libraries and models that have changed on disk again, and returns the ids of their nodes.
    ///
    /// It is an undo step only if a module's ports have changed.
    pub fn reload(&mut self) -> Result<Vec<String>> {
        let outdated = self.forget_outdated_links();
        self.relink().map(|()| outdated)
    }

    /// The half of a reload that leaves the document alone. [`Edit::relink`](crate::Edit::relink) is the other.
    #[doc(hidden)]
    pub fn forget_outdated_links(&mut self) -> Vec<String> {
        let outdated = self.evaluator.outdated_links();
        outdated.iter().for_each(|&slot| self.evaluator.forget_link(slot));
        outdated.iter().map(|&slot| self.document[slot].id.to_string()).collect()
    }

    /// Whether any linked file has been read.
    #[doc(hidden)]
    pub fn has_links(&self) -> bool {
        self.evaluator.has_links()
    }

    /// The document, with the ports that its libraries have now.
    pub(crate) fn relinked(document: Document, kinds: Registry) -> Result<Document> {
        let mut scene = Self::of(document, kinds);
        scene.relink().map(|()| scene.document)
    }

    pub(super) fn relink(&mut self) -> Result<()> {
        self.edit(|edit| {
            edit.name_step(|| "Reload libraries".into());
            edit.relink()
        })
    }
}
