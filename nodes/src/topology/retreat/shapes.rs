//! Choosing the shape of each sector: how many stations it has, and which creases they slide along.
//!
//! The edges at a sector's point are its *spokes*. Its first spoke is the cut that leaves the point, and its last is
//! the cut that arrives there, unless the surface ends first.

use super::{Retreat, SHARP, Surface};
use glam::DVec3;
use smallvec::SmallVec;
use std::f64::consts::TAU;

/// A station slides along a sharp crease if the sine of its angle to the cut is above this, so up to five widths.
const LEAST_SINE: f64 = 0.2;
/// Along a gentle crease it slides only up to two widths, since it does little harm to leave that.
const LEAST_GENTLE_SINE: f64 = 0.5;
/// The cosine of the angle to its cut beyond which a crease leads on rather than across: 135 degrees.
const LEADS_ON: f64 = -0.707;
/// A sector is a notch if it is wider than this many radians: 210 degrees.
const NOTCH: f64 = 3.67;
/// A mitre would bend the faces at a notch if it is more than this many widths off the plane of one.
const MOST_BEND: f64 = 0.15;

/// Each number is the point at the far end of a crease to slide along.
#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    /// One station, where the lines beside both cuts meet. Any creases are gentle.
    Mitre(Option<u32>),
    /// One station on a sharp crease.
    Slide(u32),
    /// The cut ends in a face, which takes its rounded end in the place of a corner.
    End([u32; 2]),
    /// A station for each cut, and the point stays between them.
    Apart([Option<u32>; 2]),
}

/// A spoke, as seen from one of a sector's cuts.
#[derive(Clone, Copy)]
struct Spoke {
    far: u32,
    direction: DVec3,
    crease: Option<f64>,
}

impl Spoke {
    fn is_sharp(&self) -> bool {
        self.crease.is_some_and(|cosine| cosine < SHARP)
    }
}

impl Retreat<'_> {
    fn spokes(&self, sector: usize) -> SmallVec<[Spoke; 8]> {
        let Surface { adjacency, .. } = self.surface;
        let first = self.corner(sector, 0);
        let spoke = |edge: usize, far: usize| Spoke {
            far: adjacency.point(far),
            direction: (self.surface.at(far) - self.surface.at(first)).normalize_or_zero(),
            crease: self.surface.crease(edge),
        };
        let arriving = self.corners(sector).iter().map(|&corner| adjacency.previous(corner as usize));
        std::iter::once(spoke(first, adjacency.next(first))).chain(arriving.map(|edge| spoke(edge, edge))).collect()
    }

    /// Whether the lines beside its cuts meet off its faces, or nowhere, as they do at the toe of a ramp.
    fn is_creased_notch(&self, sector: usize, spokes: &[Spoke], [first, last]: [DVec3; 2]) -> bool {
        if spokes[1..spokes.len() - 1].iter().all(|spoke| spoke.crease.is_none()) {
            return false;
        }
        let normals = self.corners(sector).iter().map(|&corner| self.surface.normal(corner as usize));
        let angle_of = |([from, to], normal): (&[Spoke; 2], DVec3)| {
            from.direction.cross(to.direction).dot(normal).atan2(from.direction.dot(to.direction)).rem_euclid(TAU)
        };
        let angle: f64 = spokes.array_windows().zip(normals.clone()).map(angle_of).sum();
        let closeness = 1.0 + first.dot(last);
        let bend = normals.map(|normal| (first + last).dot(normal).abs()).fold(0.0, f64::max);
        angle > NOTCH && (bend > MOST_BEND * closeness || closeness < 0.1)
    }

    /// Also says at which node each spoke ends.
    pub(super) fn choose_shape(&mut self, sector: usize) {
        let [first, last] = [0, 1].map(|end| self.corner(sector, end));
        let arriving = self.surface.adjacency.previous(last);
        let has_cuts = [self.is_cut[first], self.is_cut[arriving]];
        let count = self.corners(sector).len();
        let (shape, reaches) = if count == 1 && has_cuts == [true; 2] {
            (Shape::Mitre(None), [count; 2])
        } else {
            let spokes = self.spokes(sector);
            let inward = [
                self.surface.normal(first).cross(spokes[0].direction),
                spokes[count].direction.cross(self.surface.normal(last)),
            ];
            let is_dead_end = self.surface.adjacency.twin(arriving) == Some(first);
            let whole = match has_cuts {
                [true, true] if is_dead_end => ending_in_face(&spokes, inward),
                [true, true] => match with_one_station(&spokes[1..count], inward) {
                    Some(Shape::Mitre(None)) if self.is_creased_notch(sector, &spokes, inward) => None,
                    shape => shape.map(|shape| (shape, [count; 2])),
                },
                _ => None,
            };
            whole.unwrap_or_else(|| apart(spokes, inward, has_cuts))
        };
        self.sectors[sector].shape = shape;

        let point = self.surface.adjacency.point(first);
        let stations = [0, 1].map(|end| self.station(sector, end));
        let end_of = |spoke: usize| match spoke {
            _ if has_cuts[0] && spoke <= reaches[0] => stations[0],
            _ if has_cuts[1] && count - spoke <= reaches[1] => stations[1],
            _ => point,
        };
        for spoke in 0..count {
            let corner = self.corners(sector)[spoke];
            self.ends[corner as usize] = [end_of(spoke + 1), end_of(spoke)];
            if stations[0] != stations[1] && [end_of(spoke), end_of(spoke + 1)] == stations {
                self.detours.insert(corner, point..point + 1);
            }
        }
    }
}

