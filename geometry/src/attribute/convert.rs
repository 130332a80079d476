//! Reading an attribute on another domain than its own. Each element looks at those of the attribute that it touches.
//!
//! Floats give their mean, and Ints the first. Bools give what half of them or more have; but an edge is on only if
//! both its ends are, or any of its faces; a point if any of its edges is; and a face if all of them are.

use super::{Attribute, Domain, Picks, Values};
use crate::Mesh;
use crate::parallel::filled;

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
        if !self.has_links() && (strokes.is_none() || !self.has_strokes()) {
            return converted;
        }
        let count = self.positions().len() as u32;
        let mut sources = Vec::from_iter((0..count).map(|point| self.leader(point)));
        let Some(strokes) = strokes else { return Picks(sources).carry(&converted) };
        let mut has_face = vec![false; count as usize];
        for &point in self.faces().corners() {
            has_face[point as usize] = true;
        }
        for point in (0..count).filter(|&point| !has_face[point as usize]) {
            sources[point as usize] = count + point;
        }
        Picks(sources).carry(&converted.followed_by(strokes))
    }

    /// An element that touches none gets `filler`.
    fn means(&self, numbers: &[f32], width: usize, filler: f32, from: Domain, to: Domain) -> Vec<f32> {
        match width {
            1 => self.means_of::<1>(numbers, filler, from, to),
            2 => self.means_of::<2>(numbers, filler, from, to),
            3 => self.means_of::<3>(numbers, filler, from, to),
            _ => self.means_of::<4>(numbers, filler, from, to),
        }
    }

    fn means_of<const N: usize>(&self, numbers: &[f32], filler: f32, from: Domain, to: Domain) -> Vec<f32>
    where
        [f32; N]: Default,
    {
        let values = numbers.as_chunks::<N>().0;
        let add = |(sums, count): &mut ([f32; N], f32), old: usize| {
            *sums = std::array::from_fn(|channel| sums[channel] + values[old][channel]);
            *count += 1.0;
        };
        let mean = |(sums, count): ([f32; N], f32)| if count > 0.0 { sums.map(|sum| sum / count) } else { [filler; N] };
        self.folded(from, to, add, mean).into_flattened()
    }

    fn firsts(&self, ints: &[i64], from: Domain, to: Domain) -> Vec<i64> {
        self.folded(
            from,
            to,
            |first: &mut Option<i64>, old| *first = first.or(Some(ints[old])),
            Option::unwrap_or_default,
        )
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

    /// For each element of `to`, what is made of those of `from` that it touches. Of linked points, only the leader
    /// touches any.
    fn folded<Sum: Copy + Default + Send + Sync, T: Copy + Default + Send>(
        &self,
        from: Domain,
        to: Domain,
        add: impl Fn(&mut Sum, usize) + Sync,
        finish: impl Fn(Sum) -> T + Sync,
    ) -> Vec<T> {
        let faces = self.faces();
        let element_at = |corner: usize, face: usize| match from {
            Domain::Point => faces.corners()[corner] as usize,
            Domain::Face => face,
            Domain::Edge => self.adjacency().edge_of(corner),
            _ => corner,
        };
        let of_corners = |corners: std::ops::Range<usize>, face: usize| {
            let mut sum = Sum::default();
            corners.for_each(|corner| add(&mut sum, element_at(corner, face)));
            finish(sum)
        };
        let sums = match (from, to) {
            (Domain::Copy, _) | (_, Domain::Copy) => vec![Sum::default(); self.count(to)],
            (_, Domain::Face) => return filled(faces.len(), |face| of_corners(faces.range(face), face)),
            (Domain::Point, Domain::Corner) => {
                return filled(faces.corners().len(), |corner| {
                    let mut sum = Sum::default();
                    add(&mut sum, faces.corners()[corner] as usize);
                    finish(sum)
                });
            }
            (_, Domain::Corner) => {
                return faces.per_corner(|face, values| {
                    for (value, corner) in values.iter_mut().zip(faces.range(face)) {
                        *value = of_corners(corner..corner + 1, face);
                    }
                });
            }
            (Domain::Point, Domain::Edge) => {
                let edges = self.adjacency().edges();
                return filled(edges.len(), |edge| {
                    let mut sum = Sum::default();
                    edges[edge].into_iter().for_each(|end| add(&mut sum, end as usize));
                    finish(sum)
                });
            }
            (Domain::Face | Domain::Corner, Domain::Point) => self.onto_points(Sum::default(), |sums, face| {
                for corner in faces.range(face) {
                    if let Some(sum) = sums.get_mut(faces.corners()[corner]) {
                        add(sum, element_at(corner, face));
                    }
                }
            }),
            _ => {
                let mut sums = vec![Sum::default(); self.count(to)];
                self.visit_along_edges(from, &mut |old, new| add(&mut sums[new], old));
                sums
            }
        };
        filled(sums.len(), |new| finish(sums[new]))
    }

    /// Calls `visit` with each edge and each of its ends, or with each corner or face and each edge that it touches.
    fn visit_along_edges(&self, from: Domain, visit: &mut dyn FnMut(usize, usize)) {
        let adjacency = self.adjacency();
        if from == Domain::Edge {
            for (edge, ends) in adjacency.edges().iter().enumerate() {
                ends.iter().for_each(|&end| visit(edge, end as usize));
            }
            return;
        }
        for corner in 0..self.count(Domain::Corner) {
            let edge = adjacency.edge_of(corner);
            if from == Domain::Face {
                visit(adjacency.face_of(corner), edge);
            } else {
                visit(corner, edge);
                visit(adjacency.next(corner), edge);
            }
        }
    }
}

impl Attribute {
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
