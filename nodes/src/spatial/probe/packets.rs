//! Casting many rays. Those in a row that stay close together go through the BVH as one packet.
//!
//! Guarantee: each ray meets the triangle that it would alone.

use super::rays::LARGEST_INVERSE;
use super::tree::Leaf;
use super::{Found, Probe, Spot};
use crate::spatial::ray::OVERLAP;
use crate::spatial::wide::LANES;
use glam::{Vec3, Vec4};
use multiversion::multiversion;

/// The rays in a packet, and in each quarter of one that is too wide.
const WHOLE: usize = 16;
const QUARTER: usize = 4;
/// A packet may be as wide as this many typical leaves.
const WIDEST: f32 = 6.0;
/// Past this many leaves, as where a fine mesh stands in a coarse one, the rays are quicker alone.
const MOST_LEAVES: usize = 48;

/// Its direction has unit length. One that is not finite meets nothing.
#[derive(Clone, Copy)]
pub struct Ray {
    pub from: Vec3,
    pub direction: Vec3,
    pub length: f32,
}

#[derive(Clone, Copy)]
pub struct Hit {
    pub distance: f32,
    found: Found,
}

impl Probe {
    /// The first triangle that each ray meets.
    pub fn cast(&self, rays: &[Ray]) -> Vec<Option<Hit>> {
        let mut hits = vec![None; rays.len()];
        for (rays, hits) in rays.chunks(WHOLE).zip(hits.chunks_mut(WHOLE)) {
            if cast_together::<WHOLE>(self, rays, hits).is_some() {
                continue;
            }
            for (rays, hits) in rays.chunks(QUARTER).zip(hits.chunks_mut(QUARTER)) {
                if cast_together::<QUARTER>(self, rays, hits).is_none() {
                    hits.iter_mut().zip(rays).for_each(|(hit, ray)| *hit = self.cast_alone(ray));
                }
            }
        }
        hits
    }

    /// Where a ray has met the mesh.
    pub fn spot_of(&self, ray: &Ray, hit: Hit) -> Spot {
        self.spot_on(hit.found, ray.from + ray.direction * hit.distance)
    }

    fn cast_alone(&self, ray: &Ray) -> Option<Hit> {
        self.first_hit(ray.from, ray.direction, ray.length).map(|(distance, found)| Hit { distance, found })
    }
}

/// `None` if they are not `N` rays that make a good packet.
#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2"))]
fn cast_together<const N: usize>(probe: &Probe, rays: &[Ray], hits: &mut [Option<Hit>]) -> Option<()> {
    let mut packet = Packet::<N>::of(rays.try_into().ok()?)?;
    let (starts, direction) = packet.beam_through(probe)?;
    let mut leaves = 0;
    probe.tree.search(
        packet.longest(),
        probe.slabs(starts, direction),
        #[inline(always)]
        |leaf, _| {
            leaves += 1;
            if leaves > MOST_LEAVES {
                return 0.0;
            }
            packet.meet(&probe.tree.leaves[leaf], (leaf * LANES) as u32);
            packet.longest()
        },
    );
    if leaves > MOST_LEAVES {
        return None;
    }
    for ((hit, ray), at) in hits.iter_mut().zip(rays).zip(0..N) {
        let triangle = packet.triangles[at] as usize;
        let found = Found { leaf: triangle / LANES, lane: triangle % LANES };
        *hit = match packet.limits[at] {
            _ if packet.triangles[at] == TIE => probe.cast_alone(ray),
            distance if distance < ray.length => Some(Hit { distance, found }),
            _ => None,
        };
    }
    Some(())
}

/// Stands for two leaves that a ray meets at one distance, as on an edge. Which counts hangs on their order.
const TIE: u32 = u32::MAX;

/// Each number of its rays has a lane, so that a loop over the rays takes vector instructions.
struct Packet<const N: usize> {
    origins: [[f32; N]; 3],
    directions: [[f32; N]; 3],
    inverses: [[f32; N]; 3],
    /// The distance to the nearest triangle so far, or else the length.
    limits: [f32; N],
    /// The leaf and the lane of that triangle in one number.
    triangles: [u32; N],
}

impl<const N: usize> Packet<N> {
    /// `None` if a ray is not finite.
    #[inline(always)]
    fn of(rays: &[Ray; N]) -> Option<Self> {
        let blank = [[0.0; N]; 3];
        let mut packet =
            Self { origins: blank, directions: blank, inverses: blank, limits: [0.0; N], triangles: [0; N] };
        for (at, ray) in rays.iter().enumerate() {
            for axis in 0..3 {
                packet.origins[axis][at] = ray.from[axis];
                packet.directions[axis][at] = ray.direction[axis];
            }
            packet.limits[at] = ray.length;
        }
        for (inverse, along) in packet.inverses.as_flattened_mut().iter_mut().zip(packet.directions.as_flattened()) {
            *inverse = along.recip().clamp(-LARGEST_INVERSE, LARGEST_INVERSE);
        }
        let is_usable = |at: usize| {
            vector_at(&packet.origins, at).dot(vector_at(&packet.directions, at)).is_finite()
                & !packet.limits[at].is_nan()
        };
        (0..N).fold(true, |are_all, at| are_all & is_usable(at)).then_some(packet)
    }

