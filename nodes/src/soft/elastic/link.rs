//! A spring on the length of a weighted sum of nodes. Two nodes make an edge, and more a thread or a bend.
//!
//! The weights sum to zero, so the sum is a way that turns with the body. Newton's method carries the tension as an
//! unknown of its own (Tournier and others, 2015): taken from the length, a stiff spring's would be mostly error.

use super::{Bound, LANES, Term, damping_ratio};
use crate::soft::integrate::{Equations, outer};
use crate::soft::model::{Model, Motion};
use glam::{DMat3, DVec3};

/// A spring that is stiffer one way takes that stiffness from this strain on, or once it bears a load that way.
const TAUT: f64 = 1e-5;
/// A stiffness too small to matter, so that a tension's sign still says which way it is loaded.
const TOKEN: f64 = 1e-100;
/// A link that is this firm and is compressed by this strain is about to buckle.
const RIGID: f64 = 0.999;
const FORCED: f64 = 0.02;
/// In radians.
const FLAT: f64 = 0.01;

/// What a material asks of a link.
#[derive(Clone, Copy)]
pub struct Spring {
    /// While it is longer than at rest, and while it is shorter.
    pub pull: f64,
    pub push: f64,
    /// As a share of critical.
    pub damp: f64,
    /// Multiplies its length at rest.
    pub length: f64,
    /// The rate at which its length at rest gives way, for each second.
    pub creep: f64,
    /// The change of its length that is a strain of 1.
    pub unit: f64,
}

pub struct Link<const N: usize> {
    nodes: [u32; N],
    weights: [f32; N],
    pull: f32,
    push: f32,
    damping: f32,
    creep: f32,
    /// The strain for each change of its length, or less if it is too soft for a miss to matter.
    strictness: f32,
    unit: f32,
    memory: Memory,
}

#[repr(C)]
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
struct Memory {
    /// Its length at rest.
    rest: f64,
    /// As Newton's method last foresaw it.
    tension: f64,
}

impl<const N: usize> Link<N> {
    /// `None` for one that is slack, or whose nodes cannot move. The weights of two nodes are -1 and 1.
    pub fn new(stencil: [(u32, f64); N], spring: Spring, model: &Model) -> Option<Self> {
        let mobility = model.mobility_of(&stencil);
        let Spring { pull, push, .. } = spring;
        let swing = (pull.max(push) * mobility).sqrt();
        if swing == 0.0 {
            return None;
        }
        let mut link = Self {
            nodes: stencil.map(|(node, _)| node),
            weights: stencil.map(|(_, weight)| weight as f32),
            pull: pull as f32,
            push: push as f32,
            damping: (2.0 * damping_ratio(spring.damp, swing) * swing / mobility) as f32,
            creep: spring.creep as f32,
            strictness: (Model::firmness(swing) / spring.unit) as f32,
            unit: spring.unit as f32,
            memory: Memory::default(),
        };
        let length = link.sum(|node| model.rest[node]).length();
        let rest = length * spring.length;
        link.memory = Memory { rest, tension: (length - rest) * TOKEN };
        Some(link)
    }

    /// Measured from the first node, so that rounded weights still sum to zero.
    #[inline(always)]
    fn sum(&self, of: impl Fn(usize) -> DVec3) -> DVec3 {
        let origin = of(self.nodes[0] as usize);
        let mut sum = (of(self.nodes[1] as usize) - origin) * self.weight(1);
        for at in 2..N {
            sum += (of(self.nodes[at] as usize) - origin) * self.weight(at);
        }
        sum
    }

    #[inline(always)]
    fn sum_of_motions(&self, motions: &[Motion]) -> Motion {
        Motion { position: self.sum(|node| motions[node].position), velocity: self.sum(|node| motions[node].velocity) }
    }

    #[inline(always)]
    fn weight(&self, at: usize) -> f64 {
        match at {
            0 => (2..N).fold(-self.weight_of_other(1), |sum, at| sum - self.weight_of_other(at)),
            _ => self.weight_of_other(at),
        }
    }

    /// That of an edge is known when it is compiled.
    #[inline(always)]
    fn weight_of_other(&self, at: usize) -> f64 {
        if N == 2 { 1.0 } else { self.weights[at].into() }
    }

    fn stencil(&self) -> [(u32, f64); N] {
        std::array::from_fn(|at| (self.nodes[at], self.weight(at)))
    }

    /// Such a bend has no direction to speak of, and is as stiff in all.
    fn is_flat(&self) -> bool {
        self.memory.rest < FLAT * f64::from(self.unit)
    }

    /// Its direction and its length.
    #[inline(always)]
    fn measure(&self, motions: &[Motion]) -> (DVec3, f64) {
        let way = self.sum(|node| motions[node].position);
        let length = (way.length_squared() + 1e-200).sqrt();
        (way * length.recip(), length)
    }

