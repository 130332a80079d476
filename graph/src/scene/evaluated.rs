//! The evaluated scene, as exporters and renderers take it.

use super::Scene;
use crate::document::{Document, NodeRecord, Slot};
use crate::eval::{Context, Facet, Invocation, Outcome};
use crate::geometry::{Copies, GeometryInternals, Instance, MeshCopy};
use crate::kind::RoleInput;
use crate::limit::within_limit;
use crate::memory::check_room;
use crate::{CameraOrLight, Counts, Error, Geometry, Material, Result};
use glam::{DAffine3, DVec3};
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use std::sync::Arc;

/// Everything that is drawn at one frame: the placed nodes, each before what it holds, with geometry shared.
///
/// It borrows nothing, so it can be kept while the scene changes, or sent to another thread.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct EvaluatedScene {
    /// In drawing order.
    pub items: Vec<EvaluatedNode>,
    /// The most points and faces that may be spelled out of it: its scene's limit of elements.
    pub limit: u64,
}

/// A placed node in an [`EvaluatedScene`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct EvaluatedNode {
    /// The id of the node.
    pub id: Arc<str>,
    /// Its display name, or else its id.
    pub name: Arc<str>,
    /// The index of the nearest item above it.
    pub parent: Option<usize>,
    /// Relative to that item.
    pub local: DAffine3,
    /// Relative to the world.
    pub world: DAffine3,
    /// Its own geometry, after every modifier above it.
    pub geometry: Geometry,
    /// Its material, or else its nearest holder's.
    pub material: Option<Arc<Material>>,
    /// If it is a camera or a light.
    #[doc(hidden)]
    pub camera_or_light: Option<CameraOrLight>,
    /// Whether it is there only because it is a bone or holds one, which a skin follows all the same.
    pub is_hidden: bool,
    /// Whether a combiner has merged its geometry into another object's, as a Boolean does with a cutter.
    pub is_consumed: bool,
}

/// Totals over every drawn copy.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Stats {
    /// Objects, vertices and faces.
    pub counts: Counts,
    /// The least and the greatest corner, exactly, unless nothing is drawn.
    pub bounds: Option<[DVec3; 2]>,
}

impl EvaluatedNode {
    /// Geometry that stands by itself, without a material.
    pub fn new(id: Arc<str>, world: DAffine3, geometry: Geometry) -> Self {
        Self {
            name: id.clone(),
            id,
            parent: None,
            local: world,
            world,
            geometry,
            material: None,
            camera_or_light: None,
            is_hidden: false,
            is_consumed: false,
        }
    }

    fn bare(record: &NodeRecord, world: DAffine3) -> Self {
        let unnamed = Self::new(record.id.clone(), world, Geometry::default());
        Self { name: record.name.clone().unwrap_or(unnamed.name), ..unnamed }
    }

    /// If it draws a module, the objects in that, with `local` relative to this one. Otherwise none.
    pub fn parts(&self) -> Vec<Self> {
        let part = |instance: &Instance| {
            if instance.repaint || instance.many.is_some() || self.geometry.own_mesh().is_some() {
                return None;
            }
            let id = instance.node.clone()?;
            Some(Self {
                name: id.clone(),
                id,
                parent: None,
                local: instance.matrix,
                world: self.world * instance.matrix,
                geometry: instance.geometry.clone(),
                material: Material::prevailing(instance.material.as_ref(), self.material.as_ref()).cloned(),
                camera_or_light: None,
                is_hidden: false,
                is_consumed: false,
            })
        };
        self.geometry.children().iter().map(part).collect::<Option<_>>().unwrap_or_default()
    }

    /// Whether both draw the very same geometry. It looks into nothing.
    pub fn shares_geometry(&self, other: &Self) -> bool {
        self.geometry.serial() == other.geometry.serial()
    }

    /// Each copy of a mesh that it draws, in the world.
    pub fn copies(&self) -> Copies<'_> {
        Copies::new(&self.geometry, self.world, self.material.as_ref())
    }
}

impl EvaluatedScene {
    /// All that the scene draws at its current frame. Only what edits have reached is evaluated again.
    pub fn of(scene: &mut Scene) -> Result<Self> {
        Self::beneath(scene, Slot::ROOT, false)
    }

    /// What one object draws, hidden or not. For a node without geometry of its own, all that it holds.
    pub fn of_node(scene: &mut Scene, node: &str) -> Result<Self> {
        let slot = scene.document.find(node)?;
        let document = &scene.document;
        let alone = document[slot].role().draws();
        if document.home(slot).is_none() {
            return Self::beneath(scene, slot, alone);
        }
        let slots = Vec::from_iter(document.own_subtree(slot).take(if alone { 1 } else { usize::MAX }));
        Self::of_slots(scene, &slots, None, alone)
    }

