//! What keeps a mesh from being a sound solid, and where.
//!
//! It is judged as a slicer would judge its STL: as triangles, with points in one place counting as one.

mod crossing;
mod parts;
mod report;

pub use crossing::crossing_pairs;
pub(crate) use parts::enclosed_volume;
pub use report::{Fault, Place, Report, reports};

use crate::spatial::first_in_each_place;
use glam::Vec3;
use nestwire_graph::geometry::{position_bits, triangulate};
use nestwire_graph::parallel::numbers_where;
use nestwire_graph::{Mesh, Result, Run};
use parts::Parts;
use petgraph::unionfind::UnionFind;
use rustc_hash::FxBuildHasher;
use std::hash::BuildHasher;

/// A triangle that is no higher than this share of the [`resolution`] has no normal to speak of.
const FLAT: f32 = 0.25;

/// The faults of one mesh. Edges are pairs of its points, and faces are their numbers.
#[derive(Debug, Default)]
pub struct Health {
    /// Those of one face.
    pub open_edges: Vec<[u32; 2]>,
    /// Those of more than two faces, or of two that face opposite ways.
    pub non_manifold_edges: Vec<[u32; 2]>,
    /// Those that are drawn with a triangle without an area.
    pub degenerate_faces: Vec<u32>,
    /// Those that cross or touch another, other than in the points that they share.
    pub intersecting_faces: Vec<u32>,
    /// The faces of each closed part that faces inward, or of a cavity that does not.
    pub inside_out_parts: Vec<Vec<u32>>,
}

/// The least step between positions as far from the origin as these, or up to twice that.
pub fn resolution(positions: impl IntoIterator<Item = Vec3>) -> f32 {
    f32::EPSILON * positions.into_iter().fold(Vec3::ZERO, |most, position| most.max(position.abs())).max_element()
}

/// Of a triangle, over its longest side.
pub fn height(corners: [Vec3; 3]) -> f32 {
    let [a, b, c] = corners.map(|corner| corner.as_dvec3());
    let longest = a.distance_squared(b).max(b.distance_squared(c)).max(c.distance_squared(a));
    ((b - a).cross(c - a).length_squared() / longest.max(f64::MIN_POSITIVE)).sqrt() as f32
}

pub fn is_degenerate(corners: [Vec3; 3]) -> bool {
    height(corners) <= FLAT * resolution(corners)
}

impl Health {
    pub fn of(mesh: &Mesh) -> Self {
        let positions = mesh.positions();
        let leaders = first_in_each_place(positions);
        let mut health = Self::default();
        let mut triangles = Vec::new();
        let mut faces = Vec::new();
        for triangle in triangulate(mesh) {
            let points @ [a, b, c] = triangle.corners.map(|own| leaders[mesh.faces().corners()[own as usize] as usize]);
            if is_degenerate(points.map(|point| positions[point as usize])) {
                health.degenerate_faces.push(triangle.face);
            }
            if a != b && b != c && c != a {
                triangles.push(points);
                faces.push(triangle.face);
            }
        }
        health.degenerate_faces.dedup();

        let find_crossings = || {
            let tree = crossing::tree_of(positions, &triangles);
            (crossing::crossing_pairs_in(&tree, positions, &triangles), tree)
        };
        let (part_of, (pairs, tree)) = rayon::join(|| health.note_edges(&triangles), find_crossings);
        let mut is_crossed = vec![false; triangles.len()];
        for triangle in pairs.into_flattened() {
            is_crossed[triangle as usize] = true;
        }
        let faces_of = |triangles: Vec<u32>| {
            let mut own = Vec::from_iter(triangles.into_iter().map(|triangle| faces[triangle as usize]));
            own.dedup();
            own
        };
        let crossed = (0..faces.len()).filter(|&own| is_crossed[own]);
        health.intersecting_faces.extend(crossed.map(|own| faces[own]));
        health.intersecting_faces.dedup();
        let parts = Parts { positions, triangles: &triangles, tree: &tree, part_of };
        health.inside_out_parts = parts.inside_out(&is_crossed).into_iter().map(faces_of).collect();
        health
    }

