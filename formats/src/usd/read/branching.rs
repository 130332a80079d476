//! Bounds the arcs that make up one prim. Where each of sixty prims references two later ones, a billion paths can lead
//! through them, and `openusd` would follow each.
//!
//! It asks for the file at each arc that leaves a layer, so those are counted as it goes. The others are counted first.

use nestwire_graph::{Error, Result};
use openusd::sdf::{Path, Value};
use rustc_hash::FxHashMap;

const MOST_ARCS: usize = 1000;

fn too_many() -> Error {
    Error::format(format_args!("its references are circular, or multiply to more than {MOST_ARCS} for one prim"))
}

/// The references, payloads, inherits and specializes that stay within one layer.
#[derive(Default)]
pub struct InnerArcs {
    /// By the spec that has them, which may be in a variant.
    targets: FxHashMap<Path, Vec<Path>>,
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
        self.targets.entry(spec.clone()).or_default().extend(inner.map(|(_, target)| prim.make_absolute(target)));
    }

    pub fn check(self) -> Result<()> {
        // One variant of a set holds at a time, so the one with the most arcs stands for all.
        let mut widest = FxHashMap::<_, Vec<Path>>::default();
        for (spec, targets) in self.targets {
            let set = spec.variant_set_name().map(String::from);
            let known = widest.entry((spec.strip_all_variant_selections(), set)).or_default();
            if (targets.len(), &targets) > (known.len(), known) {
                *known = targets;
            }
        }
        let mut arcs = FxHashMap::<Path, Vec<Path>>::default();
        for ((prim, _), targets) in widest {
            arcs.entry(prim).or_default().extend(targets);
        }
        arcs.keys().try_for_each(|prim| follow(&arcs, &mut vec![prim.clone()], &mut 0).map_err(|error| error.at(prim)))
    }
}

/// Counts the arcs from the last prim of `trail` on. Those of the prims above it hold for it too.
fn follow(arcs: &FxHashMap<Path, Vec<Path>>, trail: &mut Vec<Path>, count: &mut usize) -> Result<()> {
    let prim = trail[trail.len() - 1].clone();
    for holder in prim.ancestors_below_root() {
        for target in arcs.get(&holder).into_iter().flatten() {
            let Some(next) = prim.replace_prefix(&holder, target) else { continue };
            // That closes a circle, which `openusd` names.
            if trail.iter().any(|earlier| earlier.is_nested_with(&next)) {
                continue;
            }
            *count += 1;
            if *count > MOST_ARCS {
                return Err(too_many());
            }
            trail.push(next);
            follow(arcs, trail, count)?;
            trail.pop();
        }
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