    /// The placed nodes at and beneath some nodes, with nothing else evaluated. No item has a parent.
    pub fn of_part(scene: &mut Scene, nodes: &[Arc<str>]) -> Result<Self> {
        let tops = nodes.iter().map(|node| scene.document.find(node)).collect::<Result<Vec<_>>>()?;
        let drawn = tops.iter().filter(|&&top| !scene.document[top].role().is_definition());
        Self::of_slots(scene, &Vec::from_iter(drawn.flat_map(|&top| scene.document.own_subtree(top))), None, false)
    }

    /// A definition in its own space, with its default parameters. No item has a parent.
    ///
    /// A recursion is as deep as the first instance that enters it, up to what can be looked at.
    pub fn of_module(scene: &mut Scene, module: &str) -> Result<Self> {
        scene.settle()?;
        let definition = scene.document.find(module)?;
        let document = &scene.document;
        let invocation = Invocation::new(definition, Vec::new(), levels_shown(document, definition), None);
        if !document[definition].kind.links {
            return Self::of_slots(scene, &Vec::from_iter(document.own_subtree(definition)), invocation, false);
        }
        let bare = EvaluatedNode::bare(&document[definition], DAffine3::IDENTITY);
        let geometry = scene.ask(definition, |query| {
            let context = query.cache.contexts.intern(Context::now(invocation.clone()));
            query.read_in(context, definition, Facet::Contents).geometry()
        })?;
        Ok(Self { items: vec![EvaluatedNode { geometry, ..bare }], limit: scene.element_limit() })
    }

    fn of_slots(
        scene: &mut Scene,
        slots: &[Slot],
        invocation: Option<Arc<Invocation>>,
        shows_hidden: bool,
    ) -> Result<Self> {
        let items = scene.ask(Slot::ROOT, |query| {
            let context = query.cache.contexts.intern(Context::now(invocation.clone()));
            let item = |&slot: &Slot| {
                let record = &query.document[slot];
                let mut read = |facet| query.read_in(context, slot, facet).clone();
                let own = read(Facet::Own);
                if !record.role().is_placed() {
                    return None;
                }
                let scope = read(Facet::Scope).scope();
                let drawn = if record.role().draws() { read(Facet::Drawn) } else { Outcome::Nothing };
                let item = EvaluatedNode {
                    local: read(Facet::Local).matrix(),
                    geometry: drawn.geometry(),
                    is_consumed: drawn.is_consumed(),
                    material: scope.material,
                    camera_or_light: own.camera_or_light(),
                    ..EvaluatedNode::bare(record, read(Facet::World).matrix())
                };
                if (scope.visible || shows_hidden) && item.world.is_finite() { Some(item) } else { None }
            };
            slots.iter().filter_map(item).collect()
        })?;
        Ok(Self { items, limit: scene.element_limit() })
    }

    /// One camera or light, hidden or not.
    #[doc(hidden)]
    pub fn camera_or_light(scene: &mut Scene, node: &str) -> Result<Option<(DAffine3, CameraOrLight)>> {
        let item = Self::of_slots(scene, &[scene.document.find(node)?], None, true)?.items.pop();
        Ok(item.and_then(|item| Some((item.world, item.camera_or_light?))))
    }

    fn beneath(scene: &mut Scene, top: Slot, alone: bool) -> Result<Self> {
        scene.settle()?;
        let Scene { document, evaluator, .. } = &*scene;
        let mut items = Vec::new();
        let mut waiting = vec![(top, None)];
        let bears_bones = std::cell::OnceCell::new();
        while let Some((slot, mut parent)) = waiting.pop() {
            let record = &document[slot];
            let scope = evaluator.settled(slot, Facet::Scope).scope();
            let is_hidden = !scope.visible && !alone;
            if is_hidden && !bears_bones.get_or_init(|| bone_bearers(document)).contains(&slot)
                || record.role().is_definition()
            {
                continue;
            }
            let shown = |facet| if is_hidden { &Outcome::Nothing } else { evaluator.settled(slot, facet) };
            if record.role().is_placed() {
                let world = *evaluator.worlds.get(slot);
                if !world.is_finite() {
                    return Err(Error::refused(format_args!(
                        "the world matrix of `{}` is too large for a number",
                        record.id
                    )));
                }
                let drawn = shown(Facet::Drawn);
                items.push(EvaluatedNode {
                    parent: parent.replace(items.len()),
                    local: *evaluator.worlds.local(slot),
                    geometry: drawn.geometry(),
                    is_hidden,
                    is_consumed: drawn.is_consumed(),
                    material: scope.material,
                    camera_or_light: shown(Facet::Own).camera_or_light(),
                    ..EvaluatedNode::bare(record, world)
                });
            }
            if !alone {
                waiting.extend(record.held.iter().rev().map(|&held| (held, parent)));
            }
        }
        Ok(Self { items, limit: evaluator.settings.element_limit() })
    }

