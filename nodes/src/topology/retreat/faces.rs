//! The old faces in their new outlines. Each moved corner takes its attributes from where it now lies on the old ones.

use super::patches::Patch;
use super::{Retreat, Surface};
use crate::spatial::lbvh::{Lbvh, box_around};
use crate::spatial::probe::nearest_on;
use crate::surface::{Mix, unmixed};
use glam::Vec3;
use nestwire_graph::geometry::Rebuild;
use nestwire_graph::{Attribute, Domain};
use petgraph::unionfind::UnionFind;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// The new mesh in the making.
pub struct Builder<'a> {
    pub retreat: &'a Retreat<'a>,
    pub rebuild: Rebuild<'a>,
    /// For each node, once it has one.
    points: Vec<Option<u32>>,
    /// For each corner, the node at which it leaves, and the new corner for that.
    leaving: Vec<(u32, u32)>,
    /// Whether any attribute reads which old points a new one is made of.
    blends_points: bool,
    /// The joint that has brought each new point, if any.
    pub joint_of_point: Vec<Option<u32>>,
    /// The old face that each new one is like.
    pub old_faces: Vec<u32>,
}

impl<'a> Builder<'a> {
    /// With the old points and lines, and each face in its new outline.
    pub fn new(retreat: &'a Retreat<'a>) -> Self {
        let mesh = retreat.surface.mesh;
        let mut builder = Self {
            retreat,
            rebuild: Rebuild::new(mesh),
            points: vec![None; retreat.positions.len()],
            leaving: Vec::new(),
            blends_points: mesh.attributes().any(|(_, own)| reads_points(own)),
            joint_of_point: Vec::new(),
            old_faces: Vec::new(),
        };
        builder.add_old_points();
        builder.add_leaving_nodes();
        for face in 0..mesh.faces().len() {
            let patch = &retreat.patches.all[retreat.patches.of_face[face] as usize];
            match &patch.refill {
                None => builder.add_old_face(face),
                Some(triangles) if patch.faces[0] as usize == face => builder.add_refill(patch, triangles),
                Some(_) => {}
            }
        }
        builder
    }

    /// Those that stay, in their order, and the lines.
    fn add_old_points(&mut self) {
        let Retreat { surface, ends, .. } = self.retreat;
        let mesh = surface.mesh;
        let mut stays = vec![false; self.points.len()];
        let in_faces = ends.as_flattened().iter().map(|&node| self.retreat.heir(node));
        in_faces
            .chain(mesh.lines().corners().iter().copied())
            .chain(mesh.loose_points())
            .for_each(|node| stays[node as usize] = true);
        for (point, &position) in mesh.positions().iter().enumerate().filter(|(point, _)| stays[*point]) {
            self.points[point] = Some(self.rebuild.point(position, point as u32));
            self.joint_of_point.push(None);
        }
        for line in mesh.lines().iter() {
            self.rebuild.line(line.iter().filter_map(|&point| self.points[point as usize]));
        }
    }

    /// Gives the node at which each corner leaves its point and its new corner. Most corners have no other.
    fn add_leaving_nodes(&mut self) {
        let retreat @ Retreat { surface, ends, sectors, .. } = self.retreat;
        let node_of = |corner: usize| retreat.heir(ends[corner][1]);
        let corners = (0..ends.len()).into_par_iter().with_min_len(1024);
        let mixes = Vec::from_par_iter(corners.map(|corner| retreat.mix(corner, node_of(corner))));
        for (corner, mix) in mixes.iter().enumerate() {
            let node = node_of(corner);
            if self.points[node as usize].is_none() {
                self.add_node(corner, node, mix);
            }
            let blended = self.blended(mix);
            self.leaving.push((node, blended as u32));
        }
        // Corners that had the same values get the very same blend, or else rounding would make a seam between them.
        for &[before, corner] in (0..sectors.len()).flat_map(|sector| retreat.corners(sector).array_windows()) {
            let [before, corner] = [before as usize, corner as usize];
            if ends[before][1] == ends[corner][1] && surface.seams.twin(corner).is_some() {
                self.leaving[corner] = self.leaving[before];
            }
        }
    }

    /// The new point of one of the nodes that a corner has become.
    #[inline]
    pub fn point(&mut self, corner: usize, node: u32) -> u32 {
        self.points[node as usize].unwrap_or_else(|| self.add_node(corner, node, &self.retreat.mix(corner, node)))
    }

    fn add_node(&mut self, corner: usize, node: u32, mix: &Mix) -> u32 {
        let retreat = self.retreat;
        let joint =
            retreat.sector_with(node).or_else(|| retreat.sector_at(corner)).map(|sector| retreat.sectors[sector].joint);
        let point = self.add_point(retreat.positions[node as usize].as_vec3(), mix, joint);
        self.points[node as usize] = Some(point);
        point
    }

