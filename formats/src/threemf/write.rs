//! What is drawn, as a package for a slicer: an item of the build for each object at the top of the scene.

use super::slicer::{self, PRUSA_SETTINGS, Volume};
use super::write_mesh::{FIRST_OBJECT, Palette, TO_FILE, Triangles};
use super::xml::attribute_text;
use super::{MODEL, RELATIONSHIPS};
use crate::archive::{self, Packing};
use crate::export::{BYTES_TO_WRITE, Job};
use crate::model::placement::Z_UP;
use glam::{DAffine3, DMat3, DVec3};
use nestwire_graph::geometry::{MeshCopy, MeshIdentity, join};
use nestwire_graph::memory::check_room;
use nestwire_graph::placement::Pose;
use nestwire_graph::{Attribute, Error, EvaluatedScene, ROOT, Result, Scene, Staged, some_names};
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;

const DECLARATION: &str = r#"<?xml version="1.0" encoding="UTF-8"?>"#;

const CONTENT_TYPES: &str = r#"
<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">
<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
<Default Extension="model" ContentType="application/vnd.ms-package.3dmanufacturing-3dmodel+xml"/>
<Default Extension="config" ContentType="application/xml"/>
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

/// The id of an object, and where it stands in the scene.
type Placed = (usize, DAffine3);

/// One mesh that is drawn, with its name.
type Part<'a> = (MeshCopy<'a>, &'a str);

/// A mesh, its materials, its tint, and whether it is mirrored.
type MeshKey = (MeshIdentity, Vec<usize>, Option<[u32; 4]>, bool);

#[derive(Default)]
struct Writer {
    /// Onto the build plate.
    shift: DAffine3,
    objects: Vec<u8>,
    object_count: usize,
    /// The id of each.
    meshes: FxHashMap<MeshKey, usize>,
    palette: Palette,
    /// The entries for PrusaSlicer.
    settings: String,
    open: BTreeSet<String>,
    with_strokes: BTreeSet<String>,
}

pub fn stage(job: &mut Job) -> Result<Vec<Staged>> {
    let mut evaluated = job.still()?;
    name_by_modifiers(&mut evaluated, job.scene);
    evaluated.check_room_shared(BYTES_TO_WRITE)?;
    let mut files = job.maps_or_warning(&evaluated)?;
    // The build plate has its corner at the origin.
    let [low, high] = evaluated.bounds()?.unwrap_or_default();
    let shift = DAffine3::from_translation(DVec3::new(-low.x.min(0.0), -low.y.min(0.0), -high.z.max(0.0)));
    let mut writer = Writer { shift, ..Writer::default() };
    let items = writer.add_objects(&evaluated)?;
    if items.is_empty() {
        return Err(Error::refused("nothing that is drawn has faces, and a 3MF needs some").at(job.path.display()));
    }
    let model = writer.model(&items)?;
    job.warnings.extend(
        some_names(&writer.open).map(|names| format!("{names} is no closed solid, so a slicer will have to repair it")),
    );
    job.warnings.extend(
        some_names(&writer.with_strokes)
            .map(|names| format!("3MF has no lines or points, so it lacks those of {names}")),
    );

    let [types, relationships] = [CONTENT_TYPES, ROOT_RELATIONSHIP].map(|text| format!("{DECLARATION}{text}"));
    let mut parts =
        vec![("[Content_Types].xml", types.as_bytes()), (RELATIONSHIPS, relationships.as_bytes()), (MODEL, &model)];
    let settings = format!("{DECLARATION}\n<config>\n{}</config>\n", writer.settings);
    if !writer.settings.is_empty() {
        parts.push((PRUSA_SETTINGS, settings.as_bytes()));
    }
    let package = archive::pack(parts, Packing::Deflated)?;
    files.push(job.scene.host().stage(job.path, |out| Ok(out.write_all(&package)?))?);
    Ok(files)
}

