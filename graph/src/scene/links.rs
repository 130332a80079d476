//! Following the files that nodes link.

use super::{Node, Scene};
use crate::document::Document;
use crate::{Error, Host, Image, Registry, Result, Texture, Value};
use std::path::Path;

impl Scene {
    /// Reads the linked libraries and models that have changed again, and returns the ids of their nodes.
    ///
    /// It is an undo step only if a module's ports have changed.
    pub fn reload(&mut self) -> Result<Vec<String>> {
        let outdated = self.forget_outdated_links();
        self.relink().map(|()| outdated)
    }

    /// Refuses a path that is that of a file which a node links, so that an output does not replace its own input.
    pub fn check_unlinked(&self, path: &Path) -> Result<()> {
        let host = self.host();
        let wanted = host.resolve(path);
        let links =
            |node: &Node| node.literals().any(|(_, value)| links_to(value, &|link| host.resolve(link) == wanted));
        match self.nodes().find(links) {
            Some(node) => {
                Err(Error::refused(format_args!("it would replace a file that `{}` reads", node.id()))
                    .at(path.display()))
            }
            None => Ok(()),
        }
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

fn links_to(value: &Value, is_it: &dyn Fn(&Path) -> bool) -> bool {
    let of_texture = |texture: &Texture| texture.image.as_ref().and_then(Image::link).is_some_and(is_it);
    match value {
        Value::Path(path) => is_it(path),
        Value::Image(image) => image.link().is_some_and(is_it),
        Value::Texture(texture) => of_texture(texture),
        Value::Material(material) => material.textures().any(|texture| of_texture(texture)),
        Value::List(items) => items.iter().any(|item| links_to(item, is_it)),
        _ => false,
    }
}
