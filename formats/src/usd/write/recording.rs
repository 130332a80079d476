//! The scene's objects over the frames of an export.

use super::timeline::{Cast, Member, Timeline};
use crate::outgoing::rigs::{self, Rigs};
use glam::DAffine3;
use nestwire_graph::geometry::{GeometryInternals, Instance};
use nestwire_graph::{CameraOrLight, EvaluatedScene, Geometry, Material, Result, Scene, within_limit};
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::RangeInclusive;
use std::sync::Arc;

/// Geometry with the material that it inherits.
#[derive(Clone, Default)]
pub struct Drawn {
    pub geometry: Geometry,
    pub material: Option<Arc<Material>>,
    /// Whether the materials inside are ignored.
    pub is_repainted: bool,
}

impl PartialEq for Drawn {
    fn eq(&self, other: &Self) -> bool {
        self.geometry.serial() == other.geometry.serial()
            && self.material == other.material
            && self.is_repainted == other.is_repainted
    }
}

impl Drawn {
    /// The material of something inside that has its `own`.
    pub fn material_for(&self, own: Option<&Arc<Material>>) -> Option<Arc<Material>> {
        let prevailing =
            if self.is_repainted { self.material.as_ref() } else { Material::prevailing(own, self.material.as_ref()) };
        prevailing.cloned()
    }

    /// What one of its instances draws.
    pub fn inside(&self, instance: &Instance) -> Self {
        Self {
            geometry: instance.geometry.clone(),
            material: self.material_for(instance.material.as_ref()),
            is_repainted: self.is_repainted || instance.repaint,
        }
    }
}

#[derive(PartialEq)]
pub struct State {
    pub local: DAffine3,
    pub drawn: Drawn,
    pub camera_or_light: Option<CameraOrLight>,
}

pub type Item = Member<Arc<str>, State>;

pub struct Recording {
    pub frames: RangeInclusive<i32>,
    /// By their ids. Each comes after its parent.
    pub items: Cast<Arc<str>, State>,
    pub names: Vec<Arc<str>>,
    pub parents: Vec<Option<usize>>,
    /// Those of the morph targets of each rig, by the id of its object.
    pub weights: FxHashMap<Arc<str>, Timeline<Vec<f64>>>,
}

impl Recording {
    /// What has a rig is recorded at rest. `kept` are the nodes that draw, if not all do.
    pub fn of(
        scene: &mut Scene,
        frames: Option<RangeInclusive<i32>>,
        rigs: &Rigs,
        kept: Option<&FxHashSet<Arc<str>>>,
    ) -> Result<Self> {
        let mut recording = Self {
            frames: frames.clone().unwrap_or(0..=0),
            items: Cast::default(),
            names: Vec::new(),
            parents: Vec::new(),
            weights: FxHashMap::default(),
        };
        let resting = FxHashMap::from_iter(rigs.0.iter().map(|(id, rig)| (id, Geometry::from(rig.mesh.clone()))));
        let mut seen = FxHashSet::default();
        let mut elements = 0;
        let mut record = |scene: &mut Scene, frame: i32| {
            let mut now = EvaluatedScene::of(scene)?;
            for item in &mut now.items {
                if kept.is_some_and(|kept| !kept.contains(&item.id)) {
                    item.geometry = Geometry::default();
                    item.camera_or_light = None;
                } else if let Some(resting) = resting.get(&item.id)
                    && !item.geometry.is_empty()
                {
                    item.geometry = resting.clone();
                }
            }
            rigs::strip(scene, &mut now, rigs)?;
            // Every sample is kept until the file is written.
            let meshes = now.items.iter().flat_map(|item| item.geometry.distinct_meshes());
            elements += meshes
                .filter(|mesh| seen.insert(mesh.positions().as_ptr()))
                .map(|mesh| mesh.positions().len() as u64)
                .sum::<u64>();
            within_limit(elements, now.limit)
                .map_err(|error| error.at(format_args!("the points of all frames up to {frame}")))?;
            for (id, rig) in &rigs.0 {
                recording.weights.entry(id.clone()).or_default().push(frame, rig.weights(scene)?);
            }
            recording.add(frame, &now);
            Ok(())
        };
        match frames {
            Some(frames) => scene.visit(frames.map(f64::from), |scene| record(scene, scene.frame() as i32))?,
            None => record(scene, 0)?,
        }
        Ok(recording)
    }

    fn add(&mut self, frame: i32, now: &EvaluatedScene) {
        let states = now.items.iter().map(|item| {
            let drawn = Drawn { geometry: item.geometry.clone(), material: item.material.clone(), is_repainted: false };
            (item.id.clone(), State { local: item.local, drawn, camera_or_light: item.camera_or_light.clone() })
        });
        self.items.record(frame, states);
        for item in &now.items {
            if self.items.index_of(&item.id) == Some(self.names.len()) {
                self.names.push(item.name.clone());
                self.parents.push(item.parent.and_then(|parent| self.items.index_of(&now.items[parent].id)));
            }
        }
    }

    /// An item and those above it.
    pub fn upward(&self, item: Option<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(item, |&own| self.parents[own])
    }

    /// Where an item stands in one that is above it, or in the world.
    pub fn matrix_within(&self, item: Option<usize>, holder: Option<usize>, frame: i32) -> DAffine3 {
        let between = self.upward(item).take_while(|&own| Some(own) != holder);
        between.fold(DAffine3::IDENTITY, |inner, own| self.items.members[own].states.at(frame).local * inner)
    }
}
