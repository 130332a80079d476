//! The algorithms behind the modifiers. They know meshes, and nothing of nodes.

pub mod bevel;
mod blend;
pub mod box_tree;
pub mod curves;
pub mod edges;
pub mod fill;
pub mod hull;
pub mod offset;
pub mod probe;
pub mod rebuild;
pub mod reduce;
pub mod scatter;
pub mod skinning;
pub mod solids;
pub mod subdivide;
pub mod sweep;
pub mod weights;
pub mod weld;

use glam::Vec3;
use nestwire_graph::geometry::area_vector;
use nestwire_graph::{Attribute, Domain, Mesh, Result};

/// Zero for a face without an area.
pub fn face_normals(mesh: &Mesh) -> Vec<Vec3> {
    mesh.faces().iter().map(|face| area_vector(mesh.positions(), face).normalize_or_zero().as_vec3()).collect()
}

pub fn store<const N: usize>(mesh: &mut Mesh, name: &str, domain: Domain, values: Vec<[f32; N]>) -> Result<()> {
    mesh.set_attribute(name, Attribute::new(domain, N, values.into_flattened()))
}

/// Scrambles a number. Seeded results are part of the file format, so this never changes.
#[inline(always)]
pub fn scramble(bits: u32) -> u32 {
    let bits = (bits ^ bits >> 16).wrapping_mul(0x7feb_352d);
    let bits = (bits ^ bits >> 15).wrapping_mul(0x846c_a68b);
    bits ^ bits >> 16
}

/// From 0 up to 1, for that element and purpose.
#[inline(always)]
pub fn chance(seed: u32, index: u32, purpose: u32) -> f32 {
    let stream = scramble(scramble(seed) ^ purpose.wrapping_add(1).wrapping_mul(0x9e37_79b9));
    (scramble(scramble(index) ^ stream) >> 8) as i32 as f32 / (1 << 24) as f32
}
