//! Which voxels a solid fills. They are a quarter as wide as its cells.
//!
//! In a closed surface that is by the winding number, so it may cross itself. In one with flipped, doubled or missing
//! faces, it is whatever the outside cannot reach. Guarantee: a hole that is smaller than a voxel does no harm.

use crate::soft::body::Body;
use glam::{DQuat, DVec2, DVec3, IVec3, Vec3Swizzles};

pub const VOXELS_IN_A_CELL: i32 = 4;
/// The grid around a thin, slanting shape has at most this many times as many boxes as cells were asked for.
const MOST_BOXES: f64 = 8.0;
/// Rays are this far from the middle of a voxel, so that they miss the edges of a regular mesh.
const RAY_OFFSET: DVec2 = DVec2::new(0.500_013_7, 0.499_968_3);

pub struct Grid {
    pub origin: DVec3,
    pub rotation: DQuat,
    /// Of one cell.
    pub size: DVec3,
    counts: IVec3,
}

/// For each voxel.
pub struct Voxels {
    pub is_inside: Vec<bool>,
    /// Or on the surface.
    pub is_taken: Vec<bool>,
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
        // A flat sheet has no depth to divide by.
        let extent = extent.max(DVec3::splat(1e-9 * width));
        let counts = (extent / width).round().max(DVec3::ONE);
        Self { origin: rotation * low, rotation, size: extent / counts, counts: counts.as_ivec3() }
    }

    pub fn voxels(&self, triangles: &[[u32; 3]], is_closed: bool, body: &Body) -> Voxels {
        let local = |triangle: &[u32; 3]| triangle.map(|corner| self.local(body.rest[corner as usize]));
        let triangles = Vec::from_iter(triangles.iter().map(local));
        let mut is_taken = vec![false; self.voxel_counts().element_product() as usize];
        for spot in triangles.iter().copied().flat_map(spots_on) {
            is_taken[self.index(self.voxel_at(spot))] = true;
        }
        let is_inside = if is_closed { wound_around(self, &triangles) } else { enclosed(self, &is_taken) };
        is_taken.iter_mut().zip(&is_inside).for_each(|(is_taken, is_inside)| *is_taken |= is_inside);
        Voxels { is_inside, is_taken }
    }

    /// Of a surface that is not closed.
    pub fn enclosed_volume(&self, triangles: &[[u32; 3]], body: &Body) -> f64 {
        let count = self.voxels(triangles, false, body).is_inside.into_iter().filter(|&is_inside| is_inside).count();
        count as f64 * (self.size / f64::from(VOXELS_IN_A_CELL)).element_product()
    }

    /// In cells.
    pub fn local(&self, position: DVec3) -> DVec3 {
        self.rotation.inverse() * (position - self.origin) / self.size
    }

    pub fn voxel_counts(&self) -> IVec3 {
        self.counts * VOXELS_IN_A_CELL
    }

    pub fn has(&self, voxel: IVec3) -> bool {
        voxel.cmpge(IVec3::ZERO).all() && voxel.cmplt(self.voxel_counts()).all()
    }

    pub fn voxel_at(&self, local: DVec3) -> IVec3 {
        (local * f64::from(VOXELS_IN_A_CELL)).floor().as_ivec3().clamp(IVec3::ZERO, self.voxel_counts() - 1)
    }

    pub fn index(&self, voxel: IVec3) -> usize {
        let counts = self.voxel_counts();
        ((voxel.x * counts.y + voxel.y) * counts.z + voxel.z) as usize
    }
}

/// All from zero up to these counts, in the order of their indices.
pub fn all_below(counts: IVec3) -> impl Iterator<Item = IVec3> {
    (0..counts.x).flat_map(move |x| (0..counts.y).flat_map(move |y| (0..counts.z).map(move |z| IVec3::new(x, y, z))))
}

/// Its corners, and spots that are less than half a voxel apart.
fn spots_on(mut corners: [DVec3; 3]) -> impl Iterator<Item = DVec3> {
    let voxels =
        |from: DVec3, to: DVec3| ((to - from).abs().max_element() * f64::from(2 * VOXELS_IN_A_CELL)) as u32 + 1;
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
fn wound_around(grid: &Grid, triangles: &[[DVec3; 3]]) -> Vec<bool> {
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

/// For each voxel, by a flood from the sides of the grid. Of the surface around what it misses, half counts.
fn enclosed(grid: &Grid, is_on_surface: &[bool]) -> Vec<bool> {
    let counts = grid.voxel_counts();
    let beside = |voxel: IVec3| {
        IVec3::AXES.into_iter().flat_map(move |axis| [voxel + axis, voxel - axis]).filter(|&other| grid.has(other))
    };
    let is_on_side = |voxel: IVec3| beside(voxel).count() < 6;
    let mut is_hollow = Vec::from_iter(is_on_surface.iter().map(|is_on_surface| !is_on_surface));
    let mut waiting = Vec::from_iter(all_below(counts).filter(|&voxel| is_on_side(voxel)));
    while let Some(voxel) = waiting.pop() {
        if std::mem::take(&mut is_hollow[grid.index(voxel)]) {
            waiting.extend(beside(voxel));
        }
    }
    let is_inside = |voxel: IVec3| {
        let is_wall = beside(voxel).any(|other| is_hollow[grid.index(other)]);
        is_hollow[grid.index(voxel)] || (is_wall && (is_on_side(voxel) || voxel.element_sum() % 2 == 0))
    };
    all_below(counts).map(is_inside).collect()
}