/// The shape of a sector between two cuts with those spokes between, unless no one point can serve both.
fn with_one_station(spokes: &[Spoke], inward: [DVec3; 2]) -> Option<Shape> {
    let sines = |spoke: &Spoke| inward.map(|own| own.dot(spoke.direction));
    let mut sharp = spokes.iter().filter(|spoke| spoke.is_sharp());
    match [sharp.next(), sharp.next()] {
        [None, _] => {
            let least_sine = |spoke: &&Spoke| sines(spoke)[0].min(sines(spoke)[1]);
            let is_even = |spoke: &&Spoke| 4.0 * least_sine(spoke) > 3.0 * sines(spoke)[0].max(sines(spoke)[1]);
            let creases = spokes.iter().filter(|spoke| spoke.crease.is_some());
            let fitting = creases.filter(|spoke| least_sine(spoke) > LEAST_GENTLE_SINE).filter(is_even);
            Some(Shape::Mitre(fitting.max_by(|a, b| least_sine(a).total_cmp(&least_sine(b))).map(|own| own.far)))
        }
        [Some(only), None] => {
            let [a, b] = sines(only);
            (a * b > 0.0 && a.abs().min(b.abs()) > LEAST_SINE).then_some(Shape::Slide(only.far))
        }
        _ => None,
    }
}

/// If a cut ends at just two creases, the shape and how many spokes go with each station.
fn ending_in_face(spokes: &[Spoke], inward: [DVec3; 2]) -> Option<(Shape, [usize; 2])> {
    let count = spokes.len() - 1;
    let mut creases = Vec::from_iter((1..count).filter(|&spoke| spokes[spoke].crease.is_some()));
    if creases.len() > 2 {
        creases.retain(|&spoke| spokes[spoke].is_sharp());
    }
    let [first, last] = creases[..] else { return None };
    let directions = [first, last].map(|spoke| spokes[spoke].direction);
    if (0..2).any(|end| directions[end].dot(inward[end]).abs() <= LEAST_SINE) {
        return None;
    }
    let closeness = |spoke: &usize| spokes[*spoke].direction.dot(spokes[spoke + 1].direction);
    let widest = (first..last).min_by(|a, b| closeness(a).total_cmp(&closeness(b)))?;
    Some((Shape::End([first, last].map(|spoke| spokes[spoke].far)), [widest, count - widest - 1]))
}

fn apart(mut spokes: SmallVec<[Spoke; 8]>, inward: [DVec3; 2], has_cuts: [bool; 2]) -> (Shape, [usize; 2]) {
    let mut free = spokes.len() - usize::from(has_cuts[1]);
    let mut slides = [None; 2];
    let mut reaches = [0; 2];
    for end in 0..2 {
        if has_cuts[end] {
            (slides[end], reaches[end]) = beside_cut(&spokes[..free], inward[end]);
        }
        free = spokes.len() - if has_cuts[0] { reaches[0] + 1 } else { 0 };
        spokes.reverse();
    }
    (Shape::Apart(slides), reaches)
}

/// For a station of the first spoke alone: the crease that it slides along, and how many more spokes go with it.
fn beside_cut(spokes: &[Spoke], inward: DVec3) -> (Option<u32>, usize) {
    for (number, spoke) in spokes.iter().enumerate().skip(1) {
        let sine = spoke.direction.dot(inward);
        let cosine = spoke.direction.dot(spokes[0].direction);
        let least_sine = if spoke.is_sharp() { LEAST_SINE } else { LEAST_GENTLE_SINE };
        if spoke.crease.is_some() && sine > least_sine && cosine > LEADS_ON {
            return (Some(spoke.far), number);
        }
        if spoke.is_sharp() || sine < 0.0 || cosine < -LEAST_SINE {
            return (None, number - 1);
        }
    }
    (None, spokes.len() - 1)
}
