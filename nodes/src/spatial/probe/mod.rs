//! The nearest spot on a mesh, and where a ray meets it, by a BVH over its triangles.
//!
//! A search goes into the nearest child first, and passes over each that is farther than the best so far. Guarantee: it
//! finds the spot that looking at every triangle would, within rounding.

mod discs;
mod nearest;
mod packets;
mod rays;
mod site;
mod tree;

pub use nearest::Walk;
pub use packets::{Hit, Ray};
pub use site::{Site, Spot, nearest_on};

use discs::Discs;
use glam::{Vec3, Vec4};
use nestwire_graph::Mesh;
use nestwire_graph::parallel::Derived;
use tree::Tree;

/// Line segments and loose points are triangles with repeated corners, which no ray meets.
pub struct Probe {
    tree: Tree,
    sites: Vec<Site>,
    /// Rays have no use for them.
    discs: Derived<Vec<Discs>>,
}

/// One triangle of the tree.
#[derive(Clone, Copy)]
struct Found {
    leaf: usize,
    lane: usize,
}

impl Probe {
    pub fn new(mesh: &Mesh) -> Self {
        let mut sites = Vec::from_iter(Site::of_faces(mesh));
        sites.extend(Site::of_strokes(mesh));
        Self::over(mesh.positions(), sites)
    }

    pub fn of_sites(positions: &[Vec3], sites: impl Iterator<Item = Site>) -> Self {
        Self::over(positions, sites.collect())
    }

    fn over(positions: &[Vec3], sites: Vec<Site>) -> Self {
        let tree = Tree::new(sites.len(), &|triangle| sites[triangle as usize].corners(positions));
        Self { tree, sites, discs: Derived::default() }
    }

    fn corners(&self, Found { leaf, lane }: Found) -> [Vec3; 3] {
        self.tree.leaves[leaf].corners_in(lane)
    }

    fn site(&self, Found { leaf, lane }: Found) -> Site {
        self.sites[self.tree.leaves[leaf].triangles[lane] as usize]
    }

    fn spot_on(&self, found: Found, to: Vec3) -> Spot {
        let (position, weights) = nearest_on(self.corners(found), to);
        Spot { position, site: self.site(found), weights }
    }
}

