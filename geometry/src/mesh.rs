//! A mesh: positions, a shared topology, attributes and material slots.

use crate::attribute::{Attributes, are_finite};
use crate::parallel::{Derived, all_batches, in_batches, map_ranges};
use crate::{
    Adjacency, Attribute, Domain, Error, IndexLists, Material, Positions, Result, Topology, positions_to_fill,
};
use glam::{Vec3, Vec4};
use rustc_hash::FxHashSet;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Polygons, polylines and loose points over one list of positions, with named attributes.
///
/// Cloning shares every array. Indices are always in range, and numbers always finite.
///
/// An imported mesh has several points in one place wherever its UVs or normals have a seam. Those are
/// [linked](Self::has_links): [`adjacency`](Self::adjacency), normals and [`deformed`](Self::deformed) take them as one
/// point, and [`welded`](Self::welded) makes them one.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    pub(crate) positions: Arc<Positions>,
    pub(crate) topology: Arc<Topology>,
    attributes: Attributes,
    /// For each face, an index into `materials`.
    pub(crate) slots: Option<Arc<Vec<u32>>>,
    materials: Vec<Option<Arc<Material>>>,
    faceted: bool,
    normals: KeptNormals,
}

/// The normals on points, shared by all meshes that have the same positions and stored normals.
#[derive(Clone, Debug, Default)]
struct KeptNormals(Arc<Derived<Vec<Vec3>>>);

impl PartialEq for KeptNormals {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Mesh {
    /// Faces run counter-clockwise as seen from outside. A position that no face uses is a loose point.
    pub fn new(positions: Vec<Vec3>, faces: IndexLists) -> Result<Self> {
        Self::with_lines(positions, faces, IndexLists::default())
    }

    /// The same, with polylines. A closed one ends on the point where it starts.
    pub fn with_lines(positions: Vec<Vec3>, faces: IndexLists, lines: IndexLists) -> Result<Self> {
        Self::on(Arc::new(Topology::new(positions.len(), faces, lines)?), positions)
    }

    pub(crate) fn on(topology: Arc<Topology>, positions: Vec<Vec3>) -> Result<Self> {
        Self { topology, ..Self::default() }.with_positions(positions)
    }

    /// The positions must be finite.
    pub(crate) fn of_loose_points(positions: Arc<Positions>) -> Self {
        let topology = Topology::of_sound_lists(positions.len(), IndexLists::default(), IndexLists::default());
        Self { positions, topology: Arc::new(topology), ..Self::default() }
    }

    /// The same mesh with its points moved. Stored normals and tangents no longer hold, and are dropped.
    ///
    /// Linked points that get different positions part for good. [`deformed`](Self::deformed) keeps them together.
    pub fn with_positions(&self, positions: Vec<Vec3>) -> Result<Self> {
        self.check_positions(&positions)?;
        Ok(self.moved_to(positions))
    }

    fn moved_to(&self, positions: Vec<Vec3>) -> Self {
        let mut moved = Self { positions: Arc::new(Positions(positions)), ..self.clone() };
        moved.forget_normals();
        moved.attributes.retain(|_, attribute| !attribute.meaning().is_shading());
        match self.topology.links.after_moving(moved.positions()) {
            Some(fewer) => moved.relinked(fewer),
            None => moved,
        }
    }

    /// The same, but linked points all go where their leader does, so that no seam opens.
    pub fn with_positions_linked(&self, mut positions: Vec<Vec3>) -> Result<Self> {
        if positions.len() == self.topology.points {
            for (follower, leader) in self.links() {
                positions[follower] = positions[leader];
            }
        }
        self.with_positions(positions)
    }

    /// Moves each point to where `place` says, given its number and its position. This runs across threads, and no
    /// seam opens.
    pub fn deformed(&self, place: impl Fn(usize, Vec3) -> Vec3 + Sync) -> Result<Self> {
        self.deformed_in_batches(&|points, placed| {
            for ((placed, &position), point) in placed.iter_mut().zip(&self.positions[points.clone()]).zip(points) {
                *placed = place(point, position);
            }
        })
    }

    /// The same for a deformer that takes many points at a time. `place` writes the new position of each of those,
    /// over whatever the memory held.
    pub fn deformed_in_batches(&self, place: &(dyn Fn(Range<usize>, &mut [Vec3]) + Sync)) -> Result<Self> {
        let mut positions = positions_to_fill(self.topology.points);
        let has_fault = AtomicBool::new(false);
        in_batches(&mut positions, |points, placed| {
            place(points, placed);
            // While they are in the cache.
            if !are_finite(bytemuck::cast_slice(placed)) {
                has_fault.store(true, Relaxed);
            }
        });
        if has_fault.into_inner() {
            return self.with_positions_linked(positions);
        }
        for (follower, leader) in self.links() {
            positions[follower] = positions[leader];
        }
        Ok(self.moved_to(positions))
    }

