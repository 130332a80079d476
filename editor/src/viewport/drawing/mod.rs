//! The evaluated scene as lists for the graphics card, made on the worker's thread.
//!
//! Whatever has not changed is the same allocation as in the drawing before, which is how the card knows it.

mod instance;
mod paint;
mod shape;
mod sheet;

pub use instance::{Instance, split};
pub use paint::{Levels, Paint};
pub use shape::{Part, Shape, Vertex};

use crate::Id;
use crate::widgets::counted;
use glam::{DAffine3, DVec3};
use nestwire_graph::{AlphaMode, Color, Counts, Fixture, Geometry, Item, Material, Picture, Result, Scene};
use paint::Paints;
use rustc_hash::{FxHashMap, FxHashSet};
use shape::Shapes;
use std::sync::Arc;

const MOST_COPIES: usize = 2_000_000;
/// Moving one object uploads the batch that it is in, and no more.
const BATCH: usize = 2048;
/// Until there are this many batches, each blended copy has its own, so that they can be sorted by depth.
const MOST_SORTED: usize = 1000;

/// Copies of one part of one shape, with the same textures.
#[derive(Clone)]
pub struct Batch {
    pub shape: Arc<Shape>,
    part: usize,
    pub paint: Arc<Paint>,
    pub is_blended: bool,
    pub instances: Arc<Vec<Instance>>,
    /// For each instance, the index of its object.
    pub owners: Vec<u32>,
}

/// A batch, and its instances so far.
type Filling = (Batch, Vec<Instance>);

impl Batch {
    pub fn part(&self) -> &Part {
        &self.shape.parts[self.part]
    }

    /// Equal for batches whose instances could be drawn together.
    fn key(&self) -> (usize, usize, usize, bool) {
        (Arc::as_ptr(&self.shape).addr(), self.part, Arc::as_ptr(&self.paint).addr(), self.is_blended)
    }
}

#[derive(Default)]
pub struct Drawing {
    pub batches: Vec<Batch>,
    pub objects: Vec<Id>,
    pub fixtures: Vec<(Id, DAffine3, Fixture)>,
    pub bounds: Option<[DVec3; 2]>,
    pub counts: Counts,
    /// Whether all of it lies on planes that face Z.
    pub is_flat: bool,
    /// Whether it is made for the 2D view.
    pub is_sheet: bool,
    /// What is left out, and why.
    pub omission: Option<String>,
}

/// What the selection draws. The first channel of each colour is 1 for a selected object, and 0 for a held one.
#[derive(Default)]
pub struct Highlight {
    pub batches: Vec<Batch>,
    pub bounds: Option<[DVec3; 2]>,
}

fn is_too_large(item: &Item) -> bool {
    item.geometry.counts().objects > MOST_COPIES as u64
}

fn bounds_of(batches: &[Batch]) -> Option<[DVec3; 2]> {
    around(batches.iter().flat_map(|batch| batch.instances.iter().map(|instance| instance.bounds(&batch.shape))))
}

fn around(boxes: impl Iterator<Item = [DVec3; 2]>) -> Option<[DVec3; 2]> {
    boxes.filter(|[low, high]| (high - low).is_finite()).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
}

#[derive(Default)]
pub struct DrawingBuilder {
    items: Vec<Item>,
    shapes: Shapes,
    paints: Paints,
    drawing: Arc<Drawing>,
    /// With the selection that it is of.
    highlight: Option<(Arc<Vec<Id>>, Arc<Highlight>)>,
}

impl DrawingBuilder {
    /// If the picture is only of what is at and beneath `part`, the rest stays as it was last drawn.
    pub fn draw(&mut self, scene: &Scene, picture: Picture, part: &[Id], is_sheet: bool) -> Result<Arc<Drawing>> {
        let redrawn: FxHashSet<_> = part
            .iter()
            .filter_map(|id| scene.by_id(id))
            .flat_map(|top| top.walk(|_| true))
            .map(|node| node.key())
            .collect();
        self.items.retain(|item| {
            !part.is_empty() && scene.by_id(&item.id).is_some_and(|node| !redrawn.contains(&node.key()))
        });
        self.items.extend(picture.items);

        let (mut filling, order) = self.batches(scene, is_sheet)?;
        let boxes = || {
            filling.iter().flat_map(|(batch, instances)| instances.iter().map(|instance| instance.bounds(&batch.shape)))
        };
        let (bounds, is_flat) = (around(boxes()), boxes().all(sheet::is_flat));
        if let Some([low, high]) = bounds.filter(|_| is_sheet) {
            sheet::stack(
                &mut filling,
                order,
                Some(low.distance(high) / 2.0).filter(|height| height.is_normal()).unwrap_or(1.0),
            );
        }
        let mut batches = Vec::from_iter(
            filling.into_iter().map(|(batch, instances)| Batch { instances: Arc::new(instances), ..batch }),
        );
        let mut earlier: FxHashMap<_, Vec<&Batch>> = FxHashMap::default();
        self.drawing.batches.iter().rev().for_each(|batch| earlier.entry(batch.key()).or_default().push(batch));
        for batch in &mut batches {
            if let Some(same) =
                earlier.get_mut(&batch.key()).and_then(Vec::pop).filter(|earlier| earlier.instances == batch.instances)
            {
                batch.instances = same.instances.clone();
            }
        }
        let counts: Counts = self.items.iter().map(|item| item.geometry.counts()).sum();
        let omission = || {
            let most = counted(MOST_COPIES as u64, "object", "objects");
            match self.items.iter().find(|item| is_too_large(item)) {
                Some(item) => format!("`{}` is not shown: it has more than {most}.", item.id),
                None => format!("The viewport shows only the first {most}."),
            }
        };
        self.drawing = Arc::new(Drawing {
            bounds,
            is_flat,
            is_sheet,
            batches,
            objects: self.items.iter().map(|item| item.id.clone()).collect(),
            fixtures: self
                .items
                .iter()
                .filter_map(|item| item.fixture.clone().map(|fixture| (item.id.clone(), item.world, fixture)))
                .collect(),
            counts,
            omission: (counts.objects > MOST_COPIES as u64).then(omission),
        });
        self.highlight = None;
        self.shapes.sweep();
        self.paints.sweep();
        Ok(self.drawing.clone())
    }

