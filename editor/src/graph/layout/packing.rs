//! Packing unrelated chains on shelves, the tall ones first, into about the shape of the panel.

use egui::{Vec2, vec2};

/// The offset of each box. Of several widths it takes the one at which all are seen largest.
pub fn pack(sizes: &[Vec2], aspect: f32) -> Vec<Vec2> {
    /// Boxes that differ in height by less than this keep their order.
    const ALIKE: f32 = 160.0;
    let mut order = Vec::from_iter(0..sizes.len());
    order.sort_by_key(|&index| std::cmp::Reverse((sizes[index].y / ALIKE) as u32));
    let area: f32 = sizes.iter().map(|size| size.x * size.y).sum();
    let widest = sizes.iter().fold(0.0, |widest: f32, size| widest.max(size.x));
    let ideal = (area * aspect).sqrt();
    let tries = [1.0, 0.85, 1.2, 1.4, 1.7].map(|share| on_shelves(sizes, &order, widest.max(ideal * share)));
    let needed = |extent: Vec2| extent.x.max(extent.y * aspect);
    tries.into_iter().min_by(|a, b| needed(a.1).total_cmp(&needed(b.1))).map_or(Vec::new(), |(offsets, _)| offsets)
}

/// Within a shelf, low boxes stand under each other. Returns the offsets, and the extent of all.
fn on_shelves(sizes: &[Vec2], order: &[usize], width: f32) -> (Vec<Vec2>, Vec2) {
    let mut offsets = vec![Vec2::ZERO; sizes.len()];
    let mut extent = Vec2::ZERO;
    let mut shelf_top = 0.0;
    // Where the next box of the present stack would go, and how far right that stack reaches.
    let mut next = Vec2::ZERO;
    let mut stack_right = 0.0;
    for &index in order {
        let size = sizes[index];
        let fits_stack = next.y + size.y <= extent.y && next.x + size.x <= width;
        if !fits_stack {
            if stack_right + size.x > width {
                shelf_top = extent.y;
                stack_right = 0.0;
            }
            next = vec2(stack_right, shelf_top);
        }
        offsets[index] = next;
        extent = extent.max(next + size);
        stack_right = f32::max(stack_right, next.x + size.x);
        next.y += size.y;
    }
    (offsets, extent)
}
