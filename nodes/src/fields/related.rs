//! From one element of a mesh to others.

use super::{FIELD_TYPES, MeshElements, OwnElements};
use nestwire_graph::field::{FieldInput, Implicit, Kernel, MakeField};
use nestwire_graph::{Chosen, Domain, Mesh, Moment, Result, TypeName, kind};

kind! {
    /// The points, edges, corners or faces of an element. An AtIndex reads a field on the one that it names.
    pub struct Related {
        /// What `element` numbers.
        of: OwnElements = OwnElements::Own,
        /// What to find. Those of its own sort are its neighbours, and for a corner those of its face, from itself on.
        to: MeshElements = MeshElements::Points,
        /// Which of them, from 0. It wraps around, so -1 is the last.
        which: FieldInput<i64> = FieldInput::all(0),
        /// Whose they are.
        #[port(or_else(Implicit::Index))]
        element: FieldInput<i64> = FieldInput::all(0),
    } -> {
        /// Its number, or -1 if there is none.
        index: i64,
        /// How many there are.
        count: i64,
    }
}

impl MakeField for Related {
    fn kernel(self, _: &mut Moment) -> Result<Kernel<Self>> {
        Ok(Kernel::new(move |chunk, outputs| {
            let surface = chunk.elements().surface().filter(|_| self.of != OwnElements::Own);
            let mesh = surface.map_or(chunk.elements().mesh(), |(surface, _)| surface);
            let domains = (self.of.domain().unwrap_or(chunk.elements().domain()), self.to.domain());
            let elements = chunk.read(&self.element);
            let choices = chunk.read(&self.which);
            let known = 0..mesh.count(domains.0) as i64;
            outputs.fill(|at| match elements.get(at) {
                element if known.contains(&element) => related(mesh, domains, element as usize, choices.get(at)),
                _ => (-1, 0),
            });
        }))
    }
}

/// One of the related elements, and their count.
fn related(mesh: &Mesh, domains: (Domain, Domain), element: usize, which: i64) -> (i64, i64) {
    let adjacency = mesh.adjacency();
    let at_corner = |corner: usize| match domains.1 {
        Domain::Point => mesh.faces().corners()[corner] as usize,
        Domain::Edge => adjacency.edge_of(corner),
        Domain::Face => adjacency.face_of(corner),
        _ => corner,
    };
    let at_corners = |corners: &[u32]| pick(corners.iter().map(|&corner| at_corner(corner as usize)), which);
    let among = |numbers: &[u32]| pick(numbers.iter().map(|&number| number as usize), which);
    match domains {
        (Domain::Point, Domain::Point) => pick(adjacency.neighbours(element as u32).map(|other| other as usize), which),
        (Domain::Point, Domain::Edge) => among(adjacency.edges_at(element as u32)),
        (Domain::Point, _) => at_corners(adjacency.corners_at(element as u32)),
        (Domain::Edge, Domain::Point) => among(&adjacency.edges()[element]),
        (Domain::Edge, Domain::Edge) => {
            let [first, second] = adjacency.edges()[element].map(|end| adjacency.edges_at(end));
            pick(first.iter().chain(second).map(|&edge| edge as usize).filter(|&edge| edge != element), which)
        }
        (Domain::Edge, _) => at_corners(adjacency.corners_along(element)),
        (Domain::Face, Domain::Face) => pick(faces_beside(mesh, element), which),
        (Domain::Face, _) => pick(mesh.faces().range(element).map(at_corner), which),
        (_, Domain::Corner) => {
            let corners = mesh.faces().range(adjacency.face_of(element));
            pick((element..corners.end).chain(corners.start..element), which)
        }
        (_, Domain::Edge) => pick([element, adjacency.previous(element)].into_iter().map(at_corner), which),
        _ => (at_corner(element) as i64, 1),
    }
}

fn pick(mut all: impl Iterator<Item = usize> + Clone, which: i64) -> (i64, i64) {
    let count = match all.size_hint() {
        (least, Some(most)) if least == most => least,
        _ => all.clone().count(),
    } as i64;
    // A remainder takes longer than all the rest.
    let nth = if (0..count).contains(&which) { Some(which) } else { which.checked_rem_euclid(count) };
    let picked = nth.and_then(|nth| all.nth(nth as usize));
    (picked.map_or(-1, |element| element as i64), count)
}

/// The other face at each side of a face that has one.
pub fn faces_beside(mesh: &Mesh, face: usize) -> impl Iterator<Item = usize> + Clone {
    let adjacency = mesh.adjacency();
    let along = mesh.faces().range(face).flat_map(move |corner| adjacency.corners_along(adjacency.edge_of(corner)));
    along.map(move |&corner| adjacency.face_of(corner as usize)).filter(move |&other| other != face)
}

kind! {
    /// Works a field out on points, edges, corners or faces, whichever it is then read on.
    pub struct OnElements {
        /// The field.
        field: FieldInput<Chosen> = FieldInput::all(Chosen::default()),
        /// What it is worked out on.
        elements: MeshElements = MeshElements::Faces,
        /// Of the field.
        #[port(offering(FIELD_TYPES))]
        value_type as "type": TypeName = TypeName::Float,
    } -> {
        /// As an attribute on those would be read.
        value: Chosen,
    }
}

impl MakeField for OnElements {
    fn kernel(self, _: &mut Moment) -> Result<Kernel<Self>> {
        let field = self.field.clone();
        let kernel = Kernel::whole(Some(self.elements.domain()), move |whole| {
            Ok(vec![whole.attribute(&self.field, self.value_type.into())])
        });
        Ok(kernel.gathering(&field))
    }
}
