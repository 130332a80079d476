//! Cutting a surface open along edges. The corners at a point that still hang together share one new point.

use super::welded_selection;
use nestwire_graph::field::FieldInput;
use nestwire_graph::geometry::Rebuild;
use nestwire_graph::{Domain, Geometry, Modify, Result, Run, kind};
use petgraph::unionfind::UnionFind;

kind! {
    /// Parts faces along edges, so that each side has points of its own. Those edges are then sharp too.
    pub struct SplitEdges {
        /// The edges on which this is a half or more.
        mask: FieldInput<f64> = FieldInput::all(1.0),
    }
}

impl Modify for SplitEdges {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        let source = run.realize(geometry)?;
        let is_cut = welded_selection(&self.mask, &source, Domain::Edge, run);
        let mesh = source.welded()?;
        let adjacency = mesh.adjacency();
        let corners = mesh.count(Domain::Corner);
        run.reserve(corners as u64)?;

        let mut fans = UnionFind::new(corners);
        for corner in (0..corners).filter(|&corner| !is_cut[adjacency.edge_of(corner)]) {
            let Some(&other) = adjacency.corners_along(adjacency.edge_of(corner)).first() else { continue };
            let mut ends = [other as usize, adjacency.next(other as usize)];
            if adjacency.point(ends[0]) != adjacency.point(corner) {
                ends.reverse();
            }
            fans.union(corner, ends[0]);
            fans.union(adjacency.next(corner), ends[1]);
        }

        let mut rebuild = Rebuild::with_points(&mesh);
        let mut point_of_fan = vec![None; corners];
        // Two cones that meet in their tips stay so, unless an edge is cut there.
        let mut is_whole = vec![true; mesh.positions().len()];
        for (ends, _) in adjacency.edges().iter().zip(&is_cut).filter(|(_, is_cut)| **is_cut) {
            ends.iter().for_each(|&end| is_whole[end as usize] = false);
        }
        let mut is_taken = vec![false; mesh.positions().len()];
        let point_at = Vec::from_iter((0..corners).map(|corner| {
            let old = adjacency.point(corner);
            *point_of_fan[fans.find_mut(corner)].get_or_insert_with(|| {
                let is_first = !std::mem::replace(&mut is_taken[old as usize], true);
                if is_first || is_whole[old as usize] {
                    old
                } else {
                    rebuild.point(mesh.positions()[old as usize], old)
                }
            })
        }));
        (0..mesh.faces().len()).for_each(|face| rebuild.copy_face(face, |corner| point_at[corner]));
        Ok(rebuild.finish()?.into())
    }
}
