//! Attributes during the collapse: where their seams are, what a collapse costs them, and which values corners keep.
//!
//! No value is ever blended. Each corner has a wedge: the old corner whose value it shows. A collapse gives a corner
//! the wedge that its own side of the seam has at the new point. If its side does not reach that point, the corner
//! keeps its wedge, so that a texture is stretched a little, and never taken from another island.

use super::edge::Edge;
use super::surface::{Spoke, Surface};
use super::weights::SkinWeights;
use glam::Vec2;
use nestwire_graph::geometry::{Meaning, Triangle, area_vector};
use nestwire_graph::{Attribute, Domain, Mesh};

/// A texture that slips by a metre is as bad as a surface that is off by this much.
const UV_WEIGHT: f64 = 0.25;
/// A colour that is off by 1 is as bad as a surface that is off by this share of the mesh's size.
const COLOR_WEIGHT: f64 = 0.01;
/// The same for a stored normal. It is low, since the shape has already paid for most of what normals show.
const NORMAL_WEIGHT: f64 = 0.002;
/// The same for a skin weight: about how far a point then strays when a limb bends.
const SKIN_WEIGHT: f64 = 0.02;
/// Corners that differ by no more than this have no seam between them, but were rounded in different ways.
const ROUNDING: f32 = 1e-5;
/// The triangles from which a mesh's size and the scale of its UVs are estimated.
const SAMPLES: usize = 4096;

/// An attribute on corners or on points.
pub struct Channel<'a> {
    pub name: &'a str,
    pub attribute: &'a Attribute,
    /// For each corner of the surface, its wedge. It is empty for an attribute on points.
    pub wedges: Vec<u32>,
    /// The wedges that collapses have replaced, one for each change in the history.
    pub replaced: Vec<u32>,
    numbers: &'a [f32],
    ints: Option<&'a [i64]>,
    width: usize,
    /// The square of the metres that a difference of 1 is as bad as.
    weight: f64,
}

