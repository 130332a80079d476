use super::{Attribute, Domain, IndexLists, Positions};
use crate::{Error, Material, Result};
use glam::Vec3;
use rayon::prelude::*;
use std::sync::{Arc, OnceLock};

/// Polygons, polylines and loose points over one list of positions, with named attributes.
///
/// Cloning shares every array. Indices are always in range, and numbers always finite.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    pub(super) positions: Arc<Positions>,
    pub(crate) topology: Arc<Topology>,
    /// Sorted by name.
    pub(super) attributes: Vec<(Arc<str>, Attribute)>,
    /// For each face, an index into `materials`.
    pub(super) slots: Option<Arc<Vec<u32>>>,
    pub(super) materials: Vec<Option<Arc<Material>>>,
    pub(super) faceted: bool,
    pub(super) normals: KeptNormals,
}

/// The normals on points, shared by all meshes that have the same positions and stored normals.
#[derive(Clone, Debug, Default)]
pub(super) struct KeptNormals(Arc<OnceLock<Vec<Vec3>>>);

impl PartialEq for KeptNormals {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Topology {
    pub points: usize,
    pub faces: IndexLists,
    pub lines: IndexLists,
}

impl Mesh {
    /// Faces run counter-clockwise as seen from outside. A position that no face uses is a loose point.
    pub fn new(positions: Vec<Vec3>, faces: IndexLists) -> Result<Self> {
        Self::with_lines(positions, faces, IndexLists::default())
    }

    /// The same, with polylines. A closed one ends on the point where it starts.
    pub fn with_lines(positions: Vec<Vec3>, faces: IndexLists, lines: IndexLists) -> Result<Self> {
        let points = positions.len();
        for (what, lists, fewest) in [("face", &faces, 3), ("line", &lines, 2)] {
            for (number, list) in lists.iter().enumerate() {
                if list.len() < fewest {
                    return Err(Error::refused(format_args!("{what} {number} has fewer than {fewest} points")));
                }
                if let Some(index) = list.iter().find(|&&index| index as usize >= points) {
                    let message = format_args!("{what} {number} uses point {index}, but there are {points} points");
                    return Err(Error::refused(message));
                }
            }
        }
        Self { topology: Arc::new(Topology { points, faces, lines }), ..Self::default() }.with_positions(positions)
    }

    /// The same mesh with its points moved. Stored normals and tangents no longer hold, and are dropped.
    pub fn with_positions(&self, positions: Vec<Vec3>) -> Result<Self> {
        if positions.len() != self.topology.points {
            return Err(Error::refused(format_args!(
                "{} positions for {} points",
                positions.len(),
                self.topology.points
            )));
        }
        // Without a way out, this loop takes vector instructions.
        let are_finite = |numbers: &[f32]| numbers.iter().fold(true, |all, number| all & number.is_finite());
        let is_finite = bytemuck::cast_slice(&positions).par_chunks(1 << 16).all(are_finite);
        if let Some(point) = (!is_finite).then(|| positions.iter().position(|position| !position.is_finite())).flatten()
        {
            return Err(Error::refused(format_args!("the position of point {point} is not finite")));
        }
        let mut moved =
            Self { positions: Arc::new(Positions(positions)), normals: KeptNormals::default(), ..self.clone() };
        moved.attributes.retain(|(name, _)| ![Attribute::NORMAL, Attribute::TANGENT].contains(&&**name));
        Ok(moved)
    }

    /// Where each point is, in its object's own space.
    pub fn positions(&self) -> &[Vec3] {
        &self.positions
    }

    /// The least and the greatest corner, both zero if there are no points.
    #[doc(hidden)]
    pub fn bounds(&self) -> [Vec3; 2] {
        self.positions
            .iter()
            .map(|&point| [point; 2])
            .reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
            .unwrap_or_default()
    }

    /// The polygons.
    pub fn faces(&self) -> &IndexLists {
        &self.topology.faces
    }

    /// The polylines.
    pub fn lines(&self) -> &IndexLists {
        &self.topology.lines
    }

    /// The points that no face or line uses.
    pub fn loose_points(&self) -> Vec<u32> {
        let mut used = vec![false; self.positions.len()];
        self.faces().corners().iter().chain(self.lines().corners()).for_each(|&point| used[point as usize] = true);
        (0..used.len() as u32).filter(|&point| !used[point as usize]).collect()
    }

    /// Every attribute, in order of name.
    pub fn attributes(&self) -> impl Iterator<Item = (&str, &Attribute)> {
        self.attributes.iter().map(|(name, attribute)| (&**name, attribute))
    }

