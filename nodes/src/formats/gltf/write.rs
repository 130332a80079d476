//! From a picture to glTF, with its hierarchy and with meshes shared.

use super::export::Export;
use super::extras::Extras;
use super::motion::{Address, Motion};
use super::rigs::Rig;
use super::write_animation::{Animation, Parts};
use super::write_mesh::PrimitiveData;
use super::{BINARY_CHUNK, GLB_MAGIC, JSON_CHUNK};
use crate::library::notes::Owner;
use base64::prelude::{BASE64_STANDARD, Engine};
use glam::{DAffine3, DQuat, DVec3};
use nestwire_graph::geometry::{Copies, MeshIdentity};
use nestwire_graph::{Camera, Error, Fixture, Image, Item, Light, LightShape, MaterialList, Projection, Result};
use rustc_hash::FxHashMap;
use serde_json::{Value as Json, json};
use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::sync::Arc;

const LIGHTS: &str = "KHR_lights_punctual";

/// A node's matrices in each clip in which it moves, with that clip and its index.
type Tracks<'a> = [((usize, &'a Motion), &'a [DAffine3])];

/// A mesh with the material of each primitive, and its extras.
type MeshKey = (MeshIdentity, Vec<Option<usize>>, Option<Json>);

#[derive(Default)]
pub struct Writer {
    /// The top-level arrays by name, each object already as text, which takes far less memory than a tree.
    arrays: BTreeMap<&'static str, Vec<String>>,
    /// Each node as text, and its children.
    nodes: Vec<(String, Vec<usize>)>,
    lights: Vec<Json>,
    binary: Vec<u8>,
    roots: Vec<usize>,
    pub extensions: BTreeSet<String>,
    pub primitives: FxHashMap<MeshIdentity, Vec<PrimitiveData>>,
    pub meshes: FxHashMap<MeshKey, usize>,
    pub materials: MaterialList,
    pub images: Vec<Image>,
    pub animations: Vec<Animation>,
    /// The objects whose skins are written once all joints have their nodes.
    skinned: Vec<Arc<str>>,
    /// The accessor of each list of key times, by their bits.
    pub times: FxHashMap<Vec<u32>, usize>,
}

/// One `.gltf` file, with its buffer inside.
pub fn write_text(export: &Export, out: &mut dyn Write) -> Result<()> {
    let writer = Writer::of(export);
    let uri = format!("data:application/octet-stream;base64,{}", BASE64_STANDARD.encode(&writer.binary));
    Ok(out.write_all(writer.text(json!({ "uri": uri }), &export.extras).as_bytes())?)
}

pub fn write_binary(export: &Export, out: &mut dyn Write) -> Result<()> {
    let writer = Writer::of(export);
    let (mut text, binary) = (writer.text(json!({}), &export.extras).into_bytes(), writer.binary);
    text.resize(text.len().next_multiple_of(4), b' ');
    let chunks = [(JSON_CHUNK, text), (BINARY_CHUNK, binary)];
    let chunks = || chunks.iter().filter(|(_, bytes)| !bytes.is_empty());
    let length = u32::try_from(12 + chunks().map(|(_, bytes)| 8 + bytes.len()).sum::<usize>());
    let length = length.map_err(|_| Error::new(nestwire_graph::ErrorKind::Limit, "a GLB holds 4 GB at most"))?;
    out.write_all([*GLB_MAGIC, 2u32.to_le_bytes(), length.to_le_bytes()].as_flattened())?;
    for (name, bytes) in chunks() {
        out.write_all([(bytes.len() as u32).to_le_bytes(), **name].as_flattened())?;
        out.write_all(bytes)?;
    }
    Ok(())
}

