//! A 2D picture: an orthographic view, painted in order. The PNG and the SVG are made of the same marks.

pub mod raster;
pub mod svg;

use super::survey::{Eye, Survey, axes_of, widest_stroke};
use glam::{DAffine3, DVec2, DVec3};
use nestwire_graph::geometry::MeshCopy;
use nestwire_graph::{AlphaMode, Color, Picture, Result};
use std::collections::BTreeMap;

/// In a flat picture, the colour of what has no material.
pub const INK: Color = Color::rgb(0.02, 0.025, 0.04);
/// In pixels, for lines and dots without a width.
const THIN_LINE: f64 = 1.5;
const THIN_DOT: f64 = 5.0;
/// The share of a picture without a camera that the drawing fills.
const FILL: f64 = 0.9;

pub struct Sheet {
    pub size: [u32; 2],
    /// To pixels from the top left corner, with Z toward the viewer.
    from_world: DAffine3,
}

/// One stroke of paint, in pixels.
pub struct Mark<'a> {
    pub node: &'a str,
    /// sRGB, then opacity.
    pub color: [f64; 4],
    pub figure: Figure,
}

pub enum Figure {
    /// Outlines that all run the same way, so that they add up.
    Fill(Vec<Vec<DVec2>>),
    Lines(Vec<Vec<DVec2>>, f64),
    Dots(Vec<DVec2>, f64),
}

impl Sheet {
    pub fn new(survey: &Survey, eye: Option<&Eye>, size: [u32; 2]) -> Result<Self> {
        let pixels = DVec2::from(size.map(f64::from));
        let (view, extent) = match eye {
            Some((world, camera)) => {
                let extent = DVec2::new(camera.aspect, 1.0) * camera.height;
                (DAffine3::from_mat3_translation(axes_of(world)?, world.translation), extent)
            }
            None => (
                DAffine3::from_translation(survey.bounds().map_or(DVec3::ZERO, |[low, high]| low.midpoint(high))),
                extent_of(survey),
            ),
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
    pub fn paint(&self, picture: &Picture, mut paint: impl FnMut(Mark) -> Result<()>) -> Result<()> {
        picture.check_spelled_out()?;
        let placed = picture.copies()?.map(|(item, mut copy)| {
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
            figures(&copy)
                .into_iter()
                .try_for_each(|(slot, figure)| paint(Mark { node, color: color(&copy, slot), figure }))?;
        }
        Ok(())
    }
}

/// The width and the height that a picture without a camera shows.
fn extent_of(survey: &Survey) -> DVec2 {
    let extent = survey.bounds().map_or(DVec2::ZERO, |[low, high]| (high - low).truncate()) + survey.widest_stroke;
    (if extent.max_element().is_normal() { extent } else { DVec2::ONE }) / FILL
}

fn color(copy: &MeshCopy, slot: usize) -> [f64; 4] {
    let Some(material) = copy.material(slot) else { return INK.to_srgb() };
    let [red, green, blue, alpha] = material.base_color.to_srgb();
    let opacity = match material.alpha_mode {
        AlphaMode::Blend => alpha.clamp(0.0, 1.0),
        AlphaMode::Mask => f64::from(alpha >= material.alpha_cutoff),
        _ => 1.0,
    };
    [red, green, blue, opacity]
}

/// Each with its material slot.
fn figures(copy: &MeshCopy) -> Vec<(usize, Figure)> {
    let (mesh, points) = (copy.mesh, Vec::from_iter(copy.positions().map(|point| point.truncate())));
    let through = |indices: &[u32]| Vec::from_iter(indices.iter().map(|&index| points[index as usize]));
    let mut by_slot: BTreeMap<usize, Vec<_>> = BTreeMap::new();
    for (face, mut outline) in mesh.faces().iter().map(through).enumerate() {
        if outline.array_windows().map(|[a, b]| (a - outline[0]).perp_dot(b - outline[0])).sum::<f64>() < 0.0 {
            outline.reverse();
        }
        by_slot.entry(mesh.material_slot(face)).or_default().push(outline);
    }
    let stretch = copy.matrix.x_axis.truncate().perp_dot(copy.matrix.y_axis.truncate()).abs().sqrt();
    let width =
        |thin: f64| Some(widest_stroke(mesh)).filter(|width| *width > 0.0).map_or(thin, |width| width * stretch);
    let (lines, dots) = (Vec::from_iter(mesh.lines().iter().map(through)), through(&mesh.loose_points()));
    let lines = (!lines.is_empty()).then(|| (0, Figure::Lines(lines, width(THIN_LINE))));
    let dots = (!dots.is_empty()).then(|| (0, Figure::Dots(dots, width(THIN_DOT))));
    by_slot.into_iter().map(|(slot, outlines)| (slot, Figure::Fill(outlines))).chain(lines).chain(dots).collect()
}
