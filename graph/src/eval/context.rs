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
    /// By label. A parameter that is not among them has its default.
    pub arguments: Vec<(Arc<str>, Value)>,
    /// The levels of its recursion that are drawn, this one included. For a library, the `depth` to pass on.
    pub levels: u32,
    /// How the definition around this one was entered.
    pub outer: Option<Arc<Entered>>,
}

impl Entered {
    /// `None` if that is how the definition is by itself: one level, with its defaults.
    pub fn new(
        definition: Slot,
        arguments: Vec<(Arc<str>, Value)>,
        levels: u32,
        outer: Option<Arc<Self>>,
    ) -> Option<Arc<Self>> {
        (!arguments.is_empty() || levels != 1 || outer.is_some())
            .then(|| Arc::new(Self { definition, arguments, levels, outer }))
    }

    /// How `definition` was entered, if it is that of `innermost` or one around it.
    pub fn find(innermost: Option<&Arc<Self>>, definition: Option<Slot>) -> Option<&Arc<Self>> {
        let definition = definition?;
        std::iter::successors(innermost, |entered| entered.outer.as_ref())
            .find(|entered| entered.definition == definition)
    }

    fn matches(&self, other: &Self, alike: impl Fn(&Value, &Value) -> bool) -> bool {
        let mut pair = (Some(self), Some(other));
        while let (Some(a), Some(b)) = pair {
            if std::ptr::eq(a, b) {
                return true;
            }
            if (a.definition, a.levels, a.arguments.len()) != (b.definition, b.levels, b.arguments.len())
                || !a.arguments.iter().zip(&b.arguments).all(|(a, b)| a.0 == b.0 && alike(&a.1, &b.1))
            {
                return false;
            }
            pair = (a.outer.as_deref(), b.outer.as_deref());
        }
        pair.0.is_none() && pair.1.is_none()
    }
}

impl PartialEq for Entered {
    fn eq(&self, other: &Self) -> bool {
        self.matches(other, Value::same)
    }
}

impl Eq for Entered {}

impl Hash for Entered {
    fn hash<H: Hasher>(&self, state: &mut H) {
        for entered in [self].into_iter().chain(self.outer.as_deref()) {
            (entered.definition, entered.levels).hash(state);
            entered.arguments.iter().for_each(|(_, value)| value.hash_coarsely(state));
        }
    }
}

// Definitions nest as deep as a user's document.
impl Drop for Entered {
    fn drop(&mut self) {
        let mut outer = self.outer.take();
        while let Some(mut last_owner) = outer.and_then(Arc::into_inner) {
            outer = last_owner.outer.take();
        }
    }
}

/// What an instance draws. Without arguments it shares the results that its definition has by itself.
#[derive(Clone, PartialEq, Eq)]
pub struct Call {
    pub definition: Slot,
    pub entered: Option<Arc<Entered>>,
}

impl Call {
    /// Whether both pass the same contents.
    pub fn equals(&self, other: &Self) -> bool {
        let entered = self.entered.as_ref().zip(other.entered.as_ref());
        self == other || entered.is_some_and(|(a, b)| a.matches(b, Value::eq))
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
