//! Giving a new surface the attributes and the materials of an old one, by a spot on that for each new point.
//!
//! A face whose points lie on both sides of a seam in the UVs keeps to one side, or it would show the whole texture.

use crate::spatial::probe::{Probe, Spot};
use glam::{Vec2, Vec3};
use nestwire_graph::geometry::Rebuild;
use nestwire_graph::{Domain, IndexLists, Mesh, Result};
use rayon::prelude::*;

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
pub fn dressed(source: &Mesh, positions: Vec<Vec3>, spots: Vec<Spot>, faces: IndexLists) -> Result<Mesh> {
    let mut rebuild = Rebuild::new(source);
    let ((), seams) = rayon::join(
        || {
            for (position, spot) in positions.into_iter().zip(&spots) {
                rebuild.mixed_point(position, spot.point_mix());
                rebuild.blended_corner(spot.corner_mix().into_iter().flatten());
            }
        },
        || seams(source, &spots, &faces),
    );
    let first_corner = source.count(Domain::Corner);
    for (points, seam) in faces.iter().zip(seams) {
        let own = |point: u32| (point, first_corner + point as usize);
        match (seam, points) {
            (Seam::NoFace, _) => rebuild.bare_face(points.iter().copied()),
            (Seam::Clear(like), &[a, b, c]) => rebuild.triangle(like as usize, [a, b, c].map(own)),
            (Seam::Clear(like), &[a, b, c, d]) => rebuild.quad(like as usize, [a, b, c, d].map(own)),
            (Seam::Clear(like) | Seam::Across(like), _) => {
                let site = spots[points[0] as usize].site;
                let on_first_side = |&point: &u32| {
                    let spot = site.nearest(source.positions(), spots[point as usize].position);
                    (point, spot.corner_mix().unwrap_or_default())
                };
                rebuild.mixed_face(Some(like as usize), points.iter().map(on_first_side));
            }
        }
    }
    drop((spots, faces));
    rebuild.finish_with_all_points()
}

/// How a new face lies on the old ones, with the face at its first point.
#[derive(Clone, Copy)]
enum Seam {
    Clear(u32),
    Across(u32),
    /// A point of it is on a line, or on a loose point.
    NoFace,
}

fn seams(source: &Mesh, spots: &[Spot], faces: &IndexLists) -> Vec<Seam> {
    let uvs = source.attribute("uv", 2).filter(|uvs| uvs.domain() == Domain::Corner);
    let uvs: &[Vec2] = uvs.map_or(&[], |uvs| bytemuck::cast_slice(uvs.numbers()));
    let seam_of = |face: usize| {
        let points = faces.get(face);
        let first = &spots[points[0] as usize];
        let Some((like, _)) = first.site.face else { return Seam::NoFace };
        let mut seam = Seam::Clear(like);
        for spot in points[1..].iter().map(|&point| &spots[point as usize]) {
            match spot.site.face {
                None => return Seam::NoFace,
                Some((other, _)) if other == like || uvs.is_empty() => {}
                Some(_) => {
                    let [here, there] = [first, spot].map(|own| Charted::at(own, source, uvs));
                    if here.has_seam_to(&there, first.position.distance(spot.position)) {
                        seam = Seam::Across(like);
                    }
                }
            }
        }
        seam
    };
    (0..faces.len()).into_par_iter().map(seam_of).collect()
}

/// The UV at a spot.
#[derive(Default)]
struct Charted {
    uv: Vec2,
    /// The most that it changes in a metre, along the sides of its triangle.
    rate: f32,
}

impl Charted {
    fn at(spot: &Spot, source: &Mesh, uvs: &[Vec2]) -> Self {
        let Some((_, corners)) = spot.site.face else { return Self::default() };
        let uvs = corners.map(|corner| uvs[corner as usize]);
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
