//! Cubic and NURBS curves as polylines, and NURBS patches as quads. Each new point is a stencil of control points.

use super::prim::Prim;
use super::primvars::{Layout, Spread};
use crate::model::PIECES_IN_A_SPAN;
use glam::{Mat4, Vec3, Vec4};
use nestwire_graph::geometry::Stencils;
use nestwire_graph::{Domain, Error, IndexLists, Mesh, Result, within_limit};

type Terms = Vec<(u32, f32)>;

/// The polylines so far, with where the values at each of their points come from.
#[derive(Default)]
struct Polylines {
    lines: Vec<std::ops::Range<u32>>,
    is_periodic: bool,
    vertex: Stencils,
    varying: Stencils,
    varying_count: u32,
    curves: Vec<u32>,
}

impl Polylines {
    /// `terms_at` is given a span and a share of it.
    fn add(&mut self, curve: u32, spans: usize, pieces: usize, terms_at: impl Fn(usize, f32) -> Terms) {
        let start = self.vertex.len() as u32;
        let ends = spans + usize::from(!self.is_periodic);
        let samples = if spans == 0 { 0 } else { spans * pieces + usize::from(!self.is_periodic) };
        for sample in 0..samples {
            let span = (sample / pieces).min(spans - 1);
            let share = (sample - span * pieces) as f32 / pieces as f32;
            self.vertex.push(terms_at(span, share));
            let end = |index: usize| self.varying_count + (index % ends) as u32;
            self.varying.push([(end(span), 1.0 - share), (end(span + 1), share)]);
            self.curves.push(curve);
        }
        self.varying_count += ends as u32;
        if samples > 1 {
            self.lines.push(start..self.vertex.len() as u32);
        }
    }

    fn finish(self, points: &[Vec3], curves: usize) -> Result<(Mesh, Layout)> {
        let positions = positions(&self.vertex, points);
        let mut lines = IndexLists::default();
        for line in self.lines {
            lines.push(line.clone().chain(self.is_periodic.then_some(line.start)));
        }
        let spread = |count, stencils| Spread { domain: Domain::Point, count, stencils: Some(stencils) };
        let layout = Layout {
            uniform: spread(curves, Stencils::picking(self.curves)),
            vertex: spread(points.len(), self.vertex),
            varying: Some(spread(self.varying_count as usize, self.varying)),
            face_varying: None,
            kept: None,
        };
        Ok((Mesh::with_lines(positions, IndexLists::default(), lines)?, layout))
    }
}

fn positions(stencils: &Stencils, points: &[Vec3]) -> Vec<Vec3> {
    stencils.apply(bytemuck::cast_slice(points), 3).as_chunks().0.iter().copied().map(Vec3::from).collect()
}

/// The number of control points in each curve.
fn counts(prim: &Prim, points: usize, time: f64) -> Result<Vec<u32>> {
    let counts = prim.indices("curveVertexCounts", time)?;
    let wanted: u64 = counts.iter().copied().map(u64::from).sum();
    if wanted != points as u64 {
        return Err(Error::format(format_args!(
            "its curveVertexCounts add up to {wanted}, but it has {points} points"
        )));
    }
    Ok(counts)
}

/// What takes the powers of a share, highest first, to the weights of four control points.
fn basis_matrix(basis: &str) -> Mat4 {
    let (rows, divisor) = match basis {
        "bspline" => ([[-1, 3, -3, 1], [3, -6, 3, 0], [-3, 0, 3, 0], [1, 4, 1, 0]], 6.0),
        "catmullRom" => ([[-1, 3, -3, 1], [2, -5, 4, -1], [-1, 0, 1, 0], [0, 2, 0, 0]], 2.0),
        _ => ([[-1, 3, -3, 1], [3, -6, 3, 0], [-3, 3, 0, 0], [1, 0, 0, 0]], 1.0),
    };
    Mat4::from_cols_array_2d(&rows.map(|row| row.map(|number: i8| f32::from(number) / divisor)))
}

