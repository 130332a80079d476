//! Skinned and morphed objects as files have them: at rest, with joints, weights and offsets on their vertices.
//!
//! The mesh at rest is what a scratch copy of the scene draws with its skins in their rest pose and its morphs off.

use super::soft_bodies::is_soft;
use glam::{DAffine3, Vec3};
use nestwire_graph::{
    Attribute, Binding, Domain, Error, EvaluatedNode, EvaluatedScene, Geometry, Mesh, Node, Result, Scene, Type,
};
use nestwire_nodes::rigging::Target;
use nestwire_nodes::rigging::skinning::{Blending, Influences};
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::RangeInclusive;
use std::sync::Arc;

#[derive(Default)]
pub struct Rig {
    /// At rest, and without the attributes that `columns` was made from.
    pub mesh: Mesh,
    pub columns: RigColumns,
    /// The id of each, and its inverse bind matrix.
    pub joints: Vec<(Arc<str>, DAffine3)>,
    pub morphs: Vec<Arc<str>>,
    pub targets: Vec<Target>,
    /// If there is a target for each frame, the first of those.
    pub first_frame: Option<f64>,
    /// Whether anything but its bones and its targets changes it over time.
    pub changes_at_rest: bool,
    /// Its Skin, if that blends dual quaternions.
    pub dual_quaternion_skin: Option<Arc<str>>,
    /// A modifier above its Skin that acts otherwise on the mesh at rest, as a player has it, than on the posed one.
    pub pose_dependent_modifier: Option<Arc<str>>,
}

/// What a file keeps on the vertices of a rigged mesh. Each column has a value for each point.
#[derive(Default)]
pub struct RigColumns {
    /// The strongest influences come first.
    pub influences: Vec<InfluenceSet>,
    /// One for each of the rig's targets.
    pub targets: Vec<TargetOffsets>,
}

/// Four joints for each point, and their weights.
pub struct InfluenceSet {
    pub joints: Vec<[u16; 4]>,
    pub weights: Vec<[f32; 4]>,
}

/// What one morph target adds at the weight 1. Each attribute is three wide, and on points.
pub struct TargetOffsets {
    pub position: Attribute,
    pub normal: Option<Attribute>,
    pub tangent: Option<Attribute>,
}

/// By the id of the object.
#[derive(Default)]
pub struct Rigs(pub FxHashMap<Arc<str>, Rig>);

/// The ids of the enabled skins and morphs above an object that draws something, nearest first.
#[derive(Default)]
struct Deformers {
    skins: Vec<Arc<str>>,
    morphs: Vec<Arc<str>>,
}

impl Deformers {
    fn above(scene: &mut Scene, item: &EvaluatedNode) -> Result<Self> {
        let mut found = Self::default();
        let Some(object) = scene.by_id(&item.id) else { return Ok(found) };
        if item.geometry.is_empty() {
            return Ok(found);
        }
        for id in Vec::from_iter(object.holders().filter(|node| is_deformer(*node)).map(Node::shared_id)) {
            if scene.get(&id, "enabled")? != true.into() {
                continue;
            }
            if scene.node(&id)?.is_skin() {
                found.skins.push(id);
            } else {
                found.morphs.push(id);
            }
        }
        Ok(found)
    }
}

fn is_morph(node: Node) -> bool {
    node.kind().is("Morph")
}

fn is_deformer(node: Node) -> bool {
    node.is_skin() || is_morph(node)
}

fn has_deformers(scene: &Scene) -> bool {
    scene.root().own_nodes().any(is_deformer)
}

fn targets_of(scene: &mut Scene, morphs: &[Arc<str>]) -> Result<Vec<Target>> {
    let mut targets = Vec::new();
    for morph in morphs {
        targets.extend(scene.get(morph, "targets")?.to::<Vec<Target>>().unwrap_or_default());
    }
    Ok(targets)
}

/// The attributes that hold a target's offsets of positions, normals and tangents.
fn offset_names(target: &Target) -> [String; 3] {
    let name = target.name.trim();
    [name.into(), Target::attribute_for(name, Attribute::NORMAL), Target::attribute_for(name, Attribute::TANGENT)]
}

pub fn offsets_between(from: &[Vec3], to: &[Vec3]) -> Result<Attribute> {
    let offsets = Vec::from_iter(from.iter().zip(to).map(|(from, to)| (to - from).to_array())).into_flattened();
    if !offsets.iter().all(|number| number.is_finite()) {
        return Err(Error::refused("a morph target moves a point too far for this format's numbers"));
    }
    Ok(Attribute::new(Domain::Point, 3, offsets))
}

