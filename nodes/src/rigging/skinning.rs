//! Linear blend and dual-quaternion skinning. Weights are kept for blocks of points, which vector instructions blend.
//!
//! Guarantee: each point's weights are normalised, a point without any stays, and linked points move together.

use crate::rigging::blend::{BLOCK, Term, blend_blocks};
use glam::{Affine3A, DAffine3, DMat3, DQuat, DVec3, Vec3, Vec3A};
use nestwire_graph::parallel::in_batches;
use nestwire_graph::placement::normal_matrix;
use nestwire_graph::{Attribute, Domain, Mesh, Result, choice};
use rayon::prelude::*;
use std::ops::Range;

choice! {
    pub enum Blending { Linear, DualQuaternion }
}

/// For each block of points, the groups that any of them is in, and each one's share. One more group has those in none.
pub struct Influences {
    ends: Vec<u32>,
    terms: Vec<Term>,
}

impl Influences {
    pub fn new(groups: &[Option<Attribute>], points: usize) -> Self {
        let mut weights = Vec::new();
        let mut sums = vec![0.0; points];
        for (joint, group) in (0..).zip(groups) {
            for (point, weight) in group.iter().flat_map(Attribute::nonzero).filter(|(_, weight)| *weight > 0.0) {
                weights.push((joint, point as usize, f64::from(weight)));
                sums[point as usize] += f64::from(weight);
            }
        }
        let weighted = weights.into_iter().map(|(joint, point, weight)| (joint, point, weight / sums[point]));
        let unweighted = (0..points).filter(|&point| sums[point] == 0.0).map(|point| (groups.len() as u32, point, 1.0));

        let mut blocks = vec![Vec::<Term>::new(); points.div_ceil(BLOCK)];
        for (joint, point, share) in weighted.chain(unweighted) {
            let block = &mut blocks[point / BLOCK];
            if block.last().is_none_or(|(last, _)| *last != joint) {
                block.push((joint, [0.0; BLOCK]));
            }
            let last = block.len() - 1;
            block[last].1[point % BLOCK] = share as f32;
        }
        let mut influences = Self { ends: Vec::new(), terms: Vec::new() };
        for block in blocks {
            influences.terms.extend(block);
            influences.ends.push(influences.terms.len() as u32);
        }
        influences
    }

    #[inline(always)]
    fn of_block(&self, block: usize) -> &[Term] {
        &self.terms[block.checked_sub(1).map_or(0, |before| self.ends[before]) as usize..self.ends[block] as usize]
    }

    /// The groups of one point, with shares that add up to 1.
    pub fn of_point(&self, point: usize) -> impl Iterator<Item = (usize, f32)> + Clone {
        let shares =
            self.of_block(point / BLOCK).iter().map(move |(joint, shares)| (*joint as usize, shares[point % BLOCK]));
        shares.filter(|(_, share)| *share > 0.0)
    }

    /// Those of some points, the first of which starts a block.
    fn blend(&self, matrices: &[[f32; 12]], vectors: &[Vec3], points: Range<usize>, blended: &mut [Vec3]) {
        let block = points.start / BLOCK;
        let first = block.checked_sub(1).map_or(0, |before| self.ends[before]);
        blend_blocks(&self.terms, first, &self.ends[block..], matrices, &vectors[points], blended);
    }
}

/// A bone's matrix, and the same as a stretch followed by a rigid motion.
struct Joint {
    matrix: DAffine3,
    stretch: DMat3,
    real: DQuat,
    dual: DQuat,
}

/// The matrices of the groups, and then the identity for points that are in none.
pub struct Pose {
    joints: Vec<Joint>,
    blending: Blending,
}

impl Pose {
    pub fn new(matrices: &[Option<DAffine3>], blending: Blending) -> Self {
        let joint = |matrix: DAffine3| {
            let x = matrix.x_axis.normalize_or(DVec3::X);
            let y = matrix.y_axis.reject_from_normalized(x).try_normalize().unwrap_or(x.any_orthonormal_vector());
            let turn = DMat3::from_cols(x, y, x.cross(y));
            let real = DQuat::from_mat3(&turn).normalize();
            Joint {
                matrix,
                stretch: turn.transpose() * matrix.matrix3,
                real,
                dual: DQuat::from_vec4(matrix.translation.extend(0.0)) * real * 0.5,
            }
        };
        Self {
            joints: matrices.iter().chain(&[None]).map(|matrix| joint(matrix.unwrap_or_default())).collect(),
            blending,
        }
    }

