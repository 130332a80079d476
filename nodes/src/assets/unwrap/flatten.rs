//! Laying one island flat: a least squares conformal map (Lévy and others, 2002), which keeps angles, and from there
//! as-rigid-as-possible rounds (Liu and others, 2008), which even out sizes.
//!
//! Guarantee: no triangle is turned over, and a surface that can be unrolled keeps all its lengths.

use super::islands::Island;
use crate::sparse::{Graph, System};
use glam::{DMat2, DMat3, DVec2};
use nestwire_graph::{Result, Run};

const MOST_ROUNDS: usize = 24;
/// The multiplications that all rounds of one island may take. A vast one gets few.
const BUDGET: f64 = 4e10;
/// An island whose `stretch` is above this is better cut.
const MOST_STRETCH: f64 = 1.5;

/// A triangle as it is in space.
struct Element {
    vertices: [u32; 3],
    area: f64,
    /// Of each corner's weight, in the triangle's own plane.
    gradients: [DVec2; 3],
}

impl Element {
    fn new(vertices: [u32; 3], island: &Island) -> Option<Self> {
        let [a, b, c] = vertices.map(|vertex| island.positions[vertex as usize]);
        let (along, base) = (b - a).normalize_and_length();
        let tip = DVec2::new((c - a).dot(along), (c - a).cross(along).length());
        if base == 0.0 || tip.y <= 1e-6 * base.max(tip.x.abs()) {
            return None;
        }
        let opposite_sides = [tip - DVec2::X * base, -tip, DVec2::X * base];
        let gradients = opposite_sides.map(|side| side.perp() / (base * tip.y));
        Some(Self { vertices, area: base * tip.y / 2.0, gradients })
    }

    fn corners(&self) -> impl Iterator<Item = (u32, DVec2)> {
        self.vertices.into_iter().zip(self.gradients)
    }

    /// From its own plane to UVs.
    fn jacobian(&self, uvs: &[DVec2]) -> DMat2 {
        let term = |(vertex, gradient): (u32, DVec2)| {
            DMat2::from_cols(uvs[vertex as usize] * gradient.x, uvs[vertex as usize] * gradient.y)
        };
        self.corners().map(term).sum()
    }
}

struct Problem {
    elements: Vec<Element>,
    system: System,
    /// Two vertices far apart, which hold the map in place.
    pins: [u32; 2],
    vertex_count: usize,
}

/// A UV for each of the island's positions, unless it cannot lie flat.
pub fn flatten(island: &Island, run: &Run) -> Result<Option<Vec<DVec2>>> {
    let elements = Vec::from_iter(island.vertices.iter().filter_map(|&vertices| Element::new(vertices, island)));
    if elements.is_empty() {
        return Ok(Some(vec![DVec2::ZERO; island.positions.len()]));
    }
    let system = System::new(&graph_of(island), &island.positions);
    run.check_stage(0, system.numbers() * size_of::<f64>() as u64)?;
    let rounds = ((BUDGET / system.multiplications()) as usize).clamp(2, MOST_ROUNDS);
    let pins = far_apart(&elements, island);
    let mut problem = Problem { elements, system, pins, vertex_count: island.positions.len() };

    let mut uvs = problem.conformal();
    let mut best = (problem.stretch(&uvs), uvs.clone());
    for _ in 0..rounds {
        run.proceed()?;
        if best.0 < 1.0 + 1e-6 {
            break;
        }
        uvs = problem.more_rigid(&uvs);
        let stretch = problem.stretch(&uvs);
        let has_settled = (stretch - best.0).abs() < 1e-5;
        if stretch < best.0 {
            best = (stretch, uvs.clone());
        }
        if has_settled {
            break;
        }
    }
    Ok(if best.0 <= MOST_STRETCH { Some(best.1) } else { None })
}

