//! What makes a recording stale.
//!
//! Past ticks are evaluated in a cache of their own, so it watches all that the document lets them read.

use crate::Type;
use crate::document::{Document, Slot};
use crate::eval::Evaluator;
use crate::eval::engine::{Facts, Memo, Query, State};
use crate::eval::facets::{Facet, Outcome};
use crate::eval::loops::{Of, Part, Vertex};
use crate::kind::Role;
use rustc_hash::FxHashMap;
use std::sync::{Arc, PoisonError};

impl Query<'_> {
    pub fn compute_recording(&mut self) -> Outcome {
        let document = self.document;
        let keeps_materials = self.node().role().steps_by_module();
        for vertex @ (slot, part) in document.upstream_of_shape(self.key.slot, keeps_materials) {
            if keeps_materials && part == Part::Content && slot != self.key.slot {
                self.watch(slot, Facts::LOOK);
            }
            self.dependencies.varies |= matches!(document[slot].role(), Role::Parameter | Role::Instance);
            self.watch(slot, facts_of(document, vertex));
            if part == Part::Drawing || part == Part::Results {
                self.recursion_of(slot);
                // Even a port that nothing reads decides which one an argument goes to.
                for port in document.port_nodes(slot) {
                    self.watch(port, Facts::OWN);
                }
            }
        }
        Outcome::Recording(Arc::default())
    }
}

/// The inputs that a part is made from, and the nesting that says which other parts it reads.
fn facts_of(document: &Document, vertex @ (_, part): Vertex) -> Facts {
    let inputs = match part {
        Part::Own | Part::Effect | Part::Drawing | Part::Results => Facts::OWN,
        Part::Enabled => Facts::ENABLED,
        Part::Placement | Part::Pivot | Part::Local | Part::Handle => Facts::PLACEMENT,
        // Only the mode of its pivot counts, but that is among those facts.
        Part::Origin => Facts::PLACEMENT,
        Part::Shown => Facts::LOOK,
        Part::World | Part::Content | Part::Pose | Part::Given => Facts::KIND,
    };
    let nesting = document.neighbours_read(vertex).into_iter().map(|of| match of {
        Of::Itself => Facts::KIND,
        Of::Holder => Facts::HOLDER,
        Of::EachHeld => Facts::HELD,
        Of::Called => Facts::OWN,
    });
    nesting.fold(inputs, Facts::with)
}

impl Evaluator {
    /// For an audit: what past ticks have really read, although their recording does not watch it.
    pub(in crate::eval) fn unwatched_by_recordings(&self, document: &Document) -> Vec<String> {
        // Materials are read with the shapes, and rightly not watched.
        let wires_material = document
            .iter()
            .any(|(_, node)| node.wires.iter().any(|wire| node.input_type(wire.input).item() == Type::Material));
        if wires_material {
            return Vec::new();
        }
        let shaping = Facts::OWN.with(Facts::PLACEMENT).with(Facts::ENABLED).with(Facts::HELD);
        let mut problems = Vec::new();
        for memo in self.cache.all().filter(|memo| memo.state == State::Fresh) {
            let Outcome::Recording(recording) = &memo.outcome else { continue };
            let recording = recording.lock().unwrap_or_else(PoisonError::into_inner);
            let Some(sampler) = recording.sampler() else { continue };
            let watched = self.facts_watched_by(memo);
            for read in sampler.cache.all().filter(|read| read.key.slot != Slot::ROOT && read.key.facet != Facet::Job) {
                let missed = read.facts.without(watched.get(&read.key.slot).copied().unwrap_or_default());
                if missed.overlap(shaping) {
                    let [simulator, other] = [memo, read].map(|memo| &document[memo.key.slot].id);
                    problems.push(format!("`{simulator}` is fed by {missed:?} of `{other}`, which it does not watch"));
                }
            }
        }
        problems
    }

    fn facts_watched_by(&self, memo: &Memo) -> FxHashMap<Slot, Facts> {
        let mut watched = FxHashMap::<Slot, Facts>::default();
        for watch in memo.reads.iter().map(|edge| &self.cache[edge.memo]).chain([memo]) {
            let facts = watched.entry(watch.key.slot).or_default();
            *facts = facts.with(watch.facts);
        }
        watched
    }
}
