//! All that a glTF file is written from: a still, its skins and morphs, and the motion in each clip.

use super::clips::{has_plain_timing, motion_of_clip, play, playing, stop_deforming};
use super::extras::Extras;
use super::labels::Labels;
use super::motion::Motion;
use crate::ExportOptions;
use crate::model::distinct;
use crate::outgoing::assets::{add_extras, assets_in, warning_of_modules};
use crate::outgoing::cutters::{not_asked_for, spent_cutters};
use crate::outgoing::rigs::{self, Rigs};
use nestwire_graph::{EvaluatedScene, Limit, Limits, Node, Result, Scene, some_names};
use nestwire_nodes::animation::clips::clips_of;
use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::sync::Arc;

pub struct Export {
    pub still: EvaluatedScene,
    /// For each item of the still, whether it gets no node.
    pub is_left_out: Vec<bool>,
    pub rigs: Rigs,
    pub motions: Vec<Motion>,
    pub extras: Extras,
    pub labels: Labels,
    pub limits: Limits,
    pub options: ExportOptions,
}

impl Export {
    /// Without `frames`, it is the current frame as it is drawn.
    pub fn of(
        scene: &mut Scene,
        frames: Option<RangeInclusive<i32>>,
        options: &ExportOptions,
        warnings: &mut Vec<String>,
    ) -> Result<Self> {
        let mut frame = scene.frame();
        let mut export = match frames {
            Some(frames) => {
                frame = frame.min((*frames.end()).into()).max((*frames.start()).into());
                Self::with_motion(scene, frames, frame, warnings)?
            }
            None => Self::without_motion(scene)?,
        };
        export.options = options.clone();
        let kept = options.narrow(scene, &mut export.still)?;
        if let Some(kept) = &kept {
            export.rigs.0.retain(|id, _| kept.contains(id));
            let is_idle = not_asked_for(&export.still, &export.rigs, kept);
            export.is_left_out.iter_mut().zip(is_idle).for_each(|(is_left_out, is_idle)| *is_left_out |= is_idle);
        }
        let changing = export.motions.iter().flat_map(|motion| &motion.changing);
        let changing = changing.filter(|id| kept.as_ref().is_none_or(|kept| kept.contains(*id)));
        if let Some(named) = some_names(BTreeSet::from_iter(changing)) {
            let fate = format!("is written as at frame {frame}");
            warnings.push(format!("only placements, skins and morphs are animated; what is drawn by {named} {fate}"));
        }
        for (asset, _) in assets_in(scene, &export.still, kept.as_ref()) {
            scene.at(frame, |scene| add_extras(scene, &mut export.still, asset, warnings))?;
        }
        if kept.is_none() {
            warnings.extend(warning_of_modules(scene));
        }
        export.is_left_out.resize(export.still.items.len(), false);
        Ok(export)
    }

    fn without_motion(scene: &mut Scene) -> Result<Self> {
        let mut still = EvaluatedScene::of(scene)?;
        still.check_copies()?;
        rigs::strip(scene, &mut still, &Rigs::default())?;
        Ok(Self::new(scene, still, Rigs::default()))
    }

    fn new(scene: &Scene, still: EvaluatedScene, rigs: Rigs) -> Self {
        let is_left_out = spent_cutters(scene, &still, &rigs);
        Self {
            labels: Labels::of(scene, &still),
            still,
            is_left_out,
            rigs,
            motions: Vec::new(),
            extras: Extras::of(scene),
            limits: *scene.host().limits(),
            options: ExportOptions::default(),
        }
    }

