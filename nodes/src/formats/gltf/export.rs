//! All that a glTF file is written from: a still, its skins and morphs, and the motion in each clip.

use super::clips::{motion_of_clip, play, stop_deforming, what_plays};
use super::extras::Extras;
use super::motion::Motion;
use super::read_rig::distinct;
use super::rigs::{self, Rigs};
use crate::actions::clips_of;
use nestwire_graph::{Limit, Node, Picture, Result, Scene, some_names};
use std::collections::BTreeSet;
use std::ops::RangeInclusive;

pub struct Export {
    pub picture: Picture,
    pub rigs: Rigs,
    pub motions: Vec<Motion>,
    pub extras: Extras,
    pub warnings: Vec<String>,
}

impl Export {
    /// Without `frames`, it is the current frame as it is drawn.
    pub fn of(scene: &mut Scene, frames: Option<RangeInclusive<i32>>) -> Result<Self> {
        let Some(frames) = frames else {
            let mut picture = Picture::of(scene)?;
            picture.check_copies()?;
            rigs::strip(scene, &mut picture)?;
            return Ok(Self {
                picture,
                rigs: Rigs::default(),
                motions: Vec::new(),
                extras: Extras::of(scene),
                warnings: Vec::new(),
            });
        };
        Limit::Frames
            .check(frames.clone().count() as u64)
            .or_else(|error| if scene.is_animated()? { Err(error) } else { Ok(()) })?;
        let frame = scene.frame().min((*frames.end()).into()).max((*frames.start()).into());
        let clips =
            Vec::from_iter(scene.root().own_nodes().filter(|node| !clips_of(*node).is_empty()).map(Node::shared_id));
        let mut stage = (!clips.is_empty()).then(|| scene.scratch_copy());
        stage.iter_mut().try_for_each(|stage| play(stage, &clips, ""))?;
        let resting = stage.as_mut().unwrap_or(scene);
        let (mut picture, mut warnings) = (resting.at(frame, Picture::of)?, Vec::new());
        picture.check_copies()?;
        let mut rigs = resting.at(frame, |scene| Rigs::of(scene, &picture, frames.clone(), &mut warnings))?;
        let (moves_besides, mut motions) = (resting.is_animated()?, Vec::new());
        rigs.record_soft_bodies(scene, &picture, frames.clone())?;
        if !clips.is_empty() && scene.root().own_nodes().any(Node::simulates) {
            warnings.push("soft bodies move in the animation of the whole scene, and hold still in each clip".into());
        }
        let (playing, is_plain) = what_plays(scene, &clips)?;
        let mut takes = Vec::from_iter(clips.iter().filter_map(|id| scene.by_id(id)).flat_map(clips_of));
        takes.sort_by_key(|(name, _)| !playing.contains(name));
        if (moves_besides || !is_plain) && frames.end() > frames.start() {
            let name =
                distinct(["scene".into()].into_iter(), &mut takes.iter().map(|(name, _)| name.clone()).collect())
                    .concat();
            // glTF has no time before zero.
            let (origin, fps) = (f64::from(*frames.start()).min(0.0), scene.fps());
            let on_frame = |frame: f64| if (frame - frame.round()).abs() < 1e-9 { frame.round() } else { frame };
            let seconds = frames.map(|frame| (f64::from(frame) - origin) / fps).collect();
            let go_to = |scene: &mut Scene, time| {
                scene.seek_quietly(on_frame(origin + time * fps));
                Ok(())
            };
            motions.push(scene.at(frame, |scene| Motion::of(scene, &picture, &rigs, &name, seconds, go_to))?);
        }
        if let Some(stage) = &mut stage {
            stop_deforming(stage)?;
            stage.seek(frame)?;
            let mut seen = BTreeSet::new();
            for (name, _) in takes.iter().filter(|(name, _)| seen.insert(name)) {
                let duration =
                    takes.iter().filter(|(own, _)| own == name).fold(0.0, |longest, (_, own)| own.max(longest));
                play(stage, &clips, name)?;
                motions.push(motion_of_clip(stage, &picture, &rigs, &clips, (name, duration))?);
            }
        }
        warnings.extend(unanimated(&motions, frame));
        rigs.dress(&mut picture);
        Ok(Self { picture, rigs, motions, extras: Extras::of(scene), warnings })
    }
}

fn unanimated(motions: &[Motion], frame: f64) -> Option<String> {
    let named = some_names(BTreeSet::from_iter(motions.iter().flat_map(|motion| &motion.changing)))?;
    let fate = format!("is written as at frame {frame}");
    Some(format!("only placements, skins and morphs are animated; what is drawn by {named} {fate}"))
}
