//! Ambient occlusion: the share of the sky that a spot sees, weighted by the cosine, from rays along a Fibonacci spiral.
//!
//! Guarantee: the rays depend on the spot's number alone, so the result is the same on any number of threads.

use crate::fields::target::{Spaces, realized};
use crate::health::resolution;
use crate::random::chance;
use crate::spatial::probe::{Probe, Site};
use glam::{Vec3, Vec3A};
use nestwire_graph::field::{Kernel, MakeField};
use nestwire_graph::{Attribute, Domain, Geometry, Moment, Result, kind};
use rayon::prelude::*;
use std::f32::consts::TAU;
use std::ops::Range;

/// Steps of this share of a turn stay evenly spread, wherever they stop.
const GOLDEN_RATIO: f32 = 0.618_034;

/// The rays of one spot.
pub struct Spiral {
    count: u32,
    shift: f32,
    turn: f32,
}

impl Spiral {
    pub fn new(count: u32, spot: u32) -> Self {
        Self { count, shift: chance(0, spot, 0), turn: chance(0, spot, 1) }
    }

    /// The share of some of the rays about a unit normal that are clear.
    pub fn share(&self, rays: impl Iterator<Item = u32>, normal: Vec3A, is_clear: impl Fn(Vec3A) -> bool) -> f32 {
        let (x, y) = normal.any_orthonormal_pair();
        let [mut clear, mut all] = [0.0; 2];
        for ray in rays {
            let ring = (ray as f32 + self.shift) / self.count as f32;
            let (sin, cos) = (TAU * (ray as f32 * GOLDEN_RATIO + self.turn).fract()).sin_cos();
            clear += f32::from(is_clear((x * cos + y * sin) * ring.sqrt() + normal * (1.0 - ring).sqrt()));
            all += 1.0;
        }
        clear / all
    }

    pub fn rays(&self) -> Range<u32> {
        0..self.count
    }
}

/// How far off a surface its rays start, so that rounding does not put them behind it.
pub fn clearance(bounds: [Vec3; 2]) -> f32 {
    32.0 * resolution(bounds)
}

/// A `distance` of zero is no limit.
pub fn reach_of(distance: f64) -> f32 {
    if distance > 0.0 { distance as f32 } else { f32::MAX }
}

kind! {
    /// How much of the sky each point sees, past the object's own faces and past other geometry.
    pub struct Occlusion {
        /// What hides the sky as well, such as the ground, where it stands in the world.
        others: Geometry = Geometry::default(),
        /// What is farther, in the object's own space, hides nothing; zero for no limit.
        #[port(at_least(0), measured_in("m"))]
        distance: f64 = 0.0,
        /// For each point.
        #[port(within(1, 4096))]
        rays: u32 = 64,
    } -> {
        /// From 0 where it is shut in to 1 in the open.
        value: f64,
    }
}

impl MakeField for Occlusion {
    fn kernel(self, moment: &mut Moment) -> Result<Kernel<Self>> {
        let others = Probe::new(&realized(&self.others, moment)?);
        let reach = reach_of(self.distance);
        Ok(Kernel::whole(Some(Domain::Point), move |whole| {
            let mesh = whole.mesh();
            let own = Probe::of_sites(mesh.positions(), Site::of_faces(mesh));
            let to_world = Spaces::of(whole.elements()).to_world;
            let normals = mesh.point_normals();
            let clearance = clearance(mesh.bounds());
            let openness = |point: u32| {
                whole.proceed()?;
                let leader = mesh.leader(point);
                let normal = Vec3A::from(normals[leader as usize]);
                let from = Vec3A::from(mesh.positions()[leader as usize]) + normal * clearance;
                let in_world = to_world.transform_point3a(from);
                let spiral = Spiral::new(self.rays, leader);
                Ok(spiral.share(spiral.rays(), normal, |way| {
                    own.is_clear(from, way, reach) && others.is_clear(in_world, to_world.transform_vector3a(way), reach)
                }))
            };
            let values = (0..normals.len() as u32).into_par_iter().map(openness).collect::<Result<_>>()?;
            Ok(vec![Attribute::new(Domain::Point, 1, values)])
        }))
    }
}
