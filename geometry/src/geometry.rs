//! Geometry: a mesh, and instances of other geometry, shared by reference.

use crate::limit::within_limit;
use crate::memory::check_room;
use crate::{Copies, Instance, Material, Mesh, MeshCopy, Placements, Result, join};
use glam::DAffine3;
use rustc_hash::{FxHashMap, FxHashSet};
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
    /// Whether any instance in it, however deep, has placements, or would have if any copies were left.
    has_placements: bool,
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

    fn of(mesh: &Mesh) -> Self {
        Self { objects: 1, vertices: mesh.positions().len() as u64, faces: mesh.faces().len() as u64 }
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
    /// Shared copies of other geometry, each under its matrix.
    pub fn instances(copies: impl IntoIterator<Item = (Geometry, DAffine3)>) -> Self {
        Self::new(None, copies.into_iter().map(|(geometry, matrix)| Instance::new(geometry, matrix)).collect())
    }

    /// Whether it draws nothing.
    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    /// Its size with every instance spelled out. This is known without spelling them out.
    pub fn counts(&self) -> Counts {
        self.0.as_ref().map(|shared| shared.counts).unwrap_or_default()
    }

    /// Each drawn copy of a mesh, in drawing order, without spelling any out.
    pub fn copies(&self) -> Copies<'_> {
        Copies::new(self, DAffine3::IDENTITY, None)
    }

    /// Each mesh in it once, however many copies it has.
    pub fn distinct_meshes(&self) -> impl Iterator<Item = &Mesh> {
        self.distinct_parts().filter_map(Self::own_mesh)
    }

    /// Itself and each geometry that it instances, however deep, once.
    fn distinct_parts(&self) -> impl Iterator<Item = &Self> {
        let mut first = Some(self);
        let mut waiting = Vec::new();
        let mut seen = FxHashSet::default();
        std::iter::from_fn(move || {
            let part = first.take().or_else(|| waiting.pop())?;
            let children = part.children().iter().map(|child| &child.geometry);
            waiting.extend(children.filter(|child| seen.insert(child.serial())));
            Some(part)
        })
    }

    /// Everything as one mesh, unless that has more than `limit` elements. Without instances, nothing is copied.
    pub fn realize(&self, limit: u64) -> Result<Mesh> {
        if self.children().is_empty() {
            return Ok(self.own_mesh().cloned().unwrap_or_default());
        }
        within_limit(self.counts().elements(), limit)?;
        check_room(self.counts().elements(), self.bytes_per_element())?;
        check_room(self.counts().objects, size_of::<MeshCopy>() as u64)?;
        let mut copies = Vec::with_capacity(self.counts().objects as usize);
        copies.extend(self.copies());
        join(&copies)
    }

    /// The same geometry with the material slots of its mesh filled, or those of the meshes that it instances.
    #[must_use]
    pub fn with_materials(&self, materials: &[Option<Arc<Material>>]) -> Self {
        let filled = |geometry: &Self| {
            let mut mesh = geometry.own_mesh()?.clone();
            mesh.set_materials(materials.to_vec());
            Some(mesh)
        };
        let mut done = FxHashMap::default();
        let mut instances = self.children().to_vec();
        for Instance { geometry, .. } in &mut instances {
            let fill = || Self::new(filled(geometry), geometry.children().to_vec());
            *geometry = done.entry(geometry.serial()).or_insert_with(fill).clone();
        }
        Self::new(filled(self), instances)
    }

    /// A copy of it at each placement.
    #[must_use]
    pub fn repeated(self, placements: Placements) -> Self {
        Self::new(None, vec![Instance { many: Some(Arc::new(placements)), ..Instance::new(self, DAffine3::IDENTITY) }])
    }

    /// Under that matrix.
    #[must_use]
    pub fn placed(self, matrix: DAffine3) -> Self {
        Self::instances([(self, matrix)])
    }

    /// With that material wherever it has none.
    #[must_use]
    pub fn painted(self, material: Option<Arc<Material>>) -> Self {
        Self::new(None, vec![Instance { material, ..Instance::new(self, DAffine3::IDENTITY) }])
    }

    fn only_child(&self) -> Option<&Instance> {
        if let (None, [only]) = (self.own_mesh(), self.children()) { Some(only) } else { None }
    }

    pub(crate) fn has_placements(&self) -> bool {
        self.0.as_ref().is_some_and(|shared| shared.has_placements)
    }
}

/// A reader wraps what a wire brings anew on each try, to place it and to paint it. Were those wrappers not the same
/// each time, it would never find the result that it has waited for.
const PASSING_WRAPPERS: usize = 2;

static SERIAL: AtomicU64 = AtomicU64::new(1);

/// The pairs of serial numbers that need no second look.
pub type Compared = FxHashSet<(u64, u64)>;

/// How a geometry is laid out and shared. The runtime needs this, and the `nestwire` crate does not export it.
#[doc(hidden)]
pub trait GeometryInternals {
    /// A mesh and instances. What draws nothing is left out.
    fn new(mesh: Option<Mesh>, instances: Vec<Instance>) -> Self;

    /// What stays beside some copies. Even if there are none of those, its objects then do not count as copies.
    fn beside_copies(self) -> Self;

    /// Tells it from every other geometry that there has been. It is zero for the empty one.
    fn serial(&self) -> u64;

