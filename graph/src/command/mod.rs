//! Commands: the only way to change a document.

mod apply;
mod copying;
mod linking;
mod nesting;
mod placing;
mod refit;
mod wiring;

pub use apply::Applied;
pub(crate) use copying::renamed as renamed_nodes;
pub use nesting::Keep;

use crate::document::{Change, Document, NodeRecord, Slot, Swap, check_id};
use crate::eval::{LoopCandidates, Query};
use crate::scene::{Committed, UndoStep};
use crate::{Error, EvaluatedScene, Result, Scene, Value};
use std::mem::take;
use std::sync::Arc;

/// One undo step in the making. See [`Scene::edit`].
///
/// Each method succeeds whole or changes nothing. Loops, and wires that leave a module, are judged when the edit ends,
/// and refuse all of it.
/// A node is given by its id, or by a display name that only it has.
pub struct Edit<'a> {
    scene: &'a mut Scene,
    /// The inverse of each change so far.
    log: Vec<Change>,
    /// Each change as it was given, if the scene has a mirror.
    forward: Vec<Change>,
    name: String,
    loop_candidates: LoopCandidates,
    refits: refit::Refits,
}

impl<'a> Edit<'a> {
    pub(crate) fn new(scene: &'a mut Scene) -> Self {
        Self {
            scene,
            log: Vec::new(),
            forward: Vec::new(),
            name: String::new(),
            loop_candidates: Default::default(),
            refits: Default::default(),
        }
    }

    /// The step, if the edit has changed anything. Refused if it has made a loop.
    pub(crate) fn commit(mut self) -> Result<Option<Committed>> {
        self.judge()?;
        let name = take(&mut self.name);
        let changes = take(&mut self.log);
        let forward = take(&mut self.forward);
        if self.document().is_unchanged_by(&changes) {
            return Ok(None);
        }
        Ok(Some(Committed { undoing: UndoStep { name, version: Default::default(), changes, bytes: 0 }, forward }))
    }

    /// The checks that wait for the end of the edit.
    pub(crate) fn judge(&mut self) -> Result<()> {
        self.refit()?;
        self.check_loops()?;
        self.refits.check_wires(&self.scene.document)
    }

    fn check_loops(&mut self) -> Result<()> {
        self.loop_candidates.check(&self.scene.document)
    }

    /// Sets where a node stands on a canvas, or leaves that to the canvas.
    pub fn set_canvas(&mut self, node: &str, position: Option<[f32; 2]>) -> Result<()> {
        let slot = self.document().find(node)?;
        let position = position.filter(|at| at.iter().all(|at| at.is_finite()));
        if self.document()[slot].canvas != position {
            self.make(slot, Swap::Canvas(position));
        }
        Ok(())
    }

    /// Adds a node of that kind and id, held last by `into`.
    pub fn add(&mut self, kind: &str, id: &str, into: &str) -> Result<()> {
        self.add_with(kind, id, into, [])
    }

    /// The same, with literals for some of its inputs.
    pub fn add_with<'n>(
        &mut self,
        kind: &str,
        id: &str,
        into: &str,
        inputs: impl IntoIterator<Item = (&'n str, Value)>,
    ) -> Result<()> {
        let kind = self.scene.kinds().shared(kind)?.clone();
        let holder = self.find_holder(into)?;
        check_id(id)?;
        if self.document().slot_of(id).is_some() {
            return Err(Error::refused(format_args!("there already is a node `{id}`")));
        }
        let mut record = NodeRecord::new(id.into(), kind.clone());
        let inputs = Vec::from_iter(inputs);
        if let Some(naming) = kind.naming_input() {
            let text =
                inputs.iter().rfind(|(name, _)| *name == naming.name()).map_or(naming.default(), |(_, text)| text);
            record.kind = kind.named_by(text.to::<String>().as_deref());
        }
        let given = inputs.into_iter().map(|(name, value)| Ok((record.kind.find_input(name)?, value)));
        record.fill(given.collect::<Result<_>>()?, |record, port, value| {
            let value = self.with_absolute_path(record.input_type(port), value);
            record.admit(port, value).map_err(|error| error.at(record.input_path(port)))
        })?;
        for (port, value) in &record.literals {
            record.check_parameter_range(*port, value).map_err(|error| error.at(record.input_path(*port)))?;
        }
        let slot = self.document().vacant_slot();
        self.all_or_nothing(|edit| {
            edit.make(slot, Swap::Node(Some(Box::new(record))));
            edit.attach(holder, edit.document()[holder].held.len(), vec![slot]);
            Ok(())
        })
    }

