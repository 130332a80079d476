//! From an evaluated scene to glTF, with its hierarchy and with meshes shared.

use super::buffer::{Buffer, MESHOPT};
use super::export::Export;
use super::motion::Address;
use super::quantize::Grid;
use super::write_animation::{Animation, NodePair, Trs};
use super::write_copies::Holder;
use super::write_mesh::MeshCache;
use super::{BINARY_CHUNK, GLB_MAGIC, JSON_CHUNK};
use crate::outgoing::rigs::Rig;
use base64::prelude::{BASE64_STANDARD, Engine};
use glam::{DAffine3, DMat4, DQuat, DVec3};
use nestwire_graph::geometry::{Copies, MeshCopy};
use nestwire_graph::{
    Camera, CameraOrLight, Error, ErrorKind, EvaluatedNode, Image, Light, LightShape, MaterialList, Projection, Result,
    some_names,
};
use nestwire_nodes::objects::notes::Owner;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Value as Json, json};
use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::sync::Arc;

const LIGHTS: &str = "KHR_lights_punctual";

/// The matrices of a node in a clip in which it moves.
pub struct Track<'a> {
    pub clip: usize,
    pub matrices: Cow<'a, [DAffine3]>,
}

pub struct Writer<'a> {
    pub export: &'a Export,
    /// The top-level arrays by name, each object already as text, which takes far less memory than a tree.
    arrays: BTreeMap<&'static str, Vec<String>>,
    /// Each node as text, and its children.
    nodes: Vec<(String, Vec<usize>)>,
    lights: Vec<Json>,
    pub buffer: Buffer,
    roots: Vec<usize>,
    /// The ids of the items that hold others.
    holders: FxHashSet<&'a Arc<str>>,
    pub extensions: BTreeSet<String>,
    /// Those of them without which the file cannot be read.
    required: BTreeSet<&'static str>,
    /// The objects with copies that got a node each, although instancing was asked for.
    pub not_instanced: BTreeSet<Arc<str>>,
    pub meshes: MeshCache,
    pub materials: MaterialList,
    pub images: Vec<Image>,
    pub animations: Vec<Animation>,
    /// The rigs whose skins are written once all joints have their nodes.
    skinned: Vec<&'a Rig>,
    /// The accessor of each list of key times, by their bits.
    pub times: FxHashMap<Vec<u32>, usize>,
}

/// One `.gltf` file, with its buffer inside.
pub fn write_text(export: &Export, out: &mut dyn Write, warnings: &mut Vec<String>) -> Result<()> {
    let writer = Writer::of(export, warnings)?;
    let uri = format!("data:application/octet-stream;base64,{}", BASE64_STANDARD.encode(&writer.buffer.bytes));
    Ok(out.write_all(writer.text(json!({ "uri": uri })).as_bytes())?)
}

pub fn write_binary(export: &Export, out: &mut dyn Write, warnings: &mut Vec<String>) -> Result<()> {
    const VERSION: u32 = 2;
    const HEADER_BYTES: usize = 12;
    const CHUNK_HEADER_BYTES: usize = 8;
    let writer = Writer::of(export, warnings)?;
    let mut text = writer.text(json!({})).into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');
    let mut chunks = vec![(JSON_CHUNK, text)];
    if !writer.buffer.bytes.is_empty() {
        chunks.push((BINARY_CHUNK, writer.buffer.bytes));
    }
    let length = HEADER_BYTES + chunks.iter().map(|(_, bytes)| CHUNK_HEADER_BYTES + bytes.len()).sum::<usize>();
    let length = u32::try_from(length).map_err(|_| Error::new(ErrorKind::Limit, "a GLB holds 4 GB at most"))?;
    out.write_all([*GLB_MAGIC, VERSION.to_le_bytes(), length.to_le_bytes()].as_flattened())?;
    for (name, bytes) in chunks {
        out.write_all([(bytes.len() as u32).to_le_bytes(), *name].as_flattened())?;
        out.write_all(&bytes)?;
    }
    Ok(())
}

