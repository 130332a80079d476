//! The evaluated scene, as exporters and renderers take it.

use super::Scene;
use crate::document::{NodeRecord, Slot};
use crate::error::within_limit;
use crate::eval::Facet;
use crate::geometry::{Copies, MeshCopy};
use crate::{Counts, Error, Fixture, Geometry, Material, Result};
use glam::{DAffine3, DVec3};
use rayon::prelude::*;
use std::sync::Arc;

/// Everything that is drawn at one frame: the placed nodes, each before what it holds, with geometry shared.
pub struct Picture {
    /// In drawing order.
    pub items: Vec<Item>,
    /// The most elements that may be spelled out of it.
    pub limit: u64,
}

/// A placed node in a [`Picture`].
pub struct Item {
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
    pub fixture: Option<Fixture>,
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

impl Item {
    fn bare(record: &NodeRecord, world: DAffine3) -> Self {
        Self {
            id: record.id.clone(),
            name: record.name.clone().unwrap_or_else(|| record.id.clone()),
            parent: None,
            local: world,
            world,
            geometry: Geometry::default(),
            material: None,
            fixture: None,
        }
    }

    /// Each copy of a mesh that it draws, in the world.
    pub fn copies(&self) -> Copies<'_> {
        Copies::new(&self.geometry, self.world, self.material.as_ref())
    }
}

impl Picture {
    /// All that the scene draws.
    pub fn of(scene: &mut Scene) -> Result<Self> {
        Self::beneath(scene, Slot::ROOT, false)
    }

    /// What one object draws, hidden or not. For a node without geometry of its own, all that it holds.
    pub fn of_node(scene: &mut Scene, node: &str) -> Result<Self> {
        let slot = scene.document.find(node)?;
        Self::beneath(scene, slot, scene.document[slot].role().draws())
    }

    /// The placed nodes at and beneath some nodes, with nothing else evaluated. No item has a parent.
    pub fn of_part(scene: &mut Scene, nodes: &[Arc<str>]) -> Result<Self> {
        let tops = nodes.iter().map(|node| scene.document.find(node)).collect::<Result<Vec<_>>>()?;
        let slots = Vec::from_iter(tops.iter().flat_map(|&top| scene.document.subtree(top)));
        let items = scene.ask(Slot::ROOT, |attempt| {
            let item = |&slot: &Slot| {
                let (document, mut read) = (attempt.document, |facet| attempt.read(slot, facet).clone());
                let (record, own) = (&document[slot], read(Facet::Own));
                let scope = record.role().is_placed().then(|| read(Facet::Scope).scope())?;
                let item = Item {
                    local: read(Facet::Local).matrix(),
                    geometry: if record.role().draws() { read(Facet::Drawn).geometry() } else { Geometry::default() },
                    material: scope.material,
                    fixture: own.fixture(),
                    ..Item::bare(record, read(Facet::World).matrix())
                };
                (scope.visible && item.world.is_finite()).then_some(item)
            };
            slots.iter().filter_map(item).collect()
        })?;
        Ok(Self { items, limit: scene.element_limit() })
    }

    /// One camera or light, hidden or not.
    pub fn fixture(scene: &mut Scene, node: &str) -> Result<Option<(DAffine3, Fixture)>> {
        let slot = scene.document.find(node)?;
        scene.settle()?;
        Ok(scene
            .evaluator
            .settled(slot, Facet::Own)
            .fixture()
            .map(|fixture| (*scene.evaluator.worlds.get(slot), fixture)))
    }

    fn beneath(scene: &mut Scene, top: Slot, alone: bool) -> Result<Self> {
        scene.settle()?;
        let Scene { document, evaluator, .. } = &*scene;
        let (mut items, mut waiting) = (Vec::new(), vec![(top, None)]);
        while let Some((slot, mut parent)) = waiting.pop() {
            let (record, scope) = (&document[slot], evaluator.settled(slot, Facet::Scope).scope());
            if !scope.visible && !alone {
                continue;
            }
            if record.role().is_placed() {
                let world = *evaluator.worlds.get(slot);
                if !world.is_finite() {
                    return Err(Error::refused(format_args!(
                        "the world matrix of `{}` is too large for a number",
                        record.id
                    )));
                }
                items.push(Item {
                    parent: parent.replace(items.len()),
                    local: *evaluator.worlds.local(slot),
                    geometry: evaluator.settled(slot, Facet::Drawn).geometry(),
                    material: scope.material,
                    fixture: evaluator.settled(slot, Facet::Own).fixture(),
                    ..Item::bare(record, world)
                });
            }
            waiting.extend(record.held.iter().rev().filter(|_| !alone).map(|&held| (held, parent)));
        }
        Ok(Self { items, limit: evaluator.settings.limit })
    }

    /// Its size with every instance spelled out.
    pub fn counts(&self) -> Counts {
        self.items.iter().map(|item| item.geometry.counts()).sum()
    }

    /// Each copy of a mesh with the item that draws it, unless there are more copies than the limit.
    pub fn copies(&self) -> Result<impl Iterator<Item = (&Item, MeshCopy<'_>)>> {
        within_limit(self.counts().objects, self.limit)?;
        Ok(self.items.iter().flat_map(|item| item.copies().map(move |copy| (item, copy))))
    }

    /// Refuses a picture whose points and faces, spelled out, are more than the limit.
    pub fn check_spelled_out(&self) -> Result<()> {
        within_limit(self.counts().elements(), self.limit)
    }

    /// The least and the greatest corner of all that is drawn.
    pub fn bounds(&self) -> Result<Option<[DVec3; 2]>> {
        self.check_spelled_out()?;
        let unite = |a: [DVec3; 2], b: [DVec3; 2]| [a[0].min(b[0]), a[1].max(b[1])];
        let of_item = |item: &Item| item.copies().flat_map(MeshCopy::positions).map(|point| [point; 2]).reduce(unite);
        Ok(self.items.par_iter().filter_map(of_item).reduce_with(unite))
    }
}

impl Scene {
    /// Counts and bounds of all that is drawn.
    pub fn stats(&mut self) -> Result<Stats> {
        let picture = Picture::of(self)?;
        Ok(Stats { counts: picture.counts(), bounds: picture.bounds()? })
    }
}
