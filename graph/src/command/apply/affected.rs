//! The nodes that applying a modifier can change at any frame, judged from the document alone.

use crate::document::{Document, Slot};
use crate::kind::standard;
use rustc_hash::FxHashSet;

/// All beneath the outermost modifier around it, then likewise for each node that reads any of those, and so on.
pub fn affected_by(document: &Document, modifier: Slot) -> Vec<Slot> {
    let mut affected = Vec::new();
    let mut included = FxHashSet::default();
    let mut climbed = FxHashSet::default();
    let mut waiting = vec![modifier];
    while let Some(reached) = waiting.pop() {
        if included.contains(&reached) {
            continue;
        }
        let mut top = reached;
        for above in document.upward(reached).take_while(|&above| climbed.insert(above)) {
            let role = document[above].role();
            // What a definition holds acts on all after it, and on its outputs.
            if role.is_modifier() || role.is_definition() {
                top = above;
            }
            let whole = document.wires_from(above);
            let whole = whole.filter(|(_, wire)| [standard::OBJECT, standard::GEOMETRY].contains(&wire.output));
            waiting.extend(whole.map(|(reader, _)| reader));
        }
        let new = document.subtree_entering(top, |slot| !included.contains(&slot));
        for slot in Vec::from_iter(new) {
            if included.insert(slot) {
                affected.push(slot);
                waiting.extend(document.wires_from(slot).map(|(reader, _)| reader));
            }
        }
    }
    affected
}
