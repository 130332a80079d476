//! The curve view: one keyed input at a time, with a line for each channel and keys that can be dragged.

use super::axis::{Axis, span};
use super::tracks::{Track, Tracks, key_frames};
use super::{frames_in_sight, number_field, paint_frames};
use crate::fields::summary;
use crate::session::Desk;
use crate::session::key_commands::{set_keys, with_key, without_key};
use crate::widgets::{diamond, labelled, line};
use crate::{Id, theme};
use egui::{Align2, Button, Color32, Pos2, Rangef, Rect, Response, Sense, Ui, pos2, vec2};
use nestwire_nodes::actions::Keyed;
use nestwire_nodes::curve::{Interpolation, Key};

const CHANNELS: [&str; 4] = ["x", "y", "z", "w"];

#[derive(Default)]
pub struct Curves {
    tracks: Tracks,
    shown: Option<Id>,
    /// The frame of the chosen key, among its own.
    chosen: Option<f64>,
    /// The frames and the values in sight, once the user has zoomed or panned.
    sight: Option<[[f64; 2]; 2]>,
    dragged: Option<Drag>,
}

struct Drag {
    /// As it was when the drag began.
    keyed: Keyed,
    index: usize,
    channel: usize,
    axes: [Axis; 2],
}

impl Curves {
    pub fn frame_all(&mut self) {
        self.sight = None;
    }

    pub fn delete_chosen(&mut self, desk: &mut Desk) {
        let tracks = self.tracks.current(desk);
        let keyed = tracks.iter().map(|track| &track.keyed).find(|keyed| Some(&keyed.id) == self.shown.as_ref());
        if let Some((keyed, index)) = keyed.and_then(|keyed| Some((keyed, self.chosen_in(keyed)?))) {
            desk.issue(set_keys("Delete Key", vec![(keyed.clone(), without_key(keyed.curve.keys(), index))]));
        }
    }

    fn chosen_in(&self, keyed: &Keyed) -> Option<usize> {
        keyed.curve.keys().iter().position(|key| Some(key.frame) == self.chosen)
    }

    pub fn show(&mut self, ui: &mut Ui, desk: &mut Desk) {
        let tracks = self.tracks.current(desk);
        let Some(track) = tracks.iter().find(|track| Some(&track.keyed.id) == self.shown.as_ref()).or(tracks.first())
        else {
            let hint = "No keys here. Click the diamond beside a property to key it, or press K to key a placement.";
            ui.centered_and_justified(|ui| ui.weak(hint));
            return;
        };
        if self.shown.replace(track.keyed.id.clone()) != Some(track.keyed.id.clone()) {
            (self.chosen, self.sight) = (None, None);
        }
        egui::Frame::new().inner_margin(5).show(ui, |ui| ui.horizontal(|ui| self.header(ui, desk, &tracks, track)));
        let rect = ui.available_rect_before_wrap();
        if rect.size().min_elem() > 40.0 {
            self.plot(ui, desk, track, rect);
        }
    }

    fn header(&mut self, ui: &mut Ui, desk: &mut Desk, tracks: &[Track], Track { label, keyed }: &Track) {
        let menu =
            egui::ComboBox::from_id_salt("track").selected_text(label).width(170.0).truncate().show_ui(ui, |ui| {
                for other in tracks
                    .iter()
                    .filter(|other| ui.selectable_label(other.keyed.id == keyed.id, &other.label).clicked())
                {
                    (self.shown, self.chosen, self.sight) = (Some(other.keyed.id.clone()), None, None);
                }
            });
        labelled(menu.response, || "Curve".into());
        let Some(index) = self.chosen_in(keyed) else {
            ui.weak("Click a key to edit it. Double-click to add one.");
            return;
        };
        let (keys, mut is_dragged) = (keyed.curve.keys(), false);
        let (mut key, mut frame) = (keys[index].clone(), keyed.scene_frame(keys[index].frame));
        ui.weak("frame");
        let field = labelled(ui.add(number_field(&mut frame).speed(0.0)), || "Key frame".into());
        if field.changed() {
            key.frame = keyed.own_frame(frame);
        }
        ui.weak("value");
        for (number, channel) in key.value.iter_mut().zip(CHANNELS) {
            let before = *number;
            let field = labelled(ui.add(number_field(number).speed(0.01)), || format!("Key {channel}"));
            is_dragged |= field.dragged();
            // The text is rounded, so leaving it as it is must leave the number as it is.
            if summary::number(*number) == summary::number(before) {
                *number = before;
            }
        }
        for way in [Interpolation::Step, Interpolation::Linear, Interpolation::Cubic] {
            let button = ui.add(Button::selectable(key.interpolation == way, format!("{way:?}")));
            if button.on_hover_text("From this key to the next").clicked() {
                key.interpolation = way;
            }
        }
        if key != keys[index] {
            self.chosen = Some(key.frame);
            desk.issue(set_keys("Edit Key", vec![(keyed.clone(), with_key(keys, Some(index), key))]).draft(is_dragged));
        }
        if ui.button("Delete Key").clicked() {
            self.delete_chosen(desk);
        }
    }

