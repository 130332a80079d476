//! Thinning points out to a least distance: in order of precedence, each stays unless one that has stayed is within it.
//!
//! That needs no sort. In each round, the points that no undecided neighbour comes before stay, and their neighbours
//! go. With random precedences, a few rounds decide all.

use super::Spaced;
use super::near_pairs::near_pairs;
use crate::radix::order_by;
use glam::Vec3;
use nestwire_graph::parallel::for_each;
use std::hint::select_unpredictable;

/// Whether each point stays. The least precedence comes first, and of equal ones the earlier point.
pub fn thinned(positions: &[Vec3], distance: f32, precedences: &[u32]) -> Vec<bool> {
    let Some(mut batches) = near_pairs(positions, distance) else {
        return thinned_one_at_a_time(positions, distance, precedences);
    };
    // From here on, each pair has the point that comes later first.
    for_each(batches.iter_mut(), |pairs| {
        for pair in pairs {
            let (higher, lower) = *pair;
            let is_reversed = precedences[higher as usize] < precedences[lower as usize];
            *pair = select_unpredictable(is_reversed, (lower, higher), (higher, lower));
        }
    });
    let mut stays = vec![true; positions.len()];
    let mut waits = vec![false; positions.len()];
    while !batches.is_empty() {
        batches.iter().flatten().for_each(|&(later, _)| waits[later as usize] = true);
        batches.iter().flatten().for_each(|&(later, earlier)| stays[later as usize] &= waits[earlier as usize]);
        for_each(batches.iter_mut(), |pairs| keep_undecided(pairs, &stays));
        batches.retain(|pairs| !pairs.is_empty());
        waits.fill(false);
    }
    stays
}

/// Without a branch, which would be mispredicted.
fn keep_undecided(pairs: &mut Vec<(u32, u32)>, stays: &[bool]) {
    let mut kept = 0;
    for at in 0..pairs.len() {
        let (later, earlier) = pairs[at];
        pairs[kept] = (later, earlier);
        kept += usize::from(stays[later as usize] & stays[earlier as usize]);
    }
    pairs.truncate(kept);
}

fn thinned_one_at_a_time(positions: &[Vec3], distance: f32, precedences: &[u32]) -> Vec<bool> {
    let mut spaced = Spaced::new(distance);
    let mut stays = vec![false; positions.len()];
    for point in order_by(positions.len(), |point| precedences[point]) {
        stays[point as usize] = spaced.join(positions[point as usize], point) == point;
    }
    stays
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::chance;

    #[test]
    fn rounds_keep_the_points_that_one_at_a_time_does() {
        let positions = Vec::from_iter((0..9000).map(|own| Vec3::new(chance(1, own, 0), chance(1, own, 1), 0.0)));
        // With few different precedences, many are equal.
        for (distance, different) in [(0.0, 1e6), (0.004, 1e6), (0.012, 1e6), (0.012, 3.0), (0.012, 1.0), (0.3, 1e6)] {
            let precedences = Vec::from_iter((0..9000).map(|own| (chance(1, own, 2) * different) as u32));
            let expected = thinned_one_at_a_time(&positions, distance, &precedences);
            assert!(thinned(&positions, distance, &precedences) == expected, "{distance} with {different}");
        }
    }
}
