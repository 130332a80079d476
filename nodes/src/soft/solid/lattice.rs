//! The cells of a solid, and the corners that they share.
//!
//! Where a box of the grid holds two separate pieces, each gets a cell of its own (Teran and others, 2005), so that
//! neighbouring limbs do not fuse. Guarantee: every point of the surface lies in a cell.

use super::voxels::{Grid, VOXELS_IN_A_CELL, Voxels, all_below};
use crate::soft::body::Body;
use glam::{DVec3, IVec3};
use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

const NO_CELL: u32 = u32::MAX;

fn corner_of(number: usize) -> IVec3 {
    IVec3::from([0, 1, 2].map(|axis| (number as i32 >> axis) & 1))
}

pub struct LatticeCell {
    pub corners: [u32; 8],
    /// In cells.
    pub middle: DVec3,
    /// The share of it that is inside.
    pub fill: f64,
}

pub struct Lattice<'a> {
    grid: &'a Grid,
    /// For each voxel.
    owners: Vec<u32>,
    pub cells: Vec<LatticeCell>,
    /// Where each is at rest.
    pub corners: Vec<DVec3>,
}

impl<'a> Lattice<'a> {
    pub fn new(grid: &'a Grid, triangles: &[[u32; 3]], is_closed: bool, body: &Body) -> Self {
        let Voxels { is_inside, is_taken } = grid.voxels(triangles, is_closed, body);
        let mut lattice = Self { grid, owners: vec![NO_CELL; is_taken.len()], cells: Vec::new(), corners: Vec::new() };
        for voxel in all_below(grid.voxel_counts()) {
            if is_taken[grid.index(voxel)] && lattice.owners[grid.index(voxel)] == NO_CELL {
                lattice.grow_cell(voxel, &is_taken, &is_inside);
            }
        }
        lattice.join_corners();
        lattice
    }

    fn neighbours(&self, voxel: IVec3) -> impl Iterator<Item = IVec3> + use<'a> {
        let grid = self.grid;
        let around = all_below(IVec3::splat(3)).map(move |way| voxel + way - 1);
        around.filter(move |&other| grid.has(other))
    }

    /// Of all voxels in its box that hang together with this one.
    fn grow_cell(&mut self, seed: IVec3, is_taken: &[bool], is_inside: &[bool]) {
        let own = self.cells.len() as u32;
        let place = seed / VOXELS_IN_A_CELL;
        let mut inside = 0;
        let mut waiting = vec![seed];
        self.owners[self.grid.index(seed)] = own;
        while let Some(voxel) = waiting.pop() {
            inside += i32::from(is_inside[self.grid.index(voxel)]);
            for other in self.neighbours(voxel).filter(|other| other / VOXELS_IN_A_CELL == place) {
                let index = self.grid.index(other);
                if is_taken[index] && self.owners[index] == NO_CELL {
                    self.owners[index] = own;
                    waiting.push(other);
                }
            }
        }
        let fill = f64::from(inside) / f64::from(VOXELS_IN_A_CELL.pow(3));
        self.cells.push(LatticeCell { corners: [0; 8], middle: place.as_dvec3() + 0.5, fill });
    }

    /// Cells whose voxels touch share the corners that are in one place.
    fn join_corners(&mut self) {
        let mut touching = Vec::new();
        for voxel in all_below(self.grid.voxel_counts()) {
            let own = self.owners[self.grid.index(voxel)];
            let others = self.neighbours(voxel).map(|other| self.owners[self.grid.index(other)]);
            if own != NO_CELL {
                touching.extend(others.filter(|&other| other < own).map(|other| [own, other]));
            }
        }
        touching.sort_unstable();
        touching.dedup();
        let place = |cell: &LatticeCell, corner: usize| cell.middle.as_ivec3() + corner_of(corner);
        let mut joined = UnionFind::new(8 * self.cells.len());
        for [own, other] in touching.into_iter().map(|pair| pair.map(|cell| cell as usize)) {
            for (corner, other_corner) in (0..64).map(|both| (both / 8, both % 8)) {
                if place(&self.cells[own], corner) == place(&self.cells[other], other_corner) {
                    joined.union(8 * own + corner, 8 * other + other_corner);
                }
            }
        }
        let mut numbers = FxHashMap::default();
        for (index, cell) in self.cells.iter_mut().enumerate() {
            for corner in 0..8 {
                let offset = self.grid.rotation * (place(cell, corner).as_dvec3() * self.grid.size);
                cell.corners[corner] = *numbers.entry(joined.find_mut(8 * index + corner)).or_insert_with(|| {
                    self.corners.push(self.grid.origin + offset);
                    self.corners.len() as u32 - 1
                });
            }
        }
    }

    /// The cell of a corner of the surface, and the weights of that cell's corners there.
    pub fn locate(&self, position: DVec3) -> (usize, [f64; 8]) {
        let local = self.grid.local(position);
        let cell = self.owners[self.grid.index(self.grid.voxel_at(local))] as usize;
        let within = (local - self.cells[cell].middle + 0.5).clamp(DVec3::ZERO, DVec3::ONE);
        let weight = |corner: usize| (DVec3::ONE - (within - corner_of(corner).as_dvec3()).abs()).element_product();
        (cell, std::array::from_fn(weight))
    }
}
