//! Reading inputs and outputs, and running value nodes on them.

use super::attempt::Attempt;
use super::context::{Context, ContextId, Entered};
use super::job::confine;
use super::key::{Facet, Facts, Outcome};
use crate::document::{Slot, Wire};
use crate::kind::{FPS, PortId, Role, Surroundings, standard};
use crate::{Error, Moment, PortType, Result, Type, Value};

impl Attempt<'_> {
    /// The value of an input: what its wires bring, or else its literal.
    pub fn input(&mut self, slot: Slot, port: PortId) -> Value {
        self.input_in(self.key.context, slot, port, slot)
    }

    pub fn input_as<T: PortType + Default>(&mut self, slot: Slot, port: PortId) -> T {
        self.input(slot, port).to().unwrap_or_default()
    }

    /// Wired geometry arrives in the space of `reader`.
    fn input_in(&mut self, context: ContextId, slot: Slot, port: PortId, reader: Slot) -> Value {
        self.watch(slot, Facts::of_input(port));
        let node = &self.document[slot];
        if node.is_wired(port) { self.wired_input(context, slot, port, reader) } else { node.literal(port) }
    }

    fn wired_input(&mut self, context: ContextId, slot: Slot, port: PortId, reader: Slot) -> Value {
        let node = &self.document[slot];
        let wanted = node.input_type(port);
        // Long chains are of plain numbers, which need none of what follows.
        if let (ContextId::ROOT, Type::Float, [wire]) = (context, wanted, node.wires_into(port))
            && wire.output.own_index().is_some()
            && let Some(&Value::Float(number)) = self.read_in(context, wire.from, Facet::Own).value()
        {
            return Value::Float(number);
        }
        let longest = self.settings.longest_list();
        let mut carried = node.wires_into(port).iter().map(|wire| self.carried(context, slot, *wire, reader));
        let Type::List(item) = wanted else {
            // An input whose source failed falls back to its literal, so that the error stays on that source.
            let value = carried.next().flatten();
            // Only what a library or a repeated module gives can be a field without the document knowing.
            if matches!(value, Some(Value::Field(_))) && !node.kind.input(port).takes_fields() {
                self.note(slot, true, self.document.misplaced_field(slot, node.wires_into(port)[0]));
                return node.literal(port);
            }
            return value.and_then(|value| wanted.receive(value)).unwrap_or_else(|| node.literal(port));
        };
        let mut items = Vec::new();
        for value in carried {
            match value.and_then(|value| wanted.convert(value).ok()) {
                Some(Value::List(list)) => items.extend_from_slice(&list),
                _ => items.push(item.zero()),
            }
            if let Err(error) = crate::within_limit(items.len() as u64, longest) {
                self.note(slot, true, error.at(format_args!("the list in `{}`", node.kind.input(port).name)));
                return node.literal(port);
            }
        }
        Value::List(items.into())
    }

    fn carried(&mut self, context: ContextId, slot: Slot, wire: Wire, reader: Slot) -> Option<Value> {
        let node = &self.document[slot];
        let source_context = self.context_of(context, wire.from)?;
        if !matches!(node.input_type(wire.input).item(), Type::Geometry) {
            return self.output_in(source_context, wire.from, wire.output);
        }
        let output = if wire.output == standard::OBJECT { standard::GEOMETRY } else { wire.output };
        if !node.reads_placed(wire.input) {
            return self.output_in(source_context, wire.from, output);
        }
        let own_space = match output {
            standard::GEOMETRY => Value::Geometry(self.read_in(source_context, wire.from, Facet::Gathered).geometry()),
            _ => self.output_in(source_context, wire.from, output)?,
        };
        let Some(matrix) = self.relative((source_context, wire.from), (context, reader)) else {
            self.note(
                slot,
                true,
                format_args!("`{}` is collapsed, so no geometry fits its space", self.document[reader].id),
            );
            return None;
        };
        let place = |value: &Value| Some(Value::Geometry(value.to::<crate::Geometry>()?.placed(matrix)));
        match &own_space {
            Value::List(items) => items.iter().map(place).collect::<Option<_>>().map(Value::List),
            single => place(single),
        }
    }

    /// A wire that enters a module brings a value from outside it, as that is where the instance stands.
    pub fn context_of(&mut self, context: ContextId, source: Slot) -> Option<ContextId> {
        let Context { entered: Some(entered), frame } = self.cache.contexts[context].clone() else {
            return Some(context);
        };
        let missing = self.trace.missing.len();
        let home = self.read_in(ContextId::ROOT, source, Facet::Home).node();
        (self.trace.missing.len() == missing).then_some(())?;
        Some(match Entered::find(Some(&entered), home) {
            Some(found) if found.definition == entered.definition => context,
            outer => self.cache.contexts.intern(Context { entered: outer.cloned(), frame }),
        })
    }

    /// `None` if the node failed.
    pub fn output_in(&mut self, context: ContextId, slot: Slot, port: PortId) -> Option<Value> {
        let node = &self.document[slot];
        Some(match port {
            standard::OBJECT => Value::Object(node.id.clone()),
            standard::WORLD => self.read_in(context, slot, Facet::World).matrix().into(),
            standard::HANDLE => self.read_in(context, slot, Facet::Handle).matrix().into(),
            standard::GEOMETRY => {
                let gathered = self.read_in(context, slot, Facet::Gathered).geometry();
                // A pivoted modifier's placement is its effect, which its output includes.
                let effect = node.role().is_pivoted().then(|| self.read_in(context, slot, Facet::Local).matrix());
                gathered.placed(effect.unwrap_or_default()).into()
            }
            _ if matches!(node.role(), Role::Instance) => {
                self.read_in(context, slot, Facet::Result(port)).value()?.clone()
            }
            _ => match self.read_in(context, slot, Facet::Own).value()? {
                Value::List(several) if node.kind.own_outputs.len() > 1 => several[port.own_index()?].clone(),
                only => only.clone(),
            },
        })
    }

    /// Appends the inputs that a node's kind declares. Fails if a wire brings a value that is out of range.
    pub fn read_arguments(&mut self, slot: Slot, reader: Slot, arguments: &mut Vec<Value>) -> Result<()> {
        let (node, mut in_range) = (&self.document[slot], Ok(()));
        self.watch(slot, Facts::OWN);
        for (port, input) in node.kind.own_input_ids().zip(&node.kind.own_inputs) {
            if input.lazy {
                arguments.push(port.0.into());
            } else if !node.is_wired(port) {
                arguments.push(node.literal(port));
            } else {
                let value = self.wired_input(self.key.context, slot, port, reader);
                in_range = in_range.and_then(|()| input.check_range(&value));
                arguments.push(value);
            }
        }
        in_range
    }

    pub fn arguments(&mut self, slot: Slot, reader: Slot) -> Result<Vec<Value>> {
        let mut arguments = Vec::new();
        self.read_arguments(slot, reader, &mut arguments).map(|()| arguments)
    }

    pub fn compute_own(&mut self) -> Option<Outcome> {
        let (slot, kind) = (self.key.slot, &self.node().kind);
        match kind.role {
            Role::Unknown => return Some(self.fail(&self.settings.registry.why_unknown(kind))),
            Role::Instance => return self.compute_call(),
            Role::Parameter => return self.compute_parameter(),
            Role::Output => return self.compute_output(),
            Role::Definition if kind.links => return Some(self.compute_link()),
            Role::Element(_) => self.warn_of_stray_element(),
            Role::Fixture(_) if self.home_around(slot).is_some() => {
                self.note(slot, false, "instances draw geometry only, so this does nothing inside a module");
            }
            _ => {}
        }
        let mut arguments = std::mem::take(&mut self.trace.arguments);
        // A field is evaluated on any object, so it takes geometry in the space of the world.
        let in_range = self.read_arguments(slot, if kind.lift.is_some() { Slot::ROOT } else { slot }, &mut arguments);
        let result = self.ready().map(|()| in_range.and_then(|()| confine(|| self.run_body(&arguments))));
        arguments.clear();
        self.trace.arguments = arguments;
        Some(result?.unwrap_or_else(|error| self.fail(&error)))
    }

    fn run_body(&mut self, arguments: &[Value]) -> Result<Outcome> {
        match self.node().kind.role {
            Role::Fixture(body) => Ok(Outcome::Fixture(Box::new(body(arguments)?))),
            Role::Element(body) => Ok(body(arguments)?.into()),
            Role::Value(body) => {
                self.trace.ran += 1;
                let has_field = || arguments.iter().any(|argument| matches!(argument, Value::Field(_)));
                let value = match self.node().kind.lift.filter(|lift| !lift.has_singles || has_field()) {
                    Some(lift) => self.run_lifted(lift, arguments)?,
                    None => body(arguments, &mut Moment(self))?,
                };
                let value = Some(value).filter(Value::is_finite);
                value.map(Outcome::Value).ok_or_else(|| Error::refused("the result is not a finite number"))
            }
            _ => Ok(Outcome::Nothing),
        }
    }

    pub fn compute_home(&mut self) -> Outcome {
        match self.holder(self.key.slot) {
            _ if self.node().role().is_definition() => Outcome::Node(self.key.slot),
            Some(holder) => self.read(holder, Facet::Home).clone(),
            None => Outcome::Nothing,
        }
    }
}

impl Surroundings for Attempt<'_> {
    fn frame(&mut self) -> f64 {
        self.trace.timed = true;
        self.context().frame.map(f64::from_bits).unwrap_or_else(|| {
            self.watch(Slot::ROOT, Facts::FRAME);
            self.settings.frame
        })
    }

    fn fps(&mut self) -> f64 {
        self.watch(Slot::ROOT, Facts::OWN);
        self.settings.fps.unwrap_or_else(|| self.input_as(Slot::ROOT, FPS))
    }

    fn lazy(&mut self, port: PortId, frame: Option<f64>) -> Option<Value> {
        let (slot, was_timed) = (self.key.slot, self.trace.timed);
        let then = frame.map(|frame| Context { frame: Some((frame + 0.0).to_bits()), ..self.context().clone() });
        let context = then.map_or(self.key.context, |then| self.cache.contexts.intern(then));
        let value = self.input_in(context, slot, port, slot);
        if frame.is_some() {
            self.trace.timed = was_timed;
        }
        self.ready().and(self.node().kind.input(port).check_range(&value).ok()).map(|()| value)
    }

    fn warn(&mut self, message: String) {
        self.note(self.key.slot, false, message);
    }
}
