//! From the elements of a PLY file to one mesh.

use super::table::{Element, Property, Scalar, Table};
use crate::model::{Model, ModelNode};
use crate::precision::origin_for;
use crate::side_file::SourceFile;
use crate::text;
use glam::DVec3;
use nestwire_graph::{Attribute, Color, Domain, Error, IndexLists, Material, Mesh, Result, Texture, within_limit};

pub fn read(bytes: &[u8], file: SourceFile) -> Result<Model> {
    let mut table = read_table(bytes, file.element_limit())?;
    let mut model = Model::default();
    if table.has_undeclared_columns {
        model.warn("numbers that the header does not declare were left out");
    }
    let mut vertices = table.take("vertex");
    let mut faces = table.take("face");
    let mut strips = table.take("tristrips");
    let mut edges = table.take("edge");
    if vertices.count == 0 {
        return Ok(model);
    }
    let mut exact = take_positions(&mut vertices)?;
    let (mut polygons, mut lines) = take_polygons_and_lines(&mut faces, &mut edges, &mut model)?;
    take_strips(&mut strips, &mut polygons)?;
    within_limit(polygons.len() as u64, file.element_limit())?;
    if !exact.iter().all(|position| position.is_finite()) {
        polygons = without_unseen_points(&polygons, &exact)?;
        lines = without_unseen_points(&lines, &exact)?;
        drop_unseen_points(&mut exact, &mut vertices, &mut model);
    }
    let origin = origin_for(exact.iter().copied());
    let positions = exact.iter().map(|position| (position - origin).as_vec3()).collect();
    let mut mesh = Mesh::with_lines(positions, polygons, lines)?;
    add_attributes(&mut mesh, &mut vertices, &mut faces, &mut model);
    for element in [vertices, faces, strips, edges].iter().chain(&table.elements).filter(|element| element.count > 0) {
        for property in &element.properties {
            model.warn(format!("the {} property `{}` was left out", element.name, property.name));
        }
    }

    let mut materials = Vec::new();
    match table.texture.map(|name| textured(&name, file)) {
        Some(Ok(material)) => materials.push(model.add_material(material)),
        Some(Err(cause)) => model.warn(format!("a texture was left out: {cause}")),
        None => {}
    }
    model.add(ModelNode::mesh(&file.stem(), mesh.linked().into(), &materials).at(origin));
    Ok(model)
}

fn textured(image: &str, file: SourceFile) -> Result<Material> {
    let mut texture = Texture::default();
    texture.image = Some(file.image_beside(image)?);
    let mut material = Material::from(Color::WHITE);
    material.base_color_texture = Some(texture.into());
    Ok(material)
}

fn read_table(bytes: &[u8], limit: u64) -> Result<Table> {
    // With the byte order mark of UTF-16, all of it is text.
    let is_utf16 = encoding_rs::Encoding::for_bom(bytes).is_some_and(|(encoding, _)| encoding != encoding_rs::UTF_8);
    if is_utf16 { Table::read(text::decode(bytes).as_bytes(), limit) } else { Table::read(bytes, limit) }
}

fn take_positions(vertices: &mut Element) -> Result<Vec<DVec3>> {
    let axes = vertices.take(&["x", "y", "z"]).ok_or_else(|| Error::format("its vertices have no x, y and z"))?;
    Ok((0..vertices.count).map(|row| DVec3::from([0, 1, 2].map(|axis| axes[axis].numbers[row]))).collect())
}

/// The lists as they are numbered once the points that are not finite have gone. None may use such a point.
fn without_unseen_points(lists: &IndexLists, positions: &[DVec3]) -> Result<IndexLists> {
    let mut numbers = Vec::with_capacity(positions.len());
    let mut seen = 0;
    for position in positions {
        numbers.push(seen);
        seen += u32::from(position.is_finite());
    }
    let is_unseen = |&&point: &&u32| positions.get(point as usize).is_some_and(|position| !position.is_finite());
    if let Some(point) = lists.corners().iter().find(is_unseen) {
        return Err(Error::format(format_args!("vertex {point} is in use, but is not finite")));
    }
    // One that is out of range stays so, for the mesh to refuse.
    let renumbered = |&point: &u32| numbers.get(point as usize).copied().unwrap_or(point);
    Ok(lists.iter().map(|list| list.iter().map(renumbered)).collect())
}

