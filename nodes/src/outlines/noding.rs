//! Noding: cutting outlines wherever they cross or touch, so that they meet only in shared points.
//!
//! A cut bends a segment by up to the slack, which can make a new contact. So it goes on until none is left.

use super::Spot;
use super::sides::{crossing, distance_to_side, ordered, tree_of_sides};
use glam::DVec2;
use nestwire_graph::geometry::Cells;
use smallvec::SmallVec;

const MOST_ROUNDS: usize = 32;

#[derive(Clone, Copy)]
struct Segment {
    ends: [u32; 2],
    ring: u32,
}

/// All segments between the same two spots.
pub struct Wall {
    pub ends: [u32; 2],
    /// The ring of each, with 1 if it runs from the first end to the second, and -1 if it runs back.
    pub rings: SmallVec<[(u32, i32); 1]>,
}

#[derive(Default)]
pub struct Network {
    pub spots: Vec<Spot>,
    segments: Vec<Segment>,
    pub rings: usize,
}

enum Contact {
    /// Two spots are in one place.
    Meeting([u32; 2]),
    /// A spot lies on a segment.
    Touch { spot: u32, segment: u32 },
    /// At that share of the first segment.
    Crossing(f64),
}

impl Network {
    pub fn of(rings: impl Iterator<Item = Vec<Spot>>) -> Self {
        let mut network = Self::default();
        for spots in rings {
            let first = network.spots.len() as u32;
            let count = spots.len() as u32;
            let ring = network.rings as u32;
            network
                .segments
                .extend((0..count).map(|at| Segment { ends: [first + at, first + (at + 1) % count], ring }));
            network.spots.extend(spots);
            network.rings += 1;
        }
        network
    }

    /// The pairs of segments that cross or touch.
    pub fn contacts(&self, slack: f64) -> Vec<[u32; 2]> {
        let tree = tree_of_sides(self.segments.iter().map(|own| self.side(own.ends)), 2.0 * slack);
        tree.pairs(&|a, b| self.contact([a, b], slack).is_some())
    }

    /// Goes on until there are no contacts, unless that does not come to an end.
    pub fn cut_at(&mut self, mut contacts: Vec<[u32; 2]>, slack: f64) -> Option<()> {
        for _ in 0..MOST_ROUNDS {
            self.cut(&contacts, slack);
            contacts = self.contacts(slack);
            if contacts.is_empty() {
                return Some(());
            }
        }
        None
    }

    /// Its walls and the cells between them, if it has no contacts.
    pub fn parted(&self) -> Option<(Vec<Wall>, Cells)> {
        let walls = self.walls();
        let points = Vec::from_iter(self.spots.iter().map(|spot| spot.at));
        let cells = Cells::new(&points, &Vec::from_iter(walls.iter().map(|wall| wall.ends)), &[])?;
        Some((walls, cells))
    }

    fn at(&self, spot: u32) -> DVec2 {
        self.spots[spot as usize].at
    }

    fn side(&self, ends: [u32; 2]) -> [DVec2; 2] {
        ends.map(|end| self.at(end))
    }

    fn contact(&self, pair: [u32; 2], slack: f64) -> Option<Contact> {
        let [first, second] = pair.map(|segment| self.segments[segment as usize].ends);
        for spots in [[first[0], second[0]], [first[0], second[1]], [first[1], second[0]], [first[1], second[1]]] {
            if spots[0] != spots[1] && self.at(spots[0]).distance_squared(self.at(spots[1])) <= 4.0 * slack * slack {
                return Some(Contact::Meeting(spots));
            }
        }
        for (spots, ends, segment) in [(first, second, pair[1]), (second, first, pair[0])] {
            let lies_on =
                |spot: &u32| !ends.contains(spot) && distance_to_side(self.at(*spot), self.side(ends)) <= slack;
            if let Some(spot) = spots.into_iter().find(lies_on) {
                return Some(Contact::Touch { spot, segment });
            }
        }
        if first.iter().any(|end| second.contains(end)) {
            return None;
        }
        crossing(self.side(first), self.side(second)).map(Contact::Crossing)
    }

