//! The curve view: a line for each channel that the legend shows, with keys and tangent handles that can be dragged.

use super::axis::{Axis, span};
use super::curve_drag::{Axes, Drag, Grip, spot_of};
use super::key_edits::{Spot, change_keys};
use super::legend::{Channel, Legend};
use super::tracks::{Track, Tracks, key_frames};
use super::{frames_in_sight, paint_frames};
use crate::session::PanelContext;
use crate::session::key_commands::{set_keys, with_key};
use crate::value_editor::number_field;
use crate::widgets::{Labelled, diamond, has_drag_ended, has_pointer_moved, line};
use crate::{Id, summary, theme};
use egui::{
    Align2, Button, Color32, PointerButton, Pos2, Rangef, Rect, Response, Sense, StrokeKind, Ui, Vec2, pos2, vec2,
};
use nestwire_nodes::animation::curve::{Interpolation, Key};
use std::sync::Arc;

/// Dragging within this many points of the plot's top scrubs.
const RULER_HEIGHT: f32 = 16.0;
const LEGEND_WIDTH: f32 = 170.0;
/// On the screen.
const HANDLE_LENGTH: f32 = 44.0;
/// With more keys chosen, none shows its handles.
const MOST_WITH_HANDLES: usize = 24;
/// Keys that are nearer to the last on their line than this many points are not shown.
const LEAST_APART: f32 = 4.0;

#[derive(Default)]
pub struct Curves {
    tracks: Tracks,
    legend: Legend,
    /// The tracks that `sight` and `chosen` are for.
    listed: Vec<Id>,
    /// The last one is edited in the header.
    chosen: Vec<Spot>,
    /// The frames and the values in sight, once the user has zoomed or panned.
    sight: Option<[[f64; 2]; 2]>,
    drag: Option<Drag>,
}

impl Curves {
    pub fn frame_all(&mut self) {
        self.sight = None;
    }

    pub fn delete_chosen(&mut self, context: &mut PanelContext) {
        let tracks = self.tracks.current(context);
        if !self.chosen.is_empty() {
            context.issue(change_keys("Delete Key", &tracks, &self.chosen, &|_, _, _| None).0);
        }
    }

    pub fn show(&mut self, ui: &mut Ui, context: &mut PanelContext) {
        let tracks = self.tracks.current(context);
        if tracks.is_empty() {
            let hint = "No keys here. Click the diamond beside a property to key it, or press K to key a placement.";
            ui.centered_and_justified(|ui| ui.weak(hint));
            return;
        }
        if !self.listed.iter().eq(tracks.iter().map(|track| &track.keyed.id)) {
            self.listed = tracks.iter().map(|track| track.keyed.id.clone()).collect();
            self.chosen.clear();
            self.sight = None;
        }
        egui::Frame::new().inner_margin(5).show(ui, |ui| ui.horizontal(|ui| self.header(ui, context, &tracks)));
        let area = ui.available_rect_before_wrap();
        let (legend, rect) = area.split_left_right_at_x(area.left() + LEGEND_WIDTH.min(area.width() / 3.0));
        if self.legend.show(&mut ui.new_child(egui::UiBuilder::new().max_rect(legend)), &tracks) {
            self.chosen.clear();
            self.sight = None;
        }
        if rect.size().min_elem() > 40.0 {
            self.plot(ui, context, &tracks, rect);
        }
    }

