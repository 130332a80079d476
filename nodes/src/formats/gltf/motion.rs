//! Where each object stands over a range of frames, found by evaluating the scene at each.

use glam::{DAffine3, DMat3};
use nestwire_graph::{Error, ErrorKind, Item, Picture, Result, Scene, within_limit};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::RangeInclusive;
use std::sync::Arc;

/// A sample between two frames tells a jump from a glide.
pub const SAMPLES_IN_A_FRAME: usize = 2;
const MOST_FRAMES: usize = 100_000;

/// Stands for an item, or for one of the parts in it, at any frame.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Address(u64);

impl Address {
    pub fn of(self, part: &Item) -> Self {
        let mut hasher = DefaultHasher::new();
        (self.0, &part.id).hash(&mut hasher);
        Self(hasher.finish())
    }
}

#[derive(Default)]
pub struct Motion {
    /// The time of each frame. glTF has none before zero, so an earlier start is moved there.
    pub seconds: Vec<f32>,
    /// The local matrix at each sample, of each object that moves.
    pub tracks: FxHashMap<Address, Vec<DAffine3>>,
    /// The nodes that change in more than their placement.
    pub changing: BTreeSet<Arc<str>>,
}

/// A player that asks for the time of a frame must find that frame's key behind it.
fn not_after(seconds: f64) -> f32 {
    if f64::from(seconds as f32) > seconds { (seconds as f32).next_down() } else { seconds as f32 }
}

impl Motion {
    /// `still` is what is exported: an object that it lacks is left out, and one that goes is scaled to nothing.
    pub fn of(scene: &mut Scene, still: &Picture, frames: RangeInclusive<i32>) -> Result<Self> {
        let (first, count, fps) = (f64::from(*frames.start()), frames.count(), scene.fps());
        if count < 2 || !scene.is_animated()? {
            return Ok(Self::default());
        }
        if count > MOST_FRAMES {
            return Err(Error::new(
                ErrorKind::Limit,
                format_args!("{count} frames are more than the limit of {MOST_FRAMES}"),
            ));
        }
        let seconds = (0..count).map(|frame| not_after((first.max(0.0) + frame as f64) / fps)).collect();
        let (mut motion, samples, mut sample) =
            (Self { seconds, ..Self::default() }, (count - 1) * SAMPLES_IN_A_FRAME + 1, 0);
        if !motion.seconds.is_sorted_by(|a, b| a < b) {
            return Err(Error::refused("the frames are too far from zero for the times of glTF"));
        }
        scene.visit((0..samples).map(|sample| first + sample as f64 / SAMPLES_IN_A_FRAME as f64), |scene| {
            let (now, mut waiting) = (Picture::of(scene)?, Vec::new());
            motion.compare(Address::default(), &still.items, &now.items, (sample, samples), &mut waiting);
            while let Some((address, before, now)) = waiting.pop() {
                let numbers = motion.tracks.len() as u64 * samples as u64 * 12;
                let moving = |error: Error| error.at(format_args!("sampling the motion of `{}`", before[0].id));
                within_limit(numbers, still.limit).map_err(moving)?;
                motion.compare(address, &before, &now, (sample, samples), &mut waiting);
            }
            sample += 1;
            Ok(())
        })?;
        Ok(motion)
    }

    fn compare(
        &mut self,
        holder: Address,
        before: &[Item],
        now: &[Item],
        (sample, samples): (usize, usize),
        waiting: &mut Vec<(Address, Vec<Item>, Vec<Item>)>,
    ) {
        let mut now = FxHashMap::from_iter(now.iter().map(|item| (&item.id, item)));
        for still in before {
            let (address, moved) = (holder.of(still), now.remove(&still.id));
            let last = self.tracks.get(&address).map_or(still.local, |track| track[sample.saturating_sub(1)]);
            let local = moved.map_or(DAffine3 { matrix3: DMat3::ZERO, ..last }, |moved| moved.local);
            if local != still.local {
                self.tracks.entry(address).or_insert_with(|| vec![still.local; samples])[sample] = local;
            }
            let Some(moved) = moved else { continue };
            let parts = (!moved.shares_geometry(still)).then(|| (still.parts(), moved.parts()));
            let is_reshaped =
                parts.as_ref().is_some_and(|(before, _)| before.is_empty() && still.geometry != moved.geometry);
            if is_reshaped || (&moved.material, &moved.fixture) != (&still.material, &still.fixture) {
                self.changing.insert(still.id.clone());
            }
            waiting.extend(parts.filter(|(before, _)| !before.is_empty()).map(|(before, now)| (address, before, now)));
        }
        self.changing.extend(now.into_keys().cloned());
    }
}
