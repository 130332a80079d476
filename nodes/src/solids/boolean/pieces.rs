//! What a cut has left of each old face, and the mesh that is made of it.
//!
//! A face that is whole stays as it was. Of any other an outline is left, which is triangulated anew, and each of whose
//! corners is blended from the spot where it lies on the old face.

use super::cut::Cut;
use super::slivers::flip_slivers;
use crate::health::is_degenerate;
use crate::radix::order_by;
use crate::spatial::lbvh::{Lbvh, box_around};
use crate::spatial::probe::nearest_on;
use glam::{DVec2, DVec3, Vec3};
use manifold_rust::linalg;
use manifold_rust::types::PolyVert;
use nestwire_graph::geometry::{Cells, Rebuild, area_vector};
use nestwire_graph::parallel::filled;
use nestwire_graph::{IndexLists, Mesh, Result};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::ops::Range;

/// A face whose points are within this share of the slack of one plane is cut as one, and any other triangle by triangle.
const PLANAR: f64 = 0.25;

pub struct Pieces<'a> {
    pub source: &'a Mesh,
    /// The face and the points of each old triangle.
    olds: Vec<(u32, [u32; 3])>,
    /// Its triangles are in the order of the old ones.
    cut: Cut,
    pub slack: f64,
    /// Of the vertices, as they will be stored.
    pub positions: Vec<Vec3>,
    pub wholes: Vec<Whole>,
    /// The vertex at each corner of the old faces that are whole.
    pub vertex_at: Vec<u32>,
    pub outlines: Vec<Outline>,
}

pub struct Whole {
    pub face: usize,
    is_turned: bool,
    triangles: Range<usize>,
}

pub struct Outline {
    pub face: usize,
    /// The old triangles that it lies on.
    olds: Range<usize>,
    axes: [DVec3; 2],
    pub edges: Vec<[u32; 2]>,
}

/// The faces within an outline.
struct Cover {
    /// Each vertex, with the points of the old face that it is a blend of.
    vertices: Vec<(u32, [(u32, f32); 3])>,
    /// Over those.
    faces: IndexLists,
    is_doubtful: bool,
}

impl Outline {
    pub fn flat(&self, position: Vec3) -> DVec2 {
        self.axes.map(|axis| axis.dot(position.as_dvec3())).into()
    }
}

impl<'a> Pieces<'a> {
    pub fn new(mut cut: Cut, source: &'a Mesh, olds: Vec<(u32, [u32; 3])>, slack: f64) -> Self {
        let order = order_by(cut.triangles.len(), |triangle| cut.triangles[triangle].0);
        cut.triangles = filled(order.len(), |at| cut.triangles[order[at] as usize]);
        let mut edges = std::mem::take(&mut cut.edges);
        edges.sort_by_key(|(old, _)| *old);
        let positions = cut.positions.iter().map(|position| position.as_vec3()).collect();
        let vertex_at = vec![0; source.faces().corners().len()];
        let mut pieces =
            Self { source, olds, cut, slack, positions, wholes: Vec::new(), vertex_at, outlines: Vec::new() };

        let in_place = filled(pieces.cut.triangles.len(), |triangle| pieces.corners_in_place(triangle));
        let mut vertex_of = vec![0; source.positions().len()];
        let mut edges = &edges[..];
        let mut triangles = 0..0;
        let mut olds = 0..0;
        while let Some(&(face, _)) = pieces.olds.get(olds.end) {
            olds = pieces.olds_from(olds.end, face);
            let count =
                pieces.cut.triangles[triangles.end..].iter().take_while(|own| (own.0 as usize) < olds.end).count();
            triangles = triangles.end..triangles.end + count;
            let own_edges;
            (own_edges, edges) = edges.split_at(edges.iter().take_while(|own| (own.0 as usize) < olds.end).count());
            let may_be_whole = own_edges.is_empty() && triangles.len() == olds.len();
            if !(may_be_whole
                && pieces.add_whole(face as usize, olds.start, triangles.clone(), &in_place, &mut vertex_of))
            {
                pieces.add_outlines(olds.clone(), triangles.clone(), own_edges);
            }
        }
        pieces
    }

    fn olds_from(&self, first: usize, face: u32) -> Range<usize> {
        first..first + self.olds[first..].iter().take_while(|old| old.0 == face).count()
    }

    fn old_corners(&self, old: usize) -> [Vec3; 3] {
        self.olds[old].1.map(|point| self.source.positions()[point as usize])
    }

    /// Which of a triangle's corners each of its old one's is, if they are where they were and it has an area.
    fn corners_in_place(&self, triangle: usize) -> Option<[u8; 3]> {
        let (old, vertices) = self.cut.triangles[triangle];
        let corners = vertices.map(|vertex| self.positions[vertex as usize]);
        let find = |old: Vec3| {
            corners.iter().position(|corner| f64::from(corner.distance_squared(old)) <= self.slack * self.slack)
        };
        let [a, b, c] = self.old_corners(old as usize);
        let [a, b, c] = [find(a)? as u8, find(b)? as u8, find(c)? as u8];
        (a != b && b != c && c != a && !is_degenerate(corners)).then_some([a, b, c])
    }

