//! Baking copies into one mesh, one after another.
//!
//! Guarantee: the mesh draws what the copies drew, but for what `losses.rs` names. Each copy keeps its own links, and
//! copies that touch stay apart.

use super::join_attributes::join_attributes;
use crate::topology::Links;
use crate::{IndexLists, MaterialList, Mesh, MeshCopy, Result, Topology};
use std::sync::Arc;

/// One mesh that draws the same as the copies. Mirrored faces are turned, so that they still point outward.
///
/// All lines and loose points get the material of the first.
pub fn join(copies: &[MeshCopy]) -> Result<Mesh> {
    let positions = Vec::from_iter(copies.iter().flat_map(|copy| copy.positions()).map(|position| position.as_vec3()));
    let mut joined = Mesh::on(Arc::new(join_topologies(copies)?), positions)?;
    join_materials(copies, &mut joined)?;
    join_attributes(copies, &mut joined, &|_| true)?;
    joined.set_faceted(is_faceted(copies));
    Ok(joined)
}

/// Lines and loose points have no shading, so they do not make flat faces smooth.
fn is_faceted(copies: &[MeshCopy]) -> bool {
    let meshes = || copies.iter().map(|copy| copy.mesh);
    meshes().any(Mesh::is_faceted) && meshes().all(|mesh| mesh.is_faceted() || mesh.faces().is_empty())
}

fn join_topologies(copies: &[MeshCopy]) -> Result<Topology> {
    let has_links = copies.iter().any(|copy| copy.mesh.has_links());
    let mut faces = IndexLists::default();
    let mut lines = IndexLists::default();
    let mut leaders = Vec::new();
    let mut first = 0;
    for copy in copies {
        let mesh = copy.mesh;
        let is_mirrored = copy.is_mirrored();
        for face in 0..mesh.faces().len() {
            faces.push(mesh.faces().wound(face, is_mirrored).map(|corner| first + mesh.faces().corners()[corner]));
        }
        lines.extend(mesh.lines().iter().map(|line| line.iter().map(|point| first + point)));
        let count = mesh.positions().len() as u32;
        if has_links {
            leaders.extend((0..count).map(|point| first + mesh.leader(point)));
        }
        first += count;
    }
    let mut topology = Topology::new(first as usize, faces, lines)?;
    topology.links = Links::new(leaders);
    Ok(topology)
}

fn join_materials(copies: &[MeshCopy], joined: &mut Mesh) -> Result<()> {
    let mut materials = MaterialList::default();
    let mut slots = Vec::with_capacity(joined.faces().len());
    // Strokes are drawn in the first slot.
    if joined.has_strokes()
        && let Some(first) = copies.iter().find(|copy| copy.mesh.has_strokes())
    {
        materials.index_of(first.material(0));
    }
    for copy in copies {
        // The last stands for every slot that has no material.
        let last = copy.mesh.materials().len();
        let renumbered = Vec::from_iter((0..=last).map(|slot| materials.index_of(copy.material(slot)) as u32));
        slots.extend((0..copy.mesh.faces().len()).map(|face| renumbered[copy.mesh.material_slot(face).min(last)]));
    }
    if materials.as_slice().iter().any(Option::is_some) {
        joined.set_materials(materials.as_slice().to_vec());
    }
    joined.set_material_slots(slots)
}