    /// Returns the part of each triangle, unless that has a faulty edge.
    fn note_edges(&mut self, triangles: &[[u32; 3]]) -> Vec<Option<u32>> {
        let ends_of = |side: u32| [side % 3, (side + 1) % 3].map(|at| triangles[side as usize / 3][at as usize]);
        let keyed = (0..3 * triangles.len() as u32).map(|side| {
            let [from, to] = ends_of(side);
            (u64::from(from.min(to)) << 32 | u64::from(from.max(to)), side)
        });
        let mut sides = Vec::from_iter(keyed);
        sides.sort_unstable();
        let mut parts = UnionFind::<u32>::new(triangles.len());
        let mut faulty = Vec::new();
        for edge in sides.chunk_by(|a, b| a.0 == b.0) {
            match *edge {
                [(_, a), (_, b)] if ends_of(a) != ends_of(b) => {
                    parts.union(a / 3, b / 3);
                    continue;
                }
                [(_, only)] => self.open_edges.push(ends_of(only)),
                _ => self.non_manifold_edges.push(ends_of(edge[0].1)),
            }
            faulty.extend(edge.iter().map(|(_, side)| side / 3));
        }
        let part_of = parts.into_labeling();
        let mut is_closed = vec![true; triangles.len()];
        for triangle in faulty {
            is_closed[part_of[triangle as usize] as usize] = false;
        }
        part_of.into_iter().map(|part| is_closed[part as usize].then_some(part)).collect()
    }

    pub fn is_sound(&self) -> bool {
        self.open_edges.is_empty()
            && self.non_manifold_edges.is_empty()
            && self.degenerate_faces.is_empty()
            && self.intersecting_faces.is_empty()
            && self.inside_out_parts.is_empty()
    }
}

/// Whether a side of a face runs back along each, by their places alone. It adds up hashes, and so is quick.
pub fn is_watertight(mesh: &Mesh) -> bool {
    let hash = |position: &Vec3| FxBuildHasher.hash_one(position_bits(*position));
    let hashes = Vec::from_iter(mesh.positions().iter().map(hash));
    let mut balance = 0_u64;
    for points in mesh.faces().iter() {
        for (&from, &to) in points.iter().zip(points.iter().cycle().skip(1)) {
            let [from, to] = [from, to].map(|end| hashes[end as usize]);
            balance = balance
                .wrapping_add(from.wrapping_mul(to.swap_bytes()))
                .wrapping_sub(to.wrapping_mul(from.swap_bytes()));
        }
    }
    balance == 0
}

/// Whether it is meant to be a solid, whatever gaps it has: its faces look all ways about equally.
pub(crate) fn is_nearly_closed(mesh: &Mesh) -> bool {
    let areas = || mesh.faces().iter().map(|points| nestwire_graph::geometry::area_vector(mesh.positions(), points));
    areas().sum::<glam::DVec3>().length() < 0.1 * areas().map(|area| area.length()).sum::<f64>()
}

/// Whether it is plainly no solid: no other face lies along the first edge of its rim.
pub(crate) fn is_sheet(mesh: &Mesh) -> bool {
    let adjacency = mesh.adjacency();
    let places = |ends: &[u32; 2]| ends.map(|end| mesh.positions()[end as usize]);
    let has_length = |edge: usize| matches!(places(&adjacency.edges()[edge]), [from, to] if from != to);
    let on_rim = (0..adjacency.edges().len()).find(|&edge| adjacency.face_count(edge) == 1 && has_length(edge));
    on_rim.is_some_and(|edge| {
        let [from, to] = places(&adjacency.edges()[edge]);
        let lies_along = |edge: usize| [[from, to], [to, from]].contains(&places(&adjacency.edges()[edge]));
        numbers_where(adjacency.edges().len(), lies_along).len() == 1
    })
}

/// Keeps a modifier's promise: if it has made a sound solid unsound, or opened any, it says how and where, and what
/// would help.
pub(crate) fn warn_of_damage(before: &Mesh, after: &Mesh, advice: &str, run: &mut Run) -> Result<()> {
    run.proceed()?;
    if is_sheet(before) {
        return Ok(());
    }
    let report = Report::of(after);
    if report.is_sound() {
        return Ok(());
    }
    let was = Health::of(before);
    let [open_edges, ..] = &report.faults;
    if was.is_sound() {
        run.warn(format!("the result has {report}; {advice}"));
    } else if was.open_edges.is_empty() && open_edges.count > 0 || is_watertight(before) && !is_watertight(after) {
        run.warn(format!("the result has {report}; its input is not sound either, which a Boolean beneath can mend"));
    }
    Ok(())
}

/// The same for a result that is to be a sound solid, whatever it was made of.
pub(crate) fn warn_of_faults(mesh: &Mesh, advice: &str, run: &mut Run) {
    let report = Report::of(mesh);
    if !report.is_sound() {
        run.warn(format!("the result has {report}; {advice}"));
    }
}
