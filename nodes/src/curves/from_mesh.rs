//! Curves through the points of a mesh. Each curve gets points of its own, so fields of curves can tell them apart.

use super::polyline::{distinct, is_closed, lists_in_a_batch};
use super::route::{add_curve, finish_curves};
use crate::fields::groups::{Groups, chosen};
use crate::radix::{float_key, order_by};
use nestwire_graph::field::FieldInput;
use nestwire_graph::geometry::{Buckets, Rebuild};
use nestwire_graph::parallel::numbers_where;
use nestwire_graph::{Domain, Geometry, IndexLists, Mesh, Modify, Result, Run, kind};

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
        let all = mesh.adjacency().edges();
        let chosen = numbers_where(all.len(), |edge| is_chosen[edge] & (all[edge][0] != all[edge][1]));
        let edges = Vec::from_iter(chosen.iter().map(|&edge| all[edge as usize]));
        run.reserve(2 * edges.len() as u64)?;
        curves_through(&mesh, &chains(&edges, mesh.positions().len()))
    }
}

/// A closed path ends on the point where it starts.
fn curves_through(mesh: &Mesh, paths: &IndexLists) -> Result<Geometry> {
    let mut rebuild = Rebuild::new(mesh);
    rebuild.add_in_batches(paths.len(), lists_in_a_batch(paths), &|batch, some| {
        for path in some.map(|path| paths.get(path)) {
            let is_closed = is_closed(path);
            // The repeat at the end of a closed one gets no point.
            let own = if is_closed && path.len() > 1 { distinct(path) } else { path };
            let points = batch.copy_points(own).collect();
            add_curve(batch, points, is_closed);
        }
    });
    Ok(finish_curves(rebuild)?.into())
}

/// The longest runs of edges whose inner points have just two. Each runs the way that its earliest edge does.
pub fn chains(edges: &[[u32; 2]], points: usize) -> IndexLists {
    let edges_at = Buckets::new(points, edges.iter().zip(0_u32..).flat_map(|(ends, edge)| ends.map(|end| (end, edge))));
    let mut is_used = vec![false; edges.len()];
    let mut chains = IndexLists::default();
    let mut chain = Vec::new();
    for (first, &[from, to]) in edges.iter().enumerate() {
        if std::mem::replace(&mut is_used[first], true) {
            continue;
        }
        let mut run_on = |mut point: u32, passed: &mut Vec<u32>| {
            passed.push(point);
            while let both @ [_, _] = edges_at.get(point)
                && let Some(&edge) = both.iter().find(|&&edge| !is_used[edge as usize])
            {
                is_used[edge as usize] = true;
                let [a, b] = edges[edge as usize];
                point = if a == point { b } else { a };
                passed.push(point);
            }
        };
        chain.clear();
        run_on(to, &mut chain);
        let onward = chain.len();
        run_on(from, &mut chain);
        chains.push(chain[onward..].iter().rev().chain(&chain[..onward]).copied());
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
        let mut paths = IndexLists::default();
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
        curves_through(&mesh, &paths)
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
        let groups = Groups::of(&points, &self.group.on(&points));
        let members = Vec::from_iter(groups.iter());
        let closes = |members: &[u32]| self.closed && members.len() > 2;
        let paths =
            IndexLists::from_fn(members.iter().map(|own| own.len() + usize::from(closes(own))), |curve, path| {
                let members = members[curve];
                let order = order_by(members.len(), |own| float_key(keys[members[own] as usize]));
                for (point, &own) in path.iter_mut().zip(order.iter().cycle()) {
                    *point = members[own as usize];
                }
            });
        curves_through(&mesh, &paths)
    }
}
