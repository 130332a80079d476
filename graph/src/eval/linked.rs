//! Definitions that are linked from other scene files. Each is evaluated in a document of its own.

use super::attempt::Attempt;
use super::cache::MemoId;
use super::context::{Context, ContextId, Entered};
use super::key::{Facet, Facts, Outcome, Shape};
use super::{Evaluator, Settings};
use crate::disk::Stamp;
use crate::document::{Document, Slot};
use crate::file::LONGEST_CHAIN;
use crate::kind::interface::{LINKED_MODULE, PATH, VALUE};
use crate::kind::{Role, Surroundings, standard};
use crate::{Error, ErrorKind, Result, Scene, Value, file};
use rustc_hash::FxHashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// A file that a node has read.
pub struct Link {
    stamp: Stamp,
    module: Option<Box<LinkedModule>>,
}

struct LinkedModule {
    name: String,
    document: Document,
    definition: Slot,
    evaluator: Evaluator,
    /// What has been asked for since the linking scene last changed, and that revision.
    asked: (FxHashSet<MemoId>, u64),
}

impl Link {
    pub fn to(path: &Path) -> Self {
        Self { stamp: Stamp::of(path), module: None }
    }

    /// Whether that file has changed since, or one that it links.
    pub fn is_outdated(&self) -> bool {
        let mut inner = self.module.iter().flat_map(|module| module.evaluator.cache.links.values());
        self.stamp.is_outdated() || inner.any(Self::is_outdated)
    }
}

impl LinkedModule {
    fn load(path: &Path, name: String, host: &Settings) -> Result<Self> {
        let (document, definition) = file::Links::new(&host.registry).module(path, &name)?;
        let document = Scene::relinked(Document::clone(&document), host.registry.clone())?;
        let link = (path.canonicalize().unwrap_or_else(|_| path.into()), document[definition].id.clone());
        if host.linked_through.contains(&link) {
            let cause = format_args!("the link is circular: `{}` is linked from within itself", link.1);
            return Err(Error::new(ErrorKind::Cycle, cause).at(path.display()));
        }
        if host.linked_through.len() == LONGEST_CHAIN {
            let cause = format_args!("links lead through more than {LONGEST_CHAIN} files");
            return Err(Error::new(ErrorKind::Limit, cause).at(path.display()));
        }
        let linked_through = host.linked_through.iter().cloned().chain([link]).collect();
        let evaluator = Evaluator::new(&document, Settings { linked_through, keeps_times: false, ..host.clone() });
        Ok(Self { name, document, definition, evaluator, asked: Default::default() })
    }

    /// A warning for each argument that the module, as it is now, has no use for.
    fn misfits(&self, call: Option<&Entered>) -> Vec<String> {
        let ports = || self.document.port_nodes(self.definition).map(|slot| &self.document[slot]);
        let misfit = |(label, value): &(Arc<str>, Value)| match ports()
            .find(|port| port.label() == *label)
            .map(|port| port.input_type(VALUE))
        {
            None => Some(format!("its module has no parameter `{label}` any more")),
            Some(wanted) => wanted
                .receive(value.clone())
                .is_none()
                .then(|| format!("`{label}` now takes {wanted}; reset it on the instances, and reload")),
        };
        call.iter().flat_map(|call| &call.arguments).filter_map(misfit).collect()
    }

    /// What it draws, or the output of that label.
    fn read(attempt: &mut Attempt, call: Option<&Entered>, output: Option<&str>) -> Outcome {
        let (document, definition) = (attempt.document, attempt.key.slot);
        let takes_depth = attempt.recursion_of(definition).is_some() || document[definition].kind.links;
        let levels = call.filter(|_| takes_depth).map_or(1, |call| call.levels);
        if !document[definition].kind.links {
            if let Err(error) = attempt.check_growth(levels) {
                return attempt.fail(&error);
            }
            if levels == 0 {
                return Outcome::Shape(Shape::new(Default::default(), definition));
            }
        }
        let entered =
            Entered::new(definition, call.map(|call| call.arguments.clone()).unwrap_or_default(), levels, None);
        let inside = attempt.cache.contexts.intern(Context { entered, frame: None });
        let Some(label) = output else { return attempt.read_in(inside, definition, Facet::Contents).clone() };
        let is_wanted =
            |slot: &Slot| matches!(document[*slot].role(), Role::Output) && *document[*slot].label() == *label;
        let found = document.port_nodes(definition).find(is_wanted);
        found.map_or(Outcome::Nothing, |slot| attempt.read_in(inside, slot, Facet::Own).clone())
    }
}

