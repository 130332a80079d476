//! The files that each node has read, and finding those that have changed since.

use super::LinkedModule;
use crate::document::Slot;
use crate::eval::Evaluator;
use crate::eval::engine::{Facts, Query};
use crate::eval::facets::FacetState;
use crate::kind::Stamps;
use crate::{Host, Image, Texture, Value};
use std::path::Path;
use std::sync::Arc;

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
        self.cache.touch(slot, Facts::OWN.with(Facts::LOOK));
    }
}

impl Query<'_> {
    /// A literal of that node, with each linked image in it as its file was at the last reload.
    #[inline]
    pub fn with_current_images(&mut self, slot: Slot, literal: Value) -> Value {
        if has_linked_image(&literal) { self.refresh_images(slot, literal) } else { literal }
    }

    #[cold]
    fn refresh_images(&mut self, slot: Slot, literal: Value) -> Value {
        match literal {
            Value::Image(image) => self.current_image(slot, image).into(),
            Value::Texture(mut texture) => {
                self.refresh_texture(slot, &mut texture);
                Value::Texture(texture)
            }
            Value::Material(mut material) => {
                for texture in Arc::make_mut(&mut material).textures_mut() {
                    self.refresh_texture(slot, texture);
                }
                Value::Material(material)
            }
            Value::List(items) => {
                Value::List(items.iter().map(|item| self.refresh_images(slot, item.clone())).collect())
            }
            other => other,
        }
    }

    fn refresh_texture(&mut self, slot: Slot, texture: &mut Arc<Texture>) {
        let image = &mut Arc::make_mut(texture).image;
        *image = image.take().map(|image| self.current_image(slot, image));
    }

    /// If its file is gone, the literal still has the old bytes.
    fn current_image(&mut self, slot: Slot, literal: Image) -> Image {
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

#[inline]
fn has_linked_image(literal: &Value) -> bool {
    let is_linked = |texture: &Arc<Texture>| texture.image.as_ref().is_some_and(|image| image.link().is_some());
    match literal {
        Value::Image(image) => image.link().is_some(),
        Value::Texture(texture) => is_linked(texture),
        Value::Material(material) => material.textures().any(is_linked),
        // A list has one type, and long ones are of numbers and keys.
        Value::List(items) => {
            matches!(items.first(), Some(Value::None | Value::Image(_) | Value::Texture(_) | Value::Material(_)))
                && items.iter().any(has_linked_image)
        }
        _ => false,
    }
}
