//! A drag in the curve view: of the chosen keys, of a tangent handle, or of a box.

use super::axis::Axis;
use super::key_edits::{Spot, change_keys, with_slope};
use super::legend::Channel;
use super::tracks::Track;
use crate::session::Command;
use crate::session::key_commands::{set_keys, with_key};
use egui::{Pos2, Rect, Vec2, pos2};
use nestwire_nodes::animation::curve::Key;
use std::sync::Arc;

#[derive(Clone, Copy)]
pub struct Axes {
    pub time: Axis,
    pub value: Axis,
}

impl Axes {
    pub fn place(self, channel: &Channel, key: &Key) -> Pos2 {
        pos2(self.time.point(channel.track.keyed.scene_frame(key.frame)), self.value.point(key.value[channel.index]))
    }
}

/// With all as it was when the drag began.
pub struct Drag {
    pub grip: Grip,
    pub tracks: Arc<[Track]>,
    pub chosen: Vec<Spot>,
    pub axes: Axes,
}

pub enum Grip {
    /// All that are chosen, by the one that is at that point.
    Keys(Pos2),
    /// The handle that arrives, 0, or leaves, 1.
    Handle(Spot, Pos2, usize),
    Box,
}

pub fn spot_of(channel: &Channel, key: &Key) -> Spot {
    Spot { track: channel.track.keyed.id.clone(), frame: key.frame, channel: channel.index }
}

impl Drag {
    pub fn boxed(&self, channels: &[Channel], area: Rect) -> Vec<Spot> {
        let mut chosen = self.chosen.clone();
        for channel in channels {
            let within =
                channel.track.keyed.curve.keys().iter().filter(|key| area.contains(self.axes.place(channel, key)));
            chosen.extend(within.map(|key| spot_of(channel, key)).filter(|spot| !self.chosen.contains(spot)));
        }
        chosen
    }

    /// The key in hand lands on a whole frame and a round value. `is_straight` moves only in time or only in value.
    pub fn moved_keys(&self, from: Pos2, to: Pos2, is_straight: bool) -> (Command, Vec<Spot>) {
        let in_hand = self.chosen.last().and_then(|spot| Some((spot.find(&self.tracks)?, spot.channel)));
        let [frame, value] = in_hand.map_or([0.0; 2], |((keyed, index), channel)| {
            let key = &keyed.curve.keys()[index];
            [keyed.scene_frame(key.frame), key.value[channel]]
        });
        let is_sideways = (to.x - from.x).abs() > (to.y - from.y).abs();
        let new_frame = if !is_straight || is_sideways { self.axes.time.whole_number(to.x) } else { frame };
        let is_level = is_straight && is_sideways || (to.y - from.y).abs() < 1.0;
        let new_value = if is_level { value } else { self.axes.value.round_number(to.y) };
        change_keys("Move Key", &self.tracks, &self.chosen, &|keyed, mut key, channels| {
            key.frame = keyed.own_frame(keyed.scene_frame(key.frame) - frame + new_frame) + 0.0;
            for &channel in channels {
                key.value[channel] = key.value[channel] - value + new_value;
            }
            Some(key)
        })
    }

    /// `reach` is from the key to the pointer.
    pub fn steered(&self, spot: &Spot, reach: Vec2, side: usize, is_alone: bool) -> Option<Command> {
        let (keyed, index) = spot.find(&self.tracks)?;
        let across = reach.x.abs().max(2.0) * [-1.0, 1.0][side];
        let frames = keyed.own_frame(self.axes.time.number(across)) - keyed.own_frame(self.axes.time.number(0.0));
        let slope = (self.axes.value.number(reach.y) - self.axes.value.number(0.0)) / frames;
        let key = with_slope(keyed, index, spot.channel, [!is_alone || side == 0, !is_alone || side == 1], slope);
        Some(set_keys("Steer Key", vec![(keyed.clone(), with_key(keyed.curve.keys(), Some(index), key))]))
    }
}
