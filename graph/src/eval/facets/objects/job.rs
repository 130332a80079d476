//! Running a node's body, with its failure confined to that node.

use crate::document::Slot;
use crate::eval::Settings;
use crate::eval::engine::{JobResult, Note, confine};
use crate::eval::facets::{ObjectResult, Outcome};
use crate::geometry::GeometryInternals;
use crate::{Geometry, Kind, Posing, Result, Run, Type, Value};
use glam::DAffine3;

use std::sync::Arc;

/// A geometry algorithm with all that it reads, so that it can run on any thread.
#[derive(Clone)]
pub struct Job {
    pub node: Slot,
    pub kind: Arc<Kind>,
    pub arguments: Result<Vec<Value>>,
    pub operands: Vec<Geometry>,
    pub parameters: Vec<(Arc<str>, Type, Value)>,
    /// Of the object, if a field needs it.
    pub to_world: Option<Box<DAffine3>>,
    pub posing: Option<Arc<Posing>>,
    /// Whether it is for one of the variants beneath an instance.
    pub is_variant: bool,
    /// The result if the body fails. It also brings what the last run prepared.
    pub fallback: Box<ObjectResult>,
}

impl Job {
    /// `None` if the evaluation was cancelled, when a body may have stopped half way.
    pub fn run(self, settings: &Settings) -> Option<JobResult> {
        let monitor = &settings.monitor;
        monitor.proceed().ok()?;
        let node = self.node;
        let body = self.kind.role.geometry_body()?;
        let mut result = *self.fallback;
        let mut run = Run {
            kind: &self.kind,
            host: &settings.host,
            monitor,
            prepared: result.prepared.take().map(|prepared| *prepared),
            warnings: Default::default(),
            to_world: self.to_world.map(|matrix| *matrix).unwrap_or_default(),
            parameters: self.parameters,
            most_variants: settings.most_variants(),
            instance_requests: Vec::new(),
            posing: self.posing,
        };
        let made = self.arguments.and_then(|arguments| confine(|| body(&arguments, &self.operands, &mut run)));
        monitor.proceed().ok()?;
        monitor.count_done();

        let warnings = run.warnings.take();
        let mut notes = Vec::from_iter(warnings.into_iter().map(|message| Note { node, is_error: false, message }));
        result.prepared = run.prepared.map(Box::new);
        match made {
            Ok(geometry) => {
                result.geometry = geometry;
                if !run.instance_requests.is_empty() {
                    result.instance_requests = Some(run.instance_requests.into());
                }
            }
            Err(error) => {
                result.fault.get_or_insert(node);
                notes.push(Note { node, is_error: true, message: error.to_string() });
            }
        }
        let elements = result.geometry.own_mesh().map_or(0, |mesh| mesh.positions().len() + mesh.faces().len());
        Some(JobResult { outcome: Outcome::Object(result), notes, elements: elements as u64 })
    }
}
