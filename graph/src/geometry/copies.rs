//! Spelling instances out, one copy of a mesh at a time.

use super::{Geometry, Instance, Mesh, Triangle, triangulate};
use crate::Material;
use glam::{DAffine3, DMat3, DVec3};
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
        // The determinant of a collapsed matrix has the sign of its rounding errors.
        self.matrix.matrix3.determinant() < 0.0 && crate::placement::invert(&self.matrix).is_some()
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
        let is_same_mesh = a.topology == b.topology && a.slots == b.slots && (shared || same_places());
        (0..=slots).all(|slot| self.material(slot) == other.material(slot)) && (is_same_mesh || self.covers_like(other))
    }

    /// A last bit can change how a Boolean cuts its faces up, so a surface is also known by its area and its moments.
    fn covers_like(&self, other: &Self) -> bool {
        let origin = self.matrix.translation;
        let reach = self.positions().fold(0.0, |reach: f64, point| reach.max(point.distance(origin)));
        let moments = |copy: &Self| {
            let points = Vec::from_iter(copy.positions().map(|point| (point - origin) / reach));
            let of_triangle = |triangle: Triangle| {
                let [a, b, c] =
                    triangle.corners.map(|corner| points[copy.mesh.faces().corners()[corner as usize] as usize]);
                let spread =
                    a.length_squared() + b.length_squared() + c.length_squared() + (a + b + c).length_squared();
                let slot = copy.mesh.material_slot(triangle.face as usize) as f64;
                DMat3::from_cols((a + b + c) / 3.0, DVec3::new(1.0, spread / 12.0, slot), DVec3::ZERO)
                    * (b - a).cross(c - a).length()
            };
            triangulate(copy.mesh).into_iter().map(of_triangle).sum::<DMat3>()
        };
        let (own, theirs) = (moments(self), moments(other));
        let is_surface = |copy: &Self| copy.mesh.lines().is_empty() && copy.mesh.loose_points().is_empty();
        is_surface(self) && is_surface(other) && own.abs_diff_eq(theirs, 2e-6 * own.y_axis.x)
    }
}

/// Every copy of a mesh in some geometry, in drawing order.
pub struct Copies<'a> {
    first: Option<MeshCopy<'a>>,
    levels: Vec<Level<'a>>,
}

struct Level<'a> {
    rest: &'a [Instance],
    /// How many copies of the first of those are done.
    done: usize,
    matrix: DAffine3,
    material: Option<&'a Arc<Material>>,
    repaint: bool,
    node: Option<&'a str>,
}

impl<'a> Copies<'a> {
    /// The copies of `geometry` under `matrix`, with `material` for those that have none.
    pub fn new(geometry: &'a Geometry, matrix: DAffine3, material: Option<&'a Arc<Material>>) -> Self {
        let mut copies = Self { first: None, levels: Vec::new() };
        let level = Level { rest: geometry.children(), done: 0, matrix, material, repaint: false, node: None };
        copies.first = copies.enter(geometry, level);
        copies
    }

    fn enter(&mut self, geometry: &'a Geometry, level: Level<'a>) -> Option<MeshCopy<'a>> {
        let Level { matrix, material, repaint, node, .. } = level;
        if !level.rest.is_empty() {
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
            let Some((instance, later)) = outer.rest.split_first() else {
                self.levels.pop();
                continue;
            };
            let matrix = outer.matrix * instance.matrix_of(outer.done);
            (outer.rest, outer.done) =
                if outer.done + 1 == instance.count() { (later, 0) } else { (outer.rest, outer.done + 1) };
            let level = Level {
                rest: instance.geometry.children(),
                done: 0,
                matrix,
                material: instance.material.as_ref().filter(|_| !outer.repaint).or(outer.material),
                repaint: outer.repaint || instance.repaint,
                node: instance.node.as_deref().or(outer.node),
            };
            found = self.enter(&instance.geometry, level);
        }
        found
    }
}
