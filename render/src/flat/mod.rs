//! A 2D picture, by the painter's algorithm: an orthographic view of the copies, from the farthest to the nearest.
//!
//! A face, a line or a dot has one colour. Guarantee: what lies at one depth is painted in the order of the scene, and
//! the PNG and the SVG are made of the same marks.

mod marks;
pub mod raster;
pub mod svg;

use super::survey::{Eye, Survey, axes_of};
use glam::{DAffine3, DVec2, DVec3};
use marks::{Figure, Mark, marks_of};
use nestwire_graph::{Color, EvaluatedScene, Result};

/// In a flat picture, the colour of what has no material.
pub const INK: Color = Color::rgb(0.02, 0.025, 0.04);
/// The share of a picture without a camera that the drawing fills.
const FILL: f64 = 0.9;

pub struct Sheet {
    pub size: [u32; 2],
    /// To pixels from the top left corner, with Z toward the viewer.
    from_world: DAffine3,
}

impl Sheet {
    pub fn new(survey: &Survey, eye: Option<&Eye>, size: [u32; 2]) -> Result<Self> {
        let pixels = DVec2::from(size.map(f64::from));
        let (view, extent) = match eye {
            Some((world, camera)) => {
                let extent = DVec2::new(camera.aspect, 1.0) * camera.height;
                (DAffine3::from_mat3_translation(axes_of(world)?, world.translation), extent)
            }
            None => {
                let centre = survey.bounds().map_or(DVec3::ZERO, |[low, high]| low.midpoint(high));
                (DAffine3::from_translation(centre), extent_of(survey))
            }
        };
        let scale = (pixels / extent).min_element();
        let to_pixels = DAffine3::from_translation((pixels / 2.0).extend(0.0))
            * DAffine3::from_scale(DVec3::new(scale, -scale, scale));
        Ok(Self { size, from_world: to_pixels * view.inverse() })
    }

    /// A size with the proportions of the camera, or else of the drawing.
    pub fn natural_size(survey: &Survey, eye: Option<&Eye>) -> [u32; 2] {
        const LONGEST: f64 = 1280.0;
        let of_camera =
            |(_, camera): &Eye| DVec2::new(if camera.aspect > 0.0 { camera.aspect } else { 16.0 / 9.0 }, 1.0);
        let extent = eye.map_or_else(|| extent_of(survey), of_camera);
        (extent * LONGEST / extent.max_element()).to_array().map(|side| side.round().max(64.0) as u32)
    }

    /// Hands over each mark in painting order: the order of the scene, with a nearer sheet over a farther one.
    fn paint(&self, evaluated: &EvaluatedScene, mut paint: impl FnMut(Mark) -> Result<()>) -> Result<()> {
        evaluated.check_spelled_out()?;
        let placed = evaluated.copies()?.map(|(item, mut copy)| {
            copy.matrix = self.from_world * copy.matrix;
            (copy.node.unwrap_or(&item.id), copy)
        });
        let mut copies = Vec::from_iter(placed);
        copies.sort_by_cached_key(|(_, copy)| {
            let [low, high] = copy.mesh.bounds();
            // Depths that differ by rounding alone must not change the order.
            (copy.matrix.transform_point3(low.midpoint(high).as_dvec3()).z * 1e3).round() as i64
        });
        for (node, copy) in copies {
            for mark in marks_of(&copy, node) {
                paint(mark)?;
            }
        }
        Ok(())
    }
}

/// The width and the height that a picture without a camera shows.
fn extent_of(survey: &Survey) -> DVec2 {
    let extent = survey.bounds().map_or(DVec2::ZERO, |[low, high]| (high - low).truncate()) + survey.widest_stroke;
    let extent = if extent.max_element().is_normal() { extent } else { DVec2::ONE };
    extent / FILL
}