    fn check_positions(&self, positions: &[Vec3]) -> Result<()> {
        let points = self.topology.points;
        if positions.len() != points {
            return Err(Error::refused(format_args!("{} positions for {points} points", positions.len())));
        }
        if all_batches(bytemuck::cast_slice(positions), are_finite) {
            return Ok(());
        }
        let point = positions.iter().take_while(|position| position.is_finite()).count();
        Err(Error::refused(format_args!("the position of point {point} is not finite")))
    }

    /// Where each point is, in its object's own space.
    #[inline]
    pub fn positions(&self) -> &[Vec3] {
        &self.positions
    }

    /// The least and the greatest corner, both zero if there are no points.
    pub fn bounds(&self) -> [Vec3; 2] {
        let boxes = map_ranges(self.positions.len(), 1 << 16, |points| bounds_of(&self.positions[points]));
        boxes.into_iter().reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]).unwrap_or_default()
    }

    /// The polygons.
    #[inline]
    pub fn faces(&self) -> &IndexLists {
        &self.topology.faces
    }

    /// The polylines.
    #[inline]
    pub fn lines(&self) -> &IndexLists {
        &self.topology.lines
    }

    /// Its edges, and what lies next to what.
    #[inline]
    pub fn adjacency(&self) -> Adjacency<'_> {
        self.topology.adjacency()
    }

    /// The points that no face or line uses.
    pub fn loose_points(&self) -> Vec<u32> {
        self.topology.loose_points().to_vec()
    }

    /// Whether it has lines or loose points.
    pub fn has_strokes(&self) -> bool {
        !self.lines().is_empty() || !self.topology.loose_points().is_empty()
    }

    /// How many elements it has in that domain. A mesh has no copies.
    #[inline]
    pub fn count(&self, domain: Domain) -> usize {
        match domain {
            Domain::Point => self.positions.len(),
            Domain::Corner => self.faces().corners().len(),
            Domain::Face => self.faces().len(),
            Domain::Edge => self.adjacency().edges().len(),
            Domain::Copy => 0,
        }
    }

    /// Every attribute, in order of name.
    pub fn attributes(&self) -> impl Iterator<Item = (&str, &Attribute)> {
        self.attributes.iter()
    }

    /// The attribute of that name, whatever it is.
    pub fn find_attribute(&self, name: &str) -> Option<&Attribute> {
        self.attributes.get(name)
    }

    /// The attribute of that name, if it has that many numbers in each value.
    pub fn attribute(&self, name: &str, width: usize) -> Option<&Attribute> {
        self.find_attribute(name).filter(|attribute| attribute.width() == width)
    }

    /// The vertex group of that name. One that a seam has moved to corners keeps a value on each point as well.
    pub fn group(&self, name: &str) -> Option<&Attribute> {
        self.find_attribute(name)?.on_strokes().filter(|attribute| attribute.is_group())
    }

    /// Every vertex group, in order of name.
    pub fn groups(&self) -> impl Iterator<Item = (&str, &Attribute)> {
        self.attributes().filter_map(|(name, _)| Some((name, self.group(name)?)))
    }

    pub(crate) fn has_attribute_on(&self, domain: Domain) -> bool {
        self.attributes().any(|(_, attribute)| attribute.domain() == domain)
    }

    /// Adds an attribute, or replaces the one of that name.
    pub fn set_attribute(&mut self, name: &str, mut attribute: Attribute) -> Result<()> {
        if attribute.domain() == Domain::Copy {
            return Err(Error::refused(format_args!("`{name}` is on copies, and a mesh has none")));
        }
        attribute = self.with_fitting_strokes(name, attribute)?;
        // What is drawn is looked up at corners, which cannot tell one of their two edges from the other.
        let is_drawn = crate::Meaning::of_name(name, attribute.width()).has_seams();
        if attribute.domain() == Domain::Edge && is_drawn {
            attribute.check(name, self.count(Domain::Edge))?;
            attribute = self.converted(&attribute, Domain::Point);
        }
        let elements = self.count(attribute.domain());
        self.attributes.set(name, attribute, elements)?;
        if name == Attribute::NORMAL {
            self.forget_normals();
        }
        Ok(())
    }

    fn with_fitting_strokes(&self, name: &str, attribute: Attribute) -> Result<Attribute> {
        if attribute.domain() == Domain::Point {
            return Ok(attribute.without_strokes());
        }
        let Some(strokes) = attribute.on_strokes() else { return Ok(attribute) };
        let fits = attribute.domain() == Domain::Corner
            && strokes.domain() == Domain::Point
            && strokes.width() == attribute.width()
            && strokes.values().exact_type() == attribute.values().exact_type();
        if !fits {
            let message = format_args!("`{name}` must be on corners, and its values for strokes the same on points");
            return Err(Error::refused(message));
        }
        // Corners are often handed on to a mesh with other points, which has no use for these.
        let are_for_other_points = strokes.values().len() != self.positions.len().saturating_mul(strokes.width());
        if are_for_other_points && !self.has_strokes() {
            return Ok(attribute.without_strokes());
        }
        strokes.check(name, self.positions.len())?;
        Ok(attribute)
    }

    /// Puts an attribute that is known to fit in the place of another.
    pub(crate) fn replace_attribute(&mut self, name: &str, attribute: Attribute) {
        self.attributes.insert(name, attribute);
    }

    /// Takes an attribute away, if there is one of that name.
    pub fn remove_attribute(&mut self, name: &str) {
        self.attributes.retain(|own, _| own != name);
        if name == Attribute::NORMAL {
            self.forget_normals();
        }
    }

    /// Which of [`materials`](Self::materials) a face uses.
    #[inline]
    pub fn material_slot(&self, face: usize) -> usize {
        self.slots.as_ref().map_or(0, |slots| slots[face] as usize)
    }

    /// Whether all faces use slot 0.
    pub fn has_one_slot(&self) -> bool {
        self.slots.is_none()
    }

    /// Gives each face its slot.
    pub fn set_material_slots(&mut self, slots: Vec<u32>) -> Result<()> {
        let faces = self.faces().len();
        if slots.len() != faces {
            return Err(Error::refused(format_args!("{} material slots for {faces} faces", slots.len())));
        }
        self.slots = if slots.iter().all(|&slot| slot == 0) { None } else { Some(Arc::new(slots)) };
        Ok(())
    }

    /// The material in each slot. A face whose slot is empty or missing uses its object's.
    pub fn materials(&self) -> &[Option<Arc<Material>>] {
        &self.materials
    }

    /// Fills the slots.
    pub fn set_materials(&mut self, materials: Vec<Option<Arc<Material>>>) {
        self.materials = materials;
    }

    /// Whether the normals that are worked out for it are flat, rather than smooth across shallow edges.
    pub fn is_faceted(&self) -> bool {
        self.faceted
    }

    /// Chooses between flat and smooth normals.
    pub fn set_faceted(&mut self, faceted: bool) {
        self.faceted = faceted;
    }

    /// A unit normal for each point, worked out once. Linked points have the same.
    pub fn point_normals(&self) -> &[Vec3] {
        self.normals.0.get_or_init(|| crate::normals::point_normals(self))
    }

    pub(crate) fn forget_normals(&mut self) {
        self.normals = KeptNormals::default();
    }

    /// About what its arrays take, whether or not it shares those.
    pub(crate) fn bytes(&self) -> usize {
        let attributes: usize = self.attributes().map(|(_, attribute)| attribute.bytes()).sum();
        size_of_val(self.positions()) + self.index_bytes() + attributes
    }

    /// The same, without the arrays that it shares with `other`.
    pub(crate) fn bytes_beside(&self, other: &Self) -> usize {
        let shared: FxHashSet<_> = other.attributes().map(|(_, attribute)| attribute.identity()).collect();
        let own = self.attributes().filter(|(_, attribute)| !shared.contains(&attribute.identity()));
        let mut bytes = own.map(|(_, attribute)| attribute.bytes()).sum();
        if !Arc::ptr_eq(&self.positions, &other.positions) {
            bytes += size_of_val(self.positions());
        }
        if !Arc::ptr_eq(&self.topology, &other.topology) {
            bytes += self.index_bytes();
        }
        bytes
    }

    fn index_bytes(&self) -> usize {
        let indices = [self.faces(), self.lines()].map(|lists| lists.len() + lists.corners().len());
        indices.iter().sum::<usize>() * size_of::<u32>()
    }
}

