//! One level of subdivision: its new faces, and the stencils of its new points.
//!
//! The new points are the old ones, then one for each edge of a face, one for each segment of a line, and one for each
//! face. Each corner becomes a quad: its point, the middle of its edge, the face's point, the middle of the edge before.

use glam::Vec3;
use nestwire_graph::geometry::{Adjacency, Stencils};
use nestwire_graph::parallel::filled;
use nestwire_graph::{Domain, IndexLists, Mesh, Result};

/// What becomes of the points on an open boundary.
#[derive(Clone, Copy, PartialEq)]
pub enum Boundary {
    /// They follow a B-spline.
    Smooth,
    /// The same, but a point of only one face stays.
    KeepsCorners,
    /// All stay.
    Linear,
}

impl Boundary {
    fn pins(self, spokes: &[Spoke]) -> bool {
        match self {
            Self::Smooth => false,
            Self::KeepsCorners => is_corner_of_one_face(spokes),
            Self::Linear => spokes.iter().any(Spoke::is_boundary),
        }
    }
}

pub struct Level {
    pub coarse_points: usize,
    pub coarse_faces: IndexLists,
    /// From the old points.
    pub face_points: Stencils,
    /// All that come before the face points, from the old points and then the face points.
    pub other_points: Stencils,
}

/// An edge or a line segment, as seen from one of its ends.
#[derive(Clone, Copy, Default)]
struct Spoke {
    from: u32,
    to: u32,
    sharpness: f32,
    /// The face points on its two sides. On a boundary both are the same, and a line has none.
    beside: Option<[u32; 2]>,
}

impl Spoke {
    fn is_boundary(&self) -> bool {
        self.beside.is_some_and(|[left, right]| left == right)
    }

    fn push_middle(&self, stencils: &mut Stencils) {
        let end = (1.0 + self.sharpness) / 4.0;
        let side = (1.0 - self.sharpness) / 4.0;
        let [left, right] = self.beside.unwrap_or_default();
        let terms = [(self.from, end), (self.to, end), (left, side), (right, side)];
        stencils.push(terms[..if side == 0.0 { 2 } else { 4 }].iter().copied());
    }

    fn seen_from(self, point: u32) -> Self {
        if self.from == point { self } else { Self { from: self.to, to: self.from, ..self } }
    }
}

impl Level {
    /// The level, and its result with all points at the origin. `creases` has one for each corner, or none.
    pub fn refine(coarse: &Mesh, creases: &[f32], boundary: Boundary) -> Result<(Self, Mesh)> {
        let face_points = Stencils::in_batches(coarse.faces().len(), |stencils, (), face| {
            let points = coarse.faces().get(face);
            stencils.push(points.iter().map(|&point| (point, 1.0 / points.len() as f32)));
        });

        let edges = edge_spokes(coarse, creases);
        let segments = segment_spokes(coarse);
        let rules = PointRules::new(coarse, &edges, &segments, boundary);
        let old_count = coarse.positions().len();
        let other_points = Stencils::in_batches(old_count + edges.len() + segments.len(), |stencils, scratch, new| {
            match new.checked_sub(old_count) {
                None => rules.push(new as u32, scratch, stencils),
                Some(edge) => edges.get(edge).unwrap_or_else(|| &segments[edge - edges.len()]).push_middle(stencils),
            }
        });

        let faces = quads(coarse, other_points.len() as u32);
        let lines = halved_lines(coarse, (coarse.positions().len() + edges.len()) as u32);
        let fine = Mesh::with_lines(vec![Vec3::ZERO; other_points.len() + face_points.len()], faces, lines)?;
        let coarse_points = coarse.positions().len();
        Ok((Self { coarse_points, coarse_faces: coarse.faces().clone(), face_points, other_points }, fine))
    }

    pub fn fine_points(&self) -> usize {
        self.other_points.len() + self.face_points.len()
    }

    /// From a value for the edge of each corner to one for each fine corner's. Edges within a face get the default.
    pub fn along_edges<T: Copy + Default>(&self, coarse: &[T]) -> Vec<T> {
        let mut fine = Vec::with_capacity(4 * coarse.len());
        for face in self.coarse_faces.ranges() {
            let mut before = coarse[face.end - 1];
            for &own in &coarse[face] {
                fine.extend([own, T::default(), T::default(), before]);
                before = own;
            }
        }
        fine
    }
}

/// One for each edge of a face. A boundary is sharp, and so is an edge of more than two faces.
fn edge_spokes(coarse: &Mesh, creases: &[f32]) -> Vec<Spoke> {
    let adjacency = coarse.adjacency();
    let crease = |corner: u32| creases.get(corner as usize).copied().unwrap_or(0.0);
    let face_point = |corner: u32| (coarse.positions().len() + adjacency.face_of(corner as usize)) as u32;
    let spoke = |edge: usize| {
        let [from, to] = adjacency.edges()[edge];
        let corners = adjacency.corners_along(edge);
        let sides = [*corners.first()?, *corners.last()?];
        let sharpness = if adjacency.face_count(edge) == 2 { crease(sides[0]).max(crease(sides[1])) } else { 1.0 };
        Some(Spoke { from, to, sharpness, beside: Some(sides.map(face_point)) })
    };
    // The edges of faces come before those that only lines have.
    let count = (0..adjacency.edges().len()).take_while(|&edge| adjacency.face_count(edge) > 0).count();
    filled(count, |edge| spoke(edge).unwrap_or_default())
}

