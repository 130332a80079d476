//! The cells of a solid, found from voxels that are a quarter as wide.
//!
//! A voxel is inside by the winding number of its centre, so a surface may cross itself. Where a box of the grid holds
//! two separate pieces, each gets a cell of its own (Teran and others, 2005), so that neighbouring limbs do not fuse.
//! Guarantee: every point of the surface lies in a cell.

use crate::soft::body::Body;
use glam::{DQuat, DVec2, DVec3, IVec3, Vec3Swizzles};
use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

const VOXELS_IN_A_CELL: i32 = 4;
/// The grid around a thin, slanting shape has at most this many times as many boxes as cells were asked for.
const MOST_BOXES: f64 = 8.0;
/// Rays are this far from the middle of a voxel, so that they miss the edges of a regular mesh.
const RAY_OFFSET: DVec2 = DVec2::new(0.500_013_7, 0.499_968_3);
const NO_CELL: u32 = u32::MAX;

pub struct Grid {
    origin: DVec3,
    pub rotation: DQuat,
    /// Of one cell.
    pub size: DVec3,
    counts: IVec3,
}

impl Grid {
    /// It fits the bounds of the surface exactly.
    pub fn around(triangles: &[[u32; 3]], body: &Body, rotation: DQuat, volume: f64, cells: u32) -> Self {
        let places = triangles.iter().flatten().map(|&corner| rotation.inverse() * body.rest[corner as usize]);
        let low = places.clone().fold(DVec3::INFINITY, DVec3::min);
        let extent = places.fold(DVec3::NEG_INFINITY, DVec3::max) - low;
        let area: f64 = triangles.iter().map(|triangle| body.area(triangle)).sum();
        let cells = f64::from(cells);
        let by_volume = (volume.max(extent.element_product() / MOST_BOXES) / cells).cbrt();
        let width = by_volume.max((area / 4.0 / cells).sqrt()).max(extent.max_element() / cells);
        let counts = (extent / width).round().max(DVec3::ONE);
        Self { origin: rotation * low, rotation, size: extent / counts, counts: counts.as_ivec3() }
    }

    /// In cells.
    fn local(&self, position: DVec3) -> DVec3 {
        self.rotation.inverse() * (position - self.origin) / self.size
    }

    fn voxel_counts(&self) -> IVec3 {
        self.counts * VOXELS_IN_A_CELL
    }

    fn voxel_at(&self, local: DVec3) -> IVec3 {
        (local * f64::from(VOXELS_IN_A_CELL)).floor().as_ivec3().clamp(IVec3::ZERO, self.voxel_counts() - 1)
    }

    fn index(&self, voxel: IVec3) -> usize {
        let counts = self.voxel_counts();
        ((voxel.x * counts.y + voxel.y) * counts.z + voxel.z) as usize
    }
}

/// All from zero up to these counts, in the order of their indices.
fn all_below(counts: IVec3) -> impl Iterator<Item = IVec3> {
    (0..counts.x).flat_map(move |x| (0..counts.y).flat_map(move |y| (0..counts.z).map(move |z| IVec3::new(x, y, z))))
}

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
    pub fn new(grid: &'a Grid, triangles: &[[u32; 3]], body: &Body) -> Self {
        let local = |triangle: &[u32; 3]| triangle.map(|corner| grid.local(body.rest[corner as usize]));
        let triangles = Vec::from_iter(triangles.iter().map(local));
        let is_inside = inside(grid, &triangles);
        let mut is_taken = is_inside.clone();
        for triangle in &triangles {
            for spot in spots_on(*triangle) {
                is_taken[grid.index(grid.voxel_at(spot))] = true;
            }
        }
        let mut lattice = Self { grid, owners: vec![NO_CELL; is_taken.len()], cells: Vec::new(), corners: Vec::new() };
        for voxel in all_below(grid.voxel_counts()) {
            if is_taken[grid.index(voxel)] && lattice.owners[grid.index(voxel)] == NO_CELL {
                lattice.grow_cell(voxel, &is_taken, &is_inside);
            }
        }
        lattice.join_corners();
        lattice
    }

    fn neighbours(&self, voxel: IVec3) -> impl Iterator<Item = IVec3> + use<> {
        let counts = self.grid.voxel_counts();
        let around = all_below(IVec3::splat(3)).map(move |way| voxel + way - 1);
        around.filter(move |other| other.cmpge(IVec3::ZERO).all() && other.cmplt(counts).all())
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

/// Its corners, and spots that are less than a voxel apart.
fn spots_on(mut corners: [DVec3; 3]) -> impl Iterator<Item = DVec3> {
    let voxels = |from: DVec3, to: DVec3| ((to - from).abs().max_element() * f64::from(VOXELS_IN_A_CELL)) as u32 + 1;
    // Rows run along the shortest side, so that a needle has few spots in each.
    let shortest = (0..3).min_by_key(|&side| voxels(corners[side], corners[(side + 1) % 3])).unwrap_or(0);
    corners.rotate_left(shortest);
    let [a, b, apex] = corners;
    let along =
        |from: DVec3, to: DVec3, count: u32| (0..=count).map(move |at| from.lerp(to, f64::from(at) / f64::from(count)));
    let rows = voxels(a, apex).max(voxels(b, apex));
    let ends = along(a, apex, rows).zip(along(b, apex, rows));
    ends.flat_map(move |(from, to)| along(from, to, voxels(from, to))).chain(corners)
}

/// For each voxel, by a ray along z through each column.
fn inside(grid: &Grid, triangles: &[[DVec3; 3]]) -> Vec<bool> {
    let counts = grid.voxel_counts();
    let mut crossings = vec![0i16; counts.element_product() as usize];
    for triangle @ &[a, b, c] in triangles {
        let low = grid.voxel_at(a.min(b).min(c)).with_z(0);
        let high = grid.voxel_at(a.max(b).max(c)).with_z(0);
        let corners = triangle.map(|corner| corner * f64::from(VOXELS_IN_A_CELL));
        for column in all_below(high - low + 1).map(|offset| low + offset) {
            let [a, b, c] = corners.map(|corner| corner.xy() - column.xy().as_dvec2() - RAY_OFFSET);
            let weights = DVec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b));
            if weights.cmpgt(DVec3::ZERO).all() || weights.cmplt(DVec3::ZERO).all() {
                let height = weights.dot(corners.map(|corner| corner.z).into()) / weights.element_sum();
                let above = height.round().max(0.0) as i32;
                if above < counts.z {
                    let sum = &mut crossings[grid.index(column.with_z(above))];
                    *sum = sum.wrapping_add(weights.x.signum() as i16);
                }
            }
        }
    }
    let mut is_inside = Vec::with_capacity(crossings.len());
    for column in crossings.chunks(counts.z as usize) {
        let mut winding = 0;
        for &crossing in column {
            winding += i32::from(crossing);
            is_inside.push(winding != 0);
        }
    }
    is_inside
}
