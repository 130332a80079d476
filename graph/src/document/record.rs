//! Everything that is stored of one node.

use super::Slot;

use crate::kind::standard::{self, PivotMode};
use crate::kind::{PortId, Role, RoleInput, check_within};
use crate::{Kind, Result, Type, TypeName, Value};
use std::collections::VecDeque;
use std::sync::Arc;

#[derive(Clone, Debug)]
pub struct NodeRecord {
    pub id: Arc<str>,
    pub kind: Arc<Kind>,
    pub name: Option<Arc<str>>,
    pub canvas: Option<[f32; 2]>,
    /// The inputs that differ from their defaults, sorted by port.
    pub literals: Vec<(PortId, Value)>,
    /// Sorted by input; the wires into one list input keep their order.
    pub wires: Vec<Wire>,
    /// The only record of nesting.
    pub held: VecDeque<Slot>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Wire {
    pub input: PortId,
    pub from: Slot,
    pub output: PortId,
}

impl NodeRecord {
    pub fn new(id: Arc<str>, kind: Arc<Kind>) -> Self {
        Self { id, kind, name: None, canvas: None, literals: Vec::new(), wires: Vec::new(), held: VecDeque::new() }
    }

    pub fn role(&self) -> &Role {
        &self.kind.role
    }

    /// The input that the runtime reads for that purpose.
    pub fn port(&self, purpose: RoleInput) -> PortId {
        self.kind.port(purpose)
    }

    /// The type of the port that a parameter or an output makes.
    pub fn port_type(&self) -> Type {
        self.input_type(self.port(RoleInput::Value))
    }

    /// The name of the port that a parameter or an output makes: its label, or else its id.
    pub fn label(&self) -> Arc<str> {
        match self.stored_literal(self.port(RoleInput::Label)) {
            Some(Value::Text(label)) if !label.trim().is_empty() => label.trim().into(),
            _ => self.id.clone(),
        }
    }

    /// Whether its own outputs give what it was given, which for a reference is no more than an id.
    pub fn passes_values_on(&self) -> bool {
        matches!(self.role(), Role::Parameter | Role::Instance) || self.kind.type_chooser().is_some()
    }

    /// `id.input`, for messages.
    pub fn input_path(&self, port: PortId) -> String {
        format!("{}.{}", self.id, self.kind.input(port).name)
    }

    /// `id.output`, for messages and files.
    pub fn output_path(&self, port: PortId) -> String {
        format!("{}.{}", self.id, self.kind.output(port).name)
    }

    pub fn stored_literal(&self, port: PortId) -> Option<&Value> {
        self.literals.iter().find(|(own, _)| *own == port).map(|(_, value)| value)
    }

    pub fn default(&self, port: PortId) -> Value {
        let input = self.kind.input(port);
        if matches!(input.value_type, Type::Any) { self.input_type(port).zero() } else { input.default.clone() }
    }

    pub fn literal(&self, port: PortId) -> Value {
        self.stored_literal(port).cloned().unwrap_or_else(|| self.default(port))
    }

    /// That of the input that the runtime reads for that purpose.
    pub fn role_literal(&self, purpose: RoleInput) -> Value {
        self.literal(self.port(purpose))
    }

    /// What to store for a value given to an input: nothing, if it is the default.
    ///
    /// An instance keeps whatever it is given for a parameter, since that default and that range can change.
    pub fn admit(&self, port: PortId, value: Value) -> Result<Option<Value>> {
        let value = self.input_type(port).convert(value)?;
        value.check_literal()?;
        let input = self.kind.input(port);
        if input.origin.is_some() {
            return Ok(Some(value));
        }
        input.check_range(&value)?;
        Ok(if value == self.default(port) { None } else { Some(value) })
    }

    /// The least and the most that a parameter allows, if it has either.
    pub fn parameter_range(&self) -> Option<(f64, f64)> {
        let bound = |purpose| self.stored_literal(self.port(purpose)).and_then(Value::to::<f64>);
        let least = bound(RoleInput::Min);
        let most = bound(RoleInput::Max);
        least.or(most)?;
        Some((least.unwrap_or(f64::NEG_INFINITY), most.unwrap_or(f64::INFINITY)))
    }

