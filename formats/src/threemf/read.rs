//! From the build of a package to nodes: a Mesh for each object with triangles, and a Group for each with components.

use super::part::{Component, Object, Part};
use super::properties::{Group, Paint, Slot};
use super::slicer::{self, BAMBU_SETTINGS, PRUSA_SETTINGS, Settings};
use super::xml::each_element;
use super::{MODEL, RELATIONSHIPS};
use crate::archive::Archive;
use crate::images;
use crate::model::{ELEMENTS_IN_A_NODE, Model, ModelNode};
use crate::side_file::SourceFile;
use glam::DAffine3;
use nestwire_graph::{Attribute, Color, Domain, Error, IndexLists, Material, Mesh, Result, Texture, within_limit};
use rustc_hash::FxHashMap;
use std::rc::Rc;
use std::sync::Arc;

/// The name of a part, and the id of something in it.
type Id<T> = (Rc<str>, T);

struct Reader<'a> {
    file: SourceFile<'a>,
    archive: Archive,
    model: Model,
    /// In metres.
    unit: f64,
    parts: FxHashMap<Rc<str>, Rc<Part>>,
    /// The nodes that each object comes to. `None` while it is being counted.
    sizes: FxHashMap<Id<u32>, Option<u64>>,
    /// The node of each object without its place, and then one for each of its volumes, if it has several.
    nodes: FxHashMap<Id<u32>, Vec<ModelNode>>,
    materials: FxHashMap<Id<Slot>, usize>,
    settings: FxHashMap<u32, Settings>,
    elements: u64,
}

pub fn read(bytes: &[u8], file: SourceFile) -> Result<Model> {
    let mut archive = Archive::open(bytes.into(), file.host.limits())?;
    let root = root_part(&mut archive)?;
    let root = archive.own_name(&root).into();
    let mut reader = Reader {
        file,
        archive,
        model: Model::default(),
        unit: 0.0,
        parts: FxHashMap::default(),
        sizes: FxHashMap::default(),
        nodes: FxHashMap::default(),
        materials: FxHashMap::default(),
        settings: FxHashMap::default(),
        elements: 0,
    };
    let part = reader.part(&root)?;
    reader.unit = part.unit;
    let nodes = reader.size_of_all(&root, &part.build, 0)?;
    within_limit(nodes.saturating_mul(ELEMENTS_IN_A_NODE), file.element_limit())
        .map_err(|error| error.at(format_args!("its components come to {nodes} objects")))?;
    reader.read_slicer_settings();
    if !part.build.is_empty() {
        let top = reader.model.add_z_up();
        reader.add_all(&root, &part.build, top)?;
    }
    Ok(reader.model)
}

fn root_part(archive: &mut Archive) -> Result<String> {
    let mut root = None;
    if archive.has(RELATIONSHIPS) {
        let found = each_element(&archive.read(RELATIONSHIPS)?, &mut |element| {
            if root.is_none() && element.text("Type")?.is_some_and(|own| own.ends_with("/3dmodel")) {
                root = element.text("Target")?;
            }
            Ok(true)
        });
        found.map_err(|error| error.at(RELATIONSHIPS))?;
    }
    Ok(root.unwrap_or_else(|| MODEL.into()))
}