/// Of one or more finite positions. Four of those fill three vectors, whose lanes are sorted out at the end.
fn bounds_of(positions: &[Vec3]) -> [Vec3; 2] {
    let (fours, rest) = positions.as_chunks::<4>();
    let wide = |four: [Vec3; 4]| bytemuck::cast::<_, [Vec4; 3]>(four);
    let mut lows = wide([positions[0]; 4]);
    let mut highs = lows;
    for &four in fours {
        for (at, numbers) in wide(four).into_iter().enumerate() {
            lows[at] = lows[at].min(numbers);
            highs[at] = highs[at].max(numbers);
        }
    }
    let extremes: [Vec3; 8] = bytemuck::cast([lows, highs]);
    extremes.iter().chain(rest).fold([positions[0]; 2], |[low, high], &own| [low.min(own), high.max(own)])
}

/// Equal for meshes that share all their arrays, for as long as those meshes live. Materials do not count.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct MeshIdentity(Vec<usize>);

impl MeshIdentity {
    /// The identity of that mesh.
    pub fn of(mesh: &Mesh) -> Self {
        let slots = mesh.slots.as_ref().map_or(0, |slots| Arc::as_ptr(slots).addr());
        let mut addresses = vec![Arc::as_ptr(&mesh.positions).addr(), Arc::as_ptr(&mesh.topology).addr(), slots];
        for (name, attribute) in mesh.attributes() {
            addresses.push(name.as_ptr().addr());
            addresses.extend(attribute.identity());
        }
        addresses.push(usize::from(mesh.faceted));
        Self(addresses)
    }
}
