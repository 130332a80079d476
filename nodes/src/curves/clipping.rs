//! Offsets and Booleans of flat outlines, by the clipper2 crate, on a grid of whole numbers.
//!
//! What closed curves enclose is decided as for a Fill. Guarantee: the result's curves are closed and do not cross, so
//! a Fill covers just the area that is meant. Each new point has the attributes of the nearest spot on the old curves.

use super::as_curves;
use super::polyline::{distinct, is_closed, paths};
use super::route::{add_curve, finish_curves};
use crate::health::resolution;
use crate::outlines::{FillRule, NONZERO, Plane, normal_of, regions};
use crate::solids::{BooleanOperation, together};
use crate::spatial::lbvh::box_around;
use crate::spatial::probe::{Probe, Site};
use clipper2_rust::{ClipType, EndType, JoinType, Path64, Paths64, Point64, boolean_op_64, inflate_paths_64};
use glam::{DVec2, DVec3, Vec3Swizzles};
use nestwire_graph::geometry::Rebuild;
use nestwire_graph::{Combine, Error, Geometry, Mesh, Modify, Result, Run, choice, kind};
use std::collections::BTreeMap;
use std::f64::consts::PI;

/// The steps of the grid across all outlines. That is finer than their positions are, and products of two still fit.
const STEPS: f64 = (1 << 28) as f64;
/// Curves may leave a plane by this share of the size of all, and still lie in it.
const FLAT: f64 = 1e-4;
/// A mitre that would be longer than this many distances is cut off.
const MITRE_LIMIT: f64 = 4.0;

choice! {
    pub enum Corners { Round, Sharp, Cut }
}

kind! {
    /// Grows or shrinks flat outlines, plane by plane. An open curve becomes the outline of a stroke.
    pub struct Offset {
        /// Outward, and inward if negative. Parts that meet become one, and those that are too thin go.
        #[port(measured_in("m"))]
        distance: f64 = 0.1,
        /// What the corners that stand out become.
        corners: Corners = Corners::Round,
        /// For Round: in a quarter of a circle.
        #[port(within(1, 1000))]
        segments: u32 = 8,
        /// What closed curves enclose, as for a Fill.
        rule: FillRule = FillRule::Nested,
    }
}

impl Modify for Offset {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        let mesh = as_curves(geometry, run)?;
        let paths = paths(&mesh);
        run.reserve(paths.iter().map(|path| path.len() as u64 * 3 + 4 * u64::from(self.segments)).sum())?;
        let mut outlines = Vec::new();
        for (sheet, own) in Sheet::all(&mesh, &paths, self.distance.abs() * MITRE_LIMIT)? {
            run.proceed()?;
            let (rings, strokes): (Vec<_>, Vec<_>) =
                own.into_iter().map(|at| &paths[at][..]).partition(|path| is_ring(path));
            let mut grown = self.grown(&sheet.areas(&rings, self.rule)?, EndType::Polygon, &sheet);
            if !strokes.is_empty() && self.distance > 0.0 {
                let ends = [EndType::Round, EndType::Square, EndType::Butt][self.corners as usize];
                let strokes = self.grown(&strokes.iter().map(|path| sheet.path(path)).collect(), ends, &sheet);
                grown = combined(ClipType::Union, &grown, &strokes);
            } else if !strokes.is_empty() {
                run.warn("an open curve encloses nothing, so it goes unless `distance` is above 0");
            }
            outlines.extend(grown.iter().map(|path| sheet.in_space(path)));
        }
        curves_like(&mesh, &paths, outlines)
    }
}

impl Offset {
    fn grown(&self, paths: &Paths64, ends: EndType, sheet: &Sheet) -> Paths64 {
        let joins = [JoinType::Round, JoinType::Miter, JoinType::Bevel][self.corners as usize];
        let distance = self.distance * sheet.scale;
        // How far an arc strays from its chords. A little more, so that rounding adds no segment.
        let sagitta = 1.001 * distance.abs() * (1.0 - (PI / 4.0 / f64::from(self.segments)).cos());
        inflate_paths_64(paths, distance, joins, ends, MITRE_LIMIT, sagitta)
    }
}

