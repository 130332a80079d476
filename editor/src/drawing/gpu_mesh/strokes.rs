//! The vertices of lines and loose points.

use super::{GpuMesh, Look, Place, Submesh, narrow};
use glam::{Vec2, Vec3};
use nestwire_graph::{Attribute, Mesh};
use std::sync::Arc;

/// The lists of a [`GpuMesh`] while they grow.
struct Strokes<'a> {
    mesh: &'a Mesh,
    colors: Option<&'a Attribute>,
    places: &'a mut Vec<Place>,
    looks: &'a mut Vec<Look>,
    indices: &'a mut Vec<u32>,
    submeshes: &'a mut Vec<Submesh>,
}

impl GpuMesh {
    pub(super) fn add_strokes(&mut self, mesh: &Mesh) {
        let mut strokes = Strokes {
            mesh,
            colors: mesh.attribute(Attribute::COLOR, 4).and_then(Attribute::on_strokes),
            places: Arc::make_mut(&mut self.places),
            looks: Arc::make_mut(&mut self.looks),
            indices: Arc::make_mut(&mut self.indices),
            submeshes: &mut self.submeshes,
        };
        let radius = nestwire_render::widest_stroke(mesh) as f32 / 2.0;
        if radius > 0.0 {
            strokes.add_broad(radius);
            strokes.add_thin(&[]);
            let margin = Vec3::new(radius, radius, 0.0);
            self.bounds = [self.bounds[0] - margin, self.bounds[1] + margin];
        } else {
            strokes.add_thin(&mesh.loose_points());
        }
        Arc::make_mut(&mut self.tangents).resize(self.places.len(), [0; 4]);
    }
}

impl<'a> Strokes<'a> {
    fn segments(&self) -> impl Iterator<Item = [u32; 2]> + use<'a> {
        self.mesh.lines().iter().flat_map(|line| line.array_windows().copied())
    }

    fn position(&self, point: u32) -> Vec3 {
        self.mesh.positions()[point as usize]
    }

    /// A polygon, each corner of which has the colour of a point, a place, and a UV.
    fn add_fan(&mut self, corners: impl IntoIterator<Item = (u32, Place, [f32; 2])>) {
        let first = self.places.len() as u32;
        for (point, place, uv) in corners {
            self.places.push(place);
            self.looks.push(Look { uv: [uv, [0.0; 2]], color: narrow(self.colors.map(|own| own.get(point as usize))) });
        }
        for last in first + 2..self.places.len() as u32 {
            self.indices.extend([first, last - 1, last]);
        }
    }

    fn end_submesh(&mut self, start: usize, is_stroke: bool) {
        if self.indices.len() > start {
            self.submeshes.push(Submesh { slot: 0, is_stroke, indices: start as u32..self.indices.len() as u32 });
        }
    }

    /// Lines and points with a width are bands and discs in XY.
    fn add_broad(&mut self, radius: f32) {
        const SIDES: u32 = 20;
        let mesh = self.mesh;
        let start = self.indices.len();
        let beside = |point: u32, offset: Vec3| {
            (point, Place { position: mesh.positions()[point as usize] + offset, normal: Vec3::Z }, [0.0; 2])
        };
        for [from, to] in self.segments() {
            let aside = Vec3::Z.cross(self.position(to) - self.position(from)).normalize_or_zero() * radius;
            self.add_fan([beside(from, -aside), beside(to, -aside), beside(to, aside), beside(from, aside)]);
        }
        let outward = |side: u32| Vec2::from_angle(std::f32::consts::TAU * side as f32 / SIDES as f32).extend(0.0);
        for &point in mesh.lines().corners().iter().chain(&mesh.loose_points()) {
            self.add_fan((0..SIDES).map(|side| beside(point, outward(side) * radius)));
        }
        self.end_submesh(start, false);
    }

    /// A quad for each segment of a line and for each dot, which the shader widens on the screen.
    fn add_thin(&mut self, dots: &[u32]) {
        let start = self.indices.len();
        for ends in self.segments().chain(dots.iter().map(|&point| [point; 2])) {
            let places = ends.map(|end| self.position(end));
            self.add_fan([(0, -1.0), (0, 1.0), (1, 1.0), (1, -1.0)].map(|(end, side): (usize, f32)| {
                (ends[end], Place { position: places[end], normal: places[1 - end] }, [2.0 * end as f32 - 1.0, side])
            }));
        }
        self.end_submesh(start, true);
    }
}