/// Takes the weights and the offsets off meshes that go out as they are posed: all but those of `rigs`.
pub fn strip(scene: &mut Scene, still: &mut EvaluatedScene, rigs: &Rigs) -> Result<()> {
    if !has_deformers(scene) {
        return Ok(());
    }
    for item in
        still.items.iter_mut().filter(|item| item.geometry.counts().objects == 1 && !rigs.0.contains_key(&item.id))
    {
        let Deformers { skins, morphs } = Deformers::above(scene, item)?;
        let mut names = Vec::from_iter(targets_of(scene, &morphs)?.iter().flat_map(offset_names));
        for skin in &skins {
            names.extend(scene.bindings(skin)?.into_iter().map(|binding| binding.group));
        }
        if names.is_empty() {
            continue;
        }
        let mut mesh = item.geometry.realize(still.limit)?;
        for name in &names {
            mesh.remove_attribute(name);
        }
        item.geometry = mesh.into();
    }
    Ok(())
}

impl Rigs {
    pub fn of(scene: &mut Scene, still: &EvaluatedScene, frames: RangeInclusive<i32>) -> Result<Self> {
        let mut rigs = Self::default();
        if !has_deformers(scene) {
            return Ok(rigs);
        }
        let mut resting = at_rest(scene)?;
        for item in &still.items {
            if let Some(rig) = Rig::of(scene, &mut resting, still, item)? {
                rigs.0.insert(item.id.clone(), rig);
            }
        }
        if resting.is_animated()? {
            rigs.find_changes(&mut resting, frames)?;
        }
        Ok(rigs)
    }

    fn find_changes(&mut self, resting: &mut Scene, frames: RangeInclusive<i32>) -> Result<()> {
        let mut seen = FxHashMap::default();
        resting.visit(frames.map(f64::from), |scene| {
            let evaluated = EvaluatedScene::of(scene)?;
            for item in &evaluated.items {
                let Some(rig) = self.0.get_mut(&item.id) else { continue };
                let skin = scene.node(&item.id)?.holders().find(|above| above.is_skin() && !rig.joints.is_empty());
                let in_skin = skin.map(|skin| matrix_within(&evaluated, item, skin.id()));
                let now = (item.geometry.clone(), item.material.clone(), in_skin);
                rig.changes_at_rest |= *seen.entry(item.id.clone()).or_insert_with(|| now.clone()) != now;
            }
            Ok(())
        })
    }

    /// Puts the meshes at rest in place of the posed ones.
    pub fn put_at_rest(&self, still: &mut EvaluatedScene) {
        for item in &mut still.items {
            if let Some(rig) = self.0.get(&item.id) {
                item.geometry = rig.mesh.clone().into();
            }
        }
    }
}

pub fn drawn(scene: &mut Scene, object: &str) -> Result<Geometry> {
    Ok(EvaluatedScene::of_node(scene, object)?.items.pop().map(|item| item.geometry).unwrap_or_default())
}

/// From locals, since the world may be collapsed.
fn matrix_within(evaluated: &EvaluatedScene, item: &EvaluatedNode, holder: &str) -> DAffine3 {
    let upward = std::iter::successors(Some(item), |item| evaluated.items.get(item.parent?));
    upward.take_while(|item| *item.id != *holder).fold(DAffine3::IDENTITY, |inner, item| item.local * inner)
}

fn at_rest(scene: &Scene) -> Result<Scene> {
    let mut resting = scene.scratch_copy();
    resting.edit(|edit| {
        for node in scene.root().own_nodes() {
            if node.is_skin() {
                edit.disconnect(node.id(), "rest_pose")?;
                edit.set(node.id(), "rest_pose", true)?;
            } else if is_morph(node) {
                edit.disconnect(node.id(), "enabled")?;
                edit.set(node.id(), "enabled", false)?;
            }
        }
        Ok(())
    })?;
    Ok(resting)
}

/// A field may read positions or normals, and those are others at rest.
fn takes_field(scene: &Scene, node: Node) -> bool {
    let mut wires =
        node.inputs().filter(|input| input.value_type != Type::Object).flat_map(|input| input.wires).peekable();
    if wires.peek().is_none() {
        return false;
    }
    let fields = FxHashSet::from_iter(scene.field_outputs());
    wires.any(|wire| scene.by_id(wire.node).is_some_and(|source| fields.contains(&(source.key(), wire.output))))
}

