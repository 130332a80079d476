//! Whether the new faces stay clear of each other, and of the old ones.
//!
//! Testing all would take several times as long as the bevel. But a bevel stays within its width of the old surface,
//! so only the faces at a sharp corner, or near one that is not their neighbour, are *suspect*.

use super::bridges::Bridges;
use crate::health::{Health, crossing_pairs, is_degenerate};
use crate::spatial::lbvh::{Lbvh, box_around, widened};
use crate::topology::retreat::{Retreat, Shape, Surface};
use glam::Vec3;
use nestwire_graph::geometry::{Triangle, triangulate};
use nestwire_graph::parallel::Derived;
use nestwire_graph::{Mesh, Result};

/// The cosine of the angle within which the facets of a joint are so nearly one that nothing can cross: 20 degrees.
const CALM: f64 = 0.94;
/// Below this many times the least width, rounding may leave a face without an area.
const FINE: f64 = 16.0;

pub struct Clearance {
    /// For each old face.
    is_suspect: Vec<bool>,
    /// Whether each had a fault before, which no width can mend.
    was_faulty: Derived<Vec<bool>>,
}

impl Clearance {
    /// It holds for less width too.
    pub fn of(retreat: &Retreat) -> Self {
        let Surface { mesh, adjacency, .. } = retreat.surface;
        let mut reaches = vec![0.0_f32; mesh.faces().len()];
        let mut is_suspect = vec![false; mesh.faces().len()];
        for joint in &retreat.joints {
            let corners = adjacency.corners_at(joint.point).iter().map(|&corner| corner as usize);
            let first = &retreat.sectors[joint.sectors.start];
            let is_calm = joint.width == joint.wanted
                && joint.width > FINE * retreat.least_width
                && joint.sectors.clone().all(|sector| matches!(retreat.sectors[sector].shape, Shape::Mitre(_)))
                && corners.clone().all(|corner| retreat.surface.normal(corner).dot(first.normal) > CALM);
            for face in corners.map(|corner| adjacency.face_of(corner)) {
                reaches[face] = reaches[face].max(joint.wanted.min(retreat.surface.size) as f32);
                is_suspect[face] |= !is_calm;
            }
        }
        let widest = reaches.iter().copied().fold(0.0, f32::max);
        for face in retreat.reshaped_faces() {
            reaches[face] = widest;
            is_suspect[face] = true;
        }
        for face in near_pairs(retreat.surface, &reaches, &is_suspect).into_flattened() {
            is_suspect[face as usize] = true;
        }
        Self { is_suspect, was_faulty: Derived::default() }
    }

    /// The joints whose faces cross others or have no area, unless no face does.
    pub fn joints_at_faults(&self, bridges: &Bridges) -> Result<Option<Vec<u32>>> {
        let builder = &bridges.builder;
        let faces = builder.rebuild.faces();
        let mut is_tested = Vec::from_iter(builder.old_faces.iter().map(|&old| self.is_suspect[old as usize]));
        for range in &bridges.doubtful {
            is_tested[range.clone()].fill(true);
        }
        let tested = Vec::from_iter((0..faces.len()).filter(|&face| is_tested[face]));
        if tested.is_empty() {
            return Ok(None);
        }
        let positions = builder.rebuild.positions();
        let part = Mesh::new(positions.to_vec(), tested.iter().map(|&face| faces.get(face).iter().copied()).collect())?;
        let pieces = triangulate(&part);
        let triangles =
            Vec::from_iter(pieces.iter().map(|piece| piece.corners.map(|own| part.faces().corners()[own as usize])));
        let mut faults = crossing_pairs(positions, &triangles);
        let has_no_area =
            |triangle: &u32| is_degenerate(triangles[*triangle as usize].map(|own| positions[own as usize]));
        faults.extend((0..triangles.len() as u32).filter(has_no_area).map(|triangle| [triangle; 2]));

        let mut faults =
            Vec::from_iter(faults.into_iter().map(|pair| pair.map(|own| pieces[own as usize].face as usize)));
        // An n-gon that is so warped that it crosses itself is drawn with a gap.
        let has_gap = |own: &&[Triangle]| own.len() + 2 != part.faces().get(own[0].face as usize).len();
        faults.extend(pieces.chunk_by(|a, b| a.face == b.face).filter(has_gap).map(|own| [own[0].face as usize; 2]));

        let retreat = builder.retreat;
        let old_face = |face: usize| builder.old_faces[tested[face]] as usize;
        let was_faulty =
            |face: &usize| self.was_faulty.get_or_init(|| faulty_faces(retreat.surface.mesh))[old_face(*face)];
        faults.retain(|pair| !pair.iter().all(was_faulty));
        let mut joints = Vec::new();
        for pair in &faults {
            let before = joints.len();
            let points = pair.iter().flat_map(|&face| part.faces().get(face));
            joints.extend(points.filter_map(|&point| builder.joint_of_point[point as usize]));
            if joints.len() == before {
                joints.extend(pair.iter().flat_map(|&face| retreat.joints_around(old_face(face))));
            }
        }
        Ok((!faults.is_empty()).then_some(joints))
    }
}

/// The faces that cross others or have no area, and those that share a point with one.
fn faulty_faces(mesh: &Mesh) -> Vec<bool> {
    let health = Health::of(mesh);
    let mut is_near = vec![false; mesh.positions().len()];
    for &face in health.intersecting_faces.iter().chain(&health.degenerate_faces) {
        mesh.faces().get(face as usize).iter().for_each(|&point| is_near[point as usize] = true);
    }
    mesh.faces().iter().map(|points| points.iter().any(|&point| is_near[point as usize])).collect()
}

/// The faces that may be within each other's reach, and have no point in common.
fn near_pairs(surface: &Surface, reaches: &[f32], is_suspect: &[bool]) -> Vec<[u32; 2]> {
    let mesh = surface.mesh;
    let corners = |face: usize| mesh.faces().get(face).iter().map(|&point| mesh.positions()[point as usize]);
    let is_beyond = |own: usize, other: usize, gap: f32| {
        let clears = |from: Vec3, way: Vec3| {
            let farthest = corners(own).map(|at| (at - from).dot(way)).fold(f32::MIN, f32::max);
            corners(other).all(|at| (at - from).dot(way) > farthest + gap)
        };
        let normal = surface.facets.normal(own).as_vec3();
        corners(own).zip(corners(own).cycle().skip(1)).any(|(from, to)| {
            [(to - from).cross(normal).normalize_or_zero(), normal, -normal].into_iter().any(|way| clears(from, way))
        })
    };
    let boxes = Vec::from_iter((0..reaches.len()).map(|face| widened(box_around(corners(face)), reaches[face])));
    Lbvh::new(&boxes).pairs(&|a, b| {
        let [a, b] = [a as usize, b as usize];
        let gap = reaches[a] + reaches[b];
        if gap == 0.0 || is_suspect[a] && is_suspect[b] {
            return false;
        }
        let [first, second] = [a, b].map(|face| mesh.faces().get(face));
        if first.len().max(second.len()) > 4 {
            return true;
        }
        // A strip is like just one of the faces beside it, so the neighbours of a suspect are tested along.
        if first.iter().any(|point| second.contains(point)) {
            return is_suspect[a] || is_suspect[b];
        }
        !is_beyond(a, b, gap) && !is_beyond(b, a, gap)
    })
}
