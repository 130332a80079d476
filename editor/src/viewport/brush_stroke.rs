//! One stroke of the weight brush.
//!
//! A point goes toward its goal by the most that any dab has covered it, so the pace of the hand does not count. Linked
//! points get the same weight, and the group that is stored is sparse.

use crate::Id;
use crate::drawing::heat::is_paintable;
use crate::session::Command;
use glam::{DAffine3, DVec3};
use nestwire_graph::geometry::MeshCopy;
use nestwire_graph::{Attribute, Binding, Domain, Mesh, Node};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Effect {
    Add,
    Subtract,
    Smooth,
}

pub struct BrushStroke {
    node: Id,
    group: String,
    mesh: Mesh,
    /// Of each point in the world, as it is drawn.
    positions: Vec<DVec3>,
    before: Vec<f32>,
    goals: Vec<f32>,
    covered: Vec<f32>,
    last_dab: DVec3,
}

/// Whether the modifiers have kept the points, so that those drawn are the object's own.
fn has_same_points(own: &Mesh, drawn: &MeshCopy) -> bool {
    drawn.mesh.positions().len() == own.positions().len()
}

/// The object's own mesh with the groups that its modifiers work out, which it would lose with its first painted one.
///
/// `skin` is the Skin above it that weighs automatically, with its world matrix.
pub fn with_derived_groups(mut mesh: Mesh, drawn: &MeshCopy, skin: Option<(Node, DAffine3)>) -> Option<Mesh> {
    if has_same_points(&mesh, drawn) {
        for (name, group) in drawn.mesh.groups().filter(|(_, attribute)| is_paintable(attribute)) {
            if mesh.group(name).is_none() {
                mesh.set_attribute(name, group.clone()).ok()?;
            }
        }
    } else if let Some((skin, world)) = skin {
        let bindings: Vec<Binding> = skin.literal("bones")?;
        if bindings.iter().all(|binding| mesh.group(&binding.group).is_none()) {
            let all = Vec::from_iter(bindings.iter().cloned().map(Some));
            let groups = nestwire_nodes::automatic_weights(&mesh, world.inverse() * drawn.matrix, &all);
            for (binding, group) in bindings.iter().zip(groups) {
                mesh.set_attribute(&binding.group, group?).ok()?;
            }
        }
    }
    Some(mesh)
}

/// The weight of every point, in a list of its own, so that the group stays sparse.
fn dense_weights(mesh: &Mesh, group: &str) -> Vec<f32> {
    let mut weights = vec![0.0; mesh.positions().len()];
    if let Some(group) = mesh.group(group) {
        for (point, weight) in mesh.evened(group).nonzero() {
            weights[point as usize] = weight;
        }
    }
    weights
}

/// The mean of the weights of the faces around each point, across seams too.
fn blurred(mesh: &Mesh, weights: Vec<f32>) -> Vec<f32> {
    let on_faces = mesh.converted(&Attribute::new(Domain::Point, 1, weights), Domain::Face);
    mesh.converted(&on_faces, Domain::Point).numbers().to_vec()
}

impl BrushStroke {
    pub fn begin(node: Id, mesh: Mesh, drawn: &MeshCopy, group: String, effect: Effect, at: DVec3) -> Self {
        let shown = if has_same_points(&mesh, drawn) { drawn.mesh } else { &mesh };
        let count = mesh.positions().len();
        // A modifier may have moved linked points apart, and yet each dab must cover them alike.
        let leaders = (0..count as u32).map(|point| shown.positions()[mesh.leader(point) as usize]);
        let positions = leaders.map(|position| drawn.matrix.transform_point3(position.as_dvec3())).collect();
        let before = dense_weights(&mesh, &group);
        let goals = match effect {
            Effect::Add => vec![1.0; count],
            Effect::Subtract => vec![0.0; count],
            Effect::Smooth => blurred(&mesh, blurred(&mesh, before.clone())),
        };
        Self { node, group, mesh, positions, before, goals, covered: vec![0.0; count], last_dab: at }
    }

    /// Covers the way from the last dab, and returns the stroke so far as a draft.
    pub fn dab(&mut self, at: DVec3, radius: f64, strength: f32) -> Command {
        let way = at - self.last_dab;
        self.last_dab = at;
        for (covered, &position) in self.covered.iter_mut().zip(&self.positions) {
            let back = ((at - position).dot(way) / way.length_squared().max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
            let inward = (1.0 - position.distance_squared(at - way * back) / (radius * radius)).max(0.0) as f32;
            *covered = covered.max(strength * inward * inward);
        }
        let node = self.node.clone();
        let name = self.group.clone();
        let mesh = self.mesh.clone();
        let weights = self.weights();
        let paint = Command::new(format!("Paint {name}"), move |edit| {
            let mut mesh = mesh.clone();
            mesh.set_attribute(&name, weights.clone())?;
            edit.store_geometry(&node, mesh.into())
        });
        paint.draft(true)
    }

    fn weights(&self) -> Attribute {
        let mut nonzero = Vec::new();
        for (point, before) in self.before.iter().enumerate() {
            let weight = before + (self.goals[point] - before) * self.covered[point];
            if weight != 0.0 {
                nonzero.push((point as u32, weight));
            }
        }
        Attribute::weights(self.before.len(), nonzero)
    }
}
