//! The keys that the timeline and the curves show: those of the selection, or else all in the open module.

use crate::session::Desk;
use nestwire_graph::{Node, NodeKey, Version};
use nestwire_nodes::actions::Keyed;
use rustc_hash::FxHashSet;
use std::sync::Arc;

const MOST_TRACKS: usize = 200;

pub struct Track {
    /// The input that it drives, or else the name of its node.
    pub label: String,
    pub keyed: Keyed,
}

#[derive(Default)]
pub struct Tracks {
    list: Arc<[Track]>,
    /// Finding them takes a walk, so that is done only for a new outline, selection or module.
    nodes: Vec<NodeKey>,
    found_for: Option<(u64, u64, NodeKey)>,
    read_for: Option<Version>,
}

impl Tracks {
    pub fn current(&mut self, desk: &Desk) -> Arc<[Track]> {
        let (scene, top) = (desk.scene, desk.top());
        let circumstances = Some((scene.outline(), desk.selection.revision(), top.key()));
        if std::mem::replace(&mut self.found_for, circumstances) != circumstances {
            let selected = Vec::from_iter(desk.selection.ids().iter().filter_map(|id| scene.by_id(id)));
            let nodes: &mut dyn Iterator<Item = Node> = match selected.is_empty() {
                true => &mut top.own_nodes(),
                false => &mut selected
                    .iter()
                    .flat_map(|&node| node.wires().filter_map(|(_, end)| scene.by_id(end.node)).chain([node])),
            };
            let mut seen = FxHashSet::default();
            let is_track = |node: &Node| Keyed::is_kind_of(*node) && seen.insert(node.key());
            (self.nodes, self.read_for) = (nodes.filter(is_track).take(MOST_TRACKS).map(Node::key).collect(), None);
        }
        if self.read_for.replace(scene.version()) != Some(scene.version()) {
            let track = |node: Node| {
                let driven = node.readers().next().map(|(reader, input, _)| format!("{}.{input}", reader.label()));
                Some(Track { label: driven.unwrap_or_else(|| node.label().into()), keyed: Keyed::of(node)?.laid_out() })
            };
            self.list = self.nodes.iter().filter_map(|&key| track(scene.by_key(key)?)).collect();
        }
        self.list.clone()
    }
}

/// The frames of the scene that have a key, in order and once each.
pub fn key_frames(tracks: &[Track]) -> Vec<f64> {
    let of_track =
        |track: &Track| Vec::from_iter(track.keyed.curve.keys().iter().map(|key| track.keyed.scene_frame(key.frame)));
    let mut frames = Vec::from_iter(tracks.iter().flat_map(of_track));
    frames.sort_by(f64::total_cmp);
    frames.dedup_by(|a, b| (*a - *b).abs() < 1e-6);
    frames
}
