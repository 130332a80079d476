//! Keeping the ports of instances in step with their definitions, and those of a formula with its text, within the
//! command that changes either.

use super::Edit;
use crate::document::{Change, Document, Homes, Slot, Swap, Wire};
use crate::file::Links;
use crate::kind::{PortId, RoleInput};
use crate::{Error, Kind, Result};
use std::collections::{BTreeMap, BTreeSet};
use std::mem::take;
use std::sync::Arc;

/// What the changes so far have left to do.
#[derive(Default)]
pub struct Refits {
    libraries: BTreeSet<Slot>,
    definitions: BTreeSet<Slot>,
    instances: BTreeSet<Slot>,
    /// Nodes whose text may name other inputs now.
    renamed: BTreeSet<Slot>,
    /// Nodes whose wires may now leave a definition. They are judged when the edit ends, like loops.
    rewired: Vec<Slot>,
    moved: Vec<Slot>,
    has_rewired: bool,
}

impl Refits {
    /// Takes note of a change that has just been made.
    pub fn note(&mut self, document: &Document, &Change { slot, ref part }: &Change) {
        let Some(node) = document.get(slot) else { return };
        if matches!(part, Swap::Literal(port, _) | Swap::Wires { port, .. } if node.is_named_by(*port)) {
            self.renamed.insert(slot);
        }
        match part {
            // A copy may lack the wire that its original has its text from.
            Swap::Node(_) if node.kind.naming.is_some() => {
                self.renamed.insert(slot);
            }
            Swap::Kind(_) if node.kind.can_start_field() => self.has_rewired = true,
            Swap::Node(_) if node.kind.links => self.relink(slot),
            Swap::Literal(port, _) if node.kind.links && port.own_index().is_some() => self.relink(slot),
            Swap::Literal(..) if node.role().makes_port() => self.definitions.extend(document.home(slot)),
            Swap::Node(_) if node.kind.has_module_ports() => {
                self.instances.insert(slot);
            }
            Swap::Wires { port, .. } => {
                self.has_rewired = true;
                if *port == node.port(RoleInput::Module) {
                    self.instances.insert(slot);
                }
                if document.has_definitions() {
                    self.rewired.push(slot);
                }
            }
            Swap::Held { at, count, nodes } if document.has_definitions() => {
                self.note_nesting(document, slot, nodes.iter().chain(node.held.range(*at..at + count)).copied());
            }
            _ => {}
        }
    }

    fn note_nesting(&mut self, document: &Document, holder: Slot, moved: impl Iterator<Item = Slot>) {
        // Most are new leaves, which spare the way up from their holder.
        let matters = |&slot: &Slot| {
            let node = &document[slot];
            node.role().makes_port() || !node.held.is_empty() || !node.wires.is_empty() || document.feeds_any(slot)
        };
        let moved = Vec::from_iter(moved.filter(matters));
        if moved.is_empty() {
            return;
        }
        let Some(home) = document.home(holder) else { return };
        let own = moved.iter().filter(|&&top| !document[top].role().is_definition());
        if own.flat_map(|&top| document.own_subtree(top)).any(|slot| document[slot].role().makes_port()) {
            self.definitions.insert(home);
        }
        self.moved.extend(moved);
    }

    pub fn relink(&mut self, library: Slot) {
        self.libraries.insert(library);
    }

    /// Refuses a wire that leaves a definition, or takes a field where a single value is needed.
    pub fn check_wires(&mut self, document: &Document) -> Result<()> {
        if take(&mut self.has_rewired) {
            document.check_fields()?;
        }
        let mut homes = Homes::new(document);
        let is_alive = |slot: &Slot| document.get(*slot).is_some();
        let moved = BTreeSet::from_iter(take(&mut self.moved).into_iter().filter(is_alive));
        let beneath = |&top: &Slot| {
            document.subtree_entering(top, |slot| slot == top || !moved.contains(&slot)).collect::<Vec<_>>()
        };
        let moved = Vec::from_iter(moved.iter().flat_map(beneath));
        let readers = take(&mut self.rewired).into_iter().filter(is_alive).chain(moved.iter().copied());
        let entering = BTreeSet::from_iter(readers).into_iter();
        let entering = entering.flat_map(|slot| document[slot].wires.iter().map(move |&wire| (slot, wire)));
        let leaving = moved.iter().flat_map(|&slot| document.wires_from(slot));
        entering.chain(leaving).try_for_each(|(reader, wire)| homes.check_wire(reader, wire))
    }
}

