//! The nearest spot on a mesh, and where a ray meets it, by a BVH over its triangles.
//!
//! The search for the nearest goes into the nearer box first, and passes over each box that is farther than the best
//! so far. Guarantee: it finds the spot that looking at every triangle would, within rounding.

use crate::spatial::bvh::{build_bvh, build_linear_bvh};
use crate::spatial::packet::{LANES, Packet};
use crate::spatial::ray::meet_triangle;
use glam::{Vec3, Vec3A};
use nestwire_graph::Mesh;
use nestwire_graph::geometry::triangulate;
use obvhs::aabb::Aabb;
use obvhs::bvh2::Bvh2;
use obvhs::ray::{Ray, RayHit};
use smallvec::{SmallVec, smallvec};

/// Line segments and loose points are triangles with repeated corners, which no ray meets.
pub struct Probe {
    bvh: Bvh2,
    triangles: Vec<Triangle>,
}

#[derive(Clone, Copy)]
struct Triangle {
    corners: [Vec3; 3],
    site: Site,
}

/// A triangle of a mesh, by its numbers.
#[derive(Clone, Copy, Debug, Default)]
pub struct Site {
    pub points: [u32; 3],
    /// Its face, and its corners in that. A segment of a line, or a loose point, has none.
    pub face: Option<(u32, [u32; 3])>,
}

/// A place on a mesh.
#[derive(Clone, Copy, Debug, Default)]
pub struct Spot {
    pub position: Vec3,
    pub site: Site,
    /// Of the three points of that.
    pub weights: [f32; 3],
}

impl Site {
    /// The triangles of all faces.
    pub fn of_faces(mesh: &Mesh) -> impl Iterator<Item = Self> {
        triangulate(mesh).into_iter().map(|triangle| Self {
            points: triangle.corners.map(|corner| mesh.faces().corners()[corner as usize]),
            face: Some((triangle.face, triangle.corners)),
        })
    }

    /// The segments of all lines, and the loose points.
    pub fn of_strokes(mesh: &Mesh) -> impl Iterator<Item = Self> {
        let segments = mesh.lines().iter().flat_map(|line| line.array_windows().map(|&[from, to]| [from, to, to]));
        segments.chain(mesh.loose_points().into_iter().map(|point| [point; 3])).map(Self::bare)
    }

    pub fn bare(points: [u32; 3]) -> Self {
        Self { points, face: None }
    }

    pub fn corners(&self, positions: &[Vec3]) -> [Vec3; 3] {
        self.points.map(|point| positions[point as usize])
    }

    /// Zero if it has no area.
    pub fn normal(&self, positions: &[Vec3]) -> Vec3 {
        let [a, b, c] = self.corners(positions);
        (b - a).cross(c - a).normalize_or_zero()
    }

    pub fn nearest(self, positions: &[Vec3], to: Vec3) -> Spot {
        let (position, weights) = nearest_on(self.corners(positions), to);
        Spot { position, site: self, weights }
    }
}

impl Spot {
    /// The points that it is a weighted sum of.
    pub fn point_mix(&self) -> [(u32, f32); 3] {
        self.mix(self.site.points)
    }

    /// The same of corners, if it lies on a face.
    pub fn corner_mix(&self) -> Option<[(u32, f32); 3]> {
        Some(self.mix(self.site.face?.1))
    }

    fn mix(&self, elements: [u32; 3]) -> [(u32, f32); 3] {
        [0, 1, 2].map(|at| (elements[at], self.weights[at]))
    }
}

impl Triangle {
    /// A flat box could let a ray along its edge slip by.
    fn bounds(&self) -> Aabb {
        let [a, b, c] = self.corners;
        let low = a.min(b).min(c);
        let high = a.max(b).max(c);
        let margin = 1e-5 * low.abs().max(high.abs()).max_element();
        Aabb::new((low - margin).into(), (high + margin).into())
    }
}

impl Probe {
    pub fn new(mesh: &Mesh) -> Self {
        Self::of_sites(mesh.positions(), Site::of_faces(mesh).chain(Site::of_strokes(mesh)))
    }

