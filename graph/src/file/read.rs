//! From the text of a file to a document.

use super::Links;
use super::as_written::{self, Paths};
use super::quick::parse_as_saved;
use super::stored::Unpacker;
use super::syntax::{self, File, Node, Plain, Raw, Word};
use crate::document::{Change, Document, Homes, NodeRecord, ROOT, Slot, Swap, Wire, check_id};
use crate::error::{Place, not_found};
use crate::kind::{PortId, Role, RoleInput};
use crate::{Error, Host, Kind, Limit, Registry, Result, Value, plain};
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Value as Json, json};
use std::collections::hash_map::Entry;
use std::path::Path;
use std::sync::Arc;

pub fn read(text: &str, folder: &Path, kinds: &Registry, host: &Host) -> Result<Document> {
    read_linking(text, folder, None, &mut Links::new(kinds, host))
}

/// A document that is only for comparing and writing: its links lead nowhere, and are saved as they were spelled.
///
/// `folder` serves only to find the ports of a library that holds none.
pub fn read_as_written(text: &str, folder: &Path, kinds: &Registry, host: &Host) -> Result<Document> {
    read_with(text, folder, None, &mut Links::new(kinds, host), Paths::AsWritten)
}

/// A linked file that is not found from `folder` is also looked for from `second_folder`.
pub fn read_linking(text: &str, folder: &Path, second_folder: Option<&Path>, links: &mut Links) -> Result<Document> {
    read_with(text, folder, second_folder, links, Paths::Resolved)
}

fn read_with(
    text: &str,
    folder: &Path,
    second_folder: Option<&Path>,
    links: &mut Links,
    paths: Paths,
) -> Result<Document> {
    let kinds = links.kinds;
    let host = links.host;
    let text = text.trim_start_matches('\u{feff}');

    let file: File<Plain> = match parse_as_saved(text) {
        Some(file) => file,
        None => syntax::parse(text).map_err(|error| syntax_error(text, &error))?,
    };
    // The root takes the first slot, whether or not the file spells it out.
    let mut nodes = vec![None];
    let mut slots = FxHashMap::from_iter([(ROOT, Slot::ROOT)]);
    for entry @ (id, _) in &file.nodes.0 {
        check_id(id).map_err(|error| located(text, id, error))?;
        let slot = *slots.entry(id).or_insert(Slot(nodes.len() as u32));
        nodes.resize(nodes.len().max(slot.index() + 1), None);
        if nodes[slot.index()].replace(entry).is_some() {
            return Err(located(text, id, format_args!("the id `{}` is used twice", &**id)));
        }
    }
    // A node of unknown kind keeps its literals as they were written, which takes a second reading.
    let version = file.version.0;
    let has_unknown =
        nodes[1..].iter().flatten().any(|(_, node)| kinds.in_file(&node.kind, version, node.foreign).is_none());
    let mut raw_nodes = Vec::new();
    if has_unknown {
        raw_nodes = syntax::parse::<File<&Raw>>(text).map_err(|error| syntax_error(text, &error))?.nodes.0;
    }
    let verbatim = raw_nodes.iter().map(|(id, node)| (&**id, &node.inputs.0[..])).collect();
    let stored = Unpacker::new(&file.stored.0, folder, host, version, paths).or_from(second_folder);
    Reader { text, kinds, host, version, nodes, slots, verbatim, stored }.document(links)
}

fn syntax_error(text: &str, error: &ron::error::SpannedError) -> Error {
    let ron::error::Position { line, col } = error.span.end;
    let is_marker = |line: &str| ["<<<<<<<", "=======", ">>>>>>>"].iter().any(|marker| line.starts_with(marker));
    // The parser may stumble before a marker or after it.
    if let Some(marked) = text.lines().position(is_marker) {
        return Error::format(format_args!(
            "line {}, column 1: a git conflict marker; finish the merge first",
            marked + 1
        ));
    }
    if text.trim().is_empty() {
        return Error::format("the file is empty");
    }
    let cause = match &error.code {
        ron::Error::NoSuchStructField { expected, found, .. } => {
            let unknown = not_found("no field", found, expected.iter().copied());
            format!("{unknown} (the fields here are {})", expected.join(", "))
        }
        ron::Error::ExpectedString => "expected text in double quotes".into(),
        other => other.to_string(),
    };
    Error::format(format_args!("line {line}, column {col}: {cause}"))
}

