//! Running a node's body, with its failure confined to that node.

use super::Settings;
use super::cache::Note;
use super::key::Shape;
use crate::document::Slot;
use crate::kind::GeometryBody;
use crate::{Error, Geometry, Posing, Result, Run, Type, Value};
use glam::DAffine3;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

/// A geometry algorithm with all that it reads, so that it can run on any thread.
#[derive(Clone)]
pub struct Job {
    pub node: Slot,
    pub body: GeometryBody,
    pub arguments: Result<Vec<Value>>,
    pub operands: Vec<Geometry>,
    pub parameters: Vec<(Arc<str>, Type, Value)>,
    /// Of the object, if a field needs it.
    pub to_world: Option<Box<DAffine3>>,
    pub posing: Option<Arc<Posing>>,
    /// Whether it is for one of the variants beneath an instance.
    pub is_variant: bool,
    /// The result if the body fails. It also brings what the last run prepared.
    pub fallback: Box<Shape>,
}

impl Job {
    /// `None` if the evaluation was cancelled, when a body may have stopped half way.
    pub fn run(self, settings @ Settings { limit, monitor, .. }: &Settings) -> Option<(Shape, Vec<Note>)> {
        monitor.proceed().ok()?;
        let (node, mut shape) = (self.node, *self.fallback);
        let prepared = shape.prepared.take().map(|prepared| *prepared);
        let mut run = Run {
            limit: *limit,
            monitor,
            prepared,
            warnings: Vec::new(),
            to_world: self.to_world.map(|matrix| *matrix).unwrap_or_default(),
            parameters: self.parameters,
            most_variants: settings.most_variants(),
            orders: Vec::new(),
            posing: self.posing,
        };
        let result = self.arguments.and_then(|arguments| confine(|| (self.body)(&arguments, &self.operands, &mut run)));
        monitor.proceed().ok()?;
        monitor.count_done();

        let mut notes: Vec<_> =
            run.warnings.into_iter().map(|message| Note { node, is_error: false, message }).collect();
        shape.prepared = run.prepared.map(Box::new);
        match result {
            Ok(geometry) => {
                (shape.geometry, shape.orders) = (geometry, (!run.orders.is_empty()).then(|| run.orders.into()))
            }
            Err(error) => {
                shape.fault.get_or_insert(node);
                notes.push(Note { node, is_error: true, message: error.to_string() });
            }
        }
        Some((shape, notes))
    }
}

/// Turns a panic into an error.
pub fn confine<T>(body: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<&str>().copied().or(panic.downcast_ref::<String>().map(String::as_str));
        Err(Error::refused(format_args!("panicked: {}", message.unwrap_or("no message"))))
    })
}
