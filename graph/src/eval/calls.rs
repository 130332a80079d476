//! Instances: what each passes to its definition, and what it gets back.

use super::attempt::Attempt;
use super::context::{Call, Context, ContextId, Entered};
use super::key::{Facet, Facts, Outcome, Shape};
use crate::document::Slot;
use crate::kind::PortId;
use crate::kind::interface::{DEPTH, VALUE};
use crate::{Error, ErrorKind, Result, Value};
use std::sync::Arc;

impl Attempt<'_> {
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
        let (recursion, around) = (self.recursion_of(definition), self.home_around(definition));
        let repeats =
            recursion.is_some() && self.home_around(slot).and_then(|home| self.recursion_of(home)) == recursion;
        self.ready()?;
        self.trace.varies |= repeats || around.is_some();
        let levels = match &self.context().entered {
            // With default parameters a module is one level, so that other contexts can wait for its results.
            entered if repeats => Some(entered.as_ref().map_or(0, |entered| entered.remaining)),
            _ if recursion.is_some() || self.document[definition].kind.links => Some(self.input_as(slot, DEPTH)),
            _ => None,
        };
        self.ready()?;
        if levels == Some(0) {
            return Some(Outcome::Nothing);
        }
        let arguments = self.given_arguments(definition)?;
        if let Err(error) = self.check_growth(levels.filter(|_| !repeats).unwrap_or_default()) {
            return Some(self.fail(&error));
        }
        let outer = Entered::find(self.context().entered.as_ref(), around).cloned();
        let is_plain = arguments.is_empty() && outer.is_none() && levels.is_none();
        let remaining = levels.map_or(0, |levels| levels - 1);
        let entered = (!is_plain).then(|| Arc::new(Entered { definition, arguments, remaining, outer }));
        Some(Outcome::Call(Call { definition, entered }))
    }

    /// The values in which an instance differs from the defaults, by label.
    fn given_arguments(&mut self, definition: Slot) -> Option<Vec<(Arc<str>, Value)>> {
        let (slot, node, mut arguments) = (self.key.slot, self.node(), Vec::new());
        for (port, input) in node.kind.own_input_ids().zip(&node.kind.own_inputs) {
            let Some(origin) = input.origin.as_ref().filter(|_| node.is_given(port)) else { continue };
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
            !self.document[parameter].is_wired(VALUE) && !self.document[definition].kind.links
        })
    }

    fn check_growth(&self, levels: u32) -> Result<()> {
        let most = self.settings.most_variants();
        let cause = if u64::from(levels) > most {
            format!("a `depth` of {levels} is more than the limit of {most}")
        } else if self.context().entered.is_none() && self.cache.growth.overgrown.contains(&self.key.slot) {
            format!("its modules have more distinct parameters than the limit of {most}; lower `depth`")
        } else {
            return Ok(());
        };
        Err(Error::new(ErrorKind::Limit, cause))
    }

    /// The definition that an instance draws, and the context to read it in.
    fn enter(&mut self, context: ContextId, instance: Slot) -> Option<(Slot, ContextId)> {
        let Outcome::Call(Call { definition, entered }) = self.read_in(context, instance, Facet::Own).clone() else {
            return None;
        };
        let Context { entered: outside, frame } = &self.cache.contexts[context];
        let (is_nested, frame, known) = (outside.is_some(), *frame, self.cache.contexts.len());
        let inside = self.cache.contexts.intern(Context { entered, frame });
        self.cache.growth.add(is_nested && self.cache.contexts.len() > known);
        Some((definition, inside))
    }

    /// What varies inside depends on the call alone.
    fn read_inside(&mut self, inside: ContextId, slot: Slot, facet: Facet) -> Outcome {
        let varied = self.trace.varies;
        let outcome = self.read_in(inside, slot, facet).clone();
        self.trace.varies = varied;
        outcome
    }

    pub fn instanced_geometry(&mut self) -> Outcome {
        let (slot, context) = (self.key.slot, self.key.context);
        let Some((definition, inside)) = self.enter(context, slot) else {
            let fault = self.has_failed(context, slot).then_some(slot);
            return Outcome::Shape(Shape { fault, ..Shape::new(Default::default(), slot) });
        };
        let contents = self.read_inside(inside, definition, Facet::Contents);
        let fault = contents.shape().and_then(|shape| shape.fault);
        Outcome::Shape(Shape { fault, ..Shape::new(contents.geometry(), slot) })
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
        let (slot, node) = (self.key.slot, self.node());
        self.watch(slot, Facts::OWN);
        self.trace.varies = self.expect_module()?;
        let (label, entered) = (node.label(), self.context().entered.as_ref());
        let given = entered.and_then(|entered| entered.arguments.iter().find(|(own, _)| *own == label));
        let given = given.and_then(|(_, value)| node.input_type(VALUE).convert(value.clone()).ok());
        self.trace.ran += 1;
        Some(Outcome::Value(given.unwrap_or_else(|| self.input(slot, VALUE))))
    }

    pub fn compute_output(&mut self) -> Option<Outcome> {
        let slot = self.key.slot;
        self.expect_module()?;
        match self.document.holder(slot).filter(|&holder| self.document[holder].kind.links) {
            Some(library) => self.linked_output(library),
            None => Some(Outcome::Value(self.input(slot, VALUE))),
        }
    }

    /// Whether the node is inside a definition. It says so if it is not.
    fn expect_module(&mut self) -> Option<bool> {
        let is_inside = self.home_around(self.key.slot).is_some();
        self.ready()?;
        if !is_inside {
            self.note(self.key.slot, false, "it is in no module, so it is a port of no instance");
        }
        Some(is_inside)
    }
}
