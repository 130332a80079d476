//! Duplicate, copy and paste.

use super::Edit;
use crate::document::{Document, NodeRecord, ROOT, Slot, Swap, Wire};
use crate::kind::RoleInput;
use crate::{Error, Kind, Result, Scene, Value, file};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

/// In copied text, the Group that holds what the copied nodes are wired from.
const SOURCES: &str = "(wired from)";
/// Every path can be written relative to this, in any window.
const ANYWHERE: &str = "/";

/// Records by the slots that they have in their own document.
type Records = Vec<(Slot, NodeRecord)>;

fn find_tops(document: &Document, nodes: &[Arc<str>]) -> Result<Vec<Slot>> {
    let tops = nodes.iter().map(|node| document.find(node)).collect::<Result<Vec<_>>>()?;
    if tops.contains(&Slot::ROOT) { Err(Error::refused("the scene itself cannot be copied")) } else { Ok(tops) }
}

fn subtrees(document: &Document, tops: &[Slot]) -> Records {
    tops.iter().flat_map(|&top| document.subtree(top)).map(|slot| (slot, document[slot].clone())).collect()
}

/// Adds what the records are wired from, and returns the slots of that. Only a definition brings what it holds.
///
/// `follow` says which sources are added, and whose wires are followed in turn.
fn add_sources(document: &Document, records: &mut Records, mut follow: impl FnMut(Slot) -> Option<bool>) -> Vec<Slot> {
    let mut known: FxHashSet<Slot> = records.iter().map(|(slot, _)| *slot).collect();
    let mut next = 0;
    let mut sources = Vec::new();
    while let Some((_, record)) = records.get(next) {
        for from in Vec::from_iter(record.wires.iter().map(|wire| wire.from)) {
            if !known.insert(from) {
                continue;
            }
            let Some(has_wires) = follow(from) else { continue };
            sources.push(from);
            if document[from].role().is_definition() {
                let inside = document.subtree(from).skip(1).filter(|&slot| known.insert(slot));
                let inside = Vec::from_iter([from].into_iter().chain(inside));
                let is_inside = FxHashSet::from_iter(inside.iter().copied());
                for slot in inside {
                    let mut record = document[slot].clone();
                    record.held.retain(|held| is_inside.contains(held));
                    records.push((slot, record));
                }
            } else {
                // An instance has its ports through its wire.
                let mut record = NodeRecord { held: Default::default(), ..document[from].clone() };
                record.wires.retain(|wire| has_wires || document[from].calls_by(*wire));
                records.push((from, record));
            }
        }
        next += 1;
    }
    sources
}

impl Scene {
    /// The text of a scene file with those nodes, none of which may hold another, and what they are wired from.
    pub fn copy(&self, nodes: &[Arc<str>]) -> Result<String> {
        let document = &self.document;
        let tops = find_tops(document, nodes)?;
        let mut records = subtrees(document, &tops);
        let follow = |slot| if slot == Slot::ROOT { None } else { Some(!document[slot].role().holds()) };
        let wired_from = add_sources(document, &mut records, follow);

        let slots: FxHashMap<Slot, Slot> = records.iter().map(|(slot, _)| *slot).zip((1..).map(Slot)).collect();
        let mut root = NodeRecord::new(ROOT.into(), Kind::root().clone());
        root.held = tops.iter().map(|top| slots[top]).collect();
        let mut sources = None;
        if !wired_from.is_empty() {
            let group = sources.insert(NodeRecord::new(SOURCES.into(), self.kinds().group()?.clone()));
            group.held = wired_from.iter().map(|slot| slots[slot]).collect();
            root.held.push_back(Slot(records.len() as u32 + 1));
        }
        let renumbered = records.into_iter().map(|(_, mut record)| {
            for held in &mut record.held {
                *held = slots[held];
            }
            record.wires.retain(|wire| slots.contains_key(&wire.from));
            for wire in &mut record.wires {
                wire.from = slots[&wire.from];
            }
            record
        });
        let document = Document::from_records([root].into_iter().chain(renumbered).chain(sources).collect());
        file::write(&document, Path::new(ANYWHERE), self.host())
    }
}

