//! What is drawn, as a package for a slicer: an item of the build for each object at the top of the scene, with a
//! component for each mesh in it. Copies share their triangles.

use super::{MODEL, RELATIONSHIPS};
use crate::archive::{self, Packing};
use crate::export::{BYTES_TO_WRITE, Job};
use glam::{DAffine3, DMat3, DVec3, DVec4, Vec4};
use nestwire_graph::geometry::{MeshCopy, MeshIdentity, join, triangulate};
use nestwire_graph::memory::check_room;
use nestwire_graph::placement::Pose;
use nestwire_graph::{
    Attribute, Color, Domain, Error, EvaluatedScene, Material, MaterialList, Mesh, Result, Staged, some_names,
};
use quick_xml::escape::escape;
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;

const DECLARATION: &str = r#"<?xml version="1.0" encoding="UTF-8"?>"#;

const CONTENT_TYPES: &str = r#"
<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">
<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
<Default Extension="model" ContentType="application/vnd.ms-package.3dmanufacturing-3dmodel+xml"/>
</Types>
"#;

const ROOT_RELATIONSHIP: &str = r#"
<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">
<Relationship Id="model" Target="/3D/3dmodel.model"
 Type="http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"/>
</Relationships>
"#;

const MODEL_START: &str = r#"
<model unit="millimeter" xmlns="http://schemas.microsoft.com/3dmanufacturing/core/2015/02"
 xmlns:m="http://schemas.microsoft.com/3dmanufacturing/material/2015/02">
<metadata name="Application">Nestwire</metadata>
<resources>"#;

// The ids of the two groups of properties. Those of objects follow.
const MATERIALS: usize = 1;
const COLORS: usize = 2;

/// From metres with Y up to millimetres with Z up.
const TO_FILE: DMat3 = DMat3::from_cols_array(&[1e3, 0.0, 0.0, 0.0, 0.0, 1e3, 0.0, -1e3, 0.0]);

/// The id of an object, and where it stands in the scene.
type Placed = (usize, DAffine3);

/// A mesh, its materials, its tint, and whether it is mirrored.
type MeshKey = (MeshIdentity, Vec<usize>, Option<[u32; 4]>, bool);

#[derive(Default)]
struct Writer {
    objects: Vec<u8>,
    object_count: usize,
    /// The id of each.
    meshes: FxHashMap<MeshKey, usize>,
    materials: MaterialList,
    colors: FxHashMap<[u8; 4], usize>,
    open: BTreeSet<String>,
    with_strokes: BTreeSet<String>,
}

pub fn stage(job: &mut Job) -> Result<Vec<Staged>> {
    let evaluated = job.still()?;
    evaluated.check_room_shared(BYTES_TO_WRITE)?;
    let mut files = job.maps_or_warning(&evaluated)?;
    let mut writer = Writer::default();
    let items = writer.add_objects(&evaluated)?;
    if items.is_empty() {
        return Err(Error::refused("nothing that is drawn has faces, and a 3MF needs some").at(job.path.display()));
    }
    // The build plate has its corner at the origin.
    let [low, high] = evaluated.bounds()?.unwrap_or_default();
    let shift = DAffine3::from_translation(DVec3::new(-low.x.min(0.0), -low.y.min(0.0), -high.z.max(0.0)));
    let model = writer.model(&items, &shift)?;
    job.warnings.extend(
        some_names(&writer.open).map(|names| format!("{names} is no closed solid, so a slicer will have to repair it")),
    );
    job.warnings.extend(
        some_names(&writer.with_strokes)
            .map(|names| format!("3MF has no lines or points, so it lacks those of {names}")),
    );

    let [types, relationships] = [CONTENT_TYPES, ROOT_RELATIONSHIP].map(|text| format!("{DECLARATION}{text}"));
    let parts = [("[Content_Types].xml", types.as_bytes()), (RELATIONSHIPS, relationships.as_bytes()), (MODEL, &model)];
    let package = archive::pack(parts, Packing::Deflated)?;
    files.push(job.scene.host().stage(job.path, |out| Ok(out.write_all(&package)?))?);
    Ok(files)
}