/// An object without a name takes that of the nearest modifier with one, as the first operand of a Boolean `Body` does.
fn name_by_modifiers(evaluated: &mut EvaluatedScene, scene: &Scene) {
    for index in 0..evaluated.items.len() {
        let item = &evaluated.items[index];
        let Ok(node) = scene.node(&item.id) else { continue };
        let parent = item.parent.map_or(ROOT, |parent| &evaluated.items[parent].id);
        let upward = std::iter::successors(Some(node), |node| node.holder());
        if let Some(name) = upward.take_while(|node| node.id() != parent).find_map(|node| node.name()) {
            evaluated.items[index].name = name.into();
        }
    }
}

fn transform(matrix: &DAffine3) -> String {
    let in_file = DAffine3::from_mat3_translation(
        TO_FILE * matrix.matrix3 * TO_FILE.transpose() / 1e6,
        TO_FILE * matrix.translation,
    );
    in_file.to_cols_array().map(|number| (number + 0.0).to_string()).join(" ")
}

/// Whether all parts reach down equally far.
fn stand_on_one_level(parts: &[Part]) -> bool {
    const MICRON: f64 = 1e-6;
    let mut bottoms = parts.iter().map(|(copy, _)| copy.positions().map(|point| point.y).fold(f64::MAX, f64::min));
    let first = bottoms.next().unwrap_or_default();
    bottoms.all(|bottom| (bottom - first).abs() < MICRON)
}

impl Writer {
    /// Returns the items of the build.
    fn add_objects(&mut self, evaluated: &EvaluatedScene) -> Result<Vec<Placed>> {
        evaluated.check_copies()?;
        let mut tops = Vec::new();
        let mut parts = BTreeMap::<usize, Vec<Part>>::new();
        for (index, item) in evaluated.items.iter().enumerate() {
            // That Group only turns a model upright, and does not say that its objects belong together.
            let only_turns = |group: usize| tops[group] == group && &*evaluated.items[group].name == Z_UP;
            let holder = item.parent.filter(|&parent| !only_turns(parent));
            tops.push(holder.map_or(index, |parent| tops[parent]));
            for copy in item.copies() {
                let name = copy.node.unwrap_or(&item.name);
                if copy.mesh.has_strokes() {
                    self.with_strokes.insert(name.into());
                }
                if !copy.mesh.faces().is_empty() && copy.matrix.matrix3 != DMat3::ZERO {
                    parts.entry(tops[index]).or_default().push((copy, name));
                }
            }
        }
        let item = |(top, parts): (usize, Vec<Part>)| {
            let top = &evaluated.items[top];
            self.add_item(&top.name, &parts).map_err(|error| error.at(format_args!("writing `{}`", top.id)))
        };
        parts.into_iter().map(item).collect()
    }

