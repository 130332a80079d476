//! Normals of faces, points and corners.
//!
//! Around a point, each face counts by its angle there, so that a normal does not depend on how the surface is cut into
//! faces. Linked points count as one.

use crate::angles::visit_angles;
use crate::parallel::{BATCH, concat, filled, for_each, in_batches, map_batches};
use crate::topology::Buckets;
use crate::{Attribute, Domain, Mesh};
use glam::{DVec3, Vec3};

/// The cosine of the angle above which an edge stays sharp: 40 degrees.
const SHARP: f32 = 0.766;
/// Around a point with more faces than this, comparing each with each would take too long.
const MOST_FACES_SMOOTHED: usize = 512;

/// Twice the area of a polygon, along its normal. Holds for concave polygons too.
#[inline(always)]
pub fn area_vector(positions: &[Vec3], face: &[u32]) -> DVec3 {
    let first = positions[face[0] as usize].as_dvec3();
    let from_first = |point: u32| positions[point as usize].as_dvec3() - first;
    let fanned = |from: u32, to: u32| from_first(from).cross(from_first(to));
    match *face {
        [_, b, c] => DVec3::ZERO + fanned(b, c),
        [_, b, c, d] => DVec3::ZERO + fanned(b, c) + fanned(c, d),
        _ => fan_area(positions, face),
    }
}

fn fan_area(positions: &[Vec3], face: &[u32]) -> DVec3 {
    let from_first = |point: u32| positions[point as usize].as_dvec3() - positions[face[0] as usize].as_dvec3();
    face[1..].array_windows().map(|&[from, to]| from_first(from).cross(from_first(to))).sum()
}

/// The unit normal of a face, or `otherwise` if it has no area.
#[inline(always)]
fn normal_of(mesh: &Mesh, face: usize, otherwise: DVec3) -> Vec3 {
    area_vector(mesh.positions(), mesh.faces().get(face)).normalize_or(otherwise).as_vec3()
}

/// A unit normal for each face, or zero for one without an area.
pub fn face_normals(mesh: &Mesh) -> Vec<Vec3> {
    filled(mesh.faces().len(), |face| normal_of(mesh, face, DVec3::ZERO))
}

/// A unit normal for each corner: the stored ones, or else smooth across shallow edges and sharp at the others.
pub fn corner_normals(mesh: &Mesh) -> Vec<Vec3> {
    let faces = mesh.faces();
    match mesh.attribute(Attribute::NORMAL, 3) {
        Some(stored) => faces.per_corner(|face, normals| {
            for (normal, corner) in normals.iter_mut().zip(faces.range(face)) {
                let own = Vec3::from_slice(stored.at_corner(corner, faces.corners()[corner] as usize, face));
                *normal = own.try_normalize().unwrap_or_else(|| normal_of(mesh, face, DVec3::Y));
            }
        }),
        None if mesh.is_faceted() => faces.per_corner(|face, normals| normals.fill(normal_of(mesh, face, DVec3::Y))),
        None => normals_by_angle(mesh, SHARP),
    }
}

/// A unit normal for each corner, smooth across the edges whose angle has a cosine above `sharp`.
pub fn normals_by_angle(mesh: &Mesh, sharp: f32) -> Vec<Vec3> {
    let SplitNormals { on_points, on_corners } = SplitNormals::by_angle(mesh, sharp);
    let points = mesh.faces().corners();
    let mut normals = filled(points.len(), |corner| on_points[mesh.leader(points[corner]) as usize]);
    for (corner, normal) in on_corners {
        normals[corner as usize] = normal;
    }
    normals
}

/// The normals of all corners, in the few numbers that a mostly smooth surface needs.
pub struct SplitNormals {
    /// For each leading point, the normal that its corners share.
    pub on_points: Vec<Vec3>,
    /// The corners that have another, in the order of their points.
    pub on_corners: Vec<(u32, Vec3)>,
}

/// A corner at a point that may have a sharp edge.
#[derive(Clone, Copy, Default)]
struct RoughCorner {
    corner: u32,
    normal: Vec3,
    angle: f32,
}

/// The faces around a point so far.
#[derive(Clone, Copy, Default)]
struct Fan {
    /// Of their normals, each times its angle.
    sum: Vec3,
    spread: Spread,
}

/// The box around some unit vectors, in bytes: the greatest of each axis, and then the complement of the least.
#[derive(Clone, Copy, Default, PartialEq)]
struct Spread([u8; 8]);

impl Spread {
    const STEPS_IN_A_UNIT: f32 = 126.0;

