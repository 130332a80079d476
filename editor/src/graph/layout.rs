//! Automatic layout. Each card stands in the column left of its parent, so wires run left to right and nesting wires
//! never cross.
//!
//! Cards without a position of their own form trees. Each tree is laid out as a block, which goes beside a fixed card
//! that it is wired to, or else is packed in rows under the rest.

use super::card::Card;
use crate::session::canvas::{COLUMN, WIDTH};
use egui::{Pos2, Rect, Vec2, pos2, vec2};

const GAP: f32 = 28.0;
/// Width over height of the area that separate trees are packed into.
const ASPECT: f32 = 2.4;
/// Beyond this many comparisons, newcomers go under the rest instead of beside their neighbours.
const MAX_COMPARISONS: usize = 2_000_000;

/// A tree of cards that have no position of their own.
struct Block {
    cards: Vec<usize>,
    bounds: Rect,
}

/// Leaves each card with a `fixed` position there, and finds room for the others.
pub fn lay_out(cards: &mut [Card], parents: &[Option<usize>], fixed: &[Option<Pos2>]) {
    let mut children = vec![Vec::new(); cards.len()];
    for (index, parent) in parents.iter().enumerate() {
        if let Some(parent) = *parent {
            children[parent].push(index);
        }
        if let Some(position) = fixed[index] {
            cards[index].move_to(position);
        }
    }
    let mut taken =
        Vec::from_iter((0..cards.len()).filter(|&index| fixed[index].is_some()).map(|index| cards[index].rect));
    let tops = (0..cards.len())
        .filter(|&index| fixed[index].is_none() && parents[index].is_none_or(|parent| fixed[parent].is_some()));
    let blocks = Vec::from_iter(tops.map(|top| arrange_tree(cards, top, &children, fixed)));

    let mut loose = Vec::new();
    let mut comparisons = 0;
    for block in blocks {
        let wanted = match beside_fixed_neighbour(cards, block.cards[0], parents, &children, fixed) {
            Some(wanted) if comparisons < MAX_COMPARISONS => wanted,
            _ => {
                loose.push(block);
                continue;
            }
        };
        let room = first_free_below(block.bounds.translate(wanted.to_vec2()), &taken, &mut comparisons);
        shift(cards, &block, room.min - block.bounds.min);
        taken.extend(block.cards.iter().map(|&index| cards[index].rect));
    }
    let start =
        taken.into_iter().reduce(Rect::union).map_or(Pos2::ZERO, |rest| rest.right_bottom() + vec2(0.0, 2.0 * GAP));
    // A group of materials or numbers goes left of the objects that read it.
    loose.sort_by_cached_key(|block| {
        2 * block.cards.iter().filter(|&&index| cards[index].is_value).count() > block.cards.len()
    });
    pack(cards, &loose, start);
}

/// Right of the card's fixed children, or else left of its parent.
fn beside_fixed_neighbour(
    cards: &[Card],
    card: usize,
    parents: &[Option<usize>],
    children: &[Vec<usize>],
    fixed: &[Option<Pos2>],
) -> Option<Pos2> {
    let fixed_children = children[card].iter().filter(|&&child| fixed[child].is_some());
    match fixed_children.map(|&child| cards[child].rect).reduce(Rect::union) {
        Some(held) => Some(pos2(held.right() - WIDTH + COLUMN, held.top())),
        None => parents[card].map(|parent| cards[parent].rect.min - vec2(COLUMN, 0.0)),
    }
}

/// Moves a rectangle down until it touches none that is taken, or until that has cost far too much.
fn first_free_below(mut room: Rect, taken: &[Rect], comparisons: &mut usize) -> Rect {
    while let Some(obstacle) = taken.iter().find(|obstacle| obstacle.expand(GAP / 2.0).intersects(room)) {
        room = room.translate(vec2(0.0, (obstacle.bottom() + GAP - room.top()).max(GAP / 2.0)));
        *comparisons += taken.len();
        if *comparisons > 2 * MAX_COMPARISONS {
            break;
        }
    }
    room
}

/// Lays a tree out with its top at the origin. Each card is level with its first child.
fn arrange_tree(cards: &mut [Card], top: usize, children: &[Vec<usize>], fixed: &[Option<Pos2>]) -> Block {
    let free = |card: usize| children[card].iter().copied().filter(|&child| fixed[child].is_none());
    let mut block = Block { cards: Vec::new(), bounds: Rect::NOTHING };
    // For each column, the height from which it is free.
    let mut floors = Vec::<f32>::new();
    let mut waiting = vec![(top, 0)];
    while let Some((first, depth)) = waiting.pop() {
        let chain = Vec::from_iter(std::iter::successors(Some(first), |&card| free(card).next()));
        floors.resize(floors.len().max(depth + chain.len()), 0.0);
        let level = floors[depth..depth + chain.len()].iter().fold(0.0, |level: f32, &floor| level.max(floor));
        for (card, column) in chain.into_iter().zip(depth..) {
            cards[card].move_to(pos2(column as f32 * -COLUMN, level));
            floors[column] = cards[card].rect.bottom() + GAP;
            block.bounds |= cards[card].rect;
            block.cards.push(card);
            waiting.extend(Vec::from_iter(free(card).skip(1)).into_iter().rev().map(|child| (child, column + 1)));
        }
    }
    block
}

/// In rows that run leftward from `start`, since a newer node is usually wired into an older one.
fn pack(cards: &mut [Card], blocks: &[Block], start: Pos2) {
    let padded = |block: &Block| block.bounds.size() + vec2(COLUMN - WIDTH, 2.0 * GAP);
    let area: f32 = blocks.iter().map(|block| padded(block).x * padded(block).y).sum();
    let width = (area * ASPECT).sqrt().max(3.0 * COLUMN);
    let mut cursor = Vec2::ZERO;
    let mut row_height = 0.0;
    for block in blocks {
        if cursor.x >= width {
            cursor = vec2(0.0, cursor.y + row_height);
            row_height = 0.0;
        }
        shift(cards, block, start + vec2(-cursor.x, cursor.y) - block.bounds.right_top());
        cursor.x += padded(block).x;
        row_height = padded(block).y.max(row_height);
    }
}

fn shift(cards: &mut [Card], block: &Block, by: Vec2) {
    for &index in &block.cards {
        let position = cards[index].rect.min + by;
        cards[index].move_to(position);
    }
}
