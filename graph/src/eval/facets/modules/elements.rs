//! A definition reads what it holds in order, with a running matrix and a pen.

use crate::document::Slot;
use crate::eval::engine::{ContextId, Query};
use crate::eval::facets::{Facet, Outcome};
use crate::kind::{Element, Role};
use crate::{Material, Value};
use glam::DAffine3;
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// What the elements before a node have set.
#[derive(Clone, Default, PartialEq)]
pub struct ElementState {
    pub matrix: Option<DAffine3>,
    pub pen: Option<Arc<Material>>,
}

impl From<Element> for Outcome {
    fn from(element: Element) -> Self {
        Self::Value(match element {
            Element::Matrix(matrix) => matrix.into(),
            Element::Identity => Value::None,
            Element::Pen(material) => material.into(),
        })
    }
}

impl Query<'_> {
    pub fn compute_element_states(&mut self) -> Outcome {
        let mut state = ElementState::default();
        let mut at = FxHashMap::default();
        for held in self.held(self.key.slot) {
            match self.document[held].role() {
                Role::Element(_) => match self.read(held, Facet::Own).value() {
                    Some(Value::Matrix(matrix)) => {
                        state.matrix = Some(state.matrix.map_or(**matrix, |before| **matrix * before));
                    }
                    Some(Value::None) => state.matrix = None,
                    Some(Value::Material(pen)) => state.pen = Some(pen.clone()),
                    _ => {}
                },
                role if role.holds() && state != ElementState::default() => {
                    at.insert(held, state.clone());
                }
                _ => {}
            }
            if state.matrix.take_if(|matrix| !matrix.is_finite()).is_some() {
                self.error(held, "the running matrix is too large for a number");
            }
        }
        Outcome::ElementStates(Arc::new(at))
    }

    /// The state where a node stands. It is the default, unless a definition holds it directly.
    pub fn element_state_in(&mut self, context: ContextId, slot: Slot) -> ElementState {
        let holder = self.document.holder(slot).filter(|&holder| self.document[holder].role().is_definition());
        match holder.map(|definition| self.read_in(context, definition, Facet::ElementStates)) {
            Some(Outcome::ElementStates(at)) => at.get(&slot).cloned().unwrap_or_default(),
            _ => ElementState::default(),
        }
    }

    pub fn element_state(&mut self, slot: Slot) -> ElementState {
        self.element_state_in(self.key.context, slot)
    }

    pub fn warn_of_stray_element(&mut self) {
        let slot = self.key.slot;
        if !self.holder(slot).is_some_and(|holder| self.document[holder].role().is_definition()) {
            self.warn(slot, "it does nothing unless a Module holds it directly");
        }
    }
}
