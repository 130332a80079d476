//! Modifiers that add faces and take them away.

use crate::mesh::edges::Edges;
use crate::mesh::offset::{directions, even_steps, lift, mitre};
use crate::mesh::rebuild::{Rebuild, keep_points, without_orphans};
use crate::mesh::subdivide::{Plan, Rules};
use crate::mesh::{bevel, face_normals, reduce, subdivide, weld};
use glam::DVec3;
use nestwire_graph::field::Each;
use nestwire_graph::{Attribute, Domain, Geometry, Kind, Mesh, Modify, Result, Run, choice, kind};

pub fn kinds() -> Vec<Kind> {
    vec![
        Kind::modifier::<Subdivide>(),
        Kind::modifier::<Extrude>(),
        Kind::modifier::<Inset>(),
        Kind::modifier::<Bevel>(),
        Kind::modifier::<Solidify>(),
        Kind::modifier::<Mirror>(),
        Kind::modifier::<Weld>(),
        Kind::modifier::<Triangulate>(),
        Kind::modifier::<Decimate>(),
        Kind::modifier::<Delete>(),
    ]
}

/// The geometry as one mesh, if that many times its size is within the limit.
fn growing(geometry: &Geometry, times: u64, run: &Run) -> Result<Mesh> {
    run.reserve(geometry.counts().elements().saturating_mul(times)).and_then(|()| run.realize(geometry))
}

fn cosine(degrees: f64) -> f32 {
    degrees.to_radians().cos() as f32 - 1e-6
}

kind! {
    /// Catmull-Clark subdivision, not projected to the limit surface. Lines become B-splines.
    struct Subdivide {
        /// Each level makes a quad of each corner.
        #[port(within(0, 64))]
        levels: u32 = 1,
        /// From 0 for smooth to 1 for sharp. An edge has the lesser of its two points'.
        #[port(within(0, 1))]
        crease: Each<f64> = Each::all(0.0),
        /// Edges between faces that meet at more than this stay sharp.
        #[port(within(0, 180), measured_in("°"))]
        crease_angle: f64 = 180.0,
        /// Whether the corners of an open boundary stay where they are.
        keep_corners: bool = true,
    }
}

impl Modify for Subdivide {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        if self.levels == 0 {
            return Ok(geometry.clone());
        }
        let (mesh, mut creases) = (run.realize(geometry)?, Vec::new());
        run.reserve(subdivide::size(&mesh, self.levels))?;
        if self.crease.single() != Some(0.0) || self.crease_angle < 180.0 {
            let (edges, normals, shares) =
                (Edges::of(mesh.faces()), face_normals(&mesh), self.crease.on(&run.elements(&mesh, Domain::Point)));
            creases.extend((0..mesh.faces().corners().len()).map(|corner| {
                let is_steep = edges.twin(corner).is_some_and(|twin| {
                    normals[edges.face(twin)].dot(normals[edges.face(corner)]) < cosine(self.crease_angle)
                });
                let [a, b] = edges.edge(corner).ends.map(|end| shares[end as usize]);
                a.min(b).max(f32::from(is_steep)).min(1.0)
            }));
        }
        let rules = Rules { levels: self.levels, keeps_corners: self.keep_corners, creases };
        Ok(run.prepare(&mesh, rules, Plan::new)?.apply(&mesh)?.into())
    }
}

kind! {
    /// Moves faces along their normals, with walls behind them. Faces get the attributes `top` and `side`.
    struct Extrude {
        /// How far each face goes.
        #[port(measured_in("m"))]
        distance: Each<f64> = Each::all(0.1),
        /// The faces on which this is a half or more.
        mask: Each<f64> = Each::all(1.0),
        /// Whether each face goes by itself, rather than with its neighbours.
        individual: bool = false,
        /// Whether a face is left behind, which makes a solid of a sheet.
        base: bool = false,
    }
}

