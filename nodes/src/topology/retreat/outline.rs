//! Whether a patch fits within its new outline, seen along its normal, and with which faces.

use super::fronts::{Mover, stop_where_they_meet};
use super::patches::{Conflict, Limit, Patch};
use super::{Retreat, SHARP};
use crate::outlines::{crossing_sides, distance_to_side, ordered, tree_of_sides};
use crate::spatial::lbvh::box_around;
use glam::{DVec2, DVec3};
use nestwire_graph::geometry::Cells;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// A triangle that is kept is at least this share of the slack high, which is well above being degenerate.
const LEAST_HEIGHT: f64 = 0.25;
/// For how many sides that lie outside of their patch the cuts that have passed them are looked up.
const MOST_TRACED: usize = 16;

pub enum Fit {
    Kept,
    /// Triangles over nodes.
    Refilled(Vec<[u32; 3]>),
    Conflicts(Vec<Conflict>),
}

/// A piece of the outline.
#[derive(Clone, Copy)]
struct Side {
    nodes: [u32; 2],
    /// The corner whose edge it was, or within which it lies.
    corner: u32,
    was_edge: bool,
}

pub struct View<'a> {
    retreat: &'a Retreat<'a>,
    patch: &'a Patch,
    axes: [DVec3; 2],
    slack: f64,
}

impl<'a> View<'a> {
    pub fn new(retreat: &'a Retreat<'a>, patch: &'a Patch) -> Self {
        let normal = if patch.normal == DVec3::ZERO { DVec3::Y } else { patch.normal };
        let right = normal.any_orthonormal_vector();
        Self { retreat, patch, axes: [right, normal.cross(right)], slack: LEAST_HEIGHT * retreat.surface.slack }
    }

    fn at(&self, node: u32) -> DVec2 {
        self.flat(self.retreat.positions[node as usize])
    }

    fn flat(&self, position: DVec3) -> DVec2 {
        self.axes.map(|axis| axis.dot(position)).into()
    }

    pub fn fit(&self) -> Fit {
        let keeps_faces = self.patch.faces.iter().all(|&face| self.is_sound(face as usize));
        if keeps_faces && self.patch.faces.len() == 1 {
            return Fit::Kept;
        }
        let sides = self.outline();
        let flat = Vec::from_iter(sides.iter().map(|side| side.nodes.map(|node| self.at(node))));
        let crossings = crossing_sides(&flat, self.slack);
        if !crossings.is_empty() {
            return Fit::Conflicts(
                crossings.iter().map(|pair| self.conflict(&pair.map(|own| sides[own as usize]))).collect(),
            );
        }
        if keeps_faces { Fit::Kept } else { self.refill(&sides, &flat) }
    }

    /// The widths at which the outline would not yet run into itself, for the joints that have more.
    pub fn limits(&self) -> Vec<Limit> {
        let retreat = self.retreat;
        // A gentle crease is in no one's way, since the patch beyond it can be joined.
        let is_front = |side: &Side| {
            let corner = side.corner as usize;
            !side.was_edge || retreat.is_cut[corner] || retreat.surface.crease(corner).is_some_and(|own| own < SHARP)
        };
        let fronts = Vec::from_iter(self.outline().into_iter().filter(is_front).map(|side| side.nodes));
        let mut nodes = fronts.concat();
        nodes.sort_unstable();
        nodes.dedup();
        let mover_of = |&node: &u32| {
            let start = retreat.sector_moving(node).map_or(self.at(node), |sector| self.flat(retreat.origin(sector)));
            Mover::new(start, self.at(node))
        };
        let mut movers = Vec::from_iter(nodes.iter().map(mover_of));
        let numbered = |ends: &[u32; 2]| ends.map(|end| nodes.partition_point(|&node| node < end));
        stop_where_they_meet(&mut movers, &Vec::from_iter(fronts.iter().map(numbered)), self.slack);

        let limit_of = |(&node, mover): (&u32, &Mover)| {
            let joint = retreat.sectors[retreat.sector_moving(node)?].joint;
            (mover.stop < 1.0).then(|| Limit { joint, width: mover.stop * retreat.joints[joint].width })
        };
        nodes.iter().zip(&movers).filter_map(limit_of).collect()
    }