    /// An id that no node has: `stem`, or `stem` with a number after it.
    pub fn free_id(&self, stem: &str) -> String {
        self.document().free_id(stem)
    }

    /// Sets a node's display name. An empty one takes it away.
    pub fn rename(&mut self, node: &str, name: &str) -> Result<()> {
        let slot = self.document().find(node)?;
        let name = if name.is_empty() { None } else { Some(Arc::from(name)) };
        if self.document()[slot].name != name {
            self.make(slot, Swap::Name(name));
        }
        Ok(())
    }

    /// The scene as it is so far.
    pub fn scene(&self) -> &Scene {
        self.scene
    }

    /// The value of a port, with the edit so far.
    pub fn get(&mut self, node: &str, port: &str) -> Result<Value> {
        self.evaluable()?.get(node, port)
    }

    /// Runs several commands as one: if `commands` fails, none of them has happened.
    pub fn all_or_nothing<T>(&mut self, commands: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let before = self.log.len();
        commands(self).and_then(|answer| self.refit().map(|()| answer)).inspect_err(|_| self.roll_back_to(before))
    }

    fn roll_back_to(&mut self, length: usize) {
        self.forward.truncate(length);
        for mut change in self.log.drain(length..).rev() {
            self.scene.make(&mut change);
            self.loop_candidates.note(&self.scene.document, &change);
        }
    }

    fn document(&self) -> &Document {
        &self.scene.document
    }

    fn make(&mut self, slot: Slot, part: Swap) {
        let mut change = Change { slot, part };
        if self.scene.journal.is_some() {
            self.forward.push(change.clone());
        }
        self.scene.make(&mut change);
        self.loop_candidates.note(&self.scene.document, &change);
        self.refits.note(&self.scene.document, &change);
        self.log.push(change);
    }

    /// Evaluation needs a document without loops, so the check that would wait for the commit comes first.
    fn evaluable(&mut self) -> Result<&mut Scene> {
        self.check_loops()?;
        Ok(self.scene)
    }

    fn ask<T>(&mut self, about: Slot, question: impl FnMut(&mut Query) -> T) -> Result<T> {
        self.evaluable()?.ask(about, question)
    }
}

impl Drop for Edit<'_> {
    fn drop(&mut self) {
        self.roll_back_to(0);
    }
}

#[doc(hidden)]
impl Edit<'_> {
    /// Names the undo step for an editor, if the scene is in one and the step has no name yet.
    pub fn name_step(&mut self, name: impl FnOnce() -> String) {
        if self.scene.journal.is_some() && self.name.is_empty() {
            self.name = name();
        }
    }

    /// What one node draws, with the edit so far.
    pub fn evaluated_of(&mut self, node: &str) -> Result<EvaluatedScene> {
        EvaluatedScene::of_node(self.evaluable()?, node)
    }

    /// What is drawn, with the edit so far.
    pub fn picture(&mut self) -> Result<EvaluatedScene> {
        EvaluatedScene::of(self.evaluable()?)
    }

    /// Reads the ports of every library from its file.
    pub fn relink(&mut self) -> Result<()> {
        self.all_or_nothing(|edit| {
            for library in edit.scene.document.definitions() {
                edit.refits.relink(library);
            }
            Ok(())
        })
    }
}
