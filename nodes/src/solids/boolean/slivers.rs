//! Taking out the slivers that Delaunay's rule leaves, where points lie close together on an edge that is straight but
//! for rounding. They have wide angles enough for it, and yet no height that single precision could hold.

use glam::DVec2;
use rustc_hash::FxHashMap;

/// Flips the long side of each triangle that is lower than that, as long as it makes the lower of the two there higher.
pub fn flip_slivers(points: &[DVec2], triangles: &mut [[u32; 3]], least_height: f64) {
    let height = |triangle: [u32; 3]| {
        let [a, b, c] = triangle.map(|point| points[point as usize]);
        (b - a).perp_dot(c - a) / a.distance(b).max(b.distance(c)).max(c.distance(a))
    };
    let mut waiting = Vec::from_iter((0..triangles.len()).filter(|&own| height(triangles[own]) < least_height));
    if waiting.is_empty() {
        return;
    }
    // For each side, its triangle and the point opposite.
    let sides_of = |own: usize, [a, b, c]: [u32; 3]| [([a, b], (own, c)), ([b, c], (own, a)), ([c, a], (own, b))];
    let mut beside =
        FxHashMap::from_iter(triangles.iter().enumerate().flat_map(|(own, &points)| sides_of(own, points)));
    let length = |[from, to]: [u32; 2]| points[from as usize].distance(points[to as usize]);
    while let Some(own) = waiting.pop() {
        let mut sides = sides_of(own, triangles[own]);
        sides.sort_by(|a, b| length(b.0).total_cmp(&length(a.0)));
        let ([from, to], (_, tip)) = sides[0];
        let Some(&(other, far)) = beside.get(&[to, from]) else { continue };
        let flipped = [[tip, from, far], [far, to, tip]];
        let lowest = height(triangles[own]).min(height(triangles[other]));
        if lowest >= least_height || flipped.iter().any(|&triangle| height(triangle) <= lowest) {
            continue;
        }
        beside.remove(&[from, to]);
        beside.remove(&[to, from]);
        for (number, triangle) in [own, other].into_iter().zip(flipped) {
            triangles[number] = triangle;
            beside.extend(sides_of(number, triangle));
            // A sliver beside it may have been waiting for this.
            let neighbours = sides_of(number, triangle).map(|([from, to], _)| beside.get(&[to, from]));
            waiting.extend(neighbours.into_iter().flatten().map(|&(neighbour, _)| neighbour).chain([number]));
        }
    }
}
