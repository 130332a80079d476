//! The channels of the tracks, each with its colour and a switch that shows its curve.

use super::tracks::Track;
use crate::widgets::{Labelled, line};
use crate::{Id, theme};
use egui::{Align2, Color32, Sense, Ui, vec2};
use nestwire_graph::Type;
use rustc_hash::FxHashMap;

const ROW: f32 = 19.0;
/// The tracks after these are hidden at first.
const SHOWN_AT_FIRST: usize = 3;

/// One line of the plot.
#[derive(Clone, Copy)]
pub struct Channel<'a> {
    pub track: &'a Track,
    pub index: usize,
    pub color: Color32,
}

impl Channel<'_> {
    /// Nothing, for a single number.
    pub fn letter(&self) -> &'static str {
        match self.track.keyed.curve.value_type() {
            Type::Color => ["r", "g", "b", "a"][self.index],
            Type::Vec2 | Type::Vec3 => ["x", "y", "z"][self.index],
            _ => "",
        }
    }

    pub fn name(&self) -> String {
        format!("{} {}", self.track.label, self.letter()).trim_end().into()
    }
}

#[derive(Default)]
pub struct Legend {
    /// Whether a channel is shown, where the user has said.
    switched: FxHashMap<(Id, usize), bool>,
}

/// The first track has the colours of the axes, and each further one has them turned round the wheel of hues.
fn color_of(track: usize, channel: usize) -> Color32 {
    let mut color = egui::ecolor::HsvaGamma::from(theme::AXES.get(channel).copied().unwrap_or(theme::TEXT));
    color.h = (color.h + 0.382 * 0.4 * track as f32).fract();
    color.into()
}

fn channels(tracks: &[Track]) -> impl Iterator<Item = (usize, Channel<'_>)> {
    tracks.iter().enumerate().flat_map(|(place, track)| {
        let count = track.keyed.curve.value_type().lanes().unwrap_or(1);
        (0..count).map(move |index| (place, Channel { track, index, color: color_of(place, index) }))
    })
}

impl Legend {
    fn is_shown(&self, place: usize, channel: &Channel) -> bool {
        self.switched.get(&(channel.track.keyed.id.clone(), channel.index)).copied().unwrap_or(place < SHOWN_AT_FIRST)
    }

    pub fn shown<'a>(&self, tracks: &'a [Track]) -> Vec<Channel<'a>> {
        channels(tracks).filter(|(place, channel)| self.is_shown(*place, channel)).map(|(_, channel)| channel).collect()
    }

    /// Returns whether the user has shown or hidden a channel.
    pub fn show(&mut self, ui: &mut Ui, tracks: &[Track]) -> bool {
        let all = Vec::from_iter(channels(tracks));
        let mut clicked = None;
        ui.spacing_mut().item_spacing.y = 0.0;
        egui::ScrollArea::vertical().auto_shrink(false).show_rows(ui, ROW, all.len(), |ui, in_sight| {
            for row in in_sight {
                let (place, channel) = &all[row];
                if show_row(ui, channel, self.is_shown(*place, channel)) {
                    clicked = Some(row);
                }
            }
        });
        let Some(clicked) = clicked else { return false };
        let is_alone = ui.input(|input| input.modifiers.command);
        for (row, (place, channel)) in all.iter().enumerate().filter(|(row, _)| is_alone || *row == clicked) {
            let is_shown = if is_alone { row == clicked } else { !self.is_shown(*place, channel) };
            self.switched.insert((channel.track.keyed.id.clone(), channel.index), is_shown);
        }
        true
    }
}

/// Whether it was clicked.
fn show_row(ui: &mut Ui, channel: &Channel, is_shown: bool) -> bool {
    let (rect, row) = ui.allocate_exact_size(vec2(ui.available_width(), ROW), Sense::CLICK);
    let fill = if is_shown { channel.color } else { Color32::TRANSPARENT };
    ui.painter().circle(rect.left_center() + vec2(11.0, 0.0), 4.5, fill, (1.0, channel.color));
    let color = if is_shown { theme::TEXT } else { theme::WEAK };
    let (label, letter) = rect.with_min_x(rect.left() + 21.0).split_left_right_at_x(rect.right() - 16.0);
    line(ui.painter(), label, Align2::LEFT_CENTER, &channel.track.label, 12.0, color);
    line(ui.painter(), letter, Align2::LEFT_CENTER, channel.letter(), 12.0, channel.color);
    let clip = channel.track.keyed.clip().map_or(String::new(), |clip| format!(", in the clip {clip}"));
    let help = format!("{}{clip}. Click to show or hide it, and with Ctrl to show it alone.", channel.name());
    row.labelled(|| format!("Curve {}", channel.name())).on_hover_text(help).clicked()
}
