//! Walking through instances, one drawn copy of a mesh at a time. The walk has a stack of its own, and never recurses.

use crate::{Attribute, Attributes, Geometry, GeometryInternals, Instance, Material, Mesh, Result};
use glam::{DAffine3, DVec3, Vec4};
use std::collections::BTreeMap;
use std::sync::Arc;

/// One drawn copy of a mesh.
#[derive(Clone, Debug)]
pub struct MeshCopy<'a> {
    /// The shared mesh.
    pub mesh: &'a Mesh,
    /// Where it stands.
    pub matrix: DAffine3,
    /// The node in a module that this is a copy of.
    pub node: Option<&'a str>,
    inherited: Option<&'a Arc<Material>>,
    repaint: bool,
    /// The attributes of the copies that it lies in, outermost first, each with the number of that copy.
    carried: Vec<(&'a Attributes, usize)>,
}

impl<'a> MeshCopy<'a> {
    /// A mesh as it is.
    pub fn of(mesh: &'a Mesh) -> Self {
        Self { mesh, matrix: DAffine3::IDENTITY, node: None, inherited: None, repaint: false, carried: Vec::new() }
    }

    /// The material of the faces in a slot. Lines and points use slot 0.
    pub fn material(&self, slot: usize) -> Option<&'a Arc<Material>> {
        match self.mesh.materials().get(slot) {
            Some(Some(own)) if !self.repaint => Material::prevailing(Some(own), self.inherited),
            _ => self.inherited,
        }
    }

    /// That of each slot of its mesh, and then that of any slot beyond.
    pub fn materials(&self) -> impl Iterator<Item = Option<&'a Arc<Material>>> {
        (0..=self.mesh.materials().len()).map(|slot| self.material(slot))
    }

    /// Where each point stands.
    pub fn positions(&self) -> impl Iterator<Item = DVec3> + use<'a> {
        let matrix = self.matrix;
        self.mesh.positions().iter().map(move |position| matrix.transform_point3(position.as_dvec3()))
    }

    /// Whether the matrix turns faces inside out.
    pub fn is_mirrored(&self) -> bool {
        // The determinant of a collapsed matrix has the sign of its rounding errors.
        self.matrix.matrix3.determinant() < 0.0 && crate::placement::invert(&self.matrix).is_some()
    }

    /// An attribute that it carries as a copy, with its index in that. Of copies within copies, the innermost counts.
    ///
    /// It holds for the whole mesh, unless that has its own of this name. Colours multiply: see [`tint`](Self::tint).
    pub fn attribute(&self, name: &str) -> Option<(&'a Attribute, usize)> {
        self.carried.iter().rev().find_map(|&(attributes, copy)| Some((attributes.get(name)?, copy)))
    }

    /// All that it carries as a copy, in order of name.
    pub fn attributes(&self) -> impl Iterator<Item = (&'a str, &'a Attribute, usize)> + use<'a> {
        let mut innermost = BTreeMap::new();
        for &(attributes, copy) in &self.carried {
            innermost.extend(attributes.iter().map(|(name, attribute)| (name, (attribute, copy))));
        }
        innermost.into_iter().map(|(name, (attribute, copy))| (name, attribute, copy))
    }

    /// Whether both have the same attributes, whatever their values.
    pub(super) fn has_attributes_of(&self, other: &Self) -> bool {
        let is_alike = |(own, other): (&(&Attributes, _), &(&Attributes, _))| std::ptr::eq(own.0, other.0);
        std::ptr::eq(self.mesh, other.mesh)
            && self.carried.len() == other.carried.len()
            && self.carried.iter().zip(&other.carried).all(is_alike)
    }

    /// The product of the `color`s that it carries, if any. That multiplies the mesh's own `color`, or stands for it.
    pub fn tint(&self) -> Option<Vec4> {
        let color_of = |&(attributes, copy): &(&Attributes, usize)| {
            let colors = attributes.get(Attribute::COLOR).filter(|colors| colors.width() == 4)?;
            Some(Vec4::from_slice(colors.get(copy)))
        };
        self.carried.iter().filter_map(color_of).reduce(|outer, inner| outer * inner)
    }

    /// Its mesh, in its own space, with what it carries put on the points. Positions and faces stay shared.
    pub fn to_mesh(&self) -> Result<Mesh> {
        let mut mesh = self.mesh.clone();
        if !self.carried.is_empty() {
            let in_own_space = Self { matrix: DAffine3::IDENTITY, ..self.clone() };
            let is_carried = |name: &str| self.attribute(name).is_some();
            super::join_attributes::join_attributes(&[in_own_space], &mut mesh, &is_carried)?;
        }
        Ok(mesh)
    }

    /// A mesh with the slots of its own, in the materials that it is drawn in.
    pub fn painted(&self, mut mesh: Mesh) -> Mesh {
        let slots = self.mesh.materials().len().max(1);
        mesh.set_materials(self.materials().take(slots).map(|material| material.cloned()).collect());
        mesh
    }
}