/// An error at the place that `piece` was borrowed from.
fn located(text: &str, piece: &str, cause: impl std::fmt::Display) -> Error {
    let error = Error::format(cause);
    match Place::START.on_to(text, piece) {
        Some(place) => error.at(place),
        None => error,
    }
}

/// With the inputs that the node's text names, if its kind has such a text.
fn named_kind(kind: &Arc<Kind>, node: &Node) -> Arc<Kind> {
    let Some(naming) = kind.naming_input() else { return kind.clone() };
    if node.wires.0.iter().any(|(name, ends)| **name == *naming.name() && !ends.as_slice().is_empty()) {
        return kind.clone();
    }
    let text = match node.inputs.0.iter().find(|(name, _)| **name == *naming.name()) {
        Some((_, literal)) => literal.data().ok().and_then(|data| Some(data.as_str()?.to_owned())),
        None => naming.default().to(),
    };
    kind.named_by(text.as_deref())
}

/// Before formulas could read `position`, one that did was a failed node, and could be wired to any input. It stays one.
fn fail_misplaced_fields(document: &mut Document) {
    if document.fields().1.is_none() {
        return;
    }
    let formulas = document.iter().filter(|(_, node)| node.kind.naming.is_some()).map(|(slot, _)| slot);
    for slot in Vec::from_iter(formulas.filter(|&slot| document.fields_from([slot].into_iter()).1.is_some())) {
        document.make(&mut Change { slot, part: Swap::Kind(document[slot].kind.without_elements()) });
    }
}

/// The names in their order, each once.
fn distinct<'a>(names: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let mut seen = FxHashSet::default();
    names.into_iter().filter(|name| seen.insert(*name)).collect()
}

struct Reader<'a> {
    text: &'a str,
    kinds: &'a Registry,
    host: &'a Host,
    version: u32,
    /// By slot.
    nodes: Vec<Option<&'a (Word<'a>, Node<'a>)>>,
    slots: FxHashMap<&'a str, Slot>,
    /// Each node's literals as text, if any node is of an unknown kind.
    verbatim: FxHashMap<&'a str, &'a [(Word<'a>, &'a Raw)]>,
    stored: Unpacker<'a>,
}

impl<'a> Reader<'a> {
    fn document(mut self, links: &mut Links) -> Result<Document> {
        let mut records = self.bare_records()?;
        let is_instance = |(slot, _): &(Slot, _)| records[slot.index()].kind.has_module_ports();
        let (instances, others): (Vec<_>, Vec<_>) = self.written().into_iter().partition(is_instance);
        for (slot, node) in others {
            self.fill(&mut records[slot.index()], node)?;
        }
        self.nest(&mut records)?;
        let unread = self.give_libraries_ports(&mut records, links);
        if records.iter().any(|record| record.role().is_definition()) {
            self.fit(&mut records, &instances)?;
        }
        // A library without ports is the likely reason why an input of its instance is unknown.
        let explain = |error: Error| match &unread {
            Some(cause) => Error::format(format_args!("{error} ({cause})")),
            None => error,
        };
        for (slot, node) in instances {
            self.fill(&mut records[slot.index()], node).map_err(explain)?;
        }
        for (slot, node) in self.written() {
            records[slot.index()].wires = self.wires(&records, slot, node)?;
        }
        let mut document = Document::from_records(records);
        self.check_nesting(&document)?;
        fail_misplaced_fields(&mut document);
        self.check_wires(&document)?;
        Ok(document)
    }