    /// The frame and the values are those of the last chosen key. The buttons are for all.
    fn header(&mut self, ui: &mut Ui, context: &mut PanelContext, tracks: &[Track]) {
        let last = self.chosen.last().and_then(|spot| Some((spot.clone(), spot.find(tracks)?)));
        let Some((spot, (keyed, index))) = last else {
            ui.weak("Click a key to edit it, or drag a box around several. Double-click to add one.");
            return;
        };
        let before = &keyed.curve.keys()[index];
        let mut key = before.clone();
        let is_dragged = edit_key(ui, keyed, &mut key);
        if key != *before {
            let (command, moved) = change_keys("Edit Key", tracks, &[spot], &|_, _, _| Some(key.clone()));
            self.chosen = moved;
            context.issue(command.draft(is_dragged));
        }
        let mut change_all = |change: &dyn Fn(Key) -> Key| {
            context.issue(change_keys("Edit Key", tracks, &self.chosen, &|_, key, _| Some(change(key))).0);
        };
        for interpolation in [Interpolation::Step, Interpolation::Linear, Interpolation::Cubic] {
            let button =
                ui.add(Button::selectable(before.interpolation == interpolation, format!("{interpolation:?}")));
            let help = if keyed.clip().is_some() {
                "Between all keys of this input in the clip"
            } else {
                "From this key to the next"
            };
            if button.on_hover_text(help).clicked() {
                change_all(&|key| Key { interpolation, ..key });
            }
        }
        let has_slopes = !(before.slope_in.is_empty() && before.slope_out.is_empty());
        if has_slopes && ui.button("Auto").on_hover_text("Leave the handles to the curve again").clicked() {
            change_all(&|key| Key { slope_in: Vec::new(), slope_out: Vec::new(), ..key });
        }
        if ui.button("Delete Key").clicked() {
            self.delete_chosen(context);
        }
        if before.value.len() > 1 {
            ui.weak("A key moves in time, and goes, with all its channels.");
        }
    }

    fn plot(&mut self, ui: &Ui, context: &mut PanelContext, tracks: &Arc<[Track]>, rect: Rect) {
        let channels = self.legend.shown(tracks);
        let painter = ui.painter().with_clip_rect(rect);
        let plot = ui.interact(rect, ui.id().with("plot"), Sense::CLICK | Sense::DRAG).labelled(|| "Curve plot".into());
        let axes = self.drag.as_ref().map_or_else(|| self.axes(context, tracks, &channels, rect), |drag| drag.axes);
        self.navigate(ui, &plot, axes);
        paint_frames(&painter, rect, axes.time, context.scene);
        paint_value_ticks(&painter, rect, axes.value);
        let mut grip = None;
        // The first channel is on top.
        for channel in channels.iter().rev() {
            paint_line(&painter, channel, rect, axes);
            grip = self.show_keys(ui, &painter, channel, axes).or(grip);
        }
        if self.chosen.len() <= MOST_WITH_HANDLES {
            grip = self.show_handles(ui, &painter, tracks, &channels, axes).or(grip);
        }
        let is_on_ruler = ui
            .input(|input| input.pointer.press_origin().or(input.pointer.interact_pos()))
            .is_some_and(|at| at.y < rect.top() + RULER_HEIGHT);
        match plot.interact_pointer_pos() {
            Some(at) if is_on_ruler => context.seek(axes.time.whole_number(at.x)),
            Some(at) if plot.double_clicked() => self.add_key(context, &channels, axes, at),
            Some(_) if plot.clicked() => self.chosen.clear(),
            Some(_) if plot.drag_started_by(PointerButton::Primary) && !ui.input(|input| input.modifiers.alt) => {
                if !ui.input(|input| input.modifiers.shift) {
                    self.chosen.clear();
                }
                grip = Some(Grip::Box);
            }
            _ => {}
        }
        if let Some(grip) = grip {
            self.drag = Some(Drag { grip, tracks: tracks.clone(), chosen: self.chosen.clone(), axes });
        }
        self.continue_drag(ui, context, &painter, &channels);
    }

    fn show_keys(&mut self, ui: &Ui, painter: &egui::Painter, channel: &Channel, axes: Axes) -> Option<Grip> {
        let mut grip = None;
        let mut last_shown = f32::NEG_INFINITY;
        let is_own = |spot: &&Spot| spot.track == channel.track.keyed.id && spot.channel == channel.index;
        let chosen =
            rustc_hash::FxHashSet::from_iter(self.chosen.iter().filter(is_own).map(|spot| spot.frame.to_bits()));
        for (index, key) in channel.track.keyed.curve.keys().iter().enumerate() {
            let at = axes.place(channel, key);
            if !painter.clip_rect().contains(at) || (at.x - last_shown).abs() < LEAST_APART {
                continue;
            }
            last_shown = at.x;
            let is_chosen = chosen.contains(&key.frame.to_bits());
            diamond(painter, at, 5.0, if is_chosen { Color32::WHITE } else { channel.color }, true);
            let id = ui.id().with((&channel.track.keyed.id, index, channel.index));
            let response = ui.interact(Rect::from_center_size(at, Vec2::splat(12.0)), id, Sense::CLICK | Sense::DRAG);
            let response = response.labelled(|| format!("Key of {} at {}", channel.name(), summary::number(key.frame)));
            if response.clicked() || response.drag_started() {
                let extends = ui.input(|input| input.modifiers.shift);
                let spot = spot_of(channel, key);
                self.chosen.retain(|other| *other != spot && (extends || is_chosen && response.drag_started()));
                if !(extends && is_chosen && response.clicked()) {
                    self.chosen.push(spot);
                }
            }
            if response.drag_started() {
                grip = Some(Grip::Keys(at));
            }
        }
        grip
    }

