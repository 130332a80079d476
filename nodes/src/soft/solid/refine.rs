//! Splits the long edges of a solid's surface, with particles that are not drawn.
//!
//! A block that stood on its four corners alone would sink into them. Guarantee: an edge is split by its length alone,
//! so the faces on both sides of it agree, and the surface stays closed.

use crate::soft::body::Body;
use rustc_hash::FxHashMap;

pub fn refine(mut waiting: Vec<[u32; 3]>, longest: f64, body: &mut Body) -> Vec<[u32; 3]> {
    let mut midpoints = FxHashMap::default();
    let mut done = Vec::new();
    while let Some(mut corners) = waiting.pop() {
        let length = |side: usize| body.length_at_rest([corners[side], corners[(side + 1) % 3]]);
        let side = (0..3).max_by(|&a, &b| length(a).total_cmp(&length(b))).unwrap_or(0);
        if length(side) <= longest {
            done.push(corners);
            continue;
        }
        corners.rotate_left(side);
        let [a, b, c] = corners;
        let ends = [a.min(b), a.max(b)];
        let middle = *midpoints.entry(ends).or_insert_with(|| body.add_midpoint(ends));
        waiting.extend([[a, middle, c], [middle, b, c]]);
    }
    done
}
