//! Casting many rays. Those in a row that stay close together go through the BVH as one packet.
//!
//! Guarantee: each ray meets the triangle that it would alone.

use super::rays::{LARGEST_INVERSE, Meetings};
use super::{Found, Probe, Spot};
use crate::spatial::wide::{LANES, Wide};
use glam::{BVec4A, Vec3, Vec4};

/// The most rays in a packet.
const PACKET: usize = 4 * LANES;
/// A packet may be as wide as this many typical leaves.
const WIDEST: f32 = 6.0;
/// Past this many leaves, as where a fine mesh stands in a coarse one, the rays are quicker alone.
const MOST_LEAVES: usize = 48;

const STEEPEST: Vec4 = Vec4::splat(LARGEST_INVERSE);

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

/// Four rays of a packet.
#[derive(Clone, Copy, Default)]
struct Bundle {
    origins: Wide,
    directions: Wide,
    inverses: Wide,
    /// The distance to the nearest triangle so far, or else the length.
    limits: Vec4,
    /// The leaf and the lane of that triangle in one number, as the bits of a float.
    triangles: Vec4,
    /// A bit for each that has met two leaves at that distance, as on an edge. Which counts hangs on their order.
    ties: u32,
}

impl Probe {
    /// The first triangle that each ray meets.
    pub fn cast(&self, rays: &[Ray]) -> Vec<Option<Hit>> {
        let mut hits = vec![None; rays.len()];
        for (rays, hits) in rays.chunks(PACKET).zip(hits.chunks_mut(PACKET)) {
            self.cast_some(rays, hits);
        }
        hits
    }

    /// Where a ray has met the mesh.
    pub fn spot_of(&self, ray: &Ray, hit: Hit) -> Spot {
        self.spot_on(hit.found, ray.from + ray.direction * hit.distance)
    }

    fn cast_some(&self, rays: &[Ray], hits: &mut [Option<Hit>]) {
        if let [ray] = *rays {
            hits[0] = self.cast_alone(ray);
        } else if self.cast_together(rays, hits).is_none() {
            let fewer = if rays.len() > LANES { LANES } else { 1 };
            rays.chunks(fewer).zip(hits.chunks_mut(fewer)).for_each(|(rays, hits)| self.cast_some(rays, hits));
        }
    }

    fn cast_alone(&self, Ray { from, direction, length }: Ray) -> Option<Hit> {
        self.first_hit(from, direction, length).map(|(distance, found)| Hit { distance, found })
    }

    /// `None` if they do not make a good packet.
    fn cast_together(&self, rays: &[Ray], hits: &mut [Option<Hit>]) -> Option<()> {
        let (fours, []) = rays.as_chunks::<LANES>() else { return None };
        let mut bundles = [Bundle::default(); PACKET / LANES];
        let bundles = &mut bundles[..fours.len()];
        for (bundle, four) in bundles.iter_mut().zip(fours) {
            bundle.origins = Wide::of(four.map(|ray| ray.from));
            bundle.directions = Wide::of(four.map(|ray| ray.direction));
            bundle.inverses = Wide(bundle.directions.0.map(|along| along.recip().clamp(-STEEPEST, STEEPEST)));
            bundle.limits = four.map(|ray| ray.length).into();
        }
        let (starts, direction) = self.beam_around(bundles)?;
        let mut leaves = 0;
        self.tree.search(longest(bundles), self.slabs(starts, direction), |leaf, _| {
            leaves += 1;
            if leaves > MOST_LEAVES {
                return 0.0;
            }
            self.meet_leaf(leaf, bundles);
            longest(bundles)
        });
        if leaves > MOST_LEAVES {
            return None;
        }
        for (at, (hit, ray)) in hits.iter_mut().zip(rays).enumerate() {
            let Bundle { limits, triangles, ties, .. } = &bundles[at / LANES];
            let lane = at % LANES;
            let triangle = triangles[lane].to_bits() as usize;
            let nearest =
                Hit { distance: limits[lane], found: Found { leaf: triangle / LANES, lane: triangle % LANES } };
            *hit = if ties >> lane & 1 == 1 {
                self.cast_alone(*ray)
            } else {
                (nearest.distance < ray.length).then_some(nearest)
            };
        }
        Some(())
    }

