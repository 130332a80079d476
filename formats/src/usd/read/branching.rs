//! Bounds the arcs that make up one prim. Where each of sixty prims references two later ones, a billion paths can lead
//! through them, and `openusd` would follow each.
//!
//! It asks for the file at each arc that leaves a layer, so those are counted as it goes. The others are counted first,
//! but for those that multiply from a prim to its children, which are counted as each is composed.

use super::prim::{Prim, fault};
use nestwire_graph::{Error, Result};
use openusd::sdf::{Path, Value};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

const MOST_ARCS: usize = 1000;

/// For one prim, through all variants and not only those that hold together.
const MOST_STEPS: usize = 100 * MOST_ARCS;

fn too_many() -> Error {
    Error::format(format_args!("its references are circular, or multiply to more than {MOST_ARCS} for one prim"))
}

/// The references, payloads, inherits and specializes that stay within a layer and its sublayers.
#[derive(Default)]
pub struct InnerArcs {
    /// By the spec that has them, which may be in a variant.
    targets: FxHashMap<Path, BTreeSet<Path>>,
}

impl InnerArcs {
    pub fn add(&mut self, spec: &Path, field: &Value) {
        let arcs = match field {
            Value::PathListOp(classes) => Vec::from_iter(classes.iter().map(|class| ("", class))),
            Value::ReferenceListOp(all) => all.iter().map(|own| (&*own.asset_path, &own.prim_path)).collect(),
            Value::PayloadListOp(all) => all.iter().map(|own| (&*own.asset_path, &own.prim_path)).collect(),
            Value::Payload(own) => vec![(&*own.asset_path, &own.prim_path)],
            _ => return,
        };
        let prim = spec.strip_all_variant_selections();
        let inner = arcs.into_iter().filter(|(file, target)| file.is_empty() && !target.is_empty());
        for (_, target) in inner {
            self.targets.entry(spec.clone()).or_default().insert(prim.make_absolute(target));
        }
    }

    pub fn include(&mut self, sublayer: &Self) {
        for (spec, targets) in &sublayer.targets {
            self.targets.entry(spec.clone()).or_default().extend(targets.iter().cloned());
        }
    }

    pub fn check(&self) -> Result<()> {
        let mut arcs = FxHashMap::<Path, Choices>::default();
        for (spec, targets) in &self.targets {
            let choices = arcs.entry(spec.strip_all_variant_selections()).or_default();
            choices.entry(spec.variant_set_name()).or_default().push(targets);
        }
        for prim in arcs.keys() {
            Count { arcs: &arcs, trail: Vec::new(), steps: 0 }.of(prim).map_err(|error| error.at(prim))?;
        }
        Ok(())
    }
}

/// The targets of each variant, by their set. One of each set holds at a time.
type Choices<'a> = FxHashMap<Option<&'a str>, Vec<&'a BTreeSet<Path>>>;

struct Count<'a> {
    arcs: &'a FxHashMap<Path, Choices<'a>>,
    /// The prims that lead to the one that is being counted.
    trail: Vec<Path>,
    steps: usize,
}

impl Count<'_> {
    /// The most arcs that can lead on from a prim. Those of the prims above it hold for it too.
    fn of(&mut self, prim: &Path) -> Result<usize> {
        self.steps += 1;
        if self.steps > MOST_STEPS || self.trail.len() > MOST_ARCS {
            return Err(too_many());
        }
        self.trail.push(prim.clone());
        let mut count = 0;
        for holder in prim.ancestors_below_root() {
            for variants in self.arcs.get(&holder).into_iter().flat_map(Choices::values) {
                let mut most = 0;
                for targets in variants {
                    let next = targets.iter().filter_map(|target| prim.replace_prefix(&holder, target));
                    most = most.max(self.through(next)?);
                }
                count += most;
            }
        }
        self.trail.pop();
        if count > MOST_ARCS { Err(too_many()) } else { Ok(count) }
    }

    fn through(&mut self, targets: impl Iterator<Item = Path>) -> Result<usize> {
        let mut count = 0;
        for target in targets {
            // `openusd` names a circle.
            let closes_a_circle = self.trail.iter().any(|earlier| earlier.is_nested_with(&target));
            if !closes_a_circle {
                count += 1 + self.of(&target)?;
            }
        }
        Ok(count)
    }
}

/// For a prim with that many specs. Its children have at least its arcs, so this comes before they are composed.
pub fn check_composed(prim: &Prim, specs: usize) -> Result<()> {
    if specs > MOST_ARCS && prim.handle.prim_index().graph().map_err(fault)?.nodes().count() > MOST_ARCS + 1 {
        return Err(too_many().at(prim.path()));
    }
    Ok(())
}

/// How often each file has been asked for, while one prim is composed.
#[derive(Default)]
pub struct OuterArcs {
    counts: FxHashMap<String, usize>,
}

impl OuterArcs {
    pub fn count(&mut self, identifier: &str) -> Result<()> {
        let count = self.counts.entry(identifier.into()).or_default();
        *count += 1;
        if *count > MOST_ARCS { Err(too_many().at(identifier)) } else { Ok(()) }
    }
}
