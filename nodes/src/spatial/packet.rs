//! Four rays that go through a BVH together, one in each lane of a vector. If they lie close to each other, that costs
//! little more than one of them.

use super::ray::OVERLAP;
use glam::{BVec4A, Vec3, Vec3A, Vec4};
use obvhs::aabb::Aabb;
use obvhs::bvh2::Bvh2;
use smallvec::{SmallVec, smallvec};

pub const LANES: usize = 4;

/// X, Y and Z of four vectors.
type Wide = [Vec4; 3];

fn splat(vector: Vec3) -> Wide {
    vector.to_array().map(Vec4::splat)
}

fn dot(a: Wide, b: Wide) -> Vec4 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

fn cross(a: Wide, b: Wide) -> Wide {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

pub struct Packet {
    origins: Wide,
    directions: Wide,
    inverses: Wide,
    /// How far each goes, and once it has met a triangle, the distance to that.
    pub lengths: Vec4,
    /// The triangle that each has met, and the weights of its corners there.
    pub hits: [Option<(usize, Vec3)>; LANES],
}

impl Packet {
    pub fn new(origins: [Vec3A; LANES], directions: [Vec3A; LANES], lengths: Vec4) -> Self {
        let wide = |vectors: [Vec3A; LANES]| [0, 1, 2].map(|axis| Vec4::from(vectors.map(|vector| vector[axis])));
        let directions = wide(directions);
        let inverses = directions.map(|along| along.recip().clamp(Vec4::splat(-1e30), Vec4::splat(1e30)));
        Self { origins: wide(origins), directions, inverses, lengths, hits: [None; LANES] }
    }

    /// Finds the first triangle that faces each ray.
    pub fn trace(&mut self, bvh: &Bvh2, corners_of: impl Fn(usize) -> [Vec3; 3]) {
        let mut waiting: SmallVec<[(u32, Vec4); 64]> = smallvec![];
        waiting.extend(bvh.nodes.first().map(|root| (0, self.entries(root.aabb()))));
        while let Some((node, entries)) = waiting.pop() {
            if !entries.cmplt(self.lengths).any() {
                continue;
            }
            let node = &bvh.nodes[node as usize];
            if node.is_leaf() {
                for triangle in (node.first_index as usize..).take(node.prim_count as usize) {
                    self.meet(triangle, corners_of(triangle));
                }
                continue;
            }
            let with_entries = |child: u32| (child, self.entries(bvh.nodes[child as usize].aabb()));
            let [a, b] = [with_entries(node.first_index), with_entries(node.first_index + 1)];
            for child in if a.1.cmplt(b.1).any() { [b, a] } else { [a, b] } {
                if child.1.cmplt(self.lengths).any() {
                    waiting.push(child);
                }
            }
        }
    }

    /// How far each ray goes before it is in a box, or infinity.
    #[inline]
    fn entries(&self, bounds: &Aabb) -> Vec4 {
        let mut entries = Vec4::ZERO;
        let mut exits = self.lengths;
        for axis in 0..3 {
            let low = (bounds.min[axis] - self.origins[axis]) * self.inverses[axis];
            let high = (bounds.max[axis] - self.origins[axis]) * self.inverses[axis];
            entries = entries.max(low.min(high));
            exits = exits.min(low.max(high));
        }
        Vec4::select(entries.cmple(exits), entries, Vec4::INFINITY)
    }

    /// As [`meet_triangle`](super::ray::meet_triangle), but from the front alone.
    #[inline]
    fn meet(&mut self, triangle: usize, [a, b, c]: [Vec3; 3]) {
        let to_b = splat(b - a);
        let to_c = splat(c - a);
        let from_a = [0, 1, 2].map(|axis| self.origins[axis] - a[axis]);
        let across_c = cross(self.directions, to_c);
        let across_b = cross(from_a, to_b);
        let scale = dot(across_c, to_b).recip();
        let u = dot(across_c, from_a) * scale;
        let v = dot(across_b, self.directions) * scale;
        let distances = dot(across_b, to_c) * scale;
        let least = Vec4::splat(-OVERLAP);
        let is_inside = u.cmpge(least) & v.cmpge(least) & (1.0 - u - v).cmpge(least);
        let is_met: BVec4A =
            is_inside & scale.cmpgt(Vec4::ZERO) & distances.cmpge(Vec4::ZERO) & distances.cmplt(self.lengths);
        if !is_met.any() {
            return;
        }
        self.lengths = Vec4::select(is_met, distances, self.lengths);
        for lane in (0..LANES).filter(|&lane| is_met.test(lane)) {
            self.hits[lane] = Some((triangle, Vec3::new(1.0 - u[lane] - v[lane], u[lane], v[lane])));
        }
    }
}
