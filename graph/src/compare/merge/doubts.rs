//! What merges without a conflict, but may not be what was meant.

use super::{Side, Versions};
use crate::compare::outline::Id;
use crate::document::{Document, Slot};
use crate::kind::Role;
use crate::some_names;
use rustc_hash::FxHashSet;
use std::collections::BTreeSet;

/// Unlike those of a module, the scene's own parameters may share a label.
pub fn about_labels(document: &Document) -> Option<String> {
    let ports = document.port_nodes(Slot::ROOT).map(|slot| &document[slot]);
    let labels = ports.filter(|node| matches!(node.role(), Role::Parameter)).map(|node| node.label());
    let mut seen = FxHashSet::default();
    let repeated = some_names(BTreeSet::from_iter(labels.filter(|label| !seen.insert(label.clone()))))?;
    Some(format!("several parameters of the scene are labelled {repeated}; relabel one to set it by that"))
}

/// An earlier merge gave the branch's `torus` the id `torus_2`, and now the branch brings a change of its `torus`.
///
/// That looks just like a duplicate whose original was edited, so it cannot be followed.
pub fn about_renames(versions: &Versions) -> Vec<String> {
    let base = &versions.base;
    let mut warnings = Vec::new();
    for side in [Side::Ours, Side::Theirs] {
        for (new_id, new) in versions.of(side).entries.iter().filter(|(id, _)| !base.has(id)) {
            for id in former_ids(new_id) {
                let Some(old) = base.get(&id).filter(|old| old.has_content_of(new)) else { continue };
                let is_changed = |side| versions.of(side).get(&id).is_some_and(|entry| !entry.has_content_of(old));
                if is_changed(side) && is_changed(side.other()) {
                    warnings.push(format!(
                        "{} changed `{id}`, but in {side} it is `{new_id}` that is like the old `{id}`; if an earlier merge \
                         renamed it, that change is on the wrong node",
                        side.other()
                    ));
                }
            }
        }
    }
    warnings
}

/// `torus_3` may have been `torus` or `torus_2`.
fn former_ids(id: &str) -> Vec<Id> {
    const MOST_SKIPPED: u64 = 8;
    let numbered = id.rsplit_once('_').and_then(|(stem, number)| Some((stem, number.parse::<u64>().ok()?)));
    let Some((stem, number)) = numbered else { return Vec::new() };
    let earlier = (number.saturating_sub(MOST_SKIPPED)..number).map(|earlier| format!("{stem}_{earlier}").into());
    earlier.chain([stem.into()]).collect()
}
