//! Giving a new surface the attributes and the materials of an old one, by a spot on that for each new point.
//!
//! A face whose points lie on both sides of a seam in the UVs keeps to one side, or it would show the whole texture.

use crate::spatial::probe::{Probe, Spot};
use glam::{Vec2, Vec3};
use nestwire_graph::geometry::Rebuild;
use nestwire_graph::{Attribute, Domain, IndexLists, Mesh, Result};
use rayon::prelude::*;
use smallvec::SmallVec;

/// UVs that change this many times faster from one spot to another than they do beside the first have a seam between.
const SEAM_RATE: f32 = 4.0;

/// The nearest spot to each position.
pub fn nearest_spots(probe: &Probe, positions: &[Vec3]) -> Vec<Spot> {
    positions.par_iter().map(|&position| probe.nearest_spot(position).unwrap_or_default()).collect()
}

/// Whether a mesh has anything to hand on.
pub fn is_bare(mesh: &Mesh) -> bool {
    mesh.materials().is_empty() && mesh.attributes().all(|(_, attribute)| attribute.meaning().is_shading())
}

/// `source` must be welded, so that its seams are on its corners.
pub fn dressed(source: &Mesh, positions: &[Vec3], spots: &[Spot], faces: &IndexLists) -> Result<Mesh> {
    let mut rebuild = Rebuild::new(source);
    let mut corners = Vec::with_capacity(spots.len());
    for (&position, spot) in positions.iter().zip(spots) {
        rebuild.mixed_point(position, spot.point_mix());
        corners.push(spot.corner_mix().map(|mix| rebuild.blended_corner(mix)));
    }
    let charted = source
        .attribute("uv", 2)
        .filter(|uvs| uvs.domain() == Domain::Corner)
        .map(|uvs| Vec::from_par_iter(spots.par_iter().map(|spot| Charted::at(spot, source, uvs))));
    for points in faces.iter() {
        let first = points[0] as usize;
        let has_corners = points.iter().all(|&point| corners[point as usize].is_some());
        let (Some((like, _)), true) = (spots[first].site.face, has_corners) else {
            rebuild.bare_face(points.iter().copied());
            continue;
        };
        let corner_at = |point: usize| {
            let gap = spots[first].position.distance(spots[point].position);
            if charted.as_ref().is_some_and(|all| all[first].has_seam_to(&all[point], gap)) {
                let on_this_side = spots[first].site.nearest(source.positions(), positions[point]);
                return rebuild.blended_corner(on_this_side.corner_mix().into_iter().flatten());
            }
            corners[point].unwrap_or_default()
        };
        let own = SmallVec::<[usize; 4]>::from_iter(points.iter().map(|&point| point as usize).map(corner_at));
        rebuild.face(like as usize, points.iter().copied().zip(own));
    }
    rebuild.finish_with_all_points()
}

/// The UV at a spot.
#[derive(Default)]
struct Charted {
    uv: Vec2,
    /// The most that it changes in a metre, along the sides of its triangle.
    rate: f32,
}

impl Charted {
    fn at(spot: &Spot, source: &Mesh, uvs: &Attribute) -> Self {
        let Some((_, corners)) = spot.site.face else { return Self::default() };
        let uvs = corners.map(|corner| Vec2::from_slice(uvs.get(corner as usize)));
        let places = spot.site.corners(source.positions());
        let squared_rate = |from: usize| {
            let to = (from + 1) % 3;
            uvs[from].distance_squared(uvs[to]) / places[from].distance_squared(places[to])
        };
        let uv = (0..3).map(|corner| uvs[corner] * spot.weights[corner]).sum();
        Self { uv, rate: (0..3).map(squared_rate).fold(0.0, f32::max).sqrt() }
    }

    fn has_seam_to(&self, other: &Self, gap: f32) -> bool {
        self.uv.distance(other.uv) > SEAM_RATE * self.rate.min(other.rate) * gap + f32::EPSILON
    }
}
