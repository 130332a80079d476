//! Shortest paths along edges, by Dijkstra's method from all starts at once.

use super::info::numbers;
use nestwire_graph::field::{FieldInput, Implicit, Kernel, MakeField};
use nestwire_graph::{Attribute, Domain, Mesh, Moment, Result, kind};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

kind! {
    /// The cheapest way along edges from each point to any start. PathsToCurves draws those ways.
    pub struct ShortestPath {
        /// The points on which this is a half or more.
        start: FieldInput<f64> = FieldInput::all(0.0),
        /// Of each edge. One that is not finite cannot be passed.
        #[port(or_else(Implicit::Length))]
        cost: FieldInput<f64> = FieldInput::all(1.0),
    } -> {
        /// The cost of the whole way, or 0 if there is none.
        distance: f64,
        /// The index of the next point on it. At a start, and without a way, that is the point itself.
        next: i64,
        /// The index of the start that it leads to, or -1.
        origin: i64,
        /// Whether there is a way.
        reached: bool,
    }
}

#[derive(Clone, Copy)]
struct Way {
    distance: f64,
    next: u32,
    origin: u32,
}

impl MakeField for ShortestPath {
    fn kernel(self, _: &mut Moment) -> Result<Kernel<Self>> {
        let start = self.start.clone();
        let cost = self.cost.clone();
        let kernel = Kernel::whole(Some(Domain::Point), move |whole| {
            let mesh = whole.mesh();
            let costs = whole.values(&self.cost);
            if costs.iter().any(|&cost| cost < 0.0) {
                whole.elements().warn("its ShortestPath has a `cost` below 0, which counts as 0");
            }
            let found = ways(mesh, &whole.values(&self.start), &costs);
            let ways = || (0..found.len() as u32).map(|point| (point, found[mesh.leader(point) as usize]));
            let next = || ways().map(|(point, way)| way.map_or(point, |way| way.next).into());
            let origins = || ways().map(|(_, way)| way.map_or(-1, |way| way.origin.into()));
            Ok(whole.outputs(&[
                &|| numbers(Domain::Point, ways().map(|(_, way)| way.map_or(0.0, |way| way.distance as f32))),
                &|| Attribute::ints(Domain::Point, next().collect()),
                &|| Attribute::ints(Domain::Point, origins().collect()),
                &|| Attribute::bools(Domain::Point, ways().map(|(_, way)| way.is_some()).collect()),
            ]))
        });
        Ok(kernel.gathering(&start).gathering_on(&cost, Some(Domain::Edge)))
    }
}

/// For each leading point.
fn ways(mesh: &Mesh, starts: &[f32], costs: &[f32]) -> Vec<Option<Way>> {
    let adjacency = mesh.adjacency();
    let mut ways = vec![None; starts.len()];
    // Floats that are not negative sort as their bits do. With the point below them, one comparison decides.
    let mut waiting = BinaryHeap::new();
    for point in (0..starts.len() as u32).filter(|&point| starts[point as usize] >= 0.5 && mesh.leader(point) == point)
    {
        ways[point as usize] = Some(Way { distance: 0.0, next: point, origin: point });
        waiting.push(Reverse(u128::from(point)));
    }
    while let Some(Reverse(key)) = waiting.pop() {
        let bits = (key >> 32) as u64;
        let point = key as u32;
        let Some(way) = ways[point as usize].filter(|way| way.distance.to_bits() == bits) else { continue };
        for (&edge, other) in adjacency.edges_at(point).iter().zip(adjacency.neighbours(point)) {
            let cost = costs[edge as usize];
            let distance = way.distance + f64::from(cost.max(0.0));
            if cost.is_finite() && ways[other as usize].is_none_or(|known| distance < known.distance) {
                ways[other as usize] = Some(Way { distance, next: point, ..way });
                waiting.push(Reverse(u128::from(distance.to_bits()) << 32 | u128::from(other)));
            }
        }
    }
    ways
}