    /// A library that was typed by hand gets its ports from its file. Returns why the first that cannot does not.
    fn give_libraries_ports(&self, records: &mut Vec<NodeRecord>, links: &mut Links) -> Option<Error> {
        let mut unread = None;
        for library in 0..records.len() {
            if !records[library].kind.links || !records[library].held.is_empty() {
                continue;
            }
            let ports = match links.ports(&self.with_real_path(&records[library])) {
                Ok(ports) => ports,
                Err(cause) => {
                    unread.get_or_insert_with(|| cause.at(format_args!("`{}` has no ports", records[library].id)));
                    continue;
                }
            };
            for port in ports.into_iter().filter(|port| !self.slots.contains_key(&*port.id)) {
                let slot = Slot(records.len() as u32);
                records[library].held.push_back(slot);
                records.push(port);
            }
        }
        unread
    }

    fn with_real_path(&self, library: &NodeRecord) -> NodeRecord {
        let mut library = library.clone();
        for (_, literal) in &mut library.literals {
            if let Value::Path(path) = literal
                && let Some(written) = as_written::spelling(path)
            {
                *literal = self.stored.resolve(&written).into();
            }
        }
        library
    }

    /// Gives each instance the ports of its definition.
    fn fit(&self, records: &mut [NodeRecord], instances: &[(Slot, &Node<'a>)]) -> Result<()> {
        let tree = Document::from_records(records.to_vec());
        let mut kinds = FxHashMap::default();
        self.check_nesting(&tree)?;
        let interface = |definition| tree.interface(definition).map_err(|error| self.error_on(definition, error));
        for definition in tree.definitions() {
            interface(definition)?;
        }
        for (slot, node) in instances {
            let kind = &mut records[slot.index()].kind;
            let wire =
                node.wires.0.iter().find(|(input, _)| **input == *kind.input(kind.port(RoleInput::Module)).name());
            let Some((id, _)) = wire.and_then(|(_, ends)| ends.as_slice().first()?.rsplit_once('.')) else { continue };
            let definition = self.slot(id)?;
            if tree[definition].role().is_definition() {
                *kind = match kinds.entry((definition, Arc::as_ptr(kind))) {
                    Entry::Occupied(known) => Arc::clone(known.get()),
                    Entry::Vacant(new) => new.insert(kind.fitted(interface(definition)?)).clone(),
                };
            }
        }
        Ok(())
    }

    fn written(&self) -> Vec<(Slot, &'a Node<'a>)> {
        (0..).map(Slot).zip(&self.nodes).filter_map(|(slot, entry)| Some((slot, &(*entry)?.1))).collect()
    }

    fn error(&self, piece: &str, cause: impl std::fmt::Display) -> Error {
        located(self.text, piece, cause)
    }

    fn error_on(&self, slot: Slot, cause: impl std::fmt::Display) -> Error {
        self.error(self.nodes[slot.index()].map_or("", |(id, _)| id), cause)
    }

    fn slot(&self, id: &str) -> Result<Slot> {
        self.slots.get(id).copied().ok_or_else(|| self.error(id, not_found("no node", id, self.slots.keys().copied())))
    }

    fn bare_records(&self) -> Result<Vec<NodeRecord>> {
        let mut used_outputs: FxHashMap<&str, Vec<&str>> = FxHashMap::default();
        if !self.verbatim.is_empty() {
            let ends =
                self.written().into_iter().flat_map(|(_, node)| &node.wires.0).flat_map(|(_, ends)| ends.as_slice());
            for (id, output) in ends.filter_map(|end| end.rsplit_once('.')).filter(|(_, output)| *output != "object") {
                used_outputs.entry(id).or_default().push(output);
            }
        }
        let mut records = vec![NodeRecord::new(ROOT.into(), Kind::root().clone())];
        let mut place = Place::START;
        for (id, node) in self.nodes[1..].iter().flatten() {
            let kind = match self.kinds.in_file(&node.kind, self.version, node.foreign) {
                Some(known) => known.clone(),
                None => {
                    let set = node.inputs.0.iter().map(|(name, _)| &**name);
                    let wired = node.wires.0.iter().map(|(name, _)| &**name);
                    let inputs = distinct(set.chain(wired));
                    let outputs = distinct(used_outputs.remove(&**id).unwrap_or_default());
                    let namesake = self.kinds.find(&node.kind).map(|kind| &**kind);
                    place = place.on_to(self.text, &node.kind).unwrap_or(place);
                    Arc::new(Kind::unknown(&node.kind, &inputs, &outputs, namesake, place))
                }
            };
            records.push(NodeRecord::new(Arc::from(&**id), kind));
        }
        match self.nodes[0] {
            Some((_, root)) if &*root.kind != Kind::root().name() => {
                Err(self.error(&root.kind, format_args!("`{ROOT}` is the root, whose kind is {}", Kind::root().name())))
            }
            _ => Ok(records),
        }
    }

    /// The port that each entry names. None may be named twice.
    fn ports<'e, T>(
        &self,
        record: &NodeRecord,
        entries: &'e [(Word<'a>, T)],
    ) -> Result<Vec<(PortId, &'e (Word<'a>, T))>> {
        let mut ports = Vec::with_capacity(entries.len());
        for entry @ (name, _) in entries {
            let port = record.kind.find_input(name).map_err(|error| self.error(name, error.at(&record.id)))?;
            if ports.iter().any(|(earlier, _)| *earlier == port) {
                return Err(self.error(name, format_args!("{} is given twice", record.input_path(port))));
            }
            ports.push((port, entry));
        }
        Ok(ports)
    }

    fn fill(&mut self, record: &mut NodeRecord, node: &Node<'a>) -> Result<()> {
        record.name = (!node.name.is_empty()).then(|| node.name.as_str().into());
        record.canvas = node.canvas.filter(|(x, y)| x.is_finite() && y.is_finite()).map(Into::into);
        if matches!(record.role(), Role::Unknown) {
            return record.fill(self.ports(record, self.verbatim[&*record.id])?, |_, _, (name, raw)| {
                self.keep_verbatim(raw).map(Some).map_err(|error| self.error(name, error))
            });
        }
        record.kind = named_kind(&record.kind, node);
        let given = self.ports(record, &node.inputs.0)?;
        self.keep_former_defaults(record)?;
        record.fill(given, |record, port, (name, literal)| {
            let text = self.text;
            let path = || record.input_path(port);
            let twice = |name: &Word| located(text, name, format_args!("{}: `{}` is given twice", path(), &**name));
            let mut admit = |data: Json| {
                plain::read(&data, record.input_type(port), &mut self.stored)
                    .and_then(|value| record.admit(port, value))
            };
            admit(literal.data().map_err(twice)?).map_err(|error| {
                let message = error.to_string();
                let at_fault = literal.fields().find(|(name, field)| {
                    let alone = admit(json!({ &**name: field.data().ok() }));
                    alone.is_err_and(|own| message.ends_with(&own.to_string()))
                });
                located(text, at_fault.map_or(name, |(name, _)| name), error.at(path()))
            })
        })
    }

    /// Spells out what the defaults were in the file's version. The file's own literals then replace these.
    fn keep_former_defaults(&self, record: &mut NodeRecord) -> Result<()> {
        let former = |port| Some((port, record.kind.input(port).former_default(self.version)?.clone()));
        let defaults = Vec::from_iter(record.kind.own_input_ids().filter_map(former));
        record.fill(defaults, NodeRecord::admit)
    }

    /// The literal's text, split at its quotes. Stored data stands in place of its name, which saving may change.
    fn keep_verbatim(&mut self, raw: &Raw) -> Result<Value> {
        let text = raw.trim().get_ron().replace("\r\n", "\n");
        let pieces = text.split('"').map(|piece| Ok(self.stored.any(piece)?.unwrap_or_else(|| piece.into())));
        pieces.collect::<Result<_>>().map(Value::List)
    }

    fn wires(&self, records: &[NodeRecord], slot: Slot, node: &Node<'a>) -> Result<Vec<Wire>> {
        let record = &records[slot.index()];
        let mut wires = Vec::new();
        for (input, (_, ends)) in self.ports(record, &node.wires.0)? {
            for (index, end) in ends.as_slice().iter().enumerate() {
                if index > 0 && !record.takes_several(input) {
                    return Err(self.error(end, format_args!("{} takes one wire", record.input_path(input))));
                }
                let (id, output) =
                    end.rsplit_once('.').ok_or_else(|| self.error(end, "a wire is written \"node.output\""))?;
                let from = self.slot(id)?;
                let output =
                    records[from.index()].kind.find_output(output).map_err(|error| self.error(output, error.at(id)))?;
                wires.push(Wire { input, from, output });
            }
        }
        wires.sort_by_key(|wire| wire.input);
        Ok(wires)
    }

    /// A node that nothing holds goes to the end of the root.
    fn nest(&self, records: &mut [NodeRecord]) -> Result<()> {
        let mut holders = vec![None; records.len()];
        for (slot, node) in self.written() {
            for id in &node.holds {
                let held = self.slot(id)?;
                let holder = &records[slot.index()];
                let cause = match holders[held.index()].replace(slot) {
                    _ if held == Slot::ROOT => "nothing can hold the root".into(),
                    _ if !holder.role().holds() => {
                        format!("`{}` is a {}, which holds nothing", holder.id, holder.kind.name())
                    }
                    Some(other) => {
                        format!("`{}` is already held by `{}`; a node has one holder", &**id, records[other.index()].id)
                    }
                    None => {
                        records[slot.index()].held.push_back(held);
                        continue;
                    }
                };
                return Err(self.error(id, cause));
            }
        }
        records[0].held.extend((1..holders.len() as u32).map(Slot).filter(|slot| holders[slot.index()].is_none()));
        Ok(())
    }

    fn check_nesting(&self, document: &Document) -> Result<()> {
        let mut depths = vec![None; document.len()];
        for slot in document.subtree(Slot::ROOT) {
            let depth = document.holder(slot).and_then(|holder| depths[holder.index()]).map_or(0, |outer| outer + 1);
            self.host
                .limits()
                .check(Limit::Nesting, depth)
                .map_err(|error| error.at(format_args!("`{}`", document[slot].id)))?;
            depths[slot.index()] = Some(depth);
        }
        if let Some(stray) = depths.iter().position(Option::is_none) {
            let on_ring = document.upward(Slot(stray as u32)).nth(document.len()).unwrap_or(Slot::ROOT);
            let mut ring: Vec<_> =
                document.upward(on_ring).skip(1).take_while(|&slot| slot != on_ring).chain([on_ring]).collect();
            ring.reverse();
            ring.push(on_ring);
            return Err(self.error_on(on_ring, document.loop_error("a node holds itself", "holds", &ring)));
        }
        Ok(())
    }

    fn check_wires(&self, document: &Document) -> Result<()> {
        let mut homes = Homes::new(document);
        for (slot, node) in self.written() {
            for &wire in &document[slot].wires {
                let mut verdict = document.check_wire(slot, wire);
                if verdict.is_ok() && document.has_definitions() {
                    verdict = homes.check_wire(slot, wire);
                }
                if let Err(error) = verdict {
                    let input = document[slot].kind.input(wire.input).name();
                    let written = node.wires.0.iter().map(|(name, _)| &**name).find(|name| *name == input);
                    return Err(self.error(written.unwrap_or_default(), error));
                }
            }
        }
        if let Some((reader, wire)) = document.fields().1 {
            return Err(self.error_on(reader, document.misplaced_field(reader, wire)));
        }
        match document.find_loop() {
            Some(ring) => Err(self.error_on(ring[0], document.loop_error("a result depends on itself", "→", &ring))),
            None => Ok(()),
        }
    }
}
