//! The faces of a mesh that enclose nothing, although they are closed or hang on to something that is.

use super::{Wound, holes};
use glam::Vec3;
use nestwire_graph::Mesh;
use nestwire_graph::geometry::{Buckets, area_vector};
use petgraph::unionfind::UnionFind;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

/// The second face of each pair in a double-sided surface. `leaders` joins the points that are in one place.
///
/// A wall between two solids is such a pair too, but all its edges have other faces, and it is to cancel.
pub fn backs(mesh: &Mesh, leaders: &[u32]) -> FxHashSet<u32> {
    let points_of = |face: u32| mesh.faces().get(face as usize).iter().map(|&point| leaders[point as usize]);
    let faces = 0..mesh.faces().len() as u32;
    let mut fronts = FxHashMap::default();
    let mut pairs = Vec::new();
    for face in faces.clone() {
        let mut points = SmallVec::<[u32; 4]>::from_iter(points_of(face));
        points.sort_unstable();
        let front = *fronts.entry(points).or_insert(face);
        if front != face {
            pairs.push([front, face]);
        }
    }
    if pairs.is_empty() {
        return FxHashSet::default();
    }
    let is_paired = FxHashSet::from_iter(pairs.as_flattened().iter().copied());
    let sides_of = |face| {
        let ends = points_of(face).zip(points_of(face).cycle().skip(1));
        ends.map(move |(from, to)| ([from.min(to), from.max(to)], face))
    };
    let mut sides = Vec::from_iter(faces.flat_map(sides_of));
    sides.sort_unstable();
    let edges = || sides.chunk_by(|a, b| a.0 == b.0);
    let paired_at =
        |edge: &[([u32; 2], u32)]| Vec::from_iter(edge.iter().map(|side| side.1).filter(|own| is_paired.contains(own)));

    let mut sheets = UnionFind::new(mesh.faces().len());
    for edge in edges() {
        paired_at(edge).array_windows().for_each(|&[a, b]| _ = sheets.union(a, b));
    }
    let mut held = FxHashSet::default();
    let mut free = FxHashSet::default();
    for edge in edges() {
        let paired = paired_at(edge);
        match paired[..] {
            [first, ..] if paired.len() < edge.len() => held.insert(sheets.find(first)),
            [first, _] => free.insert(sheets.find(first)),
            _ => false,
        };
    }
    let is_wall = |face: u32| held.contains(&sheets.find(face)) && !free.contains(&sheets.find(face));
    pairs.into_iter().map(|[_, back]| back).filter(|&back| !is_wall(back)).collect()
}

/// Whether each triangle is in a fin: a patch with a free edge and a branching one, whose holes are more than that
/// share of its area.
pub fn fins(wound: &Wound, positions: &[Vec3], hole_share: f64) -> Vec<bool> {
    let mut is_fin = vec![false; wound.0.len()];
    let sides = wound.sides();
    let edges = || sides.chunk_by(|a, b| a.0 == b.0);
    if edges().all(|edge| edge.len() <= 2) {
        return is_fin;
    }
    let mut patches = UnionFind::new(wound.0.len());
    edges().filter(|edge| edge.len() == 2).for_each(|edge| _ = patches.union(edge[0].2, edge[1].2));
    let patch_of = patches.into_labeling();
    let patches_at = |is_wanted: fn(usize) -> bool| {
        let sides = edges().filter(|edge| is_wanted(edge.len())).flatten();
        FxHashSet::from_iter(sides.map(|side| patch_of[side.2 as usize]))
    };
    let members = Buckets::new(patch_of.len(), patch_of.iter().copied().zip(0_u32..));
    let area_of = |points: &[u32]| area_vector(positions, points).length();
    for &patch in patches_at(|faces| faces == 1).intersection(&patches_at(|faces| faces > 2)) {
        let own = Wound(members.get(patch).iter().map(|&triangle| wound.0[triangle as usize]).collect());
        let hole_area: f64 = holes(own.rim()).iter().map(|(points, _)| area_of(points)).sum();
        if hole_area > hole_share * own.0.iter().map(|points| area_of(points)).sum::<f64>() {
            members.get(patch).iter().for_each(|&triangle| is_fin[triangle as usize] = true);
        }
    }
    is_fin
}
