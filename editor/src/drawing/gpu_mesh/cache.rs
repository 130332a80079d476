//! The meshes of the last drawing, and their layouts.

use super::GpuMesh;
use super::layout::Layout;
use nestwire_graph::Mesh;
use nestwire_graph::geometry::{MeshIdentity, Topology};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;
use xxhash_rust::xxh3::Xxh3;

/// A mesh with more vertices is a draw call's worth by itself, and hashing it would take as long as making it.
const MOST_VERTICES_COMPARED: usize = 1 << 16;

/// Equal meshes are kept once, so a thousand like boxes are one draw call.
#[derive(Default)]
pub struct GpuMeshCache {
    by_identity: FxHashMap<(MeshIdentity, Option<u32>), CachedMesh>,
    by_content: FxHashMap<u128, Arc<GpuMesh>>,
    /// The latest for the address of each topology.
    layouts: FxHashMap<usize, Arc<Layout>>,
}

struct CachedMesh {
    /// An identity holds only while its mesh lives.
    _source: Mesh,
    /// This keeps it for the mesh's next pose.
    _layout: Arc<Layout>,
    gpu_mesh: Arc<GpuMesh>,
    is_used: bool,
}

impl GpuMeshCache {
    pub fn of(&mut self, mesh: &Mesh, mapped_set: Option<u32>) -> Arc<GpuMesh> {
        let cached = self.by_identity.entry((MeshIdentity::of(mesh), mapped_set)).or_insert_with(|| {
            let address = Arc::as_ptr(Topology::of(mesh)).addr();
            let known = self.layouts.get(&address).filter(|layout| layout.suits(mesh));
            let layout = known.cloned().unwrap_or_else(|| Arc::new(Layout::new(mesh)));
            self.layouts.insert(address, layout.clone());
            let mut gpu_mesh = Arc::new(GpuMesh::new(mesh, &layout, mapped_set));
            if gpu_mesh.places.len() <= MOST_VERTICES_COMPARED {
                gpu_mesh = self.by_content.entry(fingerprint(&gpu_mesh)).or_insert(gpu_mesh).clone();
            }
            CachedMesh { _source: mesh.clone(), _layout: layout, gpu_mesh, is_used: true }
        });
        cached.is_used = true;
        cached.gpu_mesh.clone()
    }

    /// Drops those that have not been asked for since the last sweep.
    pub fn sweep(&mut self) {
        self.by_identity.retain(|_, cached| std::mem::take(&mut cached.is_used));
        let used = FxHashSet::from_iter(self.by_identity.values().map(|cached| Arc::as_ptr(&cached.gpu_mesh)));
        self.by_content.retain(|_, gpu_mesh| used.contains(&Arc::as_ptr(gpu_mesh)));
        self.layouts.retain(|_, layout| Arc::strong_count(layout) > 1);
    }
}

fn fingerprint(mesh: &GpuMesh) -> u128 {
    let mut hasher = Xxh3::new();
    hasher.update(bytemuck::cast_slice(&mesh.places));
    hasher.update(bytemuck::cast_slice(&mesh.looks));
    hasher.update(bytemuck::cast_slice(&mesh.tangents));
    hasher.update(bytemuck::cast_slice(&mesh.indices));
    hasher.update(bytemuck::cast_slice(&mesh.outlines));
    for submesh in &mesh.submeshes {
        hasher.update(&submesh.slot.to_le_bytes());
        hasher.update(&submesh.indices.end.to_le_bytes());
    }
    hasher.update(&[mesh.has_vertex_colors.into()]);
    hasher.digest128()
}

#[cfg(test)]
mod tests {
    use super::*;
    use glam::Vec3;
    use nestwire_graph::{EvaluatedScene, ROOT, Scene};

    fn sheet() -> Mesh {
        let mut scene = Scene::new(nestwire_formats::kinds());
        scene.edit(|edit| edit.add_with("Grid", "sheet", ROOT, [("columns", 9.into()), ("rows", 9.into())])).unwrap();
        EvaluatedScene::of(&mut scene).unwrap().items[0].geometry.distinct_meshes().next().unwrap().clone()
    }

    fn moved(mesh: &Mesh, offset_of: impl Fn(usize) -> Vec3 + Sync) -> Mesh {
        mesh.deformed(|point, position| position + offset_of(point)).unwrap()
    }

    #[test]
    fn a_pose_is_drawn_as_it_would_be_without_those_before_it() {
        let flat = sheet();
        let gentle = moved(&flat, |point| Vec3::Y * 0.001 * (point % 3) as f32);
        let creased = moved(&flat, |point| Vec3::Y * (point % 2) as f32);
        let concave =
            moved(&flat, |point| (flat.positions()[50] - flat.positions()[40]) * 0.8 * f32::from(point == 40));
        let mut cache = GpuMeshCache::default();
        for pose in [&flat, &creased, &gentle, &concave, &flat] {
            let fresh = GpuMeshCache::default().of(pose, None);
            assert_eq!(fingerprint(&cache.of(pose, None)), fingerprint(&fresh));
            cache.sweep();
        }
    }

    #[test]
    fn moving_points_leaves_all_but_their_places_to_be_shared() {
        let flat = sheet();
        let mut cache = GpuMeshCache::default();
        let before = cache.of(&flat, None);
        cache.sweep();
        let after = cache.of(&moved(&flat, |point| Vec3::Y * 0.001 * (point % 3) as f32), None);
        assert!(before.places != after.places);
        assert!(Arc::ptr_eq(&before.looks, &after.looks) && Arc::ptr_eq(&before.indices, &after.indices));
        assert!(Arc::ptr_eq(&before.outlines, &after.outlines));
    }
}
