//! The state of a decimation, and its two steps: a collapse, and taking one back.
//!
//! A collapse cuts the polygon around one point anew, and touches nothing outside it. So any can be taken back, once
//! the later ones that changed the same triangles have been. That is the selective refinement of progressive meshes.

use super::channels::{Channel, Channels};
use super::edge::Edge;
use super::marks::Marks;
use super::parts::Parts;
use super::surface::{Spoke, Surface};
use super::survey::{Point, survey};
use super::trial::{Obstacle, Trial};
use nestwire_graph::Mesh;
use nestwire_graph::geometry::Triangle;
use rustc_hash::FxHashMap;

const NONE: u32 = u32::MAX;

struct Collapse {
    from: u32,
    to: u32,
    /// Its changes end where the next collapse's start.
    first_change: u32,
    is_taken_back: bool,
    trial: Trial,
}

/// What a corner had before a collapse.
#[derive(Clone, Copy)]
struct Change {
    corner: u32,
    point: u32,
    /// The collapse that had last changed its triangle.
    earlier: u32,
}

pub struct Collapser<'a> {
    pub surface: Surface<'a>,
    pub channels: Channels<'a>,
    pub points: Vec<Point>,
    pub parts: Parts,
    /// In metres, and infinite for no limit.
    pub max_error: f64,
    /// The collapses that were taken back for a fault of their own, as (from, to).
    pub forbidden: FxHashMap<(u32, u32), Obstacle>,
    collapses: Vec<Collapse>,
    changes: Vec<Change>,
    /// For each triangle, the last collapse that changed it.
    latest: Vec<u32>,
}

impl<'a> Collapser<'a> {
    pub fn new(mesh: &'a Mesh, triangles: &'a [Triangle], marks: &Marks, may_go: &[bool], max_error: f64) -> Self {
        let surface = Surface::new(mesh, triangles);
        let survey_points = || {
            let channels = Channels::new(mesh, triangles, &surface);
            let points = survey(mesh, &surface, &channels, marks, may_go);
            (channels, points)
        };
        let (mut parts, (channels, points)) = rayon::join(|| Parts::of(&surface), survey_points);
        parts.exempt_open(&points);
        Self {
            collapses: Vec::with_capacity(points.len()),
            changes: Vec::with_capacity(3 * triangles.len()),
            latest: vec![NONE; triangles.len()],
            forbidden: FxHashMap::default(),
            surface,
            channels,
            points,
            parts,
            max_error,
        }
    }

    /// Makes a collapse that has passed its trial.
    pub fn collapse(&mut self, edge: &Edge, trial: Trial) {
        let Edge { from, to, fan, .. } = *edge;
        self.collapses.push(Collapse {
            from,
            to,
            first_change: self.changes.len() as u32,
            is_taken_back: false,
            trial,
        });
        self.record(fan, from);
        // A lone triangle on a boundary leaves none behind that later collapses would change. Its neighbour stands in.
        if let [lone] = fan {
            let is_neighbour = |spoke: &Spoke| spoke.has(lone.besides(to)) && !spoke.has(from);
            let neighbour = self.surface.spokes(to).find(is_neighbour);
            if let Some(neighbour) = neighbour {
                self.record(&[neighbour], to);
            }
        }
        for channel in &mut self.channels.on_corners {
            channel.follow(edge);
        }
        self.points[to as usize].is_split |= edge.is_from_split;
        self.hand_over(from, to, trial, 1.0);
        self.surface.collapse(edge);
    }

    #[inline]
    fn record(&mut self, spokes: &[Spoke], point: u32) {
        let number = self.collapses.len() as u32 - 1;
        self.changes.extend(spokes.iter().map(|&Spoke { corner, .. }| {
            let earlier = std::mem::replace(&mut self.latest[corner as usize / 3], number);
            Change { corner, point, earlier }
        }));
        for Channel { wedges, replaced, .. } in &mut self.channels.on_corners {
            replaced.extend(spokes.iter().map(|spoke| wedges[spoke.corner as usize]));
        }
    }

    /// Gives one point the errors of another, or with -1 takes them away again.
    fn hand_over(&mut self, from: u32, to: u32, trial: Trial, times: f64) {
        let gone = self.points[from as usize];
        let kept = &mut self.points[to as usize];
        kept.quadric.add(&gone.quadric, self.surface.position(to) - self.surface.position(from), times);
        kept.face_weight += gone.face_weight * times as f32;
        kept.drift += trial.drift * times;
        self.parts.add(to, trial.volume_gain * times);
    }

    /// The last collapse that changed a triangle, if any has.
    pub fn latest(&self, triangle: u32) -> Option<u32> {
        Some(self.latest[triangle as usize]).filter(|&collapse| collapse != NONE)
    }

    /// Takes a collapse back for good, and first those that build on it. The surface's fans must then be found anew.
    pub fn take_back(&mut self, culprit: u32, obstacle: Obstacle) {
        let Collapse { from, to, .. } = self.collapses[culprit as usize];
        self.forbidden.insert((from, to), obstacle);
        let mut waiting = vec![culprit];
        while let Some(&number) = waiting.last() {
            if self.collapses[number as usize].is_taken_back {
                waiting.pop();
                continue;
            }
            let latest = self.changes_of(number).map(|change| self.latest[self.changes[change].corner as usize / 3]);
            match latest.max() {
                Some(later) if later != number => waiting.push(later),
                _ => self.revert(number),
            }
        }
    }

    fn changes_of(&self, number: u32) -> std::ops::Range<usize> {
        let next = self.collapses.get(number as usize + 1);
        let end = next.map_or(self.changes.len(), |next| next.first_change as usize);
        self.collapses[number as usize].first_change as usize..end
    }

    fn revert(&mut self, number: u32) {
        for change in self.changes_of(number) {
            let Change { corner, point, earlier } = self.changes[change];
            self.surface.triangles.as_flattened_mut()[corner as usize] = point;
            self.latest[corner as usize / 3] = earlier;
            for channel in &mut self.channels.on_corners {
                channel.wedges[corner as usize] = channel.replaced[change];
            }
        }
        let Collapse { from, to, trial, .. } = self.collapses[number as usize];
        self.collapses[number as usize].is_taken_back = true;
        self.hand_over(from, to, trial, -1.0);
    }

    /// For each point, the one that it has become: itself, if it is still there.
    pub fn heirs(&self) -> Vec<u32> {
        let mut heirs = Vec::from_iter(0..self.points.len() as u32);
        for collapse in self.collapses.iter().rev().filter(|collapse| !collapse.is_taken_back) {
            heirs[collapse.from as usize] = heirs[collapse.to as usize];
        }
        heirs
    }
}
