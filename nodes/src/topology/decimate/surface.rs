//! The triangles that are being collapsed, and the fan of them around each point.
//!
//! Points and triangles keep their numbers throughout. Corner `3 t + k` is the k-th of triangle t. A collapse writes
//! one point in the place of another, so the triangles along its edge then have a point twice: those are gone.

use glam::{DVec3, Vec3};
use nestwire_graph::Mesh;
use nestwire_graph::geometry::Triangle;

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
        if self.corner % 3 == 2 { self.corner - 2 } else { self.corner + 1 }
    }

    pub fn previous_corner(self) -> u32 {
        if self.corner.is_multiple_of(3) { self.corner + 2 } else { self.corner - 1 }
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

/// Where a point's corners are listed. Some may be of triangles that are gone.
#[derive(Clone, Copy, Default)]
struct Span {
    start: u32,
    length: u32,
    /// How many are not.
    valence: u32,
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
            triangle.iter().for_each(|&point| self.spans[point as usize].valence += 1);
        }
        let mut total = 0;
        for span in &mut self.spans {
            span.start = total;
            total += span.valence;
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
        self.spans[point as usize].valence
    }

    /// In no order.
    #[inline]
    pub fn spokes(&self, point: u32) -> impl Iterator<Item = Spoke> {
        let span = self.spans[point as usize];
        self.corners[span.start as usize..][..span.length as usize].iter().filter_map(move |&corner| {
            let points @ [a, b, c] = self.triangles[corner as usize / 3];
            let at = corner as usize % 3;
            (!is_gone(points)).then(|| Spoke { corner, next: [b, c, a][at], previous: [c, a, b][at] })
        })
    }

    /// The same, into a list that is used again and again.
    #[inline]
    pub fn gather(&self, point: u32, fan: &mut Fan) {
        fan.clear();
        for spoke in self.spokes(point) {
            fan.push(spoke);
        }
    }

    /// Hands the fan of `from` to `to`.
    pub fn collapse(&mut self, from: u32, to: u32, fan: &[Spoke]) {
        let start = self.corners.len();
        for spoke in fan {
            self.triangles.as_flattened_mut()[spoke.corner as usize] = to;
            if spoke.has(to) {
                self.count -= 1;
                self.spans[spoke.besides(to) as usize].valence -= 1;
            } else {
                self.corners.push(spoke.corner);
            }
        }
        let old = self.spans[to as usize];
        for at in old.start..old.start + old.length {
            let corner = self.corners[at as usize];
            if !is_gone(self.triangles[corner as usize / 3]) {
                self.corners.push(corner);
            }
        }
        let length = (self.corners.len() - start) as u32;
        self.spans[to as usize] = Span { start: start as u32, length, valence: length };
        self.spans[from as usize] = Span::default();
    }
}