    /// Adds nothing, unless those triangles are the face's own, where they were.
    fn add_whole(
        &mut self,
        face: usize,
        first_old: usize,
        triangles: Range<usize>,
        in_place: &[Option<[u8; 3]>],
        vertex_of: &mut [u32],
    ) -> bool {
        let mut is_turned = false;
        for (triangle, wanted) in triangles.clone().zip(first_old..) {
            let (old, vertices) = self.cut.triangles[triangle];
            let Some([a, b, c]) = in_place[triangle] else { return false };
            if old as usize != wanted {
                return false;
            }
            is_turned = b != (a + 1) % 3;
            for (point, at) in self.olds[wanted].1.into_iter().zip([a, b, c]) {
                vertex_of[point as usize] = vertices[usize::from(at)];
            }
        }
        let corners = self.source.faces().range(face);
        if corners.len() != triangles.len() + 2 {
            return false;
        }
        for corner in corners {
            self.vertex_at[corner] = vertex_of[self.source.faces().corners()[corner] as usize];
        }
        self.wholes.push(Whole { face, is_turned, triangles });
        true
    }

    /// Makes outlines of a face that is whole no more.
    pub fn break_up(&mut self, whole: Whole) {
        let first = self.cut.triangles[whole.triangles.start].0 as usize;
        self.add_outlines(first..first + whole.triangles.len(), whole.triangles, &[]);
    }

    fn add_outlines(&mut self, olds: Range<usize>, triangles: Range<usize>, edges: &[(u32, [u32; 2])]) {
        let sides = |&(old, [a, b, c]): &(u32, [u32; 3])| [(old, [a, b]), (old, [b, c]), (old, [c, a])];
        let mut edges =
            Vec::from_iter(self.cut.triangles[triangles].iter().flat_map(sides).chain(edges.iter().copied()));
        if edges.is_empty() {
            return;
        }
        let face = self.olds[olds.start].0 as usize;
        let points = self.source.faces().get(face);
        let normal = self.normal_of(points);
        let height = |point: &u32| self.source.positions()[*point as usize].as_dvec3().dot(normal);
        let is_planar = points.iter().all(|point| (height(point) - height(&points[0])).abs() <= PLANAR * self.slack);
        edges.sort_by_key(|(old, _)| *old);
        for own in edges.chunk_by(|a, b| is_planar || a.0 == b.0) {
            let old = own[0].0 as usize;
            let (olds, normal) =
                if is_planar { (olds.clone(), normal) } else { (old..old + 1, self.normal_of(&self.olds[old].1)) };
            let right = normal.any_orthonormal_vector();
            let edges = own.iter().map(|(_, ends)| *ends).collect();
            self.outlines.push(Outline { face, olds, axes: [right, normal.cross(right)], edges });
        }
    }

    /// A face without an area is seen from any side.
    fn normal_of(&self, points: &[u32]) -> DVec3 {
        let positions = self.source.positions();
        area_vector(positions, points).try_normalize().unwrap_or_else(|| {
            let mut offsets =
                points.iter().map(|&point| (positions[point as usize] - positions[points[0] as usize]).as_dvec3());
            offsets.find_map(DVec3::try_normalize).unwrap_or(DVec3::X).any_orthonormal_vector()
        })
    }

    /// The mesh, and whether any outline was too tangled to be sure of its triangles.
    pub fn assemble(self) -> Result<(Mesh, bool)> {
        let covers = Vec::from_par_iter(self.outlines.par_iter().map(|outline| self.cover(outline)));
        let old_points = self.source.faces().corners();
        let mut rebuild = Rebuild::new(self.source);
        rebuild.keep_normals();
        let mut points = vec![None; self.positions.len()];
        for whole in &self.wholes {
            for corner in self.source.faces().range(whole.face) {
                let vertex = self.vertex_at[corner] as usize;
                points[vertex].get_or_insert_with(|| rebuild.point(self.positions[vertex], old_points[corner]));
            }
        }
        rebuild.add_each(self.wholes.len(), |batch, own| {
            let Whole { face, is_turned, .. } = self.wholes[own];
            let point_at = |corner: usize| points[self.vertex_at[corner] as usize].unwrap_or_default();
            if is_turned { batch.flip_face(face, point_at) } else { batch.copy_face(face, point_at) }
        });
        let mut corner_of = vec![0; self.source.positions().len()];
        for (outline, cover) in self.outlines.iter().zip(&covers) {
            self.source
                .faces()
                .range(outline.face)
                .for_each(|corner| corner_of[old_points[corner] as usize] = corner as u32);
            let corners = Vec::from_iter(cover.vertices.iter().map(|&(vertex, mix)| {
                let position = self.positions[vertex as usize];
                let point = *points[vertex as usize].get_or_insert_with(|| rebuild.mixed_point(position, mix));
                (point, rebuild.blended_corner(mix.map(|(point, weight)| (corner_of[point as usize], weight))))
            }));
            for face in cover.faces.iter() {
                rebuild.face(outline.face, face.iter().map(|&at| corners[at as usize]));
            }
        }
        Ok((rebuild.finish_with_all_points()?, covers.iter().any(|cover| cover.is_doubtful)))
    }

