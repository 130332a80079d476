//! Passing geometry through a module: in by its first Geometry parameter, and out by its first Geometry output.

use crate::document::Slot;
use crate::eval::engine::{Facts, Query};
use crate::eval::facets::{Facet, ObjectResult};
use crate::geometry::{GeometryInternals, Instance};
use crate::kind::interface::ITERATION;
use crate::kind::{InstanceRequest, Role, Wanted};
use crate::{Error, Geometry, Result, Type, Value};
use std::sync::Arc;

/// A module that geometry can pass through.
pub struct Passage {
    module: Slot,
    input: Arc<str>,
    output: Slot,
    /// Of all its parameters and outputs.
    labels: Vec<Arc<str>>,
}

impl Passage {
    /// An argument that the modifier supplies, if the module asks for it. Passes that do not differ are then shared.
    pub fn offer(&self, label: &str, value: impl Into<Value>) -> Option<(Arc<str>, Value)> {
        let asked = self.labels.iter().find(|own| ***own == *label)?;
        Some((asked.clone(), value.into()))
    }
}

impl Query<'_> {
    /// The module of a modifier, if it has one.
    pub fn passage_of(&mut self, modifier: Slot) -> Result<Option<Passage>> {
        let document = self.document;
        let Some(module) = document.called_by(modifier) else { return Ok(None) };
        self.watch(Slot::ROOT, Facts::CALLS);
        let ports = Vec::from_iter(document.port_nodes(module));
        for &port in &ports {
            self.watch(port, Facts::OWN);
        }
        let of_geometry = || ports.iter().copied().filter(|&port| document[port].port_type() == Type::Geometry);
        let input = of_geometry().find(|&port| matches!(document[port].role(), Role::Parameter));
        let output = of_geometry().find(|&port| matches!(document[port].role(), Role::Output));
        let Some((input, output)) = input.zip(output) else {
            let module = &document[module].id;
            return Err(Error::refused(format_args!(
                "`{module}` needs a Parameter and an Output of the type Geometry"
            )));
        };
        let labels = ports.iter().map(|&port| document[port].label()).collect();
        Ok(Some(Passage { module, input: document[input].label(), output, labels }))
    }

    /// What the module makes of some geometry. While that has to be waited for, it is the geometry as it was.
    pub fn pass(
        &mut self,
        passage: &Passage,
        geometry: Geometry,
        iteration: u64,
        arguments: impl IntoIterator<Item = (Arc<str>, Value)>,
    ) -> Option<Geometry> {
        let mut passed = vec![(passage.input.clone(), geometry.clone().into())];
        passed.extend(passage.offer(ITERATION, iteration as i64));
        passed.extend(arguments);
        let inside = self.context_inside(passage.module, passed)?;
        let returned = self.read_inside(inside, passage.output, Facet::Own);
        Some(returned.value().and_then(Value::to).unwrap_or(geometry))
    }

    /// All passes are asked for before any is waited for, so that their jobs run side by side.
    pub(super) fn pass_pieces(
        &mut self,
        modifier: Slot,
        requests: &[InstanceRequest],
        mut result: ObjectResult,
    ) -> Option<ObjectResult> {
        let passage = self.passage_of(modifier).unwrap_or_else(|error| {
            self.error(modifier, error);
            result.fault.get_or_insert(modifier);
            None
        });
        let mut parts = vec![Instance::new(result.geometry, Default::default())];
        for (request, number) in requests.iter().zip(0..) {
            let Wanted::Pass(piece) = &request.wanted else { continue };
            let mut piece = piece.clone();
            if let Some(passage) = &passage {
                piece.geometry = self.pass(passage, piece.geometry, number, request.arguments.iter().cloned())?;
            }
            parts.push(piece);
        }
        self.ready()?;
        Some(ObjectResult { geometry: Geometry::new(None, parts), ..result })
    }
}