fn segment_spokes(coarse: &Mesh) -> Vec<Spoke> {
    let segments = coarse.lines().iter().flat_map(|line| line.array_windows());
    segments.map(|&[from, to]| Spoke { from, to, sharpness: 1.0, beside: None }).collect()
}

/// Where the old points go.
struct PointRules<'a> {
    adjacency: Adjacency<'a>,
    edges: &'a [Spoke],
    /// From both ends of each segment, in the order of their points.
    of_lines: Vec<Spoke>,
    boundary: Boundary,
}

impl<'a> PointRules<'a> {
    fn new(coarse: &'a Mesh, edges: &'a [Spoke], segments: &[Spoke], boundary: Boundary) -> Self {
        let mut of_lines =
            Vec::from_iter(segments.iter().flat_map(|&own| [own, Spoke { from: own.to, to: own.from, ..own }]));
        of_lines.sort_by_key(|spoke| spoke.from);
        Self { adjacency: coarse.adjacency(), edges, of_lines, boundary }
    }

    fn push(&self, point: u32, (spokes, terms): &mut (Vec<Spoke>, Vec<(u32, f32)>), stencils: &mut Stencils) {
        let of_faces = self.adjacency.edges_at(point).iter().filter_map(|&edge| self.edges.get(edge as usize));
        spokes.clear();
        spokes.extend(of_faces.map(|spoke| spoke.seen_from(point)));
        let first = self.of_lines.partition_point(|spoke| spoke.from < point);
        spokes.extend(self.of_lines[first..].iter().take_while(|spoke| spoke.from == point));
        if spokes.len() < 2 || self.boundary.pins(spokes) {
            terms.push((point, 1.0));
        } else {
            let sharp_share = add_sharp_rule(point, spokes, terms);
            if sharp_share < 1.0 {
                add_smooth_rule(point, spokes, 1.0 - sharp_share, terms);
            }
        }
        stencils.push(terms.drain(..));
    }
}

fn is_corner_of_one_face(spokes: &[Spoke]) -> bool {
    let [first, second] = spokes else { return false };
    first.is_boundary() && second.sharpness > 0.0
}

/// That of a crease for two sharp edges, or of a corner for more. Returns its share, which is their mean sharpness.
fn add_sharp_rule(point: u32, spokes: &[Spoke], terms: &mut Vec<(u32, f32)>) -> f32 {
    let sharp = spokes.iter().filter(|spoke| spoke.sharpness > 0.0);
    let count = sharp.clone().count();
    if count < 2 {
        return 0.0;
    }
    let share = sharp.clone().map(|spoke| spoke.sharpness).sum::<f32>() / count as f32;
    if count == 2 {
        terms.push((point, 0.75 * share));
        terms.extend(sharp.map(|spoke| (spoke.to, 0.125 * share)));
    } else {
        terms.push((point, share));
    }
    share
}

/// With valence n: 1/n² of each face point and of each neighbour, and (n - 2)/n of the point itself.
fn add_smooth_rule(point: u32, spokes: &[Spoke], share: f32, terms: &mut Vec<(u32, f32)>) {
    let valence = spokes.len() as f32;
    let weight = share / (valence * valence);
    let first = terms.len();
    // Each face comes up once for each of its two edges here. A line stands in for its faces with the point itself.
    let faces = spokes.iter().flat_map(|spoke| spoke.beside.unwrap_or([point; 2]));
    terms.extend(faces.map(|face| (face, weight / 2.0)));
    terms[first..].sort_unstable_by_key(|(face, _)| *face);
    terms.dedup_by(|later, earlier| {
        let is_same = later.0 == earlier.0;
        if is_same {
            earlier.1 += later.1;
        }
        is_same
    });
    terms.extend(spokes.iter().map(|spoke| (spoke.to, weight)));
    terms.push((point, share * (valence - 2.0) / valence));
}

fn quads(coarse: &Mesh, first_face_point: u32) -> IndexLists {
    let adjacency = coarse.adjacency();
    let middle = |corner| (coarse.positions().len() + adjacency.edge_of(corner)) as u32;
    let quad = |corner| {
        let face_point = first_face_point + adjacency.face_of(corner) as u32;
        [adjacency.point(corner), middle(corner), face_point, middle(adjacency.previous(corner))]
    };
    IndexLists::uniform(filled(coarse.count(Domain::Corner), quad))
}

fn halved_lines(coarse: &Mesh, first_middle: u32) -> IndexLists {
    let mut middles = first_middle..;
    let mut lines = IndexLists::default();
    for line in coarse.lines().iter() {
        let halves = line[1..].iter().zip(&mut middles).flat_map(|(&to, middle)| [middle, to]);
        lines.push([line[0]].into_iter().chain(halves));
    }
    lines
}
