//! The evaluated scene as lists for the graphics card, made on the worker's thread.
//!
//! Whatever has not changed is the same allocation as in the drawing before, which is how the card knows it.

mod batch;
mod drawer;
mod gpu_mesh;
pub mod heat;
mod highlight;
mod instance;
mod instancer;
mod markers;
mod painting_order;
mod sky;
mod textures;

pub use batch::Batch;
pub use drawer::Drawer;
pub use gpu_mesh::{Look, Place, Tangent};
pub use highlight::Highlight;
pub use instance::{GpuInstance, split};
pub use markers::{Bone, Marker};
pub use painting_order::is_flat;
pub use sky::Sky;
pub use textures::{IS_SRGB, MAPS, MipChain, TextureSet, shrunk_for_texture};

use crate::Id;
use crate::widgets::counted;
use glam::{DAffine3, DVec3};
use gpu_mesh::GpuMeshCache;
use heat::{HeatMap, HeatScale};
use instancer::Instancer;
use nestwire_graph::geometry::MeshCopy;
use nestwire_graph::{CameraOrLight, Counts, EvaluatedNode, EvaluatedScene, Material, Mesh, Node, Result, Scene};
use rustc_hash::FxHashSet;
use std::sync::Arc;
use textures::TextureCache;

/// Their instances take about 220 MB.
pub const MAX_COPIES: u64 = 2_000_000;

#[derive(Default)]
pub struct Drawing {
    pub batches: Vec<Batch>,
    pub objects: Vec<Id>,
    pub cameras_and_lights: Vec<(Id, DAffine3, CameraOrLight)>,
    /// Of the first Environment.
    pub sky: Option<Arc<Sky>>,
    pub bounds: Option<[DVec3; 2]>,
    pub counts: Counts,
    /// Whether all of it lies on planes that face Z.
    pub is_flat: bool,
    /// Whether it is made for the 2D view.
    pub is_2d: bool,
    /// What is left out, and why.
    pub omission: Option<String>,
    /// Of the heat map, if anything has its attribute.
    pub heat_scale: Option<HeatScale>,
}

/// One mesh by itself, with that material in place of its own.
pub fn batches_of(mut mesh: Mesh, world: DAffine3, material: Option<Material>) -> Vec<Batch> {
    mesh.set_materials(vec![material.map(Arc::new)]);
    let item = EvaluatedNode::new("".into(), world, mesh.into());
    let mut gpu_meshes = GpuMeshCache::default();
    let mut texture_sets = TextureCache::default();
    let mut instancer = Instancer::new(&mut gpu_meshes, &mut texture_sets, false);
    for copy in item.copies() {
        instancer.add(&copy, 0);
    }
    instancer.finish().0
}

#[derive(Default)]
pub struct DrawingBuilder {
    items: Vec<EvaluatedNode>,
    gpu_meshes: GpuMeshCache,
    texture_sets: TextureCache,
    drawing: Arc<Drawing>,
    /// With the selection that it is of.
    highlight: Option<(Arc<Vec<Id>>, Arc<Highlight>)>,
}

impl DrawingBuilder {
    /// If only what is at and beneath `part` was evaluated, the rest stays as it was last drawn.
    ///
    /// `heat` names the attribute to show as a heat map.
    pub fn draw(
        &mut self,
        scene: &Scene,
        evaluated: EvaluatedScene,
        part: &[Id],
        is_2d: bool,
        heat: Option<&str>,
    ) -> Result<Arc<Drawing>> {
        self.forget_redrawn(scene, part);
        self.items.extend(evaluated.items);

        let heat_map = match heat {
            Some(name) => HeatMap::new(name, drawn_copies(&self.items).map(|(_, copy)| copy))?,
            None => None,
        };
        let monitor = scene.monitor();
        self.texture_sets.limits = *scene.host().limits();
        let mut instancer = Instancer::new(&mut self.gpu_meshes, &mut self.texture_sets, is_2d);
        for (owner, copy) in drawn_copies(&self.items) {
            monitor.proceed()?;
            match heat_map.as_ref().and_then(|heat_map| heat_map.apply(&copy)) {
                Some(heated) => instancer.add_heated(&copy, heated, owner),
                None => instancer.add(&copy, owner),
            }
        }
        let (batches, order) = instancer.finish();
        let heat_scale = heat_map.map(|heat_map| heat_map.scale);
        let sky = Sky::of(&self.items, self.drawing.sky.as_ref(), scene.host().limits());

        self.drawing = Arc::new(Drawing { heat_scale, sky, ..self.assemble(batches, order) });
        self.highlight = None;
        self.gpu_meshes.sweep();
        self.texture_sets.sweep();
        Ok(self.drawing.clone())
    }

