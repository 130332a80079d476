//! What holds a body together: terms of an elastic energy, each over a few nodes.
//!
//! A term gives its forces for an explicit step, a bound on its stiffness that says how short such a step must be, and
//! its Hessian for an implicit one. Guarantee: no term changes a body's momentum or its spin, and forces are summed in
//! the same order on any number of threads.

mod cell;
mod link;
mod shear;

pub use cell::{Cell, Solid};
pub use link::{Link, Spring};
pub use shear::Shear;

use super::integrate::Equations;
use super::model::{Model, Motion};
use glam::DVec3;
use multiversion::multiversion;
use rayon::prelude::*;
use std::ops::Range;

/// A thread is worth waking for this many nanoseconds of forces.
const COST_OF_A_SHARE: f64 = 40_000.0;
const MOST_SHARES: usize = 8;
/// So many terms are measured, then solved, then applied, which keeps their square roots from waiting on each other.
const LANES: usize = 32;
/// In rad/s. Ticks cannot show a swing nearly this quick, so it would only buzz.
const BUZZ: f64 = 1000.0;
/// The share of critical damping that such a swing has at least.
const BUZZ_DAMPING: f64 = 0.1;

/// The share of critical damping for a term that swings at that rate by itself.
fn damping_ratio(given: f64, swing: f64) -> f64 {
    given.clamp(BUZZ_DAMPING * (swing / BUZZ).powi(2).min(1.0), 100.0)
}

/// On one node, a spring and a damper to the ground that are at least as strong as all its terms together.
#[derive(Clone, Copy, Default)]
pub struct Bound {
    pub stiffness: f64,
    pub damping: f64,
}

impl Bound {
    fn add(&mut self, other: Self, times: f64) {
        self.stiffness += other.stiffness * times;
        self.damping += other.damping * times;
    }

    /// Of a spring on a weighted sum of nodes, none of which is carried.
    pub fn spread(self, stencil: &[(u32, f64)], model: &Model, bounds: &mut [Self]) {
        let mobile = stencil.iter().filter(|&&(node, _)| model.nodes[node as usize].mobility > 0.0);
        let total: f64 = mobile.map(|(_, weight)| weight.abs()).sum();
        for &(node, weight) in stencil {
            bounds[node as usize].add(self, weight.abs() * total);
        }
    }
}

/// How far a step of Newton's method has missed what it foresaw, as strains.
#[derive(Clone, Copy, Default)]
pub struct Miss {
    pub worst: f64,
    pub squares: f64,
    pub count: f64,
}

impl Miss {
    pub fn mean(&self) -> f64 {
        (self.squares / self.count.max(1.0)).sqrt()
    }
}

pub trait Term: Sized + Send + Sync + 'static {
    /// The nanoseconds that its forces take, roughly. It chooses the integrator, so it is fixed and not measured.
    const COST: f64;

    fn nodes(&self) -> &[u32];

    /// What it carries from one tick to the next.
    fn memory(&mut self) -> &mut [f64];

    /// Of several at once, so that it can use vector instructions.
    fn add_forces(terms: &mut [Self], motions: &[Motion], forces: &mut [DVec3]);

    fn add_bounds(&self, model: &Model, bounds: &mut [Bound]);

    /// Adds its forces and its Hessian.
    fn linearise(&mut self, motions: &[Motion], equations: &mut Equations);

    /// Takes note of the stress that these corrections foresee. Returns the strain by which they miss it.
    fn follow(&mut self, motions: &[Motion], corrections: &[DVec3]) -> f64;

    /// Lets its shape at rest give way for that many seconds.
    fn creep(&mut self, _motions: &[Motion], _seconds: f64) {}
}

/// Terms of one type, so that a call is dispatched once for all of them.
trait Terms: Send + Sync {
    fn for_each_nodes(&self, visit: &mut dyn FnMut(&[u32]));
    fn save(&mut self, state: &mut Vec<f64>);
    fn load(&mut self, state: &mut &[f64]);
    fn add_forces(&mut self, motions: &[Motion], forces: &mut [DVec3]);
    fn add_bounds(&self, model: &Model, bounds: &mut [Bound]);
    fn linearise(&mut self, motions: &[Motion], equations: &mut Equations);
    fn follow(&mut self, motions: &[Motion], corrections: &[DVec3], miss: &mut Miss);
    fn creep(&mut self, motions: &[Motion], seconds: f64);
}

#[multiversion(targets("x86_64+avx2"))]
fn add_forces_quickly<T: Term>(terms: &mut [T], motions: &[Motion], forces: &mut [DVec3]) {
    T::add_forces(terms, motions, forces);
}

impl<T: Term> Terms for Vec<T> {
    fn for_each_nodes(&self, visit: &mut dyn FnMut(&[u32])) {
        self.iter().for_each(|term| visit(term.nodes()));
    }

    fn save(&mut self, state: &mut Vec<f64>) {
        self.iter_mut().for_each(|term| state.extend_from_slice(term.memory()));
    }

    fn load(&mut self, state: &mut &[f64]) {
        for memory in self.iter_mut().map(Term::memory) {
            let (own, rest) = state.split_at(memory.len());
            memory.copy_from_slice(own);
            *state = rest;
        }
    }

    fn add_forces(&mut self, motions: &[Motion], forces: &mut [DVec3]) {
        add_forces_quickly(self, motions, forces);
    }

