//! Catmull-Clark subdivision, with semi-sharp creases.
//!
//! Each level is a linear map, so all that depends on the topology alone is kept as stencils in a [`Plan`]. While only
//! the points move, a run is a few sparse matrix products.
//!
//! Guarantee: a closed manifold surface stays so, across seams too, and the result lies within the convex hull.

mod level;
mod plan;
mod uv_islands;

use super::{sharpness_threshold, welded_values};
use level::Boundary;
use nestwire_graph::field::FieldInput;
use nestwire_graph::geometry::face_normals;
use nestwire_graph::{Domain, Geometry, Mesh, Modify, Result, Run, kind};
use plan::{Plan, Rules};

/// What the plan takes for each point and face of the result.
const BYTES_IN_A_STENCIL: u64 = 28;

kind! {
    /// Catmull-Clark subdivision, not projected to the limit surface. Lines become B-splines.
    pub struct Subdivide {
        /// Each level makes a quad of each corner.
        #[port(within(0, 64))]
        levels: u32 = 1,
        /// From 0 for smooth to 1 for sharp. An edge has the lesser of its two points'.
        #[port(within(0, 1))]
        crease: FieldInput<f64> = FieldInput::all(0.0),
        /// Edges between faces that meet at more than this stay sharp.
        #[port(within(0, 180), measured_in("°"))]
        crease_angle: f64 = 180.0,
        /// Whether the corners of an open boundary stay where they are.
        keep_corners: bool = true,
        /// The same as `crease`, but read on edges. Each has the greater of the two.
        #[port(within(0, 1))]
        edge_crease: FieldInput<f64> = FieldInput::all(0.0),
        /// Whether UVs are smoothed as the surface is, so that textures stretch less. Each island keeps its outline.
        smooth_uvs: bool = false,
    }
}

impl Modify for Subdivide {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        if self.levels == 0 {
            return Ok(geometry.clone());
        }
        let source = run.realize(geometry)?;
        let elements = most_elements(&source, self.levels);
        run.reserve(elements)?;
        run.reserve_bytes(elements.saturating_mul(BYTES_IN_A_STENCIL))?;
        let mesh = source.welded()?;
        let creases = self.creases(&source, &mesh, run);
        let boundary = if self.keep_corners { Boundary::KeepsCorners } else { Boundary::Smooth };
        let rules = Rules { levels: self.levels, boundary, creases, smooths_uvs: self.smooth_uvs };
        Ok(run.prepare(&mesh, rules, Plan::new)?.apply(&mesh)?.into())
    }
}

impl Subdivide {
    /// For the edge of each corner of the welded mesh, or none if all are smooth.
    fn creases(&self, source: &Mesh, welded: &Mesh, run: &Run) -> Vec<f32> {
        if self.crease.single() == Some(0.0) && self.edge_crease.single() == Some(0.0) && self.crease_angle >= 180.0 {
            return Vec::new();
        }
        let of_points = welded_values(&self.crease, source, Domain::Point, run);
        let adjacency = welded.adjacency();
        // Finding the old edge of each welded one is slow, and one value for all needs none.
        let of_edges = match self.edge_crease.single() {
            Some(all) => vec![all as f32; adjacency.edges().len()],
            None => welded_values(&self.edge_crease, source, Domain::Edge, run),
        };
        let normals = face_normals(welded);
        let normal_at = |corner| normals[adjacency.face_of(corner)];
        let threshold = sharpness_threshold(self.crease_angle);
        let crease_at = |corner| {
            if adjacency.twin(corner).is_some_and(|twin| normal_at(twin).dot(normal_at(corner)) < threshold) {
                return 1.0;
            }
            let edge = adjacency.edge_of(corner);
            let [a, b] = adjacency.edges()[edge].map(|end| of_points[end as usize]);
            // Taking the greater first turns what is no number into zero.
            a.min(b).max(of_edges[edge].max(0.0)).min(1.0)
        };
        (0..welded.count(Domain::Corner)).map(crease_at).collect()
    }
}

/// The points and the faces of the result, at most.
fn most_elements(mesh: &Mesh, levels: u32) -> u64 {
    let corners = mesh.faces().corners().len() as u64;
    let segments = mesh.lines().corners().len() as u64;
    let faces = corners.saturating_mul(4u64.saturating_pow(levels - 1));
    let on_lines = segments.saturating_mul(2u64.saturating_pow(levels));
    faces.saturating_mul(2).saturating_add(on_lines).saturating_add(mesh.positions().len() as u64)
}
