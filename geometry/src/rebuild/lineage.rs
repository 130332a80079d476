//! Which old elements the elements of a new topology come from, and carrying everything over by that.

use crate::attribute::Picks;
use crate::topology::{link_manifoldly, position_bits};
use crate::{Attribute, Domain, Mesh, Result, Stencils, Topology};
use glam::Vec3;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::cell::LazyCell;
use std::sync::Arc;

/// A weight below this is a rounding error: a point that is cut on an edge has such a share of a third corner.
const NEGLIGIBLE: f32 = 1e-4;

/// It depends on the source's topology alone, so it can be kept while positions and attributes change.
#[derive(Debug)]
pub struct Lineage {
    pub topology: Arc<Topology>,
    pub points: Stencils,
    /// Whether those are just the old points, whose attributes are then shared.
    pub keeps_points: bool,
    pub corners: Picks,
    pub faces: Picks,
    /// What `corners` means by the numbers after those of the old corners.
    pub blended_corners: Stencils,
}

impl Lineage {
    /// The new mesh, with the attributes and the materials of `source`.
    pub fn dress(&self, source: &Mesh, positions: Vec<Vec3>, keeps_normals: bool) -> Result<Mesh> {
        let mut mesh = Mesh::on(self.topology.clone(), positions)?;
        let edges = LazyCell::new(|| self.edges(source));
        for (name, attribute) in source.attributes().filter(|(_, own)| keeps_normals || !own.meaning().is_shading()) {
            let carried = match attribute.domain() {
                Domain::Point if self.keeps_points => attribute.clone(),
                Domain::Point => self.points.carry(attribute),
                Domain::Corner => self.carry_corners(source, attribute),
                Domain::Face => self.faces.carry(attribute),
                _ => edges.carry(attribute),
            };
            mesh.set_attribute(name, carried)?;
        }
        // What is made of lines has their slot, and what is made of outlines has that of the first.
        let is_of_outlines = source.lines().is_empty() && !source.faces().is_empty();
        let bare_slot = if is_of_outlines { source.material_slot(0) } else { 0 };
        let slot_of = |face| self.faces.get(face).map_or(bare_slot, |old| source.material_slot(old));
        if source.slots.is_some() {
            mesh.set_material_slots((0..self.faces.len()).map(|face| slot_of(face) as u32).collect())?;
        }
        mesh.set_materials(source.materials().to_vec());
        mesh.set_faceted(source.is_faceted());
        Ok(mesh)
    }

    fn carry_corners(&self, source: &Mesh, attribute: &Attribute) -> Attribute {
        let on_points = || self.points.carry(&source.converted(attribute, Domain::Point));
        if self.faces.is_empty() && (attribute.on_strokes().is_some() || !self.topology.lines.is_empty()) {
            return on_points();
        }
        let mut carried = if self.blended_corners.is_empty() {
            self.corners.carry(attribute)
        } else {
            self.corners.carry(&attribute.followed_by(&self.blended_corners.carry(attribute)))
        };
        if self.corners.has_gaps() {
            let count = self.corners.len();
            let is_bare = |corner: usize| self.corners.get(corner).is_none();
            let points = self.topology.faces.corners();
            let sources =
                (0..count).map(|corner| if is_bare(corner) { count as u32 + points[corner] } else { corner as u32 });
            carried = Stencils::picking(sources).carry(&carried.followed_by(&on_points()));
        }
        match attribute.on_strokes() {
            Some(strokes) => carried.with_strokes(self.points.carry(strokes)),
            None => carried,
        }
    }

    /// A new edge lies along an old one if its two ends are made of that one's two ends, and of nothing else.
    pub fn edges(&self, source: &Mesh) -> Stencils {
        let old = source.adjacency();
        let new = self.topology.adjacency();
        let along = |mut points: SmallVec<[u32; 4]>| {
            points.sort_unstable();
            points.dedup();
            if let [a, b] = points[..] { old.edge_between(a, b).map(|edge| edge as u32) } else { None }
        };
        // Corners know best: of two points that were joined, each face remembers its own.
        let by_corners = |corner: &u32| {
            let ends = [*corner as usize, new.next(*corner as usize)];
            let mut corners = SmallVec::<[u32; 4]>::new();
            for corner in ends.into_iter().filter_map(|end| self.corners.get(end)) {
                match corner.checked_sub(source.count(Domain::Corner)) {
                    Some(blended) => corners.extend(shares_in(&self.blended_corners, [blended])),
                    None => corners.push(corner as u32),
                }
            }
            along(corners.into_iter().map(|corner| old.point(corner as usize)).collect())
        };
        let by_points = |ends: [u32; 2]| {
            along(shares_in(&self.points, ends.map(|end| end as usize)).map(|point| source.leader(point)).collect())
        };
        let old_edge = |(edge, &ends)| new.corners_along(edge).iter().find_map(by_corners).or_else(|| by_points(ends));
        Stencils::picking(new.edges().iter().enumerate().map(old_edge))
    }

    /// New points are linked if they stand in one place and come from different points that were linked.
    ///
    /// Several that come from the same old point were split on purpose. The first of those is linked to the first
    /// from the other side of the seam, the second to the second, and so on.
    pub fn carry_links(&self, source: &Mesh, mesh: Mesh) -> Mesh {
        if !source.has_links() {
            return mesh;
        }
        let mut is_linked = vec![false; source.positions().len()];
        for (follower, leader) in source.links() {
            is_linked[follower] = true;
            is_linked[leader] = true;
        }
        let mut splits = FxHashMap::default();
        let mut firsts = FxHashMap::default();
        let mut candidates = Vec::from_iter(0..mesh.positions().len() as u32);
        for (point, &position) in mesh.positions().iter().enumerate() {
            let linked = shares_in(&self.points, [point]).filter(|&old| is_linked[old as usize]);
            let Some(old) = linked.min_by_key(|&old| source.leader(old)) else { continue };
            let split = splits.entry((old, position_bits(position))).or_insert(0_u32);
            *split += 1;
            let key = (source.leader(old), position_bits(position), *split);
            candidates[point] = *firsts.entry(key).or_insert(point as u32);
        }
        mesh.relinked(link_manifoldly(&mesh.topology, mesh.positions(), candidates))
    }
}

/// The old elements that have a share in any of those new ones.
fn shares_in<const N: usize>(stencils: &Stencils, new: [usize; N]) -> impl Iterator<Item = u32> {
    let terms = new.into_iter().flat_map(|new| stencils.terms(new));
    terms.filter(|(_, weight)| weight.abs() > NEGLIGIBLE).map(|&(old, _)| old)
}
