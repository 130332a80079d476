//! Which column each box stands in: as near to its readers as may be, and left of them all.

use super::Edge;

/// If edges form a ring, one of them does not run to the right.
pub fn assign(count: usize, edges: &[Edge]) -> Vec<usize> {
    let mut entering = vec![Vec::new(); count];
    let mut leaving = vec![Vec::new(); count];
    for edge in edges {
        leaving[edge.ends[0]].push(edge);
        entering[edge.ends[1]].push(edge);
    }
    let order = readers_first(&entering, &leaving);

    // The longest path to a box that nothing reads.
    let mut from_right = vec![0; count];
    for &index in &order {
        from_right[index] = leaving[index].iter().map(|edge| from_right[edge.ends[1]] + 1).max().unwrap_or(0);
    }
    let last = from_right.iter().copied().max().unwrap_or(0);
    let mut columns = Vec::from_iter(from_right.into_iter().map(|steps| last - steps));

    // A box that takes more than it gives has shorter edges beside its sources.
    let weight = |edges: &[&Edge]| edges.iter().map(|edge| edge.weight).sum::<f32>();
    for &index in order.iter().rev().filter(|&&index| weight(&entering[index]) > weight(&leaving[index])) {
        let earliest = entering[index].iter().map(|edge| columns[edge.ends[0]] + 1).max().unwrap_or(0);
        columns[index] = columns[index].min(earliest);
    }
    columns
}

/// Kahn's topological order, from the right.
fn readers_first(entering: &[Vec<&Edge>], leaving: &[Vec<&Edge>]) -> Vec<usize> {
    let count = entering.len();
    let mut waits_for = Vec::from_iter(leaving.iter().map(Vec::len));
    let mut order = Vec::from_iter((0..count).filter(|&index| waits_for[index] == 0));
    let mut first_waiting = 0;
    for next in 0..count {
        if next == order.len() {
            first_waiting = (first_waiting..count).find(|&index| waits_for[index] > 0).unwrap_or(first_waiting);
            waits_for[first_waiting] = 0;
            order.push(first_waiting);
        }
        for source in entering[order[next]].iter().map(|edge| edge.ends[0]) {
            if waits_for[source] == 1 {
                order.push(source);
            }
            waits_for[source] = waits_for[source].saturating_sub(1);
        }
    }
    order
}
