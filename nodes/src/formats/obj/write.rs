use crate::formats::text::one_line;
use crate::images::format_of;
use nestwire_graph::disk::Staged;
use nestwire_graph::geometry::{MeshCopy, corner_normals, join};
use nestwire_graph::{AlphaMode, Attribute, Color, Image, Material, MaterialList, Picture, Result, Wrap};
use rustc_hash::{FxHashMap, FxHashSet};
use std::io::Write;
use std::path::Path;
use std::sync::Arc;

/// The OBJ in world space, and beside it an MTL and its images. Their names come from `path` alone.
pub fn write(picture: &Picture, path: &Path) -> Result<Vec<Staged>> {
    picture.check_spelled_out()?;
    let stem = one_line(&crate::formats::stem(path));
    let is_painted = |copy: MeshCopy| (0..=copy.mesh.materials().len()).any(|slot| copy.material(slot).is_some());
    let mut writer = Writer { has_materials: picture.copies()?.any(|(_, copy)| is_painted(copy)), ..Writer::default() };
    let obj = Staged::new(path, |out| {
        if writer.has_materials {
            writeln!(out, "mtllib {stem}.mtl")?;
        }
        picture.copies()?.try_for_each(|(item, copy)| writer.object(&item.name, copy, out))
    })?;

    let (mut files, mut images) = (Vec::new(), Vec::new());
    if writer.has_materials {
        let library = |out: &mut dyn Write| {
            writer
                .materials
                .as_slice()
                .iter()
                .flatten()
                .zip(&writer.names)
                .try_for_each(|(material, name)| describe(material, name, &stem, &mut images, out))
        };
        files.push(Staged::new(&path.with_file_name(format!("{stem}.mtl")), library)?);
    }
    for (image, name) in images {
        files.push(Staged::new(&path.with_file_name(name), |out| Ok(out.write_all(image.bytes())?))?);
    }
    files.push(obj);
    Ok(files)
}

#[derive(Default)]
struct Writer {
    has_materials: bool,
    materials: MaterialList,
    names: Vec<String>,
    taken_names: FxHashSet<String>,
    current: Option<usize>,
    /// How many of each have been written.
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

    /// Takes the value of the next corner.
    fn is_new(&mut self, value: [f32; 3]) -> bool {
        let next = self.before + self.known.len() + 1;
        self.of_corners.push(*self.known.entry(value.map(f32::to_bits)).or_insert(next));
        self.of_corners.last() == Some(&next)
    }
}

impl Writer {
    fn object(&mut self, name: &str, copy: MeshCopy, out: &mut dyn Write) -> Result<()> {
        let mesh = join(&[copy])?;
        writeln!(out, "o {}", one_line(name))?;
        let colors =
            mesh.attribute(Attribute::COLOR, 4).filter(|colors| colors.domain() == nestwire_graph::Domain::Point);
        for (point, position) in copy.positions().enumerate() {
            // Single precision reads better, and does until an object stands far from the origin.
            let [x, y, z] = position.to_array().map(|exact| match exact as f32 {
                short if (f64::from(short) - exact).abs() < 1e-6 => short.to_string(),
                _ => exact.to_string(),
            });
            write!(out, "v {x} {y} {z}")?;
            if let Some(&[red, green, blue, _]) = colors.map(|colors| colors.get(point)) {
                let [red, green, blue, _] = Color::rgb(red.into(), green.into(), blue.into()).to_srgb();
                write!(out, " {red:.4} {green:.4} {blue:.4}")?;
            }
            writeln!(out)?;
        }
        let (uvs, normals, points) = (mesh.attribute("uv", 2), corner_normals(&mesh), mesh.faces().corners());
        let (mut uv_numbers, mut normal_numbers) = (Numbering::after(self.uvs), Numbering::after(self.normals));
        for (face, corner) in
            mesh.faces().ranges().enumerate().flat_map(|(face, corners)| corners.map(move |corner| (face, corner)))
        {
            if let Some(&[u, v]) = uvs.map(|uvs| uvs.at_corner(corner, points[corner] as usize, face))
                && uv_numbers.is_new([u, v, 0.0])
            {
                writeln!(out, "vt {u} {}", 1.0 - v)?;
            }
            if normal_numbers.is_new(normals[corner].to_array()) {
                writeln!(out, "vn {:.5} {:.5} {:.5}", normals[corner].x, normals[corner].y, normals[corner].z)?;
            }
        }
        self.current = None;
        for (face, corners) in mesh.faces().ranges().enumerate() {
            self.use_material(copy.material(copy.mesh.material_slot(face)), out)?;
            write!(out, "f")?;
            for corner in corners {
                let uv = uv_numbers.of_corners.get(corner).map(usize::to_string).unwrap_or_default();
                write!(
                    out,
                    " {}/{uv}/{}",
                    self.vertices + points[corner] as usize + 1,
                    normal_numbers.of_corners[corner]
                )?;
            }
            writeln!(out)?;
        }
        let loose = mesh.loose_points();
        for (keyword, points) in
            mesh.lines().iter().map(|line| ("l", line)).chain(loose.chunks(1).map(|point| ("p", point)))
        {
            self.use_material(copy.material(0), out)?;
            let numbers: Vec<_> =
                points.iter().map(|&point| (self.vertices + point as usize + 1).to_string()).collect();
            writeln!(out, "{keyword} {}", numbers.join(" "))?;
        }
        self.vertices += mesh.positions().len();
        self.uvs += uv_numbers.known.len();
        self.normals += normal_numbers.known.len();
        Ok(())
    }

