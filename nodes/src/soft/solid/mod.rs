//! A closed part as a solid: a lattice of cells that carries its particles.
//!
//! The lattice depends on the shape and not on its mesh, so neither does the behaviour. Its cells are found from
//! `voxels`, and `refine` gives a coarse surface enough particles to stand on and be held by.

mod lattice;
mod refine;
mod voxels;

use super::body::{Body, Surface};
use super::elastic::{Cell, Solid, TermLists};
use super::materials::Anchor;
use super::model::{Model, Node};
use super::settings::Blend;
use super::volume::volume_of;
use glam::{DQuat, DVec3};
use lattice::Lattice;
use rayon::prelude::*;
use std::collections::BTreeMap;
use voxels::Grid;

/// A part with less volume than this share of a cube with its area is a sheet.
const LEAST_VOLUME: f64 = 1e-6;
/// A cell counts as at least this full, or a sliver of the surface would be limp.
const LEAST_FILL: f64 = 0.05;
/// A free cube's slowest swing, in radians for each time that sound crosses it.
const WOBBLE: f64 = 2.0;
/// In cells. With longer edges, some corners of the lattice would have nothing to stand on.
const LONGEST_EDGE: f64 = 1.2;
/// So many cells of the surface stand for all, when values are carried inward.
const MOST_SOURCES: usize = 1000;
/// A pinned surface is this many times as stiff as a layer of cells.
const PINNING: f64 = 10.0;
/// In seconds for each radian of a pin's own swing.
const PIN_DAMPING: f64 = 0.2;

pub struct SolidPart {
    pub triangles: Vec<[u32; 3]>,
    is_closed: bool,
    grid: Grid,
    volume: f64,
}

impl SolidPart {
    /// Refines its surface in the body. The lattice has about that many cells, and its axes are turned so.
    ///
    /// `None` if it encloses nothing.
    pub fn new(
        &Surface { ref triangles, is_closed }: &Surface,
        rotation: DQuat,
        cells: u32,
        body: &mut Body,
    ) -> Option<Self> {
        let area: f64 = triangles.iter().map(|triangle| body.area(triangle)).sum();
        let least = LEAST_VOLUME * area.powf(1.5);
        let volume = if is_closed {
            volume_of(triangles, |particle| body.rest[particle as usize]).abs()
        } else {
            Grid::around(triangles, body, rotation, least, cells).enclosed_volume(triangles, body)
        };
        if volume <= least {
            return None;
        }
        let grid = Grid::around(triangles, body, rotation, volume, cells);
        let triangles = refine::refine(triangles.clone(), LONGEST_EDGE * grid.size.max_element(), body);
        Some(Self { triangles, is_closed, grid, volume })
    }

