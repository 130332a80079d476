//! A surface over points: their Delaunay triangulation as seen along an axis, out to their convex hull.

use super::Axis;
use crate::health::is_degenerate;
use crate::spatial::enclosure::across;
use glam::DVec2;
use nestwire_graph::geometry::{Cells, Rebuild, turn};
use nestwire_graph::{Error, Geometry, Modify, Result, Run, kind};
use rustc_hash::FxHashSet;

kind! {
    /// Joins all points into triangles that are as even as can be, as for a terrain from a survey. Curves become edges.
    pub struct Delaunay {
        /// The points are seen along this, and the triangles face it.
        axis: Axis = Axis::Y,
        /// A triangle with a longer side, as seen along that, is left out. At 0 none is.
        #[port(at_least(0), measured_in("m"))]
        max_length: f64 = 0.0,
    }
}

impl Modify for Delaunay {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        let mesh = super::realize_to_grow(geometry, 3, run)?;
        let seen = Vec::from_iter(mesh.positions().iter().map(|own| across(own.as_dvec3(), self.axis as usize) + 0.0));
        let mut in_order = Vec::from_iter(0..seen.len());
        in_order.sort_by(|&a, &b| seen[a].x.total_cmp(&seen[b].x).then(seen[a].y.total_cmp(&seen[b].y)));
        let places = Vec::from_iter(in_order.chunk_by(|&a, &b| seen[a] == seen[b]));
        let flat = Vec::from_iter(places.iter().map(|points| seen[points[0]]));
        if flat.len() < 3 || flat.iter().all(|&own| turn([flat[0], flat[1], own]) == 0.0) {
            if !geometry.is_empty() {
                run.warn(format!("seen along {:?}, the points lie on one line", self.axis));
            }
            return Ok(geometry.clone());
        }
        let mut place_of = vec![0; seen.len()];
        for (points, place) in places.iter().zip(0..) {
            points.iter().for_each(|&point| place_of[point] = place);
        }
        let hides = |points: &&[usize]| points.iter().any(|&own| mesh.positions()[own] != mesh.positions()[points[0]]);
        if places.iter().any(hides) {
            run.warn(format!("some points lie behind others along {:?}, and are left out", self.axis));
        }

        let segments = mesh
            .lines()
            .iter()
            .flat_map(|line| line.array_windows().map(|ends: &[u32; 2]| ends.map(|end| place_of[end as usize])));
        let wishes = Vec::from_iter(segments.filter(|[from, to]| from != to));
        let triangles = Cells::new(&flat, &hull(&flat), &wishes).and_then(Cells::inside);
        let triangles = triangles.ok_or_else(|| Error::refused("the points are too far apart for their precision"))?;
        if !wishes.is_empty() && !has_edges(&triangles, &wishes) {
            run.warn("a curve crosses another or runs through a point, and is no edge there");
        }

        let mut rebuild = Rebuild::new(&mesh);
        let mut numbers = vec![0; flat.len()];
        for (point, &place) in place_of.iter().enumerate().filter(|&(point, &place)| places[place as usize][0] == point)
        {
            numbers[place as usize] = rebuild.point(mesh.positions()[point], point as u32);
        }
        for triangle in triangles {
            let [a, b, c] = triangle.map(|place| flat[place as usize]);
            let is_long =
                self.max_length > 0.0 && a.distance(b).max(b.distance(c)).max(c.distance(a)) > self.max_length;
            // Points that are all but in a row along the hull leave slivers.
            if !is_long && !is_degenerate([a, b, c].map(|own| own.as_vec2().extend(0.0))) {
                rebuild.bare_face(triangle.map(|place| numbers[place as usize]));
            }
        }
        Ok(rebuild.finish_with_all_points()?.into())
    }
}

fn has_edges(triangles: &[[u32; 3]], wishes: &[[u32; 2]]) -> bool {
    let sides = FxHashSet::from_iter(triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]));
    wishes.iter().all(|&[from, to]| sides.contains(&[from, to]) || sides.contains(&[to, from]))
}

/// The sides of the convex hull of sorted points, counter-clockwise, by Andrew's method. Points on a side divide it.
fn hull(points: &[DVec2]) -> Vec<[u32; 2]> {
    let half = |order: &mut dyn Iterator<Item = u32>| {
        let mut chain = Vec::new();
        for point in order {
            while let [.., a, b] = chain[..]
                && turn([a, b, point].map(|own: u32| points[own as usize])) < 0.0
            {
                chain.pop();
            }
            chain.push(point);
        }
        Vec::from_iter(chain.array_windows().copied())
    };
    let all = 0..points.len() as u32;
    [half(&mut all.clone()), half(&mut all.rev())].concat()
}