    /// With a painting order, it is for the 2D view.
    fn assemble(&self, mut batches: Vec<Batch>, order: Option<Vec<batch::InstanceIndex>>) -> Drawing {
        let is_2d = order.is_some();
        let bounds = batch::bounds_of(&batches);
        let is_flat = batches.iter().flat_map(Batch::boxes).all(is_flat);
        if let Some(order) = order
            && let Some(bounds) = bounds
        {
            painting_order::stack(&mut batches, order, bounds);
        }
        batch::reuse_unchanged(&mut batches, &self.drawing.batches);

        let counts: Counts = self.items.iter().map(|item| item.geometry.counts()).sum();
        let placed = |item: &EvaluatedNode| item.camera_or_light.clone().map(|own| (item.id.clone(), item.world, own));
        Drawing {
            batches,
            objects: self.items.iter().map(|item| item.id.clone()).collect(),
            cameras_and_lights: self.items.iter().filter_map(placed).collect(),
            bounds,
            counts,
            is_flat,
            is_2d,
            omission: self.omission(counts),
            heat_scale: None,
            sky: None,
        }
    }

    fn forget_redrawn(&mut self, scene: &Scene, part: &[Id]) {
        if part.is_empty() {
            return self.items.clear();
        }
        let tops = part.iter().filter_map(|id| scene.by_id(id));
        let redrawn: FxHashSet<_> = tops.flat_map(|top| top.walk(|_| true)).map(Node::key).collect();
        self.items.retain(|item| scene.by_id(&item.id).is_some_and(|node| !redrawn.contains(&node.key())));
    }

    fn omission(&self, counts: Counts) -> Option<String> {
        if counts.objects <= MAX_COPIES {
            return None;
        }
        let most = counted(MAX_COPIES, "object", "objects");
        Some(match self.items.iter().find(|item| is_too_large(item)) {
            Some(item) => format!("`{}` is not shown: it has more than {most}.", item.id),
            None => format!("The viewport shows only the first {most}."),
        })
    }

    pub fn object(&self, id: &Id) -> Option<EvaluatedNode> {
        self.items.iter().find(|item| item.id == *id).cloned()
    }

    pub fn highlight(&mut self, scene: &Scene, selection: &Arc<Vec<Id>>) -> Arc<Highlight> {
        if let Some((made_for, highlight)) = &self.highlight
            && made_for == selection
        {
            return highlight.clone();
        }
        let highlight = Arc::new(Highlight::new(&self.drawing, scene, selection));
        self.highlight = Some((selection.clone(), highlight.clone()));
        highlight
    }
}

/// Each with the index of its object.
fn drawn_copies(items: &[EvaluatedNode]) -> impl Iterator<Item = (u32, MeshCopy<'_>)> {
    let shown = (0..).zip(items).filter(|(_, item)| !is_too_large(item));
    shown.flat_map(|(owner, item)| item.copies().map(move |copy| (owner, copy))).take(MAX_COPIES as usize)
}

fn is_too_large(item: &EvaluatedNode) -> bool {
    item.geometry.counts().objects > MAX_COPIES
}
