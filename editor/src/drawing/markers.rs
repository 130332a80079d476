//! Where the pivots and the bones stand, for the viewport to draw over the scene.

use crate::Id;
use glam::{DAffine3, DVec3};
use nestwire_graph::{Node, Scene};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// More would hide the scene.
const MAX_MARKERS: usize = 500;
const MAX_BONES: usize = 2000;
/// A bone starts at the tip of its holder if it is within this share of the holder's length from it.
const JOINED: f64 = 0.05;

pub struct Bone {
    pub node: Id,
    /// Its head and its tip, in the world.
    pub ends: [DVec3; 2],
    /// The head of the bone that holds it, unless it starts at the tip of that.
    pub holder_head: Option<DVec3>,
}

impl Bone {
    /// The visible ones in that module, or else in the scene itself.
    pub fn all(scene: &mut Scene, module: Option<&str>) -> Arc<[Self]> {
        let nodes = shown(scene, module).filter(|node| node.is_bone()).take(MAX_BONES);
        let nodes = Vec::from_iter(nodes.map(|node| (node.shared_id(), node.holder().map(Node::shared_id))));
        let mut ends_by_node = FxHashMap::<Id, [DVec3; 2]>::default();
        let mut bones = Vec::new();
        for (node, holder) in nodes {
            let Some(ends) = Self::ends_of(scene, &node) else { continue };
            let holder_head = match holder.and_then(|holder| ends_by_node.get(&holder)) {
                Some(&[head, tip]) if tip.distance(ends[0]) > JOINED * tip.distance(head) => Some(head),
                _ => None,
            };
            ends_by_node.insert(node.clone(), ends);
            bones.push(Self { node, ends, holder_head });
        }
        bones.into()
    }

    fn ends_of(scene: &mut Scene, node: &str) -> Option<[DVec3; 2]> {
        let world: DAffine3 = scene.get(node, "world").ok()?.to()?;
        let length: f64 = scene.get(node, "length").ok()?.to()?;
        Some([world.translation, world.transform_point3(DVec3::Y * length)])
    }
}

/// The pivot of a Transform.
pub struct Marker {
    pub node: Id,
    pub centre: DVec3,
    /// Across, in the world.
    pub size: f64,
}

/// The visible Transforms and Bones in that module, or else in the scene itself.
fn shown<'a>(scene: &'a Scene, module: Option<&str>) -> impl Iterator<Item = Node<'a>> + use<'a> {
    let is_shown = |node: Node| {
        node.input_state("visible").is_none_or(|state| !state.wires.is_empty() || state.literal != false.into())
    };
    let top = module.and_then(|id| scene.by_id(id)).unwrap_or(scene.root());
    let is_entered = move |node: Node| if node.is_module() { node.key() == top.key() } else { is_shown(node) };
    top.walk(is_entered).filter(move |node| (node.has_pivot() || node.is_bone()) && is_shown(*node))
}

impl Marker {
    /// Those of the visible Transforms in that module, or else in the scene itself.
    pub fn all(scene: &mut Scene, module: Option<&str>) -> Arc<[Self]> {
        let pivoted = shown(scene, module).filter(|node| node.has_pivot());
        let nodes = Vec::from_iter(pivoted.take(MAX_MARKERS).map(Node::shared_id));
        let marker = |node: Id| {
            let centre = scene.get(&node, "handle").ok()?.to::<DAffine3>()?.translation;
            Some(Self { size: scene.get(&node, "marker_size").ok()?.to()?, centre, node })
        };
        nodes.into_iter().filter_map(marker).collect()
    }
}