    /// Those of the chosen keys, on each side where the curve is cubic.
    fn show_handles(
        &self,
        ui: &Ui,
        painter: &egui::Painter,
        tracks: &[Track],
        channels: &[Channel],
        axes: Axes,
    ) -> Option<Grip> {
        let mut grip = None;
        for (place, spot) in self.chosen.iter().enumerate() {
            let Some(channel) =
                channels.iter().find(|own| own.track.keyed.id == spot.track && own.index == spot.channel)
            else {
                continue;
            };
            let Some((keyed, index)) = spot.find(tracks) else { continue };
            let keys = keyed.curve.keys();
            let at = axes.place(channel, &keys[index]);
            let stretches = [index.checked_sub(1), (index + 1 < keys.len()).then_some(index)];
            for (side, slope) in keyed.curve.slopes(index).into_iter().enumerate() {
                if stretches[side].is_none_or(|start| keys[start].interpolation != Interpolation::Cubic) {
                    continue;
                }
                let mut further = keys[index].clone();
                let step = [-1.0, 1.0][side];
                further.frame += step;
                further.value[spot.channel] += step * slope[spot.channel];
                let tip = at + (axes.place(channel, &further) - at).normalized() * HANDLE_LENGTH;
                painter.line_segment([at, tip], (1.0, theme::TEXT));
                painter.circle(tip, 3.5, theme::CANVAS, (1.5, Color32::WHITE));
                let area = Rect::from_center_size(tip, Vec2::splat(12.0));
                let handle = ui.interact(area, ui.id().with(("handle", place, side)), Sense::DRAG);
                let handle = handle.labelled(|| format!("{} handle", ["Arriving", "Leaving"][side]));
                if handle.on_hover_text("Drag to set the slope. With Ctrl, on this side alone.").drag_started() {
                    grip = Some(Grip::Handle(spot.clone(), at, side));
                }
            }
        }
        grip
    }

