//! Bodies are known by what they are given, so objects, instances and frames that give the same share one run.

use super::attempt::{Attempt, Step};
use super::cache::State;
use super::context::{Context, Entered};
use super::job::Job;
use super::key::{Facet, Facts, Key, Shape};
use crate::document::Slot;
use crate::kind::GeometryBody;
use crate::{Geometry, Result, Value};
use std::sync::Arc;

impl Attempt<'_> {
    /// A job that gives `unchanged` if it fails.
    pub fn job(
        &self,
        node: Slot,
        body: GeometryBody,
        arguments: Result<Vec<Value>>,
        unchanged: Geometry,
    ) -> Option<Job> {
        self.ready()?;
        let parameters = arguments.as_ref().map(|arguments| self.document.given_parameters(node, arguments));
        // An instance that is new in this frame has no earlier result, but its definition has.
        let earlier = [Some(self.id), self.cache.find(Key::root(self.key.slot, self.key.facet))];
        let prepared = earlier.into_iter().flatten().find_map(|id| self.cache[id].outcome.shape()?.prepared.clone());
        Some(Job {
            node,
            body,
            parameters: parameters.unwrap_or_default(),
            arguments,
            operands: Vec::new(),
            to_world: None,
            posing: None,
            is_variant: self.context().entered.is_some() && self.cache.growth.has_nested(),
            fallback: Box::new(Shape { prepared, ..Shape::new(unchanged, node) }),
        })
    }

    /// `before`, with the result of the job.
    pub fn work(&mut self, job: Job, before: Shape) -> Option<Shape> {
        let given = job.arguments.clone().unwrap_or_else(|error| vec![error.to_string().into()]).into_iter();
        let given = given.chain(job.operands.iter().cloned().map(Value::Geometry));
        let posed = job.posing.iter().flat_map(|posing| posing.matrices.iter().chain([&posing.weighs_at])).copied();
        let matrices = posed.chain([job.to_world.as_deref().copied()]).map(Value::from);
        let given = given.chain(matrices).map(|value| (Arc::default(), value));
        let labels = job.parameters.iter().map(|(label, ..)| (label.clone(), Value::None));
        let entered = Entered::new(job.node, given.chain(labels).collect(), 1, None);
        let (slot, context) = (job.node, self.cache.contexts.intern(Context { entered, frame: None }));
        let id = self.cache.find_or_add(Key { slot, context, facet: Facet::Work });
        if self.cache[id].state != State::Fresh {
            self.cache.jobs.insert(id, job);
        }
        let worked = self.read_in(context, slot, Facet::Work).shape()?.clone();
        Some(Shape { by: before.by, consumed: before.consumed, fault: before.fault.or(worked.fault), ..worked })
    }

    pub fn compute_work(&mut self) -> Option<Step> {
        // A source may read a file, which a reload makes stale as it would an input.
        if self.node().role().draws() {
            self.watch(self.key.slot, Facts::OWN);
        }
        let kept = self.cache.jobs.get_mut(&self.id)?;
        let job = kept.clone();
        kept.fallback.prepared = None;
        Some(Step::Job(job))
    }
}
