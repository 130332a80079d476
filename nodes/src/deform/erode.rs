//! Erosion of a terrain along Y, over any mesh that is one layer as seen from above.
//!
//! Each round has four steps:
//! 1. A priority flood from the rim finds the level of the water, so that lakes spill over and nothing is a dead end.
//! 2. Rain gathers downhill, shared among the lower neighbours by their slopes.
//! 3. Streams cut by the stream power law, which Braun and Willett's implicit step keeps stable at any strength. What
//!    they take up settles further down, as in Davy and Lague's model, and fills lakes.
//! 4. Slopes that are steeper than the talus angle slide.
//!
//! Guarantee: ground leaves only with the water that runs over the rim, and the result is the same on every run.

use crate::fields::curvature::point_areas;
use crate::fields::info::{is_on_boundary, numbers};
use glam::Vec3Swizzles;
use nestwire_graph::field::FieldInput;
use nestwire_graph::geometry::{Buckets, face_normals};
use nestwire_graph::{Domain, Geometry, Mesh, Modify, Result, Run, kind};
use smallvec::SmallVec;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// How often in a round all slopes get to slide.
const SLIDES: usize = 2;
/// The slope of a lake toward its outlet.
const LAKE_SLOPE: f64 = 1e-7;

kind! {
    /// Wears a terrain down by rain and rockfall. It leaves `flow` from 0 to 1, and `sediment` and `wear` in metres.
    pub struct Erode {
        /// How deep streams cut. At 0 there is no rain.
        #[port(within(0, 1000))]
        strength: f64 = 1.0,
        /// How readily what they carry settles again, in valleys and lakes.
        #[port(within(0, 1))]
        deposition: f64 = 0.5,
        /// Ground that is steeper than this slides. At 90 none does.
        #[port(within(0, 90), measured_in("°"))]
        talus: f64 = 45.0,
        /// The rounds that it takes. More let the streams find their beds better, and let more ground slide.
        #[port(within(0, 10_000))]
        iterations: u32 = 30,
        /// How soft the ground is at each point, from 0 for what stays to 1.
        mask: FieldInput<f64> = FieldInput::all(1.0),
    }
}

impl Modify for Erode {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        let mesh = run.realize(geometry)?;
        let normals = face_normals(&mesh);
        if normals.iter().any(|own| own.y > 0.5) && normals.iter().any(|own| own.y < -0.5) {
            run.warn(
                "it is made for one layer of ground, and this mesh has faces that look up and others that look down",
            );
        }
        let mut land = Land::of(&mesh, &self.mask.on(&run.elements(&mesh, Domain::Point)))?;
        for _ in 0..self.iterations {
            run.proceed()?;
            if self.strength > 0.0 {
                let water = land.water();
                let loads = land.cut(&water, self.strength / f64::from(self.iterations));
                land.settle(&water, loads, self.deposition);
            }
            if self.talus < 90.0 {
                (0..SLIDES).for_each(|sweep| land.slide(self.talus.to_radians().tan(), sweep % 2 == 1));
            }
        }
        let water = land.water();

        let mut eroded = mesh.deformed(|point, position| position.with_y(land.heights[point] as f32))?;
        let on_points = |value_at: &dyn Fn(usize) -> f64| {
            numbers(
                Domain::Point,
                (0..land.heights.len() as u32).map(|point| value_at(mesh.leader(point) as usize) as f32),
            )
        };
        let whole = water.catchments.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
        eroded.set_attribute("flow", on_points(&|point| (water.catchments[point] / whole).sqrt()))?;
        eroded.set_attribute("sediment", on_points(&|point| land.heights[point] - land.bedrock[point]))?;
        eroded.set_attribute("wear", on_points(&|point| f64::from(mesh.positions()[point].y) - land.bedrock[point]))?;
        Ok(eroded.into())
    }
}

/// All of it is for each point.
struct Land {
    heights: Vec<f64>,
    /// The lowest that it has been. What lies above that is sediment.
    bedrock: Vec<f64>,
    /// As seen from above.
    areas: Vec<f64>,
    softness: Vec<f64>,
    /// Each with its level distance. They are the ends of its edges, and the points across its quads.
    neighbours: Buckets<(u32, f32)>,
    /// Where water can leave.
    outlets: Vec<u32>,
}

struct Water {
    /// Of the ground, or of the lake that covers it.
    levels: Vec<f64>,
    /// The points, each after all that it drains into.
    upstream: Vec<u32>,
    /// For each point, the area that drains through it.
    catchments: Vec<f64>,
}

impl Land {
    fn of(mesh: &Mesh, softness: &[f32]) -> Result<Self> {
        let count = mesh.positions().len();
        let adjacency = mesh.adjacency();
        let quads = mesh.faces().iter().filter_map(|points| <[u32; 4]>::try_from(points).ok());
        let diagonals = quads.flat_map(|[a, b, c, d]| [[a, c], [b, d]]).map(|ends| ends.map(|end| mesh.leader(end)));
        let areas = point_areas(&mesh.deformed(|_, position| position.with_y(0.0))?);
        let mut ways = Vec::new();
        for [from, to] in adjacency.edges().iter().copied().chain(diagonals) {
            let distance = mesh.positions()[from as usize].xz().distance(mesh.positions()[to as usize].xz());
            if distance > 0.0 && areas[from as usize] > 0.0 && areas[to as usize] > 0.0 {
                ways.extend([(from, (to, distance)), (to, (from, distance))]);
            }
        }
        let heights = Vec::from_iter(mesh.positions().iter().map(|position| f64::from(position.y)));
        let is_over_a_wall = |point: u32| adjacency.neighbours(point).any(|other| areas[other as usize] == 0.0);
        let is_outlet = |&point: &u32| is_on_boundary(mesh, point) || is_over_a_wall(point);
        let mut outlets = Vec::from_iter((0..count as u32).filter(is_outlet));
        if outlets.is_empty() {
            outlets.extend((0..count as u32).min_by(|&a, &b| heights[a as usize].total_cmp(&heights[b as usize])));
        }
        Ok(Self {
            bedrock: heights.clone(),
            heights,
            areas: areas.into_iter().map(f64::from).collect(),
            softness: softness.iter().map(|&own| if own > 0.0 { own.min(1.0).into() } else { 0.0 }).collect(),
            neighbours: Buckets::new(count, ways.iter().copied()),
            outlets,
        })
    }

