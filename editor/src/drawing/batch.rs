//! Copies, grouped into batches that are one instanced draw call each.

use super::gpu_mesh::{GpuMesh, Submesh};
use super::instance::GpuInstance;
use super::textures::TextureSet;
use glam::DVec3;
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// Moving one object uploads the batch that it is in, and no more.
const MAX_INSTANCES: usize = 2048;
/// Until there are this many batches, each blended copy has its own, so that they can be sorted by depth.
const MAX_SORTED: usize = 1000;

/// Copies of one submesh, with the same textures.
#[derive(Clone)]
pub struct Batch {
    pub gpu_mesh: Arc<GpuMesh>,
    submesh: usize,
    pub textures: Arc<TextureSet>,
    pub is_blended: bool,
    pub instances: Arc<Vec<GpuInstance>>,
    /// For each instance, the index of its object.
    pub owners: Vec<u32>,
}

/// Equal for instances that can be drawn together. The mesh and the textures count by their addresses.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct BatchKey {
    gpu_mesh: usize,
    submesh: usize,
    textures: usize,
    is_blended: bool,
}

impl BatchKey {
    fn new(gpu_mesh: &Arc<GpuMesh>, submesh: usize, textures: &Arc<TextureSet>, is_blended: bool) -> Self {
        Self { gpu_mesh: Arc::as_ptr(gpu_mesh).addr(), submesh, textures: Arc::as_ptr(textures).addr(), is_blended }
    }
}

impl Batch {
    pub fn submesh(&self) -> &Submesh {
        &self.gpu_mesh.submeshes[self.submesh]
    }

    /// A box in the world around each instance.
    pub fn boxes(&self) -> impl Iterator<Item = [DVec3; 2]> {
        self.instances.iter().map(|instance| instance.bounds(&self.gpu_mesh))
    }

    /// The same submesh with other instances, which belong to no object.
    pub fn with_instances(&self, instances: Vec<GpuInstance>) -> Self {
        Self {
            gpu_mesh: self.gpu_mesh.clone(),
            textures: self.textures.clone(),
            instances: Arc::new(instances),
            owners: Vec::new(),
            ..*self
        }
    }

    fn key(&self) -> BatchKey {
        BatchKey::new(&self.gpu_mesh, self.submesh, &self.textures, self.is_blended)
    }
}

/// Where an instance is in a list of batches.
#[derive(Clone, Copy)]
pub struct InstanceIndex {
    pub batch: u32,
    pub instance: u32,
}

#[derive(Default)]
pub struct Batcher {
    /// Each with its instances so far.
    batches: Vec<(Batch, Vec<GpuInstance>)>,
    /// The batch that each kind of instance last went to.
    latest: FxHashMap<BatchKey, usize>,
}

impl Batcher {
    pub fn push(
        &mut self,
        gpu_mesh: &Arc<GpuMesh>,
        submesh: usize,
        textures: Arc<TextureSet>,
        instance: GpuInstance,
        owner: u32,
    ) -> InstanceIndex {
        let is_blended = instance.is_blended();
        let is_sorted = is_blended && self.batches.len() < MAX_SORTED;
        let next = self.batches.len();
        let latest = self.latest.entry(BatchKey::new(gpu_mesh, submesh, &textures, is_blended)).or_insert(next);
        if *latest == next || is_sorted || self.batches[*latest].1.len() == MAX_INSTANCES {
            *latest = next;
            let gpu_mesh = gpu_mesh.clone();
            let batch =
                Batch { gpu_mesh, submesh, textures, is_blended, instances: Arc::default(), owners: Vec::new() };
            self.batches.push((batch, Vec::new()));
        }
        let (batch, instances) = &mut self.batches[*latest];
        batch.owners.push(owner);
        instances.push(instance);
        InstanceIndex { batch: *latest as u32, instance: instances.len() as u32 - 1 }
    }

    pub fn finish(self) -> Vec<Batch> {
        self.batches.into_iter().map(|(batch, instances)| Batch { instances: Arc::new(instances), ..batch }).collect()
    }
}

/// A box around all instances that are finite.
pub fn bounds_of(batches: &[Batch]) -> Option<[DVec3; 2]> {
    let finite = batches.iter().flat_map(Batch::boxes).filter(|[low, high]| (high - low).is_finite());
    finite.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
}

/// Gives each batch that has not changed the allocation that it had before, so that it is not uploaded again.
pub fn reuse_unchanged(batches: &mut [Batch], earlier: &[Batch]) {
    let mut candidates: FxHashMap<BatchKey, Vec<&Batch>> = FxHashMap::default();
    for batch in earlier.iter().rev() {
        candidates.entry(batch.key()).or_default().push(batch);
    }
    for batch in batches {
        if let Some(former) = candidates.get_mut(&batch.key()).and_then(Vec::pop)
            && former.instances == batch.instances
        {
            batch.instances = former.instances.clone();
        }
    }
}
