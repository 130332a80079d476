//! One model part of a package, as its XML has it.

use super::properties::{Group, ImagePart};
use super::xml::{Element, each_element};
use crate::model::Model;
use crate::text;
use glam::{DAffine3, DVec2, DVec3};
use nestwire_graph::{Color, Error, Result, Wrap, within_limit};
use rustc_hash::FxHashMap;
use std::ops::Range;

/// An object under a matrix: an item of the build, or a component of another object.
#[derive(Clone)]
pub struct Component {
    /// The part that has the object, if it is another.
    pub part: Option<String>,
    pub object: u32,
    /// In the file's unit.
    pub matrix: DAffine3,
}

/// The id of a group of properties, and an index into it for each corner of a triangle.
pub type Property = (u32, [u32; 3]);

#[derive(Default)]
pub struct Object {
    pub name: String,
    /// Of the triangles that have none of their own.
    pub property: Option<Property>,
    pub vertices: Vec<DVec3>,
    pub triangles: Vec<[u32; 3]>,
    /// As far as the last triangle that has one.
    pub properties: Vec<Option<Property>>,
    pub components: Vec<Component>,
}

impl Object {
    /// Some of its triangles, with the vertices that those use.
    pub fn piece(&self, name: String, triangles: Range<usize>) -> Result<Self> {
        let mut used = self.triangles[triangles.clone()].as_flattened().to_vec();
        used.sort_unstable();
        used.dedup();
        let vertex = |&index: &u32| {
            self.vertices
                .get(index as usize)
                .copied()
                .ok_or_else(|| Error::format(format_args!("there is no vertex {index}")))
        };
        let renumbered = |triangle: &[u32; 3]| triangle.map(|index| used.partition_point(|own| *own < index) as u32);
        Ok(Self {
            name,
            property: self.property,
            vertices: used.iter().map(vertex).collect::<Result<_>>()?,
            triangles: self.triangles[triangles.clone()].iter().map(renumbered).collect(),
            properties: self.properties.iter().take(triangles.end).skip(triangles.start).copied().collect(),
            components: Vec::new(),
        })
    }
}

#[derive(Default)]
pub struct Part {
    /// In metres.
    pub unit: f64,
    pub objects: FxHashMap<u32, Object>,
    pub groups: FxHashMap<u32, Group>,
    pub images: FxHashMap<u32, ImagePart>,
    pub build: Vec<Component>,
}

struct Parser<'a> {
    part: Part,
    /// The object or the group that is being read, with its id.
    object: Option<(u32, Object)>,
    group: u32,
    elements: u64,
    model: &'a mut Model,
}

impl Part {
    /// `limit` is that of elements.
    pub fn parse(bytes: &[u8], limit: u64, model: &mut Model) -> Result<Self> {
        let mut parser = Parser { part: Self::default(), object: None, group: 0, elements: 0, model };
        each_element(bytes, &mut |element| {
            parser.elements += 1;
            within_limit(parser.elements, limit)?;
            parser.read(element)
        })?;
        if parser.part.unit == 0.0 {
            return Err(Error::format("it has no <model>"));
        }
        parser.part.objects.extend(parser.object);
        Ok(parser.part)
    }
}

fn metres_in(unit: &str) -> Result<f64> {
    Ok(match unit {
        "micron" => 1e-6,
        "millimeter" => 1e-3,
        "centimeter" => 1e-2,
        "inch" => 0.0254,
        "foot" => 0.3048,
        "meter" => 1.0,
        _ => return Err(Error::format(format_args!("`{unit:.40}` is none of the units of 3MF"))),
    })
}

fn component(element: &Element) -> Result<Component> {
    let numbers = element.text("transform")?.unwrap_or_default();
    let numbers = numbers.split_whitespace().map(|word| text::finite(Some(word))).collect::<Result<Vec<_>>>()?;
    let matrix = match numbers.len() {
        0 => DAffine3::IDENTITY,
        12 => DAffine3::from_cols_slice(&numbers),
        count => return Err(Error::format(format_args!("a transform has {count} numbers, and needs 12"))),
    };
    Ok(Component { part: element.text("path")?, object: element.required("objectid")?, matrix })
}

