//! Where each object stands over time, found by evaluating the scene again and again.
//!
//! Each sample is compared with the still that is exported. Only what differs from that gets a track.

use super::copy_motion::CopyMotion;
use crate::outgoing::rigs::Rigs;
use glam::{DAffine3, DMat3};
use nestwire_graph::{Error, EvaluatedNode, EvaluatedScene, Result, Scene, within_limit};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

/// A sample between two frames tells a jump from a glide.
pub const SAMPLES_IN_A_FRAME: usize = 2;

/// The numbers in a matrix, each of which counts toward the limit of elements.
const ELEMENTS_IN_A_MATRIX: u64 = 12;

/// Stands for an item, or for one of the parts in it, at any frame.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Address(u64);

impl Address {
    pub fn of(self, part: &EvaluatedNode) -> Self {
        let mut hasher = DefaultHasher::new();
        (self.0, &part.id).hash(&mut hasher);
        Self(hasher.finish())
    }
}

#[derive(Default)]
pub struct Motion {
    pub name: String,
    /// The time of each sample but those in between.
    pub seconds: Vec<f64>,
    /// The local matrix at each sample, of each object that moves.
    pub tracks: FxHashMap<Address, Vec<DAffine3>>,
    pub copies: CopyMotion,
    /// The weights of the targets at each sample, of each object that has some.
    pub weights: FxHashMap<Arc<str>, Vec<Vec<f64>>>,
    /// The objects and glTF paths that are written even if they hold still.
    pub kept: BTreeSet<(Arc<str>, &'static str)>,
    /// The nodes that change in a way that glTF cannot hold.
    pub changing: BTreeSet<Arc<str>>,
}

/// A player that asks for the time of a frame must find that frame's key behind it.
pub fn not_after(seconds: f64) -> f32 {
    if f64::from(seconds as f32) > seconds { (seconds as f32).next_down() } else { seconds as f32 }
}

/// The parts of one instance, which have yet to be compared.
struct Parts {
    holder: Address,
    in_still: Vec<EvaluatedNode>,
    now: Vec<EvaluatedNode>,
}

impl Motion {
    /// `still` is what is exported: an object that it lacks is left out, and one that goes is scaled to nothing.
    pub fn of(
        scene: &mut Scene,
        still: &EvaluatedScene,
        rigs: &Rigs,
        name: &str,
        seconds: Vec<f64>,
        mut go_to: impl FnMut(&mut Scene, f64) -> Result<()>,
    ) -> Result<Self> {
        if !seconds.is_sorted_by(|&a, &b| not_after(a) < not_after(b)) {
            return Err(Error::refused("the frames are too far from zero for the times of glTF"));
        }
        let times = Vec::from_iter(
            seconds.array_windows().flat_map(|&[from, to]| [from, from.midpoint(to)]).chain(seconds.last().copied()),
        );

        let mut motion = Self { name: name.into(), seconds, ..Self::default() };
        for (sample, time) in times.into_iter().enumerate() {
            go_to(scene, time)?;
            let now = EvaluatedScene::of(scene)?;
            let mut waiting = motion.compare(Address::default(), &still.items, &now.items, sample, still.limit)?;
            while let Some(Parts { holder, in_still, now }) = waiting.pop() {
                waiting.extend(motion.compare(holder, &in_still, &now, sample, still.limit)?);
            }
            for (id, rig) in rigs.0.iter().filter(|(_, rig)| !rig.targets.is_empty()) {
                motion.weights.entry(id.clone()).or_default().push(rig.weights(scene)?);
            }
        }
        motion.changing.retain(|id| rigs.0.get(id).is_none_or(|rig| rig.changes_at_rest));
        Ok(motion)
    }

    /// That part of an item is written even if it holds still, as a clip that has keys for it does.
    pub fn keep(&mut self, item: &EvaluatedNode, path: &'static str) {
        let samples = self.sample_count();
        self.tracks.entry(Address::default().of(item)).or_insert_with(|| vec![item.local; samples]);
        self.kept.insert((item.id.clone(), path));
    }

    fn sample_count(&self) -> usize {
        SAMPLES_IN_A_FRAME * (self.seconds.len() - 1) + 1
    }

    /// Records how the nodes in one holder differ from the still at one sample, and returns their parts.
    fn compare(
        &mut self,
        holder: Address,
        in_still: &[EvaluatedNode],
        now: &[EvaluatedNode],
        sample: usize,
        limit: u64,
    ) -> Result<Vec<Parts>> {
        let samples = self.sample_count();
        let mut waiting = Vec::new();
        let mut now = FxHashMap::from_iter(now.iter().map(|item| (&item.id, item)));
        for still in in_still {
            let address = holder.of(still);
            let moved = now.remove(&still.id);
            let local = match moved {
                Some(moved) => moved.local,
                None => {
                    let last = self.tracks.get(&address).map_or(still.local, |track| track[sample.saturating_sub(1)]);
                    DAffine3 { matrix3: DMat3::ZERO, ..last }
                }
            };
            if local != still.local {
                within_limit(self.tracks.len() as u64 * samples as u64 * ELEMENTS_IN_A_MATRIX, limit)
                    .map_err(|error| error.at(format_args!("sampling the motion of `{}`", still.id)))?;
                self.tracks.entry(address).or_insert_with(|| vec![still.local; samples])[sample] = local;
            }
            let Some(moved) = moved else { continue };
            if moved.material != still.material || moved.camera_or_light != still.camera_or_light {
                self.changing.insert(still.id.clone());
            }
            if moved.shares_geometry(still) {
                continue;
            }
            let parts = still.parts();
            if !parts.is_empty() {
                waiting.push(Parts { holder: address, in_still: parts, now: moved.parts() });
            } else if still.geometry != moved.geometry && !self.copies.follow(address, still, moved, sample, samples) {
                self.changing.insert(still.id.clone());
            }
        }
        self.changing.extend(now.into_keys().cloned());
        Ok(waiting)
    }
}