    /// Refuses a value outside the range of the parameter that this input is, or is the default of.
    ///
    /// A literal that a narrower range leaves outside is kept, and fails the parameter.
    pub fn check_parameter_range(&self, port: PortId, value: &Value) -> Result<()> {
        match self.parameter_range() {
            Some(range) if port == self.port(RoleInput::Value) => check_within(&self.label(), value, range),
            _ if self.kind.input(port).origin.is_some() => self.kind.input(port).check_range(value),
            _ => Ok(()),
        }
    }

    /// Stores the literals of a new node, as `admit` turns what was given into them.
    pub fn fill<T>(
        &mut self,
        mut given: Vec<(PortId, T)>,
        mut admit: impl FnMut(&Self, PortId, T) -> Result<Option<Value>>,
    ) -> Result<()> {
        given.sort_by_key(|(port, _)| !self.kind.is_typed_by(*port));
        self.literals.reserve_exact(given.len());
        for (port, given) in given {
            let value = admit(self, port, given)?;
            self.literals.retain(|(own, _)| *own != port);
            if let Some(value) = value {
                self.literals.push((port, value));
            }
        }
        self.literals.sort_by_key(|(port, _)| *port);
        Ok(())
    }

    pub fn wires_into(&self, port: PortId) -> &[Wire] {
        &self.wires[self.wire_range(port)]
    }

    pub fn wire_range(&self, port: PortId) -> std::ops::Range<usize> {
        self.wires.partition_point(|wire| wire.input < port)..self.wires.partition_point(|wire| wire.input <= port)
    }

    pub fn takes_several(&self, port: PortId) -> bool {
        matches!(self.input_type(port), Type::List(_) | Type::Any)
    }

    pub fn is_wired(&self, port: PortId) -> bool {
        self.wires.iter().any(|wire| wire.input == port)
    }

    /// Whether an input has a wire, or a literal other than its default.
    pub fn is_given(&self, port: PortId) -> bool {
        self.is_wired(port) || self.stored_literal(port).is_some()
    }

    pub fn input_type(&self, port: PortId) -> Type {
        self.resolve(self.kind.input(port).value_type)
    }

    pub fn output_type(&self, port: PortId) -> Type {
        self.resolve(self.kind.output(port).value_type)
    }

    fn resolve(&self, declared: Type) -> Type {
        match declared {
            Type::Any => self.chosen_type().unwrap_or(declared),
            Type::List(Type::Any) => self.chosen_type().map_or(declared, Type::list_of),
            _ => declared,
        }
    }

    fn chosen_type(&self) -> Option<Type> {
        let mut chosen = Type::from(self.literal(self.kind.type_chooser()?).to::<TypeName>()?);
        if self.role().makes_port() {
            if let (Type::Text, Some(Value::Text(names))) = (chosen, self.stored_literal(self.port(RoleInput::Choices)))
            {
                chosen = Type::choice_between_commas(names).unwrap_or(chosen);
            }
            if self.role_literal(RoleInput::IsList) == Value::Bool(true) {
                chosen = Type::list_of(chosen);
            }
        }
        Some(chosen)
    }

    /// `None` unless the node is pivoted.
    pub fn pivot_mode(&self) -> Option<PivotMode> {
        if self.role().is_pivoted() { self.literal(standard::PIVOT_MODE).to() } else { None }
    }

    /// Whether the input takes wired geometry where it stands in the world.
    pub fn reads_placed(&self, port: PortId) -> bool {
        let restores = |own: PortId| self.kind.input(own).restores_placements && self.literal(own) == Value::Bool(true);
        matches!(self.input_type(port).item(), Type::Geometry)
            && (!self.kind.input(port).unplaced || self.kind.own_input_ids().any(restores))
    }

    /// Whether it takes unplaced geometry with the local matrix of its source.
    pub fn reads_locals(&self) -> bool {
        self.switch_for_locals().is_some_and(|port| self.literal(port) == Value::Bool(true))
    }

    /// The input that says so, if it has one.
    pub fn switch_for_locals(&self) -> Option<PortId> {
        self.kind.own_input_ids().find(|&port| self.kind.input(port).restores_locals)
    }

    /// Whether its results depend on where it stands.
    pub fn reads_own_place(&self) -> bool {
        self.wires.iter().any(|wire| self.reads_placed(wire.input))
    }
}

impl PartialEq for NodeRecord {
    fn eq(&self, other: &Self) -> bool {
        self.kind.is_like(&other.kind)
            && (&self.id, &self.name, self.canvas) == (&other.id, &other.name, other.canvas)
            && (&self.literals, &self.wires, &self.held) == (&other.literals, &other.wires, &other.held)
    }
}
