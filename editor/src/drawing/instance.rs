//! One copy of a mesh: where it stands, what it carries, and all of its material but the textures.

use super::gpu_mesh::GpuMesh;
use bytemuck::{Pod, Zeroable};
use glam::{DAffine3, DMat3, DVec3, Vec3, Vec4};
use nestwire_graph::{AlphaMode, Color, Material};

/// A byte that the shader reads as 1.
const ON: u8 = u8::MAX;

#[repr(C)]
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
pub struct GpuInstance {
    /// The last number of each is what single precision loses of the origin.
    axes: [[f32; 4]; 3],
    origin: [f32; 3],
    pub color: [f32; 4],
    /// The colour, then the opacity below which nothing is drawn.
    emissive: [f32; 4],
    metallic: f32,
    roughness: f32,
    unlit: u8,
    blended: u8,
    padding: [u8; 2],
    /// Added to the mesh's first UV set, which is zero where it has none.
    pub uv: [f32; 2],
}

/// A point as the sum of two in single precision.
pub fn split(point: DVec3) -> [Vec3; 2] {
    [point.as_vec3(), (point - point.as_vec3().as_dvec3()).as_vec3()]
}

impl GpuInstance {
    /// `tint` multiplies the material's colour.
    pub fn new(matrix: &DAffine3, material: &Material, tint: Vec4) -> Self {
        let [high, low] = split(matrix.translation);
        let narrow = |color: Color| Vec4::from(color.0.map(|channel| channel as f32));
        let axis = |index: usize| matrix.matrix3.col(index).as_vec3().extend(low[index]).into();
        let cutoff = if material.alpha_mode == AlphaMode::Mask { material.alpha_cutoff as f32 } else { -1.0 };
        // Glass is only blended here, and keeps enough of itself to be seen.
        let clearness = 0.7 * (material.transmission * (1.0 - material.metallic)) as f32;
        Self {
            axes: [axis(0), axis(1), axis(2)],
            origin: high.into(),
            color: (narrow(material.base_color) * tint * Vec4::ONE.with_w(1.0 - clearness)).into(),
            emissive: narrow(material.emissive).with_w(cutoff).into(),
            metallic: material.metallic as f32,
            roughness: material.roughness as f32,
            unlit: if material.unlit { ON } else { 0 },
            blended: if material.alpha_mode == AlphaMode::Blend || clearness > 0.0 { ON } else { 0 },
            padding: [0; 2],
            uv: [0.0; 2],
        }
    }

    pub fn is_blended(&self) -> bool {
        self.blended == ON
    }

    /// Whether nothing shows through it.
    pub fn is_solid(&self) -> bool {
        !self.is_blended() && self.emissive[3] < 0.0
    }

    /// Moves it along Z, and shows its colour whatever the light.
    pub fn lay_flat(&mut self, lift: f64) {
        self.origin[2] += lift as f32;
        self.unlit = ON;
    }

    pub fn matrix(&self) -> DAffine3 {
        let [x, y, z] = self.axes.map(|axis| Vec4::from(axis).as_dvec4());
        let origin = Vec3::from(self.origin).as_dvec3() + DVec3::new(x.w, y.w, z.w);
        DAffine3::from_mat3_translation(DMat3::from_cols(x.truncate(), y.truncate(), z.truncate()), origin)
    }

    /// A box in the world around that mesh.
    pub fn bounds(&self, gpu_mesh: &GpuMesh) -> [DVec3; 2] {
        let matrix = self.matrix();
        let [low, high] = gpu_mesh.bounds.map(Vec3::as_dvec3);
        let centre = matrix.transform_point3(low.midpoint(high));
        let reach = matrix.matrix3.abs() * ((high - low) / 2.0);
        [centre - reach, centre + reach]
    }
}
