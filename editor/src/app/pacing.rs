//! Keeps quick input in order when frames are slow.
//!
//! egui takes all the events of a frame as if they came at once. Text typed after a Tab would land in the field before,
//! and a drag within one frame would be a click. So events wait here, and a barrier, such as a click or a Tab, has a frame
//! of its own.

use egui::{Event, Key};
use std::collections::VecDeque;

#[derive(Default)]
pub struct InputPacer {
    /// Each with the time at which it came.
    waiting: VecDeque<(Event, f64)>,
    shown_time: f64,
    /// The frame after a barrier gets nothing, so that what the barrier opened can take the focus.
    skips_next_frame: bool,
}

impl InputPacer {
    /// Whether it is a held key that is still waiting, and would go on acting long after its release.
    fn repeats(&self, event: &Event) -> bool {
        let last_key = self.waiting.iter().map(|(event, _)| event).rfind(|event| matches!(event, Event::Key { .. }));
        matches!(event, Event::Key { pressed: true, .. }) && last_key == Some(event)
    }

    /// Returns the time for this frame. It lags while events wait, so that a double-click stays one.
    pub fn pace(&mut self, context: &egui::Context, events: &mut Vec<Event>, now: f64) -> f64 {
        for event in events.drain(..) {
            if !self.repeats(&event) {
                self.waiting.push_back((event, now));
            }
        }
        self.shown_time = self.waiting.front().map_or(now, |(_, came)| *came).max(self.shown_time);
        if !std::mem::take(&mut self.skips_next_frame) {
            self.release(events, context.text_edit_focused());
        }
        if self.skips_next_frame || !self.waiting.is_empty() {
            context.request_repaint();
        }
        self.shown_time
    }

    /// Gives out the events before the next barrier, or else that barrier.
    fn release(&mut self, events: &mut Vec<Event>, is_typing: bool) {
        while let Some((event, came)) =
            self.waiting.pop_front_if(|(event, _)| events.is_empty() || !is_barrier(event, is_typing))
        {
            self.shown_time = self.shown_time.max(came);
            if is_barrier(&event, is_typing) {
                return self.release_barrier(events, event);
            }
            events.push(event);
        }
    }

    /// A key takes its text along.
    fn release_barrier(&mut self, events: &mut Vec<Event>, barrier: Event) {
        self.skips_next_frame = !matches!(barrier, Event::PointerButton { pressed: true, .. });
        let is_key = matches!(barrier, Event::Key { .. });
        events.push(barrier);
        if is_key && let Some((text, _)) = self.waiting.pop_front_if(|(event, _)| matches!(event, Event::Text(_))) {
            events.push(text);
        }
    }
}

/// Whether an event may change where those after it go.
fn is_barrier(event: &Event, is_typing: bool) -> bool {
    match event {
        Event::Key { key, pressed: true, modifiers, .. } => {
            !is_typing || modifiers.command || matches!(key, Key::Tab | Key::Enter | Key::Escape)
        }
        Event::PointerButton { .. } => true,
        _ => false,
    }
}
