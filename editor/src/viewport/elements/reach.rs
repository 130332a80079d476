//! Which points, edges or faces a gesture means: under a click, in a box, along a loop, or linked.

use crate::session::Cage;
use crate::viewport::ViewCamera;
use crate::widgets::nearest_along;
use egui::{Pos2, Rect};
use glam::{DAffine3, DVec3};
use nestwire_graph::geometry::Adjacency;
use nestwire_graph::placement::invert;
use nestwire_graph::{Domain, Mesh};
use petgraph::unionfind::UnionFind;

/// How near, on the screen, a point or an edge must be.
const REACH: f32 = 14.0;

/// A cage as a camera sees it.
pub struct Sight<'a> {
    cage: &'a Cage,
    camera: &'a ViewCamera,
    to_own: DAffine3,
    /// Whether what is behind faces can be picked too.
    sees_through: bool,
}

impl<'a> Sight<'a> {
    pub fn new(cage: &'a Cage, camera: &'a ViewCamera, sees_through: bool) -> Option<Self> {
        Some(Self { cage, camera, to_own: invert(&cage.world)?, sees_through })
    }

    fn position(&self, point: u32) -> DVec3 {
        self.cage.mesh.positions()[point as usize].as_dvec3()
    }

    fn project(&self, own: DVec3) -> Option<Pos2> {
        self.camera.project(self.cage.world.transform_point3(own))
    }

    fn size(&self) -> f64 {
        let [low, high] =
            self.cage.batches.first().map_or_else(|| self.cage.mesh.bounds(), |batch| batch.gpu_mesh.bounds);
        f64::from(low.distance(high)).max(f64::from(low.abs().max(high.abs()).max_element()) * 0.01)
    }

    fn is_visible(&self, own: DVec3) -> bool {
        let (toward_eye, distance) = if self.camera.is_orthographic {
            (self.to_own.transform_vector3(self.camera.axes.z_axis).normalize(), f64::INFINITY)
        } else {
            (self.to_own.transform_point3(self.camera.eye) - own).normalize_and_length()
        };
        // From a little way off, or a face would hide its own corners.
        let from = own + toward_eye * self.size() * 2e-3;
        self.sees_through || self.cage.probe.reach(from.as_vec3(), toward_eye.as_vec3(), distance as f32).is_none()
    }

    pub fn under(&self, pointer: Pos2, domain: Domain) -> Option<usize> {
        let mesh = &self.cage.mesh;
        let mut near = Vec::new();
        let mut consider = |element: usize, own: DVec3, at: Pos2| {
            if at.distance(pointer) <= REACH {
                near.push((at.distance(pointer), element, own));
            }
        };
        match domain {
            Domain::Face => return self.face_under(pointer),
            Domain::Edge => {
                for (edge, ends) in mesh.adjacency().edges().iter().enumerate() {
                    let [from, to] = ends.map(|point| self.position(point));
                    let Some(ends) =
                        self.camera.project_line([from, to].map(|end| self.cage.world.transform_point3(end)))
                    else {
                        continue;
                    };
                    let share = nearest_along(ends, pointer);
                    consider(edge, from.lerp(to, share.clamp(0.05, 0.95).into()), ends[0].lerp(ends[1], share));
                }
            }
            _ => {
                for point in leaders(mesh) {
                    if let Some(at) = self.project(self.position(point)) {
                        consider(point as usize, self.position(point), at);
                    }
                }
            }
        }
        near.sort_by(|a, b| a.0.total_cmp(&b.0));
        near.into_iter().find(|(.., own)| self.is_visible(*own)).map(|(_, element, _)| element)
    }

    fn face_under(&self, pointer: Pos2) -> Option<usize> {
        let (origin, direction) = self.camera.ray(pointer);
        let mut origin = self.to_own.transform_point3(origin);
        let direction = self.to_own.transform_vector3(direction).normalize();
        // Starting beside the mesh keeps single precision enough, and an orthographic view sees behind its eye.
        let ahead = (self.position(self.cage.mesh.faces().iter().next()?[0]) - origin).dot(direction) - self.size();
        if ahead > 0.0 || self.camera.is_orthographic {
            origin += direction * ahead;
        }
        self.cage.probe.face_along(origin.as_vec3(), direction.as_vec3(), f32::INFINITY)
    }

    /// Those whose middle is in a box.
    pub fn within(&self, area: Rect, domain: Domain) -> Vec<usize> {
        let mesh = &self.cage.mesh;
        let is_within = |points: &[u32]| {
            let middle = points.iter().map(|&point| self.position(point)).sum::<DVec3>() / points.len() as f64;
            self.project(middle).is_some_and(|at| area.contains(at)) && self.is_visible(self.on_surface(middle, points))
        };
        match domain {
            Domain::Face => (0..mesh.faces().len()).filter(|&face| is_within(mesh.faces().get(face))).collect(),
            Domain::Edge => {
                (0..mesh.count(domain)).filter(|&edge| is_within(&mesh.adjacency().edges()[edge])).collect()
            }
            _ => leaders(mesh).filter(|&point| is_within(&[point])).map(|point| point as usize).collect(),
        }
    }