    fn cover(&self, outline: &Outline) -> Cover {
        let mut vertices = Vec::from_iter(outline.edges.iter().map(|ends| ends[0]));
        vertices.sort_unstable();
        vertices.dedup();
        let number_of = |vertex: u32| vertices.partition_point(|&own| own < vertex) as u32;
        let walls = Vec::from_iter(outline.edges.iter().map(|ends| ends.map(number_of)));
        let mut flat = Vec::from_iter(vertices.iter().map(|&vertex| outline.flat(self.positions[vertex as usize])));
        let area: f64 =
            walls.iter().map(|&[from, to]| (flat[from as usize] - flat[0]).perp_dot(flat[to as usize] - flat[0])).sum();
        if area < 0.0 {
            flat.iter_mut().for_each(|point| point.x = -point.x);
        }
        let loops = loops(&walls);
        let is_convex = |ring: &[u32]| {
            let at = |step: usize| flat[ring[step % ring.len()] as usize];
            (0..ring.len()).all(|step| {
                let chord = at(step + 2) - at(step);
                (at(step + 1) - at(step)).perp_dot(chord) > self.slack / 2.0 * chord.length()
            })
        };
        let (faces, is_doubtful) = match &loops[..] {
            [only] if only.len() == 3 || only.len() == 4 && is_convex(only) => (loops.iter().cloned().collect(), false),
            _ => match Cells::new(&flat, &walls, &[]).and_then(Cells::inside) {
                Some(mut triangles) => {
                    flip_slivers(&flat, &mut triangles, self.slack / 2.0);
                    let corners =
                        |triangle: &[u32; 3]| triangle.map(|at| self.positions[vertices[at as usize] as usize]);
                    let is_doubtful = triangles.iter().map(corners).any(is_degenerate);
                    (triangles.into_iter().collect(), is_doubtful)
                }
                None => (tangled_triangles(&flat, &loops, self.slack), true),
            },
        };
        Cover { vertices: self.with_mixes(outline, vertices), faces, is_doubtful }
    }

    fn with_mixes(&self, outline: &Outline, vertices: Vec<u32>) -> Vec<(u32, [(u32, f32); 3])> {
        let tree = Lbvh::new(&Vec::from_iter(outline.olds.clone().map(|old| box_around(self.old_corners(old)))));
        let with_mix = |vertex: u32| {
            let position = self.positions[vertex as usize];
            let spot_on = |at: u32| nearest_on(self.old_corners(outline.olds.start + at as usize), position);
            let nearest = tree.nearest(position.into(), |at| spot_on(at).0.distance_squared(position)).unwrap_or(0);
            let points = self.olds[outline.olds.start + nearest as usize].1;
            let weights = spot_on(nearest).1;
            (vertex, [0, 1, 2].map(|at| (points[at], weights[at])))
        };
        vertices.into_iter().map(with_mix).collect()
    }
}

/// The walls joined end to end.
fn loops(walls: &[[u32; 2]]) -> Vec<Vec<u32>> {
    let mut onward = FxHashMap::<u32, smallvec::SmallVec<[u32; 1]>>::default();
    for &[from, to] in walls {
        onward.entry(from).or_default().push(to);
    }
    let mut loops = Vec::new();
    for &[start, _] in walls {
        let mut ring = Vec::new();
        let mut at = start;
        while let Some(next) = onward.get_mut(&at).and_then(|ends| ends.pop()) {
            ring.push(std::mem::replace(&mut at, next));
        }
        loops.extend((!ring.is_empty()).then_some(ring));
    }
    loops
}

/// By the kernel's ear clipping, which keeps the surface closed whatever the loops look like.
fn tangled_triangles(flat: &[DVec2], loops: &[Vec<u32>], slack: f64) -> IndexLists {
    let vertex =
        |&at: &u32| PolyVert { pos: linalg::Vec2::new(flat[at as usize].x, flat[at as usize].y), idx: at as i32 };
    let polygons = Vec::from_iter(loops.iter().map(|ring| ring.iter().map(vertex).collect()));
    let triangles = manifold_rust::polygon::triangulate_idx(&polygons, slack, false);
    triangles.into_iter().map(|own| [own.x, own.y, own.z].map(|at| at as u32)).collect()
}