impl Parser<'_> {
    fn read(&mut self, element: &Element) -> Result<bool> {
        match element.name() {
            b"vertex" => self.read_vertex(element)?,
            b"triangle" => self.read_triangle(element)?,
            b"model" => self.part.unit = metres_in(element.text("unit")?.as_deref().unwrap_or("millimeter"))?,
            b"object" => {
                let index = element.optional("pindex")?.unwrap_or(0);
                let property = element.optional("pid")?.map(|group| (group, [index; 3]));
                let object = Object { name: element.text("name")?.unwrap_or_default(), property, ..Object::default() };
                let id = element.required("id")?;
                self.part.objects.extend(self.object.replace((id, object)));
                if self.part.objects.contains_key(&id) {
                    return Err(Error::format(format_args!("two objects have the id {id}")));
                }
                if element.text("type")?.is_some_and(|role| role.ends_with("support")) {
                    self.model.warn("its supports are drawn as any other part");
                }
            }
            b"component" => self.object()?.components.push(component(element)?),
            b"item" => self.part.build.push(component(element)?),
            b"resources" | b"build" | b"mesh" | b"vertices" | b"triangles" | b"components" => {}
            b"metadata" | b"metadatagroup" => return Ok(false),
            _ => return self.read_properties(element),
        }
        Ok(true)
    }

    fn object(&mut self) -> Result<&mut Object> {
        self.object.as_mut().map(|(_, object)| object).ok_or_else(|| Error::format("this belongs in an <object>"))
    }

    fn read_vertex(&mut self, element: &Element) -> Result<()> {
        let mut vertex = DVec3::NAN;
        element.each_attribute(|name, number| {
            if let [axis @ b'x'..=b'z'] = name {
                vertex[usize::from(axis - b'x')] = text::finite(Some(number.trim()))?;
            }
            Ok(())
        })?;
        if vertex.is_nan() {
            return Err(Error::format("a vertex lacks x, y or z"));
        }
        self.object()?.vertices.push(vertex);
        Ok(())
    }

    fn read_triangle(&mut self, element: &Element) -> Result<()> {
        let mut vertices = [None; 3];
        let mut indices = [None; 3];
        let mut group = None;
        element.each_attribute(|name, number| {
            let slot = match name {
                [b'v', corner @ b'1'..=b'3'] => &mut vertices[usize::from(corner - b'1')],
                [b'p', corner @ b'1'..=b'3'] => &mut indices[usize::from(corner - b'1')],
                b"pid" => &mut group,
                _ => {
                    self.model
                        .warn_of("a slicer's painting on triangles was left out: {}", String::from_utf8_lossy(name));
                    return Ok(());
                }
            };
            *slot = Some(text::number(Some(number.trim()))?);
            Ok(())
        })?;
        let [Some(a), Some(b), Some(c)] = vertices else { return Err(Error::format("a triangle lacks v1, v2 or v3")) };
        let object = self.object()?;
        if let Some((group, first)) = group.or(object.property.map(|(group, _)| group)).zip(indices[0]) {
            object.properties.resize(object.triangles.len(), None);
            object.properties.push(Some((group, indices.map(|index| index.unwrap_or(first)))));
        }
        object.triangles.push([a, b, c]);
        Ok(())
    }

    fn read_properties(&mut self, element: &Element) -> Result<bool> {
        let color = |name| {
            let hex = element.text(name)?.unwrap_or_default();
            Color::from_hex(hex.trim()).ok_or_else(|| Error::format(format_args!("`{hex:.40}` is no colour")))
        };
        let group = match (element.name(), self.part.groups.get_mut(&self.group)) {
            (b"basematerials", _) => Group::Materials(Vec::new()),
            (b"colorgroup", _) => Group::Colors(Vec::new()),
            (b"texture2dgroup", _) => Group::Texture(element.required("texid")?, Vec::new()),
            (b"multiproperties", _) => Group::Layers(element.indices("pids")?, Vec::new()),
            (name, latest) => {
                match (name, latest) {
                    (b"base", Some(Group::Materials(all))) => {
                        all.push((element.text("name")?.unwrap_or_default(), color("displaycolor")?))
                    }
                    (b"color", Some(Group::Colors(all))) => all.push(color("color")?),
                    (b"tex2coord", Some(Group::Texture(_, all))) => {
                        all.push(DVec2::new(element.required("u")?, element.required("v")?))
                    }
                    (b"multi", Some(Group::Layers(_, all))) => all.push(element.indices("pindices")?),
                    (b"texture2d", _) => drop(self.part.images.insert(element.required("id")?, image_part(element)?)),
                    _ => self.model.warn_of("these elements were left out: {}", String::from_utf8_lossy(name)),
                }
                return Ok(false);
            }
        };
        self.group = element.required("id")?;
        self.part.groups.insert(self.group, group);
        Ok(true)
    }
}

fn image_part(element: &Element) -> Result<ImagePart> {
    let wrap = |name| {
        Ok::<_, Error>(match element.text(name)?.as_deref() {
            Some("mirror") => Wrap::Mirror,
            Some("clamp" | "none") => Wrap::Clamp,
            _ => Wrap::Repeat,
        })
    };
    Ok(ImagePart { path: element.required("path")?, wraps: [wrap("tilestyleu")?, wrap("tilestylev")?] })
}
