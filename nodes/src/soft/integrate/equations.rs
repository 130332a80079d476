//! The linear equations of one step of Newton's method, in terms of a model's nodes.
//!
//! A node that cannot move is no unknown, and a carried one stands for the corners of its cell.

use super::Dynamics;
use crate::soft::model::Model;
use crate::sparse::{Graph, System};
use glam::{DMat3, DVec3};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

const NO_UNKNOWN: u32 = u32::MAX;

pub fn outer(a: DVec3, b: DVec3) -> DMat3 {
    DMat3::from_cols(a * b.x, a * b.y, a * b.z)
}

type Group = SmallVec<[u32; 4]>;

/// Couples the unknowns of each group with each other, and leaves each list in order.
fn couple(groups: impl IntoIterator<Item = Group>, graph: &mut Graph) {
    for group in groups {
        for &row in &group {
            graph[row as usize].extend(group.iter().filter(|&&column| column != row));
        }
    }
    for others in graph {
        others.sort_unstable();
        others.dedup();
    }
}

/// Which unknowns there are, and which of them the body itself couples.
pub struct Unknowns {
    /// For each node.
    numbers: Vec<u32>,
    places: Vec<DVec3>,
    /// After those of the nodes comes one for the pressure in each balloon.
    graph: Graph,
}

impl Unknowns {
    pub fn new(Dynamics { model, elastic, anchors, balloons, .. }: &Dynamics) -> Self {
        let mut unknowns = Self { numbers: Vec::new(), places: Vec::new(), graph: Graph::new() };
        for (node, &place) in model.nodes.iter().zip(&model.rest) {
            unknowns.numbers.push(if node.mobility > 0.0 { unknowns.places.len() as u32 } else { NO_UNKNOWN });
            if node.mobility > 0.0 {
                unknowns.places.push(place);
            }
        }
        let mut graph = vec![Vec::new(); unknowns.places.len()];
        let mut groups = FxHashSet::default();
        elastic.for_each_nodes(|nodes| groups.extend([unknowns.of(nodes, model)]));
        groups.extend(anchors.iter().map(|anchor| unknowns.of(&[anchor.particle], model)));
        couple(groups, &mut graph);
        for balloon in balloons {
            let pressure = graph.len() as u32;
            let own = balloon.particles.iter().map(|&particle| unknowns.numbers[particle as usize]);
            let own = Vec::from_iter(own.filter(|&unknown| unknown != NO_UNKNOWN));
            own.iter().for_each(|&unknown| graph[unknown as usize].push(pressure));
            graph.push(own);
        }
        Self { graph, ..unknowns }
    }

    /// Those that stand for these nodes, in order.
    fn of(&self, nodes: &[u32], model: &Model) -> Group {
        let stencil = model.expand(nodes.iter().map(|&node| (node, 1.0)));
        let mut own = Group::from_iter(stencil.iter().map(|&(node, _)| self.numbers[node as usize]));
        own.retain(|unknown| *unknown != NO_UNKNOWN);
        own.sort_unstable();
        own
    }

    /// The mean distance at rest from an unknown to the nearest that it is coupled with.
    pub fn spacing(&self) -> f64 {
        let nearest = self.places.iter().zip(&self.graph).filter_map(|(place, others)| {
            let others = others.iter().filter_map(|&other| self.places.get(other as usize));
            others.map(|other| other.distance(*place)).reduce(f64::min)
        });
        nearest.sum::<f64>() / self.places.len().max(1) as f64
    }

    /// With the nodes of each of those groups coupled too.
    pub fn system(&self, groups: &[Vec<u32>], model: &Model) -> System {
        let mut graph = self.graph.clone();
        couple(groups.iter().map(|nodes| self.of(nodes, model)), &mut graph);
        System::new(&graph, &self.places)
    }

