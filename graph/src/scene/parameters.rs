//! The parameters of a scene: the Parameter nodes that are in no module.

use super::{Node, Scene};
use crate::document::Slot;
use crate::error::not_found;
use crate::kind::Role;
use crate::{Error, Result};
use std::sync::Arc;

impl Scene {
    /// Its parameters in the order of the tree, each with its label. The value of one is its input `default`.
    pub fn parameters(&self) -> impl Iterator<Item = (Arc<str>, Node<'_>)> {
        let document = &self.document;
        let slots = document.port_nodes(Slot::ROOT).filter(|&slot| matches!(document[slot].role(), Role::Parameter));
        slots.map(move |slot| (document[slot].label(), Node { document, slot }))
    }

    /// The only one of its parameters that has that label.
    pub fn parameter(&self, label: &str) -> Result<Node<'_>> {
        let all = Vec::from_iter(self.parameters());
        let found = Vec::from_iter(all.iter().filter(|(own, _)| **own == *label).map(|(_, node)| *node));
        match found[..] {
            [only] => Ok(only),
            [] => Err(not_found("the scene has no parameter", label, all.iter().map(|(own, _)| &**own))),
            [first, second, ..] => {
                let ids = format_args!("`{}` and `{}`", first.id(), second.id());
                Err(Error::refused(format_args!("the parameters {ids} are both labelled `{label}`")))
            }
        }
    }
}
