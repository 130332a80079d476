//! Nodes whose outputs differ from element to element.

pub mod elements;
pub mod mapping;
pub mod noise;
pub mod pick;
pub mod sampling;

/// The `type`s that a field, and so an attribute, can have.
pub const FIELD_TYPES: &[&str] = &["Bool", "Int", "Float", "Vec2", "Vec3", "Color"];
