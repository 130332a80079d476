//! A sparse symmetric system of 3 × 3 blocks, solved by a multifrontal LDLᵀ factorisation (Duff and Reid, 1983).
//!
//! `dissection` orders the unknowns, which gives a tree of separators. Each is eliminated in a dense `front`, which
//! hands what is left to its parent. Guarantee: the order of all sums is fixed, so a solution has the same bits on any
//! number of threads, with or without vector instructions.

mod dissection;
mod front;

use dissection::Separator;
use front::{Columns, Front};
use glam::{DMat3, DVec3};
use rayon::prelude::*;

/// A subtree with fewer multiplications than this is not worth a second thread.
const SHARED_WORK: f64 = 1e6;

/// For each unknown, those that it is coupled with.
pub type Graph = Vec<Vec<u32>>;

pub struct System {
    /// Where each unknown comes in the order of elimination. All else here is in that order.
    ranks: Vec<u32>,
    /// For each column, its rows from the diagonal down, in order.
    rows: Vec<Vec<u32>>,
    blocks: Vec<Vec<DMat3>>,
    right_side: Vec<DVec3>,
    root: Supernode,
}

/// A run of columns that are eliminated together.
struct Supernode {
    columns: std::ops::Range<usize>,
    /// The later unknowns that those columns reach, once they have filled in.
    border: Vec<u32>,
    children: Vec<Supernode>,
    /// Of its pivots. Those of Lagrange multipliers are negative.
    sign: f64,
    /// Of it and all beneath it.
    multiplications: f64,
    numbers: u64,
}

struct Factor {
    columns: Columns,
    children: Vec<Factor>,
}

impl System {
    /// `places` has where each unknown is. Those of `graph` beyond them are multipliers.
    pub fn new(graph: &Graph, places: &[DVec3]) -> Self {
        let tree = Separator::new(Vec::new(), dissection::dissect(graph, places));
        let mut ranks = vec![0; graph.len()];
        tree.number(&mut ranks, &mut 0);
        let mut rows = vec![Vec::new(); graph.len()];
        for (neighbours, &column) in graph.iter().zip(&ranks) {
            let own = &mut rows[column as usize];
            own.push(column);
            own.extend(neighbours.iter().map(|&other| ranks[other as usize]).filter(|&row| row > column));
            own.sort_unstable();
        }
        Self {
            root: Supernode::new(&tree, &rows, 0),
            blocks: rows.iter().map(|rows| vec![DMat3::ZERO; rows.len()]).collect(),
            right_side: vec![DVec3::ZERO; graph.len()],
            ranks,
            rows,
        }
    }

    /// Of one solution.
    pub fn multiplications(&self) -> f64 {
        self.root.multiplications
    }

    /// How many the factor has.
    pub fn numbers(&self) -> u64 {
        self.root.numbers
    }

    pub fn clear(&mut self) {
        for column in &mut self.blocks {
            column.fill(DMat3::ZERO);
        }
        self.right_side.fill(DVec3::ZERO);
    }

    /// Adds the block, and off the diagonal its transpose opposite it. The two must be coupled in the graph.
    #[inline]
    pub fn add(&mut self, row: u32, column: u32, block: DMat3) {
        let row = self.ranks[row as usize];
        let column = self.ranks[column as usize];
        let (row, column, block) = if row >= column { (row, column, block) } else { (column, row, block.transpose()) };
        let at = self.rows[column as usize].partition_point(|&other| other < row);
        debug_assert_eq!(self.rows[column as usize][at], row);
        self.blocks[column as usize][at] += block;
    }

    #[inline]
    pub fn add_right(&mut self, row: u32, vector: DVec3) {
        self.right_side[self.ranks[row as usize] as usize] += vector;
    }

    pub fn solve(&self) -> Vec<DVec3> {
        let (factor, _) = self.eliminate(&self.root);
        let mut solution = vec![DVec3::ZERO; self.ranks.len()];
        substitute(&self.root, &factor, &[], &mut solution);
        self.ranks.iter().map(|&rank| solution[rank as usize]).collect()
    }

