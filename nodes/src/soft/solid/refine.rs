//! Splits the long edges of a solid's surface, with particles that are not drawn.
//!
//! A block that stood on its four corners alone would sink into them. Guarantee: the faces that come of it are
//! at most a fixed number for each cell of the surface's area, however thin the given ones are.

use crate::soft::body::Body;
use rustc_hash::FxHashMap;

/// A face with less than this share of the longest edge squared stays, or a needle would multiply without end.
const LEAST_AREA: f64 = 1.0 / 16.0;

pub fn refine(mut waiting: Vec<[u32; 3]>, longest: f64, body: &mut Body) -> Vec<[u32; 3]> {
    let mut midpoints = FxHashMap::default();
    let mut done = Vec::new();
    while let Some(mut corners) = waiting.pop() {
        let length = |side: usize| body.length_at_rest([corners[side], corners[(side + 1) % 3]]);
        let side = (0..3).max_by(|&a, &b| length(a).total_cmp(&length(b))).unwrap_or(0);
        if length(side) <= longest || body.area(&corners) < LEAST_AREA * longest * longest {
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
