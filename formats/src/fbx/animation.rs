//! Takes as clips.

use super::{Reader, allocator, failure, turn, vector};
use crate::model::Keys;
use nestwire_graph::Result;
use ufbx::{AnimStack, BakeOpts, BakedAnim, BakedVec3, ElementType};

/// The keys in a second of a curved stretch. The frames of 24, 30 and 60 a second all fall on one.
const SAMPLE_RATE: f64 = 120.0;

impl Reader<'_> {
    pub fn add_takes(&mut self) -> Result<()> {
        let has_curves = |take: &&AnimStack| take.layers.iter().any(|layer| !layer.anim_props.is_empty());
        for take in self.scene.anim_stacks.iter().map(|take| &**take).filter(has_curves) {
            let options = BakeOpts {
                temp_allocator: allocator(self.file),
                result_allocator: allocator(self.file),
                resample_rate: SAMPLE_RATE,
                max_keyframe_segments: 60 * SAMPLE_RATE as usize,
                key_reduction_enabled: true,
                ..BakeOpts::default()
            };
            let named = |error| failure(error).at(format_args!("the take `{}`", take.element.name));
            let baked = ufbx::bake_anim(self.scene, &take.anim, options).map_err(named)?;
            self.model.begin_clip(&take.element.name);
            self.add_take(&baked)?;
            self.model.set_clip_range([take.time_begin, take.time_end]);
            if take.time_begin < 0.0 && baked.key_time_min < 0.0 {
                self.model.warn_of_early_motion();
            }
        }
        self.model.fps = Some(self.scene.settings.frames_per_second).filter(|fps| *fps > 0.0);
        self.model.add_clips();
        Ok(())
    }

    fn add_take(&mut self, take: &BakedAnim) -> Result<()> {
        let vectors = |keys: &[BakedVec3]| Keys::vectors(keys.iter().map(|key| (key.time, vector(key.value))));
        for baked in &take.nodes {
            let Some(&node) = self.nodes.get(&baked.typed_id) else { continue };
            self.elements += (baked.translation_keys.len() + baked.rotation_keys.len() + baked.scale_keys.len()) as u64;
            nestwire_graph::within_limit(self.elements, self.file.element_limit())?;
            self.model.add_keys_that_act(node, "position", vectors(&baked.translation_keys));
            let turns = baked.rotation_keys.iter().map(|key| (key.time, turn(key.value)));
            self.model.add_keys_that_act(node, "rotation", Keys::rotations(turns));
            self.model.add_keys_that_act(node, "scale", vectors(&baked.scale_keys));
        }
        for (element, property) in
            take.elements.iter().flat_map(|own| own.props.iter().map(|property| (own.element_id, property)))
        {
            let element = &self.scene.elements[element as usize];
            let numbers = || property.keys.iter().map(|key| (key.time, key.value.x));
            match (element.type_, &*property.name) {
                (ElementType::BlendChannel, "DeformPercent") => {
                    let slider = Vec::from_iter(numbers().map(|(time, percent)| (time, percent / 100.0)));
                    for (blend_shape, targets) in self.rigs.targets.get(&element.element_id).into_iter().flatten() {
                        for (shape, &target) in targets.iter().enumerate() {
                            self.model.add_keys_that_act(target, "weight", blend_shape.keys(shape, &slider));
                        }
                    }
                }
                (ElementType::Node, "Visibility") if let Some(&node) = self.nodes.get(&element.typed_id) => {
                    self.model.add_visibility(node, &Vec::from_iter(numbers().map(|(time, own)| (time, own >= 0.5))));
                }
                // Blender has the weights of its shape keys there a second time.
                (ElementType::Mesh, _) => {}
                _ if property.constant_value => {}
                (_, name) => {
                    self.model.warn_of("the animation of {} was left out", format!("{} {name}", element.name).trim())
                }
            }
        }
        Ok(())
    }
}