    /// The attribute of that name, if it has that many numbers in each value.
    pub fn attribute(&self, name: &str, width: usize) -> Option<&Attribute> {
        self.attributes().find(|(own, attribute)| *own == name && attribute.width() == width).map(|found| found.1)
    }

    /// The vertex group of that name.
    #[doc(hidden)]
    pub fn group(&self, name: &str) -> Option<&Attribute> {
        let at = self.attributes.binary_search_by(|(own, _)| (**own).cmp(name)).ok()?;
        Some(&self.attributes[at].1).filter(|attribute| attribute.is_group())
    }

    /// Adds an attribute, or replaces the one of that name.
    pub fn set_attribute(&mut self, name: &str, attribute: Attribute) -> Result<()> {
        let (given, width, elements) = (attribute.count(), attribute.width(), self.count(attribute.domain()));
        if !(1..=4).contains(&width) || given != elements * width {
            return Err(Error::refused(format_args!(
                "`{name}` has {given} numbers for {elements} elements of {width}"
            )));
        }
        if !attribute.is_finite() {
            return Err(Error::refused(format_args!("`{name}` has a number that is not finite")));
        }
        if name == Attribute::NORMAL {
            self.normals = KeptNormals::default();
        }
        match self.attributes.binary_search_by(|(own, _)| (**own).cmp(name)) {
            Ok(at) => self.attributes[at].1 = attribute,
            Err(at) => self.attributes.insert(at, (name.into(), attribute)),
        }
        Ok(())
    }

    /// Which of [`materials`](Self::materials) a face uses.
    pub fn material_slot(&self, face: usize) -> usize {
        self.slots.as_ref().map_or(0, |slots| slots[face] as usize)
    }

    /// Gives each face its slot.
    pub fn set_material_slots(&mut self, slots: Vec<u32>) -> Result<()> {
        if slots.len() != self.faces().len() {
            return Err(Error::refused(format_args!(
                "{} material slots for {} faces",
                slots.len(),
                self.faces().len()
            )));
        }
        self.slots = slots.iter().any(|&slot| slot != 0).then(|| Arc::new(slots));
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

    /// Takes an attribute away, if there is one of that name.
    pub fn remove_attribute(&mut self, name: &str) {
        self.attributes.retain(|(own, _)| **own != *name);
        if name == Attribute::NORMAL {
            self.normals = KeptNormals::default();
        }
    }

    /// A unit normal for each point, worked out once.
    #[doc(hidden)]
    pub fn point_normals(&self) -> &[Vec3] {
        self.normals.0.get_or_init(|| super::normals::point_normals(self))
    }

    /// One of its attributes on other elements, each of which takes the mean over its corners.
    #[doc(hidden)]
    pub fn converted(&self, attribute: &Attribute, domain: Domain) -> Attribute {
        if attribute.domain() == domain {
            return attribute.clone();
        }
        let width = attribute.width();
        let (mut sums, mut counts) = (vec![0.0; self.count(domain) * width], vec![0.0_f32; self.count(domain)]);
        for (face, corner) in
            self.faces().ranges().enumerate().flat_map(|(face, corners)| corners.map(move |corner| (face, corner)))
        {
            let point = self.faces().corners()[corner] as usize;
            let element = [point, corner, face][domain as usize];
            sums[element * width..]
                .iter_mut()
                .zip(attribute.at_corner(corner, point, face))
                .for_each(|(sum, number)| *sum += number);
            counts[element] += 1.0;
        }
        sums.iter_mut().enumerate().for_each(|(index, sum)| *sum /= counts[index / width].max(1.0));
        Attribute::new(domain, width, sums)
    }

    /// How many elements it has in that domain.
    #[doc(hidden)]
    pub fn count(&self, domain: Domain) -> usize {
        match domain {
            Domain::Point => self.positions.len(),
            Domain::Corner => self.faces().corners().len(),
            Domain::Face => self.faces().len(),
        }
    }
}

/// Equal for meshes that share all their arrays, for as long as those meshes live. Materials do not count.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct MeshIdentity(Vec<usize>);

impl MeshIdentity {
    /// The identity of that mesh.
    pub fn of(mesh: &Mesh) -> Self {
        let slots = mesh.slots.as_ref().map_or(0, |slots| Arc::as_ptr(slots).addr());
        let arrays = [Arc::as_ptr(&mesh.positions).addr(), Arc::as_ptr(&mesh.topology).addr(), slots];
        let attributes = mesh.attributes().flat_map(|(name, data)| [name.as_ptr().addr(), data.address()]);
        Self(arrays.into_iter().chain(attributes).chain([usize::from(mesh.faceted)]).collect())
    }
}
