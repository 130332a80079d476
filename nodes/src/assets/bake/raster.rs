//! The spots of a mesh that each texel covers, by scanning its triangles in UV space.

use glam::{DVec2, Vec3};
use nestwire_graph::field::FaceSpot;
use nestwire_graph::geometry::{Triangle, triangulate};
use nestwire_graph::{Attribute, Domain, Error, Mesh, Result, Run};
use rayon::prelude::*;
use std::ops::Range;

/// Where in a texel its samples lie: a rotated grid, which has four steps along either axis.
const ROTATED_GRID: [[f64; 2]; 4] = [[0.375, 0.125], [0.875, 0.375], [0.125, 0.625], [0.625, 0.875]];
/// A weight within this of zero is on an edge, which two triangles share.
const ON_EDGE: f32 = 1e-4;
/// Mirrored halves may share their UVs, but no atlas has this many faces on each texel.
const MOST_LAYERS: usize = 16;
/// The rows that are asked for are scanned in so many parts, side by side.
const BANDS: usize = 8;

/// Samples, each with its texel, in the order of those.
pub type Band = Vec<(u32, FaceSpot)>;

pub struct Raster {
    size: usize,
    pattern: &'static [[f64; 2]],
    /// Each with its corners in texels.
    triangles: Vec<(Triangle, [DVec2; 3])>,
    /// How many samples so far lay on a triangle, and how many on a second one.
    pub covered: usize,
    pub overlaps: usize,
    pub leaves_square: bool,
}

impl Raster {
    pub fn new(mesh: &Mesh, uvs: &Attribute, size: usize, antialias: bool) -> Self {
        let uvs = mesh.converted(uvs, Domain::Corner);
        let in_texels = |corner: u32| glam::Vec2::from_slice(uvs.get(corner as usize)).as_dvec2() * size as f64;
        Self {
            size,
            pattern: if antialias { &ROTATED_GRID } else { &[[0.5; 2]] },
            triangles: triangulate(mesh).into_iter().map(|own| (own, own.corners.map(in_texels))).collect(),
            covered: 0,
            overlaps: 0,
            leaves_square: uvs.numbers().iter().any(|number| !(-1e-3..=1.001).contains(number)),
        }
    }

    /// The samples in some rows.
    pub fn samples(&mut self, rows: Range<usize>, run: &Run) -> Result<Vec<Band>> {
        let height = rows.len().div_ceil(BANDS);
        let bands =
            rows.clone().into_par_iter().step_by(height).map(|top| self.band(top..rows.end.min(top + height), run));
        let (bands, overlaps): (Vec<Band>, Vec<usize>) = bands.collect::<Result<Vec<_>>>()?.into_iter().unzip();
        self.covered += bands.iter().map(Vec::len).sum::<usize>();
        self.overlaps += overlaps.into_iter().sum::<usize>();
        Ok(bands)
    }

    /// With the number of samples that lie on a second triangle.
    fn band(&self, rows: Range<usize>, run: &Run) -> Result<(Band, usize)> {
        let mut overlaps = 0;
        let per_texel = self.pattern.len();
        let first_texel = rows.start * self.size;
        let mut spots = vec![None; rows.len() * self.size * per_texel];
        for &(Triangle { face, corners, .. }, flat) in &self.triangles {
            let [a, b, c] = flat;
            let area = (b - a).perp_dot(c - a);
            let top = (a.y.min(b.y).min(c.y) as usize).max(rows.start);
            let bottom = (a.y.max(b.y).max(c.y).ceil() as usize).min(rows.end);
            if area == 0.0 || top >= bottom {
                continue;
            }
            run.proceed()?;
            if overlaps > MOST_LAYERS * spots.len() {
                return Err(Error::refused("the faces lie in a pile in the UVs; Unwrap it first"));
            }
            for row in top..bottom {
                for (sample, [right, down]) in self.pattern.iter().enumerate() {
                    let y = row as f64 + down;
                    let Some([left_end, right_end]) = span(flat, y) else { continue };
                    let last = ((right_end - right + 1.0) as usize).min(self.size);
                    for column in (left_end - right).ceil() as usize..last {
                        let from_a = DVec2::new(column as f64 + right, y) - a;
                        let [u, v] = [from_a.perp_dot(c - a) / area, (b - a).perp_dot(from_a) / area];
                        let weights = Vec3::new((1.0 - u - v) as f32, u as f32, v as f32);
                        match &mut spots[(row * self.size + column - first_texel) * per_texel + sample] {
                            Some(_) => overlaps += usize::from(weights.min_element() > ON_EDGE),
                            free => *free = Some(FaceSpot { face, corners, weights }),
                        }
                    }
                }
            }
        }
        self.add_rims(&rows, &mut spots);
        let with_texel = |(at, spot): (usize, Option<FaceSpot>)| Some(((first_texel + at / per_texel) as u32, spot?));
        Ok((spots.into_iter().enumerate().filter_map(with_texel).collect(), overlaps))
    }

    /// Gives a texel that has no sample one on an edge that runs through it. A sliver would otherwise have none at all.
    fn add_rims(&self, rows: &Range<usize>, spots: &mut [Option<FaceSpot>]) {
        let per_texel = self.pattern.len();
        for &(Triangle { face, corners, .. }, flat @ [a, b, c]) in &self.triangles {
            let is_near = a.y.max(b.y).max(c.y) >= rows.start as f64 && a.y.min(b.y).min(c.y) < rows.end as f64;
            if !is_near || (b - a).perp_dot(c - a) == 0.0 {
                continue;
            }
            for (from, to) in [(0, 1), (1, 2), (2, 0)] {
                let steps = (2.0 * flat[from].distance(flat[to])).min(4.0 * self.size as f64).ceil() as u32;
                for share in (0..steps).map(|step| (f64::from(step) + 0.5) / f64::from(steps)) {
                    let at = flat[from].lerp(flat[to], share);
                    let [column, row] = [at.x as usize, at.y as usize];
                    if at.min_element() < 0.0 || column >= self.size || !rows.contains(&row) {
                        continue;
                    }
                    let own = &mut spots[((row - rows.start) * self.size + column) * per_texel..][..per_texel];
                    if own.iter().all(Option::is_none) {
                        let weights = Vec3::AXES[from].lerp(Vec3::AXES[to], share as f32);
                        own[0] = Some(FaceSpot { face, corners, weights });
                    }
                }
            }
        }
    }
}

/// Where a level line enters a triangle, and where it leaves. Neighbours agree on that to the bit.
fn span([a, b, c]: [DVec2; 3], y: f64) -> Option<[f64; 2]> {
    let crossing = |(from, to): (DVec2, DVec2)| {
        let [top, bottom] = if from.y < to.y { [from, to] } else { [to, from] };
        (top.y..bottom.y).contains(&y).then(|| top.x + (bottom.x - top.x) * (y - top.y) / (bottom.y - top.y))
    };
    let crossings = [(a, b), (b, c), (c, a)].into_iter().filter_map(crossing);
    crossings.map(|x| [x; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
}
