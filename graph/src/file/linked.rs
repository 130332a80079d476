//! Reading a module out of another scene file.

use super::read::read_linking;
use crate::document::{Document, NodeRecord, Slot};
use crate::error::not_found;
use crate::kind::Role;
use crate::kind::interface::{LABEL, LINKED_MODULE, PATH, VALUE};
use crate::{Error, ErrorKind, Registry, Result, Value, disk};
use rustc_hash::FxHashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

/// Each link in a chain takes some of the thread's stack.
pub const LONGEST_CHAIN: usize = 16;

/// Reads each file once, however many links lead to it.
pub struct Links<'a> {
    pub kinds: &'a Registry,
    known: FxHashMap<PathBuf, Result<Rc<Document>>>,
    depth: usize,
}

impl<'a> Links<'a> {
    pub fn new(kinds: &'a Registry) -> Self {
        Self { kinds, known: FxHashMap::default(), depth: 0 }
    }

    /// The file's document, and in it the module of that id or name. Without a name, its only module.
    pub fn module(&mut self, path: &Path, name: &str) -> Result<(Rc<Document>, Slot)> {
        let (text, in_file) = (disk::read_text(path)?, |error: Error| error.at(path.display()));
        let document = self.document(path, &text).map_err(in_file)?;
        find_module(&document, name.trim()).map(|module| (document, module)).map_err(in_file)
    }

    fn document(&mut self, path: &Path, text: &str) -> Result<Rc<Document>> {
        let own = path.canonicalize()?;
        if let Some(known) = self.known.get(&own) {
            return known.clone();
        }
        if self.depth == LONGEST_CHAIN {
            return Err(Error::new(
                ErrorKind::Limit,
                format_args!("links lead through more than {LONGEST_CHAIN} files"),
            ));
        }
        self.known.insert(own.clone(), Err(Error::new(ErrorKind::Cycle, "the link is circular")));
        self.depth += 1;
        let document = read_linking(text, disk::folder_of(path), self).map(Rc::new);
        self.depth -= 1;
        self.known.insert(own, document.clone());
        document
    }

    /// The nodes for a library to hold: its module's parameters and outputs, without their wires.
    pub fn ports(&mut self, library: &NodeRecord) -> Result<Vec<NodeRecord>> {
        let path = library.literal(PATH).to::<PathBuf>().ok_or_else(|| Error::refused("it has no `path`"))?;
        let (document, module) =
            self.module(&path, &library.literal(LINKED_MODULE).to::<String>().unwrap_or_default())?;
        let copy = |node: &NodeRecord| {
            let is_copied = |port| port != LABEL && (port != VALUE || matches!(node.role(), Role::Parameter));
            let others = node.literals.iter().filter(|(port, _)| is_copied(*port)).cloned();
            let literals = [(LABEL, Value::Text(node.label()))].into_iter().chain(others).collect();
            NodeRecord { literals, ..NodeRecord::new(format!("{}/{}", library.id, node.id).into(), node.kind.clone()) }
        };
        Ok(document.port_nodes(module).map(|slot| copy(&document[slot])).collect())
    }
}

fn find_module(document: &Document, name: &str) -> Result<Slot> {
    let ids = Vec::from_iter(document.definitions().map(|slot| &*document[slot].id));
    match (name, document.definitions().next()) {
        (_, None) => Err(Error::new(ErrorKind::NotFound, "it has no module")),
        ("", Some(only)) if ids.len() == 1 => Ok(only),
        ("", _) => Err(Error::refused(format_args!("set `module` to one of {}", ids.join(", ")))),
        _ => (document.find(name).ok())
            .filter(|&slot| document[slot].role().is_definition())
            .ok_or_else(|| not_found("no module", name, ids)),
    }
}
