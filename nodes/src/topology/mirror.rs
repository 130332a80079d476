//! Mirroring: each point off the plane gets an image, and each face a reversed copy on those.
//!
//! Guarantee: both halves share the points on the plane, so half a solid that is cut there gives a closed one.
//! Morph targets are mirrored too, and move those points only along the plane.

use glam::Vec3;
use nestwire_graph::geometry::{Meaning, Rebuild};
use nestwire_graph::parallel::numbers_where;
use nestwire_graph::{Attribute, Domain, Geometry, Mesh, Modify, Result, Run, choice, kind};

const WELD: f64 = 0.001;
/// A point that moves less than this share of the mesh's size has only closed a gap.
const GAP: f32 = 0.005;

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
        weld: f64 = WELD,
        /// Whether stored Vec3 attributes are mirrored too, as the targets of a Morph need. Imported targets always are.
        #[port(before_version(4, false))]
        vectors: bool = true,
    }
}

impl Modify for Mirror {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        run.reserve(geometry.counts().elements().saturating_mul(2))?;
        let mesh = run.realize(geometry)?;
        let normal = Vec3::AXES[self.axis as usize];
        let mut rebuild = Rebuild::with_points(&mesh);

        let positions = mesh.positions();
        let is_off_plane = |point: usize| positions[point].dot(normal).abs() > self.weld as f32;
        let mut farthest = 0.0;
        for point in numbers_where(positions.len(), |point| !is_off_plane(point)) {
            farthest = positions[point as usize].dot(normal).abs().max(farthest);
            rebuild.positions_mut()[point as usize] = positions[point as usize].reject_from_normalized(normal);
        }
        // The default suits things of a metre, and would change the shape of a small part.
        if self.weld == WELD && farthest > 0.0 && farthest > GAP * size_of_box(&mesh) {
            run.warn(format!(
                "points have moved {:.2} mm onto the plane; a small part needs less `weld`",
                1e3 * farthest
            ));
        }
        let doubled = numbers_where(positions.len(), is_off_plane);
        rebuild.add_points(doubled.len(), |own| (positions[doubled[own] as usize].reflect(normal), doubled[own]));
        let mut images = Vec::from_iter(0..positions.len() as u32);
        for (&point, image) in doubled.iter().zip(positions.len() as u32..) {
            images[point as usize] = image;
        }

        let image_of = |point: u32| images[point as usize];
        let leaves_plane = |points: &[u32]| points.iter().any(|&point| image_of(point) != point);
        let faces = numbers_where(mesh.faces().len(), |face| leaves_plane(mesh.faces().get(face)));
        rebuild.add_each(faces.len(), |batch, own| batch.keep_face(faces[own] as usize));
        rebuild.add_each(faces.len(), |batch, own| {
            batch.flip_face(faces[own] as usize, |corner| image_of(mesh.faces().corners()[corner]));
        });
        for line in mesh.lines().iter().filter(|line| leaves_plane(line)) {
            rebuild.line(line.iter().map(|&point| image_of(point)));
        }
        let mut mirrored = rebuild.finish()?;
        let halves = Halves::of(&mirrored, normal);
        for (name, attribute) in halves.mesh.attributes() {
            if self.turns(name, attribute) {
                mirrored.set_attribute(name, halves.reflect(attribute))?;
            }
        }
        Ok(mirrored.into())
    }
}

fn size_of_box(mesh: &Mesh) -> f32 {
    let [low, high] = mesh.bounds();
    low.distance(high)
}

impl Mirror {
    fn turns(&self, name: &str, attribute: &Attribute) -> bool {
        match attribute.meaning() {
            Meaning::Offset | Meaning::ShadingOffset => true,
            // A curve that crosses the plane at a right angle would be left without a direction there.
            Meaning::Plain => self.vectors && attribute.width() == 3 && name != Attribute::CURVE_TANGENT,
            _ => false,
        }
    }
}

/// A mirrored mesh. Of its points, its faces and its corners, the images come last.
struct Halves {
    mesh: Mesh,
    normal: Vec3,
    first_image_point: usize,
}

impl Halves {
    fn of(mesh: &Mesh, normal: Vec3) -> Self {
        let off_plane = mesh.positions().iter().filter(|position| position.dot(normal) != 0.0).count();
        Self { mesh: mesh.clone(), normal, first_image_point: mesh.positions().len() - off_plane / 2 }
    }

    fn is_image(&self, domain: Domain, element: usize) -> bool {
        match domain {
            Domain::Point => element >= self.first_image_point,
            Domain::Edge => self.ends(element).iter().any(|&end| self.is_image(Domain::Point, end)),
            _ => element >= self.mesh.count(domain) / 2,
        }
    }

    fn is_shared(&self, domain: Domain, element: usize) -> bool {
        match domain {
            Domain::Point => self.mesh.positions()[element].dot(self.normal) == 0.0,
            Domain::Edge => self.ends(element).iter().all(|&end| self.is_shared(Domain::Point, end)),
            _ => false,
        }
    }

    fn ends(&self, edge: usize) -> [usize; 2] {
        self.mesh.adjacency().edges()[edge].map(|end| end as usize)
    }

    /// Turns the vectors of the image. Where both halves share one, it keeps only its part along the plane.
    fn reflect(&self, vectors: &Attribute) -> Attribute {
        let domain = vectors.domain();
        let turn = |(element, vector): (usize, Vec3)| {
            if self.is_image(domain, element) {
                vector.reflect(self.normal)
            } else if self.is_shared(domain, element) {
                vector.reject_from_normalized(self.normal)
            } else {
                vector
            }
        };
        let turned = vectors.numbers().chunks_exact(3).map(Vec3::from_slice).enumerate().map(turn);
        let turned = Attribute::floats(domain, turned).with_meaning(vectors.meaning());
        match vectors.on_strokes() {
            Some(strokes) if domain == Domain::Corner => turned.with_strokes(self.reflect(strokes)),
            _ => turned,
        }
    }
}
