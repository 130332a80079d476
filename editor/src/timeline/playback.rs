//! Playing the scene's frames by the clock.

use crate::session::{Order, Session};
use nestwire_graph::Scene;

#[derive(Default)]
pub struct Playback {
    pub is_playing: bool,
    /// The frame that was last asked for, and the time at which it was due.
    last: Option<(f64, f64)>,
}

impl Playback {
    /// Frames are dropped rather than delayed, and none is asked for before the last is seen.
    pub fn keep_up(&mut self, context: &egui::Context, session: &mut Session) {
        if !self.is_playing {
            self.last = None;
            return;
        }
        let (now, scene) = (context.input(|input| input.time), session.scene());
        let (frame, fps) = (scene.frame(), scene.fps());
        let due = self.last.filter(|(last, _)| *last == frame).map_or(now, |(_, due)| due);
        let (passed, is_seen) =
            (((now - due) * fps).floor(), !session.has_pending() && (session.is_current() || !session.is_live));
        self.last = Some((frame, due));
        if passed >= 1.0 && is_seen {
            let next = looped(scene, frame.floor() + passed);
            self.last = Some((next, due + passed / fps));
            session.order(Order::Seek(next));
        }
        context.request_repaint_after_secs((1.0 / fps - (now - due) % (1.0 / fps)) as f32);
    }
}

fn looped(scene: &Scene, frame: f64) -> f64 {
    let [first, last] = <[i32; 2]>::from(scene.frame_range().into_inner()).map(f64::from);
    first + (frame - first).max(0.0) % (last - first + 1.0)
}
