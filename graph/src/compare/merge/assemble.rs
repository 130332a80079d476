//! Making a document of the merged nodes, by the rules that the file's reader goes by.
//!
//! Where that stops at the first fault, this finds all of one stage, each with the parts that may have caused it.

use super::order::Held;
use super::{Cell, Merger};
use crate::compare::outline::{Entry, Id, Port};
use crate::document::{Change, Document, Homes, NodeRecord, ROOT, Slot, Swap, Wire};
use crate::kind::interface::Interface;
use crate::kind::{PortId, RoleInput};
use crate::{Error, Kind, Result, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// What keeps the merged nodes from being a document.
pub struct Fault {
    pub node: Id,
    pub cell: Cell,
    pub cause: Error,
    /// The parts to give up first, in that order.
    pub suspects: Vec<(Id, Cell)>,
}

impl Fault {
    fn new(node: &Id, cell: Cell, cause: Error) -> Self {
        Self { node: node.clone(), suspects: vec![(node.clone(), cell.clone())], cell, cause }
    }

    fn on_input(record: &NodeRecord, input: PortId, cause: Error) -> Self {
        Self::new(&record.id, Cell::Input(Port::of_input(&record.kind, input)), cause)
    }

    /// Named after the first of them.
    fn among(suspects: Vec<(Id, Cell)>, cause: Error) -> Self {
        let (node, cell) = suspects.first().cloned().unwrap_or((ROOT.into(), Cell::Node));
        Self { node, cell, cause, suspects }
    }
}

impl Merger<'_> {
    /// Every node that an entry needs must be there.
    pub(super) fn assemble(&self, held: &Held) -> Result<Document, Vec<Fault>> {
        let mut entries = Vec::from_iter(&self.entries);
        entries.sort_by_key(|(id, _)| &***id != ROOT);
        let slots = entries.iter().map(|(id, _)| *id).zip((0..).map(Slot)).collect();
        let mut assembly = Assembly { merger: self, entries, slots, faults: Vec::new() };
        assembly.document(held).ok_or(assembly.faults)
    }
}

struct Assembly<'a> {
    merger: &'a Merger<'a>,
    /// By slot.
    entries: Vec<(&'a Id, &'a Entry)>,
    slots: FxHashMap<&'a Id, Slot>,
    faults: Vec<Fault>,
}