    pub fn matrix_at(&self, influences: &Influences, point: usize) -> DAffine3 {
        let terms = influences.of_point(point).map(|(joint, share)| (&self.joints[joint], f64::from(share)));
        let linear = || {
            let matrix3 = terms.clone().map(|(joint, share)| joint.matrix.matrix3 * share).sum();
            DAffine3::from_mat3_translation(
                matrix3,
                terms.clone().map(|(joint, share)| joint.matrix.translation * share).sum(),
            )
        };
        if self.blending == Blending::Linear {
            return linear();
        }
        let Some((heaviest, _)) = terms.clone().max_by(|a, b| a.1.total_cmp(&b.1)) else { return linear() };
        // Each of two opposite quaternions is the same turn; the one nearer to the main bone's is blended.
        let signed = terms.clone().map(|(joint, share)| (joint, share.copysign(joint.real.dot(heaviest.real))));
        let real: DQuat = signed.clone().map(|(joint, share)| joint.real * share).sum();
        let dual = signed.map(|(joint, share)| joint.dual * share).sum::<DQuat>() / real.length();
        let real = real / real.length();
        let stretch: DMat3 = terms.map(|(joint, share)| joint.stretch * share).sum();
        DAffine3::from_mat3_translation(DMat3::from_quat(real) * stretch, (dual * real.conjugate()).xyz() * 2.0)
    }

    /// Stored normals and tangents follow.
    pub fn deform(&self, mesh: &Mesh, influences: &Influences) -> Result<Mesh> {
        let matrices = std::cell::LazyCell::new(|| {
            let each = (0..mesh.positions().len()).into_par_iter().with_min_len(2048);
            Vec::from_par_iter(each.map(|point| self.matrix_at(influences, point).as_affine3a()))
        });
        let narrow = |of: fn(&DAffine3) -> DAffine3| {
            Vec::from_iter(self.joints.iter().map(|joint| of(&joint.matrix).as_affine3a().to_cols_array()))
        };
        let is_linear = self.blending == Blending::Linear;
        let mut posed = if is_linear {
            let matrices = narrow(|matrix| *matrix);
            mesh.deformed_in_batches(&|points, placed| influences.blend(&matrices, mesh.positions(), points, placed))?
        } else {
            let matrices = &*matrices;
            mesh.deformed(|point, position| matrices[point].transform_point3(position))?
        };
        for (name, width) in [(Attribute::NORMAL, 3), (Attribute::TANGENT, 4)] {
            let Some(stored) = mesh.attribute(name, width) else { continue };
            let carried = if self.blends_normals(stored) {
                let turns = narrow(|matrix| DAffine3::from_mat3(turn_of(matrix)));
                let mut numbers = vec![0.0; stored.numbers().len()];
                in_batches(bytemuck::cast_slice_mut(&mut numbers), |points, normals: &mut [Vec3]| {
                    influences.blend(&turns, bytemuck::cast_slice(stored.numbers()), points, normals);
                    normals.iter_mut().for_each(|normal| *normal = normal.normalize_or(Vec3::Y));
                });
                Attribute::new(Domain::Point, 3, numbers)
            } else {
                carry(mesh, stored, &matrices)
            };
            posed.set_attribute(name, carried)?;
        }
        Ok(posed)
    }

