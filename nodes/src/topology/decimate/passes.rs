//! Collapsing the cheapest edges first, in passes rather than from a heap.
//!
//! Each point keeps its best collapse. A pass works out those that are stale, across threads, and then makes the
//! cheapest share of them one by one. Most choices are only guessed from the quadric, since most guesses hold. Where
//! one fails its trial, or turns out dearer than the pass allows, all the point's edges are tried in the next pass.
//!
//! Guarantee: threads only read, so their number changes nothing.

use super::collapser::Collapser;
use super::edge::Edge;
use super::surface::{Fan, Spoke};
use super::survey::{BATCH, Role};
use super::trial::MOST_VALENCE;
use nestwire_graph::{Result, Run};
use rayon::prelude::*;
use smallvec::SmallVec;

/// A pass considers at most one in this many of the choices. With fewer, it comes nearer to a heap, and is slower.
const WIDEST_PASS: usize = 3;
/// And at least one in this many, so that the last few collapses do not take a pass each.
const NARROWEST_PASS: usize = 32;
/// And none that is more than this many ranks above their median. So a corner waits while points in a plane are left.
const MOST_SPREAD: usize = 8;
/// A trial's error may be this much more than the worst guess of its pass.
const LEEWAY: f64 = 1.2;
/// Errors that differ only in these last bits have one *rank*, so two ranks up is twice the error.
const IGNORED_BITS: u32 = 51;
const RANKS: usize = 1 << (63 - IGNORED_BITS);

#[derive(Clone, Copy, PartialEq)]
enum State {
    ToGuess,
    ToTry,
    Guessed,
    /// It may have passed over a cheaper collapse, which any change nearby can open up.
    Tried,
    /// The point is gone, or is to stay.
    Done,
}

#[derive(Clone, Copy)]
struct Choice {
    to: u32,
    /// Infinite if the point can go nowhere.
    error: f64,
    state: State,
}

impl Choice {
    fn rank(&self) -> usize {
        (self.error.abs().to_bits() >> IGNORED_BITS) as usize
    }
}

const NOWHERE: Choice = Choice { to: u32::MAX, error: f64::INFINITY, state: State::Tried };
const DONE: Choice = Choice { state: State::Done, ..NOWHERE };

/// Collapses until there are no more than that many triangles, or none can go.
pub fn collapse_to(collapser: &mut Collapser, wanted: usize, run: &Run) -> Result<()> {
    let mut choices = vec![Choice { state: State::ToGuess, ..NOWHERE }; collapser.points.len()];
    let mut free = Vec::from_iter(0..choices.len() as u32);
    while collapser.surface.count > wanted {
        run.proceed()?;
        choose_anew(collapser, &mut choices);
        free.retain(|&point| choices[point as usize].state != State::Done);
        let needed = (collapser.surface.count - wanted).div_ceil(2);
        let Some((cheapest, worst)) = cheapest(&free, &choices, needed) else { break };
        collapse_each(collapser, &cheapest, worst * LEEWAY, wanted, &mut choices);
    }
    Ok(())
}

fn choose_anew(collapser: &Collapser, choices: &mut [Choice]) {
    choices.par_chunks_mut(BATCH).enumerate().for_each_init(Fan::new, |fan, (batch, choices)| {
        for (choice, point) in choices.iter_mut().zip((batch * BATCH) as u32..) {
            if matches!(choice.state, State::ToGuess | State::ToTry) {
                *choice = choose(collapser, point, choice.state, fan);
            }
        }
    });
}

fn choose(collapser: &Collapser, point: u32, state: State, fan: &mut Fan) -> Choice {
    let own = &collapser.points[point as usize];
    match collapser.surface.valence(point) {
        valence if valence == 0 || !own.may_go() => DONE,
        valence if valence > MOST_VALENCE => NOWHERE,
        _ if own.role == Role::Inner && state == State::ToGuess => guess(collapser, point),
        _ => try_all(collapser, point, fan),
    }
}

fn guess(collapser: &Collapser, point: u32) -> Choice {
    let choice = |to: u32| Choice { to, error: collapser.least_error(point, to), state: State::Guessed };
    let choices = collapser.surface.spokes(point).map(|spoke| choice(spoke.next));
    choices.min_by_key(|own| own.error.to_bits()).unwrap_or(NOWHERE)
}