impl Modify for Extrude {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        let mesh = growing(geometry, 4, run)?;
        let (faces, edges, normals) = (run.elements(&mesh, Domain::Face), Edges::of(mesh.faces()), face_normals(&mesh));
        let (is_chosen, distances) = (self.mask.selected(&faces), self.distance.on(&faces));
        let weighted = distances
            .iter()
            .zip(&is_chosen)
            .flat_map(|(&distance, &is_chosen)| if is_chosen { [distance, 1.0] } else { [0.0; 2] });
        let means = mesh.converted(&Attribute::new(Domain::Face, 2, weighted.collect()), Domain::Point);
        let steps = even_steps(&mesh, |face| is_chosen[face]);
        let moved = |corner| {
            let (face, point) = (edges.face(corner), edges.point(corner) as usize);
            let mean = means.get(point)[0] / means.get(point)[1];
            mesh.positions()[point]
                + if self.individual { normals[face] * distances[face] } else { steps[point] * mean }
        };
        Ok(lift(&mesh, &is_chosen, self.individual, self.base, moved)?.into())
    }
}

kind! {
    /// Shrinks each face within a frame of new ones. Faces get the attributes `top` and `side`.
    struct Inset {
        /// Of the frame.
        #[port(measured_in("m"))]
        width: Each<f64> = Each::all(0.1),
        /// How far the face also moves along its normal.
        #[port(measured_in("m"))]
        distance: Each<f64> = Each::all(0.0),
        /// The faces on which this is a half or more.
        mask: Each<f64> = Each::all(1.0),
    }
}

impl Modify for Inset {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        let mesh = growing(geometry, 5, run)?;
        let (faces, edges, normals) = (run.elements(&mesh, Domain::Face), Edges::of(mesh.faces()), face_normals(&mesh));
        let [widths, distances] = [&self.width, &self.distance].map(|input| input.on(&faces));
        let moved = |corner| {
            let (face, [onward, backward]) = (edges.face(corner), directions(&mesh, &edges, corner));
            mesh.positions()[edges.point(corner) as usize]
                + mitre(onward, backward, normals[face]) * widths[face]
                + normals[face] * distances[face]
        };
        Ok(lift(&mesh, &self.mask.selected(&faces), true, false, moved)?.into())
    }
}

kind! {
    /// Cuts or rounds sharp edges.
    struct Bevel {
        /// From the old edge to each new one.
        #[port(at_least(0), measured_in("m"))]
        width: Each<f64> = Each::all(0.05),
        /// Faces across the bevel. One is a chamfer.
        #[port(within(1, 1000))]
        segments: u32 = 1,
        /// It takes the edges between faces that meet at more than this.
        #[port(within(0, 180), measured_in("°"))]
        angle: f64 = 30.0,
        /// It takes only the edges between points on which this is a half or more.
        mask: Each<f64> = Each::all(1.0),
    }
}

impl Modify for Bevel {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        let mesh = run.realize(geometry)?;
        let points = run.elements(&mesh, Domain::Point);
        let widths = self.width.on(&points);
        let is_chosen = Vec::from_iter(
            self.mask.selected(&points).into_iter().zip(&widths).map(|(is_chosen, &width)| is_chosen && width > 0.0),
        );
        Ok(bevel::Bevel::new(&mesh, &is_chosen, cosine(self.angle)).cut(&widths, self.segments, run)?.into())
    }
}

kind! {
    /// Gives a surface a thickness. Faces get the attributes `top`, on its front, and `side`, on its rim.
    struct Solidify {
        /// Between front and back.
        #[port(at_least(0), measured_in("m"))]
        thickness: Each<f64> = Each::all(0.05),
        /// How much of that lies in front of the old surface.
        #[port(within(0, 1))]
        in_front: f64 = 0.0,
    }
}

impl Modify for Solidify {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        let mesh = growing(geometry, 3, run)?;
        let (steps, thicknesses) =
            (even_steps(&mesh, |_| true), self.thickness.on(&run.elements(&mesh, Domain::Point)));
        let moved =
            |point: usize, share: f64| mesh.positions()[point] + steps[point] * thicknesses[point] * share as f32;
        let back = mesh.with_positions((0..steps.len()).map(|point| moved(point, self.in_front - 1.0)).collect())?;
        let front = |corner: usize| moved(mesh.faces().corners()[corner] as usize, self.in_front);
        Ok(lift(&back, &vec![true; mesh.faces().len()], false, true, front)?.into())
    }
}

choice! {
    pub enum Axis { X, Y, Z }
}

kind! {
    /// Adds the mirror image in a plane through the origin. Faces that lie in the plane go.
    struct Mirror {
        /// The axis that is turned around.
        axis: Axis = Axis::X,
        /// Points within this of the plane are put on it, and shared by both halves.
        #[port(at_least(0), measured_in("m"))]
        weld: f64 = 0.001,
    }
}

