//! Geometry: a mesh, and instances of other geometry, shared by reference.

mod attribute;
mod copies;
mod index_lists;
mod join;
mod mesh;
mod normals;
mod positions;
mod triangulate;

pub use attribute::{Attribute, Domain};
pub use copies::{Copies, MeshCopy};
pub use index_lists::IndexLists;
pub use join::join;
pub(crate) use mesh::Topology;
pub use mesh::{Mesh, MeshIdentity};
pub use normals::{area_vector, corner_normals, normals_by_angle};
pub use positions::{Positions, positions_to_fill};
pub use triangulate::{Triangle, triangulate};

use crate::limit::within_limit;
use crate::value::same_matrix;
use crate::{Material, Result};
use glam::{DAffine3, Mat3};
use rustc_hash::FxHashSet;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

/// What an object draws: a mesh, and instances of other geometry. Cloning shares all of it.
#[derive(Clone, Default)]
pub struct Geometry(Option<Arc<Shared>>);

struct Shared {
    /// Never used twice, unlike an address.
    serial: u64,
    mesh: Option<Mesh>,
    instances: Vec<Instance>,
    counts: Counts,
}

#[derive(Clone, Debug)]
pub(crate) struct Instance {
    pub geometry: Geometry,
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

/// Where many copies of one geometry stand, as columns.
#[derive(Clone, Debug, PartialEq)]
pub struct Placements {
    /// The origin of each.
    pub positions: Arc<Positions>,
    /// The axes of each. It is empty if none is turned or scaled.
    pub axes: Vec<Mat3>,
}

impl Placements {
    /// One copy on each point.
    pub fn on(points: &Mesh, axes: Vec<Mat3>) -> Self {
        Self { positions: points.positions.clone(), axes }
    }

    fn matrix(&self, copy: usize) -> DAffine3 {
        DAffine3::from_mat3_translation(
            self.axes.get(copy).unwrap_or(&Mat3::IDENTITY).as_dmat3(),
            self.positions[copy].as_dvec3(),
        )
    }
}

impl Instance {
    pub fn new(geometry: Geometry, matrix: DAffine3) -> Self {
        Self { geometry, matrix, material: None, repaint: false, node: None, many: None }
    }

    pub fn count(&self) -> usize {
        self.many.as_ref().map_or(1, |many| many.positions.len())
    }

    pub fn matrix_of(&self, copy: usize) -> DAffine3 {
        self.many.as_ref().map_or(self.matrix, |many| many.matrix(copy) * self.matrix)
    }

    fn counts(&self) -> Counts {
        let (Counts { objects, vertices, faces }, times) =
            (self.geometry.counts(), |count: u64| count.saturating_mul(self.count() as u64));
        Counts { objects: times(objects), vertices: times(vertices), faces: times(faces) }
    }

    fn only_places(&self) -> bool {
        self.material.is_none() && !self.repaint && self.node.is_none() && self.many.is_none()
    }

    fn stands_like(&self, other: &Self) -> bool {
        same_matrix(&self.matrix, &other.matrix)
            && (&self.material, self.repaint, &self.node) == (&other.material, other.repaint, &other.node)
            && (self.many.as_ref().map(Arc::as_ptr) == other.many.as_ref().map(Arc::as_ptr) || self.many == other.many)
    }
}

/// What geometry comes to with every instance spelled out. The counts stop at `u64::MAX`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counts {
    /// Copies of meshes.
    pub objects: u64,
    /// Points.
    pub vertices: u64,
    /// Polygons.
    pub faces: u64,
}

impl Counts {
    /// What size limits count: points and faces.
    pub fn elements(self) -> u64 {
        self.vertices.saturating_add(self.faces)
    }
}

impl std::iter::Sum for Counts {
    fn sum<I: Iterator<Item = Self>>(counts: I) -> Self {
        counts.fold(Self::default(), |a, b| Self {
            objects: a.objects.saturating_add(b.objects),
            vertices: a.vertices.saturating_add(b.vertices),
            faces: a.faces.saturating_add(b.faces),
        })
    }
}