/// The least of four numbers and its lane, if that is below the limit.
#[inline(always)]
fn least_below(numbers: Vec4, limit: f32) -> Option<(f32, usize)> {
    if !numbers.cmplt(Vec4::splat(limit)).any() {
        return None;
    }
    let usable = Vec4::select(numbers.is_nan_mask(), Vec4::INFINITY, numbers);
    let least = usable.min_element();
    Some((least, usable.cmpeq(Vec4::splat(least)).bitmask().trailing_zeros() as usize))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::chance;
    use crate::spatial::ray::meet_triangle;
    use glam::Vec3A;

    fn anywhere(number: u32, stream: u32) -> Vec3 {
        Vec3::from([0, 1, 2].map(|axis| chance(stream, number, axis) - 0.5))
    }

    /// A wavy sheet, with heaps of equal triangles, segments, points, a huge triangle and a far one.
    fn messy(count: u32, origin: Vec3) -> Vec<[Vec3; 3]> {
        let on_sheet = |place: Vec3| place.with_y((place.x * 9.0).sin() * 0.1 + place.z);
        let triangle = |number: u32| {
            let [a, b, c] = [1, 2, 3].map(|corner| on_sheet(anywhere(number, 0) + anywhere(number, corner) * 0.03));
            match number % 23 {
                _ if number == 7 => [a, b, c].map(|corner| corner + 1e6),
                _ if number == 9 => [Vec3::X * 40.0, Vec3::Z * 40.0, Vec3::NEG_ONE * 40.0],
                1 => [Vec3::X, Vec3::Y, Vec3::Z].map(|corner| corner * 0.01),
                2 => [a, b, b],
                3 => [a + 0.2; 3],
                _ => [a, b, c],
            }
        };
        (0..count).map(|number| triangle(number).map(|corner| corner + origin)).collect()
    }

    #[test]
    fn it_finds_what_looking_at_every_triangle_would() {
        for (count, origin) in [(0, 0.0), (1, 0.0), (5, 0.0), (17, 0.0), (3000, 0.0), (3000, 200.0)] {
            let origin = Vec3::splat(origin);
            let triangles = messy(count, origin);
            let sites = (0..count).map(|own| Site::bare([0, 1, 2].map(|corner| 3 * own + corner)));
            let probe = Probe::of_sites(triangles.as_flattened(), sites);
            for number in 0..300 {
                let from = origin + anywhere(number, 4) * [0.5, 2.0, 50.0][number as usize % 3];
                let distances = triangles.iter().map(|&corners| nearest_on(corners, from).0.distance(from));
                let found = probe.nearest_spot(from).map(|spot| spot.position.distance(from));
                let expected = distances.reduce(f32::min);
                assert_eq!(found.is_some(), expected.is_some());
                assert!(
                    found.zip(expected).is_none_or(|(a, b)| a - b <= 1e-6 * (from.length() + b)),
                    "{found:?} {expected:?}"
                );

                let direction = (origin + anywhere(number, 5) - from).normalize();
                let ray = obvhs::ray::Ray::new_inf(from.into(), direction.into());
                let hits = triangles.iter().filter_map(|corners| meet_triangle(corners.map(Vec3A::from), &ray));
                let expected = hits.map(|(distance, _)| distance).filter(|distance| *distance >= 0.0).reduce(f32::min);
                assert_eq!(probe.reach(from, direction, f32::INFINITY), expected);
                assert_eq!(probe.is_clear(from.into(), direction.into(), f32::INFINITY), expected.is_none());
            }
        }
    }

    #[test]
    fn rays_in_packets_meet_what_they_would_alone() {
        let triangles = messy(3000, Vec3::ZERO);
        let sites = (0..3000).map(|own| Site::bare([0, 1, 2].map(|corner| 3 * own + corner)));
        let probe = Probe::of_sites(triangles.as_flattened(), sites);
        for (step, fanning) in [(0.0, 0.0), (0.001, 0.0), (0.001, 0.001), (0.02, 0.0), (0.0, 1.0)] {
            let ray = |number: u32| Ray {
                from: anywhere(number / 50, 6).with_y(2.0) + Vec3::X * step * (number % 50) as f32,
                direction: (anywhere(number / 50, 7) * 0.1 - Vec3::Y + anywhere(number, 8) * fanning).normalize()
                    * if number == 77 { f32::NAN } else { 1.0 },
                length: [f32::INFINITY, 2.0, 2.2, -1.0, 9.0][number as usize % 5],
            };
            let rays = Vec::from_iter((0..5003).map(ray));
            let together = Vec::from_iter(probe.cast(&rays).into_iter().map(|hit| hit.map(|hit| hit.distance)));
            let alone = Vec::from_iter(rays.iter().map(|ray| probe.reach(ray.from, ray.direction, ray.length)));
            assert!(alone.iter().flatten().count() > 300);
            assert_eq!(together, alone);
        }
    }

    #[test]
    fn a_ray_on_an_edge_or_beside_the_rim_meets_the_face_that_it_would_alone() {
        let ridges = (0..81).map(|point| Vec3::new((point % 9) as f32, (point % 9 % 2) as f32, (point / 9) as f32));
        let quads = (0..72).filter(|first| first % 9 < 8).map(|first| [first, first + 9, first + 10, first + 1]);
        let probe = Probe::new(&Mesh::new(ridges.collect(), quads.collect()).unwrap());
        for shift in [0.0, 1.5e-5, -1.5e-5, 9e-5] {
            let from = |ray: u32| Vec3::new((ray % 36) as f32 / 4.0 + shift, 3.0, (ray / 36) as f32 / 4.0 + shift);
            let rays =
                Vec::from_iter((0..36 * 36).map(|ray| Ray { from: from(ray), direction: Vec3::NEG_Y, length: 9.0 }));
            for (ray, hit) in rays.iter().zip(probe.cast(&rays)) {
                let alone = probe.hit(ray.from, ray.direction, ray.length).map(|(_, spot)| spot.site.face);
                assert_eq!(hit.map(|hit| probe.spot_of(ray, hit).site.face), alone, "{}", ray.from);
            }
        }
    }

    #[test]
    fn the_last_search_does_not_change_what_the_next_finds() {
        let triangles = messy(3000, Vec3::ZERO);
        let sites = (0..3000).map(|own| Site::bare([0, 1, 2].map(|corner| 3 * own + corner)));
        let probe = Probe::of_sites(triangles.as_flattened(), sites);
        let walk = probe.walk();
        for number in 0..2000 {
            let to = anywhere(number / 100, 6) + Vec3::X * 0.002 * (number % 100) as f32;
            assert_eq!(walk.nearest_position(to), probe.nearest_spot(to).map(|spot| spot.position));
        }
    }
}
