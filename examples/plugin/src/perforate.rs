//! Cuts a hole in each chosen face: its corners are drawn toward its middle, and a quad joins each side to its copy.
//!
//! Guarantee: no old edge opens, and the rim of a hole has the attributes that the face had there.

use nestwire::field::FieldInput;
use nestwire::geometry::Rebuild;
use nestwire::{Domain, Geometry, Mesh, Modify, Result, Run, kind};

kind! {
    /// Cuts a hole in each face.
    pub struct Perforate {
        /// The faces on which this is a half or more.
        mask: FieldInput<f64> = FieldInput::all(1.0),
        /// How wide the hole is, as a share of its face.
        #[port(within(0, 1))]
        size: FieldInput<f64> = FieldInput::all(0.5),
    }
}

impl Modify for Perforate {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        let mesh = run.realize(geometry)?.welded()?;
        run.reserve((mesh.count(Domain::Point) + 2 * mesh.count(Domain::Corner)) as u64)?;
        let faces = run.elements(&mesh, Domain::Face);
        let sizes = self.size.on(&faces);
        let mut rebuild = Rebuild::with_points(&mesh);
        for (face, is_chosen) in self.mask.selected(&faces).into_iter().enumerate() {
            if is_chosen {
                frame(&mesh, face, sizes[face].clamp(0.0, 1.0), &mut rebuild);
            } else {
                rebuild.keep_face(face);
            }
        }
        Ok(rebuild.finish()?.into())
    }
}

/// A corner of a new face: its point, and the old corners that it is a weighted sum of.
type Corner = (u32, Vec<(u32, f32)>);

fn frame(mesh: &Mesh, face: usize, size: f32, rebuild: &mut Rebuild) {
    let point_at = |corner: u32| mesh.faces().corners()[corner as usize];
    let corners = Vec::from_iter(mesh.faces().range(face).map(|corner| corner as u32));
    let toward_middle = (1.0 - size) / corners.len() as f32;
    let mut outer: Vec<Corner> = Vec::new();
    let mut rim: Vec<Corner> = Vec::new();
    for &corner in &corners {
        let share_of = |other| if other == corner { size + toward_middle } else { toward_middle };
        let mix = Vec::from_iter(corners.iter().map(|&other| (other, share_of(other))));
        let points = mix.iter().map(|&(corner, share)| (point_at(corner), share));
        let position = points.clone().map(|(point, share)| mesh.positions()[point as usize] * share).sum();
        outer.push((point_at(corner), vec![(corner, 1.0)]));
        rim.push((rebuild.mixed_point(position, points), mix));
    }
    for from in 0..corners.len() {
        let to = (from + 1) % corners.len();
        rebuild.mixed_face(Some(face), [&outer[from], &outer[to], &rim[to], &rim[from]].map(Clone::clone));
    }
}
