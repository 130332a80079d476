//! What changes over time: keys, expressions and the clips of imported models.

pub mod clips;
pub mod curve;
pub mod motion;
pub mod samplers;
pub mod sequence;
