//! Discrete curvature: the mean from the angles at a point's edges, and the Gaussian from what its corners lack of a
//! full turn. Both are divided by the area that belongs to the point.

use super::blur::{blurred, means};
use super::info::{dihedral_angles, face_areas, is_on_boundary, numbers, span};
use nestwire_graph::field::{Kernel, MakeField, Whole};
use nestwire_graph::{Domain, Mesh, Moment, Result, kind};
use std::f64::consts::TAU;

kind! {
    /// How a surface or a curve bends at each point.
    pub struct Curvature {
        /// On a surface, how many neighbours further it is measured over. A few hide uneven faces, as a Remesh makes.
        #[port(within(0, 1000))]
        spread: u32 = 0,
    } -> {
        /// One over the radius on a ball or a circle, and negative in a hollow.
        mean: f64,
        /// One over the square of the radius on a ball, negative on a saddle, and 0 on a tube and on a rim.
        gaussian: f64,
    }
}

impl MakeField for Curvature {
    fn kernel(self, _: &mut Moment) -> Result<Kernel<Self>> {
        Ok(Kernel::whole(Some(Domain::Point), move |whole| {
            let mesh = whole.mesh();
            let sums = self.spread_out(whole, sums(mesh))?;
            let own_sums = || (0..sums.len() as u32).map(|point| mesh.leader(point)).map(|at| (at, sums[at as usize]));
            let means = own_sums()
                .map(|(point, [area, bending, _])| if area == 0.0 { of_curve(mesh, point) } else { bending / area });
            let gaussians = own_sums().map(|(_, [area, _, defect])| if area == 0.0 { 0.0 } else { defect / area });
            Ok(vec![numbers(Domain::Point, means), numbers(Domain::Point, gaussians)])
        }))
    }
}

impl Curvature {
    /// The sums are blurred before they are divided, since the quotient is wild where the area is tiny.
    fn spread_out(&self, whole: &Whole, mut sums: Vec<[f32; 3]>) -> Result<Vec<[f32; 3]>> {
        if self.spread > 0 {
            let weights = vec![1.0; sums.len()];
            let blurred =
                blurred(sums.as_flattened(), 3, &means(whole.mesh(), Domain::Point, &weights), self.spread, whole)?;
            sums.as_flattened_mut().copy_from_slice(&blurred);
        }
        Ok(sums)
    }
}

/// For each leading point: its area, and the mean and the Gaussian curvature added up over that.
fn sums(mesh: &Mesh) -> Vec<[f32; 3]> {
    let angles = dihedral_angles(mesh);
    let of_point = |(point, area): (u32, f32)| {
        if area == 0.0 {
            return [0.0; 3];
        }
        let defect = if is_on_boundary(mesh, point) { 0.0 } else { angle_defect(mesh, point) };
        [area, bending(mesh, point, &angles) / 4.0, defect]
    };
    (0..).zip(point_areas(mesh)).map(of_point).collect()
}

fn bending(mesh: &Mesh, point: u32, angles: &[f32]) -> f32 {
    let adjacency = mesh.adjacency();
    let of_edge = |&edge: &u32| angles[edge as usize] * span(mesh, adjacency.edges()[edge as usize]).length();
    adjacency.edges_at(point).iter().map(of_edge).sum()
}

fn angle_defect(mesh: &Mesh, point: u32) -> f32 {
    let adjacency = mesh.adjacency();
    let angle = |&corner: &u32| {
        let ends = [adjacency.next(corner as usize), adjacency.previous(corner as usize)];
        let [a, b] = ends.map(|end| span(mesh, [point, adjacency.point(end)]).as_dvec3());
        a.cross(b).length().atan2(a.dot(b))
    };
    (TAU - adjacency.corners_at(point).iter().map(angle).sum::<f64>()) as f32
}

/// That of the circle through a point and its two neighbours.
fn of_curve(mesh: &Mesh, point: u32) -> f32 {
    let mut spans = mesh.adjacency().neighbours(point).map(|other| span(mesh, [point, other]));
    let (Some(a), Some(b), None) = (spans.next(), spans.next(), spans.next()) else { return 0.0 };
    let sides = a.length() * b.length() * a.distance(b);
    if sides > 0.0 { 2.0 * a.cross(b).length() / sides } else { 0.0 }
}

/// The area that belongs to each leading point. Together they are that of the mesh.
pub fn point_areas(mesh: &Mesh) -> Vec<f32> {
    let mut areas = vec![0.0; mesh.positions().len()];
    for (points, area) in mesh.faces().iter().zip(face_areas(mesh)) {
        let shares = <[u32; 3]>::try_from(points).ok().and_then(|triangle| voronoi_shares(mesh, triangle));
        for (corner, &point) in points.iter().enumerate() {
            let share = shares.map_or(1.0 / points.len() as f32, |shares| shares[corner]);
            areas[mesh.leader(point) as usize] += area * share;
        }
    }
    areas
}

/// The share of a triangle that is nearest to each corner. An obtuse corner gets a half, as Meyer and others have it.
fn voronoi_shares(mesh: &Mesh, points: [u32; 3]) -> Option<[f32; 3]> {
    let across =
        [0, 1, 2].map(|at| span(mesh, [points[(at + 1) % 3], points[(at + 2) % 3]]).as_dvec3().length_squared());
    let sum: f64 = across.iter().sum();
    // Those of the circumcentre.
    let weights = across.map(|own| own * (sum - 2.0 * own));
    let total: f64 = weights.iter().sum();
    if weights.iter().any(|&weight| weight < 0.0) {
        return Some(weights.map(|weight| if weight < 0.0 { 0.5 } else { 0.25 }));
    }
    (total > 0.0).then(|| weights.map(|weight| ((1.0 - weight / total) / 2.0) as f32))
}