    /// Whether a face is gone, or neither turns over nor crosses itself.
    fn is_sound(&self, face: usize) -> bool {
        let corners = self.retreat.surface.mesh.faces().range(face);
        let mut nodes = SmallVec::<[u32; 4]>::from_iter(corners.flat_map(|corner| self.retreat.nodes_at(corner)));
        nodes.dedup();
        if nodes.len() > 1 && nodes.first() == nodes.last() {
            nodes.pop();
        }
        let flat = SmallVec::<[DVec2; 4]>::from_iter(nodes.iter().map(|&node| self.at(node)));
        let turns_left = |a: DVec2, b: DVec2, c: DVec2| {
            let longest = a.distance_squared(b).max(b.distance_squared(c)).max(c.distance_squared(a));
            (b - a).perp_dot(c - a) > self.slack * longest.sqrt()
        };
        match flat[..] {
            [] | [_] | [_, _] => true,
            [a, b, c] => turns_left(a, b, c),
            [a, b, c, d] => turns_left(a, b, c) && turns_left(a, c, d) || turns_left(a, b, d) && turns_left(b, c, d),
            // A warped n-gon would be drawn as seen from another side.
            _ if !self.is_level(&nodes) => false,
            _ => {
                let sides = Vec::from_iter((0..flat.len()).map(|at| [flat[at], flat[(at + 1) % flat.len()]]));
                let area: f64 = sides.iter().map(|&[from, to]| (from - flat[0]).perp_dot(to - flat[0])).sum();
                nodes.sort_unstable();
                area > 0.0
                    && nodes.array_windows().all(|[a, b]| a != b)
                    && crossing_sides(&sides, self.slack).is_empty()
            }
        }
    }

    fn is_level(&self, nodes: &[u32]) -> bool {
        let height = |node: &u32| self.retreat.positions[*node as usize].dot(self.patch.normal);
        nodes.iter().all(|node| (height(node) - height(&nodes[0])).abs() <= self.retreat.surface.slack)
    }

    fn is_inner_edge(&self, corner: usize) -> bool {
        let Retreat { surface, patches, is_cut, .. } = self.retreat;
        let patch_of = |corner| patches.of_face[surface.adjacency.face_of(corner)];
        !is_cut[corner] && surface.adjacency.twin(corner).is_some_and(|twin| patch_of(twin) == patch_of(corner))
    }

    fn outline(&self) -> Vec<Side> {
        let mut sides = Vec::new();
        for corner in self.retreat.corners_in(self.patch) {
            let nodes = self.retreat.nodes_at(corner);
            let within = nodes.clone().zip(nodes.skip(1));
            sides.extend(within.map(|(from, to)| Side { nodes: [from, to], corner: corner as u32, was_edge: false }));
            if !self.is_inner_edge(corner) {
                sides.push(Side { nodes: self.retreat.edge(corner), corner: corner as u32, was_edge: true });
            }
        }
        // A side and its reverse are a part of the patch that has closed up.
        sides.retain(|side| side.nodes[0] != side.nodes[1]);
        sides.sort_by_key(|side| ordered(side.nodes));
        let has_closed = |alike: &[Side]| matches!(alike, [a, b] if a.nodes != b.nodes);
        let edges = sides.chunk_by(|a, b| ordered(a.nodes) == ordered(b.nodes));
        edges.filter(|alike| !has_closed(alike)).flatten().copied().collect()
    }

