//! The triangles that are being collapsed, and the fan of them around each point.
//!
//! Points and triangles keep their numbers throughout. Corner `3 t + k` is the k-th of triangle t. A collapse writes
//! one point in the place of another, so the triangles along its edge then have a point twice: those are gone.

use super::edge::Edge;
use glam::{DVec3, Vec3};
use nestwire_graph::Mesh;
use nestwire_graph::geometry::Triangle;
use std::ops::Range;

/// One triangle of a point's fan: its corner there, and its other two points.
#[derive(Clone, Copy)]
pub struct Spoke {
    pub corner: u32,
    pub next: u32,
    pub previous: u32,
}

impl Spoke {
    pub fn has(self, point: u32) -> bool {
        (self.next == point) | (self.previous == point)
    }

    pub fn next_corner(self) -> u32 {
        self.corner + 1 - 3 * u32::from(self.corner % 3 == 2)
    }

    pub fn previous_corner(self) -> u32 {
        self.corner + 3 * u32::from(self.corner.is_multiple_of(3)) - 1
    }

    /// The corner at one of its other two points.
    pub fn corner_at(self, point: u32) -> u32 {
        if self.next == point { self.next_corner() } else { self.previous_corner() }
    }

    /// Of its other two points, the one that is not that one.
    pub fn besides(self, point: u32) -> u32 {
        if self.next == point { self.previous } else { self.next }
    }
}

pub type Fan = Vec<Spoke>;

/// Where a point's corners are listed.
#[derive(Clone, Copy, Default)]
struct Span {
    start: u32,
    length: u32,
}

impl Span {
    fn range(self) -> Range<usize> {
        self.start as usize..(self.start + self.length) as usize
    }
}

pub struct Surface<'a> {
    pub positions: &'a [Vec3],
    pub triangles: Vec<[u32; 3]>,
    /// How many triangles are not gone.
    pub count: usize,
    spans: Vec<Span>,
    corners: Vec<u32>,
}

pub fn is_gone([a, b, c]: [u32; 3]) -> bool {
    (a == b) | (b == c) | (c == a)
}

/// Of that many points, those that the triangles have, in order.
pub fn used_points(count: usize, triangles: &[[u32; 3]]) -> impl Iterator<Item = u32> {
    let mut is_used = vec![false; count];
    triangles.as_flattened().iter().for_each(|&point| is_used[point as usize] = true);
    (0..count as u32).filter(move |&point| is_used[point as usize])
}

impl<'a> Surface<'a> {
    pub fn new(mesh: &'a Mesh, triangles: &[Triangle]) -> Self {
        let points = mesh.faces().corners();
        let triangles = triangles.iter().map(|own| own.corners.map(|corner| points[corner as usize])).collect();
        let positions = mesh.positions();
        let mut surface = Self { positions, triangles, count: 0, spans: Vec::new(), corners: Vec::new() };
        surface.index_fans();
        surface
    }

    /// Finds the fans and the count anew, after `triangles` has been written to.
    pub fn index_fans(&mut self) {
        self.spans.clear();
        self.spans.resize(self.positions.len(), Span::default());
        for triangle in self.triangles.iter().filter(|own| !is_gone(**own)) {
            triangle.iter().for_each(|&point| self.spans[point as usize].length += 1);
        }
        let mut total = 0;
        for span in &mut self.spans {
            span.start = total;
            total += std::mem::take(&mut span.length);
        }
        self.count = total as usize / 3;
        self.corners.clear();
        // Each collapse lists its fan anew, at the end.
        self.corners.reserve(3 * total as usize);
        self.corners.resize(total as usize, 0);
        for (triangle, points) in self.triangles.iter().enumerate().filter(|(_, own)| !is_gone(**own)) {
            for (&point, corner) in points.iter().zip(3 * triangle as u32..) {
                let span = &mut self.spans[point as usize];
                self.corners[(span.start + span.length) as usize] = corner;
                span.length += 1;
            }
        }
    }

    /// The triangles that are not gone, by their numbers.
    pub fn kept(&self) -> Vec<u32> {
        (0..self.triangles.len() as u32).filter(|&own| !is_gone(self.triangles[own as usize])).collect()
    }

    #[inline]
    pub fn position(&self, point: u32) -> DVec3 {
        self.positions[point as usize].as_dvec3()
    }

    /// How many triangles a point has.
    #[inline]
    pub fn valence(&self, point: u32) -> u32 {
        self.spans[point as usize].length
    }

    /// In no order.
    #[inline]
    pub fn spokes(&self, point: u32) -> impl Iterator<Item = Spoke> {
        let points = self.triangles.as_flattened();
        self.corners[self.spans[point as usize].range()].iter().map(|&corner| {
            let spoke = Spoke { corner, next: 0, previous: 0 };
            let next = points[spoke.next_corner() as usize];
            let previous = points[spoke.previous_corner() as usize];
            Spoke { corner, next, previous }
        })
    }

    /// The same, into a list that is used again and again.
    #[inline]
    pub fn gather(&self, point: u32, fan: &mut Fan) {
        fan.clear();
        fan.extend(self.spokes(point));
    }

    /// Hands the fan of one end to the other.
    pub fn collapse(&mut self, edge: &Edge) {
        for spoke in edge.fan {
            self.triangles.as_flattened_mut()[spoke.corner as usize] = edge.to;
        }
        for side in edge.sides {
            self.unlist(side.next, side.next_corner());
            self.unlist(side.previous, side.previous_corner());
        }
        self.count -= edge.sides.len();
        let start = self.corners.len();
        self.corners.extend_from_within(self.spans[edge.to as usize].range());
        self.corners.extend(edge.rest.iter().map(|spoke| spoke.corner));
        self.spans[edge.to as usize] = Span { start: start as u32, length: (self.corners.len() - start) as u32 };
        self.spans[edge.from as usize] = Span::default();
    }

    #[inline]
    fn unlist(&mut self, point: u32, corner: u32) {
        let span = &mut self.spans[point as usize];
        let listed = &mut self.corners[span.range()];
        let last = listed[listed.len() - 1];
        listed.iter_mut().for_each(|own| *own = if *own == corner { last } else { *own });
        span.length -= 1;
    }
}
