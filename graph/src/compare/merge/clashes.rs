//! New nodes that have the same id on both sides.
//!
//! Two such nodes are one addition if they are alike, and so is every new node that they hold, stand in or name.
//! Otherwise theirs gets another id.

use crate::Value;
use crate::command::renamed_nodes;
use crate::compare::outline::{Entry, Given, Id, Outline, Port};
use crate::kind::RoleInput;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;

type NewIds<'a> = FxHashMap<&'a str, Id>;

/// Their version with the new ids, and each old id with its new one.
pub fn renamed_apart(base: &Outline, ours: &Outline, theirs: Outline) -> (Outline, Vec<(String, String)>) {
    let distinct = distinct_additions(base, ours, &theirs);
    if distinct.is_empty() {
        return (theirs, Vec::new());
    }
    let new_ids = free_ids(&distinct, |id| base.has(id) || ours.has(id) || theirs.has(id));
    let new_id = |id: &Id| new_ids.get(&**id).unwrap_or(id).clone();
    let entries = theirs.entries.iter().map(|(id, entry)| {
        let mut entry = renamed(entry, &new_ids);
        if distinct.contains(id) && keeps_id_as_label(id, ours, &theirs, &new_ids) {
            let label = Given { literal: Some(Value::Text(id.clone())), wires: Vec::new() };
            entry.give(&entry.port(RoleInput::Label), label);
        }
        (new_id(id), entry)
    });
    let held = theirs.held.iter().map(|(id, held)| (new_id(id), held.iter().map(new_id).collect()));
    let pairs = distinct.iter().map(|id| (id.to_string(), new_id(id).to_string()));
    (Outline { entries: entries.collect(), held: held.collect() }, pairs.collect())
}

fn distinct_additions<'a>(base: &Outline, ours: &Outline, theirs: &'a Outline) -> BTreeSet<&'a Id> {
    let mut waiting = Vec::new();
    let mut dependents = FxHashMap::<Id, Vec<&Id>>::default();
    for (id, entry) in theirs.entries.iter().filter(|(id, _)| !base.has(id)) {
        let Some(own) = ours.get(id) else { continue };
        // A library's ports are copies from its file, which each side may have read at another time.
        let is_copy = entry.holder.as_ref().is_some_and(|holder| theirs.entries[holder].kind.links);
        let has_same_content = if is_copy { entry.has_kind_of(own) } else { entry.has_content_of(own) };
        let holds_the_same = entry.kind.links || theirs.held_by(id) == ours.held_by(id);
        if !has_same_content || !holds_the_same || entry.holder != own.holder {
            waiting.push(id);
        }
        for other in entry.all_needs().chain(theirs.held_by(id)).cloned().chain(named_nodes(entry)) {
            dependents.entry(other).or_default().push(id);
        }
    }
    let mut distinct = BTreeSet::new();
    while let Some(id) = waiting.pop() {
        distinct.insert(id);
        waiting.extend(dependents.remove(id).unwrap_or_default());
    }
    distinct
}

/// After `torus` or `torus_2` comes the first of `torus_2`, `torus_3`, … that is free.
fn free_ids<'a>(ids: &BTreeSet<&'a Id>, is_taken: impl Fn(&str) -> bool) -> NewIds<'a> {
    let mut last_numbers = FxHashMap::<&str, u64>::default();
    let mut new_ids = NewIds::default();
    for &id in ids {
        let stem = match id.rsplit_once('_') {
            Some((stem, number)) if !stem.is_empty() && number.parse::<u64>().is_ok() => stem,
            _ => id,
        };
        let number = last_numbers.entry(stem).or_insert(1);
        let free = loop {
            *number += 1;
            let numbered = format!("{stem}_{number}");
            if !is_taken(&numbered) {
                break numbered;
            }
        };
        new_ids.insert(id, free.into());
    }
    new_ids
}

/// A port that went by its id keeps that name, unless ours has it in the same module.
fn keeps_id_as_label(id: &Id, ours: &Outline, theirs: &Outline, new_ids: &NewIds) -> bool {
    let entry = &theirs.entries[id];
    if !entry.kind.role.makes_port() || entry.own_label().is_some() {
        return false;
    }
    let own = &ours.entries[id];
    let home = theirs.home(id).map(|home| new_ids.get(&**home).unwrap_or(home));
    let is_taken = own.kind.role.makes_port() && own.own_label().unwrap_or(id) == &**id && ours.home(id) == home;
    !is_taken
}

fn names_nodes(entry: &Entry, port: &Port) -> bool {
    entry.kind.inputs().any(|input| input.names_nodes && matches!(port, Port::Named(name) if **name == *input.name()))
}

/// The ids that its literals may stand for.
fn named_nodes(entry: &Entry) -> FxHashSet<Id> {
    let mut named = FxHashSet::default();
    for (port, given) in &entry.inputs {
        named.extend(entry.bindings(port).into_iter().map(|binding| Id::from(binding.bone)));
        let texts = match &given.literal {
            Some(Value::List(items)) if names_nodes(entry, port) => items,
            Some(single) if names_nodes(entry, port) => std::slice::from_ref(single),
            _ => continue,
        };
        for text in texts.iter().filter_map(Value::to::<String>) {
            named.extend(text.rsplit_once('.').map(|(id, _)| Id::from(id)));
            named.insert(text.into());
        }
    }
    named
}

fn renamed(old: &Entry, new_ids: &NewIds) -> Entry {
    let rename = |id: &mut Id| {
        if let Some(new) = new_ids.get(&**id) {
            id.clone_from(new);
        }
    };
    let rename_port = |port: &mut Port| {
        if let Port::Of(origin) = port {
            rename(origin);
        }
    };
    let mut entry = old.clone();
    if let Some(holder) = &mut entry.holder {
        rename(holder);
    }
    for (port, given) in &mut entry.inputs {
        given.literal = given.literal.as_ref().map(|literal| renamed_literal(old, port, literal, new_ids));
        rename_port(port);
        for end in &mut given.wires {
            rename(&mut end.node);
            rename_port(&mut end.output);
        }
    }
    entry
}

fn renamed_literal(entry: &Entry, port: &Port, literal: &Value, new_ids: &NewIds) -> Value {
    if names_nodes(entry, port) {
        return renamed_nodes(literal, new_ids);
    }
    let mut bindings = entry.bindings(port);
    if !bindings.iter().any(|binding| new_ids.contains_key(&*binding.bone)) {
        return literal.clone();
    }
    for binding in &mut bindings {
        if let Some(new) = new_ids.get(&*binding.bone) {
            binding.bone = new.to_string();
        }
    }
    bindings.into()
}