impl Reader<'_> {
    fn id_of(&self, holder: &Rc<str>, component: &Component) -> Id<u32> {
        let part = component.part.as_deref().map(|name| self.archive.own_name(name).into());
        (part.unwrap_or_else(|| holder.clone()), component.object)
    }

    fn part(&mut self, name: &Rc<str>) -> Result<Rc<Part>> {
        if !self.parts.contains_key(name) {
            let bytes = self.archive.read(name)?;
            let part = Part::parse(&bytes, self.file.element_limit() - self.elements, &mut self.model)
                .map_err(|error| error.at(name))?;
            self.elements +=
                part.objects.values().map(|own| (own.vertices.len() + own.triangles.len()) as u64).sum::<u64>();
            if !self.parts.is_empty() && part.unit != self.unit {
                self.model.warn_of("the part {} names another unit, and was taken in that of the package", &**name);
            }
            self.parts.insert(name.clone(), Rc::new(part));
        }
        Ok(self.parts[name].clone())
    }

    /// Also makes sure that each object is there, and that none holds itself.
    fn size_of_all(&mut self, holder: &Rc<str>, components: &[Component], depth: usize) -> Result<u64> {
        const DEEPEST: usize = 200;
        let mut sum = 0_u64;
        for component in components {
            let id = self.id_of(holder, component);
            let size = match self.sizes.get(&id) {
                Some(Some(size)) => *size,
                Some(None) => {
                    return Err(Error::format(format_args!(
                        "it has a circular reference: object {} holds itself",
                        id.1
                    )));
                }
                None if depth > DEEPEST => {
                    return Err(Error::format(format_args!("its components lie over {DEEPEST} levels deep")));
                }
                None => {
                    self.sizes.insert(id.clone(), None);
                    let part = self.part(&id.0)?;
                    let object = part
                        .objects
                        .get(&id.1)
                        .ok_or_else(|| Error::format(format_args!("{}: there is no object {}", id.0, id.1)))?;
                    self.size_of_all(&id.0, &object.components, depth + 1)?.saturating_add(1)
                }
            };
            self.sizes.insert(id, Some(size));
            sum = sum.saturating_add(size);
        }
        Ok(sum)
    }

    fn add_all(&mut self, holder: &Rc<str>, components: &[Component], parent: usize) -> Result<()> {
        let mut waiting =
            Vec::from_iter(components.iter().rev().map(|own| (self.id_of(holder, own), own.matrix, parent)));
        while let Some((id, matrix, parent)) = waiting.pop() {
            let part = self.part(&id.0)?;
            let object = &part.objects[&id.1];
            if !self.nodes.contains_key(&id) {
                let nodes = self.nodes_of(&id, &part).map_err(|error| error.at(format_args!("object {}", id.1)))?;
                self.nodes.insert(id.clone(), nodes);
            }
            let in_metres = DAffine3 { translation: matrix.translation * self.unit, ..matrix };
            let nodes = &self.nodes[&id];
            within_limit((self.model.len() + nodes.len()) as u64 * ELEMENTS_IN_A_NODE, self.file.element_limit())?;
            let node = self.model.add(nodes[0].clone().placed(&in_metres).within(Some(parent)));
            for volume in &nodes[1..] {
                self.model.add(volume.clone().within(Some(node)));
            }
            waiting.extend(object.components.iter().rev().map(|own| (self.id_of(&id.0, own), own.matrix, node)));
        }
        Ok(())
    }

    fn nodes_of(&mut self, (part_name, id): &Id<u32>, part: &Part) -> Result<Vec<ModelNode>> {
        let object = &part.objects[id];
        let Settings { name, is_auxiliary, volumes } = self.settings.remove(id).unwrap_or_default();
        let ends = volumes.iter().try_fold(0, |end, own| {
            (own.triangles.start == end && !own.triangles.is_empty()).then_some(own.triangles.end)
        });
        let is_divided = volumes.len() > 1 && ends == Some(object.triangles.len());
        let mut nodes =
            vec![if is_divided { ModelNode::new("Group", &object.name) } else { self.node(part_name, part, object)? }];
        if object.name.is_empty() {
            nodes[0].name = name;
        }
        nodes[0].set("visible", !is_auxiliary);
        if is_divided {
            for volume in volumes {
                let node = self.node(part_name, part, &object.piece(volume.name, volume.triangles)?)?;
                nodes.push(node.with("visible", !volume.is_auxiliary));
            }
        }
        for hidden in nodes.iter().filter(|node| node.input("visible") == Some(&false.into())) {
            self.model.warn_of("{} is a slicer's modifier or negative part, and is hidden", &hidden.name);
        }
        Ok(nodes)
    }

    fn node(&mut self, part_name: &Rc<str>, part: &Part, object: &Object) -> Result<ModelNode> {
        if object.triangles.is_empty() {
            return Ok(ModelNode::new("Group", &object.name));
        }
        let positions = object.vertices.iter().map(|vertex| (vertex * self.unit).as_vec3()).collect();
        let mut mesh = Mesh::new(positions, IndexLists::from_iter(object.triangles.iter().copied()))?;
        let mut materials = Vec::new();
        if object.property.is_some() || !object.properties.is_empty() {
            for slot in self.paint(&mut mesh, part, object)? {
                materials.push(self.material(part_name, part, slot));
            }
        }
        Ok(ModelNode::mesh(&object.name, mesh.linked().into(), &materials))
    }

    /// Returns what each slot of the mesh stands for.
    fn paint(&mut self, mesh: &mut Mesh, part: &Part, object: &Object) -> Result<Vec<Slot>> {
        let mut slots = Vec::new();
        let mut numbers = FxHashMap::default();
        let mut of_faces = Vec::new();
        let mut colors = Vec::new();
        let mut uvs = Vec::new();
        for triangle in 0..object.triangles.len() {
            let property = object.properties.get(triangle).copied().flatten().or(object.property);
            let paint =
                property.map_or(Some(Paint::PLAIN), |property| Paint::of(part, property)).unwrap_or_else(|| {
                    self.model.warn("properties that are missing, or of a kind that cannot be read, were left out");
                    Paint::PLAIN
                });
            if paint.is_simplified {
                self.model.warn("of colours and textures in layers, the top one was taken");
            }
            of_faces.push(*numbers.entry(paint.slot).or_insert_with(|| {
                slots.push(paint.slot);
                slots.len() as u32 - 1
            }));
            colors.extend(paint.colors.map(|color| color.0.map(|channel| channel as f32)));
            uvs.extend(paint.uvs.into_iter().flat_map(|uv| [uv.x as f32, 1.0 - uv.y as f32]));
        }
        if slots.contains(&Slot::Colors) {
            mesh.set_attribute(Attribute::COLOR, Attribute::floats(Domain::Corner, colors))?;
        }
        if slots.iter().any(|slot| matches!(slot, Slot::Image(_))) {
            mesh.set_attribute("uv", self.model.finite_attribute("uv", Domain::Corner, 2, uvs))?;
        }
        mesh.set_material_slots(of_faces)?;
        Ok(if slots == [Slot::Plain] { Vec::new() } else { slots })
    }

    fn material(&mut self, part_name: &Rc<str>, part: &Part, slot: Slot) -> usize {
        if let Some(&node) = self.materials.get(&(part_name.clone(), slot)) {
            return node;
        }
        let mut material = if slot == Slot::Plain { Material::default() } else { Color::WHITE.into() };
        match slot {
            Slot::Material(group, index) if let Some(Group::Materials(all)) = part.groups.get(&group) => {
                let (name, color) = &all[index as usize];
                material = (*color).into();
                material.label.clone_from(name);
            }
            Slot::Image(id) => match self.texture(part, id) {
                Ok(texture) => material.base_color_texture = Some(Arc::new(texture)),
                Err(cause) => self.model.warn(format!("a texture was left out: {cause}")),
            },
            _ => {}
        }
        let node = self.model.add_material(material);
        self.materials.insert((part_name.clone(), slot), node);
        node
    }

    fn texture(&mut self, part: &Part, id: u32) -> Result<Texture> {
        let given = part.images.get(&id).ok_or_else(|| Error::format(format_args!("there is no image {id}")))?;
        let mut texture = Texture::default();
        texture.image = Some(images::to_store(self.archive.read(&given.path)?, &given.path, self.file.host.limits())?);
        [texture.wrap_u, texture.wrap_v] = given.wraps;
        Ok(texture)
    }

    fn read_slicer_settings(&mut self) {
        let Some(name) = [PRUSA_SETTINGS, BAMBU_SETTINGS].into_iter().find(|name| self.archive.has(name)) else {
            return;
        };
        match self.archive.read(name).and_then(|bytes| slicer::read(&bytes)) {
            Ok(settings) => self.settings = settings,
            Err(cause) => self.model.warn(format!("a slicer's names and parts were left out: {name}: {cause}")),
        }
    }
}