impl Writer {
    fn of(export @ Export { picture, motions, .. }: &Export) -> Self {
        let (mut writer, mut nodes) = (Self::default(), Vec::new());
        writer.animations.resize_with(motions.len(), Animation::default);
        for item in &picture.items {
            nodes.push(writer.item_with_parts(item, export, item.parent.map(|parent| nodes[parent])));
        }
        writer.add_skins(export, &nodes);
        let with_children = |(mut node, children): (String, Vec<usize>)| {
            if !children.is_empty() {
                node.insert_str(node.len() - 1, &format!(r#","children":{}"#, json!(children)));
            }
            node
        };
        let nodes = Vec::from_iter(std::mem::take(&mut writer.nodes).into_iter().map(with_children));
        writer.arrays.extend((!nodes.is_empty()).then_some(("nodes", nodes)));
        for (Animation { channels, samplers }, motion) in
            writer.animations.iter().zip(motions).filter(|(own, _)| !own.channels.is_empty())
        {
            let (name, [channels, samplers]) = (json!(motion.name), [channels, samplers].map(|list| list.join(",\n")));
            let animation = format!(r#"{{"name":{name},"channels":[{channels}],"samplers":[{samplers}]}}"#);
            writer.arrays.entry("animations").or_default().push(animation);
        }
        writer
    }

    /// `nodes` has the node of each item.
    fn add_skins(&mut self, Export { picture, rigs, .. }: &Export, nodes: &[usize]) {
        let skinned = std::mem::take(&mut self.skinned);
        let items =
            FxHashMap::from_iter(picture.items.iter().map(|item| &item.id).zip(0..).filter(|_| !skinned.is_empty()));
        let top_of = |item: usize| std::iter::successors(Some(item), |&item| picture.items[item].parent).last();
        let mut needs_root = false;
        for Rig { joints, .. } in skinned.iter().map(|id| &rigs.0[id]) {
            needs_root |= joints.iter().any(|(id, _)| top_of(items[id]) != top_of(items[&joints[0].0]));
            let inverses = Vec::from_iter(
                joints.iter().flat_map(|(_, inverse)| glam::DMat4::from(*inverse).as_mat4().to_cols_array()),
            );
            let joints = Json::from_iter(joints.iter().map(|(id, _)| nodes[items[id]]));
            let skin = json!({ "joints": joints, "inverseBindMatrices": self.floats(&inverses, 16, None, false) });
            self.push("skins", skin);
        }
        // The joints of a skin must have a common root.
        if needs_root {
            self.nodes.push((json!({ "name": "root" }).to_string(), std::mem::take(&mut self.roots)));
            self.roots.push(self.nodes.len() - 1);
        }
    }

    /// An instance gets a node for each object in its module, so that those can move.
    fn item_with_parts(&mut self, item: &Item, export: &Export, parent: Option<usize>) -> usize {
        let mut waiting = Vec::new();
        let mut add = |item: &Item, holder: Address, parent, waiting: &mut Vec<_>| {
            let (address, parts) = (holder.of(item), item.parts());
            let clips = export.motions.iter().enumerate();
            let tracks =
                Vec::from_iter(clips.clone().filter_map(|clip| Some((clip, &clip.1.tracks.get(&address)?[..]))));
            let rig = export.rigs.0.get(&item.id).filter(|_| holder == Address::default());
            let node = self.item(item, !parts.is_empty(), (rig, &export.extras), &tracks, parent);
            for (clip, rig, samples) in clips.filter_map(|clip| Some((clip, rig?, clip.1.weights.get(&item.id)?))) {
                self.animate_weights(
                    clip,
                    (&item.id, node),
                    &Vec::from_iter(rig.targets.iter().map(|target| target.weight)),
                    samples,
                );
            }
            waiting.extend(parts.into_iter().rev().map(|part| (part, address, node)));
            node
        };
        let own = add(item, Address::default(), parent, &mut waiting);
        while let Some((part, holder, parent)) = waiting.pop() {
            add(&part, holder, Some(parent), &mut waiting);
        }
        own
    }

    /// The JSON, one object a line. glTF forbids empty arrays, so those are left out.
    fn text(&self, mut buffer: Json, extras: &Extras) -> String {
        buffer["byteLength"] = self.binary.len().into();
        let mut scene = if self.roots.is_empty() { json!({}) } else { json!({ "nodes": self.roots }) };
        let (mut asset, whole) = (json!({ "version": "2.0", "generator": "Nestwire" }), Arc::default());
        [Owner::Asset, Owner::Copyright].into_iter().for_each(|of| extras.add_to(&mut asset, of, &whole));
        extras.add_to(&mut scene, Owner::Scene, &whole);
        let members = [
            ("asset", true, asset),
            ("extras", extras.get(Owner::File, &whole).is_some(), json!(extras.get(Owner::File, &whole))),
            ("extensionsUsed", !self.extensions.is_empty(), json!(self.extensions)),
            ("extensions", !self.lights.is_empty(), json!({ LIGHTS: { "lights": self.lights } })),
            ("scene", true, json!(0)),
            ("scenes", true, json!([scene])),
            ("buffers", !self.binary.is_empty(), json!([buffer])),
        ];
        let single =
            members.iter().filter(|(_, is_there, _)| *is_there).map(|(name, _, json)| format!("\"{name}\":{json}"));
        let arrays = self.arrays.iter().map(|(name, objects)| format!("\"{name}\":[\n{}]", objects.join(",\n")));
        format!("{{{}}}\n", single.chain(arrays).collect::<Vec<_>>().join(",\n"))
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

    pub fn view(&mut self, bytes: &[u8], target: Option<u32>) -> usize {
        let mut view = json!({ "buffer": 0, "byteOffset": self.binary.len(), "byteLength": bytes.len() });
        if let Some(target) = target {
            view["target"] = target.into();
        }
        self.binary.extend_from_slice(bytes);
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.push("bufferViews", view)
    }

    /// Returns the node that stands in the item's own space.
    fn item(
        &mut self,
        item: &Item,
        has_parts: bool,
        (rig, extras): (Option<&Rig>, &Extras),
        tracks: &Tracks,
        parent: Option<usize>,
    ) -> usize {
        let mut node = json!({ "name": *item.name });
        extras.add_to(&mut node, Owner::Node, &item.id);
        match &item.fixture {
            Some(Fixture::Camera(lens)) => node["camera"] = self.push("cameras", camera(lens)).into(),
            Some(Fixture::Light(lamp)) => {
                self.extensions.insert(LIGHTS.into());
                node["extensions"][LIGHTS]["light"] = self.lights.len().into();
                self.lights.push(light(lamp));
            }
            None => {}
        }
        let copies = (!has_parts).then(|| Copies::new(&item.geometry, DAffine3::IDENTITY, item.material.as_ref()));
        let mut copies = copies.into_iter().flatten().peekable();
        if let Some(copy) = copies.next_if(|copy| copy.matrix == DAffine3::IDENTITY) {
            let targets = rig.map_or(&[][..], |rig| &rig.targets);
            node["mesh"] = self.mesh(&copy, &item.name, targets, extras.get(Owner::Mesh, &item.id)).into();
            if !targets.is_empty() {
                node["weights"] = targets.iter().map(|target| target.weight).collect();
            }
            if rig.is_some_and(|rig| !rig.joints.is_empty()) {
                node["skin"] = self.skinned.len().into();
                self.skinned.push(item.id.clone());
            }
        }
        let own = self.place(node, (&item.id, &item.local), tracks, parent);
        for copy in copies {
            let name = copy.node.unwrap_or(&item.name);
            let node = json!({ "name": name, "mesh": self.mesh(&copy, name, &[], extras.get(Owner::Mesh, &item.id)) });
            self.place(node, (&item.id, &copy.matrix), &[], Some(own));
        }
        own
    }

    /// Adds a node under that matrix. A sheared one gets another node around it.
    fn place(
        &mut self,
        mut node: Json,
        (id, matrix): (&Arc<str>, &DAffine3),
        tracks: &Tracks,
        parent: Option<usize>,
    ) -> usize {
        let (still, moving) = (Parts::of(matrix), Vec::from_iter(tracks.iter().map(|(_, track)| Parts::along(track))));
        let pose = |node: &mut Json, translation: DVec3, rotation: DQuat, scale: DVec3| {
            let parts = [
                ("translation", translation != DVec3::ZERO, json!(translation.to_array())),
                ("rotation", rotation != DQuat::IDENTITY, json!(rotation.to_array().map(|part| part.clamp(-1.0, 1.0)))),
                ("scale", scale != DVec3::ONE, json!(scale.to_array())),
            ];
            parts.into_iter().filter(|part| part.1).for_each(|(name, _, numbers)| node[name] = numbers);
        };
        let nodes = if moving.iter().flatten().chain([&still]).any(|parts| parts.inner.is_some()) {
            let mut outer = json!({ "name": format!("{} shear", node["name"].as_str().unwrap_or_default()) });
            pose(&mut outer, still.translation, still.rotation, still.scale);
            pose(&mut node, DVec3::ZERO, still.inner.unwrap_or_default(), DVec3::ONE);
            let outer = self.add_node(outer, parent);
            [outer, self.add_node(node, Some(outer))]
        } else {
            pose(&mut node, still.translation, still.rotation, still.scale);
            [self.add_node(node, parent); 2]
        };
        tracks.iter().zip(&moving).for_each(|((clip, _), moving)| self.animate(*clip, (id, nodes), &still, moving));
        nodes[1]
    }

    fn add_node(&mut self, node: Json, parent: Option<usize>) -> usize {
        let index = self.nodes.len();
        self.nodes.push((node.to_string(), Vec::new()));
        parent.map_or(&mut self.roots, |parent| &mut self.nodes[parent].1).push(index);
        index
    }
}

fn camera(camera: &Camera) -> Json {
    if camera.projection == Projection::Orthographic {
        let (ymag, zfar) = (camera.height / 2.0, if camera.far > 0.0 { camera.far } else { camera.near + 1e6 });
        let xmag = if camera.aspect > 0.0 { ymag * camera.aspect } else { ymag };
        return json!({
            "type": "orthographic",
            "orthographic": { "xmag": xmag, "ymag": ymag, "znear": camera.near, "zfar": zfar },
        });
    }
    let znear = if camera.near > 0.0 { camera.near } else { 1e-6 };
    let mut lens = json!({ "yfov": camera.fov.to_radians(), "znear": znear });
    for (name, number, least) in [("aspectRatio", camera.aspect, 0.0), ("zfar", camera.far, znear)] {
        if number > least {
            lens[name] = number.into();
        }
    }
    json!({ "type": "perspective", "perspective": lens })
}

fn light(light: &Light) -> Json {
    let mut lamp = json!({ "type": "point", "color": light.color.0[..3], "intensity": light.intensity });
    match light.shape {
        LightShape::Sun => lamp["type"] = "directional".into(),
        _ if light.range > 0.0 => lamp["range"] = light.range.into(),
        _ => {}
    }
    if light.shape == LightShape::Spot {
        let inner = light.inner_angle.min(light.outer_angle * 0.999);
        lamp["type"] = "spot".into();
        lamp["spot"] =
            json!({ "innerConeAngle": inner.to_radians(), "outerConeAngle": light.outer_angle.to_radians() });
    }
    lamp
}
