//! Playing the scene's frames by the clock.

use crate::session::{Request, Session};
use nestwire_graph::Scene;

#[derive(Default)]
pub struct Playback {
    pub is_playing: bool,
    /// The frame that was last asked for, and the time at which it was due.
    last: Option<(f64, f64)>,
}

impl Playback {
    /// Frames are dropped rather than delayed, and none is asked for before the last is seen.
    pub fn update(&mut self, context: &egui::Context, session: &mut Session) {
        if !self.is_playing {
            self.last = None;
            return;
        }
        let now = context.input(|input| input.time);
        let scene = session.scene();
        let frame = scene.frame();
        let fps = scene.fps();
        let due = match self.last {
            Some((last, due)) if last == frame => due,
            _ => now,
        };
        let passed = ((now - due) * fps).floor();
        let is_seen = !session.has_pending() && (session.is_current() || !session.is_live);
        self.last = Some((frame, due));
        if passed >= 1.0 && is_seen {
            let next = looped(scene, frame.floor() + passed);
            self.last = Some((next, due + passed / fps));
            session.request(Request::Seek(next));
        }
        context.request_repaint_after_secs((1.0 / fps - (now - due) % (1.0 / fps)) as f32);
    }
}

fn looped(scene: &Scene, frame: f64) -> f64 {
    let [first, last] = super::frame_range(scene);
    first + (frame - first).max(0.0) % (last - first + 1.0)
}
