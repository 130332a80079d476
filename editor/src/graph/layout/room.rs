//! Which parts of the canvas are taken, in a spatial hash.

use egui::{Rect, Vec2};
use rustc_hash::FxHashMap;

const TILE: f32 = 512.0;
/// A rectangle on more tiles than this is kept in a list of its own.
const MOST_TILES: f32 = 256.0;
/// After this many obstacles, the search for room goes beneath everything.
const MOST_STEPS: usize = 200;

#[derive(Default)]
pub struct Room {
    tiles: FxHashMap<[i32; 2], Vec<Rect>>,
    huge: Vec<Rect>,
    all: Vec<Rect>,
    bounds: Option<Rect>,
}

/// `None` if there are too many.
fn tiles_under(rect: Rect) -> Option<impl Iterator<Item = [i32; 2]>> {
    let [low, high] = [rect.min, rect.max].map(|corner| (corner.to_vec2() / TILE).floor());
    let count = high - low + Vec2::splat(1.0);
    if count.x * count.y > MOST_TILES {
        return None;
    }
    Some((low.x as i32..=high.x as i32).flat_map(move |x| (low.y as i32..=high.y as i32).map(move |y| [x, y])))
}

impl FromIterator<Rect> for Room {
    fn from_iter<T: IntoIterator<Item = Rect>>(rects: T) -> Self {
        let mut room = Self::default();
        for rect in rects {
            room.take(rect);
        }
        room
    }
}

impl Room {
    pub fn take(&mut self, rect: Rect) {
        self.all.push(rect);
        self.bounds = Some(self.bounds.unwrap_or(rect).union(rect));
        match tiles_under(rect) {
            Some(tiles) => tiles.for_each(|tile| self.tiles.entry(tile).or_default().push(rect)),
            None => self.huge.push(rect),
        }
    }

    pub fn bounds(&self) -> Option<Rect> {
        self.bounds
    }

    /// What touches an area. A rectangle may come more than once.
    pub fn touching(&self, area: Rect) -> impl Iterator<Item = Rect> {
        let tiles = tiles_under(area);
        let listed = if tiles.is_some() { &self.huge } else { &self.all };
        let hashed = tiles.into_iter().flatten().filter_map(|tile| self.tiles.get(&tile)).flatten();
        hashed.chain(listed).copied().filter(move |rect| rect.intersects(area))
    }

    /// The first place at or below `wanted` that is `gap` away from everything.
    pub fn below(&self, wanted: Rect, gap: f32) -> Rect {
        let under_all =
            || wanted.translate(Vec2::Y * (self.bounds.map_or(0.0, |all| all.bottom()) + gap - wanted.top()));
        self.slide(wanted, gap, |rect, obstacle| obstacle.bottom() + gap - rect.top()).unwrap_or_else(under_all)
    }

    /// The same, or above if that is nearer.
    pub fn near(&self, wanted: Rect, gap: f32) -> Rect {
        let below = self.below(wanted, gap);
        match self.slide(wanted, gap, |rect, obstacle| obstacle.top() - gap - rect.bottom()) {
            Some(above) if wanted.top() - above.top() < below.top() - wanted.top() => above,
            _ => below,
        }
    }

    fn slide(&self, mut rect: Rect, gap: f32, past: impl Fn(Rect, Rect) -> f32) -> Option<Rect> {
        for _ in 0..MOST_STEPS {
            let Some(obstacle) = self.touching(rect.expand(gap - 1.0)).next() else { return Some(rect) };
            rect = rect.translate(Vec2::Y * past(rect, obstacle));
        }
        None
    }
}
