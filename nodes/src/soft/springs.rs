//! The springs of a body, as distance constraints of XPBD, solved by Gauss-Seidel with a warm start.
//!
//! Graph colouring puts them in blocks that share no particle, so that a block takes vector instructions and each tile
//! a thread. Stiffness is kept times the step squared, and damping times the step.
//!
//! Guarantee: the order of springs is fixed, so results have the same bits on any number of threads, with or without
//! vector instructions.

use super::body::Body;
use bytemuck::{Pod, Zeroable};
use glam::DVec3;
use multiversion::multiversion;
use std::array::from_fn;

/// A run of this many particles fits a core's cache, and its own springs need no other.
pub const TILE: usize = 1024;
const LANES: usize = 8;
/// The springs of a point with more than this many are solved one by one.
const LAST_COLOUR: u32 = 63;
/// One pass leaves a loaded chain too long. Starting from the last step's force mends that, but it lags, and so feeds
/// a swing. A spring bears all of it up to this much stiffness times mobility, summed over the springs at its ends.
const WARM_LOAD: f64 = 2.5;

/// The part of a particle that constraints touch.
#[repr(C, align(64))]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Particle {
    pub position: DVec3,
    /// Its inverse mass, times the square of its speed. It is zero if it follows the input.
    pub mobility: f64,
    /// What its springs will move it by in the next step, as far as this one tells, over its mobility.
    pub carried: DVec3,
    pub padding: f64,
}

/// Stiff constraints that are solved in one order push a body around for ever. There and back, they do not.
#[derive(Clone, Copy, PartialEq)]
pub enum Pass {
    Only,
    There,
    Back,
}

/// Whether a constraint swings by more than a radian in a step, and so needs to be solved there and back.
pub fn is_stiff(stiffness: f64, mobility: f64) -> bool {
    stiffness * mobility > 1.0
}

/// From 0 for slack toward 1 for rigid, in N/m.
pub fn stiffness(share: f64) -> f64 {
    100.0 * share / (1.0 - share).max(1e-9)
}

#[derive(Clone, Copy)]
struct Spring {
    pull: f64,
    push: f64,
    damping: f64,
    rest: f64,
    creep: f64,
}

/// Springs that share no particle. A lane that is not used has no stiffness.
#[derive(Default)]
pub struct Block {
    /// Counted from the start of its tile.
    ends: [[u32; 2]; LANES],
    /// While stretched, and while compressed.
    stiffness: [[f32; LANES]; 2],
    damping: [f32; LANES],
    /// The share of its force that the next step starts with.
    warmth: [f32; LANES],
}

/// The lengths at rest, the lengths after the last step, and the impulses carried over from that.
pub type BlockState = [[f64; LANES]; 3];

#[derive(Default)]
pub struct Springs {
    /// Those within each tile, and last those between tiles.
    pub groups: Vec<Vec<Block>>,
    pub at_rest: Vec<BlockState>,
    pub are_stiff: bool,
    /// The block, the lane and the rate of each spring that creeps.
    plastic: Vec<(usize, usize, f64)>,
}

/// Gives each item a colour, within which none share a particle. In any other order, light and stiff cloth blows up.
pub fn coloured<T, const N: usize>(
    items: impl Iterator<Item = ([u32; N], T)>,
    particles: usize,
) -> Vec<(u32, [u32; N], T)> {
    let mut taken = vec![0u64; particles];
    let mut coloured = Vec::new();
    for (ends, item) in items {
        let colour = ends.iter().fold(0, |all, &end| all | taken[end as usize]).trailing_ones().min(LAST_COLOUR);
        for end in ends {
            taken[end as usize] |= 1 << colour;
        }
        coloured.push((colour, ends, item));
    }
    coloured.sort_by_key(|(colour, ..)| *colour);
    coloured
}

fn mobility_of(ends: [u32; 2], mobility: &[f64]) -> f64 {
    mobility[ends[0] as usize] + mobility[ends[1] as usize]
}

impl Spring {
    /// `None` for one that is slack, or whose ends cannot move.
    fn new(body: &Body, ends: [u32; 2], is_diagonal: bool, mobility: f64, step: f64) -> Option<Self> {
        let blend = body.mean(&ends)?;
        let both_ways = if is_diagonal {
            [blend.stiff_quads * stiffness(blend.shear); 2]
        } else {
            [blend.pull, blend.push].map(stiffness)
        };
        if both_ways == [0.0; 2] || mobility <= 0.0 {
            return None;
        }
        let [pull, push] = both_ways.map(|own| own * step * step);
        Some(Self {
            pull,
            push,
            damping: (2.0 * blend.damp.min(1e6) * (pull.max(push) / mobility).sqrt()).min(1e30),
            rest: body.length_at_rest(ends) * blend.length,
            creep: blend.plastic * blend.speed,
        })
    }
}

