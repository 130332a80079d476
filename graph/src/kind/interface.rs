//! The ports that an instance gets from the parameters and outputs of its definition.

use super::{Input, Kind, ModuleUse, Output, PortId, Role, nesting_port, standard};
use crate::document::NodeRecord;
use crate::field::Takes;
use crate::{Error, Result, Type, Value};
use std::sync::Arc;

// The inputs that the kinds in these roles declare, in this order.
pub const MODULE: PortId = PortId::own(0);
pub const DEPTH: PortId = PortId::own(1);
const INSTANCE_INPUTS: [&str; 2] = ["module", "depth"];

/// The label of the parameter that a repeating modifier counts in.
pub const ITERATION: &str = "iteration";

pub const PATH: PortId = PortId::own(0);
pub const LINKED_MODULE: PortId = PortId::own(1);

pub const LABEL: PortId = PortId::own(0);
/// A parameter's default, or what an output gives.
pub const VALUE: PortId = PortId::own(2);
pub const IS_LIST: PortId = PortId::own(3);
pub const CHOICES: PortId = PortId::own(4);
pub const IN_PLACE: PortId = PortId::own(5);

#[derive(Clone, Default)]
pub struct Interface {
    inputs: Vec<Input>,
    outputs: Vec<Output>,
}

impl Interface {
    /// From the parameter and output nodes of one definition. Refused if a label cannot name a port.
    pub fn of<'a>(nodes: impl Iterator<Item = &'a NodeRecord>) -> Result<Self> {
        let instance = Role::Instance;
        let inputs = standard::inputs_of(&instance).iter().map(|port| standard::INPUTS[port.0 as usize].name());
        let outputs = standard::outputs_of(&instance).iter().map(|port| standard::OUTPUTS[port.0 as usize].name());
        let mut taken: rustc_hash::FxHashSet<Arc<str>> =
            inputs.chain(outputs).chain(INSTANCE_INPUTS).map(Arc::from).collect();
        let mut interface = Self::default();
        for node in nodes {
            let label = node.label();
            let refused = |why| Error::refused(format_args!("{}: {label:?} {why}", node.input_path(LABEL)));
            // A port is addressed as `node.port`.
            if label.contains(|c: char| c == '.' || c.is_control()) {
                return Err(refused("has a dot or a line break, so it cannot name a port"));
            }
            if nesting_port(&label).is_some() || !taken.insert(label.clone()) {
                return Err(refused("is already a port of this module's instances"));
            }
            interface.add(node, &label);
        }
        Ok(interface)
    }

    /// A modifier has no outputs from its module, and evaluates the fields that it is given itself.
    fn suit_to_modifier(&mut self, modifier: &Kind, usage: ModuleUse) {
        self.outputs.clear();
        if usage == ModuleUse::Repeats {
            let passed = self.inputs.iter().position(|input| input.value_type == Type::Geometry);
            self.inputs.drain(passed.map_or(0..0, |index| index..index + 1));
            self.inputs.retain(|input| input.name != ITERATION);
        }
        let mut taken = Vec::from_iter(modifier.inputs().chain(&self.inputs).map(|input| input.name.clone()));
        for input in &mut self.inputs {
            input.takes =
                if input.takes == Takes::Lifting && usage == ModuleUse::Copies { Takes::Field } else { Takes::Single };
            if modifier.inputs().any(|own| own.name == input.name) {
                while taken.contains(&input.name) {
                    input.name = format!("module_{}", input.name).into();
                }
                taken.push(input.name.clone());
            }
        }
    }

    fn add(&mut self, node: &NodeRecord, label: &str) {
        let (name, value_type, origin) = (label.to_owned().into(), node.input_type(VALUE), Some(node.id.clone()));
        if matches!(node.role(), Role::Parameter) {
            let mut input = Input::new("", "A parameter of its module.", false);
            (input.name, input.value_type, input.origin) = (name, value_type, origin);
            (input.default, input.unplaced) = (node.literal(VALUE), node.literal(IN_PLACE) != Value::Bool(true));
            input.takes = if value_type.lanes().is_some() { Takes::Lifting } else { Takes::Single };
            self.inputs.push(input);
        } else {
            let mut output = Output::new::<bool>("", "A value that its module gives.");
            (output.name, output.value_type, output.origin) = (name, value_type, origin);
            self.outputs.push(output);
        }
    }
}

impl Kind {
    /// The same kind of instance, with the ports of that interface in place of any that it had.
    pub(crate) fn fitted(self: &Arc<Self>, mut interface: Interface) -> Arc<Self> {
        let base = self.base();
        if let Some(usage) = base.uses_modules {
            interface.suit_to_modifier(base, usage);
        }
        let Interface { inputs, outputs } = interface;
        if inputs.is_empty() && outputs.is_empty() {
            return base.clone();
        }
        let own_inputs = base.own_inputs.iter().cloned().chain(inputs).collect();
        Arc::new(Self { own_inputs, own_outputs: outputs, base: Some(base.clone()), ..(**base).clone() })
    }

    pub(crate) fn base(self: &Arc<Self>) -> &Arc<Self> {
        self.base.as_ref().unwrap_or(self)
    }

    /// Whether both are one kind, with the same ports.
    pub(crate) fn is_like(self: &Arc<Self>, other: &Arc<Self>) -> bool {
        Arc::ptr_eq(self, other)
            || self.base.as_ref().zip(other.base.as_ref()).is_some_and(|(a, b)| Arc::ptr_eq(a, b))
                && (&self.own_inputs, &self.own_outputs) == (&other.own_inputs, &other.own_outputs)
    }
}
