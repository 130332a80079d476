//! Instances: what each passes to its definition, and what it gets back.
//!
//! An instance's own result is a [`Call`]. Its definition's nodes are then read in the context of that invocation.

mod elements;
mod limits;

pub use elements::ElementState;

use crate::Value;
use crate::document::{NodeRecord, Slot, Wire};
use crate::eval::Evaluator;
use crate::eval::engine::{Context, ContextId, Facts, Invocation, Query, State};
use crate::eval::facets::{Facet, ObjectResult, Outcome};
use crate::eval::loops::{Of, Part, Rules};
use crate::kind::{PortId, Role, RoleInput};
use std::sync::Arc;

/// An instance reads what its definition draws and gives, and that reads what it holds.
pub fn declare_reads(node: &NodeRecord, rules: &mut Rules) {
    let role = node.role();
    if role.has_content() {
        rules.add(Part::Shown, Of::EachHeld, Part::Shown);
        rules.add(Part::Given, Of::EachHeld, Part::Given);
    }
    match role {
        Role::Output => rules.add(Part::Given, Of::Itself, Part::Own),
        Role::Element(_) => rules.add(Part::Effect, Of::Itself, Part::Own),
        Role::Definition => {
            rules.add(Part::World, Of::EachHeld, Part::Effect);
            rules.add(Part::Drawing, Of::Itself, Part::World);
            rules.add(Part::Drawing, Of::Itself, Part::Content);
            rules.add(Part::Drawing, Of::EachHeld, Part::Content);
            rules.add(Part::Drawing, Of::EachHeld, Part::Local);
            rules.add(Part::Drawing, Of::EachHeld, Part::Shown);
            rules.add(Part::Results, Of::EachHeld, Part::Given);
        }
        Role::Instance => {
            rules.add(Part::Content, Of::Called, Part::Drawing);
            rules.add(Part::Results, Of::Called, Part::Results);
            rules.add(Part::Results, Of::Itself, Part::Own);
        }
        _ => {}
    }
}

/// An instance's `module` wire carries nothing: it only says which definition is [`Of::Called`].
pub fn carried_by(reader: &NodeRecord, wire: Wire) -> Option<&'static [Part]> {
    if matches!(reader.role(), Role::Instance) && reader.calls_by(wire) { Some(&[]) } else { None }
}

/// What an instance draws. Without arguments it shares the results that its definition has by itself.
#[derive(Clone, PartialEq, Eq)]
pub struct Call {
    pub definition: Slot,
    /// For a library, its `levels` are the `depth` to pass on.
    pub invocation: Option<Arc<Invocation>>,
}

impl Call {
    /// Whether both pass the same contents.
    pub fn equals(&self, other: &Self) -> bool {
        let invocations = self.invocation.as_ref().zip(other.invocation.as_ref());
        self == other || invocations.is_some_and(|(a, b)| a.matches(b, Value::eq))
    }
}

impl Evaluator {
    /// Each definition that is drawn, with every way in which it is invoked at the current frame.
    pub fn calls(&self) -> Vec<Call> {
        let current = self.cache.all().filter(|memo| memo.key.facet == Facet::Contents && memo.state == State::Fresh);
        let contexts = current.map(|memo| (memo.key.slot, &self.cache.contexts[memo.key.context]));
        let now = contexts.filter(|(_, context)| context.frame.is_none());
        now.map(|(definition, context)| Call { definition, invocation: context.invocation.clone() }).collect()
    }
}

