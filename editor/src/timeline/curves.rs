//! The curve view: one keyed input at a time, with a line for each channel and keys that can be dragged.

use super::axis::{Axis, span};
use super::tracks::{Track, Tracks, key_frames};
use super::{frames_in_sight, number_field, paint_frames};
use crate::session::PanelContext;
use crate::session::key_commands::{set_keys, with_key, without_key};
use crate::summary;
use crate::widgets::{Labelled, diamond, has_drag_ended, has_pointer_moved, line};
use crate::{Id, theme};
use egui::{Align2, Button, Color32, Pos2, Rangef, Rect, Response, Sense, Ui, pos2, vec2};
use nestwire_nodes::animation::curve::{Interpolation, Key};
use nestwire_protocol::actions::Keyed;

const CHANNELS: [&str; 4] = ["x", "y", "z", "w"];
/// Dragging within this many points of the plot's top scrubs.
const RULER_HEIGHT: f32 = 16.0;

#[derive(Clone, Copy)]
struct Axes {
    time: Axis,
    value: Axis,
}

#[derive(Default)]
pub struct Curves {
    tracks: Tracks,
    shown: Option<Id>,
    /// The frame of the chosen key, among its own.
    chosen: Option<f64>,
    /// The frames and the values in sight, once the user has zoomed or panned.
    sight: Option<[[f64; 2]; 2]>,
    dragged: Option<CurveKeyDrag>,
}

struct CurveKeyDrag {
    /// As it was when the drag began.
    keyed: Keyed,
    index: usize,
    channel: usize,
    axes: Axes,
}

impl Curves {
    pub fn frame_all(&mut self) {
        self.sight = None;
    }

    pub fn delete_chosen(&mut self, context: &mut PanelContext) {
        let tracks = self.tracks.current(context);
        let keyed = tracks.iter().map(|track| &track.keyed).find(|keyed| Some(&keyed.id) == self.shown.as_ref());
        if let Some(keyed) = keyed
            && let Some(index) = self.chosen_in(keyed)
        {
            context.issue(set_keys("Delete Key", vec![(keyed.clone(), without_key(keyed.curve.keys(), index))]));
        }
    }

    fn chosen_in(&self, keyed: &Keyed) -> Option<usize> {
        keyed.curve.keys().iter().position(|key| Some(key.frame) == self.chosen)
    }

    pub fn show(&mut self, ui: &mut Ui, context: &mut PanelContext) {
        let tracks = self.tracks.current(context);
        let Some(track) = tracks.iter().find(|track| Some(&track.keyed.id) == self.shown.as_ref()).or(tracks.first())
        else {
            let hint = "No keys here. Click the diamond beside a property to key it, or press K to key a placement.";
            ui.centered_and_justified(|ui| ui.weak(hint));
            return;
        };
        self.show_track(track);
        egui::Frame::new().inner_margin(5).show(ui, |ui| ui.horizontal(|ui| self.header(ui, context, &tracks, track)));
        let rect = ui.available_rect_before_wrap();
        if rect.size().min_elem() > 40.0 {
            self.plot(ui, context, track, rect);
        }
    }

    fn show_track(&mut self, track: &Track) {
        if self.shown.as_ref() != Some(&track.keyed.id) {
            self.shown = Some(track.keyed.id.clone());
            self.chosen = None;
            self.sight = None;
        }
    }

    fn header(&mut self, ui: &mut Ui, context: &mut PanelContext, tracks: &[Track], Track { label, keyed }: &Track) {
        let menu = egui::ComboBox::from_id_salt("track").selected_text(label).width(170.0).truncate();
        let menu = menu.show_ui(ui, |ui| {
            for other in tracks {
                if ui.selectable_label(other.keyed.id == keyed.id, &other.label).clicked() {
                    self.shown = None;
                    self.show_track(other);
                }
            }
        });
        menu.response.labelled(|| "Curve".into());
        let Some(index) = self.chosen_in(keyed) else {
            ui.weak("Click a key to edit it. Double-click to add one.");
            return;
        };
        let keys = keyed.curve.keys();
        let mut key = keys[index].clone();
        let is_dragged = edit_key(ui, keyed, &mut key);
        if key != keys[index] {
            self.chosen = Some(key.frame);
            let changes = vec![(keyed.clone(), with_key(keys, Some(index), key))];
            context.issue(set_keys("Edit Key", changes).draft(is_dragged));
        }
        if ui.button("Delete Key").clicked() {
            self.delete_chosen(context);
        }
    }

