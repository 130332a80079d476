//! From glTF's hierarchy to nodes.

use super::FALLBACK_MATERIAL;
use super::document::{Document, item};
use super::read_mesh::Part;
use super::read_rig::RigIndex;
use super::schema;
use crate::model::placement::{pose, quaternion};
use crate::model::{Model, ModelNode};
use crate::side_file::SourceFile;
use glam::{DAffine3, DMat4};
use nestwire_graph::{Color, Error, Image, Result};
use nestwire_nodes::objects::notes::Owner;
use rustc_hash::FxHashMap;

const UNDERSTOOD: [&str; 12] = [
    "EXT_meshopt_compression",
    "KHR_draco_mesh_compression",
    "KHR_meshopt_compression",
    "EXT_mesh_gpu_instancing",
    "EXT_texture_webp",
    "KHR_animation_pointer",
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_node_visibility",
    "KHR_texture_transform",
];

/// Each map is from an index in the file to what it has become.
pub struct Reader<'a> {
    pub file: &'a Document<'a>,
    pub model: Model,
    pub meshes: FxHashMap<usize, Vec<Part>>,
    pub materials: FxHashMap<Option<usize>, usize>,
    pub images: FxHashMap<usize, Option<Image>>,
    pub nodes: FxHashMap<usize, usize>,
    /// The Skin of each skinned node, and the MorphTargets of each that has some.
    pub skins: Vec<(usize, usize)>,
    pub targets: FxHashMap<usize, Vec<usize>>,
    pub rigs: RigIndex,
}

pub fn read(bytes: &[u8], source: SourceFile) -> Result<Model> {
    let file = Document::read(bytes, source)?;
    let mut reader = Reader {
        file: &file,
        model: Model::default(),
        meshes: FxHashMap::default(),
        materials: FxHashMap::default(),
        images: FxHashMap::default(),
        nodes: FxHashMap::default(),
        skins: Vec::new(),
        targets: FxHashMap::default(),
        rigs: RigIndex::of(&file.root)?,
    };
    reader.name_what_is_left_out();

    let nodes = &file.root.nodes;
    let mut waiting: Vec<_> = reader.roots()?.into_iter().rev().map(|index| (index, None)).collect();
    let mut is_seen = vec![false; nodes.len()];
    while let Some((index, parent)) = waiting.pop() {
        let node = item(nodes, index, "node")?;
        if std::mem::replace(&mut is_seen[index], true) {
            return Err(Error::format(format_args!("node {index} has two parents, or is its own ancestor")));
        }
        let added = reader.node(index, parent).map_err(|error| error.at(format_args!("node {index}")))?;
        reader.nodes.insert(index, added);
        waiting.extend(node.children.iter().rev().map(|&child| (child, Some(added))));
    }
    let unseen = is_seen.iter().filter(|seen| !**seen).count();
    if unseen > 0 {
        reader.model.warn(format!("{unseen} nodes that are not in the scene shown were left out"));
    }
    reader.bind_skins()?;
    reader.add_clips()?;
    reader.add_extras_of_file();
    Ok(reader.model)
}

