//! Fill rules: which cells are inside, by how often each ring winds around them.

use super::noding::Wall;
use nestwire_graph::choice;
use nestwire_graph::geometry::Cells;
use smallvec::SmallVec;

choice! {
    pub enum FillRule { Nested, EvenOdd, NonZero }
}

/// The rings that wind around a cell, in order, each with how often it does.
type Windings = SmallVec<[(u32, i32); 2]>;

impl FillRule {
    /// For each cell.
    pub(super) fn inside(self, cells: &Cells, walls: &[Wall], rings: usize) -> Vec<bool> {
        let windings = windings(cells, walls, self == Self::Nested);
        let totals = windings.iter().map(|of_cell| of_cell.iter().map(|(_, winding)| winding).sum::<i32>());
        match self {
            Self::EvenOdd => totals.map(|total| total % 2 != 0).collect(),
            Self::NonZero => totals.map(|total| total != 0).collect(),
            Self::Nested => nested(&windings, rings),
        }
    }
}

/// From the cell around all, across one wall at a time. Rings that are not told apart all count as the first.
fn windings(cells: &Cells, walls: &[Wall], tells_apart: bool) -> Vec<Windings> {
    let mut doors = vec![Vec::new(); cells.count];
    for (wall, &[left, right]) in walls.iter().zip(&cells.beside) {
        doors[right as usize].push((left as usize, wall, 1));
        doors[left as usize].push((right as usize, wall, -1));
    }
    let mut windings = vec![Windings::new(); cells.count];
    let mut is_reached = vec![false; cells.count];
    is_reached[0] = true;
    let mut waiting = vec![0];
    while let Some(cell) = waiting.pop() {
        for &(beyond, wall, sense) in &doors[cell] {
            if std::mem::replace(&mut is_reached[beyond], true) {
                continue;
            }
            let mut own = windings[cell].clone();
            for &(ring, step) in &wall.rings {
                let ring = if tells_apart { ring } else { 0 };
                match own.binary_search_by_key(&ring, |(ring, _)| *ring) {
                    Ok(at) => own[at].1 += sense * step,
                    Err(at) => own.insert(at, (ring, sense * step)),
                }
            }
            own.retain(|(_, winding)| *winding != 0);
            windings[beyond] = own;
            waiting.push(beyond);
        }
    }
    windings
}

/// A ring that lies wholly within another is a hole in that, and one within a hole an island. Shapes that cross unite.
fn nested(windings: &[Windings], rings: usize) -> Vec<bool> {
    let rings_around = |cell: usize| windings[cell].iter().map(|(ring, _)| *ring as usize);
    // A ring lies within those that wind around all of its cells, itself among them.
    let mut within: Vec<Option<Vec<usize>>> = vec![None; rings];
    for (cell, of_cell) in windings.iter().enumerate() {
        for ring in rings_around(cell) {
            let known = within[ring].get_or_insert_with(|| rings_around(cell).collect());
            known.retain(|&other| of_cell.binary_search_by_key(&(other as u32), |(ring, _)| *ring).is_ok());
        }
    }
    let within = Vec::from_iter(within.into_iter().map(Option::unwrap_or_default));
    // Two that are the same lie within each other, and neither is a hole.
    let is_within = |inner: usize, outer: usize| {
        within[inner].len() > within[outer].len() && within[inner].binary_search(&outer).is_ok()
    };
    let mut outermost_first = Vec::from_iter(0..rings);
    outermost_first.sort_by_key(|&ring| within[ring].len());
    let mut depths = vec![0; rings];
    for ring in outermost_first {
        let outers = within[ring].iter().filter(|&&outer| is_within(ring, outer));
        depths[ring] = outers.map(|&outer| depths[outer] + 1).max().unwrap_or(0);
    }
    let is_filled_by = |cell: usize, ring: usize| {
        let is_own_hole = |other: usize| depths[other] == depths[ring] + 1 && is_within(other, ring);
        depths[ring] % 2 == 0 && !rings_around(cell).any(is_own_hole)
    };
    (0..windings.len()).map(|cell| rings_around(cell).any(|ring| is_filled_by(cell, ring))).collect()
}