    fn plot(&mut self, ui: &Ui, desk: &mut Desk, track: &Track, rect: Rect) {
        let (keyed, painter) = (&track.keyed, ui.painter().with_clip_rect(rect));
        let plot =
            labelled(ui.interact(rect, ui.id().with("plot"), Sense::CLICK | Sense::DRAG), || "Curve plot".into());
        let axes = self.dragged.as_ref().map(|drag| drag.axes).unwrap_or_else(|| self.axes(desk, track, rect));
        self.navigate(ui, &plot, axes);
        paint_frames(&painter, rect, axes[0], desk.scene);
        for tick in axes[1].ticks(28.0, 0.0) {
            painter.hline(rect.x_range(), axes[1].point(tick), (1.0, theme::CARD));
            let place = Rect::from_min_size(pos2(rect.left() + 3.0, axes[1].point(tick) - 14.0), vec2(70.0, 14.0));
            line(&painter, place, Align2::LEFT_CENTER, &summary::number(tick), 11.0, theme::WEAK);
        }
        let (width, chosen) = (keyed.curve.value_type().lanes().unwrap_or(1), self.chosen_in(keyed));
        let across = (0..=rect.width() as u32 / 2).map(|step| rect.left() + 2.0 * step as f32);
        let samples = Vec::from_iter(across.map(|x| (x, keyed.curve.channels_at(keyed.own_frame(axes[0].number(x))))));
        for channel in 0..width {
            let color = theme::AXES.get(channel).copied().filter(|_| width > 1).unwrap_or(theme::TEXT);
            painter
                .line(samples.iter().map(|(x, value)| pos2(*x, axes[1].point(value[channel]))).collect(), (1.5, color));
            for (index, key) in keyed.curve.keys().iter().enumerate() {
                let at = pos2(axes[0].point(keyed.scene_frame(key.frame)), axes[1].point(key.value[channel]));
                if rect.contains(at) {
                    diamond(&painter, at, 5.5, if chosen == Some(index) { Color32::WHITE } else { color }, true);
                    if self.handle(ui, at, key.frame, (index, channel)) {
                        self.dragged = Some(Drag { keyed: keyed.clone(), index, channel, axes });
                    }
                }
            }
        }
        match plot.interact_pointer_pos() {
            Some(at) if plot.double_clicked() => self.add_key(desk, keyed, axes[0].number(at.x).round() + 0.0, width),
            Some(at) if at.y < rect.top() + 16.0 => desk.seek(axes[0].number(at.x).round() + 0.0),
            Some(_) if plot.clicked() => self.chosen = None,
            _ => {}
        }
        self.drag(ui, desk);
    }

    fn axes(&self, desk: &Desk, track: &Track, rect: Rect) -> [Axis; 2] {
        let [frames, values] = self.sight.unwrap_or_else(|| {
            let (keyed, frames) = (&track.keyed, frames_in_sight(desk.scene, &key_frames(std::slice::from_ref(track))));
            let width = keyed.curve.value_type().lanes().unwrap_or(1);
            let between = (0..=64).map(|step| frames[0] + (frames[1] - frames[0]) * f64::from(step) / 64.0);
            let between = between
                .flat_map(|frame| keyed.curve.channels_at(keyed.own_frame(frame)).to_array().into_iter().take(width));
            [
                frames,
                span(between.chain(keyed.curve.keys().iter().flat_map(|key| key.value.iter().copied())), 0.15, 2.0),
            ]
        });
        [
            Axis { numbers: frames, points: rect.x_range() },
            Axis { numbers: values, points: Rangef::new(rect.bottom(), rect.top()) },
        ]
    }

