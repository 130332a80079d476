//! Skin weights by point, so that weighing them costs what a point has, however many bones there are.

use nestwire_graph::Mesh;
use nestwire_graph::geometry::Meaning;
use smallvec::SmallVec;

pub struct SkinWeights {
    /// Where each point's weights start, and then where the last end. It is empty if there are none.
    starts: Vec<u32>,
    /// As (point, group, weight), in order of point.
    weights: Vec<(u32, u32, f32)>,
}

impl SkinWeights {
    pub fn of(mesh: &Mesh) -> Self {
        let groups = mesh.groups().filter(|(_, group)| group.meaning() == Meaning::Weight);
        let mut weights = Vec::new();
        for ((_, group), number) in groups.zip(0..) {
            weights.extend(group.nonzero().map(|(point, weight)| (point, number, weight)));
        }
        if weights.is_empty() {
            return Self { starts: Vec::new(), weights };
        }
        weights.sort_by_key(|&(point, ..)| point);
        let start_of = |point: u32| weights.partition_point(|&(own, ..)| own < point) as u32;
        Self { starts: (0..=mesh.positions().len() as u32).map(start_of).collect(), weights }
    }

    /// The squared difference between the weights of a point, and a blend of those of three others.
    #[inline]
    pub fn error(&self, point: u32, others: [u32; 3], shares: [f32; 3]) -> f32 {
        if self.starts.is_empty() {
            return 0.0;
        }
        let mut differences = SmallVec::<[(u32, f32); 16]>::new();
        for (point, share) in others.into_iter().zip(shares).chain([(point, -1.0)]) {
            let own = self.starts[point as usize] as usize..self.starts[point as usize + 1] as usize;
            for &(_, group, weight) in &self.weights[own] {
                match differences.iter_mut().find(|(other, _)| *other == group) {
                    Some((_, difference)) => *difference += share * weight,
                    None => differences.push((group, share * weight)),
                }
            }
        }
        differences.iter().map(|(_, difference)| difference * difference).sum()
    }
}
