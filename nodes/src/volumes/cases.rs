//! The table of marching cubes: for each way in which a cell's corners can be inside, the loops of surface in it.
//!
//! It is derived, side by side of the cell: a line cuts off each run of inside corners. So two cells agree on the side
//! that they share. Each loop starts at a crossing from which a fan lays no edge into a side of the cell.
//! Guarantee: those fans neither touch nor cross, in one cell or in two.

use smallvec::SmallVec;
use std::sync::LazyLock;

/// An edge of a cell: the corner that it starts at, as a bit for each axis, and its axis.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Edge {
    pub corner: u8,
    pub axis: u8,
}

/// The edges that it crosses, counter-clockwise as seen from outside the solid.
pub type Loop = SmallVec<[Edge; 8]>;

/// By a bit for each corner that is inside.
pub static CASES: LazyLock<Vec<Vec<Loop>>> = LazyLock::new(|| (0..=u8::MAX).map(loops_of).collect());

impl Edge {
    fn between(a: u8, b: u8) -> Self {
        Self { corner: a & b, axis: (a ^ b).trailing_zeros() as u8 }
    }

    fn shares_side_with(self, other: Self) -> bool {
        (0..3).any(|axis| axis != self.axis && axis != other.axis && (self.corner ^ other.corner) >> axis & 1 == 0)
    }
}

/// The corners of each side, counter-clockwise as seen from outside the cell.
fn sides() -> impl Iterator<Item = [u8; 4]> {
    (0..3).flat_map(|axis| {
        let [own, right, up] = [0, 1, 2].map(|step| 1 << ((axis + step) % 3));
        [[0, up, up | right, right], [0, right, right | up, up].map(|corner| corner | own)]
    })
}

fn loops_of(inside: u8) -> Vec<Loop> {
    let mut lines = Vec::new();
    for side in sides() {
        let is_inside = |at: usize| inside >> side[at % 4] & 1 == 1;
        let edge_after = |at: usize| Edge::between(side[at % 4], side[(at + 1) % 4]);
        for entry in (0..4).filter(|&at| !is_inside(at) && is_inside(at + 1)) {
            let exit = (entry + 1..).find(|&at| !is_inside(at + 1)).unwrap_or(entry);
            lines.push([edge_after(entry), edge_after(exit)]);
        }
    }
    let mut loops = Vec::new();
    while let Some([first, mut last]) = lines.pop() {
        let mut edges = Loop::from_slice(&[first]);
        while let Some(next) = lines.iter().position(|[from, _]| *from == last) {
            edges.push(last);
            last = lines.swap_remove(next)[1];
        }
        let count = edges.len();
        let is_apex = |&at: &usize| (2..count - 1).all(|step| !edges[at].shares_side_with(edges[(at + step) % count]));
        let apex = (0..count).find(is_apex).expect("each loop of this table has an apex");
        edges.rotate_left(apex);
        loops.push(edges);
    }
    loops
}
