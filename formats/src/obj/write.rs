//! Writing OBJ: each copy of a mesh is one object, in world space.

use super::write_mtl::MaterialLibrary;
use crate::precision::{check_range, untranslated};
use crate::text::one_line;
use crate::vertices::on_vertices;
use nestwire_graph::geometry::{MeshCopy, corner_normals, join};
use nestwire_graph::{Attribute, Color, EvaluatedScene, Host, Material, Mesh, Result, Staged};
use rustc_hash::FxHashMap;
use std::io::Write;
use std::path::Path;
use std::sync::Arc;

/// The OBJ, and beside it an MTL and its images. Their names come from `path` alone.
pub fn write(evaluated: &EvaluatedScene, host: &Host, path: &Path, warnings: &mut Vec<String>) -> Result<Vec<Staged>> {
    evaluated.check_spelled_out()?;
    check_range(evaluated)?;
    let stem = one_line(&crate::stem(path));
    let mut writer = Writer::default();
    if evaluated.copies()?.any(|(_, copy)| has_material(&copy)) {
        writer.library = Some(MaterialLibrary::default());
    }
    let obj = host.stage(path, |out| {
        if writer.library.is_some() {
            writeln!(out, "mtllib {stem}.mtl")?;
        }
        for (item, copy) in evaluated.copies()? {
            writer.object(&item.name, &copy, out)?;
        }
        Ok(())
    })?;
    let mut files = match writer.library {
        Some(library) => library.stage(host, path, &stem, warnings)?,
        None => Vec::new(),
    };
    files.push(obj);
    Ok(files)
}

fn has_material(copy: &MeshCopy) -> bool {
    copy.materials().any(|material| material.is_some())
}

#[derive(Default)]
struct Writer {
    /// Unless nothing has a material.
    library: Option<MaterialLibrary>,
    current_material: Option<usize>,
    /// How many of each the objects so far have.
    vertices: usize,
    uvs: usize,
    normals: usize,
}

/// Gives the corners of one object that have the same UV, or the same normal, the same number.
struct Numbering {
    before: usize,
    known: FxHashMap<[u32; 3], usize>,
    of_corners: Vec<usize>,
}

impl Numbering {
    fn after(before: usize) -> Self {
        Self { before, known: FxHashMap::default(), of_corners: Vec::new() }
    }

    /// Takes the value of the next corner, and says whether it is new.
    fn add(&mut self, value: [f32; 3]) -> bool {
        let next = self.before + self.known.len() + 1;
        let number = *self.known.entry(value.map(f32::to_bits)).or_insert(next);
        self.of_corners.push(number);
        number == next
    }
}

impl Writer {
    fn object(&mut self, name: &str, copy: &MeshCopy, out: &mut dyn Write) -> Result<()> {
        let mesh = join(&[untranslated(copy)])?;
        self.current_material = None;
        writeln!(out, "o {}", one_line(name))?;
        write_vertices(copy, &mesh, out)?;
        if mesh.faces().is_empty() {
            self.write_point_normals(&mesh, out)?;
        } else {
            self.write_faces(copy, &mesh, out)?;
        }
        self.write_strokes(copy, &mesh, out)?;
        self.vertices += mesh.positions().len();
        Ok(())
    }

    /// Readers of point clouds take one normal for each vertex, in their order.
    fn write_point_normals(&mut self, mesh: &Mesh, out: &mut dyn Write) -> Result<()> {
        let Some(normals) = mesh.attribute(Attribute::NORMAL, 3).and_then(Attribute::on_strokes) else { return Ok(()) };
        for &normal in normals.numbers().as_chunks().0 {
            write_normal(normal, out)?;
        }
        self.normals += mesh.positions().len();
        Ok(())
    }

