//! Modifiers that use modules: those that request instances of them, and the one that passes geometry through one.

use crate::document::{Document, NodeRecord, Slot, Wire};
use crate::eval::engine::{Context, ContextId, Facts, Invocation, Query};
use crate::eval::facets::{Facet, ObjectResult};
use crate::eval::loops::Part;
use crate::geometry::{GeometryInternals, Instance};
use crate::kind::interface::ITERATION;
use crate::kind::{Role, RoleInput, standard};
use crate::{Error, Geometry, Result, Type, Value};
use std::sync::Arc;

/// The levels that are drawn of a module that repeats itself, when no instance says.
const LEVELS: u32 = 4;

/// Such a modifier reads all that a module draws and gives. Other objects come as over any wire.
pub fn carried_by(source: &NodeRecord, reader: &NodeRecord, wire: Wire) -> Option<&'static [Part]> {
    if reader.calls_by(wire) && source.role().is_definition() { Some(&[Part::Drawing, Part::Results]) } else { None }
}

impl Query<'_> {
    /// Replaces what a modifier has requested with copies of those modules, or of other objects.
    pub fn fill_instance_requests(&mut self, modifier: Slot, mut result: ObjectResult) -> Option<ObjectResult> {
        let Some(instance_requests) = result.instance_requests.take() else { return Some(result) };
        self.watch(modifier, Facts::OWN);
        let designs = self.document[modifier].wires_into(self.document[modifier].port(RoleInput::Module));
        let mut parts = vec![Instance::new(result.geometry, Default::default())];
        for request in instance_requests.iter() {
            let Some(design) = designs.get(request.design).map(|wire| wire.from) else { continue };
            let (geometry, node) = if self.document[design].role().is_definition() {
                let inside = self.context_inside(design, request.arguments.clone())?;
                let contents = self.read_inside(inside, design, Facet::Contents);
                result.fault = result.fault.or(contents.object().and_then(|contents| contents.fault));
                (contents.geometry(), None)
            } else {
                let context = self.context_of(self.key.context, design)?;
                (self.output_in(context, design, standard::GEOMETRY)?.to()?, Some(self.document[design].id.clone()))
            };
            parts.push(Instance {
                node,
                many: Some(request.placements.clone()),
                ..Instance::new(geometry, Default::default())
            });
        }
        self.ready()?;
        Some(ObjectResult { geometry: Geometry::new(None, parts), ..result })
    }

    fn context_inside(&mut self, definition: Slot, arguments: Vec<(Arc<str>, Value)>) -> Option<ContextId> {
        let (recursion, around) =
            self.if_ready(|query| (query.recursion_of(definition), query.home_around(definition)))?;
        let takes_depth = recursion.is_some() || self.document[definition].kind.links;
        self.dependencies.varies |= around.is_some();
        let Context { invocation, frame } = self.context().clone();
        let outer = Invocation::find(invocation.as_ref(), around).cloned();
        let inside = Invocation::new(definition, arguments, if takes_depth { LEVELS } else { 1 }, outer);
        Some(self.intern_inside(invocation.is_some(), Context { invocation: inside, frame }))
    }

    /// The module's first Geometry parameter takes the geometry, and its first Geometry output gives it back.
    pub fn repeat(&mut self, modifier: Slot, mut result: ObjectResult) -> Option<ObjectResult> {
        let arguments = self.arguments(modifier, modifier);
        let document = self.document;
        self.ready()?;
        let Some(module) = document.called_by(modifier) else { return Some(result) };
        self.watch(Slot::ROOT, Facts::CALLS);
        let ports = Vec::from_iter(document.port_nodes(module));
        for &port in &ports {
            self.watch(port, Facts::OWN);
        }
        let found = arguments.and_then(|arguments| Ok((arguments, geometry_ports(document, module, &ports)?)));
        let (arguments, (input, output)) = match found {
            Ok(found) => found,
            Err(error) => {
                self.error(modifier, error);
                return Some(ObjectResult { fault: result.fault.or(Some(modifier)), ..result });
            }
        };
        let given = document.given_parameters(modifier, &arguments);
        let takes_iteration = ports.iter().any(|&port| *document[port].label() == *ITERATION);
        let count: i64 = arguments[document[modifier].port(RoleInput::Count).own_index()?].to()?;
        for iteration in 0..count {
            let mut passed = vec![(document[input].label(), result.geometry.clone().into())];
            if takes_iteration {
                passed.push((ITERATION.into(), iteration.into()));
            }
            passed.extend(given.iter().map(|(label, _, value)| (label.clone(), value.clone())));
            let inside = self.context_inside(module, passed)?;
            let returned = self.read_inside(inside, output, Facet::Own);
            self.ready()?;
            result.geometry = returned.value().and_then(Value::to).unwrap_or(result.geometry);
        }
        Some(result)
    }
}

/// The first parameter and the first output of the type Geometry.
fn geometry_ports(document: &Document, module: Slot, ports: &[Slot]) -> Result<(Slot, Slot)> {
    let of_geometry = || ports.iter().copied().filter(|&port| document[port].port_type() == Type::Geometry);
    let input = of_geometry().find(|&port| matches!(document[port].role(), Role::Parameter));
    let output = of_geometry().find(|&port| matches!(document[port].role(), Role::Output));
    let module = &document[module].id;
    input
        .zip(output)
        .ok_or_else(|| Error::refused(format_args!("`{module}` needs a Parameter and an Output of the type Geometry")))
}
