//! Where a document's animation lies: at its keys, and in its clips, of which only one plays at a time.

use crate::Value;
use crate::document::{Change, Document, Slot, Swap};
use crate::eval::Query;
use crate::kind::RoleInput;
use std::sync::Arc;

/// A clip that a node could choose instead of the one that it has.
pub struct OtherClip {
    chooser: Slot,
    pub name: Arc<str>,
    pub seconds: f64,
}

pub fn choosers(document: &Document) -> Vec<Slot> {
    document.iter().filter(|(_, node)| node.kind.chooses_clip).map(|(slot, _)| slot).collect()
}

/// There are none where a wire chooses.
pub fn other_clips(document: &Document, chooser: Slot) -> Vec<OtherClip> {
    let node = &document[chooser];
    let Value::List(clips) = node.role_literal(RoleInput::Clips) else { return Vec::new() };
    if node.is_wired(node.port(RoleInput::Clip)) {
        return Vec::new();
    }
    let playing = node.role_literal(RoleInput::Clip);
    let other = |clip: &Value| {
        let name: String = field(clip, "name").filter(|&name| *name != playing)?.to()?;
        let seconds = field(clip, "duration").and_then(Value::to).unwrap_or(0.0);
        Some(OtherClip { chooser, name: name.into(), seconds })
    };
    clips.iter().filter_map(other).collect()
}

impl OtherClip {
    pub fn playing_in(&self, document: &Document) -> Document {
        let mut document = document.clone();
        let port = document[self.chooser].port(RoleInput::Clip);
        document
            .make(&mut Change { slot: self.chooser, part: Swap::Literal(port, Some(Value::Text(self.name.clone()))) });
        document
    }
}

/// Whether what the query has read depends on time, or would with another clip.
pub fn has_read_animation(query: &Query) -> bool {
    let chooses = |id| query.document.get(query.cache[id].key.slot).is_some_and(|node| node.kind.chooses_clip);
    query.dependencies.timed || query.cache.behind(&query.dependencies.reads).any(chooses)
}

/// The frames at which any of those nodes has a key, the nearest to `now` first.
pub fn key_frames(document: &Document, nodes: impl IntoIterator<Item = Slot>, now: f64) -> Vec<f64> {
    let mut frames: Vec<f64> = Vec::new();
    for node in nodes.into_iter().filter_map(|slot| document.get(slot)).filter(|node| node.kind.has_keys) {
        let Value::List(keys) = node.role_literal(RoleInput::Keys) else { continue };
        frames.extend(keys.iter().map(|key| field(key, "frame").and_then(Value::to).unwrap_or(0.0)));
    }
    frames.sort_by(|a, b| (a - now).abs().total_cmp(&(b - now).abs()).then(a.total_cmp(b)));
    frames.dedup();
    frames
}

fn field<'a>(record: &'a Value, wanted: &str) -> Option<&'a Value> {
    let Value::Record(fields) = record else { return None };
    fields.iter().find(|(name, _)| *name == wanted).map(|(_, value)| value)
}
