//! Baking copies into one mesh, one after another.
//!
//! Guarantee: the mesh draws what the copies drew, but for what `losses.rs` names. Each copy keeps its own links, and
//! copies that touch stay apart.

use super::join_attributes::join_attributes;
use crate::parallel::{for_each, in_batches, lists_for_batch, parts};
use crate::topology::Links;
use crate::{IndexLists, MaterialList, Mesh, MeshCopy, Result, Topology, positions_to_fill};
use std::sync::Arc;

/// One mesh that draws the same as the copies. Mirrored faces are turned, so that they still point outward.
///
/// All lines and loose points get the material of the first.
pub fn join(copies: &[MeshCopy]) -> Result<Mesh> {
    let count = |copy: &MeshCopy| copy.mesh.positions().len();
    let mut positions = positions_to_fill(copies.iter().map(count).sum());
    write_each(copies, &mut positions, count, |copy, placed| {
        in_batches(placed, |points, placed| {
            for (placed, own) in placed.iter_mut().zip(&copy.mesh.positions()[points]) {
                *placed = copy.matrix.transform_point3(own.as_dvec3()).as_vec3();
            }
        });
    });
    let mut joined = Mesh::on(Arc::new(join_topologies(copies)), positions)?;
    join_materials(copies, &mut joined)?;
    join_attributes(copies, &mut joined, &|_| true)?;
    joined.set_faceted(is_faceted(copies));
    Ok(joined)
}

/// Hands each copy its `length` of the values. Small copies share threads, and a large one may use them itself.
pub(super) fn write_each<T: Send>(
    copies: &[MeshCopy],
    values: &mut [T],
    length: impl Fn(&MeshCopy) -> usize + Sync,
    write: impl Fn(&MeshCopy, &mut [T]) + Sync,
) {
    let in_a_batch = if copies.len() < 8 { copies.len() } else { lists_for_batch(copies.len(), values.len() as u64) };
    let batches = copies.chunks(in_a_batch.max(1));
    let rooms = parts(values, batches.clone().map(|batch| batch.iter().map(&length).sum()));
    for_each(batches.zip(rooms), |(batch, mut room)| {
        for copy in batch {
            write(copy, room.split_off_mut(..length(copy)).unwrap_or_default());
        }
    });
}

/// Lines and loose points have no shading, so they do not make flat faces smooth.
fn is_faceted(copies: &[MeshCopy]) -> bool {
    let meshes = || copies.iter().map(|copy| copy.mesh);
    meshes().any(Mesh::is_faceted) && meshes().all(|mesh| mesh.is_faceted() || mesh.faces().is_empty())
}

fn join_topologies(copies: &[MeshCopy]) -> Topology {
    let has_links = copies.iter().any(|copy| copy.mesh.has_links());
    let mut faces = IndexLists::with_room_for(copies.iter().map(|copy| copy.mesh.faces()));
    let mut lines = IndexLists::with_room_for(copies.iter().map(|copy| copy.mesh.lines()));
    let mut leaders = Vec::new();
    let mut first = 0;
    for copy in copies {
        let mesh = copy.mesh;
        if copy.is_mirrored() {
            let turned = |face| mesh.faces().wound(face, true).map(|corner| first + mesh.faces().corners()[corner]);
            faces.extend((0..mesh.faces().len()).map(turned));
        } else {
            faces.append_shifted(mesh.faces(), first);
        }
        lines.append_shifted(mesh.lines(), first);
        let count = mesh.positions().len() as u32;
        if has_links {
            leaders.extend((0..count).map(|point| first + mesh.leader(point)));
        }
        first += count;
    }
    let mut topology = Topology::of_sound_lists(first as usize, faces, lines);
    topology.links = Links::new(leaders);
    topology
}

fn join_materials(copies: &[MeshCopy], joined: &mut Mesh) -> Result<()> {
    if copies.iter().all(|copy| copy.materials().all(|material| material.is_none())) {
        return Ok(());
    }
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
    joined.set_materials(materials.as_slice().to_vec());
    joined.set_material_slots(slots)
}
