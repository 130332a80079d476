//! The mesh that is left. Each point and face has the attributes that it had, and each corner those of its wedges.

use super::collapser::Collapser;
use glam::Vec3;
use nestwire_graph::geometry::{Rebuild, Stencils, Triangle};
use nestwire_graph::{Attribute, Mesh, Result};

/// The new mesh but for its marks on edges, and for each old point the new one that it has become.
pub fn assemble(
    mesh: &Mesh,
    triangles: &[Triangle],
    collapser: &Collapser,
    positions: &[Vec3],
) -> Result<(Mesh, Vec<u32>)> {
    let mut rebuild = Rebuild::new(mesh);
    // A normal map holds only with the normals that it was baked for.
    let keeps_normals = mesh.materials().iter().flatten().any(|material| material.normal_texture.is_some());
    if keeps_normals {
        rebuild.keep_normals();
    }
    let heirs = collapser.heirs();
    let mut numbers = vec![0; heirs.len()];
    for point in (0..heirs.len()).filter(|&point| heirs[point] as usize == point) {
        numbers[point] = rebuild.point(positions[point], point as u32);
    }
    let kept = collapser.surface.kept();
    for &triangle in &kept {
        let old = &triangles[triangle as usize];
        let points = collapser.surface.triangles[triangle as usize].map(|point| numbers[point as usize]);
        rebuild.face(old.face as usize, points.into_iter().zip(old.corners.map(|corner| corner as usize)));
    }
    for line in mesh.lines().iter() {
        rebuild.line(line.iter().map(|&point| numbers[point as usize]));
    }
    let mut decimated = rebuild.finish_with_all_points()?;
    decimated.remove_attribute(Attribute::TANGENT);

    // Each attribute has seams of its own, so each has its own wedges.
    for channel in &collapser.channels.on_corners {
        if decimated.find_attribute(channel.name).is_none() {
            continue;
        }
        let wedges = kept.iter().flat_map(|&triangle| &channel.wedges[3 * triangle as usize..][..3]);
        let mut carried = Stencils::picking(wedges.copied()).carry(channel.attribute);
        if let Some(strokes) = decimated.find_attribute(channel.name).and_then(|own| own.on_strokes()) {
            carried = carried.with_strokes(strokes.clone());
        }
        decimated.set_attribute(channel.name, carried)?;
    }
    Ok((decimated, heirs.into_iter().map(|heir| numbers[heir as usize]).collect()))
}
