//! Running a node's body, with its failure confined to that node.

use crate::document::Slot;
use crate::eval::Settings;
use crate::eval::engine::{JobResult, Note, confine};
use crate::eval::facets::{ObjectResult, Outcome};
use crate::field::Reports;
use crate::geometry::GeometryInternals;
use crate::kind::{GeometryBody, Prepared};
use crate::{Error, Geometry, Kind, Posing, Result, Run, Type, Value};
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
    /// One that is given nothing but its arguments, and gives `unchanged` if it fails.
    pub fn new(node: Slot, kind: Arc<Kind>, arguments: Result<Vec<Value>>, unchanged: Geometry) -> Self {
        Self {
            node,
            kind,
            arguments,
            operands: Vec::new(),
            parameters: Vec::new(),
            to_world: None,
            posing: None,
            is_variant: false,
            fallback: Box::new(ObjectResult::new(unchanged, node)),
        }
    }

    fn start<'a>(&'a self, settings: &'a Settings, prepared: Option<Prepared>) -> Run<'a> {
        Run {
            kind: &self.kind,
            host: &settings.host,
            files: Default::default(),
            operands: &self.operands,
            memory: Default::default(),
            reserved: Default::default(),
            monitor: &settings.monitor,
            prepared,
            reports: Reports::under(&settings.monitor),
            to_world: self.to_world.as_deref().copied().unwrap_or_default(),
            parameters: self.parameters.clone(),
            most_variants: settings.most_variants(),
            instance_requests: Vec::new(),
            posing: self.posing.clone(),
        }
    }

    fn call(&self, body: GeometryBody, run: &mut Run) -> Result<Geometry> {
        let arguments = self.arguments.as_ref().map_err(Error::clone)?;
        run.files.note_paths_among(arguments, run.host);
        let made = confine(|| body(arguments, &self.operands, run));
        run.reports.vouch_for(made)
    }

    /// Runs the inverse of its kind on its operand.
    pub fn run_inverse(&self, settings: &Settings) -> Result<Geometry> {
        let inverse = self.kind.inverse.ok_or_else(|| Error::refused("its effect cannot be taken back"))?;
        self.call(inverse, &mut self.start(settings, None))
    }

    /// `None` if the evaluation was cancelled, when a body may have stopped half way.
    pub fn run(&mut self, settings: &Settings) -> Option<JobResult> {
        let monitor = &settings.monitor;
        monitor.proceed().ok()?;
        let node = self.node;
        let body = self.kind.role.geometry_body()?;
        let prepared = self.fallback.prepared.take();
        let mut result = (*self.fallback).clone();
        let mut run = self.start(settings, prepared.map(|prepared| *prepared));
        let made = self.call(body, &mut run);
        monitor.proceed().ok()?;
        monitor.count_done();

        let warnings = run.reports.take_warnings();
        let mut notes = Vec::from_iter(warnings.into_iter().map(|message| Note { node, is_error: false, message }));
        result.prepared = run.prepared.map(Box::new);
        let is_out_of_memory = made.as_ref().is_err_and(Error::is_out_of_memory);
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
        let files = run.files.take();
        Some(JobResult { outcome: Outcome::Object(result), notes, elements: elements as u64, files, is_out_of_memory })
    }
}
