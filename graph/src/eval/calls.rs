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
        let links = self.document[definition].kind.links;
        let levels = match (repeats, recursion.is_some() || links) {
            // By itself a module is one level, so that other contexts can wait for its results.
            (true, _) => self.context().entered.as_ref().map_or(0, |entered| entered.levels - 1),
            (false, true) => self.input_as(slot, DEPTH),
            (false, false) => 1,
        };
        self.ready()?;
        if levels == 0 && !links {
            return Some(Outcome::Nothing);
        }
        let arguments = self.given_arguments(definition)?;
        if let Err(error) = self.check_growth(if links { 0 } else { levels }) {
            return Some(self.fail(&error));
        }
        let outer = Entered::find(self.context().entered.as_ref(), around).cloned();
        Some(Outcome::Call(Call { definition, entered: Entered::new(definition, arguments, levels, outer) }))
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

    pub fn check_growth(&self, levels: u32) -> Result<()> {
        let most = self.settings.most_variants();
        let cause = if u64::from(levels) > most {
            format!("a `depth` of {levels} is more than the limit of {most}")
        } else if self.context().entered.is_none()
            && let Some(overgrown) = self.cache.growth.find(self.key.slot)
        {
            format!("{}; lower `depth`", overgrown.excess.describe(self.settings))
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
        Some((definition, self.intern_inside(outside.is_some(), Context { entered, frame: *frame })))
    }

    pub fn intern_inside(&mut self, is_nested: bool, inside: Context) -> ContextId {
        let known = self.cache.contexts.len();
        let inside = self.cache.contexts.intern(inside);
        self.cache.growth.add(is_nested && self.cache.contexts.len() > known);
        inside
    }

    /// What varies inside depends on the call alone.
    pub fn read_inside(&mut self, inside: ContextId, slot: Slot, facet: Facet) -> Outcome {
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
        self.count_kept_variants();
        let fault = contents.shape().and_then(|shape| shape.fault);
        Outcome::Shape(Shape { fault, ..Shape::new(contents.geometry(), slot) })
    }

    /// A pull meets only the variants that are new, but those that were kept count against the limit too.
    fn count_kept_variants(&mut self) {
        let is_near = self.cache.contexts.len() as u64 > self.settings.most_variants();
        if is_near && self.context().entered.is_none() && self.ready().is_some() {
            let keys = self.cache.behind(&self.trace.reads).map(|id| self.cache[id].key);
            let variants = keys
                .filter(|key| key.facet == Facet::Contents && self.cache.contexts[key.context].entered.is_some())
                .count();
            self.cache.growth.raise_to(variants.saturating_sub(1) as u64);
        }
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
        let given = given.and_then(|(_, value)| node.input_type(VALUE).receive(value.clone()));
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