impl Channel<'_> {
    #[inline]
    fn value(&self, element: u32) -> &[f32] {
        &self.numbers[element as usize * self.width..][..self.width]
    }

    /// Whether two corners of the surface show the same value.
    #[inline(always)]
    fn agree(&self, corners: [u32; 2]) -> bool {
        let [a, b] = corners.map(|corner| self.wedges[corner as usize]);
        let are_near = |a: f32, b: f32| (a - b).abs() <= ROUNDING;
        match (self.ints, self.value(a), self.value(b)) {
            (Some(ints), ..) => ints[a as usize] == ints[b as usize],
            (None, &[u, v], &[other_u, other_v]) => are_near(u, other_u) & are_near(v, other_v),
            (None, a, b) => a.iter().zip(b).all(|(&a, &b)| are_near(a, b)),
        }
    }

    /// Gives the corners that a collapse moves their wedges.
    #[inline]
    pub fn follow(&mut self, edge: &Edge) {
        let for_all = self.wedge_for_all(edge);
        for spoke in edge.rest {
            if let Some(wedge) = for_all.or_else(|| self.wedge_after(spoke.corner, edge)) {
                self.wedges[spoke.corner as usize] = wedge;
            }
        }
    }

    /// The wedge that all corners get in a collapse, if it is away from seams.
    #[inline]
    fn wedge_for_all(&self, edge: &Edge) -> Option<u32> {
        let is_seamless = !edge.is_from_split && !edge.is_to_split;
        is_seamless.then(|| self.wedges[edge.sides[0].corner_at(edge.to) as usize])
    }

    /// The wedge that a corner gets in a collapse, if its side of the seams reaches the new point.
    fn wedge_after(&self, corner: u32, edge: &Edge) -> Option<u32> {
        let is_on_side = |side: &&Spoke| !edge.is_from_split || self.agree([corner, side.corner]);
        let mut side = edge.sides.iter().find(is_on_side)?;
        if let Some([left, right]) = self.sides_that_part(edge)
            && self.left_of_seam(edge, *left).is_some_and(|corners| !corners.contains(&corner))
        {
            side = right;
        }
        Some(self.wedges[side.corner_at(edge.to) as usize])
    }

    /// The two sides of an edge, if they agree at the point that goes and differ at the one that stays.
    #[inline]
    fn sides_that_part<'e>(&self, edge: &Edge<'e>) -> Option<&'e [Spoke; 2]> {
        let sides: &[Spoke; 2] = edge.sides.try_into().ok()?;
        let differ_there = edge.is_to_split && !self.agree(sides.map(|side| side.corner_at(edge.to)));
        (differ_there && self.agree(sides.map(|side| side.corner))).then_some(sides)
    }

    /// The corners of a fan from one side on, up to an edge whose far end has a seam. `None` if the seam ends here.
    ///
    /// Both sides of a seam can have the same value at one point, as in the middle of a box's edge.
    fn left_of_seam(&self, edge: &Edge, left: Spoke) -> Option<Vec<u32>> {
        let mut corners = Vec::new();
        let mut spoke = left;
        let mut rim = left.besides(edge.to);
        while rim != edge.to {
            corners.push(spoke.corner);
            let across = *edge.fan.iter().find(|other| other.has(rim) && other.corner != spoke.corner)?;
            if !self.agree([spoke, across].map(|own| own.corner_at(rim))) {
                return Some(corners);
            }
            spoke = across;
            rim = across.besides(rim);
        }
        None
    }

    /// The squared error at the point that goes, which then lies in the triangle of `spoke` at those shares.
    #[inline]
    fn error(&self, edge: &Edge, spoke: Spoke, shares: [f32; 3]) -> f32 {
        let [old, to, next, previous] = if self.wedges.is_empty() {
            [edge.from, edge.to, spoke.next, spoke.previous]
        } else {
            let wedge = |corner: u32| self.wedges[corner as usize];
            let new = self.wedge_for_all(edge).or_else(|| self.wedge_after(spoke.corner, edge));
            let new = new.unwrap_or(wedge(spoke.corner));
            [wedge(spoke.corner), new, wedge(spoke.next_corner()), wedge(spoke.previous_corner())]
        }
        .map(|element| self.value(element));
        let blended = |at: usize| to[at] * shares[0] + next[at] * shares[1] + previous[at] * shares[2];
        (0..self.width).map(|at| (blended(at) - old[at]).powi(2)).sum()
    }

    /// In square metres, how far a collapse drags a texture that it takes across a seam, or to the end of one.
    fn slip(&self, edge: &Edge) -> f64 {
        let is_cut_off = |spoke: &Spoke| self.wedge_after(spoke.corner, edge).is_none();
        let mut slip = 0.0;
        if edge.is_from_split && edge.fan.iter().any(is_cut_off) {
            slip += UV_WEIGHT.powi(2) * edge.length_squared;
        }
        if let Some([left, right]) = self.sides_that_part(edge)
            && self.left_of_seam(edge, *left).is_none()
        {
            let uv = |side: &Spoke| Vec2::from_slice(self.value(self.wedges[side.corner_at(edge.to) as usize]));
            slip += self.weight * f64::from(uv(left).distance_squared(uv(right)));
        }
        slip
    }
}

pub struct Channels<'a> {
    pub on_corners: Vec<Channel<'a>>,
    on_points: Vec<Channel<'a>>,
    on_faces: Vec<&'a Attribute>,
    has_materials: bool,
    skin: SkinWeights,
    skin_weight: f64,
    mesh: &'a Mesh,
    triangles: &'a [Triangle],
}