    /// `frame` is that of the still.
    fn with_motion(
        scene: &mut Scene,
        frames: RangeInclusive<i32>,
        frame: f64,
        warnings: &mut Vec<String>,
    ) -> Result<Self> {
        if let Err(error) = scene.host().limits().check(Limit::Frames, frames.clone().count() as u64)
            && scene.is_animated()?
        {
            return Err(error);
        }
        let clip_nodes = scene.root().own_nodes().filter(|node| !clips_of(*node).is_empty());
        let clip_nodes = Vec::from_iter(clip_nodes.map(Node::shared_id));

        // The still is taken with no clip playing.
        let mut scratch = None;
        if !clip_nodes.is_empty() {
            play(scratch.insert(scene.scratch_copy()), &clip_nodes, "")?;
        }
        let resting = scratch.as_mut().unwrap_or(scene);
        let still = resting.at(frame, EvaluatedScene::of)?;
        still.check_copies()?;
        let mut rigs = resting.at(frame, |scene| Rigs::of(scene, &still, frames.clone()))?;
        warn_of_differences(&still, &rigs, warnings);
        let moves_without_clips = resting.is_animated()?;
        rigs.record_soft_bodies(scene, &still, frames.clone())?;
        if !clip_nodes.is_empty() && scene.root().own_nodes().any(Node::simulates) {
            warnings.push("soft bodies move in the animation of the whole scene, and hold still in each clip".into());
        }

        let mut export = Self::new(scene, still, rigs);
        let playing = playing(scene, &clip_nodes)?;
        let clips = all_clips(scene, &clip_nodes, &playing);
        let plays_one_clip =
            playing.len() <= 1 && clip_nodes.iter().filter_map(|id| scene.by_id(id)).all(has_plain_timing);
        if (moves_without_clips || !plays_one_clip) && frames.end() > frames.start() {
            let mut taken = clips.iter().map(|(name, _)| name.clone()).collect();
            let name = distinct(["scene".into()].into_iter(), &mut taken).concat();
            let motion = scene.at(frame, |scene| export.motion_of_scene(scene, &name, frames))?;
            export.motions.push(motion);
        }
        if let Some(scratch) = &mut scratch {
            stop_deforming(scratch)?;
            scratch.seek(frame)?;
            for (name, duration) in &clips {
                play(scratch, &clip_nodes, name)?;
                let motion = motion_of_clip(scratch, &export.still, &export.rigs, &clip_nodes, name, *duration)?;
                export.motions.push(motion);
            }
        }
        export.rigs.put_at_rest(&mut export.still);
        Ok(export)
    }

    /// All that moves over those frames, as one animation.
    fn motion_of_scene(&self, scene: &mut Scene, name: &str, frames: RangeInclusive<i32>) -> Result<Motion> {
        // glTF has no time before zero.
        let origin = f64::from(*frames.start()).min(0.0);
        let fps = scene.fps();
        let seconds = frames.map(|frame| (f64::from(frame) - origin) / fps).collect();
        let go_to = |scene: &mut Scene, time: f64| {
            let frame = origin + time * fps;
            let is_whole = (frame - frame.round()).abs() < 1e-9;
            scene.seek_quietly(if is_whole { frame.round() } else { frame });
            Ok(())
        };
        Motion::of(scene, &self.still, &self.rigs, name, seconds, go_to)
    }
}

/// Says where a player will move an object otherwise than its skin does.
fn warn_of_differences(still: &EvaluatedScene, rigs: &Rigs, warnings: &mut Vec<String>) {
    for (object, rig) in still.items.iter().filter_map(|item| rigs.0.get_key_value(&item.id)) {
        if let Some(skin) = &rig.dual_quaternion_skin {
            warnings.push(format!("glTF blends linearly, so `{object}` bends otherwise than under `{skin}`"));
        }
        if let Some(above) = &rig.pose_dependent_modifier {
            warnings.push(format!("`{above}` goes out as it acts at rest, so `{object}` moves otherwise than here"));
        }
    }
}

/// Each name of a clip once, with the longest duration that it has. Those that play come first.
fn all_clips(scene: &Scene, clip_nodes: &[Arc<str>], playing: &BTreeSet<String>) -> Vec<(String, f64)> {
    let mut clips = Vec::<(String, f64)>::new();
    for (name, duration) in clip_nodes.iter().filter_map(|id| scene.by_id(id)).flat_map(clips_of) {
        match clips.iter_mut().find(|(known, _)| *known == name) {
            Some((_, longest)) => *longest = longest.max(duration),
            None => clips.push((name, duration.max(0.0))),
        }
    }
    let (mut first, others): (Vec<_>, Vec<_>) = clips.into_iter().partition(|(name, _)| playing.contains(name));
    first.extend(others);
    first
}
