//! The cut between two solids: which triangles stay whole, and the edges around what stays of the others.
//!
//! The kernel says where each edge crosses a triangle of the other solid, and whether each point is within that. Along
//! an edge, and along the line in which two triangles meet, those places start and end stretches that stay.

use super::Operation;
use super::kernel::to_glam;
use glam::DVec3;
use manifold_rust::boolean3::{Boolean3, Intersections};
use manifold_rust::impl_mesh::ManifoldImpl as Solid;

#[derive(Default)]
pub struct Cut {
    /// Of both solids' points, and then of the crossings.
    pub positions: Vec<DVec3>,
    /// Each with the id of the old triangle that it lies on.
    pub triangles: Vec<(u32, [u32; 3])>,
    pub edges: Vec<(u32, [u32; 2])>,
}

/// A vertex at which that many stretches start, or end if it is negative.
type Stop = (u32, i32);

struct Side<'a> {
    solid: &'a Solid,
    first_vertex: u32,
    /// For each point: 1 if it stays, -1 if it stays with its faces turned, and otherwise 0.
    stays: Vec<i32>,
    is_cut: Vec<bool>,
    /// The crossings of each half-edge.
    stops: Vec<(usize, Stop)>,
}

impl Side<'_> {
    fn id(&self, triangle: usize) -> u32 {
        self.solid.mesh_relation.tri_ref[triangle].face_id as u32
    }

    fn twin(&self, half_edge: usize) -> usize {
        self.solid.halfedge[half_edge].paired_halfedge as usize
    }

    fn start(&self, half_edge: usize) -> Stop {
        let point = self.solid.halfedge[half_edge].start_vert as usize;
        (self.first_vertex + point as u32, self.stays[point])
    }
}

impl Cut {
    pub fn between([first, second]: &[Solid; 2], operation: Operation) -> Self {
        let found = Boolean3::new(first, second, operation);
        // What stays of each solid outside the other, and how that changes within it.
        let (outside, within) = match operation {
            Operation::Add => ([1, 1], -1),
            Operation::Subtract => ([1, 0], -1),
            Operation::Intersect => ([0, 0], 1),
        };
        let mut cut = Self::default();
        let mut sides =
            [(first, &found.w03, outside[0]), (second, &found.w30, outside[1])].map(|(solid, windings, outside)| {
                let first_vertex = cut.positions.len() as u32;
                cut.positions.extend(solid.vert_pos.iter().copied().map(to_glam));
                let stays =
                    (0..solid.num_vert()).map(|point| outside + within * windings.get(point).unwrap_or(&0)).collect();
                Side { solid, first_vertex, stays, is_cut: vec![false; solid.num_tri()], stops: Vec::new() }
            });

        let mut meetings = Vec::new();
        for (own, crossings) in [&found.xv12, &found.xv21].into_iter().enumerate() {
            cut.add_crossings(&mut sides, own, crossings, within, &mut meetings);
        }
        meetings.sort_by_key(|(triangles, _)| *triangles);
        for meeting in meetings.chunk_by(|a, b| a.0 == b.0) {
            let stops = Vec::from_iter(meeting.iter().map(|(_, stop)| *stop));
            let from_first = |stop: &Stop| cut.positions[stop.0 as usize] - cut.positions[stops[0].0 as usize];
            let along = stops.iter().map(from_first).max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
            cut.add_stretches(stops, along.unwrap_or_default(), [0, 1].map(|own| sides[own].id(meeting[0].0[own])));
        }
        for side in &mut sides {
            cut.add_old_edges(side);
        }
        cut
    }

    /// Those of one side's edges with the other's triangles. Each is a stop where two pairs of triangles meet.
    fn add_crossings(
        &mut self,
        sides: &mut [Side; 2],
        own: usize,
        crossings: &Intersections,
        within: i32,
        meetings: &mut Vec<([usize; 2], Stop)>,
    ) {
        for ((pair, &position), &entering) in crossings.p1q2.iter().zip(&crossings.v12).zip(&crossings.x12) {
            let vertex = self.positions.len() as u32;
            self.positions.push(to_glam(position));
            let half_edge = pair[own] as usize;
            let starting = -within * entering;
            sides[own].stops.push((half_edge, (vertex, starting)));
            let sense = if own == 0 { 1 } else { -1 };
            for (half_edge, sense) in [(half_edge, -sense), (sides[own].twin(half_edge), sense)] {
                let mut triangles = pair.map(|number| number as usize);
                triangles[own] = half_edge / 3;
                meetings.push((triangles, (vertex, sense * starting)));
                (0..2).for_each(|side| sides[side].is_cut[triangles[side]] = true);
            }
        }
    }

    fn add_old_edges(&mut self, side: &mut Side) {
        let mut is_crossed = vec![false; side.solid.halfedge.len()];
        side.stops.sort_by_key(|(half_edge, _)| *half_edge);
        for crossed in side.stops.chunk_by(|a, b| a.0 == b.0) {
            let both = [crossed[0].0, side.twin(crossed[0].0)];
            let [from, to] = both.map(|half_edge| side.start(half_edge));
            let stops = crossed.iter().map(|(_, stop)| *stop).chain([from, (to.0, -to.1)]).collect();
            let along = self.positions[to.0 as usize] - self.positions[from.0 as usize];
            self.add_stretches(stops, along, both.map(|half_edge| side.id(half_edge / 3)));
            both.into_iter().for_each(|half_edge| is_crossed[half_edge] = true);
        }
        for triangle in 0..side.solid.num_tri() {
            let corners = [0, 1, 2].map(|at| side.start(3 * triangle + at));
            if !side.is_cut[triangle] {
                let order = if corners[0].1 > 0 { [0, 1, 2] } else { [0, 2, 1] };
                let whole = (side.id(triangle), order.map(|at| corners[at].0));
                self.triangles.extend(std::iter::repeat_n(whole, corners[0].1.unsigned_abs() as usize));
                continue;
            }
            for at in (0..3).filter(|at| !is_crossed[3 * triangle + at]) {
                let [(from, stays), (to, _)] = [corners[at], corners[(at + 1) % 3]];
                let edge = (side.id(triangle), if stays > 0 { [from, to] } else { [to, from] });
                self.edges.extend(std::iter::repeat_n(edge, stays.unsigned_abs() as usize));
            }
        }
    }

    /// Joins the first start along a line to the first end, and so on. The left triangle gets each so, the right reversed.
    fn add_stretches(&mut self, mut stops: Vec<Stop>, along: DVec3, [left, right]: [u32; 2]) {
        let advance = |stop: &Stop| self.positions[stop.0 as usize].dot(along);
        stops.sort_by(|a, b| advance(a).total_cmp(&advance(b)));
        let with = |sense: i32| {
            stops.iter().flat_map(move |&(vertex, count)| std::iter::repeat_n(vertex, (sense * count).max(0) as usize))
        };
        for (start, end) in with(1).zip(with(-1)) {
            self.edges.extend([(left, [start, end]), (right, [end, start])]);
        }
    }
}