impl Attempt<'_> {
    /// Reads the library's file, unless it has done so and the file is the same.
    pub fn compute_link(&mut self) -> Outcome {
        let slot = self.key.slot;
        let (path, name) = (self.input_as::<Option<PathBuf>>(slot, PATH), self.input_as::<String>(slot, LINKED_MODULE));
        let known = self.cache.links.remove(&slot);
        let Some(path) = path else { return Outcome::Nothing };
        let is_same = |link: &Link| link.module.as_ref().is_some_and(|module| module.name == name);
        let mut link =
            known.filter(|link| link.stamp.path() == path && is_same(link)).unwrap_or_else(|| Link::to(&path));
        if link.module.is_none() {
            let loaded = LinkedModule::load(&path, name, self.settings);
            link.module = loaded.inspect_err(|error| drop(self.fail(error))).ok().map(Box::new);
        }
        let outcome = if link.module.is_some() { Outcome::Node(slot) } else { Outcome::Nothing };
        self.cache.links.insert(slot, link);
        outcome
    }

    pub fn linked_contents(&mut self) -> Option<Outcome> {
        let library = self.key.slot;
        let contents = self.ask_library(library, None)?;
        let fault = contents.shape().is_none_or(|shape| shape.fault.is_some()).then_some(library);
        let geometry = contents.geometry().painted(self.input_as(library, standard::MATERIAL));
        Some(Outcome::Shape(Shape { fault, ..Shape::new(geometry, library) }))
    }

    pub fn linked_output(&mut self, library: Slot) -> Option<Outcome> {
        self.watch(self.key.slot, Facts::OWN);
        let outcome = self.ask_library(library, Some(&self.node().label()))?;
        let wanted = self.node().input_type(VALUE);
        let value: Option<Value> = outcome.value().and_then(|value| wanted.receive(value.clone()));
        if outcome.value().is_some() && value.is_none() {
            self.note(
                library,
                false,
                format_args!("`{}` no longer gives {wanted}; take its wires off, and reload", self.node().label()),
            );
        }
        Some(value.map_or(Outcome::Nothing, Outcome::Value))
    }

    /// Asks at the frame and the frame rate of this scene. What fails in there is told on the library's node.
    fn ask_library(&mut self, library: Slot, output: Option<&str>) -> Option<Outcome> {
        self.watch(library, Facts::OWN);
        self.trace.varies = true;
        let is_loaded = self.read_in(ContextId::ROOT, library, Facet::Own).node().is_some();
        let (fps, context) = (Surroundings::fps(self), self.context().clone());
        self.ready()?;
        let revision = self.cache.revision;
        let link = self.cache.links.get_mut(&library).filter(|_| is_loaded);
        let Some(Link { stamp, module: Some(module) }) = link else { return Some(Outcome::Nothing) };
        let file = stamp.path().file_name().unwrap_or_default().to_string_lossy().into_owned();
        module.evaluator.seek(context.frame.map_or(self.settings.frame, f64::from_bits));
        module.evaluator.impose_fps(fps);
        if std::mem::replace(&mut module.asked.1, revision) != revision {
            module.evaluator.cache.unpin_all_but(std::mem::take(&mut module.asked.0));
        }
        let (before, misfits) = (module.evaluator.ran, module.misfits(context.entered.as_deref()));
        let answer = module.evaluator.ask(&module.document, module.definition, |attempt| {
            let outcome = LinkedModule::read(attempt, context.entered.as_deref(), output);
            let mut notes = attempt.cache.notes_behind(&attempt.trace.reads);
            notes.append(&mut attempt.trace.notes);
            attempt.cache.pin(&attempt.trace.reads);
            module.asked.0.extend(&attempt.trace.reads);
            (outcome, attempt.trace.timed, notes)
        });
        self.trace.ran += module.evaluator.ran - before;
        match answer {
            Ok((outcome, is_timed, notes)) => {
                let told =
                    |note: &super::Note| format!("{file}: `{}`: {}", module.document[note.node].id, note.message);
                for (is_error, message) in Vec::from_iter(notes.iter().map(|note| (note.is_error, told(note)))) {
                    self.note(library, is_error, message);
                }
                misfits.into_iter().for_each(|misfit| self.note(library, false, misfit));
                if is_timed {
                    Surroundings::frame(self);
                }
                Some(outcome)
            }
            Err(error) if error.kind() == ErrorKind::Cancelled => {
                self.settings.monitor.cancel();
                None
            }
            Err(error) => {
                self.note(library, true, error.at(file));
                Some(Outcome::Nothing)
            }
        }
    }
}
