//! A surface as materials see it: rectangles wherever it has them, and triangles elsewhere.
//!
//! A rectangle has no diagonal to favour one way of bending. Guarantee: a grid that was cut into triangles, as any in
//! a glTF file is, has the panels of the grid.

use glam::DVec3;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

/// The cosine of a corner of 75°. A quad with a sharper one is no rectangle.
const SQUARE: f64 = 0.26;

pub type Panel = SmallVec<[u32; 4]>;

pub fn is_rectangle(corners: &[u32], rest: &[DVec3]) -> bool {
    let side = |from: usize| (rest[corners[(from + 1) % 4] as usize] - rest[corners[from % 4] as usize]).normalize();
    corners.len() == 4 && (0..4).all(|corner| side(corner).dot(side(corner + 1)).abs() < SQUARE)
}

/// A face that is there twice, or from both sides, is one sheet.
pub fn distinct(mut panels: Vec<Panel>) -> Vec<Panel> {
    let mut seen = FxHashSet::default();
    panels.retain(|panel| {
        let mut corners = panel.clone();
        corners.sort_unstable();
        seen.insert(corners)
    });
    panels
}

/// Joins each two triangles that make a rectangle across their longest side.
pub fn pair_up(panels: Vec<Panel>, rest: &[DVec3]) -> Vec<Panel> {
    let mut paired = Vec::<Panel>::new();
    let mut by_longest_side = FxHashMap::<[u32; 2], usize>::default();
    for mut panel in panels {
        if panel.len() == 3 {
            let length = |side: usize| rest[panel[side] as usize].distance(rest[panel[(side + 1) % 3] as usize]);
            let longest = (0..3).max_by(|&a, &b| length(a).total_cmp(&length(b))).unwrap_or(0);
            panel.rotate_left(longest);
            if let Some(other) = by_longest_side.remove(&[panel[1], panel[0]]) {
                let both = [panel[0], paired[other][2], panel[1], panel[2]];
                if is_rectangle(&both, rest) {
                    paired[other] = both.into();
                    continue;
                }
            }
            by_longest_side.insert([panel[0], panel[1]], paired.len());
        }
        paired.push(panel);
    }
    paired
}
