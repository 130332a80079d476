//! Seams: the edges at which a material, an attribute on faces, or one on corners changes. Normals make none.

use nestwire_graph::{Attribute, Domain, Mesh};

/// Two blends of the same values can differ by this share of their size.
const ROUNDING: f32 = 1e-5;

pub struct Seams<'a> {
    mesh: &'a Mesh,
    on_faces: Vec<&'a Attribute>,
    on_corners: Vec<&'a Attribute>,
}

impl<'a> Seams<'a> {
    pub fn of(mesh: &'a Mesh) -> Self {
        let attributes = || mesh.attributes().map(|(_, own)| own).filter(|own| !own.meaning().is_shading());
        let on = |domain| attributes().filter(|own| own.domain() == domain).collect();
        Self { mesh, on_faces: on(Domain::Face), on_corners: on(Domain::Corner) }
    }

    /// The corner across a corner's edge, unless that is a seam or has no other face.
    pub fn twin(&self, corner: usize) -> Option<usize> {
        let adjacency = self.mesh.adjacency();
        let twin = adjacency.twin(corner)?;
        let faces = [corner, twin].map(|own| adjacency.face_of(own));
        let ends = [[corner, adjacency.next(twin)], [adjacency.next(corner), twin]];
        let is_seamless = self.mesh.material_slot(faces[0]) == self.mesh.material_slot(faces[1])
            && self.on_faces.iter().all(|own| agree(own, faces))
            && self.on_corners.iter().all(|own| agree(own, ends[0]) && agree(own, ends[1]));
        is_seamless.then_some(twin)
    }
}

fn agree(attribute: &Attribute, [a, b]: [usize; 2]) -> bool {
    match attribute.as_ints() {
        Some(ints) => ints[a] == ints[b],
        None => {
            attribute.get(a).iter().zip(attribute.get(b)).all(|(a, b)| (a - b).abs() <= ROUNDING * a.abs().max(1.0))
        }
    }
}
