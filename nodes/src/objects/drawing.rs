//! Shapes that lie flat in XY.

use crate::values::turns::around_circle;
use glam::DVec2;
use nestwire_graph::{Attribute, Domain, Geometry, IndexLists, Kind, Mesh, Result, Run, Source, kind};

pub fn kinds() -> Vec<Kind> {
    vec![
        Kind::source::<Point>(),
        Kind::source::<Line>(),
        Kind::source::<Polyline>(),
        Kind::source::<Polygon>(),
        Kind::source::<Circle>(),
        Kind::source::<Rectangle>(),
        Kind::source::<Star>().shadowable_since(4),
    ]
}

fn flat(points: &[DVec2], faces: IndexLists, lines: IndexLists, width: f64) -> Result<Geometry> {
    let mut mesh = Mesh::with_lines(points.iter().map(|point| point.extend(0.0).as_vec3()).collect(), faces, lines)?;
    if width > 0.0 {
        let widths = vec![width as f32; points.len()];
        mesh.set_attribute(Attribute::STROKE_WIDTH, Attribute::new(Domain::Point, 1, widths))?;
    }
    Ok(mesh.into())
}

fn stroke(points: &[DVec2], is_closed: bool, width: f64) -> Result<Geometry> {
    let mut lines = IndexLists::default();
    if points.len() > 1 {
        let count = points.len() as u32;
        lines.push((0..count).chain(is_closed.then_some(0)));
    }
    flat(points, IndexLists::default(), lines, width)
}

/// One face, turned toward +Z.
fn fill(points: &[DVec2]) -> Result<Geometry> {
    let twice_area: f64 = points.array_windows().map(|[a, b]| (a - points[0]).perp_dot(b - points[0])).sum();
    let last = points.len() as u32 - 1;
    let face = (0..=last).map(|corner| if twice_area < 0.0 { last - corner } else { corner });
    flat(points, [face].into_iter().collect(), IndexLists::default(), 0.0)
}

kind! {
    /// A dot at each of its points.
    struct Point {
        /// Where the dots are.
        #[port(measured_in("m"))]
        points: Vec<DVec2> = vec![DVec2::ZERO],
        /// Across each dot. At zero, a few pixels.
        #[port(at_least(0), measured_in("m"))]
        width: f64 = 0.0,
    }
}

impl Source for Point {
    fn geometry(self, _: &mut Run) -> Result<Geometry> {
        flat(&self.points, IndexLists::default(), IndexLists::default(), self.width)
    }
}

kind! {
    /// A straight line between each pair of its points.
    struct Line {
        /// The first and the second end one line, the third and the fourth the next.
        #[port(measured_in("m"))]
        points: Vec<DVec2> = vec![DVec2::new(-0.5, 0.0), DVec2::new(0.5, 0.0)],
        /// Across the line. At zero, it is thin at any size.
        #[port(at_least(0), measured_in("m"))]
        width: f64 = 0.0,
    }
}

impl Source for Line {
    fn geometry(self, run: &mut Run) -> Result<Geometry> {
        let (pairs, rest) = self.points.as_chunks::<2>();
        if !rest.is_empty() {
            run.warn("its last point has no partner; a Polyline joins each point to the next");
        }
        let lines = (0..pairs.len() as u32).map(|pair| [2 * pair, 2 * pair + 1]).collect();
        flat(pairs.as_flattened(), IndexLists::default(), lines, self.width)
    }
}

kind! {
    /// A line through its points, in order.
    struct Polyline {
        /// Its corners.
        #[port(measured_in("m"))]
        points: Vec<DVec2> = vec![DVec2::new(-0.5, 0.0), DVec2::new(0.0, 0.5), DVec2::new(0.5, 0.0)],
        /// Whether it returns to the first.
        closed: bool = false,
        /// Across the line. At zero, it is thin at any size.
        #[port(at_least(0), measured_in("m"))]
        width: f64 = 0.0,
    }
}

impl Source for Polyline {
    fn geometry(self, _: &mut Run) -> Result<Geometry> {
        stroke(&self.points, self.closed, self.width)
    }
}

kind! {
    /// A filled shape, which may be concave. It faces +Z.
    struct Polygon {
        /// Its corners, in either direction.
        #[port(measured_in("m"))]
        points: Vec<DVec2> = vec![DVec2::new(-0.5, -0.5), DVec2::new(0.5, -0.5), DVec2::new(0.0, 0.5)],
    }
}

impl Source for Polygon {
    fn geometry(mut self, run: &mut Run) -> Result<Geometry> {
        // Many programs end an outline on the point where it starts.
        if self.points.len() > 3 && self.points.first() == self.points.last() {
            self.points.pop();
        }
        if self.points.len() < 3 {
            run.warn("it has fewer than 3 points, so there is nothing to fill");
            return Ok(Geometry::default());
        }
        fill(&self.points)
    }
}

kind! {
    /// A disc, or its outline.
    struct Circle {
        /// From the centre to the edge.
        #[port(at_least(0), measured_in("m"))]
        radius: f64 = 1.0,
        /// Its straight sides.
        #[port(at_least(3))]
        segments: u32 = 64,
        /// Off, it is an outline.
        filled: bool = true,
        /// Across the outline. At zero, it is thin at any size.
        #[port(at_least(0), measured_in("m"))]
        width: f64 = 0.0,
    }
}

impl Source for Circle {
    fn geometry(self, run: &mut Run) -> Result<Geometry> {
        run.reserve(u64::from(self.segments) + 1)?;
        let degrees_of = |corner: usize| 360.0 * corner as f64 / f64::from(self.segments);
        let points =
            around_circle(self.segments as usize, degrees_of, |_, (sin, cos)| DVec2::new(cos, sin) * self.radius);
        if self.filled { fill(&points) } else { stroke(&points, true, self.width) }
    }
}

kind! {
    /// A rectangle, or its outline.
    struct Rectangle {
        /// Along X and Y.
        #[port(at_least(0), measured_in("m"))]
        size: DVec2 = DVec2::ONE,
        /// Off, it is an outline.
        filled: bool = true,
        /// Across the outline. At zero, it is thin at any size.
        #[port(at_least(0), measured_in("m"))]
        width: f64 = 0.0,
    }
}

impl Source for Rectangle {
    fn geometry(self, _: &mut Run) -> Result<Geometry> {
        let points = [[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]].map(|corner| DVec2::from(corner) * self.size);
        if self.filled { fill(&points) } else { stroke(&points, true, self.width) }
    }
}

kind! {
    /// A star with a tip at the top, or its outline.
    struct Star {
        /// How many it has.
        #[port(at_least(2))]
        tips: u32 = 5,
        /// From the centre to each tip.
        #[port(at_least(0), measured_in("m"))]
        radius: f64 = 1.0,
        /// From the centre to each notch.
        #[port(at_least(0), measured_in("m"))]
        inner_radius: f64 = 0.4,
        /// Off, it is an outline.
        filled: bool = true,
        /// Across the outline. At zero, it is thin at any size.
        #[port(at_least(0), measured_in("m"))]
        width: f64 = 0.0,
    }
}

impl Source for Star {
    fn geometry(self, run: &mut Run) -> Result<Geometry> {
        let corners = 2 * u64::from(self.tips);
        run.reserve(corners + 1)?;
        let degrees_of = |corner: usize| 90.0 + 360.0 * corner as f64 / corners as f64;
        let points = around_circle(corners as usize, degrees_of, |corner, (sin, cos)| {
            DVec2::new(cos, sin) * [self.radius, self.inner_radius][corner % 2]
        });
        if self.filled { fill(&points) } else { stroke(&points, true, self.width) }
    }
}