    fn add_bounds(&self, model: &Model, bounds: &mut [Bound]) {
        self.iter().for_each(|term| term.add_bounds(model, bounds));
    }

    fn linearise(&mut self, motions: &[Motion], equations: &mut Equations) {
        self.iter_mut().for_each(|term| term.linearise(motions, equations));
    }

    fn follow(&mut self, motions: &[Motion], corrections: &[DVec3], miss: &mut Miss) {
        for term in self {
            let strain = term.follow(motions, corrections);
            miss.worst = miss.worst.max(strain);
            miss.squares += strain * strain;
            miss.count += 1.0;
        }
    }

    fn creep(&mut self, motions: &[Motion], seconds: f64) {
        self.iter_mut().for_each(|term| term.creep(motions, seconds));
    }
}

/// All terms of a body, while they are gathered.
#[derive(Default)]
pub struct TermLists {
    pub pairs: Vec<Link<2>>,
    pub triples: Vec<Link<3>>,
    pub quadruples: Vec<Link<4>>,
    pub shears: Vec<Shear>,
    pub cells: Vec<Cell>,
}

/// The terms that one thread takes, with forces of its own.
#[derive(Default)]
struct Share {
    lists: Vec<Box<dyn Terms>>,
    /// The nodes that they touch lie within this.
    span: Range<usize>,
    forces: Vec<DVec3>,
}

pub struct Elastic {
    shares: Vec<Share>,
    /// The nanoseconds that all forces take, roughly.
    pub cost: f64,
}

fn cost_of<T: Term>(terms: &[T]) -> f64 {
    terms.len() as f64 * T::COST
}

fn deal<T: Term>(mut terms: Vec<T>, shares: &mut [Share]) {
    terms.sort_by_key(|term| term.nodes().iter().min().copied());
    let each = terms.len().div_ceil(shares.len());
    let mut terms = terms.into_iter();
    for share in shares {
        let own = Vec::from_iter(terms.by_ref().take(each));
        for node in own.iter().flat_map(Term::nodes).map(|&node| node as usize) {
            let start = if share.span.is_empty() { node } else { share.span.start.min(node) };
            share.span = start..share.span.end.max(node + 1);
        }
        share.lists.push(Box::new(own));
    }
}

impl Elastic {
    pub fn new(TermLists { pairs, triples, quadruples, shears, cells }: TermLists) -> Self {
        let cost = cost_of(&pairs) + cost_of(&triples) + cost_of(&quadruples) + cost_of(&shears) + cost_of(&cells);
        let count = 1 << ((cost / COST_OF_A_SHARE) as usize).clamp(1, MOST_SHARES).ilog2();
        let mut shares = Vec::from_iter((0..count).map(|_| Share::default()));
        deal(pairs, &mut shares);
        deal(triples, &mut shares);
        deal(quadruples, &mut shares);
        deal(shears, &mut shares);
        deal(cells, &mut shares);
        for share in &mut shares {
            share.forces = vec![DVec3::ZERO; share.span.end];
        }
        Self { shares, cost }
    }

    pub fn takes_threads(&self) -> bool {
        self.shares.len() > 1
    }

    fn lists(&mut self) -> impl Iterator<Item = &mut Box<dyn Terms>> {
        self.shares.iter_mut().flat_map(|share| &mut share.lists)
    }

    pub fn for_each_nodes(&self, mut visit: impl FnMut(&[u32])) {
        self.shares.iter().flat_map(|share| &share.lists).for_each(|list| list.for_each_nodes(&mut visit));
    }

    pub fn save(&mut self) -> Vec<f64> {
        let mut state = Vec::new();
        self.lists().for_each(|list| list.save(&mut state));
        state
    }

    pub fn load(&mut self, mut state: &[f64]) {
        self.lists().for_each(|list| list.load(&mut state));
    }

    /// Keeps them for `add_found`.
    pub fn find_forces(&mut self, motions: &[Motion]) {
        self.shares.par_iter_mut().for_each(|share| {
            share.forces[share.span.clone()].fill(DVec3::ZERO);
            share.lists.iter_mut().for_each(|list| list.add_forces(motions, &mut share.forces));
        });
    }

    /// Those on a run of nodes that begins with that one.
    #[inline]
    pub fn add_found(&self, first: usize, forces: &mut [DVec3]) {
        for share in &self.shares {
            for node in share.span.start.max(first)..share.span.end.min(first + forces.len()) {
                forces[node - first] += share.forces[node];
            }
        }
    }

    pub fn add_bounds(&self, model: &Model, bounds: &mut [Bound]) {
        self.shares.iter().flat_map(|share| &share.lists).for_each(|list| list.add_bounds(model, bounds));
    }

    pub fn linearise(&mut self, motions: &[Motion], equations: &mut Equations) {
        self.lists().for_each(|list| list.linearise(motions, equations));
    }

    pub fn follow(&mut self, motions: &[Motion], corrections: &[DVec3]) -> Miss {
        let mut miss = Miss::default();
        self.lists().for_each(|list| list.follow(motions, corrections, &mut miss));
        miss
    }

    pub fn creep(&mut self, motions: &[Motion], seconds: f64) {
        self.lists().for_each(|list| list.creep(motions, seconds));
    }
}
