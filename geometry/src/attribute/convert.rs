//! Reading an attribute on another domain than its own. Each element looks at those of the attribute that it touches.
//!
//! Floats give their mean, and Ints the first. Bools give what half of them or more have; but an edge is on only if
//! both its ends are, or any of its faces; a point if any of its edges is; and a face if all of them are.

use super::{Attribute, Domain, Values};
use crate::Mesh;

impl Mesh {
    /// One of its attributes on other elements: the mean of floats, the first of Ints, and the vote of Bools.
    ///
    /// # Panics
    /// If the attribute has too few values for this mesh.
    pub fn converted(&self, attribute: &Attribute, domain: Domain) -> Attribute {
        let from = attribute.domain();
        if from == domain {
            return attribute.clone();
        }
        let filler = attribute.meaning().filler();
        let values = match attribute.values() {
            Values::Ints(ints) => Values::Ints(self.firsts(ints, from, domain)),
            Values::Bools(flags) => Values::Bools(self.votes(flags, from, domain)),
            Values::Floats(numbers) => Values::Floats(self.means(numbers, attribute.width(), filler, from, domain)),
            weights => Values::Floats(self.means(&weights.to_floats(), 1, filler, from, domain)),
        };
        let converted = attribute.with_values(domain, values);
        if domain == Domain::Point { self.complete_points(converted, attribute.on_strokes()) } else { converted }
    }

    /// Gives linked points their leader's value, and the points of no face that of the strokes.
    fn complete_points(&self, converted: Attribute, strokes: Option<&Attribute>) -> Attribute {
        let count = self.positions().len() as u32;
        let mut sources = Vec::from_iter((0..count).map(|point| self.leader(point)));
        let Some(strokes) = strokes else {
            return if self.has_links() { converted.picked(&sources) } else { converted };
        };
        let mut has_face = vec![false; count as usize];
        for &point in self.faces().corners() {
            has_face[point as usize] = true;
        }
        for point in (0..count).filter(|&point| !has_face[point as usize]) {
            sources[point as usize] = count + point;
        }
        converted.followed_by(strokes).picked(&sources)
    }

    /// An element that touches none gets `filler`.
    fn means(&self, numbers: &[f32], width: usize, filler: f32, from: Domain, to: Domain) -> Vec<f32> {
        let mut sums = vec![0.0; self.count(to) * width];
        let mut counts = vec![0.0_f32; self.count(to)];
        self.visit_touching(from, to, &mut |old, new| {
            for channel in 0..width {
                sums[new * width + channel] += numbers[old * width + channel];
            }
            counts[new] += 1.0;
        });
        for (sum, count) in sums.chunks_exact_mut(width).zip(counts) {
            for number in sum {
                *number = if count > 0.0 { *number / count } else { filler };
            }
        }
        sums
    }

    fn firsts(&self, ints: &[i64], from: Domain, to: Domain) -> Vec<i64> {
        let mut firsts = vec![None; self.count(to)];
        self.visit_touching(from, to, &mut |old, new| firsts[new] = firsts[new].or(Some(ints[old])));
        firsts.into_iter().map(Option::unwrap_or_default).collect()
    }

    fn votes(&self, flags: &[bool], from: Domain, to: Domain) -> Vec<bool> {
        let shares = self.means(&Vec::from_iter(flags.iter().map(|&flag| f32::from(flag))), 1, 0.0, from, to);
        let least = match (from, to) {
            (Domain::Point | Domain::Corner, Domain::Edge) | (Domain::Edge, Domain::Face) => 1.0,
            (Domain::Face, Domain::Edge) | (Domain::Edge, Domain::Point) => f32::MIN_POSITIVE,
            _ => 0.5,
        };
        shares.into_iter().map(|share| share >= least).collect()
    }

    /// Calls `visit` with each element of `from` and each of `to` that it touches. Of linked points in `to`, only the
    /// leader is visited.
    fn visit_touching(&self, from: Domain, to: Domain, visit: &mut dyn FnMut(usize, usize)) {
        match (from, to) {
            (Domain::Copy, _) | (_, Domain::Copy) => {}
            (Domain::Point, Domain::Edge) | (Domain::Edge, Domain::Point) => {
                for (edge, ends) in self.adjacency().edges().iter().enumerate() {
                    for end in ends.map(|end| end as usize) {
                        if to == Domain::Edge { visit(end, edge) } else { visit(edge, end) }
                    }
                }
            }
            (Domain::Corner, Domain::Edge) => {
                let adjacency = self.adjacency();
                for corner in 0..self.count(Domain::Corner) {
                    visit(corner, adjacency.edge_of(corner));
                    visit(adjacency.next(corner), adjacency.edge_of(corner));
                }
            }
            _ => self.visit_by_corners(from, to, visit),
        }
    }

    fn visit_by_corners(&self, from: Domain, to: Domain, visit: &mut dyn FnMut(usize, usize)) {
        for (face, corners) in self.faces().ranges().enumerate() {
            for corner in corners {
                let element_of = |domain, point: u32| match domain {
                    Domain::Point => point as usize,
                    Domain::Face => face,
                    Domain::Edge => self.adjacency().edge_of(corner),
                    _ => corner,
                };
                let point = self.faces().corners()[corner];
                visit(element_of(from, point), element_of(to, self.leader(point)));
            }
        }
    }
}

impl Attribute {
    /// Some of its elements. Unlike stencils this takes no threads, so fields can convert under a lock.
    fn picked(&self, elements: &[u32]) -> Self {
        let elements = elements.iter().map(|&element| element as usize);
        let values = match self.values() {
            Values::Ints(ints) => Values::Ints(elements.map(|element| ints[element]).collect()),
            Values::Bools(flags) => Values::Bools(elements.map(|element| flags[element]).collect()),
            _ => Values::Floats(elements.flat_map(|element| self.get(element)).copied().collect()),
        };
        self.with_values(self.domain(), values)
    }

    /// Its values and then those of another of the same type and width, so that stencils can choose among both.
    pub(crate) fn followed_by(&self, other: &Self) -> Self {
        let values = match (self.values(), other.values()) {
            (Values::Ints(a), Values::Ints(b)) => Values::Ints([&a[..], b].concat()),
            (Values::Bools(a), Values::Bools(b)) => Values::Bools([&a[..], b].concat()),
            (a, b) => Values::Floats([a.to_floats(), b.to_floats()].concat()),
        };
        self.with_values(self.domain(), values)
    }
}