    #[inline]
    pub fn add_point(&mut self, position: Vec3, mix: &Mix, joint: Option<usize>) -> u32 {
        let old_points = self.retreat.surface.mesh.faces().corners();
        self.joint_of_point.push(joint.map(|joint| joint as u32));
        if !self.blends_points {
            return self.rebuild.point(position, old_points[mix[0].0 as usize]);
        }
        self.rebuild.mixed_point(position, mix.map(|(corner, weight)| (old_points[corner as usize], weight)))
    }

    /// A corner for [`add_face`](Self::add_face) with those values.
    #[inline]
    pub fn blended(&mut self, mix: &Mix) -> usize {
        match *mix {
            [(corner, 1.0), ..] => corner as usize,
            _ => self.rebuild.blended_corner(*mix),
        }
    }

    #[inline(always)]
    pub fn add_face(&mut self, like: usize, corners: &[(u32, usize)]) {
        match corners.try_into() {
            Ok(quad) => self.rebuild.quad(like, quad),
            Err(_) => self.rebuild.face(like, corners.iter().copied()),
        }
        if self.old_faces.len() < self.rebuild.face_count() {
            self.old_faces.push(like as u32);
        }
    }

    /// The new point and corner for one of the nodes that a corner has become.
    #[inline]
    pub fn corner(&mut self, corner: usize, node: u32) -> (u32, usize) {
        let point = self.point(corner, node);
        match self.leaving[corner] {
            (leaving, blended) if leaving == node => (point, blended as usize),
            _ => (point, self.blended(&self.retreat.mix(corner, node))),
        }
    }

    fn add_old_face(&mut self, face: usize) {
        let retreat = self.retreat;
        let mut corners = SmallVec::<[_; 4]>::new();
        for corner in retreat.surface.mesh.faces().range(face) {
            retreat.nodes_at(corner).for_each(|node| corners.push(self.corner(corner, node)));
        }
        self.add_face(face, &corners);
    }

    /// Each triangle takes its values from the chart beneath its middle.
    fn add_refill(&mut self, patch: &Patch, triangles: &[[u32; 3]]) {
        let retreat = self.retreat;
        let Surface { adjacency, locator, facets, seams, .. } = retreat.surface;
        let chart_of = charts(retreat.surface, &patch.faces);
        let mut any_corner = FxHashMap::default();
        let mut in_chart = FxHashMap::default();
        for corner in retreat.corners_in(patch) {
            for node in retreat.nodes_at(corner) {
                any_corner.entry(node).or_insert(corner);
                in_chart.entry((node, chart_of[&(adjacency.face_of(corner) as u32)])).or_insert(corner);
            }
        }
        let olds = Vec::from_iter(patch.faces.iter().flat_map(|&face| locator.triangles_of(face as usize)));
        let has_seams = chart_of.values().any(|&chart| chart != chart_of[&patch.faces[0]]);
        let tree =
            has_seams.then(|| Lbvh::new(&Vec::from_iter(olds.iter().map(|&old| box_around(locator.corners_of(old))))));
        let position = |node: u32| retreat.positions[node as usize].as_vec3();
        for &nodes in triangles {
            let middle = nodes.map(position).into_iter().sum::<Vec3>() / 3.0;
            let distance =
                |at: u32| nearest_on(locator.corners_of(olds[at as usize]), middle).0.distance_squared(middle);
            let beneath =
                tree.as_ref().and_then(|tree| tree.nearest(middle.into(), distance)).map(|at| olds[at as usize]);
            let face =
                beneath.map_or(adjacency.face_of(any_corner[&nodes[0]]) as u32, |old| locator.triangles[old].face);
            let corners = nodes.map(|node| match (in_chart.get(&(node, chart_of[&face])), beneath) {
                (None, Some(old)) => (
                    self.point(any_corner[&node], node),
                    self.blended(&locator.walk(old, position(node), facets, seams)),
                ),
                (corner, _) => self.corner(*corner.unwrap_or(&any_corner[&node]), node),
            });
            self.add_face(face as usize, &corners);
        }
    }
}

impl Retreat<'_> {
    fn mix(&self, corner: usize, node: u32) -> Mix {
        if node == self.surface.adjacency.point(corner) {
            return unmixed(corner);
        }
        self.surface.mix(corner, self.positions[node as usize])
    }
}

fn reads_points(attribute: &Attribute) -> bool {
    matches!(attribute.domain(), Domain::Point | Domain::Edge) || attribute.on_strokes().is_some()
}

/// For each of some faces, a number that it shares with those that no seam parts it from.
fn charts(surface: &Surface, faces: &[u32]) -> FxHashMap<u32, u32> {
    let numbers = FxHashMap::from_iter(faces.iter().copied().zip(0_u32..));
    let mut joined = UnionFind::new(faces.len());
    for (&face, number) in faces.iter().zip(0..) {
        for twin in surface.mesh.faces().range(face as usize).filter_map(|corner| surface.seams.twin(corner)) {
            if let Some(&other) = numbers.get(&(surface.adjacency.face_of(twin) as u32)) {
                joined.union(number, other);
            }
        }
    }
    faces.iter().copied().zip(joined.into_labeling()).collect()
}
