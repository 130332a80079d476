//! Fewer triangles, by meshoptimizer's quadric edge collapse. It moves no point, and keeps seams and boundaries.
//!
//! That crate keeps neither a surface manifold nor a small part alive, so the result is checked. Flat pockets are
//! taken off. Where another such fault is left, the points there are locked and the collapse is done again.
//!
//! Guarantee: no part vanishes, and an edge is open or has more than two faces only where the input had such edges; or
//! else the node warns.

mod faults;
mod pockets;
mod wedges;

use super::{realize_to_grow, welded_selection};
use faults::Faults;
use nestwire_graph::field::FieldInput;
use nestwire_graph::geometry::Rebuild;
use nestwire_graph::{Domain, Geometry, Mesh, Modify, Result, Run, kind, some_names};
use wedges::Wedges;

/// Each attempt locks one more ring of points around a fault than the one before.
const MOST_ATTEMPTS: usize = 12;

kind! {
    /// Collapses the edges that matter least. It keeps seams, which can stop it early.
    pub struct Decimate {
        /// The share of the triangles to keep.
        #[port(within(0, 1))]
        ratio: f64 = 0.5,
        /// Only the points on which this is a half or more can go.
        mask: FieldInput<f64> = FieldInput::all(1.0),
    }
}

impl Modify for Decimate {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        let source = realize_to_grow(geometry, 2, run)?;
        if source.faces().is_empty() {
            return Ok(source.into());
        }
        let is_chosen = welded_selection(&self.mask, &source, Domain::Point, run);
        let mut is_free = is_chosen.clone();
        let mesh = source.welded()?;
        let wedges = Wedges::of(&mesh);
        let mut kept = Vec::new();
        for attempt in 1..=MOST_ATTEMPTS {
            run.proceed()?;
            kept = wedges.simplify(&mesh, &is_free, self.ratio)?;
            let faults = Faults::after_mending(&mesh, &mut kept, &is_chosen)?;
            if faults.is_empty() {
                break;
            }
            if attempt == MOST_ATTEMPTS {
                run.warn(format!("{faults}; keep more triangles"));
            }
            faults.lock(&mesh, attempt, &mut is_free);
        }
        let mut rebuild = Rebuild::with_points(&mesh);
        for triangle in kept {
            rebuild.face(triangle[0].face as usize, triangle.map(|wedge| (wedge.point, wedge.corner as usize)));
        }
        let decimated = rebuild.finish()?;
        if let Some(names) = some_names(thinned_on_edges(&mesh, &decimated)) {
            run.warn(format!("collapsed edges had {names}, which the new ones lack; keep them with `mask`"));
        }
        Ok(decimated.into())
    }
}

/// The attributes on edges that are other than zero on fewer edges than they were.
fn thinned_on_edges<'a>(before: &'a Mesh, after: &'a Mesh) -> impl Iterator<Item = &'a str> {
    let marks = |mesh: &Mesh, name: &str| mesh.find_attribute(name).map_or(0, |own| own.nonzero().count());
    let on_edges = before.attributes().filter(|(_, attribute)| attribute.domain() == Domain::Edge);
    on_edges.map(|(name, _)| name).filter(move |name| marks(after, name) < marks(before, name))
}
