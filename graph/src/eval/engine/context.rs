//! The circumstances in which one node can have different results: other arguments, and another time.

use crate::Value;
use crate::document::Slot;
use rustc_hash::FxHashMap;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ContextId(u32);

impl ContextId {
    /// The scene itself, at the current frame.
    pub const ROOT: Self = Self(0);
}

/// Holds nothing of the caller, so that callers with equal arguments share their results.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Context {
    pub invocation: Option<Arc<Invocation>>,
    /// The bits of the frame, when it is not the current one.
    pub frame: Option<u64>,
}

/// A node, and the arguments that it and its contents are evaluated for.
#[derive(Debug)]
pub struct Invocation {
    pub callee: Slot,
    /// By label. A parameter that is not among them has its default.
    pub arguments: Vec<(Arc<str>, Value)>,
    /// The levels of recursion that remain, this one included.
    pub levels: u32,
    /// That of the callee which this one stands in.
    pub outer: Option<Arc<Invocation>>,
}

impl Context {
    /// At the current frame.
    pub fn now(invocation: Option<Arc<Invocation>>) -> Self {
        Self { invocation, frame: None }
    }

    /// The same, at that frame.
    pub fn at(self, frame: f64) -> Self {
        // Adding zero turns -0 into 0, so that both have one context.
        Self { frame: Some((frame + 0.0).to_bits()), ..self }
    }
}

impl Invocation {
    /// `None` if that is how the callee is by itself: one level, with its defaults.
    pub fn new(
        callee: Slot,
        arguments: Vec<(Arc<str>, Value)>,
        levels: u32,
        outer: Option<Arc<Self>>,
    ) -> Option<Arc<Self>> {
        if arguments.is_empty() && levels == 1 && outer.is_none() {
            return None;
        }
        Some(Arc::new(Self { callee, arguments, levels, outer }))
    }

    /// The invocation of `callee`, if that is `innermost` or one around it.
    pub fn find(innermost: Option<&Arc<Self>>, callee: Option<Slot>) -> Option<&Arc<Self>> {
        let callee = callee?;
        std::iter::successors(innermost, |invocation| invocation.outer.as_ref())
            .find(|invocation| invocation.callee == callee)
    }

    /// Whether both are equal, with values compared by `alike`.
    pub fn matches(&self, other: &Self, alike: impl Fn(&Value, &Value) -> bool) -> bool {
        let mut pair = (Some(self), Some(other));
        while let (Some(a), Some(b)) = pair {
            if std::ptr::eq(a, b) {
                return true;
            }
            if (a.callee, a.levels, a.arguments.len()) != (b.callee, b.levels, b.arguments.len())
                || !a.arguments.iter().zip(&b.arguments).all(|(a, b)| a.0 == b.0 && alike(&a.1, &b.1))
            {
                return false;
            }
            pair = (a.outer.as_deref(), b.outer.as_deref());
        }
        pair.0.is_none() && pair.1.is_none()
    }
}

impl PartialEq for Invocation {
    fn eq(&self, other: &Self) -> bool {
        self.matches(other, Value::same)
    }
}

impl Eq for Invocation {}

impl Hash for Invocation {
    fn hash<H: Hasher>(&self, state: &mut H) {
        for invocation in [self].into_iter().chain(self.outer.as_deref()) {
            (invocation.callee, invocation.levels).hash(state);
            for (_, value) in &invocation.arguments {
                value.hash_coarsely(state);
            }
        }
    }
}

// Invocations nest as deep as a user's document.
impl Drop for Invocation {
    fn drop(&mut self) {
        let mut outer = self.outer.take();
        while let Some(mut last_owner) = outer.and_then(Arc::into_inner) {
            outer = last_owner.outer.take();
        }
    }
}

/// Interns contexts, and forgets each when its last result goes.
pub struct Contexts {
    /// Each context, and how many results are kept in it.
    entries: Vec<(Context, u32)>,
    ids: FxHashMap<Context, ContextId>,
    vacant: Vec<ContextId>,
    /// Contexts that may have no result.
    idle: Vec<ContextId>,
}

impl Default for Contexts {
    fn default() -> Self {
        let ids = [(Context::default(), ContextId::ROOT)].into_iter().collect();
        Self { entries: vec![(Context::default(), 1)], ids, vacant: Vec::new(), idle: Vec::new() }
    }
}

impl std::ops::Index<ContextId> for Contexts {
    type Output = Context;

    fn index(&self, id: ContextId) -> &Context {
        &self.entries[id.0 as usize].0
    }
}

impl Contexts {
    pub fn intern(&mut self, context: Context) -> ContextId {
        *self.ids.entry(context).or_insert_with_key(|context| {
            let id = self.vacant.pop().unwrap_or(ContextId(self.entries.len() as u32));
            self.entries.resize(self.entries.len().max(id.0 as usize + 1), Default::default());
            self.entries[id.0 as usize] = (context.clone(), 0);
            self.idle.push(id);
            id
        })
    }

    pub fn len(&self) -> usize {
        self.ids.len()
    }

    pub fn retain(&mut self, id: ContextId) {
        self.entries[id.0 as usize].1 += 1;
    }

    pub fn release(&mut self, id: ContextId) {
        self.entries[id.0 as usize].1 -= 1;
        self.idle.push(id);
    }

    pub fn forget_idle(&mut self) {
        self.idle.sort_unstable();
        self.idle.dedup();
        for id in self.idle.drain(..) {
            if let (context, 0) = &mut self.entries[id.0 as usize] {
                self.ids.remove(&std::mem::take(context));
                self.vacant.push(id);
            }
        }
    }
}
