//! Skinned and morphed objects as glTF has them: at rest, with joints, weights and offsets on their vertices.

use super::soft_bodies::is_soft;
use crate::library::rigging::Target;
use crate::mesh::skinning::{Blending, Influences};
use crate::mesh::store;
use glam::DAffine3;

use nestwire_graph::{Attribute, Binding, Domain, Geometry, Item, Mesh, Node, Picture, Result, Scene};
use rustc_hash::FxHashMap;
use std::ops::RangeInclusive;
use std::sync::Arc;

/// In front of the names of the attributes that are glTF's own. No typed name has it.
pub const OWN: char = '\0';

#[derive(Default)]
pub struct Rig {
    pub mesh: Mesh,
    /// The id of each, and its inverse bind matrix.
    pub joints: Vec<(Arc<str>, DAffine3)>,
    morphs: Vec<Arc<str>>,
    pub targets: Vec<Target>,
    /// If there is a target for each frame, the first of those.
    pub first_frame: Option<f64>,
    /// Whether anything but its bones and its targets changes it over time.
    pub changes_at_rest: bool,
}

/// By the id of the object.
#[derive(Default)]
pub struct Rigs(pub FxHashMap<Arc<str>, Rig>);

fn is_morph(node: Node) -> bool {
    node.kind().is("Morph")
}

/// The enabled skins and morphs above an object that draws something, nearest first.
fn deformers(scene: &mut Scene, item: &Item) -> Result<[Vec<Arc<str>>; 2]> {
    let above = scene.by_id(&item.id).filter(|_| !item.geometry.is_empty()).into_iter().flat_map(Node::holders);
    let above = Vec::from_iter(
        above.filter(|node| node.is_skin() || is_morph(*node)).map(|node| (node.shared_id(), node.is_skin())),
    );
    let mut found = [Vec::new(), Vec::new()];
    for (id, is_skin) in above {
        if scene.get(&id, "enabled")? == true.into() {
            found[usize::from(!is_skin)].push(id);
        }
    }
    Ok(found)
}

fn targets_of(scene: &mut Scene, morphs: &[Arc<str>]) -> Result<Vec<Target>> {
    let each = morphs.iter().map(|morph| Ok(scene.get(morph, "targets")?.to::<Vec<Target>>().unwrap_or_default()));
    Ok(each.collect::<Result<Vec<_>>>()?.concat())
}

fn has_deformers(scene: &Scene) -> bool {
    scene.root().own_nodes().any(|node| node.is_skin() || is_morph(node))
}

