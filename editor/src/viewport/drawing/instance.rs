//! One copy of a shape: where it stands, and all of its material but the textures.

use super::shape::Shape;
use bytemuck::{Pod, Zeroable};
use glam::{DAffine3, DMat3, DVec3, Vec3, Vec4};
use nestwire_graph::{AlphaMode, Color, Material};

#[repr(C)]
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
pub struct Instance {
    /// The three axes and the origin. The last numbers of the axes are what single precision loses of the origin.
    matrix: [[f32; 4]; 4],
    pub color: [f32; 4],
    /// Emissive, then the opacity below which nothing is drawn.
    glow: [f32; 4],
    /// Metallic, roughness, unlit, blended.
    finish: [f32; 4],
}

/// A point as the sum of two in single precision.
pub fn split(point: DVec3) -> [Vec3; 2] {
    [point.as_vec3(), (point - point.as_vec3().as_dvec3()).as_vec3()]
}

impl Instance {
    pub fn new(matrix: &DAffine3, material: &Material) -> Self {
        let ([high, low], narrow) = (split(matrix.translation), |color: Color| color.0.map(|channel| channel as f32));
        let axis = |index: usize| matrix.matrix3.col(index).as_vec3().extend(low[index]).into();
        let cutoff = if material.alpha_mode == AlphaMode::Mask { material.alpha_cutoff as f32 } else { -1.0 };
        let is_blended = material.alpha_mode == AlphaMode::Blend;
        Self {
            matrix: [axis(0), axis(1), axis(2), high.extend(0.0).into()],
            color: narrow(material.base_color),
            glow: Vec4::from(narrow(material.emissive)).with_w(cutoff).into(),
            finish: [material.metallic as f32, material.roughness as f32, material.unlit.into(), is_blended.into()],
        }
    }

    /// Moves it along Z, and shows its colour whatever the light.
    pub fn lay_flat(&mut self, lift: f64) {
        self.matrix[3][2] += lift as f32;
        self.finish[2] = 1.0;
    }

    pub fn matrix(&self) -> DAffine3 {
        let [x, y, z, high] = self.matrix.map(|column| Vec4::from(column).as_dvec4());
        DAffine3::from_mat3_translation(
            DMat3::from_cols(x.truncate(), y.truncate(), z.truncate()),
            high.truncate() + DVec3::new(x.w, y.w, z.w),
        )
    }

    /// A box in the world around that shape.
    pub fn bounds(&self, shape: &Shape) -> [DVec3; 2] {
        let (matrix, [low, high]) = (self.matrix(), shape.bounds.map(Vec3::as_dvec3));
        let (centre, reach) =
            (matrix.transform_point3(low.midpoint(high)), matrix.matrix3.abs() * ((high - low) / 2.0));
        [centre - reach, centre + reach]
    }
}