    fn plot(&mut self, ui: &Ui, context: &mut PanelContext, track: &Track, rect: Rect) {
        let keyed = &track.keyed;
        let painter = ui.painter().with_clip_rect(rect);
        let plot = ui.interact(rect, ui.id().with("plot"), Sense::CLICK | Sense::DRAG).labelled(|| "Curve plot".into());
        let axes = match &self.dragged {
            Some(drag) => drag.axes,
            None => self.axes(context, track, rect),
        };
        self.navigate(ui, &plot, axes);
        paint_frames(&painter, rect, axes.time, context.scene);
        paint_value_ticks(&painter, rect, axes.value);
        self.show_channels(ui, &painter, keyed, rect, axes);
        match plot.interact_pointer_pos() {
            Some(at) if plot.double_clicked() => self.add_key(context, keyed, axes.time.whole_number(at.x)),
            Some(at) if at.y < rect.top() + RULER_HEIGHT => context.seek(axes.time.whole_number(at.x)),
            Some(_) if plot.clicked() => self.chosen = None,
            _ => {}
        }
        self.drag(ui, context);
    }

    /// A line for each channel, with its keys.
    fn show_channels(&mut self, ui: &Ui, painter: &egui::Painter, keyed: &Keyed, rect: Rect, axes: Axes) {
        let channels = channel_count(keyed);
        let chosen = self.chosen_in(keyed);
        let across = (0..=rect.width() as u32 / 2).map(|step| rect.left() + 2.0 * step as f32);
        let samples =
            Vec::from_iter(across.map(|x| (x, keyed.curve.channels_at(keyed.own_frame(axes.time.number(x))))));
        for channel in 0..channels {
            let color = match theme::AXES.get(channel) {
                Some(color) if channels > 1 => *color,
                _ => theme::TEXT,
            };
            let points = samples.iter().map(|(x, value)| pos2(*x, axes.value.point(value[channel])));
            painter.line(points.collect(), (1.5, color));
            for (index, key) in keyed.curve.keys().iter().enumerate() {
                let at = pos2(axes.time.point(keyed.scene_frame(key.frame)), axes.value.point(key.value[channel]));
                if !rect.contains(at) {
                    continue;
                }
                diamond(painter, at, 5.5, if chosen == Some(index) { Color32::WHITE } else { color }, true);
                if self.handle(ui, at, key.frame, index, channel) {
                    self.dragged = Some(CurveKeyDrag { keyed: keyed.clone(), index, channel, axes });
                }
            }
        }
    }

    fn axes(&self, context: &PanelContext, track: &Track, rect: Rect) -> Axes {
        let [frames, values] = self.sight.unwrap_or_else(|| {
            let frames = frames_in_sight(context.scene, &key_frames(std::slice::from_ref(track)));
            [frames, values_between(&track.keyed, frames)]
        });
        Axes {
            time: Axis { numbers: frames, points: rect.x_range() },
            value: Axis { numbers: values, points: Rangef::new(rect.bottom(), rect.top()) },
        }
    }

    /// The wheel zooms time, and a pinch the values.
    fn navigate(&mut self, ui: &Ui, plot: &Response, axes: Axes) {
        if !ui.rect_contains_pointer(plot.rect) && !plot.dragged() {
            return;
        }
        let Some(pointer) = ui.pointer_interact_pos() else { return };
        let pressed_at = ui.input(|input| input.pointer.press_origin());
        let is_scrubbed = pressed_at.is_some_and(|at| at.y < plot.rect.top() + RULER_HEIGHT);
        let pan = if is_scrubbed { egui::Vec2::ZERO } else { plot.drag_delta() };
        let wheel = ui.input(|input| (input.smooth_scroll_delta().y / 250.0).exp());
        let pinch = ui.input(|input| input.zoom_delta());
        if wheel == 1.0 && pinch == 1.0 && pan == egui::Vec2::ZERO {
            return;
        }
        let moved = [axes.time.moved(pointer.x, pan.x, wheel), axes.value.moved(pointer.y, pan.y, pinch)];
        if moved.iter().all(|[low, high]| (1e-9..1e12).contains(&(high - low))) {
            self.sight = Some(moved);
        }
    }

    /// Whether a drag starts on it.
    fn handle(&mut self, ui: &Ui, at: Pos2, frame: f64, index: usize, channel: usize) -> bool {
        let area = Rect::from_center_size(at, vec2(13.0, 13.0));
        let handle = ui.interact(area, ui.id().with((index, channel)), Sense::CLICK | Sense::DRAG);
        let handle = handle.labelled(|| format!("Key {} at {}", CHANNELS[channel], summary::number(frame)));
        if handle.clicked() || handle.drag_started() {
            self.chosen = Some(frame);
        }
        handle.drag_started()
    }