    fn cut(&mut self, pairs: &[[u32; 2]], slack: f64) {
        let mut cuts = Vec::new();
        let mut meetings = Vec::new();
        for &pair in pairs {
            match self.contact(pair, slack) {
                Some(Contact::Meeting(spots)) => meetings.push(spots),
                Some(Contact::Touch { spot, segment }) => cuts.push((segment, spot)),
                Some(Contact::Crossing(share)) => {
                    let spot = self.add_spot(self.segments[pair[0] as usize].ends, share);
                    cuts.extend(pair.map(|segment| (segment, spot)));
                }
                None => {}
            }
        }
        let advance = |&(segment, spot): &(u32, u32)| {
            let [from, to] = self.side(self.segments[segment as usize].ends);
            (self.at(spot) - from).dot(to - from)
        };
        cuts.sort_by(|a, b| a.0.cmp(&b.0).then(advance(a).total_cmp(&advance(b))));
        let mut cuts = cuts.into_iter().peekable();
        let mut pieces = Vec::new();
        for (&Segment { ends: [mut from, to], ring }, number) in self.segments.iter().zip(0..) {
            while let Some((_, spot)) = cuts.next_if(|(segment, _)| *segment == number) {
                pieces.push(Segment { ends: [from, spot], ring });
                from = spot;
            }
            pieces.push(Segment { ends: [from, to], ring });
        }
        self.segments = pieces;
        self.join(meetings);
    }

    fn add_spot(&mut self, ends: [u32; 2], share: f64) -> u32 {
        let [from, to] = ends.map(|end| &self.spots[end as usize]);
        let scaled =
            |spot: &Spot, by: f64| spot.mix.clone().into_iter().map(move |(own, weight)| (own, weight * by as f32));
        let mix = scaled(from, 1.0 - share).chain(scaled(to, share)).collect();
        self.spots.push(Spot { at: from.at.lerp(to.at, share), mix, nudge: from.nudge.lerp(to.nudge, share) });
        self.spots.len() as u32 - 1
    }

    /// The later spot of each pair becomes the earlier. Joins do not chain, or a fine curve would shrink to a point.
    fn join(&mut self, meetings: Vec<[u32; 2]>) {
        let mut meetings =
            Vec::from_iter(meetings.into_iter().map(|[a, b]| [a.min(b), a.max(b)].map(|own| own as usize)));
        meetings.sort_unstable();
        let mut leaders = Vec::from_iter(0..self.spots.len());
        for [earlier, later] in meetings {
            if leaders[earlier] == earlier && leaders[later] == later {
                leaders[later] = earlier;
            }
        }
        let mut numbers = Vec::with_capacity(leaders.len());
        for (number, spot) in std::mem::take(&mut self.spots).into_iter().enumerate() {
            if leaders[number] == number {
                numbers.push(self.spots.len() as u32);
                self.spots.push(spot);
            } else {
                numbers.push(numbers[leaders[number]]);
            }
        }
        for segment in &mut self.segments {
            segment.ends = segment.ends.map(|end| numbers[end as usize]);
        }
        self.segments.retain(|segment| segment.ends[0] != segment.ends[1]);
    }

    fn walls(&self) -> Vec<Wall> {
        let mut segments = self.segments.clone();
        segments.sort_by_key(|segment| ordered(segment.ends));
        let wall_of = |alike: &[Segment]| {
            let ends = ordered(alike[0].ends);
            Wall { ends, rings: alike.iter().map(|own| (own.ring, if own.ends == ends { 1 } else { -1 })).collect() }
        };
        segments.chunk_by(|a, b| ordered(a.ends) == ordered(b.ends)).map(wall_of).collect()
    }
}
