//! What becomes of the inputs that a formula names when the user edits it.

use nestwire_graph::{Edit, Node, Result, Type, Value};

pub struct NamedInput {
    name: String,
    value_type: Type,
    literal: Option<Value>,
    /// The node and the output.
    source: Option<(String, String)>,
}

pub fn named_inputs(node: Node) -> Vec<NamedInput> {
    if node.kind().naming_input().is_none() {
        return Vec::new();
    }
    let states = node.input_states().filter(|state| state.is_named);
    let named = states.map(|state| NamedInput {
        name: state.input.name().into(),
        value_type: state.value_type,
        source: state.wires.first().map(|end| (end.node.into(), end.output.into())),
        literal: state.is_set.then_some(state.literal),
    });
    named.collect()
}

/// One name in place of another is a renaming or a slip, and keeps the value and the wire. Returns what to tell.
pub fn carry_over(edit: &mut Edit, id: &str, mut lost: Vec<NamedInput>) -> Result<Vec<String>> {
    let mut gained = named_inputs(edit.scene().node(id)?);
    lost.retain(|old| {
        gained.extract_if(.., |new| new.name == old.name && new.value_type == old.value_type).count() == 0
    });
    if let ([old], [new]) = (&lost[..], &gained[..])
        && old.value_type == new.value_type
    {
        if let Some(literal) = &old.literal {
            edit.set(id, &new.name, literal.clone())?;
        }
        if let Some((source, output)) = &old.source {
            edit.connect(source, output, id, &new.name)?;
        }
        let is_given = old.literal.is_some() || old.source.is_some();
        return Ok(Vec::from_iter(is_given.then(|| format!("`{}` has taken over from `{}`.", new.name, old.name))));
    }
    let is_wired = |name: &str| edit.scene().node(id).is_ok_and(|node| node.wires().any(|(input, _)| input == name));
    let unwired = lost.iter().filter(|old| old.source.is_some() && !is_wired(&old.name));
    Ok(unwired.map(|old| format!("`{}` has lost its wire. Undo brings it back.", old.name)).collect())
}
