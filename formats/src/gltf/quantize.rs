//! Vertices as small whole numbers: positions, UVs and colours in 16 bits, and normals and tangents in 8.
//!
//! Positions count steps of a grid around their mesh, and the node that draws the mesh scales them back.

use super::buffer::Content;
use super::columns::Semantic;
use super::write::Writer;
use super::{BYTE, UNSIGNED_SHORT, WIDTHS};
use crate::outgoing::rigs::Rig;
use glam::{DAffine3, DVec3, U16Vec3, Vec3};
use nestwire_graph::Mesh;
use nestwire_graph::geometry::MeshCopy;
use serde_json::json;

const QUANTIZATION: &str = "KHR_mesh_quantization";

#[derive(Clone, Copy)]
pub struct Grid {
    origin: DVec3,
    /// The same along each axis, so that normals hold.
    step: f64,
}

impl Grid {
    pub fn around(mesh: &Mesh) -> Self {
        let [low, high] = mesh.bounds().map(Vec3::as_dvec3);
        let size = (high - low).max_element();
        Self { origin: low, step: if size > 0.0 { size / f64::from(u16::MAX) } else { 1.0 } }
    }

    /// From its steps to the mesh's own space.
    pub fn matrix(&self) -> DAffine3 {
        DAffine3::from_translation(self.origin) * DAffine3::from_scale(DVec3::splat(self.step))
    }
}

impl Writer<'_> {
    /// A skinned mesh ignores its node's matrix. A morph's offsets and the thickness of glass would need the grid too.
    pub fn quantizes_positions(&self, copy: &MeshCopy, rig: Option<&Rig>) -> bool {
        let has_glass = || copy.materials().flatten().any(|material| material.transmission > 0.0);
        self.export.options.quantize && rig.is_none() && !has_glass()
    }

    pub fn quantized_positions(&mut self, positions: &[Vec3], grid: &Grid) -> usize {
        self.require(QUANTIZATION);
        let steps = |position: &Vec3| ((position.as_dvec3() - grid.origin) / grid.step).round().as_u16vec3();
        let steps = Vec::from_iter(positions.iter().map(steps));
        let bytes = Vec::from_iter(steps.iter().flat_map(|own| own.extend(0).to_array()).flat_map(u16::to_le_bytes));
        let accessor = json!({
            "bufferView": self.view(&bytes, Content::PaddedVertices(8)),
            "componentType": UNSIGNED_SHORT,
            "count": steps.len(),
            "type": "VEC3",
            "min": steps.iter().copied().fold(U16Vec3::MAX, U16Vec3::min).to_array(),
            "max": steps.iter().copied().fold(U16Vec3::MIN, U16Vec3::max).to_array(),
        });
        self.push("accessors", accessor)
    }

    /// `None` for a column that stays in floats.
    pub fn quantized_column(&mut self, semantic: &Semantic, numbers: &[f32], width: usize) -> Option<usize> {
        if !self.export.options.quantize {
            return None;
        }
        let (component, view) = match semantic {
            Semantic::Normal | Semantic::Tangent => {
                self.require(QUANTIZATION);
                let byte =
                    |value: &[f32], axis: usize| value.get(axis).map_or(0, |own| (own * 127.0).round() as i8 as u8);
                let bytes = numbers.chunks_exact(width).flat_map(|value| [0, 1, 2, 3].map(|axis| byte(value, axis)));
                (BYTE, self.view(&Vec::from_iter(bytes), Content::PaddedVertices(4)))
            }
            Semantic::Uv(_) | Semantic::Color(_) if numbers.iter().all(|number| (0.0..=1.0).contains(number)) => {
                let bytes =
                    numbers.iter().flat_map(|share| ((share * f32::from(u16::MAX)).round() as u16).to_le_bytes());
                (UNSIGNED_SHORT, self.view(&Vec::from_iter(bytes), Content::Vertices(2 * width)))
            }
            _ => return None,
        };
        let accessor = json!({
            "bufferView": view,
            "componentType": component,
            "normalized": true,
            "count": numbers.len() / width,
            "type": WIDTHS[width - 1],
        });
        Some(self.push("accessors", accessor))
    }
}