/// A spring with its colour and its ends.
type Coloured = (u32, [u32; 2], Spring);

/// For each particle, the stiffness of all its springs times its mobility.
fn loads(springs: &[Coloured], mobility: &[f64]) -> Vec<f64> {
    let mut loads = vec![0.0; mobility.len()];
    for (_, ends, spring) in springs {
        for end in ends.map(|end| end as usize) {
            // Damping bears the lag better than stiffness does, but left out altogether it can blow up.
            loads[end] += (spring.pull.max(spring.push) + spring.damping / 4.0) * mobility[end];
        }
    }
    loads
}

impl Springs {
    pub fn new(body: &Body, mobility: &[f64], step: f64) -> Self {
        let pairs = body.edges.iter().map(|&ends| (ends, false)).chain(body.diagonals.iter().map(|&ends| (ends, true)));
        let acting = pairs.filter_map(|(ends, is_diagonal)| {
            Some((ends, Spring::new(body, ends, is_diagonal, mobility_of(ends, mobility), step)?))
        });
        let tiles = body.rest.len().div_ceil(TILE);
        let group_of = |ends: [u32; 2]| {
            let [first, second] = ends.map(|end| end as usize / TILE);
            if first == second { first } else { tiles }
        };
        let mut all = coloured(acting, body.rest.len());
        all.sort_by_key(|(_, ends, _)| group_of(*ends));
        let loads = loads(&all, mobility);

        let mut springs = Self::default();
        springs.groups.resize_with(tiles + 1, Vec::new);
        springs.are_stiff =
            all.iter().any(|(_, ends, spring)| is_stiff(spring.pull.max(spring.push), mobility_of(*ends, mobility)));
        let can_share_a_block = |(colour, ends, _): &Coloured, (other_colour, other_ends, _): &Coloured| {
            colour == other_colour && *colour != LAST_COLOUR && group_of(*ends) == group_of(*other_ends)
        };
        for lanes in all.chunk_by(can_share_a_block).flat_map(|alike| alike.chunks(LANES)) {
            let (_, ends, _) = lanes[0];
            springs.add_block(group_of(ends), lanes, body, &loads);
        }
        springs
    }

    fn add_block(&mut self, group: usize, lanes: &[Coloured], body: &Body, loads: &[f64]) {
        let is_within_a_tile = group + 1 < self.groups.len();
        let mut block = Block::default();
        let mut rest_lengths = [0.0; LANES];
        let mut lengths = [0.0; LANES];
        for (lane, &(_, ends, Spring { pull, push, damping, rest, creep })) in lanes.iter().enumerate() {
            block.ends[lane] = if is_within_a_tile { ends.map(|end| end % TILE as u32) } else { ends };
            block.stiffness[0][lane] = pull as f32;
            block.stiffness[1][lane] = push as f32;
            block.damping[lane] = damping as f32;
            block.warmth[lane] = (WARM_LOAD / (loads[ends[0] as usize] + loads[ends[1] as usize])).min(1.0) as f32;
            rest_lengths[lane] = rest;
            lengths[lane] = body.length_at_rest(ends);
            if creep > 0.0 {
                self.plastic.push((self.at_rest.len(), lane, creep));
            }
        }
        self.groups[group].push(block);
        self.at_rest.push([rest_lengths, lengths, [0.0; LANES]]);
    }

    /// The states of each tile's springs, and of those between tiles.
    pub fn split<'a>(&self, mut states: &'a mut [BlockState]) -> (Vec<&'a mut [BlockState]>, &'a mut [BlockState]) {
        let tiles = &self.groups[..self.groups.len() - 1];
        (tiles.iter().filter_map(|blocks| states.split_off_mut(..blocks.len())).collect(), states)
    }

    pub fn creep(&self, states: &mut [BlockState], seconds: f64) {
        for &(block, lane, rate) in &self.plastic {
            let [rest, length, _] = &mut states[block];
            rest[lane] += (length[lane] - rest[lane]) * -(-rate * seconds).exp_m1();
        }
    }
}

