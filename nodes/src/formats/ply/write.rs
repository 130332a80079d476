use crate::formats::model::origin_for;
use glam::DVec3;
use nestwire_graph::geometry::join;
use nestwire_graph::{Attribute, Color, Domain, Picture, Result};
use std::fmt::Write as _;
use std::io::Write;

/// One mesh in world space, with its normals if they are stored on points, UVs, colours and vertex groups.
pub fn write(picture: &Picture, out: &mut dyn Write) -> Result<()> {
    picture.check_spelled_out()?;
    let copies: Vec<_> = picture.copies()?.map(|(_, copy)| copy).collect();
    let (mut mesh, exact) = (join(&copies)?, copies.iter().flat_map(|copy| copy.positions()).collect::<Vec<_>>());
    if let Some(colors) = mesh.attribute(Attribute::COLOR, 4).filter(|colors| colors.domain() == Domain::Corner) {
        mesh.set_attribute(Attribute::COLOR, mesh.converted(colors, Domain::Point))?;
    }
    let needs_double = origin_for(exact.iter().copied()) != DVec3::ZERO;
    let on = |domain, name, width| mesh.attribute(name, width).filter(|attribute| attribute.domain() == domain);
    let (normals, uvs, corner_uvs) =
        (on(Domain::Point, Attribute::NORMAL, 3), on(Domain::Point, "uv", 2), on(Domain::Corner, "uv", 2));
    let (colors, face_colors) = (on(Domain::Point, Attribute::COLOR, 4), on(Domain::Face, Attribute::COLOR, 4));
    const TAKEN: [&str; 12] = ["x", "y", "z", "nx", "ny", "nz", "s", "t", "red", "green", "blue", "alpha"];
    let is_word =
        |name: &str| !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_graphic()) && !TAKEN.contains(&name);
    let groups: Vec<_> =
        mesh.attributes().filter(|(name, _)| is_word(name) && on(Domain::Point, name, 1).is_some()).collect();
    let has_long_faces = mesh.faces().iter().any(|face| face.len() > 127);
    let segments = || mesh.lines().iter().flat_map(|line| line.windows(2));

    let declare = |scalar: &str, names: &[&str], is_there: bool| {
        names.iter().filter(|_| is_there).fold(String::new(), |mut lines, name| {
            let _infallible = writeln!(lines, "property {scalar} {name}");
            lines
        })
    };
    let length = if has_long_faces { "uint" } else { "uchar" };
    let header = [
        format!("ply\nformat binary_little_endian 1.0\nelement vertex {}\n", mesh.positions().len()),
        declare(if needs_double { "double" } else { "float" }, &TAKEN[..3], true),
        declare("float", &TAKEN[3..6], normals.is_some()),
        declare("float", &TAKEN[6..8], uvs.is_some()),
        declare("float", &groups.iter().map(|(name, _)| *name).collect::<Vec<_>>(), true),
        declare("uchar", &TAKEN[8..], colors.is_some()),
        format!("element face {}\nproperty list {length} uint vertex_indices\n", mesh.faces().len()),
        declare(&format!("list {length} float"), &["texcoord"], corner_uvs.is_some()),
        declare("uchar", &TAKEN[8..], face_colors.is_some()),
        if mesh.lines().is_empty() { String::new() } else { format!("element edge {}\n", segments().count()) },
        declare("int", &["vertex1", "vertex2"], !mesh.lines().is_empty()),
    ];
    writeln!(out, "{}end_header", header.concat())?;

    let flipped = |uv: &[f32]| [uv[0], 1.0 - uv[1]];
    let srgb = |colors: &Attribute, row| {
        Color([0, 1, 2, 3].map(|at| colors.get(row)[at].into())).to_srgb().map(|share| (share * 255.0).round() as u8)
    };
    let mut row = Vec::new();
    for (point, position) in exact.iter().enumerate() {
        for number in position.to_array() {
            if needs_double {
                out.write_all(&number.to_le_bytes())
            } else {
                out.write_all(&(number as f32).to_le_bytes())
            }?;
        }
        let floats = normals.iter().flat_map(|normals| normals.get(point)).copied();
        let floats = floats
            .chain(uvs.iter().flat_map(|uvs| flipped(uvs.get(point))))
            .chain(groups.iter().map(|(_, group)| group.get(point)[0]));
        row.clear();
        row.extend(floats.flat_map(f32::to_le_bytes).chain(colors.iter().flat_map(|colors| srgb(colors, point))));
        out.write_all(&row)?;
    }
    let counted = |count: usize| (count as u32).to_le_bytes().into_iter().take(if has_long_faces { 4 } else { 1 });
    for (face, corners) in mesh.faces().ranges().enumerate() {
        row.clear();
        row.extend(
            counted(corners.len())
                .chain(mesh.faces().corners()[corners.clone()].iter().flat_map(|point| point.to_le_bytes())),
        );
        if let Some(uvs) = corner_uvs {
            row.extend(
                counted(2 * corners.len())
                    .chain(corners.flat_map(|corner| flipped(uvs.get(corner))).flat_map(f32::to_le_bytes)),
            );
        }
        row.extend(face_colors.iter().flat_map(|colors| srgb(colors, face)));
        out.write_all(&row)?;
    }
    Ok(segments().flatten().try_for_each(|point| out.write_all(&point.to_le_bytes()))?)
}
