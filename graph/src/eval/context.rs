//! The circumstances in which one node can have different results: a module's arguments, and another time.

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

/// Holds no instance's path or matrix, so that instances with equal inputs share their results.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Context {
    pub entered: Option<Arc<Entered>>,
    /// The bits of the frame, when it is not the current one.
    pub frame: Option<u64>,
}

#[derive(Debug)]
pub struct Entered {
    pub definition: Slot,
    pub arguments: Vec<(String, Value)>,
    /// How many more definitions may be entered from inside.
    pub remaining: u32,
}

impl PartialEq for Entered {
    fn eq(&self, other: &Self) -> bool {
        (self.definition, self.remaining, self.arguments.len())
            == (other.definition, other.remaining, other.arguments.len())
            && self.arguments.iter().zip(&other.arguments).all(|(a, b)| a.0 == b.0 && a.1.same(&b.1))
    }
}

impl Eq for Entered {}

impl Hash for Entered {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.definition, self.remaining).hash(state);
        self.arguments.iter().for_each(|(_, value)| value.hash_coarsely(state));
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
