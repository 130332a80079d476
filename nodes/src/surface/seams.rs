//! Seams: the edges at which a material, an attribute on faces, or one on corners changes. Normals make none.

use nestwire_graph::{Attribute, Domain, Mesh};

/// Two blends of the same values can differ by this share of their size.
const ROUNDING: f32 = 1e-5;

pub struct Seams {
    /// For each corner.
    twins: Vec<Option<u32>>,
}

impl Seams {
    pub fn of(mesh: &Mesh) -> Self {
        let adjacency = mesh.adjacency();
        let attributes = || mesh.attributes().map(|(_, own)| own).filter(|own| !own.meaning().is_shading());
        let on = |domain| Vec::from_iter(attributes().filter(|own| own.domain() == domain).map(Values::of));
        let on_faces = on(Domain::Face);
        let on_corners = on(Domain::Corner);
        let mut twins = vec![None; mesh.count(Domain::Corner)];
        for edge in 0..adjacency.edges().len() {
            let Some(&corner) = adjacency.corners_along(edge).first() else { continue };
            let corner = corner as usize;
            let Some(twin) = adjacency.twin(corner) else { continue };
            let faces = [corner, twin].map(|own| adjacency.face_of(own));
            let ends = [[corner, adjacency.next(twin)], [adjacency.next(corner), twin]];
            if mesh.material_slot(faces[0]) == mesh.material_slot(faces[1])
                && on_faces.iter().all(|own| own.agree(faces))
                && on_corners.iter().all(|own| own.agree(ends[0]) && own.agree(ends[1]))
            {
                twins[corner] = Some(twin as u32);
                twins[twin] = Some(corner as u32);
            }
        }
        Self { twins }
    }

    /// The corner across a corner's edge, unless that is a seam or has no other face.
    pub fn twin(&self, corner: usize) -> Option<usize> {
        self.twins[corner].map(|twin| twin as usize)
    }
}

/// The values of an attribute, as they are compared.
enum Values<'a> {
    Ints(&'a [i64]),
    /// With their width.
    Numbers(&'a [f32], usize),
}

impl<'a> Values<'a> {
    fn of(attribute: &'a Attribute) -> Self {
        attribute.as_ints().map_or_else(|| Self::Numbers(attribute.numbers(), attribute.width()), Self::Ints)
    }

    #[inline]
    fn agree(&self, [a, b]: [usize; 2]) -> bool {
        let are_near = |a: f32, b: f32| a == b || (a - b).abs() <= ROUNDING * a.abs().max(1.0);
        match *self {
            Self::Ints(ints) => ints[a] == ints[b],
            Self::Numbers(numbers, width) => {
                (0..width).all(|at| are_near(numbers[a * width + at], numbers[b * width + at]))
            }
        }
    }
}