#[multiversion(targets("x86_64+avx2"))]
pub fn solve(blocks: &[Block], states: &mut [BlockState], particles: &mut [Particle], pass: Pass) {
    solve_plainly(blocks, states, particles, pass);
}

#[inline(always)]
fn solve_plainly(blocks: &[Block], states: &mut [BlockState], particles: &mut [Particle], pass: Pass) {
    let all = blocks.iter().zip(states);
    match pass {
        Pass::Only => solve_in_turn::<true>(all, particles),
        Pass::There => solve_in_turn::<false>(all, particles),
        Pass::Back => solve_in_turn::<true>(all.rev(), particles),
    }
}

/// A particle is two vectors here: its position with its mobility, and what it carries.
#[inline(always)]
fn solve_in_turn<'a, const ENDS_STEP: bool>(
    blocks: impl Iterator<Item = (&'a Block, &'a mut BlockState)>,
    particles: &mut [Particle],
) {
    let particles: &mut [[[f64; 4]; 2]] = bytemuck::cast_slice_mut(particles);
    for (block, [rest, last, carried]) in blocks {
        let mut along = [[0.0; 4]; LANES];
        let mut pushes = [0.0; LANES];
        let mut carries = [0.0; LANES];
        for (along, &[a, b]) in along.iter_mut().zip(&block.ends) {
            let a = particles[a as usize][0];
            let b = particles[b as usize][0];
            *along = from_fn(|at| a[at] + b[at] * [-1.0, -1.0, -1.0, 1.0][at]);
        }
        for lane in 0..LANES {
            let [x, y, z, mobility] = along[lane];
            let length = (x * x + y * y + z * z + 1e-200).sqrt();
            // Without its own impulse, or a spring that has just pulled itself short would count as pushed.
            let is_pushed = length - carried[lane] * mobility < rest[lane];
            let [pull, push] = [0, 1].map(|way| f64::from(block.stiffness[way][lane]));
            let stiffness = if is_pushed { push } else { pull };
            let damping = f64::from(block.damping[lane]);
            let wanted = -(stiffness * (length - rest[lane]) + damping * (length - last[lane])) - carried[lane];
            // One division serves the impulse and the direction.
            let resistance = (stiffness + damping) * mobility + 1.0;
            let both = 1.0 / (resistance * length);
            let impulse = wanted * length * both;
            pushes[lane] = wanted * both;
            carried[lane] += impulse;
            if ENDS_STEP {
                last[lane] = length + impulse * mobility;
                carried[lane] *= f64::from(block.warmth[lane]);
                carries[lane] = carried[lane] * resistance * both;
            }
        }
        for lane in 0..LANES {
            let way: [f64; 4] = from_fn(|at| along[lane][at] * [1.0, 1.0, 1.0, 0.0][at]);
            let push: [f64; 4] = from_fn(|at| way[at] * pushes[lane]);
            let carry: [f64; 4] = from_fn(|at| way[at] * carries[lane]);
            let [own, kept] = &mut particles[block.ends[lane][0] as usize];
            *own = from_fn(|at| own[at] + push[at] * own[3]);
            *kept = from_fn(|at| kept[at] + carry[at]);
            let [own, kept] = &mut particles[block.ends[lane][1] as usize];
            *own = from_fn(|at| own[at] - push[at] * own[3]);
            *kept = from_fn(|at| kept[at] - carry[at]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::chance;

    #[test]
    fn the_vector_path_gives_the_bits_of_the_plain_one() {
        let random = |index: usize, purpose: u32| chance(1, index as u32, purpose);
        let [pull, push, damping, warmth] = [0, 1, 2, 3].map(|purpose| from_fn(|lane| random(lane, purpose)));
        let blocks =
            [Block { ends: from_fn(|lane| [lane as u32, 15 - lane as u32]), stiffness: [pull, push], damping, warmth }];
        let start: [Particle; 16] = bytemuck::cast(from_fn::<f64, 128, _>(|at| random(at, 4).into()));
        let [vector, plain] = [solve, solve_plainly].map(|solve| {
            let mut particles = start;
            let mut states = [[[0.6; LANES]; 3]];
            for pass in [Pass::Only, Pass::There, Pass::Back] {
                solve(&blocks, &mut states, &mut particles, pass);
            }
            (particles.map(|own| (own.position, own.carried)), states)
        });
        assert!(vector == plain && vector.0[0].0 != start[0].position);
    }
}