    #[inline(always)]
    fn of(unit: Vec3) -> Self {
        /// Adding this leaves a rounded number in the low bits, from the middle of a byte.
        const ROUNDER: f32 = ((1 << 23) + 128) as f32;
        let byte = |number: f32| (number * Self::STEPS_IN_A_UNIT + ROUNDER).to_bits() as u8;
        let highs = u32::from_le_bytes([byte(unit.x), byte(unit.y), byte(unit.z), 0]);
        Self((u64::from(highs) | u64::from(!highs) << 32).to_le_bytes())
    }

    #[inline(always)]
    fn unite(&mut self, other: Self) {
        self.0 = std::array::from_fn(|at| self.0[at].max(other.0[at]));
    }

    /// It is never too short.
    #[inline]
    fn diagonal(self) -> Vec3 {
        let steps = |axis: usize| f32::from(self.0[axis]) - f32::from(!self.0[4 + axis]) + 1.0;
        Vec3::new(steps(0), steps(1), steps(2)) / Self::STEPS_IN_A_UNIT
    }
}

impl SplitNormals {
    /// Those of a smooth mesh that has none stored.
    pub fn of(mesh: &Mesh) -> Self {
        Self::by_angle(mesh, SHARP)
    }

    fn by_angle(mesh: &Mesh, sharp: f32) -> Self {
        let fans = mesh.onto_points_in_runs(Fan::default(), |fans, faces| {
            visit_angles(
                mesh,
                faces,
                DVec3::Y,
                #[inline(always)]
                |face, normal, angles| {
                    let spread = Spread::of(normal);
                    for (&angle, &point) in angles.iter().zip(mesh.faces().get(face)) {
                        if let Some(fan) = fans.get_mut(point) {
                            fan.sum += normal * angle;
                            fan.spread.unite(spread);
                        }
                    }
                },
            );
        });
        let shared = |point: usize| {
            let Fan { sum, spread } = fans[point];
            if spread == Spread::default() {
                Vec3::Y
            } else if are_all_shallow(spread.diagonal(), sharp) {
                sum.normalize_or_zero()
            } else {
                Vec3::ZERO
            }
        };
        let mut normals = Self { on_points: filled(fans.len(), shared), on_corners: Vec::new() };
        if crate::first_flagged(&normals.on_points, |normal| *normal == Vec3::ZERO).is_some() {
            normals.split_rough_points(mesh, sharp);
        }
        normals
    }

    /// For the points that have no normal yet, each corner takes those of the faces that it meets at a shallow angle.
    fn split_rough_points(&mut self, mesh: &Mesh, sharp: f32) {
        let rough = rough_corners(mesh, |point| self.on_points[point as usize] == Vec3::ZERO);
        let corners_at = Buckets::new(self.on_points.len(), rough.iter().copied());
        let mut others = vec![Vec::new(); self.on_points.len().div_ceil(BATCH)];
        for_each(self.on_points.chunks_mut(BATCH).zip(&mut others).enumerate(), |(batch, (shared, others))| {
            for (shared, point) in shared.iter_mut().zip((batch * BATCH) as u32..) {
                let around = corners_at.get(point);
                if around.len() > MOST_FACES_SMOOTHED
                    && let Some(normal) = shared_by_all(around, sharp)
                {
                    *shared = normal;
                    continue;
                }
                for own in around {
                    let normal = if around.len() > MOST_FACES_SMOOTHED { own.normal } else { own.among(around, sharp) };
                    if *shared == Vec3::ZERO {
                        *shared = normal;
                    } else if *shared != normal {
                        others.push((own.corner, normal));
                    }
                }
            }
        });
        self.on_corners = concat(&others);
    }
}

/// No two normals are farther apart than the diagonal of the box around them, and that chord gives their cosine.
#[inline]
fn are_all_shallow(diagonal: Vec3, sharp: f32) -> bool {
    diagonal.length_squared() < 2.0 * (1.0 - sharp) - 1e-5
}

/// For a point that only the coarseness of its [`Spread`] may have made rough.
fn shared_by_all(around: &[RoughCorner], sharp: f32) -> Option<Vec3> {
    let normals = around.iter().map(|corner| corner.normal);
    if !are_all_shallow(normals.clone().reduce(Vec3::max)? - normals.reduce(Vec3::min)?, sharp) {
        return None;
    }
    around.iter().map(|corner| corner.normal * corner.angle).sum::<Vec3>().try_normalize()
}

impl RoughCorner {
    fn among(&self, around: &[Self], sharp: f32) -> Vec3 {
        let shallow = around.iter().filter(|other| other.normal.dot(self.normal) > sharp);
        shallow.map(|other| other.normal * other.angle).sum::<Vec3>().normalize_or(self.normal)
    }
}