    /// Its size with every instance spelled out.
    pub fn counts(&self) -> Counts {
        self.items.iter().map(|item| item.geometry.counts()).sum()
    }

    /// Each copy of a mesh with the item that draws it, unless there are too many.
    pub fn copies(&self) -> Result<impl Iterator<Item = (&EvaluatedNode, MeshCopy<'_>)>> {
        self.check_copies()?;
        Ok(self.items.iter().flat_map(|item| item.copies().map(move |copy| (item, copy))))
    }

    /// Refuses it if its points and faces, spelled out, are more than the limit.
    pub fn check_spelled_out(&self) -> Result<()> {
        self.check_size(Counts::elements, 0)
    }

    /// Refuses it if there is no memory to take that many bytes for each point and face, spelled out.
    pub fn check_room_spelled_out(&self, bytes_each: u64) -> Result<()> {
        self.check_size(Counts::elements, bytes_each)
    }

    /// The same, for work that takes each mesh once, however many copies it has.
    pub fn check_room_shared(&self, bytes_each: u64) -> Result<()> {
        let mut seen = rustc_hash::FxHashSet::default();
        let meshes = self.items.iter().flat_map(|item| item.geometry.distinct_meshes());
        let distinct = meshes.filter(|mesh| seen.insert(mesh.positions().as_ptr()));
        check_room(distinct.map(|mesh| (mesh.positions().len() + mesh.faces().len()) as u64).sum(), bytes_each)
    }

    /// Refuses it if it has more copies than there is memory to list.
    pub fn check_copies(&self) -> Result<()> {
        const ELEMENTS_IN_A_COPY: u64 = 50;
        const BYTES_EACH: u64 = 4;
        let counted =
            |error: Error| Error::new(error.kind(), format_args!("{error}, at {ELEMENTS_IN_A_COPY} for each copy"));
        self.check_size(|counts| counts.objects.saturating_mul(ELEMENTS_IN_A_COPY), BYTES_EACH).map_err(counted)
    }

    /// The error names the node that draws the most.
    fn check_size(&self, size: impl Fn(Counts) -> u64, bytes_each: u64) -> Result<()> {
        let elements = size(self.counts());
        within_limit(elements, self.limit).and_then(|()| check_room(elements, bytes_each)).map_err(|error| {
            let largest = self.items.iter().max_by_key(|item| size(item.geometry.counts()));
            error.at(format_args!("spelling out `{}`", largest.map_or("", |item| &item.id)))
        })
    }

    /// All of it as one geometry, still shared.
    pub fn into_geometry(self) -> Geometry {
        let instance = |item: EvaluatedNode| Instance {
            material: item.material,
            node: Some(item.id),
            ..Instance::new(item.geometry, item.world)
        };
        Geometry::new(None, self.items.into_iter().map(instance).collect())
    }

    /// The least and the greatest corner of all that is drawn.
    pub fn bounds(&self) -> Result<Option<[DVec3; 2]>> {
        self.check_spelled_out()?;
        let unite = |a: [DVec3; 2], b: [DVec3; 2]| [a[0].min(b[0]), a[1].max(b[1])];
        let of_item = |item: &EvaluatedNode| {
            item.copies().flat_map(|copy| copy.positions()).map(|point| [point; 2]).reduce(unite)
        };
        Ok(self.items.par_iter().filter_map(of_item).reduce_with(unite))
    }
}

/// The bones, and all that holds one.
fn bone_bearers(document: &Document) -> FxHashSet<Slot> {
    let mut bearers = FxHashSet::default();
    for (bone, _) in document.iter().filter(|(_, node)| node.kind.is_bone) {
        for slot in document.upward(bone) {
            if !bearers.insert(slot) {
                break;
            }
        }
    }
    bearers
}

fn levels_shown(document: &Document, definition: Slot) -> u32 {
    const MOST_COPIES_SHOWN: u32 = 4096;
    let links = document[definition].kind.links;
    if !links && !document.recursions().contains_key(&definition) {
        return 1;
    }
    let is_inside = |&instance: &Slot| document.home(instance) == Some(definition);
    let instances = || document.instances_of(definition).filter(|&slot| document[slot].role().draws());
    let depth = instances()
        .min_by_key(is_inside)
        .and_then(|instance| document[instance].role_literal(RoleInput::Depth).to::<u32>());
    // How a library branches is not known here.
    let branches = if links { 3 } else { instances().filter(is_inside).count() as u32 };
    depth.unwrap_or(1).clamp(1, MOST_COPIES_SHOWN.checked_ilog(branches).unwrap_or(1000).max(1))
}

impl Scene {
    /// Counts and bounds of all that is drawn.
    pub fn stats(&mut self) -> Result<Stats> {
        let evaluated = EvaluatedScene::of(self)?;
        Ok(Stats { counts: evaluated.counts(), bounds: evaluated.bounds()? })
    }
}
