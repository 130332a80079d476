//! What a skin keeps of its bones, and what its body is told of them.

use super::RoleInput;
use crate::document::NodeRecord;
use glam::DAffine3;

crate::record! {
    /// One bone of a skin.
    pub struct Binding {
        /// Its id.
        bone: String = String::new(),
        /// The vertex group that follows it.
        group: String = String::new(),
        /// Its matrix at rest, relative to the skin.
        rest: DAffine3 = DAffine3::IDENTITY,
        /// Its length at rest.
        length: f64 = 1.0,
    }
}

/// How one object stands to the bones of a skin.
#[derive(Clone, Default)]
pub struct Posing {
    /// For each binding, `Ms⁻¹ · Bs · Brest⁻¹ · Ms`, unless the bone is gone or the object has no use for it.
    pub matrices: Vec<Option<DAffine3>>,
    /// `Ms`, if the skin is to work out the object's weights.
    pub weighs_at: Option<DAffine3>,
}

impl NodeRecord {
    pub fn is_skin(&self) -> bool {
        matches!(self.role(), super::Role::Skin(_))
    }

    pub fn bindings(&self) -> Vec<Binding> {
        if !self.is_skin() {
            return Vec::new();
        }
        self.role_literal(RoleInput::Bindings).to().unwrap_or_default()
    }
}
