//! STL: read in both its forms, and written in binary.

use super::model::{Model, ModelNode};
use super::precision::{is_visibly_blurred, origin_for};
use super::side_file::SourceFile;
use super::text;
use glam::{DVec3, Vec3};
use nestwire_graph::geometry::triangulate;
use nestwire_graph::{Error, EvaluatedScene, IndexLists, Mesh, Result, some_names, within_limit};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::io::Write;
use std::str::SplitAsciiWhitespace;

/// The bytes of a binary file's title, which the number of triangles follows.
const TITLE: usize = 80;
const HEADER: usize = TITLE + 4;
/// The bytes of one triangle: its normal, its corners, and two for attributes.
const RECORD: usize = 50;
const CORNERS: std::ops::Range<usize> = 12..48;

/// Joins the corners that STL repeats for each triangle. No two points are then in one place, so none needs a link.
#[derive(Default)]
struct Welder {
    points: FxHashMap<[u32; 3], u32>,
    positions: Vec<Vec3>,
    faces: IndexLists,
}

impl Welder {
    fn push(&mut self, corners: &[Vec3]) {
        self.faces.push(corners.iter().map(|&corner| {
            *self.points.entry((corner + 0.0).to_array().map(f32::to_bits)).or_insert_with(|| {
                self.positions.push(corner);
                self.positions.len() as u32 - 1
            })
        }));
    }

    fn finish(self) -> Result<Mesh> {
        Mesh::new(self.positions, self.faces)
    }
}

pub fn read(bytes: &[u8], file: SourceFile) -> Result<Model> {
    let count_bytes = bytes.get(TITLE..).and_then(|rest| rest.first_chunk());
    let claimed = count_bytes.map(|count| u32::from_le_bytes(*count) as usize);
    // Binary files may begin with "solid" too, but no text is as long as its bytes 80 to 84 would claim.
    if let Some(records) = claimed.and_then(|count| bytes[HEADER..].get(..count.checked_mul(RECORD)?)) {
        return read_binary(records, bytes.len() - HEADER - records.len(), file);
    }
    let text = text::decode(bytes);
    let begins_as_text = text.trim_start().get(..5).is_some_and(|word| word.eq_ignore_ascii_case("solid"));
    if begins_as_text && !text.contains('\0') {
        return read_text(&text, file);
    }
    let Some(claimed) = claimed else {
        return Err(Error::format("too short for a binary STL, and a text STL begins with `solid`"));
    };
    let present = (bytes.len() - HEADER) / RECORD;
    Err(Error::format(format_args!("the header counts {claimed} triangles, but the file has {present}")))
}

fn read_binary(records: &[u8], bytes_after: usize, file: SourceFile) -> Result<Model> {
    within_limit((records.len() / RECORD) as u64, file.element_limit())?;
    let mut welder = Welder::default();
    for record in records.chunks_exact(RECORD) {
        let corners: [[u32; 3]; 3] = bytemuck::pod_read_unaligned(&record[CORNERS]);
        welder.push(&corners.map(|corner| Vec3::from(corner.map(|bits| f32::from_bits(u32::from_le(bits))))));
    }
    let mut model = Model::of_mesh(&file.stem(), welder.finish()?);
    if records.chunks_exact(RECORD).any(|record| record[CORNERS.end..] != [0, 0]) {
        model.warn("the attribute bytes of the triangles, which some programs use for colours, were left out");
    }
    if bytes_after >= RECORD {
        model.warn(format!("{bytes_after} bytes after the last counted triangle were left out"));
    }
    Ok(model)
}

/// One of a text file, whose numbers may have more digits than a mesh keeps.
#[derive(Default)]
struct Solid {
    name: String,
    corners: Vec<DVec3>,
    /// How many of those each facet has.
    facets: Vec<usize>,
}

impl Solid {
    fn node(&self, file: SourceFile) -> Result<ModelNode> {
        let origin = origin_for(self.corners.iter().copied());
        let corners = Vec::from_iter(self.corners.iter().map(|corner| (corner - origin).as_vec3()));
        let mut rest = &corners[..];
        let mut welder = Welder::default();
        for facet in self.facets.iter().filter_map(|&length| rest.split_off(..length)) {
            welder.push(facet);
        }
        let name = if self.name.is_empty() { &file.stem() } else { &self.name };
        Ok(ModelNode::mesh(name, welder.finish()?.into(), &[]).at(origin))
    }
}

