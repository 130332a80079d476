//! The normal and the tangent of each point, and the corners that have others.

use super::Tangent;
use glam::Vec3;
use nestwire_graph::geometry::{SplitNormals, corner_normals};
use nestwire_graph::parallel::{filled, numbers_where};
use nestwire_graph::{Attribute, Domain, Mesh};
use nestwire_nodes::assets::tangents::corner_tangents;

pub struct Shading {
    normals: Vec<Vec3>,
    /// Whether linked points have their leader's normal.
    goes_by_leaders: bool,
    tangents: Option<Vec<Tangent>>,
    pub exceptions: Vec<(u32, Vec3, Tangent)>,
}

impl Shading {
    /// `mapped_set` is the UV set of its normal map.
    pub fn of(mesh: &Mesh, mapped_set: Option<u32>) -> Self {
        match (mesh.attribute(Attribute::NORMAL, 3), mapped_set) {
            (None, None) if !mesh.is_faceted() => {
                let SplitNormals { on_points, on_corners } = SplitNormals::of(mesh);
                let exceptions = on_corners.into_iter().map(|(corner, normal)| (corner, normal, [0; 4])).collect();
                Self { normals: on_points, goes_by_leaders: true, tangents: None, exceptions }
            }
            (Some(stored), None) if stored.domain() == Domain::Point => {
                let normals =
                    filled(mesh.positions().len(), |point| Vec3::from_slice(stored.get(point)).normalize_or_zero());
                // Where one has no length, each face has its own.
                if normals.contains(&Vec3::ZERO) {
                    return Self::by_corners(mesh, None);
                }
                Self { normals, goes_by_leaders: false, tangents: None, exceptions: Vec::new() }
            }
            _ => Self::by_corners(mesh, mapped_set),
        }
    }

    /// Each point is shaded as its first corner is.
    fn by_corners(mesh: &Mesh, mapped_set: Option<u32>) -> Self {
        let points = mesh.faces().corners();
        let normals = corner_normals(mesh);
        let tangents = mapped_set.map_or_else(Vec::new, |set| corner_tangents(mesh, &normals, set));
        let at = |corner: usize| {
            let tangent = tangents.get(corner).map_or([0; 4], |own| own.to_array().map(|part| (part * 32767.0) as i16));
            (normals.get(corner).copied().unwrap_or(Vec3::Y), tangent)
        };
        let mut firsts = vec![u32::MAX; mesh.positions().len()];
        for (corner, &point) in points.iter().enumerate().rev() {
            firsts[point as usize] = corner as u32;
        }
        let of_points = filled(firsts.len(), |point| at(firsts[point] as usize));
        let others = numbers_where(points.len(), |corner| at(corner) != of_points[points[corner] as usize]);
        let exception = |own: usize| {
            let (normal, tangent) = at(others[own] as usize);
            (others[own], normal, tangent)
        };
        Self {
            normals: of_points.iter().map(|own| own.0).collect(),
            goes_by_leaders: false,
            tangents: mapped_set.map(|_| of_points.iter().map(|own| own.1).collect()),
            exceptions: filled(others.len(), exception),
        }
    }

    #[inline]
    pub fn normal(&self, mesh: &Mesh, point: u32) -> Vec3 {
        self.normals[if self.goes_by_leaders { mesh.leader(point) } else { point } as usize]
    }

    /// For each point, if there is a normal map.
    pub fn tangents(&self) -> Option<&[Tangent]> {
        self.tangents.as_deref()
    }
}
