//! Reading a module out of another scene file.

use super::read::read_linking;
use crate::document::{Document, NodeRecord, Slot};
use crate::error::not_found;
use crate::kind::{Role, RoleInput};
use crate::{Error, ErrorKind, Host, Registry, Result, Value, disk};
use rustc_hash::FxHashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

/// Each link in a chain takes some of the thread's stack.
pub const LONGEST_CHAIN: usize = 16;

/// Reads each file once, however many links lead to it.
pub struct Links<'a> {
    pub kinds: &'a Registry,
    pub host: &'a Host,
    known: FxHashMap<PathBuf, Result<Rc<Document>>>,
    depth: usize,
}

impl<'a> Links<'a> {
    pub fn new(kinds: &'a Registry, host: &'a Host) -> Self {
        Self { kinds, host, known: FxHashMap::default(), depth: 0 }
    }

    /// The file's document, and in it the module of that id or name. Without a name, its only module.
    pub fn module(&mut self, path: &Path, name: &str) -> Result<(Rc<Document>, Slot)> {
        let text = self.host.read_text(path)?;
        let in_file = |error: Error| error.at(path.display());
        let document = self.document(path, &text).map_err(in_file)?;
        find_module(&document, name.trim()).map(|module| (document, module)).map_err(in_file)
    }

    /// The document in the text of that file. Its links start where the file really is.
    ///
    /// If the file is a symbolic link, they may also start beside that: so it is in a tree of links to a store of
    /// files, and so the released versions saved through one.
    pub fn read_file(&mut self, path: &Path, text: &str) -> Result<Document> {
        let real_folder = disk::real_folder_of(self.host, path);
        let named_folder = self.host.resolve(disk::folder_of(path));
        let second_folder = if named_folder == real_folder { None } else { Some(&*named_folder) };
        read_linking(text, &real_folder, second_folder, self)
    }

    fn document(&mut self, path: &Path, text: &str) -> Result<Rc<Document>> {
        let own = self.host.resolve(path);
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
        let document = self.read_file(path, text).map(Rc::new);
        self.depth -= 1;
        self.known.insert(own, document.clone());
        document
    }

    /// The nodes for a library to hold: its module's parameters and outputs, without their wires.
    pub fn ports(&mut self, library: &NodeRecord) -> Result<Vec<NodeRecord>> {
        let path: Option<PathBuf> = library.role_literal(RoleInput::Path).to();
        let path = path.ok_or_else(|| Error::refused("it has no `path`"))?;
        let name: String = library.role_literal(RoleInput::LinkedModule).to().unwrap_or_default();
        let (document, module) = self.module(&path, &name)?;
        Ok(document.port_nodes(module).map(|slot| copy_for(library, &document[slot])).collect())
    }
}

/// A parameter or an output as a library holds it: with its label spelled out, and an output without its value.
fn copy_for(library: &NodeRecord, node: &NodeRecord) -> NodeRecord {
    let label = node.port(RoleInput::Label);
    let mut literals = node.literals.clone();
    literals.retain(|(port, _)| *port != label);
    if matches!(node.role(), Role::Output) {
        literals.retain(|(port, _)| *port != node.port(RoleInput::Value));
    }
    literals.push((label, Value::Text(node.label())));
    literals.sort_by_key(|(port, _)| *port);
    let id = format!("{}/{}", library.id, node.id);
    NodeRecord { literals, ..NodeRecord::new(id.into(), node.kind.clone()) }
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