impl Geometry {
    pub(crate) fn new(mesh: Option<Mesh>, mut instances: Vec<Instance>) -> Self {
        static SERIAL: AtomicU64 = AtomicU64::new(1);
        let mesh = mesh.filter(|mesh| !mesh.positions().is_empty());
        instances.retain(|instance| !instance.geometry.is_empty() && instance.count() > 0);
        match (&mesh, &instances[..]) {
            (None, []) => return Self(None),
            (None, [only]) if only.only_places() && only.matrix == DAffine3::IDENTITY => return only.geometry.clone(),
            _ => {}
        }
        let own = mesh.iter().map(|mesh| Counts {
            objects: 1,
            vertices: mesh.positions().len() as u64,
            faces: mesh.faces().len() as u64,
        });
        let counts = own.chain(instances.iter().map(Instance::counts)).sum();
        Self(Some(Arc::new(Shared { serial: SERIAL.fetch_add(1, Ordering::Relaxed), mesh, instances, counts })))
    }

    /// Shared copies of other geometry, each under its matrix.
    pub fn instances(copies: impl IntoIterator<Item = (Geometry, DAffine3)>) -> Self {
        Self::new(None, copies.into_iter().map(|(geometry, matrix)| Instance::new(geometry, matrix)).collect())
    }

    /// A copy of it at each placement.
    #[doc(hidden)]
    #[must_use]
    pub fn repeated(self, placements: Placements) -> Self {
        Self::new(None, vec![Instance { many: Some(Arc::new(placements)), ..Instance::new(self, DAffine3::IDENTITY) }])
    }

    /// Whether it draws nothing.
    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    /// Its size with every instance spelled out. This is known without spelling them out.
    pub fn counts(&self) -> Counts {
        self.0.as_ref().map(|shared| shared.counts).unwrap_or_default()
    }

    /// Everything as one mesh, unless that has more than `limit` elements. Without instances, nothing is copied.
    pub fn realize(&self, limit: u64) -> Result<Mesh> {
        if self.children().is_empty() {
            return Ok(self.own_mesh().cloned().unwrap_or_default());
        }
        within_limit(self.counts().elements(), limit)?;
        join(&Copies::new(self, DAffine3::IDENTITY, None).collect::<Vec<_>>())
    }

    /// The same geometry with the material slots of its mesh filled, or those of the meshes that it instances.
    #[must_use]
    pub fn with_materials(&self, materials: &[Option<Arc<Material>>]) -> Self {
        let filled =
            |geometry: &Self| geometry.own_mesh().map(|mesh| Mesh { materials: materials.to_vec(), ..mesh.clone() });
        let mut done = rustc_hash::FxHashMap::default();
        let fill = |instance: &Instance| {
            let inner = &instance.geometry;
            let geometry =
                done.entry(inner.serial()).or_insert_with(|| Self::new(filled(inner), inner.children().to_vec()));
            Instance { geometry: geometry.clone(), ..instance.clone() }
        };
        Self::new(filled(self), self.children().iter().map(fill).collect())
    }

    pub(crate) fn placed(self, matrix: DAffine3) -> Self {
        Self::instances([(self, matrix)])
    }

    /// With that material wherever it has none.
    pub(crate) fn painted(self, material: Option<Arc<Material>>) -> Self {
        Self::new(None, vec![Instance { material, ..Instance::new(self, DAffine3::IDENTITY) }])
    }

    /// Geometries that are [`same`](Self::same) hash alike.
    pub(crate) fn hash_coarsely(&self, state: &mut impl Hasher) {
        let first = self.children().first().filter(|_| self.own_mesh().is_none());
        let placed =
            |child: &Instance| (child.geometry.serial(), child.matrix.translation.to_array().map(f64::to_bits));
        first.map_or((self.serial(), [0; 3]), placed).hash(state);
    }

