//! The elements of a mesh, as a field sees them. What is derived is worked out when first asked for.

use super::{Origins, Reports};
use crate::geometry::{AttributeType, SingleCopies, area_vector, corner_normals, face_normals};
use crate::parallel::{Derived, filled, map_in_turn};
use crate::{Attribute, Domain, Mesh};
use glam::{Affine3A, DAffine3, DVec3, Vec3, Vec3A};
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

/// What a field is evaluated on: the points, edges, corners or faces of a mesh.
pub struct Elements<'a> {
    mesh: &'a Mesh,
    domain: Domain,
    to_world: Affine3A,
    positions: Derived<Attribute>,
    normals: Derived<Vec<Vec3>>,
    along: Derived<Vec<Along>>,
    attributes: Mutex<ConvertedAttributes>,
    pub(super) reports: Option<Reports>,
    surface: Option<(&'a Mesh, Origins<'a>)>,
    copies: Option<&'a SingleCopies>,
}

impl<'a> Elements<'a> {
    /// Those of one domain. A modifier gets them from [`Run::elements`](crate::Run::elements).
    pub fn new(mesh: &'a Mesh, domain: Domain, to_world: DAffine3) -> Self {
        Self {
            mesh,
            domain,
            to_world: to_world.as_affine3a(),
            positions: Derived::default(),
            normals: Derived::default(),
            along: Derived::default(),
            attributes: Mutex::default(),
            reports: None,
            surface: None,
            copies: None,
        }
    }

    pub(crate) fn reporting_to(self, reports: &Reports) -> Self {
        Self { reports: Some(reports.clone()), ..self }
    }

    /// Those of another domain: of the same mesh, or of the surface that these were sampled from.
    pub(super) fn on(&self, domain: Domain) -> Self {
        let mesh = self.surface.map_or(self.mesh, |(surface, _)| surface);
        let plain = Self::new(mesh, domain, DAffine3::IDENTITY);
        Self { to_world: self.to_world, reports: self.reports.clone(), ..plain }
    }

    /// Says that they are the origins of those copies.
    #[must_use]
    pub fn of_copies(self, copies: &'a SingleCopies) -> Self {
        Self { copies: Some(copies), ..self }
    }