    /// The mesh at rest that [`Self::deform`] takes to `posed`. Fails where the bones press a point flat.
    pub fn undeform(&self, posed: &Mesh, influences: &Influences) -> Result<Mesh> {
        let points = || (0..posed.positions().len()).into_par_iter().with_min_len(2048);
        let inverses = Vec::from_par_iter(points().map(|point| self.matrix_at(influences, point).inverse()));
        let mut rest =
            posed.deformed(|point, position| inverses[point].transform_point3(position.as_dvec3()).as_vec3())?;
        let inverses = Vec::from_iter(inverses.iter().map(DAffine3::as_affine3a));
        for (name, width) in [(Attribute::NORMAL, 3), (Attribute::TANGENT, 4)] {
            let Some(stored) = posed.attribute(name, width) else { continue };
            let carried = if self.blends_normals(stored) {
                let normals: &[Vec3] = bytemuck::cast_slice(stored.numbers());
                let turned_back = |point: usize| {
                    let turn = |(joint, share): (usize, f32)| turn_of(&self.joints[joint].matrix) * f64::from(share);
                    let blended: DMat3 = influences.of_point(point).map(turn).sum();
                    (blended.inverse() * normals[point].as_dvec3()).as_vec3().normalize_or(Vec3::Y)
                };
                Attribute::new(Domain::Point, 3, bytemuck::cast_vec(Vec::from_par_iter(points().map(turned_back))))
            } else {
                carry(posed, stored, &inverses)
            };
            rest.set_attribute(name, carried)?;
        }
        Ok(rest)
    }

    /// Whether these are normals that can be blended as positions are.
    fn blends_normals(&self, stored: &Attribute) -> bool {
        self.blending == Blending::Linear && (stored.domain(), stored.width()) == (Domain::Point, 3)
    }
}

/// What a bone does to normals, at unit size: one that is scaled counts no more than its weight.
fn turn_of(bone: &DAffine3) -> DMat3 {
    let matrix = normal_matrix(bone);
    matrix / (matrix.x_axis.length() + matrix.y_axis.length() + matrix.z_axis.length()).max(f64::MIN_POSITIVE)
}

/// Normals, or tangents with their handedness, by the matrix of each point.
fn carry(mesh: &Mesh, stored: &Attribute, matrices: &[Affine3A]) -> Attribute {
    let domain = if stored.domain() == Domain::Point { Domain::Point } else { Domain::Corner };
    let mut numbers = mesh.converted(stored, domain).numbers().to_vec();
    numbers.par_chunks_mut(stored.width()).enumerate().with_min_len(4096).for_each(|(element, value)| {
        let matrix = matrices[if domain == Domain::Point { element } else { mesh.faces().corners()[element] as usize }];
        let turn =
            if value.len() == 3 { normal_matrix(&matrix.as_daffine3()).as_mat3().into() } else { matrix.matrix3 };
        (turn * Vec3A::from_slice(value)).normalize_or(Vec3A::Y).write_to_slice(value);
    });
    let carried = Attribute::new(domain, stored.width(), numbers);
    match stored.on_strokes() {
        Some(strokes) if domain == Domain::Corner => carried.with_strokes(carry(mesh, strokes, matrices)),
        _ => carried,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::chance;

    #[test]
    fn blocks_give_the_bits_of_points_taken_one_by_one() {
        let random = |index: usize, purpose: usize| chance(1, index as u32, purpose as u32) - 0.3;
        let groups = [0, 1, 2]
            .map(|group| Some(Attribute::new(Domain::Point, 1, (0..100).map(|point| random(point, group)).collect())));
        let matrices = [3, 4, 5, 6].map(|joint| std::array::from_fn(|at| random(at, joint)));
        let points = Vec::from_iter((0..100).map(|point| Vec3::from([7, 8, 9].map(|axis| random(point, axis)))));
        let influences = Influences::new(&groups, 100);
        let mut blended = [Vec3::ZERO; 100];
        influences.blend(&matrices, &points, 0..100, &mut blended);
        for (point, blended) in blended.into_iter().enumerate() {
            let column =
                |joint: usize, index: usize| Vec3::from_slice(&std::hint::black_box(matrices[joint])[3 * index..]);
            let moved = |joint| {
                column(joint, 0) * points[point].x
                    + column(joint, 1) * points[point].y
                    + column(joint, 2) * points[point].z
                    + column(joint, 3)
            };
            assert_eq!(blended, influences.of_point(point).map(|(joint, share)| share * moved(joint)).sum::<Vec3>());
        }
    }
}
