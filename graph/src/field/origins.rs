//! Elements that stand for places on another mesh, as the points of a Scatter do.

use crate::geometry::Stencils;
use crate::{Attribute, Domain, Mesh};
use glam::Vec3;

/// Where on a mesh each element lies.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub enum Origins<'a> {
    /// Within its faces.
    OnFaces(&'a [FaceSpot]),
    /// At those of its points.
    AtPoints(&'a [u32]),
}

/// A place within a face.
#[derive(Clone, Copy, Default)]
pub struct FaceSpot {
    /// The index of that.
    pub face: u32,
    /// Three corners of the mesh that lie around it.
    pub corners: [u32; 3],
    /// Their shares.
    pub weights: Vec3,
}

impl FaceSpot {
    /// Its corners with their shares.
    #[inline]
    pub fn corner_mix(&self) -> [(u32, f32); 3] {
        std::array::from_fn(|at| (self.corners[at], self.weights[at]))
    }
}

impl Origins<'_> {
    /// An attribute of the mesh at each of them.
    pub fn read(self, mesh: &Mesh, attribute: &Attribute) -> Attribute {
        let (stencils, domain) = match self {
            Self::AtPoints(points) => (Stencils::from_fn(points.len(), |own| [(points[own], 1.0)]), Domain::Point),
            Self::OnFaces(spots) if attribute.domain() == Domain::Face => {
                (Stencils::from_fn(spots.len(), |own| [(spots[own].face, 1.0)]), Domain::Face)
            }
            Self::OnFaces(spots) => (Stencils::from_fn(spots.len(), |own| spots[own].corner_mix()), Domain::Corner),
        };
        stencils.carry(&mesh.converted(attribute, domain)).with_domain(Domain::Point)
    }
}
