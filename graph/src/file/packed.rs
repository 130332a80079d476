//! Geometry as [tagged arrays](super::tagged). `docs/scene-file.md` lists the sections.
//!
//! Guarantee: what is unpacked equals what was packed, with its types, meanings and links, and copies stay columns.

use super::tagged::Section;
use crate::geometry::{AttributeType, GeometryInternals, Instance, Placements};
use crate::placement::same_matrix;
use crate::value::Spelling;
use crate::{Attribute, Domain, Error, Geometry, Material, Mesh, Result};
use glam::{DAffine3, DMat3, DVec3, Mat3, Vec3};
use std::iter::Peekable;
use std::sync::Arc;

const MESH: &str = "mesh";
/// A run of instances that differ in their matrices alone.
const INSTANCES: &str = "instances";
/// Of the one instance before it.
const PLACEMENTS: &str = "placements";
/// Of the mesh or the placements before it.
const ATTRIBUTE: &str = "attribute";
/// The values on points of the attribute before it.
const STROKES: &str = "strokes";

const FACES: [&str; 2] = ["face_sizes", "faces"];
const LINES: [&str; 2] = ["line_sizes", "lines"];

/// How a geometry names what is stored apart from it.
pub trait References {
    fn key_of(&self, instanced: &Geometry) -> &str;
    /// JSON, in the notation of the protocol.
    fn text_of(&mut self, material: &Option<Arc<Material>>) -> Result<String>;
}

/// The way back from [`References`].
pub trait Referents {
    fn instanced(&self, key: &str) -> Result<Geometry>;
    fn material(&mut self, text: &str) -> Result<Option<Arc<Material>>>;
}

pub fn pack<'a>(geometry: &'a Geometry, references: &mut dyn References) -> Result<Vec<Section<'a>>> {
    let mut sections = Vec::new();
    if let Some(mesh) = geometry.own_mesh() {
        sections.push(pack_mesh(mesh, references)?);
        pack_attributes(mesh.attributes(), &mut sections)?;
    }
    let runs = Vec::from_iter(geometry.children().chunk_by(|a, b| share_a_run(a, b, references)));
    for run in runs {
        sections.push(pack_run(run, references)?);
        if let Some(placements) = &run[0].many {
            sections.push(pack_placements(placements));
            pack_attributes(placements.attributes().iter(), &mut sections)?;
        }
    }
    Ok(sections)
}

fn pack_mesh<'a>(mesh: &'a Mesh, references: &mut dyn References) -> Result<Section<'a>> {
    let mut section = Section::new(MESH);
    section.put::<f32>("positions", bytemuck::cast_slice::<_, f32>(mesh.positions()));
    section.put_lists(FACES, mesh.faces());
    section.put_lists(LINES, mesh.lines());
    let links = mesh.links().flat_map(|(follower, leader)| [follower as u32, leader as u32]);
    section.put::<u32>("links", Vec::from_iter(links));
    let slots = Vec::from_iter((0..mesh.faces().len()).map(|face| mesh.material_slot(face) as u32));
    if slots.iter().any(|&slot| slot != 0) {
        section.put::<u32>("slots", slots);
    }
    let materials = mesh.materials().iter().map(|material| references.text_of(material));
    section.put::<String>("materials", materials.collect::<Result<Vec<_>>>()?);
    if mesh.is_faceted() {
        section.put_one("faceted", true);
    }
    Ok(section)
}

/// Geometries are told apart by their keys, so that a file is saved the same once it is reopened.
fn share_a_run(a: &Instance, b: &Instance, references: &dyn References) -> bool {
    let are_single = a.many.is_none() && b.many.is_none();
    let look_alike = a.material == b.material && a.repaint == b.repaint && a.node == b.node;
    are_single && look_alike && references.key_of(&a.geometry) == references.key_of(&b.geometry)
}

fn pack_run<'a>(run: &[Instance], references: &mut dyn References) -> Result<Section<'a>> {
    let first = &run[0];
    let mut section = Section::new(INSTANCES);
    section.put_one("geometry", references.key_of(&first.geometry).to_owned());
    if first.material.is_some() {
        section.put_one("material", references.text_of(&first.material)?);
    }
    if first.repaint {
        section.put_one("repaint", true);
    }
    if let Some(node) = &first.node {
        section.put_one("node", node.to_string());
    }
    section.put_numbers("origins", run.iter().flat_map(|own| own.matrix.translation.to_array()).collect());
    let only_moves = |own: &Instance| same_matrix(&own.matrix, &DAffine3::from_translation(own.matrix.translation));
    if !run.iter().all(only_moves) {
        section.put_numbers("axes", run.iter().flat_map(|own| own.matrix.matrix3.to_cols_array()).collect());
    }
    Ok(section)
}