kind! {
    /// Unites, cuts or intersects flat outlines. Each port is one operand, and the first object gets the result.
    pub struct CurveBoolean {
        /// Difference takes all other operands from the first.
        operation: BooleanOperation = BooleanOperation::Union,
        /// What the curves of each operand enclose, as for a Fill. An open one is closed by a straight line.
        rule: FillRule = FillRule::Nested,
    }
}

impl Combine for CurveBoolean {
    fn combine(self, operands: &[Geometry], run: &mut Run) -> Result<Geometry> {
        let all = together(operands);
        let mesh = as_curves(&all, run)?;
        let paths = paths(&mesh);
        let ends = operands.iter().scan(0, |end, operand| {
            *end += operand.counts().vertices;
            Some(*end)
        });
        let ends = Vec::from_iter(ends);
        let mut outlines = Vec::new();
        for (sheet, own) in Sheet::all(&mesh, &paths, 0.0)? {
            let mut rings = vec![Vec::new(); operands.len()];
            for path in own.into_iter().map(|at| &paths[at][..]) {
                rings[ends.partition_point(|&end| end <= path[0].into())].push(path);
            }
            if operands.len() > 1 && rings.iter().filter(|own| !own.is_empty()).count() == 1 {
                run.warn("some outlines lie in a plane of their own, where they meet no other operand");
            }
            let areas: Vec<_> = rings.iter().map(|own| sheet.areas(own, self.rule)).collect::<Result<_>>()?;
            outlines.extend(self.of(areas).iter().map(|path| sheet.in_space(path)));
        }
        curves_like(&mesh, &paths, outlines)
    }
}

impl CurveBoolean {
    fn of(&self, areas: Vec<Paths64>) -> Paths64 {
        let mut areas = areas.into_iter();
        let first = areas.next().unwrap_or_default();
        match self.operation {
            BooleanOperation::Union => combined(ClipType::Union, &first, &areas.flatten().collect()),
            BooleanOperation::Difference => combined(ClipType::Difference, &first, &areas.flatten().collect()),
            BooleanOperation::Intersection => {
                areas.fold(first, |left, area| combined(ClipType::Intersection, &left, &area))
            }
        }
    }
}

fn combined(operation: ClipType, first: &Paths64, second: &Paths64) -> Paths64 {
    boolean_op_64(operation, clipper2_rust::FillRule::NonZero, first, second)
}

fn is_ring(path: &[u32]) -> bool {
    is_closed(path) && path.len() > 3
}

/// A plane with a grid on it.
struct Sheet<'a> {
    mesh: &'a Mesh,
    plane: Plane,
    /// Where the grid's origin is.
    origin: DVec3,
    /// Its steps in a metre.
    scale: f64,
}

