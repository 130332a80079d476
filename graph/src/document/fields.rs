//! Which outputs are fields, judged from the wires without evaluating anything.
//!
//! Marks spread along wires from the nodes that make fields, until no new output gets one.

use super::{Document, NodeRecord, Slot, Wire};
use crate::field::Takes;
use crate::kind::{PortId, Role};
use crate::{Error, Result};
use rustc_hash::FxHashSet;

/// An output that is a field, and whether it is one only for instances that pass a field in.
type Mark = (Slot, PortId, bool);

type Outputs = FxHashSet<(Slot, PortId)>;

impl NodeRecord {
    /// Whether its outputs are fields whatever is wired to it.
    pub fn makes_field(&self) -> bool {
        let is_implicit = |port| self.kind.input(port).implicit.is_some() && !self.is_wired(port);
        self.kind.lift.is_some_and(|lift| lift.reads_elements || self.kind.own_input_ids().any(is_implicit))
    }
}

impl Document {
    /// The outputs that are fields, and the first wire that takes one where a single value is needed.
    pub fn fields(&self) -> (Outputs, Option<(Slot, Wire)>) {
        self.fields_from(self.lifted.iter().copied())
    }

    /// The same, of the fields that start at those nodes.
    pub fn fields_from(&self, starts: impl Iterator<Item = Slot>) -> (Outputs, Option<(Slot, Wire)>) {
        let all_of = |slot: Slot, is_passed| self[slot].kind.own_output_ids().map(move |port| (slot, port, is_passed));
        let sources = starts.filter(|&slot| self[slot].makes_field());
        let mut waiting: Vec<Mark> = sources.flat_map(|slot| all_of(slot, false)).collect();
        let mut marks = FxHashSet::default();
        let mut misfit = None;
        // The instances that pass a field in, and the outputs that such a field reaches.
        let mut passing = FxHashSet::default();
        let mut reached = FxHashSet::default();
        while let Some(mark @ (slot, output, is_passed)) = waiting.pop() {
            let is_new = marks.insert(mark);
            for (reader, wire) in self.wires_from(slot).filter(|(_, wire)| is_new && wire.output == output) {
                let node = &self[reader];
                let input = self[reader].kind.input(wire.input);
                match (input.takes, node.role()) {
                    (Takes::Field, _) | (_, Role::Unknown) => {}
                    (Takes::Single, _) => misfit = misfit.or(Some((reader, wire))),
                    (Takes::Lifting, Role::Instance) => {
                        passing.insert((reader, is_passed));
                        if let Some(parameter) = input.origin.as_ref().and_then(|id| self.slot_of(id)) {
                            waiting.extend(all_of(parameter, true));
                        }
                        // What a library does with it is not known here.
                        let is_linked = self.called_by(reader).is_some_and(|module| self[module].kind.links);
                        if is_linked {
                            waiting.extend(all_of(reader, is_passed));
                        }
                    }
                    (Takes::Lifting, Role::Output) if is_passed => {
                        reached.insert(reader);
                    }
                    (Takes::Lifting, Role::Output) => {
                        let instances = self.home(reader).into_iter().flat_map(|home| self.instances_of(home));
                        waiting.extend(
                            instances
                                .filter_map(|instance| Some((instance, self.output_from(instance, reader)?, false))),
                        );
                    }
                    (Takes::Lifting, _) => waiting.extend(all_of(reader, is_passed)),
                }
            }
            if waiting.is_empty() {
                let pairs = passing.iter().flat_map(|&passed| reached.iter().map(move |&output| (passed, output)));
                let given = pairs.filter_map(|((instance, is_passed), output)| {
                    Some((instance, self.output_from(instance, output)?, is_passed))
                });
                waiting.extend(given.filter(|mark| !marks.contains(mark)));
            }
        }
        (marks.into_iter().map(|(slot, output, _)| (slot, output)).collect(), misfit)
    }

    fn output_from(&self, instance: Slot, output: Slot) -> Option<PortId> {
        self[instance]
            .kind
            .own_outputs
            .iter()
            .position(|port| port.origin.as_ref() == Some(&self[output].id))
            .map(PortId::own)
    }

    pub fn check_fields(&self) -> Result<()> {
        self.fields().1.map_or(Ok(()), |(reader, wire)| Err(self.misplaced_field(reader, wire)))
    }

    pub fn misplaced_field(&self, reader: Slot, wire: Wire) -> Error {
        let output = self[wire.from].output_path(wire.output);
        let input = self[reader].input_path(wire.input);
        Error::mistyped(format_args!(
            "{output} gives a field, but {input} takes a single {}",
            self[reader].input_type(wire.input)
        ))
    }
}
