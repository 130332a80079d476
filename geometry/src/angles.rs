//! The normal of a face and the angles at its corners. Triangles and quads are worked out many at a time.

use crate::quads::{Quads, RUN};
use crate::{Mesh, area_vector};
use glam::{BVec3, DVec3, Vec3};
use multiversion::multiversion;
use std::f32::consts::{FRAC_PI_2, PI};

/// For each face of a run.
struct Measures {
    normals: [[f32; RUN]; 3],
    angles: [[f32; RUN]; 4],
}

/// Calls `visit` with each face, its unit normal, and the radians between the sides at each of its corners.
///
/// A face without an area has the normal `otherwise`, and a side without a length makes a right angle.
#[inline(always)]
pub fn visit_angles(mesh: &Mesh, faces: &[u32], otherwise: DVec3, mut visit: impl FnMut(usize, Vec3, &[f32])) {
    let mut quads = Quads::new();
    let mut measures = Measures { normals: [[0.0; RUN]; 3], angles: [[0.0; RUN]; 4] };
    for run in faces.chunks(RUN) {
        quads.gather(mesh, run.iter().map(|&face| face as usize));
        measure(&quads, otherwise, &mut measures);
        let Measures { normals: [x, y, z], angles: [a, b, c, d] } = &measures;
        for (at, &face) in (0..RUN).zip(run) {
            let face = face as usize;
            let normal = Vec3::new(x[at], y[at], z[at]);
            match quads.sides(at) {
                3 => visit(face, normal, &[a[at], b[at], c[at]]),
                4 => visit(face, normal, &[a[at], b[at], c[at], d[at]]),
                _ => {
                    let (normal, angles) = of_ngon(mesh.positions(), mesh.faces().get(face), otherwise);
                    visit(face, normal, &angles);
                }
            }
        }
    }
}

fn of_ngon(positions: &[Vec3], points: &[u32], otherwise: DVec3) -> (Vec3, Vec<f32>) {
    let side = |from: u32, to: u32| unit(positions[to as usize] - positions[from as usize]);
    let mut coming = side(points[points.len() - 1], points[0]);
    let mut angles = Vec::with_capacity(points.len());
    for (&from, &to) in points.iter().zip(points[1..].iter().chain(points)) {
        let going = side(from, to);
        angles.push(angle_between(coming, going));
        coming = going;
    }
    (area_vector(positions, points).normalize_or(otherwise).as_vec3(), angles)
}

#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2"))]
fn measure(quads: &Quads, otherwise: DVec3, measures: &mut Measures) {
    for at in 0..quads.len() {
        let [a, b, c, d] = quads.corners(at);
        // Step for step as in `area_vector`, so that both give the same bits.
        let from_a = |corner: Vec3| corner.as_dvec3() - a.as_dvec3();
        let area = DVec3::ZERO + from_a(b).cross(from_a(c)) + from_a(c).cross(from_a(d));
        let [x, y, z] = &mut measures.normals;
        [x[at], y[at], z[at]] = area.normalize_or(otherwise).as_vec3().to_array();

        let sides = [unit(b - a), unit(c - b), unit(d - c), unit(a - d)];
        let closing = Vec3::select(BVec3::splat(quads.sides(at) == 3), sides[2], sides[3]);
        measures.angles[0][at] = angle_between(closing, sides[0]);
        measures.angles[1][at] = angle_between(sides[0], sides[1]);
        measures.angles[2][at] = angle_between(sides[1], sides[2]);
        measures.angles[3][at] = angle_between(sides[2], sides[3]);
    }
}

#[inline(always)]
fn unit(side: Vec3) -> Vec3 {
    let scale = side.length_recip();
    let is_usable = (scale > 0.0) & (scale < f32::INFINITY);
    Vec3::select(BVec3::splat(is_usable), side * scale, Vec3::ZERO)
}

/// At the corner that one unit side comes to, and another leaves.
#[inline(always)]
fn angle_between(coming: Vec3, going: Vec3) -> f32 {
    arccosine(-coming.dot(going))
}

/// Within single precision, and with the same bits on every machine.
#[inline(always)]
fn arccosine(cosine: f32) -> f32 {
    /// A Chebyshev fit of acos(x) / √(1 − x) from 0 to 1, with the highest power first.
    const FIT: [f32; 8] = [
        -0.001_237_004_9,
        0.006_580_885,
        -0.016_965_471,
        0.030_808_253,
        -0.050_145_026,
        0.088_974_1,
        -0.214_598_49,
        FRAC_PI_2,
    ];
    let size = cosine.abs().min(1.0);
    let acute = FIT[1..].iter().fold(FIT[0], |sum, &term| sum * size + term) * (1.0 - size).sqrt();
    if cosine < 0.0 { PI - acute } else { acute }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_corner_of_any_polygon_has_the_angle_between_its_sides() {
        let place =
            |at: u32, count: u32| Vec3::new((at as f32 * 2.1).sin(), at as f32 * 0.3, (at * count) as f32 % 5.0);
        // Enough of them for several runs, of which the last is not full.
        let mut positions = Vec::new();
        let mut faces = crate::IndexLists::default();
        for count in (3..8_u32).cycle().take(3 * RUN - 1) {
            faces.push((positions.len() as u32..).take(count as usize));
            positions.extend((0..count).map(|at| place(at, count)));
        }
        let mesh = Mesh::new(positions, faces).unwrap();
        let mut seen = 0;
        visit_angles(&mesh, &Vec::from_iter(0..mesh.faces().len() as u32), DVec3::Y, |face, normal, angles| {
            let points = mesh.faces().get(face);
            let count = points.len() as u32;
            assert_eq!(normal, area_vector(mesh.positions(), points).normalize().as_vec3());
            for (corner, &angle) in (0..).zip(angles) {
                let side = |step: u32| (place((corner + step) % count, count) - place(corner, count)).as_dvec3();
                assert!((f64::from(angle) - side(1).angle_between(side(count - 1))).abs() < 1e-5);
                seen += 1;
            }
        });
        assert_eq!(seen, mesh.faces().corners().len());
    }
}
