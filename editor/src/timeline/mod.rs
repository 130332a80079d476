//! The timeline under the panels: transport, the frame range, and a ruler with the keys on it.

mod axis;
mod curve_drag;
mod curves;
mod key_edits;
mod legend;
mod playback;
mod tracks;

pub use curves::Curves;

use crate::action::{Action, Jump};
use crate::session::key_commands::{SAME_FRAME, set_keys, with_key, without_key};
use crate::session::{Command, PanelContext, commands};
use crate::summary;
use crate::theme;
use crate::value_editor::number_field;
use crate::widgets::{Labelled, diamond, has_drag_ended, has_pointer_moved, line};
use axis::Axis;
use egui::{Align, Align2, Button, Layout, Rect, Sense, Ui, pos2, vec2};
use nestwire_graph::{Scene, Value};
use std::sync::Arc;
use tracks::{Track, Tracks, all_tracks, key_frames};

/// The frame whose keys are being dragged, with the tracks and the ruler as they were.
struct KeyDrag {
    frame: f64,
    tracks: Arc<[Track]>,
    axis: Axis,
}

#[derive(Default)]
pub struct Timeline {
    pub playback: playback::Playback,
    tracks: Tracks,
    dragged: Option<KeyDrag>,
    /// The ruler holds still while it is scrubbed.
    scrubbed: Option<Axis>,
}

impl Timeline {
    pub fn frame_after(&mut self, jump: Jump, context: &PanelContext) -> f64 {
        let now = context.scene.frame();
        let range = context.scene.frame_range();
        let keys = key_frames(&self.tracks.current(context));
        match jump {
            Jump::First => (*range.start()).into(),
            Jump::Last => (*range.end()).into(),
            Jump::Back => now.ceil() - 1.0,
            Jump::Forward => now.floor() + 1.0,
            Jump::PreviousKey => keys.into_iter().rfind(|&frame| frame < now - SAME_FRAME).unwrap_or(now),
            Jump::NextKey => keys.into_iter().find(|&frame| frame > now + SAME_FRAME).unwrap_or(now),
        }
    }

    pub fn show(&mut self, ui: &mut Ui, context: &mut PanelContext) {
        ui.horizontal_centered(|ui| {
            ui.spacing_mut().item_spacing.x = 3.0;
            self.transport_buttons(ui, context);
            frame_field(ui, context);
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                for (input, label) in [("fps", "fps"), ("last_frame", "to"), ("first_frame", "from")] {
                    scene_setting(ui, context, input);
                    ui.weak(format!(" {label}"));
                }
                let ruler = ui.available_rect_before_wrap().shrink2(vec2(6.0, 0.0));
                if ruler.width() > 40.0 {
                    self.ruler(ui, context, ruler);
                }
            });
        });
    }

    fn transport_buttons(&self, ui: &mut Ui, context: &mut PanelContext) {
        let play = if self.playback.is_playing { "⏸" } else { "▶" };
        for (glyph, action) in [
            ("⏮", Action::Jump(Jump::First)),
            ("⏪", Action::Jump(Jump::PreviousKey)),
            (play, Action::Animate),
            ("⏩", Action::Jump(Jump::NextKey)),
            ("⏭", Action::Jump(Jump::Last)),
        ] {
            let name = action.label(context);
            let help = format!("{name} ({})", action.shortcut(ui.ctx()));
            let is_on = action == Action::Animate && self.playback.is_playing;
            let button = ui.add(Button::new(glyph).selected(is_on).min_size(vec2(27.0, 0.0)).sense(Sense::CLICK));
            if button.labelled(|| name).on_hover_text(help).clicked() {
                context.act(action);
            }
        }
    }

    fn ruler(&mut self, ui: &Ui, context: &mut PanelContext, rect: Rect) {
        let tracks = self.tracks.current(context);
        let frames = key_frames(&tracks);
        let fitting = Axis { numbers: frames_in_sight(context.scene, &frames), points: rect.x_range() };
        let axis = self.dragged.as_ref().map(|drag| drag.axis).or(self.scrubbed).unwrap_or(fitting);
        let ruler = ui.interact(rect, ui.id().with("ruler"), Sense::CLICK | Sense::DRAG).labelled(|| "Timeline".into());
        self.scrubbed = if ruler.is_pointer_button_down_on() { Some(axis) } else { None };
        if let Some(at) = ruler.interact_pointer_pos() {
            context.seek(axis.whole_number(rect.x_range().clamp(at.x)));
        }
        let painter = ui.painter().with_clip_rect(rect);
        paint_frames(&painter, rect, axis, context.scene);
        show_cached_frames(ui, &painter, rect, axis, &context.results.cached);
        for (index, &frame) in frames.iter().enumerate() {
            let at = pos2(axis.point(frame), rect.bottom() - 7.0);
            // Keys that share a point of the screen are drawn once.
            if index > 0 && axis.point(frames[index - 1]).round() == at.x.round() {
                continue;
            }
            if show_marker(ui, &painter, context, frame, at) {
                self.dragged = Some(KeyDrag { frame, tracks: all_tracks(context), axis });
            }
        }
        self.drag_keys(ui, context);
    }

    fn drag_keys(&mut self, ui: &Ui, context: &mut PanelContext) {
        if has_drag_ended(ui) {
            self.dragged = None;
        }
        if has_pointer_moved(ui)
            && let Some(drag) = &self.dragged
            && let Some(at) = ui.pointer_latest_pos()
        {
            let to = drag.axis.whole_number(at.x);
            context.issue(rekeyed("Move Keys", &drag.tracks, drag.frame, Some(to)).draft(true));
        }
    }
}

