//! The 2D view: what is flat is given depths in painting order, so that the depth test paints it in that order.
//!
//! Shapes are painted by their Z, and those at the same Z in the order of the scene.

use super::batch::{Batch, InstanceIndex};
use glam::DVec3;
use std::sync::Arc;

/// Depths that differ by less than this share of the size are the same.
const TOLERANCE: f64 = 1e-6;

/// `order` has every instance, in the order of the scene. The depths stay within the size of `bounds`.
pub fn stack(batches: &mut [Batch], mut order: Vec<InstanceIndex>, [low, high]: [DVec3; 2]) {
    let radius = low.distance(high) / 2.0;
    let height = if radius.is_normal() { radius } else { 1.0 };
    let bounds_at = |index: &InstanceIndex| {
        let batch = &batches[index.batch as usize];
        batch.instances[index.instance as usize].bounds(&batch.gpu_mesh)
    };
    order.retain(|index| is_flat(bounds_at(index)));
    order.sort_by_cached_key(|index| (bounds_at(index)[0].z / height / TOLERANCE).round() as i64);
    for (rank, index) in order.iter().enumerate() {
        let batch = &mut batches[index.batch as usize];
        let instance = &mut Arc::make_mut(&mut batch.instances)[index.instance as usize];
        let wanted = height * (rank + 1) as f64 / order.len() as f64;
        instance.lay_flat(wanted - instance.bounds(&batch.gpu_mesh)[0].z);
    }
}

pub fn is_flat([low, high]: [DVec3; 2]) -> bool {
    high.z - low.z <= TOLERANCE * low.distance(high)
}
