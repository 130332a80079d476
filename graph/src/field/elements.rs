//! The points, corners or faces of a mesh, as a field sees them. What is derived is worked out when first asked for.

use crate::geometry::area_vector;
use crate::{Attribute, Domain, Mesh};
use glam::{Affine3A, DAffine3, Vec3};
use std::collections::BTreeMap;
use std::sync::{Mutex, OnceLock, PoisonError};

/// Where a point lies on its polyline.
#[derive(Clone, Copy, Debug, Default)]
pub struct Along {
    /// The unit direction there.
    pub tangent: Vec3,
    /// From the start.
    pub length: f32,
    /// From 0 at the start to 1 at the end.
    pub share: f32,
}

/// What a field is evaluated on.
pub struct Elements<'a> {
    mesh: &'a Mesh,
    domain: Domain,
    /// From the mesh's own space to the world. It is known only if a field reads geometry where that stands.
    pub to_world: Affine3A,
    positions: OnceLock<Vec<Vec3>>,
    normals: OnceLock<Vec<Vec3>>,
    along: OnceLock<Vec<Along>>,
    attributes: Mutex<BTreeMap<String, Option<Attribute>>>,
}

impl<'a> Elements<'a> {
    /// Those of one domain.
    pub fn new(mesh: &'a Mesh, domain: Domain, to_world: DAffine3) -> Self {
        let (positions, normals, along, attributes) = Default::default();
        Self { mesh, domain, to_world: to_world.as_affine3a(), positions, normals, along, attributes }
    }

    /// How many there are.
    pub fn count(&self) -> usize {
        self.mesh.count(self.domain)
    }

    /// For a face, the mean of its points.
    pub fn positions(&self) -> &[Vec3] {
        if self.domain == Domain::Point {
            return self.mesh.positions();
        }
        self.positions.get_or_init(|| {
            let on_points = Attribute::new(Domain::Point, 3, bytemuck::cast_slice(self.mesh.positions()).to_vec());
            bytemuck::cast_slice(self.mesh.converted(&on_points, self.domain).numbers()).to_vec()
        })
    }

    /// Unit length. Where there is no face, it is +Y.
    pub fn normals(&self) -> &[Vec3] {
        let of_face = |face| area_vector(self.mesh.positions(), face).normalize_or(glam::DVec3::Y).as_vec3();
        match self.domain {
            Domain::Point => self.mesh.point_normals(),
            Domain::Face => self.normals.get_or_init(|| self.mesh.faces().iter().map(of_face).collect()),
            Domain::Corner => self.normals.get_or_init(|| crate::geometry::corner_normals(self.mesh)),
        }
    }

    /// All zero for what is on no polyline, unless it has kept these from one as attributes.
    pub fn along(&self) -> &[Along] {
        self.along.get_or_init(|| {
            let [tangents, lengths] = [(Attribute::CURVE_TANGENT, 3), (Attribute::CURVE_PLACE, 2)]
                .map(|(name, width)| self.attribute(name).filter(|attribute| attribute.width() == width));
            let kept = |element| Along {
                tangent: tangents
                    .as_ref()
                    .map_or(Vec3::ZERO, |kept| Vec3::from_slice(kept.get(element)).normalize_or_zero()),
                length: lengths.as_ref().map_or(0.0, |kept| kept.get(element)[0]),
                share: lengths.as_ref().map_or(0.0, |kept| kept.get(element)[1]),
            };
            let mut all = Vec::from_iter((0..self.count()).map(kept));
            for line in self.mesh.lines().iter().filter(|_| self.domain == Domain::Point) {
                line.iter()
                    .zip(Along::line(self.mesh.positions(), line))
                    .rev()
                    .for_each(|(&point, along)| all[point as usize] = along);
            }
            all
        })
    }

    /// The attribute of that name, on these elements whichever it is stored on.
    pub fn attribute(&self, name: &str) -> Option<Attribute> {
        let mut known = self.attributes.lock().unwrap_or_else(PoisonError::into_inner);
        let stored = || self.mesh.attributes().find(|(own, _)| *own == name);
        known
            .entry(name.into())
            .or_insert_with(|| stored().map(|(_, stored)| self.mesh.converted(stored, self.domain)))
            .clone()
    }
}

impl Along {
    /// For each entry of a polyline.
    pub fn line(positions: &[Vec3], line: &[u32]) -> Vec<Self> {
        let (at, last) = (|index: usize| positions[line[index] as usize], line.len() - 1);
        let (is_closed, mut length) = (line[0] == line[last], 0.0);
        let mut all = Vec::from_iter((0..=last).map(|index| {
            let before = index.checked_sub(1).unwrap_or(if is_closed { last - 1 } else { 0 });
            let after = if index < last {
                index + 1
            } else if is_closed {
                1
            } else {
                last
            };
            let [coming, going] = [at(index) - at(before), at(after) - at(index)].map(Vec3::normalize_or_zero);
            length += f64::from(at(index).distance(at(index.saturating_sub(1))));
            Self { tangent: (coming + going).normalize_or(going), length: length as f32, share: 0.0 }
        }));
        all.iter_mut().for_each(|along| along.share = if length > 0.0 { along.length / length as f32 } else { 0.0 });
        all
    }
}