    fn add_item(&mut self, name: &str, parts: &[Part]) -> Result<Placed> {
        if let [part] = parts {
            return self.add_part(part);
        }
        // PrusaSlicer drops each component onto the bed by itself, which would take a stack apart.
        if !stand_on_one_level(parts) {
            // It also moves only the first volume by the item's transform, so the item has none.
            let shift = self.shift;
            return Ok((self.add_mesh(name, parts, &shift)?, shift.inverse()));
        }
        let components = parts.iter().map(|part| self.add_part(part)).collect::<Result<Vec<_>>>()?;
        let id = self.start_object(name)?;
        writeln!(self.objects, "><components>")?;
        for (id, matrix) in components {
            writeln!(self.objects, r#"<component objectid="{id}" transform="{}"/>"#, transform(&matrix))?;
        }
        writeln!(self.objects, "</components></object>")?;
        Ok((id, DAffine3::IDENTITY))
    }

    /// Leaves its tag open.
    fn start_object(&mut self, name: &str) -> Result<usize> {
        let id = FIRST_OBJECT + self.object_count;
        self.object_count += 1;
        write!(self.objects, r#"<object id="{id}" name="{}" type="model""#, attribute_text(name))?;
        Ok(id)
    }

    /// Copies share their object. Slicers differ in what they make of a mirror or a shear, so those go into the points.
    fn add_part(&mut self, (copy, name): &Part) -> Result<Placed> {
        /// Copies keep their axes in single precision.
        const ROUNDING: f64 = 2e-6;
        let under = |matrix: DMat3| {
            let mut own = copy.clone();
            own.matrix = DAffine3::from_mat3(matrix);
            [(own, *name)]
        };
        if Pose::IDENTITY.nearest_giving(&copy.matrix, ROUNDING).is_none() {
            let id = self.add_mesh(name, &under(copy.matrix.matrix3), &DAffine3::IDENTITY)?;
            return Ok((id, DAffine3::from_translation(copy.matrix.translation)));
        }
        let mirror = DMat3::from_diagonal(DVec3::ONE.with_x(if copy.is_mirrored() { -1.0 } else { 1.0 }));
        let materials =
            copy.materials().map(|own| own.map_or(usize::MAX, |own| self.palette.materials.index_of(Some(own))));
        let tint = copy.tint().map(|tint| tint.to_array().map(f32::to_bits));
        let key = (MeshIdentity::of(copy.mesh), materials.collect(), tint, copy.is_mirrored());
        if !self.meshes.contains_key(&key) {
            let id = self.add_mesh(name, &under(mirror), &DAffine3::IDENTITY)?;
            self.meshes.insert(key.clone(), id);
        }
        Ok((self.meshes[&key], copy.matrix * DAffine3::from_mat3(mirror)))
    }

    /// One object with the triangles of all those parts, each of which is a volume to PrusaSlicer.
    fn add_mesh(&mut self, name: &str, parts: &[Part], to_object: &DAffine3) -> Result<usize> {
        let is_painted = |(copy, _): &Part| {
            copy.materials().any(|own| own.is_some())
                || copy.tint().is_some()
                || copy.mesh.attribute(Attribute::COLOR, 4).is_some()
        };
        let first = &parts[0].0;
        let mut triangles = Triangles::default();
        if parts.iter().any(is_painted) {
            triangles =
                Triangles::painted(self.palette.materials.index_of(first.material(first.mesh.material_slot(0))));
        }
        let mut volumes = Vec::new();
        for (copy, name) in parts {
            let coming = BYTES_TO_WRITE * copy.mesh.faces().corners().len() as u64;
            check_room((self.objects.len() + triangles.bytes()) as u64 + coming, 2)?;
            let mut copy = copy.clone();
            copy.matrix = *to_object * copy.matrix;
            let mesh = join(&[copy])?.welded()?;
            if !(0..mesh.faces().corners().len()).all(|corner| mesh.adjacency().twin(corner).is_some()) {
                self.open.insert((*name).into());
            }
            volumes.push(Volume {
                name: attribute_text(name),
                triangles: triangles.add(&mesh, &mut self.palette)?,
                is_auxiliary: false,
            });
        }
        let id = self.start_object(name)?;
        triangles.write(&mut self.objects)?;
        if volumes.len() > 1 {
            self.settings += &slicer::entry(id, &attribute_text(name), &volumes);
        }
        Ok(id)
    }

    fn model(&self, items: &[Placed]) -> Result<Vec<u8>> {
        let mut out = Vec::new();
        writeln!(out, "{DECLARATION}{MODEL_START}")?;
        self.palette.write(&mut out)?;
        out.extend(&self.objects);
        writeln!(out, "</resources>\n<build>")?;
        for (id, matrix) in items {
            writeln!(out, r#"<item objectid="{id}" transform="{}"/>"#, transform(&(self.shift * *matrix)))?;
        }
        writeln!(out, "</build>\n</model>")?;
        Ok(out)
    }
}
