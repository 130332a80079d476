//! Baking copies into one mesh.

use super::{Attribute, Domain, IndexLists, Mesh, MeshCopy, corner_normals};
use crate::placement::normal_matrix;
use crate::{MaterialList, Result};
use glam::Vec3;
use std::collections::BTreeMap;
use std::ops::Range;

/// One mesh that draws the same as the copies. Mirrored faces are turned, so that they still point outward.
pub fn join(copies: &[MeshCopy]) -> Result<Mesh> {
    let (mut positions, mut faces, mut lines) = (Vec::new(), IndexLists::default(), IndexLists::default());
    let (mut materials, mut slots) = (MaterialList::default(), Vec::new());
    for copy in copies {
        let (mesh, first, mirrored) = (copy.mesh, positions.len() as u32, copy.is_mirrored());
        positions.extend(copy.positions().map(|position| position.as_vec3()));
        let points = mesh.faces().corners();
        faces.extend(mesh.faces().ranges().map(|face| wound(face, mirrored).map(|corner| first + points[corner])));
        lines.extend(mesh.lines().iter().map(|line| line.iter().map(|point| first + point)));

        let joined: Vec<u32> =
            (0..=mesh.materials().len()).map(|slot| materials.index_of(copy.material(slot)) as u32).collect();
        slots.extend((0..mesh.faces().len()).map(|face| joined[mesh.material_slot(face).min(joined.len() - 1)]));
    }
    let mut joined = Mesh::with_lines(positions, faces, lines)?;
    joined.set_material_slots(slots)?;
    if materials.as_slice().iter().any(Option::is_some) {
        joined.set_materials(materials.as_slice().to_vec());
    }
    joined.set_faceted(copies.iter().all(|copy| copy.mesh.is_faceted()));
    for (name, (domain, width)) in layouts(copies) {
        let mut numbers = Vec::with_capacity(joined.count(domain) * width);
        copies.iter().for_each(|copy| append(copy, name, domain, width, &mut numbers));
        joined.set_attribute(name, Attribute::new(domain, width, numbers))?;
    }
    Ok(joined)
}

/// The corners of a face, backwards from the first if it is mirrored, so that it keeps its triangles.
fn wound(face: Range<usize>, mirrored: bool) -> impl Iterator<Item = usize> {
    let Range { start, end } = face;
    face.map(move |corner| if mirrored && corner > start { start + end - corner } else { corner })
}

/// Each attribute's domain and width in the result. Where the copies disagree, corners can hold them all.
fn layouts<'a>(copies: &[MeshCopy<'a>]) -> BTreeMap<&'a str, (Domain, usize)> {
    let mut layouts = BTreeMap::new();
    for (name, attribute) in copies.iter().flat_map(|copy| copy.mesh.attributes()) {
        let (domain, width) = layouts.entry(name).or_insert((attribute.domain(), attribute.width()));
        *width = attribute.width().max(*width);
        if *domain != attribute.domain() {
            *domain = Domain::Corner;
        }
    }
    let lacking = |name, width| copies.iter().any(|copy| copy.mesh.attribute(name, width).is_none());
    if let Some((domain, 3)) = layouts.get_mut(Attribute::NORMAL).filter(|_| lacking(Attribute::NORMAL, 3)) {
        *domain = Domain::Corner;
    }
    layouts.retain(|name, (_, width)| *name != Attribute::TANGENT || !lacking(name, *width));
    layouts
}

fn append(copy: &MeshCopy, name: &str, domain: Domain, width: usize, numbers: &mut Vec<f32>) {
    let (mesh, start, mirrored) = (copy.mesh, numbers.len(), copy.is_mirrored());
    let is_normal = (name, width) == (Attribute::NORMAL, 3);
    let worked_out = || Attribute::new(Domain::Corner, 3, bytemuck::cast_slice(&corner_normals(mesh)).to_vec());
    let own = mesh.attributes().find(|(own, _)| *own == name).map(|(_, attribute)| attribute.clone());
    let filler = if name == Attribute::COLOR { 1.0 } else { 0.0 };
    let mut push = |value: &[f32]| numbers.extend(value.iter().copied().chain(std::iter::repeat(filler)).take(width));
    match own.or_else(|| is_normal.then(worked_out)) {
        None => (0..mesh.count(domain)).for_each(|_| push(&[])),
        Some(own) if domain == Domain::Corner => {
            for (face, corners) in mesh.faces().ranges().enumerate() {
                for corner in wound(corners, mirrored) {
                    push(own.at_corner(corner, mesh.faces().corners()[corner] as usize, face));
                }
            }
        }
        Some(own) => (0..mesh.count(domain)).for_each(|element| push(own.get(element))),
    }

    let is_tangent = (name, width) == (Attribute::TANGENT, 4);
    if is_normal || is_tangent {
        let matrix = if is_normal { normal_matrix(&copy.matrix) } else { copy.matrix.matrix3 };
        for value in numbers[start..].chunks_exact_mut(width) {
            (matrix * Vec3::from_slice(value).as_dvec3()).normalize_or_zero().as_vec3().write_to_slice(value);
            if is_tangent && mirrored {
                value[3] = -value[3];
            }
        }
    }
}
