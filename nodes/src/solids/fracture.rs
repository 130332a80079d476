//! Breaking a solid into its parts within Voronoi cells, by one Boolean for each cell.
//!
//! So that a cell need not look at the whole solid, the cells are halved again and again, and each half gets only the
//! part of the solid within its box. Guarantee: without a gap, the pieces together have the solid's volume. Each is a
//! sound solid, or the node warns.

use super::boolean::{Operand, intersection};
use super::hull::hull;
use super::voronoi;
use crate::copies::about_centre;
use crate::copies::volume::Volume;
use crate::health::{Report, resolution};
use crate::outlines::Plane;
use crate::spatial::first_within;
use crate::spatial::lbvh::{box_around, widened};
use crate::spatial::probe::Probe;
use crate::surface::transfer::{dressed, nearest_spots};
use glam::{BVec3, DAffine3, DVec3, Vec3};
use nestwire_graph::geometry::{area_vector, corner_normals};
use nestwire_graph::{Attribute, Domain, Error, Geometry, IndexLists, Material, Mesh, Modify, Result, Run, kind};
use obvhs::aabb::Aabb;
use rayon::prelude::*;
use std::sync::Arc;

/// A part with fewer faces than this, or for fewer cells, is not worth cutting down.
const FEW_FACES: usize = 400;
const FEW_CELLS: usize = 6;
/// A cell's corners that are within this many times the [`resolution`] of each other are one.
const SLACK: f32 = 16.0;
/// About the points and faces that each cell adds.
const ELEMENTS_IN_A_CELL: u64 = 150;

kind! {
    /// Breaks a solid into pieces, each a copy about its own centre. The new faces have the attribute `inner`.
    pub struct Fracture {
        /// How many pieces, around random sites within the solid.
        #[port(at_least(1))]
        count: u32 = 12,
        /// Another gives other pieces.
        seed: i32 = 0,
        /// Points to use instead, where they stand. Each gets what is nearer to it than to any other.
        sites: Geometry = Geometry::default(),
        /// Between neighbouring pieces.
        #[port(at_least(0), measured_in("m"))]
        gap: f64 = 0.0,
        /// Of the new faces, whose UVs then count metres. Without one, each looks like the surface near it.
        inner_material: Option<Arc<Material>> = None,
    }
}

impl Modify for Fracture {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        if geometry.is_empty() {
            return Ok(Geometry::default());
        }
        let mesh = run.realize(geometry)?;
        let solid = Operand::of(&mesh).map_err(|fault| {
            Error::refused(format_args!("the object {fault}; a Weld beneath closes cracks, and a Remesh any mesh"))
        })?;
        if let Some(pinholes) = &solid.pinholes {
            run.warn(format!("the object {pinholes}"));
        }
        let slack = SLACK * resolution(mesh.bounds());
        let sites = self.sites(&solid.mesh, slack, run)?;
        if sites.is_empty() {
            run.warn("the object encloses nothing, so it stays whole");
            return Ok(geometry.clone());
        }
        let bounds = box_around(mesh.bounds());
        let bounds = widened(bounds, 0.01 * bounds.diagonal().length());
        let corners = voronoi::cells(&sites, [bounds.min.into(), bounds.max.into()], self.gap, run)?;
        let source = mesh.welded()?;
        let inside = Inside { probe: Probe::new(&source), source, material: self.inner_material, slack };
        let cells = corners.into_iter().zip(0..).filter(|(corners, _)| !corners.is_empty());
        let mut cells = Vec::from_iter(cells.map(|(corners, number)| Cell {
            bounds: box_around(corners.iter().copied()),
            corners,
            number,
        }));
        let mut pieces = inside.pieces(&solid, &mut cells, run)?;
        pieces.sort_by_key(|piece| piece.number);

        if let Some((number, fault)) =
            pieces.iter().enumerate().find_map(|(at, piece)| Some((at, piece.fault.as_ref()?)))
        {
            run.warn(format!("piece {number} has {fault}; try another `seed`, or a Remesh beneath"));
        }
        Ok(Geometry::instances(pieces.into_iter().map(|piece| (piece.copy, DAffine3::IDENTITY))))
    }
}

impl Fracture {
    fn sites(&self, solid: &Mesh, slack: f32, run: &Run) -> Result<Vec<Vec3>> {
        let count = if self.sites.is_empty() { self.count.into() } else { self.sites.counts().vertices };
        run.reserve(count.saturating_mul(ELEMENTS_IN_A_CELL))?;
        if self.sites.is_empty() {
            return Ok(apart(&Volume::of(solid)?.points(count as usize, self.seed as u32, run)?, slack));
        }
        Ok(apart(run.realize(&self.sites)?.positions(), slack))
    }
}

