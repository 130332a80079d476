//! The inner loop of skinning: a few points through the weighted sum of a few matrices.

use glam::Vec3;
use multiversion::multiversion;
use multiversion::target::match_target;
use std::array::from_fn;

/// Neighbouring points mostly share their bones, so they are blended this many at a time.
pub const BLOCK: usize = 8;

/// The index of a matrix, and its share in each point.
pub type Term = (u32, [f32; BLOCK]);

/// Blends a run of blocks, the last of which may be short. The terms of each end at its entry in `ends`, and those of
/// the first start at `first`. Matrices are by columns.
#[multiversion(targets("x86_64+avx2"))]
pub fn blend_blocks(
    terms: &[Term],
    mut first: u32,
    ends: &[u32],
    matrices: &[[f32; 12]],
    vectors: &[Vec3],
    blended: &mut [Vec3],
) {
    let mut blend = |vectors: &[Vec3; BLOCK], block: usize| {
        let own = &terms[std::mem::replace(&mut first, ends[block]) as usize..ends[block] as usize];
        match_target! {
            "x86_64+avx2" => with_avx2(own, matrices, vectors),
            _ => plainly(own, matrices, vectors),
        }
    };
    let (whole, rest) = vectors.as_chunks::<BLOCK>();
    let (blended_whole, blended_rest) = blended.as_chunks_mut::<BLOCK>();
    for (block, (blended, vectors)) in blended_whole.iter_mut().zip(whole).enumerate() {
        *blended = blend(vectors, block);
    }
    if !rest.is_empty() {
        let padded = from_fn(|at| rest.get(at).copied().unwrap_or_default());
        blended_rest.copy_from_slice(&blend(&padded, whole.len())[..rest.len()]);
    }
}

fn plainly(terms: &[Term], matrices: &[[f32; 12]], vectors: &[Vec3; BLOCK]) -> [Vec3; BLOCK] {
    let [x, y, z]: [[f32; BLOCK]; 3] = from_fn(|axis| from_fn(|at| vectors[at][axis]));
    let mut sums = [[0.0; BLOCK]; 3];
    for (joint, shares) in terms {
        for (axis, sums) in sums.iter_mut().enumerate() {
            let [a, b, c, d] = from_fn(|column| matrices[*joint as usize][3 * column + axis]);
            *sums = from_fn(|at| sums[at] + shares[at] * (a * x[at] + b * y[at] + c * z[at] + d));
        }
    }
    from_fn(|at| Vec3::new(sums[0][at], sums[1][at], sums[2][at]))
}

/// Written out, because the compiler would part the axes one number at a time.
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
#[inline]
fn with_avx2(terms: &[Term], matrices: &[[f32; 12]], vectors: &[Vec3; BLOCK]) -> [Vec3; BLOCK] {
    use bytemuck::cast;
    use std::arch::x86_64::{
        __m256, _mm256_add_ps as add, _mm256_blend_ps as pick, _mm256_mul_ps as times,
        _mm256_permutevar8x32_ps as reorder, _mm256_set1_ps as all,
    };
    // Every third number of the three vectors stands in a lane of its own, so picking and reordering gathers an axis.
    let thirds = |a, b, c| pick::<0b0010_0100>(pick::<0b1001_0010>(a, b), c);
    let [a, b, c]: [__m256; 3] = cast(*vectors);
    let x = reorder(thirds(a, b, c), cast([0, 3, 6, 1, 4, 7, 2, 5]));
    let y = reorder(thirds(c, a, b), cast([1, 4, 7, 2, 5, 0, 3, 6]));
    let z = reorder(thirds(b, c, a), cast([2, 5, 0, 3, 6, 1, 4, 7]));
    let mut sums = [all(0.0); 3];
    for (joint, shares) in terms {
        for (axis, sum) in sums.iter_mut().enumerate() {
            let column = |at: usize| all(matrices[*joint as usize][3 * at + axis]);
            let moved = add(add(add(times(column(0), x), times(column(1), y)), times(column(2), z)), column(3));
            *sum = add(*sum, times(cast(*shares), moved));
        }
    }
    let x = reorder(sums[0], cast([0, 3, 6, 1, 4, 7, 2, 5]));
    let y = reorder(sums[1], cast([5, 0, 3, 6, 1, 4, 7, 2]));
    let z = reorder(sums[2], cast([2, 5, 0, 3, 6, 1, 4, 7]));
    cast([thirds(x, y, z), thirds(z, x, y), thirds(y, z, x)])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::chance;

    #[test]
    fn the_vector_path_gives_the_bits_of_the_plain_one() {
        let random = |index: usize, purpose: u32| chance(1, index as u32, purpose) - 0.3;
        let terms = [2, 0, 1].map(|joint| (joint, from_fn(|at| random(at, joint))));
        let matrices = [3, 4, 5].map(|joint| from_fn(|at| random(at, joint)));
        let points: [Vec3; BLOCK] = from_fn(|at| Vec3::from([6, 7, 8].map(|axis| random(at, axis))));
        let mut blended = [Vec3::ZERO; BLOCK];
        blend_blocks(&terms, 0, &[3], &matrices, &points, &mut blended);
        assert_eq!(blended, plainly(&terms, &matrices, &points));
    }
}
