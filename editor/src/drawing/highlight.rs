//! The instances that the selection draws, for the viewport to outline.

use super::Drawing;
use super::batch::{Batch, bounds_of};
use crate::Id;
use glam::DVec3;
use nestwire_graph::{Node, Scene};
use rustc_hash::{FxHashMap, FxHashSet};

const SELECTED: f32 = 1.0;
const HELD: f32 = 0.0;

/// The first channel of each instance's colour is 1 for a selected object, and 0 for one that a selected node holds.
#[derive(Default)]
pub struct Highlight {
    pub batches: Vec<Batch>,
    pub bounds: Option<[DVec3; 2]>,
}

impl Highlight {
    pub fn new(drawing: &Drawing, scene: &Scene, selection: &[Id]) -> Self {
        let strengths = strengths(scene, selection);
        if strengths.is_empty() {
            return Self::default();
        }
        let mut batches = Vec::new();
        for batch in &drawing.batches {
            let mut instances = Vec::new();
            for (instance, &owner) in batch.instances.iter().zip(&batch.owners) {
                if let Some(&strength) = strengths.get(&*drawing.objects[owner as usize]) {
                    let mut instance = *instance;
                    instance.color[0] = strength;
                    instances.push(instance);
                }
            }
            if !instances.is_empty() {
                batches.push(batch.with_instances(instances));
            }
        }
        Self { bounds: bounds_of(&batches), batches }
    }
}

/// For each node that is selected, or held by one that is. The root does not count.
fn strengths<'a>(scene: &'a Scene, selection: &[Id]) -> FxHashMap<&'a str, f32> {
    let selected =
        Vec::from_iter(selection.iter().filter_map(|id| scene.by_id(id)).filter(|node| node.holder().is_some()));
    let keys: FxHashSet<_> = selected.iter().copied().map(Node::key).collect();
    let mut strengths: FxHashMap<&str, f32> = selected.iter().map(|node| (node.id(), SELECTED)).collect();
    for top in selected {
        for held in top.walk(|node| node.key() == top.key() || !keys.contains(&node.key())) {
            strengths.entry(held.id()).or_insert(HELD);
        }
    }
    strengths
}
