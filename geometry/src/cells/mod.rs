//! The cells that walls part a plane into, by a constrained Delaunay triangulation.
//!
//! Guarantee: it takes time about n log n, uses every point, and has no sliver that other triangles over the same
//! points and walls could avoid. The same input gives the same triangles.

mod delaunay;

pub use delaunay::turn;

use delaunay::{Delaunay, Hold};
use glam::DVec2;

/// Triangles over some points in a plane, in the cells between walls. No triangle reaches across a wall.
pub struct Cells {
    /// Each runs counter-clockwise, and has the number of its cell.
    pub triangles: Vec<([u32; 3], u32)>,
    /// The cells to the left and to the right of each wall.
    pub beside: Vec<[u32; 2]>,
    /// How many cells there are. Cell 0 is the one around all walls, and has no triangles.
    pub count: usize,
}

impl Cells {
    /// There are none if two points are in one place, or a wall crosses another or runs through a point.
    ///
    /// Each of the `wishes` becomes an edge too, unless a wall or an earlier wish is in its way.
    pub fn new(points: &[DVec2], walls: &[[u32; 2]], wishes: &[[u32; 2]]) -> Option<Self> {
        let mut delaunay = Delaunay::new(points)?;
        for &ends in walls {
            delaunay.force(ends, Hold::Wall)?;
        }
        for &ends in wishes {
            delaunay.force(ends, Hold::Wish);
        }

        let triangles = delaunay.half_edges.as_chunks::<3>().0;
        let outermost = delaunay.half_edges.iter().position(|own| own.start as usize >= points.len())? / 3;
        let mut cell_of = vec![u32::MAX; triangles.len()];
        let mut count = 0;
        let mut waiting = Vec::new();
        for seed in std::iter::once(outermost).chain(0..triangles.len()) {
            if cell_of[seed] != u32::MAX {
                continue;
            }
            waiting.push(seed);
            while let Some(triangle) = waiting.pop() {
                cell_of[triangle] = count;
                let doors = triangles[triangle].iter().filter(|side| side.hold != Hold::Wall);
                waiting.extend(
                    doors.map(|side| side.twin as usize / 3).filter(|&own| cell_of.get(own) == Some(&u32::MAX)),
                );
            }
            count += 1;
        }

        let beside = |&ends: &[u32; 2]| {
            let left = delaunay.between(ends)?;
            Some([left, delaunay.half_edges[left as usize].twin].map(|own| cell_of[own as usize / 3]))
        };
        let within = triangles.iter().zip(&cell_of).filter(|(_, cell)| **cell != 0);
        Some(Self {
            triangles: within.map(|(sides, &cell)| (sides.map(|side| side.start), cell)).collect(),
            beside: walls.iter().map(beside).collect::<Option<_>>()?,
            count: count as usize,
        })
    }

    /// The triangles to the left of the walls, unless those fail to agree on what is inside.
    pub fn inside(self) -> Option<Vec<[u32; 3]>> {
        let mut is_inside = vec![false; self.count];
        for &[left, _] in &self.beside {
            is_inside[left as usize] = true;
        }
        if is_inside[0] || self.beside.iter().any(|&[_, right]| is_inside[right as usize]) {
            return None;
        }
        Some(
            self.triangles
                .into_iter()
                .filter(|(_, cell)| is_inside[*cell as usize])
                .map(|(points, _)| points)
                .collect(),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A grid of 9 by 9 points, with walls along its rim.
    fn grid() -> (Vec<DVec2>, Vec<[u32; 2]>) {
        let points = (0..81).map(|point| DVec2::new(f64::from(point % 9), f64::from(point / 9))).collect();
        let sides = |at: u32| [[at, at + 1], [9 * at + 8, 9 * at + 17], [73 + at, 72 + at], [9 * at + 9, 9 * at]];
        (points, (0..8).flat_map(sides).collect())
    }

    #[test]
    fn a_wish_is_granted_unless_a_point_or_an_edge_is_in_its_way() {
        let (points, walls) = grid();
        let wishes = [[0, 35], [9, 8], [36, 44], [45, 80]];
        let triangles = Cells::new(&points, &walls, &wishes).and_then(Cells::inside).expect("the rim is closed");
        assert_eq!(triangles.len(), 128);
        assert!(triangles.iter().all(|own| turn(own.map(|point| points[point as usize])) == 1.0));
        let is_edge = |ends: [u32; 2]| triangles.iter().any(|own| ends.iter().all(|end| own.contains(end)));
        assert_eq!(wishes.map(is_edge), [true, false, false, true]);
    }

    #[test]
    fn there_are_no_cells_if_points_coincide_or_walls_cross() {
        let (mut points, walls) = grid();
        assert!(Cells::new(&points, &[[0, 35], [9, 8]], &[]).is_none());
        assert!(Cells::new(&points, &[[0, 2]], &[]).is_none());
        assert!(Cells::new(&points, &walls[1..], &[]).and_then(Cells::inside).is_none(), "the rim is open");
        points.push(points[40]);
        assert!(Cells::new(&points, &walls, &[]).is_none());
    }
}