    /// The order is kept for a sheet only.
    fn batches(&mut self, scene: &Scene, is_sheet: bool) -> Result<(Vec<Filling>, sheet::Order)> {
        let mut order = Vec::new();
        let (plain, white, monitor) = (
            if is_sheet { nestwire_nodes::INK.into() } else { Material::default() },
            Material::from(Color::WHITE),
            scene.monitor(),
        );
        let (mut batches, mut open, mut last) = (Vec::<Filling>::new(), FxHashMap::default(), None);
        let copies = (0..)
            .zip(&self.items)
            .filter(|(_, item)| !is_too_large(item))
            .flat_map(|(owner, item)| item.copies().map(move |copy| (owner, copy)));
        for (owner, copy) in copies.take(MOST_COPIES) {
            monitor.proceed()?;
            last.take_if(|(mesh, _)| !std::ptr::eq(*mesh, copy.mesh));
            let (_, shape) = last.get_or_insert_with(|| (copy.mesh, self.shapes.of(copy.mesh)));
            for (index, part) in shape.parts.iter().enumerate() {
                let material =
                    copy.material(part.slot).map_or(if shape.is_painted { &white } else { &plain }, |own| own);
                let (paint, is_blended) = (self.paints.of(material), material.alpha_mode == AlphaMode::Blend);
                let at = open.entry((Arc::as_ptr(shape), index, Arc::as_ptr(&paint), is_blended)).or_insert(usize::MAX);
                if is_blended && batches.len() < MOST_SORTED
                    || batches.get(*at).is_none_or(|(_, instances)| instances.len() == BATCH)
                {
                    *at = batches.len();
                    batches.push((
                        Batch {
                            shape: shape.clone(),
                            part: index,
                            paint,
                            is_blended,
                            instances: Arc::default(),
                            owners: Vec::new(),
                        },
                        Vec::new(),
                    ));
                }
                order.extend(is_sheet.then_some((*at as u32, batches[*at].1.len() as u32)));
                batches[*at].0.owners.push(owner);
                batches[*at].1.push(Instance::new(&copy.matrix, material));
            }
        }
        Ok((batches, order))
    }

    /// What one object draws, and its world matrix.
    pub fn item(&self, id: &Id) -> Option<(Id, Geometry, DAffine3)> {
        self.items.iter().find(|item| item.id == *id).map(|item| (id.clone(), item.geometry.clone(), item.world))
    }

    pub fn highlight(&mut self, scene: &Scene, selection: &Arc<Vec<Id>>) -> Arc<Highlight> {
        if let Some((_, highlight)) = self.highlight.as_ref().filter(|(own, _)| own == selection) {
            return highlight.clone();
        }
        let selected =
            Vec::from_iter(selection.iter().filter_map(|id| scene.by_id(id)).filter(|node| node.holder().is_some()));
        let mut strengths: FxHashMap<&str, f32> = selected.iter().map(|node| (node.id(), 1.0)).collect();
        let tops: FxHashSet<_> = selected.iter().map(|node| node.key()).collect();
        for held in
            selected.iter().flat_map(|top| top.walk(|node| node.key() == top.key() || !tops.contains(&node.key())))
        {
            strengths.entry(held.id()).or_insert(0.0);
        }
        let picked = |batch: &Batch| {
            let lit = batch.instances.iter().zip(&batch.owners).filter_map(|(&(mut instance), &owner)| {
                instance.color[0] = *strengths.get(&*self.drawing.objects[owner as usize])?;
                Some(instance)
            });
            let instances = Some(Vec::from_iter(lit)).filter(|instances| !instances.is_empty())?;
            Some(Batch {
                shape: batch.shape.clone(),
                paint: batch.paint.clone(),
                instances: Arc::new(instances),
                owners: Vec::new(),
                ..*batch
            })
        };
        let batches =
            if strengths.is_empty() { Vec::new() } else { self.drawing.batches.iter().filter_map(picked).collect() };
        let highlight = Arc::new(Highlight { bounds: bounds_of(&batches), batches });
        self.highlight.insert((selection.clone(), highlight)).1.clone()
    }
}