impl Assembly<'_> {
    fn document(&mut self, held: &Held) -> Option<Document> {
        let mut records = self.bare_records(held);
        self.check_nesting(&records);
        self.proceed()?;
        let (instances, others): (Vec<_>, Vec<_>) =
            (0..records.len()).partition(|&index| records[index].kind.has_module_ports());
        for index in others {
            self.fill(&mut records[index], self.entries[index].1);
        }
        self.fit(&mut records, &instances)?;
        for index in instances {
            self.fill(&mut records[index], self.entries[index].1);
        }
        for index in 0..records.len() {
            records[index].wires = self.wires(&records, index);
        }
        let mut document = Document::from_records(records);
        self.check_wires(&document);
        self.proceed()?;
        self.check_fields(&mut document);
        self.check_loops(&document);
        self.proceed().map(|()| document)
    }

    fn proceed(&self) -> Option<()> {
        self.faults.is_empty().then_some(())
    }

    fn bare_records(&self, held: &Held) -> Vec<NodeRecord> {
        let mut used_outputs = BTreeMap::<&Id, BTreeSet<&str>>::new();
        for end in self.entries.iter().flat_map(|(_, entry)| &entry.inputs).flat_map(|(_, given)| &given.wires) {
            if self.entries[self.slots[&end.node].index()].1.is_unknown() {
                used_outputs.entry(&end.node).or_default().insert(self.merger.versions.name_of(&end.output));
            }
        }
        let record = |&(id, entry): &(&Id, &Entry)| NodeRecord {
            name: entry.name.clone(),
            canvas: entry.canvas,
            held: held.get(id).into_iter().flatten().map(|held| self.slots[held]).collect(),
            ..NodeRecord::new(id.clone(), self.kind_of(entry, used_outputs.remove(id).unwrap_or_default()))
        };
        self.entries.iter().map(record).collect()
    }

    /// With the ports that its formula names or, if it is unknown, that are used.
    fn kind_of(&self, entry: &Entry, mut used_outputs: BTreeSet<&str>) -> Arc<Kind> {
        let kind = entry.kind.base();
        if entry.is_unknown() {
            used_outputs.remove("object");
            let inputs = Vec::from_iter(entry.inputs.iter().map(|(port, _)| self.merger.versions.name_of(port)));
            let namesake = self.merger.comparison.kinds.find(kind.name()).map(|kind| &**kind);
            let outputs = Vec::from_iter(used_outputs);
            return Arc::new(Kind::unknown(kind.name(), &inputs, &outputs, namesake, kind.written_at));
        }
        named_kind(entry)
    }

    fn check_nesting(&mut self, records: &[NodeRecord]) {
        for holder in records.iter().filter(|record| !record.role().holds()) {
            for held in &holder.held {
                let cause = format_args!("`{}` is a {}, which holds nothing", holder.id, holder.kind.name());
                self.faults.push(Fault::new(&records[held.index()].id, Cell::Holder, Error::refused(cause)));
            }
        }
        // Each node is marked with the first one from which the way up came through it.
        let mut marks = vec![None; records.len()];
        let holder_of = |index: &usize| Some(self.slots[self.entries[*index].1.holder.as_ref()?].index());
        for start in 0..records.len() {
            let mut upward = std::iter::successors(Some(start), holder_of);
            let met = upward.find(|&index| marks[index].is_some() || marks[index].replace(start).is_some());
            let Some(met) = met.filter(|&met| marks[met] == Some(start)) else { continue };
            let above = std::iter::successors(holder_of(&met), holder_of).take_while(|&index| index != met);
            let ring = Vec::from_iter([met].into_iter().chain(above).map(|index| records[index].id.clone()));
            let ids = ring.iter().chain(ring.first()).map(|id| &**id);
            let cause = Error::refused(format_args!("a node holds itself: {}", Vec::from_iter(ids).join(" in ")));
            self.faults.push(Fault::among(ring.into_iter().map(|id| (id, Cell::Holder)).collect(), cause));
        }
    }

    fn find_input(&self, record: &NodeRecord, port: &Port) -> Result<PortId> {
        let kind = &record.kind;
        let found = kind.input_ids().find(|&input| match port {
            Port::Named(name) if !kind.has_module_ports() => kind.input(input).name() == &**name,
            _ => Port::of_input(kind, input) == *port,
        });
        let name = self.merger.versions.name_of(port);
        found.ok_or_else(|| Error::refused(format_args!("`{}` has no input `{name}`", record.id)))
    }

    fn find_output(&self, record: &NodeRecord, port: &Port) -> Result<PortId> {
        let name = self.merger.versions.name_of(port);
        let found = record.kind.output_ids().find(|&output| {
            let output = record.kind.output(output);
            output.origin.as_ref() == port.origin() && (output.origin.is_some() || output.name() == name)
        });
        found.ok_or_else(|| Error::refused(format_args!("`{}` has no output `{name}`", record.id)))
    }

    fn fill(&mut self, record: &mut NodeRecord, entry: &Entry) {
        let mut literals = Vec::new();
        for (port, given) in &entry.inputs {
            match self.find_input(record, port) {
                Ok(input) => literals.extend(given.literal.clone().map(|literal| (input, literal))),
                Err(cause) => self.faults.push(Fault::new(&record.id, Cell::Input(port.clone()), cause)),
            }
        }
        let admit = |record: &NodeRecord, input, literal: Value| {
            let admitted = if entry.is_unknown() { Ok(Some(literal)) } else { record.admit(input, literal) };
            Ok(admitted.unwrap_or_else(|cause| {
                self.faults.push(Fault::on_input(record, input, cause));
                None
            }))
        };
        record.fill(literals, admit).expect("a literal that is refused is left out");
    }

    /// Gives each instance the ports of its definition.
    fn fit(&mut self, records: &mut [NodeRecord], instances: &[usize]) -> Option<()> {
        if !records.iter().any(|record| record.role().is_definition()) {
            return Some(());
        }
        let tree = Document::from_records(records.to_vec());
        let mut interfaces = FxHashMap::default();
        for definition in tree.definitions() {
            match tree.interface(definition) {
                Ok(interface) => drop(interfaces.insert(definition, interface)),
                Err(cause) => self.faults.push(Fault::among(mislabelled(&tree, definition), cause)),
            }
        }
        self.proceed()?;
        let mut kinds = FxHashMap::default();
        for &index in instances {
            let entry = self.entries[index].1;
            let Some(end) = entry.given(&entry.port(RoleInput::Module)).wires.first() else { continue };
            let definition = self.slots[&end.node];
            if let Some(interface) = interfaces.get(&definition) {
                let kind = &mut records[index].kind;
                let fitted = kinds.entry((definition, Arc::as_ptr(kind)));
                *kind = fitted.or_insert_with(|| kind.fitted(interface.clone())).clone();
            }
        }
        Some(())
    }

    fn wires(&mut self, records: &[NodeRecord], index: usize) -> Vec<Wire> {
        let record = &records[index];
        let mut wires = Vec::new();
        for (port, given) in self.entries[index].1.inputs.iter().filter(|(_, given)| !given.wires.is_empty()) {
            let Ok(input) = self.find_input(record, port) else { continue };
            if given.wires.len() > 1 && !record.takes_several(input) {
                self.faults.push(Fault::on_input(record, input, Error::refused("it takes one wire")));
            }
            for end in &given.wires {
                let from = self.slots[&end.node];
                match self.find_output(&records[from.index()], &end.output) {
                    Ok(output) => wires.push(Wire { input, from, output }),
                    Err(cause) => self.faults.push(Fault::on_input(record, input, cause)),
                }
            }
        }
        wires.sort_by_key(|wire| wire.input);
        wires
    }

    fn check_wires(&mut self, document: &Document) {
        let mut homes = Homes::new(document);
        for (slot, record) in document.iter() {
            for &wire in &record.wires {
                if let Err(cause) = document.check_wire(slot, wire).and_then(|()| homes.check_wire(slot, wire)) {
                    self.faults.push(Fault::on_input(record, wire.input, cause));
                }
            }
        }
    }

    fn check_fields(&mut self, document: &mut Document) {
        // A formula that the reader has made a failed node on either side stays one.
        let versions = self.merger.versions;
        let has_failed = |entry: &Entry| entry.kind.can_start_field() != named_kind(entry).can_start_field();
        for (id, _) in self.entries.iter().filter(|(_, entry)| entry.kind.naming.is_some()) {
            if versions.ours.get(id).into_iter().chain(versions.theirs.get(id)).any(has_failed) {
                let slot = self.slots[id];
                document.make(&mut Change { slot, part: Swap::Kind(document[slot].kind.without_elements()) });
            }
        }
        if let Some((reader, wire)) = document.fields().1 {
            self.faults.push(Fault::on_input(&document[reader], wire.input, document.misplaced_field(reader, wire)));
        }
    }

    fn check_loops(&mut self, document: &Document) {
        let Some(ring) = document.find_loop() else { return };
        let mut wired = Vec::new();
        let mut nested = Vec::new();
        for &[from, to] in ring.array_windows() {
            let reader = &document[to];
            for wire in reader.wires.iter().filter(|wire| wire.from == from) {
                wired.push((reader.id.clone(), Cell::Input(Port::of_input(&reader.kind, wire.input))));
            }
            for (held, holder) in [(from, to), (to, from)] {
                if document.holder(held) == Some(holder) {
                    nested.push((document[held].id.clone(), Cell::Holder));
                }
            }
        }
        wired.sort_by(|a, b| a.0.cmp(&b.0));
        let cause = document.loop_error("a result depends on itself", "→", &ring);
        self.faults.push(Fault::among([wired, nested].concat(), cause));
    }
}

