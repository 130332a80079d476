//! What changed from one version of a scene to another.

use super::outline::{Entry, Id, Outline, differing_ports};
use super::{Comparison, sequence};
use crate::Result;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::fmt::{self, Display, Formatter};

/// The part of a node that differs.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Aspect {
    /// Whether it is there at all. The text is its kind and its holder.
    Node,
    /// Its kind.
    Kind,
    /// Its display name.
    Name,
    /// The node that holds it.
    Holder,
    /// Its place among the others in the same holder.
    Order,
    /// The literal or the wires of that input.
    Input(String),
    /// Its position in the editor's graph.
    Canvas,
}

/// One change to one node. It is displayed as one line.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difference {
    /// The id of the node.
    pub node: String,
    /// What changed.
    pub aspect: Aspect,
    /// How it was, in words or as the file spells it. `None` if it was absent, or the default.
    pub old: Option<String>,
    /// How it is.
    pub new: Option<String>,
}

impl Display for Difference {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let subject = match &self.aspect {
            Aspect::Node => "",
            Aspect::Kind => " kind",
            Aspect::Name => " name",
            Aspect::Holder => " holder",
            Aspect::Order => " order",
            Aspect::Input(input) => &format!(".{input}"),
            Aspect::Canvas => " canvas",
        };
        let node = &self.node;
        match (&self.old, &self.new) {
            (Some(old), Some(new)) => write!(f, "~ {node}{subject}: {old} → {new}"),
            (Some(old), None) => write!(f, "- {node}{subject}: {old}"),
            (None, new) => write!(f, "+ {node}{subject}: {}", new.as_deref().unwrap_or_default()),
        }
    }
}

impl Comparison {
    /// The changes, in order of id. An empty text stands for an empty scene.
    pub fn diff(&self, old: &str, new: &str) -> Result<Vec<Difference>> {
        let old = self.read_or_empty(old).map_err(|error| error.at("old"))?;
        let new = self.read_or_empty(new).map_err(|error| error.at("new"))?;
        let mut reordered = reordered(&old, &new);
        let mut differences = Vec::new();
        for id in BTreeSet::from_iter(old.entries.keys().chain(new.entries.keys())) {
            let mut changes = self.changes(id, &old, &new)?;
            changes.extend(reordered.remove(id).map(|places| (Aspect::Order, places.map(Some))));
            let difference = |(aspect, [old, new]): Change| Difference { node: id.to_string(), aspect, old, new };
            differences.extend(changes.into_iter().map(difference));
        }
        Ok(differences)
    }

    fn changes(&self, id: &str, old: &Outline, new: &Outline) -> Result<Vec<Change>> {
        let entries = [old.get(id), new.get(id)];
        let mut changes = Vec::new();
        let mut compare = |aspect, describe: &dyn Fn(&Entry) -> Option<String>| {
            let texts = entries.map(|entry| describe(entry?));
            if texts[0] != texts[1] {
                changes.push((aspect, texts));
            }
        };
        let ports = if let [Some(before), Some(after)] = entries {
            compare(Aspect::Kind, &|entry| Some(kind_of(entry)));
            compare(Aspect::Holder, &|entry| entry.holder.as_deref().map(Into::into));
            compare(Aspect::Canvas, &|entry| entry.canvas.map(|[x, y]| format!("({x:?}, {y:?})")));
            differing_ports(before, after)
        } else {
            compare(Aspect::Node, &|entry| Some(format!("{} in {}", kind_of(entry), entry.holder.as_ref()?)));
            entries.iter().flatten().flat_map(|entry| &entry.inputs).map(|(port, _)| port).collect()
        };
        compare(Aspect::Name, &|entry| entry.name.as_ref().map(|name| format!("{name:?}")));
        for port in ports {
            let describe = |outline: &Outline| match outline.get(id) {
                Some(entry) => self.describe(outline, entry, entry.given(port)),
                None => Ok(None),
            };
            let texts = [describe(old)?, describe(new)?];
            let name = if texts[1].is_some() { new.name_of(port) } else { old.name_of(port) };
            changes.push((Aspect::Input(name.into()), texts));
        }
        Ok(changes)
    }
}

type Change = (Aspect, [Option<String>; 2]);

fn kind_of(entry: &Entry) -> String {
    let foreign = if entry.kind.is_namesake { "foreign " } else { "" };
    format!("{foreign}{}", entry.kind.name())
}

/// The nodes that were moved within their holder, with their old and new places.
fn reordered<'a>(old: &Outline, new: &'a Outline) -> FxHashMap<&'a Id, [String; 2]> {
    let place = |list: &[Id], index: usize| match index.checked_sub(1) {
        Some(before) => format!("after {}", list[before]),
        None => "first".into(),
    };
    let mut reordered = FxHashMap::default();
    for (holder, after) in &new.held {
        let before = old.held_by(holder);
        let former = sequence::indices(before);
        for (index, stayed) in sequence::stayed(before, after).into_iter().enumerate() {
            if let (None, Some(&former)) = (stayed, former.get(&after[index])) {
                reordered.insert(&after[index], [place(before, former), place(after, index)]);
            }
        }
    }
    reordered
}