    fn eliminate(&self, node: &Supernode) -> (Factor, Front) {
        let (children, leftovers): (Vec<_>, Vec<_>) = if node.multiplications > SHARED_WORK {
            node.children.par_iter().map(|child| self.eliminate(child)).unzip()
        } else {
            node.children.iter().map(|child| self.eliminate(child)).unzip()
        };
        let mut front = Front::new(node.columns.len(), node.border.len());
        for (local, column) in node.columns.clone().enumerate() {
            front.add_right(local, self.right_side[column]);
            for (&row, block) in self.rows[column].iter().zip(&self.blocks[column]) {
                front.add(node.place_of(row), local, block);
            }
        }
        for (child, leftover) in node.children.iter().zip(leftovers) {
            front.take_over(&leftover, &Vec::from_iter(child.border.iter().map(|&row| node.place_of(row))));
        }
        (Factor { columns: front.eliminate(node.sign), children }, front)
    }
}

/// `border` has the solution there. `solution` is of the subtree, whose own columns come last.
fn substitute(node: &Supernode, factor: &Factor, border: &[DVec3], mut solution: &mut [DVec3]) {
    let known = factor.columns.substitute(border);
    let first_own = solution.len() - node.columns.len();
    solution[first_own..].copy_from_slice(&known[..node.columns.len()]);
    let mut tasks = Vec::new();
    let mut start = node.columns.start - first_own;
    for (child, factor) in node.children.iter().zip(&factor.children) {
        tasks.extend(solution.split_off_mut(..child.columns.end - start).map(|own| (child, factor, own)));
        start = child.columns.end;
    }
    let go_down = |(child, factor, solution): (&Supernode, &Factor, &mut [DVec3])| {
        let border = Vec::from_iter(child.border.iter().map(|&row| known[node.place_of(row)]));
        substitute(child, factor, &border, solution);
    };
    if node.multiplications > 10.0 * SHARED_WORK {
        tasks.into_par_iter().for_each(go_down);
    } else {
        tasks.into_iter().for_each(go_down);
    }
}

impl Supernode {
    /// The columns of the subtree begin at `start`.
    fn new(separator: &Separator, rows: &[Vec<u32>], mut start: usize) -> Self {
        let mut children = Vec::new();
        for child in &separator.children {
            let child = Self::new(child, rows, start);
            start = child.columns.end;
            children.push(child);
        }
        let columns = start..start + separator.unknowns.len();
        let reached = rows[columns.clone()].iter().chain(children.iter().map(|child| &child.border)).flatten();
        let mut border = Vec::from_iter(reached.copied().filter(|&row| row as usize >= columns.end));
        border.sort_unstable();
        border.dedup();
        let left = 3.0 * border.len() as f64;
        let size = left + 3.0 * columns.len() as f64;
        let beneath: f64 = children.iter().map(|child| child.multiplications).sum();
        let numbers = 3 * columns.len() as u64 * size as u64 + children.iter().map(|child| child.numbers).sum::<u64>();
        let sign = if separator.is_of_multipliers { -1.0 } else { 1.0 };
        let multiplications = beneath + (size.powi(3) - left.powi(3)) / 6.0;
        Self { columns, border, children, sign, multiplications, numbers }
    }

    /// Of a row in its front.
    fn place_of(&self, row: u32) -> usize {
        if self.columns.contains(&(row as usize)) {
            row as usize - self.columns.start
        } else {
            self.columns.len() + self.border.partition_point(|&other| other < row)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::chance;

    #[test]
    fn a_random_system_with_a_multiplier_is_solved() {
        const COUNT: u32 = 400;
        let vector = |index: u32, purpose: u32| DVec3::from([0, 1, 2].map(|axis| chance(axis, index, purpose).into()));
        let places = Vec::from_iter((0..COUNT).map(|index| vector(index, 0)));
        let mut blocks = Vec::new();
        for row in 0..=COUNT {
            let is_multiplier = row == COUNT;
            blocks.push((row, row, DMat3::IDENTITY * if is_multiplier { -1.0 } else { 60.0 }));
            for column in 0..row {
                if is_multiplier || places[row as usize].distance(places[column as usize]) < 0.17 {
                    blocks.push((row, column, DMat3::from_cols(vector(row, 1), vector(column, 2), vector(row, 3))));
                }
            }
        }
        let mut graph = vec![Vec::new(); COUNT as usize + 1];
        for &(row, column, _) in blocks.iter().filter(|(row, column, _)| row != column) {
            graph[row as usize].push(column);
            graph[column as usize].push(row);
        }
        let mut system = System::new(&graph, &places);
        for &(row, column, block) in &blocks {
            system.add(row, column, block);
            system.add_right(row, block * vector(column, 4));
            if row != column {
                system.add_right(column, block.transpose() * vector(row, 4));
            }
        }
        for (index, found) in (0..).zip(system.solve()) {
            assert!(found.distance(vector(index, 4)) < 1e-9, "{found} at {index}");
        }
    }
}
