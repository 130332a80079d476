//! Inputs that a node names itself, in a text such as a formula.

use super::{Input, Kind, Lifted, PortId};
use crate::document::NodeRecord;
use crate::field::Takes;
use crate::{Error, Result, Type, Value};
use std::sync::Arc;

/// What a text asks of its node. See [`Kind::naming_inputs`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Names {
    /// The inputs to add, each a number, a vector or a colour. A name that another port has is left out.
    pub inputs: Vec<(String, Type)>,
    /// Whether the kernel will read the elements, so that the node gives fields whatever is wired to it.
    pub reads_elements: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Naming {
    /// The input that has the text.
    pub port: PortId,
    names_in: fn(&str) -> Names,
}

impl Kind {
    /// For a [`value_or_field`](Self::value_or_field) kind: the literal of its text `input` names further inputs.
    ///
    /// They take single values and fields, and the body gets them from
    /// [`Moment::named_inputs`](super::Moment::named_inputs). The node warns of each until it is set or wired.
    /// `names_in` should find the names even in a text with a mistake, since an input that goes takes its wire along.
    #[must_use]
    pub fn naming_inputs(self, input: &str, names_in: fn(&str) -> Names) -> Self {
        let port = self.find_input(input).unwrap_or(PortId::ABSENT);
        Self { naming: Some(Naming { port, names_in }), ..self }
    }

    /// The text input that [names further inputs](Self::naming_inputs), if it has one.
    pub fn naming_input(&self) -> Option<&Input> {
        Some(&self.own_inputs[self.naming?.port.own_index()?])
    }

    /// The same kind, with the inputs that a text names in place of any that it had.
    pub(crate) fn named_by(self: &Arc<Self>, text: Option<&str>) -> Arc<Self> {
        let base = self.base();
        let (Some(naming), Some(text)) = (base.naming, text) else { return base.clone() };
        let Names { inputs, reads_elements } = (naming.names_in)(text);
        if inputs.is_empty() && !reads_elements {
            return base.clone();
        }
        let mut kind = Self { base: Some(base.clone()), ..(**base).clone() };
        kind.lift = base.lift.map(|lift| Lifted { reads_elements, ..lift });
        for (name, value_type) in inputs {
            let is_free = kind.find_input(&name).is_err() && kind.outputs().all(|output| output.name() != name);
            if is_free && value_type.lanes().is_some() {
                kind.own_inputs.push(named_input(name, value_type));
            }
        }
        Arc::new(kind)
    }

    /// The same kind, but one whose text cannot make it a field.
    pub(crate) fn without_elements(&self) -> Arc<Self> {
        Arc::new(Self { lift: self.lift.map(|lift| Lifted { reads_elements: false, ..lift }), ..self.clone() })
    }
}

fn named_input(name: String, value_type: Type) -> Input {
    let origin = Some(name.as_str().into());
    let mut input =
        Input::unchecked(name.into(), "The text of this node names it.".into(), value_type, value_type.zero());
    input.origin = origin;
    input.takes = Takes::Lifting;
    input.is_field_input = true;
    input
}

impl NodeRecord {
    /// The kind that it must have for its text. One that comes by wire names nothing.
    pub fn named_kind(&self) -> Arc<Kind> {
        match self.kind.naming.map(|naming| (self.is_wired(naming.port), self.literal(naming.port))) {
            Some((false, Value::Text(text))) => self.kind.named_by(Some(&text)),
            _ => self.kind.base().clone(),
        }
    }

    pub fn is_named_by(&self, port: PortId) -> bool {
        self.kind.naming.is_some_and(|naming| naming.port == port)
    }

    /// Refuses a wire to its text while that would take the value or the wire of a named input away.
    pub fn check_names_can_go(&self, wired: PortId) -> Result<()> {
        match self.named_inputs().and_then(|mut named| named.find(|&port| self.is_given(port))) {
            Some(port) if self.is_named_by(wired) => Err(Error::refused(format_args!(
                "by wire, {} would name no inputs, and {} would be lost",
                self.input_path(wired),
                self.input_path(port)
            ))),
            _ => Ok(()),
        }
    }

    /// The inputs that its text has named, or `None` if it has no such text or that comes by wire.
    pub fn named_inputs(&self) -> Option<impl Iterator<Item = PortId>> {
        if self.is_wired(self.kind.naming?.port) {
            return None;
        }
        Some(self.kind.own_input_ids().filter(|&port| self.kind.input(port).origin.is_some()))
    }
}
