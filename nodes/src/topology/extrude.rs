//! Faces that move off their place and leave walls behind: extruding, insetting, and giving a sheet a thickness.
//!
//! The chosen faces get new points, and each edge on the rim of a region becomes a quad from the old points to the new.
//!
//! Guarantee: a closed surface stays closed, and a sheet with a base becomes so. Faces may cross if they go far.

use super::offset::{backward, corner_position, even_steps, mitre, onward};
use super::{realize_to_grow, welded_selection, welded_values};
use glam::Vec3;
use nestwire_graph::field::FieldInput;
use nestwire_graph::geometry::{Rebuild, face_normals};
use nestwire_graph::{Attribute, Domain, Geometry, Mesh, Modify, Result, Run, kind};

kind! {
    /// Moves faces along their normals, with walls behind them. Faces get the attributes `top` and `side`.
    pub struct Extrude {
        /// How far each face goes.
        #[port(measured_in("m"))]
        distance: FieldInput<f64> = FieldInput::all(0.1),
        /// The faces on which this is a half or more.
        mask: FieldInput<f64> = FieldInput::all(1.0),
        /// Whether each face goes by itself, rather than with its neighbours.
        individual: bool = false,
        /// Whether a face is left behind, which makes a solid of a sheet.
        base: bool = false,
    }
}

impl Modify for Extrude {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        let source = realize_to_grow(geometry, 4, run)?;
        let is_chosen = welded_selection(&self.mask, &source, Domain::Face, run);
        let distances = welded_values(&self.distance, &source, Domain::Face, run);
        let mesh = source.welded()?;
        let adjacency = mesh.adjacency();
        let lift = Lift { mesh: &mesh, is_chosen: &is_chosen, is_individual: self.individual, has_base: self.base };
        let extruded = if self.individual {
            let normals = face_normals(&mesh);
            lift.to(|corner| {
                let face = adjacency.face_of(corner);
                corner_position(&mesh, corner) + normals[face] * distances[face]
            })
        } else {
            let steps = even_steps(&mesh, |face| is_chosen[face]);
            lift.to(|corner| {
                let point = adjacency.point(corner);
                let faces = adjacency.corners_at(point).iter().map(|&own| adjacency.face_of(own as usize));
                let chosen = faces.filter(|&face| is_chosen[face]);
                let mean = chosen.clone().map(|face| distances[face]).sum::<f32>() / chosen.count() as f32;
                corner_position(&mesh, corner) + steps[point as usize] * mean
            })
        };
        Ok(extruded?.into())
    }
}

kind! {
    /// Shrinks each face within a frame of new ones. Faces get the attributes `top` and `side`.
    pub struct Inset {
        /// Of the frame.
        #[port(measured_in("m"))]
        width: FieldInput<f64> = FieldInput::all(0.1),
        /// How far the face also moves along its normal.
        #[port(measured_in("m"))]
        distance: FieldInput<f64> = FieldInput::all(0.0),
        /// The faces on which this is a half or more.
        mask: FieldInput<f64> = FieldInput::all(1.0),
    }
}

impl Modify for Inset {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        let source = realize_to_grow(geometry, 5, run)?;
        let is_chosen = welded_selection(&self.mask, &source, Domain::Face, run);
        let widths = welded_values(&self.width, &source, Domain::Face, run);
        let distances = welded_values(&self.distance, &source, Domain::Face, run);
        let mesh = source.welded()?;
        let normals = face_normals(&mesh);
        let lift = Lift { mesh: &mesh, is_chosen: &is_chosen, is_individual: true, has_base: false };
        let inset = lift.to(|corner| {
            let face = mesh.adjacency().face_of(corner);
            let inward = mitre(onward(&mesh, corner), backward(&mesh, corner), normals[face]);
            corner_position(&mesh, corner) + inward * widths[face] + normals[face] * distances[face]
        });
        Ok(inset?.into())
    }
}