    fn use_material(&mut self, material: Option<&Arc<Material>>, out: &mut dyn Write) -> Result<()> {
        if !self.has_materials {
            return Ok(());
        }
        let material = material.cloned().unwrap_or_default();
        let index = self.materials.index_of(Some(&material));
        if index == self.names.len() {
            let mut name =
                if material.label.trim().is_empty() { "material".into() } else { one_line(material.label.trim()) };
            while !self.taken_names.insert(name.clone()) {
                name = format!("{name}_{index}");
            }
            self.names.push(name);
        }
        if self.current.replace(index) != Some(index) {
            writeln!(out, "usemtl {}", self.names[index])?;
        }
        Ok(())
    }
}

fn describe(
    material: &Material,
    name: &str,
    stem: &str,
    images: &mut Vec<(Image, String)>,
    out: &mut dyn Write,
) -> Result<()> {
    let ([red, green, blue, alpha], [glow_red, glow_green, glow_blue, _]) =
        (material.base_color.0, material.emissive.0);
    let Material { roughness, metallic, .. } = material;
    let alpha = if material.alpha_mode == AlphaMode::Opaque { 1.0 } else { alpha };
    writeln!(out, "newmtl {name}\nKd {red} {green} {blue}\nKe {glow_red} {glow_green} {glow_blue}\nd {alpha}")?;
    writeln!(out, "Ns {:.1}\nPr {roughness}\nPm {metallic}", 1000.0 * (1.0 - roughness).powi(2))?;
    for (keyword, texture) in [
        ("map_Kd", &material.base_color_texture),
        ("map_Ke", &material.emissive_texture),
        ("norm", &material.normal_texture),
    ] {
        let Some((texture, image)) = texture.as_ref().and_then(|texture| Some((texture, texture.image.as_ref()?)))
        else {
            continue;
        };
        let Ok(format) = format_of(image) else { continue };
        let index = images.iter().position(|(known, _)| known == image).unwrap_or_else(|| {
            images.push((image.clone(), format!("{stem}_{}.{}", images.len() + 1, format.extensions_str()[0])));
            images.len() - 1
        });
        write!(out, "{keyword} ")?;
        let ([u, v], [left, top]) = (texture.tiling.to_array(), texture.shift.to_array());
        if [u, v, left, top] != [1.0, 1.0, 0.0, 0.0] {
            write!(out, "-s {u} {v} 1 -o {left} {} 0 ", 1.0 - v - top)?;
        }
        if [texture.wrap_u, texture.wrap_v] == [Wrap::Clamp; 2] {
            write!(out, "-clamp on ")?;
        }
        // A name must not look like an option.
        writeln!(out, "{}{}", if stem.starts_with('-') { "./" } else { "" }, images[index].1)?;
    }
    Ok(writeln!(out)?)
}
