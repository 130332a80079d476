//! Making a flat sheet fit to be extruded.
//!
//! Where its islands overlap or cross themselves, they become the regions that they cover together. Where it touches
//! itself in a point, each side gets a point of its own. All other faces stay as they are.

use super::planes::{Plane, normal_of};
use super::tracing::step_back;
use super::{FillRule, TOUCH, crossing_sides, regions};
use crate::health::{Place, resolution};
use crate::spatial::first_in_each_place;
use crate::spatial::lbvh::{box_around, clusters};
use crate::surface::{Seams, slack_of};
use glam::{DVec2, DVec3, Vec3};
use nestwire_graph::geometry::{Cells, Rebuild, area_vector};
use nestwire_graph::{Domain, IndexLists, Mesh, Result, Run};
use petgraph::unionfind::UnionFind;
use rayon::prelude::*;

/// A sheet is flat if it is no thicker than this many slacks. The plane of one face is not exact across all.
const THIN: f64 = 16.0;

/// A mesh that is not flat, or not tangled, stays as it is.
pub fn untangled(source: Mesh, run: &mut Run) -> Result<Mesh> {
    let mesh = source.welded()?;
    let Some(normal) = normal_of_sheet(&mesh) else { return Ok(source) };
    let sheet = Sheet { mesh: &mesh, normal, plane: Plane::facing(normal) };
    let tangles = Vec::from_par_iter(sheet.clusters().into_par_iter().filter(|islands| sheet.is_tangled(islands)));
    let united = if tangles.is_empty() { mesh.clone() } else { sheet.united(tangles, run)? };
    match (Sheet { mesh: &united, ..sheet }).unpinched()? {
        Some(unpinched) => Ok(unpinched),
        None if united == mesh => Ok(source),
        None => Ok(united),
    }
}

/// The way that its largest face looks, if all faces lie in one plane.
pub fn normal_of_sheet(mesh: &Mesh) -> Option<DVec3> {
    let areas = mesh.faces().iter().map(|points| (area_vector(mesh.positions(), points), points));
    let (area, largest) = areas.max_by(|a, b| a.0.length_squared().total_cmp(&b.0.length_squared()))?;
    let normal = normal_of(mesh, largest)?;
    let thickness = THIN * slack_of(mesh);
    let height = |point: &u32| mesh.positions()[*point as usize].as_dvec3().dot(normal);
    let is_flat = mesh.faces().corners().iter().all(|point| (height(point) - height(&largest[0])).abs() <= thickness);
    is_flat.then_some(if area.dot(normal) < 0.0 { -normal } else { normal })
}

/// Faces that hang together by their edges.
type Island = Vec<usize>;

struct Sheet<'a> {
    mesh: &'a Mesh,
    normal: DVec3,
    plane: Plane,
}

