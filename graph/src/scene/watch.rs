//! Listeners.

use super::Scene;
use crate::Result;
use crate::eval::Facet;
use crate::placement::close;
use glam::DAffine3;
use std::ops::ControlFlow;
use std::sync::Arc;

/// What happened to a watched node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    /// Its world matrix changed, by more than rounding.
    Transformed,
    /// It left the document.
    Removed,
}

pub(super) struct Watcher {
    id: Arc<str>,
    exists: bool,
    /// As the listener last heard of it.
    world: DAffine3,
    listener: Box<dyn FnMut(Event) -> ControlFlow<()> + Send>,
}

impl Scene {
    /// Calls `listener` after each edit, undo, redo or seek that moves or removes the node, until it answers `Break`.
    ///
    /// It goes on listening if undo brings the node back.
    pub fn watch(&mut self, node: &str, listener: impl FnMut(Event) -> ControlFlow<()> + Send + 'static) -> Result<()> {
        let slot = self.document.find(node)?;
        let world = self.ask(slot, |query| query.read(slot, Facet::World).matrix())?;
        self.watchers.push(Watcher {
            id: self.document[slot].id.clone(),
            exists: true,
            world,
            listener: Box::new(listener),
        });
        Ok(())
    }

    pub(super) fn tell_watchers(&mut self) {
        let Self { document, evaluator, watchers, .. } = self;
        watchers.retain_mut(|watcher| {
            let slot = document.slot_of(&watcher.id);
            let existed = std::mem::replace(&mut watcher.exists, slot.is_some());
            let world = slot.map(|slot| evaluator.ask(document, slot, |query| query.read(slot, Facet::World).matrix()));
            let event = match world {
                None if existed => Event::Removed,
                Some(Ok(world)) if !close(&watcher.world, &world, 1e-13) => {
                    watcher.world = world;
                    Event::Transformed
                }
                _ => return true,
            };
            (watcher.listener)(event).is_continue()
        });
    }
}