    fn water(&self) -> Water {
        let mut levels = self.heights.clone();
        let mut is_reached = vec![false; levels.len()];
        let mut upstream = Vec::with_capacity(levels.len());
        let mut shore = BinaryHeap::new();
        for &outlet in &self.outlets {
            is_reached[outlet as usize] = true;
            shore.push(Reverse((in_order(levels[outlet as usize]), outlet)));
        }
        while let Some(Reverse((_, point))) = shore.pop() {
            upstream.push(point);
            for &(other, distance) in self.neighbours.get(point) {
                if !std::mem::replace(&mut is_reached[other as usize], true) {
                    let spill = levels[point as usize] + LAKE_SLOPE * f64::from(distance);
                    levels[other as usize] = levels[other as usize].max(spill.next_up());
                    shore.push(Reverse((in_order(levels[other as usize]), other)));
                }
            }
        }
        let mut catchments = self.areas.clone();
        for &point in upstream.iter().rev() {
            self.pass_down(&levels, point, catchments[point as usize], &mut catchments);
        }
        Water { levels, upstream, catchments }
    }

    /// Each lower neighbour with its distance, and the slope down to it.
    fn downhill(&self, levels: &[f64], point: u32) -> impl Iterator<Item = (usize, f64, f64)> + Clone {
        let way = move |&(other, distance): &(u32, f32)| {
            let distance = f64::from(distance);
            (other as usize, distance, (levels[point as usize] - levels[other as usize]) / distance)
        };
        self.neighbours.get(point).iter().map(way).filter(|(.., slope)| *slope > 0.0)
    }

    /// Shares an amount out among the lower neighbours. The steepest gets by far the most, so that streams form.
    fn pass_down(&self, levels: &[f64], point: u32, amount: f64, amounts: &mut [f64]) {
        let weights = self.downhill(levels, point).map(|(other, _, slope)| (other, slope.powi(4)));
        let weights = SmallVec::<[_; 8]>::from_iter(weights);
        let share = amount / weights.iter().map(|(_, weight)| weight).sum::<f64>().max(f64::MIN_POSITIVE);
        weights.into_iter().for_each(|(other, weight)| amounts[other] += share * weight);
    }

    /// Returns the volume that each point has lost.
    fn cut(&mut self, water: &Water, strength: f64) -> Vec<f64> {
        let mut losses = vec![0.0; self.heights.len()];
        for &point in &water.upstream {
            let steepest = self.downhill(&water.levels, point).max_by(|a, b| a.2.total_cmp(&b.2));
            let Some((below, distance, _)) = steepest else { continue };
            let point = point as usize;
            let is_dry = water.levels[point] == self.heights[point];
            let power = strength * self.softness[point] * water.catchments[point].sqrt() / distance;
            // A stream cuts down to the surface of a lake, and not to its bed.
            let base = water.levels[below] - losses[below] / self.areas[below];
            let depth = if is_dry { (self.heights[point] - base).max(0.0) * power / (1.0 + power) } else { 0.0 };
            self.lower(point, depth);
            losses[point] = depth * self.areas[point];
        }
        losses
    }

    fn settle(&mut self, water: &Water, mut loads: Vec<f64>, deposition: f64) {
        let own_losses = loads.clone();
        for &point in water.upstream.iter().rev() {
            let at = point as usize;
            if loads[at] == 0.0 {
                continue;
            }
            let from_above = (loads[at] - own_losses[at]).max(0.0);
            let lake_room =
                (water.levels[at] - own_losses[at] / self.areas[at] - self.heights[at]).max(0.0) * self.areas[at];
            let on_bed = from_above * self.areas[at] / water.catchments[at];
            let settled = (deposition * self.softness[at] * (on_bed + lake_room)).min(from_above);
            self.heights[at] += settled / self.areas[at];
            self.pass_down(&water.levels, point, loads[at] - settled, &mut loads);
        }
    }

    fn slide(&mut self, steepest: f64, is_backward: bool) {
        let count = self.heights.len();
        for at in (0..count).map(|at| if is_backward { count - 1 - at } else { at }) {
            for &(other, distance) in self.neighbours.get(at as u32) {
                let other = other as usize;
                let excess = self.heights[at] - self.heights[other] - steepest * f64::from(distance);
                if excess > 0.0 {
                    let levelling = excess / (self.areas[at].recip() + self.areas[other].recip());
                    let volume = 0.5 * levelling * self.softness[at].min(self.softness[other]);
                    self.heights[other] += volume / self.areas[other];
                    self.heights[at] -= volume / self.areas[at];
                    self.bedrock[at] = self.bedrock[at].min(self.heights[at]);
                }
            }
        }
    }

    fn lower(&mut self, point: usize, depth: f64) {
        self.heights[point] -= depth;
        self.bedrock[point] = self.bedrock[point].min(self.heights[point]);
    }
}

/// A whole number that sorts as the float does.
fn in_order(level: f64) -> i64 {
    let bits = level.to_bits() as i64;
    if bits < 0 { bits ^ i64::MAX } else { bits }
}