    fn navigate(&mut self, ui: &Ui, plot: &Response, axes: [Axis; 2]) {
        let Some(pointer) = ui.pointer_interact_pos().filter(|_| ui.rect_contains_pointer(plot.rect) || plot.dragged())
        else {
            return;
        };
        let is_scrubbed =
            ui.input(|input| input.pointer.press_origin()).is_some_and(|at| at.y < plot.rect.top() + 16.0);
        let (wheel, pinch) = ui.input(|input| ((input.smooth_scroll_delta().y / 250.0).exp(), input.zoom_delta()));
        let pan = if is_scrubbed { egui::Vec2::ZERO } else { plot.drag_delta() };
        if wheel != 1.0 || pinch != 1.0 || pan != egui::Vec2::ZERO {
            let moved = [(0, wheel), (1, pinch)].map(|(side, zoom)| {
                let (axis, held) = (axes[side], axes[side].number(pointer[side] - pan[side]));
                axis.numbers.map(|end| held + (end - axis.number(pointer[side])) / f64::from(zoom))
            });
            self.sight = Some(moved)
                .filter(|moved| moved.iter().all(|[low, high]| (1e-9..1e12).contains(&(high - low))))
                .or(self.sight);
        }
    }

    /// Whether a drag starts on it.
    fn handle(&mut self, ui: &Ui, at: Pos2, frame: f64, (index, channel): (usize, usize)) -> bool {
        let area = Rect::from_center_size(at, vec2(13.0, 13.0));
        let handle = ui.interact(area, ui.id().with((index, channel)), Sense::CLICK | Sense::DRAG);
        let handle = labelled(handle, || format!("Key {} at {}", CHANNELS[channel], summary::number(frame)));
        if handle.clicked() || handle.drag_started() {
            self.chosen = Some(frame);
        }
        handle.drag_started()
    }

    /// With Shift, a key moves only in time or only in value.
    fn drag(&mut self, ui: &Ui, desk: &mut Desk) {
        let (pointer, is_straight) = ui.input(|input| (input.pointer.clone(), input.modifiers.shift));
        self.dragged.take_if(|_| !pointer.primary_down() || ui.input(|input| input.key_pressed(egui::Key::Escape)));
        let ends = pointer.press_origin().zip(pointer.latest_pos()).filter(|_| pointer.delta() != egui::Vec2::ZERO);
        let Some((Drag { keyed, index, channel, axes }, (from, to))) = self.dragged.as_ref().zip(ends) else { return };
        let (mut key, is_sideways) =
            (keyed.curve.keys()[*index].clone(), (to.x - from.x).abs() > (to.y - from.y).abs());
        if !is_straight || is_sideways {
            key.frame = keyed.own_frame(axes[0].number(to.x).round()) + 0.0;
        }
        if !is_straight || !is_sideways {
            key.value[*channel] = axes[1].round_number(to.y);
        }
        self.chosen = Some(key.frame);
        desk.issue(
            set_keys("Move Key", vec![(keyed.clone(), with_key(keyed.curve.keys(), Some(*index), key))]).draft(true),
        );
    }

    /// On the curve as it is.
    fn add_key(&mut self, desk: &mut Desk, keyed: &Keyed, frame: f64, width: usize) {
        let (keys, mut key) = (keyed.curve.keys(), Key::default());
        key.frame = keyed.own_frame(frame);
        key.value = keyed.curve.channels_at(key.frame).to_array()[..width].into();
        let before = keys.iter().rfind(|own| own.frame <= key.frame).or(keys.first());
        (self.chosen, key.interpolation) =
            (Some(key.frame), before.map_or(Interpolation::Cubic, |own| own.interpolation));
        desk.issue(set_keys("Add Key", vec![(keyed.clone(), with_key(keys, None, key))]));
    }
}
