//! Reading OBJ, line by line. Each object becomes a mesh of the vertices that it uses, in the order of the file.

use super::library::Library;
use crate::model::{Model, ModelNode};
use crate::precision::origin_for;
use crate::side_file::SourceFile;
use crate::text;
use glam::{DVec2, DVec3, Vec2, Vec3};
use nestwire_graph::{Attribute, Color, Domain, Error, IndexLists, Mesh, Result, within_limit};
use std::str::SplitAsciiWhitespace;

/// A file that is no OBJ at all would otherwise give a warning for each line.
const MOST_WARNINGS: usize = 20;
/// The new number of a vertex that no object has used.
const UNUSED: u32 = u32::MAX;

/// One `o`, or one `g` in a file without any `o`. Indices count through the whole file.
#[derive(Default)]
struct ObjectData {
    name: String,
    faces: IndexLists,
    lines: IndexLists,
    points: Vec<u32>,
    /// For each corner of a face.
    uvs: Vec<Option<u32>>,
    normals: Vec<Option<u32>>,
    /// The names of its materials, and each face's index into them.
    materials: Vec<String>,
    slots: Vec<u32>,
}

#[derive(Default)]
struct Reader {
    positions: Vec<DVec3>,
    /// Whether any of those is not finite, which does no harm until it is used.
    has_unplaced_vertices: bool,
    /// As far as the last vertex that has one.
    colors: Vec<Option<DVec3>>,
    /// Whether those run to 255.
    has_byte_colors: bool,
    /// Its vertices and faces so far.
    elements: u64,
    uvs: Vec<Vec2>,
    normals: Vec<Vec3>,
    objects: Vec<ObjectData>,
    current: ObjectData,
    material: String,
    library: Library,
    model: Model,
}

pub fn read(bytes: &[u8], file: SourceFile) -> Result<Model> {
    let text = text::decode(bytes);
    let limit = file.element_limit();
    let splits_at = if has_objects(&text) { "o" } else { "g" };
    let mut reader = Reader::default();
    let mut continued = String::new();
    let mut understands_any = false;
    for (line, number) in text::numbered_lines(&text) {
        let mut line = line.trim();
        if let Some(start) = line.strip_suffix('\\')
            && !line.starts_with('#')
        {
            continued.extend([start, " "]);
            continue;
        }
        if !continued.is_empty() {
            continued.push_str(line);
            line = &continued;
        }
        understands_any |=
            reader.read_line(line, splits_at, file).map_err(|error| error.at(format_args!("line {number}")))?;
        continued.clear();
        within_limit(reader.elements, limit)?;
    }
    if !understands_any && !reader.model.warnings.is_empty() {
        return Err(Error::format("no line of it is OBJ"));
    }
    reader.finish(file)
}

/// Whether a line has the keyword `o`. Only lines with that letter are looked at, which are few.
fn has_objects(text: &str) -> bool {
    text.match_indices('o').any(|(at, _)| {
        let before = text[..at].trim_end_matches([' ', '\t']).chars().next_back();
        let after = text[at + 1..].chars().next();
        matches!(before, None | Some('\r' | '\n')) && after.is_none_or(char::is_whitespace)
    })
}

/// The index that a word names among `count` things: from 1 onward, or from -1 backward. An empty word names none.
fn index(word: Option<&str>, count: usize, what: &str) -> Result<Option<u32>> {
    let Some(word) = word.filter(|word| !word.is_empty()) else { return Ok(None) };
    let number: i64 = text::number(Some(word))?;
    let index = if number < 0 { count as i64 + number } else { number - 1 };
    if !(0..count as i64).contains(&index) {
        return Err(Error::format(format_args!("there is no {what} {number}: {count} have been given")));
    }
    Ok(Some(index as u32))
}

/// The same for a UV or a normal, which a corner can do without.
fn optional_index(word: Option<&str>, count: usize, what: &str, model: &mut Model) -> Option<u32> {
    index(word, count, what).unwrap_or_else(|_| {
        model.warn(format!("a face refers to a {what} that is not there, and does without it"));
        None
    })
}

fn is_placed(position: DVec3) -> bool {
    position.as_vec3().is_finite()
}

impl ObjectData {
    /// The slot of a material, which is added on first use.
    fn slot_of(&mut self, material: &str) -> u32 {
        let known = self.materials.iter().position(|name| name == material);
        known.unwrap_or_else(|| {
            self.materials.push(material.into());
            self.materials.len() - 1
        }) as u32
    }
}

