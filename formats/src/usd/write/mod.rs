//! From a scene to a layer. All frames are recorded first, so each prim is written with its whole timeline in view.

mod binary;
mod copies;
mod geometry;
mod layer;
mod lights;
mod material;
mod primvars;
mod recording;
mod shapes;
mod skel;
mod text;
mod timeline;

use crate::archive::{self, Packing};
use crate::complaints::Complaints;
use crate::export::{BYTES_TO_WRITE, Job};
use crate::outgoing::assets::assets_in;
use crate::outgoing::cutters::spent_cutters;
use crate::outgoing::rigs::Rigs;
use crate::{extension, left_out, stem};
use layer::{Layer, Value};
use nestwire_graph::{EvaluatedScene, Image, Limit, Limits, Node, Result, Scene, Staged, some_names};
use nestwire_nodes::animation::clips::clips_of;
use recording::Recording;
use rustc_hash::FxHashSet;
use skel::Skeleton;
use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::sync::Arc;

struct Writer {
    layer: Layer,
    /// The default prim, which holds all others.
    top: usize,
    limits: Limits,
    materials: material::Materials,
    shared: geometry::Shared,
    /// What the name of each image begins with.
    image_prefix: String,
    images: Vec<(String, Image)>,
    complaints: Complaints,
}

pub fn stage(job: &mut Job) -> Result<Vec<Staged>> {
    let frames = frames_to_sample(job)?;
    let now = job.scene.frame();
    let frame = frames.as_ref().map_or(now, |frames| now.min((*frames.end()).into()).max((*frames.start()).into()));
    let mut still = job.scene.at(frame, EvaluatedScene::of)?;
    still.check_room_shared(BYTES_TO_WRITE)?;
    let mut rigs = match &frames {
        Some(frames) => job.scene.at(frame, |scene| Rigs::of(scene, &still, frames.clone()))?,
        None => Rigs::default(),
    };
    let kept = job.options.narrow(job.scene, &mut still)?;
    rigs.0.retain(|id, rig| skel::can_hold(rig) && kept.as_ref().is_none_or(|kept| kept.contains(id)));
    job.warnings.extend(left_out::on_edges(&still));
    job.warnings.extend(left_out::of_assets(job.scene, &assets_in(job.scene, &still, kept.as_ref())));
    job.warnings.extend(other_clips(job.scene)?);

    // What a skeleton cannot move as the scene does goes out as points for each frame.
    let (recording, skeletons) = loop {
        let recording = Recording::of(job.scene, frames.clone(), &rigs, kept.as_ref())?;
        match skel::skeletons(job.scene, &recording, &rigs) {
            Ok(skeletons) => break (recording, skeletons),
            Err(unfit) => rigs.0.retain(|id, _| !unfit.contains(id)),
        }
    };
    let spent = still.items.iter().zip(spent_cutters(job.scene, &still, &rigs)).filter(|(_, is_spent)| *is_spent);
    let spent = FxHashSet::from_iter(spent.map(|(item, _)| &item.id));
    let is_wanted_empty = |id: &Arc<str>| {
        let is_bone = job.scene.by_id(id).is_some_and(Node::is_bone) && !skeletons.is_empty();
        !is_bone
            && !rigs.0.contains_key(id)
            && !spent.contains(id)
            && kept.as_ref().is_none_or(|kept| kept.contains(id))
    };
    let is_packed = extension(job.path) == "usdz";
    let mut writer = Writer::new(job.scene, &stem(job.path), is_packed, !skeletons.is_empty());
    writer.add_items(&recording, &rigs, &skeletons, is_wanted_empty)?;
    writer.finish_shared();
    if frames.is_some_and(|frames| frames.end() > frames.start()) {
        let range = [("startTimeCode", *recording.frames.start()), ("endTimeCode", *recording.frames.end())];
        writer.layer.prims[Layer::ROOT]
            .metadata
            .extend(range.map(|(field, frame)| (field, Value::double(frame.into()))));
    }
    job.warnings.extend(writer.complaints.warnings());

    let mut files = job.maps(&still)?;
    files.extend(writer.stage_files(job)?);
    Ok(files)
}

/// One frame is enough for a scene that holds still.
fn frames_to_sample(job: &mut Job) -> Result<Option<RangeInclusive<i32>>> {
    let Some(frames) = job.frames.clone() else { return Ok(None) };
    if frames.is_empty() || !job.scene.is_animated()? {
        return Ok(Some(*frames.start()..=*frames.start()));
    }
    job.scene.host().limits().check(Limit::Frames, frames.clone().count() as u64)?;
    Ok(Some(frames))
}

fn other_clips(scene: &mut Scene) -> Result<Option<String>> {
    let mut others = BTreeSet::new();
    for (id, clips) in Vec::from_iter(
        scene.nodes().map(|node| (node.shared_id(), clips_of(node))).filter(|(_, clips)| clips.len() > 1),
    ) {
        let playing = scene.get(&id, "clip")?.to::<String>().unwrap_or_default();
        others.extend(clips.into_iter().map(|(name, _)| name).filter(|name| *name != playing));
    }
    Ok(some_names(others).map(|names| format!("USD has one timeline, so it has the clip that plays and lacks {names}")))
}

