//! Choosing among the clips of the models in a scene.

use nestwire_graph::{Edit, Error, Node, ROOT, Result, Scene, not_found};
use nestwire_nodes::animation::clips::{clips_of, last_frame};

/// Plays that clip on one Clip node, or else on all that have it. A scene that ended with the last clip ends with this.
pub fn choose_clip(edit: &mut Edit, node: Option<&str>, name: &str) -> Result<()> {
    let scene = edit.scene();
    let candidates = match node {
        Some(node) => vec![scene.node(node)?],
        None => scene.nodes().collect(),
    };
    let can_play = |node: &Node| clips_of(*node).iter().any(|(own, _)| name.is_empty() || own == name);
    let players = Vec::from_iter(candidates.iter().copied().filter(can_play));
    if players.is_empty() {
        return Err(no_such_clip(&candidates, name));
    }
    let end = new_last_frame(scene, &players, name);
    let players = Vec::from_iter(players.into_iter().map(Node::shared_id));
    edit.all_or_nothing(|edit| {
        if let Some(end) = end {
            edit.set(ROOT, "last_frame", end)?;
        }
        for player in players {
            edit.set(&player, "clip", name)?;
        }
        Ok(())
    })
}

fn no_such_clip(nodes: &[Node], name: &str) -> Error {
    let names = Vec::from_iter(nodes.iter().flat_map(|&node| clips_of(node)).map(|(name, _)| name));
    let there = if names.is_empty() { "none".into() } else { names.join(", ") };
    not_found(format_args!("the clips are {there}; there is no clip"), name, names.iter().map(String::as_str))
}

/// `None` if the scene has a length of its own, or if a shorter one would cut another model's clip off.
fn new_last_frame(scene: &Scene, players: &[Node], name: &str) -> Option<i32> {
    let first = *players.first()?;
    let end_of = |name: &str| {
        let (_, duration) = clips_of(first).into_iter().find(|(own, _)| own == name)?;
        Some(last_frame(duration, scene.fps()))
    };
    let old_end = end_of(&first.literal::<String>("clip")?)?;
    let new_end = end_of(name)?;
    let others_play = scene.nodes().filter(|node| !clips_of(*node).is_empty()).count() > players.len();
    if old_end != *scene.frame_range().end() || others_play && new_end <= old_end {
        return None;
    }
    Some(new_end)
}
