//! Keeps quick input in order when frames are slow.
//!
//! egui takes all the events of a frame as if they came at once. Text typed after a Tab would land in the field before,
//! and a drag within one frame would be a click. So events wait here, and no frame gets any beyond such a turn.

use egui::{Event, Key};
use std::collections::VecDeque;

#[derive(Default)]
pub struct Pacing {
    /// Each with the time at which it came.
    waiting: VecDeque<(Event, f64)>,
    shown_time: f64,
    /// The frame after a turn gets nothing, so that what the turn opened can take the focus.
    rests: bool,
}

impl Pacing {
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
        if !std::mem::take(&mut self.rests) {
            let is_typing = context.text_edit_focused();
            let is_turn = |event: &Event| match event {
                Event::Key { key, pressed: true, modifiers, .. } => {
                    !is_typing || modifiers.command || matches!(key, Key::Tab | Key::Enter | Key::Escape)
                }
                other => matches!(other, Event::PointerButton { .. }),
            };
            // A turn also waits until all before it has been seen.
            while let Some((event, came)) = self.waiting.pop_front_if(|(event, _)| events.is_empty() || !is_turn(event))
            {
                self.shown_time = self.shown_time.max(came);
                let is_last = is_turn(&event);
                self.rests = is_last && !matches!(event, Event::PointerButton { pressed: true, .. });
                let has_text = matches!(event, Event::Key { .. });
                events.push(event);
                if is_last {
                    let text = self.waiting.pop_front_if(|(event, _)| has_text && matches!(event, Event::Text(_)));
                    events.extend(text.map(|(event, _)| event));
                    break;
                }
            }
        }
        if self.rests || !self.waiting.is_empty() {
            context.request_repaint();
        }
        self.shown_time
    }
}
