//! The 2D view: what is flat is given depths in painting order, so that the depth test paints it in that order.

use super::Filling;

/// The batch and the index of each instance, in the order of the scene.
pub type Order = Vec<(u32, u32)>;

/// `height` is the room there is.
pub fn stack(batches: &mut [Filling], mut order: Order, height: f64) {
    let place = |&(batch, index): &(u32, u32)| {
        let (batch, instances) = &batches[batch as usize];
        instances[index as usize].bounds(&batch.shape)
    };
    order.retain(|entry| is_flat(place(entry)));
    order.sort_by_cached_key(|entry| (place(entry)[0].z / height * 1e6).round() as i64);
    for (rank, &(batch, index)) in order.iter().enumerate() {
        let (batch, instances) = &mut batches[batch as usize];
        let (instance, wanted) = (&mut instances[index as usize], height * (rank + 1) as f64 / order.len() as f64);
        instance.lay_flat(wanted - instance.bounds(&batch.shape)[0].z);
    }
}

pub fn is_flat([low, high]: [glam::DVec3; 2]) -> bool {
    high.z - low.z <= 1e-6 * low.distance(high)
}
