//! A triangle of a mesh, and a spot on one.

use glam::Vec3;
use nestwire_graph::Mesh;
use nestwire_graph::geometry::triangulate;
use nestwire_graph::parallel::filled;

/// A triangle of a mesh, by its numbers.
#[derive(Clone, Copy, Debug, Default)]
pub struct Site {
    pub points: [u32; 3],
    /// Its face, and its corners in that. A segment of a line, or a loose point, has none.
    pub face: Option<(u32, [u32; 3])>,
}

/// A place on a mesh.
#[derive(Clone, Copy, Debug, Default)]
pub struct Spot {
    pub position: Vec3,
    pub site: Site,
    /// Of the three points of that.
    pub weights: [f32; 3],
}

impl Site {
    /// The triangles of all faces.
    pub fn of_faces(mesh: &Mesh) -> std::vec::IntoIter<Self> {
        let triangles = triangulate(mesh);
        let of_triangle = |own: usize| Self {
            points: triangles[own].corners.map(|corner| mesh.faces().corners()[corner as usize]),
            face: Some((triangles[own].face, triangles[own].corners)),
        };
        filled(triangles.len(), of_triangle).into_iter()
    }

    /// The segments of all lines, and the loose points.
    pub fn of_strokes(mesh: &Mesh) -> impl Iterator<Item = Self> {
        let segments = mesh.lines().iter().flat_map(|line| line.array_windows().map(|&[from, to]| [from, to, to]));
        segments.chain(mesh.loose_points().into_iter().map(|point| [point; 3])).map(Self::bare)
    }

    pub fn bare(points: [u32; 3]) -> Self {
        Self { points, face: None }
    }

    #[inline]
    pub fn corners(&self, positions: &[Vec3]) -> [Vec3; 3] {
        self.points.map(|point| positions[point as usize])
    }

    /// Zero if it has no area.
    pub fn normal(&self, positions: &[Vec3]) -> Vec3 {
        let [a, b, c] = self.corners(positions);
        (b - a).cross(c - a).normalize_or_zero()
    }

    pub fn nearest(self, positions: &[Vec3], to: Vec3) -> Spot {
        let (position, weights) = nearest_on(self.corners(positions), to);
        Spot { position, site: self, weights }
    }
}

impl Spot {
    /// The points that it is a weighted sum of.
    pub fn point_mix(&self) -> [(u32, f32); 3] {
        self.mix(self.site.points)
    }

    /// The same of corners, if it lies on a face.
    pub fn corner_mix(&self) -> Option<[(u32, f32); 3]> {
        Some(self.mix(self.site.face?.1))
    }

    fn mix(&self, elements: [u32; 3]) -> [(u32, f32); 3] {
        [0, 1, 2].map(|at| (elements[at], self.weights[at]))
    }
}

/// The nearest spot of a triangle, and the weights of its corners there.
pub fn nearest_on(corners @ [a, b, c]: [Vec3; 3], to: Vec3) -> (Vec3, [f32; 3]) {
    let normal = (b - a).cross(c - a);
    let weights = [(b, c), (c, a), (a, b)]
        .map(|(from, onto)| (onto - from).cross(to - from).dot(normal) / normal.length_squared());
    if weights.iter().all(|weight| (0.0..=1.0).contains(weight)) {
        return (a * weights[0] + b * weights[1] + c * weights[2], weights);
    }
    let on_side = |side: usize| {
        let from = corners[side];
        let along = corners[(side + 1) % 3] - corners[side];
        let mut weights = [0.0; 3];
        let share = ((to - from).dot(along) / along.length_squared().max(f32::MIN_POSITIVE)).clamp(0.0, 1.0);
        weights[side] = 1.0 - share;
        weights[(side + 1) % 3] = share;
        (from + along * share, weights)
    };
    let mut nearest = on_side(0);
    for other in [on_side(1), on_side(2)] {
        if other.0.distance_squared(to) < nearest.0.distance_squared(to) {
            nearest = other;
        }
    }
    nearest
}
