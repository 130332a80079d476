//! The names that meshes, cameras and lights have in glTF, apart from those of their nodes.

use nestwire_graph::geometry::MeshIdentity;
use nestwire_graph::{EvaluatedScene, Scene};
use rustc_hash::FxHashMap;
use std::sync::Arc;

#[derive(Default)]
pub struct Labels {
    by_node: FxHashMap<Arc<str>, Arc<str>>,
    /// So that a Reference, which has no label, still shares the mesh of its source.
    by_mesh: FxHashMap<MeshIdentity, Arc<str>>,
}

impl Labels {
    pub fn of(scene: &Scene, still: &EvaluatedScene) -> Self {
        let mut labels = Self::default();
        for item in &still.items {
            let node = scene.by_id(&item.id);
            let node = node.filter(|node| ["Mesh", "Camera", "Light"].into_iter().any(|kind| node.kind().is(kind)));
            let label = node.and_then(|node| node.literal::<String>("label"));
            let Some(label) = label.filter(|label| !label.is_empty()).map(Arc::<str>::from) else { continue };
            for mesh in item.geometry.distinct_meshes() {
                labels.by_mesh.entry(MeshIdentity::of(mesh)).or_insert_with(|| label.clone());
            }
            labels.by_node.insert(item.id.clone(), label);
        }
        labels
    }

    pub fn of_node(&self, id: &str) -> Option<&Arc<str>> {
        self.by_node.get(id)
    }

    pub fn of_mesh(&self, mesh: &MeshIdentity) -> Option<&Arc<str>> {
        self.by_mesh.get(mesh)
    }
}