impl Reader<'_> {
    pub fn warn_of_extension(&mut self, extension: &String) {
        let is_required = self.file.root.extensions_required.contains(extension);
        let need = if is_required { ", though the model requires it" } else { "" };
        self.model.warn(format!("the extension {extension} was left out{need}"));
    }

    fn name_what_is_left_out(&mut self) {
        let root = &self.file.root;
        if self.file.has_nan {
            self.model.warn("numbers in its JSON that are not finite were left out");
        }
        for extension in &root.extensions_used {
            // Each material tells of its own.
            let is_of_material = root.materials.iter().any(|material| material.extensions.contains_key(extension));
            if !UNDERSTOOD.contains(&extension.as_str()) && !is_of_material {
                self.warn_of_extension(extension);
            }
        }
        let lost = [
            ("primitives", root.meshes.iter().flat_map(|mesh| &mesh.primitives).any(|own| !own.extras.is_null())),
            ("animations", root.animations.iter().any(|own| !own.extras.is_null())),
            ("cameras", root.cameras.iter().any(|own| !own.extras.is_null())),
            ("skins", root.skins.iter().any(|own| !own.extras.is_null())),
        ];
        for (what, has_extras) in lost {
            if has_extras {
                self.model.warn(format!("the extras of its {what} were left out"));
            }
        }
    }

    fn roots(&self) -> Result<Vec<usize>> {
        let root = &self.file.root;
        if root.scene.is_some() || !root.scenes.is_empty() {
            return Ok(item(&root.scenes, root.scene.unwrap_or(0), "scene")?.nodes.clone());
        }
        let children: rustc_hash::FxHashSet<_> = root.nodes.iter().flat_map(|node| &node.children).collect();
        Ok((0..root.nodes.len()).filter(|index| !children.contains(index)).collect())
    }

    /// The first thing that a glTF node carries becomes the node itself, and any others are held by it.
    fn node(&mut self, own: usize, parent: Option<usize>) -> Result<usize> {
        let root = &self.file.root;
        let node = &root.nodes[own];
        let mut carried = self.meshes_of(node)?;
        let deformed =
            if node.skin.is_some() || self.rigs.has_targets(node) { std::mem::take(&mut carried) } else { Vec::new() };
        if let Some(index) = node.camera {
            carried.push(camera(item(&root.cameras, index, "camera")?));
        }
        if let Some(used) = &node.extensions.light {
            carried.push(light(item(&root.extensions.punctual.lights, used.light, "light")?));
        }
        // A Skin would also deform whatever else it held.
        let is_skin = node.skin.is_some() && !deformed.is_empty() && carried.is_empty() && node.children.is_empty();
        if let Some(bone) = self.rigs.bone(root, own) {
            carried.insert(0, bone);
        } else if !deformed.is_empty() || carried.is_empty() {
            carried.insert(0, ModelNode::new(if is_skin { "Skin" } else { "Group" }, ""));
        }
        let mut first = ModelNode { parent, ..carried.remove(0) };
        if !node.name.is_empty() {
            first.name.clone_from(&node.name);
        }
        // glTF ignores where a skinned node stands, but a Skin that is collapsed would draw nothing.
        if first.kind != "Skin" || !is_collapsed(node) {
            place(&mut first, node);
        }
        if !node.extensions.visibility.visible {
            first.inputs.push(("visible", false.into()));
        }
        let added = self.model.add(first);
        self.add_extras(Some(added), Owner::Node, &node.extras);
        self.add_deformed(own, added, deformed);
        for other in carried {
            self.model.add(ModelNode { parent: Some(added), ..other });
        }
        if let Some(mesh) = node.mesh {
            let mut extras = root.meshes[mesh].extras.clone();
            let first = (added..self.model.len()).find(|&own| self.model.node(own).kind == "Mesh");
            if let Some(members) = extras.as_object_mut() {
                members.remove("targetNames");
            }
            self.add_extras(first.or(Some(added)), Owner::Mesh, &extras);
        }
        Ok(added)
    }

    /// A Mesh node for each part of the mesh that a glTF node has.
    fn meshes_of(&mut self, node: &schema::Node) -> Result<Vec<ModelNode>> {
        let Some(index) = node.mesh else { return Ok(Vec::new()) };
        let copies = node.extensions.instancing.as_ref().map(|instancing| self.copies(instancing)).transpose()?;
        let parts = self.mesh(index).map_err(|error| error.at(format_args!("mesh {index}")))?;
        let mut meshes = Vec::new();
        for Part { mut geometry, materials, has_default_material } in parts {
            if let Some(copies) = &copies {
                geometry = copies.of(geometry)?;
            }
            let name = &self.file.root.meshes[index].name;
            let mut mesh = ModelNode::mesh(name, geometry, &materials);
            mesh.inputs.push(("label", name.as_str().into()));
            // As a literal, which a script or a wire can replace as it would the lack of a material.
            if has_default_material {
                mesh.inputs.push(("material", FALLBACK_MATERIAL.clone().into()));
            }
            meshes.push(mesh);
        }
        Ok(meshes)
    }
}

fn is_collapsed(node: &schema::Node) -> bool {
    match node.matrix {
        Some(matrix) => DMat4::from_cols_array(&matrix).determinant() == 0.0,
        None => node.scale.contains(&0.0),
    }
}

fn place(placed: &mut ModelNode, node: &schema::Node) {
    match node.matrix {
        Some(numbers) => placed.set_matrix(&DAffine3::from_mat4(DMat4::from_cols_array(&numbers))),
        None => placed.set_pose(&pose(node.translation.into(), quaternion(node.rotation), node.scale.into())),
    }
}

fn camera(camera: &schema::Camera) -> ModelNode {
    let mut node = ModelNode::new("Camera", &camera.name);
    node.inputs.push(("label", camera.name.as_str().into()));
    let (aspect, near, far) = match (&camera.perspective, &camera.orthographic) {
        (Some(lens), _) => {
            node.inputs.push(("fov", lens.yfov.to_degrees().clamp(0.01, 179.0).into()));
            (lens.aspect_ratio, lens.znear, lens.zfar)
        }
        (None, Some(lens)) => {
            let height = (2.0 * lens.ymag.abs()).max(1e-9);
            node.inputs.extend([("projection", "Orthographic".into()), ("height", height.into())]);
            (2.0 * lens.xmag / height, lens.znear, lens.zfar)
        }
        (None, None) => return node,
    };
    let far = if far > near { far } else { 0.0 };
    node.inputs.extend(
        [("aspect", aspect), ("near", near), ("far", far)].map(|(input, number)| (input, number.max(0.0).into())),
    );
    node
}

fn light(light: &schema::Light) -> ModelNode {
    let [red, green, blue] = light.color.map(|channel| channel.clamp(0.0, 1.0));
    let inputs = vec![
        ("shape", if light.shape == "directional" { "Sun" } else { &light.shape }.into()),
        ("color", Color::rgb(red, green, blue).into()),
        ("intensity", light.intensity.max(0.0).into()),
        ("range", light.range.max(0.0).into()),
        ("inner_angle", light.spot.inner_cone_angle.to_degrees().clamp(0.0, 90.0).into()),
        ("outer_angle", light.spot.outer_cone_angle.to_degrees().clamp(0.01, 90.0).into()),
        ("label", light.name.as_str().into()),
    ];
    ModelNode { inputs, ..ModelNode::new("Light", &light.name) }
}