    /// Whether the body itself couples all these nodes, none of which is carried.
    pub fn are_coupled(&self, nodes: impl Iterator<Item = u32> + Clone) -> bool {
        let own = nodes.map(|node| self.numbers[node as usize]).filter(|&own| own != NO_UNKNOWN);
        own.clone().all(|row| {
            own.clone().all(|column| row <= column || self.graph[row as usize].binary_search(&column).is_ok())
        })
    }
}

pub struct Equations<'a> {
    pub system: &'a mut System,
    pub unknowns: &'a Unknowns,
    pub model: &'a Model,
    /// A correction changes a velocity by itself over these seconds.
    pub step: f64,
    /// From 0 for the true Hessian, to 1 for one that is too stiff all ways, and so cannot overshoot.
    pub caution: f64,
}

impl Equations<'_> {
    #[inline]
    pub fn add_force(&mut self, node: u32, force: DVec3) {
        for &(node, weight) in self.model.carriers_of(node).map_or(&[(node, 1.0)][..], |carriers| carriers) {
            let row = self.unknowns.numbers[node as usize];
            if row != NO_UNKNOWN {
                self.system.add_right(row, force * weight);
            }
        }
    }

    /// A block of the Hessian. Off the diagonal of its term, it stands for its transpose too.
    #[inline]
    pub fn add_block(&mut self, [row, column]: [u32; 2], block: DMat3, is_diagonal: bool) {
        let own = [[(row, 1.0)], [(column, 1.0)]];
        let rows = self.model.carriers_of(row).map_or(&own[0][..], |carriers| carriers);
        let columns = self.model.carriers_of(column).map_or(&own[1][..], |carriers| carriers);
        for &(row, row_weight) in rows {
            for &(column, column_weight) in columns {
                let [row, column] = [row, column].map(|node| self.unknowns.numbers[node as usize]);
                if row == NO_UNKNOWN || column == NO_UNKNOWN || (is_diagonal && row < column) {
                    continue;
                }
                let block = if row == column && !is_diagonal { block + block.transpose() } else { block };
                self.system.add(row, column, block * (row_weight * column_weight));
            }
        }
    }

    /// A force on a weighted sum of nodes, and the symmetric stiffness with which it falls as that sum grows.
    #[inline]
    pub fn add_spring(&mut self, stencil: &[(u32, f64)], force: DVec3, stiffness: DMat3) {
        if self.model.carries_any(stencil) {
            // Neighbours on a solid share most of their cells' corners, so these are far fewer blocks.
            return self.add_spring(&self.model.expand(stencil.iter().copied()), force, stiffness);
        }
        for (at, &(row, row_weight)) in stencil.iter().enumerate() {
            self.add_force(row, force * row_weight);
            for (other, &(column, column_weight)) in stencil[..=at].iter().enumerate() {
                self.add_block([row, column], stiffness * (row_weight * column_weight), at == other);
            }
        }
    }

    /// The gradients times the corrections are to make up `lack`, but for the pressure times `compliance`.
    pub fn add_pressure(
        &mut self,
        balloon: usize,
        gradients: impl Iterator<Item = (u32, DVec3)>,
        lack: f64,
        compliance: f64,
    ) {
        let pressure = (self.unknowns.places.len() + balloon) as u32;
        self.system.add(pressure, pressure, DMat3::IDENTITY * -compliance);
        self.system.add_right(pressure, DVec3::X * lack);
        for (particle, gradient) in gradients {
            let row = self.unknowns.numbers[particle as usize];
            if row != NO_UNKNOWN {
                self.system.add(row, pressure, outer(gradient, DVec3::X));
            }
        }
    }

    /// The correction of each node.
    pub fn solve(&self) -> Vec<DVec3> {
        let solution = self.system.solve();
        let of_node =
            |node: u32| solution.get(self.unknowns.numbers[node as usize] as usize).copied().unwrap_or_default();
        let of_any = |node: u32| match self.model.carriers_of(node) {
            Some(carriers) => carriers.iter().map(|&(carrier, weight)| of_node(carrier) * weight).sum(),
            None => of_node(node),
        };
        (0..self.model.nodes.len() as u32).map(of_any).collect()
    }
}
