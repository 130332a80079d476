//! What feeds the selected cards and what they feed. The rest of the graph is dimmed.

use super::diagram::Diagram;
use super::links::Wire;
use crate::session::Selection;

#[derive(Default)]
pub struct Lighting {
    /// For each card, whether it is selected or upstream of one that is; then the same downstream.
    reached: Option<[Vec<bool>; 2]>,
    /// The revisions of the diagram and the selection.
    made_for: (u64, u64),
}

impl Lighting {
    pub fn refresh(&mut self, diagram: &Diagram, selection: &Selection) {
        let wanted = (diagram.revision, selection.revision());
        if std::mem::replace(&mut self.made_for, wanted) == wanted {
            return;
        }
        let is_selected = Vec::from_iter(diagram.cards.iter().map(|card| selection.contains(&card.id)));
        let stubs = diagram.stubs.iter().filter(|stub| stub.has_source_card).map(|stub| &stub.wire);
        let ends = Vec::from_iter(diagram.wires.iter().chain(stubs).map(|wire| wire.cards));
        // A card without wires has nothing to show, and is about to be wired to the others.
        self.reached = ends.iter().flatten().any(|&card| is_selected[card]).then(|| {
            let upstream = ends.iter().map(|&[from, to]| [to, from]).collect();
            [spread(is_selected.clone(), upstream), spread(is_selected, ends)]
        });
    }

    /// `None` while nothing is lit or dimmed.
    pub fn of_card(&self, card: usize) -> Option<bool> {
        self.reached.as_ref().map(|[upstream, downstream]| upstream[card] || downstream[card])
    }

    pub fn of_wire(&self, wire: &Wire) -> Option<bool> {
        self.reached.as_ref().map(|[upstream, downstream]| upstream[wire.cards[1]] || downstream[wire.cards[0]])
    }
}

fn spread(mut is_reached: Vec<bool>, mut steps: Vec<[usize; 2]>) -> Vec<bool> {
    steps.sort_unstable();
    let mut waiting = Vec::from_iter((0..is_reached.len()).filter(|&card| is_reached[card]));
    while let Some(card) = waiting.pop() {
        let first = steps.partition_point(|[from, _]| *from < card);
        for &[_, next] in steps[first..].iter().take_while(|[from, _]| *from == card) {
            if !std::mem::replace(&mut is_reached[next], true) {
                waiting.push(next);
            }
        }
    }
    is_reached
}
