//! The parts of a mesh that hang together, by union-find.

use nestwire_graph::field::{FieldInput, Kernel, MakeField};
use nestwire_graph::{Attribute, Domain, Mesh, Moment, Result, choice, kind};
use petgraph::unionfind::UnionFind;

choice! {
    pub enum Joined { Points, Faces }
}

kind! {
    /// Numbers the parts of a mesh that hang together.
    pub struct Island {
        /// Points hang together by the edges between them, and Faces by the edges that they share.
        elements: Joined = Joined::Points,
        /// The edges that join, where this is a half or more.
        mask: FieldInput<f64> = FieldInput::all(1.0),
    } -> {
        /// Of the element's island, in the order of their first elements.
        index: i64,
        /// How many islands there are.
        count: i64,
        /// How many elements its island has.
        size: i64,
    }
}

impl MakeField for Island {
    fn kernel(self, _: &mut Moment) -> Result<Kernel<Self>> {
        let domain = if self.elements == Joined::Points { Domain::Point } else { Domain::Face };
        let mask = self.mask.clone();
        let kernel = Kernel::whole(Some(domain), move |whole| {
            let mesh = whole.mesh();
            let shares = whole.values(&self.mask);
            let joins = |edge: usize| shares[edge] >= 0.5;
            let (islands, count) = if domain == Domain::Point { of_points(mesh, joins) } else { of_faces(mesh, joins) };
            let sizes = || {
                let mut sizes = vec![0; count];
                islands.iter().for_each(|&island| sizes[island as usize] += 1);
                if domain == Domain::Point {
                    mesh.links().for_each(|(follower, _)| sizes[islands[follower] as usize] -= 1);
                }
                Attribute::ints(domain, islands.iter().map(|&island| sizes[island as usize]).collect())
            };
            Ok(whole.outputs(&[
                &|| Attribute::ints(domain, islands.iter().map(|&island| island.into()).collect()),
                &|| Attribute::ints(domain, vec![count as i64; islands.len()]),
                &sizes,
            ]))
        });
        Ok(kernel.gathering_on(&mask, Some(Domain::Edge)))
    }
}

/// The island of each point, and how many there are.
pub fn of_points(mesh: &Mesh, joins: impl Fn(usize) -> bool) -> (Vec<u32>, usize) {
    let mut joined = UnionFind::new(mesh.positions().len());
    for (follower, leader) in mesh.links() {
        joined.union(follower as u32, leader as u32);
    }
    for (edge, &[from, to]) in mesh.adjacency().edges().iter().enumerate() {
        if joins(edge) {
            joined.union(from, to);
        }
    }
    numbered(joined)
}

fn of_faces(mesh: &Mesh, joins: impl Fn(usize) -> bool) -> (Vec<u32>, usize) {
    let adjacency = mesh.adjacency();
    let mut joined = UnionFind::new(mesh.faces().len());
    for corner in (0..mesh.count(Domain::Corner)).filter(|&corner| joins(adjacency.edge_of(corner))) {
        if let Some(&first) = adjacency.corners_along(adjacency.edge_of(corner)).first() {
            joined.union(adjacency.face_of(corner) as u32, adjacency.face_of(first as usize) as u32);
        }
    }
    numbered(joined)
}

/// The sets in the order of their first members.
fn numbered(joined: UnionFind<u32>) -> (Vec<u32>, usize) {
    let mut sets = joined.into_labeling();
    let mut numbers = vec![u32::MAX; sets.len()];
    let mut count = 0;
    for set in &mut sets {
        if numbers[*set as usize] == u32::MAX {
            numbers[*set as usize] = count;
            count += 1;
        }
        *set = numbers[*set as usize];
    }
    (sets, count as usize)
}
