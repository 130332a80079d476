//! The edge of a collapse, with the triangles around the end that goes.

use super::collapser::Collapser;
use super::surface::Spoke;

pub struct Edge<'a> {
    pub from: u32,
    pub to: u32,
    /// The triangles around `from`:
    pub fan: &'a [Spoke],
    /// the one or two along the edge, which go,
    pub sides: &'a [Spoke],
    /// and those that stay.
    pub rest: &'a [Spoke],
    pub length_squared: f64,
    /// Whether the corners at that end may differ in a value.
    pub is_from_split: bool,
    pub is_to_split: bool,
}

impl<'a> Edge<'a> {
    /// `fan` is that of `from`, and is left in another order.
    #[inline]
    pub fn new(collapser: &Collapser, from: u32, to: u32, fan: &'a mut [Spoke]) -> Self {
        // Without a branch, since the processor cannot foresee which triangles lie along the edge.
        let mut side_count = 0;
        for at in 0..fan.len() {
            let is_side = fan[at].has(to);
            fan.swap(at, side_count);
            side_count += usize::from(is_side);
        }
        let (sides, rest) = fan.split_at(side_count);
        Self {
            from,
            to,
            fan,
            sides,
            rest,
            length_squared: collapser.surface.position(from).distance_squared(collapser.surface.position(to)),
            is_from_split: collapser.points[from as usize].is_split,
            is_to_split: collapser.points[to as usize].is_split,
        }
    }
}