pub fn basis_curves(prim: &Prim, points: &[Vec3], time: f64, limit: u64) -> Result<(Mesh, Layout)> {
    let counts = counts(prim, points.len(), time)?;
    let is_linear = prim.word("type")?.is_some_and(|own| own == "linear");
    let basis = prim.word("basis")?.unwrap_or_else(|| "bezier".into());
    let wrap = prim.word("wrap")?.unwrap_or_default();
    within_limit((points.len() * if is_linear { 1 } else { PIECES_IN_A_SPAN }) as u64, limit)?;
    let matrix = basis_matrix(&basis);
    let step = if basis == "bezier" && !is_linear { 3 } else { 1 };
    let is_pinned = wrap == "pinned" && step == 1;
    let is_periodic = wrap == "periodic";
    let mut polylines = Polylines { is_periodic, ..Polylines::default() };
    let mut first = 0;
    for (curve, &count) in (0..).zip(&counts) {
        let length = count as usize;
        let point = |index: usize| first + (index % length) as u32;
        let spans = if is_periodic {
            length / step
        } else if is_linear || is_pinned {
            length.saturating_sub(1)
        } else {
            length.checked_sub(4).map_or(0, |beyond| beyond / step + 1)
        };
        let cubic = |span: usize, share: f32| {
            let weights = matrix * Vec4::new(share.powi(3), share.powi(2), share, 1.0);
            let term = |(index, weight): (usize, f32)| match index {
                _ if !is_pinned => vec![(point(index), weight)],
                // A pinned curve has a phantom point beyond each end, which mirrors the next about the end.
                0 => vec![(point(0), 2.0 * weight), (point(1), -weight)],
                _ if index > length => vec![(point(length - 1), 2.0 * weight), (point(length - 2), -weight)],
                _ => vec![(point(index - 1), weight)],
            };
            (span * step..).zip(weights.to_array()).flat_map(term).collect()
        };
        if is_linear {
            polylines.add(curve, spans, 1, |span, share| vec![(point(span + share as usize), 1.0)]);
        } else {
            polylines.add(curve, spans, PIECES_IN_A_SPAN, cubic);
        }
        first += count;
    }
    polylines.finish(points, counts.len())
}

/// One direction of a NURBS curve or patch.
struct Knots<'a> {
    order: usize,
    knots: &'a [f64],
    /// The index of the knot at which each span starts, and the part of it that is within the range.
    spans: Vec<(usize, [f64; 2])>,
}

impl<'a> Knots<'a> {
    fn new(order: usize, count: usize, knots: &'a [f64], range: Option<&[f64]>) -> Result<Self> {
        const HIGHEST_ORDER: usize = 32;
        if !(2..=HIGHEST_ORDER).contains(&order) || count < order || knots.len() != count + order || !knots.is_sorted()
        {
            let cause = format_args!("a NURBS of order {order} with {count} points lacks the knots for that, in order");
            return Err(Error::format(cause));
        }
        let [low, high] = range.and_then(|range| range.try_into().ok()).unwrap_or([f64::MIN, f64::MAX]);
        let spans = (order - 1..count).map(|start| (start, [knots[start].max(low), knots[start + 1].min(high)]));
        Ok(Self { order, knots, spans: spans.filter(|(_, [from, to])| from < to).collect() })
    }

    fn pieces(&self) -> usize {
        if self.order == 2 { 1 } else { PIECES_IN_A_SPAN }
    }

    /// The weights of the control points, by the recursion of Cox and de Boor.
    fn terms(&self, span: usize, share: f32) -> Terms {
        let (start, [from, to]) = self.spans[span];
        let at = from + (to - from) * f64::from(share);
        let mut weights = vec![1.0];
        for degree in 1..self.order {
            let mut raised = vec![0.0; degree + 1];
            for (index, weight) in weights.iter().enumerate() {
                let low = self.knots[start + 1 + index - degree];
                let along = (at - low) / (self.knots[start + 1 + index] - low);
                raised[index] += weight * (1.0 - along);
                raised[index + 1] += weight * along;
            }
            weights = raised;
        }
        ((start + 1 - self.order) as u32..).zip(weights.into_iter().map(|weight| weight as f32)).collect()
    }

