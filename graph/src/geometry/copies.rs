//! Spelling instances out, one copy of a mesh at a time.

use super::{Geometry, Instance, Mesh};
use crate::Material;
use glam::{DAffine3, DVec3};
use std::sync::Arc;

/// One drawn copy of a mesh.
#[derive(Clone, Copy, Debug)]
pub struct MeshCopy<'a> {
    /// The shared mesh.
    pub mesh: &'a Mesh,
    /// Where it stands.
    pub matrix: DAffine3,
    /// The node in a module that this is a copy of.
    pub node: Option<&'a str>,
    inherited: Option<&'a Arc<Material>>,
    repaint: bool,
}

impl<'a> MeshCopy<'a> {
    /// A mesh as it is.
    pub fn of(mesh: &'a Mesh) -> Self {
        Self { mesh, matrix: DAffine3::IDENTITY, node: None, inherited: None, repaint: false }
    }

    /// The material of the faces in a slot. Lines and points use slot 0.
    pub fn material(&self, slot: usize) -> Option<&'a Arc<Material>> {
        let own = self.mesh.materials().get(slot).and_then(Option::as_ref);
        own.filter(|_| !self.repaint).or(self.inherited)
    }

    /// Where each point stands.
    pub fn positions(self) -> impl Iterator<Item = DVec3> + 'a {
        self.mesh.positions().iter().map(move |position| self.matrix.transform_point3(position.as_dvec3()))
    }

    /// Whether the matrix turns faces inside out.
    pub fn is_mirrored(&self) -> bool {
        self.matrix.matrix3.determinant() < 0.0
    }

    /// Whether both copies draw the same, up to rounding.
    pub(crate) fn looks_like(&self, other: &Self) -> bool {
        let (a, b) = (self.mesh, other.mesh);
        let slots = a.materials().len().max(b.materials().len());
        let shared =
            Arc::ptr_eq(&a.positions, &b.positions) && crate::placement::close(&self.matrix, &other.matrix, 1e-9);
        let same_places = || {
            let reach = a.positions().iter().fold(0.0, |reach: f32, position| reach.max(position.abs().max_element()));
            let extent = f64::from(reach) * crate::placement::largest_stretch(&self.matrix);
            let tolerance = 1e-6 * extent + 1e-9 * (1.0 + self.matrix.translation.length());
            self.positions().zip(other.positions()).all(|(a, b)| a.abs_diff_eq(b, tolerance))
        };
        a.topology == b.topology
            && (shared || same_places())
            && a.slots == b.slots
            && (0..=slots).all(|slot| self.material(slot) == other.material(slot))
    }
}

/// Every copy of a mesh in some geometry, in drawing order.
pub struct Copies<'a> {
    first: Option<MeshCopy<'a>>,
    levels: Vec<Level<'a>>,
}

struct Level<'a> {
    rest: std::slice::Iter<'a, Instance>,
    matrix: DAffine3,
    material: Option<&'a Arc<Material>>,
    repaint: bool,
    node: Option<&'a str>,
}

impl<'a> Copies<'a> {
    /// The copies of `geometry` under `matrix`, with `material` for those that have none.
    pub fn new(geometry: &'a Geometry, matrix: DAffine3, material: Option<&'a Arc<Material>>) -> Self {
        let mut copies = Self { first: None, levels: Vec::new() };
        let level = Level { rest: geometry.children().iter(), matrix, material, repaint: false, node: None };
        copies.first = copies.enter(geometry, level);
        copies
    }

    fn enter(&mut self, geometry: &'a Geometry, level: Level<'a>) -> Option<MeshCopy<'a>> {
        let Level { matrix, material, repaint, node, .. } = level;
        if level.rest.len() > 0 {
            self.levels.push(level);
        }
        geometry.own_mesh().map(|mesh| MeshCopy { mesh, matrix, node, inherited: material, repaint })
    }
}

impl<'a> Iterator for Copies<'a> {
    type Item = MeshCopy<'a>;

    fn next(&mut self) -> Option<MeshCopy<'a>> {
        let mut found = self.first.take();
        while found.is_none() {
            let outer = self.levels.last_mut()?;
            let Some(instance) = outer.rest.next() else {
                self.levels.pop();
                continue;
            };
            let level = Level {
                rest: instance.geometry.children().iter(),
                matrix: outer.matrix * instance.matrix,
                material: instance.material.as_ref().filter(|_| !outer.repaint).or(outer.material),
                repaint: outer.repaint || instance.repaint,
                node: instance.node.as_deref().or(outer.node),
            };
            found = self.enter(&instance.geometry, level);
        }
        found
    }
}