/// The offsets of a target, each with its semantic.
fn parts_of(target: &Target) -> [(String, &'static str); 3] {
    let name = target.name.trim();
    [
        (name.into(), "POSITION"),
        (Target::attribute_for(name, Attribute::NORMAL), "NORMAL"),
        (Target::attribute_for(name, Attribute::TANGENT), "TANGENT"),
    ]
}

/// Takes the weights and the offsets off meshes that go out as they are posed.
pub fn strip(scene: &mut Scene, picture: &mut Picture) -> Result<()> {
    let has_deformers = has_deformers(scene);
    for item in picture.items.iter_mut().filter(|item| has_deformers && item.geometry.counts().objects == 1) {
        let [skins, morphs] = deformers(scene, item)?;
        let mut names = Vec::from_iter(targets_of(scene, &morphs)?.iter().flat_map(parts_of).map(|(name, _)| name));
        for skin in &skins {
            names.extend(scene.bindings(skin)?.into_iter().map(|binding| binding.group));
        }
        if !names.is_empty() {
            let mut mesh = item.geometry.realize(picture.limit)?;
            names.iter().for_each(|name| mesh.remove_attribute(name));
            item.geometry = mesh.into();
        }
    }
    Ok(())
}

impl Rigs {
    pub fn of(
        scene: &mut Scene,
        still: &Picture,
        frames: RangeInclusive<i32>,
        warnings: &mut Vec<String>,
    ) -> Result<Self> {
        let mut rigs = Self::default();
        if !has_deformers(scene) {
            return Ok(rigs);
        }
        let mut resting = at_rest(scene)?;
        for item in &still.items {
            let [skins, morphs] = deformers(scene, item)?;
            if skins.is_empty() && morphs.is_empty() || is_soft(scene, &item.id)? {
                continue;
            }
            let geometry = drawn(&mut resting, &item.id)?;
            let has = |name: &str, width| geometry.distinct_meshes().any(|mesh| mesh.attribute(name, width).is_some());
            let mut acting = skins.iter().map(|skin| Ok((skin, scene.bindings(skin)?))).collect::<Result<Vec<_>>>()?;
            acting.retain(|(_, bindings)| bindings.iter().any(|binding| has(&binding.group, 1)));
            let mut targets = targets_of(scene, &morphs)?;
            let is_morphed = targets.iter().any(|target| has(target.name.trim(), 3));
            targets.retain(|_| is_morphed);
            // glTF has one skin on a mesh, so one that two deform goes out as it is posed.
            if acting.len() > 1 || acting.is_empty() && !is_morphed {
                continue;
            }
            let mut rig = Rig {
                mesh: geometry.realize(still.limit)?,
                joints: Vec::new(),
                morphs: if is_morphed { morphs } else { Vec::new() },
                targets,
                first_frame: None,
                changes_at_rest: false,
            };
            for (skin, bindings) in acting {
                if scene.get(skin, "blending")? != Blending::Linear.into() {
                    warnings
                        .push(format!("glTF blends linearly, so `{}` bends otherwise than under `{skin}`", item.id));
                }
                let above = scene
                    .node(skin)?
                    .holders()
                    .find(|above| ["Deform", "Copies"].contains(&above.kind().family()) || above.kind().is("Mirror"));
                warnings.extend(above.map(|above| {
                    format!("`{}` goes out as it acts at rest, so `{}` moves otherwise than here", above.id(), item.id)
                }));
                rig.add_joints(&item.id, &bindings, within(still, item, skin))?;
            }
            rig.measure_targets(&mut resting, &item.id)?;
            rig.add_targets()?;
            rigs.0.insert(item.id.clone(), rig);
        }
        if resting.is_animated()? {
            rigs.find_changes(&mut resting, frames)?;
        }
        Ok(rigs)
    }

    fn find_changes(&mut self, resting: &mut Scene, frames: RangeInclusive<i32>) -> Result<()> {
        let ([first, last], mut seen) = ([*frames.start(), *frames.end()].map(f64::from), FxHashMap::default());
        resting.visit([0.0, 0.38, 0.76, 1.0].map(|share| first + (last - first) * share), |scene| {
            let picture = Picture::of(scene)?;
            for item in &picture.items {
                let Some(rig) = self.0.get_mut(&item.id) else { continue };
                let skin = scene.node(&item.id)?.holders().find(|above| above.is_skin() && !rig.joints.is_empty());
                let now =
                    (item.geometry.clone(), item.material.clone(), skin.map(|skin| within(&picture, item, skin.id())));
                rig.changes_at_rest |= *seen.entry(item.id.clone()).or_insert_with(|| now.clone()) != now;
            }
            Ok(())
        })
    }

    /// Puts the meshes at rest in place of the posed ones.
    pub fn dress(&self, picture: &mut Picture) {
        for (rig, item) in picture.items.iter_mut().filter_map(|item| Some((self.0.get(&item.id)?, item))) {
            item.geometry = rig.mesh.clone().into();
        }
    }
}

pub fn drawn(scene: &mut Scene, object: &str) -> Result<Geometry> {
    Ok(Picture::of_node(scene, object)?.items.pop().map(|item| item.geometry).unwrap_or_default())
}

/// From locals, since the world may be collapsed.
fn within(picture: &Picture, item: &Item, holder: &str) -> DAffine3 {
    let upward = std::iter::successors(Some(item), |item| picture.items.get(item.parent?));
    upward.take_while(|item| *item.id != *holder).fold(DAffine3::IDENTITY, |inner, item| item.local * inner)
}

fn at_rest(scene: &Scene) -> Result<Scene> {
    let rests =
        |node: Node| node.is_skin().then_some(("rest_pose", true)).or(is_morph(node).then_some(("enabled", false)));
    let changes = Vec::from_iter(scene.root().own_nodes().filter_map(|node| Some((node.shared_id(), rests(node)?))));
    let mut resting = scene.scratch_copy();
    resting.edit(|edit| {
        changes
            .iter()
            .try_for_each(|(id, (input, value))| edit.disconnect(id, input).and_then(|()| edit.set(id, input, *value)))
    })?;
    Ok(resting)
}

impl Rig {
    /// The weight of each target now.
    pub fn weights(&self, scene: &mut Scene) -> Result<Vec<f64>> {
        if let Some(first) = self.first_frame {
            let along = (scene.frame() - first).clamp(0.0, self.targets.len() as f64 - 1.0);
            return Ok((0..self.targets.len()).map(|frame| (1.0 - (along - frame as f64).abs()).max(0.0)).collect());
        }
        let mut weights = Vec::from_iter(targets_of(scene, &self.morphs)?.iter().map(|target| target.weight));
        weights.resize(self.targets.len(), 0.0);
        Ok(weights)
    }

    pub fn is_morphed_by(&self, scene: &Scene, target: &str) -> bool {
        scene
            .by_id(target)
            .is_some_and(|target| target.readers().any(|(morph, ..)| self.morphs.contains(&morph.shared_id())))
    }

    /// A modifier above the Morph may turn or mirror the offsets, so they are taken from what each target does.
    fn measure_targets(&mut self, resting: &mut Scene, object: &str) -> Result<()> {
        let reshapes = |above: Node| above.kind().is_modifier() && !above.is_placed() && !is_morph(above);
        let Some(morph) =
            self.morphs.first().filter(|morph| resting.by_id(morph).is_some_and(|morph| morph.holders().any(reshapes)))
        else {
            return Ok(());
        };
        for target in &self.targets {
            let alone = vec![Target { name: target.name.clone(), weight: 1.0 }];
            resting.edit(|edit| {
                edit.disconnect(morph, "targets")?;
                edit.set(morph, "targets", alone)?;
                edit.set(morph, "enabled", true)
            })?;
            let morphed = drawn(resting, object)?.realize(resting.element_limit())?;
            resting.undo();
            if morphed.positions().len() == self.mesh.positions().len() {
                let offsets = morphed
                    .positions()
                    .iter()
                    .zip(self.mesh.positions())
                    .map(|(now, rest)| (now - rest).to_array())
                    .collect();
                store(&mut self.mesh, target.name.trim(), Domain::Point, offsets)?;
            }
        }
        Ok(())
    }

    /// Points without weights stay put, so the object itself is their joint.
    fn add_joints(&mut self, object: &Arc<str>, bindings: &[Binding], in_skin: DAffine3) -> Result<()> {
        let (groups, count) = (
            Vec::from_iter(bindings.iter().map(|binding| self.mesh.group(&binding.group).cloned())),
            self.mesh.positions().len(),
        );
        bindings.iter().for_each(|binding| self.mesh.remove_attribute(&binding.group));
        self.joints
            .extend(bindings.iter().map(|binding| (binding.bone.as_str().into(), binding.rest.inverse() * in_skin)));
        let influences = Influences::new(&groups, count);
        let sets = (0..count).map(|point| influences.of_point(point).count().div_ceil(4)).max().unwrap_or(0);
        let (mut joints, mut weights, mut own) =
            (vec![vec![[0.0; 4]; count]; sets], vec![vec![[0.0; 4]; count]; sets], Vec::new());
        for point in 0..count {
            own.splice(.., influences.of_point(point));
            own.sort_by(|a, b| b.1.total_cmp(&a.1));
            for (at, &(joint, weight)) in own.iter().enumerate() {
                (joints[at / 4][point][at % 4], weights[at / 4][point][at % 4]) = (joint as f32, weight);
                if joint == self.joints.len() {
                    self.joints.push((object.clone(), DAffine3::IDENTITY));
                }
            }
        }
        for (set, (joints, weights)) in joints.into_iter().zip(weights).enumerate() {
            store(&mut self.mesh, &format!("{OWN}JOINTS_{set}"), Domain::Point, joints)?;
            store(&mut self.mesh, &format!("{OWN}WEIGHTS_{set}"), Domain::Point, weights)?;
        }
        Ok(())
    }

    fn add_targets(&mut self) -> Result<()> {
        let source = self.mesh.clone();
        let none = || Attribute::new(Domain::Point, 3, vec![0.0; 3 * source.positions().len()]);
        for (index, (name, semantic)) in
            self.targets.iter().enumerate().flat_map(|(index, target)| parts_of(target).map(|part| (index, part)))
        {
            self.mesh.remove_attribute(&name);
            let offsets = source.attribute(&name, 3).map(|offsets| source.converted(offsets, Domain::Point));
            if let Some(offsets) = offsets.or_else(|| (semantic == "POSITION").then(none)) {
                self.mesh.set_attribute(&format!("{OWN}{index} {semantic}"), offsets)?;
            }
        }
        Ok(())
    }
}