/// With the inputs that its text names, if its kind has such a text.
fn named_kind(entry: &Entry) -> Arc<Kind> {
    let kind = entry.kind.base();
    let Some(naming) = kind.naming_input() else { return kind.clone() };
    let given = entry.given(&Port::Named(naming.name().into()));
    if !given.wires.is_empty() {
        return kind.clone();
    }
    kind.named_by(given.literal.as_ref().unwrap_or(naming.default()).to::<String>().as_deref())
}

/// The labels of a definition that cannot name a port, and then the places of their nodes.
fn mislabelled(tree: &Document, definition: Slot) -> Vec<(Id, Cell)> {
    let mut nodes = Vec::from_iter(tree.port_nodes(definition).map(|slot| &tree[slot]));
    let mut seen = FxHashSet::default();
    let repeated = FxHashSet::from_iter(nodes.iter().map(|node| node.label()).filter(|own| !seen.insert(own.clone())));
    nodes.retain(|node| repeated.contains(&node.label()) || Interface::of([*node].into_iter()).is_err());
    let label = |node: &NodeRecord| Cell::Input(Port::of_input(&node.kind, node.port(RoleInput::Label)));
    let labels = nodes.iter().map(|node| (node.id.clone(), label(node)));
    labels.chain(nodes.iter().map(|node| (node.id.clone(), Cell::Holder))).collect()
}