impl<'a> Channels<'a> {
    pub fn new(mesh: &'a Mesh, triangles: &'a [Triangle], surface: &Surface) -> Self {
        let stride = triangles.len().div_ceil(SAMPLES).max(1) | 1;
        let areas = surface.triangles.iter().step_by(stride).map(|own| area_vector(mesh.positions(), own).length());
        let sampled_area = areas.sum::<f64>() / 2.0;
        let size_squared = sampled_area * stride as f64;
        let channel = |(name, attribute): (&'a str, &'a Attribute)| {
            let weight = match attribute.meaning() {
                Meaning::Uv => UV_WEIGHT.powi(2) * sampled_area / uv_area(mesh, attribute, triangles, stride),
                Meaning::Color => COLOR_WEIGHT.powi(2) * size_squared,
                Meaning::Normal => NORMAL_WEIGHT.powi(2) * size_squared,
                Meaning::Offset => 1.0,
                _ => 0.0,
            };
            let weight = if weight.is_finite() { weight } else { 0.0 };
            let is_on_corners = attribute.domain() == Domain::Corner;
            let is_needed = weight > 0.0 || is_on_corners && !attribute.meaning().is_shading();
            is_needed.then(|| Channel {
                name,
                attribute,
                wedges: if is_on_corners { first_wedges(triangles) } else { Vec::new() },
                replaced: Vec::with_capacity(if is_on_corners { 3 * triangles.len() } else { 0 }),
                numbers: attribute.numbers(),
                ints: attribute.as_ints(),
                width: attribute.width(),
                weight,
            })
        };
        let on = |domain| mesh.attributes().filter(move |(_, attribute)| attribute.domain() == domain);
        Self {
            on_corners: on(Domain::Corner).filter_map(channel).collect(),
            on_points: on(Domain::Point).filter_map(channel).collect(),
            on_faces: on(Domain::Face).map(|(_, own)| own).filter(|own| !own.meaning().is_shading()).collect(),
            has_materials: (0..mesh.faces().len()).any(|face| mesh.material_slot(face) != 0),
            skin: SkinWeights::of(mesh),
            skin_weight: SKIN_WEIGHT.powi(2) * size_squared,
            mesh,
            triangles,
        }
    }

    /// Whether two corners at one point differ in any value.
    #[inline]
    pub fn differ(&self, corners: [u32; 2]) -> bool {
        self.on_corners.iter().any(|channel| !channel.agree(corners))
    }

    /// Whether two corners differ in more than their shading, which follows the shape and is no seam to keep.
    pub fn have_seam(&self, corners: [u32; 2]) -> bool {
        self.on_corners.iter().any(|channel| !channel.attribute.meaning().is_shading() && !channel.agree(corners))
    }

    /// Whether the faces of two corners differ in their material or in an attribute.
    #[inline]
    pub fn have_unlike_faces(&self, corners: [u32; 2]) -> bool {
        if self.on_faces.is_empty() && !self.has_materials {
            return false;
        }
        let [a, b] = corners.map(|corner| self.triangles[corner as usize / 3].face as usize);
        let differs = |own: &&Attribute| own.get(a) != own.get(b) || own.int(a) != own.int(b);
        self.mesh.material_slot(a) != self.mesh.material_slot(b) || self.on_faces.iter().any(differs)
    }

    /// In square metres, what a collapse costs all attributes. The point that goes then lies in the triangle of
    /// `spoke`, whose corners have those shares in it.
    #[inline]
    pub fn error(&self, edge: &Edge, spoke: Spoke, shares: [f32; 3]) -> f64 {
        let skin_error = self.skin.error(edge.from, [edge.to, spoke.next, spoke.previous], shares);
        let mut error = self.skin_weight * f64::from(skin_error);
        for channel in self.on_points.iter().chain(&self.on_corners) {
            error += channel.weight * f64::from(channel.error(edge, spoke, shares));
        }
        if edge.is_from_split || edge.is_to_split {
            let uv_sets = self.on_corners.iter().filter(|channel| channel.attribute.meaning() == Meaning::Uv);
            error += uv_sets.map(|channel| channel.slip(edge)).sum::<f64>();
        }
        // Values can be so large that their squares are no numbers.
        if error.is_finite() { error } else { 0.0 }
    }
}

fn first_wedges(triangles: &[Triangle]) -> Vec<u32> {
    Vec::from_iter(triangles.iter().map(|triangle| triangle.corners)).into_flattened()
}

/// Of every so many triangles.
fn uv_area(mesh: &Mesh, uvs: &Attribute, triangles: &[Triangle], stride: usize) -> f64 {
    let area = |triangle: &Triangle| {
        let [a, b, c] = triangle.corners.map(|corner| {
            let point = mesh.faces().corners()[corner as usize];
            Vec2::from_slice(uvs.at_corner(corner as usize, point as usize, triangle.face as usize)).as_dvec2()
        });
        (b - a).perp_dot(c - a).abs() / 2.0
    };
    triangles.iter().step_by(stride).map(area).sum()
}
