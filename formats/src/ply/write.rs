//! Writing PLY: all that is drawn as one mesh in world space.
//!
//! It has normals that are stored on points, UVs, colours, and each single number on points, corners and faces.

use super::seams::Vertices;
use crate::precision::{check_range, origin_for, untranslated};
use crate::vertices::on_vertices;
use glam::DVec3;
use nestwire_graph::geometry::{Meaning, MeshCopy, join};
use nestwire_graph::{Attribute, Color, Domain, EvaluatedScene, Mesh, Result};
use std::io::Write;

/// The names of properties that mean something else to a reader.
const RESERVED: [&str; 14] =
    ["x", "y", "z", "nx", "ny", "nz", "s", "t", "red", "green", "blue", "alpha", "vertex_indices", "texcoord"];

/// How the values of an attribute are written.
#[derive(Clone, Copy)]
enum Encoding {
    Floats,
    Srgb,
    Flag,
    Int,
    /// For whole numbers beyond 32 bits, for which PLY has no type.
    Double,
}

/// An attribute as one or more properties.
struct Column<'a> {
    names: Vec<&'a str>,
    encoding: Encoding,
    values: Attribute,
}

impl<'a> Column<'a> {
    fn new(names: &[&'a str], encoding: Encoding, values: Attribute) -> Self {
        Self { names: names.to_vec(), encoding, values }
    }

    fn declare(&self, out: &mut dyn Write) -> Result<()> {
        let scalar = match self.encoding {
            Encoding::Floats => "float",
            Encoding::Srgb | Encoding::Flag => "uchar",
            Encoding::Int => "int",
            Encoding::Double => "double",
        };
        for name in &self.names {
            writeln!(out, "property {scalar} {name}")?;
        }
        Ok(())
    }

    fn encode(&self, element: usize, row: &mut Vec<u8>) {
        match self.encoding {
            Encoding::Floats => row.extend(self.values.get(element).iter().flat_map(|number| number.to_le_bytes())),
            Encoding::Srgb => {
                let color = Color([0, 1, 2, 3].map(|channel| self.values.get(element)[channel].into()));
                row.extend(color.to_srgb().map(|share| (share * 255.0).round() as u8));
            }
            Encoding::Flag => row.push(self.values.int(element) as u8),
            Encoding::Int => row.extend((self.values.int(element) as i32).to_le_bytes()),
            Encoding::Double => row.extend((self.values.int(element) as f64).to_le_bytes()),
        }
    }
}

/// What the file has, and in which types.
struct Layout<'a> {
    mesh: &'a Mesh,
    has_double_positions: bool,
    has_long_faces: bool,
    vertices: Vertices,
    /// Each has a value for each point.
    of_vertices: Vec<Column<'a>>,
    of_faces: Vec<Column<'a>>,
}

pub fn write(evaluated: &EvaluatedScene, out: &mut dyn Write) -> Result<()> {
    evaluated.check_spelled_out()?;
    check_range(evaluated)?;
    let copies = Vec::from_iter(evaluated.copies()?.map(|(_, copy)| copy));
    let mesh = join(&Vec::from_iter(copies.iter().map(untranslated)))?;
    let positions = Vec::from_iter(copies.iter().flat_map(MeshCopy::positions));
    let layout = Layout::of(&mesh, &positions);
    layout.write_header(out)?;
    layout.write_vertices(&positions, out)?;
    layout.write_faces(out)?;
    for point in segments(&mesh).flatten() {
        out.write_all(&point.to_le_bytes())?;
    }
    Ok(())
}

fn segments(mesh: &Mesh) -> impl Iterator<Item = &[u32]> {
    mesh.lines().iter().flat_map(|line| line.windows(2))
}

/// A reader works out the normals of faces that have hard edges, but cannot work out those of lines and loose points.
fn vertex_normals(mesh: &Mesh) -> Option<Attribute> {
    let normals = mesh.attribute(Attribute::NORMAL, 3)?;
    if normals.domain() == Domain::Point {
        return Some(normals.clone());
    }
    if normals.on_strokes().is_none() || !mesh.has_strokes() {
        return None;
    }
    Some(Attribute::floats(Domain::Point, mesh.point_normals().iter().copied()))
}