    /// The mesh that it has beside its instances.
    fn own_mesh(&self) -> Option<&Mesh>;

    /// Its instances.
    fn children(&self) -> &[Instance];

    /// What its own mesh and placements take, whether or not it shares those.
    fn own_bytes(&self) -> u64;

    /// What it takes beyond the arrays that it shares with `other`.
    fn bytes_beside(&self, other: &Self) -> u64;

    /// What its meshes take for each of their points and faces, with their attributes.
    fn bytes_per_element(&self) -> u64;

    /// Whether both are the same references in the same places. Never looks into a mesh.
    fn same(&self, other: &Self) -> bool;

    /// Geometries that are [`same`](Self::same) hash alike.
    fn hash_coarsely(&self, state: &mut impl Hasher);

    /// Whether both have equal contents. What has been compared before is passed over.
    fn equals(&self, other: &Self, compared: &mut Compared) -> bool;
}

impl GeometryInternals for Geometry {
    fn new(mesh: Option<Mesh>, mut instances: Vec<Instance>) -> Self {
        let mesh = mesh.filter(|mesh| !mesh.positions().is_empty());
        instances.retain(|instance| !instance.geometry.is_empty() && instance.count() > 0);
        match (&mesh, &instances[..]) {
            (None, []) => return Self(None),
            (None, [only]) if only.changes_nothing() => return only.geometry.clone(),
            _ => {}
        }
        let counts = mesh.iter().map(Counts::of).chain(instances.iter().map(Instance::counts)).sum();
        let has_placements = instances.iter().any(|own| own.many.is_some() || own.geometry.has_placements());
        let serial = SERIAL.fetch_add(1, Ordering::Relaxed);
        Self(Some(Arc::new(Shared { serial, mesh, instances, counts, has_placements })))
    }

    fn beside_copies(self) -> Self {
        let Some(shared) = self.0.as_ref().filter(|shared| !shared.has_placements) else { return self };
        Self(Some(Arc::new(Shared {
            serial: SERIAL.fetch_add(1, Ordering::Relaxed),
            mesh: None,
            counts: shared.counts,
            instances: vec![Instance::new(self, DAffine3::IDENTITY)],
            has_placements: true,
        })))
    }

    fn serial(&self) -> u64 {
        self.0.as_ref().map_or(0, |shared| shared.serial)
    }

    fn own_mesh(&self) -> Option<&Mesh> {
        self.0.as_ref()?.mesh.as_ref()
    }

    fn children(&self) -> &[Instance] {
        self.0.as_ref().map_or(&[], |shared| &shared.instances)
    }

    fn own_bytes(&self) -> u64 {
        let placements: usize = self.children().iter().flat_map(|child| &child.many).map(|many| many.bytes()).sum();
        (self.own_mesh().map_or(0, Mesh::bytes) + placements) as u64
    }

    fn bytes_beside(&self, other: &Self) -> u64 {
        if let (Some(own), Some(other), []) = (self.own_mesh(), other.own_mesh(), self.children()) {
            return own.bytes_beside(other) as u64;
        }
        self.distinct_parts().map(Self::own_bytes).sum()
    }

    fn bytes_per_element(&self) -> u64 {
        let bytes: usize = self.distinct_meshes().map(Mesh::bytes).sum();
        let elements: u64 = self.distinct_meshes().map(|mesh| Counts::of(mesh).elements()).sum();
        (bytes as u64).div_ceil(elements.max(1))
    }

    fn same(&self, other: &Self) -> bool {
        if self.has_placements() != other.has_placements() {
            return false;
        }
        let mut pair = (self, other);
        for _ in 0..PASSING_WRAPPERS {
            match (pair.0.only_child(), pair.1.only_child()) {
                (Some(a), Some(b)) if a.stands_like(b) => pair = (&a.geometry, &b.geometry),
                _ => break,
            }
        }
        let (own, other) = pair;
        if own.serial() == other.serial() {
            return true;
        }
        let is_same = |(a, b): (&Instance, &Instance)| a.geometry.serial() == b.geometry.serial() && a.stands_like(b);
        own.own_mesh().is_none()
            && other.own_mesh().is_none()
            && own.children().len() == other.children().len()
            && own.children().iter().zip(other.children()).all(is_same)
    }

    fn hash_coarsely(&self, state: &mut impl Hasher) {
        let hash_place = |instance: &Instance, state: &mut _| {
            instance.matrix.translation.to_array().map(f64::to_bits).hash(state);
        };
        let mut inner = self;
        for _ in 0..PASSING_WRAPPERS {
            let Some(only) = inner.only_child() else { break };
            hash_place(only, state);
            inner = &only.geometry;
        }
        if let (None, [first, ..]) = (inner.own_mesh(), inner.children()) {
            first.geometry.serial().hash(state);
            hash_place(first, state);
        } else {
            inner.serial().hash(state);
        }
    }

    fn equals(&self, other: &Self, compared: &mut Compared) -> bool {
        let mut pairs = vec![(self, other)];
        while let Some((a, b)) = pairs.pop() {
            if a.serial() == b.serial() || !compared.insert((a.serial(), b.serial())) {
                continue;
            }
            let children = || a.children().iter().zip(b.children());
            if a.own_mesh() != b.own_mesh()
                || a.has_placements() != b.has_placements()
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