impl Edit<'_> {
    pub(super) fn refit(&mut self) -> Result<()> {
        if !self.refits.libraries.is_empty() {
            let kinds = self.scene.kinds().clone();
            let host = self.scene.host().clone();
            let mut links = Links::new(&kinds, &host);
            while let Some(library) = self.refits.libraries.pop_first() {
                if self.document().get(library).is_some_and(|node| node.kind.links) {
                    self.mirror_ports(library, &mut links);
                }
            }
        }
        // One that is refused stays in the set, and is found sound once the command has been rolled back.
        while let Some(&definition) = self.refits.definitions.first() {
            if self.document().get(definition).is_some_and(|node| node.role().is_definition()) {
                self.refit_instances_of(definition)?;
            }
            self.refits.definitions.remove(&definition);
        }
        while let Some(&instance) = self.refits.instances.first() {
            if self.document().get(instance).is_some_and(|node| node.kind.has_module_ports()) {
                self.give_ports(instance, self.kind_for(instance)?, false)?;
            }
            self.refits.instances.remove(&instance);
        }
        while let Some(slot) = self.refits.renamed.pop_first() {
            if let Some(node) = self.document().get(slot) {
                self.give_ports(slot, node.named_kind(), false)?;
            }
        }
        Ok(())
    }

    fn refit_instances_of(&mut self, definition: Slot) -> Result<()> {
        let interface = self.document().interface(definition)?;
        let document = self.document();
        let instances =
            document.instances_of(definition).filter(|&instance| document.called_by(instance) == Some(definition));
        let instances = Vec::from_iter(instances);
        let is_local = !document[definition].kind.links;
        let mut kinds = BTreeMap::new();
        for instance in instances {
            let is_new = self.refits.instances.remove(&instance);
            let base = self.document()[instance].kind.base();
            let kind = kinds.entry(Arc::as_ptr(base)).or_insert_with(|| base.fitted(interface.clone())).clone();
            self.give_ports(instance, kind, is_local && !is_new)?;
        }
        Ok(())
    }

    /// The instances of one definition share their kind.
    fn kind_for(&self, instance: Slot) -> Result<Arc<Kind>> {
        let document = self.document();
        let mut others = document.called_by(instance).into_iter().flat_map(|called| document.instances_of(called));
        let is_alike = |other: Slot| {
            Arc::ptr_eq(document[other].kind.base(), document[instance].kind.base())
                && document.called_by(other) == document.called_by(instance)
        };
        let fitted = others.find(|&other| !self.refits.instances.contains(&other) && is_alike(other));
        fitted.map_or_else(|| document.fitting_kind(instance), |other| Ok(document[other].kind.clone()))
    }

    /// Values and wires follow a port's parameter, or else its label. `is_strict` refuses to drop a wire for its type.
    fn give_ports(&mut self, slot: Slot, kind: Arc<Kind>, is_strict: bool) -> Result<()> {
        let old = self.document()[slot].clone();
        if old.kind.is_like(&kind) {
            return Ok(());
        }
        let inputs = |kind: &'_ Kind| {
            Vec::from_iter(kind.own_inputs.iter().map(|port| (port.origin.clone(), port.name.clone())))
        };
        let outputs = |kind: &'_ Kind| {
            Vec::from_iter(kind.own_outputs.iter().map(|port| (port.origin.clone(), port.name.clone())))
        };
        let inputs = successors(&inputs(&old.kind), &inputs(&kind));
        let outputs = successors(&outputs(&old.kind), &outputs(&kind));
        let given = Vec::from_iter(
            old.kind.own_input_ids().zip(inputs).filter(|(port, _)| old.kind.input(*port).origin.is_some()),
        );
        let is_derived = |output: PortId| old.kind.output(output).origin.is_some();
        let leaving = self.document().wires_from(slot).filter(|(_, wire)| is_derived(wire.output));
        let readers = BTreeSet::from_iter(leaving.map(|(reader, wire)| (reader, wire.input)));
        let readers =
            readers.into_iter().map(|(reader, port)| (reader, port, self.document()[reader].wires_into(port).to_vec()));
        let mut wired = Vec::from_iter(
            readers.filter(|(reader, port, _)| *reader != slot || old.kind.input(*port).origin.is_none()),
        );
        for &(reader, port, _) in &wired {
            self.rewire(reader, port, Vec::clear);
        }
        for &(port, successor) in &given {
            self.rewire(slot, port, Vec::clear);
            self.store(slot, port, None);
            wired.extend(successor.map(|successor| (slot, successor, old.wires_into(port).to_vec())));
        }
        self.make(slot, Swap::Kind(kind));
        for (port, successor) in given {
            if let Some((literal, successor)) = old.stored_literal(port).zip(successor) {
                self.store(
                    slot,
                    successor,
                    self.document()[slot].admit(successor, literal.clone()).unwrap_or_default(),
                );
            }
        }
        for (reader, input, wires) in wired {
            let output_of = |wire: &Wire| match wire.output.own_index() {
                Some(index) if wire.from == slot && is_derived(wire.output) => outputs[index],
                _ => Some(wire.output),
            };
            let wires = wires.iter().filter_map(|wire| Some(Wire { input, from: wire.from, output: output_of(wire)? }));
            let wires = self.those_that_fit(reader, wires.collect(), is_strict)?;
            self.rewire(reader, input, |own| *own = wires);
        }
        Ok(())
    }

    fn those_that_fit(&self, reader: Slot, mut wires: Vec<Wire>, is_strict: bool) -> Result<Vec<Wire>> {
        let document = self.document();
        let mut misfit = None;
        wires.retain(|&wire| document.check_wire(reader, wire).map_err(|error| misfit = Some(error)).is_ok());
        if let [first, _, ..] = wires[..]
            && !document[reader].takes_several(first.input)
        {
            misfit =
                Some(Error::mistyped(format_args!("{} has several wires", document[reader].input_path(first.input))));
            wires.truncate(1);
        }
        match misfit {
            Some(error) if is_strict => Err(error),
            _ => Ok(wires),
        }
    }
}

/// For each old port, as (origin, name), the new one that takes over from it.
fn successors<Origin: PartialEq, Name: PartialEq>(
    old: &[(Origin, Name)],
    new: &[(Origin, Name)],
) -> Vec<Option<PortId>> {
    let successor = |(origin, name): &(Origin, Name)| {
        let is_newcomer = |port: &(Origin, Name)| old.iter().all(|before| before.0 != port.0);
        let by_label = || new.iter().position(|port| port.1 == *name && is_newcomer(port));
        new.iter().position(|port| port.0 == *origin).or_else(by_label).map(PortId::own)
    };
    old.iter().map(successor).collect()
}
