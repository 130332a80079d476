//! Cutting and rounding edges.
//!
//! 1. The bevelled edges part the faces around each point into sectors. Each sector gets a point of its own, moved
//!    inward by the width (`sectors`).
//! 2. That opens a gap along each bevelled edge, which a strip of quads closes. Its ends are circular arcs (`strips`).
//! 3. Where three or more strips meet, a cap closes the hole between their ends (`caps`).
//!
//! Guarantee: a closed manifold surface stays so, and no edge is used up: all widths shrink together before that, with
//! a warning. Faces may cross where a bevel is wider than the faces beside it.

mod caps;
mod sectors;
mod strips;

use super::{sharpness_threshold, welded_selection, welded_values};
use glam::Vec3;
use nestwire_graph::field::FieldInput;
use nestwire_graph::geometry::{Adjacency, Rebuild, face_normals};
use nestwire_graph::{Domain, Geometry, Mesh, Modify, Result, Run, kind};

kind! {
    /// Cuts or rounds sharp edges.
    pub struct Bevel {
        /// From the old edge to each new one.
        #[port(at_least(0), measured_in("m"))]
        width: FieldInput<f64> = FieldInput::all(0.05),
        /// Faces across the bevel. One is a chamfer.
        #[port(within(1, 1000))]
        segments: u32 = 1,
        /// It takes the edges between faces that meet at more than this.
        #[port(within(0, 180), measured_in("°"))]
        angle: f64 = 30.0,
        /// It takes only the edges between points on which this is a half or more.
        mask: FieldInput<f64> = FieldInput::all(1.0),
    }
}

impl Modify for Bevel {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        let source = run.realize(geometry)?;
        let widths = welded_values(&self.width, &source, Domain::Point, run);
        let is_chosen = welded_selection(&self.mask, &source, Domain::Point, run);
        let mesh = source.welded()?;
        let cuts = Cuts::new(&mesh, |point| is_chosen[point] && widths[point] > 0.0, self.angle);
        let half_edges = cuts.is_cut.iter().filter(|is_cut| **is_cut).count() as u64;
        run.reserve(half_edges.saturating_mul(u64::from(self.segments * (3 + self.segments))))?;

        let mut rebuild = Rebuild::with_points(&mesh);
        let points = cuts.add_sector_points(&mut rebuild, &widths, run);
        for face in 0..mesh.faces().len() {
            rebuild.copy_face(face, |corner| points[corner]);
        }
        let strip_ends = cuts.add_strips(&mut rebuild, &points, self.segments);
        cuts.add_caps(&mut rebuild, strip_ends, self.segments);
        Ok(rebuild.finish()?.into())
    }
}

/// The edges of a welded mesh that are bevelled.
struct Cuts<'a> {
    mesh: &'a Mesh,
    adjacency: Adjacency<'a>,
    normals: Vec<Vec3>,
    /// For the edge of each corner.
    is_cut: Vec<bool>,
    /// How many of them meet at each point.
    meeting: Vec<u32>,
}

impl<'a> Cuts<'a> {
    /// The edges between chosen points whose two faces meet at more than that angle.
    fn new(mesh: &'a Mesh, is_chosen: impl Fn(usize) -> bool, degrees: f64) -> Self {
        let adjacency = mesh.adjacency();
        let normals = face_normals(mesh);
        let threshold = sharpness_threshold(degrees);
        let mut is_cut = vec![false; mesh.count(Domain::Corner)];
        let mut meeting = vec![0; mesh.positions().len()];
        for (corner, is_cut) in is_cut.iter_mut().enumerate() {
            let Some(twin) = adjacency.twin(corner) else { continue };
            let [own, other] = [corner, twin].map(|corner| adjacency.face_of(corner));
            let [from, to] = [corner, twin].map(|corner| adjacency.point(corner) as usize);
            *is_cut = own != other && normals[own].dot(normals[other]) < threshold && is_chosen(from) && is_chosen(to);
            meeting[from] += u32::from(*is_cut);
        }
        Self { mesh, adjacency, normals, is_cut, meeting }
    }

    fn position(&self, corner: usize) -> Vec3 {
        self.mesh.positions()[self.adjacency.point(corner) as usize]
    }

    /// Of the corner's face.
    fn normal(&self, corner: usize) -> Vec3 {
        self.normals[self.adjacency.face_of(corner)]
    }

    fn meeting_at(&self, corner: usize) -> u32 {
        self.meeting[self.adjacency.point(corner) as usize]
    }
}
