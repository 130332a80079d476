//! Evenly spaced points along polylines, by arc length.
//!
//! Guarantee: the new points lie on the old curve, its ends stay, and a closed one stays closed. Each new edge has the
//! attributes of the old one at its middle.

use crate::curves::polyline::{is_closed, map_paths};
use nestwire_graph::geometry::{Rebuild, Stencils};
use nestwire_graph::parallel::lists_for_batch;
use nestwire_graph::{Attribute, Domain, Mesh, Result, Run};
use std::cell::LazyCell;

/// Its points, the share of its length at each, and how many stretches it is to get.
type Curve = (Vec<u32>, Vec<f32>, u64);

/// `segments` says how many stretches a curve of that length gets, and whether it is closed.
pub fn resample(mesh: &Mesh, segments: impl Fn(f64, bool) -> f64 + Sync, run: &Run) -> Result<Mesh> {
    let curves = map_paths(mesh, |path| {
        let (shares, length) = shares_along(mesh, &path);
        let fewest = if is_closed(&path) { 3.0 } else { 1.0 };
        let count = segments(length.into(), is_closed(&path)).max(fewest) as u64;
        (path, shares, count)
    });
    let total = curves.iter().map(|(.., count)| *count).fold(0, u64::saturating_add);
    run.reserve(total)?;

    let mut rebuild = Rebuild::new(mesh);
    let in_a_batch = lists_for_batch(curves.len(), total);
    rebuild.add_in_batches(curves.len(), in_a_batch, &|batch, some| {
        curves[some].iter().for_each(|curve| add_curve(batch, mesh, curve));
    });
    let mut resampled = rebuild.finish_with_all_points()?;
    resampled.remove_attribute(Attribute::CURVE_TANGENT);
    resampled.remove_attribute(Attribute::CURVE_PLACE);
    let edges = LazyCell::new(|| Stencils::picking(curves.iter().flat_map(|curve| old_edges(mesh, curve))));
    for (name, attribute) in mesh.attributes().filter(|(_, attribute)| attribute.domain() == Domain::Edge) {
        resampled.set_attribute(name, edges.carry(attribute))?;
    }
    Ok(resampled)
}

/// The old edge at the middle of each new one.
fn old_edges(mesh: &Mesh, (path, shares, count): &Curve) -> impl Iterator<Item = Option<u32>> {
    (0..*count).map(move |step| {
        let to = end_of_stretch(shares, ((step as f64 + 0.5) / *count as f64) as f32);
        mesh.adjacency().edge_between(path[to - 1], path[to]).map(|edge| edge as u32)
    })
}

/// Where in the path the stretch ends that has that share of its length.
fn end_of_stretch(shares: &[f32], share: f32) -> usize {
    shares.partition_point(|own| *own < share).clamp(1, shares.len() - 1)
}

/// The share of a path's length at each of its points, and that length.
fn shares_along(mesh: &Mesh, path: &[u32]) -> (Vec<f32>, f32) {
    let mut shares = vec![0.0; path.len()];
    let mut length = 0.0;
    for (ends, share) in path.array_windows().zip(&mut shares[1..]) {
        let [from, to] = ends.map(|end| mesh.positions()[end as usize]);
        length += f64::from(to.distance(from));
        *share = length as f32;
    }
    if length > 0.0 {
        shares.iter_mut().for_each(|share| *share /= length as f32);
    }
    (shares, length as f32)
}

fn add_curve(rebuild: &mut Rebuild, mesh: &Mesh, (path, shares, count): &Curve) {
    let points = if is_closed(path) { *count } else { count + 1 };
    let mut to = 1;
    let add_point = |step: u64| {
        let share = (step as f64 / *count as f64) as f32;
        while to + 1 < shares.len() && shares[to] < share {
            to += 1;
        }
        let from = to - 1;
        let stretch = (shares[to] - shares[from]).max(f32::MIN_POSITIVE);
        let part = ((share - shares[from]) / stretch).clamp(0.0, 1.0);
        let [a, b] = [path[from], path[to]].map(|point| mesh.positions()[point as usize]);
        rebuild.mixed_point(a.lerp(b, part), [(path[from], 1.0 - part), (path[to], part)])
    };
    let line = Vec::from_iter((0..points).map(add_point));
    rebuild.line(line.iter().copied().chain(is_closed(path).then_some(line[0])));
}
