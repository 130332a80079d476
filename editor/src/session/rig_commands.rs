//! The commands on bones, skins and clips.

use super::{Command, Report};
use crate::Id;
use nestwire_graph::Node;
use nestwire_protocol::actions;

pub fn add_bone(holder: Node) -> Command {
    let id = holder.shared_id();
    Command::new(format!("Add Bone to {}", holder.label()), move |edit| {
        actions::add_bone(edit, &id).map(|bone| vec![Id::from(bone)])
    })
}

pub fn add_ik(bone: Node) -> Command {
    let id = bone.shared_id();
    Command::new(format!("Add IK to {}", bone.label()), move |edit| {
        actions::add_ik(edit, &id).map(|[_, target, _]| vec![Id::from(target)])
    })
}

pub fn bind(skin: Node, from: Option<Id>) -> Command {
    let id = skin.shared_id();
    let command = Command::new(format!("Bind {}", skin.label()), move |edit| {
        let weighed = actions::bind(edit, &id, from.as_deref())?;
        let weights = if weighed.is_empty() { String::new() } else { format!(" New weights: {}.", weighed.join(", ")) };
        Ok(Report::with_message(format!("The bones rest as they stand now.{weights}")))
    });
    command.heavy()
}

pub fn rest(skin: Node) -> Command {
    let id = skin.shared_id();
    Command::new(format!("Rest {}", skin.label()), move |edit| actions::rest(edit, &id))
}

pub fn choose_clip(clip: Node, name: String) -> Command {
    let id = clip.shared_id();
    Command::new(format!("Set {}.clip", clip.label()), move |edit| actions::choose_clip(edit, Some(&id), &name))
}
