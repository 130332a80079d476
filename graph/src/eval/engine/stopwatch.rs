use crate::document::Slot;
use std::time::Duration;

/// How long each node's body took when it last ran, summed over all its runs in that revision.
#[derive(Default)]
pub struct Stopwatch(Vec<Option<Lap>>);

#[derive(Clone, Copy)]
struct Lap {
    revision: u64,
    spent: Duration,
}

impl Stopwatch {
    pub fn add(&mut self, slot: Slot, revision: u64, spent: Duration) {
        self.0.resize(self.0.len().max(slot.index() + 1), None);
        let lap = &mut self.0[slot.index()];
        let so_far = lap.filter(|lap| lap.revision == revision).map_or(Duration::ZERO, |lap| lap.spent);
        *lap = Some(Lap { revision, spent: so_far + spent });
    }

    pub fn forget(&mut self, slot: Slot) {
        if let Some(lap) = self.0.get_mut(slot.index()) {
            *lap = None;
        }
    }

    pub fn seconds(&self, slot: Slot) -> Option<f32> {
        self.0.get(slot.index())?.map(|lap| lap.spent.as_secs_f32())
    }
}
