use super::mtl::Library;
use crate::formats::model::{Model, ModelNode, origin_for};
use crate::formats::text;
use glam::{DVec2, DVec3, Vec2, Vec3};
use nestwire_graph::{Attribute, Color, Domain, Error, IndexLists, Mesh, Result, within_limit};
use rayon::prelude::*;
use std::path::Path;
use std::str::SplitAsciiWhitespace;

/// One `o`, or one `g` in a file without any `o`. Indices count through the whole file.
#[derive(Default)]
struct Object {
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
    /// As far as the last vertex that has one.
    colors: Vec<Option<DVec3>>,
    /// Whether those run to 255.
    has_byte_colors: bool,
    /// Its vertices and faces so far.
    elements: u64,
    uvs: Vec<Vec2>,
    normals: Vec<Vec3>,
    objects: Vec<Object>,
    current: Object,
    material: String,
    library: Library,
    model: Model,
}

pub fn read(bytes: &[u8], path: &Path, limit: u64) -> Result<Model> {
    let text = text::decode(bytes);
    // Only lines with that letter are looked at, which are few.
    let starts_line =
        |at: usize| text[..at].trim_end_matches([' ', '\t']).chars().next_back().is_none_or(|end| "\r\n".contains(end));
    let is_keyword = |(at, _)| starts_line(at) && text[at + 1..].chars().next().is_none_or(char::is_whitespace);
    let splits_at = if text.match_indices('o').any(is_keyword) { "o" } else { "g" };
    let (mut reader, mut continued, mut understood) = (Reader::default(), String::new(), 0);
    for (line, number) in text::numbered_lines(&text) {
        let line = line.trim();
        if let Some(start) = line.strip_suffix('\\').filter(|_| !line.starts_with('#')) {
            continued.extend([start, " "]);
            continue;
        }
        let joined = (!continued.is_empty()).then(|| std::mem::take(&mut continued) + line);
        let is_known = reader.read_line(joined.as_deref().unwrap_or(line), splits_at, path);
        understood += usize::from(is_known.map_err(|error| error.at(format_args!("line {number}")))?);
        within_limit(reader.elements, limit)?;
    }
    if understood == 0 && !reader.model.warnings.is_empty() {
        return Err(Error::format("no line of it is OBJ"));
    }

    reader.finish(path)
}

