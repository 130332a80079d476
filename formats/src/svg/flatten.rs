//! From Bézier paths on the page to polylines in metres.

use glam::{DAffine2, DVec2};
use usvg::Transform;
use usvg::tiny_skia_path::{Path, PathSegment, Point};

const METRES_IN_A_PIXEL: f64 = 0.0254 / 96.0;

/// How far a polyline may stray: this share of its path's size, and that of the length of one curve.
const SHARE_OF_PATH: f64 = 2e-4;
const SHARE_OF_CURVE: f64 = 1e-3;

pub struct Polyline {
    pub points: Vec<DVec2>,
    pub is_closed: bool,
}

/// The page's Y runs downward.
pub fn to_scene(own: Transform) -> DAffine2 {
    let on_page = DAffine2::from_cols_array(&[own.sx, own.ky, own.kx, own.sy, own.tx, own.ty].map(f64::from));
    DAffine2::from_scale(DVec2::new(1.0, -1.0) * METRES_IN_A_PIXEL) * on_page
}

pub fn bounds(points: impl Iterator<Item = DVec2>) -> [DVec2; 2] {
    points.fold([DVec2::MAX, DVec2::MIN], |[low, high], point| [low.min(point), high.max(point)])
}

/// One for each subpath. No point follows itself, and a closed one does not repeat its first.
pub fn polylines(path: &Path, matrix: DAffine2) -> Vec<Polyline> {
    let place = |point: Point| matrix.transform_point2(DVec2::new(point.x.into(), point.y.into()));
    let [low, high] = bounds(path.points().iter().copied().map(place));
    let tolerance = SHARE_OF_PATH * low.distance(high);
    let mut lines = Vec::<Polyline>::new();
    for segment in path.segments() {
        if let PathSegment::MoveTo(start) = segment {
            lines.push(Polyline { points: vec![place(start)], is_closed: false });
        }
        let Some(line) = lines.last_mut() else { continue };
        let from = line.points[line.points.len() - 1];
        match segment {
            PathSegment::MoveTo(_) => {}
            PathSegment::LineTo(to) => line.points.push(place(to)),
            PathSegment::QuadTo(handle, to) => {
                let [handle, to] = [handle, to].map(place);
                add_cubic(
                    &mut line.points,
                    [from, from.lerp(handle, 2.0 / 3.0), to.lerp(handle, 2.0 / 3.0), to],
                    tolerance,
                );
            }
            PathSegment::CubicTo(first, second, to) => {
                add_cubic(&mut line.points, [from, place(first), place(second), place(to)], tolerance)
            }
            PathSegment::Close => line.is_closed = true,
        }
    }
    for line in &mut lines {
        line.drop_repeats();
    }
    lines.retain(|line| line.points.len() > 1 && line.points.iter().all(|point| point.as_vec2().is_finite()));
    lines
}

/// In as many even steps as Wang's bound on the second derivative asks for.
fn add_cubic(points: &mut Vec<DVec2>, [a, b, c, d]: [DVec2; 4], tolerance: f64) {
    const MOST_STEPS: f64 = 256.0;
    let tolerance = tolerance.min(SHARE_OF_CURVE * (a.distance(b) + b.distance(c) + c.distance(d)));
    let bend = (a - 2.0 * b + c).length().max((b - 2.0 * c + d).length());
    let aside = |handle: DVec2| (handle - a).reject_from(d - a).length();
    let is_straight = aside(b) <= tolerance && aside(c) <= tolerance;
    let steps = if is_straight { 1 } else { (0.75 * bend / tolerance).sqrt().ceil().min(MOST_STEPS) as usize };
    for share in (1..steps).map(|step| step as f64 / steps as f64) {
        let [ab, bc, cd] = [a.lerp(b, share), b.lerp(c, share), c.lerp(d, share)];
        points.push(ab.lerp(bc, share).lerp(bc.lerp(cd, share), share));
    }
    points.push(d);
}

impl Polyline {
    /// Relative steps in single precision bring a path back to within rounding of its start, and no nearer.
    fn drop_repeats(&mut self) {
        const ROUNDING: f64 = 2e-6;
        let [low, high] = bounds(self.points.iter().copied());
        let slack = ROUNDING * low.abs().max(high.abs()).max_element();
        self.points.dedup_by(|later, earlier| later.abs_diff_eq(*earlier, slack));
        if let [first, _, .., last] = self.points[..]
            && first.abs_diff_eq(last, slack)
        {
            self.points.pop();
            self.is_closed = true;
        }
    }

    /// Whether it is more than a line that goes there and back.
    pub fn encloses_anything(&self) -> bool {
        const ROUNDING: f64 = 1e-6;
        let first = self.points[0];
        let along = self
            .points
            .iter()
            .map(|point| *point - first)
            .max_by(|a, b| a.length().total_cmp(&b.length()))
            .unwrap_or_default();
        self.points.iter().any(|point| along.perp_dot(*point - first).abs() > ROUNDING * along.length_squared())
    }
}
