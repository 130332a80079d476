//! The curve that a point is on, and its place there.

use super::info::length;
use crate::curves::polyline::{distinct, is_closed};
use nestwire_graph::field::{Kernel, MakeField};
use nestwire_graph::parallel::{filled, map_ranges};
use nestwire_graph::{Attribute, Domain, Mesh, Moment, Result, kind};

kind! {
    /// The curve that each point is on. Of several, that is the first.
    pub struct CurveInfo {} -> {
        /// Its number, or -1 for a point that is on none.
        curve: i64,
        /// Which of its points this one is, from 0.
        place: i64,
        /// How many points it has.
        points: i64,
        /// Of the whole curve.
        length: f64,
        /// Whether it returns to its start.
        closed: bool,
        /// The index of the point before this one. At an open start, that is this one.
        previous: i64,
        /// Likewise, of the point after it.
        next: i64,
    }
}

impl MakeField for CurveInfo {
    fn kernel(self, _: &mut Moment) -> Result<Kernel<Self>> {
        Ok(Kernel::whole(Some(Domain::Point), |whole| {
            let mesh = whole.mesh();
            let count = mesh.positions().len();
            let lines = mesh.lines();
            let places = places_on_curves(mesh);
            let int_by = |otherwise: fn(usize) -> i64, int_of: &(dyn Fn(usize, usize) -> usize + Sync)| {
                let of_point = |point: usize| match places[point] {
                    NO_CURVE => otherwise(point),
                    [curve, place] => int_of(curve as usize, place as usize) as i64,
                };
                Attribute::ints(Domain::Point, filled(count, of_point))
            };
            let previous = |curve: usize, place: usize| {
                let line = lines.get(curve);
                line[place.checked_sub(1).unwrap_or(if is_closed(line) { line.len() - 2 } else { 0 })] as usize
            };
            let next =
                |curve: usize, place: usize| lines.get(curve)[(place + 1).min(lines.range(curve).len() - 1)] as usize;
            let lengths = || {
                let lengths =
                    map_ranges(lines.len(), 64, |some| Vec::from_iter(some.map(|own| length(mesh, lines.get(own)))))
                        .concat();
                Attribute::from_fn(Domain::Point, count, |point| {
                    [*lengths.get(places[point][0] as usize).unwrap_or(&0.0)]
                })
            };
            let closes = |point: usize| places[point] != NO_CURVE && is_closed(lines.get(places[point][0] as usize));
            Ok(whole.outputs(&[
                &|| int_by(|_| -1, &|curve, _| curve),
                &|| int_by(|_| 0, &|_, place| place),
                &|| int_by(|_| 0, &|curve, _| distinct(lines.get(curve)).len()),
                &lengths,
                &|| Attribute::bools(Domain::Point, filled(count, closes)),
                &|| int_by(|point| point as i64, &previous),
                &|| int_by(|point| point as i64, &next),
            ]))
        }))
    }
}

const NO_CURVE: [u32; 2] = [u32::MAX; 2];

/// For each point, its first curve and its place on that.
fn places_on_curves(mesh: &Mesh) -> Vec<[u32; 2]> {
    let mut places = vec![NO_CURVE; mesh.positions().len()];
    for curve in (0..mesh.lines().len()).rev() {
        for (&point, place) in distinct(mesh.lines().get(curve)).iter().zip(0..) {
            places[point as usize] = [curve as u32, place];
        }
    }
    places
}
