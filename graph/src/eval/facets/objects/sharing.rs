//! Bodies are known by what they are given, so objects, instances and frames that give the same share one run.

use crate::document::Slot;
use crate::eval::engine::{Computed, Context, Invocation, Key, Query, State};
use crate::eval::facets::{Facet, Job, ObjectResult};
use crate::{Geometry, Result, Value};
use std::sync::Arc;

impl Job {
    /// All that its body is given, as the arguments of an invocation. Only the parameters of a module need their labels.
    fn identity(&self) -> Vec<(Arc<str>, Value)> {
        let mut values = match &self.arguments {
            Ok(arguments) => arguments.clone(),
            Err(error) => vec![error.to_string().into()],
        };
        values.extend(self.operands.iter().cloned().map(Value::Geometry));
        if let Some(posing) = &self.posing {
            values.extend(posing.matrices.iter().copied().map(Value::from));
            values.push(posing.weighs_at.into());
        }
        values.push(self.to_world.as_deref().copied().into());
        let unlabelled = values.into_iter().map(|value| (Arc::default(), value));
        let labels = self.parameters.iter().map(|(label, ..)| (label.clone(), Value::None));
        unlabelled.chain(labels).collect()
    }
}

impl Query<'_> {
    /// A job that gives `unchanged` if it fails.
    pub fn job(&self, node: Slot, arguments: Result<Vec<Value>>, unchanged: Geometry) -> Option<Job> {
        self.ready()?;
        let parameters = arguments.as_ref().map(|arguments| self.document.given_parameters(node, arguments));
        // An instance that is new in this frame has no earlier result, but its definition has.
        let earlier = [Some(self.id), self.cache.find(Key::root(self.key.slot, self.key.facet))];
        let prepared = earlier.into_iter().flatten().find_map(|id| self.cache[id].outcome.object()?.prepared.clone());
        let mut job = Job {
            parameters: parameters.unwrap_or_default(),
            is_variant: self.context().invocation.is_some() && self.cache.growth.has_nested(),
            ..Job::new(node, self.document[node].kind.clone(), arguments, unchanged)
        };
        job.fallback.prepared = prepared;
        Some(job)
    }

    /// `before`, with the result of the job.
    pub fn run_shared(&mut self, job: Job, before: ObjectResult) -> Option<ObjectResult> {
        let slot = job.node;
        let context = self.cache.contexts.intern(Context::now(Invocation::new(slot, job.identity(), 1, None)));
        let id = self.cache.find_or_add(Key { slot, context, facet: Facet::Job });
        if self.cache[id].state != State::Fresh {
            self.cache.jobs.insert(id, job);
        }
        let made = self.read_in(context, slot, Facet::Job).object()?.clone();
        Some(ObjectResult { by: before.by, consumed: before.consumed, fault: before.fault.or(made.fault), ..made })
    }

    pub fn compute_job(&mut self) -> Option<Computed> {
        let kept = self.cache.jobs.get_mut(&self.id)?;
        let job = kept.clone();
        kept.fallback.prepared = None;
        Some(Computed::Job(job))
    }
}