impl<'a> Writer<'a> {
    fn of(export: &'a Export, warnings: &mut Vec<String>) -> Result<Self> {
        let mut writer = Self {
            export,
            arrays: BTreeMap::new(),
            nodes: Vec::new(),
            lights: Vec::new(),
            buffer: Buffer::default(),
            required: BTreeSet::new(),
            not_instanced: BTreeSet::new(),
            roots: Vec::new(),
            holders: export.still.items.iter().filter_map(|item| Some(&export.still.items[item.parent?].id)).collect(),
            extensions: BTreeSet::new(),
            meshes: MeshCache::default(),
            materials: MaterialList::default(),
            images: Vec::new(),
            animations: export.motions.iter().map(|_| Animation::default()).collect(),
            skinned: Vec::new(),
            times: FxHashMap::default(),
        };
        let mut nodes = Vec::new();
        for (item, &is_left_out) in export.still.items.iter().zip(&export.is_left_out) {
            let parent = item.parent.and_then(|parent| nodes[parent]);
            nodes.push(if is_left_out { None } else { Some(writer.item_with_parts(item, parent)?) });
        }
        writer.add_skins(&nodes);
        writer.finish_nodes();
        writer.finish_animations();
        if let Some(names) = some_names(&writer.not_instanced) {
            warnings.push(format!("instances cannot move, shear or carry UVs, so such copies in {names} are nodes"));
        }
        Ok(writer)
    }

