//! A definition reads what it holds in order, with a running matrix and a pen.

use super::attempt::Attempt;
use super::context::ContextId;
use super::key::{Facet, Outcome};
use crate::document::Slot;
use crate::kind::{Element, Role};
use crate::{Material, Value};
use glam::DAffine3;
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// What the elements before a node have set.
#[derive(Clone, Default, PartialEq)]
pub struct Running {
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

impl Attempt<'_> {
    pub fn compute_running(&mut self) -> Outcome {
        let (mut running, mut at) = (Running::default(), FxHashMap::default());
        for held in self.held(self.key.slot) {
            match self.document[held].role() {
                Role::Element(_) => match self.read(held, Facet::Own).value() {
                    Some(Value::Matrix(matrix)) => {
                        running.matrix = Some(running.matrix.map_or(**matrix, |before| **matrix * before));
                    }
                    Some(Value::None) => running.matrix = None,
                    Some(Value::Material(pen)) => running.pen = Some(pen.clone()),
                    _ => {}
                },
                role if role.holds() && running != Running::default() => drop(at.insert(held, running.clone())),
                _ => {}
            }
            if running.matrix.take_if(|matrix| !matrix.is_finite()).is_some() {
                self.note(held, true, "the running matrix is too large for a number");
            }
        }
        Outcome::Running(Arc::new(at))
    }

    /// What runs where a node stands. Nothing does, unless a definition holds it directly.
    pub fn running_in(&mut self, context: ContextId, slot: Slot) -> Running {
        let holder = self.document.holder(slot).filter(|&holder| self.document[holder].role().is_definition());
        match holder.map(|definition| self.read_in(context, definition, Facet::Running)) {
            Some(Outcome::Running(at)) => at.get(&slot).cloned().unwrap_or_default(),
            _ => Running::default(),
        }
    }

    pub fn running(&mut self, slot: Slot) -> Running {
        self.running_in(self.key.context, slot)
    }

    pub fn warn_of_stray_element(&mut self) {
        let slot = self.key.slot;
        if !self.holder(slot).is_some_and(|holder| self.document[holder].role().is_definition()) {
            self.note(slot, false, "it does nothing unless a Module holds it directly");
        }
    }
}