fn frame_field(ui: &mut Ui, context: &mut PanelContext) {
    let mut frame = context.scene.frame();
    let response = ui.add_sized([54.0, 21.0], number_field(ui, &mut frame).speed(0.2));
    if response.changed() && frame.is_finite() {
        context.seek(if response.dragged() { frame.round() } else { frame });
    }
    response.labelled(|| "Frame".into()).on_hover_text("The current frame");
}

/// A bar that ends where the least advanced simulation does.
fn show_cached_frames(ui: &Ui, painter: &egui::Painter, ruler: Rect, axis: Axis, cached: &[[f64; 2]]) {
    let Some([first, last]) = cached.iter().copied().reduce(|a, b| [a[0].min(b[0]), a[1].min(b[1])]) else { return };
    let bar = Rect::from_x_y_ranges(axis.point(first)..=axis.point(last), ruler.bottom() - 3.0..=ruler.bottom());
    painter.rect_filled(bar, 0, theme::AXES[1]);
    ui.interact(bar, ui.id().with("cached"), Sense::hover())
        .labelled(|| format!("Cached up to {}", summary::number(last)));
}

/// The marker of the keys at a frame. Returns whether a drag starts on it.
fn show_marker(ui: &Ui, painter: &egui::Painter, context: &mut PanelContext, frame: f64, at: egui::Pos2) -> bool {
    let area = Rect::from_center_size(at, vec2(11.0, 13.0));
    let marker = ui
        .interact(area, ui.id().with(("keys", frame.to_bits())), Sense::CLICK | Sense::DRAG)
        .labelled(|| format!("Keys at {}", summary::number(frame)))
        .on_hover_text("Drag to move these keys; right-click to delete them");
    diamond(painter, at, if marker.hovered() { 6.0 } else { 5.0 }, theme::KEY, true);
    if marker.clicked() {
        context.seek(frame);
    }
    marker.context_menu(|ui| {
        if ui.button("Delete Keys").clicked() {
            context.issue(rekeyed("Delete Keys", &all_tracks(context), frame, None));
        }
    });
    marker.drag_started()
}

/// Moves the keys at a frame, or deletes them.
fn rekeyed(name: &str, tracks: &[Track], from: f64, to: Option<f64>) -> Command {
    let change = |Track { keyed, .. }: &Track| {
        let index = keyed.key_at(from)?;
        let keys = keyed.curve.keys();
        let moved = |to| {
            let mut key = keys[index].clone();
            key.frame = keyed.own_frame(to);
            with_key(keys, Some(index), key)
        };
        Some((keyed.clone(), to.map_or_else(|| without_key(keys, index), moved)))
    };
    set_keys(name, tracks.iter().filter_map(change).collect())
}

/// The first and the last frame.
fn frame_range(scene: &Scene) -> [f64; 2] {
    let range = scene.frame_range();
    [*range.start(), *range.end()].map(f64::from)
}

fn frames_in_sight(scene: &Scene, keys: &[f64]) -> [f64; 2] {
    axis::span(frame_range(scene).into_iter().chain([scene.frame()]).chain(keys.iter().copied()), 0.025, 10.0)
}

/// The scene's range, the numbers of the frames, and the playhead.
fn paint_frames(painter: &egui::Painter, rect: Rect, axis: Axis, scene: &Scene) {
    let [first, last] = frame_range(scene).map(|frame| axis.point(frame));
    painter.rect_filled(rect, 3, theme::CANVAS);
    painter.rect_filled(Rect::from_x_y_ranges(first..=last, rect.y_range()), 0, theme::PANEL);
    for tick in axis.ticks(56.0, 1.0) {
        painter.vline(axis.point(tick), rect.y_range(), (1.0, theme::WIDGET));
        let place = Rect::from_min_size(pos2(axis.point(tick) + 3.0, rect.top()), vec2(52.0, 14.0));
        line(painter, place, Align2::LEFT_CENTER, &summary::number(tick), 11.0, theme::WEAK);
    }
    painter.vline(axis.point(scene.frame()), rect.y_range(), (2.0, theme::AXES[2]));
}

fn scene_setting(ui: &mut Ui, context: &mut PanelContext, input: &str) {
    let root = context.scene.root();
    let Some(field) = root.input_state(input) else { return };
    let before = summary::numbers(&field.literal).map_or(0.0, |numbers| numbers[0]);
    let mut number = before;
    let range = if input == "fps" { 0.001..=1e6 } else { -1e9..=1e9 };
    let response = ui.add_sized([46.0, 21.0], number_field(ui, &mut number).speed(0.2).range(range));
    if number != before {
        let is_whole = input != "fps" || (response.dragged() && number >= 1.0);
        let value = if is_whole { Value::Int(number.round() as i64) } else { number.into() };
        context.issue(commands::set(root, input, value).draft(response.dragged()));
    }
    response.labelled(|| format!("Scene {input}")).on_hover_text(crate::widgets::help_text(field.input.description()));
}
