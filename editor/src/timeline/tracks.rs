//! The keys that the timeline and the curves show: those of the selection, or else all in the open module.

use crate::session::PanelContext;
use crate::session::key_commands::SAME_FRAME;
use nestwire_graph::{Node, NodeKey, Version};
use nestwire_protocol::actions::Keyed;
use rustc_hash::FxHashSet;
use std::sync::Arc;

const MAX_TRACKS: usize = 200;
/// Those of a model's clips are long, and are read again after every edit.
const MAX_OF_CLIPS: usize = 12;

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
    pub fn current(&mut self, context: &PanelContext) -> Arc<[Track]> {
        let scene = context.scene;
        let circumstances = Some((scene.outline(), context.selection.revision(), context.top().key()));
        if self.found_for != circumstances {
            self.found_for = circumstances;
            self.nodes = first_few(find_nodes(context));
            self.read_for = None;
        }
        if self.read_for != Some(scene.version()) {
            self.read_for = Some(scene.version());
            self.list = self.nodes.iter().filter_map(|&key| Track::of(scene.by_key(key)?)).collect();
        }
        self.list.clone()
    }
}

impl Track {
    fn of(node: Node) -> Option<Self> {
        let label = match node.readers().next() {
            Some((reader, input, _)) => format!("{}.{input}", reader.label()),
            None => node.label().into(),
        };
        let keyed = Keyed::of(node)?.laid_out();
        // A Track has nothing to show in a clip that leaves its input alone.
        (keyed.clip().is_none() || !keyed.curve.keys().is_empty()).then_some(Self { label, keyed })
    }
}

/// Also those that are too many to show. An edit of a frame's keys must reach them all, or it would tear a pose.
pub fn all_tracks(context: &PanelContext) -> Arc<[Track]> {
    find_nodes(context).into_iter().filter_map(Track::of).collect()
}

fn find_nodes<'a>(context: &PanelContext<'a>) -> Vec<Node<'a>> {
    let scene = context.scene;
    let selected = Vec::from_iter(context.selection.ids().iter().filter_map(|id| scene.by_id(id)));
    if selected.is_empty() {
        return with_keys(context.top().own_nodes());
    }
    with_keys(
        selected.into_iter().flat_map(|node| node.wires().filter_map(|(_, end)| scene.by_id(end.node)).chain([node])),
    )
}

fn with_keys<'a>(nodes: impl Iterator<Item = Node<'a>>) -> Vec<Node<'a>> {
    let mut seen = FxHashSet::default();
    nodes.filter(|node| (Keyed::is_kind_of(*node) || node.kind().is("Track")) && seen.insert(node.key())).collect()
}

fn first_few(nodes: Vec<Node>) -> Vec<NodeKey> {
    let mut of_clips = 0;
    let has_room = |node: &Node| {
        of_clips += usize::from(!Keyed::is_kind_of(*node));
        Keyed::is_kind_of(*node) || of_clips <= MAX_OF_CLIPS
    };
    nodes.into_iter().filter(has_room).map(Node::key).take(MAX_TRACKS).collect()
}

/// The frames of the scene that have a key, in order and once each.
pub fn key_frames(tracks: &[Track]) -> Vec<f64> {
    let of_track =
        |track: &Track| Vec::from_iter(track.keyed.curve.keys().iter().map(|key| track.keyed.scene_frame(key.frame)));
    let mut frames = Vec::from_iter(tracks.iter().flat_map(of_track));
    frames.sort_by(f64::total_cmp);
    frames.dedup_by(|a, b| (*a - *b).abs() < SAME_FRAME);
    frames
}
