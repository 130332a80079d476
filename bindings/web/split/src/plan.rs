//! Which function goes where, by its name and by who calls it.
//!
//! A function may belong to a part by its name. Any other stays in the core if the core can call
//! it, and otherwise goes with each part that can. So does a constant, such as the built-in font.

use crate::constants::Constants;
use crate::parts::{PARTS, part_named};
use anyhow::Result;
use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;
use walrus::ir::{Visitor, dfs_in_order};
use walrus::{ElementItems, ExportItem, FunctionId, FunctionKind, LocalFunction, Module};

/// This export makes the scene, which declares every kind. So what it calls must be in the core.
const START: &str = "nestwire_request";

/// The stub of a function with fewer instructions than this would save nothing.
const SMALLEST_MOVED: u64 = 24;

/// The number of a function, which is the same each time that the module is parsed.
pub type Function = usize;

pub struct Plan {
    /// The functions of each part that are called from outside it. Each has a stub in the core, and a slot in the table.
    pub entries: Vec<Vec<Function>>,
    /// What each part calls in the core, stubs included.
    pub imports: Vec<BTreeSet<Function>>,
    /// The bytes of read-only data that each part brings, and the core lacks.
    pub constants: Vec<Vec<Range<usize>>>,
    /// Tells this module from those of other builds.
    pub fingerprint: u64,
}

impl Plan {
    pub fn of(whole: &[u8]) -> Result<Self> {
        let module = Module::from_buffer(whole)?;
        let calls = BTreeMap::from_iter(module.funcs.iter_local().map(|(id, local)| (id.index(), callees(local))));
        let at_start = reach(&calls, [module.exports.get_func(START)?.index()], |_| true).inside;
        let movable = module.funcs.iter().filter(|function| !at_start.contains(&function.id().index()));
        let callers = module.funcs.iter().filter(|function| !is_shim(function));
        let called = BTreeSet::from_iter(callers.filter_map(|caller| calls.get(&caller.id().index())).flatten());
        let owner_of =
            |own: &walrus::Function| Some((own.id().index(), part_of(own, called.contains(&own.id().index()))?));
        let owners = BTreeMap::from_iter(movable.filter_map(owner_of));

        let core = reach(&calls, roots(&module), |function| !owners.contains_key(&function));
        let all_constants = Constants::of(whole)?;
        let mut entries = core.border;
        let mut constants = Vec::new();
        let mut imports = Vec::new();
        for part in 0..PARTS.len() {
            let own = owners.iter().filter(|(_, owner)| **owner == part).map(|(function, _)| *function);
            let belongs = |function| match owners.get(&function) {
                Some(&owner) => owner == part,
                None => calls.contains_key(&function) && !core.inside.contains(&function),
            };
            let Reach { inside, border } = reach(&calls, own, belongs);
            constants.push(all_constants.private_to(&inside, &core.inside));
            entries.extend(border.iter().filter(|function| owners.contains_key(function)));
            imports.push(border);
        }
        let entries_of = |part| entries.iter().copied().filter(|function| owners[function] == part).collect();
        let mut hasher = DefaultHasher::new();
        (whole, &owners, &constants).hash(&mut hasher);
        Ok(Self {
            entries: (0..PARTS.len()).map(entries_of).collect(),
            imports,
            constants,
            fingerprint: hasher.finish(),
        })
    }

    /// How many entries the parts before that one have.
    pub fn entries_before(&self, part: usize) -> usize {
        self.entries[..part].iter().map(Vec::len).sum()
    }
}

fn part_of(function: &walrus::Function, is_called_directly: bool) -> Option<usize> {
    let FunctionKind::Local(local) = &function.kind else { return None };
    if local.size() < SMALLEST_MOVED {
        return None;
    }
    part_named(&name_of(function)?, is_called_directly)
}

fn name_of(function: &walrus::Function) -> Option<String> {
    Some(format!("{:#}", rustc_demangle::demangle(function.name.as_ref()?)))
}

/// One that only passes a call through a pointer on to a closure.
fn is_shim(function: &walrus::Function) -> bool {
    name_of(function).is_some_and(|name| name.ends_with("{shim:vtable#0}"))
}

/// What is exported, or may be called through a pointer.
fn roots(module: &Module) -> Vec<Function> {
    let mut roots = Vec::new();
    for export in module.exports.iter() {
        if let ExportItem::Function(function) = export.item {
            roots.push(function.index());
        }
    }
    for element in module.elements.iter() {
        if let ElementItems::Functions(functions) = &element.items {
            roots.extend(functions.iter().map(FunctionId::index));
        }
    }
    roots
}

fn callees(function: &LocalFunction) -> Vec<Function> {
    struct Callees(Vec<Function>);
    impl Visitor<'_> for Callees {
        fn visit_function_id(&mut self, callee: &FunctionId) {
            self.0.push(callee.index());
        }
    }
    let mut found = Callees(Vec::new());
    dfs_in_order(&mut found, function, function.entry_block());
    found.0
}

#[derive(Default)]
pub struct Reach {
    pub inside: BTreeSet<Function>,
    /// Those that are called from inside, and do not belong.
    border: BTreeSet<Function>,
}

/// Follows calls or pointers from `first`, through what belongs.
pub fn reach(
    calls: &BTreeMap<Function, Vec<Function>>,
    first: impl IntoIterator<Item = Function>,
    belongs: impl Fn(Function) -> bool,
) -> Reach {
    let mut found = Reach::default();
    let mut waiting = Vec::from_iter(first);
    while let Some(function) = waiting.pop() {
        if !belongs(function) {
            found.border.insert(function);
        } else if found.inside.insert(function) {
            waiting.extend(calls.get(&function).into_iter().flatten());
        }
    }
    found
}