/// Scanners write NaN where they saw nothing.
fn drop_unseen_points(positions: &mut Vec<DVec3>, vertices: &mut Element, model: &mut Model) {
    for property in vertices.properties.iter_mut().filter(|property| property.length.is_none()) {
        let seen = property.numbers.iter().zip(&*positions).filter(|(_, position)| position.is_finite());
        property.numbers = seen.map(|(number, _)| *number).collect();
    }
    positions.retain(|position| position.is_finite());
    model.warn(format!("{} points that are not finite were left out", vertices.count - positions.len()));
    vertices.count = positions.len();
}

fn take_polygons_and_lines(
    faces: &mut Element,
    edges: &mut Element,
    model: &mut Model,
) -> Result<(IndexLists, IndexLists)> {
    let mut polygons = IndexLists::default();
    let mut lines = IndexLists::default();
    if let Some(corners) = faces.take_list(&["vertex_indices", "vertex_index"]) {
        let indices = indices(&corners.numbers)?;
        let mut rest = &indices[..];
        for face in corners.lengths.iter().filter_map(|&length| rest.split_off(..length)) {
            match face.len() {
                3.. => polygons.push(face.iter().copied()),
                2 => lines.push(face.iter().copied()),
                _ => model.warn("faces of fewer than two vertices were left out"),
            }
        }
    }
    if let Some([from, to]) = edges.take(&["vertex1", "vertex2"]).as_deref() {
        lines.extend(indices(&from.numbers)?.into_iter().zip(indices(&to.numbers)?).map(<[u32; 2]>::from));
    }
    Ok((polygons, lines))
}

/// Each list has any number of strips, with -1 between them.
fn take_strips(strips: &mut Element, polygons: &mut IndexLists) -> Result<()> {
    let Some(lists) = strips.take_list(&["vertex_indices", "vertex_index"]) else { return Ok(()) };
    let is_restart = |&number: &f64| number == -1.0 || number == f64::from(u32::MAX);
    let mut rest = &lists.numbers[..];
    for list in lists.lengths.iter().filter_map(|&length| rest.split_off(..length)) {
        for strip in list.split(is_restart) {
            for (place, &[a, b, c]) in indices(strip)?.array_windows().enumerate() {
                // A triangle that repeats a vertex only leads from one run to the next.
                if a != b && b != c && c != a {
                    polygons.push(if place % 2 == 0 { [a, b, c] } else { [b, a, c] });
                }
            }
        }
    }
    Ok(())
}

fn add_attributes(mesh: &mut Mesh, vertices: &mut Element, faces: &mut Element, model: &mut Model) {
    let mut attributes = Vec::new();
    if let Some(uvs) = faces.take_list(&["texcoord"]) {
        attributes.push((Attribute::uv_name(0), uvs_from(&[uvs], Domain::Corner)));
    }
    attributes.extend(take_attributes(faces, Domain::Face));
    attributes.extend(take_attributes(vertices, Domain::Point));
    for (name, mut attribute) in attributes {
        if attribute.as_ints().is_none() && !attribute.numbers().iter().all(|number| number.is_finite()) {
            let numbers = attribute.numbers().to_vec();
            attribute = model.finite_attribute(&name, attribute.domain(), attribute.width(), numbers);
        }
        if let Err(cause) = mesh.set_attribute(&name, attribute) {
            model.warn(format!("{cause}, and was left out"));
        }
    }
}