    /// The stiffness that Newton's method counts with at that extension.
    fn active_stiffness(&self, extension: f64) -> f64 {
        let stiff_way = if self.pull >= self.push { 1.0 } else { -1.0 };
        let is_taut = stiff_way * self.memory.tension >= 0.0 || stiff_way * extension > TAUT * f64::from(self.unit);
        if is_taut { self.pull.max(self.push) } else { self.pull.min(self.push) }.into()
    }
}

impl<const N: usize> Term for Link<N> {
    const COST: f64 = 3.0 * N as f64;

    fn nodes(&self) -> &[u32] {
        &self.nodes
    }

    fn memory(&mut self) -> &mut [f64] {
        bytemuck::cast_slice_mut(std::slice::from_mut(&mut self.memory))
    }

    #[inline(always)]
    fn add_forces(links: &mut [Self], motions: &[Motion], forces: &mut [DVec3]) {
        let mut ways = [DVec3::ZERO; LANES];
        let [mut squares, mut rates, mut rests, mut pulls, mut pushes, mut shares] = [[1.0; LANES]; 6];
        for links in links.chunks(LANES) {
            for (link, lane) in links.iter().zip(0..LANES) {
                let Motion { position: way, velocity } = link.sum_of_motions(motions);
                ways[lane] = way;
                squares[lane] = way.length_squared();
                rates[lane] = way.dot(velocity) * f64::from(link.damping);
                rests[lane] = link.memory.rest;
                pulls[lane] = link.pull.into();
                pushes[lane] = link.push.into();
            }
            for lane in 0..LANES {
                let length = (squares[lane] + 1e-200).sqrt();
                let inverse = length.recip();
                let stiffness = if length > rests[lane] { pulls[lane] } else { pushes[lane] };
                shares[lane] = (stiffness * (length - rests[lane]) + rates[lane] * inverse) * inverse;
            }
            for (link, lane) in links.iter().zip(0..LANES) {
                let force = ways[lane] * shares[lane];
                for at in 0..N {
                    forces[link.nodes[at] as usize] -= force * link.weight(at);
                }
            }
        }
    }

    fn add_bounds(&self, model: &Model, bounds: &mut [Bound]) {
        let own = Bound { stiffness: self.pull.max(self.push).into(), damping: self.damping.into() };
        own.spread(&model.expand(self.stencil()), model, bounds);
    }

    fn linearise(&mut self, motions: &[Motion], equations: &mut Equations) {
        let (direction, length) = self.measure(motions);
        let Memory { rest, tension } = self.memory;
        let stiffness = self.active_stiffness(length - rest);
        let damping = f64::from(self.damping);
        let drag = damping * direction.dot(self.sum(|node| motions[node].velocity));
        let along = stiffness + damping / equations.step;
        let across = if self.is_flat() { along } else { (tension.abs() / length).min(along) };
        let across = across + (along - across) * equations.caution;
        let block = outer(direction, direction) * (along - across) + DMat3::IDENTITY * across;
        equations.add_spring(&self.stencil(), -direction * (stiffness * (length - rest) + drag), block);
    }

    fn follow(&mut self, motions: &[Motion], corrections: &[DVec3]) -> f64 {
        let (direction, length) = self.measure(motions);
        let rest = self.memory.rest;
        let stiffness = self.active_stiffness(length - rest);
        let change = self.sum(|node| corrections[node]);
        let foreseen = length + direction.dot(change) - rest;
        let extension = (direction * length + change).length() - rest;
        self.memory.tension = stiffness.max(TOKEN) * foreseen;
        if self.is_flat() {
            return 0.0;
        }
        let true_stiffness = |extension: f64| f64::from(if extension > 0.0 { self.pull } else { self.push });
        let is_forced = foreseen < -FORCED * f64::from(self.unit)
            && self.push >= self.pull
            && f64::from(self.strictness * self.unit) > RIGID;
        let miss = if true_stiffness(extension) > stiffness {
            extension
        } else if true_stiffness(foreseen) < stiffness && true_stiffness(length - rest) < stiffness {
            // It was taken for taut, and kept from going slack.
            length - rest
        } else if is_forced {
            // Its Hessian holds it back from buckling, so it is not there until it has stopped turning.
            change.reject_from_normalized(direction).length()
        } else {
            extension - foreseen
        };
        miss.abs() * f64::from(self.strictness)
    }

    fn creep(&mut self, motions: &[Motion], seconds: f64) {
        if self.creep > 0.0 {
            let (_, length) = self.measure(motions);
            self.memory.rest += (length - self.memory.rest) * -(-f64::from(self.creep) * seconds).exp_m1();
        }
    }
}
