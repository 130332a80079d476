//! How far the outline of a patch can draw back before it runs into itself.
//!
//! All nodes set out from their old points together, and reach their stations at time 1. Where one meets a side that
//! it may not pass, a *front*, it stops, and so do the front's ends: these are the split events of a straight skeleton.
//! So the two sides of a thin wall share it evenly, however much too wide they were meant to be.

use crate::spatial::lbvh::{Lbvh, box_around, widened};
use glam::DVec2;

/// Nodes that would meet go only this share of the way there.
const MOST_USED: f64 = 0.98;
/// A node that passes this share of a front beyond its end still meets it, as one on the crease at that end does.
const OVERHANG: f64 = 0.01;
/// Meetings are sought up to each of these times in turn. So a node has stopped before it sweeps over far more fronts.
const HORIZONS: [f64; 4] = [1.0 / 512.0, 1.0 / 64.0, 1.0 / 8.0, 1.0];
const BISECTIONS: usize = 24;

/// A node on its way.
pub struct Mover {
    start: DVec2,
    way: DVec2,
    /// The time at which it stops.
    pub stop: f64,
}

impl Mover {
    pub fn new(start: DVec2, end: DVec2) -> Self {
        Self { start, way: end - start, stop: 1.0 }
    }

    fn at(&self, time: f64) -> DVec2 {
        self.start + self.way * time.min(self.stop)
    }
}

/// Each front runs from one mover to another, with the patch on its left.
pub fn stop_where_they_meet(movers: &mut [Mover], fronts: &[[usize; 2]], slack: f64) {
    let mut since = 0.0;
    for until in HORIZONS {
        let meeting_of =
            |movers: &[Mover], trio: [usize; 3]| meeting(trio.map(|own| &movers[own]), since, until, slack);
        let swept = |own: usize| [since, until].map(|time| movers[own].at(time).as_vec2().extend(0.0));
        let box_of = |&[from, to]: &[usize; 2]| {
            let margin = OVERHANG * movers[from].start.distance(movers[to].start) + slack;
            widened(box_around([from, to].map(swept).into_iter().flatten()), margin as f32)
        };
        let tree = Lbvh::new(&Vec::from_iter(fronts.iter().map(box_of)));
        let mut meetings = Vec::new();
        for node in 0..movers.len() {
            tree.visit_overlaps(&box_around(swept(node)), |front| {
                let [from, to] = fronts[front as usize];
                meetings.extend(meeting_of(movers, [node, from, to]).map(|time| (time, [node, from, to])));
            });
        }
        meetings.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (_, trio) in meetings {
            // An earlier stop may have put it off, or ruled it out.
            if let Some(time) = meeting_of(movers, trio) {
                trio.into_iter().for_each(|own| movers[own].stop = movers[own].stop.min(time));
            }
        }
        since = until;
    }
    movers.iter_mut().filter(|mover| mover.stop < 1.0).for_each(|mover| mover.stop *= MOST_USED);
}

/// When a node passes the front between two others, if it does so between those times.
fn meeting([node, from, to]: [&Mover; 3], mut since: f64, mut until: f64, slack: f64) -> Option<f64> {
    let clearance =
        |time: f64| (to.at(time) - from.at(time)).normalize_or_zero().perp_dot(node.at(time) - from.at(time));
    let is_neighbour = [from, to].iter().any(|end| end.start.distance(node.start) <= slack);
    if is_neighbour || clearance(since) <= 0.0 || clearance(until) > slack {
        return None;
    }
    for _ in 0..BISECTIONS {
        let middle = since.midpoint(until);
        if clearance(middle) > slack { since = middle } else { until = middle }
    }
    let along = to.at(until) - from.at(until);
    let share = (node.at(until) - from.at(until)).dot(along) / along.length_squared();
    (-OVERHANG..=1.0 + OVERHANG).contains(&share).then_some(until)
}