impl<'a> Sheet<'a> {
    /// Those that some paths lie in, each with the numbers of its paths, and with that much room around them.
    fn all(mesh: &'a Mesh, paths: &[Vec<u32>], margin: f64) -> Result<Vec<(Self, Vec<usize>)>> {
        let place = |point: &u32| mesh.positions()[*point as usize].as_dvec3();
        let bounds = box_around(mesh.positions().iter().copied());
        let size = bounds.diagonal().as_dvec3().length();
        let slack = FLAT * size + 8.0 * f64::from(resolution(mesh.bounds()));
        let thickness = |path: &[u32], normal: DVec3| {
            let heights = path.iter().map(|point| (place(point) - place(&path[0])).dot(normal));
            heights.clone().fold(0.0, f64::max) - heights.fold(0.0, f64::min)
        };
        // Straight curves lie in many planes, and so does each alone. The axis that shows all best is tried first.
        let mut normals = vec![DVec3::AXES[2 - bounds.diagonal().zyx().min_position()]];
        let mut heights = vec![Vec::new()];
        for (number, path) in paths.iter().enumerate() {
            let fitting = normals.iter().take(MOST_NORMALS_TRIED).position(|&normal| thickness(path, normal) <= slack);
            let family = fitting.unwrap_or_else(|| {
                let across = || (place(&path[1]) - place(&path[0])).normalize().any_orthonormal_vector();
                normals.push(normal_of(mesh, path).unwrap_or_else(across));
                heights.push(Vec::new());
                normals.len() - 1
            });
            if thickness(path, normals[family]) > 100.0 * slack {
                return Err(Error::refused(format_args!("curve {number} is not flat")));
            }
            heights[family].push((place(&path[0]).dot(normals[family]), number));
        }

        let mut sheets = BTreeMap::new();
        for (normal, mut heights) in normals.into_iter().zip(heights) {
            heights.sort_by(|a, b| a.0.total_cmp(&b.0));
            for level in heights.chunk_by(|a, b| b.0 - a.0 <= slack) {
                let numbers = Vec::from_iter(level.iter().map(|&(_, number)| number));
                let origin = place(&paths[numbers[0]][0]);
                let sheet = Self { mesh, plane: Plane::facing(normal), origin, scale: grid_scale(size + 2.0 * margin) };
                sheets.insert(numbers[0], (sheet, numbers));
            }
        }
        Ok(sheets.into_values().collect())
    }

    fn flat(&self, point: u32) -> DVec2 {
        let offset = self.mesh.positions()[point as usize].as_dvec3() - self.origin;
        self.plane.axes.map(|axis| axis.dot(offset)).into()
    }

    fn on_grid(&self, flat: DVec2) -> Point64 {
        let [x, y] = (flat * self.scale).round().to_array();
        Point64::new(x as i64, y as i64)
    }

    fn path(&self, points: &[u32]) -> Path64 {
        points.iter().map(|&point| self.on_grid(self.flat(point))).collect()
    }

    /// What some paths enclose, with the inside on the left of each outline.
    fn areas(&self, paths: &[&[u32]], rule: FillRule) -> Result<Paths64> {
        let rings = Vec::from_iter(paths.iter().map(|path| distinct(path)).filter(|ring| ring.len() > 2));
        let mut outlines = Paths64::new();
        for region in regions(self.mesh, &rings, &|point| self.flat(point), rule)? {
            for spots in region.loops.into_iter().map(|range| &region.spots[range]) {
                outlines.push(spots.iter().map(|spot| self.on_grid(spot.at)).collect());
            }
        }
        Ok(outlines)
    }

    fn in_space(&self, path: &Path64) -> Vec<DVec3> {
        let [right, up] = self.plane.axes;
        path.iter().map(|at| self.origin + (right * at.x as f64 + up * at.y as f64) / self.scale).collect()
    }
}

/// Outlines in more directions than this, as the faces of a ball have, are each taken alone.
const MOST_NORMALS_TRIED: usize = 64;

/// A power of two, so that positions on the axes come back as they were.
fn grid_scale(size: f64) -> f64 {
    (STEPS / size.max(f32::MIN_POSITIVE.into())).log2().floor().exp2()
}

fn curves_like(mesh: &Mesh, paths: &[Vec<u32>], outlines: Vec<Vec<DVec3>>) -> Result<Geometry> {
    let segments = paths.iter().flat_map(|path| path.array_windows().map(|&[from, to]| Site::bare([from, to, to])));
    let probe = Probe::of_sites(mesh.positions(), segments);
    let mut rebuild = Rebuild::new(mesh);
    for outline in outlines {
        let add_point = |place: DVec3| {
            let position = place.as_vec3();
            rebuild.mixed_point(position, probe.nearest(position).into_iter().flat_map(|(_, mix)| mix))
        };
        let points = outline.into_iter().map(add_point).collect();
        add_curve(&mut rebuild, points, true);
    }
    let mut curves = finish_curves(rebuild)?;
    curves.remove_attribute(NONZERO);
    Ok(curves.into())
}
