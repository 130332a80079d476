//! Evenly spaced points along polylines, by arc length.
//!
//! Guarantee: the new points lie on the old curve, its ends stay, and a closed one stays closed. Each new edge has the
//! attributes of the old one at its middle.

use crate::curves::polyline::{is_closed, paths};
use nestwire_graph::field::Along;
use nestwire_graph::geometry::{Rebuild, Stencils};
use nestwire_graph::{Attribute, Domain, Mesh, Result, Run};
use std::cell::LazyCell;

/// Its points, where each lies along it, and how many stretches it is to get.
type Curve = (Vec<u32>, Vec<Along>, u64);

/// `segments` says how many stretches a curve of that length gets, and whether it is closed.
pub fn resample(mesh: &Mesh, segments: impl Fn(f64, bool) -> f64, run: &Run) -> Result<Mesh> {
    let mut curves = Vec::new();
    for path in paths(mesh) {
        let along = Along::line(mesh.positions(), &path);
        let fewest = if is_closed(&path) { 3.0 } else { 1.0 };
        let count = segments(along[along.len() - 1].length.into(), is_closed(&path)).max(fewest) as u64;
        curves.push((path, along, count));
    }
    run.reserve(curves.iter().map(|(.., count)| *count).fold(0, u64::saturating_add))?;

    let mut rebuild = Rebuild::new(mesh);
    for (path, along, count) in &curves {
        let points = if is_closed(path) { *count } else { count + 1 };
        let shares = (0..points).map(|step| (step as f64 / *count as f64) as f32);
        let mut line = Vec::from_iter(shares.map(|share| add_point(&mut rebuild, mesh, path, along, share)));
        if is_closed(path) {
            line.push(line[0]);
        }
        rebuild.line(line);
    }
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
fn old_edges(mesh: &Mesh, (path, along, count): &Curve) -> impl Iterator<Item = Option<u32>> {
    (0..*count).map(move |step| {
        let to = end_of_stretch(along, ((step as f64 + 0.5) / *count as f64) as f32);
        mesh.adjacency().edge_between(path[to - 1], path[to]).map(|edge| edge as u32)
    })
}

/// Where in the path the stretch ends that has that share of its length.
fn end_of_stretch(along: &[Along], share: f32) -> usize {
    along.partition_point(|own| own.share < share).clamp(1, along.len() - 1)
}

/// At that share of the path's length.
fn add_point(rebuild: &mut Rebuild, mesh: &Mesh, path: &[u32], along: &[Along], share: f32) -> u32 {
    let to = end_of_stretch(along, share);
    let from = to - 1;
    let stretch = (along[to].share - along[from].share).max(f32::MIN_POSITIVE);
    let part = ((share - along[from].share) / stretch).clamp(0.0, 1.0);
    let [a, b] = [path[from], path[to]].map(|point| mesh.positions()[point as usize]);
    rebuild.mixed_point(a.lerp(b, part), [(path[from], 1.0 - part), (path[to], part)])
}