/// XML has no way to write most control characters.
fn attribute_text(text: &str) -> String {
    escape(text.replace(|letter: char| letter.is_control() || ['\u{fffe}', '\u{ffff}'].contains(&letter), " ")).into()
}

fn bytes_of(color: Color) -> [u8; 4] {
    color.to_srgb().map(|channel| (channel * 255.0).round() as u8)
}

fn hex(color: [u8; 4]) -> String {
    format!("#{:08X}", u32::from_be_bytes(color))
}

fn transform(matrix: &DAffine3) -> String {
    let in_file = DAffine3::from_mat3_translation(
        TO_FILE * matrix.matrix3 * TO_FILE.transpose() / 1e6,
        TO_FILE * matrix.translation,
    );
    in_file.to_cols_array().map(|number| (number + 0.0).to_string()).join(" ")
}

impl Writer {
    /// Returns the items of the build.
    fn add_objects(&mut self, evaluated: &EvaluatedScene) -> Result<Vec<Placed>> {
        evaluated.check_copies()?;
        let mut tops = Vec::new();
        let mut components = BTreeMap::<usize, Vec<Placed>>::new();
        for (index, item) in evaluated.items.iter().enumerate() {
            tops.push(item.parent.map_or(index, |parent| tops[parent]));
            for copy in item.copies() {
                let name = copy.node.unwrap_or(&item.name);
                let placed =
                    self.add_copy(&copy, name).map_err(|error| error.at(format_args!("writing `{}`", item.id)))?;
                components.entry(tops[index]).or_default().extend(placed);
            }
        }
        let mut items = Vec::new();
        for (top, components) in components {
            if components.len() < 2 {
                items.extend(components);
                continue;
            }
            items.push((self.start_object(&evaluated.items[top].name, "")?, DAffine3::IDENTITY));
            writeln!(self.objects, "<components>")?;
            for (id, matrix) in components {
                writeln!(self.objects, r#"<component objectid="{id}" transform="{}"/>"#, transform(&matrix))?;
            }
            writeln!(self.objects, "</components></object>")?;
        }
        Ok(items)
    }

    fn start_object(&mut self, name: &str, property: &str) -> Result<usize> {
        self.object_count += 1;
        let id = COLORS + self.object_count;
        write!(self.objects, r#"<object id="{id}" name="{}" type="model"{property}>"#, attribute_text(name))?;
        Ok(id)
    }

    fn add_copy(&mut self, copy: &MeshCopy, name: &str) -> Result<Option<Placed>> {
        /// Copies keep their axes in single precision.
        const ROUNDING: f64 = 2e-6;
        if copy.mesh.has_strokes() {
            self.with_strokes.insert(name.into());
        }
        if copy.mesh.faces().is_empty() || copy.matrix.matrix3 == DMat3::ZERO {
            return Ok(None);
        }
        // Slicers differ in what they make of a mirror or a shear, so those go into the points.
        let baked = |matrix: DMat3| {
            let mut own = copy.clone();
            own.matrix = DAffine3::from_mat3(matrix);
            join(&[own])
        };
        if Pose::IDENTITY.nearest_giving(&copy.matrix, ROUNDING).is_none() {
            check_room(self.objects.len() as u64 + BYTES_TO_WRITE * copy.mesh.faces().corners().len() as u64, 2)?;
            let id = self.add_mesh(&baked(copy.matrix.matrix3)?, name)?;
            return Ok(Some((id, DAffine3::from_translation(copy.matrix.translation))));
        }
        let mirror = DMat3::from_diagonal(DVec3::ONE.with_x(if copy.is_mirrored() { -1.0 } else { 1.0 }));
        let materials =
            copy.materials().map(|material| material.map_or(usize::MAX, |own| self.materials.index_of(Some(own))));
        let key = (
            MeshIdentity::of(copy.mesh),
            materials.collect(),
            copy.tint().map(|tint| tint.to_array().map(f32::to_bits)),
            copy.is_mirrored(),
        );
        if !self.meshes.contains_key(&key) {
            let id = self.add_mesh(&baked(mirror)?, name)?;
            self.meshes.insert(key.clone(), id);
        }
        Ok(Some((self.meshes[&key], copy.matrix * DAffine3::from_mat3(mirror))))
    }

    fn add_mesh(&mut self, mesh: &Mesh, name: &str) -> Result<usize> {
        let mesh = mesh.welded()?;
        let adjacency = mesh.adjacency();
        let is_paired = |corner| adjacency.twin(corner).is_some();
        if !(0..mesh.faces().corners().len()).all(is_paired) {
            self.open.insert(name.into());
        }
        let colors = mesh.attribute(Attribute::COLOR, 4).map(|colors| mesh.converted(colors, Domain::Corner));
        let is_painted = colors.is_some() || mesh.materials().iter().any(Option::is_some);
        let material_of = |face: usize| mesh.materials().get(mesh.material_slot(face)).and_then(Option::as_ref);
        let first_material = if is_painted { self.materials.index_of(material_of(0)) } else { 0 };
        let property =
            if is_painted { format!(r#" pid="{MATERIALS}" pindex="{first_material}""#) } else { String::new() };
        let id = self.start_object(name, &property)?;
        let numbers = self.write_vertices(&mesh)?;

        writeln!(self.objects, "<triangles>")?;
        let mut indices = FxHashMap::default();
        for triangle in triangulate(&mesh) {
            let [a, b, c] = triangle.corners.map(|corner| numbers[mesh.faces().corners()[corner as usize] as usize]);
            if a == b || b == c || c == a {
                continue;
            }
            write!(self.objects, r#"<triangle v1="{a}" v2="{b}" v3="{c}""#)?;
            let face = triangle.face as usize;
            if let Some(colors) = &colors {
                let base = material_of(face).map_or(DVec4::ONE, |material| material.base_color.0.into());
                let [a, b, c] = triangle
                    .corners
                    .map(|corner| self.color_index(base * Vec4::from_slice(colors.get(corner as usize)).as_dvec4()));
                write!(self.objects, r#" pid="{COLORS}" p1="{a}" p2="{b}" p3="{c}""#)?;
            } else if is_painted {
                let index = *indices
                    .entry(mesh.material_slot(face))
                    .or_insert_with(|| self.materials.index_of(material_of(face)));
                if index != first_material {
                    write!(self.objects, r#" pid="{MATERIALS}" p1="{index}""#)?;
                }
            }
            writeln!(self.objects, "/>")?;
        }
        writeln!(self.objects, "</triangles></mesh></object>")?;
        Ok(id)
    }

    /// Those that faces use. Returns the number of each point among them.
    fn write_vertices(&mut self, mesh: &Mesh) -> Result<Vec<u32>> {
        let mut is_used = vec![false; mesh.positions().len()];
        for &point in mesh.faces().corners() {
            is_used[point as usize] = true;
        }
        writeln!(self.objects, "<mesh><vertices>")?;
        let mut numbers = Vec::new();
        let mut count = 0;
        for (position, is_used) in mesh.positions().iter().zip(is_used) {
            numbers.push(count);
            if is_used {
                let in_file = (TO_FILE * position.as_dvec3()).as_vec3() + 0.0;
                if !in_file.is_finite() {
                    return Err(Error::refused("it lies too far out for this format's numbers"));
                }
                writeln!(self.objects, r#"<vertex x="{}" y="{}" z="{}"/>"#, in_file.x, in_file.y, in_file.z)?;
                count += 1;
            }
        }
        write!(self.objects, "</vertices>")?;
        Ok(numbers)
    }

    fn color_index(&mut self, color: DVec4) -> usize {
        let next = self.colors.len();
        *self.colors.entry(bytes_of(Color(color.into()))).or_insert(next)
    }

    fn model(&self, items: &[Placed], shift: &DAffine3) -> Result<Vec<u8>> {
        let mut out = Vec::new();
        writeln!(out, "{DECLARATION}{MODEL_START}")?;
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
        out.extend(&self.objects);
        writeln!(out, "</resources>\n<build>")?;
        for (id, matrix) in items {
            writeln!(out, r#"<item objectid="{id}" transform="{}"/>"#, transform(&(*shift * *matrix)))?;
        }
        writeln!(out, "</build>\n</model>")?;
        Ok(out)
    }
}
