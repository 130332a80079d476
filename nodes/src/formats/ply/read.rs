use super::table::{Element, Property, Scalar, Table};
use crate::formats::model::{Model, ModelNode, origin_for};
use crate::formats::side_file::texture_beside;
use crate::formats::text;
use glam::DVec3;
use nestwire_graph::{Attribute, Color, Domain, Error, IndexLists, Material, Mesh, Result};
use std::path::Path;

pub fn read(bytes: &[u8], path: &Path, limit: u64) -> Result<Model> {
    // With a byte order mark, all of it is text.
    let text = encoding_rs::Encoding::for_bom(bytes)
        .filter(|(encoding, _)| *encoding != encoding_rs::UTF_8)
        .map(|_| text::decode(bytes));
    let (mut table, mut model) = (Table::read(text.as_deref().map_or(bytes, str::as_bytes), limit)?, Model::default());
    if table.has_undeclared_columns {
        model.warn("numbers that the header does not declare were left out");
    }
    let mut element = |name: &str| {
        let found = table.elements.extract_if(.., |element| element.name == name).next();
        found.unwrap_or(Element { name: name.into(), count: 0, properties: Vec::new() })
    };
    let (mut vertices, mut faces, mut edges) = (element("vertex"), element("face"), element("edge"));
    if vertices.count == 0 {
        return Ok(model);
    }
    let axes = vertices.take(&["x", "y", "z"]).ok_or_else(|| Error::format("its vertices have no x, y and z"))?;
    let mut exact: Vec<_> =
        (0..vertices.count).map(|row| DVec3::from([0, 1, 2].map(|axis| axes[axis].numbers[row]))).collect();
    // Scanners write NaN where they saw nothing.
    if faces.count + edges.count == 0 && !exact.iter().all(|position| position.is_finite()) {
        for property in vertices.properties.iter_mut().filter(|property| property.length.is_none()) {
            property.numbers = property
                .numbers
                .iter()
                .zip(&exact)
                .filter(|(_, at)| at.is_finite())
                .map(|(number, _)| *number)
                .collect();
        }
        exact.retain(|position| position.is_finite());
        model.warn(format!("{} points that are not finite were left out", vertices.count - exact.len()));
        vertices.count = exact.len();
    }
    let origin = origin_for(exact.iter().copied());
    let positions = exact.iter().map(|position| (position - origin).as_vec3()).collect();

    let (mut polygons, mut lines) = (IndexLists::default(), IndexLists::default());
    if let Some(corners) = faces.take_list(&["vertex_indices", "vertex_index"]) {
        let indices = indices(&corners)?;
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
        lines.extend(indices(from)?.into_iter().zip(indices(to)?).map(<[u32; 2]>::from));
    }
    let mut mesh = Mesh::with_lines(positions, polygons, lines)?;
    if let Some(uvs) = faces.take_list(&["texcoord"]) {
        keep(&mut mesh, &mut model, "uv", Attribute::new(Domain::Corner, 2, flip_v(interleave(&[uvs]))));
    }
    for (element, domain) in [(&mut faces, Domain::Face), (&mut vertices, Domain::Point)] {
        attributes(element, domain)
            .into_iter()
            .for_each(|(name, attribute)| keep(&mut mesh, &mut model, &name, attribute));
    }
    for element in [vertices, faces, edges].iter().chain(&table.elements).filter(|element| element.count > 0) {
        element
            .properties
            .iter()
            .for_each(|property| model.warn(format!("the {} property `{}` was left out", element.name, property.name)));
    }

    let texture = table.texture.and_then(|file| texture_beside(path, &file, &mut model));
    let material = texture.map(|texture| {
        let mut material = Material::from(Color::WHITE);
        material.base_color_texture = Some(texture.into());
        model.add_material(material)
    });
    model.add(ModelNode::mesh(&crate::formats::stem(path), mesh.into(), material.as_slice()).at(origin));
    Ok(model)
}

fn keep(mesh: &mut Mesh, model: &mut Model, name: &str, attribute: Attribute) {
    if let Err(cause) = mesh.set_attribute(name, attribute) {
        model.warn(format!("{cause}, and was left out"));
    }
}

/// Takes normals, UVs and colours by their usual names, and every other single number by its own.
fn attributes(element: &mut Element, domain: Domain) -> Vec<(String, Attribute)> {
    let mut found = Vec::new();
    let mut push = |name: &str, width, numbers| found.push((name.to_owned(), Attribute::new(domain, width, numbers)));
    if let Some(normals) = element.take(&["nx", "ny", "nz"]) {
        push(Attribute::NORMAL, 3, interleave(&normals));
    }
    if let Some(uvs) = [["s", "t"], ["u", "v"], ["texture_u", "texture_v"]].iter().find_map(|names| element.take(names))
    {
        push("uv", 2, flip_v(interleave(&uvs)));
    }
    let spellings = [["red", "green", "blue"], ["diffuse_red", "diffuse_green", "diffuse_blue"], ["r", "g", "b"]];
    if let Some(mut channels) = spellings.iter().find_map(|names| element.take(names)) {
        channels.extend(element.take(&["alpha"]).into_iter().flatten());
        let share = |channel: &Property, row: usize| match channel.scalar {
            Scalar::Float(_) => channel.numbers[row],
            Scalar::Unsigned(2) => channel.numbers[row] / 65535.0,
            _ => channel.numbers[row] / 255.0,
        };
        let color =
            |row| Color::from_srgb([0, 1, 2, 3].map(|at| channels.get(at).map_or(1.0, |channel| share(channel, row))));
        push(
            Attribute::COLOR,
            4,
            (0..element.count).flat_map(|row| color(row).0.map(|channel| channel as f32)).collect(),
        );
    }
    for property in element.properties.extract_if(.., |property| property.length.is_none()) {
        push(&property.name.clone(), 1, interleave(&[property]));
    }
    found
}

impl Element {
    /// The single-number properties of those names, if it has them all.
    fn take(&mut self, names: &[&str]) -> Option<Vec<Property>> {
        let find = |properties: &[Property], name: &str| {
            properties.iter().position(|own| own.name == name && own.length.is_none())
        };
        names.iter().try_for_each(|name| find(&self.properties, name).map(drop))?;
        names.iter().map(|name| Some(self.properties.remove(find(&self.properties, name)?))).collect()
    }

    fn take_list(&mut self, spellings: &[&str]) -> Option<Property> {
        self.properties.extract_if(.., |own| own.length.is_some() && spellings.contains(&own.name.as_str())).next()
    }
}

fn interleave(columns: &[Property]) -> Vec<f32> {
    (0..columns[0].numbers.len()).flat_map(|row| columns.iter().map(move |column| column.numbers[row] as f32)).collect()
}

fn flip_v(mut uvs: Vec<f32>) -> Vec<f32> {
    uvs.iter_mut().skip(1).step_by(2).for_each(|v| *v = 1.0 - *v);
    uvs
}

fn indices(property: &Property) -> Result<Vec<u32>> {
    let index = |&number: &f64| {
        Some(number as u32)
            .filter(|&index| f64::from(index) == number)
            .ok_or_else(|| Error::format(format_args!("{number} is not an index of a vertex")))
    };
    property.numbers.iter().map(index).collect()
}
