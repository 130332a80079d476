//! STL: read in both its forms, and written in binary.

use super::model::{Model, ModelNode};
use super::text;
use glam::{DVec3, Vec3};
use nestwire_graph::geometry::triangulate;
use nestwire_graph::{Error, IndexLists, Mesh, Picture, Result, within_limit};
use rustc_hash::FxHashMap;
use std::io::Write;
use std::path::Path;

const HEADER: usize = 84;
const RECORD: usize = 50;

/// Joins the corners that STL repeats for each triangle.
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

pub fn read(bytes: &[u8], path: &Path, limit: u64) -> Result<Model> {
    let claimed = bytes.get(80..).and_then(|rest| rest.first_chunk()).map(|count| u32::from_le_bytes(*count) as usize);
    // Binary files may begin with "solid" too, but no text is as long as its bytes 80 to 84 would claim.
    let records = claimed.and_then(|count| bytes[HEADER..].get(..count.checked_mul(RECORD)?));
    let Some(records) = records else {
        let text = text::decode(bytes);
        return match claimed {
            _ if !text.contains('\0')
                && text.trim_start().get(..5).is_some_and(|word| word.eq_ignore_ascii_case("solid")) =>
            {
                read_text(&text, path, limit)
            }
            Some(count) => Err(Error::format(format_args!(
                "the header counts {count} triangles, but the file has {}",
                (bytes.len() - HEADER) / RECORD
            ))),
            None => Err(Error::format("too short for a binary STL, and a text STL begins with `solid`")),
        };
    };
    within_limit((records.len() / RECORD) as u64, limit)?;
    let mut welder = Welder::default();
    for record in records.chunks_exact(RECORD) {
        let corners: [[u32; 3]; 3] = bytemuck::pod_read_unaligned(&record[12..48]);
        welder.push(&corners.map(|corner| Vec3::from(corner.map(|bits| f32::from_bits(u32::from_le(bits))))));
    }
    let mut model = Model::of_mesh(&super::stem(path), welder.finish()?);
    if records.chunks_exact(RECORD).any(|record| record[48..] != [0, 0]) {
        model.warn("the attribute bytes of the triangles, which some programs use for colours, were left out");
    }
    if bytes.len() >= HEADER + records.len() + RECORD {
        model.warn(format!(
            "{} bytes after the last counted triangle were left out",
            bytes.len() - HEADER - records.len()
        ));
    }
    Ok(model)
}

fn read_text(text: &str, path: &Path, limit: u64) -> Result<Model> {
    let (mut solids, mut corners) = (Vec::<(String, Welder)>::new(), Vec::new());
    let (mut is_open, mut facets) = (false, 0);
    for (line, number) in text::numbered_lines(text) {
        let mut words = line.split_ascii_whitespace();
        let mut read_line = || {
            while let Some(word) = words.next() {
                match (word.to_ascii_lowercase().as_str(), solids.last_mut()) {
                    ("solid", _) => solids.push((words.by_ref().collect::<Vec<_>>().join(" "), Welder::default())),
                    ("endsolid", _) => break,
                    ("facet", _) => (is_open, facets) = (true, facets + 1),
                    ("endfacet", _) => is_open = false,
                    ("normal" | "color", _) => drop(words.nth(2)),
                    ("outer" | "loop", _) => {}
                    ("vertex", _) => {
                        let mut next = || text::finite(words.next());
                        corners.push(DVec3::new(next()?, next()?, next()?).as_vec3());
                    }
                    ("endloop", Some((_, welder))) if corners.len() >= 3 => welder.push(&std::mem::take(&mut corners)),
                    ("endloop", _) => return Err(Error::format("a facet has fewer than 3 vertices")),
                    _ => return Err(Error::format(format_args!("`{word:.40}` does not belong in an STL file"))),
                }
            }
            Ok(())
        };
        read_line().map_err(|error| error.at(format_args!("line {number}")))?;
        within_limit(facets, limit)?;
    }
    if is_open || !corners.is_empty() {
        return Err(Error::format("the file ends in the middle of a facet"));
    }
    let mut model = Model::default();
    for (name, welder) in solids.into_iter().filter(|(_, welder)| !welder.faces.is_empty()) {
        model.add(ModelNode::mesh(
            &if name.is_empty() { super::stem(path) } else { name },
            welder.finish()?.into(),
            &[],
        ));
    }
    Ok(model)
}

pub fn write(picture: &Picture, out: &mut dyn Write) -> Result<()> {
    picture.check_spelled_out()?;
    let mut triangles = FxHashMap::default();
    let mut count = 0;
    for (_, copy) in picture.copies()? {
        count += triangles.entry(std::ptr::from_ref(copy.mesh)).or_insert_with(|| triangulate(copy.mesh)).len();
    }
    write!(out, "{:80}", "Binary STL from Nestwire")?;
    out.write_all(&u32::try_from(count).map_err(|_| Error::refused("too many triangles for STL"))?.to_le_bytes())?;
    for (item, copy) in picture.copies()? {
        let (positions, mirrored): (Vec<_>, _) = (copy.positions().collect(), copy.is_mirrored());
        for triangle in &triangles[&std::ptr::from_ref(copy.mesh)] {
            let [a, b, c] =
                triangle.corners.map(|corner| positions[copy.mesh.faces().corners()[corner as usize] as usize]);
            let (b, c) = if mirrored { (c, b) } else { (b, c) };
            let vectors = [(b - a).cross(c - a).normalize_or_zero(), a, b, c].map(|vector| vector.as_vec3());
            if !vectors.iter().all(|vector| vector.is_finite()) {
                return Err(Error::refused(format_args!("`{}` lies too far out for STL's numbers", item.id)));
            }
            out.write_all(vectors.map(|vector| vector.to_array().map(f32::to_le_bytes)).as_flattened().as_flattened())?;
            out.write_all(&[0; 2])?;
        }
    }
    Ok(())
}