impl Rig {
    /// `None` for an object that goes out as it is posed.
    fn of(
        scene: &mut Scene,
        resting: &mut Scene,
        still: &EvaluatedScene,
        item: &EvaluatedNode,
    ) -> Result<Option<Self>> {
        let Deformers { skins, morphs } = Deformers::above(scene, item)?;
        if skins.is_empty() && morphs.is_empty() || is_soft(scene, &item.id)? {
            return Ok(None);
        }
        let geometry = drawn(resting, &item.id)?;
        let has = |name: &str, width| geometry.distinct_meshes().any(|mesh| mesh.attribute(name, width).is_some());
        let mut acting = Vec::new();
        for skin in &skins {
            let bindings = scene.bindings(skin)?;
            if bindings.iter().any(|binding| has(&binding.group, 1)) {
                acting.push((skin, bindings));
            }
        }
        let targets = targets_of(scene, &morphs)?;
        let is_morphed = targets.iter().any(|target| has(target.name.trim(), 3));
        // A file has one skin on a mesh.
        if acting.len() > 1 || acting.is_empty() && !is_morphed {
            return Ok(None);
        }
        let mut rig = Self { mesh: geometry.realize(still.limit)?, ..Self::default() };
        if let Some((skin, bindings)) = acting.pop() {
            rig.note_how_it_bends(scene, skin)?;
            rig.add_joints(&item.id, &bindings, matrix_within(still, item, skin));
        }
        if is_morphed {
            rig.morphs = morphs;
            rig.targets = targets;
            rig.measure_targets(resting, &item.id)?;
            rig.take_target_offsets();
        }
        Ok(Some(rig))
    }

    fn note_how_it_bends(&mut self, scene: &mut Scene, skin: &Arc<str>) -> Result<()> {
        if scene.get(skin, "blending")? != Blending::Linear.into() {
            self.dual_quaternion_skin = Some(skin.clone());
        }
        let sees_pose = |above: &Node| above.kind().is_pose_dependent() || takes_field(scene, *above);
        self.pose_dependent_modifier = scene.node(skin)?.holders().find(sees_pose).map(Node::shared_id);
        Ok(())
    }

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
        let Some(target) = scene.by_id(target) else { return false };
        target.readers().any(|(morph, ..)| self.morphs.contains(&morph.shared_id()))
    }

    /// A modifier above the Morph may turn or mirror the offsets, so they are taken from what each target does.
    fn measure_targets(&mut self, resting: &mut Scene, object: &str) -> Result<()> {
        let reshapes = |above: Node| above.kind().is_modifier() && !above.is_placed() && !is_morph(above);
        let Some(morph) = self.morphs.first() else { return Ok(()) };
        if !resting.node(morph)?.holders().any(reshapes) {
            return Ok(());
        }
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
                let offsets = offsets_between(self.mesh.positions(), morphed.positions())?;
                self.mesh.set_attribute(target.name.trim(), offsets)?;
            }
        }
        Ok(())
    }

    /// Moves the weights of those bones from the mesh to the columns.
    fn add_joints(&mut self, object: &Arc<str>, bindings: &[Binding], in_skin: DAffine3) {
        let groups = Vec::from_iter(bindings.iter().map(|binding| self.mesh.group(&binding.group).cloned()));
        for binding in bindings {
            self.mesh.remove_attribute(&binding.group);
            self.joints.push((binding.bone.as_str().into(), binding.rest.inverse() * in_skin));
        }
        let count = self.mesh.positions().len();
        let influences = Influences::new(&groups, count);
        let sets = &mut self.columns.influences;
        let mut of_point = Vec::new();
        for point in 0..count {
            of_point.clear();
            of_point.extend(influences.of_point(point));
            of_point.sort_by(|a, b| b.1.total_cmp(&a.1));
            for (rank, &(joint, weight)) in of_point.iter().enumerate() {
                if rank / 4 == sets.len() {
                    sets.push(InfluenceSet { joints: vec![[0; 4]; count], weights: vec![[0.0; 4]; count] });
                }
                sets[rank / 4].joints[point][rank % 4] = joint as u16;
                sets[rank / 4].weights[point][rank % 4] = weight;
                // Points without weights stay put, so the object itself is their joint.
                if joint == self.joints.len() {
                    self.joints.push((object.clone(), DAffine3::IDENTITY));
                }
            }
        }
    }

    /// Moves the offsets of each target from the mesh to the columns.
    fn take_target_offsets(&mut self) {
        let source = self.mesh.clone();
        for target in &self.targets {
            let [position, normal, tangent] = offset_names(target).map(|name| {
                self.mesh.remove_attribute(&name);
                source.attribute(&name, 3).map(|offsets| source.converted(offsets, Domain::Point))
            });
            let position =
                position.unwrap_or_else(|| Attribute::new(Domain::Point, 3, vec![0.0; 3 * source.positions().len()]));
            self.columns.targets.push(TargetOffsets { position, normal, tangent });
        }
    }
}