kind! {
    /// Gives a surface a thickness. Faces get the attributes `top`, on its front, and `side`, on its rim.
    pub struct Solidify {
        /// Between front and back.
        #[port(at_least(0), measured_in("m"))]
        thickness: FieldInput<f64> = FieldInput::all(0.05),
        /// How much of that lies in front of the old surface.
        #[port(within(0, 1))]
        in_front: f64 = 0.0,
    }
}

impl Modify for Solidify {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        let source = realize_to_grow(geometry, 3, run)?;
        let thicknesses = welded_values(&self.thickness, &source, Domain::Point, run);
        let mesh = source.welded()?;
        let steps = even_steps(&mesh, |_| true);
        let moved =
            |point: usize, share: f64| mesh.positions()[point] + steps[point] * thicknesses[point] * share as f32;
        let back = mesh.deformed(|point, _| moved(point, self.in_front - 1.0))?;
        let is_chosen = vec![true; mesh.faces().len()];
        let lift = Lift { mesh: &back, is_chosen: &is_chosen, is_individual: false, has_base: true };
        Ok(lift.to(|corner| moved(mesh.faces().corners()[corner] as usize, self.in_front))?.into())
    }
}

/// Moves the chosen faces of a welded mesh, and joins them to where they were.
struct Lift<'a> {
    mesh: &'a Mesh,
    is_chosen: &'a [bool],
    /// Whether each face is a region by itself.
    is_individual: bool,
    has_base: bool,
}

impl Lift<'_> {
    /// `place` gives the new place of a corner. In a region, it is asked for only one of the corners at a point.
    fn to(&self, place: impl Fn(usize) -> Vec3) -> Result<Mesh> {
        let mut rebuild = Rebuild::with_points(self.mesh);
        let lifted = self.add_points(&mut rebuild, place);
        for face in 0..self.is_chosen.len() {
            rebuild.copy_face(face, |corner| lifted[corner]);
        }
        let first_wall = rebuild.face_count();
        self.add_walls(&mut rebuild, &lifted);
        let walls = first_wall..rebuild.face_count();
        if self.has_base {
            for face in self.chosen_faces() {
                rebuild.flip_face(face, |corner| self.mesh.faces().corners()[corner]);
            }
        }

        let mut mesh = rebuild.finish()?;
        let faces = 0..mesh.faces().len();
        let is_top = faces.clone().map(|face| self.is_chosen.get(face) == Some(&true));
        mesh.set_attribute("top", Attribute::bools(Domain::Face, is_top.collect()))?;
        mesh.set_attribute("side", Attribute::bools(Domain::Face, faces.map(|face| walls.contains(&face)).collect()))?;
        Ok(mesh)
    }

    fn chosen_faces(&self) -> impl Iterator<Item = usize> {
        (0..self.is_chosen.len()).filter(|&face| self.is_chosen[face])
    }

    fn chosen_corners(&self) -> impl Iterator<Item = usize> {
        self.chosen_faces().flat_map(|face| self.mesh.faces().range(face))
    }

    /// Returns the new point at each corner.
    fn add_points(&self, rebuild: &mut Rebuild, place: impl Fn(usize) -> Vec3) -> Vec<u32> {
        let mut of_corner = self.mesh.faces().corners().to_vec();
        let mut of_point = vec![None; self.mesh.positions().len()];
        for corner in self.chosen_corners() {
            let point = of_corner[corner];
            let mut add = || rebuild.point(place(corner), point);
            of_corner[corner] =
                if self.is_individual { add() } else { *of_point[point as usize].get_or_insert_with(add) };
        }
        of_corner
    }

    fn add_walls(&self, rebuild: &mut Rebuild, lifted: &[u32]) {
        let adjacency = self.mesh.adjacency();
        for corner in self.chosen_corners() {
            let has_chosen_twin = adjacency.twin(corner).is_some_and(|twin| self.is_chosen[adjacency.face_of(twin)]);
            if has_chosen_twin && !self.is_individual {
                continue;
            }
            let next = adjacency.next(corner);
            let foot = [(adjacency.point(corner), corner), (adjacency.point(next), next)];
            let head = [(lifted[next], next), (lifted[corner], corner)];
            rebuild.face(adjacency.face_of(corner), foot.into_iter().chain(head));
        }
    }
}
