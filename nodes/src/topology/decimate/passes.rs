//! Collapsing the cheapest edges first, in passes rather than from a heap.
//!
//! Each point keeps its best collapse. A pass works out those that are stale, across threads, and then makes the
//! cheapest share of them one by one. Most choices are only guessed from the quadric, since most guesses hold. Where
//! one fails its trial, or turns out dearer than the pass allows, all the point's edges are tried in the next pass.
//!
//! Guarantee: threads only read, so their number changes nothing.

use super::collapser::Collapser;
use super::surface::{Fan, Spoke};
use super::survey::{BATCH, Role};
use super::trial::{MOST_VALENCE, cost_of};
use nestwire_graph::{Result, Run};
use rayon::prelude::*;
use smallvec::SmallVec;

/// A pass considers at most one in this many of the choices. With fewer, it comes nearer to a heap, and is slower.
const WIDEST_PASS: usize = 3;
/// And at least one in this many, so that the last few collapses do not take a pass each.
const NARROWEST_PASS: usize = 32;
/// And none that costs this many times the median of them. So a corner waits while points in a plane are left.
const MOST_SPREAD: f32 = 2.0;
/// A trial may cost this much more than the dearest guess of its pass.
const LEEWAY: f32 = 1.05;
/// Costs that differ only in these last bits count as equal, and go in order of point, which is kinder to the cache.
const IGNORED_BITS: u32 = 20;

#[derive(Clone, Copy, PartialEq)]
enum State {
    ToGuess,
    ToTry,
    Guessed,
    /// It may have passed over a cheaper collapse, which any change nearby can open up.
    Tried,
    Gone,
}

#[derive(Clone, Copy)]
struct Choice {
    to: u32,
    /// Infinite if the point can go nowhere.
    cost: f32,
    state: State,
}

const NOWHERE: Choice = Choice { to: u32::MAX, cost: f32::INFINITY, state: State::Tried };

/// Collapses until there are no more than that many triangles, or none can go.
pub fn collapse_to(collapser: &mut Collapser, wanted: usize, run: &Run) -> Result<()> {
    let mut choices = vec![Choice { state: State::ToGuess, ..NOWHERE }; collapser.points.len()];
    let is_free = |&point: &u32| collapser.surface.valence(point) > 0 && collapser.points[point as usize].may_go();
    let mut free = Vec::from_iter((0..choices.len() as u32).filter(is_free));
    while collapser.surface.count > wanted {
        run.proceed()?;
        free.retain(|&point| choices[point as usize].state != State::Gone);
        choose_anew(collapser, &free, &mut choices);
        let needed = (collapser.surface.count - wanted).div_ceil(2);
        let Some((cheapest, dearest)) = cheapest(&free, &choices, needed) else { break };
        collapse_each(collapser, &cheapest, dearest * LEEWAY, wanted, &mut choices);
    }
    Ok(())
}

fn choose_anew(collapser: &Collapser, free: &[u32], choices: &mut [Choice]) {
    let is_stale = |&point: &u32| matches!(choices[point as usize].state, State::ToGuess | State::ToTry);
    let stale = Vec::from_iter(free.iter().copied().filter(is_stale));
    let choose = |fan: &mut Fan, &point: &u32| {
        if collapser.surface.valence(point) > MOST_VALENCE {
            return NOWHERE;
        }
        collapser.surface.gather(point, fan);
        let is_plain = collapser.points[point as usize].role == Role::Inner;
        if is_plain && choices[point as usize].state == State::ToGuess {
            guess(collapser, point, fan)
        } else {
            try_all(collapser, point, fan)
        }
    };
    let chosen: Vec<_> = stale.par_iter().with_min_len(BATCH).map_init(Fan::new, choose).collect();
    for (point, choice) in stale.into_iter().zip(chosen) {
        choices[point as usize] = choice;
    }
}

fn guess(collapser: &Collapser, point: u32, fan: &[Spoke]) -> Choice {
    let errors = fan.iter().map(|spoke| (collapser.least_error(point, spoke.next), spoke.next));
    let best = errors.reduce(|best, other| if other.0 < best.0 { other } else { best });
    best.map_or(NOWHERE, |(error, to)| Choice { to, cost: cost_of(error), state: State::Guessed })
}

fn try_all(collapser: &Collapser, point: u32, fan: &[Spoke]) -> Choice {
    let with_cost = |to: u32| (cost_of(collapser.least_error(point, to)), to);
    let mut targets = SmallVec::<[_; 16]>::from_iter(neighbours(collapser, point, fan).map(with_cost));
    targets.sort_unstable_by_key(|&(cost, to)| (cost.to_bits(), to));
    let mut best = NOWHERE;
    for (least_cost, to) in targets {
        if least_cost >= best.cost {
            break;
        }
        if let Ok(trial) = collapser.trial(point, to, fan)
            && trial.cost < best.cost
        {
            best = Choice { to, cost: trial.cost, state: State::Tried };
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

/// The points that a pass is to consider, in order, and the cost of the dearest.
fn cheapest(free: &[u32], choices: &[Choice], needed: usize) -> Option<(Vec<u32>, f32)> {
    let with_cost = free.iter().map(|&point| (choices[point as usize].cost, point));
    let key = |(cost, point): (f32, u32)| u64::from(cost.to_bits() >> IGNORED_BITS) << 32 | u64::from(point);
    let mut keys = Vec::from_iter(with_cost.filter(|(cost, _)| cost.is_finite()).map(key));
    if keys.is_empty() {
        return None;
    }
    let count = needed.clamp(keys.len().div_ceil(NARROWEST_PASS), keys.len().div_ceil(WIDEST_PASS));
    keys.select_nth_unstable(count - 1);
    keys.truncate(count);
    keys.sort_unstable();
    let mut points = Vec::from_iter(keys.into_iter().map(|key| key as u32));
    let median = choices[points[(count - 1) / 2] as usize].cost;
    points.retain(|&point| choices[point as usize].cost <= median * MOST_SPREAD);
    let dearest = points.iter().map(|&point| choices[point as usize].cost).fold(0.0, f32::max);
    Some((points, dearest))
}

fn collapse_each(collapser: &mut Collapser, points: &[u32], most_cost: f32, wanted: usize, choices: &mut [Choice]) {
    let mut fan = Fan::new();
    for &from in points {
        let Choice { to, state: State::Guessed | State::Tried, .. } = choices[from as usize] else { continue };
        collapser.surface.gather(from, &mut fan);
        let trial = match collapser.trial(from, to, &fan) {
            Ok(trial) if trial.cost <= most_cost => trial,
            _ => {
                choices[from as usize].state = State::ToTry;
                continue;
            }
        };
        collapser.collapse(from, to, &fan, trial);
        if collapser.surface.count <= wanted {
            return;
        }
        for neighbour in neighbours(collapser, from, &fan) {
            let choice = &mut choices[neighbour as usize];
            if choice.to == from || neighbour == to || choice.state == State::Tried {
                choice.state = State::ToGuess;
            }
        }
        choices[from as usize].state = State::Gone;
    }
}
