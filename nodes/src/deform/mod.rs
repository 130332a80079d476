//! Modifiers that move points, and leave the faces as they are. Linked points move together, so no seam opens.

mod displace;
mod erode;
mod lattice;
mod shrink_wrap;
mod smooth;
mod warp;

use glam::Vec3;
use nestwire_graph::field::FieldInput;
use nestwire_graph::{Domain, Geometry, Kind, Mesh, Result, Run};

pub fn kinds() -> Vec<Kind> {
    vec![
        Kind::modifier::<displace::Displace>().working_in(30),
        Kind::modifier::<warp::SetPosition>().working_in(20),
        Kind::modifier::<warp::Twist>().working_in(10),
        Kind::modifier::<warp::Bend>().working_in(10),
        Kind::modifier::<warp::Taper>().working_in(10),
        Kind::modifier::<smooth::Smooth>().working_in(90),
        Kind::modifier::<lattice::Lattice>().working_in(10),
        Kind::source::<lattice::Cage>(),
        Kind::modifier::<shrink_wrap::ShrinkWrap>().working_in(200).shadowable_since(4),
        Kind::modifier::<erode::Erode>().working_in(250).shadowable_since(4),
    ]
}

/// Takes each point the mask's share of the way to where `place` puts it.
pub fn deform(
    mesh: &Mesh,
    mask: &FieldInput<f64>,
    run: &Run,
    place: impl Fn(usize, Vec3) -> Vec3 + Sync,
) -> Result<Geometry> {
    if mask.single() == Some(1.0) {
        return Ok(mesh.deformed(place)?.into());
    }
    let shares = mask.on(&run.elements(mesh, Domain::Point));
    Ok(mesh.deformed(|point, position| partly(position, shares[point], || place(point, position)))?.into())
}

/// That share of the way to a goal. Without a share, the goal is not asked for, and may be no number.
#[inline]
fn partly(position: Vec3, share: f32, goal: impl FnOnce() -> Vec3) -> Vec3 {
    if share == 0.0 { position } else { position + (goal() - position) * share }
}