    /// With the points within that are clear of the outline, and with the seams and creases that can stay.
    fn refill(&self, sides: &[Side], flat: &[[DVec2; 2]]) -> Fit {
        if sides.is_empty() {
            return Fit::Refilled(Vec::new());
        }
        let clearance = 8.0 * self.slack;
        let tree = tree_of_sides(flat.iter().copied(), 2.0 * clearance);
        let is_clear = |at: DVec2| {
            let mut is_clear = true;
            let here = box_around([at.as_vec2().extend(0.0)]);
            tree.visit_overlaps(&here, |side| is_clear &= distance_to_side(at, flat[side as usize]) > clearance);
            is_clear
        };
        let corners = self.retreat.corners_in(self.patch);
        let mut nodes = Vec::from_iter(corners.clone().flat_map(|corner| self.retreat.nodes_at(corner)));
        nodes.sort_unstable();
        nodes.dedup();
        // A station that is not on the outline belongs to a part that has closed up.
        nodes.retain(|&node| self.retreat.sector_with(node).is_none() && is_clear(self.at(node)));
        nodes.extend(sides.iter().map(|side| side.nodes[0]));
        nodes.sort_unstable();
        nodes.dedup();
        let numbers = FxHashMap::from_iter(nodes.iter().copied().zip(0_u32..));
        let numbered = |[from, to]: [u32; 2]| Some([*numbers.get(&from)?, *numbers.get(&to)?]);
        let surface = self.retreat.surface;
        let is_worth_keeping =
            |&corner: &usize| surface.crease(corner).is_some() || surface.seams.twin(corner).is_none();
        let inner = corners.filter(|&corner| self.is_inner_edge(corner)).filter(is_worth_keeping);
        let wishes =
            Vec::from_iter(inner.filter_map(|corner| numbered(self.retreat.edge(corner))).filter(|[a, b]| a < b));
        let walls = Vec::from_iter(sides.iter().filter_map(|side| numbered(side.nodes)));
        let points = Vec::from_iter(nodes.iter().map(|&node| self.at(node)));

        let Some(cells) = Cells::new(&points, &walls, &wishes) else {
            return Fit::Conflicts(vec![self.conflict(sides)]);
        };
        let mut is_outside = vec![false; cells.count];
        for cell in cells.beside.iter().map(|beside| beside[1]).chain([0]) {
            is_outside[cell as usize] = true;
        }
        let astray = sides.iter().zip(&cells.beside).filter(|(_, beside)| is_outside[beside[0] as usize]);
        let astray = Vec::from_iter(astray.map(|(side, _)| *side));
        match cells.inside() {
            Some(triangles) => {
                Fit::Refilled(triangles.into_iter().map(|own| own.map(|at| nodes[at as usize])).collect())
            }
            None => Fit::Conflicts(vec![self.conflict(&self.with_cuts_over(astray, sides))]),
        }
    }

    /// Sides that lie outside, and the cuts whose stations have passed over them.
    fn with_cuts_over(&self, mut astray: Vec<Side>, sides: &[Side]) -> Vec<Side> {
        let adjacency = self.retreat.surface.adjacency;
        let places = Vec::from_iter(astray.iter().take(MOST_TRACED).map(|side| self.at(side.nodes[0])));
        let has_passed = |side: &&Side| {
            let corner = side.corner as usize;
            let old = [corner, adjacency.next(corner)].map(|corner| self.at(adjacency.point(corner)));
            let width = side.nodes.map(|node| distance_to_side(self.at(node), old)).into_iter().fold(0.0, f64::max);
            self.retreat.is_cut[corner] && places.iter().any(|&place| distance_to_side(place, old) < width)
        };
        astray.extend(sides.iter().filter(has_passed));
        astray
    }

    fn conflict(&self, sides: &[Side]) -> Conflict {
        let retreat = self.retreat;
        let of_nodes = sides.iter().flat_map(|side| side.nodes).filter_map(|node| retreat.sector_with(node));
        let of_corners =
            sides.iter().filter(|side| !side.was_edge).filter_map(|side| retreat.sector_at(side.corner as usize));
        let joints = of_nodes.chain(of_corners).map(|sector| retreat.sectors[sector].joint as u32).collect();
        Conflict { edges: sides.iter().filter(|side| side.was_edge).map(|side| side.corner).collect(), joints }
    }
}
