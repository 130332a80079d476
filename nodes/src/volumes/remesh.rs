//! One even surface around any meshes.
//!
//! A blend is a closing: the solid is grown by its radius, meshed, and shrunk by as much. That leaves the fillets which
//! a ball of that radius rolls out, and all else where it was. Only a meshed solid is shrunk, since it has no faces
//! within.

use super::blocks::Lattice;
use super::distance::Grown;
use super::marching::Marched;
use super::rays::Voxelized;
use crate::solids::together;
use crate::spatial::enclosure::Enclosure;
use crate::spatial::probe::{Probe, Site, Spot};
use crate::surface::fan;
use crate::surface::transfer::{dressed, is_bare, nearest_spots};
use glam::{DVec3, Vec3};
use nestwire_graph::{Combine, Geometry, Mesh, Result, Run, kind};
use rayon::prelude::*;

/// Where the lattice has a sample, in voxels. Faces at round numbers pass well between its samples.
const ORIGIN: DVec3 = DVec3::new(0.37, 0.41, 0.43);
/// In voxels. A sheet or a curve that is thinner than twice this could fall between the samples.
const LEAST_RADIUS: f32 = 0.9;
/// Rims that are closer than this many voxels are one seam.
const GAP: f32 = 0.25;
/// What handing on attributes takes for each new point.
const BYTES_IN_A_TRANSFER: u64 = 230;
/// What searching takes for each triangle.
const BYTES_IN_A_PROBE: u64 = 250;

kind! {
    /// Fuses all that it holds into one sound solid of even faces, in the first object. Holes are closed, and sheets,
    /// curves and points get a thickness.
    pub struct Remesh {
        /// About the size of each face. Finer detail is lost.
        #[port(at_least(1e-6), measured_in("m"))]
        voxel: f64 = 0.1,
        /// How far the surface moves outward, or inward if negative. It is the radius around sheets, curves and points.
        #[port(measured_in("m"))]
        offset: f64 = 0.0,
        /// The radius of the fillets in its creases. Gaps that are narrower than twice this close.
        #[port(at_least(0), measured_in("m"))]
        blend: f64 = 0.0,
        /// Whether all faces are sheets, so that a closed mesh becomes a hollow shell.
        hollow: bool = false,
    }
}

impl Combine for Remesh {
    fn combine(self, operands: &[Geometry], run: &mut Run) -> Result<Geometry> {
        let all = together(operands);
        if all.is_empty() {
            return Ok(all);
        }
        let source = run.realize(&all)?.welded()?;
        let voxel = self.voxel as f32;
        let offset = self.offset as f32;
        let blend = self.blend as f32;
        let radius = offset.max(LEAST_RADIUS * voxel) + blend;
        let [low, high] = source.bounds();
        let bounds = [low - radius - voxel, high + radius + voxel];
        let mesher = Mesher {
            lattice: Lattice::new(ORIGIN * self.voxel, DVec3::splat(self.voxel), bounds, Lattice::SMOOTH)?,
            bounds,
            run,
        };

        let mut enclosure = self.enclosure(&source)?;
        enclosure.sheets.extend(Site::of_strokes(&source));
        let growth = offset.max(0.0) + blend;
        let shrinkage = blend - offset.min(0.0);
        let is_on_source = growth == 0.0 && shrinkage == 0.0 && enclosure.sheets.is_empty();
        let mut marched = mesher.march(source.positions(), &enclosure.solid, growth, (&enclosure.sheets, radius))?;
        if shrinkage > 0.0 {
            let fans = marched.loops.iter().flat_map(fan);
            marched =
                mesher.march(&marched.positions(&mesher.lattice), &Vec::from_iter(fans), -shrinkage, (&[], 0.0))?;
        }
        let positions = marched.positions(&mesher.lattice);
        if positions.is_empty() {
            run.warn("nothing is left, since all is thinner than a `voxel` or than the `offset` takes away");
        }
        if is_bare(&source) {
            return Ok(Mesh::new(positions, marched.faces())?.into());
        }
        let faces = marched.faces();
        let sources = Vec::from_iter(marched.vertices.iter().map(|vertex| vertex.source));
        drop(marched);
        run.check_stage(0, positions.len() as u64 * BYTES_IN_A_TRANSFER)?;
        let spots = spots(&source, &positions, &sources, if is_on_source { &enclosure.sites } else { &[] });
        let mut mesh = dressed(&source, positions, spots, faces)?;
        mesh.set_faceted(false);
        Ok(mesh.into())
    }
}

impl Remesh {
    fn enclosure(&self, source: &Mesh) -> Result<Enclosure> {
        if self.hollow {
            return Ok(Enclosure { solid: Vec::new(), sites: Vec::new(), sheets: Site::of_faces(source).collect() });
        }
        Enclosure::of(source, GAP * self.voxel as f32)
    }
}

struct Mesher<'a> {
    lattice: Lattice,
    bounds: [Vec3; 2],
    run: &'a Run<'a>,
}

impl Mesher<'_> {
    /// The surface of a solid that has grown by some distance, and of thin parts with a radius around them.
    fn march(
        &self,
        positions: &[Vec3],
        solid: &[[u32; 3]],
        growth: f32,
        (thin, radius): (&[Site], f32),
    ) -> Result<Marched> {
        let voxelized = Voxelized::new(positions, solid, &self.lattice);
        voxelized.check_room(self.run)?;
        if growth == 0.0 && thin.is_empty() {
            return Marched::through(&voxelized.blocks(&self.lattice, self.run)?);
        }
        self.run.check_stage(0, BYTES_IN_A_PROBE * solid.len() as u64)?;
        let (solid, interior) =
            rayon::join(|| Probe::of_sites(positions, solid.iter().copied().map(Site::bare)), || voxelized.rays(0));
        let thin_parts = Probe::of_sites(positions, thin.iter().copied());
        let grown = Grown { lattice: &self.lattice, solid, interior, growth, thin_parts, radius };
        Marched::through(&grown.blocks(self.bounds, self.run)?)
    }
}

/// The nearest spot of the source to each new point. It is searched for unless the point's source is among `sites`.
fn spots(source: &Mesh, positions: &[Vec3], sources: &[u32], sites: &[Site]) -> Vec<Spot> {
    let site_of = |point: usize| sites.get(sources[point] as usize);
    let on_site = |(point, &position): (usize, &Vec3)| {
        site_of(point).map_or_else(Spot::default, |site| site.nearest(source.positions(), position))
    };
    let mut spots = Vec::from_par_iter(positions.par_iter().enumerate().map(on_site));
    let others = Vec::from_iter((0..positions.len()).filter(|&point| site_of(point).is_none()));
    if !others.is_empty() {
        let found = nearest_spots(&Probe::new(source), &Vec::from_iter(others.iter().map(|&point| positions[point])));
        others.into_iter().zip(found).for_each(|(point, spot)| spots[point] = spot);
    }
    spots
}
