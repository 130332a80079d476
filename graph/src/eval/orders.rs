//! Modifiers that use modules: those that order copies of them, and the one that passes geometry through one.

use super::attempt::Attempt;
use super::context::{Context, ContextId, Entered};
use super::key::{Facet, Facts, Shape};
use crate::document::Slot;
use crate::geometry::Instance;
use crate::kind::interface::{DEPTH, ITERATION, MODULE, VALUE};
use crate::kind::{Role, standard};
use crate::{Error, Geometry, Type, Value};
use std::sync::Arc;

/// The levels that are drawn of a module that repeats itself, when no instance says.
const LEVELS: u32 = 4;

impl Attempt<'_> {
    /// Replaces what a modifier has ordered with copies of those modules, or of other objects.
    pub fn fill_orders(&mut self, modifier: Slot, mut shape: Shape) -> Option<Shape> {
        let Some(orders) = shape.orders.take() else { return Some(shape) };
        self.watch(modifier, Facts::OWN);
        let designs = self.document[modifier].wires_into(MODULE);
        let mut parts = vec![Instance::new(shape.geometry, Default::default())];
        for order in orders.iter() {
            let Some(design) = designs.get(order.design).map(|wire| wire.from) else { continue };
            let (geometry, node) = if self.document[design].role().is_definition() {
                let inside = self.context_inside(design, order.arguments.clone())?;
                let contents = self.read_inside(inside, design, Facet::Contents);
                shape.fault = shape.fault.or(contents.shape().and_then(|contents| contents.fault));
                (contents.geometry(), None)
            } else {
                let context = self.context_of(self.key.context, design)?;
                (self.output_in(context, design, standard::GEOMETRY)?.to()?, Some(self.document[design].id.clone()))
            };
            parts.push(Instance {
                node,
                many: Some(order.placements.clone()),
                ..Instance::new(geometry, Default::default())
            });
        }
        self.ready()?;
        Some(Shape { geometry: Geometry::new(None, parts), ..shape })
    }

    fn context_inside(&mut self, definition: Slot, arguments: Vec<(Arc<str>, Value)>) -> Option<ContextId> {
        let missing = self.trace.missing.len();
        let takes_depth = self.recursion_of(definition).is_some() || self.document[definition].kind.links;
        let around = self.home_around(definition);
        (self.trace.missing.len() == missing).then_some(())?;
        self.trace.varies |= around.is_some();
        let Context { entered, frame } = self.context().clone();
        let outer = Entered::find(entered.as_ref(), around).cloned();
        let inside = Entered::new(definition, arguments, if takes_depth { LEVELS } else { 1 }, outer);
        Some(self.intern_inside(entered.is_some(), Context { entered: inside, frame }))
    }

    /// The module's first Geometry parameter takes the geometry, and its first Geometry output gives it back.
    pub fn repeat(&mut self, modifier: Slot, mut shape: Shape) -> Option<Shape> {
        let (arguments, document) = (self.arguments(modifier, modifier), self.document);
        self.ready()?;
        let Some(module) = document.called_by(modifier) else { return Some(shape) };
        self.watch(Slot::ROOT, Facts::CALLS);
        let ports = Vec::from_iter(document.port_nodes(module).inspect(|&port| self.watch(port, Facts::OWN)));
        let of_geometry = ports.iter().filter(|&&port| document[port].input_type(VALUE) == Type::Geometry);
        let [input, output] = [true, false]
            .map(|takes| of_geometry.clone().find(|&&port| matches!(document[port].role(), Role::Parameter) == takes));
        let lacking = || {
            Error::refused(format_args!(
                "`{}` needs a Parameter and an Output of the type Geometry",
                document[module].id
            ))
        };
        let (arguments, (&input, &output)) =
            match arguments.and_then(|arguments| Ok((arguments, input.zip(output).ok_or_else(lacking)?))) {
                Ok(found) => found,
                Err(error) => {
                    self.note(modifier, true, error);
                    return Some(Shape { fault: shape.fault.or(Some(modifier)), ..shape });
                }
            };
        let (given, counts) = (
            document.given_parameters(modifier, &arguments),
            ports.iter().any(|&port| *document[port].label() == *ITERATION),
        );
        for iteration in 0..arguments[DEPTH.own_index()?].to::<i64>()? {
            let own = [(document[input].label(), shape.geometry.clone().into()), (ITERATION.into(), iteration.into())];
            let passed = own
                .into_iter()
                .take(1 + usize::from(counts))
                .chain(given.iter().map(|(label, _, value)| (label.clone(), value.clone())));
            let inside = self.context_inside(module, passed.collect())?;
            let result = self.read_inside(inside, output, Facet::Own);
            self.ready()?;
            shape.geometry = result.value().and_then(Value::to).unwrap_or(shape.geometry);
        }
        Some(shape)
    }
}