    /// The middle of a warped face may lie under it.
    fn on_surface(&self, middle: DVec3, points: &[u32]) -> DVec3 {
        let nearest = if points.len() > 3 { self.cage.probe.nearest(middle.as_vec3()) } else { None };
        nearest.map_or(middle, |(spot, _)| spot.as_dvec3())
    }
}

/// Linked points are picked as one.
pub fn leaders(mesh: &Mesh) -> impl Iterator<Item = u32> {
    (0..mesh.positions().len() as u32).filter(|&point| mesh.leader(point) == point)
}

/// The loop along an edge, as edges or their points. For faces, the ring of quads across that edge.
pub fn loop_through(mesh: &Mesh, edge: usize, domain: Domain) -> Vec<usize> {
    let adjacency = mesh.adjacency();
    if domain == Domain::Face {
        return face_ring(mesh, edge);
    }
    let mut edges = vec![edge];
    for mut point in adjacency.edges()[edge] {
        let mut last = edge;
        while let Some(next) = straight_on(adjacency, last, point) {
            if next == edge || edges.len() > adjacency.edges().len() {
                break;
            }
            point = adjacency.edges()[next].into_iter().find(|&end| end != point).unwrap_or(point);
            edges.push(next);
            last = next;
        }
    }
    if domain == Domain::Edge {
        edges
    } else {
        edges.into_iter().flat_map(|edge| adjacency.edges()[edge]).map(|point| point as usize).collect()
    }
}

/// The edge that goes on beyond a point: along a border or a curve, across a point of four, or round a cap.
fn straight_on(adjacency: Adjacency, edge: usize, point: u32) -> Option<usize> {
    let faces =
        |edge: usize| adjacency.corners_along(edge).iter().map(move |&corner| adjacency.face_of(corner as usize));
    let others =
        Vec::from_iter(adjacency.edges_at(point).iter().map(|&other| other as usize).filter(|&other| other != edge));
    let sides = |corner: usize| {
        std::iter::successors(Some(corner), move |&own| Some(adjacency.next(own)).filter(|&next| next != corner))
            .take(5)
            .count()
    };
    let cap = adjacency.corners_along(edge).iter().map(|&corner| corner as usize).find(|&corner| sides(corner) > 4);
    let is_onward = |other: usize| match (adjacency.face_count(edge), others.len(), cap) {
        (count @ (0 | 1), ..) => adjacency.face_count(other) == count,
        (_, 3, _) => !faces(other).any(|face| faces(edge).any(|own| own == face)),
        (_, 2, Some(cap)) => faces(other).any(|face| face == adjacency.face_of(cap)),
        _ => false,
    };
    let onward = Vec::from_iter(others.iter().copied().filter(|&other| is_onward(other)));
    if let [only] = onward[..] { Some(only) } else { None }
}

fn face_ring(mesh: &Mesh, edge: usize) -> Vec<usize> {
    let adjacency = mesh.adjacency();
    let mut is_seen = vec![false; mesh.faces().len()];
    for &first in adjacency.corners_along(edge) {
        let mut entered = Some(first as usize);
        while let Some(corner) = entered {
            let face = adjacency.face_of(corner);
            if mesh.faces().get(face).len() != 4 || std::mem::replace(&mut is_seen[face], true) {
                break;
            }
            entered = adjacency.twin(adjacency.next(adjacency.next(corner)));
        }
    }
    (0..is_seen.len()).filter(|&face| is_seen[face]).collect()
}

/// All of the parts that have anything picked.
pub fn linked(mesh: &Mesh, mask: &[bool], domain: Domain) -> Vec<bool> {
    let mut parts = UnionFind::new(mesh.positions().len());
    for &[from, to] in mesh.adjacency().edges() {
        parts.union(from, to);
    }
    let mut is_wanted = vec![false; mesh.positions().len()];
    let points = nestwire_nodes::converted_mask(mesh, mask, domain, Domain::Point);
    for point in leaders(mesh).filter(|&point| points[point as usize]) {
        is_wanted[parts.find_mut(point) as usize] = true;
    }
    let points =
        Vec::from_iter((0..points.len() as u32).map(|point| is_wanted[parts.find_mut(mesh.leader(point)) as usize]));
    nestwire_nodes::converted_mask(mesh, &points, Domain::Point, domain)
}