fn pack_placements(placements: &Placements) -> Section<'_> {
    let mut section = Section::new(PLACEMENTS);
    section.put::<f32>("origins", bytemuck::cast_slice::<_, f32>(placements.positions()));
    section.put::<f32>("axes", bytemuck::cast_slice::<_, f32>(placements.axes()));
    section
}

fn pack_attributes<'a>(
    attributes: impl Iterator<Item = (&'a str, &'a Attribute)>,
    sections: &mut Vec<Section<'a>>,
) -> Result<()> {
    for (name, attribute) in attributes {
        let mut section = pack_values(ATTRIBUTE, attribute)?;
        section.put_one("name", name.to_owned());
        section.put_one("domain", attribute.domain().spelled()?.to_owned());
        section.put_one("meaning", attribute.meaning().spelled()?.to_owned());
        sections.push(section);
        if attribute.domain() != Domain::Point
            && let Some(strokes) = attribute.on_strokes()
        {
            sections.push(pack_values(STROKES, strokes)?);
        }
    }
    Ok(())
}

fn pack_values<'a>(tag: &'a str, attribute: &'a Attribute) -> Result<Section<'a>> {
    let mut section = Section::new(tag);
    section.put_one("type", attribute.value_type().spelled()?.to_owned());
    if let Some(ints) = attribute.as_ints() {
        section.put::<i64>("values", ints);
    } else if let Some(flags) = attribute.as_bools() {
        section.put::<bool>("values", flags);
    } else if attribute.value_type() == AttributeType::Weights {
        let (points, weights): (Vec<_>, Vec<_>) = attribute.nonzero().unzip();
        section.put::<u32>("points", points);
        section.put::<f32>("values", weights);
    } else {
        section.put_one("width", attribute.width() as u32);
        section.put::<f32>("values", attribute.numbers());
    }
    Ok(section)
}

/// The keys of the geometries that those sections instance.
pub fn inner_keys(sections: &[Section]) -> Vec<String> {
    sections.iter().flat_map(|section| section.texts("geometry")).cloned().collect()
}

type Sections = Peekable<std::vec::IntoIter<Section<'static>>>;

fn next_with(sections: &mut Sections, tag: &str) -> Option<Section<'static>> {
    sections.next_if(|section| section.tag == tag)
}

pub fn unpack(sections: Vec<Section<'static>>, referents: &mut dyn Referents) -> Result<Geometry> {
    let sections = &mut sections.into_iter().peekable();
    let mut mesh = next_with(sections, MESH).map(|section| unpack_mesh(section, referents)).transpose()?;
    if let Some(mesh) = &mut mesh {
        while let Some((name, attribute)) = next_attribute(sections, mesh.positions().len())? {
            mesh.set_attribute(&name, attribute)?;
        }
    }
    let mut instances = Vec::new();
    while let Some(section) = next_with(sections, INSTANCES) {
        let mut run = unpack_run(section, referents)?;
        if let [only] = &mut run[..] {
            only.many = next_placements(sections)?.map(Arc::new);
        }
        instances.append(&mut run);
    }
    match sections.next() {
        Some(stray) => Err(Error::format(format_args!("the section `{}` is not expected there", stray.tag))),
        None => Ok(Geometry::new(mesh, instances)),
    }
}

fn unpack_mesh(mut section: Section, referents: &mut dyn Referents) -> Result<Mesh> {
    let numbers = section.take::<f32>("positions")?;
    let positions = section.in_chunks("positions", &numbers)?.iter().copied().map(Vec3::from_array).collect();
    let mut mesh = Mesh::with_lines(positions, section.take_lists(FACES)?, section.take_lists(LINES)?)?;
    let links = section.take::<u32>("links")?;
    if !links.is_empty() {
        mesh = mesh.with_links(leaders_of(section.in_chunks("links", &links)?, mesh.positions().len())?)?;
    }
    let slots = section.take::<u32>("slots")?;
    if !slots.is_empty() {
        mesh.set_material_slots(slots)?;
    }
    let materials = section.take::<String>("materials")?;
    mesh.set_materials(materials.iter().map(|text| referents.material(text)).collect::<Result<_>>()?);
    mesh.set_faceted(section.take_optional("faceted")?.unwrap_or_default());
    section.finish()?;
    Ok(mesh)
}

