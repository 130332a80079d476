//! Curves and text, and the modifiers that make surfaces of them.

mod lathe;
mod loft;
pub mod modifiers;
pub mod polyline;
mod profile;
mod resample;
pub mod shapes;
mod sweep;
pub mod text;