    /// Of its own mesh and placements, whether or not it shares those.
    pub(crate) fn own_bytes(&self) -> u64 {
        let of_mesh = |mesh: &Mesh| {
            3 * mesh.positions().len()
                + mesh.faces().len()
                + mesh.faces().corners().len()
                + mesh.attributes().map(|(_, own)| own.stored_count()).sum::<usize>()
        };
        let placements = self
            .children()
            .iter()
            .filter_map(|child| child.many.as_ref())
            .map(|many| 3 * many.positions.len() + 9 * many.axes.len());
        4 * (self.own_mesh().map_or(0, of_mesh) + placements.sum::<usize>()) as u64
    }

    pub(crate) fn serial(&self) -> u64 {
        self.0.as_ref().map_or(0, |shared| shared.serial)
    }

    pub(crate) fn own_mesh(&self) -> Option<&Mesh> {
        self.0.as_ref()?.mesh.as_ref()
    }

    /// Each mesh in it once, however many copies it has.
    #[doc(hidden)]
    pub fn distinct_meshes(&self) -> impl Iterator<Item = &Mesh> {
        let (mut next, mut waiting, mut seen) = (Some(self), Vec::new(), FxHashSet::default());
        let parts = std::iter::from_fn(move || {
            let part = next.take().or_else(|| waiting.pop())?;
            waiting.extend(
                part.children().iter().map(|child| &child.geometry).filter(|child| seen.insert(child.serial())),
            );
            Some(part)
        });
        parts.filter_map(Self::own_mesh)
    }

    pub(crate) fn children(&self) -> &[Instance] {
        self.0.as_ref().map_or(&[], |shared| &shared.instances)
    }

    /// Whether both are the same references in the same places. Never looks into a mesh.
    pub(crate) fn same(&self, other: &Self) -> bool {
        let same_child =
            |(a, b): (&Instance, &Instance)| a.geometry.serial() == b.geometry.serial() && a.stands_like(b);
        self.serial() == other.serial()
            || (self.own_mesh().is_none() && other.own_mesh().is_none())
                && self.children().len() == other.children().len()
                && self.children().iter().zip(other.children()).all(same_child)
    }
}

impl From<Mesh> for Geometry {
    fn from(mesh: Mesh) -> Self {
        Self::new(Some(mesh), Vec::new())
    }
}

impl PartialEq for Geometry {
    fn eq(&self, other: &Self) -> bool {
        self.equals(other, &mut Compared::default())
    }
}

/// The pairs of serial numbers that need no second look.
pub(crate) type Compared = FxHashSet<(u64, u64)>;

impl Geometry {
    pub(crate) fn equals(&self, other: &Self, compared: &mut Compared) -> bool {
        let mut pairs = vec![(self, other)];
        while let Some((a, b)) = pairs.pop() {
            if a.serial() == b.serial() || !compared.insert((a.serial(), b.serial())) {
                continue;
            }
            let children = || a.children().iter().zip(b.children());
            if a.own_mesh() != b.own_mesh()
                || a.children().len() != b.children().len()
                || !children().all(|(a, b)| a.stands_like(b))
            {
                return false;
            }
            pairs.extend(children().map(|(a, b)| (&a.geometry, &b.geometry)));
        }
        true
    }
}

impl fmt::Debug for Geometry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.counts().fmt(f)
    }
}

// Instances nest as deep as a user's document, so the compiler's recursive drop could overflow the stack.
impl Drop for Shared {
    fn drop(&mut self) {
        let mut doomed = std::mem::take(&mut self.instances);
        while let Some(instance) = doomed.pop() {
            if let Some(mut last_owner) = instance.geometry.0.and_then(Arc::into_inner) {
                doomed.append(&mut last_owner.instances);
            }
        }
    }
}
