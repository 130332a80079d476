//! The timeline under the panels: transport, the frame range, and a ruler with the keys on it.

mod axis;
mod curves;
mod playback;
mod tracks;

pub use curves::Curves;

use crate::app::Action;
use crate::fields::summary;
use crate::session::key_commands::{set_keys, with_key, without_key};
use crate::session::{Command, Desk, commands};
use crate::theme;
use crate::widgets::{diamond, labelled, line};
use axis::Axis;
use egui::{Align, Align2, Button, DragValue, Layout, Rect, Sense, Ui, pos2, vec2};
use nestwire_graph::{Scene, Value};
use std::sync::Arc;
use tracks::{Track, Tracks, key_frames};

/// A way to another frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Jump {
    First,
    PreviousKey,
    Back,
    Forward,
    NextKey,
    Last,
}

#[derive(Default)]
pub struct Timeline {
    pub playback: playback::Playback,
    tracks: Tracks,
    /// The frame whose keys are being dragged, with the tracks and the ruler as they were.
    dragged: Option<(f64, Arc<[Track]>, Axis)>,
    /// The ruler holds still while it is scrubbed.
    scrubbed: Option<Axis>,
}

impl Timeline {
    pub fn frame_after(&mut self, jump: Jump, desk: &Desk) -> f64 {
        let (now, range, keys) = (desk.scene.frame(), desk.scene.frame_range(), key_frames(&self.tracks.current(desk)));
        match jump {
            Jump::First => (*range.start()).into(),
            Jump::Last => (*range.end()).into(),
            Jump::Back => now.ceil() - 1.0,
            Jump::Forward => now.floor() + 1.0,
            Jump::PreviousKey => keys.into_iter().rfind(|&frame| frame < now - 1e-6).unwrap_or(now),
            Jump::NextKey => keys.into_iter().find(|&frame| frame > now + 1e-6).unwrap_or(now),
        }
    }

    pub fn show(&mut self, ui: &mut Ui, desk: &mut Desk) {
        ui.horizontal_centered(|ui| {
            ui.spacing_mut().item_spacing.x = 3.0;
            let play = if self.playback.is_playing { "⏸" } else { "▶" };
            let jump = Action::Jump;
            for (glyph, action) in [
                ("⏮", jump(Jump::First)),
                ("⏪", jump(Jump::PreviousKey)),
                (play, Action::Animate),
                ("⏩", jump(Jump::NextKey)),
                ("⏭", jump(Jump::Last)),
            ] {
                let (name, is_on) = (action.label(desk), action == Action::Animate && self.playback.is_playing);
                let button = ui.add(Button::new(glyph).selected(is_on).min_size(vec2(27.0, 0.0)).sense(Sense::CLICK));
                if labelled(button, || name.clone())
                    .on_hover_text(format!("{name} ({})", action.shortcut(ui.ctx())))
                    .clicked()
                {
                    desk.act(action);
                }
            }
            let mut frame = desk.scene.frame();
            let field = ui.add_sized([54.0, 21.0], number_field(&mut frame).speed(0.2));
            if field.changed() && frame.is_finite() {
                desk.seek(if field.dragged() { frame.round() } else { frame });
            }
            labelled(field, || "Frame".into()).on_hover_text("The current frame");
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                for (input, label) in [("fps", "fps"), ("last_frame", "to"), ("first_frame", "from")] {
                    scene_setting(ui, desk, input);
                    ui.weak(format!(" {label}"));
                }
                let ruler = ui.available_rect_before_wrap().shrink2(vec2(6.0, 0.0));
                if ruler.width() > 40.0 {
                    self.ruler(ui, desk, ruler);
                }
            });
        });
    }

    fn ruler(&mut self, ui: &Ui, desk: &mut Desk, rect: Rect) {
        let (tracks, scene) = (self.tracks.current(desk), desk.scene);
        let frames = key_frames(&tracks);
        let fitting = Axis { numbers: frames_in_sight(scene, &frames), points: rect.x_range() };
        let axis = self.dragged.as_ref().map(|dragged| dragged.2).or(self.scrubbed).unwrap_or(fitting);
        let ruler =
            labelled(ui.interact(rect, ui.id().with("ruler"), Sense::CLICK | Sense::DRAG), || "Timeline".into());
        self.scrubbed = ruler.is_pointer_button_down_on().then_some(axis);
        if let Some(frame) =
            ruler.interact_pointer_pos().map(|at| axis.number(rect.x_range().clamp(at.x)).round() + 0.0)
        {
            desk.seek(frame);
        }
        let painter = ui.painter().with_clip_rect(rect);
        paint_frames(&painter, rect, axis, scene);
        if let Some([first, last]) = desk.results.cached.iter().copied().reduce(|a, b| [a[0].min(b[0]), a[1].min(b[1])])
        {
            let bar = Rect::from_x_y_ranges(axis.point(first)..=axis.point(last), rect.bottom() - 3.0..=rect.bottom());
            painter.rect_filled(bar, 0, theme::AXES[1]);
            labelled(ui.interact(bar, ruler.id.with("cached"), Sense::hover()), || {
                format!("Cached up to {}", summary::number(last))
            });
        }
        for (index, &frame) in frames.iter().enumerate() {
            let at = pos2(axis.point(frame), rect.bottom() - 7.0);
            // Keys that share a point of the screen are drawn once.
            if index > 0 && axis.point(frames[index - 1]).round() == at.x.round() {
                continue;
            }
            let marker = ui.interact(
                Rect::from_center_size(at, vec2(11.0, 13.0)),
                ruler.id.with(frame.to_bits()),
                Sense::CLICK | Sense::DRAG,
            );
            let marker = labelled(marker, || format!("Keys at {}", summary::number(frame)));
            diamond(&painter, at, if marker.hovered() { 6.0 } else { 5.0 }, theme::KEY, true);
            if marker.drag_started() {
                self.dragged = Some((frame, tracks.clone(), axis));
            } else if marker.clicked() {
                desk.seek(frame);
            }
            marker.on_hover_text("Drag to move these keys; right-click to delete them").context_menu(|ui| {
                if ui.button("Delete Keys").clicked() {
                    desk.issue(rekeyed("Delete Keys", &tracks, frame, None));
                }
            });
        }
        self.dragged
            .take_if(|_| ui.input(|input| !input.pointer.primary_down() || input.key_pressed(egui::Key::Escape)));
        if let Some(((from, tracks, _), at)) = self
            .dragged
            .as_ref()
            .zip(ui.pointer_latest_pos().filter(|_| ui.input(|input| input.pointer.delta() != egui::Vec2::ZERO)))
        {
            desk.issue(rekeyed("Move Keys", tracks, *from, Some(axis.number(at.x).round() + 0.0)).draft(true));
        }
    }
}

