//! Reading inputs and outputs, and running value nodes on them.

use crate::document::{NodeRecord, Slot, Wire};
use crate::eval::engine::{ContextId, Facts, Query, confine};
use crate::eval::facets::{Facet, Outcome};
use crate::eval::loops::{Of, Part, Rules};
use crate::kind::standard::PivotMode;
use crate::kind::{PortId, Role, RoleInput, ValueContext, standard};
use crate::{Error, Geometry, Host, Moment, PortType, Result, Type, Value, within_limit};
use glam::DAffine3;

/// Geometry that arrives where it stands is taken into the reader's space.
pub fn declare_reads(node: &NodeRecord, rules: &mut Rules) {
    if node.reads_own_place() {
        rules.add(Part::Own, Of::Itself, Part::World);
    }
}

/// The part that a wire into this input feeds, if any result reads it.
pub fn fed_by(node: &NodeRecord, input: PortId) -> Option<Part> {
    match input {
        // Nothing is known of what such a node would read.
        _ if matches!(node.role(), Role::Unknown) => None,
        standard::VISIBLE => Some(Part::Shown),
        standard::MATERIAL => Some(Part::Content),
        standard::ENABLED => Some(Part::Enabled),
        standard::PIVOT if node.pivot_mode() == Some(PivotMode::Custom) => Some(Part::Pivot),
        standard::PIVOT => None,
        _ if input.own_index().is_some() => Some(Part::Own),
        _ => Some(Part::Placement),
    }
}

/// What an ordinary wire carries, as [`Query::output_in`] reads it. A placed one also reads where its source stands.
pub fn carried_by(source: &NodeRecord, reader: &NodeRecord, wire: Wire, is_placed: bool) -> &'static [Part] {
    let with_world: &[Part] = match wire.output {
        standard::OBJECT | standard::GEOMETRY if source.role().is_pivoted() || reader.reads_locals() => {
            &[Part::Content, Part::Local, Part::World]
        }
        standard::OBJECT | standard::GEOMETRY => &[Part::Content, Part::World],
        standard::WORLD => return &[Part::World],
        standard::HANDLE => &[Part::Handle, Part::World],
        _ if matches!(source.role(), Role::Instance) => &[Part::Results, Part::World],
        _ => &[Part::Own, Part::World],
    };
    if is_placed { with_world } else { &with_world[..with_world.len() - 1] }
}

