//! Reroute dots. A dot only names the wires that pass through it, so it outlives them unless it is cleared away.

use nestwire_graph::{Edit, Node, Result};

pub struct Reroute {
    pub from: String,
    pub to: Vec<String>,
}

/// How a dot names one end of a wire. A nesting wire enters a holder, and no port.
pub fn end_name(node: &str, port: Option<&str>) -> String {
    port.map_or(node.into(), |port| format!("{node}.{port}"))
}

impl Reroute {
    pub fn of(node: Node) -> Option<Self> {
        if !node.kind().is("Reroute") {
            return None;
        }
        Some(Self { from: node.literal("from")?, to: node.literal("to")? })
    }

    fn has_wires(&self, dot: Node) -> bool {
        let Some((id, output)) = self.from.rsplit_once('.') else { return false };
        let Some(source) = dot.other(id) else { return false };
        let readers = source.readers().filter(|(.., own)| *own == output);
        let holder = if output == "object" { source.holder() } else { None };
        readers
            .map(|(reader, input, _)| end_name(reader.id(), Some(input)))
            .chain(holder.map(|holder| end_name(holder.id(), None)))
            .any(|end| self.to.contains(&end))
    }
}

/// Removes the dots that no wire passes any more.
pub fn drop_unused(edit: &mut Edit) -> Result<()> {
    let is_unused = |node: &Node| Reroute::of(*node).is_some_and(|reroute| !reroute.has_wires(*node));
    for id in Vec::from_iter(edit.scene().nodes().filter(is_unused).map(Node::shared_id)) {
        edit.remove(&id)?;
    }
    Ok(())
}