    /// Those at each point of a patch's grid in this direction.
    fn all_terms(&self) -> Vec<Terms> {
        let share = |piece: usize| piece as f32 / self.pieces() as f32;
        let starts = (0..self.spans.len()).flat_map(|span| (0..self.pieces()).map(move |piece| (span, share(piece))));
        let end = self.spans.len().checked_sub(1).map(|last| (last, 1.0));
        starts.chain(end).map(|(span, share)| self.terms(span, share)).collect()
    }
}

fn rational(mut terms: Terms, weights: &[f64]) -> Terms {
    for (point, weight) in &mut terms {
        *weight *= weights.get(*point as usize).map_or(1.0, |own| *own as f32);
    }
    let sum: f32 = terms.iter().map(|(_, weight)| weight).sum();
    terms.into_iter().map(|(point, weight)| (point, weight / sum)).collect()
}

pub fn nurbs_curves(prim: &Prim, points: &[Vec3], time: f64, limit: u64) -> Result<(Mesh, Layout)> {
    within_limit((points.len() * PIECES_IN_A_SPAN) as u64, limit)?;
    let counts = counts(prim, points.len(), time)?;
    let orders = prim.indices("order", time)?;
    let ranges = prim.doubles("ranges", time)?;
    let weights = prim.doubles("pointWeights", time)?;
    let all_knots = prim.doubles("knots", time)?;
    let mut later_knots = &all_knots[..];
    let mut polylines = Polylines::default();
    let mut first = 0;
    for (curve, &count) in counts.iter().enumerate() {
        let order = orders.get(curve).copied().unwrap_or_default() as usize;
        let knots = later_knots.split_off(..count as usize + order).unwrap_or_default();
        let knots = Knots::new(order, count as usize, knots, ranges.get(2 * curve..2 * curve + 2))?;
        polylines.add(curve as u32, knots.spans.len(), knots.pieces(), |span, share| {
            rational(
                knots.terms(span, share).into_iter().map(|(point, weight)| (first + point, weight)).collect(),
                &weights,
            )
        });
        first += count;
    }
    polylines.finish(points, counts.len())
}

pub fn nurbs_patch(prim: &Prim, points: &[Vec3], time: f64, limit: u64) -> Result<(Mesh, Layout)> {
    within_limit((points.len() * PIECES_IN_A_SPAN * PIECES_IN_A_SPAN) as u64, limit)?;
    let direction = |letter: char| {
        let count = prim.number(&format!("{letter}VertexCount"), time, 0.0)? as usize;
        let order = prim.number(&format!("{letter}Order"), time, 0.0)? as usize;
        let knots = prim.doubles(&format!("{letter}Knots"), time)?;
        let range = prim.doubles(&format!("{letter}Range"), time)?;
        prim.mark(&format!("{letter}Form"));
        Ok::<_, Error>((count, Knots::new(order, count, &knots, Some(&range))?.all_terms()))
    };
    let (columns, along_u) = direction('u')?;
    let (rows, along_v) = direction('v')?;
    if columns * rows != points.len() {
        return Err(Error::format(format_args!("it has {} points for a grid of {columns} by {rows}", points.len())));
    }
    let weights = prim.doubles("pointWeights", time)?;
    let mut vertex = Stencils::default();
    for (of_v, of_u) in along_v.iter().flat_map(|of_v| along_u.iter().map(move |of_u| (of_v, of_u))) {
        let in_row =
            |&(row, v): &(u32, f32)| of_u.iter().map(move |(column, u)| (row * columns as u32 + column, u * v));
        vertex.push(rational(of_v.iter().flat_map(in_row).collect(), &weights));
    }
    let is_clockwise = prim.is_left_handed()?;
    let width = along_u.len() as u32;
    let mut faces = IndexLists::default();
    for corner in (1..along_v.len() as u32).flat_map(|row| (1..width).map(move |column| row * width + column)) {
        let [before, below] = if is_clockwise { [corner - width, corner - 1] } else { [corner - 1, corner - width] };
        faces.push([corner, before, corner - width - 1, below]);
    }
    let positions = positions(&vertex, points);
    let layout = Layout {
        uniform: Spread::over(Domain::Face, faces.len()),
        vertex: Spread { domain: Domain::Point, count: points.len(), stencils: Some(vertex) },
        varying: None,
        face_varying: None,
        kept: None,
    };
    Ok((Mesh::new(positions, faces)?, layout))
}