impl Query<'_> {
    pub fn compute_home(&mut self) -> Outcome {
        match self.holder(self.key.slot) {
            _ if self.node().role().is_definition() => Outcome::Node(self.key.slot),
            Some(holder) => self.read(holder, Facet::Home).clone(),
            None => Outcome::Nothing,
        }
    }

    /// The context to read a wire's source in. A Number outside a module has one value, whatever the instance passes.
    pub fn context_of(&mut self, context: ContextId, source: Slot) -> Option<ContextId> {
        let Context { invocation: Some(invocation), frame } = self.cache.contexts[context].clone() else {
            return Some(context);
        };
        let home = self.if_ready(|query| query.read_in(ContextId::ROOT, source, Facet::Home).node())?;
        Some(match Invocation::find(Some(&invocation), home) {
            Some(found) if found.callee == invocation.callee => context,
            outer => self.cache.contexts.intern(Context { invocation: outer.cloned(), frame }),
        })
    }

    pub fn compute_recursions(&mut self) -> Outcome {
        self.watch(Slot::ROOT, Facts::CALLS);
        Outcome::Recursions(Arc::new(self.document.recursions()))
    }

    /// The definition that a node stands in.
    pub fn home_around(&mut self, slot: Slot) -> Option<Slot> {
        let holder = self.holder(slot)?;
        self.read_in(ContextId::ROOT, holder, Facet::Home).node()
    }

    pub fn recursion_of(&mut self, definition: Slot) -> Option<Slot> {
        let Outcome::Recursions(rings) = self.read_in(ContextId::ROOT, Slot::ROOT, Facet::Recursions) else {
            return None;
        };
        rings.get(&definition).copied()
    }

    pub fn compute_call(&mut self) -> Option<Outcome> {
        let slot = self.key.slot;
        self.watch(slot, Facts::OWN);
        let Some(definition) = self.document.called_by(slot) else { return Some(Outcome::Nothing) };
        let recursion = self.recursion_of(definition);
        let around = self.home_around(definition);
        let repeats =
            recursion.is_some() && self.home_around(slot).and_then(|home| self.recursion_of(home)) == recursion;
        self.ready()?;
        self.dependencies.varies |= repeats || around.is_some();
        let links = self.document[definition].kind.links;
        let levels = if repeats {
            // By itself a module is one level, so that other contexts can wait for its results.
            self.context().invocation.as_ref().map_or(0, |invocation| invocation.levels - 1)
        } else if recursion.is_some() || links {
            self.role_input(slot, RoleInput::Depth)
        } else {
            1
        };
        self.ready()?;
        if levels == 0 && !links {
            return Some(Outcome::Nothing);
        }
        let arguments = self.given_arguments(definition)?;
        if let Err(error) = self.check_growth(if links { 0 } else { levels }) {
            return Some(self.fail(&error));
        }
        let outer = Invocation::find(self.context().invocation.as_ref(), around).cloned();
        Some(Outcome::Call(Call { definition, invocation: Invocation::new(definition, arguments, levels, outer) }))
    }

    /// The values in which an instance differs from the defaults, by label.
    fn given_arguments(&mut self, definition: Slot) -> Option<Vec<(Arc<str>, Value)>> {
        let slot = self.key.slot;
        let node = self.node();
        let mut arguments = Vec::new();
        for (port, input) in node.kind.own_input_ids().zip(&node.kind.own_inputs) {
            let Some(origin) = &input.origin else { continue };
            if !node.is_given(port) {
                continue;
            }
            let value = self.input(slot, port);
            if !value.same(&input.default) || !self.has_plain_default(definition, origin) {
                arguments.push((input.name().into(), value));
            }
        }
        self.ready().map(|()| arguments)
    }

    fn has_plain_default(&mut self, definition: Slot, parameter: &str) -> bool {
        self.document.slot_of(parameter).is_some_and(|parameter| {
            self.watch(parameter, Facts::OWN);
            !self.document[parameter].is_wired(self.document[parameter].port(RoleInput::Value))
                && !self.document[definition].kind.links
        })
    }

    /// The definition that an instance draws, and the context to read it in.
    fn enter(&mut self, context: ContextId, instance: Slot) -> Option<(Slot, ContextId)> {
        let Outcome::Call(Call { definition, invocation }) = self.read_in(context, instance, Facet::Own).clone() else {
            return None;
        };
        let Context { invocation: outside, frame } = &self.cache.contexts[context];
        Some((definition, self.intern_inside(outside.is_some(), Context { invocation, frame: *frame })))
    }

    /// What varies inside depends on the call alone.
    pub fn read_inside(&mut self, inside: ContextId, slot: Slot, facet: Facet) -> Outcome {
        let varied = self.dependencies.varies;
        let outcome = self.read_in(inside, slot, facet).clone();
        self.dependencies.varies = varied;
        outcome
    }

    pub fn instanced_geometry(&mut self) -> Outcome {
        let slot = self.key.slot;
        let context = self.key.context;
        let Some((definition, inside)) = self.enter(context, slot) else {
            let fault = if self.has_failed(context, slot) { Some(slot) } else { None };
            return Outcome::Object(ObjectResult { fault, ..ObjectResult::new(Default::default(), slot) });
        };
        let contents = self.read_inside(inside, definition, Facet::Contents);
        self.count_kept_variants();
        let fault = contents.object().and_then(|result| result.fault);
        Outcome::Object(ObjectResult { fault, ..ObjectResult::new(contents.geometry(), slot) })
    }

    fn has_failed(&mut self, context: ContextId, instance: Slot) -> bool {
        let id = self.resolve(context, instance, Facet::Own);
        self.cache[id].has_notes
    }

    /// Nothing past the last level of a recursion, where a reader falls back to its literal.
    pub fn compute_result(&mut self, port: PortId) -> Outcome {
        let output = port.own_index().and_then(|index| self.node().kind.own_outputs.get(index));
        let origin = output.and_then(|output| self.document.slot_of(output.origin.as_deref()?));
        match self.enter(self.key.context, self.key.slot).zip(origin) {
            Some(((_, inside), origin)) => self.read_inside(inside, origin, Facet::Own),
            None => Outcome::Nothing,
        }
    }

    pub fn compute_parameter(&mut self) -> Option<Outcome> {
        let slot = self.key.slot;
        let node = self.node();
        self.watch(slot, Facts::OWN);
        self.dependencies.varies = self.is_in_module()?;
        let label = node.label();
        let invocation = self.context().invocation.as_ref();
        let given = invocation.and_then(|invocation| invocation.arguments.iter().find(|(own, _)| *own == label));
        let given = given.and_then(|(_, value)| node.port_type().receive(value.clone()));
        self.dependencies.ran += 1;
        let port = node.port(RoleInput::Value);
        let value = given.unwrap_or_else(|| self.input(slot, port));
        if let Err(error) = node.check_parameter_range(port, &value) {
            self.ready()?;
            return Some(self.fail(&error));
        }
        Some(Outcome::Value(value))
    }

    pub fn compute_output(&mut self) -> Option<Outcome> {
        let slot = self.key.slot;
        if !self.is_in_module()? {
            self.warn(slot, "it is in no module, so it is a port of no instance");
        }
        match self.document.holder(slot).filter(|&holder| self.document[holder].kind.links) {
            Some(library) => self.linked_output(library),
            None => Some(Outcome::Value(self.input(slot, self.node().port(RoleInput::Value)))),
        }
    }

    fn is_in_module(&mut self) -> Option<bool> {
        let is_inside = self.home_around(self.key.slot).is_some();
        self.ready().map(|()| is_inside)
    }
}
