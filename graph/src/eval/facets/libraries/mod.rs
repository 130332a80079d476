//! Linked files, and the definitions that are linked from other scene files.
//!
//! Each of those is evaluated in a document and a cache of its own, so it declares no reads, and a reload changes no node.

mod files;

pub use files::LinkedFiles;

use crate::document::{Document, Slot};
use crate::eval::engine::{Context, ContextId, Facts, Invocation, MemoId, Note, Query};
use crate::eval::facets::{Facet, ObjectResult, Outcome};
use crate::eval::{Evaluator, Settings};
use crate::file::{LONGEST_CHAIN, Links};
use crate::kind::{Role, RoleInput, ValueContext, standard};
use crate::{Error, ErrorKind, Result, Scene, Value};
use rustc_hash::FxHashSet;
use std::path::{Path, PathBuf};

struct LinkedModule {
    path: PathBuf,
    name: String,
    document: Document,
    definition: Slot,
    evaluator: Evaluator,
    /// The memos that have been asked for at `asked_at`, a revision of the linking scene.
    asked: FxHashSet<MemoId>,
    asked_at: u64,
}

impl LinkedModule {
    fn load(path: &Path, name: String, outer: &Settings) -> Result<Self> {
        let (document, definition) = Links::new(&outer.registry, &outer.host).module(path, &name)?;
        let document = Scene::relinked(Document::clone(&document), outer.registry.clone(), outer.host.clone())?;
        let link = (outer.host.resolve(path), document[definition].id.clone());
        if outer.linked_through.contains(&link) {
            let cause = format_args!("the link is circular: `{}` is linked from within itself", link.1);
            return Err(Error::new(ErrorKind::Cycle, cause).at(path.display()));
        }
        if outer.linked_through.len() == LONGEST_CHAIN {
            let cause = format_args!("links lead through more than {LONGEST_CHAIN} files");
            return Err(Error::new(ErrorKind::Limit, cause).at(path.display()));
        }
        let linked_through = outer.linked_through.iter().cloned().chain([link]).collect();
        let evaluator = Evaluator::new(&document, Settings { linked_through, keeps_times: false, ..outer.clone() });
        Ok(Self { path: path.into(), name, document, definition, evaluator, asked: Default::default(), asked_at: 0 })
    }

    /// A warning for each argument that the module, as it is now, has no use for.
    fn misfits(&self, call: Option<&Invocation>) -> Vec<String> {
        let Some(call) = call else { return Vec::new() };
        let mut warnings = Vec::new();
        for (label, value) in &call.arguments {
            let mut ports = self.document.port_nodes(self.definition).map(|slot| &self.document[slot]);
            match ports.find(|port| port.label() == *label).map(|port| port.port_type()) {
                None => warnings.push(format!("its module has no parameter `{label}` any more")),
                Some(wanted) if wanted.receive(value.clone()).is_none() => {
                    warnings.push(format!("`{label}` now takes {wanted}; reset it on the instances, and reload"));
                }
                Some(_) => {}
            }
        }
        warnings
    }

    /// What it draws, or the output of that label.
    fn read(query: &mut Query, call: Option<&Invocation>, output: Option<&str>) -> Outcome {
        let document = query.document;
        let definition = query.key.slot;
        let takes_depth = query.recursion_of(definition).is_some() || document[definition].kind.links;
        let levels = if takes_depth { call.map_or(1, |call| call.levels) } else { 1 };
        if !document[definition].kind.links {
            if let Err(error) = query.check_growth(levels) {
                return query.fail(&error);
            }
            if levels == 0 {
                return Outcome::Object(ObjectResult::new(Default::default(), definition));
            }
        }
        let invocation =
            Invocation::new(definition, call.map(|call| call.arguments.clone()).unwrap_or_default(), levels, None);
        let inside = query.cache.contexts.intern(Context::now(invocation));
        let Some(label) = output else { return query.read_in(inside, definition, Facet::Contents).clone() };
        let is_wanted =
            |slot: &Slot| matches!(document[*slot].role(), Role::Output) && *document[*slot].label() == *label;
        let found = document.port_nodes(definition).find(is_wanted);
        found.map_or(Outcome::Nothing, |slot| query.read_in(inside, slot, Facet::Own).clone())
    }
}