fn try_all(collapser: &Collapser, point: u32, fan: &mut Fan) -> Choice {
    collapser.surface.gather(point, fan);
    let with_error = |to: u32| (collapser.least_error(point, to), to);
    let mut targets = SmallVec::<[_; 16]>::from_iter(neighbours(collapser, point, fan).map(with_error));
    targets.sort_unstable_by_key(|&(error, to)| (error.to_bits(), to));
    let mut best = NOWHERE;
    for (least_error, to) in targets {
        if least_error >= best.error {
            break;
        }
        // In the order that the collapse will find it in, or a tie could go the other way there, pass after pass.
        collapser.surface.gather(point, fan);
        if let Ok(trial) = collapser.trial(&Edge::new(collapser, point, to, fan))
            && trial.error < best.error
        {
            best = Choice { to, error: trial.error, state: State::Tried };
        }
    }
    best
}

/// Each once.
pub fn neighbours(collapser: &Collapser, point: u32, fan: &[Spoke]) -> impl Iterator<Item = u32> {
    let starts_fan = |spoke: &&Spoke| fan.iter().all(|other| other.next != spoke.previous);
    let is_open = !collapser.points[point as usize].is_enclosed;
    let first = if is_open { fan.iter().find(starts_fan) } else { None };
    fan.iter().map(|spoke| spoke.next).chain(first.map(|spoke| spoke.previous))
}

/// The points that a pass is to consider, and the worst error among them. They are picked by counting ranks, and stay in
/// their own order, which also settles ties in the last rank. Sorting them gives no better mesh.
fn cheapest(free: &[u32], choices: &[Choice], needed: usize) -> Option<(Vec<u32>, f64)> {
    let ranks = Vec::from_iter(free.iter().map(|&point| choices[point as usize].rank()));
    let up_to = cumulative_histogram(&ranks);
    let movable = up_to[NOWHERE.rank() - 1];
    if movable == 0 {
        return None;
    }
    let count = needed.clamp(movable.div_ceil(NARROWEST_PASS), movable.div_ceil(WIDEST_PASS));
    let rank_of_nth = |nth: usize| up_to.partition_point(|&own| own < nth);
    let last_rank = rank_of_nth(count).min(rank_of_nth(count.div_ceil(2)) + MOST_SPREAD);
    let mut left_for_last = count - last_rank.checked_sub(1).map_or(0, |rank| up_to[rank]);
    let mut points = Vec::with_capacity(count);
    for (&point, rank) in free.iter().zip(ranks).filter(|&(_, rank)| rank <= last_rank) {
        if rank < last_rank || left_for_last > 0 {
            left_for_last -= usize::from(rank == last_rank);
            points.push(point);
        }
    }
    let worst = points.iter().map(|&point| choices[point as usize].error).fold(0.0, f64::max);
    Some((points, worst))
}

/// For each rank, how many have that or a lower one.
fn cumulative_histogram(ranks: &[usize]) -> Vec<usize> {
    let mut counts = vec![0; RANKS];
    ranks.iter().for_each(|&rank| counts[rank] += 1);
    (1..RANKS).for_each(|rank| counts[rank] += counts[rank - 1]);
    counts
}

fn collapse_each(collapser: &mut Collapser, points: &[u32], most_error: f64, wanted: usize, choices: &mut [Choice]) {
    let mut fan = Fan::new();
    for &from in points {
        let Choice { to, state: State::Guessed | State::Tried, .. } = choices[from as usize] else { continue };
        collapser.surface.gather(from, &mut fan);
        let edge = Edge::new(collapser, from, to, &mut fan);
        match collapser.trial(&edge) {
            Ok(trial) if trial.error <= most_error => collapser.collapse(&edge, trial),
            _ => {
                choices[from as usize].state = State::ToTry;
                continue;
            }
        }
        if collapser.surface.count <= wanted {
            return;
        }
        for neighbour in neighbours(collapser, from, &fan) {
            let choice = &mut choices[neighbour as usize];
            let is_stale = (choice.to == from) | (neighbour == to) | (choice.state == State::Tried);
            choice.state = if is_stale { State::ToGuess } else { choice.state };
        }
        choices[from as usize] = DONE;
    }
}