impl Edit<'_> {
    /// Puts a copy of each node directly after it, wired from the same nodes. Returns the ids of the copies.
    pub fn duplicate(&mut self, nodes: &[Arc<str>]) -> Result<Vec<Arc<str>>> {
        let tops = find_tops(self.document(), nodes)?;
        for &top in &tops {
            self.check_unlinked(self.document().holder(top))?;
        }
        self.all_or_nothing(|edit| Ok(edit.duplicate_slots(&tops)))
    }

    fn duplicate_slots(&mut self, tops: &[Slot]) -> Vec<Arc<str>> {
        let slots = self.graft(subtrees(self.document(), tops), Some);
        // The copy of a parameter is a port of the same module, and goes by its id there.
        let beside = tops.iter().map(|top| slots[top]).filter(|&top| !self.document()[top].role().is_definition());
        for slot in Vec::from_iter(beside.flat_map(|top| self.document().port_nodes(top))) {
            self.store(slot, self.document()[slot].port(RoleInput::Label), None);
        }
        for holder in BTreeSet::from_iter(tops.iter().filter_map(|&top| self.document().holder(top))) {
            // One change for each holder, from its first copied node to its last.
            let held = &self.document()[holder].held;
            let is_copied = |slot: &Slot| slots.contains_key(slot);
            let Some((at, last)) = held.iter().position(is_copied).zip(held.iter().rposition(is_copied)) else {
                continue;
            };
            // In a module, neighbours act on each other, so they are copied as one run.
            let is_ordered = self.document()[holder].role().is_definition();
            let stretch = Vec::from_iter(held.range(at..=last).copied());
            let runs = stretch.chunk_by(|a, b| is_ordered && is_copied(a) && is_copied(b));
            let nodes =
                runs.flat_map(|run| run.iter().chain(run.iter().filter_map(|slot| slots.get(slot)))).copied().collect();
            self.make(holder, Swap::Held { at, count: last + 1 - at, nodes });
        }
        tops.iter().map(|top| self.document()[slots[top]].id.clone()).collect()
    }

    /// Adds the nodes of copied text, or of any scene file, to the root. Returns the ids of the outermost.
    ///
    /// They are wired from the same nodes if this scene has those. Otherwise value nodes and modules come along.
    pub fn paste(&mut self, text: &str) -> Result<Vec<Arc<str>>> {
        let source = file::read(text, Path::new(ANYWHERE), self.scene.kinds(), self.scene.host())?;
        let mut tops =
            Vec::from_iter(source[Slot::ROOT].held.iter().copied().filter(|&top| &*source[top].id != SOURCES));
        let mut records = subtrees(&source, &tops);
        let mut present = FxHashMap::default();
        let brought = add_sources(&source, &mut records, |slot| {
            let is_alike = |own: &Slot| self.document()[*own].kind.is_like(&source[slot].kind);
            if let Some(own) = self.document().slot_of(&source[slot].id).filter(is_alike) {
                present.insert(slot, own);
                return None;
            }
            if source[slot].role().has_content() { None } else { Some(true) }
        });
        tops.splice(0..0, brought);

        self.all_or_nothing(|edit| {
            let slots = edit.graft(records, |slot| present.get(&slot).copied());
            for &slot in slots.values() {
                edit.document()[slot].wires.iter().try_for_each(|&wire| edit.document().check_wire(slot, wire))?;
            }
            let tops = Vec::from_iter(tops.iter().map(|top| slots[top]));
            edit.attach(Slot::ROOT, edit.document()[Slot::ROOT].held.len(), tops.clone());
            Ok(tops.iter().map(|&top| edit.document()[top].id.clone()).collect())
        })
    }
}

/// The display names in a document, so that a copy can be told from its original.
struct Names {
    taken: FxHashSet<Arc<str>>,
    /// The last number that was tried after each stem.
    counts: FxHashMap<String, u64>,
}

impl Names {
    fn of(document: &Document) -> Self {
        Self {
            taken: document.iter().filter_map(|(_, record)| record.name.clone()).collect(),
            counts: Default::default(),
        }
    }