    #[inline(always)]
    fn longest(&self) -> f32 {
        range_of(&self.limits)[1]
    }

    /// A box that holds all the rays as it moves in a direction, if that is narrow.
    #[inline(always)]
    fn beam_through(&self, probe: &Probe) -> Option<([Vec3; 2], Vec3)> {
        let [low, high] = box_around(&self.origins);
        let [least, most] = box_around(&self.directions);
        let [near_end, far_end] = probe.tree.bounds;
        let reach = (far_end - low).abs().max((high - near_end).abs()).length().min(self.longest());
        // Twice what the rays can stray from the middle direction, which leaves room for rounding.
        let straying = (most - least) * reach.max(0.0);
        let is_narrow = (high - low + straying).cmple(Vec3::splat(WIDEST * probe.tree.leaf_size)).all();
        is_narrow.then_some(([low - straying, high + straying], least.midpoint(most)))
    }

    /// `first` is the number of the leaf's first triangle.
    #[inline(always)]
    fn meet(&mut self, leaf: &Leaf, first: u32) {
        let bounds = leaf.whole_bounds();
        let mut enters = [0_u32; N];
        for (at, enters) in enters.iter_mut().enumerate() {
            *enters = self.enters(at, bounds).into();
        }
        if enters == [0; N] {
            return;
        }
        let mut nearest = [f32::INFINITY; N];
        let mut triangles = [0; N];
        for lane in 0..LANES {
            let corners = leaf.corners_in(lane);
            for at in 0..N {
                let distance = distance_to(corners, vector_at(&self.origins, at), vector_at(&self.directions, at));
                let is_nearer = distance < nearest[at];
                nearest[at] = if is_nearer { distance } else { nearest[at] };
                triangles[at] = if is_nearer { first + lane as u32 } else { triangles[at] };
            }
        }
        for at in 0..N {
            let counts = (enters[at] != 0) & (nearest[at] < f32::INFINITY) & (nearest[at] <= self.limits[at]);
            let triangle = if nearest[at] == self.limits[at] { TIE } else { triangles[at] };
            self.triangles[at] = if counts { triangle } else { self.triangles[at] };
            self.limits[at] = if counts { nearest[at] } else { self.limits[at] };
        }
    }

    /// Whether a ray enters a box within its limit.
    #[inline(always)]
    fn enters(&self, at: usize, [low, high]: [Vec3; 2]) -> bool {
        let crossings = |side: Vec3| (side - vector_at(&self.origins, at)) * vector_at(&self.inverses, at);
        let entry = crossings(low).min(crossings(high)).max_element();
        let exit = crossings(low).max(crossings(high)).min_element();
        (entry <= exit) & (entry <= self.limits[at]) & (exit >= 0.0) & (self.limits[at] >= 0.0)
    }
}

/// Infinite for a miss. It goes step for step as a [single ray](super::rays) does, and so gives the same bits.
#[inline(always)]
fn distance_to([a, b, c]: [Vec3; 3], origin: Vec3, direction: Vec3) -> f32 {
    let across_c = direction.cross(c - a);
    let across_b = (origin - a).cross(b - a);
    let scale = across_c.dot(b - a).recip();
    let u = across_c.dot(origin - a) * scale;
    let v = across_b.dot(direction) * scale;
    let along = across_b.dot(c - a) * scale;
    let is_met = (u >= -OVERLAP) & (v >= -OVERLAP) & (u + v <= 1.0 + OVERLAP) & (along >= 0.0);
    if is_met { along } else { f32::INFINITY }
}

#[inline(always)]
fn vector_at<const N: usize>([x, y, z]: &[[f32; N]; 3], at: usize) -> Vec3 {
    Vec3::new(x[at], y[at], z[at])
}

/// The least and the greatest of a multiple of four numbers.
#[inline(always)]
fn range_of(numbers: &[f32]) -> [f32; 2] {
    let fours = || numbers.as_chunks().0.iter().map(|&four| Vec4::from(four));
    [fours().fold(Vec4::INFINITY, Vec4::min).min_element(), fours().fold(Vec4::NEG_INFINITY, Vec4::max).max_element()]
}

#[inline(always)]
fn box_around<const N: usize>([x, y, z]: &[[f32; N]; 3]) -> [Vec3; 2] {
    let [x, y, z] = [range_of(x), range_of(y), range_of(z)];
    [Vec3::new(x[0], y[0], z[0]), Vec3::new(x[1], y[1], z[1])]
}
