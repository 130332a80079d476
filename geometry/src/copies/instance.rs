//! One geometry within another: once, or many times by columns of placements.

use crate::attribute::Picks;
use crate::parallel::filled;
use crate::placement::same_matrix;
use crate::{Attribute, Attributes, Counts, Domain, Error, Geometry, Material, Meaning, Mesh, Positions, Result};
use glam::{DAffine3, Mat3, Vec3};
use std::sync::Arc;

/// A reference to other geometry, with where and how it is drawn.
#[derive(Clone, Debug, PartialEq)]
pub struct Instance {
    /// What is drawn.
    pub geometry: Geometry,
    /// Where it stands.
    pub matrix: DAffine3,
    /// For whatever inside has no material of its own.
    pub material: Option<Arc<Material>>,
    /// Whether the materials inside are ignored.
    pub repaint: bool,
    /// The node in a module that this is a copy of.
    pub node: Option<Arc<str>>,
    /// With these it stands for one copy under each, in front of `matrix`.
    pub many: Option<Arc<Placements>>,
}

impl Instance {
    /// One copy under a matrix.
    pub fn new(geometry: Geometry, matrix: DAffine3) -> Self {
        Self { geometry, matrix, material: None, repaint: false, node: None, many: None }
    }

    /// How many copies it stands for.
    pub fn count(&self) -> usize {
        self.many.as_ref().map_or(1, |many| many.positions.len())
    }

    /// Where one of those stands.
    #[inline]
    pub fn matrix_of(&self, copy: usize) -> DAffine3 {
        self.many.as_ref().map_or(self.matrix, |many| many.matrix(copy) * self.matrix)
    }

    pub(crate) fn counts(&self) -> Counts {
        let Counts { objects, vertices, faces } = self.geometry.counts();
        let times = |count: u64| count.saturating_mul(self.count() as u64);
        Counts { objects: times(objects), vertices: times(vertices), faces: times(faces) }
    }

    /// Whether it draws just what its geometry does.
    pub(crate) fn changes_nothing(&self) -> bool {
        let has_look = self.material.is_some() || self.repaint || self.node.is_some();
        !has_look && self.many.is_none() && self.matrix == DAffine3::IDENTITY
    }

    /// Whether both are equal but for their geometry.
    pub(crate) fn stands_like(&self, other: &Self) -> bool {
        let shares_placements = self.many.as_ref().map(Arc::as_ptr) == other.many.as_ref().map(Arc::as_ptr);
        same_matrix(&self.matrix, &other.matrix)
            && self.material == other.material
            && self.repaint == other.repaint
            && self.node == other.node
            && (shares_placements || self.many == other.many)
    }
}

/// Where many copies of one geometry stand and what they carry, as columns.
#[derive(Clone, Debug, PartialEq)]
pub struct Placements {
    positions: Arc<Positions>,
    axes: Arc<Vec<Mat3>>,
    attributes: Attributes,
}

impl Placements {
    /// One copy at each position, with the axes of the same index. A copy without any is neither turned nor scaled.
    ///
    /// All numbers must be finite.
    pub fn new(positions: Vec<Vec3>, axes: Vec<Mat3>) -> Self {
        Self::at(Arc::new(Positions(positions)), axes)
    }

    /// The same on each point of a mesh, whose positions it shares.
    pub fn on(points: &Mesh, axes: Vec<Mat3>) -> Self {
        Self::at(points.positions.clone(), axes)
    }

    fn at(positions: Arc<Positions>, mut axes: Vec<Mat3>) -> Self {
        if !axes.is_empty() {
            axes.resize(positions.len(), Mat3::IDENTITY);
        }
        Self { positions, axes: Arc::new(axes), attributes: Attributes::default() }
    }

    /// The origin of each copy.
    pub fn positions(&self) -> &[Vec3] {
        &self.positions
    }

    /// The axes of each. It is empty if none is turned or scaled.
    pub fn axes(&self) -> &[Mat3] {
        &self.axes
    }

    /// What the copies carry.
    pub fn attributes(&self) -> &Attributes {
        &self.attributes
    }

    /// Adds or replaces an attribute, which has a value for each copy.
    pub fn set_attribute(&mut self, name: &str, attribute: Attribute) -> Result<()> {
        // Copies share their shading and their strokes, so these would show only once they were spelled out.
        let is_shading = Meaning::of_name(name, attribute.width()).is_shading() || attribute.meaning().is_shading();
        if is_shading || name == Attribute::STROKE_WIDTH {
            let message = format_args!("copies share their `{name}`, so none can have its own; use another name");
            return Err(Error::refused(message));
        }
        self.attributes.set(name, attribute.with_domain(Domain::Copy), self.positions.len())
    }

    /// Some of the copies.
    ///
    /// # Panics
    /// If there is no copy of one of those numbers.
    #[must_use]
    pub fn subset(&self, copies: &[u32]) -> Self {
        let positions = filled(copies.len(), |at| self.positions[copies[at] as usize]);
        let axes = filled(if self.axes.is_empty() { 0 } else { copies.len() }, |at| self.axes[copies[at] as usize]);
        self.carried_to(copies, Self::new(positions, axes))
    }

    /// Some of the copies, in other places.
    pub(super) fn placed_anew(&self, copies: &[u32], positions: Vec<Vec3>, mut axes: Vec<Mat3>) -> Self {
        if axes.iter().all(|own| *own == Mat3::IDENTITY) {
            axes = Vec::new();
        }
        self.carried_to(copies, Self::new(positions, axes))
    }

    fn carried_to(&self, copies: &[u32], mut others: Self) -> Self {
        if !self.attributes.is_empty() {
            let picked = Picks(copies.to_vec());
            for (name, attribute) in self.attributes.iter() {
                others.attributes.insert(name, picked.carry(attribute));
            }
        }
        others
    }

    /// A loose point for each copy, which shares its position.
    pub(super) fn as_points(&self) -> Mesh {
        Mesh::of_loose_points(self.positions.clone())
    }

    #[inline]
    pub(super) fn matrix(&self, copy: usize) -> DAffine3 {
        let axes = self.axes.get(copy).unwrap_or(&Mat3::IDENTITY);
        DAffine3::from_mat3_translation(axes.as_dmat3(), self.positions[copy].as_dvec3())
    }

    pub(crate) fn bytes(&self) -> usize {
        let attributes: usize = self.attributes.iter().map(|(_, attribute)| attribute.bytes()).sum();
        size_of_val(&**self.positions) + size_of_val(self.axes()) + attributes
    }
}