    /// Adds its lattice, and anchors its particles that follow the input.
    pub fn embed(&self, body: &Body, model: &mut Model, terms: &mut TermLists, anchors: &mut Vec<Anchor>) {
        let lattice = Lattice::new(&self.grid, &self.triangles, self.is_closed, body);
        let mut areas = BTreeMap::<u32, f64>::new();
        for triangle in &self.triangles {
            triangle.iter().for_each(|&corner| *areas.entry(corner).or_default() += body.area(triangle) / 3.0);
        }
        let blends = carry_inward(&lattice, &areas, body);
        let fills = Vec::from_iter(lattice.cells.iter().map(|cell| cell.fill.max(LEAST_FILL)));
        let full_cell = self.volume / fills.iter().sum::<f64>();
        let first_node = model.rest.len() as u32;
        let mass = add_nodes(&lattice, &blends, |cell| fills[cell] * full_cell, model);

        for ((cell, blend), fill) in lattice.cells.iter().zip(&blends).zip(&fills) {
            let youngs_modulus = blend.apart.youngs_modulus.mean;
            let speed_of_sound = (youngs_modulus / blend.apart.solid_density.mean).sqrt() * blend.speed.max(1e-3);
            let solid = Solid {
                youngs_modulus,
                poisson_ratio: blend.apart.poisson_ratio.mean,
                damp: blend.damp,
                wobble: WOBBLE * speed_of_sound / self.volume.cbrt(),
                volume: fill * full_cell,
                size: self.grid.size * blend.length.max(0.1),
                rotation: self.grid.rotation,
            };
            terms.cells.push(Cell::new(cell.corners.map(|corner| first_node + corner), &solid, model));
        }

        model.carriers.resize(body.rest.len(), None);
        let cell_of = |particle: u32| lattice.locate(body.rest[particle as usize]).0;
        let total: f64 = areas.iter().map(|(&particle, &area)| area * fills[cell_of(particle)]).sum();
        for (&particle, &area) in &areas {
            let (cell, weights) = lattice.locate(body.rest[particle as usize]);
            let corners = lattice.cells[cell].corners;
            let bearing = area * fills[cell];
            model.carriers[particle as usize] = Some(std::array::from_fn(|at| (first_node + corners[at], weights[at])));
            // Its share of the mass is what its goal pulls with.
            model.nodes[particle as usize] = Node::new(mass * bearing / total, &blends[cell], false);
            if !body.is_free(particle) {
                let material = blends[cell].apart;
                let depth = self.grid.size.min_element();
                let stiffness = PINNING * material.youngs_modulus.mean * bearing / depth;
                let swing = (PINNING * material.youngs_modulus.mean / material.solid_density.mean).sqrt() / depth;
                anchors.push(Anchor { particle, stiffness, damping: PIN_DAMPING * stiffness / swing });
            }
        }
    }
}

#[derive(Clone, Copy, Default)]
struct WeightedMean {
    weight: f64,
    blend: Blend,
}

impl WeightedMean {
    fn add(&mut self, blend: &Blend, weight: f64) {
        self.weight += weight;
        self.blend = self.blend.toward(blend, weight / self.weight);
    }
}

/// Each corner takes an eighth of its cells' masses. Returns their sum.
fn add_nodes(lattice: &Lattice, blends: &[Blend], volume: impl Fn(usize) -> f64, model: &mut Model) -> f64 {
    let mut corners = vec![WeightedMean::default(); lattice.corners.len()];
    for (index, (cell, blend)) in lattice.cells.iter().zip(blends).enumerate() {
        let share = (blend.apart.solid_density.mean * volume(index) / 8.0).max(1e-18);
        for corner in cell.corners {
            corners[corner as usize].add(blend, share);
        }
    }
    model.rest.extend(&lattice.corners);
    model.nodes.extend(corners.iter().map(|corner| Node::new(corner.weight, &corner.blend, true)));
    corners.iter().map(|corner| corner.weight).sum()
}

/// For each cell, the settings of the solid's surface in it, or else a mean in which the nearest surface counts most.
fn carry_inward(lattice: &Lattice, areas: &BTreeMap<u32, f64>, body: &Body) -> Vec<Blend> {
    let mut on_surface = BTreeMap::<usize, WeightedMean>::new();
    for (&particle, &area) in areas {
        let Some(blend) = &body.blends[particle as usize] else { continue };
        if blend.youngs_modulus > 0.0 {
            let (cell, _) = lattice.locate(body.rest[particle as usize]);
            on_surface.entry(cell).or_default().add(blend, area.max(1e-30));
        }
    }
    let sources: Vec<(DVec3, Blend)> = on_surface
        .iter()
        .step_by(on_surface.len() / MOST_SOURCES + 1)
        .map(|(&cell, mean)| (lattice.cells[cell].middle, mean.blend))
        .collect();
    let of_cell = |index: usize| {
        if let Some(mean) = on_surface.get(&index) {
            return mean.blend;
        }
        let middle = lattice.cells[index].middle;
        let weights = sources.iter().map(|(place, _)| (place.distance_squared(middle) + 0.1).powi(-3));
        let nearest = weights.clone().fold(0.0, f64::max);
        let mut mean = WeightedMean::default();
        for (weight, (_, blend)) in weights.zip(&sources).filter(|(weight, _)| *weight > 0.02 * nearest) {
            mean.add(blend, weight);
        }
        mean.blend
    };
    (0..lattice.cells.len()).into_par_iter().map(of_cell).collect()
}
