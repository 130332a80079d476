//! A library holds copies of its module's parameters and outputs, so that its instances keep their ports without it.

use super::Edit;
use crate::document::{NodeRecord, Slot, Swap};
use crate::file::Links;
use crate::kind::Role;
use crate::{Error, Result};
use std::sync::Arc;

impl Edit<'_> {
    /// Brings those copies up to date. They stay as they are if the module cannot be read.
    pub(super) fn mirror_ports(&mut self, library: Slot, links: &mut Links) {
        let Ok(wanted) = links.ports(&self.document()[library]) else { return };
        let mut former = Vec::from(self.document()[library].held.clone());
        let mut claim = |is_it: &dyn Fn(&NodeRecord) -> bool| {
            former.iter().position(|&slot| is_it(&self.document()[slot])).map(|index| former.remove(index))
        };
        let by_id = Vec::from_iter(
            wanted.iter().map(|port| claim(&|own| own.id == port.id && Arc::ptr_eq(&own.kind, &port.kind))),
        );
        let by_label = |(port, found): (&NodeRecord, Option<Slot>)| {
            found.or_else(|| claim(&|own| own.label() == port.label() && Arc::ptr_eq(&own.kind, &port.kind)))
        };
        let found = Vec::from_iter(wanted.iter().zip(by_id).map(by_label));
        let mut held =
            Vec::from_iter(wanted.iter().zip(found).map(|(port, slot)| self.mirror_port(library, port, slot)));
        // What the module has lost stays for as long as an instance has a value or a wire on it.
        let is_free = |own: &NodeRecord| wanted.iter().all(|port| port.label() != own.label());
        let (kept, gone): (Vec<_>, Vec<_>) =
            former.into_iter().partition(|&slot| is_free(&self.document()[slot]) && self.is_in_use(library, slot));
        held.extend(kept);
        if self.document()[library].held != held {
            self.make(library, Swap::Held { at: 0, count: self.document()[library].held.len(), nodes: held });
        }
        for slot in gone {
            self.delete(slot);
        }
    }

    fn mirror_port(&mut self, library: Slot, port: &NodeRecord, slot: Option<Slot>) -> Slot {
        let Some(slot) = slot else {
            let slot = self.document().vacant_slot();
            let id = self.free_id(&port.id).into();
            self.make(slot, Swap::Node(Some(Box::new(NodeRecord { id, ..port.clone() }))));
            return slot;
        };
        let before = self.document()[slot].port_type();
        let now = port.port_type();
        let still_fits = if matches!(port.role(), Role::Parameter) { now.accepts(before) } else { before.accepts(now) };
        // Another type would cost the instances their values and wires. Evaluating warns of it instead.
        if still_fits || !self.is_in_use(library, slot) {
            for input in port.kind.own_input_ids() {
                self.store(slot, input, port.stored_literal(input).cloned());
            }
        }
        slot
    }

    fn is_in_use(&self, library: Slot, port_node: Slot) -> bool {
        let document = self.document();
        let origin = Some(&self.document()[port_node].id);
        document.instances_of(library).any(|instance| {
            let node = &document[instance];
            match document[port_node].role() {
                Role::Parameter => node
                    .kind
                    .own_input_ids()
                    .any(|port| node.kind.input(port).origin.as_ref() == origin && node.is_given(port)),
                _ => document
                    .wires_from(instance)
                    .any(|(_, wire)| node.kind.output(wire.output).origin.as_ref() == origin),
            }
        })
    }

    /// Refuses to change what a library holds.
    pub(super) fn check_unlinked(&self, holder: Option<Slot>) -> Result<()> {
        match holder.map(|holder| &self.document()[holder]).filter(|holder| holder.kind.links) {
            Some(library) => {
                Err(Error::refused(format_args!("`{}` is linked; edit its module in its own file", library.id)))
            }
            None => Ok(()),
        }
    }
}
