//! Reading a module out of another scene file.

use super::read::read_within;
use crate::document::{Document, NodeRecord, Slot};
use crate::error::not_found;
use crate::kind::Role;
use crate::kind::interface::{LABEL, LINKED_MODULE, PATH, VALUE};
use crate::{Error, ErrorKind, Registry, Result, Value, disk};
use std::path::{Path, PathBuf};

/// The file's document, and in it the module of that id or name. Without a name, its only module.
///
/// `within` has the files that are being read on the way here.
pub fn read_module(path: &Path, name: &str, kinds: &Registry, within: &[PathBuf]) -> Result<(Document, Slot)> {
    let text = disk::read_text(path)?;
    let read = || {
        let own = path.canonicalize()?;
        if within.contains(&own) {
            return Err(Error::new(ErrorKind::Cycle, "the link is circular"));
        }
        let within = Vec::from_iter(within.iter().cloned().chain([own]));
        let document = read_within(&text, disk::folder_of(path), kinds, &within)?;
        find_module(&document, name.trim()).map(|module| (document, module))
    };
    read().map_err(|error| error.at(path.display()))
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

/// The nodes for a library to hold: its module's parameters and outputs, without their wires.
pub fn linked_ports(library: &NodeRecord, kinds: &Registry, within: &[PathBuf]) -> Option<Vec<NodeRecord>> {
    let (path, name) = (library.literal(PATH).to::<PathBuf>()?, library.literal(LINKED_MODULE).to::<String>()?);
    let (document, module) = read_module(&path, &name, kinds, within).ok()?;
    let copy = |node: &NodeRecord| {
        let is_copied = |port| port != LABEL && (port != VALUE || matches!(node.role(), Role::Parameter));
        let others = node.literals.iter().filter(|(port, _)| is_copied(*port)).cloned();
        let literals = [(LABEL, Value::Text(node.label()))].into_iter().chain(others).collect();
        NodeRecord { literals, ..NodeRecord::new(format!("{}/{}", library.id, node.id).into(), node.kind.clone()) }
    };
    Some(document.port_nodes(module).map(|slot| copy(&document[slot])).collect())
}