    /// After "wheel" comes "wheel 2", and after "finger_1", "finger_2".
    fn free(&mut self, name: &Arc<str>) -> Arc<str> {
        let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
        let stem = if stem.len() < name.len() { stem.into() } else { format!("{name} ") };
        let count = self.counts.entry(stem.clone()).or_insert(1);
        let mut free = name.clone();
        while self.taken.contains(&free) {
            *count += 1;
            free = format!("{stem}{count}").into();
        }
        free
    }
}

impl Edit<'_> {
    /// Makes a node of each record, and returns their slots. `outside` finds the other nodes that wires leave.
    fn graft(&mut self, records: Records, outside: impl Fn(Slot) -> Option<Slot>) -> FxHashMap<Slot, Slot> {
        let mut slots = FxHashMap::default();
        let mut names = Names::of(self.document());
        for (former, record) in &records {
            let numbered =
                record.id.rsplit_once('_').filter(|(stem, number)| !stem.is_empty() && number.parse::<u64>().is_ok());
            let stem = match numbered {
                Some((stem, _)) if self.document().slot_of(&record.id).is_some() => stem,
                _ => &record.id,
            };
            let slot = self.document().vacant_slot();
            let id = self.free_id(stem).into();
            let bare = NodeRecord {
                id,
                name: record.name.as_ref().map(|name| names.free(name)),
                wires: Vec::new(),
                held: Default::default(),
                ..record.clone()
            };
            self.make(slot, Swap::Node(Some(Box::new(bare))));
            // A port that went by its id keeps that name in the copy of its module.
            if record.role().makes_port() && self.document()[slot].label() != record.label() {
                self.store(slot, self.document()[slot].port(RoleInput::Label), Some(Value::Text(record.label())));
            }
            slots.insert(*former, slot);
        }
        self.rename_in_copies(&records, &slots);
        let bones = records.iter().filter(|(_, record)| record.kind.is_bone);
        let bones = FxHashMap::from_iter(
            bones.map(|(former, record)| (&*record.id, self.document()[slots[former]].id.to_string())),
        );
        for (former, record) in &records {
            let mut bindings = record.bindings();
            if !bindings.is_empty() {
                for binding in &mut bindings {
                    if let Some(copy) = bones.get(&*binding.bone) {
                        binding.bone.clone_from(copy);
                    }
                }
                self.store(slots[former], record.port(RoleInput::Bindings), Some(bindings.into()));
            }
            if !record.held.is_empty() {
                self.attach(slots[former], 0, record.held.iter().map(|held| slots[held]).collect());
            }
            for wire in &record.wires {
                if let Some(from) = slots.get(&wire.from).copied().or_else(|| outside(wire.from)) {
                    self.rewire(slots[former], wire.input, |wires| wires.push(Wire { from, ..*wire }));
                }
            }
        }
        slots
    }

    /// Makes the inputs that [name nodes](crate::Input::naming_nodes) name their copies.
    fn rename_in_copies(&mut self, records: &Records, slots: &FxHashMap<Slot, Slot>) {
        let mut copies = FxHashMap::default();
        for (former, record) in records {
            for (port, literal) in record.literals.iter().filter(|(port, _)| record.kind.input(*port).names_nodes) {
                if copies.is_empty() {
                    copies
                        .extend(records.iter().map(|(slot, own)| (&*own.id, self.document()[slots[slot]].id.clone())));
                }
                self.store(slots[former], *port, Some(renamed(literal, &copies)));
            }
        }
    }
}

pub fn renamed(value: &Value, copies: &FxHashMap<&str, Arc<str>>) -> Value {
    match value {
        Value::List(items) => Value::List(items.iter().map(|item| renamed(item, copies)).collect()),
        Value::Text(text) => {
            let id = if copies.contains_key(&**text) { text } else { text.rsplit_once('.').map_or("", |(id, _)| id) };
            copies.get(id).map_or(value.clone(), |copy| format!("{copy}{}", &text[id.len()..]).into())
        }
        _ => value.clone(),
    }
}