    pub fn of_sites(positions: &[Vec3], sites: impl Iterator<Item = Site>) -> Self {
        let triangles = sites.map(|site| Triangle { corners: site.corners(positions), site });
        let (bvh, triangles) = build_bvh(triangles.collect(), 3, Triangle::bounds);
        Self { bvh, triangles }
    }

    /// Over its faces, for about one ray to each: building the better tree would then take longer than it saves.
    pub fn for_few_rays(mesh: &Mesh) -> Self {
        let triangles = Site::of_faces(mesh).map(|site| Triangle { corners: site.corners(mesh.positions()), site });
        let (bvh, triangles) = build_linear_bvh(&Vec::from_iter(triangles), Triangle::bounds);
        Self { bvh, triangles }
    }

    /// The spot, and the points that it is a weighted sum of.
    pub fn nearest(&self, to: Vec3) -> Option<(Vec3, [(u32, f32); 3])> {
        self.nearest_spot(to).map(|spot| (spot.position, spot.point_mix()))
    }

    pub fn nearest_spot(&self, to: Vec3) -> Option<Spot> {
        Some(self.spot_on(self.search(to, f32::INFINITY)?.1, to))
    }

    /// The same, unless it is farther than that.
    pub fn nearest_within(&self, to: Vec3, distance: f32) -> Option<Spot> {
        Some(self.spot_on(self.search(to, distance * distance)?.1, to))
    }

    /// How far the nearest spot is. `hint` keeps its triangle, which shortens the next search nearby.
    pub fn distance(&self, to: Vec3, hint: &mut usize) -> f32 {
        let Some(hinted) = self.triangles.get(*hint) else { return f32::INFINITY };
        let at_most = squared_distance(hinted.corners, to.into());
        let (squared, nearest) = self.search(to, at_most).unwrap_or((at_most, *hint));
        *hint = nearest;
        squared.sqrt()
    }

    fn spot_on(&self, triangle: usize, to: Vec3) -> Spot {
        let Triangle { corners, site } = self.triangles[triangle];
        let (position, weights) = nearest_on(corners, to);
        Spot { position, site, weights }
    }

    /// The nearest triangle whose squared distance is below `best`, after that distance.
    fn search(&self, to: Vec3, mut best: f32) -> Option<(f32, usize)> {
        if self.triangles.is_empty() {
            return None;
        }
        let wide = Vec3A::from(to);
        let with_squared_distance = |node: u32| {
            let bounds = self.bvh.nodes[node as usize].aabb();
            (node, wide.max(bounds.min).min(bounds.max).distance_squared(wide))
        };
        let mut nearest = None;
        let mut waiting: SmallVec<[(u32, f32); 64]> = smallvec![(0, 0.0)];
        while let Some((node, least)) = waiting.pop() {
            if least >= best {
                continue;
            }
            let node = &self.bvh.nodes[node as usize];
            if !node.is_leaf() {
                let [a, b] = [node.first_index, node.first_index + 1].map(with_squared_distance);
                let [far, near] = if a.1 < b.1 { [b, a] } else { [a, b] };
                waiting.push(far);
                waiting.push(near);
                continue;
            }
            for triangle in (node.first_index as usize..).take(node.prim_count as usize) {
                let squared = squared_distance(self.triangles[triangle].corners, wide);
                if squared < best {
                    best = squared;
                    nearest = Some(triangle);
                }
            }
        }
        Some((best, nearest?))
    }

    /// The distance along a unit direction, and the spot there.
    pub fn hit(&self, from: Vec3, direction: Vec3, length: f32) -> Option<(f32, Spot)> {
        let (distance, triangle) = self.first_hit(from, direction, length)?;
        Some((distance, self.spot_on(triangle, from + direction * distance)))
    }

    /// The distance along a unit direction, and the normal of the face there.
    pub fn cast(&self, from: Vec3, direction: Vec3, length: f32) -> Option<(f32, Vec3)> {
        let (distance, triangle) = self.first_hit(from, direction, length)?;
        let [a, b, c] = self.triangles[triangle].corners;
        Some((distance, (b - a).cross(c - a).normalize_or_zero()))
    }