impl Reader {
    /// Whether the line says something that is understood.
    fn read_line(&mut self, line: &str, splits_at: &str, path: &Path) -> Result<bool> {
        let (keyword, rest) =
            line.split_once(char::is_whitespace).map_or((line, ""), |(keyword, rest)| (keyword, rest.trim()));
        let mut words = rest.split('#').next().unwrap_or_default().split_ascii_whitespace();
        let mut next = || text::finite(words.next());
        self.elements += u64::from(matches!(keyword, "v" | "f"));
        match keyword {
            "v" => {
                self.positions.push(DVec3::new(next()?, next()?, next()?));
                if let [red, green, blue, ..] =
                    words.map(|word| text::finite(Some(word))).collect::<Result<Vec<_>>>()?[..]
                {
                    self.has_byte_colors |= red.max(green).max(blue) >= 2.0;
                    self.colors.resize(self.positions.len() - 1, None);
                    self.colors.push(Some(DVec3::new(red, green, blue)));
                }
            }
            "vt" => self.uvs.push(DVec2::new(next()?, 1.0 - text::finite(words.next().or(Some("0")))?).as_vec2()),
            // A normal that is not a number counts as zero, which stands for the face's own.
            "vn" => self.normals.push(DVec3::from([next(), next(), next()].map(Result::unwrap_or_default)).as_vec3()),
            "f" | "l" | "p" => self.read_element(keyword, words)?,
            "usemtl" => self.material = rest.into(),
            "mtllib" => self.library.load(path, rest, &mut self.model),
            _ if keyword == splits_at => {
                let next = Object { name: rest.into(), ..Object::default() };
                self.objects.push(std::mem::replace(&mut self.current, next));
            }
            "g" | "o" | "s" => {}
            _ if keyword.is_empty() || keyword.starts_with('#') => return Ok(false),
            _ => {
                if self.model.warnings.len() < 20 {
                    self.model.warn(format!("`{:.20}` lines were left out", keyword.escape_debug().to_string()));
                }
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn read_element(&mut self, keyword: &str, words: SplitAsciiWhitespace) -> Result<()> {
        let index = |word: Option<&str>, count: usize, what: &str| {
            let Some(word) = word.filter(|word| !word.is_empty()) else { return Ok(None) };
            let number: i64 = text::number(Some(word))?;
            let index = if number < 0 { count as i64 + number } else { number - 1 };
            let missing = || Error::format(format_args!("there is no {what} {number}: {count} have been given"));
            (0..count as i64).contains(&index).then_some(Some(index as u32)).ok_or_else(missing)
        };
        let (object, mut points) = (&mut self.current, Vec::new());
        let is_face = keyword == "f" && words.clone().nth(2).is_some();
        for word in words {
            // A list of one is compared in place, which for so short a word is faster than searching.
            let mut parts = word.split(['/']);
            points.push(
                index(parts.next(), self.positions.len(), "vertex")?
                    .ok_or_else(|| Error::format("a vertex is missing"))?,
            );
            if is_face {
                for (given, count, what) in
                    [(&mut object.uvs, self.uvs.len(), "UV"), (&mut object.normals, self.normals.len(), "normal")]
                {
                    let warn = |_| {
                        self.model.warn(format!("a face refers to a {what} that is not there, and does without it"))
                    };
                    given.push(index(parts.next(), count, what).map_err(warn).unwrap_or_default());
                }
            }
        }
        if is_face || object.materials.is_empty() {
            let known = object.materials.iter().position(|name| *name == self.material);
            object.slots.extend(is_face.then_some(known.unwrap_or(object.materials.len()) as u32));
            object.materials.extend(known.is_none().then(|| self.material.clone()));
        }
        match points.len() {
            _ if is_face => object.faces.push(points),
            2.. if keyword != "p" => object.lines.push(points),
            _ => object.points.extend(points),
        }
        Ok(())
    }

    fn finish(mut self, path: &Path) -> Result<Model> {
        let mut objects = std::mem::take(&mut self.objects);
        objects.push(std::mem::take(&mut self.current));
        objects.retain(|object| !object.materials.is_empty());
        if objects.is_empty() && !self.positions.is_empty() {
            objects.push(Object { points: (0..self.positions.len() as u32).collect(), ..Object::default() });
        }
        let mut renumbered = vec![u32::MAX; self.positions.len()];
        for object in objects {
            let name = if object.name.is_empty() { crate::formats::stem(path) } else { object.name.clone() };
            let names = if object.materials.iter().all(String::is_empty) { &[] } else { &object.materials[..] };
            let materials: Vec<_> = names.iter().map(|name| self.library.node(name, &mut self.model)).collect();
            let (mesh, origin) = self.mesh(object, &mut renumbered)?;
            self.model.add(ModelNode::mesh(&name, mesh.into(), &materials).at(origin));
        }
        if let unused @ 1.. = renumbered.iter().filter(|&&number| number == u32::MAX).count() {
            self.model.warn(format!("{unused} vertices that nothing uses were left out"));
        }
        Ok(self.model)
    }

    /// The mesh, and where its origin stands.
    fn mesh(&self, object: Object, renumbered: &mut [u32]) -> Result<(Mesh, DVec3)> {
        let mut used = [object.faces.corners(), object.lines.corners(), &object.points].concat();
        used.par_sort_unstable();
        used.dedup();
        used.iter().zip(0..).for_each(|(&vertex, number)| renumbered[vertex as usize] = number);
        let own = |lists: &IndexLists| {
            lists.iter().map(|list| list.iter().map(|&vertex| renumbered[vertex as usize])).collect()
        };
        let exact = used.iter().map(|&vertex| self.positions[vertex as usize]);
        let origin = origin_for(exact.clone());
        let positions = exact.map(|position| (position - origin).as_vec3()).collect();
        let mut mesh = Mesh::with_lines(positions, own(&object.faces), own(&object.lines))?;
        mesh.set_material_slots(object.slots)?;

        let full = if self.has_byte_colors { 255.0 } else { 1.0 };
        let color = |given: DVec3| Color::from_srgb((given / full).extend(1.0).to_array());
        let colors = used.iter().map(|&vertex| self.colors.get(vertex as usize).copied().flatten().map(color));
        if colors.clone().any(|color| color.is_some()) {
            let channels = colors.flat_map(|color| color.unwrap_or(Color::WHITE).0.map(|channel| channel as f32));
            mesh.set_attribute(Attribute::COLOR, Attribute::new(Domain::Point, 4, channels.collect()))?;
        }
        if object.uvs.iter().any(Option::is_some) {
            let uvs = object.uvs.iter().flat_map(|uv| uv.map_or(Vec2::ZERO, |uv| self.uvs[uv as usize]).to_array());
            mesh.set_attribute("uv", Attribute::new(Domain::Corner, 2, uvs.collect()))?;
        }
        if object.normals.iter().any(Option::is_some) {
            let normals =
                object.normals.iter().flat_map(|at| at.map_or(Vec3::ZERO, |at| self.normals[at as usize]).to_array());
            mesh.set_attribute(Attribute::NORMAL, Attribute::new(Domain::Corner, 3, normals.collect()))?;
        } else if mesh.faces().is_empty() && self.normals.len() == self.positions.len() {
            let normals = used.iter().flat_map(|&vertex| self.normals[vertex as usize].to_array());
            mesh.set_attribute(Attribute::NORMAL, Attribute::new(Domain::Point, 3, normals.collect()))?;
        }
        Ok((mesh, origin))
    }
}
