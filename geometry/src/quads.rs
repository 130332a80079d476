//! The corners of a run of triangles and quads, with each coordinate in a lane of its own, for vector instructions.

use crate::Mesh;
use glam::Vec3;

/// The most faces in one run.
pub const RUN: usize = 64;

/// A triangle has its first corner again as the fourth, and a larger face only its first four.
pub struct Quads {
    /// By corner, then by axis.
    lanes: [[[f32; RUN]; 3]; 4],
    sides: [u32; RUN],
    count: usize,
}

impl Quads {
    pub fn new() -> Self {
        Self { lanes: [[[0.0; RUN]; 3]; 4], sides: [0; RUN], count: 0 }
    }

    /// Takes up to [`RUN`] faces in the place of the last.
    #[inline]
    pub fn gather(&mut self, mesh: &Mesh, faces: impl ExactSizeIterator<Item = usize>) {
        let positions = mesh.positions();
        let lists = mesh.faces();
        self.count = faces.len();
        for (at, face) in (0..RUN).zip(faces) {
            let points = lists.get(face);
            self.sides[at] = points.len() as u32;
            let four = [points[0], points[1], points[2], *points.get(3).unwrap_or(&points[0])];
            for ([x, y, z], point) in self.lanes.iter_mut().zip(four) {
                [x[at], y[at], z[at]] = positions[point as usize].to_array();
            }
        }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.count.min(RUN)
    }

    /// How many the face has.
    #[inline(always)]
    pub fn sides(&self, at: usize) -> u32 {
        self.sides[at]
    }

    #[inline(always)]
    pub fn corner(&self, at: usize, corner: usize) -> Vec3 {
        let [x, y, z] = &self.lanes[corner];
        Vec3::new(x[at], y[at], z[at])
    }

    #[inline(always)]
    pub fn corners(&self, at: usize) -> [Vec3; 4] {
        [self.corner(at, 0), self.corner(at, 1), self.corner(at, 2), self.corner(at, 3)]
    }
}