/// Without those that are within a distance of an earlier one.
fn apart(positions: &[Vec3], distance: f32) -> Vec<Vec3> {
    let firsts = first_within(positions, distance);
    (0..firsts.len()).filter(|&own| firsts[own] as usize == own).map(|own| positions[own]).collect()
}

struct Cell {
    number: usize,
    corners: Vec<Vec3>,
    bounds: Aabb,
}

struct Piece {
    number: usize,
    copy: Geometry,
    fault: Option<Report>,
}

/// What the new faces take their look from.
struct Inside {
    source: Mesh,
    probe: Probe,
    material: Option<Arc<Material>>,
    slack: f32,
}

impl Inside {
    fn pieces(&self, solid: &Operand, cells: &mut [Cell], run: &Run) -> Result<Vec<Piece>> {
        run.proceed()?;
        if cells.len() <= FEW_CELLS || solid.triangles.len() < FEW_FACES {
            return cells
                .par_iter()
                .filter_map(|cell| run.proceed().and_then(|()| self.piece(solid, cell)).transpose())
                .collect();
        }
        let axis = box_around(cells.iter().map(|cell| cell.bounds.center())).diagonal().max_position();
        cells.sort_by(|a, b| a.bounds.center()[axis].total_cmp(&b.bounds.center()[axis]));
        let (first, second) = cells.split_at_mut(cells.len() / 2);
        let of_half = |cells: &mut [Cell]| match part_around(solid, cells)? {
            Some(part) => self.pieces(&part, cells, run),
            None => self.pieces(solid, cells, run),
        };
        let (first, second) = rayon::join(|| of_half(first), || of_half(second));
        Ok(first?.into_iter().chain(second?).collect())
    }

    fn piece(&self, solid: &Operand, cell: &Cell) -> Result<Option<Piece>> {
        let Some(shape) = convex(apart(&cell.corners, self.slack))? else { return Ok(None) };
        let cutter =
            Operand::of(&self.dressed(&shape)?).map_err(|fault| Error::refused(format_args!("a cell {fault}")))?;
        let (mesh, is_doubtful) = intersection([solid, &cutter])?;
        if mesh.faces().is_empty() {
            return Ok(None);
        }
        let fault = is_doubtful.then(|| Report::of(&mesh)).filter(|report| !report.is_sound());
        Ok(Some(Piece { number: cell.number, copy: about_centre(&mesh)?, fault }))
    }

    /// A cell with the attributes of the nearest surface, and flat shading. For a material of its own, its UVs count metres.
    fn dressed(&self, cell: &Mesh) -> Result<Mesh> {
        let spots = nearest_spots(&self.probe, cell.positions());
        let mut mesh = dressed(&self.source, cell.positions().to_vec(), spots, cell.faces().clone())?;
        let faces = mesh.faces().len();
        mesh.set_attribute("inner", Attribute::bools(Domain::Face, vec![true; faces]))?;
        mesh.set_faceted(true);
        if !self.source.is_faceted() {
            mesh.set_attribute(Attribute::NORMAL, Attribute::floats(Domain::Corner, corner_normals(&mesh)))?;
        }
        if self.material.is_some() && mesh.attribute("uv", 2).is_some() {
            let uvs = cell.faces().iter().flat_map(|points| {
                let plane = Plane::facing(area_vector(cell.positions(), points).normalize_or(DVec3::Y));
                points.iter().map(move |&point| plane.flat(cell, point).as_vec2())
            });
            mesh.set_attribute("uv", Attribute::floats(Domain::Corner, uvs))?;
        }
        if self.material.is_some() {
            mesh.set_material_slots(vec![0; faces])?;
            mesh.set_materials(vec![self.material.clone()]);
        }
        Ok(mesh)
    }
}

fn convex(corners: Vec<Vec3>) -> Result<Option<Mesh>> {
    hull(&Mesh::new(corners, IndexLists::default())?, &|| Ok(()))
}

/// The part of a solid in a box that is a little larger than some cells, unless the kernel cannot take that.
fn part_around(solid: &Operand, cells: &[Cell]) -> Result<Option<Operand>> {
    let bounds = box_around(cells.iter().flat_map(|cell| [cell.bounds.min, cell.bounds.max]));
    let bounds = widened(bounds, 0.0137 * bounds.diagonal().length());
    let corner = |bits: u32| {
        Vec3::select(BVec3::new(bits & 1 > 0, bits & 2 > 0, bits & 4 > 0), bounds.max.into(), bounds.min.into())
    };
    let Some(Ok(cutter)) = convex((0..8).map(corner).collect())?.as_ref().map(Operand::of) else { return Ok(None) };
    let (part, _) = intersection([solid, &cutter])?;
    Ok(solid.of_part(part))
}
