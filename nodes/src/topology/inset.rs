//! Shrinking faces within a frame of new ones. A region draws back from its rim as it would for a bevel.
//!
//! Guarantee: no face turns inside out, since the width stops short of that, with a warning.

use super::lift::{Lift, marked};
use super::offset::{backward, corner_position, even_steps, mean_on_points, mitre, onward};
use super::retreat::{Builder, Retreat, Surface};
use super::{realize_to_grow, welded_selection, welded_values};
use crate::health::{Place, resolution, warn_of_damage};
use crate::outlines::crossing_sides;
use glam::{DVec2, Vec3};
use nestwire_graph::field::FieldInput;
use nestwire_graph::geometry::face_normals;
use nestwire_graph::parallel::filled;
use nestwire_graph::{Domain, Geometry, Mesh, Modify, Result, Run, kind};

/// The share of a face's edge that the corners at its ends may use up.
const MOST_USED: f32 = 0.99;
/// What is left of a face's width each time that its outline is found to cross itself, and how often that is tried.
const SHRINK: f32 = 0.9;
const MOST_TRIES: usize = 64;
/// The cosine of the angle at a corner on a straight side, within about a tenth of a degree.
const STRAIGHT: f32 = -0.999_998;

kind! {
    /// Shrinks faces within a frame of new ones, but not until they turn inside out. Faces get the attributes `top` and `side`.
    pub struct Inset {
        /// Of the frame.
        #[port(measured_in("m"))]
        width: FieldInput<f64> = FieldInput::all(0.1),
        /// How far the face also moves along its normal.
        #[port(measured_in("m"))]
        distance: FieldInput<f64> = FieldInput::all(0.0),
        /// The faces on which this is a half or more.
        mask: FieldInput<f64> = FieldInput::all(1.0),
        /// Whether each face gets a frame of its own, rather than one with its neighbours.
        individual: bool = true,
    }
}

impl Modify for Inset {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        let source = realize_to_grow(geometry, 5, run)?;
        let faces = Faces {
            is_chosen: welded_selection(&self.mask, &source, Domain::Face, run),
            widths: welded_values(&self.width, &source, Domain::Face, run),
            distances: welded_values(&self.distance, &source, Domain::Face, run),
            mesh: source.welded()?,
        };
        let inset = if self.individual { faces.inset_each(run)? } else { faces.inset_regions(run)? };
        warn_of_damage(&faces.mesh, &inset, "try another `width` or `distance`", run)?;
        Ok(inset.into())
    }
}

/// A welded mesh, and the inputs for each of its faces.
struct Faces {
    mesh: Mesh,
    is_chosen: Vec<bool>,
    widths: Vec<f32>,
    distances: Vec<f32>,
}