/// Moves the keys at a frame, or deletes them.
fn rekeyed(name: &str, tracks: &[Track], from: f64, to: Option<f64>) -> Command {
    let change = |Track { keyed, .. }: &Track| {
        let (index, keys) = (keyed.key_at(from)?, keyed.curve.keys());
        let moved = |to| {
            let mut key = keys[index].clone();
            key.frame = keyed.own_frame(to);
            with_key(keys, Some(index), key)
        };
        Some((keyed.clone(), to.map_or_else(|| without_key(keys, index), moved)))
    };
    set_keys(name, tracks.iter().filter_map(change).collect())
}

fn frames_in_sight(scene: &Scene, keys: &[f64]) -> [f64; 2] {
    let ends = <[i32; 2]>::from(scene.frame_range().into_inner()).map(f64::from);
    axis::span(ends.into_iter().chain([scene.frame()]).chain(keys.iter().copied()), 0.025, 10.0)
}

/// The scene's range, the numbers of the frames, and the playhead.
fn paint_frames(painter: &egui::Painter, rect: Rect, axis: Axis, scene: &Scene) {
    let [first, last] = <[i32; 2]>::from(scene.frame_range().into_inner()).map(|frame| axis.point(frame.into()));
    painter.rect_filled(rect, 3, theme::CANVAS);
    painter.rect_filled(Rect::from_x_y_ranges(first..=last, rect.y_range()), 0, theme::PANEL);
    for tick in axis.ticks(56.0, 1.0) {
        painter.vline(axis.point(tick), rect.y_range(), (1.0, theme::FIELD));
        let place = Rect::from_min_size(pos2(axis.point(tick) + 3.0, rect.top()), vec2(52.0, 14.0));
        line(painter, place, Align2::LEFT_CENTER, &summary::number(tick), 11.0, theme::WEAK);
    }
    painter.vline(axis.point(scene.frame()), rect.y_range(), (2.0, theme::AXES[2]));
}

fn number_field(number: &mut f64) -> DragValue<'_> {
    DragValue::new(number).update_while_editing(false).custom_formatter(|number, _| summary::number(number))
}

fn scene_setting(ui: &mut Ui, desk: &mut Desk, input: &str) {
    let root = desk.scene.root();
    let Some(field) = root.field(input) else { return };
    let before = summary::numbers(&field.literal).map_or(0.0, |numbers| numbers[0]);
    let mut number = before;
    let range = if input == "fps" { 0.001..=1e6 } else { -1e9..=1e9 };
    let response =
        ui.add_sized([46.0, 21.0], number_field(&mut number).speed(0.2).range(range).clamp_existing_to_range(false));
    if number != before {
        let is_whole = input != "fps" || response.dragged() && number >= 1.0;
        let value = if is_whole { Value::Int(number.round() as i64) } else { number.into() };
        desk.issue(commands::set(root, input, value).draft(response.dragged()));
    }
    labelled(response, || format!("Scene {input}")).on_hover_text(field.input.description());
}