/// Each with its leading point.
fn rough_corners(mesh: &Mesh, is_rough: impl Fn(u32) -> bool + Sync) -> Vec<(u32, RoughCorner)> {
    concat(&map_batches(mesh.faces().len(), |faces| {
        let has_rough = |&face: &u32| mesh.faces().get(face as usize).iter().any(|&point| is_rough(mesh.leader(point)));
        let faces = Vec::from_iter((faces.start as u32..faces.end as u32).filter(has_rough));
        let mut found = Vec::new();
        visit_angles(mesh, &faces, DVec3::Y, |face, normal, angles| {
            for (corner, &angle) in mesh.faces().range(face).zip(angles) {
                let leader = mesh.leader(mesh.faces().corners()[corner]);
                if is_rough(leader) {
                    found.push((leader, RoughCorner { corner: corner as u32, normal, angle }));
                }
            }
        });
        found
    }))
}

/// The stored ones, or else those of the faces around each point. Where there is neither, +Y.
pub(crate) fn point_normals(mesh: &Mesh) -> Vec<Vec3> {
    let mut sums = match mesh.attribute(Attribute::NORMAL, 3) {
        Some(stored) => stored_on_points(mesh, stored),
        None => sums_by_angle(mesh, |_, _, of_face| of_face),
    };
    for (follower, leader) in mesh.links() {
        sums[follower] = sums[leader];
    }
    in_batches(&mut sums, |_, sums| {
        for sum in sums {
            *sum = sum.normalize_or(Vec3::Y);
        }
    });
    sums
}

/// Where the faces around a point can have different ones, as at a hard edge, its leader gets the mean of them.
fn stored_on_points(mesh: &Mesh, stored: &Attribute) -> Vec<Vec3> {
    let mut normals: Vec<Vec3> = bytemuck::cast_slice(mesh.converted(stored, Domain::Point).numbers()).to_vec();
    let hard = if stored.domain() == Domain::Point {
        let unlike = mesh.links().filter(|&(follower, leader)| normals[follower] != normals[leader]);
        Vec::from_iter(unlike.map(|(_, leader)| leader))
    } else {
        Vec::from_iter(0..normals.len())
    };
    if hard.is_empty() {
        return normals;
    }
    let points = mesh.faces().corners();
    let stored_at = |face, corner| Vec3::from_slice(stored.at_corner(corner, points[corner] as usize, face));
    let means = sums_by_angle(mesh, |face, corner, _| stored_at(face, corner).normalize_or_zero());
    for leader in hard {
        normals[leader] = means[leader].normalize_or(normals[leader]);
    }
    normals
}

/// For each leader, the sum over its corners of their normals times their angles. `normal_at` gets a face, one of its
/// corners, and the face's own normal.
fn sums_by_angle(mesh: &Mesh, normal_at: impl Fn(usize, usize, Vec3) -> Vec3 + Sync) -> Vec<Vec3> {
    mesh.onto_points_in_runs(Vec3::ZERO, |sums, faces| {
        visit_angles(
            mesh,
            faces,
            DVec3::ZERO,
            #[inline(always)]
            |face, normal, angles| {
                let corners = mesh.faces().range(face).start..;
                for ((&angle, &point), corner) in angles.iter().zip(mesh.faces().get(face)).zip(corners) {
                    if let Some(sum) = sums.get_mut(point) {
                        *sum += normal_at(face, corner, normal) * angle;
                    }
                }
            },
        );
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_spread_is_never_less_than_the_box_around_its_vectors() {
        let unit = |number: u32| {
            Vec3::from(
                [1.3, 2.9, 7.1].map(|pace| (pace * number as f32).sin().round() + 0.3 * (number as f32 / pace).cos()),
            )
            .normalize()
        };
        for (a, b) in (0..500).map(|number| (unit(number), unit(3 * number))).chain([(Vec3::X, Vec3::NEG_X)]) {
            let mut spread = Spread::of(a);
            spread.unite(Spread::of(b));
            let excess = spread.diagonal() - (a - b).abs();
            assert!(excess.min_element() > -1e-6 && excess.max_element() < 0.02, "{a} {b}");
        }
    }

    #[test]
    fn the_tip_of_a_fine_and_shallow_cone_is_smooth() {
        let rim = (0..600).map(|point| (point as f32 * 0.6).to_radians()).map(|at| Vec3::new(at.sin(), 0.0, at.cos()));
        let faces = (0..600).map(|point| [600, point, (point + 1) % 600]).collect();
        let cone = Mesh::new(rim.chain([0.246 * Vec3::Y]).collect(), faces).unwrap();
        assert!(corner_normals(&cone).iter().step_by(3).all(|normal| normal.abs_diff_eq(Vec3::Y, 1e-4)));
    }
}
