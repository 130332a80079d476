//! What a result is kept under, and the inputs of the engine: the facts of a node.

use super::ContextId;
use crate::document::Slot;
use crate::eval::facets::Facet;
use crate::kind::{PortId, standard};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key {
    pub slot: Slot,
    pub context: ContextId,
    pub facet: Facet,
}

impl Key {
    /// In the scene itself, at the current frame.
    pub fn root(slot: Slot, facet: Facet) -> Self {
        Self { slot, context: ContextId::ROOT, facet }
    }
}

/// The parts of a node's record that edits change one by one, as a set of bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Facts(u16);

impl Facts {
    /// The inputs that its kind declares.
    pub const OWN: Self = Self(1);
    pub const PLACEMENT: Self = Self(2);
    /// `visible` and `material`.
    pub const LOOK: Self = Self(4);
    pub const ENABLED: Self = Self(8);
    pub const HELD: Self = Self(16);
    pub const HOLDER: Self = Self(32);
    /// The current frame, which counts as a fact of the root.
    pub const FRAME: Self = Self(64);
    /// The node's kind, and that it exists. Every result reads this.
    pub const KIND: Self = Self(128);

    /// One of eight more, for facets to name.
    pub const fn extra(index: u32) -> Self {
        Self(256 << index)
    }

    pub fn of_input(port: PortId) -> Self {
        match port {
            standard::VISIBLE | standard::MATERIAL => Self::LOOK,
            standard::ENABLED => Self::ENABLED,
            _ if port.own_index().is_some() => Self::OWN,
            _ => Self::PLACEMENT,
        }
    }

    pub fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub fn overlap(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}
