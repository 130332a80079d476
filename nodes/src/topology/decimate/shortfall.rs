//! Why a decimation has stopped short of its ratio, in words.

use super::collapser::Collapser;
use super::edge::Edge;
use super::passes::neighbours;
use super::surface::Fan;
use super::survey::Role;
use super::trial::{MOST_VALENCE, Obstacle};

const MASK: &str = "`mask` holds points";
const LINES: &str = "lines hold points";
const IRREGULAR: &str = "the surface is not manifold at some points";
const UNWELDED: &str = "boundaries meet that are not joined, which a Weld would do";
const CROSSING: &str = "faces would cross";
const SHAPE: &str = "a part would go flat, a hole would close or the surface would fold";

/// A cause is named if it holds at least one in this many of the points that are left.
const NOTABLE: usize = 10;

/// `None` if it is `max_error` that has stopped it, as was asked.
pub fn causes(collapser: &Collapser) -> Option<String> {
    let mut counts = [MASK, LINES, IRREGULAR, UNWELDED, CROSSING, SHAPE].map(|cause| (cause, 0));
    let mut fan = Fan::new();
    for (own, point) in collapser.points.iter().zip(0..).filter(|&(_, point)| collapser.surface.valence(point) > 0) {
        let cause = match own.role {
            Role::Masked => MASK,
            Role::Stroke => LINES,
            Role::Irregular => IRREGULAR,
            Role::Unwelded => UNWELDED,
            _ if collapser.surface.valence(point) > MOST_VALENCE => SHAPE,
            Role::Inner | Role::Boundary => {
                collapser.surface.gather(point, &mut fan);
                let targets = Vec::from_iter(neighbours(collapser, point, &fan));
                let obstacle_to = |to| collapser.trial(&Edge::new(collapser, point, to, &mut fan)).err();
                let obstacles = Vec::from_iter(targets.into_iter().map(obstacle_to));
                if obstacles.contains(&Some(Obstacle::Distance)) {
                    return None;
                }
                // A collapse that is still open was taken back with another, in the last round.
                if obstacles.iter().any(|own| matches!(own, Some(Obstacle::Crossing) | None)) {
                    CROSSING
                } else {
                    SHAPE
                }
            }
        };
        counts.iter_mut().filter(|(own, _)| *own == cause).for_each(|(_, count)| *count += 1);
    }
    let total: usize = counts.iter().map(|(_, count)| count).sum();
    let notable = counts.iter().filter(|(_, count)| count * NOTABLE >= total).map(|(cause, _)| *cause);
    Some(Vec::from_iter(notable).join("; "))
}