impl Faces {
    fn lift(&self, is_individual: bool) -> Lift<'_> {
        Lift { mesh: &self.mesh, is_chosen: &self.is_chosen, is_individual, has_base: false, is_backward: &[] }
    }

    fn inset_each(&self, run: &mut Run) -> Result<Mesh> {
        let mesh = &self.mesh;
        let face_of = |corner| mesh.adjacency().face_of(corner);
        let normals = face_normals(mesh);
        let inward = |corner| mitre(onward(mesh, corner), backward(mesh, corner), normals[face_of(corner)]);
        let mut steps = filled(mesh.count(Domain::Corner), inward);
        let fitting = |face: usize, steps: &[Vec3]| {
            if self.is_chosen[face] { self.width_that_fits(face, steps, normals[face]) } else { self.widths[face] }
        };
        let mut widths = filled(normals.len(), |face| fitting(face, &steps));
        for (face, width) in widths.iter_mut().enumerate().filter(|(face, width)| **width < self.widths[*face]) {
            spread_along_sides(mesh, face, &mut steps);
            *width = fitting(face, &steps);
        }
        let mut narrow = (0..normals.len()).filter(|&face| widths[face] < self.widths[face]);
        if let Some(first) = narrow.next() {
            let place = Place(corner_position(mesh, mesh.faces().range(first).start));
            run.warn(match narrow.count() {
                0 => format!("the face {place} has no room for the whole width, and gets less"),
                more => format!("the face {place} and {more} more have no room for the whole width, and get less"),
            });
        }
        self.lift(true).to(|corner| {
            let face = face_of(corner);
            corner_position(mesh, corner) + steps[corner] * widths[face] + normals[face] * self.distances[face]
        })
    }

    /// `steps` has the way of each corner for a width of 1.
    fn width_that_fits(&self, face: usize, steps: &[Vec3], normal: Vec3) -> f32 {
        let mesh = &self.mesh;
        let corners = mesh.faces().range(face);
        let next = |corner| mesh.adjacency().next(corner);
        let room_along = |corner: usize| {
            let along = corner_position(mesh, next(corner)) - corner_position(mesh, corner);
            let closing = (steps[corner] - steps[next(corner)]).dot(along);
            if closing > 0.0 { MOST_USED * along.length_squared() / closing } else { f32::INFINITY }
        };
        let mut width = corners.clone().map(room_along).fold(self.widths[face], f32::min);
        let is_convex = |corner: usize| onward(mesh, corner).cross(backward(mesh, corner)).dot(normal) >= 0.0;
        if width <= 0.0 || normal == Vec3::ZERO || corners.len() <= 4 && corners.clone().all(is_convex) {
            return width;
        }
        let (right, up) = normal.as_dvec3().any_orthonormal_pair();
        let slack = resolution(corners.clone().map(|corner| corner_position(mesh, corner)));
        for _ in 0..MOST_TRIES {
            let flat = |corner: usize| {
                let position = (corner_position(mesh, corner) + steps[corner] * width).as_dvec3();
                DVec2::new(position.dot(right), position.dot(up))
            };
            let sides = Vec::from_iter(corners.clone().map(|corner| [flat(corner), flat(next(corner))]));
            if crossing_sides(&sides, slack.into()).is_empty() {
                break;
            }
            width *= SHRINK;
        }
        width
    }

    fn inset_regions(&self, run: &mut Run) -> Result<Mesh> {
        let Self { mesh, is_chosen, .. } = self;
        let chosen_widths =
            || self.widths.iter().zip(is_chosen).filter(|(_, is_chosen)| **is_chosen).map(|(width, _)| *width);
        if chosen_widths().any(|width| width < 0.0) {
            run.warn("a region cannot grow, so a negative `width` counts as 0");
        }
        if chosen_widths().all(|width| width <= 0.0) {
            let raised = raised(mesh, |face| is_chosen[face].then_some(self.distances[face]));
            return self.lift(false).to(|corner| raised[mesh.faces().corners()[corner] as usize]);
        }
        let surface = Surface::parted(mesh, &|[a, b]| is_chosen[a] != is_chosen[b]);
        let adjacency = surface.adjacency;
        let is_inside = |corner: usize| is_chosen[adjacency.face_of(corner)];
        let is_on_rim = |corner: usize| is_inside(corner) && !adjacency.twin(corner).is_some_and(is_inside);
        let rim = Vec::from_iter((0..mesh.count(Domain::Corner)).map(is_on_rim));
        let width_at = |corners: &[u32]| {
            let widths = corners.iter().map(|&corner| f64::from(self.widths[adjacency.face_of(corner as usize)]));
            widths.sum::<f64>() / corners.len() as f64
        };
        let mut retreat = Retreat::new(&surface, rim.clone(), true, width_at, surface.slack);
        retreat.settle(&|_, _| Vec::new(), run)?;
        if let Some(shrinking) = retreat.shrinking() {
            run.warn(shrinking);
        }

        let mut builder = Builder::new(&retreat);
        let is_top = Vec::from_iter(builder.old_faces.iter().map(|&old| is_chosen[old as usize]));
        let mut feet = Vec::new();
        for corner in (0..rim.len()).filter(|&corner| rim[corner]) {
            let ends = [corner, adjacency.next(corner)];
            let [head, next_head] = [0, 1].map(|end| builder.corner(ends[end], retreat.edge(corner)[end]));
            let [foot, next_foot] = ends.map(|own| builder.corner(own, adjacency.point(own)));
            feet.push(foot.0);
            builder.add_face(adjacency.face_of(corner), &[foot, next_foot, next_head, head]);
        }
        let Builder { mut rebuild, old_faces, .. } = builder;
        let frames = is_top.len()..old_faces.len();
        let flat = Mesh::new(rebuild.positions().to_vec(), rebuild.faces().clone())?;
        let distance_of =
            |face: usize| (is_top.get(face) == Some(&true)).then(|| self.distances[old_faces[face] as usize]);
        rebuild.positions_mut().copy_from_slice(&raised(&flat, distance_of));
        // A station that has had no room is still the point of the rim, which stays.
        for foot in feet {
            rebuild.positions_mut()[foot as usize] = flat.positions()[foot as usize];
        }
        marked(rebuild.finish()?, &is_top, frames)
    }
}

/// Lets each corner on a straight side of a face keep its share of that side, so that it is in no real corner's way.
fn spread_along_sides(mesh: &Mesh, face: usize, steps: &mut [Vec3]) {
    let is_real = |&corner: &usize| onward(mesh, corner).dot(backward(mesh, corner)) > STRAIGHT;
    let real = Vec::from_iter(mesh.faces().range(face).filter(is_real));
    for (&from, &to) in real.iter().zip(real.iter().cycle().skip(1)) {
        let distance_to = |corner: usize| corner_position(mesh, corner).distance(corner_position(mesh, from));
        let mut corner = mesh.adjacency().next(from);
        while corner != to && from != to {
            steps[corner] = steps[from].lerp(steps[to], distance_to(corner) / distance_to(to).max(f32::MIN_POSITIVE));
            corner = mesh.adjacency().next(corner);
        }
    }
}

/// The points of a mesh once some of its faces have gone that far along their normals.
fn raised(mesh: &Mesh, distance_of: impl Fn(usize) -> Option<f32> + Sync) -> Vec<Vec3> {
    let steps = even_steps(mesh, |face| distance_of(face).is_some());
    let distances = mean_on_points(mesh, distance_of);
    (0..steps.len()).map(|point| mesh.positions()[point] + steps[point] * distances[point]).collect()
}