impl Query<'_> {
    /// Reads the library's file, unless it has done so and the file is the same.
    pub fn compute_link(&mut self) -> Outcome {
        let slot = self.key.slot;
        let path = self.role_input::<Option<PathBuf>>(slot, RoleInput::Path);
        let name = self.role_input::<String>(slot, RoleInput::LinkedModule);
        let known = self.cache.facets.linked_files.remove(&slot);
        let Some(path) = path else { return Outcome::Nothing };
        let is_same = |module: &LinkedModule| module.path == path && module.name == name;
        let mut link = match known {
            Some(known) if known.module.as_deref().is_some_and(is_same) => known,
            _ => LinkedFiles::to(&path, &self.settings.host),
        };
        if link.module.is_none() {
            match LinkedModule::load(&path, name, self.settings) {
                Ok(module) => link.module = Some(Box::new(module)),
                Err(error) => self.error(slot, error),
            }
        }
        let outcome = if link.module.is_some() { Outcome::Node(slot) } else { Outcome::Nothing };
        self.cache.facets.linked_files.insert(slot, link);
        outcome
    }

    pub fn linked_contents(&mut self) -> Option<Outcome> {
        let library = self.key.slot;
        let contents = self.ask_library(library, None)?;
        let has_failed = contents.object().is_none_or(|result| result.fault.is_some());
        let fault = if has_failed { Some(library) } else { None };
        let geometry = contents.geometry().painted(self.input_as(library, standard::MATERIAL));
        Some(Outcome::Object(ObjectResult { fault, ..ObjectResult::new(geometry, library) }))
    }

    pub fn linked_output(&mut self, library: Slot) -> Option<Outcome> {
        self.watch(self.key.slot, Facts::OWN);
        let outcome = self.ask_library(library, Some(&self.node().label()))?;
        let wanted = self.node().port_type();
        let value: Option<Value> = outcome.value().and_then(|value| wanted.receive(value.clone()));
        if outcome.value().is_some() && value.is_none() {
            self.warn(
                library,
                format_args!("`{}` no longer gives {wanted}; take its wires off, and reload", self.node().label()),
            );
        }
        Some(value.map_or(Outcome::Nothing, Outcome::Value))
    }

    /// Asks at the frame and the frame rate of this scene. What fails in there is told on the library's node.
    fn ask_library(&mut self, library: Slot, output: Option<&str>) -> Option<Outcome> {
        self.watch(library, Facts::OWN);
        self.dependencies.varies = true;
        let is_loaded = self.read_in(ContextId::ROOT, library, Facet::Own).node().is_some();
        let fps = self.fps();
        let context = self.context().clone();
        self.ready()?;
        let revision = self.cache.revision;
        if !is_loaded {
            return Some(Outcome::Nothing);
        }
        let Some(LinkedFiles { module: Some(module), .. }) = self.cache.facets.linked_files.get_mut(&library) else {
            return Some(Outcome::Nothing);
        };
        let file = module.path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        module.evaluator.seek(context.frame.map_or(self.settings.frame, f64::from_bits));
        module.evaluator.impose_fps(fps);
        if std::mem::replace(&mut module.asked_at, revision) != revision {
            module.evaluator.cache.unpin_all_but(std::mem::take(&mut module.asked));
        }
        let before = module.evaluator.ran;
        let misfits = module.misfits(context.invocation.as_deref());
        let answer = module.evaluator.ask(&module.document, module.definition, |query| {
            let outcome = LinkedModule::read(query, context.invocation.as_deref(), output);
            let mut notes = query.cache.notes_behind(&query.dependencies.reads);
            notes.append(&mut query.dependencies.notes);
            query.cache.pin(&query.dependencies.reads);
            module.asked.extend(&query.dependencies.reads);
            (outcome, query.dependencies.timed, notes)
        });
        self.dependencies.ran += module.evaluator.ran - before;
        match answer {
            Ok((outcome, is_timed, notes)) => {
                let told = |note: &Note| format!("{file}: `{}`: {}", module.document[note.node].id, note.message);
                for (is_error, message) in Vec::from_iter(notes.iter().map(|note| (note.is_error, told(note)))) {
                    self.note(library, is_error, message);
                }
                for misfit in misfits {
                    self.warn(library, misfit);
                }
                if is_timed {
                    self.frame();
                }
                Some(outcome)
            }
            Err(error) if error.kind() == ErrorKind::Cancelled => {
                self.settings.monitor.cancel();
                None
            }
            Err(error) => {
                self.error(library, error.at(file));
                Some(Outcome::Nothing)
            }
        }
    }
}
