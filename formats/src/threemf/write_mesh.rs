//! The vertices and triangles of one object, and the materials and colours that all objects share.

use super::xml::attribute_text;
use glam::{DMat3, DVec4, Vec4};
use nestwire_graph::geometry::triangulate;
use nestwire_graph::{Attribute, Color, Domain, Error, Material, MaterialList, Mesh, Result};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::io::Write;
use std::ops::Range;

// The ids of the two groups of properties.
const MATERIALS: usize = 1;
const COLORS: usize = 2;
pub const FIRST_OBJECT: usize = 3;

/// From metres with Y up to millimetres with Z up.
pub const TO_FILE: DMat3 = DMat3::from_cols_array(&[1e3, 0.0, 0.0, 0.0, 0.0, 1e3, 0.0, -1e3, 0.0]);

#[derive(Default)]
pub struct Palette {
    pub materials: MaterialList,
    colors: FxHashMap<[u8; 4], usize>,
}

fn bytes_of(color: Color) -> [u8; 4] {
    color.to_srgb().map(|channel| (channel * 255.0).round() as u8)
}

fn hex(color: [u8; 4]) -> String {
    format!("#{:08X}", u32::from_be_bytes(color))
}

impl Palette {
    fn color_index(&mut self, color: DVec4) -> usize {
        let next = self.colors.len();
        *self.colors.entry(bytes_of(Color(color.into()))).or_insert(next)
    }

    pub fn write(&self, out: &mut Vec<u8>) -> Result<()> {
        if !self.materials.as_slice().is_empty() {
            writeln!(out, r#"<basematerials id="{MATERIALS}">"#)?;
            let plain = Material::default();
            for (material, number) in self.materials.as_slice().iter().zip(1..) {
                let Material { label, base_color, .. } = material.as_deref().unwrap_or(&plain);
                let name = if label.is_empty() { format!("material {number}") } else { attribute_text(label) };
                writeln!(out, r#"<base name="{name}" displaycolor="{}"/>"#, hex(bytes_of(*base_color)))?;
            }
            writeln!(out, "</basematerials>")?;
        }
        if !self.colors.is_empty() {
            writeln!(out, r#"<m:colorgroup id="{COLORS}">"#)?;
            for color in BTreeMap::from_iter(self.colors.iter().map(|(color, index)| (index, color))).into_values() {
                writeln!(out, r#"<m:color color="{}"/>"#, hex(*color))?;
            }
            writeln!(out, "</m:colorgroup>")?;
        }
        Ok(())
    }
}

/// The mesh of one object, to which several meshes of the scene may be added.
#[derive(Default)]
pub struct Triangles {
    vertices: Vec<u8>,
    vertex_count: u32,
    triangles: Vec<u8>,
    triangle_count: usize,
    /// Of the triangles that name none.
    material: Option<usize>,
}

impl Triangles {
    /// For an object of which anything has a material or colours. That of its first face is then the usual one.
    pub fn painted(material: usize) -> Self {
        Self { material: Some(material), ..Self::default() }
    }

    pub fn bytes(&self) -> usize {
        self.vertices.len() + self.triangles.len()
    }

    /// Returns the numbers of its triangles.
    pub fn add(&mut self, mesh: &Mesh, palette: &mut Palette) -> Result<Range<usize>> {
        let first = self.triangle_count;
        let numbers = self.add_vertices(mesh)?;
        let colors = mesh.attribute(Attribute::COLOR, 4).map(|colors| mesh.converted(colors, Domain::Corner));
        let mut indices = FxHashMap::default();
        for triangle in triangulate(mesh) {
            let [a, b, c] = triangle.corners.map(|corner| numbers[mesh.faces().corners()[corner as usize] as usize]);
            if a == b || b == c || c == a {
                continue;
            }
            self.triangle_count += 1;
            write!(self.triangles, r#"<triangle v1="{a}" v2="{b}" v3="{c}""#)?;
            let slot = mesh.material_slot(triangle.face as usize);
            let material = mesh.materials().get(slot).and_then(Option::as_ref);
            if let Some(colors) = &colors {
                let base = material.map_or(DVec4::ONE, |material| material.base_color.0.into());
                let color = |corner: u32| base * Vec4::from_slice(colors.get(corner as usize)).as_dvec4();
                let [a, b, c] = triangle.corners.map(|corner| palette.color_index(color(corner)));
                write!(self.triangles, r#" pid="{COLORS}" p1="{a}" p2="{b}" p3="{c}""#)?;
            } else if let Some(usual) = self.material {
                let index = *indices.entry(slot).or_insert_with(|| palette.materials.index_of(material));
                if index != usual {
                    write!(self.triangles, r#" pid="{MATERIALS}" p1="{index}""#)?;
                }
            }
            writeln!(self.triangles, "/>")?;
        }
        Ok(first..self.triangle_count)
    }

    /// Those that faces use. Returns the number of each point among them.
    fn add_vertices(&mut self, mesh: &Mesh) -> Result<Vec<u32>> {
        let mut is_used = vec![false; mesh.positions().len()];
        for &point in mesh.faces().corners() {
            is_used[point as usize] = true;
        }
        let mut numbers = Vec::new();
        for (position, is_used) in mesh.positions().iter().zip(is_used) {
            numbers.push(self.vertex_count);
            if is_used {
                let in_file = (TO_FILE * position.as_dvec3()).as_vec3() + 0.0;
                if !in_file.is_finite() {
                    return Err(Error::refused("it lies too far out for this format's numbers"));
                }
                writeln!(self.vertices, r#"<vertex x="{}" y="{}" z="{}"/>"#, in_file.x, in_file.y, in_file.z)?;
                self.vertex_count += 1;
            }
        }
        Ok(numbers)
    }

    /// All of an object but the start of its tag.
    pub fn write(&self, out: &mut Vec<u8>) -> Result<()> {
        if let Some(material) = self.material {
            write!(out, r#" pid="{MATERIALS}" pindex="{material}""#)?;
        }
        let pieces: [&[u8]; 5] = [
            b"><mesh><vertices>\n",
            &self.vertices,
            b"</vertices><triangles>\n",
            &self.triangles,
            b"</triangles></mesh></object>\n",
        ];
        pieces.into_iter().for_each(|piece| out.extend_from_slice(piece));
        Ok(())
    }
}