#[derive(Default)]
struct TextReader {
    solids: Vec<Solid>,
    corners: Vec<DVec3>,
    is_in_facet: bool,
    facets: u64,
}

impl TextReader {
    fn read_line(&mut self, mut words: SplitAsciiWhitespace) -> Result<()> {
        while let Some(word) = words.next() {
            match word.to_ascii_lowercase().as_str() {
                "solid" => {
                    self.solids.push(Solid { name: Vec::from_iter(words.by_ref()).join(" "), ..Solid::default() })
                }
                "endsolid" => break,
                "facet" => {
                    self.is_in_facet = true;
                    self.facets += 1;
                }
                "endfacet" => self.is_in_facet = false,
                "normal" | "color" => drop(words.nth(2)),
                "outer" | "loop" => {}
                "vertex" => {
                    let mut next = || text::finite(words.next());
                    self.corners.push(DVec3::new(next()?, next()?, next()?));
                }
                "endloop" => match self.solids.last_mut() {
                    Some(solid) if self.corners.len() >= 3 => {
                        solid.facets.push(self.corners.len());
                        solid.corners.append(&mut self.corners);
                    }
                    _ => return Err(Error::format("a facet has fewer than 3 vertices")),
                },
                _ => return Err(Error::format(format_args!("`{word:.40}` does not belong in an STL file"))),
            }
        }
        Ok(())
    }
}

fn read_text(text: &str, file: SourceFile) -> Result<Model> {
    let limit = file.element_limit();
    let mut reader = TextReader::default();
    for (line, number) in text::numbered_lines(text) {
        reader.read_line(line.split_ascii_whitespace()).map_err(|error| error.at(format_args!("line {number}")))?;
        within_limit(reader.facets, limit)?;
    }
    if reader.is_in_facet || !reader.corners.is_empty() {
        return Err(Error::format("the file ends in the middle of a facet"));
    }
    let mut model = Model::default();
    for solid in reader.solids.iter().filter(|solid| !solid.facets.is_empty()) {
        model.add(solid.node(file)?);
    }
    Ok(model)
}

pub fn write(evaluated: &EvaluatedScene, out: &mut dyn Write, warnings: &mut Vec<String>) -> Result<()> {
    evaluated.check_spelled_out()?;
    let mut triangles = FxHashMap::default();
    let mut count = 0;
    for (_, copy) in evaluated.copies()? {
        count += triangles.entry(std::ptr::from_ref(copy.mesh)).or_insert_with(|| triangulate(copy.mesh)).len();
    }
    let count = u32::try_from(count).map_err(|_| Error::refused("too many triangles for STL"))?;
    write!(out, "{:TITLE$}", "Binary STL from Nestwire")?;
    out.write_all(&count.to_le_bytes())?;
    let mut blurred = BTreeSet::new();
    for (item, copy) in evaluated.copies()? {
        let positions = Vec::from_iter(copy.positions());
        if !copy.mesh.faces().is_empty() && is_visibly_blurred(&positions) {
            blurred.insert(&*item.id);
        }
        let points = copy.mesh.faces().corners();
        let is_mirrored = copy.is_mirrored();
        for triangle in &triangles[&std::ptr::from_ref(copy.mesh)] {
            let [a, mut b, mut c] = triangle.corners.map(|corner| positions[points[corner as usize] as usize]);
            if is_mirrored {
                std::mem::swap(&mut b, &mut c);
            }
            let vectors = [(b - a).cross(c - a).normalize_or_zero(), a, b, c].map(|vector| vector.as_vec3());
            if !vectors.iter().all(|vector| vector.is_finite()) {
                return Err(Error::refused(format_args!("`{}` lies too far out for STL's numbers", item.id)));
            }
            out.write_all(vectors.map(|vector| vector.to_array().map(f32::to_le_bytes)).as_flattened().as_flattened())?;
            out.write_all(&[0; 2])?;
        }
    }
    if let Some(names) = some_names(blurred) {
        warnings
            .push(format!("this format rounds the positions of {names}, so far from the origin; OBJ and PLY do not"));
    }
    Ok(())
}