    /// For each ray of a packet, the first triangle that faces it, and the weights of its corners there.
    pub fn trace(&self, packet: &mut Packet) -> [Option<(Site, Vec3)>; LANES] {
        packet.trace(&self.bvh, |triangle| self.triangles[triangle].corners);
        packet.hits.map(|hit| hit.map(|(triangle, weights)| (self.triangles[triangle].site, weights)))
    }

    /// Whether a ray meets nothing.
    pub fn is_clear(&self, from: Vec3A, direction: Vec3A, length: f32) -> bool {
        self.triangles.is_empty()
            || self.bvh.ray_traverse_miss(Ray::new(from, direction, 0.0, length), |ray, triangle| {
                let met = meet_triangle(self.triangles[triangle].corners.map(Vec3A::from), ray);
                met.map(|(distance, _)| distance).filter(|distance| *distance >= 0.0).unwrap_or(f32::INFINITY)
            })
    }

    /// The face that a ray meets first.
    pub fn face_along(&self, from: Vec3, direction: Vec3, length: f32) -> Option<usize> {
        let (_, triangle) = self.first_hit(from, direction, length)?;
        self.triangles[triangle].site.face.map(|(face, _)| face as usize)
    }

    fn first_hit(&self, from: Vec3, direction: Vec3, length: f32) -> Option<(f32, usize)> {
        if self.triangles.is_empty() || !from.is_finite() {
            return None;
        }
        let distance =
            |ray: &Ray, triangle: usize| match meet_triangle(self.triangles[triangle].corners.map(Vec3A::from), ray) {
                Some((distance, _)) if (ray.tmin..ray.tmax).contains(&distance) => distance,
                _ => f32::INFINITY,
            };
        let mut hit = RayHit::none();
        if !self.bvh.ray_traverse(Ray::new(from.into(), direction.into(), 0.0, length), &mut hit, distance) {
            return None;
        }
        Some((hit.t, hit.primitive_id as usize))
    }
}

/// To the nearest spot of a triangle, without finding that.
#[inline]
fn squared_distance(corners: [Vec3; 3], to: Vec3A) -> f32 {
    let [a, b, c] = corners.map(Vec3A::from);
    let sides = [(b - a, to - a), (c - b, to - b), (a - c, to - c)];
    let normal = sides[0].0.cross(sides[1].0);
    let mut least = f32::INFINITY;
    let mut is_over = true;
    for (along, away) in sides {
        // Only a side that the place is beyond can be the nearest. Without an area, that goes for all.
        if along.cross(away).dot(normal) <= 0.0 {
            let share = (away.dot(along) / along.length_squared().max(f32::MIN_POSITIVE)).clamp(0.0, 1.0);
            least = least.min((away - along * share).length_squared());
            is_over = false;
        }
    }
    if is_over { sides[0].1.dot(normal.normalize_or_zero()).powi(2) } else { least }
}

/// The nearest spot of a triangle, and the weights of its corners there.
pub fn nearest_on(corners @ [a, b, c]: [Vec3; 3], to: Vec3) -> (Vec3, [f32; 3]) {
    let normal = (b - a).cross(c - a);
    let weights = [(b, c), (c, a), (a, b)]
        .map(|(from, onto)| (onto - from).cross(to - from).dot(normal) / normal.length_squared());
    if weights.iter().all(|weight| (0.0..=1.0).contains(weight)) {
        return (a * weights[0] + b * weights[1] + c * weights[2], weights);
    }
    let on_side = |side: usize| {
        let from = corners[side];
        let along = corners[(side + 1) % 3] - corners[side];
        let mut weights = [0.0; 3];
        let share = ((to - from).dot(along) / along.length_squared().max(f32::MIN_POSITIVE)).clamp(0.0, 1.0);
        weights[side] = 1.0 - share;
        weights[(side + 1) % 3] = share;
        (from + along * share, weights)
    };
    let mut nearest = on_side(0);
    for other in [on_side(1), on_side(2)] {
        if other.0.distance_squared(to) < nearest.0.distance_squared(to) {
            nearest = other;
        }
    }
    nearest
}