/// The attributes with one number for each element of that domain. Those on corners count as on points.
fn single_numbers(mesh: &Mesh, domain: Domain) -> Vec<Column<'_>> {
    let mut columns = Vec::new();
    for (name, values) in mesh.attributes() {
        let is_word = !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_graphic());
        let written_on = if values.domain() == Domain::Corner { Domain::Point } else { values.domain() };
        let is_wanted = written_on == domain && values.width() == 1 && values.meaning() != Meaning::Diagnostic;
        if !is_wanted || !is_word || RESERVED.contains(&name) {
            continue;
        }
        let encoding = match values.as_ints() {
            Some(ints) if ints.iter().all(|&int| i32::try_from(int).is_ok()) => Encoding::Int,
            Some(_) => Encoding::Double,
            None if values.as_bools().is_some() => Encoding::Flag,
            None => Encoding::Floats,
        };
        let values = if domain == Domain::Point { on_vertices(mesh, values) } else { values.clone() };
        columns.push(Column::new(&[name], encoding, values));
    }
    columns
}

impl<'a> Layout<'a> {
    fn of(mesh: &'a Mesh, positions: &[DVec3]) -> Self {
        let mut of_vertices = Vec::new();
        if let Some(normals) = vertex_normals(mesh) {
            of_vertices.push(Column::new(&["nx", "ny", "nz"], Encoding::Floats, normals));
        }
        of_vertices.extend(single_numbers(mesh, Domain::Point));
        let mut of_faces = single_numbers(mesh, Domain::Face);
        if let Some(colors) = mesh.attribute(Attribute::COLOR, 4) {
            let channels = ["red", "green", "blue", "alpha"];
            if colors.domain() == Domain::Face {
                of_faces.push(Column::new(&channels, Encoding::Srgb, colors.clone()));
            } else {
                of_vertices.push(Column::new(&channels, Encoding::Srgb, on_vertices(mesh, colors)));
            }
        }
        Self {
            mesh,
            has_double_positions: origin_for(positions.iter().copied()) != DVec3::ZERO,
            has_long_faces: mesh.faces().iter().any(|face| face.len() > usize::from(u8::MAX)),
            vertices: Vertices::of(mesh),
            of_vertices,
            of_faces,
        }
    }

    fn write_header(&self, out: &mut dyn Write) -> Result<()> {
        writeln!(out, "ply\nformat binary_little_endian 1.0\nelement vertex {}", self.vertices.points.len())?;
        let coordinate = if self.has_double_positions { "double" } else { "float" };
        for axis in ["x", "y", "z"] {
            writeln!(out, "property {coordinate} {axis}")?;
        }
        for column in &self.of_vertices {
            column.declare(out)?;
        }
        if self.vertices.uvs.is_some() {
            writeln!(out, "property float s\nproperty float t")?;
        }
        let length = if self.has_long_faces { "uint" } else { "uchar" };
        writeln!(out, "element face {}\nproperty list {length} uint vertex_indices", self.mesh.faces().len())?;
        for column in &self.of_faces {
            column.declare(out)?;
        }
        if !self.mesh.lines().is_empty() {
            writeln!(out, "element edge {}\nproperty int vertex1\nproperty int vertex2", segments(self.mesh).count())?;
        }
        Ok(writeln!(out, "end_header")?)
    }

    fn write_vertices(&self, positions: &[DVec3], out: &mut dyn Write) -> Result<()> {
        let mut row = Vec::new();
        for (vertex, &point) in self.vertices.points.iter().enumerate() {
            let position = positions[point as usize];
            row.clear();
            if self.has_double_positions {
                row.extend(position.to_array().map(f64::to_le_bytes).as_flattened());
            } else {
                row.extend(position.as_vec3().to_array().map(f32::to_le_bytes).as_flattened());
            }
            for column in &self.of_vertices {
                column.encode(point as usize, &mut row);
            }
            if let Some(uvs) = &self.vertices.uvs {
                let [u, v] = uvs[vertex];
                row.extend([u, 1.0 - v].map(f32::to_le_bytes).as_flattened());
            }
            out.write_all(&row)?;
        }
        Ok(())
    }

    fn write_faces(&self, out: &mut dyn Write) -> Result<()> {
        let faces = self.mesh.faces();
        let mut row = Vec::new();
        for (face, corners) in faces.ranges().enumerate() {
            row.clear();
            self.encode_length(corners.len(), &mut row);
            row.extend(self.vertices.corners[corners].iter().flat_map(|vertex| vertex.to_le_bytes()));
            for column in &self.of_faces {
                column.encode(face, &mut row);
            }
            out.write_all(&row)?;
        }
        Ok(())
    }

    fn encode_length(&self, length: usize, row: &mut Vec<u8>) {
        if self.has_long_faces {
            row.extend((length as u32).to_le_bytes());
        } else {
            row.push(length as u8);
        }
    }
}
