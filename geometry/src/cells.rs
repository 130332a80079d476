//! The cells that walls part a plane into, as a constrained Delaunay triangulation by the spade crate.
//!
//! Guarantee: it takes time n log n, uses every point, and has no sliver that other triangles over the same points and
//! walls could avoid. The same input gives the same triangles.

use glam::DVec2;
use petgraph::unionfind::UnionFind;
use spade::handles::FixedVertexHandle;
use spade::{ConstrainedDelaunayTriangulation, HasPosition, Point2, Triangulation};

/// Grids and circles have many fours of points on one circle, which take slow exact arithmetic to tell apart. A slight
/// shear moves them off it, and leaves each point on the same side of every line.
const SHEAR: f64 = 1.0 / 1024.0;

/// Triangles over some points in a plane, in the cells between walls. No triangle reaches across a wall.
pub struct Cells {
    /// Each runs counter-clockwise, and has the number of its cell.
    pub triangles: Vec<([u32; 3], u32)>,
    /// The cells to the left and to the right of each wall.
    pub beside: Vec<[u32; 2]>,
    /// How many cells there are. Cell 0 is the one around all walls.
    pub count: usize,
}

struct Vertex(Point2<f64>, u32);

impl HasPosition for Vertex {
    type Scalar = f64;

    fn position(&self) -> Point2<f64> {
        self.0
    }
}

impl Cells {
    /// There are none if two points are in one place, or a wall crosses another or runs through a point.
    ///
    /// Each of the `wishes` becomes an edge too, unless a wall or an earlier wish is in its way.
    pub fn new(points: &[DVec2], walls: &[[u32; 2]], wishes: &[[u32; 2]]) -> Option<Self> {
        let vertex = |(at, point): (&DVec2, u32)| {
            Vertex(spade::mitigate_underflow(Point2::new(at.x + SHEAR * at.y, at.y)), point)
        };
        // Not with the walls at once: `bulk_load_cdt` goes through a hash set in an order that differs between runs.
        let vertices = points.iter().zip(0..).map(vertex).collect();
        let mut delaunay = ConstrainedDelaunayTriangulation::<Vertex>::bulk_load(vertices).ok()?;
        if delaunay.num_vertices() != points.len() {
            return None;
        }
        let mut handles = vec![FixedVertexHandle::from_index(0); points.len()];
        for vertex in delaunay.vertices() {
            handles[vertex.data().1 as usize] = vertex.fix();
        }
        let mut edges = Vec::with_capacity(walls.len());
        for &[from, to] in walls {
            let [edge] = delaunay.try_add_constraint(handles[from as usize], handles[to as usize])[..] else {
                return None;
            };
            edges.push(edge);
        }
        for &[from, to] in wishes {
            delaunay.try_add_constraint(handles[from as usize], handles[to as usize]);
        }

        let mut is_wall = vec![false; delaunay.num_undirected_edges()];
        for edge in &edges {
            is_wall[edge.as_undirected().index()] = true;
        }
        let faces_beside = |edge| {
            let edge = delaunay.directed_edge(edge);
            [edge, edge.rev()].map(|own| own.face().fix().index())
        };
        let mut joined = UnionFind::<u32>::new(delaunay.num_all_faces());
        for edge in delaunay.fixed_undirected_edges().filter(|edge| !is_wall[edge.index()]) {
            let [left, right] = faces_beside(edge.as_directed());
            joined.union(left as u32, right as u32);
        }
        // The crate's face 0 is the one around all points.
        let (cell_of, count) = numbered_in_order(joined.into_labeling());
        let triangles =
            delaunay.inner_faces().map(|face| (face.vertices().map(|own| own.data().1), cell_of[face.index()]));
        let beside = edges.into_iter().map(|edge| faces_beside(edge).map(|face| cell_of[face]));
        Some(Self { triangles: triangles.collect(), beside: beside.collect(), count })
    }

    /// The triangles to the left of the walls, unless those fail to agree on what is inside.
    pub fn inside(self) -> Option<Vec<[u32; 3]>> {
        let mut is_inside = vec![false; self.count];
        for &[left, _] in &self.beside {
            is_inside[left as usize] = true;
        }
        if is_inside[0] || self.beside.iter().any(|&[_, right]| is_inside[right as usize]) {
            return None;
        }
        Some(
            self.triangles
                .into_iter()
                .filter(|(_, cell)| is_inside[*cell as usize])
                .map(|(points, _)| points)
                .collect(),
        )
    }
}

/// The same labels as 0, 1, 2 and so on, in order of first use, and how many there are.
fn numbered_in_order(mut labels: Vec<u32>) -> (Vec<u32>, usize) {
    let mut numbers = vec![None; labels.len()];
    let mut count = 0;
    for label in &mut labels {
        *label = *numbers[*label as usize].get_or_insert_with(|| {
            count += 1;
            count - 1
        });
    }
    (labels, count as usize)
}