    fn axes(&self, context: &PanelContext, tracks: &[Track], channels: &[Channel], rect: Rect) -> Axes {
        let [frames, values] = self.sight.unwrap_or_else(|| {
            let frames = frames_in_sight(context.scene, &key_frames(tracks));
            [frames, span(channels.iter().flat_map(|channel| values_between(channel, frames)), 0.15, 2.0)]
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
        let pans = !plot.dragged_by(PointerButton::Primary) || ui.input(|input| input.modifiers.alt);
        let pan = if pans { plot.drag_delta() } else { Vec2::ZERO };
        let wheel = ui.input(|input| (input.smooth_scroll_delta().y / 250.0).exp());
        let pinch = ui.input(|input| input.zoom_delta());
        if wheel == 1.0 && pinch == 1.0 && pan == Vec2::ZERO {
            return;
        }
        let moved = [axes.time.moved(pointer.x, pan.x, wheel), axes.value.moved(pointer.y, pan.y, pinch)];
        if moved.iter().all(|[low, high]| (1e-9..1e12).contains(&(high - low))) {
            self.sight = Some(moved);
        }
    }

    fn continue_drag(&mut self, ui: &Ui, context: &mut PanelContext, painter: &egui::Painter, channels: &[Channel]) {
        if has_drag_ended(ui) {
            self.drag = None;
        }
        let Some(drag) = &self.drag else { return };
        let Some((from, to)) = ui.input(|input| input.pointer.press_origin().zip(input.pointer.latest_pos())) else {
            return;
        };
        let modifiers = ui.input(|input| input.modifiers);
        let (command, chosen) = match &drag.grip {
            Grip::Box => {
                let area = Rect::from_two_pos(from, to);
                painter.rect(area, 0, theme::ACCENT.gamma_multiply(0.2), (1.0, theme::WEAK), StrokeKind::Inside);
                self.chosen = drag.boxed(channels, area);
                return;
            }
            _ if !has_pointer_moved(ui) => return,
            Grip::Keys(start) => drag.moved_keys(*start, *start + (to - from), modifiers.shift),
            Grip::Handle(spot, key, side) => {
                let Some(command) = drag.steered(spot, to - *key, *side, modifiers.command) else { return };
                (command, drag.chosen.clone())
            }
        };
        self.chosen = chosen;
        context.issue(command.draft(true));
    }

    /// On the nearest curve, as it is.
    fn add_key(&mut self, context: &mut PanelContext, channels: &[Channel], axes: Axes, at: Pos2) {
        let frame = axes.time.whole_number(at.x);
        let off = |channel: &&Channel| (axes.value.point(value_at(channel, frame)) - at.y).abs();
        let Some(channel) = channels.iter().min_by(|a, b| off(a).total_cmp(&off(b))) else { return };
        let keyed = &channel.track.keyed;
        let keys = keyed.curve.keys();
        let frame = keyed.own_frame(frame);
        let value = keyed.curve.channels_at(frame).to_array()[..keyed.curve.value_type().lanes().unwrap_or(1)].into();
        let before = keys.iter().rfind(|own| own.frame <= frame).or(keys.first());
        let key = Key {
            frame,
            value,
            interpolation: before.map_or(Interpolation::Cubic, |own| own.interpolation),
            ..Key::default()
        };
        self.chosen = vec![spot_of(channel, &key)];
        context.issue(set_keys("Add Key", vec![(keyed.clone(), with_key(keys, None, key))]));
    }
}

fn value_at(channel: &Channel, frame: f64) -> f64 {
    let keyed = &channel.track.keyed;
    keyed.curve.channels_at(keyed.own_frame(frame))[channel.index]
}

fn paint_line(painter: &egui::Painter, channel: &Channel, rect: Rect, axes: Axes) {
    let across = (0..=rect.width() as u32 / 3).map(|step| rect.left() + 3.0 * step as f32);
    let points = across.map(|x| pos2(x, axes.value.point(value_at(channel, axes.time.number(x)))));
    painter.line(points.collect(), (1.5, channel.color));
}

/// Those of its keys, and what it swings to between two frames.
fn values_between(channel: &Channel, [first, last]: [f64; 2]) -> impl Iterator<Item = f64> {
    const SAMPLES: i32 = 64;
    let frames = (0..=SAMPLES).map(move |step| first + (last - first) * f64::from(step) / f64::from(SAMPLES));
    let keys = channel.track.keyed.curve.keys().iter().map(|key| key.value[channel.index]);
    keys.chain(frames.map(|frame| value_at(channel, frame)))
}

fn paint_value_ticks(painter: &egui::Painter, rect: Rect, axis: Axis) {
    for tick in axis.ticks(28.0, 0.0) {
        painter.hline(rect.x_range(), axis.point(tick), (1.0, theme::CARD));
        let place = Rect::from_min_size(pos2(rect.left() + 3.0, axis.point(tick) - 14.0), vec2(70.0, 14.0));
        line(painter, place, Align2::LEFT_CENTER, &summary::number(tick), 11.0, theme::WEAK);
    }
}

/// Widgets for a key's frame and value. Returns whether a number is being dragged.
fn edit_key(ui: &mut Ui, keyed: &nestwire_protocol::actions::Keyed, key: &mut Key) -> bool {
    ui.weak("frame");
    let before = keyed.scene_frame(key.frame);
    let mut frame = before;
    ui.add(number_field(ui, &mut frame).speed(0.0)).labelled(|| "Key frame".into());
    if frame != before {
        key.frame = keyed.own_frame(frame);
    }
    ui.weak("value");
    let mut is_dragged = false;
    for (number, channel) in key.value.iter_mut().zip(["x", "y", "z", "w"]) {
        is_dragged |= ui.add(number_field(ui, number).speed(0.01)).labelled(|| format!("Key {channel}")).dragged();
    }
    is_dragged
}
