//! Faces between rings of points, with UVs. Where points of a ring are the same, as at a pole, quads become triangles.

use crate::outlines::NONZERO;
use glam::Vec2;
use nestwire_graph::geometry::Rebuild;
use nestwire_graph::{Attribute, Domain, Mesh, Result};

pub struct Bands<'a> {
    pub rebuild: Rebuild<'a>,
    /// For each corner so far.
    pub uvs: Vec<[f32; 2]>,
}

impl<'a> Bands<'a> {
    pub fn new(source: &'a Mesh) -> Self {
        Self { rebuild: Rebuild::new(source), uvs: Vec::new() }
    }

    /// Each ring has a point for each of a profile's. `us` runs along a path through those, and `vs` from ring to ring.
    pub fn add_sides(&mut self, rings: &[Vec<u32>], path: &[u32], us: &[f32], vs: &[f32]) {
        for ring in 1..rings.len() {
            for at in 1..path.len() {
                let quad = [(ring - 1, at - 1), (ring - 1, at), (ring, at), (ring, at - 1)];
                self.add_face(quad.map(|(ring, at)| (rings[ring][path[at] as usize], [us[at], vs[ring]])));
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

    pub fn finish(self) -> Result<Mesh> {
        let mut mesh = self.rebuild.finish_with_all_points()?;
        mesh.set_faceted(false);
        mesh.remove_attribute(NONZERO);
        mesh.set_attribute("uv", Attribute::floats(Domain::Corner, self.uvs))?;
        Ok(mesh)
    }
}