impl Query<'_> {
    /// The value of an input: what its wires bring, or else its literal.
    pub fn input(&mut self, slot: Slot, port: PortId) -> Value {
        self.input_in(self.key.context, slot, port, slot)
    }

    pub fn input_as<T: PortType + Default>(&mut self, slot: Slot, port: PortId) -> T {
        self.input(slot, port).to().unwrap_or_default()
    }

    pub fn role_input<T: PortType + Default>(&mut self, slot: Slot, purpose: RoleInput) -> T {
        self.input_as(slot, self.document[slot].port(purpose))
    }

    /// Wired geometry arrives in the space of `reader`.
    fn input_in(&mut self, context: ContextId, slot: Slot, port: PortId, reader: Slot) -> Value {
        self.watch(slot, Facts::of_input(port));
        let node = &self.document[slot];
        if node.is_wired(port) {
            self.wired_input(context, slot, port, reader)
        } else {
            self.with_current_images(slot, node.literal(port))
        }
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
                self.error(slot, self.document.misplaced_field(slot, node.wires_into(port)[0]));
                return node.literal(port);
            }
            let is_weight = node.kind.input(port).takes_weights() && !matches!(value, Some(Value::Text(_)));
            let wanted = if is_weight { Type::Float } else { wanted };
            return value.and_then(|value| wanted.receive(value)).unwrap_or_else(|| node.literal(port));
        };
        let mut items = Vec::new();
        for value in carried {
            match value.and_then(|value| wanted.convert(value).ok()) {
                Some(Value::List(list)) if node.wires_into(port).len() == 1 && list.len() as u64 <= longest => {
                    return Value::List(list);
                }
                Some(Value::List(list)) => items.extend_from_slice(&list),
                _ => items.push(item.zero()),
            }
            if let Err(error) = within_limit(items.len() as u64, longest) {
                self.error(slot, error.at(format_args!("the list in `{}`", node.kind.input(port).name)));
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
            if output == standard::GEOMETRY && node.reads_locals() {
                let gathered = self.read_in(source_context, wire.from, Facet::Gathered).geometry();
                return Some(gathered.placed(self.local_in(source_context, wire.from)).into());
            }
            return self.output_in(source_context, wire.from, output);
        }
        let own_space = match output {
            standard::GEOMETRY => {
                let mut gathered = self.read_in(source_context, wire.from, Facet::Gathered).geometry();
                if node.kind.reads_materials {
                    gathered = gathered.painted(self.read_in(source_context, wire.from, Facet::Scope).scope().material);
                }
                Value::Geometry(gathered)
            }
            _ => self.output_in(source_context, wire.from, output)?,
        };
        let Some(matrix) = self.relative((source_context, wire.from), (context, reader)) else {
            self.error(
                slot,
                format_args!("`{}` is collapsed, so no geometry fits its space", self.document[reader].id),
            );
            return None;
        };
        let place = |value: &Value| Some(Value::Geometry(value.to::<Geometry>()?.placed(matrix)));
        match &own_space {
            Value::List(items) => items.iter().map(place).collect::<Option<_>>().map(Value::List),
            single => place(single),
        }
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
                let effect = if node.role().is_pivoted() {
                    self.read_in(context, slot, Facet::Local).matrix()
                } else {
                    DAffine3::IDENTITY
                };
                gathered.placed(effect).into()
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
        let node = &self.document[slot];
        let mut in_range = Ok(());
        self.watch(slot, Facts::OWN);
        for (port, input) in node.kind.own_input_ids().zip(&node.kind.own_inputs) {
            if input.lazy {
                arguments.push(port.0.into());
            } else if !node.is_wired(port) {
                arguments.push(self.with_current_images(slot, node.literal(port)));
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
        let slot = self.key.slot;
        let kind = &self.node().kind;
        match kind.role {
            Role::Unknown => return Some(self.fail(&self.settings.registry.why_unknown(kind))),
            Role::Instance => return self.compute_call(),
            Role::Parameter => return self.compute_parameter(),
            Role::Output => return self.compute_output(),
            Role::Definition if kind.links => return Some(self.compute_link()),
            Role::Element(_) => self.warn_of_stray_element(),
            Role::CameraOrLight(_) if self.home_around(slot).is_some() => {
                self.warn(slot, "instances draw geometry only, so this does nothing inside a module");
            }
            _ => {}
        }
        let mut arguments = std::mem::take(&mut self.dependencies.arguments);
        // A field is evaluated on any object, so it takes geometry in the space of the world.
        let in_range = self.read_arguments(slot, if kind.lift.is_some() { Slot::ROOT } else { slot }, &mut arguments);
        self.dependencies.files.note_paths_among(&arguments, &self.settings.host);
        let result = self.ready().map(|()| in_range.and_then(|()| confine(|| self.run_body(&arguments))));
        if let Some(files) = self.dependencies.files.take() {
            self.cache.facets.follow_files(slot, files);
        }
        arguments.clear();
        self.dependencies.arguments = arguments;
        Some(result?.unwrap_or_else(|error| self.fail(&error)))
    }

    fn run_body(&mut self, arguments: &[Value]) -> Result<Outcome> {
        match self.node().kind.role {
            Role::CameraOrLight(body) => Ok(Outcome::CameraOrLight(Box::new(body(arguments)?))),
            Role::Element(body) => Ok(body(arguments)?.into()),
            Role::Value(body) => {
                self.dependencies.ran += 1;
                let has_field = || arguments.iter().any(|argument| matches!(argument, Value::Field(_)));
                let node = self.node();
                let moment = &mut Moment(self, arguments);
                let value = match node.kind.lift {
                    Some(lift) if !lift.has_singles || lift.reads_elements || has_field() => {
                        lift.run(node, arguments, moment)?
                    }
                    _ => body(arguments, moment)?,
                };
                if node.kind.naming.is_some() {
                    self.warn_of_open_names();
                }
                if !value.is_finite() {
                    return Err(Error::refused("the result is not a finite number"));
                }
                Ok(Outcome::Value(value))
            }
            _ => Ok(Outcome::Nothing),
        }
    }

    /// A name that is neither set nor wired may well be misspelt.
    #[cold]
    fn warn_of_open_names(&mut self) {
        let node = self.node();
        let open = node.named_inputs().into_iter().flatten().filter(|&port| !node.is_given(port));
        let names = Vec::from_iter(open.map(|port| node.kind.input(port).name()));
        let Some(listed) = crate::some_names(&names) else { return };
        let (are, count) = if names.len() == 1 { ("is", "counts") } else { ("are", "count") };
        self.warn(self.key.slot, format!("{listed} {are} neither set nor wired, and {count} as 0"));
    }
}

impl ValueContext for Query<'_> {
    fn node(&self) -> &NodeRecord {
        Query::node(self)
    }

    fn host(&self) -> &Host {
        self.dependencies.files.watching(&self.settings.host)
    }

    fn frame(&mut self) -> f64 {
        Query::frame(self)
    }

    fn fps(&mut self) -> f64 {
        self.watch(Slot::ROOT, Facts::OWN);
        self.settings.fps.unwrap_or_else(|| self.role_input(Slot::ROOT, RoleInput::Fps))
    }

    fn lazy(&mut self, port: PortId, frame: Option<f64>) -> Option<Value> {
        let slot = self.key.slot;
        let value = match frame {
            None => self.input(slot, port),
            Some(frame) => {
                // What is read at a given frame does not change with the current one.
                let was_timed = self.dependencies.timed;
                let then = self.context().clone().at(frame);
                let then = self.cache.contexts.intern(then);
                let value = self.input_in(then, slot, port, slot);
                self.dependencies.timed = was_timed;
                value
            }
        };
        self.ready()?;
        self.node().kind.input(port).check_range(&value).ok()?;
        Some(value)
    }

    fn warn(&mut self, message: String) {
        Query::warn(self, self.key.slot, message);
    }
}
