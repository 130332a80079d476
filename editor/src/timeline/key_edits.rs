//! What the curves do to the chosen keys. A key has one frame for all its channels, so they move in time together.

use super::tracks::Track;
use crate::Id;
use crate::session::Command;
use crate::session::key_commands::{SAME_FRAME, set_keys};
use nestwire_nodes::animation::curve::Key;
use nestwire_protocol::actions::Keyed;

/// One channel of one key.
#[derive(Clone, PartialEq)]
pub struct Spot {
    pub track: Id,
    /// Among the track's own.
    pub frame: f64,
    pub channel: usize,
}

impl Spot {
    pub fn find<'a>(&self, tracks: &'a [Track]) -> Option<(&'a Keyed, usize)> {
        let keyed = &tracks.iter().find(|track| track.keyed.id == self.track)?.keyed;
        Some((keyed, keyed.curve.keys().iter().position(|key| (key.frame - self.frame).abs() < SAME_FRAME)?))
    }
}

type KeyChange<'a> = dyn Fn(&Keyed, Key, &[usize]) -> Option<Key> + 'a;

/// Changes each key that has a chosen spot, or with `None` deletes it. A changed key replaces any other on its frame.
///
/// `change` also gets the chosen channels. Returns the command, and where the spots are after it.
pub fn change_keys(name: &str, tracks: &[Track], chosen: &[Spot], change: &KeyChange) -> (Command, Vec<Spot>) {
    let mut changes = Vec::new();
    let mut moved = Vec::new();
    for Track { keyed, .. } in tracks {
        let mut own = Vec::from_iter(chosen.iter().filter(|spot| spot.track == keyed.id));
        own.sort_by(|a, b| a.frame.total_cmp(&b.frame));
        let mut kept = Vec::new();
        let mut changed = Vec::new();
        for key in keyed.curve.keys() {
            let from_here = own[own.partition_point(|spot| spot.frame < key.frame - SAME_FRAME)..].iter();
            let channels = Vec::from_iter(
                from_here.take_while(|spot| spot.frame < key.frame + SAME_FRAME).map(|spot| spot.channel),
            );
            if channels.is_empty() {
                kept.push(key.clone());
            } else if let Some(key) = change(keyed, key.clone(), &channels) {
                moved.extend(channels.into_iter().map(|channel| Spot {
                    track: keyed.id.clone(),
                    frame: key.frame,
                    channel,
                }));
                changed.push(key);
            }
        }
        if kept.len() < keyed.curve.keys().len() {
            // The sort is stable, so of two keys on one frame the changed one stays.
            changed.extend(kept);
            changed.sort_by(|a, b| a.frame.total_cmp(&b.frame));
            changed.dedup_by(|a, b| (a.frame - b.frame).abs() < SAME_FRAME);
            changes.push((keyed.clone(), changed));
        }
    }
    (set_keys(name, changes), moved)
}

/// Gives one channel of a key a slope, on the sides that are `true`. Its other channels keep those that they have.
pub fn with_slope(keyed: &Keyed, index: usize, channel: usize, sides: [bool; 2], slope: f64) -> Key {
    let mut key = keyed.curve.keys()[index].clone();
    let slopes = keyed.curve.slopes(index).map(|all| all.to_array()[..key.value.len()].to_vec());
    [key.slope_in, key.slope_out] = slopes;
    for (side, _) in [&mut key.slope_in, &mut key.slope_out].into_iter().zip(sides).filter(|(_, is_set)| *is_set) {
        side[channel] = slope;
    }
    key
}