/// Every copy of a mesh in some geometry, in drawing order.
pub struct Copies<'a> {
    first: Option<MeshCopy<'a>>,
    levels: Vec<Level<'a>>,
}

/// The instances of one geometry, and what they inherit.
struct Level<'a> {
    rest: &'a [Instance],
    /// How many copies of the first of those are done.
    done: usize,
    matrix: DAffine3,
    material: Option<&'a Arc<Material>>,
    repaint: bool,
    node: Option<&'a str>,
    carried: Vec<(&'a Attributes, usize)>,
}

impl<'a> Copies<'a> {
    /// The copies of `geometry` under `matrix`, with `material` for those that have none.
    pub fn new(geometry: &'a Geometry, matrix: DAffine3, material: Option<&'a Arc<Material>>) -> Self {
        let mut copies = Self { first: None, levels: Vec::new() };
        let rest = geometry.children();
        let level = Level { rest, done: 0, matrix, material, repaint: false, node: None, carried: Vec::new() };
        copies.first = copies.enter(geometry, level);
        copies
    }

    fn enter(&mut self, geometry: &'a Geometry, mut level: Level<'a>) -> Option<MeshCopy<'a>> {
        let Level { matrix, material, repaint, node, .. } = level;
        let is_leaf = level.rest.is_empty();
        let carried = if is_leaf { std::mem::take(&mut level.carried) } else { level.carried.clone() };
        if !is_leaf {
            self.levels.push(level);
        }
        Some(MeshCopy { mesh: geometry.own_mesh()?, matrix, node, inherited: material, repaint, carried })
    }
}

impl<'a> Level<'a> {
    /// Moves on to the next copy, and gives its geometry with the level inside that.
    fn advance(&mut self) -> Option<(&'a Geometry, Self)> {
        let (instance, later) = self.rest.split_first()?;
        let copy = self.done;
        self.done += 1;
        if self.done == instance.count() {
            self.rest = later;
            self.done = 0;
        }
        let mut carried = self.carried.clone();
        if let Some(many) = instance.many.as_ref().filter(|many| !many.attributes().is_empty()) {
            carried.push((many.attributes(), copy));
        }
        let inside = Self {
            rest: instance.geometry.children(),
            done: 0,
            matrix: self.matrix * instance.matrix_of(copy),
            material: if self.repaint {
                self.material
            } else {
                Material::prevailing(instance.material.as_ref(), self.material)
            },
            repaint: self.repaint || instance.repaint,
            node: instance.node.as_deref().or(self.node),
            carried,
        };
        Some((&instance.geometry, inside))
    }
}

impl<'a> Iterator for Copies<'a> {
    type Item = MeshCopy<'a>;

    fn next(&mut self) -> Option<MeshCopy<'a>> {
        let mut found = self.first.take();
        while found.is_none() {
            match self.levels.last_mut()?.advance() {
                Some((geometry, inside)) => found = self.enter(geometry, inside),
                None => drop(self.levels.pop()),
            }
        }
        found
    }
}