/// Takes normals, UVs and colours by their usual names, and every other single number by its own.
fn take_attributes(element: &mut Element, domain: Domain) -> Vec<(String, Attribute)> {
    const UV_SPELLINGS: [[&str; 2]; 3] = [["s", "t"], ["u", "v"], ["texture_u", "texture_v"]];
    const COLOR_SPELLINGS: [[&str; 3]; 3] =
        [["red", "green", "blue"], ["diffuse_red", "diffuse_green", "diffuse_blue"], ["r", "g", "b"]];
    let mut found = Vec::new();
    if let Some(normals) = element.take(&["nx", "ny", "nz"]) {
        found.push((Attribute::NORMAL.into(), Attribute::new(domain, 3, interleave(&normals))));
    }
    if let Some(uvs) = UV_SPELLINGS.iter().find_map(|names| element.take(names)) {
        found.push((Attribute::uv_name(0), uvs_from(&uvs, domain)));
    }
    if let Some(mut channels) = COLOR_SPELLINGS.iter().find_map(|names| element.take(names)) {
        channels.extend(element.take(&["alpha"]).unwrap_or_default());
        let colors = (0..element.count).map(|row| color_at(&channels, row));
        found.push((Attribute::COLOR.into(), Attribute::floats(domain, colors)));
    }
    for property in element.properties.extract_if(.., |property| property.length.is_none()) {
        found.push((property.name, single_numbers(&property.numbers, domain)));
    }
    found
}

fn color_at(channels: &[Property], row: usize) -> [f32; 4] {
    let share = |channel: &Property| match channel.scalar {
        Scalar::Float(_) => channel.numbers[row],
        Scalar::Unsigned(2) => channel.numbers[row] / 65535.0,
        _ => channel.numbers[row] / 255.0,
    };
    Color::from_srgb([0, 1, 2, 3].map(|at| channels.get(at).map_or(1.0, share))).0.map(|channel| channel as f32)
}

/// Floats, since PLY's integers are as often measures as labels; but Ints if floats would round whole numbers.
fn single_numbers(numbers: &[f64], domain: Domain) -> Attribute {
    let is_whole = |&number: &f64| number as i64 as f64 == number;
    let is_rounded = |&number: &f64| f64::from(number as f32) != number;
    if numbers.iter().all(is_whole) && numbers.iter().any(is_rounded) {
        Attribute::ints(domain, numbers.iter().map(|&number| number as i64).collect())
    } else {
        Attribute::new(domain, 1, numbers.iter().map(|&number| number as f32).collect())
    }
}

impl Table {
    /// The element of that name, which is empty if the file has none.
    fn take(&mut self, name: &str) -> Element {
        let found = self.elements.extract_if(.., |element| element.name == name).next();
        found.unwrap_or(Element { name: name.into(), count: 0, properties: Vec::new() })
    }
}

impl Element {
    fn position_of(&self, name: &str) -> Option<usize> {
        self.properties.iter().position(|own| own.name == name && own.length.is_none())
    }

    /// The single-number properties of those names, if it has them all.
    fn take(&mut self, names: &[&str]) -> Option<Vec<Property>> {
        if names.iter().any(|name| self.position_of(name).is_none()) {
            return None;
        }
        names.iter().map(|name| Some(self.properties.remove(self.position_of(name)?))).collect()
    }

    fn take_list(&mut self, spellings: &[&str]) -> Option<Property> {
        self.properties.extract_if(.., |own| own.length.is_some() && spellings.contains(&own.name.as_str())).next()
    }
}

fn interleave(columns: &[Property]) -> Vec<f32> {
    (0..columns[0].numbers.len()).flat_map(|row| columns.iter().map(move |column| column.numbers[row] as f32)).collect()
}

/// PLY's V runs upward.
fn uvs_from(columns: &[Property], domain: Domain) -> Attribute {
    let mut numbers = interleave(columns);
    for v in numbers.iter_mut().skip(1).step_by(2) {
        *v = 1.0 - *v;
    }
    Attribute::new(domain, 2, numbers)
}

fn indices(numbers: &[f64]) -> Result<Vec<u32>> {
    let index = |&number: &f64| {
        if f64::from(number as u32) != number {
            return Err(Error::format(format_args!("{number} is not an index of a vertex")));
        }
        Ok(number as u32)
    };
    numbers.iter().map(index).collect()
}