/// From pairs of a follower and its leader, the leader of each of that many points.
pub fn leaders_of(links: &[[u32; 2]], points: usize) -> Result<Vec<u32>> {
    let mut leaders = Vec::from_iter(0..points as u32);
    for &[follower, leader] in links {
        let last = follower.max(leader);
        if last as usize >= points {
            return Err(Error::refused(format_args!("a link has point {last}, but there are {points} points")));
        }
        leaders[follower as usize] = leader;
    }
    Ok(leaders)
}

fn unpack_run(mut section: Section, referents: &mut dyn Referents) -> Result<Vec<Instance>> {
    let geometry = referents.instanced(&section.take_one::<String>("geometry")?)?;
    let material = section.take_optional::<String>("material")?.map(|text| referents.material(&text));
    let alike = Instance {
        material: material.transpose()?.flatten(),
        repaint: section.take_optional("repaint")?.unwrap_or_default(),
        node: section.take_optional::<String>("node")?.map(Into::into),
        ..Instance::new(geometry, DAffine3::IDENTITY)
    };
    let (origins, axes) = take_matrices(&mut section)?;
    section.finish()?;
    let instance = |(at, origin): (usize, [f64; 3])| {
        let axes = axes.get(at).map_or(DMat3::IDENTITY, DMat3::from_cols_array);
        Instance { matrix: DAffine3::from_mat3_translation(axes, origin.into()), ..alike.clone() }
    };
    Ok(origins.into_iter().enumerate().map(instance).collect())
}

/// The origins, and as many axes or none.
type Matrices = (Vec<[f64; 3]>, Vec<[f64; 9]>);

fn take_matrices(section: &mut Section) -> Result<Matrices> {
    let origins = section.take_vectors("origins")?;
    let axes = section.take_vectors("axes")?;
    if !axes.is_empty() && axes.len() != origins.len() {
        return Err(section.error("axes", "does not match the origins"));
    }
    Ok((origins, axes))
}

fn next_placements(sections: &mut Sections) -> Result<Option<Placements>> {
    let Some(mut section) = next_with(sections, PLACEMENTS) else { return Ok(None) };
    let (origins, axes) = take_matrices(&mut section)?;
    let origins = Vec::from_iter(origins.into_iter().map(|origin| DVec3::from(origin).as_vec3()));
    let axes = Vec::from_iter(axes.iter().map(|axes| DMat3::from_cols_array(axes).as_mat3()));
    if !origins.iter().all(|origin| origin.is_finite()) || !axes.iter().all(Mat3::is_finite) {
        return Err(Error::format("a placement is beyond single precision"));
    }
    section.finish()?;
    let mut placements = Placements::new(origins, axes);
    while let Some((name, attribute)) = next_attribute(sections, placements.positions().len())? {
        if attribute.domain() != Domain::Copy {
            return Err(Error::format(format_args!("`{name}` is not on copies")));
        }
        placements.set_attribute(&name, attribute)?;
    }
    Ok(Some(placements))
}

fn next_attribute(sections: &mut Sections, points: usize) -> Result<Option<(String, Attribute)>> {
    let Some(mut section) = next_with(sections, ATTRIBUTE) else { return Ok(None) };
    let name = section.take_one("name")?;
    let domain = Spelling::read(&section.take_one::<String>("domain")?)?;
    let meaning = Spelling::read(&section.take_one::<String>("meaning")?)?;
    let mut attribute = unpack_values(section, domain, points)?;
    if let Some(strokes) = next_with(sections, STROKES) {
        attribute = attribute.with_strokes(unpack_values(strokes, Domain::Point, points)?);
    }
    Ok(Some((name, attribute.with_meaning(meaning))))
}

fn unpack_values(mut section: Section, domain: Domain, points: usize) -> Result<Attribute> {
    let attribute = match Spelling::read(&section.take_one::<String>("type")?)? {
        AttributeType::Bool => Attribute::bools(domain, section.take("values")?),
        AttributeType::Int => Attribute::ints(domain, section.take("values")?),
        AttributeType::Weights => {
            let members = section.take::<u32>("points")?;
            let weights = section.take::<f32>("values")?;
            let are_in_range = members.iter().all(|&point| (point as usize) < points);
            if domain != Domain::Point || members.len() != weights.len() || !are_in_range {
                return Err(section.error("points", "does not match the mesh or the weights"));
            }
            Attribute::weights(points, members.into_iter().zip(weights).collect())
        }
        _ => Attribute::new(domain, section.take_one::<u32>("width")? as usize, section.take("values")?),
    };
    section.finish()?;
    Ok(attribute)
}
