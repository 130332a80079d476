//! What a body meets during one tick, with BVHs over the paths of its faces and its edges.

use super::paths::{Path, box_of};
use crate::spatial::bvh::build_bvh;
use glam::DVec3;
use nestwire_graph::Geometry;
use nestwire_graph::geometry::triangulate;
use obvhs::aabb::Aabb;
use obvhs::bvh2::Bvh2;

/// Items with their boxes, in the order of the leaves of a tree of those.
pub struct ItemBvh<T> {
    bvh: Bvh2,
    items: Vec<(T, Aabb)>,
}

impl<T: Copy> ItemBvh<T> {
    /// `None` without items.
    pub fn new(items: Vec<(T, Aabb)>) -> Option<Self> {
        if items.is_empty() {
            return None;
        }
        let (bvh, items) = build_bvh(items, 2, |(_, bounds)| *bounds);
        Some(Self { bvh, items })
    }

    pub fn near(&self, bounds: Aabb, mut found: impl FnMut(T)) {
        self.bvh.aabb_traverse(bounds, |bvh, leaf| {
            let leaf = &bvh.nodes[leaf as usize];
            for (item, own) in &self.items[leaf.first_index as usize..][..leaf.prim_count as usize] {
                if own.intersect_aabb(&bounds) {
                    found(*item);
                }
            }
            true
        });
    }
}

/// Their points are numbered after the body's particles.
#[derive(Default)]
pub struct Colliders {
    /// At the start and at the end of the tick.
    pub geometries: [Geometry; 2],
    pub places: [Vec<DVec3>; 2],
    pub faces: Option<ItemBvh<[u32; 3]>>,
    pub edges: Option<ItemBvh<[u32; 2]>>,
    pub points: Option<ItemBvh<u32>>,
}

/// Which of their elements a body meets, beside their faces.
#[derive(Clone, Copy)]
pub struct Met {
    pub edges: bool,
    pub points: bool,
}

impl Colliders {
    /// Boxes are measured from `origin`.
    pub fn new(geometries: [&Geometry; 2], first_point: u32, met: Met, origin: DVec3) -> Self {
        let [from, to] = geometries.map(|own| Vec::from_iter(own.copies().flat_map(|copy| copy.positions())));
        // Points that come or go have no path, so then all stand still.
        let from = if from.len() == to.len() { from } else { to.clone() };
        let boxes =
            Vec::from_iter(from.iter().zip(&to).map(|(from, to)| Path::new(from - origin, to - origin).bounds(0.0)));
        let mut faces = Vec::new();
        let mut edges = Vec::new();
        let mut first = 0;
        for mesh in geometries[1].copies().map(|copy| copy.mesh) {
            for triangle in triangulate(mesh) {
                let corners = triangle.corners.map(|corner| first + mesh.faces().corners()[corner as usize]);
                faces.push((corners.map(|point| first_point + point), box_of(&corners, &boxes)));
            }
            if met.edges {
                let all = mesh.adjacency().edges().iter().map(|ends| ends.map(|end| first + end));
                edges.extend(all.map(|ends| (ends.map(|point| first_point + point), box_of(&ends, &boxes))));
            }
            first += mesh.positions().len() as u32;
        }
        let points = if met.points { (first_point..).zip(boxes).collect() } else { Vec::new() };
        Self {
            geometries: geometries.map(Geometry::clone),
            places: [from, to],
            faces: ItemBvh::new(faces),
            edges: ItemBvh::new(edges),
            points: ItemBvh::new(points),
        }
    }
}