impl Modify for Mirror {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        let (mesh, normal) = (growing(geometry, 2, run)?, DVec3::AXES[self.axis as usize].as_vec3());
        let (mut rebuild, points) = (Rebuild::with_points(&mesh), mesh.faces().corners());
        let image = Vec::from_iter((0..).zip(mesh.positions()).map(|(point, &position)| {
            if position.dot(normal).abs() > self.weld as f32 {
                return rebuild.point(position.reflect(normal), point);
            }
            rebuild.positions[point as usize] = position.reject_from_normalized(normal);
            point
        }));
        let is_off_plane = |points: &[u32]| points.iter().any(|&point| image[point as usize] != point);
        for is_image in [false, true] {
            for (face, _) in mesh.faces().iter().enumerate().filter(|(_, face)| is_off_plane(face)) {
                rebuild.copy_face(face, is_image, |corner| {
                    if is_image { image[points[corner] as usize] } else { points[corner] }
                });
            }
        }
        rebuild.lines.extend(
            mesh.lines()
                .iter()
                .filter(|line| is_off_plane(line))
                .map(|line| line.iter().map(|&point| image[point as usize])),
        );
        let loose = Vec::from_iter(mesh.loose_points().into_iter().flat_map(|point| [point, image[point as usize]]));
        Ok(without_orphans(rebuild.finish()?, &loose)?.into())
    }
}

kind! {
    /// Joins each point to the first that is close to it. Faces that collapse go.
    struct Weld {
        /// How close.
        #[port(at_least(0), measured_in("m"))]
        distance: f64 = 0.001,
        /// The points on which this is a half or more.
        mask: Each<f64> = Each::all(1.0),
    }
}

impl Modify for Weld {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        let (mesh, mut spaced) = (run.realize(geometry)?, weld::Spaced::new(self.distance as f32));
        let chosen = (0..).zip(mesh.positions()).zip(self.mask.selected(&run.elements(&mesh, Domain::Point)));
        let leaders = Vec::from_iter(
            chosen.map(|((point, &position), is_chosen)| if is_chosen { spaced.join(position, point) } else { point }),
        );
        Ok(weld::merge(&weld::with_seams_on_corners(&mesh)?, &leaders)?.into())
    }
}

kind! {
    /// Cuts faces into triangles, concave ones too.
    struct Triangulate {
        /// The faces on which this is a half or more.
        mask: Each<f64> = Each::all(1.0),
    }
}

impl Modify for Triangulate {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        let mesh = growing(geometry, 2, run)?;
        Ok(reduce::triangles(&mesh, &self.mask.selected(&run.elements(&mesh, Domain::Face)))?.into())
    }
}

kind! {
    /// Collapses the edges that matter least. It keeps seams, which can stop it early.
    struct Decimate {
        /// The share of the triangles to keep.
        #[port(within(0, 1))]
        ratio: f64 = 0.5,
        /// Only the points on which this is a half or more can go.
        mask: Each<f64> = Each::all(1.0),
    }
}

impl Modify for Decimate {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        let mesh = growing(geometry, 2, run)?;
        let is_locked =
            Vec::from_iter(self.mask.selected(&run.elements(&mesh, Domain::Point)).into_iter().map(|is_free| !is_free));
        Ok(reduce::decimate(&mesh, self.ratio, &is_locked)?.into())
    }
}

choice! {
    enum Doomed { Faces, Points }
}

kind! {
    /// Takes faces or points away, with what then has no use or cannot stand.
    struct Delete {
        /// The elements on which this is a half or more.
        mask: Each<f64> = Each::all(0.0),
        /// What the mask is read on.
        elements: Doomed = Doomed::Faces,
    }
}

impl Modify for Delete {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        let (mesh, on_faces) = (run.realize(geometry)?, self.elements == Doomed::Faces);
        let goes = self.mask.selected(&run.elements(&mesh, if on_faces { Domain::Face } else { Domain::Point }));
        let is_kept = Vec::from_iter((0..mesh.positions().len()).map(|point| on_faces || !goes[point]));
        let rest = keep_points(&mesh, &is_kept, |face| !on_faces || !goes[face])?;
        Ok(if on_faces { without_orphans(rest, &mesh.loose_points())? } else { rest }.into())
    }
}