fn graph_of(island: &Island) -> Graph {
    let mut graph = vec![Vec::new(); island.positions.len()];
    for &[a, b, c] in &island.vertices {
        for (own, others) in [(a, [b, c]), (b, [c, a]), (c, [a, b])] {
            graph[own as usize].extend(others.into_iter().filter(|&other| other != own));
        }
    }
    for neighbours in &mut graph {
        neighbours.sort_unstable();
        neighbours.dedup();
    }
    graph
}

fn far_apart(elements: &[Element], island: &Island) -> [u32; 2] {
    let farthest_from = |from: u32| {
        let distance = |vertex: &u32| island.positions[*vertex as usize].distance(island.positions[from as usize]);
        let vertices = elements.iter().flat_map(|element| element.vertices);
        vertices.max_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(from)
    };
    let first = farthest_from(elements[0].vertices[0]);
    [first, farthest_from(first)]
}

impl Problem {
    fn conformal(&mut self) -> Vec<DVec2> {
        self.assemble(|a, b| DMat2::from_cols_array(&[a.dot(b), a.perp_dot(b), -a.perp_dot(b), a.dot(b)]));
        self.pin(self.pins[0], DVec2::ZERO);
        self.pin(self.pins[1], DVec2::X);
        self.solve()
    }

    /// The map that is nearest to giving each triangle just the turn that it has now.
    fn more_rigid(&mut self, uvs: &[DVec2]) -> Vec<DVec2> {
        self.assemble(|a, b| DMat2::IDENTITY * a.dot(b));
        for element in &self.elements {
            let jacobian = element.jacobian(uvs);
            let turn = (jacobian.x_axis - jacobian.y_axis.perp()).normalize_or(DVec2::X);
            for (vertex, gradient) in element.corners() {
                self.system.add_right(vertex, (turn.rotate(gradient) * element.area).extend(0.0));
            }
        }
        self.pin(self.pins[0], DVec2::ZERO);
        self.solve()
    }

    /// `coupling` gives the block of two corners from their gradients.
    fn assemble(&mut self, coupling: impl Fn(DVec2, DVec2) -> DMat2) {
        /// Keeps a vertex that has no triangle with an area from making the system singular. The third axis is idle.
        const ANCHOR: glam::DVec3 = glam::DVec3::new(1e-14, 1e-14, 1.0);
        self.system.clear();
        for vertex in 0..self.vertex_count as u32 {
            self.system.add(vertex, vertex, DMat3::from_diagonal(ANCHOR));
        }
        for element in &self.elements {
            for (row, a) in element.corners() {
                for (column, b) in element.corners().filter(|&(column, _)| column <= row) {
                    let block = coupling(a, b) * element.area;
                    let columns = [block.x_axis, block.y_axis, DVec2::ZERO].map(|own| own.extend(0.0));
                    self.system.add(row, column, DMat3::from_cols(columns[0], columns[1], columns[2]));
                }
            }
        }
    }

    fn pin(&mut self, vertex: u32, uv: DVec2) {
        self.system.add(vertex, vertex, DMat3::IDENTITY);
        self.system.add_right(vertex, uv.extend(0.0));
    }

    fn solve(&self) -> Vec<DVec2> {
        self.system.solve().into_iter().map(|uv| uv.truncate()).collect()
    }

    /// Sander's L² stretch at equal areas: 1 if all lengths are kept, and infinite if a triangle is turned over.
    fn stretch(&self, uvs: &[DVec2]) -> f64 {
        let [mut area, mut uv_area, mut squares] = [0.0; 3];
        for element in &self.elements {
            let jacobian = element.jacobian(uvs);
            let growth = jacobian.determinant();
            if growth <= 0.0 || !growth.is_finite() {
                return f64::INFINITY;
            }
            area += element.area;
            uv_area += element.area * growth;
            let norm = jacobian.x_axis.length_squared() + jacobian.y_axis.length_squared();
            squares += element.area * norm / (2.0 * growth * growth);
        }
        (squares * uv_area).sqrt() / area
    }
}