    /// A box that holds all the rays as it moves in a direction, if that is narrow.
    fn beam_around(&self, bundles: &[Bundle]) -> Option<([Vec3; 2], Vec3)> {
        let is_usable = |own: &Bundle| own.origins.dot(own.directions).is_finite() && !own.limits.is_nan();
        if !bundles.iter().all(is_usable) {
            return None;
        }
        let [low, high] = box_around(bundles.iter().map(|bundle| bundle.origins))?;
        let [least, most] = box_around(bundles.iter().map(|bundle| bundle.directions))?;
        let [near_end, far_end] = self.tree.bounds;
        let reach = (far_end - low).abs().max((high - near_end).abs()).length().min(longest(bundles));
        // Twice what the rays can stray from the middle direction, which leaves room for rounding.
        let straying = (most - least) * reach.max(0.0);
        let is_narrow = (high - low + straying).cmple(Vec3::splat(WIDEST * self.tree.leaf_size)).all();
        is_narrow.then_some(([low - straying, high + straying], least.midpoint(most)))
    }

    #[inline]
    fn meet_leaf(&self, number: usize, bundles: &mut [Bundle]) {
        let leaf = &self.tree.leaves[number];
        let bounds = leaf.whole_bounds().map(Wide::splat);
        for bundle in bundles {
            let enters = bundle.enters(bounds);
            if !enters.any() {
                continue;
            }
            let mut nearest = Vec4::INFINITY;
            let mut triangles = Vec4::ZERO;
            for lane in 0..LANES {
                let [a, b, c] = leaf.corners_in(lane);
                let corners = [Wide::splat(a), Wide::splat(b), Wide::splat(c)];
                let distances = Meetings::of(corners, bundle.origins, bundle.directions).distances(false);
                let is_nearer = distances.cmplt(nearest);
                let triangle = Vec4::splat(f32::from_bits((number * LANES + lane) as u32));
                nearest = Vec4::select(is_nearer, distances, nearest);
                triangles = Vec4::select(is_nearer, triangle, triangles);
            }
            bundle.take_nearer(enters & nearest.cmplt(Vec4::INFINITY), nearest, triangles);
        }
    }
}

impl Bundle {
    #[inline(always)]
    fn take_nearer(&mut self, is_met: BVec4A, distances: Vec4, triangles: Vec4) {
        let is_nearer = is_met & distances.cmplt(self.limits);
        self.ties = self.ties & !is_nearer.bitmask() | (is_met & distances.cmpeq(self.limits)).bitmask();
        self.limits = Vec4::select(is_nearer, distances, self.limits);
        self.triangles = Vec4::select(is_nearer, triangles, self.triangles);
    }

    /// Whether each ray enters a box within its limit.
    #[inline(always)]
    fn enters(&self, [low, high]: [Wide; 2]) -> BVec4A {
        let mut entries = Vec4::ZERO;
        let mut exits = self.limits;
        for axis in 0..3 {
            let crossing = |side: Wide| (side.0[axis] - self.origins.0[axis]) * self.inverses.0[axis];
            entries = entries.max(crossing(low).min(crossing(high)));
            exits = exits.min(crossing(low).max(crossing(high)));
        }
        entries.cmple(exits)
    }
}

#[inline]
fn longest(bundles: &[Bundle]) -> f32 {
    bundles.iter().fold(Vec4::NEG_INFINITY, |longest, bundle| longest.max(bundle.limits)).max_element()
}

#[inline]
fn box_around(vectors: impl Iterator<Item = Wide> + Clone) -> Option<[Vec3; 2]> {
    let low = vectors.clone().reduce(Wide::min)?.reduce(Vec4::min_element);
    let high = vectors.reduce(Wide::max)?.reduce(Vec4::max_element);
    Some([low, high])
}
