//! Curves are polylines. A closed one ends on the point where it starts.

use glam::{DVec3, Vec3};
use nestwire_graph::parallel::{lists_for_batch, map_ranges};
use nestwire_graph::{IndexLists, Mesh, Result};
use std::ops::Range;

/// One curve through all the points.
pub fn through(points: impl IntoIterator<Item = DVec3>, is_closed: bool) -> Result<Mesh> {
    through_positions(points.into_iter().map(|point| point.as_vec3()).collect(), is_closed)
}

pub fn through_positions(positions: Vec<Vec3>, is_closed: bool) -> Result<Mesh> {
    let mut lines = IndexLists::default();
    if positions.len() > 1 {
        lines.push((0..positions.len() as u32).chain(is_closed.then_some(0)));
    }
    Mesh::with_lines(positions, IndexLists::default(), lines)
}

/// A mesh's polylines, or else the outlines of its faces. Points in a row that are in one place count once.
pub fn paths(mesh: &Mesh) -> Vec<Vec<u32>> {
    map_paths(mesh, |path| path)
}

/// What `make` gives for each of those, across threads.
pub fn map_paths<T: Send>(mesh: &Mesh, make: impl Fn(Vec<u32>) -> T + Sync) -> Vec<T> {
    let lists = outlines(mesh);
    let batches =
        map_ranges(lists.len(), lists_in_a_batch(lists), |some| Vec::from_iter(paths_of(mesh, some).map(&make)));
    batches.into_iter().flatten().collect()
}

/// The lists that its paths are made of.
pub fn outlines(mesh: &Mesh) -> &IndexLists {
    if mesh.lines().is_empty() { mesh.faces() } else { mesh.lines() }
}

/// So that a thread takes a fair number of points at a time.
pub fn lists_in_a_batch(lists: &IndexLists) -> usize {
    lists_for_batch(lists.len(), 2 * lists.corners().len() as u64)
}

/// Those of some of its [`outlines`].
pub fn paths_of(mesh: &Mesh, lists: Range<usize>) -> impl Iterator<Item = Vec<u32>> {
    lists.map(|list| outlines(mesh).get(list)).filter_map(|points| {
        tidied(mesh, if mesh.lines().is_empty() { [points, &points[..1]].concat() } else { points.to_vec() })
    })
}

/// A path that ends in the place where it starts is closed. One that never leaves its place is none.
fn tidied(mesh: &Mesh, mut path: Vec<u32>) -> Option<Vec<u32>> {
    let position = |point: &u32| mesh.positions()[*point as usize];
    let is_closed = path.first().map(position) == path.last().map(position);
    path.dedup_by_key(|point| position(point));
    let last = path.len() - 1;
    if is_closed {
        path[last] = path[0];
    }
    (last > 0).then_some(path)
}

pub fn is_closed(path: &[u32]) -> bool {
    path.first() == path.last()
}

/// The points of a path, without the repeat that closes it.
pub fn distinct(path: &[u32]) -> &[u32] {
    &path[..path.len() - usize::from(is_closed(path))]
}

/// The point at that share of a cubic Bézier curve.
pub fn cubic([a, b, c, d]: [DVec3; 4], share: f64) -> DVec3 {
    let rest = 1.0 - share;
    a * rest.powi(3) + b * 3.0 * rest * rest * share + c * 3.0 * rest * share * share + d * share.powi(3)
}

/// The handle of each point of a Bézier curve: as given, or where that is zero or missing, that of a Catmull-Rom spline.
pub fn handles(points: &[DVec3], given: &[DVec3], is_closed: bool) -> Vec<DVec3> {
    let count = points.len();
    let smooth = |index: usize| {
        if is_closed {
            return (points[(index + 1) % count] - points[(index + count - 1) % count]) / 6.0;
        }
        let is_end = index == 0 || index + 1 == count;
        let chord = points[(index + 1).min(count - 1)] - points[index.saturating_sub(1)];
        chord / if is_end { 3.0 } else { 6.0 }
    };
    let handle = |index| given.get(index).copied().filter(|own| *own != DVec3::ZERO).unwrap_or_else(|| smooth(index));
    (0..count).map(handle).collect()
}