impl Reader {
    /// Whether the line says something that is understood.
    fn read_line(&mut self, line: &str, splits_at: &str, file: SourceFile) -> Result<bool> {
        let (keyword, rest) =
            line.split_once(char::is_whitespace).map_or((line, ""), |(keyword, rest)| (keyword, rest.trim()));
        let mut words = text::without_comment(rest).split_ascii_whitespace();
        let mut next = || text::real(words.next());
        self.elements += u64::from(matches!(keyword, "v" | "f"));
        match keyword {
            "v" => {
                let position = DVec3::new(next()?, next()?, next()?);
                self.has_unplaced_vertices |= !is_placed(position);
                self.positions.push(position);
                if let [red, green, blue, ..] =
                    words.map(|word| text::real(Some(word))).collect::<Result<Vec<_>>>()?[..]
                {
                    let color = DVec3::new(red, green, blue);
                    self.has_byte_colors |= color.is_finite() && color.max_element() >= 2.0;
                    self.colors.resize(self.positions.len() - 1, None);
                    self.colors.push(Some(color));
                }
            }
            "vt" => self.uvs.push(DVec2::new(next()?, 1.0 - text::real(words.next().or(Some("0")))?).as_vec2()),
            // A normal that is not a number counts as zero, which stands for the face's own.
            "vn" => {
                self.normals.push(DVec3::from([next(), next(), next()].map(|part| part.unwrap_or(f64::NAN))).as_vec3())
            }
            "f" | "l" | "p" => self.read_element(keyword, words)?,
            "usemtl" => self.material = rest.into(),
            "mtllib" => self.library.load(file, rest, &mut self.model),
            _ if keyword == splits_at => {
                let next = ObjectData { name: rest.into(), ..ObjectData::default() };
                self.objects.push(std::mem::replace(&mut self.current, next));
            }
            "g" | "o" | "s" => {}
            _ if keyword.is_empty() || keyword.starts_with('#') => return Ok(false),
            _ => {
                if self.model.warnings.len() < MOST_WARNINGS {
                    self.model.warn(format!("`{:.20}` lines were left out", keyword.escape_debug().to_string()));
                }
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn read_element(&mut self, keyword: &str, words: SplitAsciiWhitespace) -> Result<()> {
        let object = &mut self.current;
        let mut points = Vec::new();
        let is_face = keyword == "f" && words.clone().nth(2).is_some();
        for word in words {
            // A list of one is compared in place, which for so short a word is faster than searching.
            let mut parts = word.split(['/']);
            let point = index(parts.next(), self.positions.len(), "vertex")?;
            let point = point.ok_or_else(|| Error::format("a vertex is missing"))?;
            if self.has_unplaced_vertices && !is_placed(self.positions[point as usize]) {
                return Err(Error::format(format_args!("vertex {} is not finite", point + 1)));
            }
            points.push(point);
            if is_face {
                object.uvs.push(optional_index(parts.next(), self.uvs.len(), "UV", &mut self.model));
                object.normals.push(optional_index(parts.next(), self.normals.len(), "normal", &mut self.model));
            }
        }
        if is_face {
            let slot = object.slot_of(&self.material);
            object.slots.push(slot);
        } else if object.materials.is_empty() {
            object.materials.push(self.material.clone());
        }
        match points.len() {
            _ if is_face => object.faces.push(points),
            2.. if keyword != "p" => object.lines.push(points),
            _ => object.points.extend(points),
        }
        Ok(())
    }

    fn finish(mut self, file: SourceFile) -> Result<Model> {
        let mut objects = std::mem::take(&mut self.objects);
        objects.push(std::mem::take(&mut self.current));
        objects.retain(|object| !object.materials.is_empty());
        if objects.is_empty() && !self.positions.is_empty() {
            objects.push(self.point_cloud()?);
        }
        let mut renumbered = vec![UNUSED; self.positions.len()];
        let mut sharing = None;
        for object in objects {
            let name = if object.name.is_empty() { file.stem() } else { object.name.clone() };
            if sharing.is_none() && object.faces.corners().iter().any(|&vertex| renumbered[vertex as usize] != UNUSED) {
                sharing = Some(name.clone());
            }
            let names = if object.materials.iter().all(String::is_empty) { &[] } else { &object.materials[..] };
            let materials: Vec<_> =
                names.iter().map(|name| self.library.node(name, file.host, &mut self.model)).collect();
            let (mesh, origin) = self.mesh(object, &mut renumbered)?;
            self.model.add(ModelNode::mesh(&name, mesh.linked().into(), &materials).at(origin));
        }
        if let Some(name) = sharing {
            self.model.warn(format!(
                "`{name}` shares vertices with another object, and a modifier may part them: to shape them as one \
                 surface, put them in a Join, and that in a Weld"
            ));
        }
        let unused = renumbered.iter().filter(|&&number| number == UNUSED).count();
        if unused > 0 {
            let reason = if self.has_unplaced_vertices { "are not finite or that " } else { "" };
            self.model.warn(format!("{unused} vertices that {reason}nothing uses were left out"));
        }
        Ok(self.model)
    }

    /// Of a file that has vertices alone. Scanners write NaN where they saw nothing.
    fn point_cloud(&self) -> Result<ObjectData> {
        let points =
            Vec::from_iter((0..self.positions.len() as u32).filter(|&at| is_placed(self.positions[at as usize])));
        if points.is_empty() {
            return Err(Error::format("its vertices are not finite"));
        }
        Ok(ObjectData { points, ..ObjectData::default() })
    }

    /// The mesh, and where its origin stands.
    fn mesh(&mut self, object: ObjectData, renumbered: &mut [u32]) -> Result<(Mesh, DVec3)> {
        let used = renumber(&object, renumbered);
        let own = |lists: &IndexLists| {
            lists.iter().map(|list| list.iter().map(|&vertex| renumbered[vertex as usize])).collect()
        };
        let exact = used.iter().map(|&vertex| self.positions[vertex as usize]);
        let origin = origin_for(exact.clone());
        let positions = exact.map(|position| (position - origin).as_vec3()).collect();
        let mut mesh = Mesh::with_lines(positions, own(&object.faces), own(&object.lines))?;
        mesh.set_material_slots(object.slots)?;

        let mut set = |name: &str, domain, width, numbers| {
            mesh.set_attribute(name, self.model.finite_attribute(name, domain, width, numbers))
        };
        let full = if self.has_byte_colors { 255.0 } else { 1.0 };
        let color = |given: DVec3| Color::from_srgb((given / full).extend(1.0).to_array());
        let colors = used.iter().map(|&vertex| self.colors.get(vertex as usize).copied().flatten().map(color));
        if colors.clone().any(|color| color.is_some()) {
            let channels = colors.flat_map(|color| color.unwrap_or(Color::WHITE).0.map(|channel| channel as f32));
            set(Attribute::COLOR, Domain::Point, 4, channels.collect())?;
        }
        if object.uvs.iter().any(Option::is_some) {
            let uvs = object.uvs.iter().flat_map(|uv| uv.map_or(Vec2::ZERO, |uv| self.uvs[uv as usize]).to_array());
            set("uv", Domain::Corner, 2, uvs.collect())?;
        }
        if object.normals.iter().any(Option::is_some) {
            let normals =
                object.normals.iter().flat_map(|at| at.map_or(Vec3::ZERO, |at| self.normals[at as usize]).to_array());
            set(Attribute::NORMAL, Domain::Corner, 3, normals.collect())?;
        } else if object.faces.is_empty() && self.normals.len() == self.positions.len() {
            let normals = used.iter().flat_map(|&vertex| self.normals[vertex as usize].to_array());
            set(Attribute::NORMAL, Domain::Point, 3, normals.collect())?;
        }
        Ok((mesh, origin))
    }
}

/// The vertices that an object uses, in the order of the file. `renumbered` gets the place of each among those.
fn renumber(object: &ObjectData, renumbered: &mut [u32]) -> Vec<u32> {
    let mut used = Vec::new();
    for &vertex in [object.faces.corners(), object.lines.corners(), &object.points].into_iter().flatten() {
        // A place may be left from an earlier object, so it counts only if the vertex is there.
        let place = &mut renumbered[vertex as usize];
        if used.get(*place as usize) != Some(&vertex) {
            *place = used.len() as u32;
            used.push(vertex);
        }
    }
    used.sort_unstable();
    for (&vertex, place) in used.iter().zip(0..) {
        renumbered[vertex as usize] = place;
    }
    used
}
