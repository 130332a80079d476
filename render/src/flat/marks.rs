//! From one copy of a mesh to the marks that paint it: its faces by material, then its lines, then its dots.

use super::INK;
use crate::surface::opacity;
use crate::survey::widest_stroke;
use glam::{DVec2, Vec4};
use nestwire_graph::geometry::MeshCopy;
use nestwire_graph::{Attribute, Color};

/// In pixels, for lines and dots without a width.
const THIN_LINE: f64 = 1.5;
const THIN_DOT: f64 = 5.0;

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

/// What decides the colour of a face, a line or a dot.
#[derive(Clone, Copy, PartialEq)]
struct Look {
    slot: usize,
    /// The mean of its vertex colours, if the mesh has some.
    painted: Option<Vec4>,
}

/// The copy's matrix gives pixels. Neighbours that look alike make one mark, so that no seam shows between them.
pub fn marks_of<'a>(copy: &MeshCopy, node: &'a str) -> Vec<Mark<'a>> {
    let mesh = copy.mesh;
    let points = Vec::from_iter(copy.positions().map(|point| point.truncate()));
    let through = |indices: &[u32]| Vec::from_iter(indices.iter().map(|&index| points[index as usize]));
    let mut marks = Vec::new();
    let mut add = |look, figure| marks.push(Mark { node, color: color(copy, look), figure });

    let mut faces = Vec::from_iter((0..mesh.faces().len()).map(|face| (look_of_face(copy, face), face)));
    faces.sort_by_key(|(look, _)| look.slot);
    for alike in faces.chunk_by(|a, b| a.0 == b.0) {
        let outlines = alike.iter().map(|&(_, face)| running_one_way(through(mesh.faces().get(face))));
        add(alike[0].0, Figure::Fill(outlines.collect()));
    }

    let stretch = copy.matrix.x_axis.truncate().perp_dot(copy.matrix.y_axis.truncate()).abs().sqrt();
    let own_width = widest_stroke(mesh);
    let width_or = |thin: f64| if own_width > 0.0 { own_width * stretch } else { thin };
    let lines = Vec::from_iter(mesh.lines().iter().map(|line| (look_of_stroke(copy, line), line)));
    for alike in lines.chunk_by(|a, b| a.0 == b.0) {
        add(alike[0].0, Figure::Lines(alike.iter().map(|(_, line)| through(line)).collect(), width_or(THIN_LINE)));
    }
    let dots = Vec::from_iter(mesh.loose_points().into_iter().map(|point| (look_of_stroke(copy, &[point]), point)));
    for alike in dots.chunk_by(|a, b| a.0 == b.0) {
        let centres = alike.iter().map(|&(_, point)| points[point as usize]);
        add(alike[0].0, Figure::Dots(centres.collect(), width_or(THIN_DOT)));
    }
    marks
}

fn running_one_way(mut outline: Vec<DVec2>) -> Vec<DVec2> {
    let twice_area: f64 = outline.array_windows().map(|[a, b]| (a - outline[0]).perp_dot(b - outline[0])).sum();
    if twice_area < 0.0 {
        outline.reverse();
    }
    outline
}

fn look_of_face(copy: &MeshCopy, face: usize) -> Look {
    let faces = copy.mesh.faces();
    let painted = copy.mesh.attribute(Attribute::COLOR, 4).map(|colors| {
        mean(faces.range(face).map(|corner| colors.at_corner(corner, faces.corners()[corner] as usize, face)))
    });
    Look { slot: copy.mesh.material_slot(face), painted }
}

fn look_of_stroke(copy: &MeshCopy, points: &[u32]) -> Look {
    let colors = copy.mesh.attribute(Attribute::COLOR, 4).and_then(Attribute::on_strokes);
    Look { slot: 0, painted: colors.map(|colors| mean(points.iter().map(|&point| colors.get(point as usize)))) }
}

/// A running mean, which is exact for colours that are equal.
fn mean<'a>(colors: impl Iterator<Item = &'a [f32]>) -> Vec4 {
    let mut mean = Vec4::ZERO;
    for (color, count) in colors.zip(1..) {
        mean += (Vec4::from_slice(color) - mean) / count as f32;
    }
    mean
}

fn color(copy: &MeshCopy, Look { slot, painted }: Look) -> [f64; 4] {
    let tint = copy.tint();
    let material = copy.material(slot);
    if material.is_none() && painted.is_none() && tint.is_none() {
        return INK.to_srgb();
    }
    let factor = (painted.unwrap_or(Vec4::ONE) * tint.unwrap_or(Vec4::ONE)).as_dvec4();
    let base = material.map_or(Color::WHITE, |material| material.base_color);
    let [red, green, blue, alpha] = Color([0, 1, 2, 3].map(|channel| base.0[channel] * factor[channel])).to_srgb();
    [red, green, blue, material.map_or(1.0, |material| opacity(material, alpha).clamp(0.0, 1.0))]
}
