//! Tangent space, as MikkTSpace defines it and glTF demands. Bake, the exports and the pictures all take it from here.
//!
//! Guarantee: it is that of the triangles which an export has, so a program that works it out again gets the same.

use glam::{Vec3, Vec3A, Vec4};
use meshoptimizer_rs::{Positions, TANGENT_COMPATIBLE, generate_tangents};
use nestwire_graph::geometry::{MeshCopy, triangulate};
use nestwire_graph::{Attribute, Domain, Mesh};

/// The UV set of the first normal map that a copy shows.
pub fn mapped_set(copy: &MeshCopy) -> Option<u32> {
    let mut materials = copy.materials().flatten();
    materials.find_map(|material| Some(material.normal_texture.as_ref()?.uv_set))
}

/// For each corner, a unit tangent and its handedness: the stored one, or else that of a UV set and of `normals`.
pub fn corner_tangents(mesh: &Mesh, normals: &[Vec3], uv_set: u32) -> Vec<Vec4> {
    let on_corners = |name: &str, width| Some(mesh.converted(mesh.attribute(name, width)?, Domain::Corner));
    let mut tangents = match on_corners(Attribute::TANGENT, 4) {
        Some(stored) => stored.numbers().chunks_exact(4).map(Vec4::from_slice).collect(),
        None => vec![Vec4::ZERO; normals.len()],
    };
    if tangents.contains(&Vec4::ZERO)
        && let Some(uvs) = on_corners(&Attribute::uv_name(uv_set), 2)
    {
        for (corner, tangent) in from_uvs(mesh, normals, &uvs) {
            if tangents[corner] == Vec4::ZERO {
                tangents[corner] = tangent;
            }
        }
    }
    // Where UVs have no area, any direction along the surface serves.
    for (tangent, normal) in tangents.iter_mut().zip(normals) {
        if tangent.truncate().cross(*normal).length_squared() < 1e-6 {
            *tangent = normal.any_orthonormal_vector().extend(1.0);
        }
    }
    tangents
}

fn from_uvs(mesh: &Mesh, normals: &[Vec3], uvs: &Attribute) -> impl Iterator<Item = (usize, Vec4)> + use<> {
    let corners = Vec::from_iter(triangulate(mesh).into_iter().flat_map(|triangle| triangle.corners));
    let positions = Vec::from_iter(mesh.faces().corners().iter().map(|&point| mesh.positions()[point as usize].into()));
    // Green points up in a normal map, where V runs down.
    let uvs = Vec::from_iter(uvs.numbers().as_chunks().0.iter().map(|&[u, v]| [u, 1.0 - v]));
    let tangents = generate_tangents(
        Some(&corners),
        corners.len(),
        Positions::from_packed(&positions),
        bytemuck::cast_slice(normals),
        &uvs,
        TANGENT_COMPATIBLE,
        &mut super::workspace(),
    );
    corners.into_iter().map(|corner| corner as usize).zip(tangents.unwrap_or_default().into_iter().map(Vec4::from))
}

/// Tangent space at a spot of a triangle, from the blends of its corners' normals and tangents.
#[derive(Clone, Copy)]
pub struct Frame {
    tangent: Vec3A,
    bitangent: Vec3A,
    normal: Vec3A,
}

impl Frame {
    /// MikkTSpace leaves both blends at the length that they come to.
    pub fn new(normal: Vec3A, tangent: Vec4) -> Self {
        let along = Vec3A::from_vec4(tangent);
        Self { tangent: along, bitangent: normal.cross(along) * tangent.w.signum(), normal }
    }

    /// The unit normal that a map's value stands for.
    pub fn decode(&self, value: Vec3) -> Vec3A {
        (self.tangent * value.x + self.bitangent * value.y + self.normal * value.z).normalize_or(self.normal)
    }

    /// The value that decodes to a normal. The axes are not square to each other, so this takes their inverse.
    pub fn encode(&self, normal: Vec3A) -> Vec3 {
        let Self { tangent, bitangent, normal: up } = *self;
        let rows = [bitangent.cross(up), up.cross(tangent), tangent.cross(bitangent)];
        (Vec3::from(rows.map(|row| row.dot(normal))) * rows[0].dot(tangent).signum()).normalize_or(Vec3::Z)
    }
}
