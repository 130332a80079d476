//! What a scene draws, as the instanced draw calls of an engine. It is an export to memory that follows the scene.

mod alike;
mod primitive;

pub use alike::group_alike;
pub use primitive::{Mode, Primitive};

use glam::DMat4;
use nestwire_graph::geometry::MeshCopy;
use nestwire_graph::{Color, EvaluatedNode, EvaluatedScene, Material, Result, Scene, Texture};
use primitive::PrimitiveCache;
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::{Arc, LazyLock};

/// What triangulating takes for each point and face.
const BYTES_IN_AN_ELEMENT: u64 = 160;

static PLAIN: LazyLock<Arc<Material>> = LazyLock::new(Arc::default);
/// For what has colours and no material.
static WHITE: LazyLock<Arc<Material>> = LazyLock::new(|| Arc::new(Color::WHITE.into()));

/// One draw call: the copies of a primitive that a node draws in one material.
pub struct Batch {
    /// It stays the same from one update to the next, and is never used again.
    pub id: u64,
    /// The id of the node.
    pub node: Arc<str>,
    /// What each copy draws.
    pub primitive: Arc<Primitive>,
    /// Its material, or else the one that Nestwire draws it in.
    pub material: Arc<Material>,
    /// Whether its matrices mirror, so that the front of a triangle is its clockwise side.
    pub is_mirrored: bool,
    /// Where its copies stand.
    pub copies: Instances,
    /// What the last update has changed. Of a new batch, that is everything.
    pub changed: Changed,
}

/// The copies of a batch.
#[derive(Clone, Default, PartialEq)]
pub struct Instances {
    /// To the world, by columns.
    pub matrices: Vec<[f32; 16]>,
    /// Linear RGBA that multiplies the colour of each. Empty if none has any.
    pub colors: Vec<[f32; 4]>,
}

/// The parts of a batch that are no longer as they were.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Changed {
    /// It has another primitive.
    pub primitive: bool,
    /// It has other copies, or they have moved or turned inside out.
    pub copies: bool,
    /// It has another material.
    pub material: bool,
}

/// The batches of a scene, and what became of them at the last update.
#[derive(Default)]
pub struct DrawList {
    batches: Vec<Batch>,
    removed: Vec<u64>,
    evaluated: EvaluatedScene,
    primitives: PrimitiveCache,
    last_id: u64,
}

impl DrawList {
    /// In drawing order.
    pub fn batches(&self) -> &[Batch] {
        &self.batches
    }

    /// The ids of the batches that the last update has taken away.
    pub fn removed(&self) -> &[u64] {
        &self.removed
    }

    /// Evaluates the scene, and makes anew what has changed. If that fails, the list stays as it was.
    pub fn update(&mut self, scene: &mut Scene) -> Result<()> {
        let evaluated = EvaluatedScene::of(scene)?;
        let touched = touched_since(&evaluated, &self.evaluated);
        check_room_for(&evaluated, &touched)?;
        // All the work comes before the first change, so that even a panic leaves the list whole.
        let to_draw = evaluated.items.iter().filter(|node| touched.contains(&node.id));
        let mut fresh = FxHashMap::from_iter(to_draw.map(|node| (&node.id, batches_of(node, &mut self.primitives))));

        let mut earlier = FxHashMap::<_, Vec<_>>::default();
        for batch in self.batches.drain(..) {
            earlier.entry(batch.node.clone()).or_default().push(batch);
        }
        self.removed.clear();
        for node in evaluated.items.iter().filter(|node| !node.is_hidden) {
            let before = earlier.remove(&node.id).unwrap_or_default();
            if let Some(batches) = fresh.remove(&node.id) {
                self.add_in_place_of(before, batches);
            } else {
                self.batches.extend(before.into_iter().map(|batch| Batch { changed: Changed::default(), ..batch }));
            }
        }
        self.removed.extend(earlier.into_values().flatten().map(|batch| batch.id));
        self.removed.sort_unstable();
        self.primitives.sweep();
        self.evaluated = evaluated;
        Ok(())
    }

    /// A node's new batches take over the ids of those before, in order.
    fn add_in_place_of(&mut self, before: Vec<Batch>, batches: Vec<Batch>) {
        let mut before = before.into_iter();
        for mut batch in batches {
            if let Some(former) = before.next() {
                batch.succeed(&former);
            } else {
                self.last_id += 1;
                batch.id = self.last_id;
            }
            self.batches.push(batch);
        }
        self.removed.extend(before.map(|batch| batch.id));
    }
}

impl Batch {
    fn succeed(&mut self, former: &Self) {
        self.id = former.id;
        self.changed = Changed {
            primitive: self.primitive.id != former.primitive.id,
            copies: self.copies != former.copies,
            material: self.material != former.material,
        };
    }
}

impl Instances {
    fn push(&mut self, copy: &MeshCopy) {
        const UNTINTED: [f32; 4] = [1.0; 4];
        let tint = copy.tint();
        if tint.is_some() || !self.colors.is_empty() {
            self.colors.resize(self.matrices.len(), UNTINTED);
            self.colors.push(tint.map_or(UNTINTED, |tint| tint.saturate().to_array()));
        }
        self.matrices.push(DMat4::from(copy.matrix).as_mat4().to_cols_array());
    }
}

/// The file of a texture's image, unless it has none or that could not be read.
pub fn image_of(texture: &Texture) -> Option<&[u8]> {
    texture.image.as_ref().map(|image| image.bytes()).filter(|bytes| !bytes.is_empty())
}

fn touched_since(now: &EvaluatedScene, before: &EvaluatedScene) -> FxHashSet<Arc<str>> {
    let changes = now.changes_since(before);
    let lists = [changes.added, changes.moved, changes.new_geometry, changes.new_material];
    lists.into_iter().flatten().map(|node| node.id.clone()).collect()
}

fn check_room_for(evaluated: &EvaluatedScene, touched: &FxHashSet<Arc<str>>) -> Result<()> {
    evaluated.check_copies()?;
    let mut to_make = EvaluatedScene::default();
    to_make.items.extend(evaluated.items.iter().filter(|node| touched.contains(&node.id)).cloned());
    to_make.check_room_shared(BYTES_IN_AN_ELEMENT)
}

fn batches_of(node: &EvaluatedNode, primitives: &mut PrimitiveCache) -> Vec<Batch> {
    let by_handedness = |both: &mut [Instances; 2], copy: &MeshCopy| both[usize::from(copy.is_mirrored())].push(copy);
    let mut batches = Vec::new();
    for (first, both) in group_alike(node.copies(), by_handedness) {
        for (is_mirrored, copies) in [false, true].into_iter().zip(both) {
            if copies.matrices.is_empty() {
                continue;
            }
            let own = primitives.of(&first);
            for (primitive, copies) in own.iter().zip(std::iter::repeat_n(copies, own.len())) {
                let has_colors = !primitive.colors.is_empty() || !copies.colors.is_empty();
                let otherwise = if has_colors { &WHITE } else { &PLAIN };
                batches.push(Batch {
                    id: 0,
                    node: node.id.clone(),
                    primitive: primitive.clone(),
                    material: first.material(primitive.slot).unwrap_or(otherwise).clone(),
                    is_mirrored,
                    copies,
                    changed: Changed { primitive: true, copies: true, material: true },
                });
            }
        }
    }
    batches
}
