//! Laying out boxes that frames keep together: first within each frame, and then the frames as boxes themselves.

use super::{ASPECT, Edge, lay_out_freely};
use egui::{Rect, Vec2, vec2};

/// Between a frame and what it holds.
const MARGIN: f32 = 18.0;
/// Within a frame unrelated boxes stand above each other, so that none is in the way of another's edges.
const INNER_ASPECT: f32 = 0.45;

pub struct Frame<'a> {
    /// In order.
    pub members: Vec<usize>,
    pub least_width: f32,
    /// The height of its heading and its text, at a given width.
    pub header: Box<dyn Fn(f32) -> f32 + 'a>,
}

/// The rectangle of each box, and that of each frame. No box may be in two frames.
pub fn lay_out_frames(sizes: &[Vec2], edges: &[Edge], frames: &[Frame]) -> (Vec<Rect>, Vec<Rect>) {
    // For each box: the outer box that it is or is in, and where in that.
    let mut places = vec![None; sizes.len()];
    let mut outer_sizes = Vec::new();
    for frame in frames {
        let (inner, bounds) = lay_out_members(sizes, edges, &frame.members);
        let width = (bounds.width() + 2.0 * MARGIN).max(frame.least_width);
        let inset = vec2(((width - bounds.width()) / 2.0).round(), (frame.header)(width) + MARGIN / 2.0);
        for (&member, rect) in frame.members.iter().zip(inner) {
            places[member] = Some((outer_sizes.len(), inset + (rect.min - bounds.min)));
        }
        outer_sizes.push(vec2(width, inset.y + bounds.height() + MARGIN));
    }
    let places = Vec::from_iter(places.into_iter().zip(sizes).map(|(place, &size)| {
        place.unwrap_or_else(|| {
            outer_sizes.push(size);
            (outer_sizes.len() - 1, Vec2::ZERO)
        })
    }));

    let outer_edge = |edge: &Edge| {
        let [(from, start), (to, end)] = edge.ends.map(|end| places[end]);
        let heights = [start.y + edge.heights[0], end.y + edge.heights[1]];
        (from != to).then_some(Edge { ends: [from, to], heights, ..*edge })
    };
    let mut outer = lay_out_freely(&outer_sizes, &Vec::from_iter(edges.iter().filter_map(outer_edge)), ASPECT).rects;
    let rects =
        places.iter().zip(sizes).map(|(&(own, offset), &size)| Rect::from_min_size(outer[own].min + offset, size));
    let rects = rects.collect();
    outer.truncate(frames.len());
    (rects, outer)
}

/// Their rectangles, and their bounds. An edge from or to the outside ends in a box of no size, which keeps its way free.
fn lay_out_members(sizes: &[Vec2], edges: &[Edge], members: &[usize]) -> (Vec<Rect>, Rect) {
    let mut own_sizes = Vec::from_iter(members.iter().map(|&member| sizes[member]));
    let mut own_edges = Vec::new();
    for edge in edges {
        let mut own = *edge;
        let places = edge.ends.map(|end| members.binary_search(&end).ok());
        if places == [None; 2] {
            continue;
        }
        for (end, place) in places.into_iter().enumerate() {
            own.ends[end] = place.unwrap_or(own_sizes.len());
            if place.is_none() {
                own.heights[end] = 0.0;
                own_sizes.push(Vec2::ZERO);
            }
        }
        own_edges.push(own);
    }
    let mut rects = lay_out_freely(&own_sizes, &own_edges, INNER_ASPECT).rects;
    let bounds = |rects: &[Rect]| rects.iter().copied().reduce(Rect::union).unwrap_or(Rect::ZERO);
    let heights = bounds(&rects).y_range();
    rects.truncate(members.len());
    let bounds = Rect::from_x_y_ranges(bounds(&rects).x_range(), heights);
    (rects, bounds)
}
