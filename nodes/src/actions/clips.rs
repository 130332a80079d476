//! Choosing among the clips of the models in a scene.

use crate::library::clips::Take;
use nestwire_graph::{Edit, Node, ROOT, Result, not_found};

/// The name and the duration of each clip, if the node is a Clip.
pub fn clips_of(node: Node) -> Vec<(String, f64)> {
    let takes =
        node.field("clips").filter(|_| node.kind().is("Clip")).and_then(|field| field.literal.to::<Vec<Take>>());
    takes.into_iter().flatten().map(|take| (take.name, take.duration)).collect()
}

/// Plays that clip on one Clip node, or else on all that have it. A scene that ended with the last clip ends with this.
pub fn choose_clip(edit: &mut Edit, node: Option<&str>, name: &str) -> Result<()> {
    let scene = edit.scene();
    let nodes =
        node.map_or_else(|| Ok(Vec::from_iter(scene.nodes())), |node| scene.node(node).map(|node| vec![node]))?;
    let end_of = |node: Node, name: &str| {
        clips_of(node).into_iter().find(|clip| clip.0 == name).map(|clip| last_frame(clip.1, scene.fps()))
    };
    let playing = Vec::from_iter(
        nodes
            .iter()
            .copied()
            .filter(|&node| end_of(node, name).is_some() || name.is_empty() && !clips_of(node).is_empty()),
    );
    let Some(&first) = playing.first() else {
        let names = Vec::from_iter(nodes.iter().flat_map(|&node| clips_of(node)).map(|clip| clip.0));
        let there = if names.is_empty() { "none".into() } else { names.join(", ") };
        return Err(not_found(
            format_args!("the clips are {there}; there is no clip"),
            name,
            names.iter().map(String::as_str),
        ));
    };
    let before =
        first.field("clip").and_then(|field| field.literal.to::<String>()).and_then(|before| end_of(first, &before));
    let others_play = scene.nodes().filter(|node| !clips_of(*node).is_empty()).count() > playing.len();
    let end = end_of(first, name)
        .filter(|&end| before == Some(*scene.frame_range().end()) && (!others_play || Some(end) > before));
    let playing = Vec::from_iter(playing.into_iter().map(Node::shared_id));
    edit.all_or_nothing(|edit| {
        end.into_iter().try_for_each(|end| edit.set(ROOT, "last_frame", end))?;
        playing.iter().try_for_each(|node| edit.set(node, "clip", name))
    })
}

pub(crate) fn last_frame(seconds: f64, fps: f64) -> i32 {
    (seconds * fps - 1e-3).ceil() as i32
}
