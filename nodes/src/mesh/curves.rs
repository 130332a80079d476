//! Curves are polylines. A closed one ends on the point where it starts.

use super::rebuild::Rebuild;
use super::store;
use glam::DVec3;
use nestwire_graph::field::Along;
use nestwire_graph::{Attribute, Domain, IndexLists, Mesh, Result, Run};

/// One curve through all the points.
pub fn through(points: impl IntoIterator<Item = DVec3>, is_closed: bool) -> Result<Mesh> {
    let positions = Vec::from_iter(points.into_iter().map(|point| point.as_vec3()));
    let line = (positions.len() > 1).then(|| (0..positions.len() as u32).chain(is_closed.then_some(0)));
    Mesh::with_lines(positions, IndexLists::default(), line.into_iter().collect())
}

/// A mesh's polylines, or else the outlines of its faces. Points in a row that are in one place count once.
pub fn paths(mesh: &Mesh) -> Vec<Vec<u32>> {
    let outlines = mesh.faces().iter().filter(|_| mesh.lines().is_empty()).map(|face| [face, &face[..1]].concat());
    let tidy = |mut path: Vec<u32>| {
        let is_closed =
            is_closed(&path) || mesh.positions()[path[0] as usize] == mesh.positions()[path[path.len() - 1] as usize];
        path.dedup_by_key(|point| mesh.positions()[*point as usize]);
        let last = path.len() - 1;
        path[last] = if is_closed { path[0] } else { path[last] };
        (last > 0).then_some(path)
    };
    mesh.lines().iter().map(<[u32]>::to_vec).chain(outlines).filter_map(tidy).collect()
}

pub fn is_closed(path: &[u32]) -> bool {
    path.first() == path.last()
}

pub fn cubic([a, b, c, d]: [DVec3; 4], share: f64) -> DVec3 {
    let rest = 1.0 - share;
    a * rest.powi(3) + b * 3.0 * rest * rest * share + c * 3.0 * rest * share * share + d * share.powi(3)
}

/// The handle of each point of a Bézier curve: as given, or where that is zero or missing, one that makes it smooth.
pub fn handles(points: &[DVec3], given: &[DVec3], is_closed: bool) -> Vec<DVec3> {
    let handle = |index: usize| {
        let near = |step: isize| {
            let other = index as isize + step;
            points[if is_closed {
                other.rem_euclid(points.len() as isize)
            } else {
                other.clamp(0, points.len() as isize - 1)
            } as usize]
        };
        let is_end = !is_closed && (index == 0 || index + 1 == points.len());
        given
            .get(index)
            .copied()
            .filter(|own| *own != DVec3::ZERO)
            .unwrap_or((near(1) - near(-1)) / if is_end { 3.0 } else { 6.0 })
    };
    (0..points.len()).map(handle).collect()
}

/// Evenly spaced points. `segments` says how many stretches a curve of that length gets, and whether it is closed.
pub fn resample(mesh: &Mesh, segments: impl Fn(f64, bool) -> f64, run: &Run) -> Result<Mesh> {
    let measured = Vec::from_iter(paths(mesh).into_iter().map(|path| (Along::line(mesh.positions(), &path), path)));
    let counts = measured.iter().map(|(along, path)| {
        segments(along[along.len() - 1].length.into(), is_closed(path)).max(if is_closed(path) { 3.0 } else { 1.0 })
            as u64
    });
    run.reserve(counts.clone().fold(0, u64::saturating_add))?;
    let mut rebuild = Rebuild::new(mesh);
    for ((along, path), count) in measured.iter().zip(counts) {
        let first = rebuild.positions.len() as u32;
        for share in (0..count + u64::from(!is_closed(path))).map(|step| (step as f64 / count as f64) as f32) {
            let to = along.partition_point(|own| own.share < share).clamp(1, along.len() - 1);
            let part = ((share - along[to - 1].share) / (along[to].share - along[to - 1].share).max(f32::MIN_POSITIVE))
                .clamp(0.0, 1.0);
            let [a, b] = [path[to - 1], path[to]].map(|point| mesh.positions()[point as usize]);
            rebuild.mixed_point(a.lerp(b, part), [(path[to - 1], 1.0 - part), (path[to], part)]);
        }
        rebuild.lines.push((first..rebuild.positions.len() as u32).chain(is_closed(path).then_some(first)));
    }
    let mut resampled = rebuild.finish()?;
    [Attribute::CURVE_TANGENT, Attribute::CURVE_PLACE].into_iter().for_each(|name| resampled.remove_attribute(name));

    Ok(resampled)
}

/// Lets the points of a mesh that was made from a curve say where on that they were.
pub fn remember(mesh: &mut Mesh, places: &[Along]) -> Result<()> {
    store(
        mesh,
        Attribute::CURVE_TANGENT,
        Domain::Point,
        places.iter().map(|along| along.tangent.to_array()).collect(),
    )?;
    store(mesh, Attribute::CURVE_PLACE, Domain::Point, places.iter().map(|along| [along.length, along.share]).collect())
}
