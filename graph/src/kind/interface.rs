//! The ports that an instance gets from the parameters and outputs of its definition.

use super::{Input, Kind, ModuleUse, Output, Role, RoleInput, nesting_port, standard};
use crate::document::NodeRecord;
use crate::field::Takes;
use crate::{Error, Result, Type, Value};
use std::borrow::Cow;
use std::sync::Arc;

/// What an instance declares itself, so that no label can be one of these.
const INSTANCE_INPUTS: [&str; 2] = ["module", "depth"];

/// The label of the parameter that a modifier counts its passes in.
pub const ITERATION: &str = "iteration";

/// The label of the parameter that a simulation gives the seconds of one frame.
pub const TIMESTEP: &str = "timestep";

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
            let refused =
                |why| Error::refused(format_args!("{}: {label:?} {why}", node.input_path(node.port(RoleInput::Label))));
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
        if usage != ModuleUse::Copies {
            if let Some(passed) = self.inputs.iter().position(|input| input.value_type == Type::Geometry) {
                self.inputs.remove(passed);
            }
            self.inputs.retain(|input| input.name != ITERATION);
        }
        if usage == ModuleUse::Frames {
            self.inputs.retain(|input| input.name != TIMESTEP);
        }
        let mut taken = Vec::from_iter(modifier.inputs().chain(&self.inputs).map(|input| input.name.clone()));
        for input in &mut self.inputs {
            let takes_field = usage.takes_fields() && input.value_type.lanes().is_some();
            input.takes = if takes_field { Takes::Field } else { Takes::Single };
            if modifier.inputs().any(|own| own.name == input.name && !own.is_shadowable) {
                rename(input, "module_", &mut taken);
            }
        }
    }

    /// The inputs that a kind declares, then these. A shadowable one gives its name up to a parameter.
    fn inputs_after(&self, declared: &[Input]) -> Vec<Input> {
        let mut inputs = Vec::from_iter(declared.iter().chain(&self.inputs).cloned());
        let mut taken = Vec::from_iter(inputs.iter().map(|input| input.name.clone()));
        for input in &mut inputs {
            if input.is_shadowable && self.inputs.iter().any(|parameter| parameter.name == input.name) {
                rename(input, "own_", &mut taken);
            }
        }
        inputs
    }

    fn add(&mut self, node: &NodeRecord, label: &str) {
        let name = Cow::Owned(label.to_owned());
        let value_type = node.port_type();
        let origin = Some(node.id.clone());
        if matches!(node.role(), Role::Parameter) {
            let default = node.role_literal(RoleInput::Value);
            let description = match node.role_literal(RoleInput::Description) {
                Value::Text(text) if !text.trim().is_empty() => text.to_string().into(),
                _ => "A parameter of its module.".into(),
            };
            let mut input = Input::unchecked(name, description, value_type, default);
            if let Some((least, most)) = node.parameter_range() {
                input = input.within(least, most);
            }
            input.origin = origin;
            input.wirable = true;
            input.unplaced = node.role_literal(RoleInput::InPlace) != Value::Bool(true);
            input.takes = if value_type.field_lanes().is_some() { Takes::Lifting } else { Takes::Single };
            self.inputs.push(input);
        } else {
            let mut output = Output::of_type(name, "A value that its module gives.", value_type);
            output.origin = origin;
            self.outputs.push(output);
        }
    }
}

/// Puts `prefix` in front of an input's name, as often as it takes to find a free one.
fn rename(input: &mut Input, prefix: &str, taken: &mut Vec<Cow<'static, str>>) {
    while taken.contains(&input.name) {
        input.name = format!("{prefix}{}", input.name).into();
    }
    taken.push(input.name.clone());
}

impl Kind {
    /// The same kind of instance, with the ports of that interface in place of any that it had.
    pub(crate) fn fitted(self: &Arc<Self>, mut interface: Interface) -> Arc<Self> {
        let base = self.base();
        if let Some(usage) = base.uses_modules {
            interface.suit_to_modifier(base, usage);
        }
        if interface.inputs.is_empty() && interface.outputs.is_empty() {
            return base.clone();
        }
        let own_inputs = interface.inputs_after(&base.own_inputs);
        Arc::new(Self { own_inputs, own_outputs: interface.outputs, base: Some(base.clone()), ..(**base).clone() })
    }

    pub(crate) fn base(self: &Arc<Self>) -> &Arc<Self> {
        self.base.as_ref().unwrap_or(self)
    }

    /// Whether both are one kind, with the same ports.
    pub(crate) fn is_like(self: &Arc<Self>, other: &Arc<Self>) -> bool {
        Arc::ptr_eq(self, other)
            || self.base.as_ref().zip(other.base.as_ref()).is_some_and(|(a, b)| Arc::ptr_eq(a, b))
                && (&self.own_inputs, &self.own_outputs) == (&other.own_inputs, &other.own_outputs)
                && self.can_start_field() == other.can_start_field()
    }
}
