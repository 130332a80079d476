//! Faces between rings of points, with UVs. Where points of a ring are the same, as at a pole, quads become triangles.

use crate::outlines::NONZERO;
use glam::Vec2;
use nestwire_graph::geometry::Rebuild;
use nestwire_graph::{Attribute, Domain, Mesh, Result};

pub struct Bands<'r, 'a> {
    pub rebuild: &'r mut Rebuild<'a>,
    /// For each corner so far.
    pub uvs: Vec<[f32; 2]>,
}

impl<'r, 'a> Bands<'r, 'a> {
    pub fn new(rebuild: &'r mut Rebuild<'a>) -> Self {
        Self { rebuild, uvs: Vec::new() }
    }

    /// Each ring has a point for each of a profile's. `us` runs along a path through those, and `vs` from ring to ring.
    pub fn add_sides(&mut self, rings: &[Vec<u32>], path: &[u32], us: &[f32], vs: &[f32]) {
        for ([before, ring], &[v, next_v]) in rings.array_windows().zip(vs.array_windows()) {
            for (&[from, to], &[u, next_u]) in path.array_windows().zip(us.array_windows()) {
                let points @ [a, b, c, d] =
                    [before[from as usize], before[to as usize], ring[to as usize], ring[from as usize]];
                let uvs = [[u, v], [next_u, v], [next_u, next_v], [u, next_v]];
                if a != b && b != c && c != d && d != a {
                    self.rebuild.bare_quad(points);
                    self.uvs.extend(uvs);
                } else {
                    self.add_face(points.into_iter().zip(uvs));
                }
            }
        }
    }

    /// Closes the first and the last ring with one face of a profile. `uvs` has one for each point of that.
    pub fn add_caps(&mut self, rings: &[Vec<u32>], face: &[u32], uvs: &[Vec2]) {
        let corners = |ring: usize| face.iter().map(move |&at| (rings[ring][at as usize], uvs[at as usize].to_array()));
        self.add_face(corners(0).take(1).chain(corners(0).rev()));
        self.add_face(corners(rings.len() - 1));
    }

    fn add_face(&mut self, corners: impl IntoIterator<Item = (u32, [f32; 2])>) {
        let mut corners = Vec::from_iter(corners);
        corners.dedup_by_key(|corner| corner.0);
        if corners[0].0 == corners[corners.len() - 1].0 {
            corners.pop();
        }
        if corners.len() > 2 {
            self.rebuild.bare_face(corners.iter().map(|corner| corner.0));
            self.uvs.extend(corners.iter().map(|corner| corner.1));
        }
    }
}

/// `uvs` are those of all the bands that have been added.
pub fn finish_bands(rebuild: Rebuild, uvs: Vec<[f32; 2]>) -> Result<Mesh> {
    let mut mesh = rebuild.finish_with_all_points()?;
    mesh.set_faceted(false);
    mesh.remove_attribute(NONZERO);
    mesh.set_attribute("uv", Attribute::new(Domain::Corner, 2, uvs.into_flattened()))?;
    Ok(mesh)
}
