//! Marching cubes over blocks: a point at each crossing, and the loops of each cell through those.
//!
//! Guarantee: the faces are a sound solid, and are numbered alike on any number of threads.

use super::blocks::{ALL, Block, CELLS, Lattice, SAMPLES, SIDE, STRIDES, offset_of, set_bits};
use super::cases::CASES;
use crate::surface::fan;
use glam::{DVec3, IVec3, Vec3};
use nestwire_graph::{Error, IndexLists, Result};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

const NONE: u32 = u32::MAX;
/// The blocks that a thread takes at a time.
const BATCH: usize = 64;

/// A point of the surface, on an edge of the lattice.
#[derive(Clone, Copy)]
pub struct Vertex {
    pub start: IVec3,
    pub axis: u8,
    pub share: f32,
    pub source: u32,
}

impl Vertex {
    /// Where it would be at that share of its edge.
    #[inline]
    pub fn place_at(&self, share: f32, lattice: &Lattice) -> Vec3 {
        lattice.place(self.start.as_dvec3() + DVec3::AXES[usize::from(self.axis)] * f64::from(share))
    }
}

pub struct Marched {
    pub vertices: Vec<Vertex>,
    /// Each starts at its apex.
    pub loops: IndexLists,
}

impl Marched {
    pub fn through(blocks: &[Block]) -> Result<Self> {
        let mut vertices = Vec::with_capacity(blocks.iter().map(|block| block.crossings.len()).sum());
        let mut numbered = FxHashMap::default();
        for block in blocks {
            numbered.insert(block.corner, (block, vertices.len() as u32));
            vertices.extend(block.crossings.iter().map(|crossing| Vertex {
                start: block.corner + offset_of(crossing.sample.into()),
                axis: crossing.axis,
                share: crossing.share,
                source: crossing.source,
            }));
        }
        let of_batch = |batch: &[Block]| {
            let mut loops = IndexLists::default();
            batch.iter().for_each(|block| add_loops(block, &points_on_edges(block, &numbered), &mut loops));
            loops
        };
        let mut loops = IndexLists::default();
        for batch in Vec::from_par_iter(blocks.par_chunks(BATCH).map(of_batch)) {
            loops.append(&batch);
        }
        // Each point is on the loops of the four cells around its edge.
        if loops.corners().contains(&NONE) || loops.corners().len() != 4 * vertices.len() {
            return Err(Error::refused(
                "the field differs from one reading of a place to the next, as an Index or a Random does",
            ));
        }
        Ok(Self { vertices, loops })
    }

    pub fn positions(&self, lattice: &Lattice) -> Vec<Vec3> {
        self.vertices.par_iter().map(|vertex| vertex.place_at(vertex.share, lattice)).collect()
    }

    /// Triangles and quads.
    pub fn faces(&self) -> IndexLists {
        let mut faces = IndexLists::default();
        self.loops.iter().for_each(|points| add_fan(points, &mut faces));
        faces
    }
}

/// A loop of four is one face, since either of its diagonals will do.
pub fn add_fan(points: &[u32], faces: &mut IndexLists) {
    if points.len() <= 4 {
        return faces.push(points.iter().copied());
    }
    faces.extend(fan(points));
}

/// For each sample of a block and each axis. Those on its far sides belong to its neighbours.
fn points_on_edges(block: &Block, numbered: &FxHashMap<IVec3, (&Block, u32)>) -> [[u32; 3]; SAMPLES] {
    let mut points = [[NONE; 3]; SAMPLES];
    for bits in 0..7 {
        let step = IVec3::new(bits & 1, bits >> 1 & 1, bits >> 2);
        let Some(&(owner, first)) = numbered.get(&(block.corner + step * CELLS)) else { continue };
        let shift = (0..3).map(|axis| step[axis] as usize * STRIDES[axis]).sum::<usize>() * CELLS as usize;
        for (crossing, point) in owner.crossings.iter().zip(first..) {
            if offset_of(crossing.sample.into()).dot(step) == 0 {
                points[usize::from(crossing.sample) + shift][usize::from(crossing.axis)] = point;
            }
        }
    }
    points
}

fn add_loops(block: &Block, points: &[[u32; 3]; SAMPLES], loops: &mut IndexLists) {
    const CORNERS: [usize; 8] =
        [0, 1, SIDE, SIDE + 1, SIDE * SIDE, SIDE * SIDE + 1, SIDE * SIDE + SIDE, SIDE * SIDE + SIDE + 1];
    let cases = &*CASES;
    for row in (0..SIDE - 1).flat_map(|z| z * SIDE..(z + 1) * SIDE - 1) {
        let rows = [row, row + 1, row + SIDE, row + SIDE + 1].map(|row| block.signs[row]);
        let any = rows.iter().fold(0, |any, row| any | row);
        let all = rows.iter().fold(ALL, |all, row| all & row);
        for x in set_bits((any | any >> 1) & !(all & all >> 1) & ALL >> 1) {
            let case = rows.iter().rev().fold(0, |case, row| case << 2 | usize::from(row >> x & 3));
            for edges in &cases[case] {
                loops.push(
                    edges
                        .iter()
                        .map(|edge| points[row * SIDE + x + CORNERS[usize::from(edge.corner)]][usize::from(edge.axis)]),
                );
            }
        }
    }
}