    fn finish_nodes(&mut self) {
        for (mut node, children) in std::mem::take(&mut self.nodes) {
            if !children.is_empty() {
                node.insert_str(node.len() - 1, &format!(r#","children":{}"#, json!(children)));
            }
            self.arrays.entry("nodes").or_default().push(node);
        }
    }

    fn finish_animations(&mut self) {
        for (animation, motion) in self.animations.iter().zip(&self.export.motions) {
            if animation.channels.is_empty() {
                continue;
            }
            let name = json!(motion.name);
            let channels = animation.channels.join(",\n");
            let samplers = animation.samplers.join(",\n");
            let text = format!(r#"{{"name":{name},"channels":[{channels}],"samplers":[{samplers}]}}"#);
            self.arrays.entry("animations").or_default().push(text);
        }
    }

    /// `nodes` has the node of each item. No joint is without one.
    fn add_skins(&mut self, nodes: &[Option<usize>]) {
        if self.skinned.is_empty() {
            return;
        }
        let items = &self.export.still.items;
        let indices = FxHashMap::from_iter(items.iter().map(|item| &item.id).zip(0..));
        let top_of = |item: usize| std::iter::successors(Some(item), |&item| items[item].parent).last();
        let mut needs_root = false;
        for Rig { joints, .. } in std::mem::take(&mut self.skinned) {
            needs_root |= joints.iter().any(|(id, _)| top_of(indices[id]) != top_of(indices[&joints[0].0]));
            let inverses = joints.iter().flat_map(|(_, inverse)| DMat4::from(*inverse).as_mat4().to_cols_array());
            let inverses = self.floats(&Vec::from_iter(inverses), 16, None, false);
            let joints = Json::from_iter(joints.iter().map(|(id, _)| nodes[indices[id]]));
            self.push("skins", json!({ "joints": joints, "inverseBindMatrices": inverses }));
        }
        // The joints of a skin must have a common root.
        if needs_root {
            self.nodes.push((json!({ "name": "root" }).to_string(), std::mem::take(&mut self.roots)));
            self.roots.push(self.nodes.len() - 1);
        }
    }

    /// An instance gets a node for each object in its module, so that those can move. Returns the item's own node.
    fn item_with_parts(&mut self, item: &EvaluatedNode, parent: Option<usize>) -> Result<usize> {
        let rig = self.export.rigs.0.get(&item.id);
        let address = Address::default().of(item);
        let parts = item.parts();
        let own = self.item(item, address, !parts.is_empty(), rig, parent)?;
        if let Some(rig) = rig {
            let weights = Vec::from_iter(rig.targets.iter().map(|target| target.weight));
            for clip in 0..self.export.motions.len() {
                self.animate_weights(clip, &item.id, own, &weights);
            }
        }
        let mut waiting = Vec::from_iter(parts.into_iter().rev().map(|part| (part, address, own)));
        while let Some((part, holder, parent)) = waiting.pop() {
            let address = holder.of(&part);
            let parts = part.parts();
            let node = self.item(&part, address, !parts.is_empty(), None, Some(parent))?;
            waiting.extend(parts.into_iter().rev().map(|part| (part, address, node)));
        }
        Ok(own)
    }

    /// The JSON, one object a line. glTF forbids empty arrays, so those are left out.
    fn text(&self, mut buffer: Json) -> String {
        let extras = &self.export.extras;
        let whole_file = Arc::default();
        let mut members = Vec::new();
        let mut add = |name: &str, json: Json| members.push(format!("\"{name}\":{json}"));

        let mut asset = json!({ "version": "2.0", "generator": "Nestwire" });
        extras.add_to(&mut asset, Owner::Asset, &whole_file);
        extras.add_to(&mut asset, Owner::Copyright, &whole_file);
        add("asset", asset);
        if let Some(extras) = extras.get(Owner::File, &whole_file) {
            add("extras", extras.clone());
        }
        if !self.extensions.is_empty() {
            add("extensionsUsed", json!(self.extensions));
        }
        if !self.required.is_empty() {
            add("extensionsRequired", json!(self.required));
        }
        if !self.lights.is_empty() {
            add("extensions", json!({ LIGHTS: { "lights": self.lights } }));
        }
        let mut scene = if self.roots.is_empty() { json!({}) } else { json!({ "nodes": self.roots }) };
        extras.add_to(&mut scene, Owner::Scene, &whole_file);
        add("scene", json!(0));
        add("scenes", json!([scene]));
        if !self.buffer.bytes.is_empty() {
            buffer["byteLength"] = self.buffer.bytes.len().into();
            let mut buffers = vec![buffer];
            if self.buffer.unpacked_length > 0 {
                let length = self.buffer.unpacked_length;
                buffers.push(json!({ "byteLength": length, "extensions": { MESHOPT: { "fallback": true } } }));
            }
            add("buffers", buffers.into());
        }
        for (name, objects) in &self.arrays {
            members.push(format!("\"{name}\":[\n{}]", objects.join(",\n")));
        }
        format!("{{{}}}\n", members.join(",\n"))
    }

    /// Appends to a top-level array, and returns the index.
    pub fn push(&mut self, array: &'static str, object: Json) -> usize {
        let array = self.arrays.entry(array).or_default();
        array.push(object.to_string());
        array.len() - 1
    }

    /// The same, unless an equal object is there already.
    pub fn intern(&mut self, array: &'static str, object: Json) -> usize {
        let text = object.to_string();
        let known = self.arrays.get(array).and_then(|array| array.iter().position(|known| *known == text));
        known.unwrap_or_else(|| self.push(array, object))
    }

    pub fn require(&mut self, extension: &'static str) {
        if self.required.insert(extension) {
            self.extensions.insert(extension.into());
        }
    }

    /// Returns the node that stands in the item's own space.
    fn item(
        &mut self,
        item: &EvaluatedNode,
        address: Address,
        has_parts: bool,
        rig: Option<&'a Rig>,
        parent: Option<usize>,
    ) -> Result<usize> {
        let Export { extras, labels, motions, .. } = self.export;
        // The id of a part may be that of a node in another file.
        let label = if address == Address::default().of(item) { labels.of_node(&item.id) } else { None };
        let mut node = json!({ "name": *item.name });
        extras.add_to(&mut node, Owner::Node, &item.id);
        match &item.camera_or_light {
            Some(CameraOrLight::Camera(lens)) => {
                node["camera"] = self.push("cameras", camera(lens, label.unwrap_or(&item.name))).into()
            }
            Some(CameraOrLight::Light(lamp)) => {
                self.extensions.insert(LIGHTS.into());
                node["extensions"][LIGHTS]["light"] = self.lights.len().into();
                self.lights.push(light(lamp, label.unwrap_or(&item.name)));
            }
            Some(CameraOrLight::Environment(_)) | None => {}
        }
        let mut tracks = Vec::new();
        for (clip, motion) in motions.iter().enumerate() {
            if let Some(matrices) = motion.tracks.get(&address) {
                tracks.push(Track { clip, matrices: matrices.into() });
            }
        }
        if has_parts {
            return Ok(self.place(node, &item.id, &item.local, &tracks, parent));
        }
        let mesh_extras = extras.get(Owner::Mesh, &item.id);
        let mut copies = Copies::new(&item.geometry, DAffine3::IDENTITY, item.material.as_ref()).enumerate().peekable();
        let is_alone = item.geometry.counts().objects == 1;
        // The scale of quantised positions must reach nothing else.
        let may_be_scaled = is_alone && tracks.is_empty() && !self.holders.contains(&item.id);
        let is_own = |(_, copy): &(usize, MeshCopy)| {
            copy.matrix == DAffine3::IDENTITY
                && (is_alone || !self.export.options.instancing)
                && (may_be_scaled || !self.quantizes_positions(copy, rig))
                && (rig.is_some() || self.tracks_of_copy(address, 0, copy).is_empty())
        };
        let mut local = item.local;
        if let Some((_, copy)) = copies.next_if(is_own) {
            node["mesh"] = self.mesh(&copy, &item.name, label, rig, mesh_extras)?.into();
            if self.quantizes_positions(&copy, rig) {
                local *= Grid::around(copy.mesh).matrix();
            }
            if let Some(rig) = rig {
                self.add_rig(&mut node, rig);
            }
        }
        let own = self.place(node, &item.id, &local, &tracks, parent);
        self.add_copies(Holder { item, address, node: own, label, mesh_extras }, copies)?;
        Ok(own)
    }

    fn add_rig(&mut self, node: &mut Json, rig: &'a Rig) {
        if !rig.targets.is_empty() {
            node["weights"] = rig.targets.iter().map(|target| target.weight).collect();
        }
        if !rig.joints.is_empty() {
            node["skin"] = self.skinned.len().into();
            self.skinned.push(rig);
        }
    }

    /// Adds a node under that matrix, and returns it. A sheared one gets another node around it.
    pub fn place(
        &mut self,
        mut node: Json,
        id: &Arc<str>,
        matrix: &DAffine3,
        tracks: &[Track],
        parent: Option<usize>,
    ) -> usize {
        let still = Trs::of(matrix);
        let moving = Vec::from_iter(tracks.iter().map(|track| Trs::along(&track.matrices)));
        let is_sheared = moving.iter().flatten().chain([&still]).any(|trs| trs.inner.is_some());
        let nodes = if is_sheared {
            let mut outer = json!({ "name": format!("{} shear", node["name"].as_str().unwrap_or_default()) });
            set_placement(&mut outer, still.translation, still.rotation, still.scale);
            set_placement(&mut node, DVec3::ZERO, still.inner.unwrap_or_default(), DVec3::ONE);
            let outer = self.add_node(outer, parent);
            NodePair { outer, inner: self.add_node(node, Some(outer)) }
        } else {
            set_placement(&mut node, still.translation, still.rotation, still.scale);
            let only = self.add_node(node, parent);
            NodePair { outer: only, inner: only }
        };
        for (track, moving) in tracks.iter().zip(&moving) {
            self.animate(track.clip, id, nodes, &still, moving);
        }
        nodes.inner
    }

    fn add_node(&mut self, node: Json, parent: Option<usize>) -> usize {
        let index = self.nodes.len();
        self.nodes.push((node.to_string(), Vec::new()));
        parent.map_or(&mut self.roots, |parent| &mut self.nodes[parent].1).push(index);
        index
    }
}

/// What is the default is left out.
fn set_placement(node: &mut Json, translation: DVec3, rotation: DQuat, scale: DVec3) {
    if translation != DVec3::ZERO {
        node["translation"] = json!(translation.to_array());
    }
    if rotation != DQuat::IDENTITY {
        node["rotation"] = json!(rotation.to_array().map(|part| part.clamp(-1.0, 1.0)));
    }
    if scale != DVec3::ONE {
        node["scale"] = json!(scale.to_array());
    }
}

fn camera(camera: &Camera, name: &str) -> Json {
    /// glTF demands a far plane of an orthographic camera, and a near plane above zero of one in perspective.
    const ENDLESS_DEPTH: f64 = 1e6;
    const NEAREST_PLANE: f64 = 1e-6;
    if camera.projection == Projection::Orthographic {
        let ymag = camera.height / 2.0;
        let zfar = if camera.far > 0.0 { camera.far } else { camera.near + ENDLESS_DEPTH };
        let xmag = if camera.aspect > 0.0 { ymag * camera.aspect } else { ymag };
        return json!({
            "name": name,
            "type": "orthographic",
            "orthographic": { "xmag": xmag, "ymag": ymag, "znear": camera.near, "zfar": zfar },
        });
    }
    let znear = if camera.near > 0.0 { camera.near } else { NEAREST_PLANE };
    let mut lens = json!({ "yfov": camera.fov.to_radians(), "znear": znear });
    if camera.aspect > 0.0 {
        lens["aspectRatio"] = camera.aspect.into();
    }
    if camera.far > znear {
        lens["zfar"] = camera.far.into();
    }
    json!({ "name": name, "type": "perspective", "perspective": lens })
}

fn light(light: &Light, name: &str) -> Json {
    let mut lamp = json!({ "name": name, "type": "point", "color": light.color.0[..3], "intensity": light.intensity });
    match light.shape {
        LightShape::Sun => lamp["type"] = "directional".into(),
        _ if light.range > 0.0 => lamp["range"] = light.range.into(),
        _ => {}
    }
    if light.shape == LightShape::Spot {
        // glTF demands that the inner cone be the narrower.
        let inner = light.inner_angle.min(light.outer_angle * 0.999);
        lamp["type"] = "spot".into();
        lamp["spot"] =
            json!({ "innerConeAngle": inner.to_radians(), "outerConeAngle": light.outer_angle.to_radians() });
    }
    lamp
}