    /// The [copies](Self::of_copies) that they stand for. Other elements have none.
    pub fn copies(&self) -> Option<&'a SingleCopies> {
        self.copies
    }

    /// Shows a warning on the modifier that evaluates the field, which alone knows the mesh.
    pub fn warn(&self, message: impl Into<String>) {
        if let Some(reports) = &self.reports {
            reports.warn(message.into());
        }
    }

    /// Says that they are samples of a surface, and where on it each lies.
    #[must_use]
    pub fn sampled_from(self, surface: &'a Mesh, origins: Origins<'a>) -> Self {
        Self { surface: Some((surface, origins)), ..self }
    }

    /// What they were [sampled from](Self::sampled_from), if anything.
    pub fn surface(&self) -> Option<(&'a Mesh, Origins<'a>)> {
        self.surface
    }

    /// The mesh that they belong to. Copies come as its loose points.
    #[inline]
    pub fn mesh(&self) -> &'a Mesh {
        self.mesh
    }

    /// Which of its elements they are.
    #[inline]
    pub fn domain(&self) -> Domain {
        self.domain
    }

    /// From the mesh's own space to the world. It is known only to a field that has geometry among its inputs.
    #[inline]
    pub fn to_world(&self) -> Affine3A {
        self.to_world
    }

    /// How many there are.
    #[inline]
    pub fn count(&self) -> usize {
        self.mesh.count(self.domain)
    }

    /// The element that one is linked to, or else itself.
    #[inline]
    pub(crate) fn leader(&self, element: usize) -> usize {
        if self.domain == Domain::Point { self.mesh.leader(element as u32) as usize } else { element }
    }

    /// For an edge its middle, and for a face the mean of its points.
    #[inline]
    pub fn positions(&self) -> &[Vec3] {
        if self.domain == Domain::Point {
            return self.mesh.positions();
        }
        let means = self.positions.get_or_init(|| {
            self.mesh.converted(
                &Attribute::new(Domain::Point, 3, bytemuck::cast_slice(self.mesh.positions()).to_vec()),
                self.domain,
            )
        });
        bytemuck::cast_slice(means.numbers())
    }

    /// Unit length. For an edge it lies between those of its faces. Where there is no face, it is +Y.
    pub fn normals(&self) -> &[Vec3] {
        let mesh = self.mesh;
        let of_face = |face| area_vector(mesh.positions(), mesh.faces().get(face)).normalize_or(DVec3::Y).as_vec3();
        match self.domain {
            Domain::Point => mesh.point_normals(),
            Domain::Corner => self.normals.get_or_init(|| corner_normals(mesh)),
            Domain::Face => self.normals.get_or_init(|| filled(self.count(), of_face)),
            _ => self.normals.get_or_init(|| {
                let means = mesh.converted(&Attribute::floats(Domain::Face, face_normals(mesh)), self.domain);
                means.numbers().as_chunks().0.iter().map(|&mean| Vec3::from(mean).normalize_or(Vec3::Y)).collect()
            }),
        }
    }

    /// The attribute of that name, on these elements whichever it is stored on.
    pub fn attribute(&self, name: &str) -> Option<Attribute> {
        self.converted(name, false)
    }

    /// The same, but a Bool of other points, corners or faces gives the share of them that are on.
    pub fn attribute_as_share(&self, name: &str) -> Option<Attribute> {
        self.converted(name, true)
    }

    fn converted(&self, name: &str, blends_bools: bool) -> Option<Attribute> {
        let stored = self.mesh.find_attribute(name)?;
        if stored.domain() == self.domain {
            return Some(stored.clone());
        }
        let has_edges = stored.domain() == Domain::Edge || self.domain == Domain::Edge;
        let is_blended = blends_bools && !has_edges && stored.value_type() == AttributeType::Bool;
        let convert = || {
            if is_blended {
                self.mesh.converted(&Attribute::new(stored.domain(), 1, stored.numbers().to_vec()), self.domain)
            } else {
                self.mesh.converted(stored, self.domain)
            }
        };
        let known = || self.attributes.lock().unwrap_or_else(PoisonError::into_inner);
        // Converting takes threads, so it holds only a lock of its own.
        let converted = known().entry((name.into(), is_blended)).or_default().clone();
        Some(converted.get_or_init(convert).clone())
    }

    /// Where each lies on its polyline. All zero for what is on none, unless it has kept these as attributes.
    pub fn along(&self) -> &[Along] {
        self.along.get_or_init(|| {
            let mut all = self.kept_along();
            let lines = self.mesh.lines();
            let batches = lines.batches();
            let of_batch = |batch: Range<usize>| {
                let some = batches[batch.start].clone().map(|line| lines.get(line));
                Vec::from_iter(some.map(|line| (line, Along::line(self.mesh.positions(), line))))
            };
            map_in_turn(batches.len(), 1, of_batch, |some| {
                for (line, places) in some {
                    self.place_line(line, &places, &mut all);
                }
            });
            all
        })
    }

    fn kept_along(&self) -> Vec<Along> {
        let mut all = vec![Along::default(); self.count()];
        if let Some(tangents) = self.attribute(Attribute::CURVE_TANGENT).filter(|kept| kept.width() == 3) {
            for (along, &tangent) in all.iter_mut().zip(tangents.numbers().as_chunks().0) {
                along.tangent = Vec3::from(tangent).normalize_or_zero();
            }
        }
        if let Some(places) = self.attribute(Attribute::CURVE_PLACE).filter(|kept| kept.width() == 2) {
            for (along, &[length, share]) in all.iter_mut().zip(places.numbers().as_chunks().0) {
                *along = Along { length, share, ..*along };
            }
        }
        all
    }

    fn place_line(&self, line: &[u32], places: &[Along], all: &mut [Along]) {
        let positions = self.mesh.positions();
        if self.domain == Domain::Point {
            // Backwards, so that the point where a closed line starts and ends counts as its start.
            for (&point, &along) in line.iter().zip(places).rev() {
                all[point as usize] = along;
            }
        } else if self.domain == Domain::Edge {
            for (&[from, to], [start, end]) in line.array_windows().zip(places.array_windows()) {
                let Some(edge) = self.mesh.adjacency().edge_between(from, to) else { continue };
                all[edge] = Along {
                    tangent: (positions[to as usize] - positions[from as usize]).normalize_or_zero(),
                    length: start.length.midpoint(end.length),
                    share: start.share.midpoint(end.share),
                };
            }
        }
    }
}

/// Where an element lies on its polyline.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Along {
    /// The unit direction there.
    pub tangent: Vec3,
    /// From the start.
    pub length: f32,
    /// From 0 at the start to 1 at the end.
    pub share: f32,
}

impl Along {
    /// For each entry of a polyline of two points or more.
    pub fn line(positions: &[Vec3], line: &[u32]) -> Vec<Self> {
        let step = |from: u32, to: u32| Vec3A::from(positions[to as usize]) - Vec3A::from(positions[from as usize]);
        let last = line.len() - 1;
        // An open line comes from nowhere to its start, and goes nowhere from its end.
        let at_joint = |from: u32, to: u32| if line[0] == line[last] { step(from, to) } else { Vec3A::ZERO };
        let mut coming = at_joint(line[last - 1], line[last]).normalize_or_zero();
        let mut length = 0.0;
        let mut all = vec![Self::default(); line.len()];
        for (index, along) in all.iter_mut().enumerate() {
            let onward = if index < last { step(line[index], line[index + 1]) } else { at_joint(line[0], line[1]) };
            let going = onward.normalize_or_zero();
            along.tangent = (coming + going).normalize_or(going).into();
            along.length = length as f32;
            if index < last {
                length += f64::from(onward.length());
            }
            coming = going;
        }
        if length > 0.0 {
            for along in &mut all {
                along.share = along.length / length as f32;
            }
        }
        all
    }
}

/// By name, and whether a Bool is blended.
type ConvertedAttributes = BTreeMap<(String, bool), Arc<Derived<Attribute>>>;