impl Sheet<'_> {
    fn rim_of(&self, faces: impl Iterator<Item = usize>) -> Vec<usize> {
        let corners = faces.flat_map(|face| self.mesh.faces().range(face));
        corners.filter(|&corner| self.mesh.adjacency().twin(corner).is_none()).collect()
    }

    fn position(&self, corner: usize) -> Vec3 {
        self.mesh.positions()[self.mesh.faces().corners()[corner] as usize]
    }

    fn flat(&self, corner: usize) -> DVec2 {
        self.plane.flat(self.mesh, self.mesh.faces().corners()[corner])
    }

    /// The islands whose boxes overlap.
    fn clusters(&self) -> Vec<Vec<Island>> {
        let adjacency = self.mesh.adjacency();
        let mut joined = UnionFind::new(self.mesh.faces().len());
        for corner in 0..self.mesh.count(Domain::Corner) {
            if let Some(twin) = adjacency.twin(corner) {
                joined.union(adjacency.face_of(corner), adjacency.face_of(twin));
            }
        }
        let island_of = joined.into_labeling();
        let mut faces = Vec::from_iter(0..island_of.len());
        faces.sort_by_key(|&face| island_of[face]);
        let islands = Vec::from_iter(faces.chunk_by(|&a, &b| island_of[a] == island_of[b]));
        let box_of = |island: &&[usize]| {
            let corners = island.iter().flat_map(|&face| self.mesh.faces().range(face));
            box_around(corners.map(|corner| self.flat(corner).as_vec2().extend(0.0)))
        };
        let of_cluster = |cluster: Vec<usize>| cluster.into_iter().map(|island| islands[island].to_vec()).collect();
        clusters(&Vec::from_iter(islands.iter().map(box_of))).into_iter().map(of_cluster).collect()
    }

    /// Whether their rims cross, or one island lies on another.
    fn is_tangled(&self, islands: &[Island]) -> bool {
        let rim = self.rim_of(islands.iter().flatten().copied());
        let sides =
            Vec::from_iter(rim.iter().map(|&own| [own, self.mesh.adjacency().next(own)].map(|end| self.flat(end))));
        if !crossing_sides(&sides, 0.0).is_empty() {
            return true;
        }
        if islands.len() == 1 {
            return false;
        }
        let ends = rim.iter().flat_map(|&own| [own, self.mesh.adjacency().next(own)]);
        let firsts = first_in_each_place(&Vec::from_iter(ends.map(|corner| self.position(corner))));
        let distinct = Vec::from_iter((0..firsts.len() as u32).filter(|&end| firsts[end as usize] == end));
        let points = Vec::from_iter(distinct.iter().map(|&end| sides.as_flattened()[end as usize]));
        let walls = Vec::from_iter(firsts.iter().map(|&first| distinct.partition_point(|&end| end < first) as u32));
        Cells::new(&points, walls.as_chunks().0, &[]).and_then(Cells::inside).is_none()
    }

    fn united(&self, tangles: Vec<Vec<Island>>, run: &mut Run) -> Result<Mesh> {
        let mesh = self.mesh;
        let mut rebuild = Rebuild::with_points(mesh);
        let mut is_kept = vec![true; mesh.faces().len()];
        let mut losses = Vec::new();
        for islands in tangles {
            let faces = islands.concat();
            if self.has_detail(&faces) {
                losses.push(faces[0]);
                continue;
            }
            faces.iter().for_each(|&face| is_kept[face] = false);
            self.add_union(&mut rebuild, &faces)?;
        }
        (0..is_kept.len()).filter(|&face| is_kept[face]).for_each(|face| rebuild.keep_face(face));
        if let Some(&face) = losses.first() {
            let place = Place(self.position(mesh.faces().range(face).start));
            run.warn(format!("faces overlap {place}, and have materials, seams or inner points that uniting them would lose; put a Boolean above"));
        }
        rebuild.finish()
    }

    /// Whether the outlines of some faces do not tell all about them.
    fn has_detail(&self, faces: &[usize]) -> bool {
        let adjacency = self.mesh.adjacency();
        let seams = Seams::of(self.mesh);
        let mut corners = faces.iter().flat_map(|&face| self.mesh.faces().range(face));
        let is_within = |corner: usize| {
            adjacency.corners_at(adjacency.point(corner)).iter().all(|&own| adjacency.twin(own as usize).is_some())
        };
        faces.iter().any(|&face| self.mesh.material_slot(face) != self.mesh.material_slot(faces[0]))
            || corners
                .any(|corner| adjacency.twin(corner).is_some() && (seams.twin(corner).is_none() || is_within(corner)))
    }

    fn add_union(&self, rebuild: &mut Rebuild, faces: &[usize]) -> Result<()> {
        let mesh = self.mesh;
        // A point for each corner, so that each spot knows its own face.
        let mut corners = Vec::new();
        let mut rings = IndexLists::default();
        for &face in faces {
            let is_backward = area_vector(mesh.positions(), mesh.faces().get(face)).dot(self.normal) < 0.0;
            let first = corners.len();
            corners.extend(mesh.faces().range(face));
            if is_backward {
                corners[first..].reverse();
            }
            rings.push(first as u32..corners.len() as u32);
        }
        let apart = Mesh::new(corners.iter().map(|&corner| self.position(corner)).collect(), rings)?;
        let rings = Vec::from_iter(apart.faces().iter());
        for region in regions(&apart, &rings, &|point| self.plane.flat(&apart, point), FillRule::NonZero)? {
            let new = Vec::from_iter(region.spots.iter().map(|spot| {
                let mix = spot.mix.iter().map(|&(point, weight)| (corners[point as usize] as u32, weight));
                let of_points = mix.clone().map(|(corner, weight)| (mesh.faces().corners()[corner as usize], weight));
                (
                    rebuild.mixed_point(spot.position(&apart, self.plane.axes).as_vec3(), of_points),
                    rebuild.blended_corner(mix),
                )
            }));
            let like = mesh.adjacency().face_of(corners[region.first_point() as usize]);
            for face in region.faces() {
                rebuild.face(like, face.into_iter().map(|spot| new[spot as usize]));
            }
        }
        Ok(())
    }

    /// Unless its rim passes through no place twice.
    fn unpinched(&self) -> Result<Option<Mesh>> {
        let mesh = self.mesh;
        let adjacency = mesh.adjacency();
        let rim = self.rim_of(0..mesh.faces().len());
        let firsts = first_in_each_place(&Vec::from_iter(rim.iter().map(|&corner| self.position(corner))));
        let mut visits = vec![0; rim.len()];
        firsts.iter().for_each(|&first| visits[first as usize] += 1);
        if !visits.contains(&0) {
            return Ok(None);
        }
        let slack = f64::from(TOUCH * resolution(mesh.bounds()));
        let mut rebuild = Rebuild::with_points(mesh);
        let mut point_at = mesh.faces().corners().to_vec();
        for (&start, _) in rim.iter().zip(firsts).filter(|(_, first)| visits[*first as usize] > 1) {
            let fan =
                Vec::from_iter(std::iter::successors(Some(start), |&own| adjacency.twin(adjacency.previous(own))));
            let ends = [adjacency.next(start), adjacency.previous(fan[fan.len() - 1])];
            let [onward, back] = ends.map(|end| self.flat(end) - self.flat(start));
            let step = step_back(onward, back, slack);
            let position = self.position(start).as_dvec3() + self.plane.axes[0] * step.x + self.plane.axes[1] * step.y;
            let point = rebuild.point(position.as_vec3(), adjacency.point(start));
            fan.into_iter().for_each(|corner| point_at[corner] = point);
        }
        (0..mesh.faces().len()).for_each(|face| rebuild.copy_face(face, |corner| point_at[corner]));
        rebuild.finish().map(Some)
    }
}