    fn write_faces(&mut self, copy: &MeshCopy, mesh: &Mesh, out: &mut dyn Write) -> Result<()> {
        let (uvs, normals) = self.write_corner_values(mesh, out)?;
        for (face, corners) in mesh.faces().ranges().enumerate() {
            self.use_material(copy.material(copy.mesh.material_slot(face)), out)?;
            write!(out, "f")?;
            for corner in corners {
                let vertex = self.vertex_number(mesh.faces().corners()[corner]);
                match uvs.get(corner) {
                    Some(uv) => write!(out, " {vertex}/{uv}/{}", normals[corner])?,
                    None => write!(out, " {vertex}//{}", normals[corner])?,
                }
            }
            writeln!(out)?;
        }
        Ok(())
    }

    /// Writes each distinct UV and normal, and returns the numbers that the corners have of both.
    fn write_corner_values(&mut self, mesh: &Mesh, out: &mut dyn Write) -> Result<(Vec<usize>, Vec<usize>)> {
        let uvs = mesh.attribute(&Attribute::uv_name(0), 2);
        let normals = corner_normals(mesh);
        let mut uv_numbers = Numbering::after(self.uvs);
        let mut normal_numbers = Numbering::after(self.normals);
        for (face, corners) in mesh.faces().ranges().enumerate() {
            for corner in corners {
                let point = mesh.faces().corners()[corner] as usize;
                if let Some(&[u, v]) = uvs.map(|uvs| uvs.at_corner(corner, point, face))
                    && uv_numbers.add([u, v, 0.0])
                {
                    writeln!(out, "vt {u} {}", 1.0 - v)?;
                }
                if normal_numbers.add(normals[corner].to_array()) {
                    write_normal(normals[corner].to_array(), out)?;
                }
            }
        }
        self.uvs += uv_numbers.known.len();
        self.normals += normal_numbers.known.len();
        Ok((uv_numbers.of_corners, normal_numbers.of_corners))
    }

    fn write_strokes(&mut self, copy: &MeshCopy, mesh: &Mesh, out: &mut dyn Write) -> Result<()> {
        let loose = mesh.loose_points();
        let lines = mesh.lines().iter().map(|line| ("l", line));
        for (keyword, points) in lines.chain(loose.chunks(1).map(|point| ("p", point))) {
            self.use_material(copy.material(0), out)?;
            write!(out, "{keyword}")?;
            for &point in points {
                write!(out, " {}", self.vertex_number(point))?;
            }
            writeln!(out)?;
        }
        Ok(())
    }

    fn vertex_number(&self, point: u32) -> usize {
        self.vertices + point as usize + 1
    }

    fn use_material(&mut self, material: Option<&Arc<Material>>, out: &mut dyn Write) -> Result<()> {
        let Some(library) = &mut self.library else { return Ok(()) };
        let (index, name) = library.add(&material.cloned().unwrap_or_default());
        if self.current_material.replace(index) != Some(index) {
            writeln!(out, "usemtl {name}")?;
        }
        Ok(())
    }
}

/// OBJ has colours on vertices only, so those of a point's corners are averaged.
fn write_vertices(copy: &MeshCopy, mesh: &Mesh, out: &mut dyn Write) -> Result<()> {
    let colors = mesh.attribute(Attribute::COLOR, 4).map(|colors| on_vertices(mesh, colors));
    for (point, position) in copy.positions().enumerate() {
        let [x, y, z] = position.to_array().map(coordinate);
        write!(out, "v {x} {y} {z}")?;
        if let Some(&[red, green, blue, _]) = colors.as_ref().map(|colors| colors.get(point)) {
            let [red, green, blue, _] = Color::rgb(red.into(), green.into(), blue.into()).to_srgb();
            write!(out, " {red:.4} {green:.4} {blue:.4}")?;
        }
        writeln!(out)?;
    }
    Ok(())
}

/// Single precision reads better, and does until an object stands far from the origin.
fn coordinate(exact: f64) -> String {
    let short = exact as f32;
    if (f64::from(short) - exact).abs() < 1e-6 { short.to_string() } else { exact.to_string() }
}

fn write_normal([x, y, z]: [f32; 3], out: &mut dyn Write) -> Result<()> {
    Ok(writeln!(out, "vn {x:.5} {y:.5} {z:.5}")?)
}
