//! Bounding volume hierarchies for the renderer and for contacts, built by `obvhs` with locally ordered clustering (PLOC).
//!
//! Guarantee: each item's box lies within its leaf's, and the tree stays shallow even where many boxes are equal.

use crate::random::chance;
use glam::Vec3A;
use obvhs::BvhBuildParams;
use obvhs::aabb::Aabb;
use obvhs::bvh2::Bvh2;
use obvhs::bvh2::leaf_collapser::collapse;
use obvhs::bvh2::reinsertion::ReinsertionOptimizer;
use obvhs::ploc::PlocBuilder;

/// Builds a tree, and puts the items in the order of its leaves.
pub fn build_bvh<T>(items: Vec<T>, max_prims_per_leaf: u32, bounds: impl Fn(&T) -> Aabb) -> (Bvh2, Vec<T>) {
    let boxes: Vec<Aabb> = items.iter().map(bounds).zip(0..).map(unlike_others).collect();
    let mut bvh = clustered(&boxes, max_prims_per_leaf);
    // The crate sizes its stacks by this, but does not count again after it has rearranged the tree.
    let depth = if bvh.nodes.is_empty() { 0 } else { bvh.depth(0) };
    bvh.max_depth = bvh.max_depth.max(depth + 1);
    let mut items: Vec<_> = items.into_iter().map(Some).collect();
    let ordered = bvh.primitive_indices.iter().filter_map(|&index| items[index as usize].take()).collect();
    (bvh, ordered)
}

/// Step by step, since the crate's `build_bvh2` reads a clock, and WebAssembly has none.
fn clustered(boxes: &[Aabb], max_prims_per_leaf: u32) -> Bvh2 {
    let fast = BvhBuildParams::fast_build();
    let indices = Vec::from_iter(0..boxes.len() as u32);
    let mut builder = PlocBuilder::with_capacity(boxes.len());
    let mut bvh =
        builder.build(fast.ploc_search_distance, boxes, indices, fast.sort_precision, fast.search_depth_threshold);
    let share_of_nodes = fast.reinsertion_batch_ratio;
    let mut reinsertion = ReinsertionOptimizer::default();
    reinsertion.run(&mut bvh, share_of_nodes, None);
    collapse(&mut bvh, max_prims_per_leaf, fast.collapse_traversal_cost);
    reinsertion.run(&mut bvh, share_of_nodes * fast.post_collapse_reinsertion_batch_ratio_multiplier, None);
    bvh
}

/// A little larger. Equal boxes, as of a collapsed mesh, would make a tree as deep as they are many.
fn unlike_others((Aabb { min, max }, index): (Aabb, u32)) -> Aabb {
    let most = (4e-6 * min.abs().max(max.abs()).max_element()).clamp(1e-12, 1e12);
    let margin = |first: u32| Vec3A::from([0, 1, 2].map(|axis| most * chance(0, index, first + axis)));
    Aabb::new(min - margin(0), max + margin(3))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_boxes_make_a_shallow_tree() {
        for corner in [0.0, 1.0, -5e4].map(Vec3A::splat) {
            assert!(build_bvh(vec![(); 5000], 2, |()| Aabb::new(corner, corner)).0.depth(0) < 60);
        }
    }
}
