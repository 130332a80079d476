//! Mirroring: each point off the plane gets an image, and each face a reversed copy on those.
//!
//! Guarantee: both halves share the points on the plane, so half a solid that is cut there gives a closed one.

use glam::Vec3;
use nestwire_graph::geometry::{Meaning, Rebuild};
use nestwire_graph::{Attribute, Domain, Geometry, Mesh, Modify, Result, Run, choice, kind};

choice! {
    pub enum Axis { X, Y, Z }
}

kind! {
    /// Adds the mirror image in a plane through the origin. Faces that lie in the plane go.
    pub struct Mirror {
        /// The axis that is turned around.
        axis: Axis = Axis::X,
        /// Points within this of the plane are put on it, and shared by both halves.
        #[port(at_least(0), measured_in("m"))]
        weld: f64 = 0.001,
    }
}

impl Modify for Mirror {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        run.reserve(geometry.counts().elements().saturating_mul(2))?;
        let mesh = run.realize(geometry)?;
        let normal = Vec3::AXES[self.axis as usize];
        let mut rebuild = Rebuild::with_points(&mesh);

        let mut images = Vec::new();
        for (point, &position) in (0..).zip(mesh.positions()) {
            if position.dot(normal).abs() > self.weld as f32 {
                images.push(rebuild.point(position.reflect(normal), point));
            } else {
                rebuild.positions_mut()[point as usize] = position.reject_from_normalized(normal);
                images.push(point);
            }
        }

        let image_of = |point: u32| images[point as usize];
        let leaves_plane = |points: &[u32]| points.iter().any(|&point| image_of(point) != point);
        let faces = (0..mesh.faces().len()).filter(|&face| leaves_plane(mesh.faces().get(face)));
        for face in faces.clone() {
            rebuild.keep_face(face);
        }
        for face in faces {
            rebuild.flip_face(face, |corner| image_of(mesh.faces().corners()[corner]));
        }
        for line in mesh.lines().iter().filter(|line| leaves_plane(line)) {
            rebuild.line(line.iter().map(|&point| image_of(point)));
        }
        let added = rebuild.positions().len() - images.len();
        let mut mirrored = rebuild.finish()?;
        reflect_offsets(&mut mirrored, added, normal)?;
        Ok(mirrored.into())
    }
}

/// Turns the morph offsets of that many points at the end, so that the image moves as a mirror shows it.
fn reflect_offsets(mesh: &mut Mesh, points: usize, normal: Vec3) -> Result<()> {
    for (name, offsets) in mesh.clone().attributes() {
        if offsets.meaning() != Meaning::Offset || offsets.domain() != Domain::Point {
            continue;
        }
        let mut vectors = Vec::from_iter(offsets.numbers().chunks_exact(3).map(Vec3::from_slice));
        for vector in vectors.iter_mut().rev().take(points) {
            *vector = vector.reflect(normal);
        }
        mesh.set_attribute(name, Attribute::floats(Domain::Point, vectors).with_meaning(Meaning::Offset))?;
    }
    Ok(())
}
