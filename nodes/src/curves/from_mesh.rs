//! Curves through the points of a mesh. Each curve gets points of its own, so fields of curves can tell them apart.

use super::route::{add_curve, finish_curves};
use crate::fields::groups::{Groups, chosen};
use nestwire_graph::field::FieldInput;
use nestwire_graph::geometry::{Buckets, Rebuild};
use nestwire_graph::{Domain, Geometry, Mesh, Modify, Result, Run, kind};

kind! {
    /// Makes curves of edges. Each runs on until it ends, branches or closes.
    pub struct EdgesToCurves {
        /// The edges on which this is a half or more.
        mask: FieldInput<f64> = FieldInput::all(1.0),
    }
}

impl Modify for EdgesToCurves {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        let mesh = run.realize(geometry)?;
        let is_chosen = self.mask.selected(&run.elements(&mesh, Domain::Edge));
        let edges =
            mesh.adjacency().edges().iter().zip(is_chosen).filter(|([from, to], is_chosen)| *is_chosen && from != to);
        let edges = Vec::from_iter(edges.map(|(&ends, _)| ends));
        run.reserve(2 * edges.len() as u64)?;
        curves_through(&mesh, chains(&edges, mesh.positions().len()))
    }
}

/// A closed path ends on the point where it starts.
fn curves_through(mesh: &Mesh, paths: Vec<Vec<u32>>) -> Result<Geometry> {
    let mut rebuild = Rebuild::new(mesh);
    for path in paths {
        let points = path.iter().map(|&point| rebuild.point(mesh.positions()[point as usize], point)).collect();
        add_curve(&mut rebuild, points, path.first() == path.last());
    }
    Ok(finish_curves(rebuild)?.into())
}

/// The longest runs of edges whose inner points have just two. Each runs the way that its earliest edge does.
pub fn chains(edges: &[[u32; 2]], points: usize) -> Vec<Vec<u32>> {
    let edges_at = Buckets::new(points, edges.iter().zip(0_u32..).flat_map(|(ends, edge)| ends.map(|end| (end, edge))));
    let mut is_used = vec![false; edges.len()];
    let mut chains = Vec::new();
    for (first, &[from, to]) in edges.iter().enumerate() {
        if std::mem::replace(&mut is_used[first], true) {
            continue;
        }
        let mut run_on = |mut point: u32| {
            let mut passed = vec![point];
            while let both @ [_, _] = edges_at.get(point)
                && let Some(&edge) = both.iter().find(|&&edge| !is_used[edge as usize])
            {
                is_used[edge as usize] = true;
                let [a, b] = edges[edge as usize];
                point = if a == point { b } else { a };
                passed.push(point);
            }
            passed
        };
        let onward = run_on(to);
        chains.push(run_on(from).into_iter().rev().chain(onward).collect());
    }
    chains
}

kind! {
    /// Makes a curve from each of some points, which goes from point to point as a field says.
    pub struct PathsToCurves {
        /// The points on which this is a half or more.
        start: FieldInput<f64> = FieldInput::all(1.0),
        /// The index of the point after each, as a ShortestPath gives it. A curve ends where that is no new point.
        next: FieldInput<i64> = FieldInput::all(-1),
        /// Whether a curve ends where it meets an earlier one, so that they branch and no stretch is there twice.
        branching: bool = true,
    }
}

impl Modify for PathsToCurves {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        let mesh = run.realize(geometry)?;
        let points = run.elements(&mesh, Domain::Point);
        let nexts = self.next.on(&points);
        let after = |point: u32| {
            let next = u32::try_from(nexts[point as usize]).ok().filter(|&next| (next as usize) < nexts.len())?;
            Some(mesh.leader(next)).filter(|&next| next != point)
        };
        // For each point, the start of the last path through it.
        let mut visitors = vec![None; nexts.len()];
        let mut paths = Vec::new();
        let mut total = 0;
        for start in chosen(&self.start, &points) {
            let mut path = Vec::new();
            for point in std::iter::successors(Some(start), |&point| after(point)) {
                path.push(point);
                let visitor = visitors[point as usize].replace(start);
                if visitor == Some(start) || self.branching && visitor.is_some() {
                    break;
                }
            }
            total += path.len() as u64;
            run.reserve(total)?;
            paths.push(path);
        }
        curves_through(&mesh, paths)
    }
}

kind! {
    /// Joins points into curves, as for the trails of particles.
    pub struct PointsToCurves {
        /// Points with the same number here make one curve.
        group: FieldInput<i64> = FieldInput::all(0),
        /// It runs from the least of this to the greatest. Equal ones keep their order.
        order: FieldInput<f64> = FieldInput::all(0.0),
        /// Whether each returns to its start.
        closed: bool = false,
    }
}

impl Modify for PointsToCurves {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        let mesh = run.realize(geometry)?;
        let points = run.elements(&mesh, Domain::Point);
        let keys = self.order.on(&points);
        let path_of = |members: &[u32]| {
            let mut path = members.to_vec();
            path.sort_by(|&a, &b| keys[a as usize].total_cmp(&keys[b as usize]));
            if self.closed && path.len() > 2 {
                path.push(path[0]);
            }
            path
        };
        curves_through(&mesh, Groups::of(&points, &self.group.on(&points)).iter().map(path_of).collect())
    }
}