impl Writer {
    fn new(scene: &Scene, stem: &str, is_packed: bool, has_skeletons: bool) -> Self {
        let mut layer = Layer::new();
        let top = layer.add(Layer::ROOT, if has_skeletons { "SkelRoot" } else { "Xform" }, stem);
        layer.prims[Layer::ROOT].metadata = vec![
            ("defaultPrim", Value::token(&layer.prims[top].name)),
            ("metersPerUnit", Value::double(1.0)),
            ("upAxis", Value::token("Y")),
            ("timeCodesPerSecond", Value::double(scene.fps())),
            ("framesPerSecond", Value::double(scene.fps())),
        ];
        // These mean something in the path of an asset.
        let plain_stem = stem.replace(|letter: char| letter.is_control() || "@[]<>`%\\".contains(letter), "_");
        Self {
            layer,
            top,
            limits: *scene.host().limits(),
            materials: material::Materials::default(),
            shared: geometry::Shared::default(),
            image_prefix: if is_packed { "textures/".into() } else { format!("{plain_stem}_usd_") },
            images: Vec::new(),
            complaints: Complaints::default(),
        }
    }

    /// An Xform for each object that draws something, holds what does, or is wanted as it is.
    fn add_items(
        &mut self,
        recording: &Recording,
        rigs: &Rigs,
        skeletons: &[Skeleton],
        is_wanted_empty: impl Fn(&Arc<str>) -> bool,
    ) -> Result<()> {
        let items = &recording.items.members;
        let draws = |item: &recording::Item| {
            !rigs.0.contains_key(&item.key) && item.states.states().any(|state| !state.drawn.geometry.is_empty())
        };
        let is_on_stage = |item: &recording::Item| item.states.states().any(|state| state.camera_or_light.is_some());
        let mut is_kept =
            Vec::from_iter(items.iter().map(|item| draws(item) || is_on_stage(item) || is_wanted_empty(&item.key)));
        for holder in skeletons.iter().filter_map(|skeleton| skeleton.holder) {
            is_kept[holder] = true;
        }
        for (index, parent) in recording.parents.iter().enumerate().rev() {
            if let Some(parent) = *parent {
                is_kept[parent] |= is_kept[index];
            }
        }
        let mut prims = vec![self.top; items.len()];
        for (index, item) in items.iter().enumerate().filter(|(index, _)| is_kept[*index]) {
            let name = &recording.names[index];
            let prim = self.layer.add(recording.parents[index].map_or(self.top, |parent| prims[parent]), "Xform", name);
            prims[index] = prim;
            self.layer.prims[prim].place(&item.states.map(|state| state.local));
            self.layer.prims[prim].show(&item.is_there);
            if draws(item) {
                let drawn = item.states.map(|state| state.drawn.clone());
                self.add_geometry(prim, name, &drawn, 0)
                    .map_err(|error| error.at(format_args!("writing `{}`", item.key)))?;
            }
            self.add_camera_or_light(prim, name, &item.states.map(|state| state.camera_or_light.as_ref()));
        }
        for skeleton in skeletons {
            self.add_skeleton(skeleton.holder.map_or(self.top, |holder| prims[holder]), skeleton, recording, rigs)?;
        }
        Ok(())
    }

    /// The path by which the layer names an image.
    fn add_image(&mut self, image: Image, extension: &str) -> Value {
        let index = self.images.iter().position(|(_, own)| *own == image).unwrap_or_else(|| {
            self.images.push((format!("{}{}.{extension}", self.image_prefix, self.images.len() + 1), image));
            self.images.len() - 1
        });
        Value::words("asset", [format!("./{}", self.images[index].0)])
    }

    fn stage_files(&self, job: &Job) -> Result<Vec<Staged>> {
        let stage =
            |path: &std::path::Path, bytes: &[u8]| job.scene.host().stage(path, |out| Ok(out.write_all(bytes)?));
        let form = extension(job.path);
        let layer = if form == "usda" { text::write(&self.layer)? } else { binary::write(&self.layer) };
        let images = self.images.iter().map(|(name, image)| (&**name, image.bytes()));
        if form == "usdz" {
            let name = format!("{}.usdc", self.layer.prims[self.top].name);
            let package = archive::pack([(&*name, &*layer)].into_iter().chain(images), Packing::Aligned)?;
            return Ok(vec![stage(job.path, &package)?]);
        }
        let mut files = Vec::new();
        for (name, bytes) in images {
            let path = job.path.with_file_name(name);
            job.scene.check_unlinked(&path)?;
            files.push(stage(&path, bytes)?);
        }
        files.push(stage(job.path, &layer)?);
        Ok(files)
    }
}
