//! Curves and text, and the modifiers that make surfaces of them.

mod fill;
mod lathe;
mod loft;
pub mod modifiers;
pub mod polyline;
mod resample;
pub mod shapes;
mod sweep;
pub mod text;
