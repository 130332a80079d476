//! Worley's cell noise.
//!
//! Guarantee: the same bits on every machine and in every release, since the results are part of the file format.

use super::noise::AXIS_PRIMES;
use crate::random::chance;
use glam::{DVec3, Vec3};
use multiversion::multiversion;
use nestwire_graph::field::{FieldInput, Implicit, Kernel, LANE, Lane, MakeField};
use nestwire_graph::{Moment, Result, kind};

/// The purposes from which on it draws.
const CELL_DRAWS: u32 = 32;

kind! {
    /// Cells around random sites, one in each cube of a grid.
    pub struct CellNoise {
        /// Its cells in a metre.
        #[port(at_least(1e-9))]
        scale: f64 = 1.0,
        /// Another gives other cells.
        seed: i32 = 0,
        /// Where it is read.
        #[port(or_else(Implicit::Position), measured_in("m"))]
        position: FieldInput<DVec3> = FieldInput::all(DVec3::ZERO),
    } -> {
        /// To the nearest site, in cells.
        distance: f64,
        /// How much farther the next site is. It is zero between two cells.
        border: f64,
        /// From 0 to 1, the same all over a cell.
        random: f64,
        /// Where the nearest site is.
        site: DVec3,
    }
}

impl MakeField for CellNoise {
    fn kernel(self, _: &mut Moment) -> Result<Kernel<Self>> {
        let scale = self.scale as f32;
        let seed = self.seed as u32;
        Ok(Kernel::new(move |chunk, outputs| {
            let sites = nearest_sites(&chunk.read(&self.position).lanes(), scale, seed);
            outputs.fill(|at| {
                let distance = sites.distances[at];
                let site = Vec3::from(sites.positions.each_ref().map(|axis| axis[at]));
                (
                    distance,
                    sites.next_distances[at] - distance,
                    chance(seed, sites.cells[at], CELL_DRAWS + 3),
                    site / scale,
                )
            });
        }))
    }
}

/// For each element, the nearest site, and the distance to the next.
struct Sites {
    distances: Lane,
    next_distances: Lane,
    /// The hash of its cube.
    cells: [u32; LANE],
    positions: [Lane; 3],
}

/// Among the sites of the 27 cubes around each position. All elements take one cube at a time, in vector instructions.
#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2"))]
fn nearest_sites(positions: &[&Lane; 4], scale: f32, seed: u32) -> Sites {
    // For each axis, and each of the three cubes along it.
    let mut corners = [[[0.0; LANE]; 3]; 3];
    let mut hashes = [[[0; LANE]; 3]; 3];
    for (axis, step) in (0..9).map(|both| (both / 3, both % 3)) {
        for at in 0..LANE {
            corners[axis][step][at] = (positions[axis][at] * scale).floor() + step as f32 - 1.0;
            hashes[axis][step][at] = (corners[axis][step][at] as i32 as u32).wrapping_mul(AXIS_PRIMES[axis]);
        }
    }
    let far = [f32::INFINITY; LANE];
    let mut sites = Sites { distances: far, next_distances: far, cells: [0; LANE], positions: [[0.0; LANE]; 3] };
    for [i, j, k] in (0..27).map(|cube| [cube % 3, cube / 3 % 3, cube / 9]) {
        for at in 0..LANE {
            let cell = hashes[0][i][at] ^ hashes[1][j][at] ^ hashes[2][k][at];
            let corner = Vec3::new(corners[0][i][at], corners[1][j][at], corners[2][k][at]);
            let shift = Vec3::new(
                chance(seed, cell, CELL_DRAWS),
                chance(seed, cell, CELL_DRAWS + 1),
                chance(seed, cell, CELL_DRAWS + 2),
            );
            // Kept off the sides of its cube, no site beyond the next cubes can be the nearest by much.
            let site = corner + 0.1 + 0.8 * shift;
            let distance = site.distance(Vec3::new(positions[0][at], positions[1][at], positions[2][at]) * scale);
            let best = sites.distances[at];
            let is_nearer = distance < best;
            sites.next_distances[at] = sites.next_distances[at].min(distance.max(best));
            sites.distances[at] = if is_nearer { distance } else { best };
            sites.cells[at] = if is_nearer { cell } else { sites.cells[at] };
            for axis in 0..3 {
                sites.positions[axis][at] = if is_nearer { site[axis] } else { sites.positions[axis][at] };
            }
        }
    }
    sites
}
