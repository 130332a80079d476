//! The faces of a Mesh prim, its creases, and the subsets that have materials.

use super::Reader;
use super::inherited::Inherited;
use super::prim::Prim;
use super::primvars::{Layout, Spread};
use crate::model::Model;
use crate::model::polygons::polygons;
use glam::Vec3;
use nestwire_graph::{Attribute, Domain, Error, Mesh, Result};
use openusd::sdf::Path;
use std::rc::Rc;

/// The sharpness from which USD takes a crease for infinitely sharp.
const FULL_SHARPNESS: f64 = 10.0;

/// Some faces, with the material that they have.
pub struct Subset {
    prim: Rc<Prim>,
    pub material: Path,
}

pub fn read(prim: &Prim, points: Vec<Vec3>, time: f64, model: &mut Model) -> Result<(Mesh, Layout)> {
    let sizes = prim.indices("faceVertexCounts", time)?;
    let corners = prim.indices("faceVertexIndices", time)?;
    let wanted: u64 = sizes.iter().copied().map(u64::from).sum();
    if wanted != corners.len() as u64 {
        let cause =
            format_args!("its faceVertexCounts add up to {wanted}, but it has {} faceVertexIndices", corners.len());
        return Err(Error::format(cause));
    }
    let (faces, kept) = polygons(&sizes, &corners, prim.is_left_handed()?);
    if kept.dropped_faces > 0 {
        model.warn_of("faces of fewer than three corners were left out of {}", prim.name());
    }
    let layout = Layout {
        uniform: Spread::over(Domain::Face, sizes.len()),
        vertex: Spread::over(Domain::Point, points.len()),
        varying: None,
        face_varying: Some(Spread::over(Domain::Corner, corners.len())),
        kept: Some(kept),
    };
    let mut mesh = Mesh::new(points, faces)?;
    let is_flat = prim.word("subdivisionScheme")?.is_some_and(|scheme| scheme == "none" || scheme == "bilinear");
    let has_normals = prim.has("normals") || prim.has("primvars:normals");
    mesh.set_faceted(is_flat && !has_normals);
    if !is_flat && !has_normals {
        model.warn_of("of the subdivision surface {}, the control cage is drawn; a Subdivide rounds it", prim.name());
    }
    set_creases(&mut mesh, prim, time)?;
    Ok((mesh, layout))
}

/// As `crease` on edges and `corner_crease` on points, from 0 to 1 as a Subdivide takes them.
fn set_creases(mesh: &mut Mesh, prim: &Prim, time: f64) -> Result<()> {
    let share = |sharpness: f64| (sharpness / FULL_SHARPNESS).clamp(0.0, 1.0) as f32;
    let points = mesh.positions().len();
    let corners = prim.indices("cornerIndices", time)?.into_iter().zip(prim.doubles("cornerSharpnesses", time)?);
    let corners = Vec::from_iter(corners.map(|(point, sharpness)| (point, share(sharpness))));
    crate::model::rig::set_group(mesh, "corner_crease", corners)?;

    let chains = prim.indices("creaseIndices", time)?;
    let lengths = prim.indices("creaseLengths", time)?;
    let sharpnesses = prim.doubles("creaseSharpnesses", time)?;
    if chains.is_empty() || chains.iter().any(|&point| point as usize >= points) {
        return Ok(());
    }
    let mut creases = vec![0.0; mesh.count(Domain::Edge)];
    let mut rest = &chains[..];
    let mut segment = 0;
    for (crease, &length) in lengths.iter().enumerate() {
        for &[from, to] in rest.split_off(..length as usize).unwrap_or_default().array_windows() {
            // There is a sharpness for each crease, or else for each of their edges.
            let sharpness = sharpnesses.get(if sharpnesses.len() == lengths.len() { crease } else { segment });
            if let Some((edge, &sharpness)) = mesh.adjacency().edge_between(from, to).zip(sharpness) {
                creases[edge] = share(sharpness);
            }
            segment += 1;
        }
    }
    mesh.set_attribute("crease", Attribute::new(Domain::Edge, 1, creases))
}

impl Reader {
    /// Those that have a material of their own.
    pub fn subsets(&mut self, prim: &Prim, inherited: &Inherited) -> Result<Vec<Subset>> {
        let mut subsets = Vec::new();
        for child in prim.children()?.into_iter().filter(|child| child.type_name == "GeomSubset").map(Rc::new) {
            let is_of_faces = child.word("elementType")?.is_none_or(|elements| elements == "face");
            let is_for_materials = child.word("familyName")?.is_some_and(|family| family == "materialBind");
            match inherited.at(&child)?.bindings.material(child.path()) {
                Some(own) if is_of_faces && Some(own) != inherited.bindings.material(prim.path()) => {
                    subsets.push(Subset { material: own.clone(), prim: child });
                }
                _ if is_for_materials => {}
                _ => self.model.warn_of("the subset {} has no material, and was left out", child.name()),
            }
        }
        Ok(subsets)
    }
}

/// Whether the prim's own material shows anywhere.
pub fn has_faces_beside(prim: &Prim, subsets: &[Subset], time: f64) -> Result<bool> {
    let mut taken = 0;
    for subset in subsets {
        taken += subset.prim.indices("indices", time)?.len();
    }
    Ok(subsets.is_empty() || taken < prim.indices("faceVertexCounts", time)?.len())
}

/// Each subset has a slot. The faces of none have the one after those.
pub fn set_slots(mesh: &mut Mesh, subsets: &[Subset], layout: &Layout, time: f64) -> Result<()> {
    let (Some(kept), [_, ..]) = (&layout.kept, subsets) else { return Ok(()) };
    let mut slots = vec![subsets.len() as u32; layout.uniform.count];
    for (subset, slot) in subsets.iter().zip(0..) {
        for face in subset.prim.indices("indices", time)? {
            if let Some(own) = slots.get_mut(face as usize) {
                *own = slot;
            }
        }
    }
    mesh.set_material_slots(kept.of_faces(slots))
}
