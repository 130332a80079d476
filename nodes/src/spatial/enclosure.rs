//! What a mesh encloses, however it is made: open, overlapping, with doubled faces or with faces that are turned over.
//!
//! Its triangles are wound alike and each hole is plugged, so that they wind around every place a whole number of
//! times. A place is inside if that is not zero. A part that is mostly hole is a sheet, and encloses nothing.

use super::lbvh::{Lbvh, box_around};
use super::probe::Site;
use super::{Spaced, first_in_each_place};
use crate::health::{Health, enclosed_volume, is_watertight};
use crate::surface::{Wound, backs, fan, fins, holes};
use glam::{DVec2, DVec3, Vec3};
use nestwire_graph::geometry::{area_vector, turn};
use nestwire_graph::{IndexLists, Mesh, Result};
use petgraph::unionfind::UnionFind;

/// A part whose plugs would be more than this share of its area is a sheet. A hemisphere has a half.
const MOST_PLUG_AREA: f64 = 0.6;

pub struct Enclosure {
    /// Closed, over the points of the mesh.
    pub solid: Vec<[u32; 3]>,
    /// For each of those but the plugs, which come last, the triangle of the mesh that it is.
    pub sites: Vec<Site>,
    pub sheets: Vec<Site>,
}

impl Enclosure {
    /// Rims that come within `gap` of each other are one seam.
    pub fn of(mesh: &Mesh, gap: f32) -> Result<Self> {
        let positions = mesh.positions();
        let leaders = first_in_each_place(positions);
        let is_watertight = is_watertight(mesh);
        let is_plain = is_watertight && leaders.iter().zip(0..).all(|(&leader, point)| leader == point);
        let backs = if is_plain { Default::default() } else { backs(mesh, &leaders) };
        let is_back = |site: &Site| site.face.is_some_and(|(face, _)| backs.contains(&face));
        let sites = Vec::from_iter(Site::of_faces(mesh).filter(|site| !is_back(site)));
        let mut wound = Wound(sites.iter().map(|site| site.points).collect());
        wound.join(&leaders);
        let is_closed = is_watertight && wound.0.len() + 2 * mesh.faces().len() == mesh.faces().corners().len();
        let mut enclosure = if is_closed {
            Self { solid: wound.0, sites, sheets: Vec::new() }
        } else {
            close_gaps(&mut wound, positions, gap);
            wound.wind_alike();
            Self::plugged(wound, sites, positions)?
        };
        enclosure.turn_outward(positions)?;
        Ok(enclosure)
    }

    fn plugged(wound: Wound, sites: Vec<Site>, positions: &[Vec3]) -> Result<Self> {
        let mut enclosure = Self { solid: Vec::new(), sites: Vec::new(), sheets: Vec::new() };
        let is_fin = fins(&wound, positions, MOST_PLUG_AREA);
        enclosure.sheets.extend(sites.iter().zip(&is_fin).filter(|(_, is_fin)| **is_fin).map(|(site, _)| site));
        let others = wound.0.into_iter().zip(sites).zip(is_fin).filter(|(_, is_fin)| !is_fin);
        let (triangles, sites): (Vec<_>, Vec<_>) = others.map(|(own, _)| own).unzip();
        let wound = Wound(triangles);

        let outlines: IndexLists = holes(wound.rim()).into_iter().map(|(points, _)| points).collect();
        let outlines = Mesh::new(positions.to_vec(), outlines)?;
        let plugs = Vec::from_iter(Site::of_faces(&outlines).map(|site| site.points));
        let part_of = parts(positions.len(), &wound.0);
        let mut excess = vec![0.0; positions.len()];
        for (triangles, factor) in [(&plugs, 1.0), (&wound.0, -MOST_PLUG_AREA)] {
            for points in triangles {
                excess[part_of[points[0] as usize] as usize] += factor * area_vector(positions, points).length();
            }
        }
        let is_sheet = |points: &[u32; 3]| excess[part_of[points[0] as usize] as usize] > 0.0;

        for (points, site) in wound.0.into_iter().zip(sites) {
            if is_sheet(&points) {
                enclosure.sheets.push(site);
            } else {
                enclosure.solid.push(points);
                enclosure.sites.push(site);
            }
        }
        enclosure.solid.extend(plugs.into_iter().filter(|points| !is_sheet(points)));
        // An outline that crosses itself may not be covered whole. A fan closes any.
        for (points, _) in holes(Wound(enclosure.solid.clone()).rim()) {
            enclosure.solid.extend(fan(&points));
        }
        Ok(enclosure)
    }