    /// With Shift, a key moves only in time or only in value.
    fn drag(&mut self, ui: &Ui, context: &mut PanelContext) {
        if has_drag_ended(ui) {
            self.dragged = None;
        }
        let Some(CurveKeyDrag { keyed, index, channel, axes }) = &self.dragged else { return };
        let Some(from) = ui.input(|input| input.pointer.press_origin()) else { return };
        let Some(to) = ui.pointer_latest_pos() else { return };
        if !has_pointer_moved(ui) {
            return;
        }
        let is_straight = ui.input(|input| input.modifiers.shift);
        let mut key = keyed.curve.keys()[*index].clone();
        let is_sideways = (to.x - from.x).abs() > (to.y - from.y).abs();
        if !is_straight || is_sideways {
            key.frame = keyed.own_frame(axes.time.number(to.x).round()) + 0.0;
        }
        if !is_straight || !is_sideways {
            key.value[*channel] = axes.value.round_number(to.y);
        }
        self.chosen = Some(key.frame);
        let changes = vec![(keyed.clone(), with_key(keyed.curve.keys(), Some(*index), key))];
        context.issue(set_keys("Move Key", changes).draft(true));
    }

    /// On the curve as it is.
    fn add_key(&mut self, context: &mut PanelContext, keyed: &Keyed, frame: f64) {
        let keys = keyed.curve.keys();
        let mut key = Key::default();
        key.frame = keyed.own_frame(frame);
        key.value = keyed.curve.channels_at(key.frame).to_array()[..channel_count(keyed)].into();
        let before = keys.iter().rfind(|own| own.frame <= key.frame).or(keys.first());
        self.chosen = Some(key.frame);
        key.interpolation = before.map_or(Interpolation::Cubic, |own| own.interpolation);
        context.issue(set_keys("Add Key", vec![(keyed.clone(), with_key(keys, None, key))]));
    }
}

fn channel_count(keyed: &Keyed) -> usize {
    keyed.curve.value_type().lanes().unwrap_or(1)
}

/// A range around all keys, and around what the curve swings to between two frames.
fn values_between(keyed: &Keyed, [first, last]: [f64; 2]) -> [f64; 2] {
    const SAMPLES: i32 = 64;
    let mut values = Vec::from_iter(keyed.curve.keys().iter().flat_map(|key| key.value.iter().copied()));
    for step in 0..=SAMPLES {
        let frame = first + (last - first) * f64::from(step) / f64::from(SAMPLES);
        values.extend(&keyed.curve.channels_at(keyed.own_frame(frame)).to_array()[..channel_count(keyed)]);
    }
    span(values.into_iter(), 0.15, 2.0)
}

fn paint_value_ticks(painter: &egui::Painter, rect: Rect, axis: Axis) {
    for tick in axis.ticks(28.0, 0.0) {
        painter.hline(rect.x_range(), axis.point(tick), (1.0, theme::CARD));
        let place = Rect::from_min_size(pos2(rect.left() + 3.0, axis.point(tick) - 14.0), vec2(70.0, 14.0));
        line(painter, place, Align2::LEFT_CENTER, &summary::number(tick), 11.0, theme::WEAK);
    }
}

/// Widgets for a key's frame, value and interpolation. Returns whether a number is being dragged.
fn edit_key(ui: &mut Ui, keyed: &Keyed, key: &mut Key) -> bool {
    ui.weak("frame");
    let mut frame = keyed.scene_frame(key.frame);
    if ui.add(number_field(&mut frame).speed(0.0)).labelled(|| "Key frame".into()).changed() {
        key.frame = keyed.own_frame(frame);
    }
    ui.weak("value");
    let mut is_dragged = false;
    for (number, channel) in key.value.iter_mut().zip(CHANNELS) {
        let before = *number;
        is_dragged |= ui.add(number_field(number).speed(0.01)).labelled(|| format!("Key {channel}")).dragged();
        // The text is rounded, so leaving it as it is must leave the number as it is.
        if summary::number(*number) == summary::number(before) {
            *number = before;
        }
    }
    for interpolation in [Interpolation::Step, Interpolation::Linear, Interpolation::Cubic] {
        let button = ui.add(Button::selectable(key.interpolation == interpolation, format!("{interpolation:?}")));
        if button.on_hover_text("From this key to the next").clicked() {
            key.interpolation = interpolation;
        }
    }
    is_dragged
}
