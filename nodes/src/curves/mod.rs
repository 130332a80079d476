//! Curves and text, and the modifiers that make surfaces of them.

mod bands;
mod clipping;
mod fillet;
mod follow;
mod from_mesh;
mod lathe;
mod loft;
pub mod modifiers;
pub mod polyline;
mod profile;
mod resample;
pub mod route;
mod section;
pub mod shapes;
mod slice;
mod spline;
mod sweep;
pub mod text;
mod trim;

use nestwire_graph::geometry::Rebuild;
use nestwire_graph::{Geometry, Kind, Mesh, Result, Run};

/// The modifiers that format version 4 has brought.
pub fn newer_kinds() -> Vec<Kind> {
    vec![
        Kind::modifier::<trim::Trim>().working_in(150),
        Kind::modifier::<trim::Reverse>().working_in(60),
        Kind::modifier::<trim::CloseCurves>().working_in(60),
        Kind::modifier::<fillet::Fillet>().working_in(120),
        Kind::modifier::<spline::Spline>().working_in(60),
        Kind::modifier::<clipping::Offset>().working_in(900),
        Kind::combiner::<clipping::CurveBoolean>().working_in(900),
        Kind::combiner::<loft::Loft>().working_in(150),
        Kind::modifier::<follow::FollowCurve>().working_in(100).pose_dependent(),
        Kind::modifier::<from_mesh::EdgesToCurves>().working_in(250),
        Kind::modifier::<from_mesh::PathsToCurves>().working_in(100),
        Kind::modifier::<from_mesh::PointsToCurves>().working_in(80),
        Kind::modifier::<slice::Slice>().working_in(120).pose_dependent(),
    ]
}

/// Each curve is taken by itself, so what is made of two that meet is not linked.
fn separate_curves(geometry: &Geometry, run: &Run) -> Result<Mesh> {
    Ok(run.realize(geometry)?.unlinked())
}

/// Several objects as one mesh of curves. One that has no curves gives the outlines of its faces.
fn as_curves(geometry: &Geometry, run: &Run) -> Result<Mesh> {
    let mesh = separate_curves(geometry, run)?;
    if mesh.lines().is_empty() || mesh.faces().is_empty() {
        return Ok(mesh);
    }
    let mut rebuild = Rebuild::new(&mesh);
    for (point, &position) in (0..).zip(mesh.positions()) {
        rebuild.point(position, point);
    }
    let mut first = 0;
    for copy in geometry.copies() {
        for path in polyline::paths(copy.mesh) {
            rebuild.line(path.into_iter().map(|point| first + point));
        }
        first += copy.mesh.positions().len() as u32;
    }
    rebuild.finish_with_all_points()
}
