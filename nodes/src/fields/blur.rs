//! Blurring a field: in each round, every element takes the weighted mean of itself and its neighbours at once.
//!
//! Guarantee: no value leaves the range that the field had, and a field that is the same everywhere stays so.

use super::related::faces_beside;
use nestwire_graph::field::{FieldInput, Kernel, MakeField, Whole};
use nestwire_graph::geometry::Stencils;
use nestwire_graph::{Attribute, Chosen, Domain, Mesh, Moment, Result, Type, TypeName, choice, kind};

choice! {
    pub enum Blurred { Points, Edges, Faces }
}

kind! {
    /// Evens a field out among neighbours.
    pub struct Blur {
        /// The field.
        field: FieldInput<Chosen> = FieldInput::all(Chosen::default()),
        /// Each reaches one neighbour further.
        #[port(within(0, 1000))]
        iterations: u32 = 3,
        /// How much each neighbour counts beside the element itself, from 0 to 1.
        weight: FieldInput<f64> = FieldInput::all(1.0),
        /// What it is worked out on.
        elements: Blurred = Blurred::Points,
        /// Of the field.
        #[port(offering(&["Float", "Vec2", "Vec3", "Color"]))]
        value_type as "type": TypeName = TypeName::Float,
    } -> {
        /// The blurred field.
        value: Chosen,
    }
}

impl MakeField for Blur {
    fn kernel(self, _: &mut Moment) -> Result<Kernel<Self>> {
        let domain = [Domain::Point, Domain::Edge, Domain::Face][self.elements as usize];
        let field = self.field.clone();
        let weight = self.weight.clone();
        let kernel = Kernel::whole(Some(domain), move |whole| {
            let value_type = Type::from(self.value_type);
            let given = whole.attribute(&self.field, value_type);
            let means = means(whole.mesh(), domain, &whole.values(&self.weight));
            let mut numbers = blurred(given.numbers(), given.width(), &means, self.iterations, whole)?;
            if given.exact_type().is_some() {
                numbers.iter_mut().for_each(|number| *number = number.round());
            }
            Ok(vec![Attribute::new(domain, given.width(), numbers)])
        });
        Ok(kernel.gathering(&field).gathering(&weight))
    }
}

pub fn blurred(given: &[f32], width: usize, means: &Stencils, iterations: u32, whole: &Whole) -> Result<Vec<f32>> {
    let mut numbers = given.to_vec();
    let mut next = numbers.clone();
    for _ in 0..iterations {
        whole.proceed()?;
        means.apply_into(&numbers, width, &mut next);
        std::mem::swap(&mut numbers, &mut next);
    }
    Ok(numbers)
}

/// One round, for each element.
pub fn means(mesh: &Mesh, domain: Domain, weights: &[f32]) -> Stencils {
    let adjacency = mesh.adjacency();
    Stencils::in_batches(weights.len(), |means, others: &mut Vec<u32>, element| {
        others.clear();
        match domain {
            Domain::Point => others.extend(adjacency.neighbours(element as u32)),
            Domain::Face => others.extend(faces_beside(mesh, element).map(|face| face as u32)),
            _ => others.extend(edges_beside(mesh, element as u32)),
        }
        let weight = if weights[element] > 0.0 { weights[element].min(1.0) } else { 0.0 };
        let own = (1.0 + weight * others.len() as f32).recip();
        means.push(others.iter().map(|&other| (other, weight * own)).chain([(element as u32, own)]));
    })
}

/// The edges that share an end with one. At the tip of a fine cone, a few stand for all.
fn edges_beside(mesh: &Mesh, edge: u32) -> impl Iterator<Item = u32> {
    const MOST_AT_AN_END: usize = 16;
    let adjacency = mesh.adjacency();
    let at_ends = adjacency.edges()[edge as usize].map(|end| adjacency.edges_at(end));
    let spread =
        at_ends.into_iter().flat_map(|edges| edges.iter().step_by(edges.len().div_ceil(MOST_AT_AN_END).max(1)));
    spread.copied().filter(move |&other| other != edge)
}
