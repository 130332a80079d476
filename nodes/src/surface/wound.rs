//! How triangles are wound: which run against their neighbours, and where they leave holes.

use glam::Vec3;
use nestwire_graph::geometry::position_bits;
use rustc_hash::{FxHashMap, FxHashSet};

/// Triangles over points.
pub struct Wound(pub Vec<[u32; 3]>);

impl Wound {
    pub fn join(&mut self, leaders: &[u32]) {
        self.0.as_flattened_mut().iter_mut().for_each(|point| *point = leaders[*point as usize]);
    }

    /// The sides of the triangles, edge by edge. Each is its ends in order, whether it runs so, and its triangle.
    pub(super) fn sides(&self) -> Vec<([u32; 2], bool, u32)> {
        let mut sides = Vec::with_capacity(3 * self.0.len());
        for (&[a, b, c], triangle) in self.0.iter().zip(0..).filter(|([a, b, c], _)| a != b && b != c && c != a) {
            sides
                .extend([[a, b], [b, c], [c, a]].map(|[from, to]| ([from.min(to), from.max(to)], from < to, triangle)));
        }
        sides.sort_unstable();
        sides
    }

    /// The sides that no other runs back along, each with a triangle there.
    pub fn rim(&self) -> Vec<([u32; 2], u32)> {
        let mut rim = Vec::new();
        for edge in self.sides().chunk_by(|a, b| a.0 == b.0) {
            let ([low, high], _, triangle) = edge[0];
            let forward = edge.iter().filter(|side| side.1).count();
            let backward = edge.len() - forward;
            let ends = if forward > backward { [low, high] } else { [high, low] };
            rim.extend(std::iter::repeat_n((ends, triangle), forward.abs_diff(backward)));
        }
        rim
    }

    /// Turns each triangle that is wound against the most of those that it is connected with.
    pub fn wind_alike(&mut self) {
        let mut neighbours = vec![Vec::new(); self.0.len()];
        for edge in self.sides().chunk_by(|a, b| a.0 == b.0) {
            if let [(_, first_way, first), (_, second_way, second)] = *edge {
                neighbours[first as usize].push((second as usize, first_way == second_way));
                neighbours[second as usize].push((first as usize, first_way == second_way));
            }
        }
        let mut is_reached = vec![false; self.0.len()];
        for seed in 0..self.0.len() {
            if std::mem::replace(&mut is_reached[seed], true) {
                continue;
            }
            let mut part = vec![(seed, false)];
            let mut visited = 0;
            while let Some(&(triangle, is_against_seed)) = part.get(visited) {
                visited += 1;
                let new =
                    neighbours[triangle].iter().filter(|(other, _)| !std::mem::replace(&mut is_reached[*other], true));
                part.extend(new.map(|&(other, differs)| (other, is_against_seed != differs)));
            }
            let are_most_against = 2 * part.iter().filter(|(_, is_against)| *is_against).count() > part.len();
            for (triangle, _) in part.into_iter().filter(|(_, is_against)| *is_against != are_most_against) {
                self.0[triangle].swap(1, 2);
            }
        }
    }
}

/// The points around each hole, as a plug runs along them, and a triangle beside it. None has a point twice.
pub fn holes(rim: Vec<([u32; 2], u32)>) -> Vec<(Vec<u32>, u32)> {
    let mut onward = FxHashMap::<u32, Vec<(u32, u32)>>::default();
    for &([from, to], triangle) in &rim {
        onward.entry(to).or_default().push((from, triangle));
    }
    let mut holes = Vec::new();
    for ([start, _], _) in rim {
        let mut path = vec![start];
        let mut steps = FxHashMap::from_iter([(start, 0)]);
        while let Some((next, triangle)) = onward.get_mut(&path[path.len() - 1]).and_then(Vec::pop) {
            if let Some(&step) = steps.get(&next) {
                let hole = path.split_off(step);
                hole.iter().for_each(|point| _ = steps.remove(point));
                holes.push((hole, triangle));
            }
            steps.insert(next, path.len());
            path.push(next);
        }
    }
    holes
}

/// A rim as it is once points in one place count as one, which closes the cracks between parts that only meet.
pub fn without_cracks(rim: Vec<([u32; 2], u32)>, positions: &[Vec3]) -> Vec<([u32; 2], u32)> {
    let mut firsts = FxHashMap::default();
    let mut first_at = |point: u32| *firsts.entry(position_bits(positions[point as usize])).or_insert(point);
    let mut joined = Vec::from_iter(rim.into_iter().map(|(ends, beside)| (ends.map(&mut first_at), beside)));
    let sides = FxHashSet::from_iter(joined.iter().map(|(ends, _)| *ends));
    joined.retain(|([from, to], _)| !sides.contains(&[*to, *from]));
    joined
}

/// The triangles from the first of some points to all the others.
pub fn fan(points: &[u32]) -> impl Iterator<Item = [u32; 3]> {
    points[1..].array_windows().map(|&[b, c]| [points[0], b, c])
}