    /// Or else a part that is inside out would cancel one that it overlaps. A cavity stays one.
    fn turn_outward(&mut self, positions: &[Vec3]) -> Result<()> {
        let part_of = parts(positions.len(), &self.solid);
        let part = |points: &[u32; 3]| part_of[points[0] as usize] as usize;
        let mut volumes = vec![0.0; positions.len()];
        for points in &self.solid {
            let origin = positions[part(points)].as_dvec3();
            let [a, b, c] = points.map(|point| positions[point as usize].as_dvec3() - origin);
            volumes[part(points)] += a.dot(b.cross(c));
        }
        let sense = volumes.iter().sum::<f64>().signum();
        if sense < 0.0 {
            self.solid.iter_mut().for_each(|points| points.swap(1, 2));
        }
        if volumes.iter().all(|volume| volume * sense >= 0.0) {
            return Ok(());
        }
        for part in Health::of(&Mesh::new(positions.to_vec(), self.solid.iter().copied().collect())?).inside_out_parts {
            if enclosed_volume(positions, part.iter().map(|&triangle| self.solid[triangle as usize])) < 0.0 {
                part.iter().for_each(|&triangle| self.solid[triangle as usize].swap(1, 2));
            }
        }
        Ok(())
    }
}

fn close_gaps(wound: &mut Wound, positions: &[Vec3], gap: f32) {
    let mut spaced = Spaced::new(gap);
    let mut leaders = Vec::from_iter(0..positions.len() as u32);
    for ([point, _], _) in wound.rim() {
        leaders[point as usize] = spaced.join(positions[point as usize], point);
    }
    wound.join(&leaders);
}

/// For each point, one point that stands for all that hang together with it.
fn parts(points: usize, triangles: &[[u32; 3]]) -> Vec<u32> {
    let mut joined = UnionFind::new(points);
    for &[a, b, c] in triangles {
        joined.union(a, b);
        joined.union(a, c);
    }
    joined.into_labeling()
}

/// Where a line along an axis passes through a triangle.
pub struct Piercing {
    /// Its coordinate on that axis.
    pub depth: f64,
    /// 1 where the line enters a solid on its way up the axis, and -1 where it leaves.
    pub sense: i32,
}

/// The two other coordinates of a place, as seen along an axis.
#[inline]
pub fn across(place: DVec3, axis: usize) -> DVec2 {
    DVec2::new(place[(axis + 1) % 3], place[(axis + 2) % 3])
}

/// The test is exact, and a line through an edge or a corner counts as passing just beside it. So every line enters a
/// closed surface as often as it leaves.
#[inline]
pub fn pierce(corners: &[DVec3; 3], axis: usize, line: DVec2) -> Option<Piercing> {
    let flat = corners.map(|corner| across(corner, axis));
    let mut weights = [0.0; 3];
    let mut sides = [false; 3];
    for corner in 0..3 {
        let from = flat[(corner + 1) % 3];
        let to = flat[(corner + 2) % 3];
        weights[corner] = turn([from, to, line]);
        sides[corner] = if weights[corner] == 0.0 { (from.y, to.x) > (to.y, from.x) } else { weights[corner] > 0.0 };
        if sides[corner] != sides[0] {
            return None;
        }
    }
    let total: f64 = weights.iter().sum();
    if total == 0.0 {
        return None;
    }
    let depth = (0..3).map(|corner| weights[corner] * corners[corner][axis]).sum::<f64>() / total;
    Some(Piercing { depth, sense: if sides[0] { -1 } else { 1 } })
}

/// Tells whether any place is inside a mesh.
pub struct Interior {
    triangles: Vec<[Vec3; 3]>,
    tree: Lbvh,
    /// Across the mesh's least extent, a ray passes the fewest triangles.
    axis: usize,
}

impl Interior {
    pub fn new(enclosure: &Enclosure, positions: &[Vec3]) -> Self {
        let triangles = Vec::from_iter(enclosure.solid.iter().map(|points| Site::bare(*points).corners(positions)));
        let tree = Lbvh::new(&Vec::from_iter(triangles.iter().map(|&corners| box_around(corners))));
        Self { triangles, tree, axis: box_around(positions.iter().copied()).diagonal().min_position() }
    }

    pub fn contains(&self, place: Vec3) -> bool {
        if self.triangles.is_empty() || !place.is_finite() {
            return false;
        }
        let mut ray = box_around([place]);
        ray.min[self.axis] = f32::NEG_INFINITY;
        let line = across(place.as_dvec3(), self.axis);
        let mut winding = 0;
        self.tree.visit_overlaps(&ray, |triangle| {
            let corners = self.triangles[triangle as usize].map(|corner| corner.as_dvec3());
            if let Some(Piercing { depth, sense }) = pierce(&corners, self.axis, line)
                && depth < place[self.axis].into()
            {
                winding += sense;
            }
        });
        winding != 0
    }

    /// Whether any of its triangles may reach into a box.
    pub fn has_surface_in(&self, corners: [Vec3; 2]) -> bool {
        let mut has_any = false;
        self.tree.visit_overlaps(&box_around(corners), |_| has_any = true);
        has_any
    }
}
